"""Who you are, who may sign in, and the audit log."""

from typing import Annotated

from fastapi import APIRouter, Depends

from codewell.api.sessions import Authenticated
from codewell.model.access import Access, AccessRule, AuditLog, AuditRequest, Me, RemoveRuleRequest
from codewell.service.auth import rules, tokens

router = APIRouter(prefix="/api", tags=["access"])


@router.get("/me")
async def describe_caller(session: Authenticated) -> Me:
    """Who the token says that you are, and the tokens that are your own."""
    return await tokens.describe_caller(session)


@router.get("/access")
async def describe_access(session: Authenticated) -> Access:
    """Owners: the rules that let people sign in, and those who have."""
    return await rules.describe_access(session)


@router.put("/access")
async def allow(session: Authenticated, request: AccessRule) -> Access:
    """Owners: let a group or a person sign in, or change their rule."""
    return await rules.allow(session, request)


@router.delete("/access")
async def remove_rule(session: Authenticated, request: Annotated[RemoveRuleRequest, Depends()]) -> Access:
    """Owners: remove a rule. Whoever no other rule names is refused from their next request."""
    return await rules.remove_rule(session, request)


@router.get("/access/log")
async def read_log(session: Authenticated, request: Annotated[AuditRequest, Depends()]) -> AuditLog:
    """Owners: sign-ins and changes of access, the newest first."""
    return await rules.read_log(session, request)
