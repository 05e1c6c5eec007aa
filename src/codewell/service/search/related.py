"""Finding code that resembles a given place."""

import asyncio

from codewell.errors import InvalidInput
from codewell.indexer.embedding import model_input
from codewell.model.answers import RelatedRequest, SearchAnswer
from codewell.model.code import split_lines
from codewell.search.evidence import Evidence
from codewell.search.postings import chunk_text
from codewell.search.query import parse_query
from codewell.search.ranking import rank_similar
from codewell.service.code.places import find_target, split_target
from codewell.service.core import Session
from codewell.service.repos.catalogue import MAX_NAMED
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.filters import checked_limit
from codewell.service.search.meaning import embedding, meaning_of
from codewell.service.search.results import results_of, symbol_at, term_weights


async def related(session: Session, request: RelatedRequest) -> SearchAnswer:
    """`path` may also be `path:line` or a symbol. A file alone stands for its longest chunk."""
    core, limit = session.core, checked_limit(request.limit)
    opening = (await open_snapshots(session, request.repo, request.ref)).with_files()
    path, line, _ = split_target(request.path)
    place = await find_target(opening.opened, path)
    [text], [layout] = (
        await core.cache.contents.texts([place.file]),
        await core.cache.contents.layouts([place.file]),
    )
    lines = split_lines(text.decode())
    usual = place.definition or max(layout.chunks, key=lambda chunk: chunk.end_line - chunk.start_line)
    line = next(given for given in (request.line, line, usual.start_line) if given is not None)
    if not 1 <= line <= len(lines):
        raise InvalidInput(f"line {line} is not in {place.file.path}, which has 1 to {len(lines)}")

    corpus = await core.cache.pooled([one.view for one in opening.opened])
    chunk = corpus.chunk_at(corpus.numbers[opening.opened.index(place.opened)][place.file.path], line)
    first, last = corpus.lines[chunk].tolist()
    code = chunk_text(symbol_at(layout, line), "\n".join(lines[first - 1 : last]))
    with embedding(session, model_input(core.embedder, code) if core.embedder else code) as vector:
        meaning = await meaning_of(core, opening.opened, corpus, vector)
    scope = corpus.scope(None, None, html=place.file.language == "html")
    evidence = Evidence(scope, parse_query(code[:20_000]), meaning.similarities)
    hits = await asyncio.to_thread(rank_similar, evidence, chunk, limit)
    results = await results_of(core, opening.opened, corpus, hits, term_weights(evidence))
    warnings = opening.warnings + meaning.warnings
    answer = SearchAnswer(f"{place.file.path}:{first}-{last}", results, meaning.infos, warnings)
    return answer.abridged(beyond=MAX_NAMED)
