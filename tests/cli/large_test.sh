#!/usr/bin/env bash
# More than 32 bits of length in OpenPGP.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/large_lib.sh"

passes_4_gib "$FIXTURES/wholesale/test2048.der" -f pgp
