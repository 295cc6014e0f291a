#!/usr/bin/env bash
# The suites of symbench that run gpg, and that they leave nothing behind.
. "$(dirname "$0")/lib.sh"
GPG=$(command -v "${GPG:-gpg}") || skip "gpg is not installed"

# Short, so that symbench takes it for its homes.
TMPDIR=$(mktemp -d /tmp/sb.XXXXXX)
at_exit "rm -rf '$TMPDIR'"
HOME=$WORK/home
mkdir "$HOME"
export TMPDIR HOME
unset GNUPGHOME

# The brackets keep grep from finding itself.
no_process_is_left() {
    if grep -qs "[/]${TMPDIR#/}/symbench" /proc/[0-9]*/cmdline; then return 1; fi
}

nothing_is_left() {
    equal "$(find "$TMPDIR" "$HOME" -mindepth 1)" ""
    wait_until no_process_is_left
}

has_rows() {
    [ -f raw.csv ] && [ "$(wc -l <raw.csv)" -gt 3 ]
}

check "gpg and rsautl run all eleven ciphers"
quietly symbench gpg --gpg "$GPG" --size 20K --runs 1 --format csv >gpg.csv
equal "$(head -n 1 gpg.csv)" cipher,mode,tool,direction,unit,runs,median,mean,sd,cv
equal "$(tail -n +2 gpg.csv | cut -d, -f 1,3,4 | sort -u | wc -l)" 44
nothing_is_left

check "a cipher that gpg refuses or swaps has a reason and no number"
cat >picky <<END
#!/bin/sh
# gpgme writes --homedir DIR or --homedir=DIR, by its version.
home=\$(echo " \$*" | sed -n 's/.* --homedir[ =]\([^ ]*\).*/\1/p')
if [ -n "\$home" ]; then sed -i 's/algo S1\$/algo bogus/; s/algo S3\$/algo S2/' "\$home/gpg.conf"; fi
exec "$GPG" "\$@"
END
chmod +x picky
quietly symbench gpg --gpg "$WORK/picky" --cipher aes,idea,cast5 --size 1K --runs 1 >table
grep -q '^idea cfb: not run: gpg cannot encrypt' table || fail "$(cat table)"
grep -q '^cast5 cfb: not run: gpg did not use the cipher' table || fail "$(cat table)"
equal "$(grep -Ec '^(idea|cast5|aes128) .*crypt +[0-9]' table)" 4
exits 4 symbench gpg --gpg "$WORK/missing"
said 'missing: cannot run'
exits 4 symbench keygen --gpg /bin/true
said 'no working gpg'
nothing_is_left

check "keygen has each hash, cipher, compression and level, and gpg beside them"
quietly symbench keygen --gpg "$GPG" --bits 1024 --runs 1 --by rsa,tool --raw raw.csv >table
equal "$(head -n 1 raw.csv)" duration,hash,cipher,compAlgo,compLevel,rsa
equal "$(grep -Ec '^[0-9]+,SHA[0-9]+,[A-Z0-9]+,[A-Za-z]+,[a-z]+,1024$' raw.csv)" 240
equal "$(cut -d, -f 2- raw.csv | sort -u | wc -l)" 241
equal "$(awk '$1 == 1024 { print $2, $3 }' table | xargs)" "rsautl 240 gpg 1"
grep -Eq 'hash [0-9.]+%, cipher [0-9.]+%, compAlgo [0-9.]+%, compLevel [0-9.]+%, the rest' table ||
    fail "$(cat table)"
nothing_is_left

check "--by never mixes gpg's times into ours"
quietly symbench keygen --gpg "$GPG" --bits 1024 --cipher AES128 --hash SHA256 --compression none \
    --runs 1 --by rsa --format csv >grouped.csv
equal "$(cut -d, -f 1,3 grouped.csv | xargs)" "rsa,runs 1024,4"

check "a long run is announced; a signal keeps its finished rows, and no agent, folder or plot"
pid=
# shellcheck disable=SC2016
at_exit '[ -z "$pid" ] || kill "$pid"'
for signal in INT:130 TERM:143 KILL:137; do
    rm raw.csv
    env --default-signal=INT symbench keygen --gpg "$GPG" --bits 1024 --runs 1000000 --hash sha256 \
        --cipher aes --level none --raw raw.csv --plot plot.svg 2>errors &
    pid=$!
    wait_until has_rows
    refute no_process_is_left
    kill -s "${signal%:*}" "$pid"
    exits "${signal#*:}" wait "$pid"
    pid=
    [ "$signal" != KILL:137 ] || wait_until no_process_is_left
    nothing_is_left
    absent plot.svg
    grep -q '4000000 runs will take about' errors || fail "$(cat errors)"
    equal "$(grep -Evc '^[0-9]+,SHA256,AES128,[A-Za-z]+,none,1024$' raw.csv)" 1
done
