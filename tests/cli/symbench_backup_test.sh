#!/usr/bin/env bash
# symbench backup. A very slow link makes the size decide, so nothing depends on the machine's speed.
. "$(dirname "$0")/lib.sh"

openssl pkey -inform DER -in "$FIXTURES/wholesale/test2048.der" -pubout -out public.pem
cp "$FIXTURES/wholesale/test2048.der" private.pem

# advise ARGUMENT...: one run of each case, with the output in the file `advice`.
advise() {
    quietly symbench backup --link 1 --runs 1 "$@" >advice
}

# follow SHELL: pastes the two recommended commands into it.
follow() {
    rm -rf restored backup*.gpg
    equal "$(grep -c '^  rsa' advice)" 2
    quietly "$1" -ec "$(grep '^  rsa' advice)"
}

check "the sizes are those of the real backup, whatever lies in the folder"
mkdir -p data/sub
seq 30000 >data/numbers
noise 40000 >"data/sub/$(printf 'long%.0s' {1..40})"
ln data/numbers data/sub/same-file
truncate -s 200K data/sparse
mkfifo data/fifo
ln -s . data/loop
ln -s missing data/dangling
noise 500000 >outside
ln -s ../outside data/link
advise data --zstd 3,7 -z 1 --format csv
equal "$(head -n 1 advice)" method,level,direction,percent,seconds,unit,runs,median,mean,sd,cv
equal "$(wc -l <advice)" 9
for way in none,0:-z0 zlib,1:-z1 zstd,3:--zstd zstd,7:--zstd=7; do
    real=$(rsaencmt -k public.pem -f pgp "${way#*:}" -- tar -b 1 -C data -c . | wc -c)
    # At one byte a second, the seconds are the bytes.
    estimate=$(sed -n "s/^${way%:*},backup,[^,]*,\([0-9]*\).*/\1/p" advice)
    ((estimate > real * 98 / 100 && estimate < real * 102 / 100)) || fail "$way: $estimate, not $real"
done

check "by default every kind of level is timed, and the plot has a point for each"
mkdir small
seq 3000 >small/numbers
quietly symbench backup small --format json --plot plot.svg >advice
equal "$(grep -Ec '^  \{"method": "(none|zstd|zlib)", "level": [0-9]+, "direction": "restore"' advice)" 13
equal "$(grep -c '<circle' plot.svg)" 13
equal "$(grep -c '(best)' plot.svg)" 1
contains '>zstd 19' plot.svg
equal "$(tail -n 1 plot.svg)" '</svg>'
for narrowing in '--by direction' '--max-median 0'; do
    # shellcheck disable=SC2086
    advise small -z 1 $narrowing --plot plot.svg
    lacks 'nan|inf' plot.svg
done

check "text is compressed and noise is not, and the commands restore a folder and a file"
advise small --zstd 3
contains '^  rsaencmt -k public.pem --zstd -o backup.tar.zst.gpg -- tar -C small -c \.$' advice
follow sh
diff -r small restored
advise small/numbers -z 6 -j 3
contains '^  rsaencmt -k public.pem.* -z 6 -o backup.gpg -i small/numbers$' advice
follow sh
same restored small/numbers
advise outside --zstd 1,3 -z 1
contains 'the best choice is no compression' advice

check "any name can be pasted, and none reaches the terminal as anything but text"
long=$(printf 'd%.0s' {1..250})
# shellcheck disable=SC2016
for name in 'it'\''s $(touch gotcha) `a` \t "*" é!' -C $'-e\033[31m%s\\\377\n' - \
    "$long/$long/$long/$long/$long"; do
    mkdir -p -- "$name"
    cp small/numbers "./$name"
    advise --zstd 1 -- "$name"
    lacks $'[\001-\037\377]' advice
    follow sh
    same restored/numbers small/numbers
    rm -r -- "$name"
    cp small/numbers "./$name"
    advise --zstd 1 -- "$name"
    follow bash
    same restored small/numbers
done
absent gotcha

check "what cannot be read is left out, and counted"
mkdir small/closed
truncate -s 1G small/secret
chmod 0 small/secret small/closed
# Root can read anything, unless it gives that up.
unprivileged=(env)
[ "$(id -u)" -ne 0 ] || unprivileged=(setpriv '--bounding-set=-dac_override,-dac_read_search')
quietly "${unprivileged[@]}" symbench backup small --zstd 1 --runs 1 >advice
contains 'has 1 file, .* 15.4 kB' advice
contains '^Left out.*: 2 ' advice
exits 4 "${unprivileged[@]}" symbench backup small/closed
said 'small/closed: cannot read'
chmod 700 small/closed

check "without a folder the sample is stated"
advise --size 100K --zstd 3
contains '10.7 GB of a made-up database dump' advice
contains 'So small a sample' advice

check "a sample of several frames is scaled up to all of the data"
advise --size 12M --zstd 1 -j 1 --format csv
awk -F, 'NR == 2 { exit !($1 == "zstd" && $4 < 50 && $8 > 0 && ($5 / $4 / 107374182 - 1) ^ 2 < 1e-8) }' advice ||
    fail "$(cat advice)"

check "bad operands and options are refused, and the data is never overwritten"
exits 4 symbench backup missing
said 'missing: cannot read: No such file'
mkdir -p hollow/sub
touch hollow/empty
for path in hollow hollow/sub hollow/empty; do
    exits 2 symbench backup $path
    said "$path: is empty"
done
exits 2 symbench backup data/fifo
said 'neither a folder nor a regular file'
exits 2 symbench backup --link 100Mbit
said 'bytes a second'
for arguments in 'data small' '--link 0' '--zstd 20' '-z 10' 'outside --raw outside' 'outside --plot outside'; do
    # shellcheck disable=SC2086
    exits 2 symbench backup $arguments
done
same outside <(noise 500000)
