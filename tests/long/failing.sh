#!/usr/bin/env bash
# What tests/cli/failing_test.sh leaves out for want of time. It takes ten minutes. A larger
# REPEATS in the environment makes still more calls fail.
. "$(dirname "$0")/../cli/lib.sh"
WHOSE=own DEPTH=50 REPEATS=${REPEATS:-1} LASTING=+
. "$ROOT/tests/cli/failing_lib.sh"

echo "Our own calls, from each stack, and then memory stays short:"
all_jobs
both_ways small '-k rsa' '-k rsa' ''
both_ways large '-k rsa -f pgp -z 1' '-k rsa' ''
# So many members that their file system is synced, and so much data that a warning is worked out.
mkdir tree/many
(cd tree && seq -f many/%g 40 | xargs touch && tar -cf - folder two many) |
    rsaenc -k rsa -f pgp -o sealed
sweep 'has_members out' rsarecrypt -j 2 -k rsa -r rsa -i sealed -d out --force
truncate -s 65M zeros
sweep 'rsadec -k rsa -i out/old | cmp - zeros' rsaencmt -j 2 -k rsa -z 1 -i zeros -o out/old
if [ -e "$AIDS/mock-cuda/libcuda.so.1" ]; then
    export LD_LIBRARY_PATH="$AIDS/mock-cuda" CUDA_MOCK_REPORT=report
    safeprime 64 -f hex --seed 01 >expected
    sweep 'cmp out/old expected' safeprime 64 -f hex --seed 01 --backend cuda -o out/old
fi

# starve PROGRAM ARGUMENT...: under a limit that rises until the job succeeds.
starve() {
    kib=4096 status=1
    while [ $status -ne 0 ]; do
        status=0 kib=$((kib + 256))
        eval "${BEFORE:-}"
        timeout 120 prlimit --as=$((kib * 1024)) --stack=524288 "$@" >printed 2>message || status=$?
        # 127: the loader could not start the program.
        [ $status -eq 127 ] || ${JUDGE:-is_clean} $status ||
            fail "exit $status at $kib KiB: $(cat message)"
    done
    echo "  done in $kib KiB"
}

echo "With too little address space:"
METHOD=starve
[ -n "$SANITIZE" ] || all_jobs

echo "The libraries' calls too:"
WHOSE=all LASTING='' METHOD=fail_in_turn
: >seen
[ -n "$SANITIZE" ] || all_jobs
