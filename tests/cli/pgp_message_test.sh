#!/usr/bin/env bash
# Messages against the real gpg, both ways. Set GPG to try another one.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"

gpg_import "$PGP/cv25519.sec" "$PGP/ocb.sec" "$PGP/rsa.sec" "$PGP/elgamal.sec" "$PGP/legacy.sec"
noise 700000 >big
noise 3000 1 >small
seq 150000 >numbers
: >empty
echo sesame >pass
echo wrong >wrong
# Only a newer gpg can write OCB.
gpg_modes=cfb
if gpg --dump-options | grep -x -- --force-ocb >/dev/null; then
    gpg_modes='cfb ocb'
else
    skip_part "this gpg cannot write OCB"
fi

# we_open FILE OPTIONS...: `sealed` gives FILE, from a file and from a pipe.
we_open() {
    expected=$1
    shift
    quietly rsadecmt "$@" -i sealed >opened
    same "$expected" opened
    # shellcheck disable=SC2002
    cat sealed | quietly rsadec "$@" >opened
    same "$expected" opened
}

# to_gpg FILE OPTIONS...: we encrypt FILE and gpg opens it, leaving its findings in `status`.
to_gpg() {
    input=$1
    shift
    quietly rsaencmt -s -f pgp "$@" -i "$input" >sealed
    exits 0 gpg --passphrase-file pass --status-file status -d sealed >opened
    same "$input" opened
}

# from_gpg FILE OPTIONS...: gpg encrypts FILE, as a stream of unknown length, into `sealed`.
from_gpg() {
    input=$1
    shift
    # shellcheck disable=SC2002
    cat "$input" | exits 0 gpg --passphrase-file pass "$@" >sealed
}

# found PATTERN: gpg's findings have such a line.
found() {
    grep -Eq "^\[GNUPG:\] $1" status || fail "no '$1' in: $(cat status)"
}

# gpg_mode MODE: the option that makes gpg write it.
gpg_mode() {
    if [ "$1" = ocb ]; then echo --force-ocb; else echo --batch; fi
}

for entry in idea:1 3des:2 cast5:3 blowfish:4 aes128:7 aes192:8 aes256:9 twofish:10 \
    camellia128:11 camellia192:12 camellia256:13; do
    cipher=${entry%:*} number=${entry#*:}
    check "$cipher, both ways"
    for mode in cfb ocb; do
        [ "$mode" = cfb ] || [ "$number" -ge 7 ] || continue
        to_gpg big -k "$PGP/cv25519.pub" --cipher "$cipher" --mode "$mode"
        if [ "$mode" = cfb ]; then
            found "DECRYPTION_INFO 2 $number( |$)"
        else
            found "DECRYPTION_INFO 0 $number "
        fi
        case $gpg_modes in *$mode*)
            from_gpg big -e -r =cv25519 -z 0 --cipher-algo "$cipher" "$(gpg_mode "$mode")"
            we_open big -k "$PGP/cv25519.sec" --mode "$mode"
            ;;
        esac
    done
done

check "a 64-bit cipher gets CFB and a warning, and cannot have OCB"
exits 0 rsaenc -k "$PGP/ocb.pub" --cipher blowfish -i small -o sealed
said '64-bit block'
we_open small -k "$PGP/ocb.sec" --mode cfb
exits 2 rsaenc -k "$PGP/ocb.pub" --cipher blowfish --mode ocb -i small -o sealed
said '128-bit block'

check "the certificates choose the cipher, the mode and the compression"
method() {
    wanted=$1
    shift
    to_gpg small -z 6 "$@"
    exits 0 rsadec -v -k "$PGP/ocb.sec" -k "$PGP/legacy.sec" --pass file:pass --verify -i sealed
    said "$wanted"
}
method 'aes256, ocb, zlib' -k "$PGP/ocb.pub"
method 'aes256, ocb, zlib' --symmetric --pass file:pass
method 'aes256, cfb, zlib' -k "$PGP/ocb.pub" -k "$PGP/cv25519.pub"
method 'aes128, cfb, zip' -k "$PGP/legacy.pub"
method 'aes128, cfb, zip' -k "$PGP/cv25519.pub" -k "$PGP/legacy.pub"
method 'aes128, ocb, zip' -k "$PGP/legacy.pub" --mode ocb

check "compression and armor"
for input in empty numbers; do
    for mode in cfb ocb; do
        to_gpg "$input" -k "$PGP/ocb.pub" --mode "$mode"
        to_gpg "$input" -k "$PGP/ocb.pub" --mode "$mode" -z 1 --armor
    done
    for algorithm in none zip zlib bzip2; do
        from_gpg "$input" -e -r =ocb --compress-algo "$algorithm"
        we_open "$input" -k "$PGP/ocb.sec"
    done
done
check "a file of known length, with its name and old-format headers"
exits 0 gpg -e -r =cv25519 -z 0 -o - big >sealed
we_open big -k "$PGP/cv25519.sec"

check "armor in a mail, and not two of them"
from_gpg small -e -r =cv25519 --armor --comment 'of last night'
mv sealed block
{ echo 'My key:' && cat "$PGP/rsa.pub" && echo 'The file:' && cat block "$PGP/rsa.pub"; } |
    sed 's/$/\r/' >sealed
we_open small -k "$PGP/cv25519.sec"
cat block block >sealed
exits 1 rsadec -k "$PGP/cv25519.sec" -i sealed --verify
said 'after the end'
rsaenc -k "$PGP/cv25519.pub" -i small | cat block - >sealed
exits 1 rsadec -k "$PGP/cv25519.sec" -i sealed --verify
said 'binary data beside'
head -c 512 /dev/zero | cat block - >sealed
we_open small -k "$PGP/cv25519.sec"

check "signatures that we make"
for signer in rsa cv25519; do
    to_gpg big -k "$PGP/ocb.pub" --sign "$PGP/$signer.sec"
    found "GOODSIG .* $signer"
    to_gpg small -k "$PGP/rsa.pub" -k "$PGP/ocb.pub" --sign "$PGP/$signer.sec" -z 9
    found "GOODSIG .* $signer"
    we_open small -k "$PGP/ocb.sec" --signer "$PGP/$signer.pub"
done

check "signatures that gpg makes, several at once"
from_gpg big -es -r =ocb -u =rsa -u =elgamal -u =cv25519
for signer in rsa elgamal cv25519; do
    we_open big -k "$PGP/ocb.sec" --signer "$PGP/$signer.pub"
done
exits 1 rsadec -k "$PGP/ocb.sec" --signer "$PGP/p256.pub" -i sealed >opened
same empty opened
from_gpg small -es -r =ocb -u =rsa --digest-algo sha1
exits 1 rsadec -k "$PGP/ocb.sec" --signer "$PGP/rsa.pub" -i sealed --verify
said 'SHA-?1'

check "text comes out as it does from gpg"
{ printf 'one \r\ntwo\rthree\n\n' && cat numbers && printf last; } >text
from_gpg text -es -r =ocb -u =cv25519 --textmode
exits 0 gpg -d sealed >theirs
we_open theirs -k "$PGP/ocb.sec"
we_open theirs -k "$PGP/ocb.sec" --signer "$PGP/cv25519.pub"

check "one gpg -d undoes a cascade"
to_gpg big -k "$PGP/ocb.pub" --cipher twofish,cast5,aes256 --sign "$PGP/cv25519.sec"
equal "$(awk '$2 == "DECRYPTION_INFO" { printf "%s ", $4 }' status)" '9 3 10 '
to_gpg numbers --symmetric --pass file:pass --cipher aes128,twofish -z 1
we_open numbers --pass file:pass
check "also the longest that we write"
for ciphers in twofish,blowfish,twofish twofish,blowfish,3des,3des,aes256 \
    3des,3des,3des,3des,3des,3des,3des,3des,3des; do
    to_gpg small -k "$PGP/rsa.pub" --cipher $ciphers --sign "$PGP/rsa.sec" -z 1 --armor
    exits 2 rsaenc -k "$PGP/rsa.pub" --cipher $ciphers,aes128 -i small -o never
    said 'so long a cascade'
done
check "and we undo one of gpg's"
from_gpg big -e -r =ocb
mv sealed inner
from_gpg inner -e -r =rsa --no-literal -z 0
we_open big -k "$PGP/ocb.sec" -k "$PGP/rsa.sec"

check "passphrases"
for mode in cfb ocb; do
    to_gpg small --symmetric --pass file:pass --mode "$mode"
    gpg --passphrase-file pass --list-packets sealed >packets 2>&1
    grep -Eq 's2k 3, hash 8' packets || fail "not iterated SHA-256"
    grep -q 'count 65011712' packets || fail "not the highest count"
    exits 3 rsadec --pass file:wrong -i sealed >opened
    said 'sealed: wrong passphrase'
    same empty opened
done
for mode in $gpg_modes; do
    for s2k in 0 1 3; do
        from_gpg small -c --s2k-mode "$s2k" --cipher-algo aes192 "$(gpg_mode "$mode")"
        we_open small --pass file:pass --mode "$mode"
    done
    from_gpg small -ce -r =cv25519 "$(gpg_mode "$mode")"
    we_open small --pass file:pass
    we_open small -k "$PGP/cv25519.sec"
    we_open small -k "$PGP/rsa.sec" --pass file:pass
    exits 3 rsadec -k "$PGP/rsa.sec" -i sealed --verify
    said passphrase
done

check "several recipients, and hidden ones"
to_gpg small -k "$PGP/p256.pub" -k "$PGP/elgamal.pub" -k "$PGP/p384.pub"
we_open small -k "$PGP/p384.sec"
for mode in $gpg_modes; do
    from_gpg small -e -R =ocb -R =rsa -R =cv25519 -r =elgamal "$(gpg_mode "$mode")"
    for key in ocb rsa cv25519 elgamal; do
        we_open small -k "$PGP/$key.sec"
    done
    exits 3 rsadec -k "$PGP/single.sec" -i sealed >opened
    same empty opened
done
from_gpg small -ce -R =rsa
we_open small -k "$PGP/rsa.sec"
we_open small -k "$PGP/single.sec" --pass file:pass

check "what gpg makes without encryption is refused"
for command in --store --sign; do
    from_gpg small "$command" -u =rsa
    exits 1 rsadec -k "$PGP/rsa.sec" -i sealed >opened
    said 'not encrypted'
    same empty opened
done
from_gpg numbers --clearsign -u =rsa
exits 1 rsadec -k "$PGP/rsa.sec" -i sealed --verify
said 'not an encrypted message'

check "files from gpg 2.5, with OCB chunks of 64 bytes and of 128 MiB"
for file in chunk6 chunk27 passphrase; do
    cp "$FIXTURES/pgp-messages/$file.gpg" sealed
    we_open small -k "$PGP/ocb.sec" --pass file:pass --mode ocb --signer "$PGP/ocb.pub"
done
exits 3 rsadec --pass file:wrong -i sealed >opened
said 'wrong passphrase'

# With a short tail, gpg 2.2.40 rejects a layer of 224 chunks and 8 bytes.
check "gpg opens every length around a chunk's end"
sweep() {
    for length in $(seq "$1" "$2" "$3"); do
        head -c "$length" /dev/zero >zeros
        to_gpg zeros -k "$PGP/ocb.pub"
    done
}
sweep $((65536 - 24)) 2 $((65536 + 8))
sweep $((224 * 65536 - 24)) 6 $((224 * 65536))
