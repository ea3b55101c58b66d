"""Decrypt with GnuPG, in a keyring of its own that lasts for one file."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder
from pii_assets.reading import UnreadableFile
from pii_assets.reading.contract import DAMAGED

_OPTIONS = (
    *("--batch", "--no-tty", "--no-options", "--disable-dirmngr", "--skip-verify"),
    *("--pinentry-mode", "loopback", "--passphrase-fd", "0", "--trust-model", "always"),
)
_SET_A_KEY = "Set PII_ASSETS_PGP_KEY to a secret key, as `gpg --export-secret-keys` writes it."
_PASSPHRASE_ERRORS = {11, 177}  # libgpg-error's "bad passphrase" and "no passphrase"

Status = dict[str, list[str]]
"""GnuPG's status lines, by their first word. Its doc/DETAILS describes them."""


def decrypt(project: Project, file: Path, keep: Callable[[IO[bytes]], None]) -> str:
    """Hand the plain content to `keep`. Returns the name that the sender gave it."""
    if not shutil.which("gpg"):
        raise UnreadableFile("decrypting it needs the program gpg. Install GnuPG.")
    secret = project.settings.pgp_passphrase
    passphrase = secret.get_secret_value() if secret else ""
    with _keyring(project) as home:
        if key := _secret_key(project):
            (home / "key").write_bytes(key)
            _, status = _gpg(home, passphrase, ["--import", str(home / "key")], _drop)
            if "IMPORT_RES" not in status or status["IMPORT_RES"][10] == "0":
                raise UnreadableFile(f"`pgp_key` holds no secret key. {_SET_A_KEY}")
        is_done, status = _gpg(home, passphrase, ["--decrypt", str(file.absolute())], keep)
    if not (is_done and "DECRYPTION_OKAY" in status):
        raise UnreadableFile(_cause(status, has_key=bool(key)))
    return unquote("".join(status.get("PLAINTEXT", [])[2:]))


def _secret_key(project: Project) -> bytes:
    """The key from `pgp_key`, which holds an armoured key or the path of one."""
    setting = project.settings.pgp_key.get_secret_value() if project.settings.pgp_key else ""
    if not setting or "-----BEGIN" in setting:
        return setting.encode()
    try:
        return (project.root / Path(setting).expanduser()).read_bytes()
    except OSError:
        raise UnreadableFile(f"`pgp_key` names no file that can be read. {_SET_A_KEY}") from None


@contextmanager
def _keyring(project: Project) -> Iterator[Path]:
    # The agent's socket needs a short path, hence the link.
    with scratch_folder(project) as folder, tempfile.TemporaryDirectory() as near:
        home = Path(near, "gpg")
        home.symlink_to(folder)
        # After a kill, the agent lives until this folder is cleared. It must remember nothing.
        (home / "gpg-agent.conf").write_text("max-cache-ttl 0\ndisable-scdaemon\ns2k-count 65536\n")
        try:
            yield home
        finally:
            stop = ["gpgconf", "--homedir", str(home), "--kill", "gpg-agent"]
            subprocess.run(stop, capture_output=True, check=False)


def _gpg(
    home: Path, passphrase: str, command: list[str], keep: Callable[[IO[bytes]], None]
) -> tuple[bool, Status]:
    """Run gpg, and pass its output to `keep` by a pipe, so that it stops if we are killed."""
    status = home / "status"
    with subprocess.Popen(
        ["gpg", "--homedir", str(home), "--status-file", str(status), *_OPTIONS, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as gpg:
        assert gpg.stdin and gpg.stdout
        with gpg.stdin:
            gpg.stdin.write(f"{passphrase}\n".encode())
        keep(gpg.stdout)
    lines = (line.split() for line in status.read_text(errors="replace").splitlines())
    return gpg.returncode == 0, {words[1]: words[2:] for words in lines}


def _drop(output: IO[bytes]) -> None:
    output.read()


def _cause(status: Status, *, has_key: bool) -> str:
    step, code = status.get("ERROR", ["", "0"])[:2]
    is_locked = int(code.partition("_")[0]) & 0xFFFF in _PASSPHRASE_ERRORS
    if step == "nomdc_with_legacy_cipher":
        return "it is encrypted in an old way that does not show changes. Ask the sender for AES."
    if "PLAINTEXT" in status:
        if "BEGIN_DECRYPTION" in status:
            return DAMAGED
        return "it is not encrypted, only signed or wrapped. Have it encrypted, or sent plain."
    if is_locked or ("NEED_PASSPHRASE_SYM" in status and "ENC_TO" not in status):
        return "the passphrase is missing or wrong. Set PII_ASSETS_PGP_PASSPHRASE."
    if "NO_SECKEY" in status and "DECRYPTION_KEY" not in status:
        if not has_key:
            return f"it is encrypted, and there is no key. {_SET_A_KEY}"
        return (
            f"it is encrypted to another key ({status['NO_SECKEY'][0]}). Add that one to "
            "`pgp_key`, or give the sender your public key."
        )
    return DAMAGED
