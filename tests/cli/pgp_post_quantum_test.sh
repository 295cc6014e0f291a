#!/usr/bin/env bash
# Post-quantum OpenPGP keys, with the messages that gpg 2.5 and Sequoia wrote to them.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"
. "$ROOT/tests/cli/mlkem_lib.sh"

cp "$FIXTURES"/pgp-modern/* .
cp "$FIXTURES"/pgp/kyber.* .
printf short >plain
echo sesame >pass

# we_open FILE OPTIONS...
we_open() {
    quietly rsadec --pass file:pass -i "$@" >opened
    same plain opened
}

if ! has_mlkem; then
    check "an older OpenSSL is named as the cause, and a classical subkey still serves"
    for key in kyber-25519 mlkem-768; do
        exits 4 rsaenc -k $key.pub -i plain -o never
        said 'OpenSSL 3.5'
        exits 4 rsadec -k $key.sec -i $key.gpg
        said 'OpenSSL 3.5'
    done
    exits 4 rsaenc --pq -k kyber.pub -i plain -o never
    exits 4 rsakey generate ed25519 --format pgp6 --pq -o never
    absent never
    quietly rsaenc -k kyber.pub -i plain -o ours
    we_open ours -k kyber.sec
    we_open kyber-and-passphrase.gpg -k kyber-25519.sec

    check "an ML-DSA signature that cannot be checked does not void a good one beside it"
    gpg_import "$PGP/cv25519.sec"
    fingerprint=$(rsakey info mlkem-768.pub | sed -n 's/^  fingerprint: *//p' | sed -n 1p)
    {
        put_bytes 196 54 6 0 8 30 16 # a one-pass packet, whose salt and issuer follow
        noise 16
        basenc -d --base16 <<<"$fingerprint"
        put_bytes 0
        exits 0 gpg -z 0 --sign -u =cv25519 <plain
        put_bytes 194 1 6
    } >signed
    exits 0 gpg -z 0 --no-literal --passphrase-file pass -c <signed >twice.gpg
    we_open twice.gpg --signer mlkem-768.pub --signer "$PGP/cv25519.pub"
    exits 4 rsadec --pass file:pass --signer mlkem-768.pub -i twice.gpg
    said 'OpenSSL 3.5'
fi
needs_mlkem

check "the rules of session keys, signatures and the choice of a subkey"
exits 0 "$AIDS/pgp_modern_test" post-quantum >/dev/null

for key in kyber-25519 kyber-bp256 kyber-448 kyber-bp384 kyber-locked mlkem-768 mlkem-1024; do
    check "$key, from its own program and from us"
    we_open $key.gpg -k $key.sec --signer $key.pub
    quietly rsaenc -k $key.pub -i plain -o ours
    we_open ours -k $key.sec
done

check "an SLH-DSA certificate and signature verify"
we_open slhdsa-128s.gpg -k slhdsa-128s.sec --signer slhdsa-128s.pub

check "a locked Kyber key needs its passphrase, and ML-DSA does not sign"
exits 3 rsadec -k kyber-locked.sec --pass file:plain -i kyber-locked.gpg
said 'wrong passphrase'
exits 3 rsaenc -k kyber.pub --sign mlkem-768.sec -i plain -o never
said 'signing with mldsa65_ed25519 keys is not supported'

check "beside a subkey that every release has, a post-quantum one waits for --pq"
exits 0 rsaenc -v -k kyber.pub -i plain -o ours
said 'key: +cv25519 AE0CC24927B42C2C.*post-quantum subkey is unused'
rsakey info kyber.pub | contains 'status: .*used only with --pq'
exits 0 rsaenc -v --pq -k kyber.pub -i plain -o ours
said 'key: +ky768_cv25519'
we_open ours -k kyber.sec
quietly rsadec -k kyber.sec -i "$FIXTURES/pgp-messages/kyber.gpg" --verify

check "--pq lets no classical recipient in"
for key in v6-25519.pub "$FIXTURES/frozen/rsa.pub"; do
    exits 3 rsaenc --pq -f pgp -k kyber.pub -k "$key" -i plain -o never
    said '(has no|is not) post-quantum'
done
absent never

check "a new key has only a post-quantum subkey"
quietly rsakey generate ed25519 --format pgp6 --pq --pass file:pass -o new.sec
quietly rsakey public new.sec -o new.pub
equal "$(rsakey info new.pub | sed -n 's/^subkey: *//p')" mlkem768_x25519
for mode in seipd2 cfb; do
    quietly rsaenc -k new.pub --mode $mode --sign new.sec --sign-pass file:pass -i plain -o ours
    we_open ours -k new.sec --signer new.pub
done
