"""Disposable files under the home folder, which several processes may write at once.

Each starts with a checksum of its name and content, so one that is damaged is simply built again.
"""

import mmap
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import xxhash

_CHECKSUM_BYTES = 8
MIN_MAPPED_BYTES = 16 * 2**20  # each map holds a file descriptor
_REPO_ID = re.compile(r"[0-9a-f]{16}")


def read_cache(path: Path) -> bytes | None:
    """None if it is missing, unreadable or damaged."""
    try:
        with path.open("rb", buffering=0) as file:
            checksum, content = file.read(_CHECKSUM_BYTES), file.readall()
    except OSError:
        return None
    return content if checksum == _checksum(path, [content]) else None


def map_cache(path: Path) -> bytes | memoryview | None:
    """As `read_cache`, but of a large file only the parts that are used come to take memory."""
    try:
        if path.stat().st_size < MIN_MAPPED_BYTES:
            return read_cache(path)
        with path.open("rb", buffering=0) as file:
            if file.read(_CHECKSUM_BYTES) != _checksum(path, iter(partial(file.read, 2**20), b"")):
                return None
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[_CHECKSUM_BYTES:]
    except OSError:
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
