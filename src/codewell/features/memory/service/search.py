"""Finding records: by words and by meaning, or by browsing every kind at once."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from codewell.embeddings.base import Vectors
from codewell.errors import EmbedderError, InvalidInput
from codewell.features.memory.model import ranking
from codewell.features.memory.model.index import Findings
from codewell.features.memory.model.kinds import BROWSABLE_KINDS, kind_named
from codewell.features.memory.model.kinds.bookkeeping import Project
from codewell.features.memory.model.records import EVERYTHING, SHOWING, Body, Selection
from codewell.features.memory.service.code_notes import outdated
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.names import checked_name, project_of
from codewell.features.memory.service.notes import present
from codewell.features.memory.service.records import MAX_LISTED, Found, page_of, select
from codewell.features.memory.service.state import RECORDS_PER_BATCH, state_of
from codewell.model.notes import Notes
from codewell.service.core import Session
from codewell.service.search.meaning import embed_query

MAX_QUERY_CHARS = 4000
MAX_RESULTS = 50
WAIT_FOR_VECTORS_SECONDS = 2

PAGE_SIZE = 30


async def search_records(
    session: Session,
    kinds: Sequence[type[Body]],
    query: str,
    selection: Selection = EVERYTHING,
    limit: int = 10,
    *,
    keep: Callable[[dict[str, Any]], bool] | None = None,
    every_word: bool = False,
) -> Found:
    """`keep` can test the columns of `index.GROUPED_BY`; `selection` those, and ids."""
    if not query.strip() or len(query) > MAX_QUERY_CHARS:
        raise InvalidInput(f"give a query of 1 to {MAX_QUERY_CHARS:,} characters")
    query = query.encode(errors="replace").decode()
    search_index, limit = state_of(session.core).search_index, min(max(limit, 1), MAX_RESULTS)
    terms = ranking.terms_of(query, every_word=every_word)
    vector, warnings = await _meaning(session, query) if not every_word else (None, [])

    async def look() -> list[Findings]:
        indexes = await search_index.of_kinds(kinds)
        allowed = replace(selection, audience=await _audiences(session))
        return await asyncio.to_thread(
            lambda: [index.look(allowed, keep, terms, vector) for index in indexes]
        )

    embedder = session.core.embedder
    if embedder and vector is not None and 0 < len(await search_index.lacking(kinds)) <= RECORDS_PER_BATCH:
        # What was written a moment ago should be found by its meaning too.
        filling = session.core.tasks.once(
            ("embed records", *kinds), partial(search_index.embed_some, embedder, kinds)
        )
        await asyncio.wait([filling], timeout=WAIT_FOR_VECTORS_SECONDS)
    findings = await look()
    while True:
        scores = dict(await asyncio.to_thread(ranking.rank, findings, limit, every_word=every_word))
        found = {record.id: record for record in await reads(Ledger.by_ids)(session, scores)}
        if not (missing := [record_id for record_id in scores if record_id not in found]):
            break
        await search_index.still_there(missing)
        findings = await look()
    if lacking := sum(part.unembedded for part in findings):
        state_of(session.core).written.set()
        warnings.append(f"{lacking:,} records have no vectors yet, and were searched by words alone")
    return Found([found[record_id] for record_id in scores], query=query, scores=scores, warnings=warnings)


async def search_or_list(
    session: Session, kinds: Sequence[type[Body]], query: str | None, selection: Selection, limit: int
) -> Found:
    """Without a query, the latest."""
    if query and query.strip():
        return await search_records(session, kinds, query, selection, limit)
    return Found(await select(session, kinds, selection, limit=min(max(limit, 1), MAX_RESULTS)))


async def _meaning(session: Session, query: str) -> tuple[Vectors | None, list[str]]:
    if session.core.embedder is None:
        return None, []
    try:
        vector = await embed_query(session, session.core.embedder, query)
    except EmbedderError as error:
        return None, [f"searched by words alone: {error}"]
    state_of(session.core).search_index.dimensions = len(vector)
    return vector, []


@reads
def _audiences(ledger: Ledger) -> list[str]:
    return ledger.clearance.audiences


def _kinds(name: str | None) -> list[type[Body]]:
    """Transcripts would drown out the rest, so they count only when they are named."""
    if name:
        return [kind_named(name.strip().lower(), BROWSABLE_KINDS)]
    return [kind for kind in BROWSABLE_KINDS.values() if kind.embedded]


async def search_all_kinds(
    session: Session, query: str, kind: str | None, project: str | None, limit: int
) -> Found:
    """A project leaves out only what belongs to other projects."""
    name = project_of(session, project)
    return await search_records(
        session,
        _kinds(kind),
        query,
        limit=limit,
        keep=lambda one: (
            not name or not one["scope"].startswith("project:") or one["scope"] == f"project:{name}"
        ),
    )


@dataclass(frozen=True)
class MemorySearch:
    q: str
    kind: str | None = None
    project: str | None = None
    limit: int = 10


async def search_notes(session: Session, request: MemorySearch) -> Notes:
    found = await search_all_kinds(session, request.q, request.kind, request.project, request.limit)
    shown = await present(session, found.records)
    return Notes(shown.notes, found.warnings + shown.warnings)


@dataclass(frozen=True)
class Overview:
    counts: dict[str, int]  # of the records of each kind
    projects: list[str]


@reads
def overview(ledger: Ledger) -> Overview:
    counts = ledger.tally(list(BROWSABLE_KINDS.values()), EVERYTHING, "kind")
    projects = [project.body.name for project in ledger.select(Project, order="key")]
    return Overview({kind: count for (kind,), count in sorted(counts.items())}, projects)


@reads
def latest_records(
    ledger: Ledger, kind: str | None, project: str | None, state: str | None, skip: int
) -> tuple[Found, int]:
    """With how many there are. `state` is flagged, removed, or outdated for notes whose code has changed."""
    scope = f"project:{checked_name(project, 'a project')}" if project else None
    if state == "outdated":
        flagged = outdated(ledger, [scope] if scope else None, MAX_LISTED)
        found = [record for record in flagged if kind in (None, record.row.kind)]
        return Found(found[skip : skip + PAGE_SIZE], skip), len(found)
    selection = Selection(scope, state=state or SHOWING)
    total = sum(ledger.tally(_kinds(kind), selection).values())
    return page_of(ledger, _kinds(kind), selection, "changed", PAGE_SIZE, skip), total


@reads
def records_below(ledger: Ledger, record_id: str) -> Found:
    return page_of(ledger, list(BROWSABLE_KINDS.values()), Selection(parent=record_id), "oldest", MAX_LISTED)
