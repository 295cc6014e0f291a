#!/usr/bin/env bash
# The programs that hold secrets leave no core dump.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test2048.der

# dumpable 0|1 COMMAND...
dumpable() {
    answer=$1
    shift
    exits 0 env LD_PRELOAD="$AIDS/dumpable_preload.so" "$@"
    said "^dumpable: $answer"
}

check "every program with a key forbids it"
for suffix in '' mt; do
    dumpable 0 rsaenc$suffix -k "$KEY" -i /dev/null -o cipher
    dumpable 0 rsadec$suffix -k "$KEY" -i cipher --verify
done
dumpable 0 rsarecrypt -k "$KEY" -r "$KEY" -i cipher -o again.gpg
dumpable 0 rsakey generate ed25519 -o key.pem

check "the command that makes the data is left as it was"
dumpable 1 rsaenc -k "$KEY" -o cipher -- safeprime --list-groups
