"""The commits that shaped a file, a symbol or some lines."""

import asyncio

from rapidfuzz.distance import Levenshtein

from codewell.credentials import blank
from codewell.errors import InvalidInput
from codewell.model.answers import timestamp
from codewell.model.code import split_lines
from codewell.model.graph import CommitInfo, HistoryAnswer, HistoryRequest
from codewell.service.code.places import Place, find_symbol, find_target, split_target
from codewell.service.core import Session
from codewell.service.repos.snapshots import open_snapshots
from codewell.settings import comma_list
from codewell.sources.decoding import decode
from codewell.sources.git import SAFE_DIFF, Git

MAX_LIMIT = 100
MAX_BODY_CHARS = 1500
LOG_SECONDS = 60

Lines = tuple[int, int]


async def history(session: Session, request: HistoryRequest) -> HistoryAnswer:
    if not request.path and not request.symbol:
        raise InvalidInput("give a path or a symbol")
    if not 1 <= request.limit <= MAX_LIMIT:
        raise InvalidInput(f"limit must be from 1 to {MAX_LIMIT}")
    opening = await open_snapshots(session, request.repo, request.ref)
    path, first, last = split_target(request.path or "")
    if request.symbol:
        place = await find_symbol(opening.opened, f"{path}:{request.symbol}" if path else request.symbol)
    else:
        place = await find_target(opening.opened, path, plain=True)
    [text] = await place.opened.view.contents.texts([place.file])
    lines = split_lines(text.decode())
    if place.definition:
        first, last = place.definition.doc_line, place.definition.end_line
    if request.start_line is not None or request.end_line is not None:
        first, last = 1 if request.start_line is None else request.start_line, request.end_line
    span = None if first is None else (first, min(first if last is None else last, len(lines)))
    if span and not 1 <= span[0] <= span[1]:
        raise InvalidInput(f"those lines are not in {place.file.path}, which has 1 to {len(lines)}")
    commits, notes = await asyncio.to_thread(_commits, session, place, lines, span, request.limit)
    return HistoryAnswer(
        repo=place.opened.repo.name,
        file_path=place.file.path,
        symbol=place.definition.qualified if place.definition else None,
        start_line=span[0] if span else None,
        end_line=span[1] if span else None,
        commits=commits,
        snapshots=[place.opened.info],
        warnings=opening.warnings + notes,
    )


def _commits(
    session: Session, place: Place, lines: list[str], span: Lines | None, limit: int
) -> tuple[list[CommitInfo], list[str]]:
    source, commit, path = (
        session.core.source(place.opened.repo),
        place.opened.snapshot.commit_id,
        place.file.path,
    )
    if commit is None:
        return [], ["this folder has no commits"]
    if source.is_remote and source.git.line("cat-file", "-t", commit) is None:
        source.fetch()
    notes = []
    if span and place.file.language == "notebook":
        span, notes = None, ["a notebook's history is that of the whole file"]
    if place.opened.snapshot.dirty:
        stored = source.git.attempt("cat-file", "blob", f"{commit}:./{path}")
        if stored.returncode:
            return [], [f"{path} has not been committed"]
        text, _ = decode(stored.stdout, comma_list(session.core.settings.encodings))
        if span and (committed := split_lines(blank(text or ""))) != lines:
            span = _as_committed(span, lines, committed)
            if span is None:
                return [], ["those lines have not been committed"]
    found = _log(source.git, commit, path, span, limit + 1)
    if len(found) > limit:
        notes.append(f"only the latest {limit} commits are listed")
    elif source.git.line("rev-parse", "--is-shallow-repository") == "true":
        notes.append("the clone is shallow, so older commits are missing")
    return found[:limit], notes


def _as_committed(span: Lines, lines: list[str], committed: list[str]) -> Lines | None:
    """Where these lines of an edited file were in its last commit."""
    first, last = span
    places = []
    for tag, start, end, old_start, old_end in Levenshtein.opcodes(lines, committed).as_list():
        low, high = max(start + 1, first), min(end, last)
        if low <= high and old_end > old_start:
            places += (
                [low - start + old_start, high - start + old_start]
                if tag == "equal"
                else [old_start + 1, old_end]
            )
    return (min(places), max(places)) if places else None


def _log(git: Git, commit: str, path: str, span: Lines | None, count: int) -> list[CommitInfo]:
    options = (*SAFE_DIFF, "--no-patch", f"--max-count={count}", "--format=%x00%H%x00%aN%x00%at%x00%s%x00%b")
    what = (
        (f"-L{span[0]},{span[1]}:{path}", commit, "--")
        if span
        else ("--follow", commit, "--", f":(literal){path}")
    )
    fields = git.run("log", *options, *what, timeout=LOG_SECONDS).decode(errors="replace").split("\0")[1:]
    return [
        CommitInfo(
            commit_id,
            author,
            timestamp(int(time or 0)),
            blank(subject)[:300],
            blank(body).strip()[:MAX_BODY_CHARS],
        )
        for commit_id, author, time, subject, body in zip(*[iter(fields)] * 5, strict=True)
    ]
