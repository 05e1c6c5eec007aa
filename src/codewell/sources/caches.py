"""Disposable files under the home folder, which several processes may write at once.

Each starts with a checksum of its name and content, so one that is damaged is simply built again.
"""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import xxhash

from codewell.errors import DAMAGED_CACHE, StoreError

_CHECKSUM_BYTES = 8
_REPO_ID = re.compile(r"[0-9a-f]{16}")


def read_cache(path: Path) -> bytes | None:
    """None if it is missing, unreadable or damaged."""
    try:
        with path.open("rb", buffering=0) as file:
            checksum, content = file.read(_CHECKSUM_BYTES), file.readall()
    except OSError:
        return None
    return content if checksum == _checksum(path, [content]) else None


class CacheFile:
    """One that is read in parts. It is held open, so it may be replaced or deleted meanwhile."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        weakref.finalize(self, os.close, descriptor)

    def read_into(self, room: memoryview, offset: int) -> None:
        if os.preadv(self._descriptor, [room], _CHECKSUM_BYTES + offset) < room.nbytes:
            raise StoreError(DAMAGED_CACHE)


def open_cache(path: Path) -> CacheFile | None:
    """None if it is missing, unreadable or damaged."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        if file.read(_CHECKSUM_BYTES) == _checksum(path, iter(partial(file.read, 2**18), b"")):
            return CacheFile(os.dup(file.fileno()))
    return None


def write_cache(path: Path, *parts: bytes | memoryview) -> None:
    """A reader sees the whole file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines([_checksum(path, parts), *parts])
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def cached_repo_ids(home: Path) -> set[str]:
    return {folder.name for folder in (home / "cache").glob("*") if _REPO_ID.fullmatch(folder.name)}


def discard_caches_before(home: Path, version: int) -> None:
    """What an older analyser cached may hold words of files that are now left out."""
    mark = home / "cache" / f"analyser-{version}"
    if not mark.exists():
        for repo_id in cached_repo_ids(home):
            shutil.rmtree(mark.with_name(repo_id), ignore_errors=True)
        write_cache(mark)


def _checksum(path: Path, parts: Iterable[bytes | memoryview]) -> bytes:
    hashed = xxhash.xxh3_64(os.fsencode(path.name))
    for part in parts:
        hashed.update(part)
    return hashed.digest()
