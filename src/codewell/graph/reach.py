"""The paths by which code may come to run a change, the strongest first."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.changes import Change
from codewell.graph.edges import Edge
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.graph.resolve.values import Entity, parts_of
from codewell.graph.routes.requests import REQUESTS
from codewell.graph.suite import has_test_name, is_test_code
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS

MAX_CHANGES = 500
MAX_FOLLOWED = 300  # symbols whose users are looked up, beyond the changed ones
ENOUGH_TESTS = 200  # a weaker path than theirs is not worth its hops

# What a step leaves of a path's strength.
_SURE, _POSSIBLE, _GUESSED = 0.8, 0.6, 0.3
_NESTED, _UNNAMED, _REGISTERED = 0.9, 0.5, 0.4


class Reach(NamedTuple):
    symbol: Symbol
    distance: int = 0
    strength: float = 1.0  # less for each step, and for doubt
    is_sure: bool = True
    request: str = ""  # the route that the path goes through
    needs: Symbol | None = None  # a method that `self` must have here, for the path to run


@dataclass
class Reached:
    best: dict[Symbol, Reach] = field(default_factory=dict)
    is_cut: bool = False


def reach(graph: Graph, changes: Sequence[Change]) -> Reached:
    found, order = Reached(is_cut=len(changes) > MAX_CHANGES), count()
    starts = [start for change in changes[:MAX_CHANGES] for start in _starts(graph, change)]
    queue = sorted((-start.strength, next(order), start) for start in starts)
    allowance, tests = len(queue) + MAX_FOLLOWED, 0
    while queue:
        step = heapq.heappop(queue)[-1]
        symbol = step.symbol
        if found.best.setdefault(symbol, step) is not step:
            continue
        if step.distance and _is_test(graph, symbol):
            tests += 1
            continue
        if step.distance and symbol.number < 0 and not symbol.file.language.is_component:
            continue
        if (allowance := allowance - 1) < 0 or (step.distance and tests >= ENOUGH_TESTS):
            found.is_cut = True
            continue
        for following in _steps(graph, step):
            if following.symbol.file.repo == graph.files.repo:
                heapq.heappush(queue, (-following.strength, next(order), following))
    return found


def _starts(graph: Graph, change: Change) -> list[Reach]:
    """A file's loose lines lead nowhere, unless they are those of a handler with no name."""
    start = Reach(symbol := change.symbol)
    if symbol.number >= 0 or symbol.file.language.is_component or change.status != "changed":
        return [start]
    if not graph.routes.handled_by(symbol):
        return []
    lines = graph.files.reader.texts([symbol.file.path])[symbol.file.path].split("\n")
    numbers = [number for number, line in enumerate(lines, 1) if line.rstrip() in change.lines]
    requests = (one for line in numbers for one in inline_requests(graph, symbol, line))
    return [_step(start, one.source, _SURE, False, one.doubt) for one in requests]


def _is_test(graph: Graph, symbol: Symbol) -> bool:
    return symbol.definition.kind == "test" or (is_test_code(graph.files, symbol) and has_test_name(symbol))


def _steps(graph: Graph, here: Reach) -> Iterator[Reach]:
    symbol = here.symbol
    # An override does not run what it replaces, unless it calls that, which is an edge of its own.
    unrun = ("inherits", "imports") if symbol.definition.kind in CALLABLE_KINDS else ("imports",)
    edges = [edge for edge in graph.hop(symbol, "in").edges if edge.kind not in unrun or symbol.number < 0]
    spread = 1 + math.log(len({edge.source for edge in edges}) or 1) / 4  # a hub says little of each user
    rivals = math.sqrt(_namesakes(graph, symbol)) if any(edge.doubt for edge in edges) else 1
    for edge in {edge.source: edge for edge in reversed(edges) if _can_run(graph, here, edge)}.values():
        request = (edge.doubt or "").partition(REQUESTS)[2]
        kept = _SURE if request or not edge.doubt else (_GUESSED if edge.is_guess else _POSSIBLE) / rivals
        step = _step(here, edge.source, kept / spread, not edge.doubt, request)
        yield step._replace(needs=_needed_after(graph, here, edge))
        yield from (
            _step(step, one.source, _SURE, False, one.doubt)
            for one in inline_requests(graph, edge.source, edge.line)
        )
        if edge.source.number < 0:
            yield from (_step(step, one, _REGISTERED) for one in _variables_at(graph, edge.source, edge.line))
    if symbol.number < 0:
        return
    # What is never named, such as an operator or a callback, runs when its class or function does.
    holder, is_named = graph.hierarchy.holder(symbol), any(not edge.is_guess for edge in edges)
    is_resolved = any(not edge.doubt and not is_test_code(graph.files, edge.source) for edge in edges)
    if holder.definition.kind in CALLABLE_KINDS:
        yield _step(here, holder, _NESTED, True)
    elif holder.definition.kind in TYPE_KINDS:
        if not is_resolved:
            yield _step(here, holder, _UNNAMED)
    elif not is_named:
        registries = _variables_at(graph, symbol, symbol.definition.start_line)  # `@registry.add`
        yield from (_step(here, one, _REGISTERED) for one in registries)


def _namesakes(graph: Graph, symbol: Symbol) -> int:
    """About how many definitions a doubtful use could mean."""
    name = symbol.definition.name
    return max(len(graph.files.reader.files_defining(name)), len(symbol.file.named.get(name, ())), 1)


def _step(here: Reach, to: Symbol, kept: float, is_sure: bool = False, request: str | None = "") -> Reach:
    route = (request or "").removeprefix(REQUESTS) or here.request
    return Reach(to, here.distance + 1, here.strength * kept, here.is_sure and is_sure, route)


def inline_requests(graph: Graph, around: Symbol, line: int) -> list[Edge]:
    """For a line of a route's handler that has no name: the requests of that route."""
    if around.number >= 0:
        return []  # the hop from the function around the handler has them
    routes = [route for route in graph.routes.handled_by(around) if route.holds(line)]
    return graph.requests.edges(routes, around)[0] if routes else []


def _variables_at(graph: Graph, around: Symbol, line: int) -> list[Symbol]:
    """A function that is named on a line with a variable is probably stored in it."""
    file = around.file
    meant = (graph.resolver.targets(file, index) for index, _ in file.sites_between(line, line))
    return [one for targets in meant for one in targets or () if one.definition.kind in VALUE_KINDS]


def _needed_after(graph: Graph, here: Reach, edge: Edge) -> Symbol | None:
    """`Base.run` comes to `Left.save` by `self.save()` only if it is run on a `Left`."""
    hierarchy = graph.hierarchy
    if not hierarchy.is_method(here.symbol) or not hierarchy.is_method(edge.source):
        return None
    needed, caller = here.needs or here.symbol, hierarchy.holder(edge.source)
    is_overriding = edge.source.definition.name == needed.definition.name
    is_on_itself = not is_overriding and _classes_called_on(graph, edge) == [caller]
    return needed if is_on_itself and caller in hierarchy.lineage(hierarchy.holder(needed)) else None


def _can_run(graph: Graph, here: Reach, edge: Edge) -> bool:
    if (needed := here.needs) is None or not (classes := _classes_called_on(graph, edge)):
        return True
    owner, name = graph.hierarchy.holder(needed), needed.definition.name

    def may_have_it(called: Symbol) -> bool:
        defining = (
            one
            for one in graph.hierarchy.lineage(called)
            if f"{one.definition.qualified}.{name}" in one.file.qualified
        )
        return called in graph.hierarchy.lineage(owner) or next(defining, None) == owner

    return any(map(may_have_it, classes))


def _classes_called_on(graph: Graph, edge: Edge) -> list[Symbol]:
    """None are given unless all are known."""
    file, found = edge.source.file, list[object]()
    for _, site in file.sites_named.get(edge.target.definition.name, ()) if file.is_deep else ():
        if file.line_at(site.at) != edge.line:
            continue
        of = file.expressions[site.of] if isinstance(site, ir.Member) else None
        if not isinstance(site, ir.Member) or (isinstance(of, ir.Derived) and of.step == ir.Step.SUPER):
            return [graph.hierarchy.holder(edge.source)]
        found += parts_of(graph.resolver.ask(partial(graph.resolver.evaluate, file, site.of)))
    classes = [one for one in found if isinstance(one, Entity) and one.scope.kind == ir.Kind.CLASS]
    return [Symbol(one.file, one.scope.definition) for one in classes] if len(classes) == len(found) else []
