"""The HTTP routes that repositories declare."""

from codewell.errors import InvalidInput
from codewell.graph.routes.declarations import Route
from codewell.graph.routes.table import RouteTable
from codewell.model.graph import MAX_SYMBOL_CHARS, SymbolInfo
from codewell.model.routes import RouteInfo, RoutesAnswer, RoutesRequest, as_request
from codewell.model.wording import counted
from codewell.service.core import Session
from codewell.service.graph.edges import check_limit
from codewell.service.repos.snapshots import Opened, open_snapshots


async def routes(session: Session, request: RoutesRequest) -> RoutesAnswer:
    check_limit(request.limit)
    if request.offset < 0:
        raise InvalidInput("offset must be 0 or more")
    if len(request.match) > MAX_SYMBOL_CHARS:
        raise InvalidInput(f"give at most {MAX_SYMBOL_CHARS:,} characters to match")
    opening = await open_snapshots(session, request.repo, request.ref)
    found, warnings = list[RouteInfo](), list(opening.warnings)
    for opened in opening.opened:
        own, notes = await _routes_of(session, opened, request)
        found += own
        warnings += [f"{opened.repo.name}: {note}" if len(opening.opened) > 1 else note for note in notes]
    end = request.offset + request.limit
    if doubtful := sum(route.note is not None for route in found):
        warnings.append(f"{counted(doubtful, 'route')} could be worked out only in part; each says why")
    if len(found) > end:
        warnings.append(f"{len(found) - end:,} more routes follow; ask for them with offset {end}")
    elif found and request.offset >= len(found):
        warnings.append(
            f"this page is past the last of {counted(len(found), 'route')}; start again with offset 0"
        )
    return RoutesAnswer(found[request.offset : end], len(found), opening.infos, warnings)


async def _routes_of(
    session: Session, opened: Opened, request: RoutesRequest
) -> tuple[list[RouteInfo], list[str]]:
    graphs = session.core.graphs()
    graph = await graphs.of(opened.view, opened.repo.name)

    def work() -> tuple[list[RouteInfo], list[str]]:
        table = RouteTable(graph.resolver, with_tests=True) if request.tests else graph.routes
        chosen, notes = _matching(table, request.match.strip()), list(table.listing.warnings)
        if not table.listing.routes:
            notes.append("no route was found; only those of well-known frameworks are looked for")
        if not chosen and table.skips_tests:
            notes.append("routes that test files declare are listed only when asked for")
        return [_described(route) for route in chosen], notes

    return await graphs.run(opened.view, work)


def _matching(table: RouteTable, wanted: str) -> list[Route]:
    if request := as_request(wanted):
        return table.find(*request)
    fitting = table.find("ANY", wanted) if wanted.startswith("/") else []

    def holds_it(route: Route) -> bool:
        handler = [route.handler.file.path, route.handler.definition.qualified] if route.handler else []
        return any(wanted.lower() in text.lower() for text in (route.path, route.file.path, *handler))

    return [route for route in table.listing.routes if holds_it(route) or route in fitting]


def _described(route: Route) -> RouteInfo:
    file, symbol = route.file, None
    if route.handler and (found := route.definition):
        lines = found.start_line, found.end_line
        symbol = SymbolInfo(
            file.repo, found.qualified, found.kind, route.handler.file.path, *lines, found.signature
        )
    return RouteInfo(route.method, route.path, symbol, file.repo, file.path, route.line, route.doubt)
