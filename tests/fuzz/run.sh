#!/usr/bin/env bash
# Builds the fuzz targets with clang and runs them. docs/testing.md describes it.
# shellcheck source-path=SCRIPTDIR/../..
set -euo pipefail
cd "$(dirname "$0")/../.."
. scripts/packages.sh

usage() {
    echo "usage: tests/fuzz/run.sh SECONDS|keep|coverage [TARGET...]" >&2
    exit 2
}

# build_in FOLDER OPTION...
build_in() {
    cmake -S . -B "$1" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_C_COMPILER=clang \
        -DRSAUTL_CUDA=OFF "${@:2}"
    cmake --build "$1" --parallel "$(nproc)" --target "${names[@]/%/_fuzz}"
}

# Leaks are found at the exit. OpenSSL's caches would set off a slow search after most inputs.
do_fuzz() {
    "build-fuzz/tests/$1_fuzz" -max_total_time="$action" -max_len=8192 -timeout=60 \
        -detect_leaks=0 -artifact_prefix="build-fuzz/$1-" "build-fuzz/corpus/$1"
}

# Keeps the fewest and smallest inputs that reach all edges, whatever the number of passes.
do_keep() {
    local kept=build-fuzz/kept
    rm -rf "$kept"
    mkdir "$kept"
    "build-fuzz/tests/$1_fuzz" -merge=1 -use_counters=0 "$kept" "build-fuzz/corpus/$1"
    tar -C "$kept" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c . |
        gzip -9n >"tests/fuzz/corpus/$1.tar.gz"
}

do_coverage() {
    local program=build-coverage/tests/$1_fuzz
    LLVM_PROFILE_FILE=$program.raw "$program" "build-fuzz/corpus/$1"/* 2>/dev/null
    llvm-profdata merge -o "$program.profile" "$program.raw"
    llvm-cov show "$program" -instr-profile="$program.profile" -format=html \
        -output-dir="build-coverage/$1" src
    echo "build-coverage/$1/index.html"
}

[ $# -gt 0 ] || usage
action=$1
names=("${@:2}")
[ $# -gt 1 ] || mapfile -t names < <(basename -s _fuzz.c tests/fuzz/*_fuzz.c)
case $action in
keep | coverage) step=do_$action ;;
'' | *[!0-9]*) usage ;;
*) step=do_fuzz ;;
esac

need_packages "$build_packages libcmocka-dev $fuzz_packages"
if [ "$action" = coverage ]; then
    build_in build-coverage -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_C_FLAGS='-fprofile-instr-generate -fcoverage-mapping'
else
    build_in build-fuzz -DRSAUTL_SANITIZE=address,undefined,fuzzer-no-link
fi
for name in "${names[@]}"; do
    mkdir -p "build-fuzz/corpus/$name"
    tar -C "build-fuzz/corpus/$name" -xzf "tests/fuzz/corpus/$name.tar.gz"
    "$step" "$name"
done
