"""Worker processes for parsing. A file that hangs or crashes one costs only its own structure."""

import asyncio
import codecs
import os
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from codewell.errors import Misconfigured, Unavailable
from codewell.indexer.forks import ForkServer, fork_server
from codewell.indexer.jobs import HEADER_BYTES, Batch, Job, Task, frame
from codewell.model.code import Blob
from codewell.settings import Settings, comma_list

MAX_WORKERS = 8
MAKESHIFT = "~"  # in a key
_MANY_BYTES = 100_000  # among so many, some text will need the rules for credentials


@dataclass(frozen=True)
class _Worker:
    server: ForkServer
    id: int
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def receive(self) -> Blob:
        length = int.from_bytes(await self.reader.readexactly(HEADER_BYTES))
        return msgspec.msgpack.decode(await self.reader.readexactly(length), type=Blob)

    async def stop(self) -> int:
        """Its exit status."""
        self.writer.transport.abort()
        with suppress(OSError):
            return await self.server.end(self.id)
        return -signal.SIGKILL  # its server has been killed


class ParsePool:
    def __init__(self, settings: Settings) -> None:
        self.size = min(os.cpu_count() or 1, MAX_WORKERS)
        self._encodings, self._seconds = comma_list(settings.encodings), settings.parse_seconds
        self._server: ForkServer | None = None
        self._idle: list[_Worker] = []
        self._turns = asyncio.Semaphore(self.size)

    def warm_up(self) -> ForkServer:
        """Call it ahead of a first index, since the workers take longer to start than that does to list."""
        self._server = self._server or fork_server()
        return self._server

    async def analyse(self, jobs: list[Job]) -> list[Blob]:
        """In the jobs' order. A blob whose parser hung or crashed has the job's `makeshift_key`."""
        self._check_encodings()
        blobs: list[Blob] = []
        waiting, second_chance = list(jobs), set()
        async with self._turns:
            while waiting:
                answered, status = await self._attempt(waiting)
                blobs += answered
                waiting = waiting[len(answered) :]
                if not waiting:
                    break
                culprit = waiting[0]
                if status in (-signal.SIGTERM, -signal.SIGKILL) and culprit.key not in second_chance:
                    second_chance.add(culprit.key)  # killed from outside, so perhaps not by this file
                elif culprit.unparsed:
                    blobs.append(Blob(waiting.pop(0).key, "text", skipped="it crashed the analyser"))
                else:
                    hung = f"its parser took over {self._seconds:g} s"
                    reason = hung if status == -signal.SIGPROF else "its parser crashed"
                    waiting[0] = replace(culprit, key=self.makeshift_key(culprit.key), unparsed=reason)
        return blobs

    def makeshift_key(self, key: str) -> str:
        """Such a failure may pass, so its result does not take the place of the content's own."""
        return f"{key}{MAKESHIFT}{self._seconds:g}"

    async def dismiss_idle(self) -> None:
        """Their memory of words is given back. A new worker takes a few milliseconds."""
        while self._idle:
            await self._idle.pop().stop()

    async def close(self) -> None:
        try:
            await self.dismiss_idle()
        finally:
            if self._server:
                await self._server.close()

    def _check_encodings(self) -> None:
        try:
            for name in self._encodings:
                codecs.lookup(name)
        except LookupError as error:
            raise Misconfigured(f"CODEWELL_ENCODINGS is not valid: {error}") from None

    async def _attempt(self, jobs: list[Job]) -> tuple[list[Blob], int | None]:
        """The answers that came, and the worker's exit status if it died first."""
        worker = await self._free_worker(jobs)
        blobs: list[Blob] = []
        try:
            worker.writer.write(frame(Batch(jobs, self._encodings, self._seconds)))
            for _ in jobs:
                blobs.append(await worker.receive())
        except (asyncio.IncompleteReadError, ConnectionError):
            return blobs, await worker.stop()
        except BaseException:
            await worker.stop()
            raise
        self._idle.append(worker)
        return blobs, None

    async def _free_worker(self, jobs: list[Job]) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if not worker.reader.at_eof():
                return worker
            await worker.stop()
        if (dead := self._server) and not dead.is_running:
            self._server = None
            await dead.close()
        server = self.warm_up()
        ours, theirs = socket.socketpair()
        try:
            if sum(len(job.data) for job in jobs if job.task is not Task.FACTS) >= _MANY_BYTES:
                await server.load_rules()
            worker_id = await server.fork(theirs)
            return _Worker(server, worker_id, *await asyncio.open_unix_connection(sock=ours, limit=1 << 22))
        except BaseException as error:
            ours.close()
            if isinstance(error, OSError):
                raise Unavailable(
                    "a parse worker did not start; run `python -m codewell.indexer.worker --load-rules`"
                ) from None
            raise
        finally:
            theirs.close()
