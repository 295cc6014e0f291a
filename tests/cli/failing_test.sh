#!/usr/bin/env bash
# Each of our own allocations, threads and calls on files fails in turn.
. "$(dirname "$0")/lib.sh"
WHOSE=own DEPTH=3 REPEATS=1 LASTING=
# A leak is a caller's fault, however far up the stack.
[ -z "$SANITIZE" ] || DEPTH=50
. "$ROOT/tests/cli/failing_lib.sh"

all_jobs

# Here libgcrypt aborts, and libarchive crashes and exits. A sanitizer would catch the crash.
if [ -z "$SANITIZE" ]; then
    WHOSE=others
    tar -cJf - -C tree folder two | rsaenc -k rsa -f pgp -o sealed
    sweep 'has_members out/new' rsarecrypt -j 2 -k rsa -r rsa -i sealed -d out/new
fi
