#!/usr/bin/env bash
# Where passphrases come from, and how they are read.
. "$(dirname "$0")/lib.sh"

MESSAGE=$FIXTURES/wholesale/test2048-1.rsaenc

# lock PASSPHRASE_FILE KEY: as OpenSSL does it, which keeps a CR or a byte order mark.
lock() {
    openssl pkey -inform DER -in "$FIXTURES/wholesale/test2048.der" -aes128 -passout "file:$1" \
        -out "$2"
}

# opens KEY SPEC
opens() {
    quietly no_terminal rsadec -k "$1" --pass "$2" -i "$MESSAGE" >result
    equal "$(cat result)" 1
}

printf ' open sesame \nsecond line\n' >unix
printf ' open sesame ' >unended
printf ' open sesame \r\n' >windows
printf '\357\273\277 open sesame \r\n' >notepad
lock unix key

check "the first line of a file, a variable or a descriptor"
opens key file:unix
opens key file:unended
PASS=$(cat unix)
export PASS
opens key env:PASS
opens key fd:3 3<unix

check "a passphrase on a descriptor while the data is on standard input, even on the same one"
equal "$(rsadec -k key --pass fd:3 3<unix <"$MESSAGE")" 1
equal "$(cat windows "$MESSAGE" | rsadec -k key --pass fd:0)" 1

check "a file saved on Windows, whether or not the key was locked with its wrappings"
for file in windows notepad; do
    opens key file:$file
    lock $file $file.key
    opens $file.key file:$file
done

check "without a terminal nothing prompts, and the option is named"
exits 3 no_terminal rsadec -k key -i "$MESSAGE" <unix
said '^rsadec: key: a passphrase is needed'
said ' --pass '
exits 3 no_terminal rsaenc -k key --pass file:unix --sign key -i unix -o refused
said ' --sign-pass '
exits 3 no_terminal rsaenc --symmetric -i unix -o refused
said ' --pass '

check "sources that fail"
exits 3 rsadec -k key --pass file:nowhere -i "$MESSAGE"
said '^rsadec: nowhere: .*No such file'
exits 3 rsadec -k key --pass env:NOT_SET -i "$MESSAGE"
said 'NOT_SET is not set'
exits 3 rsadec -k key --pass fd:9 -i "$MESSAGE" 9<&-
exits 3 rsadec -k key --pass file:/dev/zero -i "$MESSAGE"
said 'longer than 1024'

check "a passphrase on the command line is refused, and not repeated"
for spec in hunter2 pass:hunter2; do
    exits 2 rsadec -k key --pass $spec -i "$MESSAGE"
    said 'file:PATH'
    lacks hunter2 "$WORK/.stderr"
done

check "a new passphrase is never empty, and is text"
printf '\r\n' >blank
exits 3 rsaenc --symmetric --pass file:blank -i unix -o refused
said 'is empty'
iconv -t UTF-16 unix >utf16
exits 3 rsaenc --symmetric --pass file:utf16 -i unix -o refused
said 'UTF-16'
absent refused

check "a new passphrase does not keep the wrappings"
quietly rsaenc --symmetric --pass file:notepad -i unix -o cipher
quietly rsadec --pass file:unended -i cipher >result
same result unix
