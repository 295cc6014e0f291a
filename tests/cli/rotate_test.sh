#!/usr/bin/env bash
# rsarecrypt --rotate over many files: what stays of each, and what a second run does.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/process_lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"

needs python3
results() {
    python3 -c 'import json; print(*(f["result"] for f in json.load(open("report"))["files"]), sep=",")'
}

check "the mode and the time stay, and a second run passes the files over"
backup a.gpg
backup 'b c.gpg'
chmod 400 a.gpg
touch -d '2020-02-03 04:05:06.789' a.gpg
before=$(stat -c '%a %u %g %y' a.gpg)
quietly rotate --report report a.gpg 'b c.gpg'
equal "$(results)" rotated,rotated
equal "$(stat -c '%a %u %g %y' a.gpg)" "$before"
moved a.gpg
moved 'b c.gpg'
cp a.gpg first
quietly rotate --report report a.gpg
equal "$(results)" 'passed over'
quietly rsarecrypt --rotate -r new.pub -r escrow.pub --force a.gpg
same a.gpg first

check "a new key must be there to read back with, unless --force waives that"
backup c.gpg
refused 2 'no recipient is a private key' c.gpg rsarecrypt --rotate -k old.sec -r new.pub
quietly rsarecrypt --rotate -k old.sec -r new.pub -r escrow.pub --force c.gpg
moved c.gpg

check "that key may be bare and locked, and come through a pipe"
echo sesame >pass
echo wrong >wrong
openssl genrsa -aes128 -passout file:pass -out locked.pem 2048
backup d.gpg
refused 3 'wrong passphrase' d.gpg rsarecrypt --rotate -k old.sec -r locked.pem --new-pass file:wrong
quietly rsarecrypt --rotate -k old.sec -r <(cat locked.pem) --new-pass file:pass d.gpg
rsadecmt -k locked.pem --pass file:pass -i d.gpg | same - data
backup d.gpg
refused 3 '^rsarecrypt: d.gpg: .*locked.sec: wrong passphrase' d.gpg \
    rsarecrypt --rotate -k old.sec -r "$FIXTURES/pgp/locked.sec" --new-pass file:wrong

check "each passphrase is typed once"
for name in e f; do rsaencmt --symmetric --pass file:pass -i data -o $name.gpg; done
on_terminal 'rsarecrypt --rotate -r new.sec -r escrow.pub e.gpg f.gpg' Passphrase 'sesame\n'
contains '^status 0' screen
moved f.gpg
on_terminal 'rsarecrypt --rotate -k new.sec -r locked.pem e.gpg f.gpg' Passphrase 'sesame\n'
contains '^status 0' screen
equal "$(grep -c Passphrase screen)" 1

check "a bad file is named and left, and the others go on"
backup good.gpg
backup bad.gpg
flip_bit bad.gpg 100000
rsaencmt -k locked.pem --pass file:pass -f rsa -i pass -o wholesale.enc
mkdir folder
mkfifo pipe
files=(bad.gpg missing.gpg d.gpg wholesale.enc data folder pipe e.gpg good.gpg)
sha256sum bad.gpg d.gpg wholesale.enc e.gpg good.gpg >sums
exits 1 rotate --dry-run "${files[@]}" >plan
sha256sum --quiet -c sums
contains '^good.gpg: would be rotated$' plan
contains '^bad.gpg: would be left as it is$' plan
exits 1 rotate --report report "${files[@]}"
said '^rsarecrypt: bad.gpg: .*damaged'
said '^rsarecrypt: missing.gpg: cannot open'
said '^rsarecrypt: wholesale.enc: is in the wholesale format'
said 'rsarecrypt -k OLD -r NEW -i FILE -o'
said '^rsarecrypt: folder: is a folder'
said '^rsarecrypt: e.gpg: .*for another key'
said '7 of 9 files failed'
equal "$(results)" failed,failed,rotated,failed,failed,failed,failed,failed,rotated
grep -Ev 'good|  d.gpg' sums | sha256sum --quiet -c
moved good.gpg
equal "$(find . -name '.rsautl*')" ''

check "so is a file of wholesale version 1, which only its key tells from noise"
rsaencmt -k locked.pem --pass file:pass -f rsa1 -i pass -o first.enc
refused 1 'wholesale format rsa1' first.enc rotate -k locked.pem --pass file:pass

check "a symbolic link stays one, and a file that is named twice is rotated once"
backup target.gpg
ln -s target.gpg latest.gpg
quietly rotate --report report latest.gpg target.gpg ./target.gpg
equal "$(results)" 'rotated,passed over,passed over'
equal "$(readlink latest.gpg)" target.gpg
moved target.gpg

check "a hard link that keeps the old key gets a warning"
backup one.gpg
ln one.gpg two.gpg
ln one.gpg three.gpg
exits 0 rotate one.gpg
said 'one.gpg: warning: has 2 other hard links'
quietly rotate two.gpg three.gpg
for file in one.gpg two.gpg three.gpg; do moved $file; done

check "a file that changes meanwhile is not replaced"
rsaencmt --symmetric --pass file:pass -i data -o busy.gpg
backup tonight.gpg
: >screen
# The question comes after the output has been opened.
# shellcheck disable=SC2094 # the typist watches the screen
{
    wait_until grep -q Passphrase screen
    cp tonight.gpg next && mv next busy.gpg
    echo sesame
    wait_until grep -q '^status' screen
} | SHELL=/bin/sh script -qefc 'rsarecrypt --rotate -r new.sec busy.gpg; echo status $?' /dev/null >>screen
contains 'busy.gpg: was changed or removed meanwhile' screen
contains '^status 4' screen
same busy.gpg tonight.gpg

check "a full disk leaves the old file"
backup large.gpg
refused 4 'cannot write' large.gpg \
    prlimit --fsize=100000 rsarecrypt --rotate -k old.sec -r new.sec

check "options that would change more than the keys"
for option in -a -z6 --zstd --list '--mode=cfb' -ox -fage; do
    refused 2 'does not take' large.gpg rotate $option
done
exits 2 rotate
exits 2 rsarecrypt --dry-run -k old.sec -r new.pub -i large.gpg -o other.gpg
