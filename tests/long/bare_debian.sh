#!/usr/bin/env bash
# bare_debian.sh [SUITE [MIRROR]]: as root, shows in a minimal Debian that the packages and
# scripts/packages.sh name all that is needed. It takes 2 GB in TMPDIR.
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/scripts/packages.sh"
[ "$(id -u)" -eq 0 ] || skip "debootstrap needs root"
need_packages debootstrap

# inside COMMAND: the mounts are private to it, and end with it.
inside() {
    # shellcheck disable=SC2016
    unshare --mount sh -ec '
        mount -t proc proc debian/proc
        mount --rbind /dev debian/dev
        exec chroot debian env -i PATH=/usr/sbin:/usr/bin HOME=/root sh -ec "$1"' sh "$1"
}

"$ROOT/build-rsautl.sh" package >log
suite=${1:-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)}
unshare --mount debootstrap --variant=minbase "$suite" debian ${2:+"$2"} >log
cp "$ROOT"/build/packages/* debian/tmp
inside 'cd /tmp && mkdir source && tar -xzf rsautl-*.tar.gz --strip-components 1 -C source'

check "the .deb brings what its programs need"
inside 'cd /tmp && apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends ./rsautl_*.deb' >log
inside 'sh /tmp/source/scripts/demo.sh /usr/bin/rsaenc /tmp/source/src
    rsarecrypt --version
    symbench --version'
inside 'apt-get purge -qq --autoremove rsautl' >log

check "the demo, from the tarball"
inside '/tmp/source/build-rsautl.sh demo'

check "the tests, as a user who may use sudo"
inside 'DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends sudo
    useradd --create-home user
    echo "user ALL = NOPASSWD: ALL" >/etc/sudoers.d/user
    chown -R user /tmp/source' >log
inside 'runuser -u user /tmp/source/build-rsautl.sh test'
