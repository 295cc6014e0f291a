#!/bin/sh
# rsarecrypt -d against `gpg -d | bsdtar -xO | gpg -e`, on messages that gpg made.
#
#   bench/recrypt.sh [MEGABYTES [MEMBERS [RUNS]]]
#
# MEGABYTES (1200) is the plaintext of three large members, MEMBERS (20000) the number of small
# ones. Times are the best of RUNS (3). It needs about three times MEGABYTES in WORK (/dev/shm).
# BIN names the folder of the programs, GPG another gpg, and CASES some of
# "stored deflated ocb small". In "ocb" the members are stored, and rsarecrypt reads and writes OCB.
set -eu

megabytes=${1:-1200}
members=${2:-20000}
runs=${3:-3}
PATH=$(cd "${BIN:-$(dirname "$0")/../build/bin}" && pwd):$PATH
GPG=${GPG:-gpg}
work=$(mktemp -d "${WORK:-/dev/shm}/recrypt.XXXXXX")
export GNUPGHOME="$work/home"
trap 'gpgconf --kill gpg-agent; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"

mkdir -m 700 home
printf '%s\n' batch quiet 'trust-model always' no-auto-check-trustdb >home/gpg.conf
for name in receiver partner; do
    "$GPG" --passphrase '' --quick-generate-key $name rsa3072 cert,encrypt
done
"$GPG" --export-secret-keys receiver >receiver.key
"$GPG" --export partner >partner.pub

# best COMMAND [RUNS]: prints the seconds and the peak resident MiB of its fastest run.
best() {
    for _ in $(seq "${2:-$runs}"); do
        rm -rf out
        start=$(date +%s%N)
        env time -o peak -f %M sh -c "$1"
        echo "$(($(date +%s%N) - start)) $(cat peak)"
    done >timings
    sort -n timings | awk 'NR == 1 { printf "%.3f %.1f\n", $1 / 1e9, $2 / 1024 }'
}

# seal ZIP_LEVEL: packs and encrypts the folder `plain`, and removes it.
seal() {
    zip -qrm "-$1" in.zip plain
    ours="rsarecrypt -k receiver.key -r partner.pub -i in.gpg -d out"
    if [ "$name" = ocb ]; then
        rsaencmt -s -k receiver.key --mode ocb -i in.zip -o in.gpg
        ours="$ours -s --mode ocb"
    else
        "$GPG" -z 0 -r receiver -e <in.zip >in.gpg
    fi
    rm in.zip
}

# pipe NAME OPTIONS RUNS: times the peer, against `result`.
pipe() {
    peer=$(best "$GPG -d in.gpg | bsdtar -xOf - | $GPG $2 -r partner >out" "$3")
    echo "$peer $result" | awk -v name="$1" -v options="$2" '{
        printf "%s: pipe with gpg %s %.2f s, %.2f times as long\n", name, options, $1, $1 / $3 }'
}

# large NAME ZIP_LEVEL PRODUCER
large() {
    mkdir plain
    "$3" | head -c "${megabytes}000000" | split -b $((megabytes * 1000000 / 3 + 1)) - plain/
    sum=$(cat plain/* | cksum)
    seal "$2"
    result=$(best "$ours")
    got=$(for file in out/plain/*; do "$GPG" -d "$file"; done | cksum)
    [ "$got" = "$sum" ] || { echo "gpg decrypts something else" >&2 && exit 1; }
    rm -r out
    # shellcheck disable=SC2086
    strace -fc -o calls -e trace=write,writev,pwrite64,pwritev $ours
    writes=$(awk '$NF == "total" { print $4 }' calls)
    echo "$result $writes" | awk -v name="$1" -v mb="$megabytes" '{
        printf "%s: rsarecrypt %.2f s, %.0f MB/s, %.1f MiB resident, %.0f writes a GiB\n",
               name, $1, mb / $1, $2, $3 * 1073.74 / mb }'
    pipe "$1" "-e -z 0" "$runs"
    rm -r out in.gpg
}

noise() {
    openssl enc -aes-128-ctr -pbkdf2 -k seed </dev/zero 2>/dev/null
}

# Rows of numbers, which deflate to about a quarter.
rows() {
    seq 1000000000 7 999999999999
}

# small COUNT: members of 1,000 bytes.
small() {
    mkdir plain
    rows | head -c "${1}000" | split -a 5 -b 1000 - plain/
    seal 6
    best "$ours" | awk -v count="$1" '{
        printf "%d small members: %.2f s, %.0f a second, %.1f MiB resident\n",
               count, $1, count / $1, $2 }'
}

"$GPG" --version | head -n 1
for name in ${CASES:-stored deflated ocb small}; do
    case $name in
    stored | ocb) large "$name" 0 noise ;;
    deflated) large deflated 1 rows ;;
    small) small $((members / 4)) && small "$members" ;;
    *) echo "no such case: $name" >&2 && exit 2 ;;
    esac
done
