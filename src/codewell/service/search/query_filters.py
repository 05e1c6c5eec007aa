"""Reads `repo:`, `file:`, `lang:` and `sym:` out of a query, with zoekt's syntax for them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from codewell.errors import InvalidInput
from codewell.languages.table import languages_named
from codewell.model.answers import Mode
from codewell.search.grep import regex_finder
from codewell.settings import comma_list

MAX_TYPED_CHARS = 1000  # a longer line was pasted

_QUOTED = r'"(?:\\.|[^"\\])*"'
_ONE = rf'(?:repo|file|lang|sym):(?:{_QUOTED}|\\.|[^\s"\\])+'
_EITHER = rf"{_ONE}(?: +or +{_ONE})+"
_QUOTATION_OR_FILTER = re.compile(
    rf"{_QUOTED}|`[^`]*`|(?<!\w)'[^']*'(?!\w)|(?<!\S)(?P<filter>-?\({_EITHER}\)|{_EITHER}|-?{_ONE})(?!\S)"
)
_PASTED = re.compile(
    r"file:(?://|\.\.?/|[A-Za-z]:[\\/]|/[^/]+/[^/\\$*|][^\\$*|]*$)"  # a URL
    r"|\w+:(?:[:%{<$'`]|.*[,;:}]$)"  # a path in code, a placeholder, or a field among others
)


@dataclass(frozen=True)
class QueryFilter:
    typed: str
    kind: str
    values: tuple[str, ...]  # any of them will do
    is_negated: bool

    def keeps(self, text: str) -> bool:
        return self.matches(text) != self.is_negated

    def matches(self, text: str) -> bool:
        if self.kind == "lang":
            return text in self.languages
        return any(test(text) for test in self._tests)

    @cached_property
    def languages(self) -> set[str]:
        names = (name for value in self.values if self.kind == "lang" for name in comma_list(value))
        return {language for name in names for language in languages_named(name)}

    @cached_property
    def _tests(self) -> list[Callable[[str], bool]]:
        return [_regex_test(value, any_case=self.kind == "repo") for value in self.values]

    def check(self) -> None:
        try:
            self.matches("")
        except InvalidInput as error:
            advice = "A glob goes in path" if self.typed.startswith("file:*") else "Quote it to search for it"
            raise InvalidInput(f"{self.typed}: {error}. {advice}") from None


@dataclass(frozen=True)
class FilteredQuery:
    text: str  # what is left to search for
    filters: tuple[QueryFilter, ...] = ()

    def of_kind(self, *kinds: str) -> list[QueryFilter]:
        return [one for one in self.filters if one.kind in kinds]

    @property
    def names_repos(self) -> bool:
        """It then means any repository that matches, and not only the one that the user is in."""
        return any(not one.is_negated for one in self.of_kind("repo"))

    def keeps_repo(self, name: str) -> bool:
        return all(one.keeps(name) for one in self.of_kind("repo"))

    def without_repos(self) -> str:
        """The query, for repositories that have been chosen already."""
        others = [one.typed for one in self.filters if one.kind != "repo"]
        return " ".join([self.text, *others]).strip() or "file:."


def read_filters(query: str, mode: Mode = "auto") -> FilteredQuery:
    line = query.strip()
    if mode != "auto" or len(line) > MAX_TYPED_CHARS or len(line.splitlines()) > 1:
        return FilteredQuery(query)
    filters, rest, end = [], [], 0
    for found in _QUOTATION_OR_FILTER.finditer(line):
        if found["filter"] and not _PASTED.match(found["filter"]):
            filters.append(_filter(found["filter"]))
            rest.append(line[end : found.start()].strip())
            end = found.end()
    if not filters:
        return FilteredQuery(query)
    return FilteredQuery(" ".join(filter(None, [*rest, line[end:].strip()])), tuple(filters))


def _filter(typed: str) -> QueryFilter:
    body = typed.removeprefix("-")
    options = [one.split(":", 1) for one in re.findall(_ONE, body[1:-1] if body[0] == "(" else body)]
    if len({kind for kind, _ in options}) > 1:
        raise InvalidInput(f"{typed}: `or` joins filters of one kind, as in lang:go or lang:java")
    values = tuple(re.sub(rf"\\.|{_QUOTED}", _unquoted, value) for _, value in options)
    found = QueryFilter(typed, options[0][0], values, typed.startswith("-"))
    found.check()
    return found


def _unquoted(part: re.Match[str]) -> str:
    return re.sub(r"\\(.)", r"\1", part[0][1:-1]) if part[0].startswith('"') else part[0]


def _regex_test(pattern: str, *, any_case: bool) -> Callable[[str], bool]:
    """Case counts only if the pattern has a capital."""
    find = regex_finder(pattern)
    if any_case or not any(map(str.isupper, re.sub(r"\\.", "", pattern))):
        find = regex_finder(f"(?i){pattern}")
    return lambda text: find(text.encode(errors="replace"), 0) >= 0
