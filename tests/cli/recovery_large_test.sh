#!/usr/bin/env bash
# The promises of a recovery file at their full size, over more than one group.
. "$(dirname "$0")/lib.sh"
. "$ROOT/tests/cli/recovery_lib.sh"
MIB=$((1 << 20))
GROUP=$((252 * 131 * 4096))

check "200 MiB from a pipe, in little memory, with a recovery file of at most 5% and 8 MiB"
head -c $((200 * MIB)) /dev/zero |
    quietly /usr/bin/time -f %M -o peak rsaencmt -j 2 -k "$PUBLIC" --recovery -o file
small_in_memory peak
[ "$(size_of file.rec)" -le $(($(size_of file) / 20 + 8 * MIB)) ] || fail "it is too large"
wanted=$(cksum file file.rec)

repairs() {
    exits 0 /usr/bin/time -f %M -o peak rsacheck --repair file
    small_in_memory peak
    equal "$(cksum file file.rec)" "$wanted"
}

check "a run of 4 MiB, a lost tail of 4 MiB, and the recovery file's first and last sectors"
spoil file 12345 $((4 * MIB))
truncate -s -4M file
spoil file.rec 0 4096
spoil file.rec $(($(size_of file.rec) - 4096)) 4096
repairs

check "a run across two groups, and sectors that lie 2 MiB apart"
spoil file $((GROUP - MIB - 1)) $((4 * MIB))
python3 - <<'END'
with open("file", "r+b") as file:
    for offset in range(0, 200 << 20, 2 << 20):
        file.seek(offset)
        file.write(bytes(16))
END
rsadecmt -s -k "$PRIVATE" --recovery-file file.rec -i file | cmp - <(head -c $((200 * MIB)) /dev/zero)
repairs
