#!/usr/bin/env bash
# Keys and certificates that the real gpg made. Set GPG to try another one.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"

printf short >plain
echo sesame >pass
echo wrong >wrong

# we_open FILE OPTIONS...
we_open() {
    sealed=$1
    shift
    quietly rsadec -i "$sealed" "$@" >opened
    same plain opened
}

gpg_opens() {
    exits 0 gpg --passphrase-file pass --status-file status -d "$1" >opened
    same plain opened
}

# goes_to KEY_FILE: the IDs of the keys that we encrypt to.
goes_to() {
    quietly rsaenc -k "$1" -i plain -o ours
    gpg --list-only --status-fd 1 -d ours 2>/dev/null | awk '$2 == "ENC_TO" { print $3 }' | xargs
}

# on DATE ARGUMENTS...: gpg on that day.
on() {
    date=$1
    shift
    exits 0 gpg --faked-system-time "${date}T000000!" --passphrase '' "$@"
}

for key in rsa single elgamal legacy dsa384 cv25519 p256 p384 p521 stub locked; do
    check "$key, both ways"
    gpg_import --passphrase-file pass "$PGP/$key.sec"
    quietly rsaenc -s -k "$PGP/$key.pub" -i plain -o ours
    gpg_opens ours
    exits 0 gpg --passphrase-file pass -es -r "=$key" -u "=$key" --digest-algo sha512 <plain >"$key.gpg"
    we_open "$key.gpg" -k "$PGP/$key.sec" --pass file:pass --signer "$PGP/$key.pub"
done

check "a signing subkey signs beside a stub, and a locked key with --sign-pass"
for key in stub locked; do
    quietly rsaenc -k "$PGP/rsa.pub" --sign "$PGP/$key.sec" --sign-pass file:pass -i plain -o ours
    gpg_opens ours
    grep -q "GOODSIG .* $key" status || fail "$(cat status)"
done

check "keys that cannot do the job say why"
exits 3 rsadec -k "$PGP/locked.sec" --pass file:wrong -i locked.gpg
said 'locked.sec: .*passphrase'
exits 3 no_terminal rsadec -k "$PGP/locked.sec" -i locked.gpg
said '--pass'
exits 3 rsadec -k "$PGP/rsa.pub" -i rsa.gpg
said 'rsa.pub: is a public key'
exits 3 rsadec -k "$PGP/single.sec" -i rsa.gpg
said 'another key.* 4AE23D31A1099184'
exits 3 rsadec -k rsa.gpg -i plain
said 'an OpenPGP message, not a key'
exits 3 rsaenc -k "$PGP/rsa.pub" --sign "$PGP/p256.sec" -i plain -o never
said 'signing with nistp256'
for case in 'signonly:cannot encrypt' 'expired:expired on 2021-01-01' 'revoked:is revoked'; do
    exits 3 rsaenc -k "$PGP/${case%:*}.pub" -i plain -o never
    said "${case%:*}.pub: .*${case#*:}"
done
head -n 8 "$PGP/rsa.pub" >cut.asc
exits 3 rsaenc -k cut.asc -i plain -o never
said 'cut off'
absent never

check "the newest usable subkey is chosen, and not a Brainpool or Kyber one beside it"
equal "$(goes_to "$PGP/rotated.pub")" F1E8F8F4AEF025E6
equal "$(goes_to "$PGP/kyber.pub")" AE0CC24927B42C2C
we_open ours -k "$PGP/kyber.sec"

check "every certificate in a file counts once, binary or as blocks within text"
gpg --export =rsa =stub >two.bin
{
    printf '\357\273\277Our keys:\n\n'
    cat "$PGP/rsa.pub"
    echo and
    cat "$PGP/stub.pub" "$PGP/rsa.sec"
} | sed 's/$/\r/' >two.txt
equal "$(goes_to two.bin | wc -w)" 2
equal "$(goes_to two.txt)" "$(goes_to two.bin)"
cat "$PGP/version5.sec" "$PGP/brainpool.sec" "$PGP/locked.sec" "$PGP/stub.sec" >all.sec
we_open ours -k all.sec
cat "$PGP/rsa.pub" "$PGP/expired.pub" >mixed.asc
exits 3 rsaenc -k mixed.asc -i plain -o never

check "no key in a file is passed over in silence"
gpg --export =stub >binary
openssl pkey -inform DER -in "$FIXTURES/wholesale/test2048.der" -pubout -out pem
sed 's/^/> /' "$PGP/stub.pub" >quoted
for case in 'binary:binary data' 'pem:a PEM block' 'quoted:text before BEGIN'; do
    cat "$PGP/rsa.pub" "${case%:*}" >joined
    exits 3 rsaenc -k joined -i plain -o never
    said "joined: .*${case#*:}"
done

check "a key that makes bad signatures makes no file"
for format in pgp rsa; do
    exits 3 rsaenc -k pem -f $format --sign "$FIXTURES/rsa/1024-composite-p.der" -i plain -o never
    said 'composite-p.der: .*damaged'
done
absent never

check "an expired key still decrypts, and its signatures from before stand"
gpg_import "$PGP/expired.sec"
on 20200301 -es -r =expired -u =expired <plain >old.gpg
we_open old.gpg -k "$PGP/expired.sec" --signer "$PGP/expired.pub"

check "extending a key makes it usable, with a warning in the last 30 days"
key=$(gpg_fingerprint "$PGP/expired.pub")
exits 0 gpg --quick-set-expire "$key" 31d
gpg --export "$key" >later.pub
quietly rsaenc -k later.pub -i plain -o ours
exits 0 gpg -es -r =rsa -u =expired <plain >new.gpg
we_open new.gpg -k "$PGP/rsa.sec" --signer later.pub
exits 1 rsadec -k "$PGP/rsa.sec" --signer "$PGP/expired.pub" -i new.gpg --verify
said 'which expired on 2021-01-01'
exits 0 gpg --quick-set-expire "$key" 29d
gpg -a --export "$key" | cat - "$PGP/expired.pub" >soon.pub
exits 0 rsaenc -k soon.pub -i plain -o ours
said 'soon.pub: warning: .*expires on [0-9]{4}-'

check "a retired key's earlier signatures stand, and a compromised one's do not"
on 20200301 -es -r =rsa -u =cv25519 <plain >old.gpg
for reason in 1 3; do
    printf '%s\n' y "$reason" '' y |
        on 20200601 --no-batch --command-fd 0 -a --gen-revoke =cv25519 >"revocation$reason"
    cat "$PGP/cv25519.pub" "revocation$reason" >"revoked$reason.pub"
    exits 3 rsaenc -k "revoked$reason.pub" -i plain -o never
    exits 1 rsadec -k "$PGP/cv25519.sec" --signer "revoked$reason.pub" -i cv25519.gpg --verify
    said 'is revoked'
done
we_open old.gpg -k "$PGP/rsa.sec" --signer revoked3.pub
exits 1 rsadec -k "$PGP/rsa.sec" --signer revoked1.pub -i old.gpg --verify

check "preferences come from the primary user ID, and not from a revoked one"
key=$(gpg_fingerprint "$PGP/p256.pub")
cipher_for_key() {
    gpg --export "$key" >key.bin
    exits 0 rsaenc -v -k key.bin -i plain -o ours
    said "$1"
}
on 20200201 --quick-set-primary-uid "$key" p256
on 20200301 --default-preference-list 'TWOFISH SHA256' --quick-add-uid "$key" second
cipher_for_key aes256
on 20200401 --quick-set-primary-uid "$key" second
cipher_for_key twofish
on 20200501 --quick-revoke-uid "$key" second
cipher_for_key aes256

check "gpg reads our integers that lack a leading zero"
for key in rsa legacy; do
    "$AIDS/pgp_short" encrypt "$PGP/$key.sec" >ours
    gpg_opens ours
    we_open ours -k "$PGP/$key.sec"
done
for key in rsa cv25519; do
    "$AIDS/pgp_short" sign "$PGP/$key.sec" >signature
    exits 0 gpg --verify signature plain
done

check "and we read gpg's"
for file in "$PGP"/short-*.gpg; do
    key=${file##*-}
    we_open "$file" -k "$PGP/${key%.gpg}.sec" --signer "$PGP/${key%.gpg}.pub"
done
