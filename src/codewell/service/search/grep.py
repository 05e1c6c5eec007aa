"""`exact` and `regex` search: every matching line, in order of repository, path and line.

A cursor names the last line given, so paging still works when the index moves meanwhile.
"""

import asyncio
import base64
import heapq
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

import msgspec

from codewell.credentials import blank
from codewell.errors import InvalidInput
from codewell.languages.table import language_of_path
from codewell.model.answers import SearchAnswer, SearchRequest, SearchResult, Span
from codewell.model.index import HISTORY, File
from codewell.model.wording import counted
from codewell.search.grep import Pattern, line_numbers, lines_at
from codewell.service.core import Core
from codewell.service.repos.snapshots import Opened, Opening
from codewell.service.search.filters import Filter
from codewell.service.search.results import result_at, symbol_at
from codewell.snapshots.cache import View
from codewell.snapshots.trigrams import Searchable

MAX_COUNTED = 100_000
_CAPPED = "output is capped at"
_LANES = min(os.cpu_count() or 1, 4)  # more would only wait for the interpreter
_MIN_SHARED_BYTES, _FILES_AT_ONCE = 2**20, 32

Place = tuple[str, str, int]  # repository, path, line


class _Line(NamedTuple):
    repo: str
    file: File
    number: int
    text: bytes  # of the whole file
    offset: int


@dataclass
class _Tally:
    pattern: Pattern
    after: Place
    wanted: int
    by_file: bool  # then only a file's first line counts
    total: int = 0
    page: list[_Line] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        return self.total >= MAX_COUNTED and len(self.page) >= self.wanted

    async def scan(self, repos: list[str], files: list[File], texts: list[bytes]) -> None:
        self.pattern.adapt_to(texts)
        is_shared = self.pattern.is_slow and sum(map(len, texts)) >= _MIN_SHARED_BYTES
        lanes, waiting = _LANES if is_shared else 1, iter(range(0, len(texts), _FILES_AT_ONCE))
        found: list[list[int] | None] = [None] * len(texts)
        totals = [0] * lanes

        def count(lane: int) -> None:
            for first in waiting:
                if self.total + sum(totals) >= MAX_COUNTED:
                    break
                some = slice(first, first + _FILES_AT_ONCE)
                found[some] = offsets = self._offsets(texts[some])
                totals[lane] += sum(map(len, offsets))

        await asyncio.gather(*(asyncio.to_thread(count, lane) for lane in range(lanes)))
        self.total += sum(totals)
        if len(self.page) < self.wanted:
            lines = chain.from_iterable(map(self._lines, repos, files, texts, found))
            self.page += await asyncio.to_thread(list, islice(lines, self.wanted - len(self.page)))

    def _offsets(self, texts: list[bytes]) -> list[list[int]]:
        return [own[:1] if self.by_file else own for own in self.pattern.offsets(texts)]

    def _lines(self, repo: str, file: File, text: bytes, offsets: list[int] | None) -> Iterator[_Line]:
        """Those after the cursor. A file has no offsets yet if the counting stopped before it."""
        if offsets == [] or (repo, file.path) < self.after[:2]:
            return
        offsets = offsets or self._offsets([text])[0]
        for number, offset in zip(line_numbers(text, offsets), offsets, strict=True):
            if (repo, file.path, number) > self.after:
                yield _Line(repo, file, number, text, offset)


async def grep(
    core: Core, opening: Opening, wanted: Filter, pattern: Pattern, request: SearchRequest
) -> SearchAnswer:
    tally = _Tally(pattern, _read_cursor(request.cursor), request.limit + 1, request.group == "file")
    repos: list[str] = []
    files: list[File] = []
    has_files, skipped = False, Counter[str]()
    for one in sorted(opening.opened, key=lambda one: one.repo.name):
        searchable = _searchable(one)
        candidates = await core.cache.trigrams.candidates(searchable, pattern.required, wanted.test)
        files += candidates
        repos += [one.repo.name] * len(candidates)
        has_files = has_files or any(map(wanted.keeps, searchable.files))
        skipped.update(reason for file, reason in _unsearched(one.view) if wanted.keeps(file))
    in_order = iter(repos)
    for batch in core.cache.contents.batches(files):
        await tally.scan(list(islice(in_order, len(batch))), batch, await core.cache.contents.texts(batch))
        if tally.is_done:
            break

    page = tally.page[: request.limit]
    layouts = await core.cache.contents.layouts([line.file for line in page])
    extra = request.q.rstrip("\r\n").count("\n") if request.mode == "exact" else 0
    results = [
        result_at(
            repo,
            file,
            layout,
            Span(line, line + extra, symbol_at(layout, line)),
            lines_at(text, offset, 1 + extra).decode(),
            list(range(line, line + extra + 1)),
        )
        for (repo, file, line, text, offset), layout in zip(page, layouts, strict=True)
    ]
    warnings = list(opening.warnings)
    if not has_files:
        warnings.append(wanted.nothing_matches() if wanted.key else "there are no files to search")
    if skipped:
        reasons = ", ".join(f"{count:,} x {reason}" for reason, count in skipped.most_common())
        warnings.append(
            f"{counted(skipped.total(), 'file')} could not be searched ({reasons}); see the status"
        )
    if blank(request.q) != request.q:
        warnings.append("that looks like a credential, and those are blanked before anything is stored")
    answer = SearchAnswer(request.q, results, opening.infos, warnings, min(tally.total, MAX_COUNTED))
    return _with_cursor(answer, request) if len(tally.page) > len(page) else answer


def joined(answers: Sequence[SearchAnswer], request: SearchRequest) -> SearchAnswer:
    """One page from the pages that several indexes gave for the same cursor."""
    results = sorted((result for answer in answers for result in answer.results), key=_place)
    ends = [_place(answer.results[-1]) for answer in answers if answer.cursor]
    page = [result for result in results if not ends or _place(result) <= min(ends)][: request.limit]
    answer = SearchAnswer(
        answers[0].query,
        page,
        [info for answer in answers for info in answer.snapshots],
        [one for answer in answers for one in answer.warnings if not one.startswith(_CAPPED)],
        min(sum(answer.total or 0 for answer in answers), MAX_COUNTED),
    )
    return _with_cursor(answer, request) if ends or len(results) > len(page) else answer


def _place(result: SearchResult) -> Place:
    return result.repo, result.file_path, result.start_line


def _with_cursor(answer: SearchAnswer, request: SearchRequest) -> SearchAnswer:
    cursor = base64.urlsafe_b64encode(msgspec.msgpack.encode(_place(answer.results[-1]))).decode()
    total = f"{answer.total:,}" + (" or more" if answer.total == MAX_COUNTED else "")
    unit = "files" if request.group == "file" else "lines"
    warning = f"{_CAPPED} {len(answer.results)} of {total} matching {unit}; the cursor gives the next"
    return replace(answer, warnings=[*answer.warnings, warning], cursor=cursor)


def _searchable(opened: Opened) -> Searchable:
    view = opened.view
    if "searchable" not in view.memo:
        files = heapq.merge(view.files.values(), view.plain.values(), key=lambda file: file.path)
        view.memo["searchable"] = Searchable(opened.snapshot, list(files))
    searchable: Searchable = view.memo["searchable"]
    return searchable


def _unsearched(view: View) -> list[tuple[File, str]]:
    """The files that are not looked at, or only in part, and why."""
    if "unsearched" not in view.memo:
        notes = (note for note in view.left_out if note.path not in view.plain and note.path != HISTORY)
        notebooks = (file for file in view.files.values() if file.language == "notebook")
        view.memo["unsearched"] = [
            *((_as_file(note.path), note.reason.partition(";")[0]) for note in notes),
            *((file, "notebook, whose outputs are left out") for file in notebooks),
        ]
    unsearched: list[tuple[File, str]] = view.memo["unsearched"]
    return unsearched


def _as_file(path: str) -> File:
    return File(path, "", language_of_path(path) or "text", 0, None)


def _read_cursor(cursor: str | None) -> Place:
    if not cursor:
        return "", "", 0
    try:
        place: Place = msgspec.msgpack.decode(base64.urlsafe_b64decode(cursor), type=Place)
    except (ValueError, msgspec.DecodeError):
        raise InvalidInput("the cursor is not one that a search gave; start again without it") from None
    return place
