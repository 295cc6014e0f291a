#!/bin/sh
# Each of our own allocations, threads and calls on files fails in turn.
. "$(dirname "$0")/lib.sh"
WHOSE=own DEPTH=3 REPEATS=1 LASTING=
. "$ROOT/tests/cli/failing_lib.sh"

all_jobs
