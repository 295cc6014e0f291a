#!/usr/bin/env bash
# An input file that shrinks while it is read is an error, and a file that only claims a size is not.
. "$(dirname "$0")/lib.sh"

KEY=$FIXTURES/wholesale/test1024.der
# More than the pipe and all buffers hold, so the program is still reading when the file is cut.
noise 12000000 >whole

# while_cut CHANGE COMMAND...: runs the command, and CHANGE as soon as it has written something.
while_cut() {
    change=$1
    shift
    rm -f fifo
    mkfifo fifo
    { head -c 50000 && eval "$change" && cat; } <fifo >/dev/null &
    exits 4 "$@" >fifo
    wait $!
    said 'shrank'
}

for options in '-f pgp' '-f pgp --mode cfb' '-f pgp -z 1' "-f pgp --sign $FIXTURES/pgp/cv25519.sec" \
    '-f pgp -a' '-f rsa' '-f rsa -z 1' '-f rsa1' '--mode seipd2'; do
    check "encrypting with $options"
    cp whole in
    # shellcheck disable=SC2086
    while_cut ': >in' rsaencmt -j 2 -k "$KEY" $options -i in
done

check "standard input, a cut of one byte, and a log that starts again"
cp whole in
while_cut ': >in' rsaenc -k "$KEY" -f pgp -z 1 <in
cp whole in
while_cut 'truncate -s -1 in' rsaenc -k "$KEY" -f pgp <in
cp whole in
while_cut ': >in; head -c 11000000 whole >>in' rsaenc -k "$KEY" -f rsa -i in

check "the input of rsadec and rsarecrypt"
for mode in ocb cfb; do
    rsaenc -s -k "$KEY" --mode $mode -i whole -o in
    while_cut 'truncate -s 11000000 in' rsadecmt -j 2 -k "$KEY" -i in
done
rsaenc -s -k "$KEY" -f pgp -i whole -o in
while_cut ': >in' rsarecrypt -j 2 -k "$KEY" -r "$KEY" -f pgp -i in

for file in /proc/version /sys/devices/system/cpu/online; do
    [ -r $file ] || continue
    cat $file >expected
    for format in pgp rsa rsa1; do
        check "$file with -f $format"
        rsaenc -s -k "$KEY" -f $format -i $file -o special
        rsadec -s -k "$KEY" -i special -o restored
        same expected restored
    done
done
