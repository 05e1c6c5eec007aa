"""Following GitHub organisations and GitLab groups."""

from typing import Annotated

from fastapi import APIRouter, Depends

from codewell.api.sessions import Authenticated
from codewell.model.orgs import AddOrgRequest, OrgInfo, OrgList, RemovedOrg, RemoveOrgRequest, SyncOrgsRequest
from codewell.service.hosts import orgs

router = APIRouter(tags=["organisations"])


@router.get("/api/orgs")
async def list_orgs(session: Authenticated) -> OrgList:
    """Owners: the organisations that are followed, and how far each is imported."""
    return await orgs.list_orgs(session)


@router.post("/api/orgs")
async def add_org(session: Authenticated, request: AddOrgRequest) -> OrgInfo:
    """Owners: follow `github:OWNER` or `gitlab:GROUP`, or replace the filters of one that is followed.

    It answers when the repositories are registered, or with the state `listing` if that takes long.
    """
    return await orgs.add_org(session, request)


@router.post("/api/orgs/sync")
async def sync_orgs(session: Authenticated, request: SyncOrgsRequest) -> OrgList:
    """Owners: list one or all of them now. `prune` removes what the host no longer shows, however much."""
    return await orgs.sync_orgs(session, request)


@router.delete("/api/orgs")
async def remove_org(session: Authenticated, request: Annotated[RemoveOrgRequest, Depends()]) -> RemovedOrg:
    """Owners: stop following one. Without `keep`, the repositories that came with it go too."""
    return await orgs.remove_org(session, request)
