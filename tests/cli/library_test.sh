#!/usr/bin/env bash
# Runs the example in docs/library.md, which tests/library.cmake builds.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
seq 1 20000 >plain

for options in '-f rsa -z 6' '-f rsa1' '-f pgp' '--mode cfb --armor --cipher twofish,aes256'; do
    check "it reads a file made with $options, and gives no count for half of one"
    # shellcheck disable=SC2086
    quietly rsaenc -k "$KEY" $options -i plain -o sealed
    quietly "$AIDS/library_example" "$KEY" sealed >count
    equal "$(cat count)" 20000
    head -c $(($(size_of sealed) / 2)) sealed >half
    exits 1 "$AIDS/library_example" "$KEY" half >count
    said '^half: .*cut off'
    equal "$(size_of count)" 0
done

check "an error names the file at fault"
exits 3 "$AIDS/library_example" "$FIXTURES/pgp/rsa.pub" sealed
said 'rsa.pub: is a public key'
