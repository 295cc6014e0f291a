#!/bin/sh
# The nightly backup, for the whole process: a tar archive through a pipe, compressed and encrypted
# into a file in memory, and its restore into a pipe. The peers take turns with us in the same run.
#
# usage: bench/backup.sh [zstd|recovery|deflate|memory|plot]...      default: all but plot
#   BIN       the programs (build/bin)
#   AIDS      the built test aids, of which plot needs scatter (build/tests)
#   PLOT      the file that plot writes (docs/backup.svg)
#   NEW_GPG   a gpg that writes OCB, such as 2.5
#   AGE       age, with age-keygen beside it (age)
#   MIB       the size of the data (600)
#   FOLDERS   each gives an equal share of it (/usr/include /usr/share /usr/bin /usr/lib)
#   DATA      a file to take instead
#   RUNS      (5)
#   TMPDIR    needs room for three times the data, or six for plot (/dev/shm)
#
# It needs zstd and pigz. Keep the machine idle meanwhile.
# shellcheck source-path=SCRIPTDIR/..
set -eu

ROOT=$(cd "$(dirname "$0")/.." && pwd)
. "$ROOT/bench/lib.sh"
BIN=$(cd "${BIN:-$ROOT/build/bin}" && pwd)
AIDS=$(realpath -m "${AIDS:-$BIN/../tests}")
PLOT=$(realpath "${PLOT:-$ROOT/docs/backup.svg}")
NEW_GPG=$(command -v "${NEW_GPG:-}" || true)
AGE=$(command -v "${AGE:-age}")
MIB=${MIB:-600}
FOLDERS=${FOLDERS:-/usr/include /usr/share /usr/bin /usr/lib}
DATA=${DATA:+$(realpath "$DATA")}
RUNS=${RUNS:-5}
[ $# -gt 0 ] || set -- zstd recovery deflate memory
export LC_ALL=C PATH="$BIN:$PATH"

work=$(mktemp -d -p "${TMPDIR:-/dev/shm}")
clean_up() {
    [ -z "$NEW_GPG" ] || "$(dirname "$NEW_GPG")/gpgconf" --homedir "$work" --kill gpg-agent
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM
cd "$work"

cp "$ROOT"/tests/fixtures/pgp/ocb.* .
"$AGE-keygen" -o age.key 2>/dev/null
if [ -n "$DATA" ]; then
    cp "$DATA" data
else
    for folder in $FOLDERS; do
        tar -C "$folder" -c . 2>/dev/null | head -c $(((MIB << 20) / $(echo "$FOLDERS" | wc -w)))
    done >data
fi
MIB=$(($(wc -c <data) >> 20))

compare_sizes() {
    echo "$(wc -c <ours) $(wc -c <theirs)" |
        awk '{ printf "  %.1f MB, %.2f%% of the size that the peer makes\n", $1 / 1e6, 100 * $1 / $2 }'
}

with_zstd() {
    race 'Back up' "$MIB" \
        'rsaencmt --zstd' 'rsaencmt -k ocb.pub --zstd -o ours -- cat data' \
        'zstd -T0 | age' "cat data | zstd -T0 | '$AGE' -e -i age.key -o theirs" \
        'zstd -T0 alone' 'cat data | zstd -T0 >plain.zst'
    compare_sizes
    race 'Restore' "$MIB" \
        'rsadecmt --zstd' 'rsadecmt -k ocb.sec --zstd -i ours | cat' \
        'age -d | zstd -d' "'$AGE' -d -i age.key theirs | zstd -d | cat"
    race 'Restore to the null device' "$MIB" \
        'rsadecmt --zstd' 'rsadecmt -k ocb.sec --zstd -i ours' \
        'age -d | zstd -d' "'$AGE' -d -i age.key theirs | zstd -d"
    rsadecmt -k ocb.sec --zstd -i ours | cmp - data
}

recovery() {
    race 'Back up with a recovery file' "$MIB" \
        'rsaencmt --zstd' 'rsaencmt -k ocb.pub --zstd -o ours -- cat data' \
        'with --recovery' 'rsaencmt -k ocb.pub --zstd --recovery -o guarded -- cat data'
}

deflate() {
    [ -n "$NEW_GPG" ] || return 0
    race 'Back up for gpg alone' "$MIB" \
        'rsaencmt -z 1' 'rsaencmt -k ocb.pub -z 1 -o ours -- cat data' \
        'pigz -1 | gpg -z 0' \
        "cat data | pigz -1 | '$NEW_GPG' --homedir . --batch -q -z 0 -e -f ocb.pub >theirs"
    compare_sizes
}

# point NAME FILE IS_OURS: the median of the last race, and the size of the file, for scatter.
point() {
    sort -n "times.$1" | awk -v runs="$RUNS" -v bytes="$(wc -c <"$2")" -v ours="$3" -v name="$1" '
        NR == int((runs + 1) / 2) {
            printf "%f %f %d %s: %.2f s, %.0f MB\n", $1 / 1e9, bytes / 1e6, ours, name, $1 / 1e9, bytes / 1e6
        }'
}

plot() {
    gpg="'${NEW_GPG:?plot needs it}' --homedir . --batch -q -e -f ocb.pub"
    race 'Back up, for the plot' "$MIB" \
        'rsaencmt --zstd' 'rsaencmt -k ocb.pub --zstd -o ours -- cat data' \
        'rsaencmt -z 1' 'rsaencmt -k ocb.pub -z 1 -o ours.z -- cat data' \
        'rsaencmt' 'rsaencmt -k ocb.pub -o ours.plain -- cat data' \
        'zstd -T0 | age' "cat data | zstd -T0 | '$AGE' -e -i age.key -o theirs" \
        'age' "cat data | '$AGE' -e -i age.key -o theirs.plain" \
        'pigz -1 | gpg -z 0' "cat data | pigz -1 | $gpg -z 0 >theirs.z" \
        'gpg' "cat data | $gpg >theirs.gpg"
    rsadecmt -k ocb.sec --zstd -i ours | cmp - data
    rsadecmt -k ocb.sec -i ours.z | cmp - data
    rsadecmt -k ocb.sec -i ours.plain | cmp - data
    {
        point 'rsaencmt --zstd' ours 1
        point 'rsaencmt -z 1' ours.z 1
        point 'rsaencmt' ours.plain 1
        point 'zstd -T0 | age' theirs 0
        point 'age' theirs.plain 0
        point 'pigz -1 | gpg -z 0' theirs.z 0
        point 'gpg' theirs.gpg 0
    } >points
    "$AIDS/scatter" "An encrypted backup of a tar archive of $((($(wc -c <data) + 500000) / 1000000)) MB" \
        "From a pipe to tmpfs, on $(nproc) CPUs ($model), the median of $RUNS runs" \
        'seconds (logarithmic, less is better)' 'size of the backup in MB (less is better)' \
        <points >plot.svg
    cp plot.svg "$PLOT"
    rm ours.* theirs.*
}

memory() {
    printf '\n%-44s %9s\n' 'Peak resident memory' MiB
    peak 'rsaencmt --zstd' rsaencmt -k ocb.pub --zstd -o ours -- cat data
    peak 'with --recovery' rsaencmt -k ocb.pub --zstd --recovery -o guarded -- cat data
    peak 'rsadecmt --zstd' rsadecmt -k ocb.sec --zstd --verify -i ours
    for level in 1 3 9 15 19; do
        peak "rsaenc --zstd=$level" rsaenc -k ocb.pub --zstd=$level -o ours -- head -c 5M data
    done
    show_peaks
}

model=$(sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo | head -n 1)
echo "$model"
echo "$(nproc) CPUs, $MIB MiB"
for peer in zstd pigz "$AGE" "$NEW_GPG"; do
    [ -z "$peer" ] || "$peer" --version | head -n 1
done
for part in "$@"; do
    case $part in
    zstd) with_zstd ;;
    recovery | deflate | memory | plot) "$part" ;;
    *) echo "there is no part named $part" >&2 && exit 2 ;;
    esac
done
