#!/bin/sh
# RSA decryption on one core, beside Intel's crypto_mb and OpenSSL. It needs AVX-512 IFMA.
#
# usage: bench/crypto_mb.sh [BITS...]      default: 2048 3072 4096
#   BUILD       the folder of a finished build (build)
#   CRYPTO_MB   a folder with crypto_mb's include and lib. By default, Intel's packages are
#               installed from PyPI into build-peers/crypto_mb.
#   RUNS        the number of rounds (11)
# shellcheck source-path=SCRIPTDIR/..
set -eu

top=$(cd "$(dirname "$0")/.." && pwd)
BUILD=${BUILD:-$top/build}
[ $# -gt 0 ] || set -- 2048 3072 4096

if [ -z "${CRYPTO_MB:-}" ]; then
    CRYPTO_MB=$top/build-peers/crypto_mb
    . "$top/scripts/packages.sh"
    need_crypto_mb "$CRYPTO_MB"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# The packages on PyPI keep the headers in include/aggregator.
"${CC:-cc}" -O2 -o "$work/crypto_mb" "$top/bench/crypto_mb.c" -I "$top/include" -I "$top/src" \
    -isystem "$CRYPTO_MB/include" -isystem "$CRYPTO_MB/include/aggregator" \
    "$BUILD/lib/librsautl.a" "$CRYPTO_MB/lib/libcrypto_mb.a" -lcrypto -lgcrypt -lm -pthread \
    -Wl,--gc-sections

sed -n 's/^model name[[:space:]]*: //p' /proc/cpuinfo | head -n 1
last_cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
taskset -c "$last_cpu" "$work/crypto_mb" "${RUNS:-11}" "$@"
