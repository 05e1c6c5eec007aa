"""Finds the statements of C's functions and the rows of its tables, which define nothing.

Without them a file's outline is read sooner, and a macro that the grammar cannot follow does not derail it.
Only a block that plainly ends at the margin counts, and never its comments or directives.
"""

import re
from collections.abc import Iterator

import re2

from codewell.languages.c.conditionals import NOT_CODE

_OPENING = re.compile(rb"[)=]\s*+\{[ \t]*+\n")
_END_OF_FUNCTION = re.compile(rb"\n\}[ \t]*(?:\n|/|$)")
# In a comment, or a type or a namespace with an attribute: `struct pair __aligned(8) {`.
_MAY_HEAD_NO_CODE = re.compile(rb"//|\b(?:struct|union|enum|class|namespace)(?:\s+\w+){1,3}\s*\(")
_TYPE = rb"\b(?:struct|union|enum)\b[\w\s]*\{|\btypedef\b"
_FUNCTION = rb"(?:^|[;{}])\s*(?:\w+[\s*]+)+(?:\w|\w{3,}|[^i\W]\w|i[^f\W])\s*\([^;{}]*\)\s*\{"  # not `else if`
_HALF_A_COMMENT = rb"/\*|\*/"
_IS_NOT_PLAIN = re2.compile(b"|".join([_TYPE, _FUNCTION, _HALF_A_COMMENT]))
_ALL_BUT_BRACES = bytes(set(range(256)) - set(b"{}"))
_MAX_NESTING = 32

Span = tuple[int, int]


def bodies(source: bytes) -> list[Span]:
    return [span for block in _blocks(source) for span in _code_in(source, *block)]


def _blocks(source: bytes) -> Iterator[Span]:
    """From the line end after an opening brace to that before a closing one at the margin."""
    end = 0
    while opening := _OPENING.search(source, end):
        start = opening.end() - 1
        if (end := source.find(b"\n}", start)) < 0:
            return
        head = source[source.rfind(b"\n", 0, opening.start()) + 1 : start]
        # The grammar makes nothing of a table whose only row is an `#include`.
        is_table = opening[0].startswith(b"=") and source.find(b"#", start, end) < 0
        if not _MAY_HEAD_NO_CODE.search(head) and (is_table or _END_OF_FUNCTION.match(source, end)):
            yield start, end


def _code_in(source: bytes, start: int, end: int) -> list[Span]:
    """All but its comments and directives; or nothing, unless it is one whole block of plain code."""
    spans, code, reached = [], [], start
    for other in NOT_CODE.finditer(source, start, end):
        code.append(source[reached : other.start()])
        reached = other.end()
        if source[other.start()] not in b"\"'":
            spans.append((start, other.start()))
            start = reached
    text = b" ".join([*code, source[reached:end]])
    return [] if _IS_NOT_PLAIN.search(text) or not _is_balanced(text) else [*spans, (start, end)]


def _is_balanced(code: bytes) -> bool:
    braces = code.translate(None, _ALL_BUT_BRACES)
    for _ in range(_MAX_NESTING):
        braces = braces.replace(b"{}", b"")
    return not braces
