"""Which repositories and files a search looks at, and the limits on a request."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from codewell.errors import InvalidInput, NotFound
from codewell.languages.table import languages_named
from codewell.model.answers import SearchRequest
from codewell.model.index import File, Repo
from codewell.model.paths import path_filter
from codewell.service.core import Session
from codewell.service.repos.catalogue import ALL, choose
from codewell.service.repos.snapshots import Opening, open_chosen
from codewell.service.search.query_filters import FilteredQuery, read_filters
from codewell.settings import comma_list
from codewell.sources.git import checked_ref
from codewell.sources.workspace import checkout_around

MAX_QUERY_CHARS = 70_000  # above the longest issue that GitHub takes
MAX_RESULTS = 100


class Filter:
    """A request's parameters and the filters in its query. All of them must hold."""

    def __init__(self, request: SearchRequest) -> None:
        path, lang = request.path, request.lang
        self.typed = request
        self.query = read_filters(request.q, request.mode)
        self._repo, self._ref = request.repo, request.ref and checked_ref(request.ref)
        self._without = comma_list((request.without or "").lower())
        self._languages = {language for name in comma_list(lang) for language in languages_named(name)}
        self._paths = path_filter(path) if path else None
        self._typed = self.query.of_kind("file", "lang")
        self._named = [f"{name} {value}" for name, value in (("path", path), ("lang", lang)) if value]
        self.key = (path, lang, *self._typed) if self._named or self._typed else None

    @property
    def test(self) -> Callable[[File], bool] | None:
        return self.keeps if self.key else None

    @property
    def wants_html(self) -> bool:
        typed = (one for one in self._typed if not one.is_negated)
        return "html" in self._languages or any(
            "html" in one.languages or ".htm" in one.typed for one in typed
        )

    def keeps(self, file: File) -> bool:
        in_language = not self._languages or file.language in self._languages
        return (
            in_language
            and (self._paths is None or self._paths(file.path))
            and all(one.keeps(file.language if one.kind == "lang" else file.path) for one in self._typed)
        )

    def nothing_matches(self) -> str:
        named = [*self._named, *(one.typed for one in self.query.of_kind("file", "lang", "sym"))]
        return (
            f"no indexed file matches {' and '.join(named)}"
            if named
            else "HTML files are searched only when the language is html"
        )

    async def open(self, session: Session) -> Opening:
        """`repo:` only picks among those that the caller could have named."""
        if self.query.names_repos and not self._repo and session.caller.is_local:
            candidates = await self._on_this_machine(session)
        else:
            candidates = await choose(session, self._repo)
        chosen = candidates
        if self._without or self.query.of_kind("repo"):
            kept = (repo for repo in candidates if repo.name.lower() not in self._without)
            chosen = [repo for repo in kept if self.query.keeps_repo(repo.name)]
        if chosen:
            return await open_chosen(session, chosen, self._ref)
        raise no_repo_matches(self.query, [repo.name for repo in candidates])

    async def _on_this_machine(self, session: Session) -> list[Repo]:
        """With the checkout that the user is in. Another folder is added only if nothing else matches."""
        known: list[Repo] = []
        with suppress(NotFound):
            known = await choose(session, ALL)
        is_in_checkout = any(checkout_around(folder.resolve()) for folder in session.folders or [Path.cwd()])
        if is_in_checkout or not any(self.query.keeps_repo(repo.name) for repo in known):
            known = [*await choose(session, None), *known]
        return list({repo.id: repo for repo in known}.values())


def no_repo_matches(query: FilteredQuery, names: list[str]) -> NotFound:
    typed = " and ".join(one.typed for one in query.of_kind("repo")) or "the request"
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return NotFound(f"no repository matches {typed}, among {', '.join(names[:10])}{more}")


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
