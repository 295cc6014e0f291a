#!/usr/bin/env bash
# A self-signature may use SHA-1, as old keys do, but not MD5.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"

for hash in SHA1 MD5; do
    weak=(--allow-weak-digest-algos --allow-weak-key-signatures --cert-digest-algo "$hash")
    exits 0 gpg "${weak[@]}" --passphrase '' --quick-generate-key "$hash" rsa1024 encr never
    exits 0 gpg "${weak[@]}" --export "=$hash" >$hash.pub
done

check "SHA-1"
gpg --list-packets SHA1.pub | contains 'digest algo 2,'
exits 0 rsaenc -k SHA1.pub -i /dev/null -o sealed
exits 0 gpg --decrypt sealed

check "MD5"
gpg --list-packets MD5.pub | contains 'digest algo 1,'
exits 3 rsaenc -k MD5.pub -i /dev/null -o refused
said 'no valid self-signature'
