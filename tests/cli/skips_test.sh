#!/usr/bin/env bash
# CI fails when a test, or a part of one, is skipped on a machine that can run it.
# shellcheck disable=SC2016 # the quoted lines are scripts
. "$(dirname "$0")/lib.sh"

# judged STATUS SANITIZERS LINE: ctest passes a test with this line, and CI's check has that status.
judged() {
    check "$3"
    printf '%s\n' ". '$ROOT/tests/cli/lib.sh'" "$3" >script
    echo "RSAUTL_SANITIZE:STRING=$2" >CMakeCache.txt
    printf '%s\n' 'add_test(sample bash script)' \
        'set_tests_properties(sample PROPERTIES SKIP_RETURN_CODE 77)' >CTestTestfile.cmake
    ctest >summary
    exits "$1" "$ROOT/.ci/check-skips" . <summary
}

judged 0 '' 'needs sh'
judged 1 '' 'needs sh no-such-program'
said '^sample: SKIPPED: .*no-such-program'
judged 1 '' 'skip_part "no time"'
judged 1 '' 'echo "[  SKIPPED ] one case of cmocka"'
judged 1 '' 'exit 77'
said 'sample: skipped without a reason'

# A reason counts only where it is true.
judged 0 address 'skip "not under a sanitizer"'
judged 1 '' 'skip "not under a sanitizer"'
judged $((UID == 0)) '' 'skip "needs root"'
