#!/usr/bin/env bash
# The programs on a real GPU.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/cuda_lib.sh"

rsadec --version | grep 'back ends:.* cuda' ||
    skip "needs a GPU: $(rsadec --backend cuda 2>&1 || true)"

check "files of several batches, with two to five primes"
for key in wholesale/test2048.der rsa/3072.der wholesale/test4096.der rsa/4096-four.der \
    rsa/8192-five.der rsa/1279-short-p.der; do
    restores "$key" 40000
done

check "safeprime"
finds_the_same_prime 1024
