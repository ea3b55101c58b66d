"""A folder on an SFTP server, whose host key must be known."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import paramiko
from fsspec import AbstractFileSystem
from fsspec.implementations.sftp import SFTPFileSystem
from paramiko.hostkeys import HostKeyEntry, InvalidHostKey

from pii_assets.errors import PiiAssetsError
from pii_assets.schema.address import Address
from pii_assets.storage.remote import Info, RemoteFolder

PATIENCE_SECONDS = 60
logging.getLogger("paramiko").addHandler(logging.NullHandler())  # or it prints tracebacks


class _UnknownHost(paramiko.SSHException):
    pass


class _Refuse(paramiko.MissingHostKeyPolicy):
    def missing_host_key(self, client: paramiko.SSHClient, hostname: str, key: Any) -> None:
        raise _UnknownHost


def _known_hosts(file: Path) -> Iterator[HostKeyEntry]:
    """Read known_hosts. paramiko's own reader fails on lines such as `@cert-authority`."""
    lines = file.read_text(errors="replace").splitlines() if file.is_file() else []
    revoked = {word for line in lines if line.startswith("@revoked") for word in line.split()}
    for line in lines:
        with suppress(InvalidHostKey, paramiko.SSHException, ValueError):
            entry = None if line.startswith(("#", "@")) else HostKeyEntry.from_line(line)
            if entry and entry.key.get_base64() not in revoked:
                yield entry


class _Sftp(SFTPFileSystem):
    """fsspec's SFTP, made to check known_hosts and to fail on a folder that it cannot list."""

    def _connect(self) -> None:
        options, self.client = dict(self.ssh_kwargs), paramiko.SSHClient()
        for entry in _known_hosts(Path(options.pop("known_hosts"))):
            for name in entry.hostnames:
                self.client.get_host_keys().add(name, entry.key.get_name(), entry.key)
        self.client.set_missing_host_key_policy(_Refuse)
        try:
            self.client.connect(self.host, timeout=PATIENCE_SECONDS, **options)
            self.ftp = self.client.open_sftp()
        except BaseException:
            self.client.close()
            raise
        self.ftp.sock.settimeout(PATIENCE_SECONDS)

    def revived(self) -> "_Sftp":
        """Reconnect if the server has closed an idle connection."""
        try:
            self.ftp.normalize(".")
        except (OSError, EOFError, paramiko.SSHException):
            self.client.close()
            self._connect()
        return self

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path  # no URL, so `#` and `?` are part of the name

    def ls(self, path: str, detail: bool = True) -> list[Info]:
        found = [self._decode_stat(stat, path) for stat in self.ftp.listdir_attr(path)]
        for info in (info for info in found if info["type"] == "link"):
            with suppress(FileNotFoundError):
                if (target := self.info(info["name"]))["type"] == "file":
                    info.update(target)
        return found

    def find(self, path: str, detail: bool = True) -> dict[str, Info]:
        found: dict[str, Info] = {}
        with suppress(FileNotFoundError):
            for info in self.ls(path):
                is_folder = info["type"] == "directory"
                found |= self.find(info["name"]) if is_folder else {info["name"]: info}
        return found


class SftpFolder(RemoteFolder):
    def _connect(self) -> AbstractFileSystem:
        address, settings = self._address, self._project.settings
        urls = (url.get_secret_value() for url in settings.sftp_logins)
        logins = [address, *(Address.of(url.replace("{env}", settings.env)) for url in urls)]
        passwords = (login.password for login in logins if login.server == address.server)
        key = settings.sftp_key and self._local(settings.sftp_key)
        if key and not Path(key).is_file():
            raise PiiAssetsError("`sftp_key` names no file. Give the path of a private key.")
        password = next(filter(None, passwords), None)
        return _Sftp(
            address.host.strip("[]"),
            port=address.port or 22,
            username=address.user and unquote(address.user),
            password=password,
            key_filename=key,
            # Servers count each key that is offered as a failed attempt.
            look_for_keys=not (key or password),
            allow_agent=not (key or password),
            known_hosts=self._local(settings.sftp_known_hosts),
        ).revived()

    def _local(self, path: str) -> str:
        return str(self._project.root / Path(path).expanduser())

    def _explain(self, error: Exception) -> str | None:
        address, known = self._address, self._project.settings.sftp_known_hosts
        if isinstance(error, _UnknownHost):
            return (
                f"The host key of {address.server} is not in {known}. Get it with `ssh-keyscan -p "
                f"{address.port or 22} {address.host}`, have the server's owner confirm it, and "
                "add it there."
            )
        if isinstance(error, paramiko.BadHostKeyException):
            return (
                f"The host key of {address.server} is not the one in {known}, so this may be "
                "another server. Ask its owner before you replace the key."
            )
        if isinstance(error, paramiko.AuthenticationException) or "authentication" in str(error):
            return (
                f"{address.server} refuses the login. Name a private key in `sftp_key`, or give "
                "the password in PII_ASSETS_SFTP_LOGINS."
            )
        if isinstance(error, PermissionError):
            return f"This user lacks a permission in {self.shown}. Ask the server's owner."
        return None

    def _path(self, place: str) -> str:
        path = PurePosixPath("/", self._address.path, place)
        return "/".join((".", *path.parts[2:])) if path.parts[1:2] == ("~",) else str(path)

    def version(self, info: Info) -> tuple[str, float]:
        written = info["mtime"].timestamp()
        return f"{info['size']}-{written:.0f}", written

    def put(self, file: Path, place: str) -> None:
        target = PurePosixPath(place)
        unfinished = str(target.with_name(f".{target.name}.part"))
        super().put(file, unfinished)
        self.move(unfinished, place)

    def remove(self, place: str) -> None:
        super().remove(place)
        with self.connected() as system, suppress(OSError):
            system.rmdir(self._path(place))

    def move(self, place: str, target: str) -> None:
        old, new = self._path(place), self._path(target)
        with self.connected() as system:
            system.makedirs(str(PurePosixPath(new).parent), exist_ok=True)
            # Not every server has OpenSSH's way of renaming over a file.
            with suppress(FileNotFoundError):
                system.ftp.remove(new)
            system.ftp.rename(old, new)
            for emptied in PurePosixPath(place).parents[:-1]:
                with suppress(OSError):
                    system.rmdir(self._path(str(emptied)))
