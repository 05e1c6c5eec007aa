"""Owners make, list and revoke tokens."""

import re
import secrets
import time

from codewell.errors import InvalidInput, NotFound
from codewell.model.answers import timestamp
from codewell.model.server import Token
from codewell.model.tokens import NewToken, RevokeRequest, TokenInfo, TokenList, TokenRequest
from codewell.service.callers import EnvironmentUser, Role, token_digest
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue as repos
from codewell.store import tokens

PREFIX = "cw_"  # lets secret scanners, and our own log, recognise a token
MAX_DAYS, MAX_POWERS, MAX_GRANTS = 36_500, 200, 1000

_NAME = re.compile(r"\w[\w.@+-]{0,99}")


async def create_token(session: Session, request: TokenRequest) -> NewToken:
    session.caller.require_owner("create a token")
    _check(request)
    grants = None
    if request.repos is not None:
        grants = sorted({(await repos.existing(session, name)).id for name in request.repos})
    secret, token = _mint(request, grants)
    await session.core.database.write_durably(tokens.add, token)
    return NewToken(secret, _info(token, await _names(session)))


async def first_owner_token(core: Core) -> str | None:
    """Made only if there has never been a token, and by one replica alone."""
    if core.environment_users:
        return None
    secret, token = _mint(TokenRequest("owner", "owner"), None)
    return secret if await core.database.write_durably(tokens.add_if_first, token) else None


async def list_tokens(session: Session, _request: None = None) -> TokenList:
    session.caller.require_owner("list tokens")
    names = await _names(session)
    defined = [_environment_info(user) for user in session.core.environment_users.values()]
    return TokenList(
        defined + [_info(one, names) for one in await session.core.database.read(tokens.list_all)]
    )


async def revoke_token(session: Session, request: RevokeRequest) -> TokenList:
    """Returns the tokens that it revoked."""
    session.caller.require_owner("revoke a token")
    named = [t for t in (await list_tokens(session)).tokens if request.id.lower() in (t.id.lower(), t.user)]
    if not named:
        raise NotFound(f"there is no token or user {request.id[:100]}; see `codewell token list`")
    if defined := next((token for token in named if token.created_at is None), None):
        raise InvalidInput(
            f"{defined.id} is in the server's environment: unset it and restart. Revoke stored tokens by id"
        )
    ids = {token.id for token in named}
    await session.core.database.write_durably(tokens.revoke, ids)
    return TokenList([token for token in (await list_tokens(session)).tokens if token.id in ids])


def _check(request: TokenRequest) -> None:
    if len(request.powers) > MAX_POWERS or len(request.repos or ()) > MAX_GRANTS:
        raise InvalidInput(f"a token has at most {MAX_POWERS} powers and {MAX_GRANTS:,} repositories")
    for name in (request.user, request.project, request.agent, *request.powers):
        if name is not None and not _NAME.fullmatch(name):
            raise InvalidInput(f"{name[:100]!r} cannot be a name; give 1 to 100 letters, digits or . _ @ + -")
    if request.repos is not None and Role(request.role) is Role.OWNER:
        raise InvalidInput("an owner reads every repository; choose another role to limit the token")
    if request.days is not None and not 0 < request.days <= MAX_DAYS:
        raise InvalidInput(f"days must be above 0 and at most {MAX_DAYS:,}")


def _mint(request: TokenRequest, grants: list[str] | None) -> tuple[str, Token]:
    secret, now = PREFIX + secrets.token_urlsafe(32), time.time()
    return secret, Token(
        id=secrets.token_hex(6),
        digest=token_digest(secret),
        user_id=request.user.lower(),
        role=request.role,
        grants=grants,
        project=request.project,
        agent=request.agent,
        powers=sorted(set(request.powers)),
        created_at=now,
        expires_at=now + request.days * 86_400 if request.days else None,
    )


async def _names(session: Session) -> dict[str, str]:
    return {repo.id: repo.name for repo in await repos.readable(session)}


def _info(token: Token, names: dict[str, str]) -> TokenInfo:
    return TokenInfo(
        id=token.id,
        user=token.user_id,
        role=token.role,
        repos=None if token.grants is None else sorted(names[one] for one in token.grants if one in names),
        project=token.project,
        agent=token.agent,
        powers=token.powers,
        state=token.state,
        created_at=timestamp(token.created_at),
        expires_at=timestamp(token.expires_at) if token.expires_at else None,
    )


def _environment_info(user: EnvironmentUser) -> TokenInfo:
    caller = user.caller
    return TokenInfo(
        id=f"USER_TOKEN_{caller.id.upper()}",
        user=caller.id,
        role=caller.role.value,
        repos=user.repos,
        project=caller.project,
        agent=caller.agent,
        powers=sorted(caller.powers),
        state="active",
        created_at=None,
        expires_at=None,
    )
