#!/usr/bin/env bash
# cross.sh i386|arm64: on Debian, builds for that architecture and exchanges every
# format with the programs in build/. The foreign libraries are only unpacked, in build-ARCH/root.
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/tests/long/variant_lib.sh"

architecture=${1:-}
case $architecture in
i386) cpu=i386 compiler=i686-linux-gnu ;;
arm64) cpu=aarch64 compiler=aarch64-linux-gnu ;;
*) fail "name i386 or arm64" ;;
esac
need_packages "gcc-$compiler qemu-user"
folder=$ROOT/build-$architecture
sysroot=$folder/root
libraries=usr/lib/$("$compiler-gcc" -print-multiarch)

foreign_apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State="$WORK/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$WORK/apt" \
        -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 "$@"
}

if [ ! -d "$sysroot" ]; then
    check "the libraries for $architecture"
    mkdir -p apt/lists/partial apt/archives/partial root/usr/lib "$folder"
    ln -s usr/lib root/lib
    foreign_apt update || true
    # shellcheck disable=SC2086
    packages=$(printf '%s\n' $build_packages | grep -e -dev)
    [ "$architecture" != i386 ] || packages=$(grep -vx libisal-dev <<<"$packages")
    # shellcheck disable=SC2086
    foreign_apt install --download-only --no-install-recommends $packages
    for package in apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C root
    done
    find root/usr/lib -lname '/*' | while read -r link; do
        ln -sfnr "root$(readlink "$link")" "$link"
    done
    mv root "$sysroot"
fi

[ -e "$sysroot/$libraries/pkgconfig/libisal.pc" ] ||
    fail "Debian has no ISA-L for $architecture: build it as docs/install.md says, and put its headers" \
        "in $sysroot/usr/include, libisal.a in $sysroot/$libraries and libisal.pc in pkgconfig there"

PKG_CONFIG_SYSROOT_DIR=$sysroot
PKG_CONFIG_LIBDIR=$sysroot/$libraries/pkgconfig:$sysroot/usr/share/pkgconfig
export PKG_CONFIG_SYSROOT_DIR PKG_CONFIG_LIBDIR
build_variant "$folder" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=$cpu \
    -DCMAKE_C_COMPILER="$compiler-gcc" -DCMAKE_SYSROOT="$sysroot"

loader=$sysroot$(readelf -l "$folder/bin/rsaenc" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
native="$loader --library-path $sysroot/$libraries"
launcher="qemu-$cpu $native"
compare_variant

# An emulator opens large files for a program that did not ask for them, so this needs the kernel.
if [ "$architecture" = i386 ]; then
    check "files of more than 2^32 bytes, which takes 4 GiB in TMPDIR"
    launcher=$native
    variant rsaenc --version >log || skip "this kernel runs no i386 programs"
    truncate -s 4G large
    echo end >>large
    variant rsaencmt -s -k rsa.pem -i large -o large.gpg
    variant rsadecmt -s -k rsa.pem -i large.gpg | same - large
    rsadecmt -s -k rsa.pem -i large.gpg --verify
fi
