#!/usr/bin/env bash
# Runs the commands in docs/backups.md.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"

# The page's blocks become recipe1, recipe2, ..., with this folder as the root and small keys.
sed "s|/etc/backup|$WORK&|g; s|/var/backups|$WORK|; s|-C / |-C $WORK |; s|/usr/local/bin|$BIN|
    s/ --pass ask/ --bits 2048 --pass env:PASS/" "$ROOT/docs/backups.md" |
    awk '/^```/ { count += inside = !inside; next } inside { print >("recipe" count) }'
mkdir -p etc/backup home/ops dumps
seq 1 20000 >home/ops/notes
export HOME="$WORK" PASS=sesame
echo "passphrase $PASS" >>"$GNUPGHOME/gpg.conf"

# These give the passphrase that a person would type.
cat >typist <<'END'
rsakey() {
    [ "$1" = generate ] || set -- "$@" --pass env:PASS
    command rsakey "$@"
}
rsadecmt() { command rsadecmt "$@" --pass env:PASS; }
rsarecrypt() { command rsarecrypt "$@" --pass env:PASS; }
END
recipe=0
next_recipe() {
    exits 0 no_terminal sh -ec ". ./typist; . ./recipe$((recipe += 1))" >printed
}

check "keys"
next_recipe
cp backup.pub escrow.pub etc/backup
next_recipe

check "the crontab line, silently"
mv recipe3 etc/backup/nightly
quietly no_terminal env -i PATH=/usr/bin:/bin sh -c "$(cut -d ' ' -f 6- recipe4)"
recipe=4
[ -e home-Mon.tar.gpg ] || mv home-*.tar.gpg home-Mon.tar.gpg

check "checking and restoring"
next_recipe
grep -qx home/ops/notes printed || fail "$(cat printed)"
next_recipe
same restored/home/ops/notes home/ops/notes

check "restoring with gpg alone"
next_recipe
next_recipe
said 'Good signature from "host"'
tar -xOf home.tar | same - home/ops/notes

check "changing keys"
next_recipe
for key in next.pem escrow.pem; do
    rsadecmt -k $key --pass env:PASS -i moved/home-Mon.tar.gpg | same - home.tar
done
exits 3 rsadecmt -k backup.pem --pass env:PASS -i moved/home-Mon.tar.gpg --verify

check "many files with GNU parallel, and only the failed one again"
for name in a 'b c' "it's;\$x"; do echo "$name" >"dumps/$name.sql"; done
mkdir dumps/a.sql.gpg
exits 1 no_terminal sh -e recipe10
rmdir dumps/a.sql.gpg
cp 'dumps/b c.sql.gpg' first
next_recipe
same 'dumps/b c.sql.gpg' first
for file in dumps/*.sql; do
    rsadec -k backup.pem --pass env:PASS -i "$file.gpg" | same - "$file"
done
absent recipe11
