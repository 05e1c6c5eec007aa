"""Analyses one content. The result depends on nothing else, so it is stored once for all who have it."""

import signal
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from codewell.credentials import blank
from codewell.indexer import documents
from codewell.indexer.chunker import chunk_lines
from codewell.indexer.description import Ranges, pack_terms, summarise
from codewell.indexer.eligibility import BINARY, MINIFIED, is_minified, why_dropped
from codewell.indexer.jobs import PUT_OFF, Job, Task
from codewell.languages.facts import extract_facts
from codewell.languages.parse import parse, reads_as
from codewell.languages.syntax import answer_question
from codewell.languages.table import LANGUAGES, has_grammar, language_claiming, language_of_content
from codewell.model.code import Blob, Chunk, Definition, Layout, split_lines
from codewell.sources.decoding import decode

BY_LINES = "chunked by lines"
MAX_CHUNKS = 60_000


@dataclass(frozen=True)
class _Structure:
    definitions: Sequence[Definition] = ()
    comments: Ranges = ()
    facts: bytes = b""
    note: str | None = None


def analyse(job: Job, encodings: list[str], parse_seconds: float) -> Blob:
    if job.question:
        with _time_limit(parse_seconds):
            answer = b"" if job.unparsed else answer_question(job.data, job.language or "", job.question)
        return Blob(job.key, job.language or "", facts=answer)
    if job.task is Task.BLANK:
        return Blob(job.key, "text", text="\0".join(map(blank, job.data.decode().split("\0"))).encode())
    if job.task is Task.FACTS:
        return _facts_alone(job, parse_seconds)
    text, note = decode(job.data, encodings)
    if text is None:
        return Blob(job.key, "text", skipped=BINARY)
    language = _language_of(job, text, parse_seconds)
    structure, plain = None, job.plain
    if language == "notebook":
        try:
            text, cells = documents.notebook_cells(text)
        except msgspec.DecodeError as error:
            plain = f"not a valid notebook: {error}"
        else:
            structure = _Structure(cells)
    if reason := why_dropped(text, language):
        return Blob(job.key, language, skipped=reason)
    text = blank(text)
    if plain or is_minified(text, language):
        return _plain(job, language, text, plain or MINIFIED)

    source, lines = text.encode(), split_lines(text)
    if job.unparsed:
        structure = _Structure(note=f"{BY_LINES}: {job.unparsed}")
    elif language in ("markdown", "rst"):
        structure = _Structure(documents.headings(lines, language))
    structure = structure or _parse(source, language, parse_seconds, job.task)
    chunks = chunk_lines(lines, structure.definitions)
    if len(chunks) > MAX_CHUNKS:
        return _plain(job, language, text, f"more than {MAX_CHUNKS:,} chunks")
    summary = summarise(source, structure.definitions, structure.comments)
    layout = Layout(list(structure.definitions), chunks, summary)
    return Blob(
        job.key,
        language,
        note=structure.note or note,
        chunks=len(chunks),
        terms=pack_terms(source, language, layout, structure.comments),
        layout=msgspec.msgpack.encode(layout),
        facts=structure.facts,
        text=zlib.compress(source, 1),
    )


def _facts_alone(job: Job, parse_seconds: float) -> Blob:
    language = job.language or "text"
    found = _Structure() if job.unparsed else _parse(job.data, language, parse_seconds, job.task)
    layout = msgspec.msgpack.encode(Layout(list(found.definitions), [], ""))
    return Blob(job.key, language, layout=layout, facts=found.facts)


def _language_of(job: Job, text: str, parse_seconds: float) -> str:
    """Projects also declare a language only to colour GitHub's statistics, so the text has a say."""
    usual, declared = language_claiming(job.language, text) or language_of_content(text), job.declared
    if usual is None or declared is None or usual in (declared, "notebook"):
        return usual or declared or "text"
    is_foreign = has_grammar(usual) and declared not in LANGUAGES.family(LANGUAGES[usual])
    first, second = (usual, declared) if is_foreign else (declared, usual)
    if job.plain or job.unparsed:
        return first
    with _time_limit(parse_seconds):
        return next((one for one in (first, second) if reads_as(text.encode(), one)), usual)


def _plain(job: Job, language: str, text: str, reason: str) -> Blob:
    layout = msgspec.msgpack.encode(Layout([], [Chunk(1, len(split_lines(text)), None)], ""))
    return Blob(job.key, language, reason, chunks=1, layout=layout, text=zlib.compress(text.encode(), 1))


def _parse(source: bytes, language: str, seconds: float, task: Task) -> _Structure:
    with _time_limit(seconds):
        parsed = parse(source, language)
        if parsed is None:
            extra = LANGUAGES[language].extra
            return _Structure(
                note=f"{BY_LINES}: install Codewell's `{extra}` extra to parse it" if extra else None
            )
        if parsed.failed:
            return _Structure(note=f"{BY_LINES}: its syntax could not be read")
        facts = PUT_OFF if task is Task.ALL_BUT_FACTS else extract_facts(parsed, source, language)
        return _Structure(parsed.definitions, parsed.comments, facts)


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    # A parser stuck in C cannot be interrupted, so the alarm, which has no handler, ends the whole worker.
    # It counts our own CPU time, so a busy machine does not set it off.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
