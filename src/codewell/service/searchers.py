"""Processes that rank for a busy server, whose own interpreter can use one core only.

The server keeps all that has a state: callers, limits, metrics, jobs and the choice of snapshots. A searcher
is told which snapshots to rank, and only reads. Whatever it fails to answer, the server answers itself.
"""

import asyncio
import itertools
import logging
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import msgspec

from codewell import __version__
from codewell.model.answers import SearchAnswer
from codewell.settings import child_environment
from codewell.snapshots.cache import SnapshotCache

CROWD = 3  # searches under way in each process
CROWDED_IN_A_ROW = 20  # searches that must meet a crowd before another process starts
IDLE_SECONDS = 300  # without an answer, after which a searcher ends
REST_SECONDS = 60  # after one has ended, before another starts
PROCESS_BYTES = 100 * 2**20  # of a searcher that holds nothing yet

_HEADER = struct.Struct("!QQQ")  # a question's number, the size of the sender's cache, and that of the body
_decode_answer = msgspec.msgpack.Decoder(SearchAnswer).decode

log = logging.getLogger("codewell")


def send(writer: asyncio.StreamWriter, number: int, body: bytes, cache_size: int = 0) -> None:
    writer.write(_HEADER.pack(number, cache_size, len(body)) + body)


async def receive(reader: asyncio.StreamReader) -> tuple[int, bytes, int]:
    """What `send` was given. Raises `EOFError` when the other side has gone."""
    number, cache_size, length = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    return number, await reader.readexactly(length), cache_size


class Searchers:
    """They start under load and end when idle. Together with the server they keep to its cache's budget."""

    def __init__(self, cache: SnapshotCache, most: int, module: str) -> None:
        """`module` is the program that each runs."""
        self._cache, self._most, self._module = cache, most, module
        self._running: dict[_Searcher, asyncio.Task[None]] = {}
        self._under_way_here = self._crowded = 0
        self._rest_until = 0.0

    async def answer(
        self, here: Callable[[], Awaitable[SearchAnswer]], question: Callable[[], Awaitable[bytes | None]]
    ) -> SearchAnswer:
        """`question` gives None if only this process can answer."""
        if self._wants_another() and (first := await question()):
            self._start(first)
        if self._better_placed() and (asked := await question()) and (searcher := self._better_placed()):
            answer = await searcher.ask(asked)
            self._keep_to_budget()
            if answer:
                return _decode_answer(answer)
        self._under_way_here += 1
        try:
            await asyncio.sleep(0)  # a small index is ranked without a pause, so a crowd would go unseen
            return await here()
        finally:
            self._under_way_here -= 1

    async def close(self) -> None:
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _better_placed(self) -> "_Searcher | None":
        """The least busy, if it is idle and we are not, or if our own next search is waiting already."""
        ready = (searcher for searcher in self._running if searcher.is_ready)
        searcher = min(ready, key=lambda one: len(one.waiting), default=None)
        return searcher if searcher and self._under_way_here > min(len(searcher.waiting), 1) else None

    def _wants_another(self) -> bool:
        under_way = self._under_way_here + sum(len(searcher.waiting) for searcher in self._running)
        self._crowded = self._crowded + 1 if under_way >= CROWD * (1 + len(self._running)) else 0
        return (
            self._crowded >= CROWDED_IN_A_ROW
            and time.monotonic() >= self._rest_until
            and self._memory() + PROCESS_BYTES + self._cache.rough_size <= self._cache.room
        )

    def _memory(self) -> int:
        return self._cache.rough_size + sum(PROCESS_BYTES + one.cache_size for one in self._running)

    def _keep_to_budget(self) -> None:
        if self._memory() > self._cache.room and self._running:
            next(reversed(self._running.values())).cancel()

    def _start(self, first_question: bytes) -> None:
        def forget(task: asyncio.Task[None]) -> None:
            del self._running[searcher]
            self._rest_until = time.monotonic() + REST_SECONDS
            if not task.cancelled() and (error := task.exception()):
                log.warning("a search process failed (%r); its searches are answered here", error)

        if len(self._running) < self._most and all(searcher.is_ready for searcher in self._running):
            searcher = _Searcher()
            self._running[searcher] = asyncio.create_task(searcher.run(self._module, first_question))
            self._running[searcher].add_done_callback(forget)
        self._crowded = 0


class _Searcher:
    def __init__(self) -> None:
        self.waiting: dict[int, asyncio.Future[bytes]] = {}
        self.cache_size = 0
        self._numbers = itertools.count(1)
        self._writer: asyncio.StreamWriter | None = None

    @property
    def is_ready(self) -> bool:
        return self._writer is not None

    async def ask(self, question: bytes) -> bytes:
        """Empty if it could not answer."""
        assert self._writer
        number = next(self._numbers)
        self.waiting[number] = asyncio.get_running_loop().create_future()
        send(self._writer, number, question)
        return await self.waiting[number]

    async def run(self, module: str, first_question: bytes) -> None:
        """Nobody waits for the first answer, which loads the index."""
        process, connection = _spawn(module)
        log.info("a search process has started", extra={"pid": process.pid})
        try:
            reader, writer = await asyncio.open_unix_connection(sock=connection)
            with closing(writer), suppress(TimeoutError):
                send(writer, 0, first_question)
                while True:
                    async with asyncio.timeout(IDLE_SECONDS):
                        number, answer, self.cache_size = await receive(reader)
                    self._writer = writer
                    self._give(number, answer)
        finally:
            self._writer = None
            for number in list(self.waiting):
                self._give(number, b"")
            process.kill()
            await asyncio.to_thread(process.wait)

    def _give(self, number: int, answer: bytes) -> None:
        if (waiter := self.waiting.pop(number, None)) and not waiter.cancelled():
            waiter.set_result(answer)


def _spawn(module: str) -> tuple[subprocess.Popen[bytes], socket.socket]:
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, __version__],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            env={**child_environment(), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for us
        )
    return process, ours
