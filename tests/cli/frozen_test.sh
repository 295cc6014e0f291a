#!/usr/bin/env bash
# Files of every format, option and kind of key, as the first release wrote them. If one no longer
# opens, neither does somebody's backup: mend the program, never the file.
#
# KEY.N[.by-SIGNER].* holds `seq N` for KEY.sec, or for the passphrase, which also opens each
# locked key. KEY.N.zst.* holds it compressed. KIND-BITS.primes is what safeprime finds for the
# seed. FILE.rec mends FILE.
. "$(dirname "$0")/lib.sh"
FROZEN=$FIXTURES/frozen
SESAME=sesame
export SESAME

check "the files are the ones that were frozen, and no other is among them"
equal "$(head -n 93 "$FROZEN/SHA256SUMS" | sha256sum | cut -c 1-32)" \
    9ed93bb0fe715f55b565e65087676dc5
(cd "$FROZEN" && sha256sum --check --quiet --strict SHA256SUMS) || fail "a file has changed"
names=$(cut -c 67- "$FROZEN/SHA256SUMS")
equal "$(find "$FROZEN" -type f ! -name make.sh ! -name SHA256SUMS | wc -l)" \
    "$(echo "$names" | wc -l)"

opens() {
    IFS=. read -r key count option _ <<END
$1
END
    set -- -i "$FROZEN/$1" --pass env:SESAME
    [ "$key" = passphrase ] || set -- "$@" -k "$FROZEN/$key.sec"
    [ "$option" != zst ] || set -- "$@" --zstd
    [ "${option#by-}" = "$option" ] || set -- "$@" --signer "$FROZEN/${option#by-}.pub"
    quietly rsadecmt "$@" >opened
    seq "$count" | same - opened
}

for name in $names; do
    check "$name"
    case $name in
    age-pq.*) ;; # age_post_quantum_test.sh opens them with an OpenSSL that has ML-KEM
    pgp6-pq.* | kyber-*) ;; # and pgp_post_quantum_test.sh these
    ed25519*.sec)
        quietly rsaenc -k "$FROZEN/rsa.pub" --sign "$FROZEN/$name" --sign-pass env:SESAME \
            -o signed </dev/null
        quietly rsadec -k "$FROZEN/rsa.sec" --signer "$FROZEN/${name%.sec}.pub" -i signed
        ;;
    ed25519*.pub | *.sec) ;; # messages need them
    *.pub) quietly rsaenc -k "$FROZEN/$name" -o sealed </dev/null ;;
    *.rec)
        cp "$FROZEN/${name%.rec}" damaged
        quietly rsacheck --recovery-file "$FROZEN/$name" damaged
        flip_bit damaged 100
        truncate -s -100 damaged
        exits 0 rsacheck --repair --recovery-file "$FROZEN/$name" -o mended damaged
        same mended "$FROZEN/${name%.rec}"
        ;;
    *.primes)
        bits=${name#*-}
        safeprime -s "${bits%.*}" --kind "${name%-*}" --seed c0ffee | same - "$FROZEN/$name"
        ;;
    *) opens "$name" ;;
    esac
done
