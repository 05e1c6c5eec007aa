"""What a change breaks and touches: its findings, its symbols, their users, and the tests to run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from codewell.errors import InvalidInput
from codewell.graph.changes import Change, Status
from codewell.graph.edges import Hop
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.graph.impact import Impact, User, trace
from codewell.graph.ranking import RankedTest
from codewell.graph.review.syntax import ReadSyntax
from codewell.languages.table import LANGUAGES, language_of_path
from codewell.model.impact import (
    AffectedSymbol,
    AffectedTest,
    ChangedSymbol,
    ImpactAnswer,
    ImpactRequest,
    Side,
    SymbolInVersion,
    worst_first,
)
from codewell.model.index import Commit
from codewell.model.wording import listed
from codewell.service.code.places import split_target
from codewell.service.core import Session
from codewell.service.graph.comparison import Comparison, compare
from codewell.service.graph.edges import check_limit, describe_symbol
from codewell.service.graph.findings import findings_of, outdated_notes, syntax_reader
from codewell.service.graph.team_impact import with_team
from codewell.service.graph.tests import rank, select

MAX_DEPTH = 5

Ranking = tuple[list[RankedTest], list[str]]  # with the limits that were met
_LAST_RANKED: WeakKeyDictionary[Graph, tuple[list[Change], Ranking]] = WeakKeyDictionary()


async def impact(session: Session, request: ImpactRequest) -> ImpactAnswer:
    if not 1 <= request.depth <= MAX_DEPTH:
        raise InvalidInput(f"depth must be from 1 to {MAX_DEPTH}")
    check_limit(request.limit)
    comparison = await compare(session, request)
    opened = comparison.opened[-1]
    commits, read_syntax = await opened.view.commits(), syntax_reader(session.core.indexer.pool)
    analyse = partial(_analyse, comparison, request, commits, read_syntax)
    answer = await session.core.graphs().run(opened.view, analyse)
    if request.notes:
        answer = await _with_notes(session, request, answer)
    if session.team:
        answer = await with_team(session, request, comparison, answer)
    return _within(answer, request.limit)


def _analyse(
    comparison: Comparison, request: ImpactRequest, commits: Sequence[Commit], read_syntax: ReadSyntax
) -> ImpactAnswer:
    """With every list whole. It runs in the graph's thread."""
    own, around = comparison.opened[-1].repo.name, comparison.around
    is_test_path = LANGUAGES.is_test_path
    changes = sorted(
        comparison.changes(),
        key=lambda change: (change.symbol.number < 0, is_test_path(change.symbol.file.path)),
    )
    findings, limits = findings_of(comparison, changes, read_syntax, request)

    deleted = [change for change in changes if change.status == "deleted"]
    kept = [change for change in changes if change.status != "deleted"]
    former = trace(comparison.old, deleted, request.depth, is_test_path)
    current = trace(comparison.new, kept, request.depth, is_test_path, named=_named(request, changes))
    users = [_user(comparison, user, "old") for user in former.users]
    users += [_user(comparison, user, "new") for user in current.users]
    users = [user for user in users if user.repo != own or not request.only_others]

    is_ranked = changes and not request.only_others
    tests, test_notes = _ranking(comparison, changes, commits) if is_ranked else ([], [])

    described = [_change(comparison, change) for change in changes]
    described += [_other_file(comparison, path, status) for path, status in comparison.other_files.items()]
    hops = _first_hops(comparison.old, former) + _first_hops(comparison.new, current)
    hops = [hop.beyond(own) for hop in hops] if request.only_others else hops
    shown = [one.repo for one in users] + [use.repo for finding in findings for use in finding.uses]
    looked_in = list(dict.fromkeys([own, *(repo for hop in hops for repo in hop.looked_in), *shown]))
    warnings = comparison.warnings + comparison.gaps + around.warnings + around.other_versions(shown)
    return ImpactAnswer(
        changes=described,
        users=users,
        tests=[_test(comparison, test) for test in tests[: request.limit]],
        total_changes=len(described),
        total_users=len(users),
        total_tests=len(tests),
        snapshots=[one.info for one in comparison.opened],
        warnings=warnings
        + _not_followed(comparison, changes)
        + limits
        + former.notes
        + current.notes
        + test_notes,
        findings=findings,
        other_snapshots=around.snapshots_of(looked_in)[1:],
        looked_in=looked_in,
        selection=select(comparison, changes, request.tests) if request.tests else None,
        unresolved=sum(hop.unresolved for hop in hops),
    )


def _not_followed(comparison: Comparison, changes: list[Change]) -> list[str]:
    """No findings and no tests say nothing about configuration, a lock file or data."""
    unparsed = [one.symbol.file.path for one in changes if not one.symbol.file.language.grammar]
    paths = [path for path in dict.fromkeys([*unparsed, *comparison.other_files]) if not _is_document(path)]
    if not paths:
        return []
    return [f"what {listed(paths, 3)} may affect was not followed, as it is not code; run the whole suite"]


def _is_document(path: str) -> bool:
    is_prose = LANGUAGES[language_of_path(path) or ""].content in ("documentation", "prose")
    return is_prose and not path.endswith(".txt")  # which may list requirements


def _ranking(comparison: Comparison, changes: list[Change], commits: Sequence[Commit]) -> Ranking:
    """A tool asks again with a lower limit until its reply fits, and the page with a higher one."""
    last = _LAST_RANKED.get(comparison.new)
    if last is None or last[0] != changes:
        last = _LAST_RANKED[comparison.new] = changes, rank(comparison, changes, commits)
    return last[1]


def _first_hops(graph: Graph, traced: Impact) -> list[Hop]:
    return [graph.hop(symbol, "in") for symbol, reach in traced.reached.items() if not reach.distance]


async def _with_notes(session: Session, request: ImpactRequest, answer: ImpactAnswer) -> ImpactAnswer:
    if session.core.notes_on_code is None:
        return answer
    touched: dict[str, list[str]] = {}  # the changed symbols' names, by path
    for change in answer.changes:
        touched.setdefault(change.file_path, []).append(change.name)
    new = answer.snapshots[-1]
    found = await session.core.notes_on_code(session, new, touched)
    outdated = [] if request.symbol else outdated_notes(found.notes, new, touched)
    warnings = answer.warnings + found.warnings
    return replace(answer, notes=found.notes, findings=answer.findings + outdated, warnings=warnings)


def _within(answer: ImpactAnswer, limit: int) -> ImpactAnswer:
    """Sorts the lists, counts them and cuts them."""
    findings = worst_first(answer.findings)
    users = sorted(answer.users, key=lambda user: (user.distance, user.confidence == "possible"))
    counts = {
        "findings": len(findings),
        "changed symbols": answer.total_changes,
        "users": answer.total_users,
        "tests": answer.total_tests,
        "notes": len(answer.notes),
    }
    cuts = [f"only {limit} of {total:,} {what} are listed" for what, total in counts.items() if total > limit]
    return replace(
        answer,
        findings=[replace(one, uses=one.uses[:limit]) for one in findings[:limit]],
        changes=answer.changes[:limit],
        users=users[:limit],
        notes=answer.notes[:limit],
        total_findings=dict(Counter(finding.level for finding in findings)),
        warnings=list(dict.fromkeys(answer.warnings + cuts)),
    )


def _named(request: ImpactRequest, changes: list[Change]) -> set[Symbol]:
    """What was asked about as a whole, without its members. Lines stand for what they declare."""
    if request.symbol is None or not request.with_imports:
        return set()
    symbols = {change.symbol for change in changes}
    _, first, _ = split_target(request.symbol.strip())
    if first is not None:
        symbols = {one for one in symbols if one.number >= 0 and one.definition.start_line >= first}
    return {symbol for symbol in symbols if symbol.number < 0 or symbol.parent not in symbols}


def _in_version(comparison: Comparison, symbol: Symbol, side: Side) -> SymbolInVersion:
    described = describe_symbol(symbol)
    return SymbolInVersion(
        **vars(described), side=side, snapshot_id=comparison.snapshot_of(symbol.file, side)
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
    if user.symbol.file.repo != comparison.opened[-1].repo.name:
        side = "new"  # the change leaves another repository's lines where they are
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
