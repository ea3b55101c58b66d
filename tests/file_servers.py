"""An S3 server and an SFTP server on loopback, and keys made by the real gpg."""

import asyncio
import os
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

PASSWORD = "s3same-0pen"


@contextmanager
def s3_server():
    """Gives a client. Until the end, AWS's libraries know only this server and a dummy login."""
    import boto3
    from moto.server import ThreadedMotoServer
    from s3fs import S3FileSystem

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    env = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    try:
        with mock.patch.dict(os.environ, env, clear=True):
            yield boto3.Session().client("s3")
    finally:
        S3FileSystem.clear_instance_cache()  # each keeps its endpoint
        server.stop()


@dataclass
class Sftp:
    root: Path
    port: int
    known_host: str
    private_key: bytes
    hang_up: object

    @property
    def url(self):
        return f"sftp://partner@127.0.0.1:{self.port}"

    @property
    def login(self):
        return self.url.replace("@", f":{PASSWORD}@")

    def store(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@contextmanager
def sftp_server(root):
    import asyncssh

    host_key, user_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    connections = []

    class Logins(asyncssh.SSHServer):
        def connection_made(self, connection):
            connections.append(connection)

        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return (username, password) == ("partner", PASSWORD)

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=Logins,
            server_host_keys=[host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(
                user_key.export_public_key().decode()
            ),
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(root)),
        )

    async def close_connections():
        while connections:
            connections[-1].close()
            await connections.pop().wait_closed()

    def wait_for(work):
        return asyncio.run_coroutine_threadsafe(work(), loop).result(timeout=120)

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = wait_for(listen)
    port = server.get_port()
    known = f"[127.0.0.1]:{port} {host_key.export_public_key().decode()}"
    try:
        # No test may offer the keys of whoever runs it.
        with mock.patch.dict(os.environ, HOME=str(root), SSH_AUTH_SOCK=""):
            private = user_key.export_private_key()
            yield Sftp(root, port, known, private, lambda: wait_for(close_connections))
    finally:
        loop.call_soon_threadsafe(server.close)
        wait_for(close_connections)
        loop.call_soon_threadsafe(loop.stop)


class Gpg:
    """A sender's keyring, with the keys `open`, `other` and `locked`, which has a passphrase."""

    def __init__(self, home):
        self._home = home
        Path(home, "gpg-agent.conf").write_text("s2k-count 65536\n")
        for name in ("open", "other", "locked"):
            secret = PASSWORD if name == "locked" else ""
            self("--quick-generate-key", f"{name}@example.com", "future-default", passphrase=secret)

    def __call__(self, *arguments, content=b"", passphrase=PASSWORD):
        options = ["--homedir", self._home, "--batch", "--disable-dirmngr"]
        options += ["--pinentry-mode", "loopback", "--passphrase", passphrase]
        command = ["gpg", *options, *arguments]
        return subprocess.run(command, input=content, capture_output=True, check=True).stdout

    def secret_key(self, name, *options):
        return self(*options, "--export-secret-keys", f"{name}@example.com")

    def encrypted(self, content, *options, to="open"):
        return self(*options, "--recipient", f"{to}@example.com", "--encrypt", content=content)


@contextmanager
def gpg_sender():
    with tempfile.TemporaryDirectory() as home:
        try:
            yield Gpg(home)
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)
