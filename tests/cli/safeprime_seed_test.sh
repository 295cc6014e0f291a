#!/usr/bin/env bash
# docs/seeds.md, followed by a program of its own, gives the groups that safeprime writes.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# agrees SEED KIND COUNT BITS...: on p, g and q, as OpenSSL reads them from the PEM blocks.
agrees() {
    python3 "$ROOT/tests/cli/seeded_groups.py" "$@" >expected
    quietly safeprime -s --seed "$1" --kind "$2" -n "$3" "${@:4}" -o groups.pem
    rm -f block*
    csplit -sz -f block groups.pem '/BEGIN/' '{*}'
    for block in block*; do
        openssl asn1parse -in "$block"
    done >parsed
    sed -n 's/.*INTEGER *:0*//p' parsed >found
    same found expected
}

check "safe primes at every alignment of bits to bytes, with -n and a repeated size"
sizes=(64 65 66 67 68 69 70 71 200 64)
python3 "$ROOT/tests/cli/seeded_groups.py" c0ffee safe 3 "${sizes[@]}" >groups
grep -vx 2 groups >expected
quietly safeprime --seed c0ffee -n 3 -f hex "${sizes[@]}" >found
same found expected
equal "$(head -n 1 found)" ED89AD852CD83307
agrees 0xABC safe 1 513

check "Schnorr groups"
agrees 1 schnorr 2 1024 1031

check "Lim-Lee groups with three, four and five factors"
agrees 00ff limlee 2 1024
agrees 7 limlee 1 1026 1283
