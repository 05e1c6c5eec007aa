"""Images in Jottings: a record for each, and its bytes in the home folder or in S3."""

import asyncio
import re
import time

from sqlalchemy import Connection

from codewell.errors import InvalidInput, TooLarge
from codewell.features.memory.model.kinds.bookkeeping import Link
from codewell.features.memory.model.kinds.jottings import Image, Page
from codewell.features.memory.model.records import TEAM, Body, Record, Selection
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store import records
from codewell.service.core import Core, Session

MAX_BYTES = 10 * 2**20
SHOWS = "shows"  # the relation of a page or reply to an image
UNSHOWN_KEPT_SECONDS = 7 * 86400
ADDRESS = "/jottings/images/"
_ADDRESSED = re.compile(rf"{ADDRESS}(image-[0-9a-f]{{12}})")

# Each format's signature, and the start of the first part that it requires.
_FORMATS = {
    "image/jpeg": rb"\xff\xd8\xff[\xc0-\xfe]",
    "image/png": rb"\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR",
    "image/gif": rb"GIF8[79]a.{7}.*\x00[,;!]",
    "image/webp": rb"RIFF.{4}WEBPVP8[ LX]",
}


async def upload(session: Session, data: bytes, page_id: str | None) -> Record[Image]:
    if len(data) > MAX_BYTES:
        raise TooLarge(f"an image is {MAX_BYTES // 2**20} MB at most; send a smaller one")
    if not (found := media_type(data)):
        raise InvalidInput("the file's content is not an image; send a JPEG, PNG, GIF or WebP")
    # The record comes first, so that there are never bytes that nothing knows of.
    image = await _add(session, Image(found, len(data)), page_id)
    try:
        await asyncio.to_thread(lambda: state_of(session.core).uploads.put(image.id, data, found))
    except BaseException:
        await session.core.database.write(records.erase, [image.id])
        raise
    return image


@writes
def _add(ledger: Ledger, body: Image, page_id: str | None) -> Record[Image]:
    image = ledger.put(body, TEAM)
    if page_id:
        ledger.link(ledger.get(Page, page_id), image, SHOWS)
    return image


async def download(session: Session, image_id: str) -> tuple[bytes, str]:
    image = await reads(Ledger.get)(session, Image, image_id)
    data = await asyncio.to_thread(lambda: state_of(session.core).uploads.get(image.id))
    return data, image.body.media_type


def note_shown(ledger: Ledger, record: Record[Body], content: str) -> None:
    """A link stays when its image is edited out, since an earlier version can be restored."""
    for image in ledger.by_ids(set(_ADDRESSED.findall(content))):
        ledger.link(record, image, SHOWS)


async def discard_unshown(core: Core, ids: list[str]) -> None:
    for image_id in ids:
        await asyncio.to_thread(state_of(core).uploads.delete, image_id)
        await core.database.write(records.erase, [image_id])


async def sweep(core: Core) -> None:
    """Those that were uploaded and never put on a page, or whose bytes could not be deleted at the time."""

    def unshown(connection: Connection) -> list[str]:
        shown = records.tally(connection, [Link.kind], Selection(type=SHOWS, state=None), ["subject"])
        old = records.created_before(connection, Image.kind, time.time() - UNSHOWN_KEPT_SECONDS, None)
        return [image_id for image_id in old if (image_id,) not in shown]

    await discard_unshown(core, await core.database.read(unshown))


def media_type(data: bytes) -> str | None:
    return next((name for name, start in _FORMATS.items() if re.match(start, data, re.DOTALL)), None)
