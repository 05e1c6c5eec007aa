"""Takes a delivery from any host: checks that it is the host's, and hands what it says to the service."""

import asyncio
import re
from collections.abc import AsyncIterable, Mapping
from tempfile import SpooledTemporaryFile

from codewell.errors import Forbidden, InvalidInput, Unauthenticated
from codewell.model.hosts import PullRequestChange, Push
from codewell.service.auth import host_events
from codewell.service.auth.stored_apps import load_stored_apps
from codewell.service.core import Core
from codewell.service.repos import hints
from codewell.sources.hosts.base import Host

MAX_BODY_BYTES = 25 * 2**20  # no host sends more
_IN_MEMORY_BYTES = 2**20  # the sender is unknown until the last byte, so the rest waits on disk


async def receive(core: Core, headers: Mapping[str, str], body: AsyncIterable[bytes]) -> hints.Receipt:
    await load_stored_apps(core)
    host = next((one for one in core.hosts if one.event_header.lower() in headers), core.hosts.default)
    if not (secrets := host.webhook_secrets):
        raise Forbidden(f"webhook not configured ({host.secret_variable} missing)")
    reader = host.deliveries()
    proof = reader.proof(headers, secrets)
    event, guid = _header_text(headers.get(host.event_header.lower(), "")), _header_text(reader.guid(headers))
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        async for chunk in body:
            proof.update(chunk)
            spool.write(chunk)
            if not proof.is_offered and spool.tell() > _IN_MEMORY_BYTES:
                break
        spool.seek(0)
        if not proof.matches():
            await _note_rejection(core, host, guid, event, spool.read(_IN_MEMORY_BYTES), proof.is_offered)
            raise Unauthenticated("invalid signature")
        content = await asyncio.to_thread(spool.read)
    hint = await asyncio.to_thread(reader.hint, event, content)
    if not isinstance(hint, Push | PullRequestChange):
        await host_events.notice(core, host.key, event, await asyncio.to_thread(reader.payload, content))
    return await hints.note_delivery(core, host, guid, event, hint)


async def _note_rejection(
    core: Core, host: Host, guid: str, event: str, body: bytes, is_signed: bool
) -> None:
    """Only what a host would send is kept, so that a stranger cannot put words before an owner or a model."""
    try:
        claimed = await asyncio.to_thread(host.deliveries().claimed_repository, body)
    except InvalidInput:
        claimed = None
    guid = guid if re.fullmatch(r"[0-9a-f-]{36}", guid) else ""
    event = event if event in host.usual_events else ""
    await hints.note_rejection(core, host, guid, event, claimed, is_signed=is_signed)


def _header_text(value: str) -> str:
    """Headers are not signed, and these are stored."""
    return "".join(letter for letter in value[:100] if letter.isprintable())
