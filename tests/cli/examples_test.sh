#!/usr/bin/env bash
# Runs the examples in the README and in every manual, each page's in a folder of its own.
. "$(dirname "$0")/lib.sh"

# run_page NAME: runs standard input there. Nobody types a passphrase, and the searches are smaller.
run_page() {
    check "the examples in $1"
    mkdir -p "$1"
    sed 's/ --pass ask//; /genrsa/s/ 4096/ 2048/; s/^safeprime 2048/safeprime 1024/
        /^symbench/s/ 500G/ 1M/' >"$1.sh"
    grep -Eq '^(rsa[a-z]+|safeprime|symbench) ' "$1.sh" || fail "there are none"
    exits 0 no_terminal env -C "$1" sh -e "../$1.sh" </dev/null >"$1.out"
}

printed() {
    grep -Eq -- "$2" "$1.out" || fail "no '$2' in: $(cat "$1.out")"
}

# The blocks that build the project are those that run this test.
mkdir -p README/docs
seq 500 | tee README/docs/file >README/README.md
awk '/^```sh/ { block = ""; inside = 1; next }
    /^```/ { if (inside && block !~ /build-rsautl/) printf "%s", block; inside = 0 }
    { block = block $0 "\n" }' "$ROOT/README.md" >blocks
run_page README <blocks
printed README '^docs/file$'
same README/message.out README/README.md

for page in "$ROOT"/docs/man/*.1; do
    [ ! -L "$page" ] || continue
    sed -n '/^\.SH EXAMPLES/,$p' "$page" | sed -n '/^\.EX/,/^\.EE/p' |
        sed '/^\./d; s/\\-/-/g; s/\\e/\\/g' >blocks
    run_page "$(basename "$page" .1)" <blocks
done

check "what they leave is what their text says"
rsadec -k rsaenc/private.pem -i rsaenc/message.enc | same - rsaenc/message
rsadec --pass file:rsaenc/passphrase -i rsaenc/message.asc | same - rsaenc/message
equal "$(ls rsadec/restored) $(tar -tf rsadec/backup.tar)" 'documents documents/'
rsadec -k rsacheck/key.asc -i rsacheck/numbers.gpg | same - <(seq 500000)
printed rsakey '^key: +rsa4096$'
printed rsarecrypt 'reports/monday.txt$'
for file in out/reports/monday.txt.gpg backup.gpg; do
    rsadec -k rsarecrypt/partner.key -i rsarecrypt/$file | same - rsarecrypt/reports/monday.txt
done
printed safeprime '^dhparam.pem:.* good: safe prime'
printed symbench '^  rsaencmt .*--cipher'
grep -q '</svg>' symbench/modes.svg || fail "no plot"
