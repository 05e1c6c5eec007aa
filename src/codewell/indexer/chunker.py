"""Cuts a file into chunks that follow its definitions. Every non-blank line is in exactly one.

A function is a chunk, with the comment above it. A class is cut between its methods. What lies
between definitions, and a function that is too long, is cut where the text is least indented.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from codewell.model.code import Chunk, Definition

MAX_LINES, MAX_CHARS = 80, 3200  # a definition within these stays whole
PIECE_LINES, PIECE_CHARS = 50, 2000  # the size that anything longer is cut to
_TINY_CHARS = 12  # `}` or `end` is not worth a chunk
_CALLABLE = {"function", "method", "macro"}
_VALUES = {"field", "constant", "variable"}
_MIN_VALUE_LINES = 8


def chunk_lines(lines: Sequence[str], definitions: Sequence[Definition]) -> list[Chunk]:
    """Even an empty file has one chunk."""
    cutter = _Cutter(lines, definitions)
    chunks: list[Chunk] = []
    for chunk in cutter.cut(1, len(lines), -1):
        if chunks and cutter.is_tiny(chunk) and cutter.fits(chunks[-1].start_line, chunk.end_line):
            chunks[-1] = Chunk(chunks[-1].start_line, chunk.end_line, chunks[-1].symbol)
        else:
            chunks.append(chunk)
    return chunks or [Chunk(1, 1, None)]


class _Cutter:
    def __init__(self, lines: Sequence[str], definitions: Sequence[Definition]) -> None:
        self._lines, self._definitions = lines, definitions
        self._ends = [0, *accumulate(map(len, lines))]  # not counting the line ends
        self._members: dict[int, list[int]] = defaultdict(list)
        for index, definition in enumerate(definitions):
            self._members[definition.parent].append(index)

    def fits(self, first: int, last: int, lines: int = MAX_LINES, chars: int = MAX_CHARS) -> bool:
        count = last - first + 1
        return count <= lines and self._ends[last] - self._ends[first - 1] + count <= chars

    def is_tiny(self, chunk: Chunk) -> bool:
        if chunk.end_line - chunk.start_line > 5:
            return False
        text = "".join("".join(self._lines[chunk.start_line - 1 : chunk.end_line]).split())
        return len(text) <= _TINY_CHARS and not text.replace("end", "").strip("})];,")

    def cut(self, first: int, last: int, owner: int, depth: int = 0) -> Iterator[Chunk]:
        """Lines `first` to `last`, which belong to the definition `owner`, or to the file if it is -1."""
        definition = self._definitions[owner] if owner >= 0 else None
        symbol = definition.qualified if definition else None
        if definition and definition.kind in _CALLABLE and self.fits(first, last):
            yield from self._trimmed(first, last, symbol)
            return
        position = first
        for index in self._standing_alone(owner) if depth < 50 else ():
            member = self._definitions[index]
            start, end = max(member.doc_line, position), min(member.end_line, last)
            if position <= member.start_line <= end:
                yield from self._pieces(position, start - 1, symbol)
                yield from self.cut(start, end, index, depth + 1)
                position = end + 1
        yield from self._pieces(position, last, symbol)

    def _standing_alone(self, owner: int) -> list[int]:
        """Fields, constants and long runs of one-line declarations stay with the text around them."""
        members = [(index, self._definitions[index]) for index in self._members[owner]]
        one_liners = sum(d.end_line == d.doc_line and d.kind not in _VALUES for _, d in members)
        least = 2 if one_liners > 12 else 1
        return [
            index
            for index, d in members
            if d.end_line - d.doc_line + 1 >= (_MIN_VALUE_LINES if d.kind in _VALUES else least)
        ]

    def _pieces(self, first: int, last: int, symbol: str | None) -> Iterator[Chunk]:
        while first < last and not self.fits(first, last):
            limit = first
            while limit + 1 < last and self.fits(first, limit + 1, PIECE_LINES, PIECE_CHARS):
                limit += 1
            end = max(range((first + limit + 1) // 2, limit + 1), key=self._merit_of_cut_after)
            yield from self._trimmed(first, end, symbol)
            first = end + 1
        yield from self._trimmed(first, last, symbol)

    def _merit_of_cut_after(self, line: int) -> tuple[bool, bool, int, int]:
        following = self._lines[line]
        text = following.lstrip()
        starts_something = bool(text) and not text.startswith(("}", ")", "]", "end"))
        return starts_something, not self._lines[line - 1].strip(), len(text) - len(following), line

    def _trimmed(self, first: int, last: int, symbol: str | None) -> Iterator[Chunk]:
        while first <= last and not self._lines[first - 1].strip():
            first += 1
        while first <= last and not self._lines[last - 1].strip():
            last -= 1
        if first <= last:
            yield Chunk(first, last, symbol)
