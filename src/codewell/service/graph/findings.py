"""The findings of a change, as an answer gives them."""

import asyncio
from collections.abc import Mapping, Sequence

from msgspec import msgpack

from codewell.graph.changes import Change
from codewell.graph.review import findings
from codewell.graph.review.review import review
from codewell.graph.review.sides import Sides
from codewell.graph.review.syntax import ReadSyntax, Source, Syntax
from codewell.indexer.jobs import Job
from codewell.indexer.pool import ParsePool
from codewell.languages.table import language_of_path
from codewell.model.answers import SnapshotInfo
from codewell.model.graph import MAX_TEXT_CHARS
from codewell.model.impact import Finding, ImpactRequest, Side, Use
from codewell.model.notes import Note
from codewell.service.graph.comparison import Comparison
from codewell.service.graph.neighbourhood import Neighbourhood

MAX_LIMITS_TOLD = 4


def syntax_reader(pool: ParsePool) -> ReadSyntax:
    """For the graph's thread. The parsing is a worker's, since a parser may hang on what a stranger wrote."""
    loop = asyncio.get_running_loop()

    def read(sources: Sequence[Source]) -> list[Syntax | None]:
        jobs = [
            Job(str(number), one.language, one.text.encode(), question=msgpack.encode(one.question))
            for number, one in enumerate(sources)
        ]
        blobs = asyncio.run_coroutine_threadsafe(pool.analyse(jobs), loop).result()
        return [msgpack.decode(blob.facts, type=Syntax) if blob.facts else None for blob in blobs]

    return read


def sides_of(
    comparison: Comparison, changes: list[Change], read_syntax: ReadSyntax, *, only_others: bool = False
) -> Sides:
    others = comparison.other_files
    unread = {path: language_of_path(path) for path, status in others.items() if status != "deleted"}
    old, new, paths, pins = comparison.old, comparison.new, set(comparison.paths), _pins(comparison.around)
    return Sides(old, new, paths, changes, read_syntax, unread, pins, only_others)


def findings_of(
    comparison: Comparison, changes: list[Change], read_syntax: ReadSyntax, request: ImpactRequest
) -> tuple[list[Finding], list[str]]:
    """With the limits that were met. To be run in the graph's thread."""
    sides = sides_of(comparison, changes, read_syntax, only_others=request.only_others)
    found = review(sides)
    sides.read(use.file for finding in found for use in finding.uses[: request.limit])
    described = [_described(comparison, sides, finding, request.limit) for finding in found]
    limits = list(dict.fromkeys(sides.limits))
    if (untold := len(limits) - MAX_LIMITS_TOLD) > 0:
        limits[MAX_LIMITS_TOLD:] = [f"the review met {untold:,} more such limits"]
    return described, limits


def _pins(around: Neighbourhood) -> dict[str, str]:
    told = ((repo, one) for repo in around.opened for one in around.other_versions([repo]))
    return {repo: one for repo, one in told if one.startswith(f"{repo} requires ")}


def _described(comparison: Comparison, sides: Sides, finding: findings.Finding, most_uses: int) -> Finding:
    def described(use: findings.Use) -> Use:
        line = sides.lines(use.file)[use.line - 1]
        text, column = line.strip()[:MAX_TEXT_CHARS], len(line) - len(line.lstrip())
        snapshot_id = comparison.snapshot_of(use.file, "new")
        return Use(use.file.repo, use.file.path, use.line, column, text, snapshot_id, use.reason)

    symbol = finding.symbol
    side: Side = "old" if finding.is_old else "new"
    return Finding(
        kind=finding.kind,
        level=finding.level,
        symbol=symbol.definition.qualified,
        message=finding.message,
        uses=[described(use) for use in finding.uses[:most_uses]],
        total_uses=len(finding.uses),
        file_path=symbol.file.path,
        line=symbol.definition.start_line,
        side=side,
        snapshot_id=comparison.snapshot_of(symbol.file, side),
        signature=finding.signature,
    )


def outdated_notes(notes: list[Note], new: SnapshotInfo, touched: Mapping[str, list[str]]) -> list[Finding]:
    """`notes` are on the `touched` files' changed symbols. One that was written for the new code stands."""
    found = []
    for note in notes:
        anchors = [one for one in note.anchors if one.repo == new.repo and one.path in touched]
        stale = [one for one in anchors if new.dirty or one.commit != new.commit or one.status != "current"]
        if stale:
            anchor = min(stale, key=lambda one: one.start_line is None)
            symbol, line = anchor.symbol or anchor.path, anchor.start_line or 1
            message = f"the note {note.id} on {symbol} may no longer hold: {note.gist}"
            finding = Finding(
                "note_outdated", "note", symbol, message, [], 0, anchor.path, line, "new", new.snapshot_id
            )
            found.append(finding)
    return found
