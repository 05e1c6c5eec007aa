"""Where `codewell` starts. It hands a question to the resident process, and does anything else itself.

Whatever goes wrong with that process, nothing has been printed yet, and the question is simply answered here.
This file is all that a warm command loads, so it imports next to nothing.
"""

import gc
import hashlib
import io
import os
import socket
import sys
from contextlib import chdir, suppress
from pathlib import Path

from codewell.home import home_of, make_home
from codewell.resident import messages

QUESTIONS = ("search", "read", "related", "history", "graph", "outline", "impact", "routes")
IDLE_SECONDS = "CODEWELL_RESIDENT_SECONDS"
WAIT_SECONDS = 1  # for its turn; about what it costs to start afresh
START_SECONDS = 30
MAX_RESIDENTS = 3  # for one home, each with other settings
MAX_INPUT_BYTES = 64 * 2**20

# What Codewell and its libraries read once. The other variables are handed over with each command.
SETTINGS = (
    *("CODEWELL_", "OPENAI_", "GITHUB_", "GITLAB_", "USER_", "GIT_CONFIG", "HF_", "KF_", "PG"),
    *("S3_", "AWS_", "SSL_", "HOME", "XDG_CACHE", "XDG_CONFIG", "XDG_DATA", "PYTHON", "LANG", "LC_", "TZ"),
)


def prepare_process() -> None:
    gc.set_threshold(100_000)  # importing makes many objects and little garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow the rest of a search


def main() -> None:
    prepare_process()
    try:
        status = _ask(sys.argv[1:]) if _is_question(sys.argv[1:]) else None
    except KeyboardInterrupt:
        sys.exit(130)
    if status is None:
        from codewell import cli

        cli.main()
    sys.exit(status)


def _is_question(arguments: list[str]) -> bool:
    names_own_file = any(
        "/dev/" in argument or "/proc/" in argument for argument in arguments
    )  # as `<(…)` does
    is_wanted = os.environ.get(IDLE_SECONDS, "").strip() != "0" and "--help" not in arguments
    return bool(arguments) and arguments[0] in QUESTIONS and is_wanted and not names_own_file


def _ask(arguments: list[str]) -> int | None:
    """The command's exit status, or None if it is still to be run."""
    given = b""
    if any(argument == "-" or argument.endswith("=-") for argument in arguments) and sys.stdin:
        given = sys.stdin.buffer.read(MAX_INPUT_BYTES)
        sys.stdin = io.TextIOWrapper(io.BytesIO(given), sys.stdin.encoding, sys.stdin.errors)
    try:
        with _connected() as connection:
            terminals = sys.stdout.isatty(), sys.stderr.isatty()
            environment = _window_size() | dict(os.environ)
            messages.send(connection, (arguments, os.getcwd(), environment, given, terminals))  # noqa: PTH109
            output, status = _answer(connection)
    except (OSError, AttributeError):  # the second, if a standard stream is closed
        return None
    with suppress(BrokenPipeError):
        for kind, data in output:
            _write(1 if kind == messages.OUT else 2, data)
    return status


def _answer(connection: socket.socket) -> tuple[list[tuple[int, bytes]], int]:
    """Progress is shown as it comes. The answer is held until it is whole, so a pager holds nobody up."""
    output: list[tuple[int, bytes]] = []
    while True:
        kind, data = messages.receive(connection)
        if kind == messages.EXIT:
            return output, data
        if kind == messages.ERR and not output:
            _write(2, data)
        else:
            output.append((kind, data))


def _write(descriptor: int, data: bytes) -> None:
    with open(descriptor, "wb", closefd=False) as stream:
        stream.write(data)


def _window_size() -> dict[str, str]:
    for descriptor in (1, 2, 0):
        with suppress(OSError):
            columns, lines = os.get_terminal_size(descriptor)
            return {"COLUMNS": str(columns or 80), "LINES": str(lines or 25)}
    return {}


def _connected() -> socket.socket:
    """To a resident that is ready for a command. Raises `OSError` if none can be had."""
    home = home_of(os.environ.get("CODEWELL_HOME", "").strip())
    folder = home / "run"
    if not folder.is_dir():
        make_home(home)
        folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not ours alone")
    address = folder / _name()
    with suppress(FileNotFoundError, ConnectionError):
        return _greeted(address, WAIT_SECONDS)
    _start(address)
    return _greeted(address, START_SECONDS)


def _name() -> str:
    """Commands share a resident only if they would have seen the same program, settings and files."""
    settings = [
        (name, value)
        for name, value in sorted(os.environ.items())
        if name.startswith(SETTINGS) or name.upper().endswith("_PROXY")
    ]
    sandbox = []
    with suppress(OSError):  # only Linux has these
        sandbox = [os.readlink(f"/proc/self/ns/{kind}") for kind in ("mnt", "net")]  # noqa: PTH115
    identity = sys.executable, __file__, os.uname().nodename, os.getgroups(), sandbox, settings
    return hashlib.blake2b(ascii(identity).encode(), digest_size=12).hexdigest()


def _greeted(address: Path, seconds: float) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        with chdir(address.parent):  # a socket's whole path may be too long for it
            connection.connect(address.name)
        if messages.receive(connection) != messages.READY:
            raise ConnectionRefusedError("the resident is outdated, and is leaving")
    except BaseException:
        connection.close()
        raise
    connection.settimeout(None)
    return connection


def _start(address: Path) -> None:
    """We make its socket, so there is no waiting for one to appear. It leaves when that is replaced."""
    import subprocess

    others = sorted(address.parent.iterdir(), key=lambda path: path.stat().st_mtime, reverse=True)
    for path in others[MAX_RESIDENTS - 1 :]:
        path.unlink(missing_ok=True)
    draft = address.with_suffix(f".{os.getpid()}")
    with socket.socket(socket.AF_UNIX) as listener:
        with chdir(address.parent):
            listener.bind(draft.name)
        listener.listen()
        inode = draft.stat().st_ino
        draft.replace(address)
        command = [sys.executable, "-P", "-m", "codewell.resident", str(address), str(inode)]
        subprocess.Popen(
            command,
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ).returncode = 0  # it outlives us, and is not ours to wait for
