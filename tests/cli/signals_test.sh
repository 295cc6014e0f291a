#!/usr/bin/env bash
# Signals and crashes remove unfinished files, and remain the cause of death.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/process_lib.sh"

cp "$FIXTURES/pgp/ocb.pub" public
cp "$FIXTURES/pgp/ocb.sec" private
NO_TMPFILE=$AIDS/no_tmpfile_preload.so
ulimit -c 0
# Otherwise a sanitizer would take the crashes for itself.
for options in ASAN_OPTIONS UBSAN_OPTIONS TSAN_OPTIONS; do
    export "$options=${!options}:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:handle_abort=0"
done
mkdir out
echo yesterday >out/old
noise 8000000 >plain
rsaenc -k public -i plain -o cipher
mkfifo feed

untouched() {
    equal "$(ls -A out)" old
    equal "$(cat out/old)" yesterday
}

# has_hidden_files COUNT
has_hidden_files() {
    [ "$(find out -path '*/.rsautl-*' -type f | wc -l)" -ge "$1" ]
}

check "every signal that ends a program removes its hidden plaintext"
for signal in HUP INT QUIT ILL TRAP ABRT BUS FPE SEGV USR2 ALRM TERM XCPU VTALRM PROF IO PWR SYS RTMIN+1; do
    in_background LD_PRELOAD="$NO_TMPFILE" rsadecmt -k private -i feed -o out/old
    exec 8>feed
    head -c 1500000 cipher >&8
    wait_until has_hidden_files 1
    dies_of $signal
    exec 8>&-
    untouched
done

check "a signal that was ignored stays so"
in_background --ignore-signal=HUP rsadecmt -k private -i feed -o result
exec 8>feed
kill -s HUP "$pid"
cat cipher >&8
exec 8>&-
exits 0 wait "$pid"
same result plain

check "further signals do not interrupt the clean-up"
mkdir many
seq -f many/%g 1500 | xargs touch
tar -c many plain | rsaenc -k public -o archive
for round in 1 2 3; do
    in_background rsarecrypt -k private -r public -i feed -d out
    exec 8>feed
    head -c 7000000 archive >&8
    wait_until has_hidden_files 1500
    # The first cause counts, and the lowest signal is delivered first.
    kill -s HUP "$pid"
    for ((i = 0; i < 100 * round; i++)); do
        kill -s HUP "$pid" 2>/dev/null || break
        kill -s TERM "$pid" 2>/dev/null || break
    done
    exits 129 wait "$pid"
    exec 8>&-
    untouched
done

# crashes THREAD WAY STATUS
crashes() {
    local jobs=2
    [ "$1" = worker ] || jobs=1
    exits "$3" env CRASH_THREAD="$1" CRASH="$2" LD_PRELOAD="$AIDS/crash_preload.so $NO_TMPFILE" \
        rsaencmt -j $jobs -k public -i plain -o out/old
    lacks memory .stderr
    untouched
}

check "a crash on any thread removes the file, and is not taken for want of memory"
for thread in main worker; do
    crashes $thread fault 139
    crashes $thread abort 134
done
crashes main overflow 139

check "want of descriptors is exit 4, wherever it strikes"
tar -c many/1 | rsaenc -k public -o archive
status=4
for ((limit = 4; status == 4; limit++)); do
    # A sanitizer needs descriptors of its own.
    [ -z "$SANITIZE" ] || limit=64
    untouched
    status=0
    (
        # Descriptors that the test has inherited would fill the few places.
        for ((fd = 3; fd < limit; fd++)); do eval "exec $fd>&-"; done
        exec prlimit --nofile=$limit rsarecrypt -k private -r public -i archive -d out
    ) 2>message || status=$?
    [ $status -ne 4 ] || contains 'Too many open files' message
done
equal $status 0
