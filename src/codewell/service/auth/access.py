"""Turns a bearer token into a caller. Nothing stored is cached, so a revocation holds at once."""

import secrets
from dataclasses import replace
from fnmatch import fnmatchcase

from codewell.errors import Unauthenticated
from codewell.service.callers import Caller, Role, token_digest
from codewell.service.core import Core
from codewell.store import repos, sign_ins, tokens


async def authenticate(core: Core, token: str | None) -> Caller:
    if not token:
        raise Unauthenticated("no token; send Authorization: Bearer <token>")
    return await caller_of(core, token_digest(token))


async def caller_of(core: Core, digest: str) -> Caller:
    """For a sign-in that remembers which token it was made with. Never pass it what a client sent."""
    if user := core.environment_users.get(digest):
        if user.repos is None:
            return user.caller
        known = await core.database.read(repos.list_all)
        grants = (r.id for r in known if any(fnmatchcase(r.name.lower(), name) for name in user.repos))
        return replace(user.caller, grants=frozenset(grants))
    stored = await core.database.read(tokens.find, digest)
    if stored is None:
        raise Unauthenticated("the token is not valid; ask an owner for one")
    if stored.state != "active":
        raise Unauthenticated(
            f"the token has {'been revoked' if stored.revoked_at else 'expired'}; ask an owner for another"
        )
    return Caller(
        stored.user_id,
        Role(stored.role),
        grants=None if stored.grants is None else frozenset(stored.grants),
        project=stored.project,
        agent=stored.agent,
        powers=frozenset(stored.powers),
    )


BROWSER_SECONDS = 30 * 24 * 3600
LINK_SECONDS = 15 * 60


async def one_time_link(core: Core, token: str) -> str:
    """A path on the server that signs in one browser as that token."""
    return f"/sign-in?code={await _issue(core, 'link', token_digest(token), LINK_SECONDS)}"


async def sign_in_by_token(core: Core, token: str) -> str:
    """The secret for the browser to keep."""
    if not token:
        raise Unauthenticated("paste a token to sign in")
    await authenticate(core, token)
    return await _issue(core, "browser", token_digest(token), BROWSER_SECONDS)


async def sign_in_by_link(core: Core, code: str) -> str:
    digest = await core.database.write(sign_ins.take, "link", token_digest(code))
    if digest is None:
        raise Unauthenticated("that link has been used or has expired; sign in with a token")
    await caller_of(core, digest)
    return await _issue(core, "browser", digest, BROWSER_SECONDS)


async def signed_in_as(core: Core, secret: str) -> Caller:
    digest = await core.database.read(sign_ins.find, "browser", token_digest(secret))
    if digest is None:
        raise Unauthenticated("you have been signed out; sign in again")
    return await caller_of(core, digest)


async def sign_out(core: Core, secret: str) -> None:
    await core.database.write(sign_ins.take, "browser", token_digest(secret))


async def _issue(core: Core, kind: sign_ins.Kind, digest: str, seconds: float) -> str:
    secret = secrets.token_urlsafe(32)
    await core.database.write(sign_ins.add, kind, token_digest(secret), digest, seconds)
    return secret
