# shellcheck shell=bash
# The 25 faults that a backup meets on a bad night, for one format. Sourced after lib.sh by a test
# that sets these and then calls all_faults:
#   OPTIONS        what makes rsaenc write the format
#   LENGTH         of a plaintext that spans several blocks and batches
#   BLOCK          the size of a block or chunk of ciphertext
#   STREAMS_SAFELY true if no wrong byte may reach a pipe; false if the check comes at the end
# Faults 10 to 13 edit the run of blocks, so the test may also replace `unwrap` and `wrap`.
KEY=$FIXTURES/wholesale/test2048.der
OTHER_KEY=$FIXTURES/wholesale/test4096.der
NO_TMPFILE=$AIDS/no_tmpfile_preload.so
PATH=$WORK/bin:$PATH
mkdir bin

# unwrap FILE: splits it into `front` and `blocks`, where the blocks lie end to end.
unwrap() {
    front_size=$(($(size_of "$1") % BLOCK))
    slice "$1" 0 "$front_size" >front
    slice "$1" "$front_size" >blocks
}

# wrap FILE: the message with FILE in place of `blocks`.
wrap() {
    cat front "$1"
}

# command_for NAME LINE: `enc` and `dec` are commands, so that other commands can run them.
command_for() {
    printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# both FUNCTION [ARGUMENT...]: calls it for each direction, with $tool, $input and a fresh `dir`
# that holds yesterday's file.
both() {
    for tool in enc dec; do
        if [ $tool = enc ]; then input=plain; else input=cipher; fi
        fresh_dir
        "$@"
    done
}

fresh_dir() {
    rm -rf dir
    mkdir dir
    echo yesterday >dir/old
}

old_is_intact_and_alone() {
    equal "$(cat dir/old)" yesterday
    equal "$(ls -A dir)" old
}

# is_result FILE: of $tool on $input.
is_result() {
    if [ "$tool" = enc ]; then quietly dec -i "$1" >result; else cat "$1" >result; fi
    same result plain
}

limited() (
    ulimit -f 8
    exec "$@"
)

without_tmpfile() {
    env LD_PRELOAD="$NO_TMPFILE" "$@"
}

has_hidden_file() {
    [ "$(find dir -name '.*' | wc -l)" -eq 1 ]
}

# start_midway [PREFIX...]: leaves $tool running as $pid, half fed through descriptor 8.
start_midway() {
    mkfifo feed
    "$@" "$tool" -i feed -o dir/old &
    pid=$!
    exec 8>feed
    rm feed
    head -c $((LENGTH / 2)) "$input" >&8
    sleep 0.1
}

# stop_midway SIGNAL STATUS
stop_midway() {
    kill -s "$1" "$pid"
    exits "$2" wait "$pid"
    exec 8>&-
}

full_device() {
    exits 4 "$tool" -i "$input" >/dev/full
    said 'standard output: .*No space left'
}

size_limit() {
    exits 4 limited "$tool" -i "$input" >result
    said 'File too large'
}

size_limit_over_old_file() {
    exits 4 limited "$tool" -i "$input" -o dir/old
    said 'dir/old: .*File too large'
    old_is_intact_and_alone
    exits 4 limited env LD_PRELOAD="$NO_TMPFILE" "$tool" -i "$input" -o dir/old
    old_is_intact_and_alone
}

terminated() {
    start_midway
    stop_midway TERM 143
    old_is_intact_and_alone
    start_midway env LD_PRELOAD="$NO_TMPFILE"
    wait_until has_hidden_file
    stop_midway TERM 143
    old_is_intact_and_alone
}

killed() {
    start_midway
    stop_midway KILL 137
    equal "$(cat dir/old)" yesterday
    # The stated exception: without O_TMPFILE the hidden file stays.
    case $(stat -f -c %T dir) in
    ext* | tmpfs | xfs | btrfs) old_is_intact_and_alone ;;
    esac
}

# shellcheck disable=SC2094 # reading and writing one file is the fault
same_by_name() {
    cp "$input" dir/one
    exits 2 "$tool" -i dir/one -o dir/one
    said 'same file'
    exits 2 "$tool" -i dir/one -o ./dir/../dir/one
    exits 2 "$tool" -o dir/one <dir/one
    exits 2 "$tool" -i dir/one >>dir/one
    same dir/one "$input"
}

same_through_link() {
    cp "$input" dir/one
    ln dir/one dir/hard
    ln -s one dir/soft
    exits 2 "$tool" -i dir/one -o dir/hard
    exits 2 "$tool" -i dir/one -o dir/soft
    exits 2 "$tool" -i dir/soft -o dir/one
    same dir/one "$input"
}

# refused FILE: exit 1, and at most a true prefix on a pipe.
refused() {
    exits 1 dec -i "$1" | cat >result
    if $STREAMS_SAFELY; then is_prefix result plain; fi
}

empty_input() {
    quietly enc -o dir/empty </dev/null
    : | quietly enc >dir/piped
    for file in dir/empty dir/piped; do
        quietly dec -i $file -o dir/old
        equal "$(size_of dir/old)" 0
    done
}

dribble() {
    at=0
    for piece in 1 2 7 300 4000; do
        slice "$1" $at $piece
        at=$((at + piece))
        sleep 0.02
    done
    sleep 0.06
    slice "$1" $at
}

dribbled() {
    dribble "$input" | quietly "$tool" >dir/new
    is_result dir/new
}

directory_as_input() {
    exits 4 "$tool" -i dir -o dir/new
    said 'dir: is a directory'
    exits 4 "$tool" -o dir/new <dir
    old_is_intact_and_alone
}

reader_leaves() {
    # Far more than could be encrypted before the time is up.
    truncate -s 1T dir/huge
    exits 4 timeout 60 enc -i dir/huge | head -c 1 >result
    rm dir/huge
    mkfifo dir/pipe
    # shellcheck disable=SC2094 # a pipe whose only reader has gone
    exec 7<>dir/pipe 8>dir/pipe 7<&-
    exits 4 dec -i cipher >&8
    exec 8>&-
    said 'Broken pipe'
}

closed_output() {
    exits 4 "$tool" -i "$input" >&-
    said 'standard output'
    ln -s /proc/self/fd/1 dir/stdout
    exits 4 "$tool" -i "$input" -o dir/stdout >&-
    exits 4 "$tool" -o dir/new <&-
    absent dir/new
}

closed_output_and_error() {
    "$tool" -v -i "$input" -o dir/new <&- >&- 2>&- || fail "exit $?"
    is_result dir/new
}

# Everything under `dir` that -o must not replace. Only root can make a device.
make_special_files() {
    mkfifo dir/fifo
    ln -s old dir/link
    ln -s /proc/self/fd/1 dir/stdout
    if ! { mknod dir/device c 1 3 && : >dir/device; } 2>/dev/null; then
        rm -f dir/device
        skip_part "needs device nodes"
    fi
    kinds=$(stat -c '%n %F' dir/*)
}

special_files_remain() {
    equal "$(stat -c '%n %F' dir/*)" "$kinds"
}

special_outputs() {
    make_special_files
    cat dir/fifo >passed &
    quietly "$tool" -i "$input" -o dir/fifo
    wait $!
    is_result passed
    inode=$(stat -c %i dir/old)
    quietly "$tool" -i "$input" -o dir/link
    [ "$(stat -c %i dir/old)" != "$inode" ] || fail "written in place"
    is_result dir/old
    quietly "$tool" -i "$input" -o dir/stdout | cat >passed
    is_result passed
    [ ! -e dir/device ] || quietly "$tool" -i "$input" -o dir/device
    special_files_remain
}

# fail_into OUTPUT
fail_into() {
    if [ "$tool" = enc ]; then
        exits 5 enc -o "$1" -- sh -c 'cat plain; exit 1'
    else
        exits 1 dec -i damaged -o "$1"
    fi
}

special_outputs_on_failure() {
    make_special_files
    cat dir/fifo >passed &
    fail_into dir/fifo
    wait $!
    fail_into dir/link
    fail_into dir/stdout >passed
    [ ! -e dir/device ] || fail_into dir/device
    special_files_remain
    equal "$(cat dir/old)" yesterday
}

private_from_the_start() {
    umask 0
    quietly dec -i cipher -o dir/new
    equal "$(stat -c %a dir/new)" 600
    tool=dec input=cipher
    start_midway env LD_PRELOAD="$NO_TMPFILE"
    wait_until has_hidden_file
    equal "$(stat -c %a dir/.rsautl-*)" 600
    slice cipher $((LENGTH / 2)) >&8
    exec 8>&-
    exits 0 wait "$pid"
    is_result dir/old
    equal "$(stat -c %a dir/old)" 600
    refute has_hidden_file
    umask 022
}

# The file is synced, then named, and then a descriptor other than the file's is synced.
synced() {
    for output in dir/new dir/old; do
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 quietly strace -o trace \
            -e trace=fsync,fdatasync,linkat,renameat,renameat2 "$tool" -i "$input" -o $output
        steps=$(sed -n -e 's/^f.*sync(\([0-9]*\)) *= 0$/sync\1/p' -e 's/^[lr].* = 0$/name/p' trace |
            uniq | tr '\n' ' ')
        contains '^sync[0-9]+ name sync[0-9]+ $' <<<"$steps"
        equal "$(echo "$steps" | tr ' ' '\n' | sort -u | grep -c sync)" 2
    done
}

input_grows() {
    cp plain dir/log
    # Without a bound, a slow build would never catch up with the end.
    lines=20000
    while [ ! -e dir/stop ] && [ $((lines -= 1)) -gt 0 ]; do echo line; done >>dir/log &
    status=0
    enc -i dir/log -o dir/new 2>message || status=$?
    : >dir/stop
    wait $!
    if [ $status -eq 0 ]; then
        quietly dec -i dir/new >result
        is_prefix plain result
        is_prefix result dir/log
    else
        equal $status 4
        grep -q 'dir/log: .*size' message || fail "$(cat message)"
        absent dir/new
    fi
}

faults_of_the_machine() {
    check "1: standard output is a full device"
    both full_device
    check "2: the file size limit is hit"
    both size_limit
    check "3: the size limit strikes over yesterday's file"
    both size_limit_over_old_file
    check "4: SIGTERM strikes"
    both terminated
    check "5: SIGKILL strikes"
    both killed
    check "6: input and output are one file by name"
    both same_by_name
    check "7: input and output are one file through a link"
    both same_through_link
}

faults_of_the_data() {
    fresh_dir
    check "8: the wrong key"
    exits 3 "$decryptor" -k "$OTHER_KEY" -i cipher -o dir/old
    old_is_intact_and_alone
    check "9: damaged ciphertext"
    exits 1 dec -i damaged -o dir/old
    old_is_intact_and_alone
    exits 1 without_tmpfile dec -i damaged -o dir/old
    old_is_intact_and_alone

    unwrap cipher
    wrap blocks >edited
    quietly dec -i edited --verify
    check "10: cut inside a block"
    head -c -100 cipher >edited
    refused edited
    head -c $(($(size_of cipher) / 2 + 1)) cipher >edited
    refused edited
    check "11: cut between blocks"
    for kept in 3 $((($(size_of blocks) - 1) / BLOCK)); do
        slice blocks 0 $((kept * BLOCK)) >fewer
        wrap fewer >edited
        refused edited
    done
    check "12: one bit flipped"
    refused damaged
    cp cipher edited
    flip_bit edited $(($(size_of cipher) - 1))
    refused edited
    check "13: two blocks swapped"
    {
        slice blocks 0 $((2 * BLOCK))
        slice blocks $((3 * BLOCK)) "$BLOCK"
        slice blocks $((2 * BLOCK)) "$BLOCK"
        slice blocks $((4 * BLOCK))
    } >swapped
    wrap swapped >edited
    refused edited
    check "14: bytes after the end"
    for extra in 1 "$BLOCK"; do
        { cat cipher && tail -c "$extra" cipher; } >edited
        refused edited
    done
}

faults_of_the_streams() {
    check "15: empty input"
    fresh_dir
    empty_input
    check "16: a pipe that delivers in dribbles"
    both dribbled
    check "17: the input is a directory"
    both directory_as_input
    check "18: the reader closes early"
    reader_leaves
    check "19: standard output is closed"
    both closed_output
    check "20: standard output and error are closed"
    both closed_output_and_error
    check "21: the output is a FIFO, a link, a device or /dev/stdout"
    both special_outputs
    check "22: the same, and the run fails"
    both special_outputs_on_failure
    check "23: a new plaintext file is private from its first byte"
    fresh_dir
    private_from_the_start
    check "24: the file and its directory are synced"
    both synced
    check "25: the input grows while it is read"
    fresh_dir
    input_grows
}

producer_dies() {
    check "the command that produces the backup dies halfway"
    fresh_dir
    exits 5 enc -o dir/old -- sh -c 'cat plain; kill -s KILL $$'
    said 'killed by signal 9'
    old_is_intact_and_alone
    exits 5 enc -- sh -c 'cat plain; exit 3' >edited
    exits 1 dec -i edited --verify
}

# all_faults ENCRYPTOR DECRYPTOR
all_faults() {
    # rsaenc and rsadec start no threads, so ThreadSanitizer has nothing to find in them.
    [[ $SANITIZE != thread || $1 == *mt ]] || return 0
    decryptor=$2
    command_for enc "$1 -k '$KEY' $OPTIONS"
    command_for dec "$2 -k '$KEY'"
    noise "$LENGTH" >plain
    quietly enc -i plain -o cipher
    cp cipher damaged
    flip_bit damaged $((LENGTH * 2 / 3))
    faults_of_the_machine
    faults_of_the_data
    faults_of_the_streams
    producer_dies
}
