#!/usr/bin/env bash
# A failure anywhere in a script fails the test, and a wanted failure does not.
# shellcheck disable=SC2016 # the quoted lines are scripts
. "$(dirname "$0")/lib.sh"

# ends_with STATUS LINE: that is the status of a test that has this line and then carries on.
# `broken` writes the right answer and then fails, as a program does that finds damage at the end.
ends_with() {
    printf '%s\n' ". '$ROOT/tests/cli/lib.sh'" 'echo right >right' \
        "echo 'cat right; exit 1' >broken" "$2" true >script
    exits "$1" bash script >printed
}

fails() {
    check "fails: $1"
    ends_with 1 "$1"
    said '^FAILED: '
}

passes() {
    check "passes: $1"
    ends_with 0 "$1"
}

fails 'sh broken'
said 'script:4: exit 1: sh broken'
fails 'sh broken | same - right'
fails 'sh broken | cmp - right'
fails 'same <(sh broken) right'
fails 'cmp <(sh broken) right || fail'
fails 'equal "$(sh broken)" right'
fails 'equal "$(sh broken | cat)" right'
fails 'equal "$(sh broken; true)" right'
fails 'equal "$(quietly sh broken)" right'
fails '[ "$(sh broken)" = right ] || fail'
fails '[[ $(sh broken | cat) == right ]] || fail'
fails 'if [ "$(sh broken)" = "$(cat right)" ]; then :; fi'
fails 'for word in $(sh broken); do :; done'
fails 'f() { local word=$(sh broken); }; f'
fails 'f() { sh broken; true; }; f'
fails '(fail) || true'
fails 'equal 1 2 | cat || true'
fails 'equal 1 2 & wait'
fails 'f() (fail); exits 1 f'
fails '(fail) || skip'
fails '! true'
fails 'refute true'
fails 'refute grep right missing'
fails 'lacks right right'
fails 'lacks wrong missing'
fails 'contains wrong right'
fails 'sh broken | contains right'

passes 'exits 1 sh broken | same - right'
passes 'equal "$(exits 1 sh broken)" right'
passes 'word=$(sh broken) || equal $? 1'
passes 'f() (sh broken); exits 1 f'
passes 'equal "$(cat right)" right; if (false); then fail; fi'
passes 'refute false; lacks wrong right'
passes 'seq 300000 | contains ^1$'
passes 'f() { [ "$(cat late)" = right ] || { cp right late && false; }; }; wait_until f'
