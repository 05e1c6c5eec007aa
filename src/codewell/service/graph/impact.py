"""What a change touches: its symbols, their users, and the tests to run."""

from dataclasses import replace
from functools import cache

import numpy as np

from codewell.errors import InvalidInput
from codewell.graph.changes import Change, Status
from codewell.graph.files import Symbol
from codewell.graph.impact import User, trace
from codewell.graph.overlay import Overlay
from codewell.graph.testing import RankedTest, TestRanking
from codewell.languages.table import LANGUAGES
from codewell.model.impact import (
    AffectedSymbol,
    AffectedTest,
    ChangedSymbol,
    ImpactAnswer,
    ImpactRequest,
    Side,
    SymbolInVersion,
)
from codewell.search.terms import packed_terms
from codewell.search.traits import Trait, traits_of
from codewell.service.code.places import split_target
from codewell.service.core import Session
from codewell.service.graph.comparison import Comparison, compare
from codewell.service.graph.edges import check_limit, describe_symbol

MAX_DEPTH = 5


async def impact(session: Session, request: ImpactRequest) -> ImpactAnswer:
    if not 1 <= request.depth <= MAX_DEPTH:
        raise InvalidInput(f"depth must be from 1 to {MAX_DEPTH}")
    check_limit(request.limit)
    comparison = await compare(session, request)
    opened, limit = comparison.opened[-1], request.limit
    commits = await opened.view.commits()
    is_test_path = cache(lambda path: bool(traits_of(LANGUAGES, path) & Trait.TEST))

    touched: dict[str, list[str]] = {}  # the changed symbols' names, by path

    def analyse() -> ImpactAnswer:
        changes = sorted(
            comparison.changes(),
            key=lambda change: (change.symbol.number < 0, is_test_path(change.symbol.file.path)),
        )
        for change in changes:
            touched.setdefault(change.symbol.file.path, []).append(change.symbol.definition.qualified)
        deleted = [change for change in changes if change.status == "deleted"]
        kept = [change for change in changes if change.status != "deleted"]
        former = trace(comparison.old, deleted, request.depth, is_test_path)
        current = trace(comparison.new, kept, request.depth, is_test_path, named=_named(request, changes))
        users = [_user(comparison, user, "old") for user in former.users]
        users += [_user(comparison, user, "new") for user in current.users]
        users.sort(key=lambda user: (user.distance, user.confidence == "possible"))
        ranking = TestRanking(comparison.new, changes, commits, is_test_path, _terms)
        tests = ranking.rank(former.reached | current.reached) if changes else []
        listed = [_change(comparison, change) for change in changes]
        listed += [_other_file(comparison, path, status) for path, status in comparison.other_files.items()]
        counts = {"changed symbols": len(listed), "users": len(users), "tests": len(tests)}
        cuts = [
            f"only {limit} of {total:,} {what} are listed" for what, total in counts.items() if total > limit
        ]
        return ImpactAnswer(
            changes=listed[:limit],
            users=users[:limit],
            tests=[_test(comparison, test) for test in tests[:limit]],
            total_changes=len(listed),
            total_users=len(users),
            total_tests=len(tests),
            snapshots=[one.info for one in comparison.opened],
            warnings=list(dict.fromkeys(comparison.warnings + former.notes + current.notes + cuts)),
        )

    answer = await session.core.graphs().run(opened.view, analyse)
    if session.core.notes_on_code is None:
        return answer

    found = await session.core.notes_on_code(session, opened.info, touched)
    warnings = list(dict.fromkeys(answer.warnings + found.warnings))
    if len(found.notes) > limit:
        warnings.append(f"only {limit} of {len(found.notes):,} notes are listed")
    return replace(answer, notes=found.notes[:limit], warnings=warnings)


def _named(request: ImpactRequest, changes: list[Change]) -> set[Symbol]:
    """What was asked about as a whole, without its members. Lines stand for what they declare."""
    if request.symbol is None:
        return set()
    symbols = {change.symbol for change in changes}
    _, first, _ = split_target(request.symbol.strip())
    if first is not None:
        symbols = {one for one in symbols if one.number >= 0 and one.definition.start_line >= first}
    return {symbol for symbol in symbols if symbol.number < 0 or symbol.parent not in symbols}


def _in_version(comparison: Comparison, symbol: Symbol, side: Side) -> SymbolInVersion:
    graph, opened = (
        (comparison.old, comparison.opened[0]) if side == "old" else (comparison.new, comparison.opened[-1])
    )
    reader = graph.files.reader
    is_indexed = not (isinstance(reader, Overlay) and reader.replaces(symbol.file.path))
    return SymbolInVersion(
        **vars(describe_symbol(opened.repo.name, symbol)),
        side=side,
        snapshot_id=opened.info.snapshot_id if is_indexed else None,
    )


def _change(comparison: Comparison, change: Change) -> ChangedSymbol:
    side: Side = "old" if change.status == "deleted" else "new"
    return ChangedSymbol(**vars(_in_version(comparison, change.symbol, side)), status=change.status)


def _other_file(comparison: Comparison, path: str, status: Status) -> ChangedSymbol:
    """One with no symbols to compare, such as a lock file or an image."""
    side: Side = "old" if status == "deleted" else "new"
    opened = comparison.opened[0 if side == "old" else -1]
    is_there = path in opened.view.files or path in opened.view.unread
    snapshot_id = opened.info.snapshot_id if is_there else None
    return ChangedSymbol(opened.repo.name, path, "file", path, 1, 1, "", side, snapshot_id, status)


def _user(comparison: Comparison, user: User, side: Side) -> AffectedSymbol:
    return AffectedSymbol(
        **vars(_in_version(comparison, user.symbol, side)),
        distance=user.distance,
        via=user.edge.target.definition.qualified,
        edge=user.edge.kind,
        line=user.edge.line,
        other_lines=user.other_lines,
        confidence="resolved" if user.is_sure else "possible",
    )


def _test(comparison: Comparison, test: RankedTest) -> AffectedTest:
    return AffectedTest(
        **vars(_in_version(comparison, test.symbol, "new")),
        score=round(test.score, 3),
        distance=test.reach.distance if test.reach else None,
        reasons=test.reasons,
    )


def _terms(text: str) -> set[int]:
    return set(np.frombuffer(b"".join(packed_terms(text.encode())), "<u4").tolist())
