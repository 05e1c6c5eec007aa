"""The `path` and `lang` filters, and the limits on a request."""

from collections.abc import Callable

from codewell.errors import InvalidInput
from codewell.languages.table import languages_named
from codewell.model.index import File
from codewell.model.paths import path_filter
from codewell.settings import comma_list

MAX_QUERY_CHARS = 20_000  # a long stack trace
MAX_RESULTS = 100


class Filter:
    def __init__(self, path: str | None, lang: str | None) -> None:
        self.key = (path, lang) if path or lang else None
        self.languages = {language for name in comma_list(lang) for language in languages_named(name)}
        self._paths = path_filter(path) if path else None

    @property
    def test(self) -> Callable[[File], bool] | None:
        return self.keeps if self.key else None

    def keeps(self, file: File) -> bool:
        in_language = not self.languages or file.language in self.languages
        return in_language and (self._paths is None or self._paths(file.path))

    def nothing_matches(self) -> str:
        path, lang = self.key or (None, None)
        named = [f"{name} {value}" for name, value in (("path", path), ("lang", lang)) if value]
        return (
            f"no indexed file matches {' and '.join(named)}"
            if named
            else "HTML files are searched only when the language is html"
        )


def check_query(query: str, *, blanks_count: bool = False) -> None:
    if not (query if blanks_count else query.strip()):
        raise InvalidInput("the query is empty; say what to look for")
    if len(query) > MAX_QUERY_CHARS:
        raise InvalidInput(f"the query has {len(query):,} characters; the limit is {MAX_QUERY_CHARS:,}")
    try:
        query.encode()
    except UnicodeEncodeError:
        raise InvalidInput("the query is not valid Unicode; send it as UTF-8") from None


def checked_limit(limit: int, most: int = MAX_RESULTS) -> int:
    if limit < 1:
        raise InvalidInput(f"limit must be from 1 to {most}")
    return min(limit, most)
