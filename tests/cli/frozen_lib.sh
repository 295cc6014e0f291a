# shellcheck shell=bash
# For tests of tests/fixtures/frozen. Sourced after lib.sh. A file's name says what it holds:
#
#   KEY.N.*      the output of `seq N`, encrypted to KEY.sec or to the passphrase, which also opens
#                each locked key. Further words between the dots say how to read it:
#     zst          it is compressed with --zstd
#     by-SIGNER    it is signed by SIGNER.pub
#     for-OLD      it was made for OLD.pub, and has been rotated since
#     marked       it has the layout mark, so a range of it is found without reading from its start
#   FILE.rec     the recovery file of FILE
#   *.primes     as KIND-BITS.primes, what safeprime finds for the seed c0ffee
FROZEN=$FIXTURES/frozen
SESAME=sesame
export SESAME

# frozen_names PATTERN: the files whose names match the extended pattern.
frozen_names() {
    cut -c 67- "$FROZEN/SHA256SUMS" | grep -E -- "$1"
}

# The files that need an OpenSSL with ML-KEM.
# shellcheck disable=SC2034
POST_QUANTUM='^(age-pq|pgp6-pq|kyber-|mlkem|token\.)'

# opens FILE [KEY]: the file gives what its name says, with the key in its name or with KEY.sec.
opens() {
    local words word options
    IFS=. read -ra words <<<"$1"
    options=(-i "$FROZEN/$1" --pass env:SESAME)
    [ "${words[0]}" = passphrase ] || options+=(-k "$FROZEN/${2:-${words[0]}}.sec")
    [[ $1 != *.zst.* ]] || options+=(--zstd)
    seq "${words[1]}" >expected
    if [[ $1 == *.marked.* ]]; then
        quietly rsadecmt "${options[@]}" --range $(($(size_of expected) - 9000)):8000 >opened
        slice expected $(($(size_of expected) - 9000)) 8000 | same - opened
    fi
    for word in "${words[@]:2}"; do
        case $word in
        by-*) options+=(--signer "$FROZEN/${word#by-}.pub") ;;
        for-*) options+=(--signed-for "$FROZEN/${word#for-}.pub") ;;
        esac
    done
    quietly rsadecmt "${options[@]}" >opened
    same expected opened
}
