#!/usr/bin/env bash
# RFC 9580's version 2 data and LibrePGP's EAX. tests/interop tries them on the other programs.
. "$(dirname "$0")/lib.sh"
PGP=$FIXTURES/pgp
AEAD=$FIXTURES/pgp-aead
V6=$FIXTURES/pgp-modern/v6-25519
seq 200 >plain
echo sesame >pass
echo wrong >wrong
echo >empty

check "other programs' messages open with a key and with a passphrase"
for name in seipd2-ocb seipd2-gcm seipd2-eax eax; do
    exits 0 rsadec -v -k "$PGP/cv25519.sec" -i "$AEAD/$name.gpg" | same - plain
    said "aes[0-9]+, ${name%-ocb}\)"
    quietly rsadecmt --pass file:empty --pass file:wrong --pass file:pass -i "$AEAD/$name.gpg" |
        same - plain
    exits 3 rsadec --pass file:wrong --verify -i "$AEAD/$name.gpg"
    said 'wrong passphrase'
    exits 1 rsadec --mode ocb --pass file:pass --verify -i "$AEAD/$name.gpg"
    said 'only OCB is accepted'
done

check "--mode seipd2 accepts version 2 data in any AEAD mode, and nothing else"
for name in seipd2-ocb seipd2-gcm seipd2-eax; do
    quietly rsadec --mode seipd2 --pass file:pass --verify -i "$AEAD/$name.gpg"
done
for mode in ocb cfb; do
    quietly rsaenc -k "$PGP/cv25519.pub" --mode $mode -i plain -o sealed
    exits 1 rsadec --mode seipd2 -k "$PGP/cv25519.sec" --verify -i sealed
    said 'only SEIPD2 is accepted'
done

# writes METHOD OPTION...: and the version 6 key or the version 4 one opens it.
writes() {
    exits 0 rsaenc -v "${@:2}" -i plain -o sealed
    said "pgp \($1\)"
    quietly rsadec -k "$V6.sec" -k "$PGP/ocb.sec" --pass file:pass -i sealed | same - plain
}

check "it is the default only where a key is version 6 and all recipients accept it"
writes 'aes256, seipd2' -k "$V6.pub"
writes 'aes256, seipd2' -k "$V6.pub" --symmetric --pass file:pass
writes 'aes256, cfb' -k "$V6.pub" -k "$PGP/ocb.pub"
writes 'aes256, cfb' -k "$V6.pub" -k "$PGP/elgamal.pub"
writes 'aes256, ocb' -k "$PGP/ocb.pub"
writes 'aes256, ocb' --symmetric --pass file:pass
writes 'aes256, cfb' -k "$V6.pub" --mode cfb
writes 'aes256, seipd2' -k "$PGP/ocb.pub" --mode seipd2
writes 'twofish, seipd2 \+ aes128, seipd2' -k "$V6.pub" --cipher twofish,aes128

check "what cannot go with it is refused"
exits 2 rsaenc -k "$V6.pub" --mode seipd2 --cipher cast5 -i plain -o refused
said '128-bit block'
exits 2 rsaenc -k "$PGP/elgamal.pub" --mode seipd2 -i plain -o refused
absent refused

check "a passphrase goes through Argon2id with 3 passes, 4 lanes and 64 MiB"
writes 'aes256, seipd2' --symmetric --pass file:pass --mode seipd2
equal "$(slice sealed 2 6 | od -An -tx1)" ' 06 26 09 02 14 04'
equal "$(slice sealed 24 3 | od -An -tx1)" ' 03 04 10'

check "armor has no checksum for version 2 data or a version 6 key, and keeps it for the others"
writes 'aes256, seipd2' -k "$V6.pub" -a
lacks '^=....$' sealed
writes 'aes256, cfb' -k "$V6.pub" -a --mode cfb
contains '^=....$' sealed
quietly rsakey public -k "$V6.sec" | lacks '^=....$'
quietly rsakey public -k "$PGP/ocb.sec" | contains '^=....$'

check "ranges and salvage work on it"
noise 1000000 >long
quietly rsaenc -k "$V6.pub" -i long -o sealed
slice long 700001 5000 >wanted
quietly rsadec -k "$V6.sec" --range 700001:5000 -i sealed | same - wanted
quietly rsadec -k "$PGP/cv25519.sec" --range 300:100 -i "$AEAD/seipd2-gcm.gpg" |
    same - <(slice plain 300 100)
flip_bit sealed 300000
exits 7 rsadec -k "$V6.sec" --salvage -i sealed -o salvaged
same <(slice salvaged 400000) <(slice long 400000)
