#!/usr/bin/env bash
# Bare keys in every form that people keep them in, made by openssl and ssh-keygen.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
MESSAGE=$FIXTURES/wholesale/test2048-1.rsaenc
PASS=sesame
export PASS
printf 1 >plain

ssl() {
    exits 0 openssl "$@"
}

# is_public FILE [OPTION...]: it gives the preamble that another implementation wrote for KEY.
is_public() {
    quietly no_terminal rsaenc -i plain -o cipher -k "$@"
    cmp -n 16 cipher "$FIXTURES/wholesale/test2048-0.v2" || fail "$1 gave another key"
}

# is_private FILE [OPTION...]
is_private() {
    quietly no_terminal rsadec -i "$MESSAGE" -k "$@" >result
    same result plain
    is_public "$@"
}

# is_locked FILE
is_locked() {
    is_private "$1" --pass env:PASS
    exits 3 rsadec -i "$MESSAGE" -k "$1" --pass env:LC_ALL
    said "^rsadec: $1: wrong passphrase"
}

# is_refused FILE PATTERN
is_refused() {
    exits 3 no_terminal rsaenc -i plain -o refused -k "$1"
    said "^rsaenc: $1: "
    said "$2"
    absent refused
}

check "private keys"
ssl pkey -inform DER -in "$KEY" -out key.pem
ssl rsa -in key.pem -traditional -out pkcs1.pem
ssl rsa -in key.pem -traditional -outform DER -out pkcs1.der
ssl pkcs8 -topk8 -nocrypt -in key.pem -outform DER -out pkcs8.der
for file in key.pem pkcs1.pem pkcs1.der pkcs8.der; do is_private $file; done

check "public keys and certificates"
ssl pkey -in key.pem -pubout -out public.pem
ssl pkey -in key.pem -pubout -outform DER -out public.der
ssl rsa -in key.pem -RSAPublicKey_out -out public1.pem
ssl rsa -in key.pem -RSAPublicKey_out -outform DER -out public1.der
ssl req -x509 -key key.pem -subj /CN=backup -out self.pem
ssl x509 -in self.pem -outform DER -out self.der
ssl x509 -in self.pem -trustout -addtrust emailProtection -out trusted.pem
sed 's/RSA PUBLIC/PUBLIC/' public1.pem >mislabelled.pem
for file in public.pem public.der public1.pem public1.der self.pem self.der trusted.pem \
    mislabelled.pem; do
    is_public $file
    exits 3 rsadec -i "$MESSAGE" -k $file
    said "$file: .*public key, and a private key is needed"
done

check "keys under a passphrase"
lock="-passout env:PASS -in key.pem"
# shellcheck disable=SC2086
{
    ssl pkcs8 -topk8 $lock -out locked.pem
    ssl pkcs8 -topk8 $lock -outform DER -out locked.der
    ssl pkcs8 -topk8 $lock -scrypt -scrypt_N 1024 -out scrypt.pem
    ssl pkcs8 -topk8 $lock -v1 PBE-MD5-DES -provider legacy -provider default -out des.pem
    ssl rsa -traditional -aes128 $lock -out locked1.pem
}
for file in locked.pem locked.der scrypt.pem des.pem locked1.pem; do is_locked $file; done

check "certificate chains"
for name in root middle; do
    ssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out $name.key
done
ssl req -x509 -key root.key -subj /CN=root -out root.pem
ssl req -x509 -key middle.key -subj /CN=middle -CA root.pem -CAkey root.key -out middle.pem
ssl req -x509 -key key.pem -subj /CN=backup -CA middle.pem -CAkey middle.key -out leaf.pem \
    -addext basicConstraints=critical,CA:FALSE
cat leaf.pem middle.pem root.pem >chain.pem
cat root.pem middle.pem leaf.pem >reversed.pem
cat self.pem key.pem >both.pem
cat root.pem key.pem middle.pem >no-leaf.pem
is_public chain.pem
is_public reversed.pem
is_private both.pem
is_private no-leaf.pem

check "a certificate beside a locked key counts only once it is known to be that key's"
ssl req -x509 -key "$FIXTURES/rsa/3072.der" -subj /CN=other -out other.pem
cat locked.pem reversed.pem >locked-chain.pem
cat locked.pem other.pem >locked-other.pem
is_refused locked-other.pem 'passphrase is needed'
said 'put the certificate in a file without'
is_locked locked-chain.pem
is_locked locked-other.pem

check "an authority's certificate alone comes with a warning"
ssl req -x509 -key key.pem -subj /CN=issuer -CA root.pem -CAkey root.key -out issuer.pem
ssl req -x509 -key key.pem -subj /CN=top -addext keyUsage=keyCertSign -out top.pem
for file in issuer.pem top.pem; do
    exits 0 rsaenc -k $file -i plain -o cipher
    said "$file: warning: .*only that authority can decrypt"
done

check "PKCS#12"
bundle() {
    ssl pkcs12 -export -inkey key.pem -in chain.pem "$@"
}
bundle -passout env:PASS -out new.p12
bundle -passout env:PASS -legacy -out old.p12
bundle -passout env:PASS -nomac -out unchecked.p12
bundle -passout pass: -out open.p12
bundle -passout pass: -keypbe NONE -certpbe NONE -out clear.p12
for file in new.p12 old.p12 unchecked.p12; do is_locked $file; done
is_private open.p12
is_private clear.p12

check "files as editors, mail and templates leave them"
for source in key.pem locked1.pem; do
    sed 's/$/\r/' $source >crlf
    tr '\n' '\r' <$source >cr
    { printf '\357\273\277' && cat crlf; } >bom
    printf %s "$(cat $source)" >unended
    { echo 'The key:' && cat $source && echo '----- Regards'; } >letter
    sed 's/^/ \t /; s/$/  /' $source >indented
    sed G $source >spaced
    printf 'KEY="%s"\n' "$(cat $source)" >quoted
    for file in crlf cr bom unended letter indented spaced quoted; do
        is_private $file --pass env:PASS
    done
done
{ printf %s "$(cat root.pem)" && cat key.pem; } >joined
is_private joined

check "a key from a pipe, which cannot carry the input too"
sed '' key.pem | is_public /dev/fd/3 3<&0
sed '' key.pem | is_public -
sed '' key.pem | exits 2 rsaenc -k /dev/stdin -o refused
said 'same pipe'

check "other sizes, exponents, numbers of primes and the type RSA-PSS"
round_trip() {
    rsaenc -s -k "$1" -i "$KEY" | rsadec -s -k "$1" >result
    same result "$KEY"
}
ssl genrsa -3 -primes 3 -out odd.pem 1031
ssl genpkey -algorithm RSA-PSS -pkeyopt rsa_keygen_bits:1024 -pkeyopt rsa_pss_keygen_md:sha256 \
    -out pss.pem
round_trip odd.pem
round_trip pss.pem
ssl pkey -in pss.pem -pubout -out pss-public.pem
exits 0 rsaenc -k pss-public.pem -i plain -o cipher
said 'pss-public.pem: warning: .*1024 bits'
quietly rsadec -s -k pss.pem -i cipher --verify

check "what is refused, by its cause"
is_refused missing.pem 'No such file'
mkdir folder
is_refused folder 'directory'
: >empty
is_refused empty 'is empty'
is_refused /dev/zero 'too large'
awk '{ printf "%s\\n", $0 }' key.pem >json
is_refused json 'literal \\n'
iconv -t UTF-16 key.pem >utf16
is_refused utf16 'UTF-16'
head -n 9 key.pem >cut.pem
is_refused cut.pem 'cut off'
{ sed 3d leaf.pem && cat root.pem; } >torn.pem
is_refused torn.pem 'damaged'
cat public.pem pss-public.pem >two.pem
is_refused two.pem 'several'
cat leaf.pem odd.pem >mismatched.pem
is_refused mismatched.pem 'several'
is_refused root.key 'type is EC, not RSA'
is_refused root.pem 'type is EC, not RSA'
ssl genrsa -out short.pem 768
is_refused short.pem '768 bits'
ssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem
ssl dhparam -in dh.pem -outform DER -out dh.der
is_refused dh.pem 'DH PARAMETERS'
is_refused dh.der 'Diffie-Hellman'
cp pkcs1.der damaged.der
flip_bit damaged.der 100
is_refused damaged.der 'do not fit together'

check "a key of a kind that we know is named, with no hint about its encoding"
is_named() {
    is_refused "$@"
    lacks 'UTF-16|literal' "$WORK/.stderr"
}
printf '\0\0\0\040\1\1\0\2KBXf\0\0\0\0' >keybox
is_named keybox 'gpg --export'
printf 'Created: 20260101T000000\nKey: (protected-private-key (rsa (n #00#)))\n' >agent
is_named agent 'gpg --export-secret-keys'
echo '{"kty":"RSA","n":"AQAB"}' >jwk
is_named jwk 'JSON Web Key'
put_bytes 254 237 254 237 0 0 0 2 >jks
is_named jks 'keytool'
sed '5s/.*/damaged!/' key.pem >damaged.pem
is_named damaged.pem 'is damaged'
noise 3000 >random
is_named random 'not a key'
