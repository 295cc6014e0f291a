#!/usr/bin/env bash
# The programs on a mock driver, which aborts at misuse, leaks and unwiped memory.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/cuda_lib.sh"

[ -e "$AIDS/mock-cuda/libcuda.so.1" ] || skip "needs nvcc: built without CUDA"
export LD_LIBRARY_PATH="$AIDS/mock-cuda" CUDA_MOCK_REPORT="$WORK/report"
key=$FIXTURES/wholesale/test1024.der

# decrypt OPTION...: a file of two blocks.
decrypt() {
    rsadec -s -k "$key" -i short -o out "$@"
}

check "nothing touches the driver unless it is asked for"
echo text | quietly rsaenc -s -k "$key" -o short
quietly decrypt
quietly safeprime -s 64 --format hex >/dev/null
absent report
if ldd "$BIN/rsadecmt" "$BIN/safeprime" | grep libcuda; then
    fail "linked with the driver"
fi
rm out

check "a file comes back, with a stream for each prime and thread"
restores rsa/1024-five.der 70
equal "$(cat report)" "18 18"

check "safeprime"
finds_the_same_prime 64
[ "$(cut -d ' ' -f 1 report)" -gt 8 ] || fail "only the self-test ran on the device"

check "no device"
CUDA_MOCK_FAIL=1 exits 4 decrypt --backend cuda
said "cannot start: no device"

check "a device that miscalculates is caught, at the start or later"
CUDA_MOCK_CORRUPT=1 exits 4 decrypt --backend cuda
said "failed its self-test"
CUDA_MOCK_CORRUPT=12 exits 4 decrypt --backend cuda
said "miscalculates"
absent out

check "and so is one that goes wrong only at a real size, usual or not"
for bits in 3072 16384; do
    CUDA_MOCK_BAD_SIZE=$((bits / 8)) exits 4 decrypt --backend cuda
    said "miscalculates with numbers of $bits bits"
done
CUDA_MOCK_BAD_SIZE=9 exits 4 safeprime 72 --format hex --backend cuda
said "miscalculates with numbers of 72 bits"

check "a failure of any call in the first self-test, and of some in the first private operation"
for call in $(seq 2 17) $(seq 96 4 112); do
    CUDA_MOCK_FAIL=$call exits 4 decrypt --backend cuda
    said "the cuda back end cannot .*: the mock failed"
    absent out
done
