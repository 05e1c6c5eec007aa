"""The search form and its results."""

import asyncio
import time
from typing import Annotated

from fastapi import Query, Response

from codewell.errors import CodewellError
from codewell.languages.table import LANGUAGES
from codewell.model.answers import Detail, Group, Mode, SearchAnswer, SearchRequest
from codewell.service.repos.catalogue import readable
from codewell.service.search.filters import MAX_RESULTS
from codewell.service.search.search import search
from codewell.web import links
from codewell.web.excerpts import excerpts
from codewell.web.links import Page
from codewell.web.router import page_router, see_other
from codewell.web.visits import SignedIn

router = page_router(fields={"q": "Search code", "mode": "Mode", "lang": "Language", "path": "Path"})

FIRST_RESULTS = 10
MAX_BACK = 20  # earlier pages' cursors in an address


@router.get("/")
async def search_page(
    visit: SignedIn,
    q: str = "",
    repo: Annotated[list[str] | None, Query()] = None,
    ref: str = "",
    path: str = "",
    lang: str = "",
    mode: Mode = "auto",
    group: Group = "function",
    detail: Detail = "full",
    limit: int | None = None,
    cursor: str | None = None,
    before: Annotated[int, Query(ge=0)] = 0,
    back: Annotated[list[str] | None, Query()] = None,
) -> Response:
    names = [one.name for one in await readable(visit.session)]
    if not names and not repo:
        return see_other("/repos")
    q = q.replace("\r\n", "\n")  # as a form sends its line ends
    asked = {"q": q, "repo": ",".join(repo or ()), "ref": ref.strip(), "path": path.strip(), "lang": lang}
    asked |= _shape(group, detail)
    form = {"asked": asked, "mode": mode, "repos": names, "languages": sorted(row.name for row in LANGUAGES)}
    if not q:
        return visit.render("home.html", failure=None, **form)
    limit = limit or (FIRST_RESULTS if mode == "auto" else MAX_RESULTS)
    request = SearchRequest(
        q, asked["repo"], asked["ref"], asked["path"], lang, mode, limit, cursor, group=group, detail=detail
    )
    started = time.perf_counter()
    try:
        answer = await search(await visit.session.counted_as_search(), request)
    except CodewellError as failure:
        return visit.render("search.html", failure=failure, **form)
    milliseconds = round((time.perf_counter() - started) * 1000)
    more = None
    if answer.total is None and len(answer.results) == limit < MAX_RESULTS:
        more = f"{links.url('/', **asked, limit=min(limit * 3, MAX_RESULTS))}#result-{limit + 1}"
    shown = await asyncio.to_thread(excerpts, answer, mode)
    return visit.render(
        "search.html",
        failure=None,
        answer=answer,
        excerpts=shown,
        more=more,
        page=_page_of(request, answer, before, back or []),
        warnings=[warning for warning in answer.warnings if "the cursor" not in warning],  # the pager says it
        milliseconds=milliseconds,
        **form,
    )


def _shape(group: Group, detail: Detail) -> dict[str, str]:
    """For an address, which leaves the defaults out."""
    return {"group": group if group == "file" else "", "detail": detail if detail == "brief" else ""}


def _page_of(request: SearchRequest, answer: SearchAnswer, before: int, back: list[str]) -> Page:
    """A cursor only leads on, so an address carries those of the pages before it."""

    def address(cursor: str | None, before: int, back: list[str]) -> str:
        asked = {
            name: getattr(request, name) for name in ("q", "repo", "ref", "path", "lang", "mode", "limit")
        }
        asked |= _shape(request.group, request.detail)
        return links.url("/", **asked, cursor=cursor, before=before, back=back[-MAX_BACK:])

    shown, previous, following = len(answer.results), None, None
    if back:
        previous = address(back[-1], max(before - request.limit, 0), back[:-1])
    elif request.cursor and before <= request.limit:
        previous = address(None, 0, [])
    if answer.cursor:
        following = address(answer.cursor, before + shown, [*back, request.cursor] if request.cursor else [])
    return Page(before, shown, answer.total or 0, previous, following)
