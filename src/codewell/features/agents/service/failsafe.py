"""A way in for owners when little else works. It uses no tool, no model and no rate limiter."""

import asyncio
import logging
import time
from typing import Any

import msgspec

from codewell import __version__
from codewell.errors import CodewellError, Forbidden, InvalidInput, StoreError, Unauthenticated, explain
from codewell.features.agents.model import FailsafeAnswer
from codewell.features.agents.service import roster
from codewell.features.agents.service.state import state_of
from codewell.features.memory.service.blocks import list_blocks
from codewell.features.memory.service.brief import BriefRequest, brief
from codewell.features.memory.service.names import agent_of
from codewell.model.answers import timestamp
from codewell.model.people import Token
from codewell.service.callers import Caller, Role, token_digest
from codewell.service.core import Core, Session
from codewell.service.ops.health import health
from codewell.store import tokens

COMMANDS = ("PING", "STATUS", "DUMP_MEMORY", "RELOAD_BRIEF")
DATABASE_SECONDS = 3

log = logging.getLogger("codewell.failsafe")
log.setLevel(logging.INFO)  # whatever CODEWELL_LOG_LEVEL says


class Order(msgspec.Struct):
    command: str
    agent: str | None = None


async def remember_owners(core: Core) -> list[Token]:
    """So that a stored token can still PING when the database is gone. Returns those that can be used.

    Someone's own token is not among them, since only their provider can say whether it still holds.
    """
    async with asyncio.timeout(DATABASE_SECONDS):
        active = [token for token in await core.database.read(tokens.list_active) if not token.parent]
    known = state_of(core).owners
    known.clear()
    known.update({token.digest: token for token in active if token.role == Role.OWNER})
    return active


async def handle(core: Core, token: str | None, body: bytes, address: str | None) -> FailsafeAnswer:
    """Every attempt is logged, whether it is obeyed or not."""
    order, user, outcome = _parsed(body), None, "cancelled"
    command = order.command if order else None
    try:
        caller = await _identify(core, token, command)
        user = caller.id
        if caller.role is not Role.OWNER:
            raise Forbidden("only an owner may use the failsafe")
        if order is None:
            raise InvalidInput(f'send {{"command": …}} with one of {", ".join(COMMANDS)}')
        result = await _obey(Session(core, caller, is_counted=True), order)
        outcome = "ok"
    except Exception as error:
        outcome = explain(error).code
        raise
    finally:
        log.warning(
            "failsafe", extra={"command": command, "user": user, "address": address, "outcome": outcome}
        )
    return FailsafeAnswer(True, order.command, result, timestamp(time.time()))


def _parsed(body: bytes) -> Order | None:
    try:
        order = msgspec.json.decode(body, type=Order)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    order.command = order.command.strip().upper()
    return order if order.command in COMMANDS else None


async def _identify(core: Core, token: str | None, command: str | None) -> Caller:
    if not token:
        raise Unauthenticated("no token; send Authorization: Bearer <an owner's token>")
    digest = token_digest(token)
    if user := core.environment_users.get(digest):
        return user.caller
    try:
        stored = next((one for one in await remember_owners(core) if one.digest == digest), None)
    except (StoreError, TimeoutError) as error:
        stored = state_of(core).owners.get(digest)
        if command != "PING" or not stored:  # it may have been revoked since
            raise StoreError(
                "the database is down, so a stored token can only PING; use an owner's USER_TOKEN_<ID>"
            ) from error
    if not stored or stored.state != "active":
        raise Unauthenticated("the token is not valid")
    return Caller(stored.user_id, Role(stored.role), project=stored.project, agent=stored.agent)


async def _obey(session: Session, order: Order) -> Any:
    match order.command:
        case "PING":
            return "PONG"
        case "STATUS":
            return await _status(session)
        case "DUMP_MEMORY":
            return await _memory(session, order.agent)

    return await brief(session, BriefRequest(order.agent))


async def _memory(session: Session, agent: str | None) -> dict[str, Any]:

    blocks, slots = await list_blocks(session, agent), await roster.read_identity(session, agent)
    return {
        "agent": agent_of(session, agent),
        "blocks": {one.body.label: one.body.value for one in blocks if not one.body.is_protected},
        "withheld": [one.body.label for one in blocks if one.body.is_protected],
        "identity": {one.body.slot: one.body.content for one in slots},
    }


async def _status(session: Session) -> dict[str, Any]:
    found = await health(session.core)
    status: dict[str, Any] = {"version": __version__, **vars(found)}
    try:
        status["agents"] = (await roster.list_agents(session)).agents if found.db.ok else None
    except CodewellError as error:
        status |= {"agents": None, "agents_error": str(error)}
    return status
