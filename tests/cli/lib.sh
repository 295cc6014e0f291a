# shellcheck shell=bash
# Sourced by every script test. It moves to an empty temporary folder and puts the programs on
# PATH. ctest sets BIN (the programs), AIDS (tests/aids, built) and SANITIZE (empty for none).
#
# A command that fails ends the test, also in a pipeline, a subshell or a substitution. Where a
# failure is wanted, say so with `exits` or `refute`. The shell itself forgives the condition of an
# `if` or a `while`, and whatever stands to the left of && or ||.
set -o errexit -o errtrace -o functrace -o nounset -o pipefail
shopt -s inherit_errexit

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

# A subshell cannot end the test, so every failure is written to a file, which `finish` reads.
WORK=$(mktemp -d)
FAILURES=$(mktemp)
cleanup=:

fail() {
    printf 'FAILED: %s: %s\n' "${current_check:-}" "$*" >>"$FAILURES"
    exit 1
}

finish() {
    local status=$?
    trap - DEBUG ERR
    eval "$cleanup"
    cd /
    if [ -s "$FAILURES" ]; then
        cat "$FAILURES" >&"$report_fd"
        status=1
    fi
    rm -rf "$WORK" "$FAILURES"
    exit "$status"
}

# Bash runs no ERR trap inside a condition, so `[ "$(program)" = text ] || fail` would lose the
# program's status. This runs before every command, and gives such a substitution an EXIT trap.
# An assignment needs none, because it passes the status on.
watch_substitutions() {
    if [[ $substituting && $substituting != "$BASHPID" ]]; then
        # shellcheck disable=SC2064 # the place is the one that is known now
        trap "substitution_ended \$? ${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}" EXIT
    fi
    substituting=
    if [[ $BASH_COMMAND == *[\$\<]\(* && ${BASH_COMMAND%%[ \$]*} != *=* && ! ${polling:-} ]]; then
        substituting=$BASHPID
    fi
}

substitution_ended() {
    [ "$1" -eq 0 ] || fail "$2: exit $1 in a substitution"
}

exec {report_fd}>&2
substituting=
trap finish EXIT
trap 'exit 130' INT TERM
trap 'fail "${BASH_SOURCE[0]##*/}:$LINENO: exit ${PIPESTATUS[*]}: $BASH_COMMAND"' ERR
trap watch_substitutions DEBUG

# No trap sees a command that starts with "!". A reader that leaves a pipe early makes the writer
# fail now and then.
if grep -nE '^ *! |[^|]\| *(grep -[a-zA-Z]*q|head -n *[0-9])' "$0" >&2; then
    fail 'use refute for "!", contains or lacks for "grep -q", and "sed -n 1p" for "head -n 1"'
fi
if grep -nE '(if|&&) command -v|echo .*not run' "$0" >&2; then
    fail 'use needs or skip_part, so that CI sees what is left out'
fi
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

# skip_part REASON: some checks are left out. CI accepts only the reasons in .ci/check-skips.
skip_part() {
    printf 'SKIPPED: %s\n' "$*"
}

# skip REASON: the rest of the test is left out.
skip() {
    skip_part "$@"
    exit 77
}

# needs PROGRAM...: skips the test if one is missing. CI has to install them.
needs() {
    hash "$@" || skip "not all of these are installed: $*"
}

# needs_valgrind: for the tests that mark secrets as undefined memory.
needs_valgrind() {
    [ -z "$SANITIZE" ] || skip "valgrind cannot run a sanitized program"
    needs valgrind
    cc -E - <<<'#include <valgrind/memcheck.h>' >/dev/null || skip "valgrind's headers are missing"
}

# leaks_only_as_planted PROGRAM: valgrind's first finding is the branch that it plants at its end.
leaks_only_as_planted() {
    exits 42 valgrind -q --error-exitcode=42 "$1" >/dev/null
    [ "$(head -n 1 "$WORK/.stderr")" = "planting a leak" ] || fail "$(cat "$WORK/.stderr")"
    said "Conditional jump or move depends on uninitialised"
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

# refute COMMAND...: the command answers "no" with status 1. Any other failure is an error.
refute() {
    local status=0
    "$@" || status=$?
    [ "$status" -eq 1 ] || fail "exit $status, not 1: $*"
}

# contains PATTERN [FILE]: a line of the file, or of standard input, matches the extended pattern.
contains() {
    local text
    text=$(cat -- "${2:--}" | tr -d '\0')
    grep -Eq -- "$1" <<<"$text" || fail "no '$1' in: ${text:0:2000}"
}

# lacks PATTERN [FILE...]: no line matches.
lacks() {
    refute grep -E -- "$@" >&2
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
    local polling=true tries_left=3000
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
