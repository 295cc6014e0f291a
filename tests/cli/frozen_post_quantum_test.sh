#!/usr/bin/env bash
# The frozen files that need ML-KEM. frozen_test.sh opens the others.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/age_lib.sh"
. "$ROOT/tests/cli/frozen_lib.sh"
needs_mlkem
use_plugin token
export PLUGIN_TOKEN=$FROZEN

for name in $(frozen_names "$POST_QUANTUM"); do
    check "$name"
    case $name in
    *.sec | *.pem) ;; # messages need them
    *.pub) quietly rsaenc --pq -k "$FROZEN/$name" -o sealed </dev/null ;;
    *) opens "$name" ;;
    esac
done
