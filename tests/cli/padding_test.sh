#!/usr/bin/env bash
# A message that padding follows, as on a tape or a disk, gives all its data and says where it ends.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/padding_lib.sh"

KEY=$FIXTURES/wholesale/test1024.der
SIGNER=$FIXTURES/pgp/cv25519

for length in 0 100 70001; do
    noise $length >plain
    for options in '-f pgp' '--mode cfb' '-f pgp -z 1' '--cipher aes128,twofish' \
        "-f pgp --sign $SIGNER.sec" '-f rsa' '-f rsa -z 1' '-f rsa1' '--mode seipd2'; do
        check "$length bytes with $options"
        # shellcheck disable=SC2086
        rsaenc -s -k "$KEY" $options -i plain -o message
        survives_padding "$KEY" message plain 1 300000
    done
done

check "with --zstd"
rsaenc -s -k "$KEY" --zstd -i plain -o padded
truncate -s +512 padded
exits 1 rsadecmt -k "$KEY" --zstd -i padded >restored
said '512 bytes of zeros'
same plain restored

check "a second message is other data, and -o still waits for exit status 0"
cat message message >padded
exits 1 rsadec -k "$KEY" -i padded -o output
said "trailing data .* offset $(size_of message)\$"
absent output

check "padding does not vouch for a message that another key signed"
rsaenc -s -k "$KEY" -f pgp --sign "$SIGNER.sec" -i plain -o padded
truncate -s +512 padded
exits 1 rsadec -k "$KEY" --signer "$SIGNER.pub" -i padded >restored
same plain restored
exits 1 rsadec -k "$KEY" --signer "$FIXTURES/pgp/rsa.pub" -i padded >restored
said 'sign'

check "anything but a second message may follow armor"
rsaenc -s -k "$KEY" -a -i plain -o padded
truncate -s +3000000 padded
rsadec -s -k "$KEY" -i padded >restored
same plain restored
