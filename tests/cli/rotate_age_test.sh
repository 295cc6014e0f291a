#!/usr/bin/env bash
# rsarecrypt --rotate on age files, against age itself.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"
. "$ROOT/tests/cli/age_lib.sh"

for name in leaving coming safe; do new_identity $name; done
new_ssh_key ssh ed25519
new_ssh_key ssh-rsa rsa -b 2048

check "binary and armored files move to the new identities"
age -R leaving.pub -o binary.age data
age -R leaving.pub -a -o armored.age data
quietly rsarecrypt --rotate -k leaving -r coming -r "$(cat safe.pub)" binary.age armored.age
equal "$(sed -n 1p binary.age)" age-encryption.org/v1
equal "$(sed -n 1p armored.age)" '-----BEGIN AGE ENCRYPTED FILE-----'
for file in binary.age armored.age; do
    age -d -i coming $file | same - data
    age -d -i safe $file | same - data
    exits 1 age -d -i leaving -o none $file
done

check "X25519 stanzas name nobody, so a second run rotates again, with the new key"
age -R leaving.pub -R coming.pub -o shared.age data
cp binary.age first
quietly rsarecrypt --rotate -k leaving -r coming -r safe.pub binary.age shared.age
refute cmp -s binary.age first
age -d -i coming binary.age | same - data
exits 1 age -d -i leaving -o none shared.age

check "SSH stanzas do, but one for any other key, or a missing one, counts"
quietly rsarecrypt --rotate -k coming -r ssh -r ssh-rsa.pub binary.age
cp binary.age first
age -R ssh.pub -R ssh-rsa.pub -R leaving.pub -o more.age data
age -R ssh.pub -o fewer.age data
quietly rsarecrypt --rotate -r ssh -r ssh-rsa.pub binary.age more.age fewer.age
same binary.age first
exits 1 age -d -i leaving -o none more.age
age -d -i ssh-rsa fewer.age | same - data

check "a locked identity reads back"
rsakey generate age --pass env:SESAME -o locked
quietly rsarecrypt --rotate -k coming -r locked --new-pass env:SESAME armored.age
rsadecmt -k locked --pass env:SESAME -i armored.age | same - data

check "damage, and keys of another format, leave the file as it is"
age -R leaving.pub -o whole.age data
head -c $((200 + 65552)) whole.age >cut.age
refused 1 'cut off|damaged' cut.age rsarecrypt --rotate --force -k leaving -r coming.pub
refused 3 'keeps its format' whole.age rsarecrypt --rotate -k leaving -r new.sec
backup message.gpg
exits 3 rsarecrypt --rotate -k leaving -k old.sec -r coming message.gpg whole.age
said 'message.gpg: the pgp format does not take'
age -d -i coming whole.age | same - data
