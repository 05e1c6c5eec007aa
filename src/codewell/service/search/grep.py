"""`exact` and `regex` search: every matching line, in order of repository, path and line.

A cursor names the last line given, so paging still works when the index moves meanwhile.
"""

import asyncio
import base64
import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import msgspec

from codewell.credentials import blank
from codewell.errors import InvalidInput
from codewell.languages.table import language_of_path
from codewell.model.answers import SearchAnswer, SearchRequest, SearchResult, Span
from codewell.model.code import split_lines
from codewell.model.index import HISTORY, File
from codewell.model.wording import counted
from codewell.search.grep import Finder, line_numbers, matching_offsets
from codewell.service.core import Core
from codewell.service.repos.snapshots import Opening
from codewell.service.search.filters import Filter
from codewell.service.search.results import result_at, symbol_at
from codewell.snapshots.cache import View

MAX_COUNTED = 100_000
_CAPPED = "output is capped at"

Place = tuple[str, str, int]  # repository, path, line


@dataclass
class _Tally:
    find: Finder
    after: Place
    wanted: int
    by_file: bool  # then only a file's first line counts
    total: int = 0
    page: list[tuple[str, File, int, bytes]] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        return self.total >= MAX_COUNTED and len(self.page) >= self.wanted

    def scan(self, repo: str, files: list[File], texts: list[bytes]) -> None:
        find = self.find
        for file, text in zip(files, texts, strict=True):
            if find(text, 0) < 0:
                continue
            is_passed = (repo, file.path) < self.after[:2]
            if self.is_done or (is_passed and self.total >= MAX_COUNTED):
                continue
            offsets = matching_offsets(find, text)[: 1 if self.by_file else None]
            self.total += len(offsets)
            for line in () if is_passed else line_numbers(text, offsets):
                if len(self.page) >= self.wanted:
                    break
                if (repo, file.path, line) > self.after:
                    self.page.append((repo, file, line, text))


async def grep(
    core: Core, opening: Opening, wanted: Filter, find: Finder, request: SearchRequest
) -> SearchAnswer:
    tally = _Tally(find, _read_cursor(request.cursor), request.limit + 1, request.group == "file")
    searched, skipped = 0, Counter[str]()
    for one in sorted(opening.opened, key=lambda one: one.repo.name):
        files = list(filter(wanted.test, _searchable(one.view)))
        searched += len(files)
        skipped += _unsearched(one.view, wanted)
        for group in core.cache.contents.batches(files):
            if not tally.is_done:
                await asyncio.to_thread(
                    tally.scan, one.repo.name, group, await core.cache.contents.texts(group)
                )

    page = tally.page[: request.limit]
    layouts = await core.cache.contents.layouts([file for _, file, _, _ in page])
    lines = {file: split_lines(text.decode()) for file, text in {one[1]: one[3] for one in page}.items()}
    extra = request.q.rstrip("\n").count("\n") if request.mode == "exact" else 0
    results = [
        result_at(
            repo,
            file,
            layout,
            Span(line, line + extra, symbol_at(layout, line)),
            "\n".join(lines[file][line - 1 : line + extra]),
            list(range(line, line + extra + 1)),
        )
        for (repo, file, line, _), layout in zip(page, layouts, strict=True)
    ]
    warnings = list(opening.warnings)
    if not searched:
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


def _searchable(view: View) -> Iterable[File]:
    if not view.plain:
        return view.files.values()
    return heapq.merge(view.files.values(), view.plain.values(), key=lambda file: file.path)


def _unsearched(view: View, wanted: Filter) -> Counter[str]:
    """How many files were not looked at, or only in part, by reason."""
    reasons = Counter[str]()
    for note in view.left_out:
        as_file = File(note.path, "", language_of_path(note.path) or "text", 0, None)
        if note.path not in view.plain and note.path != HISTORY and wanted.keeps(as_file):
            reasons[note.reason.partition(";")[0]] += 1
    notebooks = (file for file in view.files.values() if file.language == "notebook" and wanted.keeps(file))
    return reasons + Counter("notebook, whose outputs are left out" for _ in notebooks)


def _read_cursor(cursor: str | None) -> Place:
    if not cursor:
        return "", "", 0
    try:
        place: Place = msgspec.msgpack.decode(base64.urlsafe_b64decode(cursor), type=Place)
    except (ValueError, msgspec.DecodeError):
        raise InvalidInput("the cursor is not one that a search gave; start again without it") from None
    return place
