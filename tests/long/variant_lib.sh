# shellcheck shell=bash
# For the tests that build the programs another way and compare them with those in $BIN.
. "$ROOT/scripts/packages.sh"

# build_variant FOLDER CMAKE_OPTION...: with warnings as errors.
build_variant() {
    [ -x "$BIN/rsaenc" ] || fail "run ./build-rsautl.sh build first"
    check "it builds in $1"
    cmake -S "$ROOT" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DRSAUTL_STRICT=ON \
        -DRSAUTL_TESTS=OFF -DRSAUTL_CUDA=OFF -B "$@" >log
    cmake --build "$1" --parallel "$(nproc)" >log || fail "$(cat log)"
    variant_bin=$1/bin
}

# variant PROGRAM ARGUMENT...: $launcher holds the words that start a foreign program.
variant() {
    program=$1
    shift
    # shellcheck disable=SC2086
    ${launcher:-} "$variant_bin/$program" "$@"
}

# both_ways KEY OPTION...: each build opens what the other wrote.
both_ways() {
    key=$1
    shift
    check "both ways with ${key##*/} $*"
    unzstd=
    [[ $* != *--zstd* ]] || unzstd=--zstd
    variant rsaencmt -s -j 2 -k "$key" "$@" -i plain -o theirs
    rsadec -s -k "$key" $unzstd -i theirs -o result
    same result plain
    rsaenc -s -k "$key" "$@" -i plain -o ours
    variant rsadecmt -s -j 2 -k "$key" $unzstd -i ours -o result
    same result plain
}

compare_variant() {
    variant rsaenc --version
    variant rsakey generate rsa --bits 2048 -o rsa.pem
    variant rsakey generate ed25519 --format pgp --uid test -o ed25519.asc
    variant rsakey generate ed25519 --format pgp6 -o version6.asc
    variant rsakey generate age -o identity
    { seq 2000 && noise 3001; } >plain
    both_ways rsa.pem -f rsa1
    both_ways rsa.pem -f rsa -z 6
    both_ways rsa.pem -f rsa --sign rsa.pem
    both_ways "$FIXTURES/rsa/4096-four.der" -f rsa
    for key in elgamal p256 p521; do
        both_ways "$FIXTURES/pgp/$key.sec"
    done
    { seq 500000 && noise 5000001; } >plain
    both_ways rsa.pem --mode ocb
    both_ways rsa.pem --mode cfb --armor --sign rsa.pem
    both_ways version6.asc --sign version6.asc
    both_ways rsa.pem -f age --armor
    both_ways identity --zstd
    both_ways ed25519.asc -z 1 --cipher twofish,camellia256 --sign ed25519.asc

    check "a passphrase"
    echo sesame >pass
    variant rsaenc --symmetric --pass file:pass -i plain | rsadec --pass file:pass | same - plain
    rsaenc --symmetric --pass file:pass -i plain | variant rsadec --pass file:pass | same - plain

    check "a cut file is refused"
    head -c -1 ours | exits 1 variant rsadecmt -s -k ed25519.asc --verify

    check "recovery files, rotation and ranges"
    variant rsaencmt -k ed25519.asc --zstd --recovery -i plain -o backup
    rsacheck --create --recovery-file ours.rec backup
    same ours.rec backup.rec
    flip_bit backup 100000
    variant rsacheck -s --repair backup
    variant rsarecrypt --rotate -k ed25519.asc -r rsa.pem backup
    quietly rsacheck backup
    variant rsadecmt -k rsa.pem --zstd --range 5M:1M -i backup -o result
    slice plain $((5 << 20)) $((1 << 20)) | same - result

    check "archives"
    need_packages zip
    zip -q -1 archive.zip plain
    tar -cf archive.tar plain
    for kind in zip tar; do
        rsaenc -k rsa.pem -f pgp -i archive.$kind | variant rsarecrypt -k rsa.pem -r ed25519.asc -d $kind
        rsadec -k ed25519.asc -i $kind/plain.gpg | same - plain
    done

    check "a seed gives the same primes"
    for search in safe:512 limlee:1024 schnorr:1024; do
        set -- safeprime -s --seed 01 --kind "${search%:*}" "${search#*:}"
        variant "$@" >theirs
        "$@" | same - theirs
    done

    check "symbench counts beyond 32 bits"
    variant symbench --cipher aes256 --runs 1 --size 500G >table
    grep -q '537 GB' table || fail "$(cat table)"
}
