#!/usr/bin/env bash
# rsarecrypt --rotate to, between and away from post-quantum keys.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"
. "$ROOT/tests/cli/age_lib.sh"

needs_mlkem
rsakey generate ed25519 --format pgp6 --pq -o mlkem.sec
cp "$FIXTURES"/pgp-modern/{kyber-25519,mlkem-1024}.sec .
cp "$FIXTURES/pgp/kyber.sec" both.sec # with a classical subkey and a Kyber one

# moves FILE FROM TO [OPTION]: afterwards only the new key opens it.
moves() {
    exits 0 rsarecrypt --rotate -k "$2" -r "$3" "${@:4}" "$1"
    rsadecmt -k "$3" -i "$1" | same - data
    exits 3 rsadecmt -k "$2" -i "$1" --verify
}

check "OpenPGP, through each kind of key"
for mode in ocb cfb; do
    backup file --mode $mode
    moves file old.sec kyber-25519.sec --pq
    moves file kyber-25519.sec mlkem.sec
    moves file mlkem.sec mlkem-1024.sec
    cp file before
    exits 0 rsarecrypt --rotate -k mlkem.sec -r mlkem-1024.sec file
    same file before
done
backup file --mode seipd2
moves file old.sec mlkem.sec --pq

check "what cannot go to such a key stays as it is"
refused 3 'SEIPD2 mode, which does not go' file rsarecrypt --rotate -k mlkem.sec -r kyber-25519.sec
refused 3 'no post-quantum subkey' file rsarecrypt --rotate --pq -k mlkem.sec -r new.sec
backup file --cipher twofish
refused 3 'twofish .* does not go' file rsarecrypt --rotate -k old.sec -r mlkem.sec

check "a file does not leave a post-quantum key for a classical subkey in silence"
backup file
quietly rsarecrypt --rotate -k old.sec -r both.sec file
quietly rsarecrypt --rotate --pq -k both.sec -r both.sec file
exits 0 rsarecrypt --rotate -k both.sec -r both.sec file
said 'warning: .*only with --pq'

check "age"
needs_age_1_3
new_identity classical
new_identity first -pq
new_identity second -pq
age -R classical.pub -o file.age data
moves file.age classical first --pq
moves file.age first second
age -d -i second file.age | same - data
refused 3 'not post-quantum' file.age rsarecrypt --rotate --pq -k second -r classical
refused 3 'cannot be mixed' file.age rsarecrypt --rotate -k second -r first -r classical
