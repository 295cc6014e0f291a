"""write_zip.py KIND: writes to standard output a ZIP of the file `text` that zip cannot make."""
import io
import struct
import subprocess
import sys
import zipfile
import zlib

data = open("text", "rb").read()


def unicode_field(plain, name):
    body = struct.pack("<BI", 1, zlib.crc32(plain)) + name.encode()
    return struct.pack("<HH", 0x7075, len(body)) + body


def member(local=(b"text", b""), central=None, method=0, packed=data, plain=data, streamed=False):
    return local, central or local, method, packed, plain, streamed


def archive(*members, gap=b""):
    out, directory = b"", b""
    for local, central, method, packed, plain, streamed in members:
        sums = struct.pack("<III", zlib.crc32(plain), len(packed), len(plain))
        fields = struct.pack("<HHHI", 63, 8 * streamed, method, 0x210000)
        lengths = [struct.pack("<HH", *map(len, header)) for header in (local, central)]
        directory += b"PK\1\2\x3f\0" + fields + sums + lengths[1] + bytes(10)
        directory += struct.pack("<I", len(out)) + b"".join(central)
        out += b"PK\3\4" + fields + (bytes(12) if streamed else sums) + lengths[0]
        out += b"".join(local) + packed + (b"PK\7\10" + sums if streamed else b"")
    out += gap
    count = len(members)
    end = struct.pack("<IHHIIH", 0, count, count, len(directory), len(out), 0)
    return out + directory + b"PK\5\6" + end


def through(*command):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def zstd():
    packed = through("zstd")
    return archive(member(method=93, packed=packed),
                   member((b"streamed", b""), method=93, packed=packed, streamed=True))


def streamed_xz():
    return archive(member(method=95, packed=through("xz"), streamed=True))


def streamed_ppmd():
    return archive(member(method=98, streamed=True))


def python_lzma():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_LZMA) as writer:
        for name, content in ("empty", b""), ("папка/", b""), ("text", data):
            writer.writestr(name, content)
    return out.getvalue()


def unicode_paths():
    folder = (b"d?/", unicode_field(b"d?/", "dя/"))
    return archive(
        member((b"a?", unicode_field(b"a?", "aя"))),
        member((b"b?", unicode_field(b"b?", "bя")), (b"b?", b"")),
        member((b"c?", b""), (b"c?", unicode_field(b"c?", "cя"))),
        member((b"d?/", b""), folder, packed=b"", plain=b""),
        member((b"exx", unicode_field(b"e?", "eя")), (b"e?", unicode_field(b"e?", "eя"))),
        member((b"renamed", unicode_field(b"f?", "fя"))))


def two_unicode_paths():
    return archive(member((b"a", unicode_field(b"a", "я")), (b"b", unicode_field(b"b", "ю"))))


def android():
    size = struct.pack("<Q", 4088)
    return archive(member(), gap=bytes(100) + size + bytes(4064) + size + b"APK Sig Block 42")


sys.stdout.buffer.write(globals()[sys.argv[1]]())
