#!/usr/bin/env bash
# Recovery files at sizes that the other tests have no time for. It needs 2 GiB in TMPDIR.
. "$(dirname "$0")/../cli/lib.sh"
. "$ROOT/tests/cli/recovery_lib.sh"

check "500 sectors scattered over a GiB, and one of the recovery file"
quietly rsaencmt -k "$PUBLIC" --recovery -o file -- head -c 1G /dev/zero
wanted=$(cksum file file.rec)
python3 - <<'END'
import os, random
random.seed(1)
for name, count in ("file", 500), ("file.rec", 1):
    with open(name, "r+b") as file:
        for sector in random.sample(range(os.path.getsize(name) // 4096), count):
            file.seek(4096 * sector)
            file.write(random.randbytes(4096))
END
exits 1 rsacheck file
said 'all 2048000 bad bytes can be mended, as can its recovery file'
exits 0 rsacheck --repair file
equal "$(cksum file file.rec)" "$wanted"
rm file file.rec

check "damage beyond 4 GiB, in little memory"
truncate -s 4200M file
echo end >>file
quietly /usr/bin/time -f %M -o peak rsacheck --create file
small_in_memory peak
spoil file $((4190 << 20)) $((4 << 20))
exits 0 /usr/bin/time -f %M -o peak rsacheck --repair file
small_in_memory peak
said "bytes $((4190 << 20)) to $(((4194 << 20) - 1)) were bad"
cmp -i $((4189 << 20)):0 -n $((11 << 20)) file /dev/zero
