#!/usr/bin/env bash
# Bash completion offers what the programs take.
. "$(dirname "$0")/lib.sh"

library=/usr/share/bash-completion/bash_completion
[ -f $library ] || skip "bash-completion is not installed"

# One bash answers every line, as if Tab were pressed at its end.
mkfifo asked answered
# shellcheck disable=SC2016
bash --norc -c '
    BASH_COMPLETION_USER_FILE=/dev/null
    . "$1"
    while IFS= read -r COMP_LINE; do
        COMP_POINT=${#COMP_LINE} broken=${COMP_LINE//:/ : }
        read -ra COMP_WORDS <<<"${broken//=/ = }"
        [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMPREPLY=()
        complete -r
        . "$2/$COMP_WORDS"
        read -r _ _ function _ < <(complete -p "$COMP_WORDS")
        "$function" "$COMP_WORDS" </dev/null 2>/dev/null
        echo "${COMPREPLY[*]}"
    done' bash $library "$ROOT/completions" <asked >answered &
exec 3>asked 4<answered

as_set() {
    tr -s ', ' '\n' | sort -u | xargs
}

# offers LINE WORDS: exactly these, in any order.
offers() {
    printf '%s\n' "$1" >&3
    read -r offered <&4
    equal "$(echo "$offered" | as_set)" "$(echo "$2" | as_set)"
}

# choices COMMAND...: those that it names when it refuses its next word.
choices() {
    exits 2 "$@" nonsense </dev/null
    sed -En 's/ and / /; s/.*(is not one of|the ciphers are) //p' "$WORK/.stderr"
}

check "every option in the help"
for command in rsaenc rsaencmt rsadec rsadecmt rsacheck rsarecrypt rsakey safeprime symbench 'symbench io'; do
    offers "$command --" "$($command --help | cut -c 1-40 | grep -E '^ {2,6}-' | grep -oE -- '--[a-z0-9-]+')"
done

check "the names that the programs accept"
for command in 'rsaenc -f' 'rsadec --format' 'rsarecrypt --cipher' 'rsaenc --mode' 'rsadec --backend' \
    'safeprime --kind' 'safeprime -f' 'rsakey -f' 'symbench --format' 'symbench --cipher' \
    rsakey 'rsakey generate' symbench; do
    # shellcheck disable=SC2086
    offers "$command " "$(choices $command)"
done
offers 'safeprime --group=ffdhe2' ffdhe2048
offers 'rsaenc --cipher aes256,tw' aes256,twofish

check "files, folders and passphrases"
mkdir place
touch plain
offers 'rsadec -k pla' 'place plain'
offers 'rsacheck --repair pla' 'place plain'
offers 'symbench backup --link 1M pla' 'place plain'
offers 'rsarecrypt -d pla' place
offers 'rsadec --pass f' 'file: fd:'
offers 'rsadec --pass file:plai' plain
offers 'rsadec --pass env:FIXTUR' FIXTURES
offers 'rsaencmt -j ' ''
offers 'rsaenc -k plain -- safepri' safeprime
