#!/bin/sh
# demo.sh FILE: makes a key and takes FILE there and back, with the programs on PATH.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cp "$1" "$work/message"
cd "$work"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

printf '\nThe message is %s, %s bytes.\n' "$(basename "$1")" "$(wc -c <message)"
show rsakey generate rsa --bits 4096 -o private.pem
show rsakey public -k private.pem -o public.pem

printf '\nWholesale RSA: every block is under RSA-OAEP.\n'
show rsaencmt -v -k public.pem -i message -o message.enc
show rsadecmt -v -k private.pem -i message.enc -o message.out
show cmp message message.out

printf '\nOpenPGP, for large backups: here 256 MiB of zeros.\n'
show rsaencmt -v -k public.pem -o zeros.gpg -- head -c 268435456 /dev/zero
show rsadecmt -v -k private.pem -i zeros.gpg --verify

printf '\nBoth came back whole.\n'
