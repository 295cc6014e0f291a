#!/usr/bin/env bash
# --zstd and the fast levels of -z, against zstd, gpg and gzip. Runs under ThreadSanitizer.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"
needs zstd python3

KEY=$FIXTURES/wholesale/test2048.der
FRAME=4194304
gpg_import "$PGP/cv25519.sec"
{ seq 700000 && noise 300000 && head -c 3500000 /dev/zero; } >data
seq 3000 >small

# seek_table FILE: checks the table against the frames, and prints the size of each one's content.
seek_table() {
    python3 - "$1" <<'PYTHON'
import struct, subprocess, sys
data = open(sys.argv[1], "rb").read()
count, descriptor, magic = struct.unpack("<IBI", data[-9:])
table = len(data) - 17 - 8 * count
assert (descriptor, magic) == (0, 0x8F92EAB1)
assert struct.unpack_from("<II", data, table) == (0x184D2A5E, 8 * count + 9)
start = 0
for stored, content in struct.iter_unpack("<II", data[table + 8:-9]):
    frame = data[start:start + stored]
    assert frame[4] & 4, "no checksum"
    assert len(subprocess.run(["zstd", "-d"], input=frame, capture_output=True, check=True).stdout) == content
    print(content, end=" ")
    start += stored
assert start == table
PYTHON
}

for case in "0:0 " "1:1 " "$FRAME:$FRAME " "$((FRAME + 1)):$FRAME 1 " "$((2 * FRAME + 9)):$FRAME $FRAME 9 "; do
    check "${case%:*} bytes come back, with us and without us"
    head -c "${case%:*}" data >plain
    quietly rsaencmt -j 3 -k "$PGP/cv25519.pub" --zstd -o cipher -- cat plain
    gpg -d cipher >theirs.zst
    zstd -d <theirs.zst | same - plain
    equal "$(seek_table theirs.zst)" "${case#*:}"
    quietly rsadec -k "$PGP/cv25519.sec" cipher | same - theirs.zst
    quietly rsadecmt -j 3 -k "$PGP/cv25519.sec" --zstd cipher | same - plain
done

check "the frames do not depend on the threads, or on how the data arrives"
rsaenc -k "$KEY" --zstd -i plain | rsadec -k "$KEY" | same - theirs.zst

check "it never selects wholesale, and works in every format"
exits 0 rsaenc -v -k "$KEY" --zstd -i small -o cipher
said 'format: +pgp'
for options in '-f rsa' '-f rsa1' "-f rsa --sign $KEY" '--mode cfb -a' '--cipher twofish,aes256'; do
    # shellcheck disable=SC2086
    quietly rsaencmt -k "$KEY" --zstd=19 $options -i small | rsadecmt -k "$KEY" --zstd | same - small
done

check "the level counts, and has limits"
seq 100000 | sed 's/$/ is a number/' >text
[ "$(rsaenc -k "$KEY" --zstd=12 text | wc -c)" -ne "$(rsaenc -k "$KEY" --zstd=1 text | wc -c)" ] ||
    fail "levels 1 and 12 give the same size"
for options in --zstd=0 --zstd=20 --zstd= '--zstd -z 1'; do
    # shellcheck disable=SC2086
    exits 2 rsaenc -k "$KEY" $options -i small -o refused
    said zstd
done

# opens STATUS: encrypts standard input as it is, and decrypts it with --zstd into `result`.
opens() {
    rsaenc -k "$KEY" -f pgp -o foreign
    exits "$1" rsadecmt -j 2 -k "$KEY" --zstd -i foreign >result
}

check "streams of zstd itself open: one frame, a long window, many frames, skippable ones"
zstd -1 -c data | opens 0
same result data
zstd --long=30 --no-check <small | opens 0
same result small
{ printf 'P*M\030\003\0\0\0abc' && zstd -c small && cat theirs.zst && zstd <small; } | opens 0
cat small plain small | same - result
{ zstd -c small && zstd --no-check -c small && zstd <small && cat theirs.zst; } | opens 0
cat small small small plain | same - result

check "what is not zstd, or not whole, is an error that says so"
opens 1 <small
said 'not compressed with zstd'
opens 1 </dev/null
{ cat theirs.zst && echo more; } | opens 1
said 'goes on after its zstd frames'
is_prefix result plain
for length in 4 9 100000 $(($(size_of theirs.zst) - 1)); do
    head -c "$length" theirs.zst | opens 1
    said 'cut off'
    is_prefix result plain
done
cp theirs.zst damaged.zst
flip_bit damaged.zst $(($(size_of theirs.zst) - 100000))
opens 1 <damaged.zst
said 'damaged'
head -c $FRAME plain | same - result

check "a cut message gives whole frames, and padding loses nothing"
rsaencmt -k "$KEY" --zstd -i plain -o cipher
head -c -70000 cipher >short
exits 1 rsadecmt -k "$KEY" --zstd -i short >result
is_prefix result plain
truncate -s +1000 cipher
exits 1 rsadecmt -k "$KEY" --zstd -i cipher >result
said 'zeros'
same result plain

check "memory stays bounded, also for data that does not compress"
noise 80000000 | /usr/bin/time -f %M -o encrypting rsaencmt -j 2 -k "$KEY" --zstd |
    /usr/bin/time -f %M -o decrypting rsadecmt -j 2 -k "$KEY" --zstd --verify
small_in_memory encrypting
small_in_memory decrypting

head -c 5400000 data | tail -c 1200000 >mixed
for level in 1 2 3; do
    check "gpg inflates -z $level"
    for file in mixed small /dev/null; do
        rsaencmt -k "$PGP/cv25519.pub" -z $level -i $file | gpg -d | same - $file
    done
done
