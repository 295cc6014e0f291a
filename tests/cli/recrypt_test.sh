#!/usr/bin/env bash
# rsarecrypt: what it writes, and that it writes all or nothing.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=archive.sh
. "$ROOT/tests/cli/archive.sh"

old=$FIXTURES/wholesale/test2048.der
new=$FIXTURES/pgp/ocb.sec

# seal FILE [OPTION...]: encrypts it to the old key, as `in`.
seal() {
    plain=$1
    shift
    rsaencmt -k "$old" -f pgp -i "$plain" -o in "$@"
}

recrypt() {
    rsarecrypt -k "$old" -r "$new" "$@"
}

# decrypts_to FILE PLAINTEXT
decrypts_to() {
    rsadecmt -k "$new" -i "$1" -o decrypted
    same decrypted "$2"
}

tree() {
    (cd "$1" && find . -mindepth 1 | sort | cut -c 3- | paste -s -d ' ')
}

snapshot() {
    find out -mindepth 1 \( -type d -print \) -o -printf '%p %y %i %s %T@ %n\n' | sort
}

# changes_nothing STATUS PATTERN COMMAND...: it fails, and leaves `out` as it was.
changes_nothing() {
    status=$1
    pattern=$2
    shift 2
    before=$(snapshot)
    exits "$status" "$@"
    said "$pattern"
    equal "$(snapshot)" "$before"
}

# The leak checker cannot run under a tracer.
traced() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o trace "$@"
}

mkdir -p dir/sub dir/hollow
seq 20000 >text
noise 3000000 >dir/sub/random
: >dir/empty
echo small >grüße
touch -d @1500000001 text
zip -qr a.zip text dir grüße
tar -czf a.tgz text dir grüße
all="dir dir/empty.gpg dir/hollow dir/sub dir/sub/random.gpg grüße.gpg text.gpg"

check "each member of a ZIP and a tar, from a file and from a pipe, in an empty environment"
for archive in a.zip a.tgz; do
    seal $archive
    quietly env -i "$BIN/rsarecrypt" -k "$old" -r "$new" -i in -d out
    dd if=in status=none | quietly recrypt -j 1 -d piped/
    for folder in out piped; do
        equal "$(tree $folder)" "$all"
        for name in text dir/empty dir/sub/random grüße; do
            decrypts_to $folder/$name.gpg $name
        done
        equal "$(stat -c %Y $folder/text.gpg)" 1500000001
    done
    rm -r out piped
done

check "every format in and out, with its suffix"
seq 1000 >brief
zip -q - brief | cat >small.zip
for format in rsa rsa1; do
    seal small.zip -f $format
    quietly rsarecrypt -k "$old" -r "$old" -i in -f $format -d $format
    rsadecmt -k "$old" -f $format -i $format/brief.enc -o decrypted
    same decrypted brief
done
seal small.zip --mode cfb -a -z 1
quietly recrypt -i in -a -z 1 -d armored
decrypts_to armored/brief.asc brief
PASS=secret quietly rsarecrypt -k "$old" -i in --symmetric --new-pass env:PASS -d symmetric
PASS=secret rsadec --pass env:PASS -i symmetric/brief.gpg -o decrypted
same decrypted brief

check "--list verifies, and escapes names"
cp grüße "$(printf 'bell\a')"
zip -q list.zip text dir/hollow bell*
seal list.zip
quietly rsarecrypt -k "$old" -i in --list >listed
equal "$(cat listed)" "$(printf '108894\ttext\n0\tdir/hollow/\n6\tbell\\x07')"
flipped list.zip 14
seal bad
exits 1 rsarecrypt -k "$old" -i in --list >listed
equal "$(cat listed)" ""

check "a 2014 file becomes OpenPGP"
rsadec -k "$old" -i "$FIXTURES/wholesale/test2048-5000.rsaenc" -o expected
quietly recrypt -i "$FIXTURES/wholesale/test2048-5000.rsaenc" -o whole
rsadec -k "$new" -f pgp -i whole -o decrypted
same decrypted expected
exits 2 recrypt -i whole -o whole
exits 2 recrypt -i whole -o other -d out

check "a cut-off file is not encrypted again"
for options in "-f rsa" "-f rsa1" "--mode ocb" "--mode cfb"; do
    # shellcheck disable=SC2086
    seal small.zip $options
    head -c $(($(size_of in) - 16)) in >part
    exits 1 recrypt -i part -o none
    exits 1 recrypt -i part -d none
    absent none
    exits 1 recrypt <part >stream
    exits 1 rsadec -k "$new" -i stream --verify
done

check "a failure after the last member leaves the folder as it was, also with --force"
mkdir -p out/dir
echo yesterday >out/text.gpg
seal a.zip --mode cfb
flipped in $(($(size_of in) - 1))
changes_nothing 1 . recrypt -i bad -d out --force
seal a.zip
changes_nothing 1 sign recrypt -i in -d out --force --signer "$old"
seal a.zip --sign "$old"
changes_nothing 1 sign recrypt -i in -d out --force --signer "$new"
changes_nothing 3 . rsarecrypt -k "$new" -r "$new" -i in -d out --force

check "a member is written a mebibyte at a time"
noise $((4 << 20)) >large
tar -c large | rsaencmt -k "$old" -f pgp -o large.gpg
for mode in cfb ocb; do
    quietly env ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" strace -fqq -o writes -e trace=write,writev \
        rsarecrypt -j 2 -k "$old" -r "$new" --mode $mode -i large.gpg -d $mode
    [ "$(grep -Ec ' writev?\(' writes)" -le 7 ] || fail "$mode: $(cat writes)"
    decrypts_to $mode/large.gpg large
done

check "limits"
changes_nothing 1 "limit of 1048576 bytes" recrypt -i in -d out --force --max-size 1M
changes_nothing 1 "limit of 3108899 bytes" recrypt -i in -d out --force --max-size 3108899
quietly rsarecrypt -k "$old" -i in --list --max-size 3108900 >listed
exits 1 recrypt -i in -o none --max-size 1M
absent none
changes_nothing 4 "too large" sh -c 'ulimit -f 1000 && exec "$@"' sh \
    rsarecrypt -k "$old" -r "$new" -i in -d out --force

check "a failure while the files are put in place is rolled back"
for fault in mkdirat:error=ENOSPC:when=3 renameat2:error=EIO:when=3 fsync:error=EIO:when=2 \
    fsync:error=EIO:when=6; do
    changes_nothing 4 "No space|Input/output" traced -e inject=$fault \
        rsarecrypt -k "$old" -r "$new" -i in -d out --force
done

check "an existing file needs --force, and passes its mode on"
changes_nothing 2 "out/text.gpg: already exists" recrypt -i in -d out
chmod 640 out/text.gpg
quietly recrypt -i in -d out --force --signer "$old"
equal "$(tree out)" "$all"
equal "$(stat -c %a out/text.gpg)" 640
decrypts_to out/text.gpg text
cp in out/text.gpg
changes_nothing 2 "same file" recrypt -i out/text.gpg -d out --force

check "a private key is never replaced, though a link to one is"
rsakey generate ed25519 -f pgp --uid other -o other.key
for key in other.key "$FIXTURES/wholesale/test4096.der"; do
    cp "$key" out/text.gpg
    changes_nothing 2 "out/text.gpg: holds a private key" recrypt -i in -d out --force
    changes_nothing 2 "holds a private key" recrypt -i in -o out/text.gpg
done
ln -sf ../other.key out/text.gpg
quietly recrypt -i in -d out --force
decrypts_to out/text.gpg text
quietly rsakey info other.key >described

check "file systems that cannot link, or cannot rename without replacing"
quietly traced -e inject=linkat:error=EPERM rsarecrypt -k "$old" -r "$new" -i in -d out --force
equal "$(tree out)" "$all"
decrypts_to out/text.gpg text
rm -r out
quietly traced -e inject=renameat2:error=EINVAL rsarecrypt -k "$old" -r "$new" -i in -d out
equal "$(tree out)" "$all"

check "a symbolic link in the folder is not followed"
rm -r out
mkdir out outside
ln -s ../outside out/dir
changes_nothing 2 "out/dir: is a symbolic link" recrypt -i in -d out --force
rm out/dir
ln -s ../outside/file out/text.gpg
changes_nothing 2 "already exists" recrypt -i in -d out
quietly recrypt -i in -d out --force
decrypts_to out/text.gpg text
equal "$(tree outside)" ""

check "names that lead out, links and devices"
ln -s text link
tar -P --transform 's,^text,../&,;s,^gr,/gr,' -cf odd.tar text grüße link
seal odd.tar
exits 0 recrypt -i in -d odd
said "text: warning: .* dropped"
said "link: warning: skipped"
equal "$(tree odd)" "grüße.gpg text.gpg"
zip -qy odd.zip link
seal odd.zip
exits 0 recrypt -i in -d links
said "link: warning: skipped"
said "holds no files"
equal "$(tree links)" ""

# renamed NAME NAME: seals a tar of two files with these names.
renamed() {
    tar --transform "s,^text,$1,;s,^grüße,$2," -cf two.tar text grüße
    seal two.tar
}

check "names that clash or are too long"
renamed twin ./twin
changes_nothing 1 "out/twin.gpg: two members" recrypt -i in -d out --force
renamed both both.gpg/file
changes_nothing 1 "a member and a folder" recrypt -i in -d out
long=$(printf %0251d 1)
renamed short "${long}0"
changes_nothing 1 "too long" recrypt -i in -d out
renamed both "both/$long"
quietly recrypt -i in -d both
equal "$(tree both)" "both both.gpg both/$long.gpg"
seal text
changes_nothing 1 "in: the content is not a ZIP or tar" recrypt -i in -d out

check "a signal removes what is staged"
seal a.zip
mkfifo slow
before=$(snapshot)
for signal in HUP:129 INT:130 TERM:143; do
    env --default-signal rsarecrypt -k "$old" -r "$new" -i slow -d out --force &
    exec 3>slow
    head -c 3000000 in >&3
    wait_until sh -c 'ls out/.rsautl-*/*0 >/dev/null 2>&1'
    kill -s "${signal%:*}" $!
    exits "${signal#*:}" wait $!
    exec 3>&-
    equal "$(snapshot)" "$before"
done

check "many members need few open files, and two syncs"
mkdir many
(cd many && seq 300 | xargs mkdir && seq -f %g/file 300 | xargs touch)
tar -cf many.tar many
seal many.tar
quietly traced -e trace=fsync,syncfs sh -c 'ulimit -n 12 && exec "$@"' sh \
    rsarecrypt -k "$old" -r "$new" -i in -d lots
equal "$(find lots -name file.gpg | wc -l)" 300
equal "$(grep -c sync trace)" 2

# Every byte that is written is in the finished files, which are ciphertext, and nothing else is
# opened for writing, mapped to be written or overwritten. The flags and counts show this to any
# user; the data itself, which only root may see, must not hold the plaintext either.
check "plaintext reaches no file"
{ yes CONFIDENTIAL || true; } | head -c 300000 >secret
zip -q -0 secret.zip secret grüße
seal secret.zip
for destination in "-d traced/members" "-o traced/whole"; do
    rm -rf traced
    mkdir traced
    # shellcheck disable=SC2086
    quietly traced -ff -s 400000 -e trace=%file,%desc,%network,%ipc \
        rsarecrypt -k "$old" -r "$new" -i in $destination
    cat trace.* >calls
    rm trace.*
    files=$(find traced -type f | wc -l)
    equal "$(grep -Ec '^(creat|open.*O_(WRONLY|RDWR))' calls)" "$files"
    # The sanitizers try addresses out by writing them to a pipe.
    [ -n "$SANITIZE" ] || equal "$(awk '/^writev?\(/ { sum += $NF } END { print sum }' calls)" \
        "$(find traced -type f -exec cat {} + | wc -c)"
    lacks '^(mmap.*PROT_WRITE.*MAP_SHARED|memfd|pwrite|f?truncate|socket|shm|.*splice\()' calls
    refute grep -rl CONFIDENTIAL calls traced
done
