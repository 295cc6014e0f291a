#!/bin/sh
# demo.sh FILE [FOLDER]: makes a key, backs up FOLDER and restores it, and takes FILE through
# wholesale RSA, with the programs on PATH. FOLDER is an absolute path and holds at least 1 MiB.
# By default it is the C headers, which every machine that builds the programs has.
set -eu

folder=${2:-/usr/include}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cp "$1" "$work/message"
cd "$work"

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show rsakey generate rsa --bits 4096 -o private.pem
show rsakey public -k private.pem -o public.pem

printf '\nA nightly backup, here of %s: compressed, encrypted, and kept only if tar succeeds.\n' "$folder"
show rsaencmt -v -k public.pem --zstd --min-size 1M --report last.json -o backup.tar.zst.gpg \
    -- tar -C "$folder" -c .
show cat last.json

printf '\nIts restore, which tar compares with the folder.\n'
export folder
# shellcheck disable=SC2016
show rsadecmt -v -k private.pem --zstd -i backup.tar.zst.gpg --to 'tar -C "$folder" --compare'

printf '\nWholesale RSA, with every block under RSA-OAEP, of %s (%s bytes).\n' \
    "$(basename "$1")" "$(wc -c <message)"
show rsaencmt -v -k public.pem -f rsa -i message -o message.enc
show rsadecmt -v -k private.pem -i message.enc -o message.out
show cmp message message.out

printf '\nBoth came back whole.\n'
