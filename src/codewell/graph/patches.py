"""A unified diff, applied in whichever direction fits the indexed text."""

import re
from collections.abc import Mapping
from difflib import unified_diff
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from codewell.errors import InvalidInput, TooLarge
from codewell.model.code import split_lines

MAX_DIFF_CHARS = 4_000_000
MAX_DRIFT = 2000  # lines between where a hunk says it is and where it fits
_CONTEXT_LINES = 3  # git's default
_NO_FILE = "/dev/null"


class Hunk(NamedTuple):
    start: int
    before: list[str]
    after: list[str]


class Patch(NamedTuple):
    old_path: str | None
    new_path: str | None
    forward: list[Hunk]
    backward: list[Hunk]
    is_binary: bool  # then it has no hunks

    @property
    def paths(self) -> list[str]:
        return [path for path in dict.fromkeys((self.old_path, self.new_path)) if path]


def read_diff(diff: str) -> list[Patch]:
    if len(diff) > MAX_DIFF_CHARS:
        raise TooLarge(f"the diff is longer than {MAX_DIFF_CHARS:,} characters; give two refs instead")
    try:
        files = PatchSet.from_string(_tidied(diff))
    except (UnidiffParseError, ValueError) as error:
        raise InvalidInput(f"the diff is malformed: {str(error).strip()[:200]}") from None
    if not files:
        raise InvalidInput("that is not a unified diff; give the output of git diff")
    return [_patch(file) for file in files]


def _tidied(diff: str) -> str:
    """Terminals, editors and mail add and drop white space at the ends of lines, so it counts for nothing.

    They also drop blank lines of context from the very end; spare ones after a hunk are ignored.
    """
    lines = re.split(r"\n" if "\n" in diff.rstrip() else r"\r", diff.removeprefix("\ufeff"))
    return "".join(f"{_plain(line)}\n" for line in lines) + "\n" * _CONTEXT_LINES


def _plain(line: str) -> str:
    """Copying from a web page also turns spaces into no-break ones."""
    return line.replace("\xa0", " ").rstrip()


def _patch(file: PatchedFile) -> Patch:
    forward, backward = [], []
    for hunk in file:
        before = [line.value.removesuffix("\n").removeprefix("\ufeff") for line in hunk.source_lines()]
        after = [line.value.removesuffix("\n").removeprefix("\ufeff") for line in hunk.target_lines()]
        forward.append(Hunk(hunk.source_start - (1 if before else 0), before, after))
        backward.append(Hunk(hunk.target_start - (1 if after else 0), after, before))
    old, new = _unquoted(file.source_file), _unquoted(file.target_file)
    # Git's prefixes differ between the two sides; without them the paths start alike.
    if old != new and all(re.match(r"[abciwo12]/|/dev/null", path) for path in (old, new)):
        old, new = (path if path == _NO_FILE else path[2:] for path in (old, new))
    paths = (None if old == _NO_FILE else old, None if new == _NO_FILE else new)
    return Patch(*paths, forward, backward, file.is_binary_file)


def _unquoted(path: str) -> str:
    """Git writes `"a/\\344\\270\\255.py"` for a name that is not plain ASCII."""
    if not path.startswith('"'):
        return path
    unescaped = path.strip('"').encode().decode("unicode_escape")
    return unescaped.encode("latin-1", "replace").decode(errors="replace")


def written(patch: Patch) -> str:
    """As `read_diff` reads it. A binary one has only its paths."""
    old, new = _headings(patch.old_path, patch.new_path)
    if patch.is_binary:
        return f"Binary files {old} and {new} differ\n"
    lines = [f"--- {old}", f"+++ {new}"]
    for hunks in zip(patch.forward, patch.backward, strict=True):
        was, now = (f"{one.start + bool(one.before)},{len(one.before)}" for one in hunks)
        lines.append(f"@@ -{was} +{now} @@")
        lines += [f"-{line}" for line in hunks[0].before] + [f"+{line}" for line in hunks[0].after]
    return "".join(f"{line}\n" for line in lines)


def diff_of_file(path: str, old: str | None, new: str | None) -> str:
    """A text is None where the file does not exist."""
    before, after = (split_lines(text) if text else [] for text in (old, new))
    was, now = _headings(None if old is None else path, None if new is None else path)
    return "".join(f"{line}\n" for line in unified_diff(before, after, was, now, lineterm=""))


def _headings(old_path: str | None, new_path: str | None) -> tuple[str, str]:
    return f"a/{old_path}" if old_path else _NO_FILE, f"b/{new_path}" if new_path else _NO_FILE


def versions(patch: Patch, texts: Mapping[str, str]) -> tuple[str | None, str | None] | None:
    """The old and new text, of which `texts` holds one. None if the patch fits neither way."""
    if patch.old_path is None or patch.new_path is None:
        whole = _applied("", patch.backward if patch.old_path else patch.forward)
        return (whole, None) if patch.old_path else (None, whole)
    if patch.is_binary:
        return None
    old, new = texts.get(patch.old_path), texts.get(patch.new_path)
    patched = None if old is None else _applied(old, patch.forward)
    reverted = None if new is None else _applied(new, patch.backward)
    # A hunk that only adds lines may fit both ways; then the lines are there, so it has been applied.
    is_growing = sum(len(hunk.after) - len(hunk.before) for hunk in patch.forward) > 0
    if reverted is not None and (patched is None or is_growing):
        return reverted, new
    return None if patched is None else (old, patched)


def _applied(text: str, hunks: list[Hunk]) -> str | None:
    lines, result, done = split_lines(text) if text else [], list[str](), 0
    plain = [_plain(line) for line in lines]
    for start, before, after in hunks:
        places = (start + sign * drift for drift in range(MAX_DRIFT) for sign in (1, -1))
        fits = (at for at in places if done <= at <= len(lines) - len(before))
        place = next((at for at in fits if plain[at : at + len(before)] == before), None)
        if place is None:
            return None
        result += lines[done:place] + after
        done = place + len(before)
    return "".join(f"{line}\n" for line in result + lines[done:])
