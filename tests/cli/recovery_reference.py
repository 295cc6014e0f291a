"""recovery_reference.py PERCENT <FILE: writes the recovery file that docs/formats.md defines.
It shares no code with the library, and takes CRC-64 from the lzma module."""
import lzma
import math
import struct
import sys

SECTOR = 4096
FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": SECTOR}]


def checksum(data):
    if not data:
        return bytes(8)
    # An xz file ends with its block's check, its index and a footer that has the index's size.
    packed = lzma.compress(data, check=lzma.CHECK_CRC64, filters=FILTERS)
    index = len(packed) - 12 - 4 * (1 + struct.unpack("<I", packed[-8:-4])[0])
    return packed[index - 8:index][::-1]


POWERS = [1]
for _ in range(254):
    POWERS.append(POWERS[-1] << 1 ^ (0x11D if POWERS[-1] & 0x80 else 0))
LOG = {power: n for n, power in enumerate(POWERS)}
DIVIDED_BY = {d: bytes([0] + [POWERS[(LOG[b] - LOG[d]) % 255] for b in range(1, 256)]) for d in LOG}


def up(a, b):
    return -(-a // b)


def geometry(percent, sectors):
    m = percent + 1
    allowed = [k for k in range(1, 257 - m) if math.gcd(k, 252) == 1]
    small = [k for k in allowed if 100 * (252 * m + 2 * up(252 * (k + m), 506)) <= percent * 252 * k]
    k = small[0] if small else allowed[-1]
    if sectors > 252 * k:
        return 252, k, m
    w = next(w for w in range(1, 253) if 252 % w == 0 and w * k >= sectors)
    return w, k, min(m, max(6, up(m * up(sectors, w), k)))


def recovery_file(percent, data):
    w, k, m = geometry(percent, up(len(data), SECTOR))
    size = w * k * SECTOR
    out = []
    for start in range(0, max(len(data), 1), size):
        end = min(start + size, len(data))
        sectors = [data[at:at + SECTOR] for at in range(start, end, SECTOR)]
        rows = min(m, up(len(sectors), w) + 2)
        sums = [0] * (rows * w)
        for s, sector in enumerate(sectors):
            for j in range(rows):
                term = sector.translate(DIVIDED_BY[s % k ^ 255 - j])
                sums[j * w + s % w] ^= int.from_bytes(term, "little")
        parity = [value.to_bytes(SECTOR, "little") for value in sums]
        listed = b"".join(map(checksum, sectors))
        if start == 0:
            identifier = checksum(listed)
        listed += b"".join(map(checksum, parity))
        for after in parity, []:
            for at in range(0, len(listed), 8 * 506):
                index = struct.pack(">8sBBBBHBB8sQQ4048s", b"RSAUTREC", 1, percent, k, m, w,
                                    end == len(data), 0, identifier, len(out), end, listed[at:])
                out.append(index + checksum(index))
            out += after
    return b"".join(out)


sys.stdout.buffer.write(recovery_file(int(sys.argv[1]), sys.stdin.buffer.read()))
