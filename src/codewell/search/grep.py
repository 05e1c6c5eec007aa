"""Finds the lines that hold a literal or match a regular expression, in time linear in the text."""

from collections.abc import Callable, Iterator

from codewell.errors import InvalidInput
from codewell.search.literals import Required, required_by

Finder = Callable[[bytes, int], int]  # the offset of the first match at or after an offset, or -1

_MAX_HINTS = 8
_SAMPLED_TEXTS, _SAMPLED_BYTES = 32, 32_000
_BYTES_PER_TRY = 2000  # what a regex gets through in the time that it takes to start it on a line


def literal_finder(literal: str) -> Finder:
    import stringzilla

    needle = literal.replace("\r\n", "\n").encode()
    find = stringzilla.find
    return lambda text, start: find(text, needle, start)


def regex_finder(pattern: str) -> Finder:
    return Regex(pattern).find


class Exact:
    is_slow = False

    def __init__(self, literal: str) -> None:
        self.required = Required([(literal.replace("\r\n", "\n"),)])
        self._find = literal_finder(literal)

    def adapt_to(self, texts: list[bytes]) -> None:
        """There is only one way to find a literal."""

    def offsets(self, text: bytes) -> list[int]:
        """Of the first match on each line that has one."""
        return matching_offsets(self._find, text)


class Regex:
    """Looking for a literal is many times quicker than a regex, so only the lines with one are tried."""

    def __init__(self, pattern: str) -> None:
        import re2

        options = re2.Options()
        options.never_nl = options.never_capture = True  # a match stays within its line
        options.log_errors = False
        try:
            re2.compile(pattern.encode(), options)  # alone first, so that an error quotes the user's text
            self._search = re2.compile(f"(?m){pattern}".encode(), options).search
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            raise InvalidInput(f"bad regex: {reason}; the syntax is RE2's, without look-around") from None
        self.required = required_by(pattern)
        self._hints: list[bytes] = []  # a matching line has one of them

    @property
    def is_slow(self) -> bool:
        """Then the time is spent inside RE2, where other threads can run."""
        return not self._hints

    def adapt_to(self, texts: list[bytes]) -> None:
        """Goes by the literals that are rarest in a sample, if they are rare enough to help."""
        import stringzilla

        sample = b"".join(text[:_SAMPLED_BYTES] for text in texts[:: 1 + len(texts) // _SAMPLED_TEXTS])
        choices = [] if self.required.ignores_case else self.required.choices[:_MAX_HINTS]
        self._hints, fewest = [], 1 + len(sample) // _BYTES_PER_TRY
        for hints in ([one.encode() for one in choice] for choice in choices if len(choice) <= _MAX_HINTS):
            if (count := sum(stringzilla.count(sample, hint) for hint in hints)) < fewest:
                self._hints, fewest = hints, count

    def find(self, text: bytes, start: int) -> int:
        match = self._search(text, start)
        return int(match.start()) if match else -1

    def offsets(self, text: bytes) -> list[int]:
        """Of the first match on each line that has one."""
        lines = None if self.is_slow else self._hinted_lines(text)
        if lines is None:
            return matching_offsets(self.find, text)
        return [match.start() for start, end in lines if (match := self._search(text, start, end))]

    def _hinted_lines(self, text: bytes) -> list[tuple[int, int]] | None:
        """None when they are so many that one run through the text is quicker."""
        import stringzilla

        lines = set()
        for hint in self._hints:
            end = 0
            while (offset := stringzilla.find(text, hint, end)) >= 0:
                end = _line_end(text, offset + len(hint))
                lines.add((text.rfind(b"\n", 0, offset) + 1, end))
                if len(lines) > 2 + 2 * len(text) // _BYTES_PER_TRY:
                    return None
        return sorted(lines)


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
