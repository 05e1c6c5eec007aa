"""A message to an agent, and its answer."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from codewell.errors import CodewellError, Conflict, InvalidInput, StoreError, TooLarge, explain
from codewell.features.agents.llm import prompts
from codewell.features.agents.llm.tasks import Listener
from codewell.features.agents.model import Answer, Event, SendRequest
from codewell.features.agents.service import citations, history, leases, letta, roster
from codewell.features.agents.service.history import Said
from codewell.features.agents.service.turns import AgentTurn, Work, begin
from codewell.features.memory.model.kinds.residents import AgentMessage
from codewell.features.memory.service.clearance import Turn
from codewell.service.core import Session
from codewell.service.repos import catalogue

MAX_MESSAGE_CHARS = 100_000
MAX_CHAIN, MAX_PASSED_ON = 3, 5  # agents waiting on one another; messages between agents for one question
QUIET_SECONDS = 10  # a stream says that it is alive this often, for proxies that close idle ones

log = logging.getLogger("codewell")


async def send(
    session: Session, request: SendRequest, channel: str, listen: Listener = lambda _: None
) -> Answer:
    """The message is stored before anything can fail. No turn holds a lock, so none can wait on another."""
    work, asked = await _accept(session, request, channel, listen)
    if isinstance(session, AgentTurn):
        return await _answer(work, asked)
    return await asyncio.shield(_outliving(work, asked))


async def stream(session: Session, request: SendRequest, channel: str) -> AsyncIterator[Event]:
    """Raises if the message is refused. Otherwise the events end with an answer or an error."""
    queue: asyncio.Queue[Event | None] = asyncio.Queue()
    task = _outliving(*await _accept(session, request, channel, queue.put_nowait))
    task.add_done_callback(lambda _task: queue.put_nowait(None))

    async def events() -> AsyncIterator[Event]:
        while True:
            try:
                event = await asyncio.wait_for(queue.get(), QUIET_SECONDS)
            except TimeoutError:
                event = Event("waiting")
            if event is None:
                break
            yield event
        if task.cancelled():
            yield Event("error", "the server is stopping; your message is kept", "unavailable")
        elif error := task.exception():
            yield Event("error", str(explain(error)), explain(error).code)
        else:
            yield Event("answer", answer=task.result())

    return events()


def _outliving(work: Work, asked: Said) -> asyncio.Task[Answer]:
    """If the sender hangs up, the answer still reaches their history."""
    return work.core.tasks.once(asked.id, lambda: _answer(work, asked))


async def _accept(
    session: Session, request: SendRequest, channel: str, listen: Listener
) -> tuple[Work, Said]:
    if not request.message.strip():
        raise InvalidInput("the message is empty; give its text")
    if len(request.message) > MAX_MESSAGE_CHARS:
        raise TooLarge(f"a message has {MAX_MESSAGE_CHARS:,} characters at most; name the file instead")
    await session.count_use()
    agent = await roster.find(session.core, request.agent)
    within = session if isinstance(session, AgentTurn) else None
    if within:
        _check_passing_on(within, agent.name)
    person = within.people[0] if within else session.caller
    is_narrowed = request.repo or session.caller.is_local
    readable = await (catalogue.choose(session, request.repo) if is_narrowed else catalogue.readable(session))
    channel = "agent" if within else channel
    work = await begin(session.core, agent, person, readable, channel, listen=listen, within=within)
    if agent.is_on_letta:
        await letta.check_may_message(work)
    message = _message(session, work, "user", request.message)
    return work, await history.ask(session, work.person, message, anew=request.new)


def _check_passing_on(turn: AgentTurn, agent: str) -> None:
    if agent in turn.chain:
        raise Conflict(
            f"{agent} is already at work on this question, and is waiting; answer with what you have"
        )
    if len(turn.chain) >= MAX_CHAIN or len(turn.messaged) >= MAX_PASSED_ON:
        raise Conflict("agents have passed this question on often enough; answer with what you have")
    turn.messaged.append(agent)


async def _answer(work: Work, asked: Said) -> Answer:
    prompt = prompts.marked(asked.row.author, work.channel, asked.body.content)
    try:
        async with leases.renewed(work.core, asked.id), work.accounted():
            if work.agent.is_on_letta:
                outcome = await letta.converse(work, prompt)
            else:
                outcome = await work.think(prompt, await history.recall(work, asked))
        cited = await citations.check(work, outcome.text)
    except asyncio.CancelledError:
        await _note_failure(work, asked, "the answer was stopped before it was finished, as by a restart")
        raise
    except Exception as error:
        raise await _failed(work, asked, error) from error
    warnings, profile = list(dict.fromkeys(work.warnings)), work.agent.profile
    facts = {"citations": cited, "tools": work.called, "warnings": warnings}
    said = await history.conclude(
        work.turn, asked, _message(work.turn, work, "assistant", outcome.text, **facts)
    )
    return Answer(
        id=said.id,
        agent=profile.name,
        response=outcome.text,
        stop=outcome.stop,
        citations=cited,
        tools=work.called,
        provider=str(profile.provider),
        model=profile.model,
        usage=work.usage,
        warnings=warnings,
    )


async def _failed(work: Work, asked: Said, error: Exception) -> CodewellError:
    if not isinstance(error, CodewellError):
        log.error("a turn of %s failed", work.agent.name, exc_info=error)
    known = explain(error)
    await _note_failure(work, asked, str(known))
    known.args = (f"{known}. Your message is kept in the conversation",)
    known.details["message_id"] = asked.id
    return known


async def _note_failure(work: Work, asked: Said, why: str) -> None:
    partial = "".join(work.saying)[:MAX_MESSAGE_CHARS].encode(errors="replace").decode()
    notice = _message(work.turn, work, "notice", why, tools=work.called, partial=partial)
    with suppress(StoreError):  # the first failure is the one to report
        await history.conclude(work.turn, asked, notice)


def _message(author: Session, work: Work, role: str, content: str, **facts: Any) -> AgentMessage:
    if isinstance(author, Turn):
        facts |= {"restrictions": sorted(author.restrictions), "sources": sorted(author.sources)}
    return AgentMessage(work.agent.name, role, content, work.channel, **facts)
