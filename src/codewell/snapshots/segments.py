"""Covers a snapshot's files with segments, reusing those in memory or on disk."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar

import numpy as np

from codewell.languages.table import LANGUAGES
from codewell.model.index import File
from codewell.search.corpus import Corpus, Mask
from codewell.search.segment import FORMAT, MIN_FILED_CHUNKS, Segment, build_segment, read_segment
from codewell.snapshots.contents import Contents
from codewell.sources.caches import open_cache, write_cache

MIN_KEPT_FILES = 64  # a smaller segment is quicker to build again than to keep track of
MAX_SEGMENT_CHUNKS = 100_000
_BUILT_AT_ONCE = 2
_UNUSED_SECONDS = 3600
_MAX_MISSES = 4  # cached segments that are read in vain, before the rest is built anew


def segment_folder(home: Path, repo_id: str) -> Path:
    return home / "cache" / repo_id / f"segments-{FORMAT}"


async def shelve(
    files: list[File], in_memory: Iterable[Segment], folder: Path, contents: Contents
) -> list[tuple[Segment, Mask]]:
    wanted = set(files)
    shelved = []
    if len(files) >= MIN_KEPT_FILES:
        shelved = await asyncio.to_thread(_reuse, wanted, list(in_memory), folder)
    in_use, turns = {segment.id for segment, _ in shelved}, asyncio.Semaphore(_BUILT_AT_ONCE)

    async def build(group: list[File]) -> tuple[Segment, Mask]:
        async with turns:
            segment = await contents.derived(group, "terms", partial(build_segment, LANGUAGES, group))
            if len(group) >= MIN_KEPT_FILES:
                segment = await asyncio.to_thread(_kept, segment, folder, in_use)
        return segment, np.ones(len(group), bool)

    return shelved + await asyncio.gather(*map(build, _groups([file for file in files if file in wanted])))


def _reuse(wanted: set[File], in_memory: list[Segment], folder: Path) -> list[tuple[Segment, Mask]]:
    """Takes each segment that is at least half wanted, and removes its files from `wanted`."""
    shelved, misses = [], 0
    for segment in _candidates(in_memory, folder):
        live = np.fromiter((file in wanted for file in segment.files), bool, len(segment.files))
        if len(live) >= MIN_KEPT_FILES and 2 * live.sum() >= len(live):
            wanted.difference_update(segment.files)
            shelved.append((segment, live))
        elif segment not in in_memory:
            misses += 1
        if len(wanted) < MIN_KEPT_FILES or misses == _MAX_MISSES:
            break
    return shelved


def _candidates(in_memory: list[Segment], folder: Path) -> Iterator[Segment]:
    yield from sorted(in_memory, key=lambda segment: -len(segment.files))
    for path in sorted(folder.glob("*.segment"), key=_age):
        if all(path.stem != segment.id for segment in in_memory) and (file := open_cache(path)):
            yield read_segment(file.read_into)


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:  # another process has just removed it
        return 0


def _kept(segment: Segment, folder: Path, in_use: set[str]) -> Segment:
    """A large one comes back as its file holds it, and so gives up most of its memory."""
    path = folder / f"{segment.id}.segment"
    with suppress(OSError):  # a full disk only costs the next start some time
        for other in folder.glob("*"):
            is_old = other.stat().st_mtime < time.time() - _UNUSED_SECONDS
            if is_old and other.name.partition(".")[0] not in in_use:
                other.unlink(missing_ok=True)
        write_cache(path, *segment.to_parts())
    file = open_cache(path) if len(segment.lines) >= MIN_FILED_CHUNKS else None
    return read_segment(file.read_into) if file else segment


def _groups(files: list[File]) -> Iterator[list[File]]:
    group: list[File] = []
    chunks = 0
    for file in files:
        group.append(file)
        chunks += file.chunks
        if chunks >= MAX_SEGMENT_CHUNKS:
            yield group
            group, chunks = [], 0
    if group:
        yield group


P = ParamSpec("P")
T = TypeVar("T")

MAX_INLINE_CHUNKS = 10_000  # a step then takes a millisecond or two
MIN_PARALLEL_CHUNKS = 500_000  # with fewer, passing the interpreter around costs threads more than they gain

_in_turn = ThreadPoolExecutor(1, thread_name_prefix="ranking")


async def computed(corpus: Corpus, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """In a thread, unless the corpus is so small that getting there would take as long as the work."""
    if len(corpus.file_of) <= MAX_INLINE_CHUNKS:
        return work(*args, **kwargs)
    threads = _in_turn if len(corpus.file_of) < MIN_PARALLEL_CHUNKS else None
    return await asyncio.get_running_loop().run_in_executor(threads, partial(work, *args, **kwargs))
