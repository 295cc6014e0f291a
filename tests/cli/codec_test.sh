#!/usr/bin/env bash
# Armor against gpg, and gzip files as gzip makes them.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"

check "armor is gpg's, line for line, and each reads the other's"
for length in 1 2 3 47 48 49 200000; do
    noise "$length" >data
    "$AIDS/codec_filter" armor <data >ours
    gpg --enarmor <data >theirs
    grep -v '^-----\|^Comment' ours >our-lines
    grep -v '^-----\|^Comment' theirs | same our-lines -
    gpg --dearmor <ours | same data -
    "$AIDS/codec_filter" dearmor <theirs | same data -
done

check "gzip members with file names are joined, and the CRC is checked"
seq 50000 >numbers
gzip -c data numbers >both.gz
cat data numbers >both
"$AIDS/codec_filter" gunzip <both.gz | same both -
{ head -c -8 both.gz && printf 1234 && tail -c 4 both.gz; } >bad.gz
exits 1 "$AIDS/codec_filter" gunzip <bad.gz >/dev/null
said 'incorrect data check'
