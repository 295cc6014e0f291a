#!/usr/bin/env bash
# A program that was written against the released headers still compiles, links and works.
. "$(dirname "$0")/lib.sh"
needs python3 cc

KEY=$FIXTURES/wholesale/test2048.der
python3 "$ROOT/tests/cli/header_assertions.py" "$FIXTURES"/released-headers/rsautl/*.h >assertions.c

compile_beside() {
    cc -std=c11 -Werror -fsyntax-only -I "$1" assertions.c
}

# judge_edit STATUS SED_SCRIPT: of compiling beside the released headers after that edit.
judge_edit() {
    rm -rf edited
    cp -r "$FIXTURES/released-headers" edited
    sed -i "$2" edited/rsautl/*.h
    refute diff -rq "$FIXTURES/released-headers" edited >/dev/null
    exits "$1" compile_beside edited
}

check "constants, members and prototypes are as released"
quietly compile_beside "$ROOT/include"

check "that check allows growth at the end, and nothing else"
judge_edit 0 's/^} rsautl_ui;/int added; &/; s/RSAUTL_MODE_CFB/&, RSAUTL_MODE_ADDED/'
judge_edit 1 's/RSAUTL_MODE_CFB/RSAUTL_MODE_ADDED, &/'
said 'RSAUTL_MODE_CFB has changed'
judge_edit 1 's/void \*context;/int added; &/'
said 'rsautl_ui.context has changed'
judge_edit 1 's/bool armor;/int armor;/'
said 'rsautl_encrypt_options.armor has changed'
judge_edit 1 's/PASSPHRASE_MAX 1024/PASSPHRASE_MAX 512/'
said 'RSAUTL_PASSPHRASE_MAX has changed'
judge_edit 1 's/pool_new(size_t/pool_new(int/'
said 'conflicting types'

check "every released function is in the library"
grep -oP '\brsautl_\w+(?=\()' assertions.c | sort -u >released
contains '^rsautl_copy$' released
nm --defined-only --format=just-symbols "$BIN/../lib/librsautl.a" | sort -u >defined
comm -23 released defined | lacks .

seq 3000 >plain
for program in released_program released_program_on_old_headers; do
    for format in rsa rsa1 pgp; do
        check "$program and the programs open each other's files in $format"
        quietly "$AIDS/$program" encrypt $format "$KEY" plain sealed
        quietly rsadec -f $format -k "$KEY" -i sealed | same - plain
        quietly rsaenc -f $format -k "$KEY" -i plain -o sealed
        quietly "$AIDS/$program" decrypt $format "$KEY" sealed opened
        same opened plain
    done
    check "$program gets errors and warnings"
    head -c -1 sealed >cut.gpg
    exits 1 "$AIDS/$program" decrypt pgp "$KEY" cut.gpg refused
    said 'cut off'
    absent refused
    exits 0 "$AIDS/$program" encrypt rsa "$FIXTURES/wholesale/test1024.der" plain sealed
    said '^warning: .*1024'
done
