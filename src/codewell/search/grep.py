"""Finds the lines that hold a literal or match a regular expression, in time linear in the text."""

import re
from collections.abc import Callable, Iterator
from itertools import compress

import re2
import stringzilla

from codewell.errors import InvalidInput
from codewell.search.literals import Required, required_by

Finder = Callable[[bytes, int], int]  # the offset of the first match at or after an offset, or -1

_MAX_HINTS = 8
_SAMPLED_TEXTS, _SAMPLED_BYTES = 32, 32_000
_BYTES_PER_HINT = 1500  # what a regex gets through in the time that it takes to pick out a line
# Such a pattern may mean another thing within brackets, or on a line that is taken out of its text.
_NEEDS_WHOLE_TEXT = re.compile(r"\\[AzQ]|\(\?[imsU]*-")


def literal_finder(literal: str) -> Finder:
    needle = literal.replace("\r\n", "\n").encode()
    return lambda text, start: stringzilla.find(text, needle, start)


def regex_finder(pattern: str) -> Finder:
    return Regex(pattern).find


class Exact:
    is_slow = False

    def __init__(self, literal: str) -> None:
        literal = literal.replace("\r\n", "\n")
        self.required, self._literal = Required([(literal,)]), literal.encode()

    def adapt_to(self, texts: list[bytes]) -> None:
        """There is only one way to find a literal."""

    def offsets(self, texts: list[bytes]) -> list[list[int]]:
        """For each text, an offset in each line that has a match."""
        return list(map(self._offsets_in, texts))

    def _offsets_in(self, text: bytes) -> list[int]:
        offsets, start, literal = [], 0, self._literal
        while (offset := stringzilla.find(text, literal, start)) >= 0:
            offsets.append(offset)
            start = text.find(b"\n", offset) + 1 or len(text)
        return offsets


class Regex:
    """Looking for a literal is many times quicker than a regex, so only the lines with one are tried."""

    def __init__(self, pattern: str) -> None:
        options = re2.Options()
        options.never_nl = options.never_capture = True  # a match stays within its line
        options.log_errors = False
        try:
            re2.compile(pattern.encode(), options)  # alone first, so that an error quotes the user's text
            self._search = re2.compile(f"(?m){pattern}".encode(), options).search
            self.required = required_by(pattern)
            self._may_hint = not (self.required.ignores_case or _NEEDS_WHOLE_TEXT.search(pattern))
            if self._may_hint:  # `\C` alone can match a line's end
                self._runs = re2.compile(rf"(?m)(?:^.*(?:{pattern}).*$\C)+".encode(), options).finditer
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            raise InvalidInput(f"bad regex: {reason}; the syntax is RE2's, without look-around") from None
        self._hints: list[bytes] = []  # a matching line has one of them

    @property
    def is_slow(self) -> bool:
        """Then the time is spent inside RE2, where other threads can run."""
        return not self._hints

    def adapt_to(self, texts: list[bytes]) -> None:
        """Goes by the literals that are rarest in a sample, if they are rare enough to help."""
        sample = b"".join(text[:_SAMPLED_BYTES] for text in texts[:: 1 + len(texts) // _SAMPLED_TEXTS])
        choices = self.required.choices[:_MAX_HINTS] if self._may_hint else []
        self._hints, fewest = [], 1 + len(sample) // _BYTES_PER_HINT
        for hints in ([one.encode() for one in choice] for choice in choices if len(choice) <= _MAX_HINTS):
            if (count := sum(stringzilla.count(sample, hint) for hint in hints)) < fewest:
                self._hints, fewest = hints, count

    def find(self, text: bytes, start: int) -> int:
        match = self._search(text, start)
        return int(match.start()) if match else -1

    def offsets(self, texts: list[bytes]) -> list[list[int]]:
        """For each text, an offset in each line that has a match."""
        if self.is_slow:
            return [matching_offsets(self.find, text) for text in texts]
        hinted = list(map(self._hinted_lines, texts))
        verdicts = iter(self._verdicts([line for lines in hinted for line in lines.values()]))
        return [sorted(compress(lines, verdicts)) for lines in hinted]

    def _hinted_lines(self, text: bytes) -> dict[int, bytes]:
        """By their offsets."""
        lines = {}
        for hint in self._hints:
            end = 0
            while (offset := stringzilla.find(text, hint, end)) >= 0:
                start, end = text.rfind(b"\n", 0, offset) + 1, _line_end(text, offset)
                lines[start] = text[start:end]
        return lines

    def _verdicts(self, lines: list[bytes]) -> list[bool]:
        """Whether each matches. Starting RE2 costs more than a line does, so it takes a run at a time."""
        joined, reached = b"\n".join(lines) + b"\n", 0
        verdicts: list[bool] = []
        for start, end in (run.span() for run in self._runs(joined)):
            verdicts += [False] * joined.count(b"\n", reached, start)
            verdicts += [True] * joined.count(b"\n", start, end)
            reached = end
        return verdicts + [False] * joined.count(b"\n", reached)


Pattern = Exact | Regex


def matching_offsets(find: Finder, text: bytes) -> list[int]:
    """The offset of the first match on each line that has one."""
    offsets = []
    # The position after a final LF is not a line, though an empty pattern would match there.
    end = len(text) - 1 if text.endswith(b"\n") or not text else len(text)
    start = 0
    while start <= end and 0 <= (offset := find(text, start)) <= end:
        offsets.append(offset)
        start = text.find(b"\n", offset) + 1
        if not start:
            break
    return offsets


def line_numbers(text: bytes, offsets: list[int]) -> Iterator[int]:
    line, counted = 1, 0
    for offset in offsets:
        line += text.count(b"\n", counted, offset)
        counted = offset
        yield line


def lines_at(text: bytes, offset: int, count: int) -> bytes:
    """The line that holds the offset, and those after it."""
    start = end = text.rfind(b"\n", 0, offset) + 1
    for _ in range(count):
        end = _line_end(text, end) + 1
    return text[start : end - 1]


def _line_end(text: bytes, offset: int) -> int:
    end = text.find(b"\n", offset)
    return len(text) if end < 0 else end
