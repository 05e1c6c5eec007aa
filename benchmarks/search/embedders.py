"""What each embedder finds for its CPU time, by cosine alone.

A candidate is a value of CODEWELL_EMBEDDINGS, then optionally `,code`, `,names` or `,words` for what it is
given of a chunk, and `,64` or the like for the tokens it reads. Each is compared with the first.
"""

import argparse
import asyncio
import hashlib
import pickle
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.search.questions import Question, all_questions, parser
from codewell.app import open_core
from codewell.embeddings import make_embedder, transformer
from codewell.indexer.embedding import chunk_texts, model_input
from codewell.search.postings import summary_text
from codewell.search.terms import as_prose, words
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.settings import load_settings

REPORT_REPOS = {"commons-cli", "commons-csv", "requests"}
FORMS = {"code": lambda text: text, "names": as_prose, "words": lambda text: " ".join(words(text))}
SUMMARY_WEIGHT, RESAMPLES = 0.3, 2000


@dataclass(frozen=True)
class Case:
    """A question and the files that it is asked of: the implementation, and any other that is a target."""

    question: Question
    paths: list[str]
    summaries: list[str]
    chunks: list[list[str]]


async def gather_cases(questions: list[Question], home: Path) -> list[Case]:
    settings = load_settings({"CODEWELL_HOME": str(home), "CODEWELL_EMBEDDINGS": "none"})
    cases = []
    async with open_core(settings) as core:
        session, contents = Session(core, LOCAL_USER), core.cache.contents
        for question in questions:
            [opened] = (await open_snapshots(session, question.folder, question.ref)).opened
            corpus, targets = await opened.view.corpus(), {target.path for target in question.targets}
            roles = zip(corpus.files, corpus.traits, corpus.live, strict=True)
            files = [file for file, traits, live in roles if live and (not traits or file.path in targets)]
            texts, layouts = await contents.texts(files), await contents.layouts(files)
            cases.append(
                Case(
                    question,
                    [file.path for file in files],
                    [summary_text(f.path, layout.summary) for f, layout in zip(files, layouts, strict=True)],
                    [chunk_texts([text], [layout]) for text, layout in zip(texts, layouts, strict=True)],
                )
            )
    return cases


def embed_all(candidate: str, cases: list[Case], work: Path) -> tuple[dict[str, np.ndarray], float]:
    """Vectors by text, and the mean CPU seconds for one of code. Both are kept between runs."""
    setting, *options = candidate.split(",")
    embedder = make_embedder(load_settings({"CODEWELL_HOME": str(work), "CODEWELL_EMBEDDINGS": setting}))
    form = next((FORMS[one] for one in options if one in FORMS), lambda text: model_input(embedder, text))
    tokens = next((int(one) for one in options if one.isdigit()), transformer.MAX_TOKENS)
    kept = work / f"{hashlib.sha256(candidate.encode()).hexdigest()[:16]}.vectors"
    vectors, times = pickle.loads(kept.read_bytes()) if kept.exists() else ({}, [])
    with patch.object(transformer, "MAX_TOKENS", tokens):
        embedder.embed(["probe"])
    for case in cases:
        for text in {*case.summaries, *(text for own in case.chunks for text in own)} - vectors.keys():
            started = time.process_time()
            vectors[text] = embedder.embed_query(form(text))
            times.append(time.process_time() - started)
        if case.question.query not in vectors:
            vectors[case.question.query] = embedder.embed_query(case.question.query)
    kept.write_bytes(pickle.dumps((vectors, times)))
    return vectors, float(np.mean(times))


def ndcg_of_files(case: Case, scores: np.ndarray) -> float:
    targets, gains = {target.path for target in case.question.targets}, 1 / np.log2(np.arange(2, 12))
    is_right = [case.paths[number] in targets for number in np.argsort(-scores, kind="stable")[:10]]
    return gains[: len(is_right)] @ is_right / gains[: len(targets)].sum()


def measure(cases: list[Case], vectors: dict[str, np.ndarray]) -> dict[tuple[str, str], list[float]]:
    found = defaultdict(list)
    for case in cases:
        query = vectors[case.question.query]
        summaries = np.array([vectors[text] @ query for text in case.summaries])
        best_chunks = np.array([max(vectors[text] @ query for text in own) for own in case.chunks])
        cosines = best_chunks + SUMMARY_WEIGHT * summaries
        for way, scores in (("summaries", summaries), ("cosine", cosines)):
            found[case.question.set, way].append(ndcg_of_files(case, scores))
    return found


def interval(differences: np.ndarray) -> np.ndarray:
    """For their mean, at 95%, by resampling the questions."""
    means = np.random.default_rng(0).choice(differences, (RESAMPLES, len(differences))).mean(axis=1)
    return np.quantile(means, [0.025, 0.975])


def load_cases(options: argparse.Namespace, work: Path) -> list[Case]:
    kept = work / ("cases-with-reports" if options.reports else "cases")
    if not kept.exists():
        questions = all_questions(options)
        repos = {question.repo for question in questions if question.set == "paraphrases"}
        wanted = {"paraphrases": repos, "labelled": repos, "reports": REPORT_REPOS}
        chosen = [question for question in questions if question.repo in wanted.get(question.set, ())]
        kept.write_bytes(pickle.dumps(asyncio.run(gather_cases(chosen, work))))
    return pickle.loads(kept.read_bytes())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("candidates", nargs="+")
    options = arguments.parse_args()
    work = options.work / "embedders"
    work.mkdir(parents=True, exist_ok=True)
    cases, first = load_cases(options, work), None
    for candidate in options.candidates:
        vectors, seconds = embed_all(candidate, cases, work)
        found = measure(cases, vectors)
        first = first or found
        print(f"{candidate}: {seconds * 1000:.2f} ms a text, {len(vectors):,} texts")
        for (name, way), scores in sorted(found.items()):
            low, high = interval(np.subtract(scores, first[name, way]))
            print(
                f"  {len(scores)} {name}, {way}: {np.mean(scores):.3f} ({low:+.3f} to {high:+.3f})",
                flush=True,
            )


if __name__ == "__main__":
    main()
