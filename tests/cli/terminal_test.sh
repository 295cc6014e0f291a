#!/usr/bin/env bash
# What a person at a terminal sees: prompts and the progress bar.
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES/wholesale/test2048.der" key
cp "$FIXTURES/wholesale/test2048-1.rsaenc" message
openssl pkey -inform DER -in key -aes128 -passout pass:sesame -out locked

shows() {
    [ "$(grep -Ec -- "$1" screen || true)" -ge "${2:-1}" ]
}

# typist ANSWER...: types each once its question is on the screen, then waits for the end.
typist() {
    asked=0
    for answer in "$@"; do
        wait_until shows '(assphrase.*|again): |until Ctrl-D' $((asked += 1))
        printf '%b' "$answer"
    done
    wait_until shows '^finished'
}

# on_terminal STATUS COMMAND [ANSWER...]: leaves what was shown in `screen`.
on_terminal() {
    status=$1 line=$2
    shift 2
    : >screen
    typist "$@" | SHELL=/bin/sh env --default-signal=INT script -qefc \
        "trap : INT; $line; status=\$?; echo; echo status \$status; stty -a; echo finished" /dev/null >>screen
    saw "^status $status.\$"
    saw ' echo '
}

saw() {
    shows "$1" || fail "no '$1' in: $(cat screen)"
}

never_saw() {
    if shows "$1"; then fail "'$1' in: $(cat screen)"; fi
}

check "a passphrase is asked for without echo, and again after a slip"
on_terminal 0 'rsadec -k locked <message -o result' 'slip\n' 'sesame\n'
saw '^Passphrase for locked: '
never_saw 'slip|sesame'
equal "$(cat result)" 1

check "three slips end it"
on_terminal 3 'rsadec -k locked -i message' 'a\n' 'b\n' 'c\n'
saw 'locked: wrong passphrase'

check "an interrupt at the prompt brings the echo back"
on_terminal 130 'rsadec -k locked -i message' 'ses\003'

check "a new passphrase is typed twice"
on_terminal 3 'rsaenc --symmetric -i key -o refused' 'one\n' 'two\n'
saw 'differ'
absent refused

check "and then opens the file"
on_terminal 0 'rsaenc --symmetric -i key -o cipher' 'sesame\n' 'sesame\n'
on_terminal 0 'rsadec -i cipher -o result' 'sesame\n'
same result key

check "a new key is locked with a typed passphrase"
on_terminal 0 'rsakey generate ed25519 --pass ask -o typed' 'sesame\n' 'sesame\n'
openssl pkey -in typed -passin pass:sesame -noout
exits 1 openssl pkey -in typed -passin pass:other -noout
exits 3 no_terminal rsakey generate ed25519 --pass ask -o refused
absent refused

check "waiting for typed data does not look like a hang"
on_terminal 0 'rsaenc -k key -o cipher' 'typed\n\004'
equal "$(rsadec -k key -i cipher)" typed

check "binary ciphertext is not written to a terminal"
ln -s /proc/self/fd/1 stdout
for options in '-k key' '-k key -o stdout' --symmetric; do
    on_terminal 2 "rsaenc -i key $options"
    saw 'not written to a terminal'
done
on_terminal 2 'rsarecrypt -k key -r key -i message'
saw 'give -d DIR, -o FILE or --list'

check "but armor is"
on_terminal 0 'rsaenc -k key -a -i message'
saw '^-----END PGP MESSAGE-----'

check "quick work shows no bar"
on_terminal 0 'rsaenc -k key -i key -o cipher'
never_saw 'B/s'

check "slow work shows the rate, unless -s; the bar is gone at the end"
echo 'cat key; sleep 1.3; cat key; sleep 0.3; cat key' >slowly
on_terminal 0 'rsaenc -k key -f rsa -o cipher -- sh slowly'
saw "[0-9] k?B/s .*$(printf '\r +\r')"
on_terminal 0 'rsaenc -s -k key -o cipher -- sh slowly'
never_saw 'B/s'

check "with a known length it shows the time left"
truncate -s 1T huge
on_terminal 0 "{ rsaencmt -f rsa -k key -i huge || true; } | { sleep 1.2; head -c 5000000 >result; }"
saw '\[ *\] +0% .*B/s +[0-9]+ h [0-9]+ min left'
