"""Turns a bearer token into a caller. Nothing stored is cached, so a revocation holds at once."""

import hashlib
import time
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from codewell.errors import Misconfigured, Unauthenticated
from codewell.service.callers import Caller, Role
from codewell.service.core import Core
from codewell.settings import comma_list
from codewell.store import repos, tokens


@dataclass(frozen=True)
class EnvironmentUser:
    caller: Caller
    repos: list[str] | None  # names, or patterns of them


def token_digest(token: str) -> str:
    """A fast hash will do, since the tokens that are stored are 256 random bits."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


async def authenticate(core: Core, token: str | None) -> Caller:
    if not token:
        raise Unauthenticated("no token; send Authorization: Bearer <token>")
    return await caller_of(core, token_digest(token))


async def caller_of(core: Core, digest: str) -> Caller:
    """For a sign-in that remembers which token it was made with. Never pass it what a client sent."""
    if user := core.part(environment_users).get(digest):
        if user.repos is None:
            return user.caller
        known = await core.database.read(repos.list_all)
        grants = (r.id for r in known if any(fnmatchcase(r.name.lower(), name) for name in user.repos))
        return replace(user.caller, grants=frozenset(grants))
    stored = await core.database.read(tokens.find, digest)
    if stored is None:
        raise Unauthenticated("the token is not valid; ask an owner for one")
    if stored.revoked_at or (stored.expires_at and stored.expires_at <= time.time()):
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


def environment_users(core: Core) -> dict[str, EnvironmentUser]:
    """By their token's digest, so that the time of a look-up says nothing about a token."""
    users: dict[str, EnvironmentUser] = {}
    for user, token in core.settings.prefixed("USER_TOKEN_").items():
        if twin := users.get(token_digest(token)):
            names = f"USER_TOKEN_{twin.caller.id.upper()} and USER_TOKEN_{user.upper()}"
            raise Misconfigured(f"{names} are the same; give each user a token of their own")
        users[token_digest(token)] = _environment_user(core, user)
    return users


def _environment_user(core: Core, user: str) -> EnvironmentUser:
    def variable(name: str) -> str | None:
        return core.settings.prefixed(f"USER_{name}_").get(user)

    try:
        role = Role((variable("ROLE") or Role.COLLABORATOR).lower())
    except ValueError:
        raise Misconfigured(f"USER_ROLE_{user.upper()} must be one of {', '.join(Role)}") from None
    granted = variable("REPOS")
    if granted and role is Role.OWNER:
        raise Misconfigured(f"an owner reads every repository; unset USER_REPOS_{user.upper()}")
    powers = frozenset(comma_list(variable("POWERS")))
    caller = Caller(user, role, project=variable("PROJECT"), agent=variable("AGENT"), powers=powers)
    return EnvironmentUser(caller, comma_list(granted.lower()) if granted else None)
