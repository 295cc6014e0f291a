#!/usr/bin/env bash
# The faults in OpenPGP with OCB. Runs under ThreadSanitizer.
. "$(dirname "$0")/lib.sh"
OPTIONS='--mode ocb' LENGTH=3000000 BLOCK=0 STREAMS_SAFELY=true
. "$ROOT/tests/cli/faults_lib.sh"

# read_length FILE: decodes the packet length at $at into $length and $partial, and moves past it.
read_length() {
    first=$(byte_at "$1" "$at")
    partial=false
    if [ "$first" -lt 192 ]; then
        length=$first at=$((at + 1))
    elif [ "$first" -lt 224 ]; then
        length=$(((first - 191) * 256 + $(byte_at "$1" $((at + 1))) - 64)) at=$((at + 2))
    elif [ "$first" -lt 255 ]; then
        length=$((1 << (first - 224))) at=$((at + 1)) partial=true
    else
        length=$(od -An -tu4 --endian=big -j $((at + 1)) -N4 "$1" | tr -d ' ') at=$((at + 5))
    fi
}

# The packet is taken apart and framed again, so that only the cryptography can notice an edit.
unwrap() {
    at=1
    read_length "$1"
    at=$((at + length + 1))
    slice "$1" 0 $at >front
    partial=true
    while $partial; do
        read_length "$1"
        slice "$1" $at "$length"
        at=$((at + length))
    done >body
    BLOCK=$(((64 << $(byte_at body 3)) + 16))
    slice body 19 >blocks
}

wrap() {
    length=$((19 + $(size_of "$1")))
    cat front
    put_bytes 255 0 $((length >> 16)) $((length >> 8 & 255)) $((length & 255))
    slice body 0 19
    cat "$1"
}

all_faults rsaencmt rsadecmt
all_faults rsaenc rsadec
