#!/usr/bin/env bash
# Installs from build/, uses the programs and the library there, uninstalls, and checks the packages.
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/scripts/packages.sh"
need_packages 'g++ mandoc'

script=$ROOT/build-rsautl.sh
consumer=$ROOT/tests/long/consumer
programs='rsacheck rsadec rsadecmt rsaenc rsaencmt rsakey rsarecrypt safeprime symbench'

# complete_under PREFIX [SUFFIX]: each program, with its manual and its completion.
complete_under() {
    # shellcheck disable=SC2011
    equal "$(ls "$1/bin" | xargs)" "$programs"
    for program in $programs; do
        quietly "$1/bin/$program" --version >/dev/null
        mandoc "$1/share/man/man1/$program.1${2:-}" >manual
        grep -q "$program" manual || fail "no manual for $program"
        same "$1/share/bash-completion/completions/$program" "$ROOT/completions/$program"
    done
    same "$1/share/doc/rsautl/docs/install.md" "$ROOT/docs/install.md"
}

# encrypts PROGRAM: one that was built from the consumer's source.
encrypts() {
    quietly "$1" key.pem plain cipher
    moved/bin/rsadec -k key.pem -i cipher | same - plain
    rm cipher
    readelf -d "$1" | lacks 'libarchive|libgpgme'
}

check "install to a relative prefix with a space, whatever the umask"
(umask 077 && "$script" install 'INSTALL_PREFIX=my prefix/' >log)
complete_under 'my prefix'
equal "$(find 'my prefix' ! -perm -004)" ''

check "the installed tree works after a move, and names no path of the build"
mv 'my prefix' moved
refute grep -rIF -e "$ROOT/" -e "$WORK" moved
moved/bin/rsakey generate rsa --bits 2048 -o key.pem
noise 100000 >plain

check "each header compiles alone, and C++ finds every function"
for header in moved/include/rsautl/*.h; do
    printf '#include <rsautl/%s>\ntypedef int not_empty;\n' "${header##*/}" >alone.c
    for compiler in 'cc -std=c11' 'c++ -std=c++11 -x c++'; do
        $compiler -Wall -Wextra -Wpedantic -Werror -Imoved/include -fsyntax-only alone.c
    done
    cat alone.c >>all.cc
done
cc -E -P -Imoved/include -x c all.cc | grep -oE '\brsautl_[a-z0-9_]+\(' | sort -u |
    sed 's/\(.*\)(/auto uses_\1 = \1;/' >uses
cat uses >>all.cc
echo 'int main() {}' >>all.cc
PKG_CONFIG_PATH=$(dirname "$(find "$WORK/moved" -name rsautl.pc)")
export PKG_CONFIG_PATH
flags=$(pkg-config --cflags --libs rsautl)
# shellcheck disable=SC2086
c++ all.cc $flags -o from-c++

check "pkg-config's flags are enough for the whole library"
# shellcheck disable=SC2086
cc "$consumer/encrypt.c" -Wl,--whole-archive "$(find moved -name librsautl.a)" \
    -Wl,--no-whole-archive $flags -o by-pkg-config
encrypts ./by-pkg-config

check "so are the libraries that docs/install.md lists, for a program of version 1.0"
libraries=$(sed -n 's/^cc encrypt.c \(-lrsautl .*\) -o encrypt$/\1/p' "$ROOT/docs/install.md")
# shellcheck disable=SC2086
cc "$consumer/encrypt.c" -I"$FIXTURES/released-headers" -L"$PKG_CONFIG_PATH/.." $libraries -o by-hand
encrypts ./by-hand

check "find_package gives the headers and libraries, and none of our flags"
cmake -S "$consumer" -B by-cmake -DCMAKE_PREFIX_PATH="$WORK/moved" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >log
cmake --build by-cmake >log
encrypts by-cmake/encrypt
lacks '"command".* -(W|D|f|std)' by-cmake/compile_commands.json

check "uninstall leaves only what others put there"
touch moved/bin/other
"$script" uninstall INSTALL_PREFIX=moved >log
equal "$(find moved ! -type d -o -name '*rsautl*')" moved/bin/other
exits 1 "$script" uninstall INSTALL_PREFIX=moved
said 'not installed'

check "DESTDIR, as an argument or from the environment"
"$script" install DESTDIR=stage INSTALL_PREFIX="$WORK/final" >log
absent final
complete_under "stage$WORK/final"
DESTDIR=$WORK/stage "$script" uninstall INSTALL_PREFIX="$WORK/final" >log
equal "$(find stage ! -type d)" ''

check "the Debian packages"
"$script" package >log
packages=$ROOT/build/packages
dpkg-deb -x "$packages"/rsautl_*.deb deb
dpkg-deb -x "$packages"/librsautl-dev_*.deb deb
complete_under deb/usr .gz
for library in libc6 libssl libgcrypt zlib libbz2 libarchive libgpgme; do
    dpkg-deb -f "$packages"/rsautl_*.deb Depends | contains $library
done
PKG_CONFIG_PATH=$(dirname "$(find "$WORK/deb" -name rsautl.pc)")
# shellcheck disable=SC2046
cc "$consumer/encrypt.c" $(pkg-config --cflags --libs rsautl) -o from-deb
PATH=$WORK/deb/usr/bin:$PATH sh "$ROOT/scripts/demo.sh" plain >log 2>&1 || fail "$(cat log)"

check "the tarball has the tree as it is, links included"
mkdir unpacked
tar -xzf "$packages"/rsautl-*.tar.gz -C unpacked
for entry in CMakeLists.txt build-rsautl.sh cmake completions docs include scripts src tests tools; do
    diff -r --no-dereference unpacked/rsautl-*/$entry "$ROOT/$entry" || fail "is all of $entry in git?"
done
