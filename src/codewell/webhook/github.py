"""The few fields of a push event that we use. Its URLs and its list of commits are never read."""

import re
from typing import Annotated, TypeVar
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct

from codewell.errors import InvalidInput
from codewell.service.repos.deliveries import Push
from codewell.sources.github import GITHUB_NAME

_RefName = Annotated[str, Meta(pattern=r"^[^\x00-\x20\x7f]+\Z", max_length=1000)]


class _Repository(Struct):
    full_name: Annotated[str, Meta(pattern=rf"^{GITHUB_NAME.pattern}\Z")]
    id: Annotated[int, Meta(ge=0, le=2**63 - 1)] | None = None
    default_branch: _RefName | None = None


class _PushEvent(Struct):
    ref: _RefName
    after: Annotated[str, Meta(pattern=r"^[0-9a-f]{7,64}\Z")]
    repository: _Repository
    forced: bool = False
    deleted: bool = False


class _AnyEvent(Struct):
    repository: _Repository


_Event = TypeVar("_Event", _PushEvent, _AnyEvent)


def read_push(body: bytes) -> Push:
    event = _decode(body, _PushEvent)
    repository = event.repository
    default_ref = f"refs/heads/{repository.default_branch}" if repository.default_branch else None
    withdraws = event.forced or event.deleted
    return Push(repository.id, repository.full_name, default_ref, event.ref, event.after, withdraws)


def claimed_repository(body: bytes) -> str | None:
    """The name in a body that nobody has vouched for."""
    try:
        return _decode(body, _AnyEvent).repository.full_name
    except InvalidInput:
        return None


def _decode(body: bytes, kind: type[_Event]) -> _Event:
    """JSON, or a form whose `payload` is that JSON: GitHub offers both."""
    try:
        if body.startswith(b"payload="):
            body = dict(parse_qsl(body.decode(), max_num_fields=10)).get("payload", "").encode()
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"the body is not a push event: {str(error)[:200]}") from None


def header_text(value: str) -> str:
    """Headers are not signed, and these are stored."""
    return "".join(letter for letter in value[:100] if letter.isprintable())


def stranger_headers(guid: str, event: str) -> tuple[str, str]:
    """Only what GitHub would send is kept, so that a stranger cannot put words before an owner or a model."""
    return guid if re.fullmatch(r"[0-9a-f-]{36}", guid) else "", event if event in ("push", "ping") else ""
