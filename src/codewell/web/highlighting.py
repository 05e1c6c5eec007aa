"""Code as lines of HTML: coloured by Pygments, with stretches marked or linked."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from html import escape
from typing import NamedTuple

from markupsafe import Markup
from pygments import lexers, token
from pygments.lexer import Lexer
from pygments.util import ClassNotFound

from codewell.model.wording import counted

# Past these, text is shown without colour: Pygments' patterns can be slow on long lines.
MAX_COLOURED_LINE = 2000
MAX_COLOURING_SECONDS = 1.0
MAX_SHOWN_LINE = 5000  # a browser stalls on laying out megabytes in one row

_LEXER_NAMES = {
    "notebook": "python",
    "starlark": "python",
    "assembly": "gas",
    "svelte": "html",
    "astro": "tsx",
}
_STYLES = {
    token.Comment: "comment",
    token.Comment.Preproc: "keyword",
    token.Comment.PreprocFile: "string",
    token.String: "string",
    token.String.Doc: "comment",
    token.String.Symbol: "constant",
    token.Number: "constant",
    token.Keyword: "keyword",
    token.Keyword.Constant: "constant",
    token.Keyword.Type: "type",
    token.Operator.Word: "keyword",
    token.Name.Attribute: "constant",
    token.Name.Builtin: "constant",
    token.Name.Class: "type",
    token.Name.Constant: "constant",
    token.Name.Decorator: "function",
    token.Name.Exception: "type",
    token.Name.Function: "function",
    token.Name.Tag: "keyword",
    token.Generic.Heading: "heading",
    token.Generic.Subheading: "heading",
    token.Generic.Inserted: "string",
    token.Generic.Deleted: "keyword",
}
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Piece(NamedTuple):
    style: str
    text: str


class Stretch(NamedTuple):
    """Columns of a line, and the tags to put around them."""

    start: int
    end: int
    opening: str = "<mark>"
    closing: str = "</mark>"


def visible(text: str) -> Markup:
    """Escaped, with control characters spelt out, since some reorder the text around them."""
    return Markup(_escaped(text))


def highlighted(
    text: str, language: str, stretches: Mapping[int, list[Stretch]] | None = None
) -> list[Markup]:
    """`stretches` are by line, from 1."""
    numbered = enumerate(coloured_lines(text, language), 1)
    return [_shown_html(pieces, (stretches or {}).get(line, ())) for line, pieces in numbered]


def _shown_html(pieces: Sequence[Piece], stretches: Sequence[Stretch]) -> Markup:
    rest = sum(len(piece.text) for piece in pieces) - MAX_SHOWN_LINE
    if rest <= 0:
        return line_html(pieces, stretches)
    kept = [stretch for stretch in stretches if stretch.end <= MAX_SHOWN_LINE]
    cut = Markup('<span class="cut">and {}</span>').format(counted(rest, "more character"))
    return line_html(list(_between(pieces, 0, MAX_SHOWN_LINE)), kept) + cut


def coloured_lines(text: str, language: str) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for style, value in _pieces(text, language):
        for n, part in enumerate(value.split("\n")):
            if n:
                lines.append([])
            if lines[-1] and lines[-1][-1].style == style:
                part = lines[-1].pop().text + part
            if part:
                lines[-1].append(Piece(style, part))
    return lines


def line_html(pieces: Sequence[Piece], stretches: Sequence[Stretch] = ()) -> Markup:
    """`stretches` are in order and do not overlap."""
    if not stretches:
        return Markup("".join(map(_piece_html, pieces)))
    parts, done = [], 0
    for start, end, opening, closing in stretches:
        parts += [*map(_piece_html, _between(pieces, done, start)), opening]
        parts += [*map(_piece_html, _between(pieces, start, end)), closing]
        done = end
    return Markup("".join([*parts, *map(_piece_html, _between(pieces, done, None))]))


def _between(pieces: Sequence[Piece], start: int, end: int | None) -> Iterator[Piece]:
    column = 0
    for style, text in pieces:
        if end is not None and column >= end:
            return
        if part := text[max(start - column, 0) : None if end is None else end - column]:
            yield Piece(style, part)
        column += len(text)


def _piece_html(piece: Piece) -> str:
    text = _escaped(piece.text)
    return f'<span class="{piece.style}">{text}</span>' if piece.style else text


def _escaped(text: str) -> str:
    return _HIDDEN.sub(lambda found: f'<span class="control">U+{ord(found[0]):04X}</span>', escape(text))


def _pieces(text: str, language: str) -> Iterator[Piece]:
    """Together they are exactly the text, whatever the lexer makes of it."""
    lexer = _lexer(language, is_embedded="<?" in text)
    done, deadline = 0, time.thread_time() + MAX_COLOURING_SECONDS
    if lexer and max(map(len, text.split("\n"))) <= MAX_COLOURED_LINE:
        for _, kind, value in lexer.get_tokens_unprocessed(f"{text}\n"):
            value = value[: len(text) - done]
            if not text.startswith(value, done) or time.thread_time() > deadline:
                break
            yield Piece(_style(kind), value)
            done += len(value)
    yield Piece("", text[done:])


@cache
def _lexer(language: str, *, is_embedded: bool) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(_LEXER_NAMES.get(language, language), startinline=not is_embedded)
    except ClassNotFound:
        return None


@cache
def _style(kind: token._TokenType) -> str:
    return next((_STYLES[general] for general in reversed(kind.split()) if general in _STYLES), "")
