"""One hop in the code graph, and the definition that a name means."""

from itertools import zip_longest
from typing import Literal

from codewell.errors import InvalidInput
from codewell.graph.edges import Edge
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.model.code import split_lines
from codewell.model.graph import (
    MAX_SYMBOL_CHARS,
    DefinitionAnswer,
    DefinitionRequest,
    EdgeInfo,
    GraphAnswer,
    GraphRequest,
    Link,
    SymbolInfo,
)
from codewell.model.wording import counted
from codewell.service.code.places import Place, find_file, find_target
from codewell.service.core import Session
from codewell.service.repos.snapshots import Opened, open_snapshots

MAX_LIMIT = 1000
MAX_TEXT_CHARS = 160
MAX_LINKS = 20_000
MAX_LINK_COLUMN = 20_000  # in bytes

Directed = tuple[Literal["in", "out"], Edge]


async def traverse(session: Session, request: GraphRequest) -> GraphAnswer:
    name = checked_symbol(request.symbol)
    check_limit(request.limit)
    if request.offset < 0:
        raise InvalidInput("offset must be 0 or more")
    opening = await open_snapshots(session, request.repo, request.ref)
    place = await find_target(opening.opened, name)
    opened, graphs = place.opened, session.core.graphs()
    graph = await graphs.of(opened.view)

    symbol, sides, notes = await graphs.run(opened.view, lambda: _hop(graph, place, request))
    total, end = sum(map(len, sides)), request.offset + request.limit
    # The two directions take turns, so that a page shows some of each.
    turns = [entry for pair in zip_longest(*(side[:end] for side in sides)) for entry in pair if entry]
    page = sorted(turns[request.offset : end], key=lambda entry: entry[0])
    notes += [f"{place.file.path}: {place.file.note}"] if place.file.note else []
    if total > end:
        notes.append(f"{total - end:,} more edges follow; ask for them with offset {end}")
    elif total and not page:
        notes.append(f"this page is past the last of {counted(total, 'edge')}; start again with offset 0")
    elif request.kind and not page:
        notes.append(f"no edge is of the kind {request.kind}; ask without that filter for the others")
    described, edges = describe_symbol(opened.repo.name, symbol), await _described(opened, page)
    return GraphAnswer(described, edges, total, [opened.info], opening.warnings + notes, request.kind)


def _hop(graph: Graph, place: Place, request: GraphRequest) -> tuple[Symbol, list[list[Directed]], list[str]]:
    symbol = symbol_of(graph, place)
    sides: list[list[Directed]] = []
    notes: list[str] = []
    for direction in ("in", "out"):
        if request.direction not in (direction, "both"):
            continue
        if direction == "in" and request.kind == "contains":
            edges = [graph.container(symbol)] if symbol.number >= 0 else []
        else:
            hop = graph.hop(symbol, direction)
            edges = hop.edges
            notes += hop.notes
        sides.append([(direction, edge) for edge in edges if request.kind in (None, edge.kind)])
    return symbol, sides, notes


async def _described(opened: Opened, page: list[Directed]) -> list[EdgeInfo]:
    files = list({edge.file.path: opened.view.files[edge.file.path] for _, edge in page}.values())
    texts = {
        file.path: text for file, text in zip(files, await opened.view.contents.texts(files), strict=True)
    }
    return [
        EdgeInfo(
            direction=direction,
            kind=edge.kind,
            confidence="possible" if edge.doubt else "resolved",
            file_path=edge.file.path,
            line=edge.line,
            text=_line(edge, texts[edge.file.path]),
            other=describe_symbol(opened.repo.name, edge.source if direction == "in" else edge.target),
            reason=edge.doubt,
        )
        for direction, edge in page
    ]


def _line(edge: Edge, text: bytes) -> str:
    if edge.kind == "contains":
        return edge.target.definition.signature
    if edge.file.facts.line_lengths:
        return text[edge.file.bytes_of(edge.line)].decode().strip()[:MAX_TEXT_CHARS]
    return split_lines(text.decode())[edge.line - 1].strip()[:MAX_TEXT_CHARS]


async def definition(session: Session, request: DefinitionRequest) -> DefinitionAnswer:
    """Where the name written at `path:line` is defined."""
    name = checked_symbol(request.name)
    opening = await open_snapshots(session, request.repo, request.ref)
    place = find_file(opening.opened, request.path)
    opened, graphs = place.opened, session.core.graphs()
    graph = await graphs.of(opened.view)
    if request.line < 1:
        raise InvalidInput(f"there is no line {request.line}; lines count from 1")
    edges = await graphs.run(
        opened.view, lambda: graph.definitions_at(graph.files[place.file.path], request.line, name)
    )
    sure = [edge for edge in edges if not edge.doubt]
    found = [
        describe_symbol(opened.repo.name, symbol)
        for symbol in dict.fromkeys(edge.target for edge in sure or edges)
    ]
    return DefinitionAnswer(
        found, "resolved" if sure or not edges else "possible", [opened.info], opening.warnings
    )


async def file_links(session: Session, repo: str | None, ref: str | None, path: str) -> list[Link]:
    """Every name in a file that leads to a definition, each with its likeliest one."""
    place = find_file((await open_snapshots(session, repo, ref)).opened, path, plain=True)
    opened, graphs = place.opened, session.core.graphs()
    if place.file.path not in opened.view.files:
        return []
    graph = await graphs.of(opened.view)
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
                target = describe_symbol(opened.repo.name, edge.target)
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
    file = graph.files[place.file.path]
    return Symbol(file, file.definitions.index(place.definition) if place.definition else -1)


def describe_symbol(repo: str, symbol: Symbol) -> SymbolInfo:
    found = symbol.definition
    return SymbolInfo(
        repo, found.qualified, found.kind, symbol.file.path, found.start_line, found.end_line, found.signature
    )
