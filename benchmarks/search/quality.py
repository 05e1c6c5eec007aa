"""What a search returns, beside BM25 and Semble on the same questions. Run `train.py` first.

Each repository is searched with the ranker that never saw it.
"""

import asyncio
import json
import subprocess
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np

from benchmarks.search.examples import session_in
from benchmarks.search.questions import Question, all_questions, parser, summary
from benchmarks.search.tools import Found, Semble
from codewell.model.answers import SearchAnswer, SearchRequest
from codewell.search import ranker
from codewell.search.bm25 import rarity, saturation
from codewell.search.postings import Field
from codewell.search.terms import term, words
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.search import search

RESULTS = 10

Answers = list[tuple[Question, list[Found]]]


async def ask(session: Session, work: Path, question: Question, folder: str | None = None) -> SearchAnswer:
    request = SearchRequest(question.query, repo=folder or question.folder, ref=question.ref, limit=RESULTS)
    with patch.object(ranker, "SHIPPED", work / "held out" / question.repo):
        return await search(session, request)


async def bm25(session: Session, question: Question) -> list[Found]:
    """Over the same chunks and the same split and stemmed words, with the query as one bag."""
    [opened] = (await open_snapshots(session, question.folder, question.ref)).opened
    corpus = await opened.view.corpus()
    scope, lengths = corpus.scope(None, None, html=False), corpus.chunk_lengths[Field.WORD]
    terms, repeats = np.unique([term(word) for word in words(question.query)], return_counts=True)
    found = scope.in_chunks(Field.WORD, terms.tolist())
    weights = repeats * rarity(np.bincount(found.terms, minlength=len(terms)), scope.chunk_count)
    fullness = saturation(found.counts, lengths[found.places], lengths[scope.chunks].mean())
    scores = np.bincount(found.places, weights[found.terms] * fullness, len(lengths))
    best = np.argsort(-scores, kind="stable")[:RESULTS]
    return [Found(corpus.files[corpus.file_of[n]].path, *corpus.lines[n].tolist(), 0) for n in best]


async def answers_of_semble(semble: Semble, questions: list[Question]) -> Answers:
    """It searches folders, so each commit is written out."""
    answers = []
    for folder, ref in dict.fromkeys((question.folder, question.ref) for question in questions):
        with tempfile.TemporaryDirectory() as copy:
            if ref:
                archive = subprocess.check_output(["git", "-C", folder, "archive", ref])
                subprocess.run(["tar", "-xC", copy], input=archive, check=True)
            async with semble.mcp() as mcp:
                for question in (q for q in questions if (q.folder, q.ref) == (folder, ref)):
                    answers.append(
                        (question, await semble.ask(mcp, question.query, copy if ref else folder, RESULTS))
                    )
    return answers


def report(label: str, answers: Answers, by_words: Answers) -> None:
    print(f"{label}, {len(answers)} questions:", summary(answers), flush=True)
    if len(answers) < len(by_words):
        asked = {id(question) for question, _ in answers}
        print("    the same by words:", summary([one for one in by_words if id(one[0]) in asked]), flush=True)


async def report_warnings(
    ask_of: Callable[[Question, str], Awaitable[SearchAnswer]], questions: list[Question]
) -> None:
    """The wrong repository is the one half the list away, which is in another language."""
    folders = list(dict.fromkeys(question.folder for question in questions))
    for label, shift in (("right", 0), ("wrong", len(folders) // 2)):
        given = [
            await ask_of(q, folders[(folders.index(q.folder) + shift) % len(folders)]) for q in questions
        ]
        share = mean(any(warning.startswith("nothing") for warning in one.warnings) for one in given)
        print(f"Warned of a weak match on {share:.1%} of queries asked of the {label} repository")


async def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--semble", type=Path, help="the `semble` program, in its own environment")
    arguments.add_argument(
        "--semble-every", type=int, default=20, metavar="N", help="it is asked every Nth report"
    )
    options = arguments.parse_args()
    questions = [question for question in all_questions(options) if question.set != "mined"]
    answers: dict[str, Answers] = {"With vectors": [], "By words": [], "BM25": []}
    async with (
        session_in(options.work) as whole,
        session_in(options.work, CODEWELL_EMBEDDINGS="none") as plain,
    ):
        for question in questions:
            for label, session in (("With vectors", whole), ("By words", plain)):
                answer = await ask(session, options.work, question)
                if session is plain or answer.snapshots[0].embedded == 1:
                    answers[label].append((question, [Found.of(asdict(result)) for result in answer.results]))
            answers["BM25"].append((question, await bm25(plain, question)))
        for label, own in answers.items():
            report(label, own, answers["By words"])
        labelled = [question for question in questions if question.set == "labelled"]
        await report_warnings(lambda question, folder: ask(plain, options.work, question, folder), labelled)
    if options.semble:
        reports = [question for question in questions if question.set == "reports"]
        chosen = [q for q in questions if q.set in ("commits", "paraphrases")] + reports[
            :: options.semble_every
        ]
        own = await answers_of_semble(Semble(options.semble, options.work / "semble"), chosen)
        report("Semble", own, answers["By words"])
    published = json.loads((options.labels / "published.json").read_text()).values()
    print(f"Semble, labelled, as published: {mean(scores['semble'] for scores in published):.3f}")


if __name__ == "__main__":
    asyncio.run(main())
