"""Search: by words and meaning, or line by line."""

import asyncio
from dataclasses import replace

from codewell.languages.table import LANGUAGES
from codewell.model.answers import SearchAnswer, SearchRequest
from codewell.search import messages
from codewell.search.corpus import Scores
from codewell.search.doubts import doubts
from codewell.search.evidence import Evidence
from codewell.search.grep import literal_finder, regex_finder
from codewell.search.query import parse_query
from codewell.search.ranking import Hit, rank, word_values
from codewell.search.traces import frame_hits
from codewell.service.core import Core, Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.filters import MAX_RESULTS, Filter, check_query, checked_limit
from codewell.service.search.grep import grep
from codewell.service.search.meaning import embedding, meaning_of
from codewell.service.search.results import results_of
from codewell.snapshots.segments import computed


async def search(session: Session, request: SearchRequest, *, most: int = MAX_RESULTS) -> SearchAnswer:
    check_query(request.q, blanks_count=request.mode != "auto")
    request = replace(request, limit=checked_limit(request.limit, most))
    wanted = Filter(request.path, request.lang)
    if request.mode == "auto" and not any(letter.isalnum() for letter in request.q):
        request = replace(request, q=request.q.strip(), mode="exact")  # such as `?.`: no words to rank by
    if request.mode == "auto":
        return await _ranked(session, wanted, request)
    find = literal_finder(request.q) if request.mode == "exact" else regex_finder(request.q)
    opening = await open_snapshots(session, request.repo, request.ref)
    return await grep(session.core, opening, wanted, find, request)


async def _ranked(session: Session, wanted: Filter, request: SearchRequest) -> SearchAnswer:
    """All that needs only words is done while the query is being embedded and scored."""
    core = session.core
    with embedding(session, request.q) as vector:
        opening = (await open_snapshots(session, request.repo, request.ref)).with_files()
        corpus = await core.cache.pooled([one.view for one in opening.opened])
        scope = await computed(corpus, corpus.scope, wanted.key, wanted.test, html="html" in wanted.languages)
        if not scope.file_count:
            return SearchAnswer(request.q, [], opening.infos, [*opening.warnings, wanted.nothing_matches()])
        evidence = Evidence(scope, parse_query(request.q))
        meaning, (pasted, by_words) = await asyncio.gather(
            meaning_of(core, opening.opened, corpus, vector), _from_words(core, evidence)
        )

    def conclude() -> tuple[list[Hit], list[str]]:
        whole = evidence.with_meaning(meaning.similarities)
        by_file: dict[int, Hit] = {}
        for hit in (*pasted, *rank(whole, by_words, request.limit)):
            by_file.setdefault(hit.file, hit)
        hits = list(by_file.values())[: request.limit]
        return hits, doubts(whole, hits)

    hits, doubted = await computed(corpus, conclude)
    results = await results_of(core, opening.opened, corpus, hits, explain=request.explain)
    return SearchAnswer(request.q, results, meaning.infos, [*opening.warnings, *meaning.warnings, *doubted])


async def _from_words(core: Core, evidence: Evidence) -> tuple[list[Hit], dict[str, Scores]]:
    return await _pasted_hits(core, evidence), await computed(evidence.corpus, word_values, evidence)


async def _pasted_hits(core: Core, evidence: Evidence) -> list[Hit]:
    """The frames of a stack trace, and then where a message was written."""
    corpus = evidence.corpus
    frames = await computed(corpus, frame_hits, LANGUAGES.conventions, evidence.scope, evidence.query.text)
    candidates = await computed(corpus, messages.candidate_chunks, evidence)
    numbers = sorted({int(corpus.file_of[chunk]) for chunk in candidates})
    texts = dict(
        zip(numbers, await core.cache.contents.texts([corpus.files[n] for n in numbers]), strict=True)
    )
    return [*frames, *await computed(corpus, messages.message_hits, evidence, candidates, texts)]
