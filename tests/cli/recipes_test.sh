#!/usr/bin/env bash
# Runs the commands in docs/backups.md that need no server. tests/long/backups.sh runs the others.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"
. "$ROOT/tests/cli/recipes_lib.sh"

mkdir -p home/ops dumps
seq 1 20000 >home/ops/notes
echo "passphrase $PASS" >>"$GNUPGHOME/gpg.conf"

check "keys"
make_keys

check "backing up folders, silently, and restoring them"
run_recipe 'Back up folders' 1
lacks . .stderr
for suffix in gpg gpg.rec; do
    [ -e home-Mon.tar.zst.$suffix ] || mv home-*.tar.zst.$suffix home-Mon.tar.zst.$suffix
done
run_recipe 'Back up folders' 2
same restored/home/ops/notes home/ops/notes

check "scrubbing and mending"
cp home-Mon.tar.zst.gpg older.tar.zst.gpg
run_recipe 'Scrub the backups' 1
run_crontab 'Scrub the backups' 2
lacks . .stderr
cp home-Mon.tar.zst.gpg whole
flip_bit home-Mon.tar.zst.gpg 5000
run_crontab 'Scrub the backups' 2 1
said 'home-Mon.tar.zst.gpg: .* can be mended'
run_recipe 'Mend a damaged backup' 1
tar -xOf mended.tar | same - home/ops/notes
same mended.gpg whole
same home-Mon.tar.zst.gpg whole

check "restoring with gpg and zstd alone"
run_recipe 'Restore with gpg and zstd alone' 1
run_recipe 'Restore with gpg and zstd alone' 2
run_recipe 'Restore with gpg and zstd alone' 3
contains 'Good signature from "host"' .stderr
tar -xOf home.tar | same - home/ops/notes

check "the same with age"
run_recipe 'Back up for age, and restore with age and zstd alone' 1
tar -xOf from-age.tar | same - home/ops/notes

check "one file out of an archive"
noise 4300000 >home/large
run_recipe 'Get one file out of a large archive' 1
run_recipe 'Get one file out of a large archive' 2
same notes home/ops/notes

check "salvage, where tar ends with 2 for the member that it has lost"
tar -c home/large home/ops | rsaencmt -k backup.pub --zstd -o damaged.tar.zst.gpg
flip_bit damaged.tar.zst.gpg 1000
run_recipe 'Salvage what cannot be mended' 1 2
same salvaged/home/ops/notes home/ops/notes
rm home/large

check "changing keys"
run_recipe 'Change keys' 1
run_recipe 'Change keys' 2
contains 'would be rotated' printed
run_recipe 'Change keys' 3
for key in next.pem escrow.pem; do
    rsadecmt -k $key --pass env:PASS -i home-Mon.tar.zst.gpg | same - home.tar.zst
done
exits 3 rsadecmt -k backup.pem --pass env:PASS -i home-Mon.tar.zst.gpg --verify

check "many files with GNU parallel, and only the failed one again"
for name in a 'b c' "it's;\$x"; do echo "$name" >"dumps/$name.sql"; done
mkdir dumps/a.sql.gpg
run_recipe 'Many files on many machines' 1 1
rmdir dumps/a.sql.gpg
cp 'dumps/b c.sql.gpg' first
run_recipe 'Many files on many machines' 1
same 'dumps/b c.sql.gpg' first
for file in dumps/*.sql; do
    rsadec -k backup.pem --pass env:PASS -i "$file.gpg" | same - "$file"
done

check "no command on the page is left untested"
for section in 'Write the nightly job' 'Run it every night' 'Test the restore' 'Send it elsewhere'; do
    contains "'$section'" "$ROOT/tests/long/backups.sh"
    rm "recipes/$section".*
done
equal "$(ls recipes)" ''
