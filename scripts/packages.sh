# shellcheck shell=sh disable=SC2034
# The packages that each job needs, and their installation.

build_packages='gcc libc6-dev make cmake pkg-config libssl-dev libgcrypt20-dev zlib1g-dev
    libbz2-dev libzstd-dev libisal-dev libarchive-dev liblzma-dev libgpgme-dev'
test_packages='libcmocka-dev openssl gnupg age openssh-client strace valgrind time zip unzip bzip2 xz-utils
    acl attr e2fsprogs zstd libarchive-tools bsdutils procps parallel bash-completion python3'
package_packages='dpkg-dev git'
fuzz_packages='clang libclang-rt-dev llvm g++'
lint_packages='git clang-format clang-tidy shellcheck mandoc'

# need_packages LIST: installs those that are missing, or prints the command and fails.
need_packages() {
    # Elsewhere the names differ, and CMake says what is missing.
    command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
    missing=
    for package in $1; do
        # shellcheck disable=SC2016
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    install="apt-get install -y --no-install-recommends$missing"
    as_root="env DEBIAN_FRONTEND=noninteractive"
    if [ "$(id -u)" -ne 0 ]; then
        if ! sudo -n true 2>/dev/null; then
            printf 'Some packages are missing. Install them and try again:\n  %s\n' \
                "sudo apt-get update && sudo $install" >&2
            return 1
        fi
        as_root="sudo -n $as_root"
    fi
    # One broken third-party source must not stop the installation.
    $as_root apt-get update -q || true
    # shellcheck disable=SC2086
    $as_root $install
}

# need_conda FOLDER PACKAGE...: puts programs from conda-forge into FOLDER/bin, unless it has them.
need_conda() {
    folder=$1
    shift
    [ "$(cat "$folder/.packages" 2>/dev/null)" != "$*" ] || return 0
    if ! command -v micromamba >/dev/null; then
        printf 'Install micromamba, which fetches these from conda-forge: %s\n' "$*" >&2
        return 1
    fi
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
        "$@" && echo "$*" >"$folder/.packages"
}

# need_python FOLDER PACKAGE...: makes FOLDER/bin/python with packages from PyPI.
need_python() {
    folder=$1
    shift
    need_packages python3-venv && python3 -m venv "$folder" &&
        "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# need_crypto_mb FOLDER: puts Intel's crypto_mb into FOLDER/lib and FOLDER/include/aggregator.
need_crypto_mb() {
    need_python "$1" ipp-crypto-include==2026.2.0 ipp-crypto-static==2026.2.0
}
