"""Which added symbol each deleted one has become, and which changes only follow from that."""

import re
from collections import Counter
from collections.abc import Sequence

from codewell.graph.changes import Change
from codewell.graph.files import Symbol


def successors(changes: Sequence[Change]) -> dict[Symbol, Symbol]:
    """A symbol was moved or renamed if another came with the same lines, its own name aside."""
    by_lines: dict[tuple[str, ...], list[Symbol]] = {}
    by_name: dict[str, list[Symbol]] = {}
    for change in changes:
        if change.status == "added" and change.symbol.number >= 0:
            by_lines.setdefault(_nameless(change), []).append(change.symbol)
            by_name.setdefault(change.symbol.definition.qualified, []).append(change.symbol)
    found = {}
    for change in changes:
        if change.status == "deleted" and change.symbol.number >= 0:
            same = by_name.get(change.symbol.definition.qualified) or by_lines.get(_nameless(change), [])
            if len(same) == 1:
                found[change.symbol] = same[0]
    return found


def _nameless(change: Change) -> tuple[str, ...]:
    name = re.compile(rf"(?<!\w){re.escape(change.symbol.definition.name)}(?!\w)")
    return tuple(name.sub("", line.strip()) for line in change.lines)


def only_renamed(changes: Sequence[Change], became: dict[Symbol, Symbol]) -> set[Symbol]:
    """The symbols that came or changed, and whose code is the same but for its place and the new names."""
    names = {old.definition.name: new.definition.name for old, new in became.items()}

    def renamed(lines: list[str]) -> Counter[str]:
        return Counter(re.sub(r"\w+", lambda word: names.get(word[0], word[0]), one.strip()) for one in lines)

    former = {became[one.symbol]: one.lines for one in changes if one.symbol in became}
    same = set()
    for change in changes if became else ():
        if change.status == "added":
            is_same = change.symbol in former and renamed(former[change.symbol]) == renamed(change.lines)
        else:  # its lines are those that came and those that went, so they pair off
            is_same = all(count % 2 == 0 for count in renamed(change.lines).values())
        if is_same:
            same.add(change.symbol)
    return same
