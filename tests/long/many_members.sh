#!/bin/sh
# rsarecrypt keeps only a name and a few numbers for each member.
. "$(dirname "$0")/../cli/lib.sh"

key=$FIXTURES/wholesale/test2048.der
mkdir plain
seq 1000000 | head -c 6000000 | split -a 4 -b 60 - plain/

check "100,000 members pass in under 64 MiB"
rsaencmt -k "$key" -f pgp -- zip -qr - plain |
    quietly /usr/bin/time -f %M -o peak rsarecrypt -j 2 -k "$key" -r "$key" -d out
small_in_memory peak
equal "$(find out -type f | wc -l)" 100000
rsadec -k "$key" -i out/plain/abcd.gpg | same - plain/abcd
