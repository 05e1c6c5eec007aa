"""Reads a pasted stack trace, and finds its frames among the indexed files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from codewell.model.language import Conventions
from codewell.search.corpus import Corpus, Scope
from codewell.search.parts import without_links
from codewell.search.ranking import Hit

MAX_FRAMES = 200

_PATH = r"(?<![^\s(\"'])(?P<path>[^\s(\"']{1,500}\.[A-Za-z]\w{0,5})"


@dataclass(frozen=True)
class Frame:
    parts: tuple[str, ...]  # of its path
    line: int


def read_frames(conventions: Conventions, text: str) -> list[Frame]:
    """Innermost first. The cause of an error is printed after it, and counts as further in."""
    matches = [match for pattern in conventions.reversed_frames for match in re.finditer(pattern, text)][::-1]
    if not matches:
        causes = re.split(rf"(?m)^(?=[ \t]*(?:{'|'.join(conventions.causes)}))", text)
        matches = [match for cause in reversed(causes) for match in _frames_in_order(conventions, cause)]
    return [_frame(conventions, match) for match in matches[:MAX_FRAMES]]


def _frames_in_order(conventions: Conventions, text: str) -> Iterator[re.Match[str]]:
    """On each line, a frame in some language's own form, or else every `path:line`."""
    own_forms = [re.compile(pattern) for pattern in conventions.frames]
    marks = "|".join((":", *conventions.line_marks))
    common_form = re.compile(rf"{_PATH}(?:{marks})(?P<line>\d{{1,9}})")
    for line in text.split("\n"):
        own = [match for form in own_forms if (match := form.search(line))]
        yield from own[:1] or common_form.finditer(line)


def _frame(conventions: Conventions, match: re.Match[str]) -> Frame:
    package = match.groupdict().get("owner", "").split(".")[:-1]
    version = "|".join(conventions.version_marks)
    parts = (re.sub(version, "", part) for part in [*package, *re.split(r"[/\\]", match["path"])])
    return Frame(tuple(part for part in parts if part not in ("", ".")), int(match["line"]))


def locate_frames(conventions: Conventions, scope: Scope, text: str) -> list[tuple[int, int]]:
    """The file and line of each frame that is in the code, innermost first."""
    frames = [frame for frame in read_frames(conventions, without_links(text)) if frame.parts]
    installed = {"vendor", *conventions.dependency_folders}
    corpus, located = scope.corpus, []
    for frame in dict.fromkeys(frames):
        namesakes = (n for n in corpus.files_named.get(frame.parts[-1], ()) if scope.files[n])
        paths = {n: corpus.files[n].path.split("/") for n in namesakes}
        if (found := _file_of(frame, paths, installed)) is not None:
            located.append((found, frame.line))
    return list(dict.fromkeys(located))


def frame_hits(corpus: Corpus, frames: Sequence[tuple[int, int]]) -> list[Hit]:
    """A hit for each file with a frame in it, in the frames' order."""
    hits = []
    for file in dict.fromkeys(file for file, _ in frames):
        lines = [line for at, line in frames if at == file]
        chunks = list(dict.fromkeys(corpus.chunk_at(file, line) for line in lines))
        where = "stack frames at lines" if len(lines) > 1 else "stack frame at line"
        hits.append(Hit(file, chunks, 1.0, reason=f"{where} {', '.join(map(str, lines))}", frame_lines=lines))
    return hits


def _file_of(frame: Frame, paths: dict[int, list[str]], installed: set[str]) -> int | None:
    """The one file that shares the longest suffix with the frame, unless that is a coincidence."""
    shared = {number: _shared_suffix(frame.parts, parts) for number, parts in paths.items()}
    longest = max(shared.values(), default=0)
    best = [number for number, length in shared.items() if length == longest]
    whole = [number for number in best if longest in (len(paths[number]), len(frame.parts))]
    if dependency := [n for n, part in enumerate(frame.parts) if part in installed]:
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
