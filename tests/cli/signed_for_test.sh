#!/usr/bin/env bash
# What becomes of a signature when a file moves to other keys.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"

rsakey generate ed25519 -o host.pem
rsakey generate ed25519 -o stranger.pem

check "after a rotation, --signer needs the former recipient"
backup signed.gpg --sign host.pem
cp signed.gpg original.gpg
quietly rotate --signer host.pem signed.gpg
exits 1 rsadecmt -k new.sec --signer host.pem -i signed.gpg --verify
said 'another recipient'
said '--signed-for'
quietly rsadecmt -k new.sec --signer host.pem --signed-for old.pub -i signed.gpg | same - data
quietly rsadecmt -k old.sec --signer host.pem --signed-for escrow.pub -i original.gpg --verify

check "the check itself stays"
exits 1 rsadecmt -k new.sec --signer host.pem --signed-for escrow.pub -i signed.gpg --verify
exits 1 rsadecmt -k new.sec --signer stranger.pem --signed-for old.pub -i signed.gpg --verify
exits 2 rsadecmt -k new.sec --signed-for old.pub -i signed.gpg --verify

check "--rotate with --signer moves only what is signed"
backup unsigned.gpg
refused 1 'not signed' unsigned.gpg rotate --signer host.pem
refused 1 'another recipient' signed.gpg rsarecrypt --rotate -r new.sec --signer host.pem
quietly rsarecrypt --rotate -r new.sec --signer host.pem --signed-for old.pub signed.gpg

check "-o warns of what it drops"
openssl genrsa -out bare.pem 2048
echo text >text
for format in pgp rsa; do
    rsaencmt -k bare.pem -f $format -z 6 --sign host.pem -i text -o full
    exits 0 rsarecrypt -k bare.pem -r new.pub -i full -o again.gpg
    said 'full: warning: its compression is dropped'
    said 'full: warning: its signature is dropped'
    rsadecmt -k new.sec -i again.gpg | same - text
    quietly rsarecrypt -k bare.pem -r new.pub -z 1 --sign host.pem -i full -o again.gpg
done
quietly rsarecrypt -k old.sec -r new.pub -i unsigned.gpg -o again.gpg
