#!/bin/sh
# Wholesale RSA in blocks a second, for the whole process with every protection on, as a multiple
# of `openssl speed -multi N` in the same run; then the time for a file of one block.
#
# usage: bench/wholesale.sh [BITS[xPRIMES]...]      default: 2048 3072 4096 4096x4
#   BIN       the programs (build/bin)
#   BACKEND   as for --backend (auto)
#   THREADS   the thread counts to try (1 and every CPU)
#   TIME      whole seconds for each measurement (2)
#   RUNS      each rate is the best of this many, ours and OpenSSL's in turn (3)
#
# OpenSSL's rate is always that of a two-prime key. Keep the machine idle meanwhile.
set -eu

BIN=${BIN:-$(dirname "$0")/../build/bin}
BACKEND=${BACKEND:-auto}
THREADS=${THREADS:-$(printf '%s\n' 1 "$(nproc)" | uniq)}
TIME=${TIME:-2}
RUNS=${RUNS:-3}
LATENCY_RUNS=51
[ $# -gt 0 ] || set -- 2048 3072 4096 4096x4
export LC_ALL=C

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# microseconds COMMAND...: how long it takes, with its output dropped.
microseconds() {
    start=$(date +%s%N)
    "$@" >/dev/null
    echo $((($(date +%s%N) - start) / 1000))
}

# best COLUMN: of the runs so far.
best() {
    cut -d ' ' -f "$1" "$work/runs" | sort -n | tail -n 1
}

# our_rate PROGRAM KEY THREADS FILE BLOCKS
our_rate() {
    took=$(microseconds "$BIN/$1" -s -f rsa --backend "$BACKEND" -k "$2" -j "$3" -i "$4")
    echo $(($5 * 1000000 / took))
}

# rates NAME BITS THREADS: a line for each direction. The files take OpenSSL twice TIME.
rates() {
    key=$work/$1.pem
    payload=$((($2 + 7) / 8 - 66))
    : >"$work/runs"
    for run in $(seq "$RUNS"); do
        theirs=$(openssl speed -mr -multi "$3" -seconds "$TIME" "rsa$2" 2>/dev/null |
            awk -F: '/^\+F2/ { printf "%d %d", $4, $5 }')
        [ -n "$theirs" ] || { echo "openssl speed cannot do rsa$2" >&2 && exit 1; }
        if [ "$run" -eq 1 ]; then
            private=$((${theirs% *} * 2 * TIME))
            public=$((${theirs#* } * 2 * TIME))
            head -c $((public * payload)) /dev/urandom >"$work/plain"
            head -c $((private * payload)) "$work/plain" |
                "$BIN/rsaencmt" -s -f rsa -k "$key" >"$work/sealed"
        fi
        decrypt=$(our_rate rsadecmt "$key" "$3" "$work/sealed" "$private")
        encrypt=$(our_rate rsaencmt "$key" "$3" "$work/plain" "$public")
        echo "$theirs $decrypt $encrypt" >>"$work/runs"
    done
    printf '%s\n' "$1 decrypt $3 $(best 3) $(best 1)" "$1 encrypt $3 $(best 4) $(best 2)" |
        awk -v payload="$payload" '{
            printf "%-8s %-9s %7d %10d %10d %8.2f %8.2f\n", $1, $2, $3, $4, $5, $4 / $5,
                   $4 * payload / 1e6 }'
}

# latency NAME DIRECTION PROGRAM FILE: the median of each back end, run in turn.
latency() {
    rm -f "$work/$BACKEND" "$work/openssl"
    for run in $(seq "$LATENCY_RUNS"); do
        for backend in "$BACKEND" openssl; do
            microseconds "$BIN/$3" -s --backend "$backend" -k "$work/$1.pem" -i "$4" \
                >>"$work/$backend"
        done
    done
    printf '%-8s %-9s' "$1" "$2"
    for backend in "$BACKEND" openssl; do
        sort -n "$work/$backend" |
            awk '{ took[NR] = $1 } END { printf " %8.2f", took[int((NR + 1) / 2)] / 1000 }'
    done
    echo
}

sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo | head -n 1
openssl version
"$BIN/rsadecmt" --version

printf '\n%-8s %-9s %7s %10s %10s %8s %8s\n' key direction threads blocks/s openssl multiple MB/s
for name in "$@"; do
    case $name in
    *x*) primes=${name#*x} ;;
    *) primes=2 ;;
    esac
    openssl genrsa -primes "$primes" -out "$work/$name.pem" "${name%x*}" 2>/dev/null
    for threads in $THREADS; do
        rates "$name" "${name%x*}" "$threads"
    done
done

printf '\nOne block, in milliseconds\n%-8s %-9s %8s %8s\n' key direction "$BACKEND" openssl
echo block >"$work/plain"
for name in "$@"; do
    "$BIN/rsaenc" -s -k "$work/$name.pem" -i "$work/plain" >"$work/sealed"
    latency "$name" decrypt rsadecmt "$work/sealed"
    latency "$name" encrypt rsaencmt "$work/plain"
done
