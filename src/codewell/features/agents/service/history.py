"""A person's conversation with an agent: the whole record, and the part of it that a model is shown."""

import time
from dataclasses import replace
from itertools import zip_longest

from codewell.errors import Conflict
from codewell.features.agents.llm import prompts
from codewell.features.agents.llm.tasks import Line
from codewell.features.agents.model import History, HistoryRequest, Message, Progress
from codewell.features.agents.service import leases, roster
from codewell.features.agents.service.turns import Work
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds.residents import AgentMessage, Fold
from codewell.features.memory.model.records import Record, Selection
from codewell.features.memory.service import records
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.records import MAX_LISTED
from codewell.model.answers import timestamp
from codewell.service.core import Session
from codewell.store import repos

MAX_UNFOLDED = 400  # messages; only an import leaves more, and then the agent starts from the latest

Said = Record[AgentMessage]


async def history(session: Session, request: HistoryRequest) -> History:
    """The caller's own; not even an owner reads another's."""
    return await _page(session, (await roster.find(session.core, request.agent)).name, request)


@reads
def _page(ledger: Ledger, agent: str, request: HistoryRequest) -> History:
    ours = Selection(scope=labels.person(ledger.author), subject=agent)
    limit, skip = min(max(request.limit, 1), MAX_LISTED), min(max(request.skip, 0), 2**31)
    found = ledger.select(AgentMessage, ours, "newest", limit + 1, skip)
    summary = next((fold.body.summary for fold in ledger.select(Fold, ours, limit=1)), None)
    held = leases.are_held(ledger.connection, [one.id for one in found])
    since = replace(ours, since=found[-1].row.created_at if found else None)
    starts = [fold.body.through for fold in ledger.select(Fold, since) if not fold.body.summary]
    messages = []
    for said, earlier in zip_longest(found[:limit], found[1 : limit + 1]):
        is_anew = earlier and any(earlier.row.created_at < at <= said.row.created_at for at in starts)
        progress = _progress(said, held, is_last=not skip and said is found[0])
        messages.append(replace(shown(said), progress=progress, starts_anew=bool(is_anew)))
    return History(agent, messages[::-1], len(found) > limit, summary or None)


def _progress(said: Said, held: dict[str, bool], *, is_last: bool) -> Progress | None:
    if held.get(said.id):
        return "answering"
    return "interrupted" if said.id in held or (is_last and said.body.role == "user") else None


def shown(said: Said) -> Message:
    body, at = said.body, timestamp(said.row.created_at)
    return Message(
        said.id,
        body.role,
        said.row.author,
        body.channel,
        body.content,
        at,
        body.citations,
        body.tools,
        body.warnings,
        body.partial,
    )


@writes
def ask(ledger: Ledger, person: str, message: AgentMessage, *, anew: bool) -> Said:
    scope = labels.person(person)
    if message.channel == "web":
        _check_not_repeated(ledger, scope, message)
    if anew:
        ledger.put(Fold(message.conversation, "", time.time()), scope)
    asked = ledger.put(message, scope)
    leases.take(ledger.connection, asked)
    return asked


def _check_not_repeated(ledger: Ledger, scope: str, message: AgentMessage) -> None:
    """A double click would pay for the answer twice."""
    for last in ledger.select(AgentMessage, Selection(scope=scope, subject=message.conversation), limit=1):
        if last.body == message and leases.are_held(ledger.connection, [last.id]).get(last.id):
            raise Conflict("that message is being answered already", {"message_id": last.id})


@writes
def conclude(ledger: Ledger, asked: Said, message: AgentMessage) -> Said:
    """With the answer, or with a notice of why there is none."""
    leases.release(ledger.connection, asked.id)
    return ledger.put(message, asked.row.scope)


async def recall(work: Work, asked: Said) -> list[Line]:
    """What came before `asked`, folded first if it has grown long. The turn inherits its restrictions."""
    # Read apart from the turn, since being this person's does not by itself restrict what the turn writes.
    fold, messages = await _unfolded(replace(work.turn, restrictions=set()), work, asked)
    present = {labels.repo(repo.id) for repo in await work.core.database.read(repos.list_all)}
    earlier: list[Fold | AgentMessage] = [one.body for one in messages]
    for body in [fold, *earlier] if fold else earlier:
        work.turn.restrictions.update(body.restrictions, present.intersection(body.sources))
    work.lift_team_wide()
    summary, limit = fold.summary if fold else "", roster.agent_settings(work.core).fold_chars
    if len(messages) >= MAX_UNFOLDED // 2 or sum(len(one.body.content) for one in messages) > limit:
        older, messages = _divided(messages, limit // 3)
        summary = await _fold(work, summary, older, limit)
    lines = [Line(False, f"[Codewell] A summary of this conversation so far:\n{summary}")] if summary else []
    return lines + [Line(one.body.role == "assistant", _spoken(one)) for one in messages]


@reads
def _unfolded(ledger: Ledger, work: Work, asked: Said) -> tuple[Fold | None, list[Said]]:
    ours = Selection(scope=labels.person(work.person), subject=work.agent.name)
    fold = next((one.body for one in ledger.select(Fold, ours, limit=1)), None)
    since = fold.through if fold else 0
    spoken = replace(ours, type=("user", "assistant"), since=since)
    found = reversed(ledger.select(AgentMessage, spoken, limit=MAX_UNFOLDED))
    return fold, [one for one in found if since < one.row.created_at < asked.row.created_at]


def _divided(messages: list[Said], room: int) -> tuple[list[Said], list[Said]]:
    """The latest that fit stay word for word, beginning with one of the person's."""
    cut = len(messages)
    for position in reversed(range(max(len(messages) - MAX_UNFOLDED // 8, 1), len(messages))):
        if (room := room - len(messages[position].body.content)) < 0:
            break
        if messages[position].body.role == "user":
            cut = position
    return messages[:cut], messages[cut:]


async def _fold(work: Work, earlier: str, older: list[Said], limit: int) -> str:
    is_huge = sum(len(one.body.content) for one in older) > 3 * limit
    share = max(3 * limit // len(older), 500) if is_huge else 3 * limit
    parts = [f"The summary so far:\n{earlier}"] if earlier else []
    parts += [f"{one.body.role}: {prompts.clipped(_spoken(one), share)}" for one in older]
    summary = await work.complete(
        prompts.FOLD.format(words=min(max(limit // 60, 50), 1000)), "\n\n".join(parts)
    )
    read = sorted(work.turn.restrictions), sorted(work.turn.sources)
    fold = Fold(work.agent.name, summary, older[-1].row.created_at, *read)
    await records.put(work.turn, fold, labels.person(work.person))
    return summary


def _spoken(said: Said) -> str:
    body = said.body
    return (
        body.content
        if body.role == "assistant"
        else prompts.marked(said.row.author, body.channel, body.content)
    )
