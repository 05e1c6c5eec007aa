"""Finds `path:line` and `path:first-last` in an answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_WORD = re.compile(r"[^\s`'\"*<>,;|]+")
_LINES = re.compile(r":L?(\d{1,9})(?:[-\u2013]L?(\d{1,9}))?(?!\w)")
_MAX_WORD = 600


@dataclass(frozen=True)
class Mention:
    text: str
    path: str
    first: int
    last: int


def mentions(answer: str) -> Iterator[Mention]:
    """Each once. Whether a file has that path is for the caller to find out."""
    for word in dict.fromkeys(_WORD.findall(answer)):
        word = word[:_MAX_WORD].partition("](")[0]
        if (lines := _LINES.search(word)) and "://" not in word[: lines.start()]:
            path = _unwrapped(word[: lines.start()])
            if any(character.isalpha() for character in path):
                first = int(lines[1])
                yield Mention(path + lines[0], path, first, max(first, int(lines[2] or first)))


def _unwrapped(path: str) -> str:
    """Brackets that close within a path, as in `app/[id]/page.tsx`, belong to it."""
    opened: list[int] = []
    for position, character in enumerate(path):
        if character in "([{\uff08":
            opened.append(position)
        elif character in ")]}\uff09" and opened:
            opened.pop()
    return path[opened[-1] + 1 :] if opened else path
