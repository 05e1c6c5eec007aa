"""Reading a public web page as text."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from codewell.errors import InvalidInput
from codewell.service.core import Session
from codewell.settings import comma_list
from codewell.sources.decoding import decode
from codewell.sources.html_text import html_text
from codewell.sources.public_web import Download

MAX_CHARS = 50_000


@dataclass(frozen=True)
class Page:
    url: str
    content_type: str
    content: str
    truncated: bool
    next_start: int | None


async def fetch_page(session: Session, url: str, start: int = 0) -> Page:
    download = await session.core.public_web().get(url)
    text = await asyncio.to_thread(_text_of, download, comma_list(session.core.settings.encodings))
    if not 0 <= start <= len(text):
        raise InvalidInput(f"start must be from 0 to {len(text):,}, the length of the page")
    end = start + MAX_CHARS
    has_more = end < len(text)
    return Page(
        download.url,
        download.media_type,
        text[start:end],
        has_more or download.is_cut,
        end if has_more else None,
    )


def _text_of(download: Download, encodings: list[str]) -> str:
    text = None
    with suppress(LookupError, ValueError):  # the server named no charset, or none that exists
        text = download.body.decode(download.charset or "", errors="replace")
    if text is None:
        text, _ = decode(download.body, encodings)
    if text is None or download.media_type == "application/pdf":
        raise InvalidInput(f"{download.url} is {download.media_type or 'binary'}, not text")
    return html_text(text) if "html" in download.media_type else text
