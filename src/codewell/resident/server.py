"""The resident process. It runs one command at a time, as that command would have run by itself."""

import asyncio
import io
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, chdir, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import codewell
from codewell import cli
from codewell.app import open_core, resume
from codewell.cli import use_cases
from codewell.resident import messages
from codewell.service.core import Core, Session
from codewell.settings import load_settings

Answer = TypeVar("Answer")

LOOK_EVERY_SECONDS = 1
REQUEST_SECONDS = 10


class KeptCore:
    """One core for all commands. Between them it holds no database open, so a backup can be put back."""

    def __init__(self) -> None:
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self._core: Core | None = None

    def run(self, work: Callable[[Session], Awaitable[Answer]]) -> Answer:
        return self._runner.run(self._run(work))

    def close(self) -> None:
        self._runner.run(self._stack.aclose())

    async def _run(self, work: Callable[[Session], Awaitable[Answer]]) -> Answer:
        if self._core is None:
            self._core = await self._stack.enter_async_context(open_core(load_settings()))
        else:
            await resume(self._core)
        try:
            return await use_cases.run_on(self._core, work)
        finally:
            await self._core.database.close()


class _Relayed(io.RawIOBase):
    """A standard stream of the command's."""

    def __init__(self, connection: socket.socket, kind: int, is_terminal: bool, lock: threading.Lock) -> None:
        self._connection, self._kind, self._is_terminal, self._lock = connection, kind, is_terminal, lock

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._is_terminal

    def write(self, data: Any) -> int:
        with self._lock, suppress(OSError):  # if the command has gone, we are about to be interrupted
            messages.send(self._connection, (self._kind, bytes(data)))
        return len(data)


def serve(listener: socket.socket, address: Path, inode: int) -> None:
    """Until it has been idle for long enough, its socket is taken away, or the program changes."""
    program, core = _Program(), KeptCore()
    use_cases.runner = core.run
    idle_seconds, last_used = load_settings().resident_seconds, time.monotonic()
    listener.settimeout(LOOK_EVERY_SECONDS)
    os.chdir("/")  # so that no disk is held busy
    try:
        while True:
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                if time.monotonic() - last_used > idle_seconds or not _is_ours(address, inode):
                    return
                continue
            with connection, suppress(OSError):  # a command may have tired of waiting
                if program.has_changed():
                    messages.send(connection, messages.OUTDATED)
                    return
                _answer(connection)
            last_used = time.monotonic()
    finally:
        if _is_ours(address, inode):
            address.unlink(missing_ok=True)
        listener.close()
        core.close()


def _is_ours(address: Path, inode: int) -> bool:
    try:
        return address.stat().st_ino == inode
    except OSError:
        return False


class _Program:
    """Our files, and the folders that packages are installed in, as they were at the start."""

    def __init__(self) -> None:
        found = os.walk(Path(codewell.__file__).parent)
        own = [
            f"{folder}/{name}" for folder, _, names in found if "__pycache__" not in folder for name in names
        ]
        self._paths = [*own, *(path for path in sys.path if path.endswith("-packages"))]
        self._stamps = self._read()

    def has_changed(self) -> bool:
        return self._read() != self._stamps

    def _read(self) -> list[int] | None:
        try:
            return [os.stat(path).st_ctime_ns for path in self._paths]  # noqa: PTH116
        except OSError:
            return None


def _answer(connection: socket.socket) -> None:
    connection.settimeout(REQUEST_SECONDS)
    messages.send(connection, messages.READY)
    arguments, folder, environment, given, terminals = messages.receive(connection)
    connection.settimeout(None)
    os.environ.clear()
    os.environ.update(environment)
    with chdir(folder), _streams_of(connection, given, terminals), _interrupted_if_gone(connection):
        status = _status_of(arguments)
    messages.send(connection, (messages.EXIT, status))


def _status_of(arguments: list[str]) -> int:
    try:
        cli.run(arguments)
    except SystemExit as ending:
        return int(ending.code or 0)
    except Exception:  # noqa: BLE001 - a defect of ours, for which the traceback is the report
        traceback.print_exc()
        return 1
    return 0


@contextmanager
def _streams_of(connection: socket.socket, given: bytes, terminals: tuple[bool, bool]) -> Iterator[None]:
    usual, lock = (sys.stdin, sys.stdout, sys.stderr), threading.Lock()
    sys.stdin = io.TextIOWrapper(io.BytesIO(given), sys.stdin.encoding, sys.stdin.errors)
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_Relayed(connection, kind, is_terminal, lock)),
            encoding="utf-8",
            errors=stream.errors,
            line_buffering=True,
        )
        for kind, is_terminal, stream in zip((messages.OUT, messages.ERR), terminals, usual[1:], strict=True)
    )
    try:
        yield
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        sys.stdin, sys.stdout, sys.stderr = usual


@contextmanager
def _interrupted_if_gone(connection: socket.socket) -> Iterator[None]:
    """Ctrl-C ends the command's process. We then stop as it would have, and leave."""
    is_done, is_gone = threading.Event(), threading.Event()

    def watch() -> None:
        with suppress(OSError):
            connection.recv(1)
        if not is_done.is_set():
            is_gone.set()
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_done.set()
    if is_gone.is_set():
        raise KeyboardInterrupt
