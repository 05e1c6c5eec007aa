"""Making, listing and revoking tokens."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from codewell.api.sessions import Authenticated
from codewell.model.tokens import NewToken, RevokeRequest, TokenList, TokenRequest
from codewell.service.auth import tokens

router = APIRouter(prefix="/api/tokens", tags=["tokens"])


@router.get("")
async def list_tokens(session: Authenticated) -> TokenList:
    """Owners: every token, without its secret."""
    return await tokens.list_tokens(session)


@router.post("", status_code=201)
async def create_token(session: Authenticated, request: TokenRequest, response: Response) -> NewToken:
    """Owners: make a token. Its secret is in this answer and nowhere else."""
    response.headers["Cache-Control"] = "no-store"
    return await tokens.create_token(session, request)


@router.delete("")
async def revoke_token(session: Authenticated, request: Annotated[RevokeRequest, Depends()]) -> TokenList:
    """Owners: revoke a token by its id, or all of a user's by their name."""
    return await tokens.revoke_token(session, request)
