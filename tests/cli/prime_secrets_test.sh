#!/usr/bin/env bash
# No branch or address in the search for an RSA prime depends on a candidate that is kept.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

needs_valgrind

check "valgrind's only finding is the planted branch on a prime"
exits 42 valgrind -q --error-exitcode=42 "$AIDS/prime_secrets" >/dev/null
[ "$(head -n 1 .stderr)" = "planting a leak" ] || fail "$(cat .stderr)"
said "Conditional jump or move depends on uninitialised"
