"""Real PostgreSQL and MariaDB servers, on loopback and in a temporary folder."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
import sqlalchemy

from tests.servers import eventually, free_port

USER, PASSWORD = "copier_7", "s3cret-Pw-91"
# Neither server runs as root.
_AS = {"user": "nobody"} if os.geteuid() == 0 else {}


class Server:
    """A database named `shop`. `url` has a password, and `execute` has every right."""

    def __init__(self, url, admin_url):
        self.url = url
        self.engine = sqlalchemy.create_engine(
            admin_url, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT"
        )

    def execute(self, *statements):
        """The last statement's rows."""
        with self.engine.connect().execution_options(no_parameters=True) as connection:
            results = [connection.exec_driver_sql(statement) for statement in statements]
            return [tuple(row) for row in results[-1]] if results[-1].returns_rows else []

    def is_up(self):
        with contextlib.suppress(sqlalchemy.exc.OperationalError):
            return self.execute("select 1")


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    if path := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return path
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{name} is not installed")


@contextlib.contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as folder:
        if _AS:
            shutil.chown(folder, **_AS)
        yield folder


@contextlib.contextmanager
def _running(folder, setup, command, server, stop):
    subprocess.run(setup, cwd=folder, check=True, capture_output=True, **_AS)
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL, **_AS) as process:
        try:
            eventually(lambda: process.poll() is not None or server.is_up())
            yield
        finally:
            process.send_signal(stop)


@contextlib.contextmanager
def postgres():
    port = free_port()
    with _folder() as folder:
        setup = [program("initdb"), "data", "--no-sync", "--username=admin", "--encoding=UTF8"]
        setup += ["--no-locale", "--auth-local=trust", "--auth-host=scram-sha-256"]
        command = [program("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port)]
        admin = f"postgresql+psycopg://admin@/{{}}?host={folder}&port={port}".format
        first = Server(None, admin("postgres"))
        with _running(folder, setup, [*command, "-k", folder], first, signal.SIGQUIT):
            first.execute(
                "create database shop",
                f"create user {USER} password '{PASSWORD}' in role pg_read_all_data",
            )
            yield Server(f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port}/shop", admin("shop"))


@contextlib.contextmanager
def mariadb():
    port = free_port()
    with _folder() as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        setup = [program("mariadb-install-db"), *options, "--skip-test-db"]
        setup += ["--auth-root-authentication-method=normal"]
        command = [program("mariadbd"), *options, "--bind-address=127.0.0.1", f"--port={port}"]
        command += [f"--socket={folder}/socket", "--skip-name-resolve"]
        admin = f"mysql+pymysql://root@/{{}}?unix_socket={folder}/socket".format
        first = Server(None, admin("mysql"))
        with _running(folder, setup, command, first, signal.SIGKILL):
            first.execute(
                "create database shop character set utf8mb4",
                f"grant select on shop.* to {USER}@'127.0.0.1' identified by '{PASSWORD}'",
            )
            yield Server(f"mysql://{USER}:{PASSWORD}@127.0.0.1:{port}/shop", admin("shop"))


@contextlib.contextmanager
def sqlite():
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/shop.db"
        server = Server(url, url)
        server.execute("pragma journal_mode = wal")
        yield server
