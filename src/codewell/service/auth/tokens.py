"""Making, listing, changing and revoking tokens. Owners do it for anyone, and people for themselves."""

import re
import secrets
import time
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import Conflict, Forbidden, InvalidInput, NotFound
from codewell.model.access import Me
from codewell.model.answers import timestamp
from codewell.model.index import Repo
from codewell.model.people import PERSON_PREFIX, Event, Token
from codewell.model.tokens import GrantsRequest, NewToken, RevokeRequest, TokenInfo, TokenList, TokenRequest
from codewell.service.auth.grants import checked_patterns, is_pattern
from codewell.service.callers import Caller, EnvironmentUser, Role, token_digest
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue
from codewell.store import audit, orgs, people, sign_ins, tokens

PREFIX = "cw_"  # lets secret scanners, and our own log, recognise a token
MAX_DAYS, MAX_POWERS, MAX_GRANTS, MAX_OWN = 36_500, 200, 1000, 100

_NAME = re.compile(r"\w[\w.@+-]{0,99}")  # without a colon, so no token can pass for a person


async def create_token(session: Session, request: TokenRequest) -> NewToken:
    caller = session.caller
    is_own = request.own or (_is_person(caller) and caller.role is not Role.OWNER)
    if not is_own or Role(request.role) is not Role.COLLABORATOR or request.powers:
        caller.require_owner("give a token a role or powers" if is_own else "create a token")
    _check(request)
    secret, token = mint(request)
    token = replace(token, **await _granting(session, request.repos))
    if is_own:
        await _check_may_make_own(session)
        token = replace(token, user_id=caller.id, parent=caller.credential, label=request.user)
    info = _info(token, await catalogue.readable(session))
    await session.core.database.write_durably(store, token, _event(caller, "token made", info))
    return NewToken(secret, info)


async def first_owner_token(core: Core) -> str | None:
    """Made only if there has never been a token, and by one replica alone."""
    if core.environment_users:
        return None
    secret, token = mint(TokenRequest("owner", "owner"))
    if not await core.database.write_durably(tokens.add_if_first, token):
        return None
    await core.database.write(audit.add, _event(None, "token made", _info(token, [])))
    return secret


async def list_tokens(session: Session, _request: None = None) -> TokenList:
    if not _is_person(session.caller):
        session.caller.require_owner("list tokens")
    return TokenList(await _theirs_to_manage(session))


async def describe_caller(session: Session, _request: None = None) -> Me:
    caller, known = session.caller, await catalogue.readable(session)
    own = [_info(token, known) for token in await _own(session) if token.state == "active"]
    return Me(caller.id, caller.role.value, len(known), _is_person(caller), own)


async def change_grants(session: Session, request: GrantsRequest) -> TokenList:
    """Returns the tokens that it changed."""
    named = await _named(session, request.id, "change a token")
    if request.all == (request.repos is not None):
        raise InvalidInput("give either the token's whole new list of repositories, or all")
    changed = [token for token in named if token.state == "active" and not token.is_connection]
    if not changed:
        raise InvalidInput("only an active token can be changed, and not a program's that was signed in")
    for token in changed:
        _check_repos(token.role, request.repos)
    values = await _granting(session, request.repos)
    now_reads = "no list" if request.repos is None else ", ".join(request.repos) or "no repositories"

    def change(connection: Connection) -> None:
        for token in changed:
            tokens.change(connection, token.id, **values)
            detail = f"{token.id}: from {token.reads} to {now_reads}"
            audit.add(connection, Event(session.caller.id, "token changed", token.user, detail))

    await session.core.database.write_durably(change)
    return await _as_they_are_now(session, changed)


async def revoke_token(session: Session, request: RevokeRequest) -> TokenList:
    """Returns the tokens that it revoked. A person's name also signs their browsers out."""
    caller, database, user = session.caller, session.core.database, request.id.lower()
    may_sign_out = user.isprintable() and (
        caller.role is Role.OWNER or (_is_person(caller) and user == caller.id)
    )
    person = await database.read(people.get, user) if may_sign_out else None
    if person:
        named = [token for token in await _theirs_to_manage(session) if token.user == user]
    else:
        named = await _named(session, request.id, "revoke a token")

    def revoke(connection: Connection) -> None:
        tokens.revoke(connection, [token.id for token in named])
        for token in named:
            if token.state == "active":
                audit.add(connection, _event(caller, "token revoked", token))
        if person:
            sign_ins.remove_all(connection, person.credential)
            audit.add(connection, Event(caller.id, "signed out", person.id, "everywhere"))

    await database.write_durably(revoke)
    return await _as_they_are_now(session, named)


def mint(request: TokenRequest) -> tuple[str, Token]:
    secret, now = PREFIX + secrets.token_urlsafe(32), time.time()
    return secret, Token(
        id=secrets.token_hex(6),
        digest=token_digest(secret),
        user_id=request.user.lower(),
        role=request.role,
        grants=None,
        project=request.project,
        agent=request.agent,
        powers=sorted(set(request.powers)),
        created_at=now,
        expires_at=now + request.days * 86_400 if request.days else None,
    )


def store(connection: Connection, token: Token, event: Event) -> None:
    tokens.add(connection, token)
    audit.add(connection, event)


def _is_person(caller: Caller) -> bool:
    """Whether they act in person: on the page or through `codewell login`, and not with a token of theirs."""
    return (caller.credential or "").startswith(PERSON_PREFIX)


async def _own(session: Session) -> list[Token]:
    caller = session.caller
    under_name = await session.core.database.read(tokens.list_of, caller.id)
    return [
        one for one in under_name if one.parent and (_is_person(caller) or one.parent == caller.credential)
    ]


async def _check_may_make_own(session: Session) -> None:
    if not _is_person(session.caller):
        raise Forbidden(
            "only a person who has signed in, on the page or with `codewell login`, has own tokens"
        )
    if sum(token.state == "active" and not token.client_id for token in await _own(session)) >= MAX_OWN:
        raise Conflict(f"you have {MAX_OWN} tokens, which is the limit; revoke one first")


async def _theirs_to_manage(session: Session) -> list[TokenInfo]:
    core, known = session.core, await catalogue.readable(session)
    if session.caller.role is not Role.OWNER:
        return [_info(token, known) for token in await _own(session)]
    defined = [_environment_info(user, known) for user in core.environment_users.values()]
    return defined + [_info(token, known) for token in await core.database.read(tokens.list_all)]


async def _named(session: Session, name: str, action: str) -> list[TokenInfo]:
    named = [one for one in await _theirs_to_manage(session) if name.lower() in (one.id.lower(), one.user)]
    if not named and not _is_person(session.caller):
        session.caller.require_owner(action)
    if not named:
        raise NotFound(f"there is no token or user {name[:100]}; see `codewell token list`")
    if defined := next((token for token in named if token.created_at is None), None):
        raise InvalidInput(
            f"{defined.id} is in the server's environment: change or unset it there, and restart. "
            "Name stored tokens by id"
        )
    return named


async def _as_they_are_now(session: Session, earlier: list[TokenInfo]) -> TokenList:
    ids = {token.id for token in earlier}
    return TokenList([token for token in await _theirs_to_manage(session) if token.id in ids])


async def _granting(session: Session, named: list[str] | None) -> dict[str, Any]:
    """A token's fields for that list. A pattern does not reach into an organisation followed later."""
    if named is None:
        return {"grants": None, "patterns": None, "orgs": None}
    ids = {(await catalogue.existing(session, name)).id for name in named if not is_pattern(name)}
    followed = await session.core.database.read(orgs.list_all)
    patterns = checked_patterns([name for name in named if is_pattern(name)])
    return {"grants": sorted(ids), "patterns": patterns, "orgs": [org.id for org in followed]}


def _check(request: TokenRequest) -> None:
    if len(request.powers) > MAX_POWERS:
        raise InvalidInput(f"a token has at most {MAX_POWERS} powers")
    for name in (request.user, request.project, request.agent, *request.powers):
        if name is not None and not _NAME.fullmatch(name):
            raise InvalidInput(f"{name[:100]!r} cannot be a name; give 1 to 100 letters, digits or . _ @ + -")
    _check_repos(request.role, request.repos)
    if request.days is not None and not 0 < request.days <= MAX_DAYS:
        raise InvalidInput(f"days must be above 0 and at most {MAX_DAYS:,}")


def _check_repos(role: str, named: list[str] | None) -> None:
    if named is not None and role == Role.OWNER:
        raise InvalidInput("an owner reads every repository; choose another role to limit the token")
    if len(named or ()) > MAX_GRANTS:
        raise InvalidInput(f"a token has at most {MAX_GRANTS:,} repositories; give a pattern such as acme/*")


def _event(caller: Caller | None, action: str, token: TokenInfo) -> Event:
    name = f"{token.id} ({token.label})" if token.label else token.id
    return Event(caller.id if caller else None, action, token.user, f"{name}: {token.role}, {token.reads}")


def _withheld(role: str, known: list[Repo]) -> int:
    return 0 if role == Role.OWNER else sum(repo.is_restricted for repo in known)


def _info(token: Token, known: list[Repo]) -> TokenInfo:
    granted = sorted(repo.name for repo in known if repo.id in (token.grants or ()))
    return TokenInfo(
        id=token.id,
        user=token.user_id,
        role=token.role,
        repos=None if token.grants is None else [*granted, *(token.patterns or ())],
        project=token.project,
        agent=token.agent,
        powers=token.powers,
        state=token.state,
        created_at=timestamp(token.created_at),
        expires_at=timestamp(token.expires_at) if token.expires_at else None,
        label=token.label,
        is_connection=token.client_id is not None,
        withheld=_withheld(token.role, known) if token.grants is None and not token.parent else 0,
    )


def _environment_info(user: EnvironmentUser, known: list[Repo]) -> TokenInfo:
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
        withheld=_withheld(caller.role, known) if user.repos is None else 0,
    )
