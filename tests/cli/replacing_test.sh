#!/usr/bin/env bash
# What a replaced file keeps, and which files are refused because they could never be replaced.
# shellcheck disable=SC2016 # the commands' own shells expand these
. "$(dirname "$0")/lib.sh"

[ "$(id -u)" -eq 0 ] || skip "needs root, to act as other users"
touch probe
{ setfacl -m u:1:r probe && setfattr -n user.probe probe; } || skip "needs ACLs and attributes"

chmod 755 .
install -m 644 "$FIXTURES/pgp/ocb.pub" public
install -m 644 "$FIXTURES/pgp/ocb.sec" private
# The other user may not be able to reach the build folder.
install "$BIN/rsaenc" "$BIN/rsarecrypt" .
echo today >backup
tar -c backup | rsaenc -k public -o archive
chmod 644 archive backup
USER_ID=54321

as_user() {
    setpriv --reuid=$USER_ID --regid=$USER_ID --clear-groups "$@"
}

fresh() {
    rm -rf out
    mkdir -m 777 out
    echo yesterday >out/backup.gpg
}

attributes() {
    getfacl -n out/backup.gpg
    getfattr -d -e hex -m '^(user|trusted)\.' out/backup.gpg | sort
}

# Each replaces out/backup.gpg, with its arguments as a prefix of the command.
by_output() {
    "$@" ./rsaenc -k public -o out/backup.gpg -- sh -c ': >ran/$$; cat backup'
}
by_hidden_file() {
    by_output "$@" env LD_PRELOAD=./no_tmpfile_preload.so
}
by_folder() {
    "$@" ./rsarecrypt -k private -r public -i archive -d out --force
}
install "$AIDS/no_tmpfile_preload.so" .
mkdir -m 777 ran

# keeps_all: replacing the file changes its contents and nothing else.
keeps_all() {
    attributes >before
    quietly "$replace"
    attributes >after
    same after before
    equal "$(rsadec -k private -i out/backup.gpg)" today
}

# becomes ACL: when a user replaces it who can keep neither its owner nor its group.
becomes() {
    quietly "$replace" as_user
    equal "$(getfacl -cnE out/backup.gpg | xargs)" "$1"
}

for replace in by_output by_hidden_file by_folder; do
    check "$replace: the owner, the ACL with its mask, and the attributes are kept"
    fresh
    chown 11:12 out/backup.gpg
    setfacl --set u::rw,u:13:rw,g::-,g:14:rwx,m::rw,o::- out/backup.gpg
    setfattr -n user.empty out/backup.gpg
    setfattr -n user.binary -v 0x00ff000a out/backup.gpg
    keeps_all

    check "$replace: the folder's default ACL does not open a file that had none"
    fresh
    chmod 640 out/backup.gpg
    setfacl -d -m u:13:rw out
    keeps_all

    check "$replace: nobody gains by a change of group"
    fresh
    chmod 662 out/backup.gpg
    becomes 'user::rw- group::-w- other::-w-'
    fresh
    chmod 606 out/backup.gpg
    becomes 'user::rw- group::--- other::---'
    fresh
    setfacl --set u::rw,u:$USER_ID:rw,g::rw,o::- out/backup.gpg
    becomes "user::rw- user:$USER_ID:rw- group::--- mask::rw- other::---"
    fresh
    setfacl --set u::rw,u:$USER_ID:rw,g::r,g:$USER_ID:-,o::r out/backup.gpg
    becomes "user::rw- user:$USER_ID:rw- group::--- group:$USER_ID:--- mask::rw- other::r--"
done

check "access that is withdrawn during the run stays withdrawn"
fresh
setfacl -m u:13:r out/backup.gpg
quietly rsaenc -k public -o out/backup.gpg -- sh -c \
    'sleep 0.02; setfacl -b out/backup.gpg; chmod 600 out/backup.gpg'
equal "$(getfacl -cn out/backup.gpg | xargs)" 'user::rw- group::--- other::---'

check "plaintext is the caller's alone, whatever the old file and the folder allow"
setfacl -d -m u:$USER_ID:rw out
setfacl -m u:$USER_ID:rw out/backup.gpg
quietly rsadec -k private -i archive -o out/backup.gpg
refute as_user test -r out/backup.gpg

# refused PATTERN [PREFIX...]: before the command runs, and by rsarecrypt too.
refused() {
    local pattern=$1
    shift
    rm -f ran/*
    exits 4 by_output "$@"
    said "$pattern"
    exits 4 by_folder "$@"
    equal "$(ls -A ran)" ''
    equal "$(cat out/backup.gpg)" yesterday
    equal "$(ls -A out)" backup.gpg
}

check "another user's file in a sticky folder is refused, and one's own is not"
fresh
chmod 1777 out
chmod 666 out/backup.gpg
refused 'sticky folder' as_user
said 'sticky folder'
chown $USER_ID out/backup.gpg
quietly by_output as_user
quietly by_output

check "a folder that may not be written"
fresh
chmod 755 out
chmod 666 out/backup.gpg
refused 'folder may not be written' as_user

check "a name that is too long"
rm -f ran/*
exits 4 rsaenc -k public -o "out/$(printf %0256d 0)" -- touch ran/long
said 'too long'
absent ran/long

check "immutable and append-only files and folders"
fresh
at_exit "chattr -f -ia '$WORK/out' '$WORK/out/backup.gpg'"
if chattr +i out && chattr -i out; then
    for flag in i a; do
        chattr +$flag out/backup.gpg
        refused 'the file is immutable or append-only'
        chattr -$flag out/backup.gpg
        chattr +$flag out
        refused 'the folder is immutable or append-only'
        chattr -$flag out
    done
else
    skip_part "needs chattr"
fi

# mounted ARGUMENTS COMMAND...: with a mount that only the command sees.
mounted() {
    unshare -m sh -c "mount $1"' && shift && exec "$@"' sh "$@"
}

check "a file that is a mount point, and a read-only file system"
if unshare -m true; then
    refused 'mount point' mounted '--bind backup out/backup.gpg'
    refused 'Read-only' mounted '--bind -o ro out out'
else
    skip_part "needs mounts"
fi
