"""Search results as the page shows them: a few lines of each file, with the matches marked."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby, islice

import re2
from markupsafe import Markup

from codewell.model.answers import Mode, SearchAnswer, SearchResult
from codewell.search.query import Query, parse_query
from codewell.search.terms import name_term, term, words
from codewell.web.highlighting import Stretch, coloured_lines, line_html
from codewell.web.names import where_declared

SHOWN_LINES = 9
AROUND_A_FRAME = 3  # lines on each side
MAX_LINE_CHARS = 400
MAX_MARKS = 50  # on a line

Marker = Callable[[str], list[Stretch]]


@dataclass(frozen=True)
class Row:
    line: int
    html: Markup
    is_frame: bool = False
    heading: str | None = None  # the symbol that it is in, where that is not the card's own


@dataclass(frozen=True)
class Excerpt:
    result: SearchResult  # the first in its file
    rows: list[Row]


def excerpts(answer: SearchAnswer, mode: Mode = "auto") -> list[Excerpt]:
    if answer.total is None:
        query = parse_query(answer.query)
        return [
            _traced(one) if one.frames else _ranked(one, _marker_for(query, one)) for one in answer.results
        ]
    text = answer.query.strip() if mode == "auto" else answer.query
    mark = _regex_marker(text) if mode == "regex" else _literal_marker(text)
    by_file = (list(found) for _, found in groupby(answer.results, lambda one: (one.repo, one.file_path)))
    return [
        Excerpt(found[0], list({row.line: row for one in found for row in _rows(one, mark)[0]}.values()))
        for found in by_file
    ]


def _ranked(result: SearchResult, mark: Marker) -> Excerpt:
    rows, matched = _rows(result, mark)
    if len(rows) <= SHOWN_LINES + 2:
        return Excerpt(result, rows)
    lines = result.content.split("\n")
    heading = _heading_row(result)

    def worth(start: int) -> tuple[int, bool, int]:
        window = matched[start : start + SHOWN_LINES]
        return len(set().union(*window)), start == heading, sum(map(bool, window[1:-1]))

    starts = [n for n in range(len(rows) - SHOWN_LINES + 1) if lines[n].strip()] or [0]
    start = max(starts, key=worth)
    shown = set(range(start, start + SHOWN_LINES)) | ({heading} if heading is not None else set())
    while len(shown) > 1 and not lines[max(shown)].strip():
        shown.remove(max(shown))
    return Excerpt(result, [rows[n] for n in sorted(shown)])


def _traced(result: SearchResult) -> Excerpt:
    """The innermost frame among its neighbours, and then the line of each later frame in this file."""
    own, _ = _rows(result, _no_marks)
    frames = {frame.line: frame for frame in result.frames if frame.text is not None}
    middle, heading = min(result.frames[0].line, result.end_line), _heading_row(result)
    rows = [
        replace(row, is_frame=row.line in frames)
        for n, row in enumerate(own)
        if n == heading or row.line in frames or abs(row.line - middle) <= AROUND_A_FRAME
    ]
    for frame in frames.values():
        if not result.start_line <= frame.line <= result.end_line:
            [pieces] = coloured_lines(_cropped(frame.text or "", _no_marks), result.language)
            rows.append(Row(frame.line, line_html(pieces), is_frame=True, heading=frame.symbol))
    return Excerpt(result, rows)


def _heading_row(result: SearchResult) -> int | None:
    name = (result.symbol or "").rpartition(".")[2]
    declared = (
        where_declared(result.content.split("\n"), name, result.signature) if result.signature else None
    )
    return declared[0] if declared else None


def _no_marks(_line: str) -> list[Stretch]:
    return []


def _rows(result: SearchResult, mark: Marker) -> tuple[list[Row], list[set[str]]]:
    """Each line, and the words marked on it."""
    lines = [_cropped(line, mark) for line in result.content.split("\n")]
    rows, matched = [], []
    for n, pieces in enumerate(coloured_lines("\n".join(lines), result.language)):
        marks = mark(lines[n])
        rows.append(Row(result.start_line + n, line_html(pieces, marks)))
        matched.append({lines[n][one.start : one.end].lower() for one in marks})
    return rows, matched


def _cropped(line: str, mark: Marker) -> str:
    if len(line) <= MAX_LINE_CHARS:
        return line
    start = max(next((one.start for one in mark(line)), 0) - 60, 0)
    end = start + MAX_LINE_CHARS
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"


def _marker_for(query: Query, result: SearchResult) -> Marker:
    """Where a name that was asked for is written whole, its common words are not marked as well."""
    if query.identifier:
        whole = _word_marker({name_term(part) for part in query.identifier.split(".")})
        if any(map(whole, result.content.split("\n"))):
            return whole
    return _word_marker({*query.terms, *query.compounds})


def _word_marker(wanted: set[int]) -> Marker:
    def spans(line: str) -> Iterable[tuple[int, int]]:
        for name in re.finditer(r"\w+", line[: MAX_LINE_CHARS * 10]):
            parts, lowered, end = words(name[0]), name[0].lower(), 0
            if term("".join(parts)) in wanted:
                yield name.span()
                continue
            for word in parts:
                if (start := lowered.find(word, end)) >= 0:
                    end = start + len(word)
                    if term(word) in wanted:
                        yield name.start() + start, min(name.start() + end, name.end())

    return lambda line: _marks(spans(line))


def _literal_marker(text: str) -> Marker:
    pattern = re.compile("|".join(re.escape(line) for line in text.split("\n") if line))
    return lambda line: _marks(found.span() for found in pattern.finditer(line))


def _regex_marker(text: str) -> Marker:
    pattern = re2.compile(text)
    return lambda line: _marks(found.span() for found in pattern.finditer(line))


def _marks(spans: Iterable[tuple[int, int]]) -> list[Stretch]:
    marks: list[Stretch] = []
    for start, end in islice(spans, MAX_MARKS):
        if marks and start <= marks[-1].end:
            start = marks.pop().start
        if end > start:
            marks.append(Stretch(start, end))
    return marks
