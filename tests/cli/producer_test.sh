#!/usr/bin/env bash
# The command after --: how it is found, and that neither it nor its children outlive a failed run.
# shellcheck disable=SC2016 # the commands' own shells expand these
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/process_lib.sh"

cp "$FIXTURES/pgp/ocb.pub" public
cp "$FIXTURES/pgp/ocb.sec" private
echo yesterday >old
# A child, an orphan in a session of its own, and the command itself.
family='idle child & (setsid idle orphan &); exec idle command'

check "a signal ends the command and all its children before it ends us"
for signal in TERM HUP INT QUIT USR2 ALRM VTALRM PWR RTMIN RTMIN+3; do
    in_background rsaencmt -k public -o old -- sh -c "$family"
    started child orphan command
    dies_of $signal
    ended child orphan command
done

check "they end after SIGKILL too"
in_background rsaenc -k public -o old -- sh -c "$family"
started child orphan command
dies_of KILL
will_end child orphan command

check "and after SIGKILL for our whole process group"
in_background setsid rsaenc -k public -o old -- sh -c "$family"
started child orphan command
kill -s KILL -- "-$pid"
exits 137 wait "$pid"
will_end child orphan command

check "SIGTERM comes first, and SIGKILL for those that ignore it"
in_background rsaenc -k public -o old -- sh -c \
    '(trap "" TERM; exec idle deaf) & trap "echo tidied >note; exit" TERM; idle child & wait'
started deaf child
dies_of TERM
ended deaf child
equal "$(cat note)" tidied

check "a command that fails takes its children with it, although they hold the pipe"
exits 5 rsaenc -k public -o old -- sh -c 'idle child & until [ -s child.pid ]; do sleep .01; done; exit 3'
said 'exit status 3'
ended child

check "so does a failure of ours"
exits 4 rsaenc -k public -- sh -c 'idle child & until [ -s child.pid ]; do sleep .01; done; exec yes' >/dev/full
ended child

check "a command that signals its parent reaches us"
exits 143 rsaenc -k public -o old -- sh -c 'kill $PPID; exec sleep 100'

check "the death of the supervisor is a failure, and ends the command"
exits 5 rsaenc -k public -o old -- sh -c 'echo half; kill -s KILL $PPID; exec sleep 100'
said 'supervising process was killed'
equal "$(cat old)" yesterday

check "a command that succeeds keeps its daemons, and a child that writes late is waited for"
quietly rsaenc -k public -f pgp -o new -- sh -c 'idle daemon >/dev/null 2>&1 & (sleep .1; echo late) & echo early'
started daemon
refute has_ended daemon
kill "$(cat daemon.pid)"
equal "$(rsadec -k private -i new | xargs)" 'early late'

check "the command has the descriptors and signal settings that it would have without us"
show='ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status'
env --ignore-signal=HUP --default-signal=PIPE,XFSZ bash -c "$show" >expected 7<old
quietly env --ignore-signal=HUP rsaencmt -k public -f pgp -o new -- bash -c "$show" 7<old
rsadec -k private -i new -o result
same result expected

check "it can ask on the terminal"
on_terminal 'rsaencmt -k public -f pgp -o new -- ask' Password: 'sesame\n'
contains '^status 0' screen
equal "$(rsadec -k private -i new)" sesame

check "an interrupt at its prompt brings the echo back"
on_terminal 'rsaencmt -k public -f pgp -o new -- ask' Password: '\003'
contains '^status 130' screen
contains ' echo ' screen

# cannot_run CONTENTS PATTERN: for a program on the PATH.
cannot_run() {
    printf %b "$1" >helpers/dump
    exits 5 rsaenc -k public -o old -- dump
    said "$2"
    lacks 'not on the PATH' .stderr
}

check "a program that cannot run is not said to be missing"
cannot_run '#!/bin/sh\necho x\n' 'Permission denied'
chmod +x helpers/dump
cannot_run '#!/bin/sh\r\necho x\r\n' 'interpreter.*CRLF'
cannot_run '#!/nowhere/sh\n' 'interpreter'
cannot_run '\xef\xbb\xbf#!/bin/sh\necho x\n' 'byte order mark'
cannot_run '' 'must begin with #!'
equal "$(cat old)" yesterday

check "the PATH is searched past folders and files that cannot be run"
mkdir -p first/echo second
: >second/echo
PATH=$PWD/first:$PWD/second:$PATH quietly rsaenc -k public -f pgp -o new -- echo found
equal "$(rsadec -k private -i new)" found

check "only tar's status 1 gets the advice to accept it"
printf '#!/bin/sh\nexit $1\n' | tee helpers/pg_dump >helpers/tar
chmod +x helpers/pg_dump helpers/tar
exits 5 rsaenc -k public -o old -- helpers/tar 1
said 'ok-status 1'
for command in 'pg_dump 1' 'tar 2'; do
    # shellcheck disable=SC2086 # two words
    exits 5 rsaenc -k public -o old -- $command
    lacks ok-status .stderr
done
