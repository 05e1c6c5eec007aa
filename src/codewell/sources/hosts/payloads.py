"""What the hosts' JSON has in common."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

from codewell.errors import InvalidInput

T = TypeVar("T")

Id = Annotated[int, Meta(ge=0, le=2**63 - 1)]
RefName = Annotated[str, Meta(pattern=r"^[^\x00-\x20\x7f]+\Z", max_length=1000)]
CommitId = Annotated[str, Meta(pattern=r"^[0-9a-f]{7,64}\Z")]


def decode(body: bytes, kind: type[T], event: str) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"the body is not {event} event: {str(error)[:200]}") from None
