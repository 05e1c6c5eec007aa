"""Each question as the ranker sees it: its candidates' signals, and which of them are right."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.search.questions import Question
from codewell.app import open_core
from codewell.indexer.embedding import fill_vectors
from codewell.languages.table import LANGUAGES
from codewell.search import signals
from codewell.search.corpus import Corpus
from codewell.search.evidence import Evidence, Similarities
from codewell.search.file_signals import file_meaning_signals, file_signals
from codewell.search.leads import Leads
from codewell.search.parts import gist
from codewell.search.query import Intent, parse_query
from codewell.search.ranking import table, worth_scoring
from codewell.search.shortlist import Shortlist
from codewell.search.traces import locate_frames
from codewell.service.callers import LOCAL_USER
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.service.search.meaning import embedding, meaning_of
from codewell.service.sync.updates import lacks_vectors
from codewell.settings import load_settings

# The others, at a commit for each report, would take hours to embed.
EMBEDDED_REPORTS = "commons-cli commons-codec commons-csv flask gson pytest requests seaborn"


@dataclass(frozen=True)
class Candidates:
    """The files of a shortlist, or their chunks."""

    signals: np.ndarray
    meaning: np.ndarray | None  # where the snapshot has its vectors; as if every score by words were 1
    right: np.ndarray


@dataclass(frozen=True)
class Example:
    question: Question
    intent: Intent
    columns: dict[str, list[signals.Signal]]  # of each table, without their values
    files: Candidates
    paths: list[str]
    defines: np.ndarray  # the files that a rule puts first
    functions: Candidates
    file_of: np.ndarray
    lines: np.ndarray


@asynccontextmanager
async def session_in(work: Path, **variables: str) -> AsyncIterator[Session]:
    kept = {"CODEWELL_HOME": str(work / "home"), "CODEWELL_KEEP_SECONDS": "1e9"}
    async with open_core(load_settings(kept | variables)) as core:
        yield Session(core, LOCAL_USER)


async def gather(session: Session, questions: list[Question]) -> list[Example]:
    core, examples = session.core, []
    for place, group in groupby(questions, lambda question: (question.folder, question.ref)):
        own = list(group)
        [opened] = (await open_snapshots(session, *place)).opened
        if lacks_vectors(core, opened.snapshot) and any(map(_is_asked_with_vectors, own)):
            await fill_vectors(core.cache, core.embedder, opened.snapshot, lambda _done, _total: None)
            [opened] = (await open_snapshots(session, *place)).opened
        corpus = await opened.view.corpus()
        for question in own:
            similarities = None
            if question.set != "mined" and opened.info.embedded == 1:
                with embedding(session, gist(question.query)) as vector:
                    similarities = (await meaning_of(core, [opened], corpus, vector)).similarities
            examples.append(example(question, corpus, similarities))
    return [one for one in examples if one]


def _is_asked_with_vectors(question: Question) -> bool:
    return question.repo in EMBEDDED_REPORTS.split() if question.set == "reports" else question.set != "mined"


def example(question: Question, corpus: Corpus, similarities: Similarities | None) -> Example | None:
    scope, query = corpus.scope(None, None, html=False), parse_query(question.query)
    evidence = Evidence(scope, query, similarities, locate_frames(LANGUAGES.conventions, scope, query.text))
    s = Shortlist(evidence, Leads(evidence))
    if not len(s.files):
        return None
    paths = [corpus.files[file].path for file in s.files]
    right_files = np.isin(paths, [target.path for target in question.targets])
    # What is only learned from needs no chunks of the wrong files.
    rows = worth_scoring(s, np.flatnonzero(right_files | (question.set != "mined")))
    file_of, lines = s.file_of[rows], corpus.lines[s.chunks[rows]].astype(np.int32)
    right = np.zeros(len(rows), bool)
    for span in (span for span in question.traced if span.path in paths):
        right |= (
            (file_of == paths.index(span.path))
            & (lines[:, 0] <= span.lines[1])
            & (lines[:, 1] >= span.lines[0])
        )
    of_chunks = signals.chunk_signals(s)
    own = {
        "files": file_signals(s, of_chunks),
        "functions": signals.function_signals(s, of_chunks, rows),
        "meaning of files": list(file_meaning_signals(s, np.ones(len(paths)))),
        "meaning of functions": list(signals.function_meaning_signals(s, np.ones(len(rows)), rows)),
    }
    return Example(
        question,
        query.intent,
        {level: [one._replace(values=None) for one in columns] for level, columns in own.items()},
        Candidates(table(own["files"]), similarities and table(own["meaning of files"]), right_files),
        paths,
        np.isin(s.files, s.leads.definers),
        Candidates(table(own["functions"]), similarities and table(own["meaning of functions"]), right),
        file_of,
        lines,
    )
