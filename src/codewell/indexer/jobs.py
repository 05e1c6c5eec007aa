"""What the indexer and its worker processes say to each other: MessagePack, each after its length."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Protocol, TypeVar

import msgspec

# A request to the process that forks the workers is one of these and a process id. Its answer is a number.
FORK, LOAD_RULES, END = range(3)
REQUEST, ANSWER = struct.Struct("Bi"), struct.Struct("i")

HEADER_BYTES = 4
PUT_OFF = b"later"  # in place of a blob's facts; see `facts.py`
_BATCH_BYTES, _BATCH_FILES = 1_000_000, 200


class Task(IntEnum):
    ALL = 0
    ALL_BUT_FACTS = 1
    FACTS = 2  # of a stored text; the blob's layout has only its definitions
    BLANK = 3  # texts that are apart by NUL; the blob's `text` has them without their credentials


class Job(msgspec.Struct, frozen=True, array_like=True):
    key: str
    language: str | None  # as the file's name tells it
    data: bytes
    plain: str | None = None  # why only its text is to be kept
    unparsed: str | None = None  # why an earlier attempt says to leave the parser out
    declared: str | None = None  # the language that `.gitattributes` gives it
    question: bytes = b""  # a review's, which asks for no analysis: the blob's `facts` are its answer
    task: Task = Task.ALL


class Batch(msgspec.Struct, frozen=True, array_like=True):
    jobs: list[Job]
    encodings: list[str]
    parse_seconds: float


def frame(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body


class _HasSize(Protocol):
    @property
    def size(self) -> int: ...


Sized = TypeVar("Sized", bound=_HasSize)


def batches(files: list[Sized], workers: int) -> Iterator[list[Sized]]:
    """Batches shrink towards the end, so that the workers finish together."""
    remaining = sum(file.size for file in files)
    batch: list[Sized] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.size
        if size >= min(_BATCH_BYTES, max(remaining // (3 * workers), 100_000)) or len(batch) == _BATCH_FILES:
            yield batch
            remaining -= size
            batch, size = [], 0
    if batch:
        yield batch
