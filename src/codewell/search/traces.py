"""Reads a pasted stack trace, and finds its frames among the indexed files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from codewell.search.corpus import Corpus, Scope
from codewell.search.ranking import Hit

MAX_FRAMES = 200

_PYTHON = re.compile(r'File "(?P<path>[^"\n]+)", line (?P<line>\d{1,9})')
_JAVA = re.compile(
    r"\bat (?:\S{1,200}/)?(?P<owner>[\w$.]+)\.[^\s.(]+\((?P<path>[\w$]+\.\w+):(?P<line>\d{1,9})\)"
)
# JavaScript and Go write `path:line`; PHP also `path(line)` and `path on line N`.
_OTHER = re.compile(
    r"(?<![^\s(\"'])(?P<path>[^\s(\"']{1,500}\.[A-Za-z]\w{0,5})(?::|\(| on line )(?P<line>\d{1,9})"
)
_CAUSE = re.compile(r"^(?=\s*Caused by:)", re.MULTILINE)
_DEPENDENCIES = {"site-packages", "dist-packages", "node_modules", "vendor"}


@dataclass(frozen=True)
class Frame:
    parts: tuple[str, ...]  # of its path
    line: int


def read_frames(text: str) -> list[Frame]:
    """Innermost first: Python prints it last, and Java prints the root cause last."""
    if python := list(_PYTHON.finditer(text)):
        frames = [_frame(match["path"], match["line"]) for match in reversed(python)]
    else:
        frames = [frame for cause in reversed(_CAUSE.split(text)) for frame in _frames_in_order(cause)]
    return frames[:MAX_FRAMES]


def _frames_in_order(text: str) -> Iterator[Frame]:
    for line in text.split("\n"):
        if java := _JAVA.search(line):
            yield _frame("/".join([*java["owner"].split(".")[:-1], java["path"]]), java["line"])
        else:
            yield from (_frame(match["path"], match["line"]) for match in _OTHER.finditer(line))


def _frame(path: str, line: str) -> Frame:
    parts = (part.partition("@v")[0] for part in re.split(r"[/\\]", path))  # Go: `gin@v1.9.1/tree.go`
    return Frame(tuple(part for part in parts if part not in ("", ".")), int(line))


def frame_hits(scope: Scope, text: str) -> list[Hit]:
    """A hit for each file with a frame in it, innermost first."""
    frames = read_frames(text)
    corpus = scope.corpus
    by_name: dict[str, list[int]] = {frame.parts[-1]: [] for frame in frames if frame.parts}
    for number, file in enumerate(corpus.files if by_name else ()):
        if (name := file.path.rpartition("/")[2]) in by_name and scope.files[number]:
            by_name[name].append(number)
    lines: dict[int, list[int]] = {}
    for frame in frames:
        paths = {n: corpus.files[n].path.split("/") for n in by_name[frame.parts[-1]]} if frame.parts else {}
        if (found := _file_of(frame, paths)) is not None:
            lines.setdefault(found, []).append(frame.line)
    return [_hit(corpus, file, list(dict.fromkeys(own))) for file, own in lines.items()]


def _hit(corpus: Corpus, file: int, lines: list[int]) -> Hit:
    chunks = list(dict.fromkeys(corpus.chunk_at(file, line) for line in lines))
    frames = "stack frames at lines" if len(lines) > 1 else "stack frame at line"
    return Hit(file, chunks, 1.0, reason=f"{frames} {', '.join(map(str, lines))}", frame_lines=lines)


def _file_of(frame: Frame, paths: dict[int, list[str]]) -> int | None:
    """The one file that shares the longest suffix with the frame, unless that is a coincidence."""
    shared = {number: _shared_suffix(frame.parts, parts) for number, parts in paths.items()}
    longest = max(shared.values(), default=0)
    best = [number for number, length in shared.items() if length == longest]
    whole = [number for number in best if longest in (len(paths[number]), len(frame.parts))]
    if dependency := [n for n, part in enumerate(frame.parts) if part in _DEPENDENCIES]:
        # Installed code is ours only if its package's folder matches too.
        if longest < len(frame.parts) - dependency[-1] - 1:
            return None
    elif longest < 2 and not whole:
        return None
    choices = whole or best
    return choices[0] if len(choices) == 1 else None


def _shared_suffix(first: tuple[str, ...], second: list[str]) -> int:
    pairs = zip(reversed(first), reversed(second), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))
