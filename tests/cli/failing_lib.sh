# shellcheck shell=bash
# Makes the calls of each program's main jobs fail in turn (see tests/aids/failing_preload.c). Each
# run must give the right result, or exit 4 with a message and leave the folder `out` as it was.
# Leaks show in a build with AddressSanitizer. Sourced after lib.sh by a test that sets:
#   WHOSE    own (with what the libraries allocate through us), others, or all
#   DEPTH    how many frames of their stacks tell two calls apart
#   REPEATS  how often a call fails that is made again and again from the same stack
#   LASTING  + if memory stays short after the failure, else empty
ln -s "$FIXTURES/wholesale/test2048.der" rsa
ln -s "$FIXTURES/pgp" pgp
ln -s "$FIXTURES"/frozen/age.{pub,sec} .
ln -s "$FIXTURES/frozen/openssh-locked.sec" openssh
PRELOAD=$AIDS/failing_preload.so
SESAME=sesame
export SESAME
noise 2000 >small
noise 1200000 >large
seq 60000 >text
echo sesame >passphrase
: >seen

reset_out() {
    rm -rf out
    mkdir out
    echo yesterday >out/old
    echo yesterday >out/two.gpg
}

# Built-in commands only: this runs a thousand times.
out_is_untouched() {
    set -- out/.[!.]* out/*
    [ "$*" = 'out/.[!.]* out/old out/two.gpg' ] &&
        read -r one <out/old && read -r two <out/two.gpg && [ "$one $two" = 'yesterday yesterday' ]
}

# is_clean STATUS: of the run that wrote `message`, for which $is_right checks a result.
is_clean() {
    read -r line <message || line=
    case $1:$line in
    0:* | 4:*'is in place, but'*)
        set -- out/.[!.]*
        [ ! -e "$1" ] && eval "$is_right" && reset_out
        ;;
    4:*) [ -s message ] && out_is_untouched ;;
    3:*'cannot read'*'Input/output error') out_is_untouched ;; # an unreadable key or passphrase
    # A library may crash when one of its own allocations fails.
    134:* | 139:*) [ "$WHOSE$LASTING" != own ] && out_is_untouched ;;
    *) return 1 ;;
    esac
}

# unclean STATUS ID NAME STACK PROGRAM
unclean() {
    cat message >&2
    find out >&2
    echo "$4" | tr , '\n' | grep 0x | addr2line -fps -e "$BIN/$5" >&2 || true
    fail "exit $1 when $3 fails (FAILING=$2$LASTING)"
}

# choose_calls PROGRAM: "ID NAME STACK" for those in `calls` that no earlier job has covered. An
# allocation for a library counts anew after each kind of call on a file, as there is more to undo.
choose_calls() {
    awk -v whose="$WHOSE" -v depth="$DEPTH" -v repeats="$REPEATS" -v program="$1" '
        FILENAME == "seen" { seen[$0]; next }
        whose == "all" || (whose == "own") == ($4 ~ /^0x/) {
            split($4, frame, ",")
            key = $3
            for (i = 1; i <= depth && (i in frame) && (whose != "own" || frame[i] ~ /^0x/); i++)
                key = key "," frame[i]
            if ($2 !~ /alloc|strdup|memalign/) step = $2
            else if (frame[2] !~ /^0x/) key = key step
            if (++count[key] <= repeats && !((key = program key "#" count[key]) in seen)) {
                print key >>"seen"
                print $1, $2, $4
            }
        }' seen calls
}

# fail_in_turn PROGRAM ARGUMENT...
fail_in_turn() {
    eval "${BEFORE:-}"
    FAILING_LIST=$DEPTH LD_PRELOAD=$PRELOAD "$@" >printed 2>message || fail "$(cat message)"
    ${JUDGE:-is_clean} 0 || fail "a wrong result without any failure"
    choose_calls "$1" >chosen
    [ -s chosen ] || fail "no call to fail"
    refusals=0
    while read -r id name stack <&3; do
        status=0
        eval "${BEFORE:-}"
        FAILING=$id$LASTING LD_PRELOAD=$PRELOAD "$@" >printed 2>message 3<&- || status=$?
        ${JUDGE:-is_clean} $status || unclean $status "$id" "$name" "$stack" "$1"
        refusals=$((refusals + (status > 0)))
    done 3<chosen
    echo "  $(wc -l <chosen) calls failed in turn, and $refusals ended the job"
    [ $refusals -gt 0 ] || fail "no failure had any effect"
}

# sweep IS_RIGHT PROGRAM ARGUMENT...: the commands in BEFORE, if it is set, precede each run. JUDGE
# may name a function to use in place of is_clean.
sweep() {
    is_right=$1
    shift
    check "$*"
    reset_out
    ${METHOD:-fail_in_turn} "$@"
}

# both_ways PLAIN 'ENCRYPTING OPTIONS' 'DECRYPTING OPTIONS' [SUFFIX]: the programs end in SUFFIX.
# shellcheck disable=SC2086 # the options are lists of words
both_ways() {
    sweep "rsadec $3 -i out/old | cmp - $1" "rsaenc${4-mt}" ${4--j 2} $2 -i "$1" -o out/old
    rsaenc $2 -i "$1" -o sealed
    sweep "cmp out/old $1" "rsadec${4-mt}" ${4--j 2} $3 -i sealed -o out/old
}

crypt_jobs() {
    # As on NFS, where there is a hidden file to remove.
    PRELOAD="$PRELOAD $AIDS/no_tmpfile_preload.so"
    both_ways small '-k rsa -f rsa1 --backend openssl' '-k rsa --backend openssl'
    both_ways small '-k rsa' '-k rsa'
    PRELOAD=$AIDS/failing_preload.so
    both_ways small '-k rsa -f rsa -z 6 --sign pgp/ocb.sec' '-k rsa --signer pgp/ocb.pub'
    both_ways large '-k pgp/ocb.pub' '-k pgp/ocb.sec'
    both_ways text '-k pgp/elgamal.pub -k rsa -a -z 1 --cipher twofish,aes128 --sign pgp/rsa.sec' \
        '-k pgp/elgamal.sec --signer pgp/rsa.pub'
    both_ways large '-k rsa --mode cfb' '-k rsa'
    sweep 'rsadec -k rsa -i out/new | cmp - small' \
        rsaencmt -j 2 -k rsa -f rsa1 -o out/new -- cat small
    sweep 'rsadec --pass env:SESAME -i printed | cmp - large' \
        rsaencmt -j 2 --symmetric --pass file:passphrase -- cat large
    rsaenc -k rsa --mode cfb -i small -o sealed
    sweep 'cmp printed small' rsadecmt -j 2 -k rsa -i sealed --to cat
    both_ways large "-k age.pub -k rsa -k openssh" '-k age.sec'
    both_ways text '-k age.pub --zstd' '-k age.sec --zstd'
    slice text 1000 5000 >expected
    # libzstd allocates its context and then its window, both through one function of ours.
    REPEATS=$((REPEATS + 1)) sweep 'cmp out/old expected' \
        rsadec -k age.sec --zstd --range 1000:5000 -i sealed -o out/old
    both_ways small '-k openssh -a' '-k openssh --pass env:SESAME'
    # A failure must not be lost behind the key or the signature that does not match.
    cp "$FIXTURES/pgp-messages/two-signers.gpg" sealed
    noise 3000 1 >expected
    sweep 'cmp printed expected' \
        rsadecmt -j 2 -k pgp/p256.sec --pass env:SESAME --signer pgp/ocb.pub -i sealed
    openssl pkey -in rsa -aes128 -passout env:SESAME -out locked.pem
    rsaenc -k rsa -i small -o sealed
    sweep 'cmp printed small' rsadecmt -j 2 -k locked.pem --pass env:SESAME -i sealed
}

has_members() {
    rsadec -k rsa -i "$1/folder/one.gpg" | cmp - small &&
        rsadec -k rsa -i "$1/two.gpg" | cmp - small
}

recrypt_jobs() {
    rm -rf tree
    mkdir -p tree/folder
    cp small tree/folder/one
    cp small tree/two
    (cd tree && zip -qr - . >../zip.zip && tar -czf ../tgz folder two)
    rsaenc -k pgp/ocb.pub -i zip.zip -o sealed
    sweep 'has_members out/new' rsarecrypt -j 2 -k pgp/ocb.sec -r rsa -i sealed -d out/new
    sweep 'rsadec -k rsa -i out/old | cmp - zip.zip' \
        rsarecrypt -j 2 -k pgp/ocb.sec -r rsa -i sealed -o out/old
    rsaenc -k pgp/ocb.pub -i tgz -o sealed
    sweep 'has_members out' rsarecrypt -j 2 -k pgp/ocb.sec -r rsa -i sealed -d out --force
}

recovery_jobs() {
    sweep 'rsadec -k rsa -i out/old | cmp - large &&
        { [ -s message ] || rsacheck --recovery-file out/two.gpg out/old; }' \
        rsaencmt -j 2 -k rsa --recovery-file out/two.gpg -i large -o out/old
    rsaenc -k rsa --recovery -i large -o sealed
    sweep 'cmp out/old sealed.rec' rsacheck -j 2 --create --force --recovery-file out/old sealed
    sweep 'grep -qx "format: *pgp" printed' rsacheck --info sealed
    cp sealed rotten
    flip_bit rotten 5000
    sweep 'cmp out/old large' \
        rsadecmt -s -j 2 -k rsa --recovery-file sealed.rec -i rotten -o out/old
    sweep 'cmp out/old sealed' rsacheck -s --repair --recovery-file sealed.rec -o out/old rotten
    # A repair in place may be done in part, so each run gets the damage anew.
    flip_bit sealed.rec 20000
    mv sealed.rec rotten-recovery
    BEFORE='cp rotten mended && cp rotten-recovery mended.rec' \
        sweep 'cmp mended sealed && rsacheck mended' rsacheck -s --repair mended
}

# Each file is either rotated or as it was, and -v must say which.
is_rotated_or_kept() {
    set -- "$1" out/.[!.]*
    [ ! -e "$2" ] || return 1
    if grep -qx 'rsarecrypt: out/backup: rotated' message; then
        eval "$is_right" && { [ "$1" -eq 4 ] || { [ "$1" -eq 0 ] && rsacheck out/backup; }; }
    else
        cmp out/backup sealed && cmp out/backup.rec sealed.rec && rm out/backup* &&
            [ "$1" -ne 0 ] && is_clean "$1"
    fi
}

rotation_jobs() {
    local BEFORE='cp sealed out/backup && cp sealed.rec out/backup.rec'
    local JUDGE=is_rotated_or_kept
    rsaenc -k pgp/ocb.pub --recovery -i small -o sealed
    sweep 'rsadec -k rsa -i out/backup | cmp - small' \
        rsarecrypt -v -j 2 --rotate -k pgp/ocb.sec -r rsa out/backup
    rsaenc -k rsa -f age --recovery -i small -o sealed
    sweep 'rsadec -k age.sec -i out/backup | cmp - small' \
        rsarecrypt -v -j 2 --rotate -k rsa -r age.sec out/backup
}

key_jobs() {
    works='rsaenc -s -k out/new -i small | rsadec -s -k out/new | cmp - small'
    sweep "$works" rsakey generate rsa -s --bits 1024 -o out/new
    sweep "$works" rsakey generate ed25519 --format pgp --uid Test -o out/new
    sweep "$works" rsakey generate elgamal --group modp2048 --uid Test -o out/new
    sweep "$works" rsakey generate age -o out/new
    sweep "$works" rsakey export -k rsa --uid Test --secret -o out/new
    sweep 'rsaenc -k out/new -i small | rsadec -k rsa | cmp - small' rsakey public -k rsa -o out/new
    rsakey info -k pgp/rotated.pub >expected
    sweep 'cmp printed expected' rsakey info -k pgp/rotated.pub
}

prime_jobs() {
    for options in '256 -n 2 --format hex' '1024 --kind schnorr'; do
        # shellcheck disable=SC2086 # a list of words
        set -- safeprime -s -j 2 $options --seed 01
        "$@" >expected
        sweep 'cmp out/old expected' "$@" -o out/old
    done
    safeprime -s 512 --seed 01 -o params.pem
    safeprime -s --check params.pem >expected
    sweep 'cmp printed expected' safeprime -s -j 2 --check params.pem
}

all_jobs() {
    crypt_jobs
    recrypt_jobs
    recovery_jobs
    rotation_jobs
    key_jobs
    prime_jobs
}
