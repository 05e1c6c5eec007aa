"""Search results as the page shows them: a few lines of each, with the matches marked."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby, islice

import re2
from markupsafe import Markup

from codewell.model.answers import Mode, SearchAnswer, SearchResult
from codewell.model.folding import heading_lines, shown_stretches
from codewell.search.query import Query, parse_query
from codewell.search.scripts import run_pattern
from codewell.search.terms import name_term, term, words
from codewell.service.search.query_filters import read_filters
from codewell.web.highlighting import Stretch, coloured_lines, line_html

SHOWN_LINES = 10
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
    result: SearchResult  # for `exact` and `regex`, the first in its file
    rows: list[Row]


def excerpts(answer: SearchAnswer, mode: Mode = "auto") -> list[Excerpt]:
    if answer.detail == "brief":
        return [Excerpt(one, []) for one in answer.results]
    text = read_filters(answer.query, mode).text
    if answer.total is None:
        query = parse_query(text)
        return [
            _traced(one) if one.frames else _ranked(one, _marker_for(query, one)) for one in answer.results
        ]
    text = text.strip() if mode == "auto" else text
    mark = _regex_marker(text) if mode == "regex" else _literal_marker(text)
    by_file = (list(found) for _, found in groupby(answer.results, lambda one: (one.repo, one.file_path)))
    return [
        Excerpt(found[0], list({row.line: row for one in found for row in _rows(one, mark)}.values()))
        for found in by_file
    ]


def _ranked(result: SearchResult, mark: Marker) -> Excerpt:
    """Words are marked only on the lines that matched, or a long report would mark them all."""
    plain, marked = _rows(result, _no_marks), _rows(result, mark)
    rows = {row.line: row for row in plain} | {
        row.line: row for row in marked if row.line in result.matched_lines
    }
    return Excerpt(
        result, [rows[line] for stretch in shown_stretches(result, SHOWN_LINES) for line in stretch]
    )


def _traced(result: SearchResult) -> Excerpt:
    """The innermost frame among its neighbours, and then the line of each later frame in this file."""
    own = _rows(result, _no_marks)
    frames = {frame.line: frame for frame in result.frames if frame.text is not None}
    middle, heading = min(result.frames[0].line, result.end_line), heading_lines(result)[:1]
    rows = [
        replace(row, is_frame=row.line in frames)
        for row in own
        if row.line in heading or row.line in frames or abs(row.line - middle) <= AROUND_A_FRAME
    ]
    for frame in frames.values():
        if not result.start_line <= frame.line <= result.end_line:
            [pieces] = coloured_lines(_cropped(frame.text or "", _no_marks), result.language)
            rows.append(Row(frame.line, line_html(pieces), is_frame=True, heading=frame.symbol))
    return Excerpt(result, rows)


def _no_marks(_line: str) -> list[Stretch]:
    return []


def _rows(result: SearchResult, mark: Marker) -> list[Row]:
    lines = [_cropped(line, mark) for line in result.content.split("\n")]
    return [
        Row(result.start_line + n, line_html(pieces, mark(lines[n])))
        for n, pieces in enumerate(coloured_lines("\n".join(lines), result.language))
    ]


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
    return _word_marker(set(query.terms.values))


def _word_marker(wanted: set[int]) -> Marker:
    def spans(line: str) -> Iterable[tuple[int, int]]:
        for name in run_pattern().finditer(line[: MAX_LINE_CHARS * 10]):
            parts, lowered, end = words(name[0]), name[0].lower(), 0
            if term("".join(parts)) in wanted:
                yield name.span()
                continue
            for word in parts:
                if (start := lowered.find(word, end)) >= 0:
                    end = start + (len(word) if word.isascii() else 1)  # pairs of syllables overlap
                    if term(word) in wanted:
                        yield name.start() + start, min(name.start() + start + len(word), name.end())
                elif term(word) in wanted:  # it is written in another normal form
                    yield name.span()
                    break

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
            start = min(start, marks.pop().start)
        if end > start:
            marks.append(Stretch(start, end))
    return marks
