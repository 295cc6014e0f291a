# shellcheck shell=bash
# For tests of the age format. Sourced after lib.sh.

. "$ROOT/tests/cli/mlkem_lib.sh"
mkdir age-bin
for program in age age-keygen; do
    [ ! -x "$AGE_PEERS/bin/$program" ] || ln -s "$AGE_PEERS/bin/$program" age-bin/
done
PATH=$WORK/age-bin:$PATH
needs age age-keygen ssh-keygen
SESAME=sesame
export SESAME

needs_age_1_3() {
    age-keygen -pq &>/dev/null || skip "needs age 1.3"
}

# new_identity NAME [OPTION]: makes NAME and NAME.pub with age-keygen.
new_identity() {
    exits 0 age-keygen "${@:2}" -o "$1"
    age-keygen -y "$1" >"$1.pub"
}

# new_ssh_key NAME TYPE [OPTION...]: makes NAME and NAME.pub.
new_ssh_key() {
    ssh-keygen -q -N '' -C "$1@example.org" -f "$1" -t "${@:2}"
}

# interoperates RECIPIENTS IDENTITY FILE [OPTION]: each of age and we opens what the other wrote.
interoperates() {
    quietly rsaencmt -k "$1" "${@:4}" -i "$3" -o ours.age
    age -d -i "$2" ours.age | same - "$3"
    age -R "$1" "${@:4}" -o theirs.age "$3"
    quietly rsadecmt -k "$2" -i theirs.age | same - "$3"
    equal "$(size_of ours.age)" "$(size_of theirs.age)"
}

# use_plugin NAME...: puts tests/cli/age_plugin.py on the PATH as age-plugin-NAME.
use_plugin() {
    local name
    needs python3
    for name in "$@"; do
        ln -s "$ROOT/tests/cli/age_plugin.py" "age-bin/age-plugin-$name"
    done
}
