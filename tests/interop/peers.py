"""Other OpenPGP programs behind one interface, each under its default settings.

A key is a pair of files. Where there is none, the passphrase in the file `pass` takes its place.
Every method raises Refused if the program cannot do what is asked.
"""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pysequoia
from openpgp.composed import Message, MessageBuilder, SignedPublicKey, SignedSecretKey
from openpgp.types import StringToKey

PASSPHRASE = "correct horse"
USER_ID = "Test <test@example.org>"


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Key:
    public: Path
    secret: Path


def run(*words: str | Path, data: bytes = b"") -> bytes:
    """Gives the standard output of a program that succeeds. No terminal is within its reach."""
    done = subprocess.run(
        words, input=data, capture_output=True, timeout=300, start_new_session=True, check=False
    )
    if done.returncode != 0:
        raise Refused(f"{words}: exit {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done.stdout


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """The Python bindings have no common type for their errors."""
    try:
        yield
    except Exception as error:
        raise Refused(str(error).partition("Stack backtrace")[0]) from error


class Peer:
    name: str

    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        """With `sign`, the recipient's key also signs."""
        raise NotImplementedError

    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        """With `signed`, it requires a good signature by the recipient's key."""
        raise NotImplementedError


class Gpg(Peer):
    def __init__(self, name: str, program: Path) -> None:
        self.name = name
        self.program = program

    @contextlib.contextmanager
    def home(self, *imports: Path) -> Iterator[list[str | Path]]:
        """Gives the start of a command line. The path is short for the sake of the agent's socket."""
        with tempfile.TemporaryDirectory(prefix="gpg.", dir="/tmp") as home:
            Path(home, "gpg-agent.conf").write_text("disable-scdaemon\ns2k-count 65536\n")
            gpg = [self.program, "--homedir", home, "--no-tty", "--pinentry-mode", "loopback"]
            gpg += ["--trust-model", "always", "--disable-dirmngr"]
            try:
                for file in imports:
                    # gpg imports its Kyber secrets only without --batch.
                    run(*gpg, "--passphrase", "", "--import", file)
                yield [*gpg, "--batch"]
            finally:
                run(self.program.with_name("gpgconf"), "--homedir", home, "--kill", "all")

    def generate(self, key: Key, primary: str, subkey: str) -> None:
        with self.home() as gpg:
            gpg += ["--passphrase", ""]
            run(*gpg, "--quick-generate-key", USER_ID, primary, "sign,cert", "never")
            listing = run(*gpg, "--with-colons", "--list-keys").decode().splitlines()
            fingerprint = next(line.split(":")[9] for line in listing if line.startswith("fpr:"))
            run(*gpg, "--quick-add-key", fingerprint, subkey, "encr", "never")
            key.public.write_bytes(run(*gpg, "--armor", "--export"))
            key.secret.write_bytes(run(*gpg, "--armor", "--export-secret-keys"))

    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        if key is None:
            with self.home() as gpg:
                return run(*gpg, "--passphrase-file", "pass", "--symmetric", data=plain)
        with self.home(key.secret if sign else key.public) as gpg:
            return run(*gpg, "-ser" if sign else "-er", USER_ID, data=plain)

    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        with self.home(*([key.secret] if key else [])) as gpg:
            gpg += ["--passphrase-file", "pass", "--status-file", "status"]
            plain = run(*gpg, "--decrypt", data=message)
        if signed and "GOODSIG" not in Path("status").read_text():
            raise Refused("no good signature")
        return plain


class Sop(Peer):
    """A program with the Stateless OpenPGP command line."""

    def __init__(self, name: str, program: str) -> None:
        self.name = name
        self.program = program

    def generate(self, key: Key) -> None:
        key.secret.write_bytes(run(self.program, "generate-key", USER_ID))
        key.public.write_bytes(run(self.program, "extract-cert", data=key.secret.read_bytes()))

    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        if key is None:
            return run(self.program, "encrypt", "--with-password=./pass", data=plain)
        signing = [f"--sign-with={key.secret}"] if sign else []
        return run(self.program, "encrypt", *signing, key.public, data=plain)

    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        if key is None:
            return run(self.program, "decrypt", "--with-password=./pass", data=message)
        verified = Path("verified")
        verified.unlink(missing_ok=True)
        checks = [f"--verify-with={key.public}", f"--verify-out={verified}"] if signed else []
        plain = run(self.program, "decrypt", *checks, key.secret, data=message)
        if signed and not (verified.exists() and verified.read_text().strip()):
            raise Refused("no good signature")
        return plain


class Sq(Sop):
    """sq takes a passphrase only from a terminal, so sqop, on the same library, stands in for that."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "sqop")

    def generate(self, key: Key) -> None:
        run("sq", "key", "generate", "--userid", USER_ID, "--export", key.secret)
        key.public.write_bytes(run("sq", "key", "extract-cert", key.secret))

    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        if key is None:
            return super().encrypt(plain, key, sign)
        signing = ["--signer-key", key.secret] if sign else []
        return run("sq", "encrypt", "--recipient-cert", key.public, *signing, data=plain)

    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        if key is None:
            return super().decrypt(message, key, signed)
        checks = ["--signatures", "1", "--signer-cert", key.public] if signed else []
        return run("sq", "decrypt", "--recipient-key", key.secret, *checks, data=message)


class Rnp(Peer):
    def __init__(self, name: str, *writing: str) -> None:
        self.name = name
        self.writing = writing

    def generate(self, key: Key) -> None:
        with tempfile.TemporaryDirectory() as home:
            rnpkeys = ["rnpkeys", "--homedir", home, "--password", ""]
            run(*rnpkeys, "--generate-key", "--userid", USER_ID)
            key.public.write_bytes(run(*rnpkeys, "--export-key", USER_ID))
            key.secret.write_bytes(run(*rnpkeys, "--export-key", "--secret", USER_ID))

    def run(self, key: Key | None, *words: str, data: bytes) -> bytes:
        with tempfile.TemporaryDirectory() as home:
            source = ["--keyfile", key.secret] if key else ["--homedir", home]
            return run("rnp", *source, "--password", PASSPHRASE, *words, "--output", "-", data=data)

    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        words = ["--encrypt", "-r", USER_ID] if key else ["--symmetric"]
        signing = ["--sign", "-u", USER_ID] if sign else []
        return self.run(key, *words, *signing, *self.writing, data=plain)

    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        # It checks each signature whose key it has, and fails if one is bad.
        return self.run(key, "--decrypt", data=message)


class Sequoia(Peer):
    def __init__(self, name: str) -> None:
        self.name = name

    def generate(self, key: Key, profile: str, suite: str, encryption: str | None = None) -> None:
        secret = pysequoia.Tsk.generate(
            USER_ID,
            profile=getattr(pysequoia.Profile, profile),
            cipher_suite=getattr(pysequoia.CipherSuite, suite),
            encryption_algorithm=encryption and getattr(pysequoia.EncryptionAlgorithm, encryption),
        )
        key.secret.write_text(str(secret))
        key.public.write_text(str(secret.extract_certificate()))

    @refusing()
    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        if key is None:
            return pysequoia.encrypt(plain, passwords=[PASSPHRASE])
        signer = pysequoia.Tsk.from_file(os.fspath(key.secret)).signer() if sign else None
        return pysequoia.encrypt(plain, [pysequoia.Cert.from_file(os.fspath(key.public))], signer)

    @refusing()
    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        if key is None:
            return pysequoia.decrypt(message, passwords=[PASSPHRASE]).bytes
        signers = [pysequoia.Cert.from_file(os.fspath(key.public))]
        decryptor = pysequoia.Tsk.from_file(os.fspath(key.secret)).decryptor()
        opened = pysequoia.decrypt(message, decryptor, (lambda ids: signers) if signed else None)
        if signed and not opened.valid_sigs:
            raise Refused("no good signature")
        return opened.bytes


class Rpgp(Peer):
    """It has no defaults. We ask it for version 2 data, with Argon2 for a passphrase."""

    def __init__(self, name: str, cipher: str = "aes256", aead: str = "ocb", chunk: int = 6):
        self.name = name
        self.suite = (cipher, aead, chunk)

    @refusing()
    def encrypt(self, plain: bytes, key: Key | None, sign: bool) -> bytes:
        builder = MessageBuilder.from_bytes("", plain).seipd_v2(*self.suite)
        if key is None:
            return builder.encrypt_with_password(StringToKey.argon2(2, 3, 12), PASSPHRASE).to_vec()
        if sign:
            secret = SignedSecretKey.from_armor(key.secret.read_text())[0]
            signers = [sub for sub in secret.secret_subkeys if sub.signatures[0].key_flags().sign]
            builder = builder.sign(signers[0] if signers else secret, None, "sha512")
        return builder.encrypt_to_key(SignedPublicKey.from_armor(key.public.read_text())[0]).to_vec()

    @refusing()
    def decrypt(self, message: bytes, key: Key | None, signed: bool) -> bytes:
        parsed = Message.from_bytes(message)
        if key is None:
            return parsed.decrypt_with_password(PASSPHRASE).as_data_vec()
        opened = parsed.decrypt(None, SignedSecretKey.from_armor(key.secret.read_text())[0])
        if signed:
            opened.verify(SignedPublicKey.from_armor(key.public.read_text())[0])
        return opened.as_data_vec()
