#!/usr/bin/env bash
# safeprime --check, on files from OpenSSL and OpenSSH and on numbers that fool weaker tests.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# says STATUS FILE PATTERN [COUNT]: that many lines of the report match.
says() {
    exits "$1" safeprime --check "$2" >report
    [ "$(grep -Ec -- "$3" report)" -eq "${4:-1}" ] || fail "$2: no '$3' in: $(cat report)"
}

# refuses FILE PATTERN
refuses() {
    exits 1 safeprime --check "$1" >report
    said "$2"
    same report /dev/null
}

# sequence INTEGER...: DER, in the file der.
sequence() {
    printf 'asn1=SEQUENCE:s\n[s]\n' >config
    field=0
    for integer in "$@"; do
        echo "f$((field += 1))=INTEGER:$integer" >>config
    done
    openssl asn1parse -genconf config -noout -out der
}

# integer FILE N: of a PEM file.
integer() {
    openssl asn1parse -in "$1" | sed -n "$(($2 + 1))s/.*:/0x/p"
}

check "named groups are known without a test"
for name in modp8192 ffdhe8192 ffdhe2048; do
    safeprime --group $name >named.pem
    quietly safeprime --check - <named.pem >report
    grep -q "^standard input:1: DH parameters, .* bits: good: safe prime.*$name" report || fail "$name"
done
openssl genpkey -genparam -algorithm DHX -pkeyopt group:ffdhe2048 -out named-x942.pem
says 0 named-x942.pem "X9.42 DH parameters, 2048 bits: good: safe prime.*ffdhe2048"

check "OpenSSL's parameters are good in each form, as PEM and DER"
openssl dhparam -5 -out dh.pem 512 2>/dev/null
openssl genpkey -genparam -algorithm DHX -pkeyopt dh_rfc5114:1 -out x942.pem
openssl genpkey -genparam -algorithm DSA -pkeyopt pbits:1024 -out dsa.pem 2>/dev/null
for form in "dh:DH parameters, 512 bits: good: safe" "x942:X9.42.* subgroup of 160 bits" \
    "dsa:DSA parameters, 1024 bits: good"; do
    says 0 "${form%%:*}.pem" "${form#*:}"
    said "warning: parameters of .* bits are weak"
    openssl asn1parse -in "${form%%:*}.pem" -noout -out der
    says 0 der "^der: ${form#*:}"
done
sequence "$(integer dh.pem 1)" 2 225
says 0 der "DH parameters, 512 bits: good"

check "files as people keep them"
safeprime -s 512 -n 2 -f moduli --seed 1 -o moduli
openssl req -x509 -newkey ed25519 -nodes -subj /CN=server -keyout key.pem -out cert.pem 2>/dev/null
{
    printf '\357\273\277# for the server\n\n'
    cat cert.pem key.pem
    openssl dhparam -in dh.pem -text
    sed 's/^/    /' x942.pem
    cat moduli
} | sed 's/$/\r/' >bundle
says 0 bundle ": good: " 4
printf '%s%sDH="%s"' "$(cat dh.pem)" "$(cat x942.pem)" "$(cat dh.pem)" >joined
says 0 joined ": good: " 3
grep -q '^joined:4: X9.42' report || fail "$(cat report)"
{
    printf '\357\273\277# Time Type Tests Tries Size Generator Modulus\n\n'
    tr 'A-F ' 'a-f\t' <moduli
    printf ' 0xed89ad852cd83307 # comment\n17116402646292902663\n5\n7\n\n11'
} | sed 's/$/\r/' >list
says 0 list "^list:[0-9]+: .*: good: safe prime$" 7
grep -q '^list:10: decimal number, 4 bits' report || fail "$(cat report)"

check "a hexadecimal number without a letter is known by its neighbours"
printf '8000000000002697\nED89AD852CD83307\n' >list
says 0 list "hexadecimal number, 64 bits: good" 2

check "ssh's generators of full order are good"
awk '{ $6 = 5; print; $6 = 7; print; $6 = "B"; print }' moduli >list
says 0 list "moduli line, 512 bits: good" 6

check "Carmichael numbers and strong pseudoprimes to small bases are not prime"
printf '%s\n' 0 1 4 9 561 41041 2047 3215031751 3825123056546413051 318665857834031151167461 \
    3317044064679887385961981 >list
says 1 list "BAD: p is not prime" 11
said "list: 11 of 11 failed"

check "nor is a prime safe that has one of them, or another composite, for q"
printf '%s\n' 2 3 13 1123 301703 24358367891267 170141183460469231731687303715884105727 23 >list
says 1 list "BAD: p is prime, but not a safe prime" 7
said "7 of 8 failed"

check "a composite is no safe prime, even if (p - 1) / 2 is prime"
# The last is 2 (2^127 + 45) + 1.
printf '%s\n' 35 95 119 340282366920938463463374607431768211547 >list
says 1 list "BAD: p is not prime" 4

check "each flaw of a group is named"
p=$(integer x942.pem 1) g=$(integer x942.pem 2) q=$(integer x942.pem 3)
flawed() {
    pattern=$1
    shift
    sequence "$@"
    says 1 der "BAD: $pattern"
}
flawed "p is prime, but not a safe" "$p" "$g"
flawed "g does not have order q" "$p" 2 "$q"
flawed "q does not divide" "$p" "$g" "${q}1"
flawed "g is not between" "$p" 1 "$q"
flawed "g is not between" 23 22
flawed "g is not between" 0 0
flawed "q is not prime" "$p" "$g" "$(echo "$p" | sed 's/1$/0/')"
flawed "q has fewer than 160 bits" 917519 16384 65537

check "a length for private values must be beyond guessing, and within p"
safeprime --group ffdhe2048 >named.pem
p=$(integer named.pem 1)
flawed "its private values would be short" "$p" 2 8
flawed "its private values would be short" "$p" 2 159
flawed "its private values would be short" "$(integer dh.pem 1)" 2 111
flawed "its private values would be longer" "$p" 2 2049
for bits in 0 160 2047; do
    sequence "$p" 2 $bits
    says 0 der "good: safe prime"
done

check "and each flaw of a moduli line"
awk 'NR == 1 { for (i = 2; i <= 6; i++) { was = $i; $i = i == 3 ? 7 : i == 4 ? 0 : 1; print; $i = was } }' \
    moduli >list
says 1 list "BAD: (its type|it is marked|its size|g is not)" 5

check "what cannot be read is refused with its cause, before any test"
: >empty
refuses empty "holds no parameters"
refuses cert.pem "'CERTIFICATE', but no parameters"
openssl x509 -in cert.pem -outform DER -out der
refuses der "not DH or DSA parameters"
{ cat dh.pem && head -n 3 x942.pem; } >list
refuses list "line 5: the PEM block 'X9.42 DH PARAMETERS' is cut off"
{ cat dh.pem && sed 1d dh.pem; } >list
refuses list "line 7: a PEM block ends that did not begin"
sed '2s/.$/!/' dh.pem >list
refuses list "damaged"
sed 2d dh.pem >list
refuses list "damaged"
printf '23\n\n-23\n' >list
refuses list "line 3: neither a number nor"
sequence -23 2
refuses der "negative"
printf '\377\3762\0003\000' >list
refuses list "UTF-16"
exits 4 safeprime --check missing

check "and so are absurd sizes"
printf '0x1%04096d\n' 1 >list
refuses list "more than 16384 bits"
sequence "$(cat list)" 2
refuses der "more than 16384 bits"
head -c 2000000 /dev/zero | tr '\0' 7 >list
refuses list "more than 16384 bits"
refuses /dev/zero "larger than 16 MiB"
