#!/usr/bin/env bash
# rsakey, judged by openssl and gpg. Set GPG to try another gpg.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"

umask 022
noise 1000 >plain
echo sesame >pass
echo wrong >wrong

# field NAME RSAKEY_OPTIONS...: its values in rsakey info.
field() {
    name=$1
    shift
    rsakey info "$@" | sed -n "s/^ *$name: *//p" | paste -sd '|'
}

# works_with_gpg USER_ID PUBLIC PRIVATE: encrypting and signing, both ways.
works_with_gpg() {
    quietly rsaenc -f pgp -k "$2" --sign "$3" --sign-pass file:pass -i plain -o ours
    exits 0 gpg --passphrase-file pass --status-file status -d ours >opened
    same plain opened
    grep -q "GOODSIG .* $1" status || fail "$(cat status)"
    exits 0 gpg --passphrase-file pass -es -r "=$1" -u "=$1" <plain >theirs
    quietly rsadec -k "$3" --pass file:pass --signer "$2" -i theirs >opened
    same plain opened
}

check "an RSA key is PKCS #8, 4096 bits, mode 0600, and passes OpenSSL's check"
quietly rsakey generate rsa -o default.pem >out
[ ! -s out ] || fail "it printed $(cat out)"
equal "$(head -n 1 default.pem)" '-----BEGIN PRIVATE KEY-----'
equal "$(stat -c %a default.pem)" 600
equal "$(openssl pkey -in default.pem -noout -text | sed -n 1p)" 'Private-Key: (4096 bit, 2 primes)'
quietly rsakey generate rsa --bits 2048 -j 1 -o rsa.pem
exits 0 openssl pkey -in rsa.pem -check -noout >/dev/null

check "it replaces a file only with --force"
echo precious >old
exits 2 rsakey generate ed25519 -o old
said 'old: already exists'
exits 2 rsakey export -k rsa.pem --uid backup --secret -o old
equal "$(cat old)" precious
quietly rsakey generate ed25519 -o old --force
equal "$(stat -c %a old)" 600
cp rsa.pem kept.pem
exits 2 rsakey public -k rsa.pem -o rsa.pem
exits 2 rsakey export -k rsa.pem --uid backup --secret -o rsa.pem --force
same rsa.pem kept.pem

check "--pass locks a PEM key with 600,000 rounds"
quietly rsakey generate ed25519 --pass file:pass -o locked.pem
openssl asn1parse -in locked.pem | grep -E 'PBKDF2|INTEGER +:0927C0|hmacWithSHA256|aes-256' >found
equal "$(wc -l <found)" 4
openssl pkey -in locked.pem -passin file:pass -pubout >expected
quietly rsakey public -k locked.pem --pass file:pass >got
same expected got
exits 3 rsakey public -k locked.pem --pass file:wrong
: >empty
exits 3 rsakey generate ed25519 --pass file:empty -o never

check "public keeps the form"
quietly rsakey public -k rsa.pem -o rsa.pub
openssl pkey -in rsa.pem -pubout | same - rsa.pub
openssl pkey -in rsa.pem -outform DER -out rsa.der
openssl pkey -in rsa.pem -pubout -outform DER -out expected
rsakey public -k - <rsa.der | same - expected
for key in rsa locked stub kyber; do
    rsakey public -k "$PGP/$key.sec" >got
    rsakey public -k "$PGP/$key.pub" | same - got
    equal "$(head -n 1 got)" '-----BEGIN PGP PUBLIC KEY BLOCK-----'
done

check "export lets gpg encrypt to a PEM key, and with --secret restore"
quietly rsakey export -k rsa.pem --uid backup -o exported.pub
gpg_import exported.pub
equal "$(gpg -K | wc -l)" 0
quietly rsakey export -k rsa.pem --uid backup --secret >exported.sec
equal "$(stat -c %a exported.sec)" 600
gpg_import exported.sec
works_with_gpg backup rsa.pub rsa.pem
works_with_gpg backup exported.pub exported.sec
equal "$(field fingerprint -k rsa.pub)" "$(gpg_fingerprint exported.pub)"
equal "$(field created -k exported.pub)" 2000-01-01
exits 3 rsakey export -k rsa.pub --uid backup
said 'rsa.pub: is a public key'
exits 3 rsakey export -k exported.sec --uid backup
said 'OpenPGP key already'

check "the fingerprint of a bare key never changes"
equal "$(field fingerprint -k "$FIXTURES/wholesale/test2048.der")" \
    B23DB64200488961D3A2F6EF01552B672E5F7933

check "a locked key is exported locked"
quietly rsakey export -k locked.pem --pass file:pass --uid signing --secret -o signing.sec
equal "$(field private -k signing.sec)" 'yes, locked'
gpg_import --passphrase-file pass signing.sec
exits 0 gpg --passphrase-file pass -es -r =backup -u =signing <plain >theirs
quietly rsadec -k rsa.pem --signer signing.sec -i theirs --verify
exits 3 rsaenc -k signing.sec -i plain -o never

check "an Ed25519 secret with leading zeros survives the export"
{
    put_bytes 48 46 2 1 0 48 5 6 3 43 101 112 4 34 4 32 0 0
    noise 30
} >zeros.der
quietly rsakey export -k zeros.der --uid zeros --secret -o zeros.sec
gpg_import zeros.sec
exits 0 gpg -es -r =backup -u =zeros <plain >theirs
quietly rsadec -k rsa.pem --signer zeros.der -i theirs --verify
quietly rsaenc -k rsa.pub --sign zeros.sec -i plain -o ours
quietly rsadec -k rsa.pem --signer zeros.der -i ours --verify

check "more than two primes: a warning, no secret export, and still our own OpenPGP"
exits 0 rsakey generate rsa --bits 2048 --primes 3 -o three.pem
said 'warning: gpg cannot use'
equal "$(field primes -k three.pem)" 3
exits 3 rsakey export -k three.pem --uid three --secret -o never
said '3 primes'
rsakey export -k three.pem --uid three | gpg_import
gpg -e -r =three <plain | quietly rsadec -k three.pem >opened
same opened plain
exits 0 rsakey generate rsa --bits 1024 -o weak.pem
said 'warning: .*weak'

for kind in 'rsa --bits 2048 --format pgp' 'ed25519 --format pgp --pass file:pass' elgamal; do
    name=${kind%% *}
    check "gpg and we both use a new OpenPGP key: $kind"
    # shellcheck disable=SC2086
    quietly rsakey generate $kind --uid "$name" -o "$name.asc"
    equal "$(stat -c %a "$name.asc")" 600
    quietly rsakey public -k "$name.asc" -o "$name.cert"
    gpg_import --passphrase-file pass "$name.asc"
    works_with_gpg "$name" "$name.cert" "$name.asc"
done
equal "$(field subkey -k ed25519.cert) $(field subkey -k elgamal.cert)" 'cv25519 elg3072'
gpg --list-packets ed25519.asc | grep -c 'protect count: 65011712' >found
equal "$(cat found)" 2

check "ElGamal secrets are as long as the prime"
bits=$(gpg --list-packets elgamal.asc | sed -n 's/.*skey\[3\]: \[\([0-9]*\) bits.*/\1/p')
[ "$bits" -gt 3030 ] || fail "$bits bits"

check "ElGamal takes its group by name, from a parameter file and from another key"
# prime_of KEY: p in hexadecimal.
prime_of() {
    gpg --verbose --list-packets "$1" 2>/dev/null | sed -n 's/.*pkey\[0\]: //p' | tail -n 1
}
openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out ffdhe.pem
p=$(openssl asn1parse -in ffdhe.pem | sed -n '2s/.*://p')
echo "$p" >p.hex
quietly rsakey generate elgamal --group ffdhe2048 --uid named -o named.asc
for params in ffdhe.pem p.hex named.asc; do
    quietly rsakey generate elgamal --params "$params" --uid reused -o reused.asc --force
    equal "$(prime_of reused.asc)" "$p"
done
rsaenc -k reused.asc -i plain | quietly rsadec -k reused.asc | same - plain
exits 0 rsakey generate elgamal --bits 2500 --uid rounded -o rounded.asc
said 'using modp3072'

check "and only a safe prime of 2048 bits or more"
echo "${p%?}D" >composite.hex
for case in "1:composite.hex:safe prime" "1:$PGP/elgamal.pub:safe prime" "1:plain:" \
    "1:$PGP/legacy.pub:2048 bits" "3:$PGP/rsa.pub:no ElGamal key" "4:missing:missing"; do
    params=${case#*:}
    exits "${case%%:*}" rsakey generate elgamal --params "${params%:*}" --uid x -o never
    said "${case##*:}"
done

check "info"
equal "$(field SHA-256 -k rsa.pem)" "$(sha256sum <expected | cut -d ' ' -f 1)"
equal "$(field key -k rsa.pem) $(field private -k rsa.pub)" 'rsa2048 no, public key only'
equal "$(field private -k "$PGP/stub.sec")" 'no, kept elsewhere|yes|yes'
equal "$(field uses -k "$PGP/stub.pub")" 'certify|sign|encrypt'
equal "$(field expires -k "$PGP/rotated.pub")" 'never|never|never|2021-01-01|never|never'
equal "$(field status -k "$PGP/rotated.pub")" \
    'valid|valid|valid, chosen to encrypt|expired|revoked|valid'
equal "$(field fingerprint -k "$PGP/rotated.pub")" "$(gpg --with-colons --show-keys \
    "$PGP/rotated.pub" | awk -F: '$1 == "fpr" { print $10 }' | paste -sd '|')"
quietly rsakey export -k rsa.pem --uid "$(printf 'a\033[2J\nkey: b')" -o odd.pub
equal "$(field 'user ID' -k odd.pub | tr A-F a-f)" 'a\x1b[2J\x0akey: b'

check "wrong usage"
for words in '' sign generate 'generate dsa -o never' 'generate rsa' 'generate rsa rsa -o never' \
    'generate rsa --bits 512 -o never' 'generate rsa --primes 5 -o never' \
    'generate rsa --bits 2048 --primes 4 -o never' \
    'generate rsa --primes 3 --format pgp --uid x -o never' 'generate rsa --format pgp -o never' \
    'generate rsa --uid x -o never' 'generate ed25519 --bits 2048 -o never' \
    'generate elgamal -o never' 'generate elgamal --format pem --uid x -o never' \
    'generate elgamal --bits 1536 --uid x -o never' 'generate elgamal --bits 9000 --uid x -o never' \
    'generate elgamal --group modp1536 --uid x -o never' \
    'generate elgamal --group none --uid x -o never' \
    'generate elgamal --bits 2048 --group modp2048 --uid x -o never' \
    public 'info rsa.pem rsa.pem' 'info -k rsa.pem rsa.pem' 'public -k rsa.pem --secret' \
    'export -k rsa.pem' 'info -k rsa.pem -o never'; do
    # shellcheck disable=SC2086
    exits 2 rsakey $words
done
exits 2 rsakey export -k rsa.pem --uid "$(printf %02049d 0)"
absent never
equal "$(rsakey info rsa.pem)" "$(rsakey info -k rsa.pem)"
rsakey generate --help | contains '^Examples'
