#!/usr/bin/env bash
# rsacheck with recovery files: checking, creating and repairing.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/recovery_lib.sh"
needs python3
noise 2000000 >plain
backup plain
length=$(size_of file)

check "it is silent when all is well, and passes over the recovery files among its operands"
quietly rsacheck file* good*
quietly rsacheck --repair file
exits 0 rsacheck -v file
said 'file: is whole'
exits 2 rsacheck file.rec
said 'is a recovery file'

check "it says which bytes are bad, and goes on to the next file"
flip_bit file 10000
spoil file 100000 30000
exits 1 rsacheck -s missing file good
said 'missing: cannot open'
said 'file: bytes 8192 to 12287 are bad, and can be mended'
said 'file: bytes 98304 to 131071 are bad, and can be mended'
exits 4 rsacheck missing good

check "-o writes a copy and leaves the original alone"
cp file damaged
chmod 640 file
exits 0 rsacheck --repair -o copy file
same copy good
equal "$(stat -c %a copy)" 640
rsacheck -s --repair --recovery-file file.rec -o - - <file | same - good
exits 2 rsacheck --repair -o file file
exits 2 rsacheck --repair -o file.rec file
same file damaged

check "a repair keeps the file's inode and time"
touch -d 2020-02-02 file
before=$(stat -c '%i %Y' file)
mends
equal "$(stat -c '%i %Y' file)" "$before"

check "a lost tail, with the first or the last sector of the recovery file bad"
for offset in 0 $(($(size_of file.rec) - 4096)); do
    truncate -s -40000 file
    spoil file.rec "$offset" 4096
    exits 1 rsacheck file
    said "to $((length - 1)) are missing, and can be mended"
    mends
done

check "a damaged recovery file is renewed with its percentage"
backup plain --recovery=20
truncate -s 100000 file.rec
exits 1 rsacheck file
said 'is whole, but its recovery file file.rec is damaged'
mends
: >file.rec
exits 1 rsacheck --repair file
said 'not a recovery file'
backup plain

check "a sector that gives EIO is damage, in either file"
exits 1 with_bad_sectors file 500000 1 rsacheck file
said 'bytes 499712 to 503807 are bad, and can be mended'
exits 0 with_bad_sectors file 0 20000 rsacheck --repair -o copy file
same copy good
exits 0 with_bad_sectors file 500000 1 rsacheck --repair file
said 'were bad, and are mended'
exits 0 with_bad_sectors file.rec 0 1 rsacheck --repair file
said renewed
same file good
same file.rec good.rec

check "a crash in any write of a repair leaves a file that the next one mends"
for write in 1 2 3 4 5; do
    spoil file 4096 8192
    truncate -s $((length - length % 4096 - 8000)) file
    exits 137 env DYING_WRITE=$write LD_PRELOAD="$AIDS/bad_sectors_preload.so" rsacheck --repair file
    mends
done

check "beyond the parity it mends what it can, and refuses"
spoil file $((10 * 4096)) $((25 * 4096))
cp file damaged
exits 1 rsacheck --repair -o new file
absent new
exits 1 rsacheck --repair file
said 'bytes 40960 to 45055 are bad, and cannot be mended'
said 'beyond repair: 28672 of 102400'
said 'rsadec --salvage'
for sector in 10 14 18 22 26 30 34; do
    slice good $((sector * 4096)) 4096 | dd of=file bs=4096 seek=$sector conv=notrunc status=none
done
same file good

check "zeros after the end are cut off, and other bytes only with --force"
truncate -s +10000 file
mends
echo more >>file
flip_bit file 5
cp file damaged
exits 1 rsacheck --repair file
said 'has grown.*'
same file damaged
exits 0 rsacheck --repair --force file
same file good

check "last week's recovery file is named as that, however small the file"
for size in 0 5000 100000; do
    noise $size >small
    backup small
    rsaenc -s -k "$PUBLIC" -i small -o file
    cp file new
    for action in --silent --repair '--repair --force' '--repair -o stale-copy'; do
        # shellcheck disable=SC2086 # a list of words
        exits 1 rsacheck $action file
        said 'file.rec: belongs to another file'
    done
    same file new
    absent stale-copy
    restore
    flip_bit file 50
    mends
done

check "--create gives the same as --recovery, and replaces nothing without --force"
backup plain --recovery=12
rm file.rec
chmod 600 file
exits 2 rsacheck --create --recovery=12 good file
said 'good.rec: already exists'
same file.rec good.rec
equal "$(stat -c %a file.rec)" 600
flip_bit file 100000
exits 2 rsacheck --create file
same file.rec good.rec
quietly rsacheck --create --force file
quietly rsacheck file
# shellcheck disable=SC2002 # a pipe is the point
cat good | quietly rsacheck --create --recovery=12 --recovery-file piped.rec -j 1 -
same piped.rec good.rec
exits 2 rsacheck --create --force --recovery-file good good

check "--create takes any file, and warns of one that is already cut off"
: >empty
quietly rsacheck --create plain empty
quietly rsacheck plain empty
head -c 100000 good >short
exits 0 rsacheck --create short
said 'warning: .*cut off'

check "--report"
restore
flip_bit file 10000
cp good $'odd"\n\xff'
exits 1 rsacheck --report report.json good file $'odd"\n\xff' missing
python3 - <<'END'
import json
report = json.load(open("report.json"))
assert report["status"] == 1 and "damaged" in report["error"] and len(report["warnings"]) == 1
assert [file["state"] for file in report["files"]] == ["whole", "mendable", "unprotected", "failed"]
assert report["files"][1]["damage"] == [{"offset": 8192, "length": 4096, "kind": "mendable"}]
assert len(report["recipients"]) == 1
assert report["files"][0]["error"] is None and report["files"][2]["name"].startswith('odd"\n')
END
for name in file file.rec; do
    exits 2 rsacheck --report $name good file
done
mends

check "wrong usage"
for words in '' '--create --repair file' '--info --repair file' '-o copy file' '--force file' \
    '--recovery=10 file' '--repair -o copy file good' '--recovery-file x file good' '--create -' \
    '--repair --recovery-file file.rec -' '--create --recovery=31 file'; do
    # shellcheck disable=SC2086 # a list of words
    exits 2 rsacheck $words </dev/null
done
