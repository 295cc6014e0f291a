#!/usr/bin/env bash
# Several keys that are locked differently, and keys on standard input.
. "$(dirname "$0")/lib.sh"

seq 1000 >plain
echo one >pass1
printf 'two\r\n' >pass2
echo three >pass3
cp "$FIXTURES/wholesale/test2048.der" open1
cp "$FIXTURES/wholesale/test4096.der" open2
for n in 1 2; do
    openssl pkey -inform DER -in open$n -aes128 -passout file:pass$n -out locked$n
done

opens() {
    quietly no_terminal rsadec "$@" -i cipher | same - plain
}

for format in '-f rsa' '-f rsa1' '-f pgp' '--mode cfb -a'; do
    check "only the key that is needed must unlock: $format"
    # shellcheck disable=SC2086
    rsaenc -k open2 $format -i plain -o cipher
    opens -k locked1 -k open2
    opens -k locked1 -k locked2 --pass file:pass2
    opens -k open1 -k locked2 --pass file:pass2
    opens -k locked2 -k locked1 --pass file:pass3 --pass file:pass1 --pass file:pass2
    quietly no_terminal rsadec -k locked1 -k open2 < <(cat cipher) | same - plain

    check "a key that is needed and stays locked is named: $format"
    exits 3 no_terminal rsadec -k locked1 -k locked2 --pass file:pass1 -i cipher
    said 'locked2: wrong passphrase'
    exits 3 no_terminal rsadec -k open1 -k locked2 -i cipher
    said 'locked2: a passphrase is needed'
done

check "an rsa1 file that starts like OpenPGP still gets its locked key"
equal "$(rsadec -k open2 -k locked1 --pass file:pass1 -i "$FIXTURES/wholesale/like-pgp.rsaenc")" 1

check "a message to a passphrase, beside a key that stays locked"
rsaenc --symmetric --pass file:pass3 -i plain -o cipher
opens -k locked1 --pass file:pass2 --pass file:pass3

check "encrypting unlocks each key with the passphrase that fits"
quietly rsaenc -k locked1 -k locked2 --pass file:pass2 --pass file:pass1 -i plain -o cipher
opens -k open1

check "where the option sets a passphrase, twice is wrong usage"
exits 2 rsaenc --symmetric --pass file:pass1 --pass file:pass2 -i plain -o refused
said '--pass: is given twice'
exits 2 rsakey generate ed25519 --pass file:pass1 --pass ask -o refused
exits 2 rsakey export -k open1 --uid x --secret --pass file:pass1 --pass file:pass1 -o refused
exits 2 rsarecrypt -k open1 --symmetric --new-pass file:pass1 --new-pass file:pass2 -i cipher -o refused
absent refused

check "a key on standard input is read from where the descriptor stands"
cat pass1 locked1 >both
opens --pass fd:0 -k - <both
opens --pass fd:0 -k /dev/stdin <both

check "and then the data cannot come from there too"
exits 2 rsaenc -k - -o refused <open1
said 'a key and the input cannot come from the same'
exits 2 rsaenc -k /dev/stdin -i /dev/stdin -o refused <open1
exits 2 rsadec -k - <open1
absent refused
