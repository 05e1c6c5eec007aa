"""From changed symbols to their users."""

import heapq
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from codewell.graph.changes import Change
from codewell.graph.edges import Edge
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.graph.suite import has_test_name
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS

MAX_FOLLOWED = 300  # symbols whose users are looked up, beyond the changed ones
MAX_CHANGES = 500
MAX_LIMITS_TOLD = 3


class Reach(NamedTuple):
    """How a symbol depends on a change."""

    symbol: Symbol
    distance: int
    edge: Edge | None  # the first step from it toward the change
    strength: float  # 1 for the change; less for each step, and for doubt
    is_sure: bool


class User(NamedTuple):
    symbol: Symbol
    distance: int
    edge: Edge  # the use that says most
    is_sure: bool
    other_lines: list[int]  # of its other uses at that distance


@dataclass
class Impact:
    users: list[User] = field(default_factory=list)
    reached: dict[Symbol, Reach] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def trace(
    graph: Graph,
    changes: Sequence[Change],
    depth: int,
    is_test_path: Callable[[str], bool],
    *,
    named: Collection[Symbol] = (),
) -> Impact:
    """Follows users outward: up to `depth` steps, the nearest and then the strongest first.

    An import breaks only when a name goes. It counts for what is deleted, and for what is `named`, since
    anything may be about to happen to that.
    """
    impact, order = Impact(), count()
    starts = [c.symbol for c in changes if _has_users(c.symbol) or c.status != "changed" or c.symbol in named]
    may_go = {*named, *(change.symbol for change in changes if change.status == "deleted")}
    queue = [(0, 0.0, next(order), Reach(symbol, 0, None, 1.0, True)) for symbol in starts[:MAX_CHANGES]]
    allowance = len(queue) + MAX_FOLLOWED
    uses: dict[Symbol, list[User]] = {}
    limits: list[str] = []
    while queue:
        reach = heapq.heappop(queue)[-1]
        if reach.symbol in impact.reached:
            continue
        impact.reached[symbol := reach.symbol] = reach
        is_test = is_test_path(symbol.file.path) and has_test_name(symbol)
        is_dead_end = reach.distance and (
            not _has_users(symbol) or symbol.definition.kind == "test" or is_test
        )
        if is_dead_end or reach.distance >= depth:
            continue
        if (allowance := allowance - 1) < 0:
            continue
        limits += graph.hop(symbol, "in").limits
        for step in _steps(graph, reach, follows_imports=symbol in may_go):
            heapq.heappush(queue, (step.distance, -step.strength, next(order), step))
            if step.edge and step.edge.kind != "contains":
                use = User(step.symbol, step.distance, step.edge, step.is_sure, [])
                uses.setdefault(step.symbol, []).append(use)

    def rank(user: User) -> tuple[int, bool, bool, bool]:
        return user.distance, not user.is_sure, user.edge.kind == "imports", user.edge.target not in named

    users = [_as_one(sorted(own, key=rank)) for user, own in uses.items() if impact.reached[user].distance]
    impact.users = sorted(users, key=lambda u: (rank(u), is_test_path(u.symbol.file.path), u.symbol.order))
    if allowance < 0:
        impact.notes.append(f"only the users of the nearest {MAX_FOLLOWED} symbols were followed")
    if len(starts) > MAX_CHANGES:
        impact.notes.append(f"only the first {MAX_CHANGES} of {len(starts):,} symbols were followed")
    limits = list(dict.fromkeys(limits))
    impact.notes += limits[:MAX_LIMITS_TOLD]
    if len(limits) > MAX_LIMITS_TOLD:
        impact.notes.append(f"{len(limits) - MAX_LIMITS_TOLD:,} more such limits were met")
    return impact


def _has_users(symbol: Symbol) -> bool:
    """A file's loose lines have none, unless the file is a component."""
    return symbol.number >= 0 or symbol.file.language.is_component


def _as_one(uses: list[User]) -> User:
    first = uses[0]
    lines = {use.edge.line for use in uses if use.distance == first.distance} - {first.edge.line}
    return first._replace(other_lines=sorted(lines))


def _steps(graph: Graph, reach: Reach, follows_imports: bool) -> Iterator[Reach]:
    symbol = reach.symbol
    edges = [edge for edge in graph.hop(symbol, "in").edges if edge.kind != "imports" or follows_imports]
    if reach.distance and symbol.file.is_deep:
        edges = [edge for edge in edges if not edge.is_guess]
    spread = 1 + math.log(len({edge.source for edge in edges}) or 1) / 4  # a hub says little of each user
    for edge in edges:
        strength = reach.strength * (0.3 if edge.is_guess else 0.6 if edge.doubt else 0.8) / spread
        yield Reach(edge.source, reach.distance + 1, edge, strength, reach.is_sure and not edge.doubt)
    # What is never named, such as an operator or a callback, runs when its class or function does.
    holder = graph.hierarchy.holder(symbol) if symbol.number >= 0 else symbol
    is_nested = holder.definition.kind in CALLABLE_KINDS
    is_unnamed_member = holder.definition.kind in TYPE_KINDS and all(edge.is_guess for edge in edges)
    if holder.number >= 0 and (is_nested or is_unnamed_member):
        inside = Edge("contains", holder, symbol, symbol.definition.start_line)
        strength = reach.strength * (0.9 if is_nested else 0.5)
        yield Reach(holder, reach.distance + 1, inside, strength, reach.is_sure and is_nested)
