#!/usr/bin/env bash
# No branch or address depends on what a session key packet decrypts to.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

needs_valgrind

exits 42 valgrind -q --error-exitcode=42 "$AIDS/pgp_session_test" 'marked_*' >/dev/null
said 'PASSED.* 2 test'

check "valgrind finds the planted branch on a verdict, and nothing else"
equal "$(sed -n 's/.* at 0x[0-9A-F]*: \([^ ]*\).*/\1/p' .stderr | sort -u)" marked_secrets_can_be_caught
