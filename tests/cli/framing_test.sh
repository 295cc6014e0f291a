#!/usr/bin/env bash
# What rsacheck can tell of a file without a key and without a recovery file.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/recovery_lib.sh"
SESAME=sesame
export SESAME
noise 300000 >plain
noise 3000 >small

check "every frozen file and every message of gpg passes, with a warning that this is all"
mkdir old
cp "$FIXTURES"/frozen/*.{gpg,pgp,asc,age,rsa,rsa1} "$FIXTURES/pgp-messages/two-signers.gpg" old
exits 0 rsacheck old/*
equal "$(grep -c 'warning: has no recovery file' "$WORK/.stderr")" "$(find old -type f | wc -l)"
quietly rsacheck -s old/*

check "an OpenPGP file that is cut anywhere fails"
for options in '' '--mode cfb' -a; do
    # shellcheck disable=SC2086 # a list of words
    rsaenc -k "$BARE" -f pgp $options -i plain -o file
    length=$(size_of file)
    # The session key packet has 271 bytes, and the first part of the data ends near the others.
    for kept in 0 7 256 271 272 300 65809 65810 131072 $((length - 17)) $((length - 2)); do
        head -c "$kept" file >short
        exits 1 rsacheck short
    done
done

check "so does one with bytes added, or with zeros for its start or its end"
rsaenc -k "$PUBLIC" -i plain -o good
length=$(size_of good)
{ cat good && echo more; } >file
exits 1 rsacheck file
said "$length"
head -c 4096 good >file
truncate -s "$length" file
exits 1 rsacheck file
{ head -c 4096 /dev/zero && slice good 4096; } >file
exits 1 rsacheck - <file
said 'standard input'

check "the wholesale formats show only their length"
rsaenc -k "$BARE" -f rsa -i small -o file
exits 0 rsacheck file
head -c 2019 file >short
exits 1 rsacheck short
said 'cut off'
head -c 2016 file >short
exits 0 rsacheck short
said 'probably cut off'
exits 1 rsacheck small
said 'not an encrypted file'
tar -cf archive small
exits 1 rsacheck archive
said 'tar archive'

check "age shows its header, its armor, and whether its last chunk has room for a tag"
rsaenc --symmetric --pass env:SESAME -f age -i plain -o age
rsacheck --info age | contains '^format: +age$'
exits 0 rsacheck age
for lost in $((300000 % 65536)) $((300000 % 65536 + 15)) 300100; do
    head -c -$lost age >short
    exits 1 rsacheck short
done
rsaenc -k "$BARE" -f age -a -i small -o age
exits 0 rsacheck age
head -n -1 age >short
exits 1 rsacheck short

check "--info"
rsaenc -k "$PUBLIC" -k "$BARE" --symmetric --pass env:SESAME --cipher twofish --recovery=7 -i small -o new
quietly rsacheck --info new file >printed
contains '^format: +pgp$' printed
contains '^mode: +twofish, ocb$' printed
contains '^recipient: +a passphrase$' printed
contains '^recovery: +new.rec, 7%$' printed
contains '^format: +rsa$' printed
contains '^recovery: +none$' printed
identifier=$(openssl pkey -in "$BARE" -pubout -outform der | sha256sum | cut -c 1-16)
contains "^recipient: .*$identifier" printed
gpg --homedir "$WORK" --batch --no-autostart --list-only --list-packets new 2>/dev/null |
    sed -En 's/^:pubkey.* keyid //p' >identifiers
equal "$(wc -l <identifiers)" 2
equal "$(grep -cFf identifiers printed)" 2
rsaenc -s -k "$PUBLIC" --mode cfb -a -i small -o new
rsacheck --info new >printed
contains '^mode: +cfb, armor$' printed
contains '^recovery: +new.rec, which belongs to another file$' printed
exits 1 rsacheck --info archive
