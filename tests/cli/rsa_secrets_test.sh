#!/usr/bin/env bash
# No branch or address in RSA-OAEP on the tuned path, or in the CUDA kernel, depends on a secret.
. "$(dirname "$0")/lib.sh"

needs_valgrind

check "in encrypting and decrypting good blocks and bad, valgrind finds only a planted branch"
leaks_only_as_planted "$AIDS/rsa_secrets"

check "nor does it find anything in the simulated CUDA kernel"
exits 0 valgrind -q --error-exitcode=42 "$AIDS/cuda_kernel_test" one_small_job >/dev/null
said "PASSED.* 1 test"
