#!/usr/bin/env bash
# Private RSA keys in which some numbers are wrong, though enough are right to derive the others.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

openssl rsa -inform DER -in "$FIXTURES/wholesale/test2048.der" -traditional -out key.pem 2>/dev/null
openssl asn1parse -in key.pem | sed -n 's/.*INTEGER *:/0x/p' | paste -s >numbers
read -r _ n e d p q dp dq qinv <numbers
seq 3000 >plain
rsaenc -k key.pem -f rsa -i plain -o wholesale
rsaenc -k key.pem -f pgp -i plain -o message

# key_of N E D P Q DP DQ QINV: writes odd.der.
key_of() {
    local field=0 integer
    printf 'asn1=SEQUENCE:s\n[s]\n' >config
    for integer in 0 "$@"; do
        echo "f$((field += 1))=INTEGER:$integer" >>config
    done
    openssl asn1parse -genconf config -noout -out odd.der
}

works() {
    key_of "$@"
    for file in wholesale message; do
        quietly rsadec -k odd.der -i $file -o result
        same result plain
    done
    quietly rsaenc -k odd.der -f pgp --sign odd.der -i plain -o signed
    quietly rsadec -k key.pem --signer key.pem -i signed -o result
    same result plain
}

is_damaged() {
    key_of "$@"
    exits 3 rsaenc -k odd.der -i plain -o never
    said "do not fit together"
}

check "primes that were swapped, with and without their exponents"
works "$n" "$e" "$d" "$q" "$p" "$dq" "$dp" "$qinv"
works "$n" "$e" "$d" "$q" "$p" "$dp" "$dq" "$qinv"

check "exponents and a coefficient that are wrong, too long or zero"
works "$n" "$e" "$d" "$p" "$q" "$dq" "$dp" "$qinv"
works "$n" "$e" "$d" "$p" "$q" "$d" "$d" "$n"
works "$n" "$e" "$d" "$p" "$q" 0 0 0

check "one wrong prime, or a wrong d"
works "$n" "$e" "$d" "$dp" "$q" "$dp" "$dq" "$qinv"
works "$n" "$e" "$d" "$p" 0 "$dp" "$dq" "$qinv"
works "$n" "$e" "$dp" "$p" "$q" "$dp" "$dq" "$qinv"

check "a public half that nothing confirms is refused"
is_damaged "$n" 65539 "$d" "$p" "$q" "$dp" "$dq" "$qinv"
is_damaged "${n}1" "$e" "$d" "$p" "$q" "$dp" "$dq" "$qinv"
is_damaged "$n" "$e" "$dp" "$p" "$q" "$dq" "$dq" "$qinv"
is_damaged "$n" "$e" "$d" "$dp" "$dq" "$dp" "$dq" "$qinv"
