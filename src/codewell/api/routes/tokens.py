"""Making, listing, changing and revoking tokens."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from codewell.api.sessions import Authenticated
from codewell.model.tokens import GrantsRequest, NewToken, RevokeRequest, TokenList, TokenRequest
from codewell.service.auth import tokens

router = APIRouter(prefix="/api/tokens", tags=["tokens"])


@router.get("")
async def list_tokens(session: Authenticated) -> TokenList:
    """Without their secrets: for an owner all, and for a person who has signed in their own."""
    return await tokens.list_tokens(session)


@router.post("", status_code=201)
async def create_token(session: Authenticated, request: TokenRequest, response: Response) -> NewToken:
    """Owners, and people for themselves: make a token. Its secret is in this answer and nowhere else."""
    response.headers["Cache-Control"] = "no-store"
    return await tokens.create_token(session, request)


@router.put("")
async def change_grants(session: Authenticated, request: GrantsRequest) -> TokenList:
    """Change which repositories a token reads. Its secret stays the same."""
    return await tokens.change_grants(session, request)


@router.delete("")
async def revoke_token(session: Authenticated, request: Annotated[RevokeRequest, Depends()]) -> TokenList:
    """Revoke a token by its id, or all of a user's by their name. Only owners revoke those of others."""
    return await tokens.revoke_token(session, request)
