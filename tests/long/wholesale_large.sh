#!/usr/bin/env bash
# More than 32 bits of length in the wholesale formats. It takes 120 million private-key
# operations, which is hours, so ctest leaves it out. Version 1 needs 7 GB in TMPDIR.
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/tests/cli/large_lib.sh"

# This one takes a minute.
passes_4_gib "$FIXTURES/wholesale/test1024.der" -f rsa -z 4
passes_4_gib "$FIXTURES/wholesale/test1024.der" -f rsa
passes_4_gib "$FIXTURES/wholesale/test1024.der" -f rsa1
