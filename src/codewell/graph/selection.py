"""The test files that a change can make fail. The ranking takes the likeliest path, and this takes all."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence

from codewell.graph import ir
from codewell.graph.changes import Change
from codewell.graph.edges import BY_NAME, BY_TEXT, Edge
from codewell.graph.files import File, Symbol
from codewell.graph.graph import Graph
from codewell.graph.incoming import MAX_FILES
from codewell.graph.reach import inline_requests
from codewell.graph.routes.requests import REQUESTS
from codewell.graph.suite import has_test_name, is_test_code
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS

MAX_FOLLOWED = 5000  # symbols

_AUTOMATIC = "autouse"  # a fixture that every test in its reach gets
_IMPORT_OR_COMMENT = re.compile(r"\s*(?:(?:import|from|use|using|package)\s|//|/?\*|#(?:\s|$))")


class NotFollowedError(Exception):
    """The graph cannot tell which tests are safe to skip. The message says why."""


class Selection:
    """Of one version of the code."""

    def __init__(self, graph: Graph, suite: set[str], languages: Collection[str]) -> None:
        """`suite` is every file of tests. Clients are followed only in `languages`, if any are given."""
        self._languages = languages
        self._graph, self._files, self._left = graph, graph.files, set(suite)
        self.paths: set[str] = set()
        self._causes: dict[Symbol, list[Symbol]] = {}  # for each symbol that was reached, from which
        self._in_tests: list[Symbol] = []

    def add(self, changes: Sequence[Change]) -> None:
        queue = deque((start, change.symbol) for change in changes for start in self._starts(change))
        while queue and self._left:
            symbol, cause = queue.popleft()
            is_new = symbol not in self._causes
            self._causes.setdefault(symbol, []).append(cause)
            if not is_new or symbol.file.repo != self._files.repo:
                continue
            if len(self._causes) > MAX_FOLLOWED:
                raise NotFollowedError(f"more than {MAX_FOLLOWED:,} symbols depend on the change")
            if is_test_code(self._files, symbol) or symbol.file.language.has_inline_tests:
                self.paths.add(symbol.file.path)
                self._left.discard(symbol.file.path)
                self._in_tests.append(symbol)
            queue += ((dependent, symbol) for dependent in self._dependents(symbol))
        if self._left:
            self._check_all_reached(changes)

    @property
    def loaded(self) -> list[str]:
        """The files whose top-level code is affected."""
        return [symbol.file.path for symbol in self._causes if symbol.number < 0]

    def _check_all_reached(self, changes: Sequence[Change]) -> None:
        """Code that no test is seen to reach may be tested in a way that the graph does not show."""
        tested, pending = set(self._in_tests), list(self._in_tests)
        while pending:
            causes = set(self._causes.get(pending.pop(), ())) - tested
            tested |= causes
            pending += causes
        for change in changes:
            if change.status == "changed" and change.symbol not in tested:
                name = change.symbol.definition.qualified
                raise NotFollowedError(f"no test is seen to reach {name}, though one may in another way")

    def _starts(self, change: Change) -> Iterator[Symbol]:
        symbol, file = change.symbol, change.symbol.file
        if symbol.number >= 0:
            yield from filter(symbol.holds, file.symbols())
            if change.status == "deleted":  # an import of it fails
                yield from (Symbol(edge.file, -1) for edge in self._edges(symbol) if edge.kind == "imports")
            if change.status == "added" and symbol.definition.parent >= 0:  # it may hide a base's member
                yield symbol.parent
            return
        yield from file.symbols()
        is_quiet = change.status == "changed" and all(map(_IMPORT_OR_COMMENT.match, change.lines))
        if not is_quiet or not file.definitions or self._stands_for_folder(file):
            yield symbol

    def _dependents(self, symbol: Symbol) -> Iterator[Symbol]:
        file = symbol.file
        if not file.is_deep:
            raise NotFollowedError(
                f"the change affects {file.path}, and uses are not resolved in {file.language.name}"
            )
        if symbol.number < 0:
            yield from self._loaders(file)
            return
        if symbol.definition.kind == "test":
            return
        edges = [edge for edge in self._edges(symbol) if edge.kind != "imports"]
        for edge in filter(self._matters, edges):
            requests = [one.source for one in inline_requests(self._graph, edge.source, edge.line)]
            yield from requests or [edge.source]
        yield from self._unseen_users(symbol, edges)

    def _matters(self, edge: Edge) -> bool:
        """Another runner's code does not, nor a word that happens to be in some file of data."""
        file = edge.file
        if file.is_deep or file.language.grammar:
            return not self._languages or file.language.name in self._languages
        if edge.doubt != BY_TEXT:
            return False
        line = self._files.reader.texts([file.path])[file.path].split("\n")[edge.line - 1]
        return re.search(rf"\w[.:|]{re.escape(edge.target.definition.name)}\b", line) is not None

    def _edges(self, symbol: Symbol) -> list[Edge]:
        """Where the hop met a limit, any use of the name will do."""
        hop, name = self._graph.hop(symbol, "in"), symbol.definition.name
        if not hop.limits:
            return hop.edges
        mentioning = self._files.reader.files_mentioning(name)
        family = self._files.table.family(symbol.file.language)
        is_only_by_name = all(name in limit for limit in hop.limits) and symbol.number >= 0
        if not is_only_by_name or len(mentioning) > MAX_FILES:
            raise NotFollowedError(hop.limits[0])
        edges = list(hop.edges)
        for file in self._files.load(path for path in mentioning if self._files.languages[path] in family):
            lines = (
                file.line_at(site.at) for _, site in file.sites_named.get(name, ()) if site.role != ir.IMPORT
            )
            edges += [Edge("references", file.symbol_at(line), symbol, line, BY_NAME) for line in lines]
        return edges

    def _unseen_users(self, symbol: Symbol, edges: list[Edge]) -> Iterator[Symbol]:
        """What may run it without naming it: a library, the language, a runner, or a name in a string."""
        holder, whole_file = self._graph.hierarchy.holder(symbol), Symbol(symbol.file, -1)
        is_named = any(not edge.is_guess and not symbol.holds(edge.source) for edge in edges)
        is_requested = any(REQUESTS in (edge.doubt or "") for edge in edges)
        if holder.number >= 0 and holder.definition.kind in (*CALLABLE_KINDS, *TYPE_KINDS):
            if not is_requested and not (is_named and self._is_only_called_by_name(symbol)):
                yield holder
        elif is_test_code(self._files, symbol):
            if not has_test_name(symbol) or self._is_implicit(symbol):
                yield from self._users_of_set_up(symbol, is_named)
        elif not is_named and self._is_found_by_a_framework(symbol, edges):
            raise NotFollowedError(f"the change affects {symbol.definition.qualified}, which no code names")
        elif self._is_implicit(symbol) or (self._is_decorated(symbol) and not is_requested):
            yield whole_file
        elif symbol.definition.kind in VALUE_KINDS and not is_named:
            yield whole_file  # it is there for what making it does

    def _is_found_by_a_framework(self, symbol: Symbol, edges: list[Edge]) -> bool:
        """A class with an annotation, or anything that a setting names in a string."""
        settings = (edge.source for edge in edges if edge.doubt == BY_TEXT)
        if any(one.definition.kind in VALUE_KINDS and not is_test_code(self._files, one) for one in settings):
            return True
        return symbol.definition.kind == "class" and bool(self._opening_sites(symbol))

    def _is_only_called_by_name(self, member: Symbol) -> bool:
        hierarchy = self._graph.hierarchy
        if not hierarchy.is_method(member) or is_test_code(self._files, member):
            return False
        may_fit_a_library = self._graph.resolver.rules_of(member.file).has_implicit_interfaces
        is_hook = may_fit_a_library or hierarchy.has_foreign_base(member)
        return not (is_hook or self._is_implicit(member) or self._is_decorated(member))

    def _is_implicit(self, symbol: Symbol) -> bool:
        return self._graph.resolver.rules_of(symbol.file).is_called_implicitly(symbol.definition.name)

    def _users_of_set_up(self, symbol: Symbol, is_named: bool) -> Iterator[Symbol]:
        file = symbol.file
        if self._is_shared_set_up(file):
            naming = self._files.reader.files_mentioning(symbol.definition.name)
            yield from self._tests_among([path for path in naming if path != file.path])
        lines, found = self._files.reader.texts([file.path])[file.path].split("\n"), symbol.definition
        is_automatic = any(_AUTOMATIC in line for line in lines[found.start_line - 1 : found.start_line + 4])
        if not is_named or is_automatic:
            yield Symbol(file, -1)

    def _is_decorated(self, symbol: Symbol) -> bool:
        """Then something that the file's own code runs holds it."""
        found = symbol.definition
        return found.kind in CALLABLE_KINDS and any(
            site.role == ir.CALL for _, site in self._opening_sites(symbol)
        )

    def _opening_sites(self, symbol: Symbol) -> list[tuple[int, ir.Site]]:
        """Those on its first line, if that is not the line of its name."""
        found = symbol.definition
        sites = symbol.file.sites_between(found.start_line, found.start_line)
        return [(index, site) for index, site in sites if site.name not in found.signature]

    def _loaders(self, file: File) -> Iterator[Symbol]:
        """The files that run its top-level code."""
        files, rules = self._files, self._graph.resolver.rules_of(file)
        for edge in self._edges(Symbol(file, -1)):
            yield from [Symbol(edge.file, -1)] if edge.kind == "imports" else [edge.source]
        around: list[str] = []
        if self._stands_for_folder(file) or self._is_shared_set_up(file):
            inside = f"{file.folder}/".lstrip("/")
            around = [path for path in files.languages if path.startswith(inside)]
        elif rules.imports_folders:
            around = files.folders[file.folder]
        family = files.table.family(file.language)
        yield from (Symbol(one, -1) for one in files.load(p for p in around if files.languages[p] in family))
        # Some languages use a file's classes without importing it.
        yield from (one for one in file.symbols() if one.definition.kind in TYPE_KINDS)

    def _tests_among(self, paths: list[str]) -> list[Symbol]:
        return [Symbol(file, -1) for file in self._files.load(path for path in paths if path in self._left)]

    def _stands_for_folder(self, file: File) -> bool:
        return file.path.rpartition("/")[2].partition(".")[0] in file.language.conventions.folder_stems

    def _is_shared_set_up(self, file: File) -> bool:
        return file.path.rpartition("/")[2] in file.language.conventions.test_helpers
