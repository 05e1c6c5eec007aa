"""Which symbols differ between two versions of a file."""

from collections import Counter
from typing import Literal, NamedTuple

from codewell.graph.files import File, Symbol

Status = Literal["added", "changed", "deleted"]


class Change(NamedTuple):
    symbol: Symbol  # of the old version if it is deleted, else of the new
    status: Status
    lines: list[str]  # those that came or went
    former: Symbol | None = None  # what it was, if it is changed


class Version(NamedTuple):
    file: File
    text: str


def changes_between(old: Version | None, new: Version | None) -> list[Change]:
    """A symbol has changed if its own lines have: not blank ones, nor those of definitions inside it."""
    before, after = _own_lines(old), _own_lines(new)
    former = _pair(list(before), list(after))
    changes = []
    for symbol, lines in after.items():
        if symbol not in former:
            changes.append(Change(symbol, "added", lines))
        elif (earlier := before[former[symbol]]) != lines:
            came, went = Counter(lines), Counter(earlier)
            differing = [*(came - went), *(went - came)]
            changes.append(Change(symbol, "changed", differing or lines, former[symbol]))
    kept = set(former.values())
    return changes + [
        Change(symbol, "deleted", lines) for symbol, lines in before.items() if symbol not in kept
    ]


def changes_at(version: Version, first: int, last: int) -> list[Change]:
    """What editing these lines would change."""
    lines: dict[Symbol, list[str]] = {}
    for number, line in enumerate(version.text.split("\n")[first - 1 : last], first):
        own = lines.setdefault(version.file.symbol_at(number), [])
        if line.strip():
            own.append(line)
    written = {symbol: own for symbol, own in lines.items() if own} or lines
    return [Change(symbol, "changed", own) for symbol, own in written.items()]


def _own_lines(version: Version | None) -> dict[Symbol, list[str]]:
    if version is None:
        return {}
    file, lines = version.file, version.text.split("\n")
    definitions = file.definitions if file.language.grammar else []
    owners = (file.owners_of_lines if definitions else [])[: len(lines) + 1]
    owners += [-1] * (len(lines) + 1 - len(owners))
    for number, found in enumerate(definitions):
        first, last = found.doc_line, found.start_line
        if last < len(owners) and owners[last] == number:
            owners[first:last] = [number] * (last - first)
    own: dict[int, list[str]] = {number: [] for number in range(-1, len(definitions))}
    for owner, line in zip(owners[1:], map(str.rstrip, lines), strict=True):
        if line:
            own[owner].append(line)
    symbols = (Symbol(file, number) for number in own)
    return {symbol: own[symbol.number] or [symbol.definition.signature] for symbol in symbols}


def _pair(old: list[Symbol], new: list[Symbol]) -> dict[Symbol, Symbol]:
    """New -> old, by package and qualified name. Overloads pair by signature first."""
    pairs: dict[Symbol, Symbol] = {}
    for by_signature in (True, False):
        taken, waiting = set(pairs.values()), dict[tuple[str, ...], list[Symbol]]()
        for symbol in reversed(old):
            if symbol not in taken:
                waiting.setdefault(_key(symbol, by_signature), []).append(symbol)
        for symbol in new:
            if symbol not in pairs and (candidates := waiting.get(_key(symbol, by_signature))):
                pairs[symbol] = candidates.pop()
    return pairs


def _key(symbol: Symbol, by_signature: bool) -> tuple[str, ...]:
    package = symbol.file.facts.package if symbol.number >= 0 else ""
    return package, symbol.definition.qualified, symbol.definition.signature if by_signature else ""
