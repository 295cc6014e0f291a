#!/usr/bin/env bash
# What rsarecrypt --rotate keeps of an OpenPGP message, as gpg sees it.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"
. "$ROOT/tests/cli/rotate_lib.sh"

gpg_import old.sec new.sec escrow.pub
seq 30000 >text

# method FILE KEY: the ciphers, modes and compression.
method() {
    rsadecmt -v -k "$2" -i "$1" --verify 2>&1 | grep format:
}

# keeps FILE [PLAIN]: a rotation changes neither the method nor a byte inside the encryption.
keeps() {
    local before
    before=$(method "$1" old.sec)
    gpg --unwrap <"$1" >inside
    quietly rotate "$1"
    equal "$(method "$1" new.sec)" "$before"
    gpg --unwrap <"$1" | same - inside
    gpg -d "$1" 2>gpg.log | same - "${2:-data}"
    moved "$@"
}

check "ciphers, modes, armor, compression and signatures stay"
backup ocb.gpg --cipher camellia192
backup cfb.gpg --mode cfb --cipher twofish
backup narrow.gpg --cipher cast5
backup armored.asc -a
for file in ocb.gpg cfb.gpg narrow.gpg armored.asc; do keeps $file; done
contains '^-----BEGIN PGP MESSAGE-----$' armored.asc
rsaencmt -k old.pub -z 6 --sign old.sec -i text -o signed.gpg
keeps signed.gpg text
contains 'Good signature from "old"' gpg.log
for compression in none zip bzip2; do
    gpg -u old -r old --compress-algo $compression -o $compression.gpg -se text
    keeps $compression.gpg text
done
: >empty
rsaencmt -k old.pub -i empty -o empty.gpg
keeps empty.gpg empty

check "the session key is a fresh one"
backup fresh.gpg
gpg --status-fd 1 --show-session-key -o /dev/null -d fresh.gpg 2>gpg.log >status
session_key=$(awk '$2 == "SESSION_KEY" { print $3 }' status)
exits 0 gpg --override-session-key "$session_key" -o /dev/null -d fresh.gpg
quietly rotate fresh.gpg
exits 2 gpg --override-session-key "$session_key" -o /dev/null -d fresh.gpg

check "every layer of a cascade, also behind compression and behind a layer for the new keys"
backup cascade.gpg --cipher twofish,3des,aes128
before=$(method cascade.gpg old.sec)
gpg -r old -e <data >inner.gpg
gpg -r old --no-literal --compress-algo bzip2 -e <inner.gpg >hidden.gpg 2>gpg.log
gpg -r new -r escrow --no-literal -z 0 -e <inner.gpg >halfway.gpg 2>gpg.log
quietly rotate --force cascade.gpg hidden.gpg halfway.gpg
equal "$(method cascade.gpg new.sec)" "$before"
for file in cascade.gpg hidden.gpg halfway.gpg; do moved $file; done
gpg -d cascade.gpg | same - data

check "version 2 data stays that"
backup seipd2.gpg --mode seipd2
exits 0 rotate seipd2.gpg
said 'new.sec: warning: .*does not announce SEIPD2'
method seipd2.gpg new.sec | contains seipd2
moved seipd2.gpg
backup twofish.gpg --cipher twofish
rsakey generate ed25519 --format pgp6 -o six.sec
refused 3 'twofish in OCB mode.*does not go with' twofish.gpg rsarecrypt --rotate -k old.sec -r six.sec

check "a mode that a new key does not announce gets one warning in a run"
backup first.gpg
backup second.gpg
rsarecrypt --rotate -k old.sec -r six.sec first.gpg second.gpg 2>warnings
equal "$(grep -c 'six.sec: warning: .*does not announce OCB' warnings)" 1
backup first.gpg --mode cfb
backup second.gpg --mode seipd2
quietly rsarecrypt --rotate -k old.sec -r six.sec first.gpg second.gpg

check "the mark that salvage relies on stays where it was true, and is not made up"
slice ocb.gpg 0 600 | contains rsautl
slice signed.gpg 0 600 | lacks rsautl
flip_bit ocb.gpg 1000
exits 7 rsadecmt -k new.sec -i ocb.gpg --salvage -o salvaged
same <(tail -c 100000 salvaged) <(tail -c 100000 data)

check "no layer ends on a chunk that is too short for gpg"
# Each is a literal packet with 12 bytes of framing. gpg 2.2.40 rejects the last as it is.
for length in 65536 65537 65552 65553 $((224 * 65536 + 8)); do
    head -c $((length - 12)) /dev/zero >zeros
    size=$((length - 6))
    {
        put_bytes 203 255 0 $((size >> 16)) $((size >> 8 & 255)) $((size & 255)) 98 0 0 0 0 0
        cat zeros
    } | "$AIDS/pgp_wrap" old.pub >tail.gpg
    quietly rotate tail.gpg
    gpg -d tail.gpg | same - zeros
    tail=$(($(gpg --unwrap <tail.gpg | wc -c) % 65536))
    [ "$tail" -eq 0 ] || [ "$tail" -gt 16 ] || fail "a last chunk of $tail bytes"
done

check "a hidden recipient or a passphrase is never taken for a new one, and goes"
echo sesame >pass
gpg -r new -r escrow -R old -o thrown.gpg -e data
gpg -r new -R old -o thrown2.gpg -e data
gpg -r new -r escrow --passphrase-file pass -o both.gpg -ce data
gpg --passphrase-file pass -o symmetric.gpg -c data
rsaencmt -k new.pub -i data -o lacking.gpg
quietly rotate --pass file:pass thrown.gpg thrown2.gpg both.gpg symmetric.gpg lacking.gpg
for file in thrown.gpg thrown2.gpg both.gpg symmetric.gpg lacking.gpg; do
    moved $file
    exits 3 rsadecmt --pass file:pass -i $file --verify
done

check "to a passphrase, also when the run is repeated"
backup phrase.gpg
for _ in 1 2; do
    quietly no_terminal rsarecrypt --rotate -k old.sec --symmetric --new-pass file:pass phrase.gpg
done
gpg --passphrase-file pass -d phrase.gpg | same - data

check "damage, and whatever would be lost, leave the file as it is, also with --force"
for mode in ocb cfb; do
    backup whole.gpg --mode $mode
    head -c -1 whole.gpg >cut.gpg
    refused 1 'cut off|damaged' cut.gpg rotate --force
    cat whole.gpg whole.gpg >twice.gpg
    refused 1 'trailing data' twice.gpg rotate --force
    cat whole.gpg <(head -c 512 /dev/zero) >padded.gpg
    refused 1 'zeros after the end' padded.gpg rotate --force
    flip_bit whole.gpg 150000
    refused 1 damaged whole.gpg rotate --force
done
backup letter.asc -a
{ echo 'Dear Sir,' && cat letter.asc; } >before.asc
refused 1 'other text' before.asc rotate
{ cat letter.asc && echo Regards; } >after.asc
refused 1 'other text' after.asc rotate
{ printf '\xEF\xBB\xBF\r\n' && sed 's/$/\r/' letter.asc && echo; } >windows.asc
quietly rotate windows.asc
moved windows.asc

check "content that is sound only from the outside fails when it is read back"
gpg --store -z 6 <text >stored
head -c -100 stored | gpg -r old --no-literal -z 0 -e >rotten.gpg 2>gpg.log
refused 1 'fails when it is read back' rotten.gpg rotate
