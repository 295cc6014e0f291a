#!/bin/sh
# rsacheck beside par2 and cat, on an encrypted file in memory. `bench/backup.sh recovery` shows what
# --recovery adds to a backup.
#
# usage: bench/recovery.sh [create|check]...      default: both
#   BIN       the programs (build/bin)
#   MIB       the size of the file (200)
#   RUNS      (3)
#   TMPDIR    (/dev/shm)
# shellcheck source-path=SCRIPTDIR/..
set -eu

ROOT=$(cd "$(dirname "$0")/.." && pwd)
. "$ROOT/bench/lib.sh"
BIN=$(cd "${BIN:-$ROOT/build/bin}" && pwd)
MIB=${MIB:-200}
RUNS=${RUNS:-3}
[ $# -gt 0 ] || set -- create check
export LC_ALL=C PATH="$BIN:$PATH"

work=$(mktemp -d -p "${TMPDIR:-/dev/shm}")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"
rsaencmt -k "$ROOT/tests/fixtures/pgp/ocb.pub" --recovery -o file -- head -c "${MIB}M" /dev/zero

create() {
    race 'Make a recovery file of 5%' "$MIB" \
        'rsacheck --create' 'rm file.rec; rsacheck --create file' \
        'par2 create -r5' 'rm -f file*.par2; par2 create -q -q -r5 file'
}

check() {
    race 'Check' "$MIB" rsacheck 'rsacheck file' cat 'cat file'
    printf '\n%-44s %9s\n' 'Peak resident memory' MiB
    peak rsacheck rsacheck file
    peak 'rsacheck --create' rsacheck --create --force file
    show_peaks
}

for part in "$@"; do
    case $part in
    create | check) "$part" ;;
    *) echo "there is no part named $part" >&2 && exit 2 ;;
    esac
done
