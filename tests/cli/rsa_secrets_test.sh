#!/usr/bin/env bash
# No branch or address in RSA-OAEP on the tuned path, or in the CUDA kernel, depends on a secret.
. "$(dirname "$0")/lib.sh"

needs_valgrind

exits 42 valgrind -q --error-exitcode=42 "$AIDS/rsa_secrets" >/dev/null

check "valgrind finds nothing in encrypting and decrypting, good blocks and bad"
[ "$(head -n 1 .stderr)" = "planting a leak" ] || fail "$(cat .stderr)"

check "it finds a planted branch on a decrypted byte"
said "Conditional jump or move depends on uninitialised"

check "nor does it find anything in the simulated CUDA kernel"
exits 0 valgrind -q --error-exitcode=42 "$AIDS/cuda_kernel_test" one_small_job >/dev/null
said "PASSED.* 1 test"
