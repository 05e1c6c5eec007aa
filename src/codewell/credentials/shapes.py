"""Secrets that belong to no one service, known by what stands around them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import re2

Span = tuple[int, int]


@cache
def compiled(pattern: str) -> Any:
    """For bytes. RE2 takes linear time on any text."""
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    return re2.compile(pattern.encode(), options)


@dataclass(frozen=True)
class Shape:
    pattern: str  # the group that matched is the candidate; a branch without a group is an exception
    is_secret: Callable[[str], bool] = bool

    def find(self, data: bytes) -> Iterator[Span]:
        for match in compiled(self.pattern).finditer(data):
            if match.lastindex is None:
                continue
            start, end = match.span(match.lastindex)
            if self.is_secret(data[start:end][:_JUDGED_CHARS].decode(errors="replace")):
                yield start, end


def secrets_among(shapes: tuple[Shape, ...], data: bytes) -> Iterator[Span]:
    if _any_of(shapes).search(data):  # one pass clears most texts
        for shape in shapes:
            yield from shape.find(data)


@cache
def _any_of(shapes: tuple[Shape, ...]) -> Any:
    return compiled("|".join(f"(?:{shape.pattern})" for shape in shapes))


_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD = re.compile(r"(?i)(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,14}")
_REFERENCE = re.compile(
    r"^[$%<{\[(@:*]\W*[A-Za-z_][A-Za-z_.]*\d?\W*$|[$#%]\{|\{\{|\$\(|\{\w*\}|%\(?\w*\)?s\b|<.*>"
)
_STAND_IN = re.compile(
    r"(?i)(?:my|your|the|some|db|user|test)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|(?:api_?)?key)"
    r"|x{3,}|\W+|true|false|null|none|nil|\[redacted\]"
)
_NO_PASSWORD = re.compile(r"(?i)passw|secret|test|example|://|int\d|utf-?\d|base\d|sha\d|argon2")
_JUDGED_CHARS = 200  # of a value; the patterns above are not linear


def is_literal(value: str) -> bool:
    """Not a variable, a template's field or a word that stands in for the secret."""
    return not (_REFERENCE.search(value) or _STAND_IN.fullmatch(value))


def is_generated(value: str) -> bool:
    """Made by a random generator, where a name, a path or a sentence is made of words."""
    pieces = _PIECE.findall(value)
    letters_and_digits = sum(map(len, pieces))
    in_words = sum(len(piece) for piece in pieces if _WORD.fullmatch(piece) and len(piece) > 3)
    joins = len(pieces) - len(re.findall(r"[A-Za-z0-9]+", value))
    return joins >= 4 and in_words < 0.55 * letters_and_digits and is_literal(value)


def _is_password(value: str) -> bool:
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"[0-9]", value)
    return bool(mixed) and is_literal(value) and not _NO_PASSWORD.search(value)


def _is_url_password(value: str) -> bool:
    is_a_port = re.match(r"\d+[?#\\]", value)  # host:80?to=me@example.com
    return is_literal(value) and not is_a_port


SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|credentials?|pwd|[_.-]pass|[_.-]auth"
    r"|(?:api|access|account|app|auth|client|encryption|license|master|private|secret|signing)[_.-]?key)"
)
_KEY_NAME = rf"(?:{SECRET_NAME}|[_.-]key)[\w.-]{{0,12}}"
_PUBLIC_NAME = r"(?:pub(?:lic|lishable)?|cache|idempotency|websocket)[_.-]?key(?:token)?"
_PASSWORD_NAME = r"(?:passw(?:or)?d|passphrase|[_.-]pwd|[_.-]pass)"
# `"name": `, `name: str = `, `["name"] => `, `NAME ?= `
GETS = r"""(?:\\?["']\]?)?[ \t]*(?::[ \t]*[\w&' ]{1,16}=|[:?]?=>?|:)[ \t]*"""
# Also `getenv("NAME", `, `setName(`, `#define NAME `, `name string = `, `env.NAME || `
_LEADS_TO = (
    rf"""(?:{GETS}|["'],|" +value=|\(| | [\w&\[\]]{{1,12}} =|: &'static str =|["']?\)? (?:\|\||\?\?|or))"""
    r"\s*(?:[bru@]|\[\]byte\()?"
)
_QUOTE = r"""\\?["'`]"""
_SETTING = r"(?:server|source|host|hostname|user|username|user id|uid|database|dbname|catalog|port)="
_PASSWORD_SETTING = r"""(?:password|pwd)=([^\s;&"'`()\[\],]+)"""

IN_ANY_TEXT = (
    Shape(r"\b(cw_[\w-]{43})"),  # our own
    Shape(r"\b(gh[pousr]_[A-Za-z0-9]{36,}|ghs_[\w-]+\.[\w-]{8,}\.[\w.-]*[\w-])"),  # Kingfisher's stop short
    Shape(r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"),  # Kingfisher wants its secret beside it
    Shape(r"""://[^\s/:"'`]*:([^\s/"'`]+)@[\w\[$%{<]""", _is_url_password),
    Shape(r"://([\w-]{20,})(?::[\w-]*)?@", is_generated),
    Shape(
        rf"""(?i)(?:{_SETTING}[^\s"'`(),]*[; ] ?|jdbc:[^\s"']*;|[?&]){_PASSWORD_SETTING}(?:[\s;&"'`]|$)"""
        rf"|{_PASSWORD_SETTING}; ?{_SETTING}",
        is_literal,
    ),
    Shape(r"(?:AccountKey|SharedAccessKey)=([\w+/]{20,}=*)"),
    Shape(
        r"""(?m)(?:/:_\w*(?:auth|password)\w* *= *|^_(?:authToken|auth|password)=)"?([^\s"'`]+)""", is_literal
    ),
    Shape(r"(?m)^_(?:auth|password) += +([A-Za-z0-9+/]+=+)\r?$"),
    Shape(r'"auth": *"([\w+/]{12,}=*)"', is_generated),  # a container registry's
    Shape(r"(?i)\b(?:bearer|basic) +([\w.~+/-]{16,}=*)", is_generated),
    Shape(
        rf"""(?i){_PUBLIC_NAME}|{_KEY_NAME}{_LEADS_TO}{_QUOTE}([^\s"'`\\]{{16,}}){_QUOTE}""",
        is_generated,
    ),
    Shape(
        rf"""(?i){_PUBLIC_NAME}|{_KEY_NAME}(?:{GETS}|>)([\w+/.~-]{{16,}}=*)(?:[\s"'`;,&<\\]|$)""",
        is_generated,
    ),
    Shape(rf"""(?i){_PASSWORD_NAME}{GETS}{_QUOTE}([^\s"'`\\]{{8,}}){_QUOTE}""", _is_password),
    # Unquoted and to the end of its line, as in YAML, a properties file or a Dockerfile.
    Shape(rf"""(?im){_PASSWORD_NAME}(?:=|: +)([^\s"'`()\[\]<>,;.]{{8,}})\r?$""", _is_password),
)

_KEY_HEADER = r"(?i)-----?[ ]?BEGIN[ A-Z0-9_-]{0,40}PRIVATE KEY(?: BLOCK)?[ ]?-----?"
_KEY_LINE = re.compile(
    rb"\\[nr]|(?P<end>---- ?END|---- ?BEGIN)|(?P<line>[+/]*[A-Za-z0-9][A-Za-z0-9+/]*=*)|[+/]+"
)
_FULL_LINE, _WIDEST_GAP = 40, 300


def private_keys(data: bytes) -> Iterator[Span]:
    """The lines of each key, without the quotes and the code that may stand between them."""
    for header in compiled(_KEY_HEADER).finditer(data):
        reached, follows_a_line = header.end(), False
        for part in _KEY_LINE.finditer(data, reached):
            if part["end"] or part.start() > reached + _WIDEST_GAP:
                break
            if part["line"]:
                is_full = len(part["line"]) >= _FULL_LINE
                if is_full or (follows_a_line and _is_last_line(data, part)):
                    yield part.span()
                    reached = part.end()
                follows_a_line = follows_a_line or is_full


def _is_last_line(data: bytes, part: re.Match[bytes]) -> bool:
    before_the_footer = re.compile(rb"(?:\\[nr]|\W){0,80}?---- ?END").match(data, part.end())
    return bool(before_the_footer) or (part[0].endswith(b"=") and len(part[0]) % 4 == 0)
