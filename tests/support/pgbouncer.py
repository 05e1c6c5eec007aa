"""The real PgBouncer, with its default settings, in front of a test's database."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict

from tests.support.programs import eventually, free_port, unavailable


@contextmanager
def pgbouncer(database_url, pool_mode):
    """Yields the URL through it."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        unavailable("PgBouncer is not installed")
    known = conninfo_to_dict(database_url)
    target = " ".join(
        f"{name}='{known[name]}'" for name in ("host", "port", "user", "password", "dbname") if name in known
    )
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\npooled = {target}\n[pgbouncer]\npool_mode = {pool_mode}\nauth_type = any\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        )
        as_user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
        with subprocess.Popen([program, "--quiet", settings], **as_user) as process:
            try:
                eventually(lambda: process.poll() is not None or _is_listening(port))
                assert process.poll() is None
                yield f"postgresql://codewell@127.0.0.1:{port}/pooled"
            finally:
                process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
