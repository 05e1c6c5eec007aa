"""Finds `path:line` and `path:first-last` in an answer, and checks them against the code that was read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from codewell.errors import Ambiguous, CodewellError, InvalidInput, NotFound
from codewell.features.agents.service.turns import Work
from codewell.features.memory.model.kinds.residents import Citation
from codewell.model.code import split_lines
from codewell.service.code.places import Place, find_file
from codewell.service.repos.snapshots import Opened, open_snapshots

MAX_CITATIONS = 100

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


async def check(work: Work, answer: str) -> list[Citation]:
    """Those whose lines exist. One that names a file or a line that does not becomes a warning."""
    found = {mention.text: mention for mention in islice(mentions(answer), MAX_CITATIONS)}
    if not found or not work.repos:
        return []
    read: list[tuple[str | None, str | None]] = [*work.snapshots.items()]
    try:
        opened = [
            one
            for repo, snapshot in read or [(None, None)]
            for one in (await open_snapshots(work.turn, repo, snapshot)).opened
        ]
    except CodewellError as error:
        work.warnings.append(f"the citations were not checked: {error}")
        return []
    citations = []
    for mention in found.values():
        if not (place := _place(work, opened, mention)):
            if "/" in mention.path:  # without one it may be a host and a port
                work.warnings.append(f"it cites {mention.text}, which is not one file in the index")
            continue
        [text] = await place.opened.view.contents.texts([place.file])
        lines, info = len(split_lines(text.decode())), place.opened.info
        if 1 <= mention.first <= lines:
            span, commit = (mention.first, min(mention.last, lines)), None if info.dirty else info.commit
            citations.append(Citation(mention.text, info.repo, place.file.path, *span, commit))
        else:
            work.warnings.append(f"it cites {mention.text}, but that file has {lines:,} lines")
    return citations


def _place(work: Work, opened: list[Opened], mention: Mention) -> Place | None:
    likely = [one for one in opened if one.repo.name == work.shown_in.get(mention.path)]
    with suppress(NotFound, Ambiguous, InvalidInput):
        return find_file(likely or opened, mention.path)
    return None
