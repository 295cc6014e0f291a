#!/usr/bin/env bash
# No branch or address in the search for an RSA prime depends on a candidate that is kept.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

needs_valgrind

check "valgrind's only finding is the planted branch on a prime"
leaks_only_as_planted "$AIDS/prime_secrets"
