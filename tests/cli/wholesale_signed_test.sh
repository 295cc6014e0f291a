#!/usr/bin/env bash
# Wholesale -z, --sign and --signer, against a reader and a forger made of openssl, gpg and gzip.
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/cli/gpg_lib.sh
. "$ROOT/tests/cli/gpg_lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
OTHER_KEY=$FIXTURES/wholesale/test1024.der
SENDER=$PGP/cv25519
seq 1 90 >plain
seq 2 91 >forged

hex() {
    od -An -v -tx1 | tr -d ' \n'
}

# oaep -encrypt|-decrypt KEY LABEL
oaep() {
    openssl pkeyutl "$1" -keyform DER -inkey "$2" -pkeyopt rsa_padding_mode:oaep \
        -pkeyopt rsa_oaep_md:sha256 -pkeyopt rsa_mgf1_md:sha256 -pkeyopt "rsa_oaep_label:$3"
}

# label HEADER INDEX COUNT
label() {
    printf %s%016x%02x "$(head -c 32 "$1" | hex)" "$2" $(($2 == $3))
}

# take_apart FILE: into preamble, header, signature (with its length) and data.
take_apart() {
    head -c 16 "$1" >preamble
    slice "$1" 16 256 | oaep -decrypt "$KEY" "$(hex <preamble)" >header
    count=$(($(size_of "$1") / 256 - 1))
    for index in $(seq $count); do
        slice "$1" $((16 + 256 * index)) 256 | oaep -decrypt "$KEY" "$(label header "$index" $count)"
    done >carried
    length=$((2 + 0x$(head -c 2 carried | hex)))
    head -c $length carried >signature
    slice carried $length >data
}

# put_together KEY PAYLOAD_SIZE HEADER FILE...
put_together() {
    key=$1 size=$2 header=$3
    shift 3
    cat "$@" >carried
    rsaenc -s -k "$key" -i /dev/null -o empty
    head -c 16 empty
    oaep -encrypt "$key" "$(head -c 16 empty | hex)" <"$header"
    count=$((($(size_of carried) + size - 1) / size))
    for index in $(seq $count); do
        slice carried $((size * (index - 1))) "$size" |
            oaep -encrypt "$key" "$(label "$header" "$index" $count)"
    done
}

# refused FILE PATTERN [SIGNER]: before the first byte.
refused() {
    exits 1 rsadecmt -s -k "$KEY" -k "$OTHER_KEY" --signer "${3:-$SENDER.pub}" -i "$1" >released
    said "$2"
    same released /dev/null
}

check "gpg accepts the signature, and the ZLIB stream after it holds the data"
quietly rsaencmt -k "$KEY" -f rsa -z 6 --sign "$SENDER.sec" -i plain -o cipher
take_apart cipher
equal "$(byte_at header 32)" 3
gpg_import "$SENDER.pub"
slice signature 2 >packet
{ printf 'rsautl wholesale sender\0' && cat preamble header; } >signed
exits 0 gpg --verify packet signed
{
    put_bytes 31 139 8 0 0 0 0 0 0 3
    slice data 2 $(($(size_of data) - 6))
    gzip <plain | tail -c 8
} | gzip -d >result
same result plain
quietly rsadecmt -k "$KEY" --signer "$SENDER.pub" -i cipher >result
same result plain

check "without --signer the signature is passed over"
quietly rsadec -k "$KEY" -i cipher >result
same result plain

check "a missing signature, and another signer's"
refused cipher 'sign' "$PGP/rsa.pub"
for format in rsa rsa1; do
    quietly rsaenc -k "$KEY" -f $format -i plain -o unsigned
    refused unsigned 'not signed'
done

check "a file that is put together unchanged is accepted"
quietly rsaenc -k "$KEY" -f rsa --sign "$SENDER.sec" -i plain -o cipher
take_apart cipher
put_together "$KEY" 190 header signature data >rebuilt
quietly rsadecmt -k "$KEY" --signer "$SENDER.pub" -i rebuilt >result
same result plain

check "but not with the signature under another secret, other flags or another recipient"
{ noise 32 && put_bytes 2; } >own
put_together "$KEY" 190 own signature forged >moved
refused moved 'signature'
{ head -c 32 header && put_bytes 3; } >flagged
put_together "$KEY" 190 flagged signature data >moved
refused moved 'signature'
put_together "$OTHER_KEY" 62 header signature forged >moved
refused moved 'signature'

check "no byte of a forged block after a good signature is released"
quietly rsaenc -k "$KEY" -f rsa --sign "$SENDER.sec" -i forged -o second
{ head -c $((16 + 2 * 256)) cipher && slice second $((16 + 2 * 256)); } >spliced
exits 1 rsadecmt -k "$KEY" --signer "$SENDER.pub" -i spliced >released
said 'block 2 does not verify'
is_prefix released plain
