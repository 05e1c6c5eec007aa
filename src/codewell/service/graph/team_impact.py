"""What a checkout's change does to the repositories on the team's server, and the team's notes on it.

The server is sent a diff of the indexed text, which holds no credential or ignored file, and stores none.
So a diff that the user gives is never passed on: it is made anew from the two versions that it stands for.
"""

import asyncio
import math
from collections.abc import Mapping
from dataclasses import replace

from codewell.errors import CodewellError, NotFound
from codewell.graph.graph import Graph
from codewell.graph.patches import MAX_DIFF_CHARS, diff_of_file
from codewell.languages.table import LANGUAGES
from codewell.model.answers import FileAnswer, FileRequest
from codewell.model.graph import MAX_LIMIT
from codewell.model.impact import AffectedSymbol, ChangedSymbol, Finding, ImpactAnswer, ImpactRequest
from codewell.service.code.places import find_target, split_target
from codewell.service.core import Session
from codewell.service.graph.comparison import Comparison
from codewell.service.graph.team_edges import address, unknown_there
from codewell.service.repos.snapshots import Opened, open_snapshots
from codewell.snapshots.cache import View

MAX_SYMBOLS = 10  # that a range of lines may stand for
NOT_LOOKED_IN = "other repositories and the team's notes were not looked in"


async def with_team(
    session: Session, request: ImpactRequest, comparison: Comparison, answer: ImpactAnswer
) -> ImpactAnswer:
    team, own = session.team, comparison.opened[-1]
    assert team
    if not answer.changes:
        return answer
    try:
        if not (twin := await asyncio.to_thread(team.name_of, own.repo.source)):
            return _warned(answer, unknown_there(own))
        questions, remarks = await _questions(session, comparison, twin, request, answer)
        for question in questions:
            asked = replace(
                question, repo=twin, depth=request.depth, scope=request.scope, notes=request.notes
            )
            asked = replace(asked, limit=MAX_LIMIT, only_others=True)
            try:
                theirs = await asyncio.to_thread(team.ask, "POST /api/code/impact", asked, ImpactAnswer)
            except NotFound as error:  # a symbol that is not pushed yet does not stop the others
                remarks.append(f"{NOT_LOOKED_IN}: {error}")
            else:
                answer = _joined(answer, theirs, twin)
    except CodewellError as error:
        return _warned(answer, f"{NOT_LOOKED_IN}: {error}")
    return _warned(answer, *remarks)


async def _questions(
    session: Session, comparison: Comparison, twin: str, request: ImpactRequest, answer: ImpactAnswer
) -> tuple[list[ImpactRequest], list[str]]:
    """The same change, in terms of what the server has. With what the user should know of that."""
    own = comparison.opened[-1]
    if request.symbol is not None:
        questions = await _by_name(own, request.symbol.strip(), answer.changes)
        cut = f"the server was asked about only {MAX_SYMBOLS} of these symbols"
        return questions[:MAX_SYMBOLS], [cut] if questions[MAX_SYMBOLS:] else []
    base = answer.snapshots[0].commit
    pushed = await asyncio.to_thread(_newest_pushed, session, own, base)
    [theirs] = (await open_snapshots(session, own.repo.name, pushed)).opened
    await _check_shared(session, twin, theirs)
    if request.diff is not None:
        diff = await session.core.graphs().run(own.view, lambda: _diff_compared(comparison))
        return [ImpactRequest(head=pushed, diff=diff)] if diff else [], []
    diff = await _diff(theirs.view, own.view)
    remark = (
        f"for other repositories and notes, the change is all since {pushed[:10]}, the last pushed commit"
    )
    return [ImpactRequest(head=pushed, diff=diff)] if diff else [], [] if pushed == base else [remark]


async def _by_name(own: Opened, target: str, changes: list[ChangedSymbol]) -> list[ImpactRequest]:
    """The server has other lines, so it is given names, and told how much of each symbol is meant."""
    path, first, last = split_target(target)
    place = await find_target([own], path)
    if place.definition is None and first is None:
        return [ImpactRequest(symbol=place.file.path)]
    start, end = (first, last or first) if first else (1, math.inf)
    questions: list[ImpactRequest] = []
    whole_until = declared_until = 0  # the last lines of the symbols that are covered, or at least begun
    for one in sorted(changes, key=lambda one: (one.start_line, -one.end_line)):
        is_file = one.name == one.file_path
        if is_file and not LANGUAGES[place.file.language].is_component:
            continue  # its loose lines have no users
        if one.end_line <= whole_until:
            continue
        is_declared = not is_file and one.start_line >= start
        is_whole, is_outermost = is_declared and one.end_line <= end, one.end_line > declared_until
        questions.append(
            ImpactRequest(
                symbol=address(one), with_members=is_whole, with_imports=is_declared and is_outermost
            )
        )
        whole_until = one.end_line if is_whole else whole_until
        declared_until = one.end_line if is_declared and is_outermost else declared_until
    return questions


async def _check_shared(session: Session, twin: str, pushed: Opened) -> None:
    """The server's repository was matched by name. No code goes to one that lacks our commit."""
    assert session.team
    smallest = min(pushed.view.files.values(), key=lambda file: file.size or math.inf, default=None)
    if smallest is None:
        raise NotFound("the last pushed commit has no files")
    probe = FileRequest(smallest.path, repo=twin, ref=pushed.snapshot.commit_id)
    await asyncio.to_thread(session.team.ask, "GET /api/code/file", probe, FileAnswer)


def _newest_pushed(session: Session, own: Opened, commit: str | None) -> str:
    git = session.core.source(own.repo).git
    listed = git.line("rev-list", "--boundary", commit, "--not", "--remotes") if commit else "?"
    if commit and not listed:
        return commit
    if pushed := next((line[1:] for line in (listed or "").split() if line.startswith("-")), None):
        return pushed
    raise NotFound("no commit of this branch has been pushed")


async def _diff(old: View, new: View) -> str:
    def key(view: View, path: str) -> str | None:
        return view.files[path].key if path in view.files else None

    async def text(view: View, path: str) -> str | None:
        if path not in view.files:
            return None
        [stored] = await view.contents.texts([view.files[path]])
        return stored.decode()

    parts, size = list[str](), 0
    for path in sorted(old.files.keys() | new.files.keys()):
        is_unread = path in old.unread or path in new.unread  # which is not the same as deleted
        if key(old, path) == key(new, path) or is_unread or size > MAX_DIFF_CHARS:
            continue
        parts.append(
            await asyncio.to_thread(diff_of_file, path, await text(old, path), await text(new, path))
        )
        size += len(parts[-1])
    return "".join(parts)


def _diff_compared(comparison: Comparison) -> str:
    """It runs in the graph's thread."""

    def texts(graph: Graph) -> Mapping[str, str]:
        return graph.files.reader.texts([path for path in comparison.paths if path in graph.files])

    old, new = texts(comparison.old), texts(comparison.new)
    return "".join(diff_of_file(path, old.get(path), new.get(path)) for path in comparison.paths)


def _joined(ours: ImpactAnswer, theirs: ImpactAnswer, twin: str) -> ImpactAnswer:
    known, users = {note.id for note in ours.notes}, _each_user_once(ours.users + theirs.users)
    unlisted = sum(one.total_users - len(one.users) for one in (ours, theirs))
    return replace(
        ours,
        users=users,
        total_users=len(users) + unlisted,
        findings=_each_once(ours.findings + theirs.findings),
        notes=ours.notes + [note for note in theirs.notes if note.id not in known],
        other_snapshots=list(dict.fromkeys(ours.other_snapshots + theirs.other_snapshots)),
        looked_in=list(dict.fromkeys(ours.looked_in + [name for name in theirs.looked_in if name != twin])),
        unresolved=ours.unresolved + theirs.unresolved,
        warnings=ours.warnings + theirs.warnings,
    )


def _each_user_once(users: list[AffectedSymbol]) -> list[AffectedSymbol]:
    """One may use several of the symbols that the server was asked about."""
    joined: dict[tuple[object, ...], AffectedSymbol] = {}
    for one in sorted(users, key=lambda user: (user.distance, user.confidence == "possible")):
        first = joined.setdefault(key := (one.repo, one.side, one.file_path, one.name, one.start_line), one)
        if first.distance == one.distance:
            lines = {*first.other_lines, one.line, *one.other_lines} - {first.line}
            joined[key] = replace(first, other_lines=sorted(lines))
    return list(joined.values())


def _each_once(findings: list[Finding]) -> list[Finding]:
    """Both sides may find the same, each with its own uses."""
    joined: dict[tuple[str, ...], Finding] = {}
    for one in findings:
        key = one.kind, one.level, one.file_path, one.symbol, one.message
        if first := joined.get(key):
            uses = sorted(first.uses + one.uses, key=lambda use: bool(use.reason))
            one = replace(first, uses=uses, total_uses=first.total_uses + one.total_uses)
        joined[key] = one
    return list(joined.values())


def _warned(answer: ImpactAnswer, *warnings: str) -> ImpactAnswer:
    return replace(answer, warnings=[*answer.warnings, *warnings])
