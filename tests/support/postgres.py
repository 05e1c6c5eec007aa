"""A throwaway PostgreSQL. As a program, it exits with 0 if the tests will have one."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.support.programs import free_port

GIVEN_URL = os.environ.get("CODEWELL_TEST_DATABASE_URL")


def find_postgres():
    """The folder of the first server on the PATH that has a recent pgvector."""
    for folder in map(Path, os.get_exec_path()):
        if (folder / "initdb").exists() and (folder / "pg_config").exists():
            share = subprocess.check_output([folder / "pg_config", "--sharedir"], text=True).strip()
            if any(Path(share, "extension").glob("vector--*0.8.0.sql")):
                return folder
    return None


class Postgres:
    def __init__(self, programs):
        self._programs = programs
        self._folder = Path(tempfile.mkdtemp(prefix="codewell-pg-"))
        self._as_user = {}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            self._as_user = {"user": "nobody", "extra_groups": []}
            shutil.chown(self._folder, "nobody")
            if not all(above.stat().st_mode & 1 for above in programs.parents):
                # `nobody` cannot reach it, as under /root.
                self._programs = shutil.copytree(programs.parent, self._folder / "own", symlinks=True) / "bin"
        self._port = free_port()
        self.url = f"postgresql://codewell@127.0.0.1:{self._port}/postgres"
        self._run(
            "initdb", "--username=codewell", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"
        )

    def put(self, name, content):
        """Writes a file of the data folder, such as `pg_hba.conf`."""
        file = self._folder / "data" / name
        file.write_text(content)
        file.chmod(0o600)
        if self._as_user:
            shutil.chown(file, "nobody")

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=200"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata", self._folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self._folder, **self._as_user)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)


def execute(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def new_database(server_url, copy_of=None):
    name = f"codewell_test_{secrets.token_hex(6)}"
    template = urlsplit(copy_of).path.lstrip("/") if copy_of else "DEFAULT"
    execute(server_url, f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        execute(server_url, f"DROP DATABASE {name} WITH (FORCE)")


if __name__ == "__main__":
    sys.exit(not (GIVEN_URL or find_postgres()))
