"""Registering repositories, and the webhook that keeps them current."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.responses import JSONResponse

from codewell.api.sessions import Authenticated
from codewell.model.status import AddRepoRequest, Removed, RemoveRepoRequest, RepoInfo, RepoList, WebhookSetup
from codewell.service.repos import registration
from codewell.service.repos.deliveries import WEBHOOK_PATH, webhook_setup
from codewell.web.visits import core_of
from codewell.webhook import receiving

router = APIRouter(tags=["repositories"])


@router.get("/api/code/repos")
async def list_repos(session: Authenticated) -> RepoList:
    """The repositories that you may read, and how current each is."""
    return await registration.list_repos(session)


@router.post("/api/code/repos", status_code=202)
async def add_repo(session: Authenticated, request: AddRepoRequest) -> RepoInfo:
    """Owners: register an https or ssh URL, or give a registered name to change or update that one.

    A URL that is already registered is refused if it comes with another name or ref.
    """
    return await registration.add_repo(session, request)


@router.delete("/api/code/repos")
async def remove_repo(session: Authenticated, request: Annotated[RemoveRepoRequest, Depends()]) -> Removed:
    """Owners: forget a repository and its index."""
    return await registration.remove_repo(session, request)


@router.get("/api/code/deliveries")
async def list_deliveries(session: Authenticated, request: Request) -> WebhookSetup:
    """Owners: what to enter in a host's webhook form, and the latest deliveries."""
    return await webhook_setup(session, str(request.base_url))


@router.post(WEBHOOK_PATH, status_code=202, max_body_size=receiving.MAX_BODY_BYTES)
async def receive_delivery(request: Request) -> JSONResponse:
    """GitHub's and GitLab's deliveries. It takes their signature in place of a token."""
    receipt = await receiving.receive(core_of(request), request.headers, request.stream())
    if receipt.skipped:
        return JSONResponse({"ok": True, "skipped": receipt.skipped})
    if not receipt.commit:
        return JSONResponse({"ok": True}, 202)
    return JSONResponse({"ok": True, "commit": receipt.commit[:7], "indexing": "queued"}, 202)
