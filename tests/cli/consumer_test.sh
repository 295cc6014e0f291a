#!/usr/bin/env bash
# --to COMMAND: the command sees the end of its input only when all has succeeded.
# shellcheck disable=SC2016 # the commands' own shells expand these
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/process_lib.sh"

cp "$FIXTURES/pgp/ocb.pub" public
cp "$FIXTURES/pgp/ocb.sec" private
noise 3000000 >plain
rsaenc -k public -i plain -o cipher
head -c -10 cipher >short
mkfifo feed

# `upload` leaves the file `saw-end` as soon as its input ends, whatever signals it can survive.
cat >helpers/upload <<'END'
#!/bin/sh
trap '' HUP INT TERM
echo $$ >upload.pid
cat >part
: >saw-end
END
chmod +x helpers/upload
when_uploading='until [ -s part ]; do sleep .01; done'

succeeded() {
    rm saw-end upload.pid
    mv part result
}

was_stopped() {
    will_end upload
    absent saw-end
    rm -f part
}

check "each program writes to the command, silently"
for suffix in '' mt; do
    quietly rsaenc$suffix -k public --to upload -- cat plain
    succeeded
    quietly rsadec$suffix -k private -i result --to upload
    succeeded
    same result plain
done
quietly rsarecrypt -k private -r public -i cipher --to upload
succeeded
rsadec -k private -i result | cmp - plain

check "the command has our standard output, and may get no data at all"
rsaenc -k public --to cat </dev/null | rsadec -k private --to 'wc -c' >result
equal "$(cat result)" 0

check "a bare RSA key gives OpenPGP"
rsaenc -k "$FIXTURES/wholesale/test2048.der" -i plain --to cat >result
quietly rsadec -k "$FIXTURES/wholesale/test2048.der" -f pgp -i result --verify

check "a failure stops the command and all its children before the pipe closes"
for consumer in upload 'cat | cat | upload' 'setsid -w upload' 'upload; : >saw-end' \
    'setsid -f upload; sleep 100'; do
    exits 5 rsaencmt -k public --to "$consumer" -- sh -c "cat plain; $when_uploading; exit 1"
    said '^rsaencmt: sh: .*status 1'
    ended upload
    absent saw-end
    rm part
done
exits 1 rsadecmt -k private -i short --to upload
was_stopped
exits 1 rsarecrypt -k private -r public -i short --to upload
was_stopped

check "so does a signal, even SIGKILL"
for signal in TERM KILL; do
    in_background rsaencmt -k public --to 'cat | upload' -- sh -c 'cat plain; exec idle producer'
    started producer upload
    dies_of $signal
    will_end producer
    was_stopped
    for program in rsadecmt 'rsarecrypt -r public'; do
        # shellcheck disable=SC2086 # a list of words
        in_background $program -k private -i feed --to upload
        exec 8>feed
        head -c 2000000 cipher >&8
        started upload
        dies_of $signal
        exec 8>&-
        was_stopped
    done
done

check "and SIGKILL for our process group, which a command has left"
in_background setsid rsaenc -k public --to 'setsid -w upload' -- idle producer
started producer upload
kill -s KILL -- "-$pid"
exits 137 wait "$pid"
will_end producer
was_stopped

check "the supervisor does not answer to the program's name"
in_background rsaenc -k public --to upload -- idle producer
started producer upload
equal "$(ps -o comm= --ppid "$pid" | xargs)" 'supervisor supervisor'

check "if it is killed all the same, the shell does not go on"
dies_of TERM
ended producer
was_stopped
in_background rsaenc -k public -i feed --to 'echo $PPID >supervisor.pid; cat >/dev/null && : >saw-end'
exec 8>feed
started supervisor
kill -s KILL "$(cat supervisor.pid)"
will_end supervisor
exec 8>&-
exits 5 wait "$pid"
absent saw-end

check "a command that fails is exit 5, before or after the end"
exits 5 rsaenc -k public -i plain --to 'cat >/dev/null; exit 3'
said '^rsaenc: --to: .*exit status 3'
exits 5 rsadecmt -k private -i cipher --to 'exit 3'
said '^rsadecmt: --to: .*exit status 3'
exits 5 rsarecrypt -k private -r public -i cipher --to 'cat >/dev/null; kill -s KILL $$'
said 'killed by signal 9'
exits 5 rsaenc -k public -i plain --to no-such-program
said 'PATH is short'

check "so is one that stops reading, however little is left"
for input in plain public; do
    for consumer in true 'head -c 10 >/dev/null'; do
        exits 5 rsaencmt -k public -i $input --to "$consumer"
        said 'stopped reading'
    done
done
exits 5 rsadec -k private -i cipher --to 'exec idle consumer <&-'
said 'stopped reading'
ended consumer
exits 5 rsadec -k private -i cipher --to 'setsid -f idle holder'
said 'stopped reading'
ended holder

check "that is noticed while the input is quiet, and stops the producer"
exits 5 rsaencmt -k public --to 'until [ -s producer.pid ]; do sleep .01; done; exit 3' -- idle producer
said '^rsaencmt: --to: .*exit status 3'
ended producer
exec 8<>feed
head -c 300000 cipher >&8 &
exits 5 rsadec -k private -i feed --to 'sleep 0.3; exit 3'
wait $!
exec 8>&-

check "a command that succeeds keeps its daemons"
quietly rsaenc -k public -i plain --to 'idle daemon >/dev/null 2>&1 & cat >/dev/null'
started daemon
refute has_ended daemon
kill "$(cat daemon.pid)"

check "the command can ask on the terminal"
on_terminal "rsaencmt -k public --to 'ask >answer && upload' -- cat plain" Password: 'sesame\n'
contains '^status 0' screen
equal "$(cat answer)" sesame
succeeded

check "the echo is back after it was killed at its prompt"
rm asking
on_terminal "rsaenc -k public --to ask -- sh -c 'until [ -e asking ]; do sleep .01; done; exit 1'" \
    Password: ''
contains '^status 5' screen
contains ' echo ' screen

check "wrong usage and a wrong key are found before the command starts"
exits 2 rsaenc -k public -i plain --to upload -o file
exits 2 rsadec -k private -i cipher --to upload -o file
exits 2 rsadec -k private -i cipher --to upload --verify
exits 2 rsarecrypt -k private -r public -i cipher --to upload -d folder
exits 2 rsarecrypt -k private -i cipher --to upload --list
exits 2 rsaenc -k public -i plain --to ' '
exits 2 rsaenc -k public -i plain --to upload --to upload
exits 4 rsaenc -k public -i missing --to upload
exits 3 rsadec -k "$FIXTURES/pgp/rsa.sec" -i cipher --to upload
exits 3 rsarecrypt -k "$FIXTURES/pgp/rsa.sec" -r public -i cipher --to upload
absent upload.pid
