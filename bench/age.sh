#!/usr/bin/env bash
# The age format, for the whole process, from a file in memory, against age in the same run. Each
# time is the median of RUNS, with the programs taking turns.
#
# usage: bench/age.sh [null|output|pipe|armor|memory]...      default: all
#   BIN     the programs (build/bin)
#   AGE     age, with age-keygen beside it (age)
#   MIB     the size of the data (1024); armor takes a quarter
#   RUNS    (5)
#   TMPDIR  needs room for four times the data (/dev/shm)
set -euo pipefail

ROOT=$(cd "$(dirname "$0")/.." && pwd)
BIN=$(cd "${BIN:-$ROOT/build/bin}" && pwd)
AGE=$(command -v "${AGE:-age}")
MIB=${MIB:-1024}
RUNS=${RUNS:-5}
[ $# -gt 0 ] || set -- null output pipe armor memory
export LC_ALL=C PATH="$BIN:${AGE%/*}:$PATH"
# shellcheck source=bench/lib.sh
. "$ROOT/bench/lib.sh"

work=$(mktemp -d -p "${TMPDIR:-/dev/shm}")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"
rsakey generate age -o key
head -c $((MIB << 20)) /dev/zero | rsaencmt -k key >plain
truncate -s "${MIB}M" plain
age -e -i key -o sealed plain

part_null() {
    race 'Encrypt to the null device' "$MIB" rsaencmt 'rsaencmt -k key -i plain' \
        rsaenc 'rsaenc -k key -i plain' age 'age -e -i key plain'
    race 'Decrypt to the null device' "$MIB" rsadecmt 'rsadecmt -k key -i sealed' \
        rsadec 'rsadec -k key -i sealed' age 'age -d -i key sealed'
}

# Each run replaces the output of the one before, as a nightly backup does.
part_output() {
    race 'Encrypt to a file in memory' "$MIB" rsaencmt 'rsaencmt -k key -i plain -o new' \
        rsaenc 'rsaenc -k key -i plain -o new' age 'age -e -i key -o new plain'
    race 'Decrypt to a file in memory' "$MIB" rsadecmt 'rsadecmt -k key -i sealed -o new' \
        rsadec 'rsadec -k key -i sealed -o new' age 'age -d -i key -o new sealed'
    rm new
}

part_pipe() {
    race 'Encrypt, between two cats' "$MIB" rsaencmt 'cat plain | rsaencmt -k key | cat' \
        age 'cat plain | age -e -i key | cat'
    race 'Decrypt, between two cats' "$MIB" rsadecmt 'cat sealed | rsadecmt -k key | cat' \
        age 'cat sealed | age -d -i key | cat'
}

part_armor() {
    head -c $((MIB << 18)) plain >part
    rsaencmt -k key -a -i part >armored
    race 'Encrypt with armor' $((MIB / 4)) rsaencmt 'rsaencmt -k key -a -i part' \
        age 'age -e -a -i key part'
    race 'Decrypt armor' $((MIB / 4)) rsadecmt 'rsadecmt -k key -i armored' \
        age 'age -d -i key armored'
    rm part armored
}

part_memory() {
    printf '\n%-44s %9s\n' 'Peak resident memory' MiB
    for threads in "$(nproc)" 256; do
        peak "rsaencmt -j $threads" rsaencmt -j "$threads" -k key -i plain >/dev/null
        peak "rsadecmt -j $threads" rsadecmt -j "$threads" -k key -i sealed >/dev/null
    done
    show_peaks
}

echo "$(nproc) CPUs, $MIB MiB, age $(age --version)"
for part in "$@"; do
    "part_$part"
done
