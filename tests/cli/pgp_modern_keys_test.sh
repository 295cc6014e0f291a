#!/usr/bin/env bash
# Keys of versions 5 and 6 and on further curves, with the messages that gpg and Sequoia wrote.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"

cp "$FIXTURES"/pgp-modern/* .
printf short >plain
echo sesame >pass

# we_open FILE OPTIONS...
we_open() {
    quietly rsadec --pass file:pass -i "$@" >opened
    same plain opened
}

for key in brainpoolP256r1 brainpoolP384r1 brainpoolP512r1 secp256k1; do
    check "$key, both ways"
    we_open $key.gpg -k $key.sec --signer $key.pub
    gpg_import $key.sec
    quietly rsaenc -k $key.pub -i plain -o ours
    exits 0 gpg -d ours >opened
    same plain opened
done

for key in v5-448 v5-25519 v5-locked; do
    check "gpg's message to $key, whose signature covers a file name"
    we_open $key.gpg -k $key.sec --signer $key.pub
done

for key in v6-25519 v6-448 v6-p384 v6-rsa; do
    check "Sequoia's message to $key"
    we_open $key.gpg -k $key.sec --signer $key.pub
done

check "a new version 6 key has no need of a user ID, and may be locked"
quietly rsakey generate ed25519 --format pgp6 -o new.sec
quietly rsakey generate ed25519 --format pgp6 --uid backup --pass file:pass -o new-locked.sec
for key in new new-locked; do
    quietly rsakey public $key.sec -o $key.pub
done
exits 3 rsaenc -k new.pub --sign new-locked.sec --sign-pass file:plain -i plain -o never
said 'wrong passphrase'
exits 2 rsakey generate rsa --format pgp6 -o never
exits 2 rsakey generate ed25519 --format pgp --uid backup --pq -o never
absent never

for key in v5-448 v5-25519 v5-locked v6-25519 v6-448 v6-rsa new new-locked; do
    check "$key signs and is encrypted to, and signs a wholesale file"
    quietly rsaenc -k $key.pub --sign $key.sec --sign-pass file:pass -i plain -o ours
    we_open ours -k $key.sec --signer $key.pub
    quietly rsaenc -k "$FIXTURES/frozen/rsa.pub" -f rsa --sign $key.sec --sign-pass file:pass \
        -i plain -o ours
    we_open ours -k "$FIXTURES/frozen/rsa.sec" --signer $key.pub
done

check "the public half is the other program's"
for key in v5-locked kyber-locked v6-448 mlkem-768; do
    rsakey public $key.sec >ours.pub
    rsakey public $key.pub | same - ours.pub
done

check "info names the programs that could restore"
for case in 'v6-25519.pub:Sequoia 2; not gpg' 'v5-448.pub:gpg 2.5; not Sequoia' \
    'secp256k1.pub:gpg 2.2;' 'brainpoolP256r1.pub:or later\), gpg$' \
    "$PGP/rsa.pub:rsadec, gpg, Sequoia$" \
    "$PGP/ocb.pub:Sequoia with --mode cfb" "$PGP/elgamal.pub:rsadec, gpg$" \
    "$FIXTURES/frozen/rsa-3primes.sec:rsadec only" "$FIXTURES/frozen/rsa.pub:rsakey export"; do
    rsakey info "${case%:*}" | contains "restored by: .*${case##*:}"
done
