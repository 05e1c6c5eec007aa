"""The tests and clients that request a route. They are found in the text, so any language will do."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codewell.graph.edges import Edge
from codewell.graph.files import File, Files, Symbol
from codewell.graph.routes import paths
from codewell.graph.routes.declarations import Route
from codewell.graph.routes.table import RouteTable, accepts

REQUESTS = "requests "  # how the doubt of such an edge starts
MAX_FILES = 1000  # searched for one route
_MAX_LINE = 1000

_VARIABLE = r"[$#]?\{[^{}\n]*\}"
_ADDRESS = re.compile(
    rf"""(["'`])(?P<base>https?://[^/"'`\s]*|{_VARIABLE}|%s|\$\w+)?"""
    rf"""(?P<path>/(?:\{{[^{{}}\n]*\}}|[^"'`\s{{])*)\1"""
)
# What follows a string in `"/orders/" + order.id() + "/lines"`, or in PHP with dots.
_JOINED = re.compile(
    r"""(?: *\+ *[\w$](?:[^"'`+,;()]|\([^"'`+()]*\))*\+| *\. *\$[^"'`.,;]*\.) *(["'`])(?P<text>[^"'`\s]*)\1"""
)
_MORE = re.compile(r" *[+.] *[\w$]")
_VERBS = "|".join(paths.VERBS)
_VERB_BEFORE = re.compile(rf"(?i)(?:\b|_|method|http)({_VERBS})(?:\b|_|(?-i:(?=[A-Z])))")
_VERB_AFTER = re.compile(rf"""(?i)[^;()]*?\b(?:method|type)\W{{1,4}}({_VERBS})\b""")
_ASKING = re.compile(r"(?i)fetch|request|client|ur[il]|href|action|visit|goto|open|axios|http|redirect")
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?!\[))")


class _Request(NamedTuple):
    line: int
    method: str
    segments: tuple[str, ...]
    has_base: bool


class Requests:
    def __init__(self, files: Files, table: RouteTable) -> None:
        self._files, self._table = files, table
        self._in_file: dict[str, list[_Request]] = {}
        self._meant: dict[tuple[object, ...], list[Route]] = {}

    def edges(self, routes: Sequence[Route], handler: Symbol) -> tuple[list[Edge], list[str]]:
        """With the limits that were met."""
        edges, limits = [], []
        for route in routes:
            candidates = self._candidates(route)
            if len(candidates) > MAX_FILES:
                limits.append(f"only {MAX_FILES:,} files were searched for requests of {route.path}")
            doubt = f"{REQUESTS}{route.method} {route.path}"
            for file, line in [*self._by_path(route, candidates[:MAX_FILES]), *self._by_name(route)]:
                if (file, line) not in self._table.listing.declaring_lines and file.symbol_at(
                    line
                ) != handler:
                    edges.append(Edge("references", file.symbol_at(line), handler, line, doubt))
        return edges, limits

    def _candidates(self, route: Route) -> list[str]:
        """Tests first. A path with no word in it is looked for only in them."""
        is_test, word = self._files.table.is_test_path, paths.last_word(route.path)
        found = self._files.reader.files_mentioning(word) if word else filter(is_test, self._files.languages)
        return sorted(filter(self._is_code, found), key=lambda path: (not is_test(path), path))

    def _is_code(self, path: str) -> bool:
        return self._files.language_of(path).content in ("code", "page")

    def _by_path(self, route: Route, candidates: list[str]) -> Iterator[tuple[File, int]]:
        unread = [path for path in candidates if path not in self._in_file]
        for path, text in self._files.reader.texts(unread).items():
            self._in_file[path] = list(_requests_in(text, self._files.table.is_test_path(path)))
        for path in candidates:
            for request in self._in_file[path]:
                if accepts(route, request.method) and self._means(request, route):
                    yield self._files[path], request.line

    def _means(self, request: _Request, route: Route) -> bool:
        _, method, segments, has_base = request
        if not (paths.matches(route.path, segments) or paths.matches(route.path, segments, as_ending=True)):
            return False
        if (key := request[1:]) not in self._meant:
            found = self._table.fitting(method, segments)
            is_vague = not any(paths.last_word(one.path) for one in found)
            if is_vague and (has_base or method != paths.ANY):
                endings = self._table.fitting(method, segments, as_ending=True)
                found = [one for one in endings if paths.last_word(one.path) in "/".join(segments)] or found
            self._meant[key] = found
        return route in self._meant[key]

    def _by_name(self, route: Route) -> Iterator[tuple[File, int]]:
        frameworks = self._table.frameworks.get(route.file.language.name)
        if not route.name or frameworks is None or not frameworks.named_request:
            return
        pattern = re.compile(frameworks.named_request.replace("NAME", re.escape(route.name)))
        spellings = (route.name, f"{route.name}_path", f"{route.name}_url")
        mentioning = {path for name in spellings for path in self._files.reader.files_mentioning(name)}
        for path, text in self._files.reader.texts(sorted(filter(self._is_code, mentioning))).items():
            for match in pattern.finditer(text):
                if accepts(route, _method(text, match.start(), match.end())):
                    yield self._files[path], text.count("\n", 0, match.start()) + 1


def _requests_in(text: str, is_test: bool) -> Iterator[_Request]:
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        is_worth_reading = "/" in line and len(line) <= _MAX_LINE and not _COMMENT.match(line)
        for match, path, end in _addresses_in(line) if is_worth_reading else ():
            first = start + match.start()
            method = _method(text, first, start + end)
            is_asked = method != paths.ANY or _ASKING.search(_before(text, first))
            if is_asked or (is_test and path != "/"):
                # A string that starts its line belongs to the call on the line before.
                is_first = not line[: match.start()].strip(" \tfr") and _before(text, start).endswith("(")
                yield _Request(number - is_first, method, paths.requested(path), bool(match["base"]))
        start += len(line) + 1


def _addresses_in(line: str) -> Iterator[tuple[re.Match[str], str, int]]:
    """Each one's first string, its whole path, and where that ends."""
    end = 0
    while match := _ADDRESS.search(line, end):
        path, end = match["path"], match.end()
        while joined := _JOINED.match(line, end):
            path, end = f"{path}{{}}{joined['text']}", joined.end()
        if _MORE.match(line, end) and path.endswith("/") and len(path) > 1:
            path += "{}"  # "/orders/" + id
        yield match, path, end


def _before(text: str, start: int) -> str:
    """What stands before a string on its line, or on the line above if that is only `url:`."""
    near = re.sub(r"\{?\s*\n\s*(?:url|path) ?[:=] ?[fr$]?$", " url ", text[max(start - 160, 0) : start])
    return near.rstrip("fr$ \t\n").rpartition("\n")[2]


def _method(text: str, start: int, end: int) -> str:
    """From `client.post(…)`, `NewRequest("POST", …)` or `fetch(…, {method: "POST"})`."""
    if after := _VERB_AFTER.match(text[end : end + 200]):
        return after[1].upper()
    verbs = _VERB_BEFORE.findall(re.split(r"[=;{]\s|\)", _before(text, start))[-1])
    return verbs[-1].upper() if verbs else paths.ANY
