#!/usr/bin/env bash
# rsarecrypt --rotate and the recovery files beside the backups.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"

check "a recovery file is made anew, as large and as old as it was, and a pattern may match it"
backup file.gpg --recovery=20
backup bare.gpg
chmod 440 file.gpg.rec
touch -d 2020-02-03 file.gpg.rec
cp file.gpg.rec stale
before=$(stat -c '%a %y' file.gpg.rec)
quietly rotate ./*.gpg*
absent bare.gpg.rec
equal "$(stat -c '%a %y' file.gpg.rec)" "$before"
rsacheck --info file.gpg | contains '20%'
cp file.gpg rotated
flip_bit file.gpg 100000
exits 0 rsacheck --repair file.gpg
same file.gpg rotated
moved file.gpg

check "after a crash between the two files, only the recovery file is renewed"
for left in stale /dev/null; do
    cp -f $left file.gpg.rec
    rotate --dry-run file.gpg | contains 'would get a new recovery file'
    same file.gpg.rec $left
    quietly rotate file.gpg
    same file.gpg rotated
    quietly rsacheck file.gpg
done
rotate --dry-run file.gpg | contains 'would be passed over'

check "but not over a file that is damaged"
cp -f stale file.gpg.rec
flip_bit file.gpg 199000
refused 1 damaged file.gpg rotate
same file.gpg.rec stale

check "a damaged file keeps the recovery file that can mend it"
backup hurt.gpg --recovery
flip_bit hurt.gpg 100000
refused 1 'rsacheck --repair' hurt.gpg rotate
exits 0 rsacheck --repair hurt.gpg
quietly rotate hurt.gpg
quietly rsacheck hurt.gpg
moved hurt.gpg

check "recovery files beside a symbolic link and beside its target"
backup target.gpg --recovery
ln -s target.gpg link.gpg
cp target.gpg.rec link.gpg.rec
quietly rotate link.gpg
quietly rsacheck link.gpg target.gpg
