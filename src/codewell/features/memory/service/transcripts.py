"""Transcripts of coding sessions: private to whoever imports them, unless shared, and kept for a time."""

import asyncio
import time
from dataclasses import dataclass

from msgspec.structs import replace

from codewell.errors import InvalidInput
from codewell.features.memory.model import labels
from codewell.features.memory.model.claude_code import Message, kept_text
from codewell.features.memory.model.kinds import KINDS, opened
from codewell.features.memory.model.kinds.sessions import TranscriptLine, Utterance
from codewell.features.memory.model.records import Selection
from codewell.features.memory.service.ledger import Ledger, reads, writes
from codewell.features.memory.service.names import checked_name, settings_of
from codewell.features.memory.service.records import Found, page_of
from codewell.features.memory.service.rows import add_version, first_row
from codewell.features.memory.service.search import search_records
from codewell.features.memory.store import records
from codewell.service.core import Core, Session

MAX_MESSAGES = 500  # in one request


@dataclass(frozen=True)
class ImportRequest:
    messages: list[Message]
    shared: bool = False


@dataclass(frozen=True)
class Imported:
    added: int = 0
    known: int = 0
    expired: int = 0
    newly_shared: int = 0


def _oldest_kept(core: Core) -> float:
    return time.time() - settings_of(core).transcript_days * 86400


async def import_messages(session: Session, request: ImportRequest) -> Imported:
    """Repeatable: a message is known by its id. Importing again with `shared` shares what was private."""
    if len(request.messages) > MAX_MESSAGES:
        raise InvalidInput(f"send at most {MAX_MESSAGES} messages at a time")
    oldest = _oldest_kept(session.core)
    fresh = [message for message in request.messages if message.at.timestamp() >= oldest]
    lines = await asyncio.to_thread(lambda: {checked_name(m.id, "a message's id"): _line(m) for m in fresh})
    added, newly_shared = await _store(session, lines, shared=request.shared)
    return Imported(added, len(fresh) - added, len(request.messages) - len(fresh), newly_shared)


def _line(message: Message) -> tuple[TranscriptLine, float]:
    content = kept_text(message.content)  # the CLI has redacted it already, but another client may not have
    line = TranscriptLine(message.conversation, message.role, content, message.folder, message.branch)
    return line, min(message.at.timestamp(), time.time())


@writes
def _store(
    ledger: Ledger, lines: dict[str, tuple[TranscriptLine, float]], *, shared: bool
) -> tuple[int, int]:
    """In bulk, and only ever into the caller's own scope."""
    scope, connection = labels.person(ledger.author), ledger.connection
    audience = ledger.clearance.restrictions | (set() if shared else {scope})
    known = records.matching(
        connection, [TranscriptLine.kind], Selection(scope, key=list(lines), state=None), "key"
    )
    taken = {row.key for row in known}
    rows = [
        replace(first_row(line, scope, key, None, audience, ledger.author), created_at=at, written_at=at)
        for key, (line, at) in lines.items()
        if key not in taken
    ]
    records.save(connection, rows)
    private = [row for row in known if shared and row.audience == scope]
    for row in private:
        record = opened(replace(row, audience=labels.pack(audience)))
        add_version(connection, record, record.body, ledger.author, "shared", None)
    return len(rows), len(private)


async def search(session: Session, query: str, limit: int) -> Found:
    """Every word must match. It also covers other kinds of message, such as those to resident agents."""
    await expire(session.core)  # there may be no server to do it
    kinds = [kind for kind in KINDS.values() if issubclass(kind, Utterance)]
    return await search_records(session, kinds, query, limit=limit, every_word=True)


@reads
def latest(ledger: Ledger, limit: int, skip: int) -> Found:
    return page_of(ledger, TranscriptLine, Selection(since=_oldest_kept(ledger.core)), "newest", limit, skip)


async def expire(core: Core) -> None:
    while old := await core.database.read(
        records.created_before, TranscriptLine.kind, _oldest_kept(core), 1000
    ):
        await core.database.write(records.erase, old)
