#!/usr/bin/env bash
# variant.sh [CMAKE_OPTION...]: builds with these options, by default with clang, and exchanges
# every format with the programs in build/. For another OpenSSL, give -DOPENSSL_ROOT_DIR=DIR.
# VARIANT in the environment names the folder to build in.
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/tests/long/variant_lib.sh"

if [ $# -eq 0 ]; then
    need_packages clang
    set -- -DCMAKE_C_COMPILER=clang
fi
build_variant "${VARIANT:-$ROOT/build-variant-$(echo "$*" | cksum | cut -d ' ' -f 1)}" "$@"
compare_variant
