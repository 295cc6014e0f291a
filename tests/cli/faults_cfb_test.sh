#!/usr/bin/env bash
# The faults in OpenPGP with CFB, which is verified only at its end.
. "$(dirname "$0")/lib.sh"
OPTIONS='--mode cfb' LENGTH=3000000 BLOCK=4096 STREAMS_SAFELY=false
. "$ROOT/tests/cli/faults_lib.sh"

all_faults rsaencmt rsadecmt
