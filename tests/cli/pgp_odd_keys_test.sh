#!/usr/bin/env bash
# Certificates and signatures that are rare or break a rule of RFC 9580.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"

cp "$FIXTURES"/pgp-odd/* .
printf short >plain
echo sesame >pass
echo password >other

# goes_to KEY_FILE ID...: we encrypt to just these keys.
goes_to() {
    quietly rsaenc -k "$1" -i plain -o ours
    shift
    gpg --list-only --status-fd 1 -d ours >status 2>/dev/null || [ -s status ]
    equal "$(awk '$2 == "ENC_TO" { print $3 }' status | xargs)" "$*"
}

# refused KEY_FILE PATTERN
refused() {
    exits 3 rsaenc -k "$1" -i plain -o never
    said "$2"
    absent never
}

# we_open FILE OPTIONS...
we_open() {
    sealed=$1
    shift
    quietly rsadec -i "$sealed" "$@" >opened
    same plain opened
}

check "odd but valid certificates are used, and a subkey from the future is not"
for key in crit_revkey future_subkey marker_before_bind marker_front ripemd_extra \
    second_uid_sigexpired; do
    goes_to $key.pub 820068E143D045EF
done
rsakey info -k future_subkey.pub >listing
grep -q 'dated in the future' listing || fail "$(cat listing)"
refused exp_primary_uid.pub 'expired on 2023-11-15'
refused subrev_marker.pub 'is revoked'

check "version 3 signatures bind, revoke and sign"
goes_to v3-binding.pub A7982A2E7BB4706C
goes_to v3-binding-noflags.pub A7982A2E7BB4706C
refused v3-revoked.pub 'is revoked'
quietly rsadec -k me.sec --signer signer.pub -i v3-signed.gpg >opened
equal "$(tail -n 1 opened)" 2,20

check "a revocation counts before its key, behind another key and under any armor"
gpg_import "$PGP/cv25519.sec"
printf '%s\n' y 1 '' y | exits 0 gpg --no-batch --command-fd 0 -a --gen-revoke =cv25519 >revocation
sed 's/PUBLIC KEY BLOCK/SIGNATURE/' revocation >as-signature
cat revocation "$PGP/cv25519.pub" >before
cat "$PGP/cv25519.pub" "$PGP/rsa.pub" revocation >behind
cat "$PGP/cv25519.pub" as-signature >armored
for key in before behind armored; do
    refused $key '\(cv25519\) is revoked'
    quietly rsakey public -k $key -o public
    refused public '\(cv25519\) is revoked'
done
refused revocation 'is an OpenPGP signature, not a key'

check "--signer warns of a revocation that it cannot check, once and in either format"
gpg_import "$PGP/rsa.sec"
printf '%s\n' addrevoker =rsa y save | exits 0 gpg --no-batch --command-fd 0 --edit-key =cv25519
printf '%s\n' y 1 '' y | exits 0 gpg --no-batch --command-fd 0 --desig-revoke =cv25519 >designated
for format in pgp rsa; do
    rsaenc -f $format -k "$FIXTURES/frozen/rsa.pub" --sign "$PGP/cv25519.sec" -i plain -o ours
    read=(rsadec -k "$FIXTURES/frozen/rsa.sec" -i ours --signer designated)
    "${read[@]}" 2>warnings | same - plain
    equal "$(grep -c 'designated: warning: .*cv25519.* may be revoked' warnings)" 1
    exits 1 "${read[@]}" --signer "$PGP/rsa.pub"
    said 'is revoked'
done

check "a signature is not older than its key, and Ed25519 needs a hash of 256 bits"
exits 1 rsadec -k k.sec --signer k.pub --verify -i before_key.msg
said 'made later'
exits 1 rsadec -k k.sec --signer k.pub --verify -i sha224.msg
said 'hash is too short'
quietly rsaenc -k k.pub --sign sha224pref.sec -i plain -o ours
we_open ours -k k.sec --signer sha224pref.sec

check "version 1.0 used SHA-224 where the signer's certificate asked for it, and that still counts"
we_open sha224-released.msg -k k.sec --signer sha224pref.sec
we_open sha224-released.rsa -k "$FIXTURES/frozen/rsa.sec" --signer sha224pref.sec

check "an export's self-signature is as old as the key, so that it covers earlier backups"
quietly rsakey generate ed25519 -o host.pem
quietly rsakey export -k host.pem --uid host -o host.asc
gpg --list-packets host.asc >packets
equal "$(grep -c 'created 946684800' packets)" 2

check "an additional decryption subkey gets a copy, once, and its holder can check the signer"
goes_to "$PGP/adsk.pub" DB5B26BD115567E9 8FE7B5A118DDB538
cat "$PGP/cv25519.pub" "$PGP/adsk.pub" >both.pub
goes_to both.pub 8FE7B5A118DDB538 DB5B26BD115567E9
exits 0 rsaenc -v -k "$PGP/adsk.pub" --sign k.sec -i plain -o ours
said 'and the ADSK 8FE7B5A118DDB538'
we_open ours -k "$PGP/cv25519.sec" --signer k.pub
rsakey info -k "$PGP/adsk.pub" >listing
grep -q 'uses: .*additional decryption' listing || fail "$(cat listing)"

check "a weak RSA key gets a warning"
exits 0 rsaenc -k "$PGP/weak.pub" -i plain -o ours
said 'weak.pub: warning: a key of 1024 bits is weak'

check "a key that stays locked does not stop another from opening the message"
gpg_import --passphrase-file pass "$PGP/locked.sec"
exits 0 gpg -e -r =locked -r =cv25519 <plain >named.gpg
exits 0 gpg -e -r =locked -R =cv25519 <plain >hidden.gpg
exits 0 gpg -ec -r =locked --passphrase-file other <plain >both.gpg
for file in named hidden both; do
    we_open $file.gpg -k "$PGP/locked.sec" -k "$PGP/cv25519.sec" --pass file:other
done

check "of two copies of a key, the one that the passphrase opens is used"
printf '%s\n' sesame password | exits 0 gpg --no-batch --command-fd 0 --passwd =locked
gpg --passphrase-file other -a --export-secret-keys =locked >relocked.sec
for file in pass other; do
    we_open named.gpg -k "$PGP/locked.sec" -k relocked.sec --pass file:$file
done

check "a Cv448 subkey beside a Cv25519 one decrypts, and so does a version 4 key under AEAD"
quietly rsadec -k mix448.sec -i mix448.msg >opened
equal "$(xargs <opened)" 'one two'
quietly rsadec -k usage253.sec --pass file:other -i usage253.msg >opened
equal "$(cat opened)" hi

check "a key that we cannot use is named as the cause"
cp "$FIXTURES/pgp-modern/brainpoolP256r1.pub" unknown.pub
flip_bit unknown.pub 12
refused unknown.pub 'unknown-curve OpenPGP keys are not supported'
