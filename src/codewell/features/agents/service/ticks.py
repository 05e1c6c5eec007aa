"""Background turns, which a scheduler starts. They work for nobody, so they read what anybody may."""

import hmac
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs
from sqlalchemy import Connection

from codewell.errors import Forbidden, InvalidInput, Unauthenticated
from codewell.features.agents.llm import prompts
from codewell.features.agents.model import Tick
from codewell.features.agents.service import roster
from codewell.features.agents.service.team import open_to_all
from codewell.features.agents.service.turns import Work, begin
from codewell.features.memory.model.kinds.core_memory import Passage, Signal, Summary
from codewell.features.memory.model.kinds.jottings import Page, PageReply
from codewell.features.memory.model.kinds.residents import Claim
from codewell.features.memory.model.kinds.sessions import Log
from codewell.features.memory.model.records import TEAM, Body, Record, Selection, decode
from codewell.features.memory.service import jottings
from codewell.features.memory.service.clearance import ANYONE
from codewell.features.memory.service.ledger import Ledger, writes
from codewell.features.memory.service.rows import keep
from codewell.features.memory.service.upkeep import recording_failure
from codewell.features.memory.store import records
from codewell.service.callers import token_digest
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue

if TYPE_CHECKING:  # tools load Pydantic, which `codewell --help` does without
    from codewell.tools.declaration import Tool

MAX_REVIEWED, REVIEWED_CHARS, PAGE_CHARS = 100, 1500, 50_000
CLAIM_MARGIN_SECONDS = 60  # a claim outlasts the longest turn by this much, and a crash by no more

# A reflection writes none of these, so it never feeds on itself.
_REVIEWED: list[type[Body]] = [Signal, Summary, Log, Passage, Page, PageReply]
_REFLECTING = ("record_lesson", "record_touchstone", "add_portrait_signal", "write_pending_thoughts")


def check_secret(core: Core, given: str | None) -> None:
    if not (secret := roster.agent_settings(core).tick_secret):
        raise Forbidden("ticks are not configured (REFLECTION_TICK_SECRET missing)")
    if not hmac.compare_digest(token_digest(given or ""), token_digest(secret)):
        raise Unauthenticated("invalid tick secret; send REFLECTION_TICK_SECRET as X-Tick-Secret")


async def reflect(core: Core, agent: str | None) -> Tick:
    work = await _begin(core, agent, "reflection", lambda one: one.read_only or one.name in _REFLECTING)
    name, key = work.agent.name, f"{work.agent.name}/reflection"
    recent = await _claim_recent(work.turn, name, key)
    if isinstance(recent, str):
        return Tick(name, ran=False, skipped=recent)
    entries = (
        str(prompts.Passage(one.id, one.row.author, prompts.clipped(one.body.search_text(), REVIEWED_CHARS)))
        for one in recent
    )
    async with _holding(work, key, recent[-1].row.created_at):
        outcome = await work.think(prompts.REFLECT.format(work="\n\n".join(entries)), [])
    return Tick(name, ran=True, reviewed=len(recent), stop=outcome.stop, tools=work.called)


async def answer_jotting(core: Core, agent: str | None) -> Tick:
    work = await _begin(core, agent, "jottings", lambda tool: tool.read_only)
    name = work.agent.name
    if not (page := await _claim_page(work.turn, name)):
        return Tick(name, ran=False, skipped="there is no new jotting")
    content = prompts.clipped(page.body.content, PAGE_CHARS)
    prompt = prompts.JOTTING.format(author=page.row.created_by, title=page.body.title, content=content)
    async with _holding(work, f"{name}/{page.id}", page.row.created_at):
        outcome = await work.think(prompt, [])
        reply = await jottings.reply(work.turn, page.id, outcome.text)
    return Tick(name, ran=True, page_id=page.id, reply_id=reply.id, stop=outcome.stop, tools=work.called)


async def _begin(core: Core, name: str | None, channel: str, is_offered: Callable[["Tool"], bool]) -> Work:
    agent = await roster.find(core, name)
    if agent.is_on_letta:
        raise InvalidInput(
            f"{agent.name} is on Letta, where a turn cannot be held to team-wide data; name another"
        )
    roster.endpoint(core, agent)
    registered = await catalogue.readable(Session(core, replace(ANYONE, grants=None)))
    shared = await open_to_all(core, registered)
    anyone = replace(ANYONE, grants=frozenset(repo.id for repo in shared))
    return await begin(core, agent, anyone, shared, channel, is_offered=is_offered)


@writes
def _claim_recent(ledger: Ledger, agent: str, key: str) -> list[Record[Body]] | str:
    """What to review, or why there is nothing."""
    claim = _claims(ledger.connection, agent, key).get(key) or Claim(agent)
    if claim.held_until > time.time():
        return "a reflection is under way"
    found = ledger.select(_REVIEWED, Selection(since=claim.done_through), "oldest", MAX_REVIEWED + 1)
    recent = [one for one in found if one.row.created_at > claim.done_through][:MAX_REVIEWED]
    if len(recent) < (enough := roster.agent_settings(ledger.core).reflect_after):
        return f"{len(recent)} of the {enough} records that a reflection waits for have gathered"
    _hold(ledger, claim, key)
    return recent


@writes
def _claim_page(ledger: Ledger, agent: str) -> Record[Page] | None:
    """The oldest that the agent has not replied to. One that has failed waits behind those that have not."""
    claims = _claims(ledger.connection, agent, None)
    replied = records.tally(ledger.connection, [PageReply.kind], Selection(), ["parent", "created_by"])
    topics = jottings.active_topics(ledger)
    waiting = []
    for page in ledger.select(Page, Selection(subject=topics, status="active"), "oldest"):
        claim = claims.get(f"{agent}/{page.id}") or Claim(agent)
        is_dealt_with = claim.done_through or claim.held_until > time.time() or (page.id, agent) in replied
        if page.body.content.strip() and page.row.created_by != agent and not is_dealt_with:
            waiting.append((claim, page))
    if not waiting:
        return None
    claim, page = min(waiting, key=lambda pair: pair[0].attempts)
    _hold(ledger, claim, f"{agent}/{page.id}")
    return page


def _claims(connection: Connection, agent: str, key: str | None) -> dict[str, Claim]:
    rows = records.matching(connection, [Claim.kind], Selection(scope=TEAM, subject=agent, key=key))
    return {row.key: decode(Claim, row.body) for row in rows}


def _hold(ledger: Ledger, claim: Claim, key: str) -> None:
    until = time.time() + roster.agent_settings(ledger.core).agent_seconds + CLAIM_MARGIN_SECONDS
    keep(ledger.connection, structs.replace(claim, held_until=until, attempts=claim.attempts + 1), key)


@asynccontextmanager
async def _holding(work: Work, key: str, through: float) -> AsyncIterator[None]:
    """Work that fails is left for the next tick, unless it has already written something."""
    is_done = False

    def release(connection: Connection) -> None:
        claim = structs.replace(_claims(connection, work.agent.name, key)[key], held_until=0)
        keep(
            connection,
            Claim(claim.agent, done_through=through) if is_done or work.has_written else claim,
            key,
        )

    work.lift_team_wide()
    try:
        async with (
            recording_failure(work.core, f"{work.channel} tick of {work.agent.name}"),
            work.accounted(),
        ):
            yield
            is_done = True
    finally:
        await work.core.database.write(release)
