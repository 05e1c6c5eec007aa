"""A symbol's view: one hop of the graph drawn around it, then its source, uses and history."""

import asyncio
import re
from dataclasses import dataclass, replace
from typing import get_args

from fastapi import Response

from codewell.model.answers import FileRequest, Scope
from codewell.model.graph import EdgeInfo, EdgeKind, GraphAnswer, GraphRequest, HistoryRequest, SymbolInfo
from codewell.service.code.files import read
from codewell.service.code.history import history
from codewell.service.graph.edges import traverse
from codewell.web import links
from codewell.web.highlighting import highlighted
from codewell.web.links import by_offset
from codewell.web.router import page_router
from codewell.web.visits import SignedIn

router = page_router(fields={"kind": "Kind of edge", "scope": "Where to look"})

EDGES = 200  # on a page, in each direction
SOURCE_LINES = 30
DRAWN = 8  # symbols on a side; every edge is listed below the drawing
MIN_ROWS = 3  # the middle's own height

_SAID_BY_THE_PAGE = re.compile(r"with offset \d+$|^no edge is of the kind")


@router.get("/symbol")
async def symbol_page(
    visit: SignedIn,
    symbol: str = "",
    repo: str = "",
    ref: str = "",
    kind: EdgeKind | None = None,
    offset: int = 0,
    scope: Scope = "all",
    to: str = "",
) -> Response:
    request = GraphRequest(symbol, repo, ref, "in", kind, EDGES, offset, scope)
    inward = await traverse(visit.session, request)
    centre, snapshot = inward.symbol, inward.snapshots[0]
    if repo and centre.repo.lower() != repo.lower():  # a library's symbol, which that ref is not about
        ref = ""
    repo, pinned = centre.repo, snapshot.snapshot_id
    outward = await traverse(visit.session, replace(request, direction="out", repo=repo, ref=pinned))
    last = min(centre.end_line, centre.start_line + SOURCE_LINES - 1)
    source = await read(
        visit.session, FileRequest(centre.file_path, None, centre.start_line, last, repo, pinned)
    )
    chains = await traverse(visit.session, replace(request, repo=repo, ref=pinned, to=to)) if to else None
    incoming, outgoing = _side_of(inward), _side_of(outward)
    warnings = dict.fromkeys(inward.warnings + outward.warnings + (chains.warnings if chains else []))
    address = links.address(centre.file_path, centre.name, centre.start_line)
    here = {"repo": repo, "ref": ref, "symbol": address, "scope": "" if scope == "all" else scope}
    longest = max(inward.total, outward.total)
    return visit.render(
        "symbol.html",
        centre=centre,
        here=here,
        repo=repo,
        ref=ref,
        snapshot=snapshot,
        kind=kind,
        kinds=get_args(EdgeKind),
        chains=chains,
        to=to,
        looked_in=inward.looked_in,
        unresolved=inward.unresolved,
        incoming=incoming,
        outgoing=outgoing,
        wires=_wires(incoming, outgoing),
        lines=await asyncio.to_thread(highlighted, source.content, source.language),
        page=by_offset(offset, EDGES, longest, lambda at: links.url("/symbol", **here, kind=kind, offset=at)),
        warnings=[warning for warning in warnings if not _SAID_BY_THE_PAGE.search(warning)],
    )


@router.get("/symbol/history")
async def symbol_history(visit: SignedIn, symbol: str = "", repo: str = "", ref: str = "") -> Response:
    centre = (
        await traverse(visit.session, GraphRequest(symbol, repo, ref, "in", "contains", scope="repo"))
    ).symbol
    first, last = (None, None) if centre.name == centre.file_path else (centre.start_line, centre.end_line)
    answer = await history(
        visit.session, HistoryRequest(centre.file_path, None, first, last, centre.repo, ref)
    )
    return visit.render("history.html", answer=answer, repo=centre.repo, title=centre.name)


@dataclass(frozen=True)
class Neighbour:
    symbol: SymbolInfo
    edges: list[EdgeInfo]

    @property
    def is_possible(self) -> bool:
        return all(edge.confidence == "possible" for edge in self.edges)


@dataclass(frozen=True)
class Side:
    """The column of symbols on one side of the one in the middle."""

    neighbours: list[Neighbour]
    edges: int  # on this page
    total: int

    @property
    def drawn(self) -> list[Neighbour]:
        """The graph lists sure edges first, so the last place is kept for a possible one, if there is any."""
        doubtful = next((one for one in self.neighbours[DRAWN - 1 :] if one.is_possible), None)
        return [*self.neighbours[: DRAWN - 1], doubtful] if doubtful else self.neighbours[:DRAWN]


def _side_of(answer: GraphAnswer) -> Side:
    by_symbol: dict[SymbolInfo, list[EdgeInfo]] = {}
    for edge in answer.edges:
        by_symbol.setdefault(edge.other, []).append(edge)
    return Side([Neighbour(*pair) for pair in by_symbol.items()], len(answer.edges), answer.total)


def _wires(incoming: Side, outgoing: Side) -> tuple[list[str], list[str]]:
    """SVG paths in a box of 100 by 100, for columns of equal rows that are centred on one line."""
    rows = max(len(incoming.drawn), len(outgoing.drawn), MIN_ROWS)

    def heights(side: Side) -> list[float]:
        return [50 + (n - (len(side.drawn) - 1) / 2) * 100 / rows for n in range(len(side.drawn))]

    def curve(left: float, right: float) -> str:
        return f"M0 {left:.1f}C55 {left:.1f} 35 {right:.1f} 90 {right:.1f}H100"

    return [curve(y, 50) for y in heights(incoming)], [curve(50, y) for y in heights(outgoing)]
