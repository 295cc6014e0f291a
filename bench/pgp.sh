#!/bin/sh
# OpenPGP with AES-256, for the whole process, from a file in memory to the null device, against
# the peers in the same run. Each time is the median of RUNS, with the programs taking turns.
#
# usage: bench/pgp.sh [encrypt|decrypt|pipe|cfb|deflate|memory|range]...      default: all but range
#   BIN       the programs (build/bin)
#   NEW_GPG   a gpg that writes OCB, such as 2.5
#   OLD_GPG   gpg 2.2 (gpg)
#   AGE       age, with age-keygen beside it (age)
#   PIGZ      pigz (pigz)
#   MIB       the size of the data (1024); deflate takes a quarter, memory and range ten times as much
#   TEXT      a folder whose tar archive, repeated, is the data for deflate (/usr/include)
#   RUNS      (5)
#   TMPDIR    needs room for five times the data, and for range eleven times (/dev/shm)
#
# A peer that is not there is left out. Keep the machine idle meanwhile.
# shellcheck source-path=SCRIPTDIR/..
set -eu

ROOT=$(cd "$(dirname "$0")/.." && pwd)
. "$ROOT/bench/lib.sh"
BIN=$(cd "${BIN:-$ROOT/build/bin}" && pwd)
NEW_GPG=$(command -v "${NEW_GPG:-}" || true)
OLD_GPG=$(command -v "${OLD_GPG:-gpg}" || true)
AGE=$(command -v "${AGE:-age}" || true)
PIGZ=$(command -v "${PIGZ:-pigz}" || true)
MIB=${MIB:-1024}
TEXT=${TEXT:-/usr/include}
RUNS=${RUNS:-5}
[ $# -gt 0 ] || set -- encrypt decrypt pipe cfb deflate memory
export LC_ALL=C PATH="$BIN:$PATH"

work=$(mktemp -d -p "${TMPDIR:-/dev/shm}")
clean_up() {
    [ -z "$NEW_GPG" ] || "$(dirname "$NEW_GPG")/gpgconf" --homedir "$work/new" --kill gpg-agent
    [ -z "$OLD_GPG" ] || "$(dirname "$OLD_GPG")/gpgconf" --homedir "$work/old" --kill gpg-agent
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 130' INT TERM
cd "$work"

# Two Cv25519 keys: with the feature flag for OCB, and without.
cp "$ROOT"/tests/fixtures/pgp/ocb.* "$ROOT"/tests/fixtures/pgp/cv25519.* .
new_gpg() {
    "$NEW_GPG" --homedir new --batch -q --trust-model always -z 0 -o - "$@"
}
old_gpg() {
    "$OLD_GPG" --homedir old --batch -q --trust-model always -z 0 -o - "$@"
}
mkdir -m 700 new old
[ -z "$NEW_GPG" ] || new_gpg --import ocb.sec cv25519.sec
[ -z "$OLD_GPG" ] || old_gpg --import cv25519.sec
[ -z "$AGE" ] || "$AGE-keygen" -o age.key 2>/dev/null
head -c $((MIB << 20)) /dev/zero | rsaenc -k ocb.pub | head -c $((MIB << 20)) >plain

encrypt() {
    race 'Encrypt' "$MIB" \
        rsaencmt 'rsaencmt -k ocb.pub -i plain' \
        rsaenc 'rsaenc -k ocb.pub -i plain' \
        'rsaencmt, SEIPD2' 'rsaencmt -k ocb.pub --mode seipd2 -i plain' \
        cat 'cat plain' \
        "${NEW_GPG:+new gpg, OCB}" 'new_gpg -e -r =ocb plain' \
        "${AGE:+age}" "'$AGE' -e -i age.key plain" \
        "${OLD_GPG:+old gpg, CFB}" 'old_gpg -e -r =cv25519 plain'
}

decrypt() {
    rsaencmt -k ocb.pub -i plain >ours
    [ -z "$NEW_GPG" ] || new_gpg -e -r =ocb plain >theirs
    [ -z "$AGE" ] || "$AGE" -e -i age.key plain >aged
    rsaencmt -k ocb.pub --mode seipd2 -i plain >version2
    race 'Decrypt, each its own file' "$MIB" \
        rsadecmt 'rsadecmt -k ocb.sec -i ours' \
        rsadec 'rsadec -k ocb.sec -i ours' \
        'rsadecmt, SEIPD2' 'rsadecmt -k ocb.sec -i version2' \
        "${NEW_GPG:+rsadecmt, on the file of new gpg}" 'rsadecmt -k ocb.sec -i theirs' \
        "${NEW_GPG:+new gpg, OCB}" 'new_gpg -d theirs' \
        "${NEW_GPG:+new gpg, on our file}" 'new_gpg -d ours' \
        "${AGE:+age}" "'$AGE' -d -i age.key aged"
    rm -f ours theirs aged version2
}

pipe() {
    race 'Encrypt, between two cats' "$MIB" \
        rsaencmt 'cat plain | rsaencmt -k ocb.pub | cat' \
        cat 'cat plain | cat | cat' \
        "${NEW_GPG:+new gpg, OCB}" 'cat plain | new_gpg -e -r =ocb | cat'
    rsaencmt -k ocb.pub -i plain >ours
    [ -z "$NEW_GPG" ] || new_gpg -e -r =ocb plain >theirs
    race 'Decrypt, between two cats' "$MIB" \
        rsadecmt 'cat ours | rsadecmt -k ocb.sec | cat' \
        cat 'cat ours | cat | cat' \
        "${NEW_GPG:+new gpg, OCB}" 'cat theirs | new_gpg -d | cat'
    rm -f ours theirs
}

cfb() {
    race 'Encrypt with CFB' "$MIB" \
        rsaencmt 'rsaencmt -k cv25519.pub --mode cfb -i plain' \
        "${NEW_GPG:+new gpg}" 'new_gpg -e -r =cv25519 plain' \
        "${OLD_GPG:+old gpg}" 'old_gpg -e -r =cv25519 plain'
    rsaencmt -k cv25519.pub --mode cfb -i plain >ours
    race 'Decrypt our CFB file' "$MIB" \
        rsadecmt 'rsadecmt -k cv25519.sec -i ours' \
        "${NEW_GPG:+new gpg}" 'new_gpg -d ours' \
        "${OLD_GPG:+old gpg}" 'old_gpg -d ours'
    rm ours
}

deflate() {
    tar -C "$TEXT" -cf once.tar .
    while cat once.tar; do :; done 2>/dev/null | head -c $((MIB << 18)) >text
    race 'Compress at level 6, and encrypt' $((MIB / 4)) \
        rsaencmt 'rsaencmt -k ocb.pub -z 6 -i text >ours' \
        "${PIGZ:+pigz, without encryption}" "'$PIGZ' -6 -c text >theirs"
    [ -z "$PIGZ" ] || echo "$(wc -c <ours) $(wc -c <theirs)" |
        awk '{ printf "  %d bytes, %.2f%% of what pigz makes\n", $1, 100 * $1 / $2 }'
    rm -f once.tar text ours theirs
}

# A file with holes stands in for ten times the data.
memory() {
    printf '\n%-44s %9s\n' 'Peak resident memory' MiB
    for size in "$MIB" $((10 * MIB)); do
        truncate -s "${size}M" holes
        peak "rsaencmt, $size MiB from a file" rsaencmt -k ocb.pub -i holes |
            peak "rsadecmt, $size MiB from a pipe" rsadecmt -k ocb.sec >/dev/null
    done
    peak "rsaencmt -j 256" rsaencmt -j 256 -k ocb.pub -i plain >ours
    peak "rsadecmt -j 256" rsadecmt -j 256 -k ocb.sec -i ours >/dev/null
    peak "rsaencmt -j 256 -z 1" rsaencmt -j 256 -z 1 -k ocb.pub -i ours >/dev/null
    show_peaks
    rm holes ours
}

range() {
    for _ in $(seq 10); do cat plain; done | rsaencmt -k ocb.pub >ours
    rsaencmt -k ocb.pub </dev/null >empty
    race "Decrypt 1 MiB out of $((10 * MIB))" 1 \
        'at the start' 'rsadecmt -k ocb.sec --range 0:1M -i ours' \
        'in the middle' "rsadecmt -k ocb.sec --range $((5 * MIB))M:1M -i ours" \
        'at the end' "rsadecmt -k ocb.sec --range $((10 * MIB - 1))M:1M -i ours" \
        'all of an empty message' 'rsadecmt -k ocb.sec -i empty'
    rm ours empty
}

sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo | head -n 1
echo "$(nproc) CPUs, $MIB MiB"
for peer in "$NEW_GPG" "$OLD_GPG" "$AGE" "$PIGZ"; do
    [ -z "$peer" ] || "$peer" --version | head -n 1
done
for part in "$@"; do
    case $part in
    encrypt | decrypt | pipe | cfb | deflate | memory | range) "$part" ;;
    *) echo "there is no part named $part" >&2 && exit 2 ;;
    esac
done
