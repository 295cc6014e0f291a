#!/usr/bin/env bash
# rsarecrypt between a sender and a recipient who both use gpg. Runs under ThreadSanitizer.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"

gpg_import "$PGP/rsa.sec" "$PGP/cv25519.sec"
receiver=$(gpg_fingerprint "$PGP/rsa.pub")
sender=$(gpg_fingerprint "$PGP/cv25519.pub")
noise 3000000 >large
seq 1000 >small

check "a signed delivery is verified, and each member passed on with a signature of our own"
zip -q - large small | gpg -u "$sender" -r "$receiver" -z 1 -se >in.gpg
quietly rsarecrypt -j 3 -k "$PGP/rsa.sec" --signer "$PGP/cv25519.pub" -r "$PGP/cv25519.pub" \
    --sign "$PGP/rsa.sec" -i in.gpg -d out
for name in large small; do
    exits 0 gpg --status-fd 2 -d out/$name.gpg >decrypted
    said "VALIDSIG .*$receiver"
    same decrypted $name
done

check "the whole message, to two recipients"
gpg -r "$receiver" -z 0 -e <large >in.gpg
quietly rsarecrypt -j 3 -k "$PGP/rsa.sec" -r "$PGP/p256.pub" -r "$PGP/cv25519.pub" <in.gpg >out.gpg
exits 0 gpg -d out.gpg >decrypted
same decrypted large
