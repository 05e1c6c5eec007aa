"""Which lines of a long result are worth showing."""

import re
from bisect import bisect_right
from itertools import groupby
from math import inf

from codewell.model.answers import SearchResult

_LEAST_FOLDED = 3  # a mark in place of fewer lines saves nothing
_MAX_HEADING_LINES = 8
_LONG_COMMENT_LINES = 5
_WORD = re.compile(r"\w")
_COMMENT = re.compile(r'(?ms)""".*?(?:"""|\Z)|^[ \t]*/\*.*?(?:\*/|\Z)|(?:^[ \t]*(?://|# |#$|-- )[^\n]*\n)+')
# A later piece of a long function may start inside its documentation.
_REST_OF_COMMENT = re.compile(r'(?s)(?:(?!"""|/\*).)*\n[ \t]*(?:"""|\*/)\n')


def shown_stretches(result: SearchResult, room: int) -> list[range]:
    """About `room` lines: the signature, the frames, the best matches, and then what is nearest to those."""
    count = result.content.count("\n") + 1
    if count <= room + max(room // 3, _LEAST_FOLDED):
        return [range(result.start_line, result.start_line + count)]
    lines = dict(enumerate(result.content.split("\n"), result.start_line))
    heading = heading_lines(result)[: max(room // 4, 1)]
    frames = [frame.line for frame in result.frames if frame.line in lines]
    prose = _long_comments(result, starts_midway=bool(result.signature) and not heading)
    matches = [line for line in result.matched_lines if line in lines and line not in heading]
    in_code = [line for line in matches if line not in prose][: max(room // 4, 1)]
    in_prose = [line for line in matches if line in prose][: max(room // 7, 1)]
    centres = [-inf, *sorted([*frames, *in_code] or heading[-1:] or [result.start_line]), inf]

    def remoteness(line: int) -> tuple[bool, float]:
        """Code comes before prose, and what follows a line says more about it than what comes before."""
        after = bisect_right(centres, line)
        return line in prose, min(line - centres[after - 1], 1.5 * (centres[after] - line))

    shown = {*heading, *frames, *in_prose}
    if heading and heading[-1] + 1 in prose:
        shown.add(heading[-1] + 1)  # the summary
    nearest = sorted(lines.keys() - shown, key=remoteness)[: max(room - len(shown), 0)]
    shown.update([line for line in nearest if line not in prose] or nearest)
    for is_shown, run in [(key, list(run)) for key, run in groupby(lines, shown.__contains__)]:
        if not is_shown and len(run) < _LEAST_FOLDED and run[0] > result.start_line:
            shown.update(run)
    runs = [list(run) for is_shown, run in groupby(lines, shown.__contains__) if is_shown]
    written = ([line for line in run if lines[line].strip()] for run in runs)
    return [range(run[0], run[-1] + 1) for run in written if run] or [range(runs[0][0], runs[0][0] + 1)]


def _long_comments(result: SearchResult, *, starts_midway: bool) -> set[int]:
    """Their lines. Documentation shares many words with a query, and would crowd out the code."""
    text, lines = result.content + "\n", set[int]()
    opening = _REST_OF_COMMENT.match(text) if starts_midway else None
    for comment in (
        *([opening] if opening else []),
        *_COMMENT.finditer(text, opening.end() if opening else 0),
    ):
        first = result.start_line + text.count("\n", 0, comment.start())
        if (length := comment[0].rstrip().count("\n") + 1) >= _LONG_COMMENT_LINES:
            lines.update(range(first, first + length))
    return lines


def heading_lines(result: SearchResult) -> list[int]:
    """Those of the signature. A later piece of a long function has none."""
    lines, name = result.content.split("\n"), (result.symbol or "").rpartition(".")[2]
    declared = where_declared(lines, name, result.signature) if result.signature else None
    if declared is None:
        return []
    first = last = declared[0]
    end = min(first + _MAX_HEADING_LINES, len(lines)) - 1
    while last < end and sum(line.count("(") - line.count(")") for line in lines[first : last + 1]) > 0:
        last += 1
    return list(range(result.start_line + first, result.start_line + last + 1))


def where_declared(lines: list[str], name: str, signature: str) -> tuple[int, int] | None:
    """The row and column, from 0, at which the name follows what it follows in its signature."""
    before = "".join(signature[: max(_column_of(name, signature), 0)].split())
    for row, line in enumerate(lines):
        if name in line and (column := _column_of(name, line)) >= 0:
            written = "".join(line[:column].split())
            if written.endswith(before) or before.endswith(written):
                return row, column
    return None


def _column_of(name: str, line: str) -> int:
    column = line.find(name) if name else -1
    while column >= 0:
        end = column + len(name)
        if not _WORD.search(line[max(column - 1, 0) : column] + line[end : end + 1]):
            break
        column = line.find(name, end)
    return column
