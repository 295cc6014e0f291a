#!/usr/bin/env bash
# Messages that RFC 9580 allows and gpg does not write. See tests/fixtures/pgp-messages/rfc/README.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES"/pgp-messages/rfc/* .
printf 'one\ntwo\n' >plain

# opens FILE OPTIONS...
opens() {
    quietly rsadec -k k.sec -i "$@" -o opened
    same plain opened
}

check "ignorable packets are skipped, also by detection"
for name in marker_end pad_front unk_front unk_mid unk_inside unk_end pkesk_v9_first; do
    opens $name.msg
done

check "filler may follow a compressed stream"
opens zip_trailing.msg
quietly rsadec -k k.sec -i sq_pad.msg -o opened
same sq.plain opened

check "a text signature is over CRLF line ends"
for name in text_crlf sqop_text text_lf_u text_lf_b; do
    opens $name.msg --signer k.pub
done

check "a wrong armor checksum is a warning, in a message and in a key"
exits 0 rsadec -k k.sec -i crc_wrong.msg -o opened
said 'checksum of the ASCII armor'
same plain opened
sed 's/^=.*/=AAAA/' "$FIXTURES/pgp/cv25519.pub" >wrong.asc
exits 0 rsaenc -k wrong.asc -i plain -o sealed
said 'wrong.asc.*checksum of the ASCII armor'

check "a signature for named recipients fails in a message that is for a passphrase alone"
opens recip_other_sym.msg --pass file:pw
exits 1 rsadec --pass file:pw --signer k.pub --verify -i recip_other_sym.msg
said 'another recipient'
quietly rsaenc -k k.pub --symmetric --pass file:pw --sign k.sec -i plain -o sealed
quietly rsadec --pass file:pw --signer k.pub --verify -i sealed

check "AES-128 is tacitly in every list of ciphers"
for name in only_3des no_cipher_prefs; do
    exits 0 rsaenc -v -k $name.pub -i plain -o sealed
    said 'pgp \(aes128'
done

check "in FIPS mode a damaged session key looks like damaged data"
quietly rsaenc -k k.pub --mode cfb -i plain -o sealed
for offset in $(seq 55 74); do
    cp sealed damaged
    flip_bit damaged "$offset"
    exits 1 env LIBGCRYPT_FORCE_FIPS_MODE=1 rsadec -k k.sec --verify -i damaged
    said 'integrity check'
done
