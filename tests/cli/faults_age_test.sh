#!/usr/bin/env bash
# The faults in the age format. Runs under ThreadSanitizer.
. "$(dirname "$0")/lib.sh"
OPTIONS='-f age' LENGTH=3000000 BLOCK=65552 STREAMS_SAFELY=true
. "$ROOT/tests/cli/faults_lib.sh"
KEY=$FIXTURES/frozen/age.sec

# The chunks follow the header's four lines and 16 bytes of salt.
unwrap() {
    front_size=$(($(sed -n 1,4p "$1" | wc -c) + 16))
    slice "$1" 0 "$front_size" >front
    slice "$1" "$front_size" >blocks
}

all_faults rsaencmt rsadecmt
all_faults rsaenc rsadec
