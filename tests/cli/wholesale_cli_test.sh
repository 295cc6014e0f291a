#!/usr/bin/env bash
# The wholesale formats from outside: others' files, openssl on ours, and their limits.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
SMALL_KEY=$FIXTURES/wholesale/test1024.der
seq 1 100000 >numbers

hex() {
    od -An -v -tx1 | tr -d ' \n'
}

# open_block FILE OFFSET HASH [LABEL]
open_block() {
    slice "$1" "$2" 256 | openssl pkeyutl -decrypt -keyform DER -inkey "$KEY" \
        -pkeyopt rsa_padding_mode:oaep -pkeyopt "rsa_oaep_md:$3" -pkeyopt "rsa_mgf1_md:$3" \
        ${4:+-pkeyopt "rsa_oaep_label:$4"}
}

check "files of the 2014 programs and of another implementation"
for file in "$FIXTURES"/wholesale/test*-*; do
    length=${file##*-}
    head -c "${length%.*}" numbers >plain
    for program in rsadec rsadecmt; do
        quietly $program -s -k "${file%-*}.der" -i "$file" >result
        same result plain
    done
done

check "openssl opens version 2"
head -c 400 numbers >plain
quietly rsaencmt -k "$KEY" -i plain -o cipher
equal "$(size_of cipher)" $((16 + 4 * 256))
first=$(open_block cipher 16 sha256 "$(slice cipher 0 16 | hex)" | hex)
secret=${first%00}
equal ${#secret} 64
for index in 1 2 3; do
    label=$(printf %s%016x%02x "$secret" $index $((index == 3)))
    open_block cipher $((16 + index * 256)) sha256 "$label"
done >result
same result plain

check "openssl opens version 1, from a file and from a pipe"
quietly rsaencmt -f rsa1 -k "$KEY" -i plain -o cipher
quietly rsaenc -f rsa1 -k "$KEY" -- cat plain >piped
for file in cipher piped; do
    equal "$(size_of $file)" $((3 * 256))
    { open_block $file 0 sha1 && open_block $file 256 sha1; } >message
    equal "$(hex <message)" "00abcdef0000000100000000000001a0$(hex <plain)"
    equal "$(open_block $file 512 sha1 | hex)  -" "$(slice $file 0 512 | sha256sum)"
done

check "version 1 states a length of more than 32 bits"
truncate -s 4294967297 huge
exits 4 rsaenc -k "$KEY" -f rsa1 -i huge | head -c 256 >start
equal "$(open_block start 0 sha1 | hex | cut -c 1-32)" 00abcdef000000010000000100000011

check "lengths around blocks and batches, written by one program and read by the other"
for blocks in 1 2 4 8 16 32 64 128 256 512 1024; do
    for step in -1 0 1; do
        head -c $((blocks * 62 + step)) numbers >plain
        rsaencmt -s -k "$SMALL_KEY" -i plain | rsadec -s -k "$SMALL_KEY" >result
        same result plain
        head -c $((blocks * 86 - 16 + step)) numbers >plain
        rsaenc -s -f rsa1 -k "$SMALL_KEY" -i plain | rsadecmt -s -k "$SMALL_KEY" >result
        same result plain
    done
done

check "a slow pipe's data comes out before its end"
has_arrived() {
    [ "$(size_of result)" -ge $((10 * 190)) ]
}
for suffix in '' mt; do
    : >result
    { head -c $((10 * 190 + 1)) numbers && wait_until has_arrived && echo in time; } |
        rsaenc$suffix -k "$KEY" | rsadec$suffix -k "$KEY" >>result
    equal "$(tail -c 8 result)" 'in time'
done

check "neither direction reads far ahead of a reader that lags"
{ /usr/bin/time -f %M -o encrypting rsaencmt -j 2 -f rsa -k "$KEY" -i /dev/zero || :; } 2>/dev/null |
    { /usr/bin/time -f %M -o decrypting rsadecmt -j 2 -k "$KEY" || :; } 2>/dev/null |
    head -c 300000 >result
equal "$(size_of result)" 300000
small_in_memory encrypting
small_in_memory decrypting

check "from 1 MiB, or with a command, the default format comes with a warning, unless it was chosen"
# A file is warned about at once, so the run need not go on: it meets a full device.
truncate -s 1M large
exits 4 rsaencmt -k "$KEY" -i large >/dev/full
said 'warning: .* the format rsa, which gpg cannot open'
said 'warning: -f pgp .* -f rsa '
truncate -s 1048575 limit
for options in '-i large -f rsa' '-i large -s' '-i limit'; do
    # shellcheck disable=SC2086
    exits 4 rsaencmt -k "$KEY" $options >/dev/full
    lacks warning "$WORK/.stderr"
done
exits 0 rsaencmt -k "$KEY" -z 1 -o cipher < <(cat large)
equal "$(grep -c 'gpg cannot open' "$WORK/.stderr")" 1
exits 0 rsaencmt -k "$KEY" -o cipher -- true
said 'gpg cannot open'
quietly rsaencmt -k "$KEY" -f rsa -o cipher -- true
quietly rsaencmt -k "$KEY" -o cipher.gpg -- true

check "an output named .asc without -a gets a warning"
exits 0 rsaenc -k "$KEY" -o text.ASC </dev/null
said 'text.ASC: warning: .* without -a'
quietly rsaenc -k "$KEY" -a -o text.asc </dev/null
