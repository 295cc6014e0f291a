#!/usr/bin/env bash
# No plaintext and no passphrase stays behind in memory that a program frees.
. "$(dirname "$0")/lib.sh"
[ -z "$SANITIZE" ] || skip "a sanitizer has an allocator of its own"

KEY=$FIXTURES/wholesale/test2048.der
printf %s 'attack at dawn' >secret
cp secret passphrase
seq -f "%g $(cat secret)" 20000 >long
head -c 9000 long >short

watched() {
    SECRET=secret LD_PRELOAD=$AIDS/freed_preload.so "$@"
}

# round_trip FILE OPTION...: on several threads with files, and on one with pipes.
round_trip() {
    check "${*:2}"
    quietly watched rsaencmt -j 3 -k "$KEY" "${@:2}" -i "$1" -o sealed
    quietly watched rsadecmt -j 3 -k "$KEY" -i sealed -o result
    same result "$1"
    quietly watched rsaenc -k "$KEY" "${@:2}" < <(cat "$1") >sealed
    quietly watched rsadec -k "$KEY" < <(cat sealed) | same - "$1"
}

check "the text is found in a program that does not wipe"
exits 0 watched sort -o sorted short
said 'secret in a freed block'

round_trip short -f rsa1
round_trip short -f rsa
round_trip short -f rsa -z 6 --sign "$KEY"
round_trip long --mode ocb
round_trip long --mode ocb -z 6
round_trip long --mode cfb --armor --sign "$KEY"

check "a passphrase"
quietly watched rsaenc --symmetric --pass file:passphrase -i /dev/null -o sealed
quietly watched rsadec --pass file:passphrase -i sealed --verify
