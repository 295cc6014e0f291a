# shellcheck shell=bash
# passes_4_gib KEY OPTION...: 2^32 + 1 bytes go through a pipe and come back, in little memory.
passes_4_gib() {
    key=$1
    shift
    check "2^32 + 1 bytes with $*"
    sum=$(dd if=/dev/zero bs=1M iflag=count_bytes count=4294967297 status=none |
        /usr/bin/time -f %M -o encrypting rsaencmt -s -j 2 -k "$key" "$@" |
        { /usr/bin/time -f %M -o decrypting rsadecmt -s -j 2 -k "$key" || echo failed; } | cksum)
    equal "$sum" '2989721029 4294967297'
    small_in_memory encrypting
    small_in_memory decrypting
}
