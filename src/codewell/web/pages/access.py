"""A person's own tokens, and the owners' pages about who may come in."""

from collections.abc import Awaitable
from typing import Annotated, Literal

from fastapi import Form, Response

from codewell.errors import Conflict, InvalidInput, NotFound
from codewell.model.access import AccessRule, AuditRequest, RemoveRuleRequest
from codewell.model.tokens import GrantsRequest, NewToken, RevokeRequest, TokenRequest
from codewell.service.auth import rules, tokens
from codewell.service.auth.connections import mcp_address
from codewell.service.callers import Role
from codewell.service.core import Session
from codewell.settings import comma_list
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import SignedIn, Visit

router = page_router({"days": "Days", "repos": "Repositories"})

Page = Literal["/account", "/access"]
Refusal = InvalidInput | NotFound | Conflict


async def is_owner(session: Session) -> bool:
    return session.caller.role is Role.OWNER


@router.get("/account")
async def show_account(visit: SignedIn) -> Response:
    return await _show(visit, "/account")


@router.get("/access")
async def show_access(visit: SignedIn, who: str = "") -> Response:
    return await _show(visit, "/access", typed={"who": who})


@router.get("/access/log")
async def show_log(visit: SignedIn, who: str = "", before: int | None = None) -> Response:
    return visit.render(
        "audit.html", log=await rules.read_log(visit.session, AuditRequest(who, before)), who=who
    )


@router.post("/access/allow")
async def allow(
    visit: SignedIn,
    who: Field = "",
    role: Annotated[Literal["owner", "collaborator"], Form()] = "collaborator",
    repos: Field = "",
) -> Response:
    return await _after(
        visit, "/access", rules.allow(visit.session, AccessRule(who, role, comma_list(repos)))
    )


@router.post("/access/remove")
async def remove_rule(visit: SignedIn, who: Field = "") -> Response:
    return await _after(visit, "/access", rules.remove_rule(visit.session, RemoveRuleRequest(who)))


@router.post("/tokens/create")
async def create_token(
    visit: SignedIn,
    page: Annotated[Page, Form()] = "/account",
    name: Field = "",
    token_role: Annotated[Literal["owner", "collaborator", "agent"], Form()] = "collaborator",
    token_repos: Field = "",
    days: Annotated[float | None, Form()] = None,
) -> Response:
    repos = comma_list(token_repos) or None
    request = TokenRequest(name.strip(), token_role, repos, days=days, own=page == "/account")
    return await _after(visit, page, tokens.create_token(visit.session, request))


@router.post("/tokens/change")
async def change_grants(
    visit: SignedIn, page: Annotated[Page, Form()] = "/account", id: Field = "", reads: Field = ""
) -> Response:
    """An emptied field leaves the token nothing, which is the safe way to be wrong."""
    return await _after(
        visit, page, tokens.change_grants(visit.session, GrantsRequest(id, comma_list(reads)))
    )


@router.post("/tokens/revoke")
async def revoke_token(
    visit: SignedIn, page: Annotated[Page, Form()] = "/account", id: Field = ""
) -> Response:
    return await _after(visit, page, tokens.revoke_token(visit.session, RevokeRequest(id)))


async def _after(visit: Visit, page: Page, change: Awaitable[object]) -> Response:
    """Back to the page. A refusal, or a new token's secret, is shown on it at once."""
    try:
        answer = await change
    except (InvalidInput, NotFound, Conflict) as refusal:
        return await _show(visit, page, refusal, typed=dict(await visit.request.form()))
    if not isinstance(answer, NewToken):
        return see_other(page)
    response = await _show(visit, page, made=answer)
    response.headers["Cache-Control"] = "no-store"
    return response


async def _show(visit: Visit, page: Page, failure: Refusal | None = None, **values: object) -> Response:
    session, values = visit.session, {"page": page, "typed": {}, "made": None, **values}
    if page == "/account":
        me = await tokens.describe_caller(session)
        return visit.render("account.html", failure=failure, me=me, mcp=mcp_address(session.core), **values)
    access = await rules.describe_access(session)
    active = [token for token in (await tokens.list_tokens(session)).tokens if token.state == "active"]
    return visit.render("access.html", failure=failure, access=access, tokens=active, **values)
