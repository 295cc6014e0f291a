#!/usr/bin/env bash
# ZIPs as zip and bsdtar write them, and what libarchive alone would let pass.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=archive.sh
. "$ROOT/tests/cli/archive.sh"

LOCAL='PK\x03\x04'
CENTRAL='PK\x01\x02'
seq 20000 >text
noise 70000 >random
: >empty
mkdir -p dir/sub
echo inner >dir/file
touch -d @1500000001 text

check "stored and deflated, with and without descriptors, ZIP64 and bzip2"
for options in -0 -6 "-0 -fd" "-6 -fd" "-0 -fz" "-6 -fz" "-Z bzip2" -X; do
    rm -f a.zip
    # shellcheck disable=SC2086
    zip -q $options a.zip text empty random
    opens a.zip text random
    holds "file 108894 text" "file 0 empty" "file 70000 random"
done

check "written to a pipe, by zip and by bsdtar, which pads it"
zip -q - text empty dir dir/file random | cat >a.zip
opens a.zip text dir/file random
holds "file 108894 text" "file 0 empty" "folder 0 dir" "file 6 dir/file" "file 70000 random"
equal "$(head -n 1 members)" "file 108894 1500000001 text"
for options in zip:compression=store zip:compression=deflate zip:zip64; do
    bsdtar --format zip --options $options -cnf - text empty dir dir/file | cat >a.zip
    opens a.zip text dir/file
done

check "a member that zip read from a pipe is a file"
seq 20000 | zip -q | cat >a.zip
opens a.zip text
holds "file 108894 -"

check "comments, a split marker, and no members"
rm a.zip
printf 'one\ntwo\n' | zip -q -c a.zip text random
printf 'PK\3\4 is no header here\n' | zip -q -z a.zip
opens a.zip text random
zip -q -s 1m one-part.zip text
opens one-part.zip text
zip -q -d a.zip text random 2>warnings
opens a.zip
holds

check "a stored ZIP inside stays one member"
zip -q - text random | cat >inner.zip
zip -q -0 - inner.zip text | cat >a.zip
opens a.zip inner.zip text
holds "file $(size_of inner.zip) inner.zip" "file 108894 text"

check "a symbolic link is known from the central directory"
ln -s text link
zip -q -y links.zip link text
exits 0 "$AIDS/unpack" <links.zip >unpacked
holds "link 4 link" "file 108894 text"

# named NAME: makes a.zip, in which `text` has this name of eight bytes.
named() {
    cp text XXXXXXXX
    rm -f a.zip
    zip -q -X a.zip XXXXXXXX
    central=$(offset_of a.zip "$CENTRAL")
    patch_at a.zip 30 "$1"
    patch_at a.zip $((central + 46)) "$1"
}

check "UTF-8 names with and without their flag, and code page 437"
cp text grüße
LC_ALL=C.UTF-8 bsdtar --format zip -cf a.zip grüße
opens a.zip text
holds "file 108894 grüße"
named 'grüße!'
opens a.zip text
holds "file 108894 grüße!"
named 'gr\0201\0341e.tx'
opens a.zip text
holds "file 108894 grüße.tx"
patch_at a.zip 7 '\010'
opens a.zip text
holds "file 108894 grüße.tx"

check "a backslash separates folders unless the ZIP is from Unix"
named '..\\a\\b.c'
opens a.zip text
holds 'file 108894 ..\a\b.c'
patch_at a.zip $((central + 5)) '\0'
opens a.zip text
holds "file 108894 a/b.c !"

check "names that lead out, and names that are none"
named '/a/../b/'
refuses a.zip "member 'a/b' is damaged"
named '//a/./bc'
opens a.zip text
holds "file 108894 a/bc !"
named '../../..'
refuses a.zip "has no name"
named 'abc\0defg'
refuses a.zip "zero byte"

check "a damaged local header, which libarchive passes over"
rm a.zip
zip -q a.zip text random dir/file
second=$(offset_of a.zip "$LOCAL" 2)
directory=$(offset_of a.zip "$CENTRAL")
flipped a.zip $((second + 2))
refuses bad "no header at byte $second"
flipped a.zip $((second + 31))
refuses bad "differs from the central directory"

check "a wrong CRC, which libarchive only warns of"
flipped a.zip $((second + 1000))
refuses bad "member 'random' is damaged"
flipped a.zip 14
refuses bad "member 'text' is damaged: its CRC is wrong"
flipped a.zip $((directory + 16))
refuses bad "member 'text' is damaged: its CRC is wrong"
for level in -0 -6; do
    zip -q $level - random text | cat >piped.zip
    flipped piped.zip 1000
    refuses bad "member 'random' is damaged"
done

check "a cut, also where libarchive sees a clean end"
for length in 20 1000 "$second" "$directory" $((directory + 60)) $(($(size_of a.zip) - 22)) \
    $(($(size_of a.zip) - 1)); do
    head -c "$length" a.zip >bad
    refuses bad "cut off"
done

check "a member that is cut out, and a second ZIP behind the first"
{ head -c "$second" a.zip && tail -c +$(($(offset_of a.zip "$LOCAL" 3) + 1)) a.zip; } >bad
refuses bad "central directory"
cat a.zip a.zip >bad
refuses bad "other data after the archive's end"

check "a member that the central directory lacks"
zip -q -X two.zip text dir/file
last=$(offset_of two.zip "$CENTRAL" 2)
{ head -c "$last" two.zip && tail -c 22 two.zip; } >bad
refuses bad "end record does not match"
patch_at bad $((last + 8)) '\01\0\01\0\062'
refuses bad "central directory lacks member 'dir/file'"

check "what cannot be read is refused by name"
cp a.zip bad
patch_at bad 8 '\011'
refuses bad "member 'text' is compressed with Deflate64"
patch_at bad 8 '\06'
refuses bad "Implode .ZIP method 6"
zip -q -P secret locked.zip text
refuses locked.zip "password-protected"
bsdtar --format zip --options zip:encryption=aes256 --passphrase secret -cf locked.zip text
refuses locked.zip "password-protected"
bsdtar --format 7zip -cf a.7z dir
refuses a.7z "a 7-Zip archive"
refuses text "not a ZIP or tar archive"
refuses empty "is empty"
