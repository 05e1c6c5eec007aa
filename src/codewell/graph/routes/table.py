"""A repository's routes: all of them, the one that a request means, and those that a symbol handles."""

import re
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from codewell.graph.files import File, Symbol
from codewell.graph.resolve.resolver import Resolver
from codewell.graph.routes import paths
from codewell.graph.routes.declarations import Assembly, Route
from codewell.graph.routes.frameworks import Frameworks
from codewell.graph.routes.interpreter import Interpreter
from codewell.graph.routes.sketch import SKETCHED

MAX_FILES = 5000
MAX_ROUTES = 50_000


class Listing(NamedTuple):
    routes: list[Route]  # by path
    warnings: list[str]
    declaring_lines: set[tuple[File, int]]


class RouteTable:
    def __init__(self, resolver: Resolver, *, with_tests: bool = False) -> None:
        self._resolver, self._files, self._with_tests = resolver, resolver.files, with_tests

    @cached_property
    def frameworks(self) -> dict[str, Frameworks]:
        """By language, for those that the repository has."""
        present = set(self._files.languages.values())
        makers = {row.name: row.routes for row in self._files.table if row.routes and row.name in present}
        made = {maker: maker() for maker in makers.values()}  # some languages share theirs
        return {language: made[maker] for language, maker in makers.items()}

    @cached_property
    def _sketched(self) -> set[str]:
        return set(filter(self._is_wanted, self._files.reader.files_defining(SKETCHED)))

    @property
    def skips_tests(self) -> bool:
        """Whether a test file that may declare routes was left out."""
        return len(self._sketched) < len(self._files.reader.files_defining(SKETCHED))

    def _is_wanted(self, path: str) -> bool:
        return self._with_tests or not self._files.table.is_test_path(path)

    @cached_property
    def listing(self) -> Listing:
        run = Interpreter(self._resolver)
        run.listeners.update(self.frameworks)
        files = self._files.load(sorted(self._sketched)[:MAX_FILES])
        for frameworks in self.frameworks.values():
            frameworks.run = run
        run.run(files)
        for frameworks in dict.fromkeys(self.frameworks.values()):
            frameworks.finish(
                [file for file in files if self.frameworks.get(file.language.name) is frameworks]
            )
        declared = run.outcome()
        assembled = list(islice(Assembly(declared).routes(), MAX_ROUTES))
        warnings = list(dict.fromkeys(declared.warnings))
        if len(self._sketched) > MAX_FILES:
            warnings.append(
                f"only {MAX_FILES:,} of the {len(self._sketched):,} files that may have routes were read"
            )
        if len(assembled) == MAX_ROUTES:
            warnings.append(f"only the first {MAX_ROUTES:,} routes were worked out")
        wanted = (self._spelt(route) for route in assembled if self._is_wanted(route.file.path))
        routes = {route[:4]: route for route in wanted}
        return Listing(sorted(routes.values(), key=_order), warnings, run.declaring_lines)

    def _spelt(self, route: Route) -> Route:
        frameworks = self.frameworks.get(route.file.language.name)
        is_kept = frameworks is not None and frameworks.keeps_last_slash
        return route if is_kept else route._replace(path=route.path.rstrip("/") or "/")

    def find(self, method: str, address: str) -> list[Route]:
        """The routes that fit a request best. It may also be spelt as its route is."""
        routes = [route for route in self.listing.routes if accepts(route, method)]
        same = [route for route in routes if route.path == address]
        found = same or self.fitting(method, paths.requested(address))
        ends_alike = [
            one for one in found if one.path.endswith("/") == address.partition("?")[0].endswith("/")
        ]
        return _most_precise(ends_alike or found, method)

    def fitting(self, method: str, request: tuple[str, ...], *, as_ending: bool = False) -> list[Route]:
        routes = (route for route in self.listing.routes if accepts(route, method))
        return _most_precise(
            [one for one in routes if paths.matches(one.path, request, as_ending=as_ending)], method
        )

    def handled_by(self, symbol: Symbol) -> list[Route]:
        """Most symbols are cleared without working out any route."""
        return self._by_handler.get(symbol, []) if self._may_handle(symbol) else []

    @cached_property
    def _by_handler(self) -> dict[Symbol | None, list[Route]]:
        found: dict[Symbol | None, list[Route]] = {}
        for route in self.listing.routes:
            found.setdefault(route.handler, []).append(route)
        return found

    def _may_handle(self, symbol: Symbol) -> bool:
        file = symbol.file
        if not file.language.routes or file.repo != self._files.repo or not self._is_wanted(file.path):
            return False
        pattern = self.frameworks[file.language.name].conventional_paths
        if file.path in self._sketched or (pattern and re.search(pattern, file.path)):
            return True
        if not self._sketched or "listing" in vars(self):
            return bool(self._sketched)
        names = [*symbol.definition.qualified.split(".")[-2:], file.language.naming.import_word(file.path)]
        return any(not self._sketched.isdisjoint(self._files.reader.files_mentioning(name)) for name in names)


def accepts(route: Route, method: str) -> bool:
    return paths.ANY in (method, route.method) or route.method in (method, "GET" if method == "HEAD" else "")


def _most_precise(routes: list[Route], method: str) -> list[Route]:
    def precision(route: Route) -> tuple[object, ...]:
        return *paths.precision(route.path), method in (route.method, paths.ANY)

    best = max(map(precision, routes), default=None)
    return [route for route in routes if precision(route) == best]


def _order(route: Route) -> tuple[str, int, str, int]:
    return route.path, (*paths.VERBS, paths.ANY).index(route.method), route.file.path, route.line
