#!/bin/sh
# Safe primes beside `openssl dhparam`, and RSA keys beside `openssl genrsa`, in the same run.
#
# usage: bench/primes.sh [safe BITS RUNS | rsa BITS RUNS]...
#        default: safe 2048 30 safe 3072 30 safe 4096 30 rsa 4096 100
#   BIN       the programs (build/bin)
#   BACKEND   as for --backend (auto)
#   OPENSSL   the peers, separated by spaces (openssl); dhparam is the first one's
#   TIME      seconds for which dhparam is watched at 2048 bits, and more above (10)
#
# One run of dhparam says nothing, so its mean is the time for a candidate (it prints a dot for
# each) times the mean count: 10,200 at 2048 bits, by the same law at other sizes. The mean of 30
# searches is itself uncertain by 18%, so "steady" is what they would have taken with exactly the
# mean count of tests. Keep the machine idle meanwhile.
set -eu

BIN=${BIN:-$(dirname "$0")/../build/bin}
BACKEND=${BACKEND:-auto}
OPENSSL=${OPENSSL:-openssl}
TIME=${TIME:-10}
[ $# -gt 0 ] || set -- safe 2048 30 safe 3072 30 safe 4096 30 rsa 4096 100
export LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# seconds COMMAND...: how long it takes. Its messages are added to the log.
seconds() {
    start=$(date +%s%N)
    "$@" >/dev/null 2>>"$work/log" || { tail -n 2 "$work/log" >&2 && exit 1; }
    echo "$start $(date +%s%N)" | awk '{ print ($2 - $1) / 1e9 }'
}

# summary FILE: the mean, median, worst and coefficient of variation of its numbers.
summary() {
    sort -g "$1" | awk '{ x[NR] = $1; sum += $1; squares += $1 * $1 } END {
        mean = sum / NR
        sd = NR > 1 ? sqrt((squares - sum * mean) / (NR - 1)) : 0
        print mean, (x[int((NR + 1) / 2)] + x[int(NR / 2) + 1]) / 2, x[NR], 100 * sd / mean }'
}

# dhparam_mean BITS: a run that ends early is followed by another.
dhparam_mean() {
    watch=$((TIME * (($1 + 2047) / 2048)))
    # shellcheck disable=SC2016
    dots=$(timeout "$watch" sh -c 'while "$0" dhparam "$1"; do :; done' "${OPENSSL%% *}" "$1" \
        2>&1 >/dev/null | grep -v '[a-z]' | tr -cd . | wc -c)
    # OpenSSL sieves by more primes for larger sizes: these are the largest.
    awk -v bits="$1" -v watch="$watch" -v dots="$dots" 'BEGIN {
        depth = bits <= 1024 ? 719 : bits <= 2048 ? 2657 : bits <= 4096 ? 8161 : 17863
        print watch / dots * 10200 * (bits / 2048 * log(2657) / log(depth)) ^ 2 }'
}

safe() {
    : >"$work/log"
    for _ in $(seq "$2"); do
        seconds "$BIN/safeprime" -s --backend "$BACKEND" --profile "$1"
    done >"$work/times"
    steady=$(awk '$1 == "sieve" || $1 == "confirm" { fixed += $2 }
        $1 == "test" { testing += $2; tests += $4 }
        $1 == "elapsed" { elapsed += $2; expected += $8; runs++ }
        END { print elapsed / runs * (fixed + testing * expected / tests) / (fixed + testing) }' \
        "$work/log")
    printf '\nSafe prime of %s bits, %s runs, in seconds\n' "$1" "$2"
    printf '%8s %8s %8s %8s %8s %9s %9s\n' mean median worst steady dhparam 'x mean' 'x steady'
    echo "$(summary "$work/times") $steady $(dhparam_mean "$1")" | awk '{
        printf "%8.2f %8.2f %8.2f %8.2f %8.1f %9.1f %9.1f\n", $1, $2, $3, $5, $6, $6 / $1, $6 / $5 }'
}

# row NAME FILE: with its mean as a multiple of ours.
row() {
    echo "$(summary "$2") $(summary "$work/rsa0")" | awk -v name="$1" '{
        printf "%-16s %8.3f %8.3f %8.3f %6.0f%% %8.1f\n", name, $1, $2, $3, $4, $1 / $5 }'
}

rsa() {
    rm -f "$work"/rsa*
    for _ in $(seq "$2"); do
        seconds "$BIN/rsakey" generate rsa -s --backend "$BACKEND" --bits "$1" -o - >>"$work/rsa0"
        peer=0
        for openssl in $OPENSSL; do
            peer=$((peer + 1))
            seconds "$openssl" genrsa "$1" >>"$work/rsa$peer"
        done
    done
    printf '\nRSA key of %s bits, %s runs, in seconds\n' "$1" "$2"
    printf '%-16s %8s %8s %8s %7s %8s\n' program mean median worst cv 'x ours'
    row rsakey "$work/rsa0"
    peer=0
    for openssl in $OPENSSL; do
        peer=$((peer + 1))
        row "$("$openssl" version | cut -d ' ' -f 1,2)" "$work/rsa$peer"
    done
}

sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo | head -n 1
echo "$(nproc) CPUs"
"$BIN/safeprime" --version
while [ $# -gt 0 ]; do
    case $1:${3:-} in
    safe:?*) safe "$2" "$3" ;;
    rsa:?*) rsa "$2" "$3" ;;
    *) echo "usage: $0 [safe BITS RUNS | rsa BITS RUNS]..." >&2 && exit 2 ;;
    esac
    shift 3
done
