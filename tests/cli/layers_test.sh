#!/usr/bin/env bash
# The direction of the includes, and what the library must leave to the programs.
. "$(dirname "$0")/lib.sh"

# From the bottom up. A folder includes only from itself and from the rows before its own.
rows='base
os par
stream modexp
output chunk
prime cipher compress staging
key
rsa
archive recovery format
format/age format/pgp format/wholesale
crypt'

row_of() {
    echo "$rows" | grep -nE -- "(^| )$1( |\$)" | cut -d: -f1
}

check "each folder includes only from rows below it"
(cd "$ROOT/src" && grep -rE '^# *include "[a-z.]+/' .) |
    sed -E 's|^\./((format/)?[a-z]+)/[^"]*"((format/)?[a-z.]+)/.*|\1 \3|' | sort -u >edges
grep -qx 'crypt format/wholesale' edges || fail "no includes were found"
while read -r from to; do
    if [ "$to" != "$from" ] && [ "$to" != rsautl ]; then
        [ "$(row_of "$to")" -lt "$(row_of "$from")" ] || fail "$from includes from $to"
    fi
done <edges

# includes: prints "FROM TO" for each include in the current folder. A module is x.c with x.h,
# and a header that is named without a folder lies beside the file that includes it.
includes() {
    grep -r --include='*.[ch]' --include='*.cu' -E '^# *include "' . |
        sed -E 's|^\./(.*)\.[a-z]+:[^"]*"(.*)\.h".*|\1 \2|; s|^(.*/)([^/ ]+) ([^/]+)$|\1\2 \1\3|'
}

check "no module includes itself by way of others"
for folder in src tools include; do
    (cd "$ROOT/$folder" && includes)
done | tsort >order

check "such a circle would be found"
mkdir -p sample/a
echo '#include "a/y.h"' >sample/a/x.c
echo '#include "x.h"' >sample/a/y.h
(cd sample && includes) | exits 1 tsort >order
said 'contains a loop'

check "the library makes the calls that only Linux has in os/"
grep -rlE '<linux/|\b(O_TMPFILE|F_SETPIPE_SZ)\b|\b(prctl|renameat2|statfs|statx|syncfs)\(' "$ROOT/src" >linux
contains /os/ linux
refute grep -v /src/os/ linux

check "public headers include nothing internal"
if grep -rE '^# *include "' "$ROOT/include" | grep -v '"rsautl/'; then
    fail "see above"
fi

check "the library never prints, exits or handles signals"
# The code of supervisor.c runs only in a process of its own.
nm "$BIN"/../lib/librsautl*.a | sed '/^supervisor.c.o:/,/^$/d' >symbols
grep -q ' U pthread_create$' symbols || fail "no symbols were found"
if grep -E ' U _*(stdout|stderr|printf|printf_chk|puts|perror|exit|abort|signal|sigaction)$' symbols; then
    fail "see above"
fi

check "the library's names cannot collide with a program's"
if grep -E ' [TDBR] ' symbols | grep -vE ' [TDBR] (ru_|rsautl_|__)'; then
    fail "see above"
fi
