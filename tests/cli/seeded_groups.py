"""seeded_groups.py SEED KIND COUNT BITS...: prints p, g and q of each group as docs/seeds.md
defines it, one number a line in hexadecimal. It shares no code with safeprime."""
import hashlib
import itertools
import math
import sys

SMALL = math.prod(n for n in range(3, 5000, 2) if all(n % d for d in range(3, math.isqrt(n) + 1)))


def all_prime(*numbers):
    # Fermat's test is enough for numbers that nobody chose.
    return all(math.gcd(n, SMALL) == 1 for n in numbers) and all(
        pow(base, n - 1, n) == 1 for base in (2, 3) for n in numbers)


def first_prime(start, step):
    return next(n for n in itertools.count(start, step) if all_prime(n))


def least_root(f, exponent):
    below, above = 0, 2**32
    while above - below > 1:
        t = (below + above) // 2
        below, above = (below, t) if t**f >= 2**exponent else (t, above)
    return above


def drawer(seed, kind, bits, index):
    head = b"safeprime" + bytes([kind]) + bits.to_bytes(2, "big") + index.to_bytes(8, "big")
    key = hashlib.shake_256(head + seed).digest(32)
    counter = itertools.count()

    def draw(B, f):
        b = math.ceil(B / f)
        T = B - f * (b - 32)
        low, high, L = least_root(f, T - 1), least_root(f, T), math.ceil(b / 8)
        X = hashlib.shake_256(key + next(counter).to_bytes(8, "big")).digest(L + 8)
        u, v = int.from_bytes(X[:L], "big"), int.from_bytes(X[L:], "big")
        top = low + v * (high - low - 2) // 2**64
        return top * 2**(b - 32) + u % 2**(b - 32) | 1

    return draw


def with_generator(p, q):
    powers = (pow(h, (p - 1) // q, p) for h in itertools.count(2))
    return p, next(g for g in powers if g != 1), q


def safe(draw, bits):
    start = draw(bits, 1)
    candidates = itertools.count(start + (23 - start) % 24, 24)
    return next(p for p in candidates if all_prime(p, p // 2)), 2


def schnorr(draw, bits):
    q = first_prime(draw(256, 1), 2)
    k = draw(bits, 1) // (2 * q) + 1
    return with_generator(first_prime(2 * q * k + 1, 2 * q), q)


def limlee(draw, bits):
    f = (bits - 1) // (256 if bits <= 3072 else 384 if bits <= 7680 else 512)
    w = math.ceil(12 / f)
    while True:
        lists = [[first_prime(draw(bits - 1, f), 2) for _ in range(2**w)] for _ in range(f)]
        for i in range(2**(f * w)):
            chosen = [lists[j][i // 2**(j * w) % 2**w] for j in range(f)]
            if all_prime(2 * math.prod(chosen) + 1):
                return with_generator(2 * math.prod(chosen) + 1, chosen[0])


def main(digits, kind, count, *sizes):
    digits = digits.lower().removeprefix("0x")
    seed = bytes.fromhex("0" * (len(digits) % 2) + digits)
    kinds = {"safe": (0, safe), "limlee": (1, limlee), "schnorr": (2, schnorr)}
    number, method = kinds[kind]
    written = []
    for bits in (int(size) for size in sizes for _ in range(int(count))):
        for value in method(drawer(seed, number, bits, written.count(bits)), bits):
            print(f"{value:X}")
        written.append(bits)


main(*sys.argv[1:])
