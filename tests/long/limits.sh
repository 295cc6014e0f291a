#!/usr/bin/env bash
# The limits of docs/limits.md that ctest does not try, and how time and memory grow, all under a
# cap on both. It takes a few minutes and 1.5 GB in TMPDIR.
# shellcheck disable=SC2086,SC2046 # options are lists of words
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/tests/cli/gpg_lib.sh"
ln -s "$FIXTURES/wholesale/test1024.der" rsa
ln -s "$PGP" pgp
MIB=1048576
echo data >small
rsaenc -s -k rsa -f pgp -i small -o small.gpg
rsaenc -s -k rsa -a -i small -o small.asc
rsakey public -s -k pgp/ocb.sec | gpg --dearmor >cert
openssl pkey -in rsa -pubout -out public.pem

# capped STATUS COMMAND...: sets $cpu, in hundredths of a second, and $kib of resident memory.
capped() {
    status=$1
    shift
    exits "$status" prlimit --data=$((${CAP:-256} * MIB)) --cpu=60 \
        /usr/bin/time -f '%U %S %M' -o usage "$@" >printed
    set -- $(tail -n 1 usage | awk '{ printf "%d %d", ($1 + $2) * 100, $3 }')
    cpu=$1 kib=$2
}

# refused STATUS PATTERN COMMAND...
refused() {
    status=$1 pattern=$2
    shift 2
    capped "$status" "$@"
    said "$pattern"
    [ "$cpu" -le 100 ] || fail "the refusal took $cpu hundredths of a second"
}

# grows COUNT BYTES JOB...: `JOB... N` ends with a capped command. Ten times COUNT may take about
# ten times as long, and BYTES more memory for each further item.
grows() {
    count=$1 each=$2
    shift 2
    check "$*: $count, then ten times that"
    "$@" "$count"
    first_cpu=$cpu first_kib=$kib
    "$@" $((10 * count))
    echo "  $first_cpu and $cpu hundredths of a second, $first_kib and $kib KiB"
    [ "$cpu" -le $((20 * (first_cpu + 2))) ] || fail "time grows faster than the input"
    [ "$kib" -le $((first_kib + 4096 + 9 * count * each / 1024)) ] || fail "memory grows"
}

# lines N TEXT
lines() {
    { yes -- "$2" || true; } | head --lines "$1"
}

# copies N FILE
copies() {
    wanted=$(($1 * $(size_of "$2")))
    cp "$2" doubled
    while [ "$(size_of doubled)" -lt $wanted ]; do
        cat doubled doubled >twice
        mv twice doubled
    done
    head -c $wanted doubled
}

# letters N
letters() {
    head -c "$1" /dev/zero | tr '\0' a
}

# pad FILE SIZE: the file after blank lines.
pad() {
    lines $(($2 - $(size_of "$1"))) ''
    cat "$1"
}

check "a key file has 16 MiB"
for file in public.pem pgp/ocb.pub; do
    pad $file $((16 * MIB)) >key
    capped 0 rsaenc -k key -i small
    echo >>key
    refused 3 'limit is 16 MiB' rsaenc -k key -i small
done

check "a PEM file has 256 keys and certificates"
copies 256 public.pem >key
capped 0 rsaenc -k key -i small
cat public.pem >>key
refused 3 'more than 256' rsaenc -k key -i small

check "unlocking takes 30 million rounds"
lock() {
    openssl pkcs8 -topk8 -in rsa -v2 aes128 -iter "$1" -passout pass:a -outform DER -out key
}
letters 1 >pass
lock 30000000
capped 0 rsadec -k key --pass file:pass -i small.gpg
# The count's last byte goes from 0x80 to 0x90.
flip_bit key $(($(grep -obUaP '\x02\x04\x01\xc9\xc3\x80' key | cut -d : -f 1) + 5))
refused 3 'more than 30000000 rounds' rsadec -k key --pass file:pass -i small.gpg

# unsigned_key ALGORITHM BITS COUNT: a key packet whose modulus is all ones, then COUNT threes.
unsigned_key() {
    bytes=$((($2 + 7) / 8))
    length=$((8 + bytes + 3 * $3))
    put_bytes 153 $((length >> 8)) $((length & 255)) 4 0 0 0 1 "$1" $(($2 >> 8)) $(($2 & 255)) \
        $((255 >> (8 * bytes - $2))) $(lines $((bytes - 1)) 255) $(lines "$3" '0 2 3')
}

check "DSA has 4096 bits and ElGamal 16384: such keys fail only for want of a signature"
for kind in '17 4096 3' '16 16384 2'; do
    set -- $kind
    unsigned_key "$@" >key
    refused 3 'self-signature' rsaenc -k key -i small
    unsigned_key "$1" $(($2 + 1)) "$3" >key
    refused 3 'not supported' rsaenc -k key -i small
done

check "an option is given 1024 times"
capped 0 rsaenc $(lines 1024 '-k public.pem') -i small
refused 2 'more than 1024 times' rsaenc $(lines 1025 '-k public.pem') -i small

check "a passphrase has 1024 bytes"
letters 1024 >pass
capped 0 rsaenc --symmetric --pass file:pass -i small -o sealed
capped 0 rsadec --pass file:pass -i sealed
letters 1025 >pass
refused 3 1024 rsaenc --symmetric --pass file:pass -i small
refused 3 1024 rsadec --pass file:/dev/zero -i sealed

check "a user ID has 2048 bytes"
capped 0 rsakey generate ed25519 -f pgp --uid "$(letters 2048)" -o key --force
capped 0 rsaenc -k key -i small
refused 2 '1 to 2048 bytes' rsakey generate ed25519 -f pgp --uid "$(letters 2049)" -o key --force

check "1 MiB of text holds the start of the armor"
{ lines $((MIB - 28)) '' && cat small.asc; } >sealed
capped 0 rsadec -k rsa -i sealed
{ lines $MIB '' && cat small.asc; } >sealed
refused 1 'not an encrypted file' rsadec -k rsa -i sealed

check "-o follows 40 symbolic links"
for n in $(seq 41); do ln -s "link$((n - 1))" "link$n"; done
capped 0 rsaenc -k rsa -i small -o link40
refused 4 'symbolic links' rsaenc -k rsa -i small -o link41

check "1024 threads"
head -c $((100 * MIB)) /dev/zero >plain
# Each thread reserves a stack, and touches little of it.
CAP=10000
capped 0 rsaencmt -j 1024 -k rsa -f pgp -z 1 -i plain -o sealed
echo "  $kib KiB"
capped 0 rsadecmt -j 1024 -k rsa -i sealed --verify
CAP=
refused 4 'cannot start a thread' rsaencmt -j 1024 -k rsa -i small
refused 2 '1 to 1024' rsaencmt -j 1025 -k rsa -i small

check "safeprime takes 64 sizes, a million primes of each, and a seed of 512 digits"
capped 0 safeprime -f hex "$(lines 64 64 | paste -s -d ,)" --seed "$(letters 512)"
refused 2 'more than 64 sizes' safeprime -f hex "$(lines 65 64 | paste -s -d ,)"
refused 2 '1 to 512 hex' safeprime -f hex 64 --seed "$(letters 513)"
capped 6 safeprime -f hex 64 -n 1000000 --timeout 0.2
refused 2 '1 to 1000000' safeprime -f hex 64 -n 1000001
capped 0 safeprime -f hex 64 --timeout 1000000000
refused 2 billion safeprime -f hex 64 --timeout 1000000001
capped 6 safeprime 16384 -j 2 --timeout 1
refused 2 16384 safeprime 16385

check "a parameter file has 16 MiB"
safeprime --group modp2048 -o group.pem
pad group.pem $((16 * MIB)) >params
capped 0 safeprime --check params
echo >>params
refused 1 '16 MiB' safeprime --check params
refused 1 '16 MiB' safeprime --check /dev/zero

# seal OPTIONS MIB
seal() {
    noise $(($2 * MIB)) >plain
    capped 0 rsaencmt -j 2 -s -k rsa $1 -o "sealed$2" -- cat plain
}

# open MIB
open() {
    capped 0 rsadecmt -j 2 -s -k rsa -i "sealed$1" --verify
    rm "sealed$1"
}

for options in '-f rsa' '-f rsa1' '-f rsa -z 1 --sign rsa'; do
    grows 1 0 seal "$options"
    grows 1 0 open
done
for options in '--mode ocb' '--mode cfb' '-a --sign rsa' '--cipher aes128,aes256'; do
    grows 30 0 seal "$options"
    grows 30 0 open
done
grows 10 0 seal '-f pgp -z 1'
grows 10 0 open

# expand MIB: of zeros, from a small file.
expand() {
    head -c $(($1 * MIB)) /dev/zero | rsaencmt -s -k rsa -f pgp -z 1 -o sealed
    capped 0 rsadec -k rsa -i sealed --verify
}
grows 50 0 expand

check "a cascade has 9 ciphers, and fits in 64 MiB"
noise $((50 * MIB)) >plain
capped 0 rsaencmt -j 2 -k rsa --cipher "$(lines 9 aes128 | paste -s -d ,)" -i plain -o sealed
[ "$kib" -lt 65536 ] || fail "$kib KiB"
capped 0 rsadecmt -j 2 -k rsa -i sealed --verify
[ "$kib" -lt 65536 ] || fail "$kib KiB"
refused 2 'limit is 9' rsaenc -k rsa --cipher "$(lines 10 aes128 | paste -s -d ,)" -i small

# armor_with TEXT N: that many more lines after BEGIN.
armor_with() {
    { head -n 1 small.asc && lines "$2" "$1" && tail -n +2 small.asc; } >sealed
    capped 0 rsadec -k rsa -i sealed
}
grows 1000000 0 armor_with 'Comment: text'
grows 1000000 0 armor_with ' '

markers() {
    printf '\312\003PGP' >packet
    { copies "$1" packet && cat small.gpg; } >sealed
    capped 0 rsadec -k rsa -i sealed
}
grows 1000000 0 markers

# A key file is held in memory, in a buffer that doubles, and once more as packets.
pem_headers() {
    { head -n 1 public.pem && lines "$1" a:b && tail -n +2 public.pem; } | tr '\n' '\r' >key
    capped 0 rsaenc -k key -i small
}
grows 100000 20 pem_headers

armor_blocks() {
    { copies "$1" block && cat pgp/ocb.pub; } >key
    capped 0 rsaenc -k key -i small
}
printf -- '-----%s PGP ARMORED FILE-----\n' BEGIN END >block
grows 10000 200 armor_blocks

signatures() {
    { cat cert && copies "$1" packet; } >key
    capped 0 rsaenc -k key -i small
}
slice cert "$(gpg --list-packets cert | sed -n 's/^# off=\([0-9]*\).*/\1/p' | tail -n 1)" >packet
grows 10000 500 signatures

mkdir keys
for n in $(seq 1025); do rsakey generate ed25519 -f pgp --uid "$n" -o "keys/$n"; done
recipients() {
    cat $(seq -f keys/%g "$1") >key
    capped 0 rsaenc -k key -i small -o "sealed$1"
}
last_recipient() {
    cat $(seq -f keys/%g "$1" -1 1) >key
    capped 0 rsadec -k key -i "sealed$1"
}
grows 100 8000 recipients
grows 100 8000 last_recipient

check "a message has 1024 recipients, and gpg verifies a signature that names 400 or has more"
cat keys/* >key
refused 2 'limit is 1024' rsaenc -k key -i small
gpg_import keys/1 pgp/ocb.pub
for count in 400 1024; do
    cat $(seq -f keys/%g $count) >key
    capped 0 rsaenc -k key --sign pgp/ocb.sec -i small -o sealed
    capped 0 rsadec -k keys/$count --signer pgp/ocb.pub -i sealed
    exits 0 gpg --status-fd 2 -d sealed >printed
    said GOODSIG
done

# members KIND N
members() {
    rm -rf tree out archive.*
    mkdir tree
    (cd tree && seq "$2" | xargs touch)
    bsdtar -a -cf "archive.$1" tree
    rsaenc -s -k rsa -f pgp -i "archive.$1" -o sealed
    capped 0 rsarecrypt -j 2 -k rsa -r rsa -i sealed -d out
}
grows 1000 400 members tar
grows 1000 400 members zip

# folders N: one member, that deep.
folders() {
    rm -rf out
    tar -cf archive.tar --transform "s,^,$(lines "$1" a/ | tr -d '\n')," small
    rsaenc -s -k rsa -f pgp -i archive.tar -o sealed
    capped 0 rsarecrypt -j 2 -k rsa -r rsa -i sealed -d out
}
grows 195 0 folders

# taken_back N: the same, and the file cannot be put in place.
taken_back() {
    folders "$1"
    rm -rf out
    set -- rsarecrypt -s -j 2 -k rsa -r rsa -i sealed -d out
    FAILING_LIST=1 LD_PRELOAD=$AIDS/failing_preload.so "$@"
    rm -rf out
    capped 4 env FAILING="$(sed -n 's/ renameat2 .*//p' calls)" \
        LD_PRELOAD="$AIDS/failing_preload.so" "$@"
    absent out
}
grows 195 0 taken_back

primes() {
    capped 0 safeprime -j 2 64 -n "$1" -f hex -o "primes$1"
}
numbers() {
    capped 0 safeprime -j 2 --check "primes$1"
}
moduli() {
    lines "$1" "$(safeprime --group modp2048 -f moduli)" >params
    capped 0 safeprime -j 2 --check params
}
grows 300 0 primes
grows 300 0 numbers
grows 2000 1500 moduli
