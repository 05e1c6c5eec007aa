"""What a checkout's change does to the repositories on the team's server, and the team's notes on it.

The server is sent a diff of the indexed text, which holds no credential or ignored file, and stores none.
"""

import asyncio
import math
from dataclasses import replace
from difflib import unified_diff

from codewell.errors import CodewellError, NotFound
from codewell.graph.patches import MAX_DIFF_CHARS
from codewell.model.answers import FileAnswer, FileRequest
from codewell.model.graph import MAX_LIMIT
from codewell.model.impact import Finding, ImpactAnswer, ImpactRequest
from codewell.service.code.places import split_target
from codewell.service.core import Session
from codewell.service.graph.team_edges import address, unknown_there
from codewell.service.repos.snapshots import Opened, open_snapshots
from codewell.snapshots.cache import View

MAX_SYMBOLS = 10  # that a range of lines may stand for
NO_FILE = "/dev/null"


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
            theirs = await asyncio.to_thread(team.ask, "POST /api/code/impact", asked, ImpactAnswer)
            answer = _joined(answer, theirs)
    except CodewellError as error:
        return _warned(answer, f"other repositories and the team's notes were not looked in: {error}")
    return _warned(answer, *remarks)


async def _questions(
    session: Session, own: Opened, twin: str, request: ImpactRequest, answer: ImpactAnswer
) -> tuple[list[ImpactRequest], list[str]]:
    """The same change, in terms of what the server has. With what the user should know of that."""
    if request.symbol is not None:
        is_lines = split_target(request.symbol.strip())[1] is not None
        symbols = (
            answer.changes
            if is_lines
            else [min(answer.changes, key=lambda one: one.start_line - one.end_line)]
        )
        if request.symbol.strip() == symbols[0].file_path:
            return [ImpactRequest(symbol=symbols[0].file_path)], []
        cut = (
            [f"the server was asked about only {MAX_SYMBOLS} of these symbols"]
            if symbols[MAX_SYMBOLS:]
            else []
        )
        return [ImpactRequest(symbol=address(symbol)) for symbol in symbols[:MAX_SYMBOLS]], cut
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


def _joined(ours: ImpactAnswer, theirs: ImpactAnswer) -> ImpactAnswer:
    known = {note.id for note in ours.notes}
    return replace(
        ours,
        users=ours.users + [user for user in theirs.users if user not in ours.users],
        findings=_each_once(ours.findings + theirs.findings),
        notes=ours.notes + [note for note in theirs.notes if note.id not in known],
        other_snapshots=list(dict.fromkeys(ours.other_snapshots + theirs.other_snapshots)),
        warnings=ours.warnings + theirs.warnings,
    )


def _each_once(findings: list[Finding]) -> list[Finding]:
    """Both sides may find the same, each with its own uses."""
    joined: dict[tuple[str, ...], Finding] = {}
    for one in findings:
        key = one.kind, one.level, one.file_path, one.symbol, one.message
        if first := joined.get(key):
            one = replace(first, uses=first.uses + one.uses, total_uses=first.total_uses + one.total_uses)
        joined[key] = one
    return list(joined.values())


def _warned(answer: ImpactAnswer, *warnings: str) -> ImpactAnswer:
    return replace(answer, warnings=[*answer.warnings, *warnings])
