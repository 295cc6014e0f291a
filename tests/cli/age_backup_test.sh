#!/usr/bin/env bash
# A whole backup in the age format: compressed, with a recovery file, and restored without us.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/age_lib.sh"
needs zstd

new_identity id
new_ssh_key id_ed25519 ed25519
sed 's/^/no-pty /' id_ed25519.pub >authorized_keys
mkdir home
noise 1500000 >home/file

check "age and zstd alone restore it"
quietly rsaencmt -r "$(cat id.pub)" -R authorized_keys --zstd --recovery -o home.tar.zst.age \
    -- tar -c home
for key in id id_ed25519; do
    age -d -i $key home.tar.zst.age | zstd -d | tar -xO home/file | same - home/file
done

check "rsacheck names the recipients, and mends the file without a key"
quietly rsacheck --info home.tar.zst.age >shown
contains 'X25519' shown
grep -F "ssh-ed25519 $(ssh-keygen -l -f id_ed25519.pub | cut -c 5-16)" shown >/dev/null
flip_bit home.tar.zst.age 30
flip_bit home.tar.zst.age 700000
exits 1 rsacheck home.tar.zst.age
exits 0 rsacheck --repair home.tar.zst.age
quietly rsadecmt -k id_ed25519 --zstd -i home.tar.zst.age | tar -xO home/file | same - home/file
