"""What an edit has changed, and the merge of two edits of one text: field by field, then line by line."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from codewell.errors import Conflict

MAX_LINES = 20_000  # comparing takes room by the square of this; a longer text is merged only as a whole

Fields = dict[str, str]


def differences(old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
    """Each stretch of `old` that has changed, with what `new` has in its place. Either may be empty."""
    old_at = new_at = 0
    for same in Indel.opcodes(old, new):
        if same.tag == "equal":
            if (old_at, new_at) != (same.src_start, same.dest_start):
                yield slice(old_at, same.src_start), slice(new_at, same.dest_start)
            old_at, new_at = same.src_end, same.dest_end
    if (old_at, new_at) != (len(old), len(new)):
        yield slice(old_at, len(old)), slice(new_at, len(new))


@dataclass(frozen=True)
class Clash:
    field: str
    yours: str
    theirs: str


class Clashed(Conflict):
    """Nothing was saved. To go on, edit `merged` and save it with `current` as the base."""

    def __init__(self, clashes: list[Clash], merged: Fields, current: Fields) -> None:
        names = " and ".join(dict.fromkeys(clash.field.replace("_", " ") for clash in clashes))
        super().__init__(
            f"someone else has changed the same part of the {names}, so nothing was saved",
            {"clashes": [vars(clash) for clash in clashes], "merged": merged, "current": current},
        )
        self.merged, self.current = merged, current


def merge(
    base: Mapping[str, str], yours: Mapping[str, str], current: Fields, texts: Collection[str]
) -> Fields:
    """`current` with your changes to `base`. `texts` are the fields that have lines. Raises `Clashed`."""
    merged, clashes = dict(current), []
    for name in yours:
        was, mine, theirs = (one[name].replace("\r\n", "\n") for one in (base, yours, current))
        if mine in (was, theirs):
            continue
        merged[name] = yours[name]
        if theirs != was and name in texts:
            merged[name], found = _merge_text(name, was, mine, theirs)
            clashes += found
        elif theirs != was:
            clashes.append(Clash(name, mine, theirs))
    if clashes:
        raise Clashed(clashes, merged, current)
    return merged


class _Edit(NamedTuple):
    start: int  # of the base's lines that it replaces
    end: int
    lines: list[str]
    is_yours: bool


def _merge_text(name: str, base: str, yours: str, theirs: str) -> tuple[str, list[Clash]]:
    """Where they clash the text holds both, marked as git marks them."""
    lines, merged, clashes, done = base.split("\n"), [], [], 0
    edits = [*_edits(lines, yours, is_yours=True), *_edits(lines, theirs, is_yours=False)]
    for group in _overlapping(sorted(edits)):
        start, end = group[0].start, max(edit.end for edit in group)
        mine, other = (
            _applied(lines, start, end, [edit for edit in group if edit.is_yours == side])
            for side in (True, False)
        )
        merged += lines[done:start]
        if len(group) == 1 or mine == other:
            merged += mine if group[0].is_yours else other
        else:
            merged += ["<<<<<<< yours", *mine, "=======", *other, ">>>>>>> theirs"]
            clashes.append(Clash(name, "\n".join(mine), "\n".join(other)))
        done = end
    return "\n".join(merged + lines[done:]), clashes


def _edits(base: list[str], text: str, *, is_yours: bool) -> list[_Edit]:
    lines = text.split("\n")
    if max(len(base), len(lines)) > MAX_LINES:
        return [_Edit(0, len(base), lines, is_yours)]
    return [_Edit(old.start, old.stop, lines[new], is_yours) for old, new in differences(base, lines)]


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    """Edits of neighbouring lines are apart. Two insertions at one place are not: neither comes first."""
    groups: list[list[_Edit]] = []
    reach = -1
    for edit in edits:
        if groups and (edit.start < reach or edit[:2] == groups[-1][-1][:2]):
            groups[-1].append(edit)
        else:
            groups.append([edit])
        reach = max(reach, edit.end)
    return groups


def _applied(base: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    lines = []
    for edit in edits:
        lines += base[start : edit.start] + edit.lines
        start = edit.end
    return lines + base[start:end]
