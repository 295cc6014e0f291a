#!/usr/bin/env bash
# The faults in wholesale version 1, which is verified only at its end.
. "$(dirname "$0")/lib.sh"
OPTIONS='-f rsa1' LENGTH=12000 BLOCK=256 STREAMS_SAFELY=false
. "$ROOT/tests/cli/faults_lib.sh"

all_faults rsaencmt rsadecmt
