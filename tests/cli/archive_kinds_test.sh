#!/usr/bin/env bash
# The less usual archives that are read, and the names by which the others are refused.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=archive.sh
. "$ROOT/tests/cli/archive.sh"

seq 20000 >text
noise 70000 >random
seq 1000 >first
for _ in $(seq 100); do cat first; done >second

write_zip() {
    python3 "$ROOT/tests/cli/write_zip.py" "$1" >a.zip
}

check "tar under compress and lzma, to a file and padded on a pipe, and cut"
for compressor in -Z --lzma; do
    bsdtar $compressor -cf packed text random
    opens packed text random
    head -c $(($(size_of packed) - 20000)) packed >bad
    refuses bad "cut off"
    bsdtar $compressor -cf - text random | cat >packed
    opens packed text random
done
tar -c text >a.tar
xz --format=lzma -9e <a.tar >packed
opens packed text

check "compression within compression, up to a limit"
gzip <a.tar | xz | zstd -q >packed
opens packed text
gzip <packed >bad
refuses bad "compressed more than 3 times over"

check "a tar is known by its checksum, whatever its first name looks like"
for name in $'\x1f\x9d' ']' 070701 $'PK\3\4' 'begin 644 x'; do
    cp first "$name"
    tar --format v7 -cf named.tar -- "$name"
    opens named.tar first
done

check "ZIP members under LZMA, xz and PPMd from 7-Zip, and damage to them"
for method in LZMA LZMA-unmarked xz PPMd; do
    if [ $method = PPMd ]; then files=(first); else files=(first second); fi
    opens "$FIXTURES/zip/$method.zip" "${files[@]}"
    flipped "$FIXTURES/zip/$method.zip" 400
    refuses bad "member 'first' is damaged"
done
refuses "$FIXTURES/zip/Deflate64.zip" "member 'first' is compressed with Deflate64"

check "zstd, bzip2 and xz members, with their sizes before or after them"
write_zip zstd
opens a.zip text text
flipped a.zip 400
refuses bad "member 'text' is damaged"
zip -q -Z bzip2 - text random | cat >a.zip
opens a.zip text random
write_zip streamed_xz
opens a.zip text
write_zip streamed_ppmd
refuses a.zip "compressed with PPMd .* size after its data"

check "LZMA from Python, which compresses empty files and folders too"
write_zip python_lzma
opens a.zip text
holds "file 0 empty" "folder 0 папка" "file 108894 text"

check "Info-ZIP's Unicode path, in either header, unless it is out of date"
write_zip unicode_paths
opens a.zip text text text text text
holds "file 108894 aя" "file 108894 bя" "file 108894 cя" "folder 0 dя" "file 108894 eя" \
    "file 108894 renamed"
write_zip two_unicode_paths
refuses a.zip "differs from the central directory"

check "an Android package's signing block"
write_zip android
opens a.zip text

check "a self-extractor, with and without adjusted offsets"
zip -q plain.zip text random
printf '#!/bin/sh\n# PK\3\4 starts a member, and this line is longer than a header.\n' >script
for stub in "$(command -v unzipsfx)" script; do
    cat "$stub" plain.zip >a.zip
    opens a.zip text random
    flipped a.zip $(($(size_of "$stub") + 1))
    refuses bad "lists 'text', which is missing"
    zip -q -A a.zip
    opens a.zip text random
    flipped a.zip $(($(size_of "$stub") + 1))
    refuses bad "lists 'text', which is missing"
done
refuses script "a script with no ZIP"

check "what is not a program is passed over with a warning"
cat random plain.zip >a.zip
exits 0 "$AIDS/unpack" <a.zip >unpacked
said "ignored 70000 bytes in front of the ZIP"
holds "file 108894 text" "file 70000 random"

check "a damaged start is not taken for a stub"
flipped plain.zip 0
refuses bad "lists 'text', which is missing"
tar --format v7 -cf a.tar first plain.zip
flipped a.tar 0
refuses bad "tar archive is damaged"
{ cat script && head -c 16M /dev/zero && cat plain.zip; } >bad
refuses bad "no ZIP in its first 16 MiB"

check "AIX's tar leaves old memory in its last record"
tar -cf a.tar first
patch_at a.tar 7000 '\060\0\0361\020'
exits 0 "$AIDS/unpack" <a.tar >unpacked
said "ignored 3240 bytes after the tar archive's end marker"
same unpacked first
cp a.tar bad
dd if=a.tar of=bad bs=512 count=1 seek=16 conv=notrunc status=none
refuses bad "other data after the archive's end"
cat a.tar a.tar >bad
refuses bad "other data after the archive's end"

check "each part of a split ZIP"
noise 70000 1 >other
zip -q -s 64k split.zip random other first
refuses split.z01 "split ZIP"
refuses split.zip "split"

check "other kinds are refused by their names"
for kind in "7zip:a 7-Zip archive" "newc:a cpio archive" "odc:a cpio archive" "bin:a cpio archive" \
    "ar:an ar archive" "xar:a xar archive" "iso9660:an ISO 9660 image" "warc:a WARC archive" \
    "mtree:an mtree listing"; do
    bsdtar --format "${kind%%:*}" -cf bad plain.zip
    refuses bad "^the content is ${kind#*:}, which is not supported"
    gzip -1 <bad >packed
    refuses packed "${kind#*:}"
done
bsdtar --uuencode -cf bad text
refuses bad "is uuencoded"
