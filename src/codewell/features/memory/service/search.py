"""Finding records by words and by meaning."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from codewell.embeddings.base import Vectors
from codewell.errors import EmbedderError, InvalidInput
from codewell.features.memory.model import ranking
from codewell.features.memory.model.index import Findings
from codewell.features.memory.model.records import Body
from codewell.features.memory.service.ledger import Ledger, reads
from codewell.features.memory.service.library import RECORDS_PER_BATCH
from codewell.features.memory.service.records import Found, select
from codewell.features.memory.service.state import state_of
from codewell.features.memory.store.rows import EVERYTHING, Selection
from codewell.service.core import Session
from codewell.service.search.meaning import embed_query

MAX_QUERY_CHARS = 4000
MAX_RESULTS = 50
WAIT_FOR_VECTORS_SECONDS = 2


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
    library, limit = state_of(session.core).library, min(max(limit, 1), MAX_RESULTS)
    terms = ranking.terms_of(query, every_word=every_word)
    vector, warnings = await _meaning(session, query) if not every_word else (None, [])

    async def look() -> list[Findings]:
        shelves = await library.shelves(kinds)
        allowed = replace(selection, audience=await _audiences(session))
        return await asyncio.to_thread(
            lambda: [shelf.look(allowed, keep, terms, vector) for shelf in shelves]
        )

    embedder = session.core.embedder
    if embedder and vector is not None and 0 < len(await library.lacking(kinds)) <= RECORDS_PER_BATCH:
        # What was written a moment ago should be found by its meaning too.
        filling = session.core.tasks.once(
            ("embed records", *kinds), partial(library.embed_some, embedder, kinds)
        )
        await asyncio.wait([filling], timeout=WAIT_FOR_VECTORS_SECONDS)
    findings = await look()
    while True:
        scores = dict(await asyncio.to_thread(ranking.rank, findings, limit, every_word=every_word))
        found = {record.id: record for record in await reads(Ledger.by_ids)(session, scores)}
        if not (missing := [record_id for record_id in scores if record_id not in found]):
            break
        await library.still_there(missing)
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
    state_of(session.core).library.dimensions = len(vector)
    return vector, []


@reads
def _audiences(ledger: Ledger) -> list[str]:
    return ledger.clearance.audiences
