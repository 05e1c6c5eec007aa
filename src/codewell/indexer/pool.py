"""Worker processes for parsing. A file that hangs or crashes one costs only its own structure."""

import asyncio
import codecs
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from codewell.errors import Misconfigured, Unavailable
from codewell.indexer.jobs import HEADER_BYTES, Batch, Job, frame
from codewell.model.code import Blob
from codewell.settings import Settings, child_environment, comma_list

MAX_WORKERS = 8
MAKESHIFT = "~"  # in a key


class ParsePool:
    def __init__(self, settings: Settings) -> None:
        self.size = min(os.cpu_count() or 1, MAX_WORKERS)
        self._encodings, self._seconds = comma_list(settings.encodings), settings.parse_seconds
        self._idle: list[Process] = []
        self._starting: list[asyncio.Future[Process]] = []
        self._turns = asyncio.Semaphore(self.size)

    def warm_up(self) -> None:
        """Starts the workers ahead of a first index, since they take longer to start than it does to list."""
        missing = self.size - len(self._idle) - len(self._starting)
        self._starting += [asyncio.ensure_future(_start()) for _ in range(missing)]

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
                if status in (-signal.SIGTERM, -9) and culprit.key not in second_chance:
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

    async def close(self) -> None:
        for start in self._starting:
            start.cancel()
        started = await asyncio.gather(*self._starting, return_exceptions=True)
        self._idle += [worker for worker in started if isinstance(worker, Process)]
        while self._idle:
            await _stop(self._idle.pop())

    def _check_encodings(self) -> None:
        try:
            for name in self._encodings:
                codecs.lookup(name)
        except LookupError as error:
            raise Misconfigured(f"CODEWELL_ENCODINGS is not valid: {error}") from None

    async def _attempt(self, jobs: list[Job]) -> tuple[list[Blob], int | None]:
        """The answers that came, and the worker's exit status if it died first."""
        self._idle = [worker for worker in self._idle if worker.returncode is None]
        worker = (
            self._idle.pop() if self._idle else await (self._starting.pop(0) if self._starting else _start())
        )
        assert worker.stdin
        blobs: list[Blob] = []
        try:
            worker.stdin.write(frame(Batch(jobs, self._encodings, self._seconds)))
            for _ in jobs:
                blobs.append(msgspec.msgpack.decode(await _receive(worker), type=Blob))
        except asyncio.IncompleteReadError:
            return blobs, await worker.wait()
        except BaseException:
            await _stop(worker)
            raise
        self._idle.append(worker)
        return blobs, None


async def _start() -> Process:
    # -P keeps the current folder, which may be an untrusted repository, off the import path.
    worker = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "codewell.indexer.worker"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env={**child_environment(), "OPENBLAS_NUM_THREADS": "1"},
        limit=1 << 22,
        start_new_session=True,  # Ctrl-C is for the parent
    )
    try:
        await _receive(worker)
    except asyncio.IncompleteReadError:
        await worker.wait()
        raise Unavailable("a parse worker did not start; run `python -m codewell.indexer.worker`") from None
    except BaseException:
        await _stop(worker)
        raise
    return worker


async def _receive(worker: Process) -> bytes:
    assert worker.stdout
    return await worker.stdout.readexactly(int.from_bytes(await worker.stdout.readexactly(HEADER_BYTES)))


async def _stop(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()
