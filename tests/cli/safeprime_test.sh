#!/usr/bin/env bash
# safeprime makes what OpenSSL and OpenSSH accept.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

digest() {
    safeprime "$@" | sha256sum | cut -c 1-32
}

check "OpenSSL accepts fresh parameters, with generator 2 and the bits asked for"
exits 0 safeprime 777 -o dh.pem
said "warning: parameters of 777 bits are weak"
openssl dhparam -in dh.pem -check -text -noout >text 2>&1 || fail "$(cat text)"
grep -q '(777 bit)' text || fail "$(cat text)"
grep -Eq '(G|generator): +2 ' text || fail "$(cat text)"
openssl dhparam -in dh.pem >again.pem
same dh.pem again.pem

check "and the other kinds, as X9.42, without a word at 2048 bits"
for kind in limlee schnorr; do
    quietly safeprime 2048 --kind $kind --seed 1 -o $kind.pem
    equal "$(head -n 1 $kind.pem)" "-----BEGIN X9.42 DH PARAMETERS-----"
    equal "$(openssl pkeyparam -in $kind.pem -check -noout)" "Parameters are valid"
done

check "ssh-keygen keeps every moduli line, and a second run replaces the first"
safeprime -s 512 --format moduli -o moduli
quietly safeprime -s 512,641 -n 2 --format moduli -o moduli
equal "$(grep -Ec '^[0-9]{14} 2 6 100 (511|640) 2 [1-9A-F][0-9A-F]+$' moduli)" 4
exits 0 ssh-keygen -M screen -f moduli screened
equal "$(cut -d ' ' -f 2,5- screened)" "$(cut -d ' ' -f 2,5- moduli)"

check "hex and dec are the same prime"
equal "$(quietly safeprime 64 --seed c0ffee --format hex)" ED89AD852CD83307
equal "$(quietly safeprime 64 --seed 0xC0FFEE --format dec)" "$(printf %u 0xED89AD852CD83307)"

check "a seed gives the primes that docs/formats.md defines, in every release"
for how in -j1 -j3 --backend=openssl; do
    equal "$(digest 64,65,521 -n 2 -f hex --seed c0ffee $how)" 3ada5aa160709f0acf26c9a049303c6c
done
equal "$(digest 1024 --kind limlee -f hex --seed c0ffee)" 5ba75274d51bc625556bd3d84ffc495c
equal "$(digest 1024 --kind schnorr -f hex --seed c0ffee)" a08b704e23ff44fc2f0f7641b12fdfb0
equal "$(digest 64,64 -f hex --seed 1)" "$(digest 64 -n 2 -f hex --seed 01)"

check "each named group is OpenSSL's"
equal "$(safeprime --list-groups | wc -l)" 11
for name in $(safeprime --list-groups); do
    safeprime -s --group "$name" -o named.pem
    openssl genpkey -genparam -algorithm DH -pkeyopt "group:$(echo "$name" | sed s/modp/modp_/)" \
        -out theirs.pem
    same named.pem theirs.pem
done

check "when time runs out, the next RFC 3526 group stands in"
exits 0 safeprime 7000 --timeout 0.05 -o late.pem
said "warning: time ran out.*modp8192"
safeprime --group modp8192 >named.pem
same late.pem named.pem

check "but not where it would be something else than was asked for"
for options in "8000 --no-fallback" "8000 --seed 1" "8000 -n 2" "8000 -f moduli" 16384 \
    "8000 --kind schnorr" "64,8000 -f hex"; do
    # shellcheck disable=SC2086
    exits 6 safeprime $options --timeout 0.05 >out
    said "time ran out"
    same out /dev/null
done
exits 6 safeprime 16384 --timeout 0 -o late.pem
same late.pem named.pem

check "--keep-partial writes what was found, and leaves a file alone if that is nothing"
quietly safeprime 64 -n 3 -f hex --seed 1 >wanted
exits 6 safeprime 64,16384 -n 3 -f hex --seed 1 --timeout 1 --keep-partial -o partial
said "3 of 6 primes found and written"
same partial wanted
exits 6 safeprime 16384 -f hex --timeout 0 --keep-partial -o partial
same partial wanted
exits 4 safeprime 64,16384 -f hex --timeout 1 --keep-partial >/dev/full
exits 2 safeprime 64 -f hex --keep-partial

check "a search that ends in time is written"
equal "$(quietly safeprime 64 --seed c0ffee -f hex --timeout 600)" ED89AD852CD83307

check "Ctrl-C leaves no file"
mkdir interrupted
exits 130 timeout --preserve-status -s INT 0.2 safeprime 16384 -o interrupted/dh.pem
equal "$(ls -A interrupted)" ""

check "--profile shows each phase"
exits 0 safeprime 256 -n 2 -f dec --profile -v >out
said "^sieve .* candidates"
said "^test .* base-2 tests"
said "^confirm .* 128 Miller-Rabin rounds"
said "found 2 .*back end"

check "what makes no sense is wrong usage"
for options in "" 511 "63 -f hex" 16385 2048x "2048," "1023 --kind limlee" "2048 -n 0" \
    "2048 --kind schnorr -f moduli" "2048 --seed xyz" "2048 --seed=" "2048 --timeout -1" \
    "2048 --timeout 1m" "2048 --timeout nan" "--group modp1024" "2048 --group modp2048" \
    "--group modp2048 -n 2" "--check dh.pem -o dh.pem"; do
    # shellcheck disable=SC2086
    exits 2 safeprime $options
done

check "an output that cannot be written is found out before the search"
exits 4 safeprime 16384 -o missing/dh.pem
exits 4 safeprime --group modp2048 >/dev/full
