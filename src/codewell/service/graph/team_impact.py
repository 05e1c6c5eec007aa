"""What a checkout's change does to the repositories on the team's server, and the team's notes on it.

The server is sent a diff of the indexed text, which holds no credential or ignored file, and stores none.
"""

import asyncio
import math
from dataclasses import replace
from difflib import unified_diff

from codewell.errors import CodewellError, NotFound
from codewell.graph.patches import MAX_DIFF_CHARS
from codewell.languages.table import LANGUAGES
from codewell.model.answers import FileAnswer, FileRequest
from codewell.model.graph import MAX_LIMIT
from codewell.model.impact import AffectedSymbol, ChangedSymbol, Finding, ImpactAnswer, ImpactRequest
from codewell.service.code.places import find_target, split_target
from codewell.service.core import Session
from codewell.service.graph.team_edges import address, unknown_there
from codewell.service.repos.snapshots import Opened, open_snapshots
from codewell.snapshots.cache import View

MAX_SYMBOLS = 10  # that a range of lines may stand for
NO_FILE = "/dev/null"
NOT_LOOKED_IN = "other repositories and the team's notes were not looked in"


async def with_team(session: Session, request: ImpactRequest, answer: ImpactAnswer) -> ImpactAnswer:
    team, newest = session.team, answer.snapshots[-1]
    assert team
    if not answer.changes:
        return answer
    [own] = (await open_snapshots(session, newest.repo, newest.snapshot_id)).opened
    try:
        if not (twin := await asyncio.to_thread(team.name_of, own.repo.source)):
            return _warned(answer, unknown_there(own))
        questions, remarks = await _questions(session, own, twin, request, answer)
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
    session: Session, own: Opened, twin: str, request: ImpactRequest, answer: ImpactAnswer
) -> tuple[list[ImpactRequest], list[str]]:
    """The same change, in terms of what the server has. With what the user should know of that."""
    if request.symbol is not None:
        addresses = await _addresses(own, request.symbol.strip(), answer.changes)
        cut = f"the server was asked about only {MAX_SYMBOLS} of these symbols"
        questions = [ImpactRequest(symbol=one) for one in addresses[:MAX_SYMBOLS]]
        return questions, [cut] if addresses[MAX_SYMBOLS:] else []
    base = answer.snapshots[0].commit
    pushed = await asyncio.to_thread(_newest_pushed, session, own, base)
    [theirs] = (await open_snapshots(session, own.repo.name, pushed)).opened
    await _check_shared(session, twin, theirs)
    if request.diff is not None:
        return [ImpactRequest(head=pushed, diff=request.diff)], []
    diff = await _diff(theirs.view, own.view)
    remark = (
        f"for other repositories and notes, the change is all since {pushed[:10]}, the last pushed commit"
    )
    return [ImpactRequest(head=pushed, diff=diff)] if diff else [], [] if pushed == base else [remark]


async def _addresses(own: Opened, target: str, changes: list[ChangedSymbol]) -> list[str]:
    """The server has other lines, so it is given names. Each stands for its members too."""
    path, first, _ = split_target(target)
    place = await find_target([own], path)
    is_component = LANGUAGES[place.file.language].is_component  # else a file's loose lines have no users
    if place.definition is None and first is None:
        return [place.file.path]
    outermost: list[ChangedSymbol] = []
    for one in sorted(changes, key=lambda one: (one.start_line, -one.end_line)):
        is_within = bool(outermost) and one.end_line <= outermost[-1].end_line
        if not is_within and (one.name != one.file_path or is_component):
            outermost.append(one)
    return [address(one) for one in outermost]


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

    async def lines(view: View, path: str) -> list[str]:
        [text] = await view.contents.texts([view.files[path]]) if path in view.files else [b""]
        return text.decode().removesuffix("\n").split("\n") if text else []

    parts, size = list[str](), 0
    for path in sorted(old.files.keys() | new.files.keys()):
        is_unread = path in old.unread or path in new.unread  # which is not the same as deleted
        if key(old, path) == key(new, path) or is_unread or size > MAX_DIFF_CHARS:
            continue
        was, now = (
            f"a/{path}" if path in old.files else NO_FILE,
            f"b/{path}" if path in new.files else NO_FILE,
        )
        hunks = unified_diff(await lines(old, path), await lines(new, path), was, now, lineterm="")
        parts.append(await asyncio.to_thread("".join, (f"{line}\n" for line in hunks)))
        size += len(parts[-1])
    return "".join(parts)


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
