#!/usr/bin/env bash
# age's post-quantum keys and its two types for hardware, against age 1.3.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/age_lib.sh"
FROZEN=$FIXTURES/frozen

new_identity id
noise 70000 >plain

check "--pq refuses every recipient that is not post-quantum"
for key in id.pub "$FIXTURES/wholesale/test2048.der"; do
    exits 3 rsaenc --pq -k "$key" -i plain -o new
    said 'not post-quantum'
done
absent new

if ! has_mlkem; then
    check "without ML-KEM such a key is exit 4 with the reason, and other keys still work"
    rsaenc -V | contains '^post-quantum keys: no .*OpenSSL 3.5'
    exits 4 rsaenc -k "$FROZEN/age-pq.pub" -i plain -o new
    said 'need ML-KEM-768, which this OpenSSL \(3\.[0-4]\..*\) lacks'
    exits 4 rsadec -k "$FROZEN/age-pq.sec" -i "$FROZEN/age-pq.200.age" -o new
    said 'install.md'
    exits 4 rsakey generate age --pq -o new
    absent new
    cat "$FROZEN/age-pq.sec" id >both
    age -R id.pub plain | quietly rsadec -k both | same - plain
fi

needs_mlkem
check "ML-KEM itself"
exits 0 "$AIDS/key_agreement_test" >/dev/null

needs_age_1_3
check "mlkem768x25519, with age's keys and with ours"
new_identity pq -pq
quietly rsakey public -k pq | same - pq.pub
quietly rsakey generate age --pq -o made
age-keygen -y made >made.pub
cat pq.pub made.pub >both
for length in 0 65535 65536 65537; do
    head -c $length plain >part
    interoperates both pq part
done
interoperates both made plain -a
quietly rsaenc --pq -k "$(cat pq.pub)" -k made -i plain -o sealed
age -d -i made sealed | same - plain
quietly rsakey info -k made | contains 'security: +post-quantum'
exits 3 rsadec -k "$FROZEN/age-pq.sec" -k id -i sealed
said 'for another key \(mlkem768x25519\)'

check "post-quantum and classical recipients are not mixed"
exits 3 rsaenc -k pq.pub -k id.pub -i plain
said 'id.pub: .*cannot be mixed'
exits 3 rsaenc --pq -k pq.pub -k id.pub -i plain
said 'id.pub: .*not post-quantum'

check "p256tag and mlkem768p256tag, which a plugin opens whether age or we wrote them"
use_plugin token
export PLUGIN_TOKEN=$WORK
openssl genpkey -algorithm EC -pkeyopt group:P-256 -out p256.pem
openssl genpkey -algorithm ML-KEM-768 -out mlkem.pem

# public_hex SIZE KEY [OPTION...]
public_hex() {
    openssl pkey -pubout -outform der -in "${@:2}" | tail -c "$1" | od -An -v -tx1 | tr -d ' \n'
}
age-plugin-token --encode AGE-PLUGIN-TOKEN- 00 >token
age-plugin-token --encode age1tag "$(public_hex 33 p256.pem -ec_conv_form compressed)" >tag.pub
age-plugin-token --encode age1tagpq "$(public_hex 1184 mlkem.pem)$(public_hex 65 p256.pem)" \
    >tagpq.pub
interoperates tag.pub token plain
interoperates tagpq.pub token plain
quietly rsaenc --pq -k tagpq.pub -k pq.pub -i plain -o sealed
exits 3 rsaenc --pq -k tag.pub -i plain
exits 3 rsaenc -k "$(age-plugin-token --encode age1tag "02$(printf %064d 1)")" -i plain
said 'no usable point of P-256'
