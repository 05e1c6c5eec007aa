"""Replaces each secret by a mark, and leaves every line where it was."""

import re
from collections.abc import Sequence

from codewell.credentials.shapes import IN_ANY_TEXT, Shape, private_keys
from codewell.credentials.typed import IN_TRANSCRIPTS
from codewell.credentials.vendors import vendor_tokens

MARK = "[redacted]"

_TEXT_OF_A_LINE = re.compile(rb"\S(?:[^\r\n]*\S)?")


def blank(text: str) -> str:
    """For source code and any other file."""
    return _blank(text, IN_ANY_TEXT)


def blank_transcript(text: str) -> str:
    """For what people type, where a missed password costs more than a lost word."""
    storable = text.encode(errors="replace").decode()  # JavaScript writes halves of surrogate pairs
    return _blank(storable, [*IN_ANY_TEXT, *IN_TRANSCRIPTS])


def _blank(text: str, shapes: Sequence[Shape]) -> str:
    data = text.encode(errors="surrogatepass")
    # Again until nothing changes: one secret can hide the start of the next.
    while (blanked := _blank_once(data, shapes)) != data:
        data = blanked
    return data.decode(errors="surrogatepass")


def _blank_once(data: bytes, shapes: Sequence[Shape]) -> bytes:
    spans = [*vendor_tokens(data), *private_keys(data), *(at for shape in shapes for at in shape.find(data))]
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    parts, reached = [], 0
    for start, end in merged:
        parts += [data[reached:start], _TEXT_OF_A_LINE.sub(MARK.encode(), data[start:end])]
        reached = end
    return b"".join([*parts, data[reached:]])
