"""The repositories: their list, status, settings and webhook."""

from dataclasses import replace
from typing import Annotated

from fastapi import Query, Response

from codewell.errors import CodewellError, Conflict, InvalidInput, SourceError
from codewell.model.status import AddRepoRequest, RemoveRepoRequest, RepoStatus, StatusRequest
from codewell.service.repos.deliveries import webhook_setup
from codewell.service.repos.registration import add_repo, choices_of, list_repos, remove_repo
from codewell.service.repos.status import status
from codewell.settings import comma_list
from codewell.sources.locations import is_url
from codewell.web.links import is_loopback, url
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import SignedIn, Visit

router = page_router(fields={"source": "Git URL", "name": "Name", "ref": "Branch", "track": "Also track"})

Name = Annotated[str, Query(min_length=1)]

MAX_WATCHED = 10  # repositories in the list whose progress is shown


@router.get("/repos")
async def repositories(visit: SignedIn) -> Response:
    return await _list_page(visit, AddRepoRequest(""))


@router.post("/repos")
async def add(visit: SignedIn, source: Field = "", name: Field = "", ref: Field = "") -> Response:
    visit.session.caller.require_owner("register a repository")
    request = AddRepoRequest(source.strip(), name.strip() or None, ref.strip() or None)
    try:
        if not is_url(request.source):  # a registered name would change that repository
            raise InvalidInput("give an https or ssh URL", {"field": "source"})
        added = await add_repo(visit.session, request)
    except (InvalidInput, Conflict, SourceError) as failure:
        return await _list_page(visit, request, failure)
    return see_other(url("/repos/status", repo=added.name))


@router.post("/repos/check")
async def check(visit: SignedIn, name: Field = "") -> Response:
    known = await choices_of(visit.session, name)
    await add_repo(visit.session, AddRepoRequest(known.source))
    return see_other(url("/repos/status", repo=known.source))


@router.get("/repos/settings")
async def settings(visit: SignedIn, repo: Name) -> Response:
    chosen = await choices_of(visit.session, repo)
    return visit.render("repo_settings.html", repo=chosen.source, typed=chosen)


@router.post("/repos/settings")
async def change(
    visit: SignedIn, repo: Name, name: Field = "", ref: Field = "", track: Field = ""
) -> Response:
    known = await choices_of(visit.session, repo)
    typed = AddRepoRequest(known.source, name.strip() or None, ref.strip() or None, comma_list(track))
    try:
        changed = await add_repo(visit.session, replace(typed, ref=typed.ref or "HEAD"))
    except (InvalidInput, Conflict, SourceError) as failure:
        return visit.render("repo_settings.html", failure=failure, repo=known.source, typed=typed)
    return see_other(url("/repos/status", repo=changed.name))


@router.post("/repos/remove")
async def remove(visit: SignedIn, name: Field = "") -> Response:
    await remove_repo(visit.session, RemoveRepoRequest(name))
    return see_other("/repos")


@router.get("/repos/status")
async def repository(visit: SignedIn, repo: Name) -> Response:
    answer = await status(visit.session, StatusRequest(repo))
    return visit.render("repo.html", repo=answer.repos[0].name, found=answer.repos[0], index=answer)


@router.get("/repos/left-out")
async def files_left_out(visit: SignedIn, repo: Name) -> Response:
    found = await _status_of(visit, repo)
    return visit.render("left_out.html", repo=found.name, found=found)


@router.get("/repos/webhook")
async def webhook(visit: SignedIn) -> Response:
    setup = await webhook_setup(visit.session, str(visit.request.base_url))
    return visit.render("webhook.html", setup=setup, is_loopback=is_loopback(setup.payload_url))


async def _list_page(visit: Visit, typed: AddRepoRequest, failure: CodewellError | None = None) -> Response:
    repos = (await list_repos(visit.session)).repos
    waiting = [repo.name for repo in repos if repo.sync.state == "waiting"][:MAX_WATCHED]
    runs = {name: (await _status_of(visit, name)).runs for name in waiting}
    address = visit.session.core.server_settings.public_url or str(visit.request.base_url)
    return visit.render(
        "repos.html", failure=failure, repos=repos, runs=runs, typed=typed, address=address.rstrip("/")
    )


async def _status_of(visit: Visit, name: str) -> RepoStatus:
    return (await status(visit.session, StatusRequest(name))).repos[0]
