"""A search, from its request to its answer.

1. Check the request, read its filters, and open a current snapshot of each repository that it means.
2. For `exact` and `regex`, list the matching lines; for filters alone, what they keep.
3. Otherwise gather evidence from the words, while the query is being embedded.
4. Rank, and describe the hits.
"""

from dataclasses import replace
from functools import partial

from codewell.errors import InvalidInput
from codewell.languages.table import LANGUAGES
from codewell.model.answers import SearchAnswer, SearchRequest
from codewell.search import messages
from codewell.search.corpus import Scope
from codewell.search.doubts import doubts
from codewell.search.evidence import Evidence
from codewell.search.grep import Exact, Regex
from codewell.search.leads import Leads
from codewell.search.parts import gist
from codewell.search.query import parse_query
from codewell.search.ranking import Hit, after_pasted, rank
from codewell.search.traces import frame_hits, locate_frames
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import MAX_NAMED
from codewell.service.repos.snapshots import Opened
from codewell.service.search.filters import MAX_RESULTS, Filter, check_query, checked_limit
from codewell.service.search.grep import grep
from codewell.service.search.meaning import PendingVector, embedding, meaning_of
from codewell.service.search.questions import packed_question
from codewell.service.search.results import results_of, term_weights
from codewell.service.search.symbols import Narrowed, listing, narrowed
from codewell.service.search.team import with_team
from codewell.snapshots.segments import computed


async def search(session: Session, request: SearchRequest, *, most: int = MAX_RESULTS) -> SearchAnswer:
    check_query(request.q, blanks_count=request.mode != "auto")
    limit, wanted = checked_limit(request.limit, most), Filter(request)
    here = _answer(session, wanted, replace(request, q=wanted.query.text, limit=limit))
    team = session.team
    answer = await (with_team(team, replace(request, limit=limit), here) if team and team.rest else here)
    answer = answer.abridged(beyond=MAX_NAMED)
    if wanted.query.filters:
        answer = replace(answer, query=request.q)
    if request.detail == "brief":
        return replace(answer, results=[replace(one, content="") for one in answer.results], detail="brief")
    return answer


async def _answer(session: Session, wanted: Filter, request: SearchRequest) -> SearchAnswer:
    if request.mode == "auto":
        if not request.q:
            return await _listed(session, wanted, request)
        if any(letter.isalnum() for letter in request.q):
            return await _ranked(session, wanted, request)
        if wanted.query.of_kind("sym"):
            raise InvalidInput("sym: needs words to search for, or none; punctuation is matched by line")
        request = replace(request, q=request.q.strip(), mode="exact")  # such as `?.`: no words to rank by
    pattern = Exact(request.q) if request.mode == "exact" else Regex(request.q)
    return await grep(session.core, await wanted.open(session), wanted, pattern, request)


async def _in_scope(core: Core, opened: list[Opened], wanted: Filter) -> Narrowed:
    corpus = await core.cache.pooled([one.view for one in opened])
    scope = await computed(corpus, corpus.scope, wanted.key, wanted.test, html=wanted.wants_html)
    return await narrowed(core, scope, wanted.query.of_kind("sym"))


async def _listed(session: Session, wanted: Filter, request: SearchRequest) -> SearchAnswer:
    opening = (await wanted.open(session)).with_files()
    found = await _in_scope(session.core, opening.opened, wanted)
    corpus, warnings = found.scope.corpus, list(opening.warnings)
    hits = await computed(corpus, listing, found, by_file=request.group == "file")
    if not hits:
        warnings.append(wanted.nothing_matches())
    elif len(hits) > request.limit:
        warnings.append(f"these are the first {request.limit} of {len(hits):,}; add words to rank them by")
    results = await results_of(session.core, opening.opened, corpus, hits[: request.limit], {})
    return SearchAnswer(request.q, results, opening.infos, warnings)


async def _ranked(session: Session, wanted: Filter, request: SearchRequest) -> SearchAnswer:
    core = session.core
    with embedding(session, gist(request.q)) as vector:
        opening = (await wanted.open(session)).with_files()
        here = partial(ranked_among, core, opening.opened, wanted, request, vector)
        question = partial(packed_question, wanted.typed, request, opening.opened, vector)
        answer = await (core.searchers.answer(here, question) if core.searchers else here())
    return replace(answer, warnings=opening.warnings + answer.warnings)


async def ranked_among(
    core: Core, opened: list[Opened], wanted: Filter, request: SearchRequest, vector: PendingVector
) -> SearchAnswer:
    """It needs nothing of the caller, so another process may do it."""
    found = await _in_scope(core, opened, wanted)
    scope, corpus = found.scope, found.scope.corpus
    if not scope.file_count:
        return SearchAnswer(request.q, [], [one.info for one in opened], [wanted.nothing_matches()])
    evidence, leads, candidates = await computed(corpus, _by_words, scope, request.q)
    numbers = sorted({int(corpus.file_of[chunk]) for chunk in candidates})
    texts = await core.cache.contents.texts([corpus.files[number] for number in numbers])
    pasted = await computed(corpus, _pasted, evidence, candidates, dict(zip(numbers, texts, strict=True)))
    meaning = await meaning_of(core, opened, corpus, vector)
    evidence = evidence.with_meaning(meaning.similarities)
    hits, doubted = await computed(corpus, _best, evidence, leads, pasted, request)
    warnings = meaning.warnings + doubted
    weights = term_weights(evidence)
    results = await results_of(core, opened, corpus, hits, weights, explain=request.explain)
    return SearchAnswer(request.q, results, meaning.infos, warnings)


def _by_words(scope: Scope, text: str) -> tuple[Evidence, Leads, list[int]]:
    """With the chunks in which the text may have been written, if it was pasted."""
    evidence = Evidence(scope, parse_query(text), frames=locate_frames(LANGUAGES.conventions, scope, text))
    return evidence, Leads(evidence), [] if evidence.query.is_report else messages.candidate_chunks(evidence)


def _pasted(evidence: Evidence, candidates: list[int], texts: dict[int, bytes]) -> list[Hit]:
    """The frames of a stack trace, then where a message was written. In a report both are only evidence."""
    if evidence.query.is_report:
        return []
    return [
        *frame_hits(evidence.corpus, evidence.frames),
        *messages.message_hits(evidence, candidates, texts),
    ]


def _best(
    evidence: Evidence, leads: Leads, pasted: list[Hit], request: SearchRequest
) -> tuple[list[Hit], list[str]]:
    ranked = rank(evidence, leads, request.limit, by_file=request.group == "file", explain=request.explain)
    hits = after_pasted(pasted, ranked)[: request.limit]
    return hits, doubts(evidence, hits)
