#!/bin/sh
# rsarecrypt --rotate against cp of the same files, with and without its reading back.
#
#   bench/rotate.sh [MIB [FILES [RUNS]]]
#
# There are FILES (4) files of MIB (128) each, and each time is the median of RUNS (5). It needs
# twice their size in WORK (/dev/shm). BIN names the folder of the programs, and CASES some of
# "ocb age cfb".
set -eu

mib=${1:-128}
files=${2:-4}
RUNS=${3:-5}
here=$(cd "$(dirname "$0")" && pwd)
. "$here/lib.sh"
PATH=$(cd "${BIN:-$here/../build/bin}" && pwd):$PATH
work=$(mktemp -d "${WORK:-/dev/shm}/rotate.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"

# Each run moves the files to the other key, so that none is passed over.
rotate() {
    rsarecrypt --rotate -k old -r new "$@" backups/*
    mv old spare && mv new old && mv spare new
}

for name in ${CASES:-ocb age cfb}; do
    rm -rf old new backups copies
    mkdir backups copies
    kind=rsa
    option=--mode=$name
    [ "$name" != age ] || { kind=age && option=--format=age; }
    rsakey generate $kind -o old
    rsakey generate $kind -o new
    for number in $(seq "$files"); do
        head -c "${mib}M" /dev/zero | rsaencmt -k old "$option" -o "backups/$number"
    done
    # Like a rotation, each timed copy then replaces a file.
    cp backups/* copies
    race "$name: $files files of $mib MiB" $((files * mib)) \
        'rsarecrypt --rotate --force' 'rotate --force' \
        'the same with reading back' rotate \
        cp 'cp backups/* copies'
    for file in backups/*; do
        rsadecmt -k old -i "$file" --verify
    done
done
