#!/usr/bin/env bash
# rsadec --range, and the layout of OpenPGP messages that makes it fast.
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"
needs zstd
KEY=$PGP/ocb.sec
gpg_import "$KEY"

# ranges PLAIN OPTION...
ranges() {
    size=$(size_of "$1")
    for range in 0:1 0:0 $((size / 2)):$((size / 3)) $((size - 10)):10 $((size / 7)); do
        quietly rsadecmt --range "$range" "${@:2}" >part
        IFS=: read -r start length <<<"$range"
        slice "$1" "$start" "$length" | same - part
    done
}

# part_lengths FILE: the first byte of each length in the data packet, which follows one PKESK.
part_lengths() {
    for ((at = 3 + $(byte_at "$1" 1); at < $(size_of "$1"); at += 65537)); do
        byte_at "$1" $at
    done | xargs
}

check "a file and a pipe that pauses give the same parts, which gpg reads"
noise 300000 >plain
rsaenc -k "$KEY" -i plain -o from-file
{ head -c 70000 plain && sleep 0.2 && tail -c +70001 plain; } | rsaenc -k "$KEY" -o from-pipe
for file in from-file from-pipe; do
    equal "$(part_lengths $file)" '240 240 240 240 255'
    gpg -d $file | same plain -
    ranges plain -k "$KEY" -i $file
done
equal "$(size_of from-file)" "$(size_of from-pipe)"

check "gpg reads the lengths at which the last chunk would be too short for it"
for length in 65530 131070 1245157; do
    noise $length >short
    rsaenc -k "$KEY" -i short -o file
    gpg -d file | same short -
    ranges short -k "$KEY" -i file
done

check "a signed message, a passphrase, wholesale RSA, standard input and --to"
rsaenc -k "$KEY" --sign "$KEY" -i plain -o file
ranges plain -k "$KEY" -i file
export SESAME=sesame
rsaenc --symmetric --pass env:SESAME -i plain -o file
quietly rsadec --pass env:SESAME --range 200K:1K --to 'cat >part' <file
slice plain 204800 1024 | same - part
head -c 9000 plain >small
rsaenc -k "$FIXTURES/wholesale/test2048.der" -f rsa --sign "$KEY" -i small -o file
ranges small -k "$FIXTURES/wholesale/test2048.der" -i file

check "version 2 data and age"
for options in '--mode seipd2' '-f age'; do
    # shellcheck disable=SC2086
    rsaenc -k "$FIXTURES/wholesale/test2048.der" $options -i plain -o file
    ranges plain -k "$FIXTURES/wholesale/test2048.der" -i file
done

check "a message of the first release, which has no mark, and one with the mark"
seq 13000 >numbers
ranges numbers -k "$FIXTURES/frozen/pgp-25519.sec" -i "$FIXTURES/frozen/pgp-25519.13000.gpg"
seq 37000 >numbers
ranges numbers -k "$FIXTURES/frozen/pgp-25519.sec" \
    -i "$FIXTURES/frozen/pgp-25519.37000.by-pgp-25519.marked.gpg"

check "--zstd goes through the seek table, or from the start where that covers only a part"
noise 4000000 | base64 >text
rsaencmt -k "$KEY" --zstd=1 -i text -o compressed
ranges text -k "$KEY" --zstd -i compressed
{ zstd -c plain && rsadec -k "$KEY" -i compressed; } | rsaenc -k "$KEY" -o file
cat plain text >both
ranges both -k "$KEY" --zstd -i file
flip_bit compressed 100000
quietly rsadec -k "$KEY" --zstd --range 4M -i compressed >part
slice text 4194304 | same - part
exits 1 rsadec -k "$KEY" --zstd --range 1M:1 -i compressed
exits 1 rsadec -k "$KEY" --zstd --range 0:1 -i from-file
said 'not valid zstd'

check "damage matters only within the range"
cp from-file file
flip_bit file 1000
quietly rsadec -k "$KEY" --range 100000:50 -i file >part
slice plain 100000 50 | same - part
exits 1 rsadec -k "$KEY" --range 60000:10000 -i file -o none
said 'damaged'
absent none

check "a range beyond the end is short only where the end is verified"
exits 0 rsadec -k "$KEY" --range 299990:100 -i from-file >part
said 'ends after 10 bytes'
exits 0 rsadec -k "$KEY" --range 1T -i from-file >part
equal "$(size_of part)" 0
head -c 200000 from-file >file
exits 1 rsadec -k "$KEY" --range 150000 -i file >part
exits 1 rsadec -k "$KEY" --range 250000:1 -i file >part

check "refusals"
rsaenc -k "$KEY" --mode cfb -i plain -o file
exits 1 rsadec -k "$KEY" --range 0:1 -i file
said 'CFB'
for range in '' : 1: :1 -1 1:2:3 0x10 99999999999999999999; do
    exits 2 rsadec -k "$KEY" --range "$range" -i from-file
done
exits 2 rsadec -k "$KEY" --range 1 --signer "$KEY" -i from-file
exits 2 rsadec -k "$KEY" --range 1 --salvage -i from-file
