"""What the indexer and its worker processes say to each other: MessagePack, each after its length."""

import msgspec

HEADER_BYTES = 4


class Job(msgspec.Struct, frozen=True, array_like=True):
    key: str
    language: str | None  # as the file's name tells it
    data: bytes
    plain: str | None = None  # why only its text is to be kept
    unparsed: str | None = None  # why an earlier attempt says to leave the parser out
    declared: str | None = None  # the language that `.gitattributes` gives it
    question: bytes = b""  # a review's, which asks for no analysis: the blob's `facts` are its answer


class Batch(msgspec.Struct, frozen=True, array_like=True):
    jobs: list[Job]
    encodings: list[str]
    parse_seconds: float


def frame(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body
