#!/usr/bin/env bash
# No branch or address in Bech32 depends on the bytes of an age identity.
. "$(dirname "$0")/lib.sh"

needs_valgrind

check "valgrind's only finding is the planted branch on the secret"
exits 42 valgrind -q --error-exitcode=42 "$AIDS/bech32_secrets" >/dev/null
[ "$(head -n 1 .stderr)" = "planting a leak" ] || fail "$(cat .stderr)"
said "Conditional jump or move depends on uninitialised"
