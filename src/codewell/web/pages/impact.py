"""What a change breaks and touches, for two refs, a symbol or a pasted diff."""

from typing import Annotated, Literal

from fastapi import Form, Response

from codewell.errors import CodewellError
from codewell.model.answers import Scope
from codewell.model.graph import MAX_LIMIT
from codewell.model.impact import ImpactAnswer, ImpactRequest
from codewell.service.graph.impact import impact
from codewell.service.repos.catalogue import readable
from codewell.web import links
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import SignedIn, Visit

router = page_router(fields={"repo": "Repository", "depth": "Users"})

Number = Annotated[int, Form()]
Subject = Literal["refs", "symbol", "diff"]


@router.get("/impact")
async def impact_page(
    visit: SignedIn,
    repo: str = "",
    base: str = "",
    head: str = "",
    symbol: str = "",
    depth: int = 2,
    limit: int = 50,
    scope: Scope = "all",
    of: Subject | None = None,
) -> Response:
    """`of` asks for an empty form of that kind."""
    request = ImpactRequest(
        base.strip() or None, head.strip() or None, None, symbol or None, repo, depth, limit, scope
    )
    if of or not repo:
        return await _page(visit, request, of or ("symbol" if symbol else "refs"))
    return await _answered(visit, request, "symbol" if symbol else "refs")


@router.post("/impact")
async def impact_of_diff(
    visit: SignedIn,
    repo: Field = "",
    diff: Field = "",
    head: Field = "",
    depth: Number = 2,
    limit: Number = 50,
    scope: Annotated[Scope, Form()] = "all",
) -> Response:
    """A diff is too long for an address."""
    return await _answered(
        visit, ImpactRequest(None, head.strip() or None, diff, None, repo, depth, limit, scope), "diff"
    )


async def _answered(visit: Visit, request: ImpactRequest, of: Subject) -> Response:
    try:
        answer = await impact(visit.session, request)
    except CodewellError as failure:
        return await _page(visit, request, of, failure=failure)
    return await _page(visit, request, of, answer)


async def _page(
    visit: Visit,
    request: ImpactRequest,
    of: Subject,
    answer: ImpactAnswer | None = None,
    failure: CodewellError | None = None,
) -> Response:
    names = [one.name for one in await readable(visit.session)]
    if not names and not request.repo:
        return see_other("/repos")
    return visit.render(
        "impact.html",
        failure=failure,
        answer=answer,
        asked=request,
        of=of,
        subject=_subject(request.symbol, answer),
        refs=_refs(request, answer) if answer else {},
        repo=answer.snapshots[-1].repo if answer else request.repo,
        repos=names,
        max_limit=MAX_LIMIT,
    )


def _subject(symbol: str | None, answer: ImpactAnswer | None) -> str | None:
    """Its name, if it was given by its address or its lines."""
    for one in answer.changes if answer else ():
        is_alone = answer and answer.total_changes == 1
        if is_alone or links.address(one.file_path, one.name, one.start_line) == symbol:
            return one.name
    return symbol


def _refs(request: ImpactRequest, answer: ImpactAnswer) -> dict[str, str | None]:
    """What opens each snapshot. A commit outlasts a snapshot's id."""
    refs: dict[str, str | None] = {}
    for one in answer.snapshots:
        if one.commit and not one.dirty:
            refs[one.snapshot_id] = one.commit
        else:
            refs[one.snapshot_id] = request.head if one is answer.snapshots[-1] else one.snapshot_id
    return refs | {one.snapshot_id: None if one.dirty else one.commit for one in answer.other_snapshots}
