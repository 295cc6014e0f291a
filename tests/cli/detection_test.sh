#!/usr/bin/env bash
# How the formats are told apart, and what is said of a file that is in none of them.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
OTHER_KEY=$FIXTURES/wholesale/test4096.der
seq 1 300 >plain

# refused STATUS PATTERN [OPTION...]: standard input gives that error and no output.
refused() {
    status=$1 pattern=$2
    shift 2
    exits "$status" rsadec -k "$KEY" "$@" >result
    said "^rsadec: standard input: .*$pattern"
    equal "$(size_of result)" 0
}

check "each format is found behind another key, and -f accepts no other"
for format in rsa rsa1 pgp; do
    quietly rsaenc -k "$KEY" -f $format -i plain -o $format
    quietly rsadec -k "$FIXTURES/pgp/rsa.sec" -k "$OTHER_KEY" -k "$KEY" -i $format >result
    same result plain
    for wanted in rsa rsa1 pgp; do
        [ $wanted = $format ] || refused 1 "is in the $format format" -f $wanted <$format
    done
done
refused 1 'is in the rsa format' --mode ocb <rsa

check "an rsa1 file may start like an OpenPGP packet"
quietly rsadec -k "$KEY" -i "$FIXTURES/wholesale/like-pgp.rsaenc" >result
equal "$(cat result)" 1
exits 1 rsadec -k "$OTHER_KEY" -i "$FIXTURES/wholesale/like-pgp.rsaenc"
said OpenPGP

check "a file for another key"
for format in rsa pgp; do
    rsaenc -k "$OTHER_KEY" -f $format -i plain -o theirs
    refused 3 'another .*key.* [0-9A-Fa-f]{16}' <theirs
done
refused 3 'rsa1 file for another key' <"$FIXTURES/wholesale/test4096-10000.rsaenc"

check "random bytes may be rsa1, unless -f says otherwise"
for length in 8 255 256 2000000; do
    noise $length $length >random
    refused 3 'rsa1 file for another key, or no encrypted file' <random
done
refused 1 'not in the pgp format' -f pgp <random
refused 1 'not in the rsa format' -f rsa <random
refused 1 'is empty' </dev/null
head -c 7 rsa | refused 1 'cut off'

check "what cannot be ciphertext is not called rsa1"
for format in rsa rsa1 pgp; do
    { head -c 512 /dev/zero && slice $format 512; } >zeroed
    refused 1 'is damaged, .* starts with zeros' <zeroed
done
tr '\0' '\377' <zeroed >erased
refused 1 'starts with bytes of 0xff' <erased
refused 1 'is not an encrypted file' <plain

check "a later version is named"
{ slice rsa 0 7 && put_bytes 3 && slice rsa 8; } >later
refused 1 'unknown wholesale version 3' <later

check "other tools' files are named"
openssl enc -aes-128-cbc -pbkdf2 -k x <plain | refused 1 'an openssl enc file'
openssl enc -aes-128-cbc -pbkdf2 -k x -a <plain | refused 1 'an openssl enc file'
openssl pkey -inform DER -in "$KEY" | refused 1 'a PEM key'
refused 1 'PUBLIC KEY BLOCK, not an encrypted message' <"$FIXTURES/pgp/rsa.pub"
gzip <plain | refused 1 'a gzip file'

check "and so are archives, even of our files"
quietly rsaenc -k "$KEY" -a -i plain -o armored
{ echo 'Here it is:' && cat armored; } >mail
tar -cf mail.tar mail
refused 1 'a tar archive' <mail.tar
zip -q0 mail.zip mail
refused 1 'a ZIP archive' <mail.zip

check "armor may follow a megabyte of text"
{ seq 1 160000 && cat armored; } >late
quietly rsadec -k "$KEY" -i late >result
same result plain

check "armor that was quoted or saved as UTF-16"
sed 's/^/> /' mail | refused 1 'BEGIN line was changed'
{ put_bytes 255 254 && iconv -t UTF-16LE armored; } | refused 1 'BEGIN line was changed'
