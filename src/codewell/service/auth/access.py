"""Turns a bearer token or a browser's cookie into a caller. Nothing is cached, so a change holds at once."""

import secrets

from sqlalchemy import Connection

from codewell.errors import Unauthenticated
from codewell.model.people import PERSON_PREFIX, Event
from codewell.service.auth import grants
from codewell.service.callers import Caller, Role, token_digest
from codewell.service.core import Core
from codewell.store import audit, people, repos, sign_ins, tokens
from codewell.store.sign_ins import SignIn

BROWSER_SECONDS = 30 * 24 * 3600
LINK_SECONDS = 15 * 60


async def authenticate(core: Core, token: str | None, audience: str | None = None) -> Caller:
    """`audience` is the address that is asked, if tokens are issued for it alone."""
    if not token:
        raise Unauthenticated("no token; send Authorization: Bearer <token>")
    digest = token_digest(token)
    if audience and digest not in core.environment_users:
        access = await core.database.read(sign_ins.find, "access", digest)
        return await caller_of(core, access.credential if access else digest, audience)
    return await caller_of(core, digest)


async def caller_of(core: Core, credential: str, audience: str | None = None) -> Caller:
    """For a sign-in that remembers what it was made with. Never pass it what a client sent."""
    if credential.startswith(PERSON_PREFIX):
        from codewell.service.auth.standing import caller_for  # only a server that signs people in needs it

        return await caller_for(core, credential.removeprefix(PERSON_PREFIX))
    if user := core.environment_users.get(credential):
        known = [] if user.caller.role is Role.OWNER else await core.cache.inventory.repos()
        return grants.of_environment_user(user, credential, known)
    stored = await core.database.read(tokens.find, credential)
    if stored is None:
        raise Unauthenticated("the token is not valid here; sign in again, or ask an owner for one")
    if stored.state != "active":
        advice = "sign in again" if stored.parent else "ask an owner for another"
        raise Unauthenticated(f"the token has {'been revoked' if stored.revoked_at else 'expired'}; {advice}")
    if stored.audience not in (None, audience):
        raise Unauthenticated(f"the token was issued for {stored.audience} alone")
    depends_on_repos = stored.patterns or (stored.grants is None and not stored.parent)
    known = await core.cache.inventory.repos() if depends_on_repos else []
    return grants.of_token(stored, known, await caller_of(core, stored.parent) if stored.parent else None)


async def everyone(core: Core) -> list[Caller]:
    """All who can come in, as far as is known without asking a host. Their own tokens add nobody."""

    def read(connection: Connection) -> list[Caller]:
        known, rules = repos.list_all(connection), people.rules(connection)
        users = core.environment_users.items()
        signed_in = (grants.of_person(core, one, rules, known) for one in people.list_all(connection))
        return [
            *(grants.of_environment_user(user, digest, known) for digest, user in users),
            *(grants.of_token(one, known) for one in tokens.list_active(connection) if not one.parent),
            *filter(None, signed_in),
        ]

    return await core.database.read(read)


async def one_time_link(core: Core, token: str) -> str:
    """A path on the server that signs in one browser as that token."""
    code = await core.database.write(issue, "link", SignIn(token_digest(token)), LINK_SECONDS)
    return f"/sign-in?code={code}"


async def sign_in_by_token(core: Core, token: str, address: str | None) -> str:
    """The secret for the browser to keep."""
    if not token:
        raise Unauthenticated("paste a token to sign in")
    return await sign_in_browser(core, token_digest(token), "with a token", address)


async def sign_in_by_link(core: Core, code: str, address: str | None) -> str:
    link = await core.database.write(sign_ins.take, "link", token_digest(code))
    if link is None:
        raise Unauthenticated("that link has been used or has expired; sign in with a token")
    return await sign_in_browser(core, link.credential, "with a link", address)


async def sign_in_browser(core: Core, credential: str, how: str, address: str | None) -> str:
    try:
        caller = await caller_of(core, credential)
    except Unauthenticated as refusal:
        await core.database.write(audit.add, Event(None, "sign-in refused", None, str(refusal), address))
        raise
    await core.database.write(audit.add, Event(caller.id, "signed in", caller.id, how, address))
    return await core.database.write(issue, "browser", SignIn(credential), BROWSER_SECONDS)


async def signed_in_as(core: Core, secret: str) -> Caller:
    browser = await core.database.read(sign_ins.find, "browser", token_digest(secret))
    if browser is None:
        raise Unauthenticated("you have been signed out; sign in again")
    return await caller_of(core, browser.credential)


async def sign_out(core: Core, caller: Caller, secret: str) -> None:
    if await core.database.write(sign_ins.take, "browser", token_digest(secret)):
        await core.database.write(audit.add, Event(caller.id, "signed out", caller.id))


def issue(
    connection: Connection, kind: sign_ins.Kind, sign_in: SignIn, seconds: float, prefix: str = ""
) -> str:
    secret = prefix + secrets.token_urlsafe(32)
    sign_ins.add(connection, kind, token_digest(secret), sign_in, seconds)
    return secret
