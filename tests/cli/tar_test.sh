#!/usr/bin/env bash
# tars as GNU tar and bsdtar write them, and what libarchive alone would let pass.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=archive.sh
. "$ROOT/tests/cli/archive.sh"

seq 20000 >text
noise 70000 >random
: >empty
mkdir dir
echo inner >dir/file
touch -d @1500000001 text

check "each format, with ./ before the names"
for format in v7 ustar gnu pax; do
    tar --format $format -cf a.tar ./text ./empty ./dir
    opens a.tar text dir/file
    holds "file 108894 text" "file 0 empty" "folder 0 dir" "file 6 dir/file"
    equal "$(head -n 1 members)" "file 108894 1500000001 text"
done
tar -C dir -cf a.tar .
opens a.tar dir/file
holds "folder 0 " "file 6 file"

check "no members, a label, a global header and incremental folders"
tar -cf a.tar -T /dev/null
opens a.tar
tar -V label -cf a.tar -T /dev/null
opens a.tar
tar --format pax --pax-option comment=global -cf a.tar text
opens a.tar text
tar -g snapshot -cf a.tar dir
opens a.tar dir/file

check "long names, and names in UTF-8 and in Latin-1"
long=$(printf %0200d 1)
latin=$(printf 'gr\374n')
mkdir "$long"
echo 1 | tee "$long/$long" grüße "$latin" >one
for format in gnu pax; do
    tar --format $format -cf a.tar "$long/$long" grüße "$latin"
    opens a.tar one one one
    holds "file 2 $long/$long" "file 2 grüße" "file 2 $latin"
    tar --format $format --transform "s,^,$(printf %03997d 1)," -cf a.tar one
    opens a.tar one
    tar --format $format --transform "s,^,$(printf %03998d 1)," -cf a.tar one
    refuses a.tar "longer than the limit of 4000 bytes"
done

check "a first name that starts as other formats do"
for name in BZh91 PK00 LZIP; do
    cp one $name
    tar -cf a.tar $name
    opens a.tar one
done

check "compressed data whose first block adds up to zero, as a checksum of no digits would read"
for field in '\0\0\0\0\0\0\0\0' '0random!'; do
    # A gzip header with an extra field of 512 bytes.
    { printf '\037\213\010\004\0\0\0\0\0\003\0\002\200\305' && head -c 510 /dev/zero; } >packed
    patch_at packed 148 "$field"
    tar -c one | gzip | tail -c +11 >>packed
    gzip -t packed
    opens packed one
done

check "names that lead out"
tar -P --transform 's,^text,/etc/&,;s,^one,../a/../&,' -cf a.tar text one
opens a.tar text one
holds "file 108894 etc/text !" "file 2 a/one !"

check "links and special files"
ln one hard
ln -s one soft
mkfifo fifo
tar -cf a.tar one hard soft fifo text
opens a.tar one text
holds "file 2 one" "link 0 hard" "link 0 soft" "special 0 fifo" "file 108894 text"

check "holes at the start, in the middle and at the end"
truncate -s 3M sparse hollow
patch_at sparse 1000000 first
patch_at sparse 2000000 second
for format in "--format gnu" "--format pax --sparse-version 0.1" "--format pax"; do
    # shellcheck disable=SC2086
    tar --sparse $format -cf a.tar sparse hollow text
    opens a.tar sparse hollow text
    holds "file 3145728 sparse" "file 3145728 hollow" "file 108894 text"
done

check "a hole that reaches past the file's size"
patch_at a.tar "$(offset_of a.tar 'realsize=3145728')" realsize=0000001
refuses a.tar "member 'sparse' has a damaged map of holes"

check "a second tar behind the first is read too, and other data is refused"
tar -cf a.tar text random
tar -b 1 -cf b.tar one
cat a.tar b.tar b.tar >both.tar
opens both.tar text random one one
cat a.tar text >bad
refuses bad "header at byte $(size_of a.tar) is damaged"

check "a cut between members and elsewhere"
second=$(offset_of a.tar 'random\x00')
for length in "$second" $((second + 100)) $((second + 1000)) $((second + 512 + 70000)); do
    head -c "$length" a.tar >bad
    refuses bad "cut off"
done

check "a damaged header, a blank one and a malformed pax record"
flipped a.tar "$second"
refuses bad "header at byte $second is damaged"
cp a.tar bad
dd if=/dev/zero of=bad bs=512 seek=$((second / 512)) count=1 conv=notrunc status=none
refuses bad "header at byte $second is blank"
tar --format pax -cf pax.tar "$long/$long"
patch_at pax.tar 512 x
refuses pax.tar "damaged"

check "one volume of several"
tar -M -L 80 -cf first.tar -f second.tar text
refuses first.tar "cut off"
refuses second.tar "multi-volume"

for compressor in gzip bzip2 xz zstd lz4 lzip; do
    check "$compressor: its check and its end are verified, and no program is run"
    case $compressor in
    lzip) check_offset=20 ;;
    xz) check_offset=28 ;;
    gzip) check_offset=8 ;;
    *) check_offset=3 ;;
    esac
    if [ $compressor = zstd ]; then
        # bsdtar cannot ask for zstd's checksum.
        zstd -q <a.tar >packed
    else
        bsdtar --$compressor -cf packed text random
    fi
    opens packed text random
    quietly env PATH=/nonexistent "$AIDS/unpack" <packed >unpacked
    cat packed packed >twice
    opens twice text random text random
    size=$(size_of packed)
    for offset in $((size - check_offset)) $((size - 20000)); do
        flipped packed $offset
        refuses bad "damaged"
    done
    for cut in 1 4 8 20000; do
        head -c $((size - cut)) packed >bad
        refuses bad "cut off"
    done
    for rest in abc "a longer line that is no archive"; do
        { cat packed && printf %s "$rest"; } >bad
        refuses bad "damaged|other data"
    done
    flipped twice "$size"
    refuses bad "damaged|other data"
done

check "gzip as bsdtar pads it on a pipe, and gzip with no archive in it"
bsdtar -czf - text | cat >packed
opens packed text
gzip <text >packed
refuses packed "not a ZIP or tar archive"
