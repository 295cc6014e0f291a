#!/usr/bin/env bash
# replay.sh NAME: runs a fuzz target once on each input of its corpus.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/../cli/lib.sh"

check "every input in tests/fuzz/corpus/$1.tar.gz keeps the properties"
tar -xzf "$ROOT/tests/fuzz/corpus/$1.tar.gz"
"$AIDS/$1_fuzz" ./* 2>.log || fail "$(tail -n 60 .log)"
