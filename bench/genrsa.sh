#!/bin/sh
# `rsakey generate rsa` beside `openssl genrsa`, as whole processes taking turns. symbench can time
# only the OpenSSL that it is linked with.
#
# usage: bench/genrsa.sh [BITS [RUNS]]      default: 4096 100
#   BIN       the programs (build/bin)
#   OPENSSL   the peers, separated by spaces (openssl)
#
# Keep the machine idle meanwhile.
set -eu

BIN=${BIN:-$(dirname "$0")/../build/bin}
OPENSSL=${OPENSSL:-openssl}
bits=${1:-4096}
runs=${2:-100}
export LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# seconds COMMAND...: how long it takes.
seconds() {
    start=$(date +%s%N)
    "$@" >/dev/null 2>"$work/log" || { cat "$work/log" >&2 && exit 1; }
    echo "$start $(date +%s%N)" | awk '{ print ($2 - $1) / 1e9 }'
}

# summary FILE: the mean, median, worst and coefficient of variation of its numbers.
summary() {
    sort -g "$1" | awk '{ x[NR] = $1; sum += $1; squares += $1 * $1 } END {
        mean = sum / NR
        sd = NR > 1 ? sqrt((squares - sum * mean) / (NR - 1)) : 0
        print mean, (x[int((NR + 1) / 2)] + x[int(NR / 2) + 1]) / 2, x[NR], 100 * sd / mean }'
}

# row NAME FILE: with its mean as a multiple of ours.
row() {
    echo "$(summary "$2") $(summary "$work/ours")" | awk -v name="$1" '{
        printf "%-16s %8.3f %8.3f %8.3f %6.0f%% %8.1f\n", name, $1, $2, $3, $4, $1 / $5 }'
}

for _ in $(seq "$runs"); do
    seconds "$BIN/rsakey" generate rsa -s --bits "$bits" -o - >>"$work/ours"
    peer=0
    for openssl in $OPENSSL; do
        peer=$((peer + 1))
        seconds "$openssl" genrsa "$bits" >>"$work/peer$peer"
    done
done

sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo | head -n 1
printf '%s CPUs, %s bits, %s runs, in seconds\n\n' "$(nproc)" "$bits" "$runs"
printf '%-16s %8s %8s %8s %7s %8s\n' program mean median worst cv 'x ours'
row rsakey "$work/ours"
peer=0
for openssl in $OPENSSL; do
    peer=$((peer + 1))
    row "$("$openssl" version | cut -d ' ' -f 1,2)" "$work/peer$peer"
done
