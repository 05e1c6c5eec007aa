"""A repository's HTTP routes."""

from typing import Any

from fastapi import Response

from codewell.model.routes import RoutesRequest
from codewell.service.graph.routes import routes
from codewell.tools.routes_text import handler_of
from codewell.web import links
from codewell.web.router import page_router
from codewell.web.visits import SignedIn

router = page_router()

ROUTES = 200  # on a page


@router.get("/code/routes")
async def routes_page(
    visit: SignedIn, repo: str = "", ref: str = "", match: str = "", tests: bool = False, offset: int = 0
) -> Response:
    answer = await routes(visit.session, RoutesRequest(match, repo, ref, tests, ROUTES, offset))
    asked: dict[str, Any] = {"repo": repo, "ref": ref, "match": match, "tests": "true" if tests else ""}
    return visit.render(
        "routes.html",
        **asked,
        rows=[(route, *handler_of(route)) for route in answer.routes],
        snapshots=answer.snapshots,
        page=links.by_offset(
            offset, ROUTES, answer.total, lambda at: links.url("/code/routes", **asked, offset=at)
        ),
        warnings=[warning for warning in answer.warnings if "with offset" not in warning],
    )
