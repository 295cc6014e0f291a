#!/usr/bin/env bash
# What a run says about itself: --report, -v and SIGUSR1. And --min-size.
. "$(dirname "$0")/lib.sh"
needs python3

cp "$FIXTURES/wholesale/test2048.der" key
OTHER=$FIXTURES/pgp/cv25519.pub
seq 1000 >plain

# reported EXPRESSION: it is true in Python, with the members of report.json as variables.
reported() {
    python3 -c 'import json, sys
sys.exit(not eval(sys.argv[1], json.load(open("report.json", encoding="utf-8"))))' "$1" ||
        fail "not $1: $(cat report.json)"
}

check "a backup, and its restore"
rsakey generate ed25519 -o host
before=$(date -u +%FT%TZ)
quietly rsaencmt -k key -k "$OTHER" --sign host --zstd --report report.json -o cipher -- cat plain
reported "(status, error, warnings, format) == (0, None, [], 'pgp') and 0 <= seconds < 600"
reported "(plain_bytes, encrypted_bytes) == ($(size_of plain), $(size_of cipher))"
reported "sorted(r.split()[0] for r in recipients) == ['cv25519', 'rsa2048']"
quietly rsadecmt -k key --signer host --zstd --report report.json --verify cipher
reported "(status, plain_bytes, encrypted_bytes) == (0, $(size_of plain), $(size_of cipher))"
reported "len(recipients) == 2 and 'ed25519' in signer"
reported "'$before' <= signed_at <= '$(date -u +%FT%TZ)'"
quietly rsadec -k key --report report.json --verify cipher
reported "signer is None and signed_at is None"

check "-v shows the same"
exits 0 rsadec -v -k key --signer host --verify cipher
said 'signer: +ed25519.*, at 2'
said "encrypted bytes: $(size_of cipher)"
equal "$(grep -c 'recipient: ' "$WORK/.stderr")" 2

check "the size of a large file is right in every format"
noise 1500000 >large
for options in '-f pgp' '--mode cfb' '--mode seipd2' '-f pgp -a' '-f age' '-f rsa'; do
    # shellcheck disable=SC2086
    rsaencmt -k key $options --report report.json -i large -o sized
    reported "(plain_bytes, encrypted_bytes) == (1500000, $(size_of sized))"
done
rsaencmt -k key -f pgp -i large | rsarecrypt -k key -r key --report report.json -o sized
reported "(plain_bytes, encrypted_bytes) == (1500000, $(size_of sized))"

check "in the wholesale formats"
rsaenc -k key -f rsa --sign host -i plain -o wholesale
rsadec -k key --signer host --report report.json --verify wholesale
reported "format == 'rsa' and len(recipients) == 1 and 'ed25519' in signer"
seq 1000 | rsaenc -k key -f rsa1 --report report.json -o wholesale
reported "format == 'rsa1' and encrypted_bytes == $(size_of wholesale)"

check "every failure replaces the report, even one that comes before the option"
fails() {
    echo '{"status": 0}' >report.json
    exits "$@" >/dev/null
    reported "status == $1 and error"
}
fails 5 rsaenc -k key -f pgp --report report.json -- false
fails 3 rsaenc --pass file:missing --report report.json
fails 2 rsaenc --nonsense --report report.json
fails 3 rsadec --report=report.json cipher
fails 1 rsadec -k key --report report.json plain

check "any name stays valid JSON, and warnings are there under -q too"
exits 4 rsaenc -k key --report report.json -i $'a"\\\n\xff\xc3\xa9' -o refused
reported "error.startswith('a\"\\\\\\n\\\\xff\\xe9: ')"
quietly rsaenc -q -k key --report report.json -i plain -o binary.asc
reported "len(warnings) == 1 and warnings[0].startswith('binary.asc: ')"

check "the report replaces nothing that the run uses, and no private key"
cp plain input
exits 2 rsaenc -k key -i input --report ./input --nonsense
# shellcheck disable=SC2094
exits 2 rsaenc -k key --report input -o refused <input
same input plain
exits 2 rsaenc -k key -i plain -o new --report new
absent new
exits 2 rsaenc -k key -i plain --report host -o refused
said 'holds a private key'
exits 2 rsaenc -k key -i plain --report - | contains '"status": 2'
quietly rsaenc -k key -i plain -o new --report - >report.json
reported "status == 0"

check "nor a file after --, a recovery file that is only implied, or any backup"
for words in 'rsadec -k key' 'rsacheck --force' 'rsarecrypt --rotate -k key -r key'; do
    # shellcheck disable=SC2086
    exits 2 $words --report input -- input
    same input plain
done
rsaenc -k key -f pgp --recovery -i plain -o first.gpg
rsaenc -k key -f age -i plain -o second.age
sha256sum first.gpg* second.age >sums
exits 2 rsarecrypt --rotate -k key -r "$OTHER" --force --report first.gpg.rec first.gpg
exits 2 rsadec -k key --report first.gpg.rec --verify first.gpg
# The report's own name is forgotten, so the pattern's first match takes its place.
exits 2 rsacheck --report first.gpg second.age
said 'is an encrypted file'
exits 2 rsarecrypt --rotate -k key -r key --report second.age first.gpg
sha256sum --quiet -c sums
quietly rsaenc -k key -f pgp --report report.json -o new -- echo report.json

check "a report that cannot be written stops the run before its command"
exits 4 rsaenc -k key --report missing/report.json -o refused -- touch ran
absent ran

check "SIGUSR1 prints the progress while the input waits, and a fatal signal is reported"
mkfifo fifo
exec 3<>fifo
has_read() {
    kill -USR1 "$pid" && grep -q "^rsaencmt: $(size_of plain) bytes read in [0-9.]* s" progress
}
rsaencmt -k key -f pgp --report report.json -o refused -- sh -c 'touch started; exec cat fifo' \
    2>progress &
pid=$!
cat plain >&3
wait_until test -e started
wait_until has_read
kill -TERM $pid
exits 143 wait $pid
reported "status == 143 and error"
absent refused

check "--min-size counts the plaintext, and too little replaces nothing"
cp cipher old
quietly rsaenc -k key --zstd --min-size "$(size_of plain)" -i plain -o new
exits 1 rsaenc -k key --min-size 1M --report report.json -f pgp -o old -- cat plain
said "only $(size_of plain) bytes"
reported "status == 1 and plain_bytes == $(size_of plain)"
exits 1 rsadec -k key --zstd --min-size 4K -i new -o old
exits 1 rsarecrypt -k key -r key --min-size 4K -i wholesale -o old
same old cipher
exits 1 rsaenc -k key --min-size 1M --to 'cat >/dev/null && touch uploaded' plain
absent uploaded
exits 1 rsaenc -k key -f pgp --min-size 1M plain >unfinished
exits 1 rsadec -k key --verify unfinished
