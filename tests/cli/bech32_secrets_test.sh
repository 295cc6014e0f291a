#!/usr/bin/env bash
# No branch or address in Bech32 depends on the bytes of an age identity.
. "$(dirname "$0")/lib.sh"

needs_valgrind

check "valgrind's only finding is the planted branch on the secret"
leaks_only_as_planted "$AIDS/bech32_secrets"
