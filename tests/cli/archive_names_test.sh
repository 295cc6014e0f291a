#!/usr/bin/env bash
# The names of members, in the encodings that archives really have.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=archive.sh
. "$ROOT/tests/cli/archive.sh"

echo 1 >one

check "a tar's names keep their bytes, so names that Unicode calls equal stay apart"
names=($'e\xcc\x81' $'\xc3\xa9' $'\xe1\x84\x92\xe1\x85\xa1' $'\xe2\x84\xaa' $'\xed\xa0\xbd\xed\xb8\x80')
for name in "${names[@]}"; do
    cp one "$name"
done
for format in gnu pax; do
    LC_ALL=C.UTF-8 tar --format $format -cf a.tar "${names[@]}"
    opens a.tar one one one one one
    holds "${names[@]/#/file 2 }"
done

# dos_zip CHARSET NAME: makes a.zip as Windows would, with `one` under this name.
dos_zip() {
    printf %s "$2" | iconv -f UTF-8 -t "$1" >name
    local stand_in central
    stand_in=$(printf "%0$(size_of name)d" 0)
    cp one "$stand_in"
    rm -f a.zip
    zip -q -X a.zip "$stand_in"
    central=$(offset_of a.zip 'PK\x01\x02')
    dd if=name of=a.zip bs=1 seek=30 conv=notrunc status=none
    dd if=name of=a.zip bs=1 seek=$((central + 46)) conv=notrunc status=none
    patch_at a.zip $((central + 5)) '\0'
}

check "the second byte of a character is no backslash, though it has its code"
for sample in CP932:予定表.txt CP932:表 CP932:ｱ表x 'CP932:表\ソ' 'CP932:資料\a' 'GBK:文件\乗.txt' \
    BIG5:許功蓋.txt 'CP437:für\a'; do
    dos_zip "${sample%%:*}" "${sample#*:}"
    opens a.zip one
    printf %s "${sample#*:}" | tr "\\\\" / | iconv -f UTF-8 -t "${sample%%:*}" |
        iconv -f CP437 -t UTF-8 >wanted
    holds "file 2 $(cat wanted)"
done

key=$FIXTURES/wholesale/test2048.der

# lists [OPTION...]: the names in a.zip, in the file `listed`.
lists() {
    rsaenc -k "$key" -f pgp -i a.zip -o a.gpg
    exits "${status:-0}" rsarecrypt -k "$key" -i a.gpg --list "$@" >listed
}

check "--names says what a ZIP's names are in"
for sample in 'cp932:資料\予定表.txt' 'cp866:папка\файл' 'gbk:乗\乗' 'big5:許功蓋'; do
    name=${sample#*:}
    dos_zip "${sample%%:*}" "$name"
    lists --names "${sample%%:*}"
    equal "$(cat listed)" "2	${name/\\//}"
done
quietly rsarecrypt -k "$key" -r "$key" -i a.gpg --names big5 -d out
equal "$(ls out)" 許功蓋.gpg

check "but not those that are marked as UTF-8"
cp one файл
LC_ALL=C.UTF-8 bsdtar --format zip -cf a.zip файл
lists --names cp866
equal "$(cat listed)" "2	файл"

check "a character set that does not fit, or is none"
dos_zip cp866 ЮЯэ
status=1 lists --names cp932
said "is not valid cp932"
status=2 lists --names nonsense
said "no character set is named 'nonsense'"
exits 2 rsarecrypt -k "$key" -r "$key" -i a.gpg --names cp866 -o whole.gpg

check "--n is still short for --new-pass"
exits 2 rsarecrypt --n nonsense
said "^rsarecrypt: --new-pass"

check "--list shows folders, links and special files, and many skipped members give one warning"
mkdir -p tree/sub
cp one tree/file
mkfifo tree/pipe
for number in 1 2 3 4; do
    ln -s file tree/link$number
done
tar --sort=name -P --transform 's,^,/,S' -cf a.zip tree
lists
equal "$(cat listed)" "$(printf '%b\n' '0\ttree/' '2\ttree/file' '0\ttree/link'{1..4}'\tlink' \
    '0\ttree/pipe\tspecial' '0\ttree/sub/')"
exits 0 rsarecrypt -k "$key" -r "$key" -i a.gpg -d skipped
said "warning: 5 members were skipped.*'tree/link1'"
equal "$(grep -c skipped "$WORK/.stderr")" 1
