#!/usr/bin/env bash
# Every session key, salt and nonce is drawn anew. gpg reads them out of what we write.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"

echo sesame >pass
echo text >plain

# differs PATTERN: the listings `first` and `second` both have a match, and no match is repeated.
differs() {
    grep -Eo -- "$1" first >values
    grep -Eo -- "$1" second >>values
    sort values | uniq -d | lacks .
}

# twice COMMAND...: lists the packets of two runs.
twice() {
    for listing in first second; do
        rm -f packets
        "$@" -o packets
        gpg --verbose --passphrase-file pass --show-session-key --list-packets packets &>$listing
    done
}

for mode in ocb cfb; do
    check "a passphrase, in $mode mode"
    twice rsaenc --symmetric --pass file:pass --mode $mode -i plain
    differs 'salt [0-9A-F]+'
    differs "session key: '[0-9.]+:[0-9A-F]+"
done

# nonce_in FILE TAG OFFSET: the 15 bytes at that offset in the body of the packet with that tag.
nonce_in() {
    local body
    body=$(gpg --list-only --list-packets "$1" |
        sed -En "s/^# off=([0-9]+) .* tag=$2 hlen=([0-9]+) .*/\1 + \2/p")
    slice "$1" $((body + $3)) 15 | od -An -tx1
}

check "OCB's nonces, for the session key and for the data"
for listing in first second; do
    rsaenc --symmetric --pass file:pass --mode ocb -i plain -o sealed
    nonce_in sealed 3 14 >$listing
    nonce_in sealed 20 4 >>$listing
done
differs '( ..){15}'

for key in rsa elgamal ocb p256; do
    check "each number in the session key packet for $key.pub"
    gpg_import "$PGP/$key.sec"
    twice rsaenc -k "$PGP/$key.pub" -i plain
    differs "session key: '[0-9.]+:[0-9A-F]+"
    differs 'data: [0-9A-F]{32,}'
done

check "each locked part of a secret key"
twice rsakey generate ed25519 --format pgp --uid Test --pass file:pass
differs 'salt: [0-9A-F]+'
differs 'protect IV: [0-9a-f ]+'

check "a locked PEM key"
for listing in first second; do
    rsakey generate ed25519 --pass file:pass -o $listing.pem
    openssl asn1parse -in $listing.pem >$listing
done
differs 'HEX DUMP\]:[0-9A-F]+'
