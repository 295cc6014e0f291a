#!/usr/bin/env bash
# What rsadec --to keeps from a command until all is verified.
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES/wholesale/test2048.der" key
cp "$FIXTURES/pgp/ocb.sec" signer
cp "$FIXTURES/pgp/rsa.sec" stranger
HELD=65536
noise 200000 >plain
mkfifo feed

check "all but the last 64 KiB arrive while the end is open, and those only if it verifies"
rsaenc -k key -f pgp -i plain -o cipher
rsaenc -k key -f rsa -i plain -o wholesale
for junk in '' x; do
    rm -f result
    rsadecmt -k key -i feed --to 'cat >result' 2>message &
    exec 8>feed
    cat cipher >&8
    wait_until test -s result
    sleep 0.2
    [ "$(size_of result)" -le $((200000 - HELD)) ] || fail "$(size_of result) bytes arrived"
    printf %s "$junk" >&8
    exec 8>&-
    if [ -z "$junk" ]; then
        exits 0 wait $!
        same result plain
    else
        exits 1 wait $!
        [ "$(size_of result)" -le $((200000 - HELD)) ] || fail "$(size_of result) bytes arrived"
    fi
done

check "tar, which does not wait for the end of its input, never finishes a file that fails"
tar -c plain | rsaenc -k key -f pgp -o archive
quietly rsadec -k key -i archive --to 'tar -t >listed && : >finished'
rm finished
echo junk >>archive
exits 1 rsadec -k key -i archive --to 'tar -t >listed && : >finished'
absent finished

check "lengths around what is held arrive whole"
RANDOM=1
for length in 1 $((HELD - 1)) $HELD $((HELD + 1)) $((2 * HELD)) $((2 * HELD + 1)) \
    $((RANDOM * 40)) $((RANDOM * 40)); do
    noise "$length" "$length" >part
    for options in '-f pgp' '-f pgp -z 1 --mode cfb'; do
        # shellcheck disable=SC2086 # a list of words
        rsaenc -k key $options -i part -o sealed
        quietly rsadecmt -k key -i sealed --to 'cmp - part'
    done
done
quietly rsadecmt -k key -i wholesale --to 'cmp - plain'

# verified_first ENCRYPTING [DECRYPTING]: for these options.
# shellcheck disable=SC2086 # lists of words
verified_first() {
    check "$1: a file is verified before the command starts, and a pipe gets a warning"
    rsaencmt -k key $1 -i plain -o sealed
    quietly rsadecmt -k key ${2:-} -i sealed --to 'cmp - plain'
    { echo header && cat sealed; } >headed
    { read -r && quietly rsadecmt -k key ${2:-} --to 'cmp - plain'; } <headed
    # shellcheck disable=SC2002 # it must be a pipe
    cat sealed | exits 0 rsadecmt -k key ${2:-} --to 'cmp - plain'
    said 'warning: .*cannot be read twice'
    flip_bit sealed $(($(size_of sealed) - 3))
    exits 1 rsadecmt -k key ${2:-} -i sealed --to ': >started; cat >/dev/null'
    absent started
}

verified_first '--mode cfb'
verified_first '-f rsa1'
verified_first '-f pgp --sign signer' '--signer signer'

check "another signer's file does not start the command"
rsaenc -k key -f pgp --sign stranger -i plain -o sealed
exits 1 rsadec -k key --signer signer -i sealed --to ': >started; cat >/dev/null'
absent started

check "a pipe of chunks that are each verified needs no warning"
rsaenc -k key -f pgp -i plain | quietly rsadec -k key --to 'cmp - plain'

check "a passphrase is typed once for both passes"
. "$ROOT/tests/cli/process_lib.sh"
SESAME=sesame rsaenc --symmetric --pass env:SESAME --mode cfb -i plain -o sealed
on_terminal "rsadec -i sealed --to 'cmp - plain'" Passphrase 'sesame\n'
contains '^status 0' screen
equal "$(grep -c Passphrase screen)" 1
