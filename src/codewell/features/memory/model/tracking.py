"""How an anchor knows its code again after a move, a rename or an edit.

The digest covers the code with its own name blanked and its indentation removed, so it survives a move
and a rename. The sketch is a sample of its runs of three tokens, by which edited code is recognised.
"""

import hashlib
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

from codewell.features.memory.model.kinds.bookkeeping import Anchor, AnchorStatus
from codewell.model.code import Definition
from codewell.model.index import File

SKETCH_SIZE, CLUES = 48, 6
ALIKE_BY_NAME, ALIKE = 0.2, 0.5  # the likeness needed with the same name, and with another
_TOKEN = re.compile(r"\w+|\S")
_NAME = re.compile(r"\b[A-Za-z_][A-Za-z0-9_]{3,60}\b")


@dataclass(frozen=True)
class Code:
    """A whole file, or one definition in it."""

    file: File
    lines: Sequence[str]  # of the file
    definition: Definition | None

    @property
    def symbol(self) -> str | None:
        return self.definition.qualified if self.definition else None

    @property
    def address(self) -> str:
        return f"{self.file.path}:{self.symbol}" if self.symbol else self.file.path

    @property
    def span(self) -> tuple[int, int]:
        return (
            (self.definition.start_line, self.definition.end_line)
            if self.definition
            else (1, len(self.lines))
        )

    @property
    def text(self) -> str:
        return "\n".join(self.lines[self.span[0] - 1 : self.span[1]])

    @cached_property
    def _text(self) -> str:
        own = self.lines[self.span[0] - 1 : self.span[1]]
        text = textwrap.dedent("\n".join(line.rstrip() for line in own if line.strip()))
        return (
            re.sub(rf"(?<!\w){re.escape(self.definition.name)}(?!\w)", "_", text) if self.definition else text
        )

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self._text.encode()).hexdigest()[:24]

    @cached_property
    def sketch(self) -> list[int]:
        tokens = _TOKEN.findall(self._text)
        runs = zip(tokens, tokens[1:], tokens[2:], strict=False)
        return sorted({crc32(" ".join(run).encode()) for run in runs})[:SKETCH_SIZE]

    @property
    def clues(self) -> list[str]:
        """Names that lead to it through the word index, wherever it goes. Long ones tend to be rare."""
        return sorted(set(_NAME.findall(self._text)), key=lambda name: (-len(name), name))[:CLUES]


def likeness(first: list[int], second: list[int]) -> float:
    """Estimates the share of their runs that two texts have in common."""
    sample, shared = sorted({*first, *second})[:SKETCH_SIZE], set(first) & set(second)
    return len(shared.intersection(sample)) / len(sample) if sample else 0.0


def in_place(anchor: Anchor, candidates: Iterable[Code]) -> Code | None:
    """What has the anchor's path and name. Of several overloads, the most like it."""
    same = [code for code in candidates if (code.file.path, code.symbol) == (anchor.path, anchor.symbol)]
    return max(same, key=lambda code: _fit(anchor, code), default=None)


def lookalikes(anchor: Anchor, candidates: Iterable[Code]) -> list[Code]:
    """What could be the anchor's code under another path or name, the best first.

    Its twins are left out: they were there when the anchor was made, so they are not where it went.
    """
    alike = [
        code
        for code in candidates
        if code.address not in anchor.twins
        and (code.file.path, code.symbol) != (anchor.path, anchor.symbol)
        and _is_worth_comparing(anchor, code)
        and (code.digest == anchor.digest or _fit(anchor, code)[2] >= _needed(anchor, code))
    ]
    return sorted(alike, key=lambda code: _fit(anchor, code), reverse=True)


def status_of(anchor: Anchor, code: Code | None) -> AnchorStatus:
    return "gone" if code is None else "current" if code.digest == anchor.digest else "changed"


def is_rewritten(anchor: Anchor, code: Code) -> bool:
    return code.digest != anchor.digest and likeness(anchor.sketch, code.sketch) < ALIKE


def _is_worth_comparing(anchor: Anchor, code: Code) -> bool:
    """Far cheaper than a sketch, and it rules out nearly everything."""
    if _keeps_name(anchor, code):
        return True
    text = code.text
    return 2 * sum(clue in text for clue in anchor.clues) >= len(anchor.clues)


def _fit(anchor: Anchor, code: Code) -> tuple[bool, bool, float]:
    return code.digest == anchor.digest, _keeps_name(anchor, code), likeness(anchor.sketch, code.sketch)


def _needed(anchor: Anchor, code: Code) -> float:
    return ALIKE_BY_NAME if _keeps_name(anchor, code) else ALIKE


def _keeps_name(anchor: Anchor, code: Code) -> bool:
    if anchor.symbol:
        return code.symbol == anchor.symbol
    return code.file.path.rpartition("/")[2] == anchor.path.rpartition("/")[2]
