"""Reduces a script to what the grammar reads, since a statement that it cannot would hide the next."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    rb"(?ims)--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|\"[^\"\n]*\"|(\$[a-z_]*\$).*?(?:\1|\Z)"
    rb"|(?P<end>;)|(?P<client>^[ \t]*(?:\\[^\n]*|(?:go|/)[ \t]*$))"
    rb"|\b(?P<opens>begin|case)\b|\b(?P<closes>end)\b(?:\s+case\b|(?!\s+(?:if|loop|while|repeat)\b))"
)
_LEAD = re.compile(rb"(?s)(?:\s+|--[^\n]*|/\*.*?\*/)*+")
_ROUTINE = re.compile(
    rb"(?i)(create\s+(?:or\s+(?:replace|alter)\s+)?(?:definer\s*=\s*\S+\s+)?(function|proc|procedure|trigger)"
    rb"\s+(?:if\s+not\s+exists\s+)?)[\w.\"`]+"
)
_READABLE = re.compile(
    rb"(?is)create\s+(?:\w+\s+){0,3}(?:table|view|type|index|sequence|trigger)\b|select\b|with\b|update\b|delete\b"
    rb"|insert\b(?!.*\bvalues\b)|alter\s+table\b[^;]*\badd\s+(?!constraint|primary|foreign|unique|check)"
)
_DELIMITER = re.compile(rb"(?ims)^delimiter +([^\s;]+)[^\n]*(.*?)(?:^delimiter +;|\Z)")
_PLACEHOLDER = re.compile(rb"(?:@\w+@|\$\{\w+\})\.|\{[%#][^{}]*[%#]\}")
_NOT_BLANK = bytes(10 if byte == 10 else 32 for byte in range(256))


def plain_statements(source: bytes) -> bytes:
    source = _DELIMITER.sub(_with_semicolons, source)
    source = _PLACEHOLDER.sub(lambda found: _blank(found[0]), source)
    source = re.sub(rb"\{\{[^{}\n]*\}\}", lambda found: b"_" * len(found[0]), source)
    source = re.sub(rb"(?<![\w\]])\[(\w[\w ]*)\]", rb'"\1"', source)
    text = bytearray(_blank(source))
    for lead, start, end in _statements(source):
        statement = source[start:end]
        text[lead:start] = source[lead:start]
        routine = _ROUTINE.match(statement)
        if routine and not (routine[2].lower() == b"trigger" and re.search(rb"(?i)\bexecute\b", statement)):
            text[start:end] = _as_empty_enum(routine)
        elif _READABLE.match(statement):
            text[start:end] = statement
        else:
            continue
        if end < len(text) and text[end] != ord("\n"):
            text[end] = ord(";")
    return bytes(text)


def _statements(source: bytes) -> Iterator[tuple[int, int, int]]:
    """Where the comments before each start, where it does, and where its `;` or its `GO` is."""
    lead, depth = 0, 0
    start = _after_comments(source, 0)
    is_batched = re.search(rb"(?im)^go[ \t]*$", source) is not None  # then a routine lasts to its `GO`
    for token in _TOKEN.finditer(source):
        if token.lastgroup in ("opens", "closes"):
            depth += 1 if token.lastgroup == "opens" else -1
        elif token.lastgroup and token.start() >= start:
            if token.lastgroup == "end" and (depth > 0 or is_batched) and _ROUTINE.match(source, start):
                continue
            yield lead, start, token.end() - 1 if token.lastgroup == "end" else token.start()
            lead, start, depth = token.end(), _after_comments(source, token.end()), 0
        elif token.lastgroup:
            yield lead, token.start(), token.start()
            lead, start = token.end(), _after_comments(source, token.end())
    yield lead, start, len(source)


def _after_comments(source: bytes, position: int) -> int:
    found = _LEAD.match(source, position)
    return found.end() if found else position


def _as_empty_enum(routine: re.Match[bytes]) -> bytes:
    """A body may be in any language. The query knows a routine by this spelling of `create`."""
    head, name, rest = routine[1], routine[0][routine.end(1) :], routine.string[routine.end() :]
    tail, last, position = bytearray(_blank(rest)), len(rest.rstrip()) - 1, 0
    for word in (b" as", b" enum", b"("):
        position = tail.find(b" " * len(word), position, max(last, 0))
        if position < 0 or b"\n" in head[:11]:
            return _blank(routine.string)
        tail[position : position + len(word)] = word
        position += len(word)
    tail[last] = ord(")")
    return b"cReAtE type" + _blank(head[11:]) + name + tail


def _with_semicolons(found: re.Match[bytes]) -> bytes:
    """MySQL's client ends statements with another sign while routines are defined."""
    body = found[2].replace(found[1], b";".ljust(len(found[1])))
    before, after = found[0][: found.start(2) - found.start()], found[0][found.end(2) - found.start() :]
    return _blank(before) + body + _blank(after)


def _blank(text: bytes) -> bytes:
    return text.translate(_NOT_BLANK)
