"""Finds out who opens what, and compares that with the table in docs/formats.md.

Usage: matrix.py [-v] BIN PREFIX PAGE

BIN holds our programs, and PREFIX has gpg 2.5 and OpenSSL 3.5.
It prints the table. It fails if the page has another one, or if we cannot open, with its signature,
a message that another program wrote. With -v it also says why each program refused.
"""

import itertools
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peers import PASSPHRASE, USER_ID, Gpg, Key, Peer, Refused, Rnp, Rpgp, Sequoia, Sop, Sq, run

# A few chunks. It is one line of text, because gosop takes all data under a passphrase for text.
PLAIN = random.Random(1).randbytes(100_003).hex().encode()


@dataclass(frozen=True)
class Row:
    recipient: str
    generate: Callable[[Key], None] | None  # None for a passphrase
    options: str = ""  # for rsaenc
    signs: bool = True  # rsaenc can sign with such a key


def ours(*words: str | Path, data: bytes = b"") -> bytes:
    """Runs one of our programs on the libcrypto that has ML-KEM."""
    return run("env", f"LD_LIBRARY_PATH={Path.cwd() / 'lib'}", *words, data=data)


def rsakey(key: Key, options: str) -> None:
    ours("rsakey", "generate", *options.split(), "--uid", USER_ID, "-o", key.secret)
    ours("rsakey", "public", "-k", key.secret, "-o", key.public)


def list_rows(gpg: Gpg, sequoia: Sequoia, sq: Sq, rnp: Rnp, gosop: Sop) -> list[Row]:
    def by_gpg(primary: str, subkey: str, options: str = "", signs: bool = True) -> Row:
        generate = partial(gpg.generate, primary=primary, subkey=subkey)
        return Row(f"gpg 2.5's {primary}, {subkey}", generate, options, signs)

    def by_sequoia(name: str, profile: str, suite: str, signs: bool = True) -> Row:
        generate = partial(sequoia.generate, profile=profile, suite=suite)
        return Row(f"Sequoia's {name}", generate, signs=signs)

    def by_us(options: str, writing: str = "") -> Row:
        return Row(f"our `{options}`", partial(rsakey, options=options), writing)

    modes = ["", "--mode cfb", "--mode seipd2"]
    mixed = partial(
        sequoia.generate, profile="RFC4880", suite="Cv25519", encryption="MLKEM768_X25519"
    )
    return [
        *(Row("a passphrase", None, mode, signs=False) for mode in modes),
        *(by_us("ed25519 --format pgp", mode) for mode in modes),
        *(by_us("rsa --bits 2048 --format pgp", mode) for mode in modes),
        by_us("ed25519 --format pgp6"),
        by_us("ed25519 --format pgp6 --pq", "--pq"),
        by_gpg("ed25519", "cv25519"),
        by_gpg("ed448", "cv448"),
        *(by_gpg(f"brainpoolP{n}r1", f"brainpoolP{n}r1", signs=False) for n in (256, 384, 512)),
        by_gpg("secp256k1", "secp256k1", signs=False),
        by_gpg("ed25519", "ky768_cv25519"),
        by_gpg("brainpoolP384r1", "ky768_bp256", signs=False),
        by_sequoia("version 4", "RFC4880", "Cv25519"),
        Row("Sequoia's version 4, ML-KEM-768", mixed),
        by_sequoia("version 6", "RFC9580", "Cv25519"),
        by_sequoia("version 6, Curve448", "RFC9580", "Cv448"),
        by_sequoia("version 6, RSA", "RFC9580", "RSA2k"),
        by_sequoia("version 6, P-384", "RFC9580", "P384", signs=False),
        by_sequoia("ML-DSA-65, ML-KEM-768", "RFC9580", "MLDSA65_Ed25519", signs=False),
        by_sequoia("ML-DSA-87, ML-KEM-1024", "RFC9580", "MLDSA87_Ed448", signs=False),
        *(Row(f"{peer.name}'s default", peer.generate) for peer in (sq, rnp, gosop)),
    ]


def note(peer: Peer, refusal: Refused) -> None:
    if "-v" in sys.argv:
        print(f"  {peer.name}: {str(refusal).strip()[-300:]}", file=sys.stderr)


def we_open(message: bytes, key: Key | None, signed: bool) -> None:
    words = ["-k", key.secret] if key else ["--pass", "file:pass"]
    words += ["--signer", key.public] if key and signed else []
    if ours("rsadecmt", *words, data=message) != PLAIN:
        sys.exit("rsadecmt gave other data")


def peer_writes(peer: Peer, key: Key | None) -> bool:
    """Whatever it writes must open. It signs if it can."""
    for sign in [True, False] if key else [False]:
        try:
            message = peer.encrypt(PLAIN, key, sign)
        except Refused as refusal:
            note(peer, refusal)
            continue
        we_open(message, key, sign)
        return True
    return False


def peer_opens(peer: Peer, message: bytes, key: Key | None, signed: bool) -> bool:
    try:
        return peer.decrypt(message, key, signed) == PLAIN
    except Refused as refusal:
        note(peer, refusal)
        return False


def try_row(row: Row, key: Key | None, peers: list[Peer]) -> str:
    words = ["-k", key.public] if key else ["--symmetric", "--pass", "file:pass"]
    words += ["--sign", key.secret] if key and row.signs else []
    message = ours("rsaencmt", *words, *row.options.split(), data=PLAIN)
    we_open(message, key, row.signs)
    cells = [row.recipient, row.options and f"`{row.options}`"]
    for peer in peers:
        opens = peer_opens(peer, message, key, row.signs)
        cells.append(("opens" if opens else "no") + ("" if peer_writes(peer, key) else " ¹"))
    return f"| {' | '.join(cells)} |"


def try_aead(keys: dict[str, Key]) -> None:
    """The AEAD modes and chunk sizes that nobody writes by default."""
    version4, version6 = keys["our `ed25519 --format pgp`"], keys["Sequoia's version 6"]
    ciphers = {"aes128": 0, "aes192": 10, "aes256": 16}  # each with the code of a chunk size
    for (cipher, chunk), aead in itertools.product(ciphers.items(), ["ocb", "gcm", "eax"]):
        for key in None, version4, version6:
            message = Rpgp("rpgp", cipher, aead, chunk).encrypt(PLAIN, key, False)
            we_open(message, key, False)
    for aead in "eax", "ocb":
        for key in None, version4:
            we_open(Rnp("rnp", f"--aead={aead}").encrypt(PLAIN, key, False), key, False)


def make_table(new_gpg: Path) -> list[str]:
    gpg, sequoia = Gpg("gpg 2.5", new_gpg), Sequoia("pysequoia 0.1.36")
    sq, rnp, gosop = Sq("sq 0.27"), Rnp("rnp 0.16"), Sop("gosop", "gosop")
    old_gpg = Gpg("gpg 2.2", Path(shutil.which("gpg") or "gpg"))
    peers = [old_gpg, gpg, sq, sequoia, Rpgp("rpgp-py 0.20"), rnp, gosop]
    table = [f"| recipient | options | {' | '.join(peer.name for peer in peers)} |"]
    table.append("|---" * (2 + len(peers)) + "|")
    print(*table, sep="\n", flush=True)
    keys: dict[str, Key] = {}
    for row in list_rows(gpg, sequoia, sq, rnp, gosop):
        if row.generate and row.recipient not in keys:
            keys[row.recipient] = Key(Path(f"key{len(keys)}.pub"), Path(f"key{len(keys)}.sec"))
            row.generate(keys[row.recipient])
        table.append(try_row(row, keys.get(row.recipient), peers))
        print(table[-1], flush=True)
    try_aead(keys)
    return table


def main() -> None:
    programs, prefix, page = (Path(word).absolute() for word in sys.argv[-3:])
    os.environ["PATH"] = f"{programs}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("pass").write_text(PASSPHRASE)
        Path("lib").mkdir()
        Path("lib/libcrypto.so.3").symlink_to(prefix / "lib/libcrypto.so.3")
        table = make_table(prefix / "bin/gpg")
    if "\n\n" + "\n".join(table) + "\n\n" not in page.read_text():
        sys.exit(f"{page} has another table than the one above")


if __name__ == "__main__":
    main()
