# shellcheck shell=sh
# Sourced by every script test. It moves to an empty temporary folder and puts the programs on
# PATH. ctest sets BIN (the programs), AIDS (tests/aids, built) and SANITIZE (empty for none).
set -eu

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
FIXTURES=$ROOT/tests/fixtures
BIN=${BIN:-$ROOT/build/bin}
AIDS=${AIDS:-$ROOT/build/tests}
SANITIZE=${SANITIZE:-}
PATH=$BIN:$PATH
# A sanitizer's finding must not pass for "exit 1: damaged data".
ASAN_OPTIONS=exitcode=99:verify_asan_link_order=0
UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
TSAN_OPTIONS=exitcode=99:halt_on_error=1
LC_ALL=C
export FIXTURES AIDS PATH ASAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS LC_ALL

WORK=$(mktemp -d)
cleanup=:
trap 'eval "$cleanup"; cd /; rm -rf "$WORK"' EXIT
trap 'exit 130' INT TERM
cd "$WORK"

# at_exit COMMAND: runs it however the test ends.
at_exit() {
    cleanup="$1 || true; $cleanup"
}

# check TEXT: names what the following lines show.
check() {
    current_check=$*
    printf -- '- %s\n' "$*"
}

fail() {
    printf 'FAILED: %s: %s\n' "${current_check:-}" "$*" >&2
    exit 1
}

skip() {
    printf 'SKIPPED: %s\n' "$*"
    exit 77
}

# exits STATUS COMMAND...: keeps the command's standard error for `said`.
exits() {
    wanted_status=$1
    shift
    got_status=0
    "$@" 2>"$WORK/.stderr" || got_status=$?
    [ "$got_status" -eq "$wanted_status" ] ||
        fail "exit $got_status, not $wanted_status: $*: $(cat "$WORK/.stderr")"
}

# said PATTERN: the last command under `exits` wrote a matching line to standard error.
said() {
    grep -Eq -- "$1" "$WORK/.stderr" || fail "no '$1' in: $(cat "$WORK/.stderr")"
}

# quietly COMMAND...: succeeds with nothing on standard error.
quietly() {
    exits 0 "$@"
    [ ! -s "$WORK/.stderr" ] || fail "not silent: $*: $(cat "$WORK/.stderr")"
}

same() {
    cmp -- "$1" "$2" >&2 || fail "$1 and $2 differ"
}

equal() {
    [ "$1" = "$2" ] || fail "'$1', not '$2'"
}

absent() {
    if [ -e "$1" ] || [ -L "$1" ]; then
        fail "$1 exists"
    fi
}

# noise LENGTH [SEED]: incompressible bytes, the same for the same numeric seed.
noise() {
    head -c "$1" /dev/zero | openssl enc -aes-128-ctr -K "$(printf %032d "${2:-0}")" \
        -iv 00000000000000000000000000000000
}

size_of() {
    wc -c <"$1"
}

# byte_at FILE OFFSET: its value in decimal.
byte_at() {
    od -An -tu1 -j "$2" -N1 "$1" | tr -d ' '
}

# put_bytes VALUE...: writes the bytes with these decimal values.
put_bytes() {
    printf %b "$(printf '\\0%03o' "$@")"
}

# slice FILE OFFSET [LENGTH]
slice() {
    dd if="$1" bs=64K iflag=skip_bytes,count_bytes skip="$2" ${3:+count="$3"} status=none
}

# flip_bit FILE OFFSET: in place.
flip_bit() {
    put_bytes $(($(byte_at "$1" "$2") ^ 16)) | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# is_prefix FILE WHOLE
is_prefix() {
    cmp -n "$(size_of "$1")" -- "$1" "$2" >&2 || fail "$1 is not the start of $2"
}

# wait_until COMMAND...: tries it until it succeeds, for a minute at most.
wait_until() {
    tries_left=3000
    until "$@"; do
        [ $((tries_left -= 1)) -gt 0 ] || fail "waited in vain for: $*"
        sleep 0.02
    done
}

# no_terminal COMMAND...: as cron runs it, even if a person runs the tests.
no_terminal() {
    setsid -w "$@"
}

# small_in_memory FILE: `/usr/bin/time -f %M -o FILE` saw under 64 MiB. Sanitizers need more.
small_in_memory() {
    [ -n "$SANITIZE" ] || [ "$(tail -n 1 "$1")" -lt 65536 ] || fail "$(cat "$1") KiB resident"
}
