"""Replaces each secret by a mark, and leaves every line where it was."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from codewell.credentials.shapes import IN_ANY_TEXT, Span, private_keys, secrets_among
from codewell.credentials.transcripts import IN_TRANSCRIPTS
from codewell.credentials.vendors import vendor_tokens

MARK = "[redacted]"

_TEXT_OF_A_LINE = re.compile(rb"\S(?:[^\r\n]*\S)?")
_in_any_text = partial(secrets_among, IN_ANY_TEXT)
_in_transcripts = partial(secrets_among, IN_TRANSCRIPTS)


def blank(text: str) -> str:
    """For source code and any other file."""
    return _blank(text, _in_any_text, private_keys, vendor_tokens)


def blank_transcript(text: str) -> str:
    """For what people type, where a missed password costs more than a lost word."""
    storable = text.encode(errors="replace").decode()  # JavaScript writes halves of surrogate pairs
    return _blank(storable, _in_any_text, _in_transcripts, private_keys, vendor_tokens)


def blank_log(text: str) -> str:
    """Without the rules of named services, which would stall a server's event loop as they load."""
    return _blank(text, _in_any_text, _in_transcripts, private_keys)


def load_rules() -> None:
    """Does now what `blank` would do at the first text that may hold a token."""
    blank("ghp_" + "a1B2" * 9)


def _blank(text: str, *finders: Callable[[bytes], Iterable[Span]]) -> str:
    data = text.encode(errors="surrogatepass")
    # Again until nothing changes: one secret can hide the start of the next.
    while (blanked := _replaced(data, [span for find in finders for span in find(data)])) != data:
        data = blanked
    return data.decode(errors="surrogatepass")


def _replaced(data: bytes, spans: list[Span]) -> bytes:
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
