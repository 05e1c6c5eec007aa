"""Bytes to text."""

import codecs

from codewell.errors import Misconfigured

LOW_CONFIDENCE = 0.5

# To git only a NUL makes a file binary, but to the detector so do colour codes and other controls.
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])
_GIT_LOOKS_AT_BYTES = 8000
# Text in these is not mistaken for UTF-8, as one in ISO-2022-JP would be.
_UNLIKE_UTF8 = frozenset({"utf-8", "utf-8-sig", "utf-16", "cp1252"})


def decode(data: bytes, encodings: list[str]) -> tuple[str | None, str | None]:
    """The text with LF line ends, or None for a binary; and a note if the encoding is in doubt."""
    if (text := _plain_utf8(data, encodings)) is not None:
        return _with_line_feeds(text), None
    import chardet  # it also guesses the human language, which costs more than parsing a small file

    has_nul = b"\0" in data[:_GIT_LOOKS_AT_BYTES]
    sample = data if has_nul else data.translate(None, b"\0" + _CONTROLS)
    try:
        found = chardet.detect(sample, max_bytes=max(len(data), 1), include_encodings=["ascii", *encodings])
    except ValueError as error:
        raise Misconfigured(f"CODEWELL_ENCODINGS is not valid: {error}") from None
    if found["encoding"] is None:
        return None, None
    text = _with_line_feeds(data.decode(found["encoding"], errors="replace"))
    doubtful = found["confidence"] < LOW_CONFIDENCE and not data.isascii()
    return text, f"read as {found['encoding']} with low confidence (CODEWELL_ENCODINGS)" if doubtful else None


def _plain_utf8(data: bytes, encodings: list[str]) -> str | None:
    """Nearly every file is, and leaves nothing to detect."""
    if "utf-8" not in encodings or not _UNLIKE_UTF8.issuperset(encodings):
        return None
    if b"\0" in data or data.startswith((codecs.BOM_UTF8, b"%PDF-")):
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _with_line_feeds(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\n" if "\n" in text else "\r", "\n")  # among LFs, git counts no lone CR as a line
