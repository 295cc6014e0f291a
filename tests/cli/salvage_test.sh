#!/usr/bin/env bash
# rsadec --salvage, and what an error about damage says.
. "$(dirname "$0")/lib.sh"
KEY=$FIXTURES/pgp/ocb.sec
RSA=$FIXTURES/wholesale/test1024.der

# zero_sector FILE NUMBER
zero_sector() {
    dd if=/dev/zero of="$1" bs=4096 seek="$2" count=1 conv=notrunc status=none
}

# salvaged PLAIN LIMIT OPTION...: `out` is PLAIN but for the listed ranges, of at most LIMIT bytes.
salvaged() {
    exits 7 rsadecmt --salvage -o out "${@:3}"
    said 'tar --ignore-zeros'
    cp "$1" expected
    sed -En 's/.* lost: ([0-9]+) bytes, from offset ([0-9]+) .*/\1 \2/p' "$WORK/.stderr" >gaps
    total=0
    while read -r length offset; do
        head -c "$length" /dev/zero |
            dd of=expected bs=64K oflag=seek_bytes seek="$offset" conv=notrunc status=none
        total=$((total + length))
    done <gaps
    same expected out
    ((total > 0 && total <= $2)) || fail "$total bytes are lost"
}

noise 3000000 >plain
rsaenc -k "$KEY" -i plain -o whole

check "a whole file, also with padding after it, is exit 0"
cp whole padded
truncate -s 5M padded
quietly rsadec -k "$KEY" --salvage -i padded -o out
same plain out

check "an error gives the offset of the damage, and points to --salvage"
cp whole bad
flip_bit bad 2000000
exits 1 rsadec -k "$KEY" --verify -i bad
said 'near offset 196[67][0-9]{3}\)'
said 'hint: .*--salvage'
head -c 2000000 whole | exits 1 rsadec -k "$KEY" --verify
said 'cut off.*offset 196[67][0-9]{3}'

check "one sector costs at most 192 KiB, in the first chunk and across two as well"
for sector in 1 16 300 704; do
    cp whole bad
    zero_sector bad $sector
    salvaged plain 196608 -k "$KEY" -i bad
done

check "a sector that cannot be read counts as damage"
(
    export BAD_SECTORS="whole 1003520 4096" LD_PRELOAD=$AIDS/bad_sectors_preload.so
    exits 4 rsadecmt -j 2 -k "$KEY" --verify -i whole
    said 'whole: .*Input/output error .*near offset 983[0-9]{3}'
    said 'hint: .*--salvage'
    # One thread reads four chunks at a time.
    exits 4 rsadec -k "$KEY" --verify -i whole
    said 'whole: .*Input/output error .*after offset 786[0-9]{3}'
    said 'hint: .*--salvage'
    salvaged plain 65536 -k "$KEY" -i whole
    BAD_CHECKSUMS=1 salvaged plain 65536 -k "$KEY" -i whole
)

check "a file that is cut off gives its start, and says that the rest is lost"
head -c 2000000 whole >bad
exits 7 rsadec -k "$KEY" --salvage -i bad -o out
said 'lost: everything from offset 1966[0-9]{3} on'
is_prefix out plain

check "tar --ignore-zeros gets the members after a gap"
mkdir members restored
for i in 1 2 3 4 5; do noise 300000 $i >members/$i; done
tar -C members -c 1 2 3 4 5 | rsaenc -k "$KEY" -o bad
zero_sector bad 74
exits 7 rsadec -k "$KEY" --salvage -i bad -o out
exits 2 tar --ignore-zeros -C restored -xf out
for i in 3 4 5; do same members/$i restored/$i; done

check "every key is tried when the recipient's ID is damaged"
cp whole bad
flip_bit bad 5
exits 3 rsadec -k "$KEY" --verify -i bad
quietly rsadec -k "$FIXTURES/pgp/cv25519.sec" -k "$KEY" --salvage -i bad -o out
same plain out
exits 3 rsadec -k "$FIXTURES/pgp/cv25519.sec" --salvage -i bad -o wrong
absent wrong

check "wholesale RSA loses only the damaged blocks, and finds its key too"
head -c 20000 plain >small
rsaenc -s -k "$RSA" -f rsa -i small -o bad
zero_sector bad 3
exits 1 rsadec -k "$RSA" --verify -i bad
said 'block 95 .*near offset 12176\)'
flip_bit bad 10
salvaged small 2046 -k "$FIXTURES/wholesale/test2048.der" -k "$RSA" -i bad

check "with --zstd only the frames that overlap the damage are lost"
noise 7000000 | base64 >text
rsaencmt -k "$KEY" --zstd=1 -i text -o compressed
cp compressed bad
zero_sector bad 100
salvaged text 4194304 -k "$KEY" --zstd -i bad
same <(tail -c +4194305 text) <(tail -c +4194305 out)

check "without the seek table the frames are searched for, and later offsets are unknown"
truncate -s -70000 bad
exits 7 rsadec -k "$KEY" --zstd --salvage -i bad -o out
said 'later offsets are unknown'
same <(slice text 4194304 4194304) <(slice out 4194304 4194304)
head -c -70000 compressed >bad
exits 7 rsadec -k "$KEY" --zstd --salvage -i bad -o out
is_prefix out text
(($(size_of out) > 9000000)) || fail "too little is salvaged"

check "where it cannot help it says why, and leaves the output alone"
echo old >out
# refused PATTERN OPTION...
refused() {
    rsaenc -s -k "$RSA" "${@:2}" -i small -o other
    exits 1 rsadec -k "$RSA" --salvage -i other -o out
    said "$1"
}
refused 'CFB' --mode cfb
refused 'compressed' -f pgp -z 1
refused 'compressed' -f rsa -z 1
refused 'cascade' --cipher aes128,aes256
refused 'rsa1' -f rsa1
refused 'armor' -a
cp whole bad
flip_bit bad 80
exits 1 rsadec -k "$KEY" --salvage -i bad -o out
said 'session key'
zero_sector bad 0
exits 1 rsadec -k "$KEY" --salvage -i bad -o out
said 'keys .* at the start of a file'
exits 2 rsadec -k "$KEY" --salvage --signer "$KEY" -i whole -o out
exits 2 rsadec -k "$KEY" --salvage --to cat -i whole
exits 2 rsadec -k "$KEY" --salvage -o out < <(head -c 1000 whole)
equal "$(cat out)" old
