"""One hop in the code graph, the chains between two symbols, and the definition that a name means."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Literal, get_args

from codewell.errors import InvalidInput, NotFound
from codewell.graph.chains import Chains, chains
from codewell.graph.edges import Edge, Hop
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.model.code import split_lines
from codewell.model.graph import (
    MAX_LIMIT,
    MAX_SYMBOL_CHARS,
    MAX_TEXT_CHARS,
    DefinitionAnswer,
    DefinitionRequest,
    EdgeInfo,
    EdgeKind,
    GraphAnswer,
    GraphRequest,
    Link,
    SymbolInfo,
)
from codewell.model.wording import counted
from codewell.service.code.places import Place, find_file, find_target
from codewell.service.core import Session
from codewell.service.graph import team_edges
from codewell.service.graph.neighbourhood import Neighbourhood, graph_in, neighbourhood
from codewell.service.repos.snapshots import Opened, open_snapshots

MAX_CHAINS = 5
MAX_LINKS = 20_000
MAX_LINK_COLUMN = 20_000  # in bytes

Way = Literal["in", "out"]
Directed = tuple[Way, Edge | EdgeInfo]


async def traverse(session: Session, request: GraphRequest) -> GraphAnswer:
    name = checked_symbol(request.symbol)
    check_limit(request.limit)
    if request.offset < 0:
        raise InvalidInput("offset must be 0 or more")
    opening = await open_snapshots(session, request.repo, request.ref)
    try:
        place = await _here_or_provided(session, opening.opened, name)
    except NotFound as error:
        if not session.team:
            raise
        return await team_edges.of_a_library(session.team, opening.opened[0], request, error)
    wants_users = request.scope == "all" and (request.direction != "out" or bool(request.to))
    around = await neighbourhood(session, place.opened, with_dependents=wants_users)
    graph = await graph_in(session, around)
    answer = await (_chains if request.to else _one_hop)(session, around, graph, place, request)
    shown = [edge for edges in (answer.edges, *answer.paths) for edge in edges]
    repos = [repo for edge in shown for repo in (edge.repo, edge.other.repo) if repo in around.opened]
    warnings = opening.warnings + answer.warnings + around.warnings + around.other_versions(repos)
    if place.opened.repo.id not in {one.repo.id for one in opening.opened}:
        asked, library = opening.opened[0].repo.name, place.opened.repo.name
        warnings.insert(0, f"{asked} has no {name}, so this answer is about {library}, which it uses")
    warnings += [f"{place.file.path}: {place.file.note}"] if place.file.note else []
    snapshots = around.snapshots_of(repos) + answer.snapshots
    return replace(answer, snapshots=snapshots, warnings=list(dict.fromkeys(warnings)))


async def _here_or_provided(session: Session, opened: list[Opened], target: str) -> Place:
    """A name that the repository does not have may be that of a library which it uses."""
    try:
        return await find_target(opened, target, any_part=True)
    except NotFound as error:
        if len(opened) > 1:
            raise
        _, *providers = (await neighbourhood(session, opened[0], with_dependents=False)).opened.values()
        return await _failing_with(error, providers, target)


async def _failing_with(error: NotFound, elsewhere: list[Opened], target: str) -> Place:
    with suppress(NotFound):
        return await find_target(elsewhere, target, any_part=True)
    raise error


async def _one_hop(
    session: Session, around: Neighbourhood, graph: Graph, place: Place, request: GraphRequest
) -> GraphAnswer:
    def hops() -> tuple[Symbol, dict[Way, Hop]]:
        symbol = symbol_of(graph, place)
        ways = [way for way in get_args(Way) if request.direction in (way, "both")]
        return symbol, {way: _hop(graph, symbol, way, request) for way in ways}

    symbol, by_way = await session.core.graphs().run(place.opened.view, hops)
    described = describe_symbol(symbol)
    theirs = GraphAnswer(described, [], 0, [], [])
    if session.team and request.kind != "contains":
        theirs = await team_edges.elsewhere(session.team, place.opened, described, request)
        by_way = {way: team_edges.settled(hop, way, theirs.edges) for way, hop in by_way.items()}
    sides = [_side(way, hop, theirs.edges, request.kind) for way, hop in by_way.items()]
    total, end = sum(map(len, sides)), request.offset + request.limit
    # The two directions take turns, so that a page shows some of each.
    turns = [entry for pair in zip_longest(*(side[:end] for side in sides)) for entry in pair if entry]
    page = sorted(turns[request.offset : end], key=lambda entry: entry[0])
    notes = [note for hop in by_way.values() for note in hop.notes] + theirs.warnings
    if total > end:
        notes.append(f"{total - end:,} more edges follow; ask for them with offset {end}")
    elif total and not page:
        notes.append(f"this page is past the last of {counted(total, 'edge')}; start again with offset 0")
    elif request.kind and not page and not request.only_others:
        notes.append(f"no edge is of the kind {request.kind}; ask without that filter for the others")
    looked_in = [
        symbol.file.repo,
        *(repo for hop in by_way.values() for repo in hop.looked_in),
        *theirs.looked_in,
    ]
    return GraphAnswer(
        symbol=described,
        edges=await _described(around, page, cuts_outgoing=not request.only_others),
        total=total,
        snapshots=theirs.snapshots,
        warnings=notes,
        kind=request.kind,
        looked_in=list(dict.fromkeys(looked_in)),
        unresolved=sum(hop.unresolved for hop in by_way.values()) + theirs.unresolved,
    )


def _side(way: Way, hop: Hop, theirs: list[EdgeInfo], kind: EdgeKind | None) -> list[Directed]:
    """With a team server's edges: the resolved of both, and then the possible."""
    ours = [edge for edge in hop.edges if kind in (None, edge.kind)]
    edges: list[Edge | EdgeInfo] = [*ours, *(edge for edge in theirs if edge.direction == way)]
    edges.sort(key=lambda edge: bool(edge.doubt if isinstance(edge, Edge) else edge.reason))
    return [(way, edge) for edge in edges]


def _hop(graph: Graph, symbol: Symbol, way: Way, request: GraphRequest) -> Hop:
    if way == "in" and request.kind == "contains":
        hop = Hop([graph.container(symbol)] if symbol.number >= 0 else [], [], [])
    else:
        hop = graph.hop(symbol, way)
    return hop.beyond(symbol.file.repo) if request.only_others else hop


async def _chains(
    session: Session, around: Neighbourhood, graph: Graph, place: Place, request: GraphRequest
) -> GraphAnswer:
    wanted = checked_symbol(request.to or "")
    try:
        goal = await find_target([place.opened], wanted, any_part=True)
    except NotFound as error:
        goal = await _failing_with(error, list(around.opened.values())[1:], wanted)

    def search() -> tuple[Symbol, Symbol, Chains]:
        start, end = symbol_of(graph, place), symbol_of(graph, goal)
        if start == end:
            raise InvalidInput(f"both ends are {start.definition.qualified}; name two symbols")
        return start, end, chains(graph, start, end, min(request.limit, MAX_CHAINS))

    start, end, found = await session.core.graphs().run(place.opened.view, search)
    return GraphAnswer(
        symbol=describe_symbol(start),
        edges=[],
        total=0,
        snapshots=[],
        warnings=found.limits,
        looked_in=found.repos,
        unresolved=found.unresolved,
        to=describe_symbol(end),
        paths=[await _described(around, [("out", edge) for edge in chain]) for chain in found.found],
    )


async def _described(
    around: Neighbourhood, page: Sequence[Directed], *, cuts_outgoing: bool = True
) -> list[EdgeInfo]:
    files = list(dict.fromkeys(edge.file for _, edge in page if isinstance(edge, Edge)))
    stored = [around.opened[file.repo].view.files[file.path] for file in files]
    texts = dict(zip(files, await around.own.view.contents.texts(stored), strict=True))

    def describe(way: Way, edge: Edge) -> EdgeInfo:
        other = edge.source if way == "in" else edge.target
        line = _line(edge, texts[edge.file])
        is_cut = edge.kind != "contains" and (way == "in" or cuts_outgoing)
        return EdgeInfo(
            direction=way,
            kind=edge.kind,
            confidence="possible" if edge.doubt else "resolved",
            file_path=edge.file.path,
            line=edge.line,
            text=line[:MAX_TEXT_CHARS] if is_cut else line,
            other=describe_symbol(other),
            reason=edge.doubt,
            repo=edge.file.repo,
        )

    return [describe(way, edge) if isinstance(edge, Edge) else edge for way, edge in page]


def _line(edge: Edge, text: bytes) -> str:
    if edge.kind == "contains":
        return edge.target.definition.signature
    if edge.file.facts.line_lengths:
        return text[edge.file.bytes_of(edge.line)].decode().strip()
    return split_lines(text.decode())[edge.line - 1].strip()


async def definition(session: Session, request: DefinitionRequest) -> DefinitionAnswer:
    """Where the name written at `path:line` is defined."""
    name = checked_symbol(request.name)
    opening = await open_snapshots(session, request.repo, request.ref)
    place = find_file(opening.opened, request.path)
    opened, graphs = place.opened, session.core.graphs()
    around = await neighbourhood(session, opened, with_dependents=False)
    graph = await graph_in(session, around)
    if request.line < 1:
        raise InvalidInput(f"there is no line {request.line}; lines count from 1")
    edges = await graphs.run(
        opened.view, lambda: graph.definitions_at(graph.files[place.file.path], request.line, name)
    )
    sure = [edge for edge in edges if not edge.doubt]
    found = [describe_symbol(symbol) for symbol in dict.fromkeys(edge.target for edge in sure or edges)]
    repos = [symbol.repo for symbol in found]
    warnings = opening.warnings + around.other_versions(repos) + ([] if sure else around.warnings)
    return DefinitionAnswer(
        found, "resolved" if sure or not edges else "possible", around.snapshots_of(repos), warnings
    )


async def file_links(session: Session, repo: str | None, ref: str | None, path: str) -> list[Link]:
    """Every name in a file that leads to a definition, each with its likeliest one."""
    place = find_file((await open_snapshots(session, repo, ref)).opened, path, plain=True)
    opened, graphs = place.opened, session.core.graphs()
    if place.file.path not in opened.view.files:
        return []
    graph = await graph_in(session, await neighbourhood(session, opened, with_dependents=False))
    [text] = await opened.view.contents.texts([place.file])

    def links() -> list[Link]:
        file, found = graph.files[place.file.path], []
        for index, site in sorted(file.sites[:MAX_LINKS], key=lambda entry: entry[1].at):
            start = text.find(site.name.encode(), site.at, site.at + len(site.name.encode()) + 1)
            if start >= 0 and (edges := graph.edges_at(file, index, site)):
                edge = edges[0]
                if start - (line_start := file.bytes_of(edge.line).start) > MAX_LINK_COLUMN:
                    continue
                column = len(text[line_start:start].decode(errors="replace"))
                target = describe_symbol(edge.target)
                found.append(
                    Link(
                        edge.line,
                        column,
                        site.name,
                        edge.kind,
                        "possible" if edge.doubt else "resolved",
                        target,
                    )
                )
        return found

    return await graphs.run(opened.view, links)


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(f"limit must be from 1 to {MAX_LIMIT:,}")


def checked_symbol(symbol: str) -> str:
    if not symbol.strip() or len(symbol) > MAX_SYMBOL_CHARS:
        raise InvalidInput(
            f"give a symbol of at most {MAX_SYMBOL_CHARS:,} characters: a name, path:line or a file's path"
        )
    return symbol.strip()


def symbol_of(graph: Graph, place: Place) -> Symbol:
    file = graph.files_of(place.opened.repo.name)[place.file.path]
    if (found := place.definition) is None:
        return Symbol(file, -1)
    if found in file.definitions:
        return Symbol(file, file.definitions.index(found))
    if file.facts.definitions is None:
        # A route's handler that has no name stands for what it is written in.
        return Symbol(file, found.parent)
    # An older analyser found it, and may have seen its lines or its signature otherwise.
    namesakes = file.named.get(found.name) or [file.symbol_at(found.start_line)]
    return min(namesakes, key=lambda one: abs(one.definition.start_line - found.start_line))


def describe_symbol(symbol: Symbol) -> SymbolInfo:
    file, found = symbol.file, symbol.definition
    return SymbolInfo(
        file.repo, found.qualified, found.kind, file.path, found.start_line, found.end_line, found.signature
    )
