"""Bytes to text."""

from codewell.errors import Misconfigured

LOW_CONFIDENCE = 0.5

# To git only a NUL makes a file binary, but to the detector so do colour codes and other controls.
_CONTROLS = bytes([*range(1, 9), *range(14, 32)])
_GIT_LOOKS_AT_BYTES = 8000


def decode(data: bytes, encodings: list[str]) -> tuple[str | None, str | None]:
    """The text with LF line ends, or None for a binary; and a note if the encoding is in doubt."""
    import chardet

    has_nul = b"\0" in data[:_GIT_LOOKS_AT_BYTES]
    sample = data if has_nul else data.translate(None, b"\0" + _CONTROLS)
    try:
        found = chardet.detect(sample, max_bytes=max(len(data), 1), include_encodings=["ascii", *encodings])
    except ValueError as error:
        raise Misconfigured(f"CODEWELL_ENCODINGS is not valid: {error}") from None
    if found["encoding"] is None:
        return None, None
    text = data.decode(found["encoding"], errors="replace")
    text = text.replace("\r\n" if "\n" in text else "\r", "\n")  # among LFs, git counts no lone CR as a line
    doubtful = found["confidence"] < LOW_CONFIDENCE and not data.isascii()
    return text, f"read as {found['encoding']} with low confidence (CODEWELL_ENCODINGS)" if doubtful else None
