"""The shortest chains of calls from one symbol to another."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from codewell.graph.edges import DISPATCH, ONE_OF_SEVERAL, PASSED, Edge
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS

MAX_CALLS = 20  # in one chain
MAX_FOLLOWED = 3000  # symbols


class Chains(NamedTuple):
    found: list[list[Edge]]
    limits: list[str]
    unresolved: int  # calls on the way with no known target
    repos: list[str]  # whose code was followed


def chains(graph: Graph, start: Symbol, end: Symbol, count: int) -> Chains:
    """Those of resolved calls. If there are none, those that also take possible steps."""
    sure = _search(graph, start, end, count, takes_possible=False)
    return sure if sure.found else _search(graph, start, end, count, takes_possible=True)


def _search(graph: Graph, start: Symbol, end: Symbol, count: int, *, takes_possible: bool) -> Chains:
    ways_in: dict[Symbol, dict[Symbol, Edge]] = {start: {}}  # each from a symbol one step nearer the start
    level, reached, followed, limits = [start], list[Symbol](), list[Symbol](), list[str]()
    for _ in range(MAX_CALLS):
        if len(followed) + len(level) > MAX_FOLLOWED:
            limits.append(f"only the calls of the nearest {MAX_FOLLOWED:,} symbols were followed")
            level = level[: MAX_FOLLOWED - len(followed)]
        further: dict[Symbol, dict[Symbol, Edge]] = {}
        for symbol in level:
            for edge in _steps(graph, symbol):
                if edge.target not in ways_in and (takes_possible or not edge.doubt):
                    further.setdefault(edge.target, {}).setdefault(symbol, edge)
        followed += level
        ways_in |= further
        reached = [end] if end in further else [one for one in further if _is_part_of(graph, one, end)]
        level = [one for one in further if one.definition.kind not in TYPE_KINDS]  # building runs no method
        if reached or not level or limits:
            break
    else:
        limits.append(f"only chains of at most {MAX_CALLS} calls were looked for")

    def leading_to(symbol: Symbol) -> Iterator[list[Edge]]:
        if symbol == start:
            yield []
        for caller, edge in ways_in[symbol].items():
            yield from ([*chain, edge] for chain in leading_to(caller))

    found = list(islice((chain for symbol in reached for chain in leading_to(symbol)), count + 1))
    if len(found) > count:
        limits.append(f"there are more chains of this length than the {count} listed")
    unresolved = sum(graph.hop(symbol, "out").unresolved for symbol in followed)
    return Chains(found[:count], limits, unresolved, list(dict.fromkeys(one.file.repo for one in followed)))


def _is_part_of(graph: Graph, symbol: Symbol, whole: Symbol) -> bool:
    return whole.holds(symbol) or graph.hierarchy.holder(symbol) == whole


def _steps(graph: Graph, symbol: Symbol) -> Iterator[Edge]:
    """Where running the symbol may lead next. A match by name alone is no step."""
    for edge in graph.hop(symbol, "out").edges:
        target = edge.target
        if edge.is_guess:
            continue
        if edge.kind == "references" and target.definition.kind in CALLABLE_KINDS:
            yield edge._replace(doubt=edge.doubt or PASSED)
        if edge.kind != "calls":
            continue
        if target.definition.kind in TYPE_KINDS:
            run = graph.hierarchy.constructors_run(target, edge.source, edge.line) or []
            doubt = edge.doubt or (ONE_OF_SEVERAL if len(run) > 1 else None)
            yield from (edge._replace(target=constructor, doubt=doubt) for constructor in run)
        yield edge
        for override in graph.overrides_of(target):
            yield edge._replace(target=override, doubt=DISPATCH.format(target.definition.qualified))
