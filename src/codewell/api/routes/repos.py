from typing import Annotated

from fastapi import APIRouter, Depends, Request

from codewell.api.sessions import Authenticated
from codewell.model.status import AddRepoRequest, Removed, RemoveRepoRequest, RepoInfo, RepoList, WebhookSetup
from codewell.service.repos import registration
from codewell.service.repos.deliveries import webhook_setup

router = APIRouter(prefix="/api/code", tags=["repositories"])


@router.get("/repos")
async def list_repos(session: Authenticated) -> RepoList:
    """The repositories that you may read, and how current each is."""
    return await registration.list_repos(session)


@router.post("/repos", status_code=202)
async def add_repo(session: Authenticated, request: AddRepoRequest) -> RepoInfo:
    """Owners: register an https or ssh URL, or give a registered name to change or update that one.

    A URL that is already registered is refused if it comes with another name or ref.
    """
    return await registration.add_repo(session, request)


@router.delete("/repos")
async def remove_repo(session: Authenticated, request: Annotated[RemoveRepoRequest, Depends()]) -> Removed:
    """Owners: forget a repository and its index."""
    return await registration.remove_repo(session, request)


@router.get("/deliveries")
async def list_deliveries(session: Authenticated, request: Request) -> WebhookSetup:
    """Owners: what to enter in GitHub's webhook form, and the latest deliveries."""
    return await webhook_setup(session, str(request.base_url))
