#!/usr/bin/env bash
# More than 32 bits of length in OpenPGP.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/large_lib.sh"

[ -z "$SANITIZE" ] || skip "it takes minutes under a sanitizer"
passes_4_gib "$FIXTURES/wholesale/test2048.der" -f pgp
