#!/usr/bin/env bash
# Text and passphrases pass through descriptors that someone else has made non-blocking.
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES/pgp/ocb.pub" public
cp "$FIXTURES/pgp/ocb.sec" private
mkdir many
seq -f many/%090g 1000 | xargs touch
tar -c many | rsaenc -k public -o archive

# congested STATUS COMMAND...: both its streams go to a full, non-blocking pipe, which is read
# late. It must say the same as it does otherwise. dd sets the flag, and stops when the pipe is full.
congested() {
    local wanted=$1 status=0
    shift
    "$@" >expected 2>&1 || status=$?
    equal $status "$wanted"
    test -s expected
    {
        exits 1 dd if=/dev/zero bs=4096 oflag=nonblock
        exits "$wanted" sh -c 'exec "$@" 2>&1' sh "$@"
    } | {
        sleep 0.2
        tr -d '\0'
    } >result
    same result expected
}

check "standard output"
congested 0 rsarecrypt -k private -i archive --list
congested 0 rsakey info -k public
congested 0 safeprime --list-groups
congested 0 safeprime --group modp2048
congested 0 symbench --help
congested 0 rsaenc --version

check "standard error"
congested 3 rsadec -k missing -i archive
congested 2 rsakey nonsense

check "a passphrase that comes late and in pieces"
{
    sleep 0.2
    printf ses
    sleep 0.1
    echo ame
} | {
    dd iflag=nonblock count=0 status=none
    quietly rsaenc --symmetric --pass fd:0 -i public -o cipher
}
SESAME=sesame rsadec --pass env:SESAME -i cipher -o result
same result public

check "text that cannot be written is exit 4, with the cause"
exits 4 rsarecrypt -k private -i archive --list >/dev/full
said 'standard output: cannot write: No space left'
