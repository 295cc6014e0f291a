# shellcheck shell=bash
# For tests of post-quantum keys. Sourced after lib.sh.

# .ci/run puts age 1.3 and OpenSSL 3.5 there. Without them the tests use the system's.
AGE_PEERS=${AGE_PEERS:-$ROOT/build-peers/age}

has_mlkem() {
    [[ $(rsaenc -V) == *'post-quantum keys: yes'* ]]
}

# needs_mlkem: from here on, the programs and `openssl` are those of an OpenSSL with ML-KEM.
needs_mlkem() {
    if [ -e "$AGE_PEERS/lib/libcrypto.so.3" ]; then
        mkdir "$WORK/new-openssl"
        ln -s "$AGE_PEERS/lib/libcrypto.so.3" "$AGE_PEERS/bin/openssl" "$WORK/new-openssl"
        export LD_LIBRARY_PATH=$WORK/new-openssl PATH=$WORK/new-openssl:$PATH
    fi
    has_mlkem || skip "needs OpenSSL 3.5"
}
