"""Finds the literal text that every match of a regex holds.

RE2 works this out too, but its Python binding keeps the result to itself, and Python's parser reads some
of its syntax differently. Only patterns that RE2 has accepted come here, and whatever is not plainly a
literal is taken to match anything.
"""

import re
from dataclasses import dataclass, field

Choice = tuple[str, ...]  # a match holds at least one of these

_ESCAPE = r"\\(?:[xpP]\{[^}]*\}|x..|[pP].|[0-7]{1,3}|.)"
_MEMBER = rf"(?:{_ESCAPE}|[^\]\\])"
_NAMED_CLASS = r"\[:\^?[a-z]+:\]|\\[dDsSwW]|\\[pP](?:\{[^}]*\}|.)"
_CLASS = rf"\[\^?+(?:\](?:-{_MEMBER})?)?+(?:{_NAMED_CLASS}|{_MEMBER}(?:-{_MEMBER})?)*+\]"
_TOKEN = re.compile(
    rf"""\\Q(?P<quoted>.*?)(?:\\E|\Z)
    | \\(?P<escaped>[^0-9A-Za-z])
    | (?P<unbounded>\\C)
    | (?P<unknown>{_ESCAPE}|{_CLASS}|[.^$])
    | \(\?(?P<flags>[imsU-]*)\)
    | (?P<open>\((?:\?[imsU-]*:|\?P?<[^>]*>)?)
    | (?P<close>\))
    | (?P<bar>\|)
    | (?P<optional>[*?]|\{{0(?:,(?:0|[1-9][0-9]*)?)?\}})\??
    | (?P<repeated>\+|\{{[1-9][0-9]*(?:,(?:0|[1-9][0-9]*)?)?\}})\??
    | (?P<letter>.)""",
    re.VERBOSE | re.DOTALL,
)
_IGNORES_CASE = re.compile(r"\(\?[msU-]*i")


@dataclass(frozen=True)
class Required:
    choices: list[Choice]  # all of them hold; the most telling is first
    ignores_case: bool = False  # then they are ASCII


@dataclass
class _Group:
    # A branch's items are single letters, and for anything else what it requires.
    branches: list[list[str | list[Choice]]] = field(default_factory=lambda: [[]])

    def choices(self) -> list[Choice]:
        of_branches = [_of_sequence(branch) for branch in self.branches]
        if len(of_branches) == 1:
            return of_branches[0]
        if not all(of_branches):
            return []
        return [tuple(literal for choices in of_branches for literal in max(choices, key=_worth))]


def required_by(pattern: str) -> Required:
    ignores_case = bool(_IGNORES_CASE.search(pattern))
    groups = [_Group()]
    for token in _TOKEN.finditer(pattern):
        items = groups[-1].branches[-1]
        match token.lastgroup:
            case "letter" | "escaped" | "quoted" as kind:
                items += [one if _is_plain(one, ignores_case) else [] for one in token[kind]]
            case "unknown":
                items.append([])
            case "optional":
                items[-1:] = [[]]
            case "repeated":
                items[-1:] = [_of_sequence(items[-1:])]
            case "bar":
                groups[-1].branches.append([])
            case "open":
                groups.append(_Group())
            case "close":
                closed = groups.pop()
                groups[-1].branches[-1].append(closed.choices())
            case "unbounded":  # any byte, even a line's end
                return Required([])
    return Required(sorted(dict.fromkeys(groups[0].choices()), key=_worth, reverse=True), ignores_case)


def _is_plain(letter: str, ignores_case: bool) -> bool:
    return letter != "\n" and (letter.isascii() or not ignores_case)


def _of_sequence(items: list[str | list[Choice]]) -> list[Choice]:
    choices: list[Choice] = []
    run = ""
    for item in [*items, []]:
        if isinstance(item, str):
            run += item
        else:
            choices += [(run,), *item] if run else item
            run = ""
    return choices


def _worth(choice: Choice) -> tuple[int, int]:
    return min(map(len, choice)), -len(choice)
