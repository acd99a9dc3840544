"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest

USER, PASSWORD = "shopkeeper", "open-sesame"


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._account = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        if self._account:  # PostgreSQL refuses to run as root
            shutil.chown(folder, self._account)
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        login = f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256"
        self._call("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                "unix_socket_directories = ''\nfsync = off\n"
            )
        self._is_running = False

    def start(self):
        if not self._is_running:
            self._call("pg_ctl", "start", "--log=log")
            self._is_running = True

    def kill(self):
        """Stop at once, as in a crash."""
        if self._is_running:
            self._call("pg_ctl", "stop", "--mode=immediate")
            self._is_running = False

    def reset(self):
        self.start()
        self.run("drop schema public cascade; create schema public")

    def run(self, sql):
        """Run statements, and return the first one's rows if it gives any."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def insert(self, table, rows):
        with (
            psycopg.connect(self.url) as connection,
            connection.cursor().copy(f"copy {table} from stdin") as copy,
        ):
            for row in rows:
                copy.write_row(row)

    def _call(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._account, stdout=subprocess.DEVNULL, check=True
        )


@contextmanager
def running_server():
    # Debian keeps the server's programs off the PATH.
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with TemporaryDirectory() as folder:  # pytest's own folders are closed to other accounts
        server = Server(Path(found).resolve().parent, Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.kill()
