#!/usr/bin/env python3
"""An age plugin for tests, which shares no code with the library and protects nothing.

    age-plugin-NAME --encode PREFIX HEX     prints a key in Bech32
    age-plugin-NAME --age-plugin=MACHINE    talks to age, or to us

A key's bytes are a pad that is XORed with the file key. The variable PLUGIN_DOES lists what else
to do, such as asking or misbehaving, and the client's replies are appended to the file PLUGIN_LOG.
As age-plugin-token it opens the two tag types, with the private keys in the folder PLUGIN_TOKEN.
"""
import base64
import hashlib
import hmac
import os
import subprocess
import sys
import time

ALPHABET = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
IN, OUT = sys.stdin.buffer, sys.stdout.buffer


def bech32(prefix, data):
    bits = "".join(f"{byte:08b}" for byte in data)
    values = [int(bits[at:at + 5].ljust(5, "0"), 2) for at in range(0, len(bits), 5)]
    codes = prefix.lower().encode()
    checksum = 1
    for value in [c >> 5 for c in codes] + [0] + [c & 31 for c in codes] + values + [0] * 5 + [1]:
        top, checksum = checksum >> 25, (checksum & 0x1FFFFFF) << 5 ^ value
        for bit, term in enumerate([0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3]):
            checksum ^= term if top >> bit & 1 else 0
    values += [checksum >> shift & 31 for shift in range(25, -1, -5)]
    text = "".join(ALPHABET[value] for value in values)
    return prefix + "1" + (text.upper() if prefix.isupper() else text)


def bytes_of(key):
    bits = "".join(f"{ALPHABET.index(c):05b}" for c in key.lower().rpartition("1")[2][:-6])
    return bytes(int(bits[at:at + 8], 2) for at in range(0, len(bits) - 7, 8))


def encode(data):
    return base64.b64encode(data).decode().rstrip("=")


def decode(text):
    return base64.b64decode(text + "=" * (-len(text) % 4))


def receive():
    words = IN.readline().decode().split()
    if words[:1] != ["->"]:
        sys.exit(1)
    lines = [IN.readline().decode().rstrip("\n")]
    while len(lines[-1]) == 64:
        lines.append(IN.readline().decode().rstrip("\n"))
    return words[1:], decode("".join(lines))


def send(words, body=b""):
    text = encode(body)
    lines = [text[at:at + 64] for at in range(0, len(text) + 1, 64)]
    OUT.write("\n".join(["-> " + words, *lines, ""]).encode())
    OUT.flush()


def log(line):
    with open(os.environ.get("PLUGIN_LOG", os.devnull), "a", encoding="utf-8") as file:
        print(line, file=file)


def command(words, body=b""):
    send(words, body)
    reply, answer = receive()
    log(f"{words.split()[0]}: {' '.join(reply)} {answer.decode()}".rstrip())
    return answer


def write_forever(text):
    while True:
        OUT.write(text)
        OUT.flush()


def chatter():
    while True:
        command("grease")


def require_pin():
    if command("request-secret", b"Enter the PIN:") != b"1234":
        command("error identity 0", b"wrong PIN")
        send("done")
        sys.exit(0)


DEEDS = {
    "message": lambda: command("msg", b"Touch the token \x1b[2J"),
    "pin": require_pin,
    "name": lambda: command("request-public", b"Which slot?"),
    "confirm": lambda: command(f"confirm {encode(b'Plugged in')} {encode(b'Skip')}", b"Insert it"),
    "grease": lambda: command("unheard-of x y", bytes(96)),
    "postquantum": lambda: command("labels postquantum"),
    "private": lambda: command(f"labels {os.urandom(8).hex()}"),
    "error": lambda: command("error internal", b"the token is not plugged in"),
    "die": lambda: sys.exit(7),
    "crash": lambda: os.kill(os.getpid(), 9),
    "leave": lambda: sys.exit(0),
    "give-up": lambda: (send("done"), sys.exit(0)),
    "hang": lambda: (log(os.getpid()), time.sleep(100)),
    "nonsense": lambda: write_forever(b"Hello!\n"),
    "endless": lambda: write_forever(b"-> x" * 4096),
    "chatter": chatter,
    "other-file": lambda: command("recipient-stanza 1 x"),
    "short-key": lambda: command("file-key 0", b"short"),
    "wrong-key": lambda: (command("file-key 0", bytes(16)), send("done"), sys.exit(0)),
}


def openssl(*arguments, data=b""):
    return subprocess.run(["openssl", *arguments], input=data, stdout=subprocess.PIPE, check=True,
                          cwd=os.environ["PLUGIN_TOKEN"]).stdout


def mac(key, data):
    return hmac.digest(key, data, "sha256")


def extract(suite, salt, label, data):
    return mac(salt, b"HPKE-v1" + suite + label + data)


def expand(suite, key, label, info, size):
    return mac(key, size.to_bytes(2, "big") + b"HPKE-v1" + suite + label + info + b"\1")[:size]


def open_tagged(kind, tag, share, body):
    """The header's MAC vouches for the result, so the body's own tag is only cut off."""
    info = b"age-encryption.org/" + kind.encode()
    public = openssl("pkey", "-in", "p256.pem", "-pubout", "-outform", "der")
    point = public[-65:]
    held = bytes([2 + point[-1] % 2]) + point[1:33] if kind == "p256tag" else point
    if mac(info, share + hashlib.sha256(held).digest()[:4])[:4] != tag:
        return None
    agreed = openssl("pkeyutl", "-derive", "-inkey", "p256.pem", "-peerform", "der", "-peerkey",
                     "/dev/stdin", data=public[:-65] + share[-65:])
    if kind == "p256tag":
        kem = b"\x00\x10"
        shared = expand(b"KEM" + kem, extract(b"KEM" + kem, b"", b"eae_prk", agreed),
                        b"shared_secret", share + point, 32)
    else:
        kem = b"\x00\x50"
        lattice = openssl("pkeyutl", "-decap", "-inkey", "mlkem.pem", "-secret", "/dev/stdout",
                          data=share[:-65])
        shared = hashlib.sha3_256(lattice + agreed + share[-65:] + point + b"MLKEM768-P256").digest()
    suite = b"HPKE" + kem + b"\x00\x01\x00\x03"
    context = b"\0" + extract(suite, b"", b"psk_id_hash", b"") + extract(suite, b"", b"info_hash", info)
    secret = extract(suite, shared, b"secret", b"")
    return openssl("enc", "-chacha20", "-K", expand(suite, secret, b"key", context, 32).hex(), "-iv",
                   "01000000" + expand(suite, secret, b"base_nonce", context, 12).hex(),
                   data=body[:16])


def xor(data, pad):
    return bytes(a ^ b for a, b in zip(data, pad))


def talk():
    log(sys.argv[1])
    requests = list(iter(receive, (["done"], b"")))
    pad = next(bytes_of(words[1]) for words, _ in requests if words[0].startswith("add-"))
    name = encode(hashlib.sha256(pad).digest()[:6])
    for deed in os.environ.get("PLUGIN_DOES", "").split():
        DEEDS[deed]()
    for words, body in requests:
        file_key = None
        if words == ["wrap-file-key"]:
            # Its body fills whole lines, so that an empty one must follow.
            command(f"recipient-stanza 0 example.org/pad {name}", xor(body, pad) + bytes(32))
        elif words == ["recipient-stanza", "0", "example.org/pad", name]:
            file_key = xor(body, pad)
        elif words[0] == "recipient-stanza" and words[2].endswith("p256tag"):
            file_key = open_tagged(words[2], decode(words[3]), decode(words[4]), body)
        if file_key:
            command("file-key 0", file_key)
            break
    send("done")


if sys.argv[1] == "--encode":
    print(bech32(sys.argv[2], bytes.fromhex(sys.argv[3])))
else:
    try:
        talk()
    except (BrokenPipeError, ConnectionResetError, KeyboardInterrupt):
        os._exit(1)
