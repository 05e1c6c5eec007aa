"""A checkout's edges to and from the repositories on the team's server. Only a symbol's name is sent."""

import asyncio
from dataclasses import replace
from itertools import count

from codewell.errors import CodewellError, NotFound
from codewell.graph.edges import Hop
from codewell.model.answers import SnapshotInfo
from codewell.model.graph import MAX_LIMIT, MAX_TEXT_CHARS, EdgeInfo, GraphAnswer, GraphRequest, SymbolInfo
from codewell.service.core import TeamServer
from codewell.service.repos.snapshots import Opened

_ROUTE = "GET /api/code/graph"


async def elsewhere(team: TeamServer, own: Opened, symbol: SymbolInfo, request: GraphRequest) -> GraphAnswer:
    """All the edges that the server knows between the symbol and other repositories."""
    nothing = GraphAnswer(symbol, [], 0, [], [])
    try:
        if not (twin := await asyncio.to_thread(team.name_of, own.repo.source)):
            return replace(nothing, warnings=[unknown_there(own)])
        asked = replace(request, symbol=address(symbol), repo=twin, ref=None, only_others=True)
        theirs = await asyncio.to_thread(_every_page, team, asked)
    except NotFound:
        why = f"the server's copy has no {symbol.name} in that file, so other repositories were not looked in"
        return replace(nothing, warnings=[why])
    except CodewellError as error:
        return replace(nothing, warnings=[f"other repositories were not looked in: {error}"])
    users = [edge for edge in theirs.edges if edge.direction == "in"]
    uses = await _still_written(own, symbol, [edge for edge in theirs.edges if edge.direction == "out"])
    caveat = "calls into other repositories are followed only on lines that the server has too"
    return replace(
        theirs,
        edges=users + uses,
        snapshots=[info for info in theirs.snapshots if info.repo != twin],
        warnings=theirs.warnings + ([] if request.direction == "in" else [caveat]),
        looked_in=[name for name in theirs.looked_in if name != twin],
    )


def settled(hop: Hop, way: str, theirs: list[EdgeInfo]) -> Hop:
    """Without the doubts of ours that the server's edges answer."""
    sure = [edge for edge in theirs if edge.direction == way and edge.confidence == "resolved"]
    if way == "in":
        return hop._replace(why_unused=None) if any(edge.kind != "imports" for edge in sure) else hop
    known = {(edge.line, edge.other.name.rpartition(".")[2]) for edge in sure}
    return hop._replace(
        edges=[e for e in hop.edges if not e.is_guess or (e.line, e.target.definition.name) not in known],
        unknown=[one for one in hop.unknown if (one.line, one.site.name) not in known],
    )


async def of_a_library(team: TeamServer, own: Opened, request: GraphRequest, lack: NotFound) -> GraphAnswer:
    """For a name that the checkout does not have. Raises `lack` unless another repository has it."""
    try:
        twin = await asyncio.to_thread(team.name_of, own.repo.source)
        asked = replace(request, repo=twin, ref=None)
        theirs = await asyncio.to_thread(team.ask, _ROUTE, asked, GraphAnswer) if twin else None
    except NotFound:
        theirs = None
    except CodewellError as error:
        raise NotFound(f"{lack}; as for the libraries that it uses: {error}", lack.details) from error
    if theirs is None or theirs.symbol.repo == twin:
        raise lack
    return replace(
        theirs, warnings=[*theirs.warnings, f"the uses in {twin} are the server's, without your edits"]
    )


def address(symbol: SymbolInfo) -> str:
    is_file = symbol.name == symbol.file_path
    return symbol.file_path if is_file else f"{symbol.file_path}:{symbol.name}@{symbol.start_line}"


def unknown_there(own: Opened) -> str:
    return f"no remote of {own.repo.name} is on the team's server, so its repositories were not looked in"


def _every_page(team: TeamServer, request: GraphRequest) -> GraphAnswer:
    edges: list[EdgeInfo] = []
    snapshots: dict[str, SnapshotInfo] = {}
    for offset in count(0, MAX_LIMIT):
        page = team.ask(_ROUTE, replace(request, limit=MAX_LIMIT, offset=offset), GraphAnswer)
        edges += page.edges
        snapshots |= {info.repo: info for info in page.snapshots}
        if offset + MAX_LIMIT >= page.total:
            break
    return replace(page, edges=edges, snapshots=list(snapshots.values()))


async def _still_written(own: Opened, symbol: SymbolInfo, uses: list[EdgeInfo]) -> list[EdgeInfo]:
    """At the lines that they have here."""
    [text] = await own.view.contents.texts([own.view.files[symbol.file_path]])
    lines = list(enumerate(text.decode().split("\n"), 1))[symbol.start_line - 1 : symbol.end_line]
    moved = (
        replace(edge, repo=symbol.repo, line=number, text=edge.text[:MAX_TEXT_CHARS])
        for edge in uses
        for number, line in lines
        if edge.file_path == symbol.file_path and line.strip() == edge.text
    )
    return list(dict.fromkeys(moved))
