#!/bin/sh
# package.sh BUILD_FOLDER: makes the source tarball and the Debian packages in its packages/ from a
# build that was configured for the prefix /usr.
set -eu
umask 022

root=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
out=$build/packages
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
maintainer='Rsautl maintainers <maintainers@users.noreply.rsautl.example>'
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# In a clone only tracked files count, so that a key that was left there is not published.
source_files() {
    if [ -e .git ]; then
        git ls-files -z
    else
        find . -type d \( -path ./build -o -path './build-*' \) -prune -o ! -type d -printf '%P\0'
    fi
}

make_tarball() (
    cd "$root"
    source_files >"$work/files"
    # S: the targets of symbolic links stay as they are.
    LC_ALL=C sort -z "$work/files" |
        tar --null --files-from - --transform "s|^|rsautl-$version/|S" --mode u=rwX,go=rX \
            --owner 0 --group 0 --numeric-owner -czf "$out/rsautl-$version.tar.gz"
)

# stage PACKAGE COMPONENT
stage() {
    DESTDIR=$work/debian/$1 cmake --install "$build" --component "$2" --strip >/dev/null
    rm "$build/install_manifest_$2.txt"
    mkdir -p "$1/DEBIAN" "$1/usr/share/doc/$1"
    printf '%s (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' \
        rsautl "$version" "$version" "$maintainer" "$(date -R)" |
        gzip -9n >"$1/usr/share/doc/$1/changelog.gz"
}

compress_manuals() {
    for page in rsautl/usr/share/man/man1/*.1; do
        if [ -L "$page" ]; then
            ln -s "$(readlink "$page").gz" "$page.gz"
            rm "$page"
        else
            gzip -9n "$page"
        fi
    done
}

# make_deb PACKAGE: its own fields are on standard input.
make_deb() {
    cat - >"$work/fields"
    cat - "$work/fields" >"$1/DEBIAN/control" <<EOF
Package: $1
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$1/usr" | cut -f 1)
Priority: optional
EOF
    (cd "$1" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$1" "$out" >/dev/null
}

rm -rf "$out"
mkdir "$out" "$work/debian"
make_tarball

# dpkg-shlibdeps works only beside a debian/control.
cd "$work/debian"
echo 'Source: rsautl' >control
stage rsautl programs
compress_manuals
libraries=$(cd .. && dpkg-shlibdeps -O debian/rsautl/usr/bin/*)
make_deb rsautl <<EOF
Section: utils
Depends: ${libraries#shlibs:Depends=}
Suggests: bash-completion, gnupg
Description: fast RSA and OpenPGP encryption for backups
 Programs that encrypt, decrypt and re-encrypt files and pipes, make keys and
 safe primes, and measure ciphers. An output file appears whole or not at all.
EOF

stage librsautl-dev library
make_deb librsautl-dev <<EOF
Section: libdevel
Depends: libc6-dev, libssl-dev (>= 3), libgcrypt20-dev, zlib1g-dev, libbz2-dev, libzstd-dev, libisal-dev, pkg-config
Description: fast RSA and OpenPGP encryption for backups (static library)
 The library under the rsautl programs, with its headers, a pkg-config file and
 a CMake package.
EOF

printf '%s\n' "$out"/*
