#!/usr/bin/env bash
# A rotated file has the owner and the ACL of the old one, or is not rotated.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"

[ "$(id -u)" -eq 0 ] || skip "needs root, to act as other users"
setfacl -m u:1:r data || skip "needs ACLs"

# The other user may not be able to reach the build folder.
install "$BIN/rsarecrypt" "$AIDS/no_tmpfile_preload.so" .
chmod 777 .
chmod 644 ./*.sec ./*.pub
rotate_as_user() {
    setpriv --reuid=54321 --regid=54321 --clear-groups \
        ./rsarecrypt --rotate -k old.sec -r new.sec -r escrow.pub "$@"
}

check "root keeps them, also where files cannot be made without a name"
for preload in '' ./no_tmpfile_preload.so; do
    backup theirs.gpg
    chown 11:12 theirs.gpg
    setfacl --set u::rw,u:13:r,g::-,m::r,o::- theirs.gpg
    getfacl -n theirs.gpg >before
    LD_PRELOAD=$preload quietly rotate theirs.gpg
    getfacl -n theirs.gpg | same - before
    moved theirs.gpg
done

check "a user rotates a write-protected file of their own, and not one that would become theirs"
backup own.gpg
chown 54321:54321 own.gpg
chmod 400 own.gpg
quietly rotate_as_user own.gpg
equal "$(stat -c %a own.gpg)" 400
moved own.gpg
backup shared.gpg
chmod 666 shared.gpg
refused 4 "cannot keep the file's owner" shared.gpg rotate_as_user
