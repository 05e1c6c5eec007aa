"""The grammar reads only the first branch of an `#if`. This lets it read those that can follow it."""

import re
from dataclasses import dataclass

_DIRECTIVE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_NOT_CODE = re.compile(
    rb"""//.*|/\*(?s:.*?)(?:\*/|\Z)|@"[^"]*"|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,8}'|^[ \t]*#.*""",
    re.MULTILINE,
)
_STARTS_ITEM = re.compile(rb"""(?!else\b|where\b)[\w\[("]""")
_BRACKETS = (b"{}", b"()", b"[]")


@dataclass
class _Branch:
    """What an `#if` and the branches that were joined to it hold so far."""

    before: bytes = b""  # the last sign before the `#if`
    unclosed: int = 0  # brackets
    last: bytes = b""  # the last sign of its code
    is_open: bool = True  # once a branch is left out, so are the rest

    def add(self, unclosed: int, last: bytes) -> None:
        if self.is_open:
            self.unclosed, self.last = self.unclosed + unclosed, last or self.last

    def can_precede(self, code: bytes) -> bool:
        if self.unclosed or not self.is_open:
            return False
        if not self.last or not code:
            return True
        if code.startswith(b"."):
            return self.last == b")"  # links of a chain of calls
        if self.before in (b"=", b">"):
            return False  # each branch ends one and the same declaration
        return self.last in b";}]," and bool(_STARTS_ITEM.match(code))


def with_every_branch(source: bytes) -> bytes:
    """Blanks each `#else` and `#elif` that comes between whole statements, members or items."""
    if not re.search(rb"#[ \t]*el", source):
        return source
    repaired, branches = bytearray(source), [_Branch()]
    directives = list(_DIRECTIVE.finditer(source))
    ends = [directive.start() for directive in directives] + [len(source)]
    branches[0].add(0, _NOT_CODE.sub(b"", source[: ends[0]]).strip()[-1:])
    for directive, end in zip(directives, ends[1:], strict=True):
        code = _NOT_CODE.sub(b"", source[directive.end() : end]).strip()
        if directive[1] == b"if":
            branches.append(_Branch(before=branches[-1].last))
        elif len(branches) == 1:
            continue
        elif directive[1] == b"endif":
            inner = branches.pop()
            branches[-1].add(inner.unclosed, inner.last)
        elif branches[-1].can_precede(code):
            repaired[directive.start() : directive.end()] = b" " * len(directive[0])
        else:
            branches[-1].is_open = False
        branches[-1].add(
            sum(code.count(opening) - code.count(closing) for opening, closing in _BRACKETS), code[-1:]
        )
    return bytes(repaired)
