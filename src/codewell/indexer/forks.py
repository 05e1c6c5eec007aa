"""Our side of the process that parse workers are forked from, so that what they need is loaded once.

It imports little, so that a process can start that one before it has loaded the rest of itself.
"""

import asyncio
import socket
import subprocess
import sys
from contextlib import suppress

from codewell.indexer.jobs import ANSWER, END, FORK, LOAD_RULES, REQUEST
from codewell.settings import child_environment

_started_early: list["ForkServer"] = []


class ForkServer:
    """A request raises `OSError` if the process has died."""

    def __init__(self, *options: str) -> None:
        self._control, theirs = socket.socketpair()
        self._control.setblocking(False)
        self._asking, self._unanswered = asyncio.Lock(), 0
        with theirs:
            # -P keeps the current folder, which may be an untrusted repository, off the import path.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "codewell.indexer.worker", *options],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**child_environment(), "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for us
            )

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    async def fork(self, channel: socket.socket) -> int:
        """The process id of a new worker, which serves that socket until its other end is closed."""
        return await self._ask(FORK, 0, channel.fileno())

    async def load_rules(self) -> None:
        """Those for credentials, which later workers then share."""
        await self._ask(LOAD_RULES, 0)

    async def end(self, worker: int) -> int:
        """Kills it, unless it has ended. Returns its exit status."""
        return await self._ask(END, worker)

    async def close(self) -> None:
        self._process.kill()
        self._process.wait()
        async with self._asking:
            self._control.close()

    async def _ask(self, request: int, worker: int, *descriptors: int) -> int:
        async with self._asking:
            socket.send_fds(self._control, [REQUEST.pack(request, worker)], descriptors)
            self._unanswered += 1  # a request that was cancelled is still answered
            while self._unanswered:
                answer = await asyncio.get_running_loop().sock_recv(self._control, ANSWER.size)
                if not answer:
                    raise ConnectionResetError
                self._unanswered -= 1
            return int(ANSWER.unpack(answer)[0])


def start_early() -> None:
    """For a process that will last: another core gets ready to parse while this one imports."""
    with suppress(OSError):  # then the pool tries, and reports it
        _started_early.append(ForkServer("--load-rules"))


def fork_server() -> ForkServer:
    return _started_early.pop() if _started_early else ForkServer()
