#!/usr/bin/env bash
# Installs the other OpenPGP programs and runs matrix.py, whose options it takes, on build/bin.
# Debian's gpg is too old for post-quantum keys, and so is its OpenSSL, which our programs use.
# shellcheck source-path=SCRIPTDIR/../..
set -euo pipefail
cd "$(dirname "$0")/../.."
. scripts/packages.sh
peers=$PWD/build-peers/openpgp

need_packages 'gnupg sq sqop rnp gosop'
need_conda "$peers" 'gnupg=2.5' 'openssl>=3.5,<4'
need_python "$peers-python" pysequoia==0.1.36 rpgp-py==0.20.0
"$peers-python/bin/python" -B tests/interop/matrix.py "$@" "${BIN:-build/bin}" "$peers" \
    docs/formats.md
