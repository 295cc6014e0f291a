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
