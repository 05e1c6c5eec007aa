"""The branches of `#if`, and the flags that each is built under."""

import re
from dataclasses import dataclass

_DIRECTIVE = re.compile(rb"\n[ \t]*#[ \t]*(if(?:n?def)?|elif(?:n?def)?|else|endif)\b((?:[^\n\\]+|\\\n?)*+)")
_COMMENT = re.compile(rb"/\*.*?(?:\*/|$)|//.*|\\\n", re.DOTALL)
NOT_CODE = re.compile(
    rb"""/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\n[ \t]*#(?:[^\n\\]+|\\\n?)*+""",
    re.DOTALL,
)
_DEFINED = re.compile(r"defined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_FLAG = re.compile(r"!?\w+")
_BODY_FOLLOWS = re.compile(rb"\s*\{")
_CONTROL = re.compile(rb"\s*(?:if|else|for|while|switch)\b")
NEVER = "0"


@dataclass(slots=True)
class Branch:
    directive: int  # where its `#if`, `#elif` or `#else` starts
    start: int  # where its code does
    end: int
    flags: tuple[str, ...]  # all of these hold; one that starts with `!` is the opposite of the rest
    is_parsed: bool = True


@dataclass(slots=True)
class Conditional:
    branches: list[Branch]
    end: int = 0  # of its `#endif`


def conditionals(source: bytes) -> list[Conditional]:
    closed: list[Conditional] = []
    pending: list[tuple[Conditional, list[str]]] = []  # each with what its earlier branches rule out
    for match in _DIRECTIVE.finditer(b"\n" + source):
        word, start, end = match[1].decode(), match.start(), match.end() - 1
        if (comment := match[2].rfind(b"/*")) > match[2].rfind(b"*/"):
            end -= len(match[2]) - comment  # it goes on in the next line
        if word.startswith("if"):
            pending.append((Conditional([]), []))
        elif pending:
            pending[-1][0].branches[-1].end = start
        else:
            continue
        conditional, ruled_out = pending[-1]
        if word == "endif":
            conditional.end = end
            _choose_parsed(source, conditional)
            closed.append(pending.pop()[0])
            continue
        holds, fails = _flags(word, match[2])
        conditional.branches.append(Branch(start, end, end, (*ruled_out, *holds)))
        ruled_out += fails
    return closed


def opposite(flag: str) -> str:
    return flag[1:] if flag.startswith("!") else "!" + flag


def _flags(word: str, written: bytes) -> tuple[list[str], list[str]]:
    """What follows from the condition being true, and from its being false."""
    text = "".join(_DEFINED.sub(r"\1\2", _COMMENT.sub(b" ", written).decode(errors="replace")).split())
    if word == "else":
        return [], []
    if word.endswith("ndef"):
        text = "!" + text
    whole = text if _FLAG.fullmatch(text) else f"({text})"
    if "(" in text or ("&&" in text) == ("||" in text):
        return [whole], [opposite(whole)]
    parts = [part for part in re.split(r"&&|\|\|", text) if _FLAG.fullmatch(part)]
    if "&&" in text:
        return [whole, *parts], [opposite(whole)]
    return [whole], [opposite(whole), *map(opposite, parts)]


def _choose_parsed(source: bytes, conditional: Conditional) -> None:
    """Branches are read one after another, unless each opens the same block or heads the same function."""
    for branch in conditional.branches:
        branch.is_parsed = NEVER not in branch.flags
    live = [branch for branch in conditional.branches if branch.is_parsed]
    if len(live) < 2:
        return
    code = NOT_CODE.sub(b" ", source[live[0].start : live[0].end]).rstrip()
    is_open = code.count(b"{") != code.count(b"}") or code.count(b"(") != code.count(b")")
    is_head = (
        code.endswith(b")")
        and _BODY_FOLLOWS.match(source, conditional.end)
        and not _CONTROL.match(code.rpartition(b";")[2])
    )
    if is_open or is_head:
        for branch in live[1:]:
            branch.is_parsed = False
