#!/bin/sh
# Checks the yardstick: `symbench ciphers` beside a bare libgcrypt loop, encrypting on one thread.
# The two should agree within 15%.
#
# usage: bench/ciphers.sh [CIPHER:MODE:MEBIBYTES...]      MODE is ocb or gcm
#   BIN       the programs (build/bin)
#   AIDS      the built test aids (build/tests)
#   RUNS      each rate is the median of this many (9)
set -eu

BIN=${BIN:-$(dirname "$0")/../build/bin}
AIDS=${AIDS:-$BIN/../tests}
RUNS=${RUNS:-9}
[ $# -gt 0 ] || set -- aes128:ocb:64 aes256:ocb:64 aes256:gcm:64 camellia256:ocb:16 twofish:ocb:8
export LC_ALL=C

printf '%-12s %-5s %9s %9s %6s\n' cipher mode symbench bare ratio
printf '%s\n' "$@" | while IFS=: read -r cipher mode size; do
    bare=$("$AIDS/bare_cipher" "$cipher" "$mode" "$size" "$RUNS")
    "$BIN/symbench" ciphers --cipher "$cipher" --mode "$mode" --size "${size}M" --runs "$RUNS" \
        --threads 1 --format csv | awk -F, -v bare="$bare" '$4 == "encrypt" {
            printf "%-12s %-5s %9.0f %9.0f %6.2f\n", $1, $2, $7, bare, $7 / bare }'
done
