#!/usr/bin/env bash
# The faults in wholesale version 2. Runs under ThreadSanitizer.
. "$(dirname "$0")/lib.sh"
OPTIONS='-f rsa' LENGTH=12000 BLOCK=256 STREAMS_SAFELY=true
. "$ROOT/tests/cli/faults_lib.sh"

all_faults rsaencmt rsadecmt
all_faults rsaenc rsadec
