#!/bin/sh
# Builds, tries, tests, installs and packages rsautl. This is the whole set-up of a fresh machine.
set -eu

usage() {
    cat <<EOF
usage: $0 COMMAND [INSTALL_PREFIX=DIR] [DESTDIR=DIR]

  build       build the programs into build/bin
  demo        build, make a key, round-trip a file and show the rate
  test        build and run the tests
  install     build and install under DESTDIR/INSTALL_PREFIX, by default /usr/local
  uninstall   remove what install put there
  package     build two .deb files and a source tarball into build/packages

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

# absolute PATH: only some shells expand a ~ that follows NAME=.
absolute() {
    case $1 in
    '' | /*) printf %s "$1" ;;
    \~ | \~/*) printf %s "$HOME${1#?}" ;;
    *) printf %s "$PWD/$1" ;;
    esac
}

# The list of installed files stays with them, so any later version can remove them.
list=share/rsautl/installed-files

install_files() {
    umask 022
    # A manifest from a run under sudo could not be overwritten.
    manifest=$build_dir/install_manifest.txt
    rm -f "$manifest"
    cmake --install "$build_dir"
    mkdir -p "$DESTDIR$prefix/${list%/*}"
    xargs -a "$manifest" -d '\n' realpath -ms --relative-to="$prefix" "$prefix/$list" \
        >"$DESTDIR$prefix/$list"
}

uninstall_files() {
    if [ ! -f "$DESTDIR$prefix/$list" ]; then
        echo "$0: rsautl is not installed under $DESTDIR$prefix" >&2
        exit 1
    fi
    cd "$DESTDIR$prefix"
    files=$(cat "$list")
    printf '%s\n' "$files" | xargs -d '\n' rm -fv --
    # Folders such as bin/ are shared, and stay.
    printf '%s\n' "$files" | sed -n 's|/rsautl/.*|/rsautl|p' | sort -u | while read -r folder; do
        [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
    done
}

command=${1:-}
[ $# -eq 0 ] || shift
prefix=/usr/local
for argument; do
    case $command:$argument in
    *install:INSTALL_PREFIX=?*) prefix=$(realpath -ms "$(absolute "${argument#*=}")") ;;
    *install:DESTDIR=*) DESTDIR=${argument#*=} ;;
    *) command= ;;
    esac
done
DESTDIR=$(absolute "${DESTDIR:-}")
export DESTDIR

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
    # One test more than there are CPUs, since some of them wait.
    ctest --parallel $((jobs + 1)) --output-on-failure
    ;;
install)
    need_packages "$build_packages"
    build -DRSAUTL_TESTS=OFF -DCMAKE_INSTALL_PREFIX="$prefix"
    install_files
    ;;
uninstall)
    uninstall_files
    ;;
package)
    need_packages "$build_packages $package_packages"
    build -DRSAUTL_TESTS=OFF -DCMAKE_INSTALL_PREFIX=/usr
    sh "$root/scripts/package.sh" "$build_dir"
    ;;
-h | --help | help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
