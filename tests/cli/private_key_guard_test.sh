#!/usr/bin/env bash
# Ciphertext, public keys and parameters never replace a private key, and do replace anything else.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
seq 100 >plain
mkdir private other

check "samples"
openssl pkey -inform DER -in "$FIXTURES/wholesale/test4096.der" -out key.pem
openssl req -x509 -key key.pem -subj /CN=test -out other/certificate
openssl pkey -in key.pem -pubout -out other/public
openssl pkey -in key.pem -pubout -outform DER -out other/public.der
openssl x509 -in other/certificate -outform DER -out other/certificate.der
cp "$FIXTURES/pgp/rsa.pub" other/pgp
for format in rsa rsa1 pgp; do
    rsaenc -k "$KEY" -f $format -i key.pem -o other/encrypted.$format
done
rsaenc -k "$KEY" -a -i key.pem -o other/encrypted.armored
printf 'age-encryption.org/v1\n-> scrypt c2FsdA 18\n' >other/age-encrypted
echo 'The private key is in the safe.' >other/note
touch other/empty

cat other/certificate key.pem >private/after-certificate
{ seq 20000 && cat key.pem; } >private/after-text
sed 's/^/> /' key.pem >private/quoted
sed 's/PRIVATE KEY/PUBLIC KEY/' key.pem >private/mislabelled
head -n 20 key.pem >private/cut-off
awk '{ printf "%s\\n", $0 }' key.pem >private/json
iconv -t UTF-16 key.pem >private/utf16
cp "$FIXTURES/wholesale/test4096.der" private/der
openssl pkcs8 -topk8 -in key.pem -outform DER -passout pass:x -out private/locked.der
openssl pkcs12 -export -inkey key.pem -in other/certificate -passout pass:x -out private/pkcs12
openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -outform DER -out private/ec.der
ssh-keygen -q -t ed25519 -N '' -f private/openssh
mv private/openssh.pub other/
printf '# created: today\r\nAGE-SECRET-KEY-1%058d\r\n' 0 >private/age
iconv -t UTF-16 private/age >private/age-utf16
printf '{"kty": "RSA", "n": "AQAB", "d": "AQAB"}' >private/jwk
rsakey export -k key.pem --uid test --secret -o private/pgp.asc
sed '1,/^$/d; /^[=-]/d' private/pgp.asc | base64 -d >private/pgp
cat other/pgp private/pgp.asc >private/pgp-after-public

for sample in private/*; do
    check "$sample is kept"
    cp "$sample" target
    exits 2 rsaenc -k "$KEY" -f pgp -o target -- touch ran
    said 'target: holds a private key'
    absent ran
    same target "$sample"
done

check "by every program, and behind a link"
cp private/pkcs12 target
ln -s target link
exits 2 rsaenc -k "$KEY" -i plain -o link
exits 2 rsakey public -k "$KEY" -o target
exits 2 safeprime --group ffdhe2048 -o target
exits 2 rsarecrypt -k "$KEY" -r "$KEY" -i other/encrypted.pgp -o target
said 'target: holds a private key'
same target private/pkcs12

check "rsadec may deploy a key over one that it does not use"
quietly rsadec -k "$KEY" -i other/encrypted.pgp -o target
same target key.pem

for sample in other/*; do
    check "$sample is replaced"
    quietly rsaenc -k "$KEY" -i plain -o "$sample"
    rsadec -k "$KEY" -i "$sample" | same - plain
done

check "random bytes that start like a secret key packet or like DER are replaced"
for start in '149 0 40 4' '197 40 4' '199 192 0 6' '48 130 0 252'; do
    # shellcheck disable=SC2086
    { put_bytes $start && noise 1020; } >target
    quietly rsaenc -k "$KEY" -f rsa1 -i plain -o target
done
