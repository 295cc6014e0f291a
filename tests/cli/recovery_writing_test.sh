#!/usr/bin/env bash
# rsaenc --recovery and rsadec --recovery-file.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/recovery_lib.sh"
needs python3 strace
noise 700000 >plain
noise 3000 >small

# as_specified PERCENT FILE [RECOVERY_FILE]
as_specified() {
    python3 "$ROOT/tests/cli/recovery_reference.py" "$1" <"$2" | same - "${3:-$2.rec}"
}

check "every format gets the recovery file that docs/formats.md defines"
for format in pgp age rsa rsa1; do
    quietly rsaenc -k "$BARE" -f $format --recovery -i small -o file
    as_specified 5 file
    flip_bit file 1000
    exits 0 rsadec -k "$BARE" --recovery-file file.rec -i file -o opened
    same opened small
done
for percent in 1 5 30; do
    quietly rsaencmt -k "$PUBLIC" -a --recovery=$percent -o file -- cat plain
    as_specified $percent file
done

check "a bare RSA key gives OpenPGP"
quietly rsaenc -k "$BARE" --recovery -i small -o file
quietly rsadec -k "$BARE" -f pgp --verify -i file

check "standard output and --to need a name for it"
quietly rsaencmt -k "$PUBLIC" --recovery-file piped.rec <plain >piped
as_specified 5 piped
quietly rsaenc -k "$PUBLIC" --recovery=10 --recovery-file sent.rec --to 'cat >sent' -i small
as_specified 10 sent
mkfifo fifo
for output in '-o -' '--to cat' '-o /dev/stdout' '-o fifo'; do
    # shellcheck disable=SC2086 # a list of words
    exits 2 rsaenc -k "$PUBLIC" --recovery -i small $output >printed
    said 'recovery-file'
    equal "$(size_of printed)" 0
done
for percent in 0 31 five ''; do
    exits 2 rsaenc -k "$PUBLIC" --recovery=$percent -i small -o new
done

check "it never takes the place of the output, the input or a key"
cp "$PRIVATE" key
ln -s . here
for name in new here/new small key; do
    exits 2 rsaenc -k "$PUBLIC" --recovery-file $name -i small -o new
done
exits 2 rsaenc -k "$PUBLIC" --recovery-file - -i small >printed
# shellcheck disable=SC2094 # this is the mistake
exits 2 rsaenc -k "$PUBLIC" --recovery-file printed -i small >printed
absent new
same key "$PRIVATE"

check "a failure leaves both old files"
backup plain
exits 5 rsaenc -k "$PUBLIC" --recovery -o file -- sh -c 'cat plain; false'
exits 5 rsaenc -k "$PUBLIC" --recovery-file file.rec -i plain --to 'cat >/dev/null; false'
# The limit lets the small backup through, and stops its recovery file.
exits 4 prlimit --fsize=8192 rsaenc -k "$PUBLIC" --recovery -i small -o file
said 'file.rec: cannot write'
same file good
same file.rec good.rec

check "both are on the disk before either has its name, and the backup comes first"
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o calls -e trace=fsync,renameat,renameat2 \
    rsaenc -k "$PUBLIC" --recovery -i small -o file
equal "$(grep -oE '^(fsync|rename)' calls | xargs)" 'fsync fsync rename fsync rename fsync'
if [ "$(id -u)" -eq 0 ]; then
    equal "$(sed -En 's/^rename.*"(file[.a-z]*)".*/\1/p' calls | xargs)" 'file file.rec'
else
    skip_part "needs root, to read file names in a program that forbids debuggers"
fi

check "a new recovery file is no more open than the backup"
rm file.rec
chmod 600 file
quietly rsaenc -k "$PUBLIC" --recovery -i small -o file
equal "$(stat -c %a file.rec)" 600

check "replacing a file without --recovery warns of the stale one, which does no harm"
exits 0 rsaenc -k "$PUBLIC" -i small -o file
said 'file.rec: warning: .*stale'
exits 0 rsaenc -k "$PUBLIC" --recovery-file elsewhere -i small -o file
said 'file.rec: warning: .*stale'
exits 0 rsarecrypt -k "$PRIVATE" -r "$PUBLIC" -i good -o file
said 'file.rec: warning: .*stale'
exits 0 rsadec -k "$PRIVATE" --recovery-file file.rec -i file -o opened
said 'belongs to another file'
same opened plain
exits 0 rsadec -k "$PRIVATE" --recovery-file plain <file >opened
said 'plain: warning: is not a recovery file'
same opened plain
exits 4 rsadec -k "$PRIVATE" --recovery-file missing -i file --verify

check "rsadec mends while it reads, from a pipe too, and writes to neither file"
restore
quietly rsadecmt -k "$PRIVATE" --recovery-file file.rec -i file --verify
spoil file 0 9000
truncate -s -5000 file
cp file damaged
exits 0 rsadecmt -k "$PRIVATE" --recovery-file file.rec -i file -o opened
said 'is damaged at byte 0, and is being mended'
same opened plain
# shellcheck disable=SC2002 # a pipe is the point
cat file | rsadec -s -k "$PRIVATE" --recovery-file <(cat file.rec) | same - plain
same file damaged
exits 2 rsadec -k "$PRIVATE" --recovery-file file.rec -i file -o file.rec
exits 2 rsadec -k "$PRIVATE" --recovery-file file.rec -i file -o file
same file.rec good.rec

check "it reads past a sector that gives EIO, and leaves out a tape's padding"
restore
truncate -s 1M file
exits 0 with_bad_sectors file 300000 5000 rsadecmt -k "$PRIVATE" --recovery-file file.rec -i file -o opened
said 'damaged at byte 299008'
same opened plain

check "with --to, CFB is still verified before the command gets any of it"
rsaenc -k "$PUBLIC" --mode cfb --recovery -i plain -o cfb
spoil cfb 200000 200000
exits 1 rsadec -k "$PRIVATE" --recovery-file cfb.rec -i cfb --to 'cat >arrived'
absent arrived

check "rsarecrypt writes one too, and warns of a member's stale one"
quietly rsarecrypt -k "$PRIVATE" --rec "$PUBLIC" --recovery=3 -i good -o again
as_specified 3 again
tar -c small | rsaenc -k "$PUBLIC" -o archive
exits 2 rsarecrypt -k "$PRIVATE" -r "$PUBLIC" --recovery -i archive -d members
quietly rsarecrypt -k "$PRIVATE" -r "$PUBLIC" -i archive -d members
quietly rsacheck --create members/small.gpg
exits 0 rsarecrypt -k "$PRIVATE" -r "$PUBLIC" -i archive -d members --force
said 'small.gpg.rec: warning: .*stale'

check "decryption has the last word"
restore
spoil file 200000 200000
exits 1 rsadec -k "$PRIVATE" --recovery-file file.rec -i file >opened
said 'damaged at byte 196608 beyond what file.rec can mend'
is_prefix opened plain

check "salvage and ranges read what can be mended"
exits 7 rsadec -k "$PRIVATE" --recovery-file file.rec --salvage -i file -o opened
cmp -i 500000 opened plain
restore
spoil file $((4096 * 48)) $((4096 * 2))
exits 0 rsadec -k "$PRIVATE" --recovery-file file.rec --salvage -i file -o opened
same opened plain
rsadec -s -k "$PRIVATE" --recovery-file file.rec --range 190000:20000 -i file |
    same - <(slice plain 190000 20000)

check "an error about damage points to the recovery file, if there is one"
restore
flip_bit file 300000
exits 1 rsadec -k "$PRIVATE" -i file --verify
said 'file\.rec'
lacks salvage "$WORK/.stderr"
spoil file 0 4096
exits 3 rsadec -k "$PRIVATE" -i file --verify
said 'file\.rec'
restore
flip_bit file 300000
rm file.rec
exits 1 rsadec -k "$PRIVATE" -i file --verify
said 'salvage'
lacks '\.rec' "$WORK/.stderr"
