"""GitHub's deliveries: check the signature, read the payload, and hand the hint to the service."""

import asyncio
from collections.abc import AsyncIterable, Mapping
from tempfile import SpooledTemporaryFile

from codewell.errors import Forbidden, Unauthenticated
from codewell.service.core import Core
from codewell.service.repos import deliveries as pushes
from codewell.webhook.github import claimed_repository, header_text, read_push, stranger_headers
from codewell.webhook.signature import Signature

MAX_BODY_BYTES = 25 * 2**20  # GitHub sends nothing larger
_IN_MEMORY_BYTES = 2**20  # the sender is unknown until the last byte, so the rest waits on disk


async def receive(core: Core, headers: Mapping[str, str], body: AsyncIterable[bytes]) -> pushes.Receipt:
    settings = core.server_settings
    if not settings.webhook_secret:
        raise Forbidden("webhook not configured (GITHUB_WEBHOOK_SECRET missing)")
    secrets = [secret for secret in (settings.webhook_secret, settings.previous_webhook_secret) if secret]
    signature = Signature(headers.get("x-hub-signature-256", ""), secrets)
    event, guid = (header_text(headers.get(name, "")) for name in ("x-github-event", "x-github-delivery"))
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        async for chunk in body:
            signature.update(chunk)
            spool.write(chunk)
            if not signature.is_well_formed and spool.tell() > _IN_MEMORY_BYTES:
                break
        spool.seek(0)
        if not signature.matches():
            claimed = await asyncio.to_thread(claimed_repository, spool.read(_IN_MEMORY_BYTES))
            guid, event = stranger_headers(guid, event)
            await pushes.note_rejection(core, guid, event, claimed, is_signed=signature.is_well_formed)
            raise Unauthenticated("invalid signature")
        if event != "push":
            return await pushes.note_other_event(core, guid, event)
        push = await asyncio.to_thread(lambda: read_push(spool.read()))
    return await pushes.note_push(core, guid, push)
