#!/usr/bin/env bash
# How tars end, and the padding that follows compressed ones.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=archive.sh
. "$ROOT/tests/cli/archive.sh"

noise 70000 >random
echo 1 >one
: >empty

check "one block of zeros ends a tar, but less is a cut"
tar -b 1 -cf whole.tar one
for length in 1536 2047; do
    head -c $length whole.tar >a.tar
    opens a.tar one
done
for length in 1024 1535; do
    head -c $length whole.tar >bad
    refuses bad "no end marker"
done

check "a wiped header is not an end, whatever comes before it"
for options in --format=gnu --label=name "--format=pax --pax-option=comment=x,delete=?time"; do
    # shellcheck disable=SC2086
    tar $options --mtime=@1 -cf bad empty one
    opens bad one
    blank=$(offset_of bad '(?<!/)empty\x00')
    head -c "$blank" bad >cut.tar
    [ "$blank" -eq 0 ] || refuses cut.tar "no end marker"
    dd if=/dev/zero of=bad bs=512 seek=$((blank / 512)) count=1 conv=notrunc status=none
    refuses bad "header at byte $blank is blank"
done

check "a later volume is refused, also behind a label and in pax"
for options in --label=name --format=pax; do
    tar "$options" -M -L 50 -cf first.tar -f second.tar random
    refuses second.tar "multi-volume"
done

check "bsdtar pads every kind of compressed tar on a pipe"
for compressor in gzip bzip2 xz zstd lz4 lzip; do
    bsdtar --$compressor -cf - random | cat >packed
    equal $(($(size_of packed) % 10240)) 0
    opens packed random
done

check "zstd with a long window, and with skippable frames around it"
tar -c random | zstd -q --long=28 >packed
opens packed random
printf '\x5e\x2a\x4d\x18\x02\0\0\0ab' >skippable
cat skippable packed skippable packed skippable >several
opens several random random

check "zstd that cannot be read here is not called damaged"
printf '\x28\xb5\x2f\xfd\0\xb0\x01\0\0' >bad
refuses bad "window is larger than the limit"
printf '\x28\xb5\x2f\xfd\x01\0\x07\x01\0\0' >bad
refuses bad "needs a dictionary"
