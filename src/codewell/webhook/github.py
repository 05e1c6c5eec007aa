"""GitHub's deliveries: checks the signature, reads the payload, and hands the hint to the service."""

import asyncio
import hmac
import re
from collections.abc import AsyncIterable, Mapping
from tempfile import SpooledTemporaryFile
from typing import Annotated, TypeVar
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct

from codewell.errors import Forbidden, InvalidInput, Unauthenticated
from codewell.service.core import Core
from codewell.service.repos import deliveries
from codewell.service.repos.deliveries import Push
from codewell.sources.github import GITHUB_NAME

MAX_BODY_BYTES = 25 * 2**20  # GitHub sends nothing larger
_IN_MEMORY_BYTES = 2**20  # the sender is unknown until the last byte, so the rest waits on disk
_SIGNATURE = re.compile(r"sha256=([0-9a-fA-F]{64})")


async def receive(core: Core, headers: Mapping[str, str], body: AsyncIterable[bytes]) -> deliveries.Receipt:
    settings = core.server_settings
    if not settings.webhook_secret:
        raise Forbidden("webhook not configured (GITHUB_WEBHOOK_SECRET missing)")
    secrets = [secret for secret in (settings.webhook_secret, settings.previous_webhook_secret) if secret]
    signature = Signature(headers.get("x-hub-signature-256", ""), secrets)
    event, guid = (_header_text(headers.get(name, "")) for name in ("x-github-event", "x-github-delivery"))
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        async for chunk in body:
            signature.update(chunk)
            spool.write(chunk)
            if not signature.is_well_formed and spool.tell() > _IN_MEMORY_BYTES:
                break
        spool.seek(0)
        if not signature.matches():
            claimed = await asyncio.to_thread(_claimed_repository, spool.read(_IN_MEMORY_BYTES))
            guid, event = _stranger_headers(guid, event)
            await deliveries.note_rejection(core, guid, event, claimed, is_signed=signature.is_well_formed)
            raise Unauthenticated("invalid signature")
        if event != "push":
            return await deliveries.note_other_event(core, guid, event)
        push = await asyncio.to_thread(lambda: read_push(spool.read()))
    return await deliveries.note_push(core, guid, push)


class Signature:
    """`X-Hub-Signature-256`: HMAC-SHA256 of the raw body."""

    def __init__(self, header: str, secrets: list[str]) -> None:
        match = _SIGNATURE.fullmatch(header)
        self.is_well_formed = match is not None
        self._claimed = bytes.fromhex(match[1]) if match else b""
        self._digests = [hmac.new(secret.encode(), digestmod="sha256") for secret in secrets]

    def update(self, chunk: bytes) -> None:
        for digest in self._digests:
            digest.update(chunk)

    def matches(self) -> bool:
        return any(hmac.compare_digest(digest.digest(), self._claimed) for digest in self._digests)


_RefName = Annotated[str, Meta(pattern=r"^[^\x00-\x20\x7f]+\Z", max_length=1000)]


class _Repository(Struct):
    full_name: Annotated[str, Meta(pattern=rf"^{GITHUB_NAME.pattern}\Z")]
    id: Annotated[int, Meta(ge=0, le=2**63 - 1)] | None = None
    default_branch: _RefName | None = None


class _PushEvent(Struct):
    """The few fields that we use. Its URLs and its list of commits are never read."""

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


def _claimed_repository(body: bytes) -> str | None:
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


def _header_text(value: str) -> str:
    """Headers are not signed, and these are stored."""
    return "".join(letter for letter in value[:100] if letter.isprintable())


def _stranger_headers(guid: str, event: str) -> tuple[str, str]:
    """Only what GitHub would send is kept, so that a stranger cannot put words before an owner or a model."""
    return guid if re.fullmatch(r"[0-9a-f-]{36}", guid) else "", event if event in ("push", "ping") else ""
