#!/usr/bin/env bash
# The command line of rsaenc, rsaencmt, rsadec and rsadecmt, and what they say.
. "$(dirname "$0")/lib.sh"

cp "$FIXTURES/wholesale/test2048.der" key
seq 1 300 >plain
quietly rsaenc -k key -i plain -o cipher

# wrong PATTERN COMMAND...
wrong() {
    pattern=$1
    shift
    exits 2 "$@" </dev/null >stdout
    said "^$1: $pattern"
    equal "$(size_of stdout)" 0
}

check "help ends with examples, and the manual has every option"
for program in rsaenc rsaencmt rsadec rsadecmt; do
    quietly $program --help >help
    tail -n 1 help | contains "^  $program -k "
    equal "$(awk 'length > 79' help)" ''
    sed 's/\\-/-/g' "$ROOT/docs/man/${program%mt}.1" >manual
    grep -o -- '--[a-z][a-z-]*' help | while read -r option; do
        grep -q -- "$option" manual || fail "$option is not in the manual"
    done
    quietly $program -V >version
    grep -q "^$program (rsautl) [0-9]" version || fail "$(cat version)"
done
exits 4 rsaenc -h >/dev/full

check "the back ends that --version lists run, and the others say why not"
grep -q '^OpenSSL [0-9]' version || fail "$(cat version)"
for backend in openssl avx2 avx512 cuda; do
    if grep -q "^back ends:.* $backend" version; then
        exits 0 rsadecmt -v --backend $backend -k key -i cipher >result
        said "back end: $backend"
        same result plain
    else
        exits 4 rsaencmt --backend $backend -k key -i plain -o refused
        said "^rsaencmt: --backend: .{20}"
    fi
done

check "wrong usage"
wrong 'no key' rsaenc
wrong 'unknown option -j' rsaenc -k key -j 2
wrong 'unknown option -j' rsadec -k key -vj2
wrong 'unknown or ambiguous option --frobnicate$' rsadec --frobnicate=secret
wrong '-k: needs an argument' rsadec -k
wrong '--verify: takes no argument' rsadec --verify=yes
wrong '-o: is given twice' rsaenc -k key -o a -o b
wrong '-o: the argument is empty' rsaenc -k key -o ''
wrong "unexpected argument 'pg_dump'" rsaenc -k key pg_dump db
wrong "unexpected argument 'cipher'" rsadec cipher -k key -i plain
wrong "unexpected argument 'tar'" rsaenc -k key tar -c plain
said 'a command after --'
wrong "unexpected argument 'cipher'" rsadec -k key plain -- cipher
wrong "-out is openssl's spelling of -o" rsaenc -k key -out refused
for number in 0 -1 1025 2x '' ' 2' 99999999999999999999; do
    wrong "-j: '$number' is not a number from 1 to 1024" rsaencmt -k key -j "$number"
done
wrong '--compress: .* 0 to 9' rsaenc -k key --compress 10
wrong '-f: .* rsa, rsa1, pgp' rsaenc -k key -f zip
wrong '--backend: .* auto, openssl' rsadec -k key --backend gpu
wrong "--cipher: unknown cipher ''" rsaenc -k key --cipher aes256,
wrong '--cipher: is given twice' rsaenc -k key --cipher aes256 --cipher twofish
wrong '.*armor' rsaenc -k key -f rsa -a
wrong '.*more than one key' rsaenc -k key -k key -f rsa
wrong '.*compression' rsaenc -k key -f rsa1 -z 1
wrong '--symmetric needs' rsaenc --symmetric -f rsa
wrong '--sign-pass needs --sign' rsaenc -k key --sign-pass env:PATH
wrong '--verify writes nothing' rsadec -k key --verify -o result
wrong '--mode needs' rsadec -k key -f rsa --mode ocb
wrong 'no command' rsaenc -k key --
wrong 'the input is either' rsaenc -k key -i plain -- true
wrong '--ok-status needs' rsaenc -k key --ok-status 1
wrong '--ok-status: .* 0 to 255' rsaenc -k key --ok-status 1,256 -- true

check "the output never replaces a key or a passphrase of the run"
echo sesame >pass
wrong 'key: the output and the key are the same' rsaenc -k key -i plain -o key
wrong 'key: the output and the key are the same' rsadec -k ./key -i cipher -o key
wrong 'pass: .* passphrase are the same' rsadec -k key --pass file:pass -i cipher -o pass
same key "$FIXTURES/wholesale/test2048.der"
equal "$(cat pass)" sesame

check "nor any other private key, unless it is a restored file"
openssl pkey -inform DER -in key -out key.pem
for private in key.pem "$FIXTURES/pgp/ocb.sec"; do
    cp "$private" kept
    wrong 'kept: holds a private key' rsaenc -k key -i plain -o kept
    wrong 'kept: holds a private key' rsakey public -k key -o kept
    same kept "$private"
done
quietly rsadec -k key -i cipher -o kept

check "an error that shows only when standard output is closed, as on NFS"
exits 4 env ASAN_OPTIONS="$ASAN_OPTIONS:detect_leaks=0" strace -o trace -e inject=dup:retval=999 \
    rsaenc -k key -i plain >result
said 'standard output: cannot write'

check "missing files"
exits 4 rsaenc -k key -i nowhere -o refused
said '^rsaenc: nowhere: .*No such file'
exits 4 rsaenc -k key -o nowhere/out -- touch started
said '^rsaenc: nowhere/out: .*No such file'
absent started
exits 3 rsadec -i cipher
said '^rsadec: hint: .*-k'

check "names stay text: controls, C1, direction changes and broken UTF-8 are escaped"
exits 4 rsaenc -k key -i "$(printf 'a\033[2J\n\302\233\342\200\256\377\300\200caf\303\251\342\202')"
said "^rsaenc: a.x1b.2J.x0a.xc2.x9b.xe2.x80.xae.xff.xc0.x80$(printf 'caf\303\251').xe2.x82: "

check "- is a standard stream, and -v gives the summary"
exits 0 rsaencmt --verbose --jobs=3 --key=key -i - -o - <plain >cipher
for line in 'format: +rsa ' 'key: +rsa2048 ' 'back end: [a-z]' 'threads: +3$' 'bytes: +1092 ' \
    'rate: .*B/s$'; do
    said "^rsaencmt: $line"
done
exits 0 rsadec -v -k "$FIXTURES/wholesale/test4096.der" -k key -i cipher --verify >result
said 'threads: +1$'
said 'bytes: +1092 '
equal "$(size_of result)" 0

check "a command gets its words as they are, and its status decides"
quietly rsaenc -k key -f rsa -o cipher -- printf '%s|' 'a b' '*' -v -- ';'
equal "$(rsadec -k key -i cipher)" 'a b|*|-v|--|;|'
exits 0 rsaenc -k key -f rsa -o cipher --ok-status 1,24 -- sh -c 'echo changed >&2; cat; exit 24' <plain
said '^changed$'
exits 5 rsaenc -k key -f rsa -o cipher --ok-status 1,24 -- sh -c 'exit 2'
said '^rsaenc: sh: .*status 2$'
exits 5 rsaenc -k key -o cipher -- ./nowhere
said 'nowhere: cannot run'
exits 5 rsaenc -k key -o cipher -- 'echo quoted'
said 'no shell splits it'
exits 5 rsaenc -k key -o cipher -- no-such-dump
said 'not on the PATH'
exits 5 env --ignore-signal=CHLD rsaenc -k key -o cipher -- false
rsadec -k key -i cipher >result
same result plain

check "replaced ciphertext keeps its mode, and new ciphertext follows the umask"
chmod 640 cipher
umask 002
quietly rsaenc -k key -i plain -o cipher
quietly rsaenc -k key -i plain -o new
equal "$(stat -c %a cipher new | xargs)" '640 664'
