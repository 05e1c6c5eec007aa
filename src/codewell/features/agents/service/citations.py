"""Checks an answer's citations against the code that the turn read."""

from contextlib import suppress
from itertools import islice

from codewell.errors import Ambiguous, CodewellError, InvalidInput, NotFound
from codewell.features.agents.llm.citing import Mention, mentions
from codewell.features.agents.model import Citation
from codewell.features.agents.service.turns import Work
from codewell.model.code import split_lines
from codewell.service.code.places import Place, find_file
from codewell.service.repos.snapshots import Opened, open_snapshots

MAX_CITATIONS = 100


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
