#!/usr/bin/env bash
# What users of other tools ran into, and the way to OpenPGP from the command line.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der
PGP=$FIXTURES/pgp
noise 5000000 >random
head -c 5000 random >plain

check "no terminal, no HOME, an empty environment and a read-only working directory"
mkdir -m 555 bare
as_cron() (
    cd bare
    no_terminal env -i ASAN_OPTIONS="$ASAN_OPTIONS" "$@"
)
for format in rsa rsa1 pgp; do
    quietly as_cron "$BIN/rsaencmt" -k "$KEY" -f $format -- /bin/cat ../plain >cipher
    quietly as_cron "$BIN/rsadecmt" -k "$KEY" -f $format <cipher >result
    same result plain
done
equal "$(ls -A bare)" ''

# gives FORMAT OUTPUT OPTION...
gives() {
    format=$1 output=$2
    shift 2
    exits 0 rsaenc -v -i plain -o "$output" "$@"
    said "format: +$format "
    quietly rsadec -k "$KEY" -k "$PGP/rsa.sec" -f "$format" -i "$output" >result
    same result plain
}

check "the format follows from the keys, the options and the name of the output"
gives rsa out.enc -k "$KEY"
gives rsa out.gpg.enc -k "$KEY" -z 6 --sign "$KEY"
gives rsa out.gpg -k "$KEY" -f rsa
for name in out.gpg out.PGP out.asc; do gives pgp $name -k "$KEY"; done
gives pgp out -k "$FIXTURES/wholesale/test4096.der" -k "$KEY"
gives pgp out -k "$KEY" -a
gives pgp out -k "$KEY" --cipher twofish,aes256
gives pgp out -k "$KEY" --mode cfb
exits 1 rsadec -k "$KEY" --mode ocb -i out

check "a certificate that nobody has marked as trusted"
gives pgp out -k "$PGP/rsa.pub"

check "a CFB file whose MDC is wrong or missing"
quietly rsaenc -k "$KEY" --mode cfb -i plain -o cipher
head -c -22 cipher >missing
flip_bit cipher $(($(size_of cipher) - 5))
for file in cipher missing; do
    exits 1 rsadec -k "$KEY" -i $file -o refused
    absent refused
done

check "a bare Ed25519 key signs, and does not encrypt"
openssl genpkey -algorithm ed25519 -out host.pem
openssl pkey -in host.pem -pubout -out host.pub
for format in rsa pgp; do
    quietly rsaenc -k "$KEY" -f $format --sign host.pem -i plain -o cipher
    quietly rsadec -k "$KEY" --signer "$KEY" --signer host.pub -i cipher --verify
    exits 1 rsadec -k "$KEY" --signer "$KEY" -i cipher -o refused
    absent refused
    exits 3 rsaenc -k host.pub -f $format -i plain -o refused
done

check "lengths around chunks and batches"
for power in 9 13 16 17 18 19 20 22; do
    for step in -1 0 1; do
        head -c $(((1 << power) + step)) random >plain
        for mode in ocb cfb; do
            rsaencmt -k "$KEY" --mode $mode -i plain | rsadecmt -k "$KEY" >result
            same result plain
        done
    done
done

check "a slow pipe's whole chunks come out before its end"
has_arrived() {
    [ "$(size_of result)" -ge 100000 ]
}
: >result
{ head -c 300000 random && wait_until has_arrived && echo in time; } |
    rsaencmt -k "$KEY" -f pgp | rsadecmt -k "$KEY" >>result
equal "$(tail -c 8 result)" 'in time'

check "a fast pipe gives the same data on few threads and on many"
noise 3000001 >burst
burst_key=$FIXTURES/wholesale/test2048.der
for threads in 1 2 3; do
    # The pause leaves part of a chunk behind when the first batches are flushed.
    { slice burst 0 1200000 && sleep 0.1 && slice burst 1200000; } |
        quietly rsaencmt -j $threads -f pgp -k "$burst_key" >burst.gpg
    rsadecmt -k "$burst_key" -i burst.gpg | same - burst
done
