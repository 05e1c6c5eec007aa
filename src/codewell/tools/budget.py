"""Keeps a reply within MAX_REPLY_BYTES, measured in each form that will be sent."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import msgspec

from codewell.model.answers import SearchAnswer
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply
from codewell.tools.text import MAX_LINE_CHARS, cut_line

_KEPT_END_BYTES = 2000  # where a text names its commit and gives its warnings
_WHOLE_CHARS, _WHOLE_FIELDS = 100, 40  # so that ids and records survive the deepest cut
_CUT = "cut here; ask for less at a time to see the rest"


class LongReply(Reply):
    """From a tool that promises programs a larger limit of its own. A model gets the usual one."""


def adjustable(make: Callable[[int], Reply], amount: int) -> Reply:
    """`make(amount)`, to be made again with less if it does not fit. The tool then says how to go on."""

    async def shorter(share: float) -> Reply:
        return adjustable(make, _less(amount, share))

    return replace(make(amount), shorter=shorter if amount > 1 else None)


async def asked(ask: Callable[[int], Awaitable[Reply]], amount: int) -> Reply:
    """As `adjustable`, where less means asking the service again."""
    reply = await ask(amount)
    return replace(reply, shorter=(lambda share: asked(ask, _less(amount, share))) if amount > 1 else None)


def _less(amount: int, share: float) -> int:
    return max(1, int(amount * share))


async def fitted(reply: Reply, *, with_data: bool) -> Reply:
    if with_data and isinstance(reply, LongReply):
        return reply
    while (size := _size(reply, with_data)) > MAX_REPLY_BYTES:
        if reply.shorter is None:
            return Reply(_cut_text(reply.text), _cut_data(reply.data) if with_data else reply.data)
        reply = await reply.shorter(0.97 * MAX_REPLY_BYTES / size)
    return reply


def _size(reply: Reply, with_data: bool) -> int:
    """A client hands its model one form or the other, so each may take the whole budget."""
    return max(len(reply.text.encode()), _json_size(reply.data) if with_data else 0)


def _json_size(data: object) -> int:
    return len(msgspec.json.encode(data))


def _cut_text(text: str) -> str:
    whole = text.encode()
    if len(whole) <= MAX_REPLY_BYTES:
        return text
    start = whole[: MAX_REPLY_BYTES - _KEPT_END_BYTES - 100].decode(errors="ignore")
    last_lines = whole[-_KEPT_END_BYTES:].partition(b"\n")[2].decode()
    return f"{start}\n[{_CUT}]\n{last_lines}".rstrip("\n")


def _cut_data(data: object) -> object:
    """The same shape, with its longest texts and lists shortened."""
    whole, chars = msgspec.json.decode(msgspec.json.encode(data)), MAX_REPLY_BYTES
    while _json_size(data) > MAX_REPLY_BYTES:
        chars = chars * 4 // 5
        kept = _shortened(whole, chars) if chars else {}
        warning = "long texts and lists were cut to fit; ask for less at a time to see the rest"
        data = {**kept, "warnings": [*kept.get("warnings", []), warning]}
    return data


def _shortened(value: Any, chars: int) -> Any:
    entries = max(1, chars // 10)
    if isinstance(value, str) and len(value) > max(chars, _WHOLE_CHARS):
        return f"{value[: max(chars, _WHOLE_CHARS)]}…"
    if isinstance(value, list):
        return [_shortened(entry, chars) for entry in value[:entries]]
    if isinstance(value, dict):
        return {name: _shortened(value[name], chars) for name in list(value)[: max(entries, _WHOLE_FIELDS)]}
    return value


def clip(content: str, budget: int) -> tuple[str, int]:
    """The leading lines that fit, and how many they are."""
    lines = content.split("\n")
    if len(content.encode()) < budget and max(map(len, lines)) <= MAX_LINE_CHARS:
        return content, len(lines)
    kept: list[str] = []
    for line in map(cut_line, lines):
        budget -= len(line.encode()) + 1
        if budget < 0 and kept:
            break
        kept.append(line)
    return "\n".join(kept), len(kept)


def clip_results(answer: SearchAnswer, budget: int) -> SearchAnswer:
    if answer.detail == "brief":
        return answer
    results, warnings = [], list(answer.warnings)
    for position, result in enumerate(answer.results):
        content, lines = clip(result.content, budget // (len(answer.results) - position))
        budget -= len(content.encode())
        end_line = result.start_line + lines - 1
        is_whole = (content, end_line) == (result.content, result.end_line)
        results.append(result if is_whole else replace(result, content=content, end_line=end_line))
        if end_line < result.end_line:
            warnings.append(
                f"{result.file_path} matches up to line {result.end_line}; read_code has the rest"
            )
    return replace(answer, results=results, warnings=warnings)
