"""Followed organisations, with their imports' progress, and the making of a GitHub App."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Form, Response

from codewell.errors import CodewellError, InvalidInput, Misconfigured, NotFound, RateLimited, SourceError
from codewell.model.orgs import AddOrgRequest, RemoveOrgRequest, SyncOrgsRequest
from codewell.service.hosts import github_app
from codewell.service.hosts.orgs import add_org, list_orgs, remove_org, sync_orgs
from codewell.settings import comma_list
from codewell.web.links import is_loopback
from codewell.web.router import Field, page_router, policy, see_other
from codewell.web.visits import SignedIn, Visit

router = page_router(
    fields={"org": "Organisation", "include": "Only", "exclude": "Except", "owner": "Owner on GitHub"}
)

Ticked = Annotated[bool, Form()]


@router.get("/orgs")
async def organisations(visit: SignedIn, org: str = "") -> Response:
    """`org` fills in the form, with its filters if it is followed."""
    followed = (await list_orgs(visit.session)).orgs
    chosen = (
        AddOrgRequest(org, one.include, one.exclude, one.forks, one.archived)
        for one in followed
        if one.org == org
    )
    return await _page(visit, next(chosen, AddOrgRequest(org)))


@router.get("/orgs/progress")
async def progress(visit: SignedIn) -> Response:
    """The part that is kept live, which asks no host."""
    return visit.render("org_list.html", orgs=(await list_orgs(visit.session)).orgs)


@router.post("/orgs")
async def add(
    visit: SignedIn,
    org: Field = "",
    include: Field = "",
    exclude: Field = "",
    forks: Ticked = False,
    archived: Ticked = False,
) -> Response:
    request = AddOrgRequest(org.strip(), comma_list(include), comma_list(exclude), forks, archived)
    try:
        await add_org(visit.session, request)
    except (InvalidInput, NotFound, SourceError, RateLimited, Misconfigured) as failure:
        return await _page(visit, request, failure)
    return see_other("/orgs")


@router.post("/orgs/sync")
async def sync(visit: SignedIn, org: Field = "") -> Response:
    await sync_orgs(visit.session, SyncOrgsRequest(org))
    return see_other("/orgs")


@router.post("/orgs/remove")
async def remove(visit: SignedIn, org: Field = "") -> Response:
    await remove_org(visit.session, RemoveOrgRequest(org))
    return see_other("/orgs")


@router.post("/orgs/app")
async def begin_app(visit: SignedIn, owner: Field = "") -> Response:
    base_url = str(visit.request.base_url)
    form = await github_app.begin(visit.session, owner, base_url)
    address = visit.session.core.server_settings.public_url or base_url
    response = visit.render("github_app.html", form=form, is_loopback=is_loopback(address))
    site = urlsplit(form.site)
    response.headers["Content-Security-Policy"] = policy(forms_to=f"{site.scheme}://{site.netloc}")
    return response


@router.get(github_app.CREATED_PATH)
async def finish_app(visit: SignedIn, code: str = "", state: str = "") -> Response:
    await github_app.finish(visit.session, code, state)
    return see_other("/orgs")


@router.post("/orgs/app/forget")
async def forget_app(visit: SignedIn) -> Response:
    await github_app.forget_app(visit.session)
    return see_other("/orgs")


async def _page(visit: Visit, typed: AddOrgRequest, failure: CodewellError | None = None) -> Response:
    followed, app = (await list_orgs(visit.session)).orgs, await github_app.app_state(visit.session)
    installed = [f"github:{name}" for name in app.installed_on] if app else []
    unfollowed = [name for name in installed if all(one.org != name for one in followed)]
    if not typed.org and unfollowed:
        typed = AddOrgRequest(unfollowed[0])
    hosts = list(visit.session.core.hosts)
    return visit.render("orgs.html", failure=failure, orgs=followed, typed=typed, app=app, hosts=hosts)
