#!/usr/bin/env bash
# The vector back ends take no branch and no address from a secret. valgrind hides AVX-512 from a
# program, so that kernel is seen through its plain-C form.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

needs_valgrind

watched() {
    valgrind --quiet --error-exitcode=9 "$AIDS/modexp_secrets" "$@"
}

check "a planted branch on a secret is caught"
exits 9 watched branch
said "Conditional jump"
said branching_square

check "a planted look-up at a secret index is caught"
exits 9 watched address
said "Use of uninitialised value"
said indexing_get

check "the back ends have neither"
quietly watched >backends
grep -qx plain52 backends || fail "the 52-bit kernel did not run"
if grep -qw avx2 /proc/cpuinfo && [ "$(getconf LONG_BIT)" = 64 ]; then
    grep -qx avx2 backends || fail "the AVX2 kernel did not run"
fi
