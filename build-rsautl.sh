#!/bin/sh
# Builds, tries, tests and installs rsautl. This is the whole set-up of a fresh machine.
set -eu

usage() {
    cat <<EOF
usage: $0 COMMAND

  build                          build the programs into build/bin
  demo                           build, make a key, round-trip a file and show the rate
  test                           build and run the tests
  install [INSTALL_PREFIX=DIR]   build and install, by default under /usr/local

On Debian and Ubuntu, missing packages are installed if that needs no password.
EOF
}

root=$(cd "$(dirname "$0")" && pwd)
build_dir=$root/build
jobs=$(nproc 2>/dev/null || echo 2)
. "$root/scripts/packages.sh"

build() {
    cmake -S "$root" -B "$build_dir" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "$@"
    cmake --build "$build_dir" --parallel "$jobs"
}

command=${1:-}
[ $# -eq 0 ] || shift
prefix=/usr/local
for argument; do
    case $command:$argument in
    install:INSTALL_PREFIX=?*) prefix=${argument#*=} ;;
    *) command= ;;
    esac
done

case $command in
build)
    need_packages "$build_packages"
    build -DRSAUTL_TESTS=OFF
    ;;
demo)
    need_packages "$build_packages"
    build -DRSAUTL_TESTS=OFF
    PATH=$build_dir/bin:$PATH sh "$root/scripts/demo.sh" "$build_dir/lib/librsautl.a"
    ;;
test)
    need_packages "$build_packages $test_packages"
    build -DRSAUTL_TESTS=ON
    cd "$build_dir"
    ctest --parallel "$jobs" --output-on-failure
    ;;
install)
    need_packages "$build_packages"
    build -DRSAUTL_TESTS=OFF
    cmake --install "$build_dir" --prefix "$prefix"
    ;;
-h | --help | help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
