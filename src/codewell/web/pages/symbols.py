import asyncio
import re
from dataclasses import replace
from typing import get_args

from fastapi import Response

from codewell.model.answers import FileRequest
from codewell.model.graph import EdgeKind, GraphRequest, HistoryRequest
from codewell.service.code.files import read
from codewell.service.code.history import history
from codewell.service.graph.edges import traverse
from codewell.web import links
from codewell.web.highlighting import highlighted
from codewell.web.links import by_offset
from codewell.web.neighbourhood import side_of, wires
from codewell.web.router import page_router
from codewell.web.visits import SignedIn

router = page_router(fields={"kind": "Kind of edge"})

EDGES = 200  # on a page, in each direction
SOURCE_LINES = 30

_SAID_BY_THE_PAGE = re.compile(r"with offset \d+$|^no edge is of the kind")


@router.get("/symbol")
async def symbol_page(
    visit: SignedIn,
    symbol: str = "",
    repo: str = "",
    ref: str = "",
    kind: EdgeKind | None = None,
    offset: int = 0,
) -> Response:
    request = GraphRequest(symbol, repo, ref, "in", kind, EDGES, offset)
    inward = await traverse(visit.session, request)
    centre, snapshot = inward.symbol, inward.snapshots[0]
    repo, pinned = centre.repo, snapshot.snapshot_id
    outward = await traverse(visit.session, replace(request, direction="out", repo=repo, ref=pinned))
    last = min(centre.end_line, centre.start_line + SOURCE_LINES - 1)
    source = await read(
        visit.session, FileRequest(centre.file_path, None, centre.start_line, last, repo, pinned)
    )
    incoming, outgoing = side_of(inward), side_of(outward)
    warnings = dict.fromkeys(inward.warnings + outward.warnings)
    address = links.address(centre.file_path, centre.name, centre.start_line)
    here = {"repo": repo, "ref": ref, "symbol": address}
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
        incoming=incoming,
        outgoing=outgoing,
        wires=wires(incoming, outgoing),
        lines=await asyncio.to_thread(highlighted, source.content, source.language),
        page=by_offset(offset, EDGES, longest, lambda at: links.url("/symbol", **here, kind=kind, offset=at)),
        warnings=[warning for warning in warnings if not _SAID_BY_THE_PAGE.search(warning)],
    )


@router.get("/symbol/history")
async def symbol_history(visit: SignedIn, symbol: str = "", repo: str = "", ref: str = "") -> Response:
    centre = (await traverse(visit.session, GraphRequest(symbol, repo, ref, "in", "contains"))).symbol
    first, last = (None, None) if centre.name == centre.file_path else (centre.start_line, centre.end_line)
    answer = await history(
        visit.session, HistoryRequest(centre.file_path, None, first, last, centre.repo, ref)
    )
    return visit.render("history.html", answer=answer, repo=centre.repo, title=centre.name)
