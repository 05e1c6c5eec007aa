"""The graph of one snapshot and its neighbours. Nothing is resolved until it is asked for."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.dependencies import Link
from codewell.graph.edges import (
    BY_NAME,
    KIND_OF_ROLE,
    NOT_FOLLOWED,
    ONE_OF_SEVERAL,
    Edge,
    Hop,
    Unknown,
    doubt_of,
    in_order,
)
from codewell.graph.files import File, Files, Reader, Symbol, nearest
from codewell.graph.hierarchy import Hierarchy
from codewell.graph.incoming import MAX_FILES, MAX_SITES, Users, is_own_declaration
from codewell.graph.resolve.questions import Questions
from codewell.graph.resolve.resolver import Resolver
from codewell.graph.routes.requests import Requests
from codewell.graph.routes.table import RouteTable
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS
from codewell.model.language import Languages
from codewell.model.wording import counted, listed

MAX_NAMESAKES = 3  # offered for a call that cannot be resolved
_NAMESAKE_FILES = 12
_MAX_SUBCLASSES = 50
_MAX_PARTS = 100
_BYTES_PER_ITEM = 250  # an expression, a definition, an edge or an answer, with its share of the indexes


class Neighbours(NamedTuple):
    """The other repositories that a graph reaches into. The mappings are by their names."""

    own_name: str = ""
    readers: Mapping[str, Reader] = {}
    links: Mapping[str, tuple[Link, ...]] = {}  # ours too
    may_hold_users: bool = True  # else users are looked for only in our own


class Graph:
    """Not safe for two threads at once."""

    def __init__(self, reader: Reader, languages: Languages, neighbours: Neighbours | None = None) -> None:
        self.neighbours = neighbours = neighbours or Neighbours()
        self._questions, self._resolvers = Questions(), dict[str, Resolver]()
        for repo, its_reader in {neighbours.own_name: reader, **neighbours.readers}.items():
            files, links = Files(repo, its_reader, languages), neighbours.links.get(repo, ())
            self._resolvers[repo] = Resolver(files, links, self._resolvers, self._questions)
        self.resolver = self._resolvers[neighbours.own_name]  # it answers for the neighbours' files too
        self.files = self.resolver.files
        self.hierarchy = Hierarchy(self.resolver)
        self.routes = RouteTable(self.resolver)
        self.requests = Requests(self.files, self.routes)
        self._hops: dict[tuple[str, Symbol], Hop] = {}
        self._overrides: dict[Symbol, list[Symbol]] = {}
        self._edge_count = 0

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        loaded = sum(resolver.files.weight for resolver in self._resolvers.values())
        return _BYTES_PER_ITEM * (loaded + self._questions.answered + self._edge_count)

    def files_of(self, repo: str) -> Files:
        return self._resolvers[repo].files

    def with_reader(self, reader: Reader) -> "Graph":
        """Another version of our own code, among the same neighbours."""
        return Graph(reader, self.files.table, self.neighbours)

    def where_used(self, symbol: Symbol) -> list[Resolver]:
        """Its repository, the dependents of that, and the repositories of what it overrides."""
        if not self.neighbours.may_hold_users:
            return [self.resolver]
        home, language = symbol.file.repo, symbol.file.language
        needed = home, language.family or language.name
        dependents = [
            repo
            for repo, resolver in self._resolvers.items()
            if any((link.provider, link.family) == needed for link in resolver.links)
        ]
        bases = [base.file.repo for base in self.hierarchy.overridden(symbol)]
        return [self._resolvers[repo] for repo in dict.fromkeys([home, *dependents, *bases])]

    def hop(self, symbol: Symbol, direction: str) -> Hop:
        if (direction, symbol) not in self._hops:
            found = self._hops[direction, symbol] = (
                self._incoming(symbol) if direction == "in" else self._outgoing_of_parts(symbol)
            )
            self._edge_count += len(found.edges) + len(found.unknown)
        return self._hops[direction, symbol]

    def overrides_of(self, method: Symbol) -> list[Symbol]:
        """What a call of it may run instead."""
        if not self.hierarchy.is_method(method):
            return []
        if method not in self._overrides:
            hierarchy = self.hierarchy
            namesakes = (one for repo in self.where_used(method) for one in _same_name(repo.files, method))
            self._overrides[method] = [
                one
                for one in namesakes
                if method in hierarchy.overridden(one) or hierarchy.satisfies(one, method)
            ]
        return self._overrides[method]

    def container(self, symbol: Symbol) -> Edge:
        return Edge("contains", self.hierarchy.holder(symbol), symbol, symbol.definition.start_line)

    def _incoming(self, symbol: Symbol) -> Hop:
        if shared := [self.hop(other, "in") for other in self.hierarchy.stood_for(symbol)]:
            edges = [edge._replace(target=symbol) for hop in shared for edge in hop.edges]
            return shared[0]._replace(edges=in_order(edges))
        hop = self._with_requests(symbol, Users(self.where_used(symbol), self.hierarchy, symbol).find())
        if not self.hierarchy.is_constructor(symbol):
            return hop
        edges, limits = self._constructions(symbol)
        return hop._replace(
            edges=in_order(hop.edges + edges), limits=list(dict.fromkeys(hop.limits + limits))
        )

    def _with_requests(self, handler: Symbol, hop: Hop) -> Hop:
        if not (routes := self.routes.handled_by(handler)):
            return hop
        edges, limits = self.requests.edges(routes, handler)
        served = listed(list(dict.fromkeys(f"{route.method} {route.path}" for route in routes)))
        remark = f"{handler.definition.name} handles {served}, so it may have users that are not code"
        return Hop(
            in_order(hop.edges + edges),
            hop.limits + limits,
            [*hop.remarks, remark],
            hop.unknown,
            hop.looked_in,
        )

    def _constructions(self, constructor: Symbol) -> tuple[list[Edge], list[str]]:
        """Building a class calls its constructor, and so may building a subclass. With the limits met."""
        classes, edges, limits = [self.hierarchy.holder(constructor)], [], list[str]()
        for built in islice(classes, _MAX_SUBCLASSES):
            if built.definition.kind not in TYPE_KINDS:
                continue
            hop = self.hop(built, "in")
            limits += hop.limits
            for edge in hop.edges:
                if edge.kind == "inherits" and not edge.doubt and edge.source not in classes:
                    classes.append(edge.source)
                elif edge.kind == "calls":
                    run = self.hierarchy.constructors_run(built, edge.source, edge.line)
                    if constructor in (run or ()) or (built == classes[0] and not run):
                        doubt = edge.doubt or (None if run == [constructor] else ONE_OF_SEVERAL)
                        edges.append(edge._replace(target=constructor, doubt=doubt))
        if len(classes) > _MAX_SUBCLASSES:
            limits.append(
                f"only {_MAX_SUBCLASSES} classes that inherit {constructor.definition.qualified} "
                "were searched for constructions"
            )
        return edges, limits

    def _outgoing_of_parts(self, symbol: Symbol) -> Hop:
        """A reopened class or a partial type has the members, bases and uses of all its parts."""
        parts = self._parts(symbol)
        if len(parts) == 1:
            return self._outgoing(symbol)
        hops = [self._outgoing(part) for part in parts[:_MAX_PARTS]]
        edges = [
            edge
            for hop in hops
            for edge in hop.edges
            if edge.kind == "contains" or not any(part.holds(edge.target) for part in parts[:_MAX_PARTS])
        ]
        limits = [limit for hop in hops for limit in hop.limits]
        if len(parts) > _MAX_PARTS:
            limits.append(f"only {_MAX_PARTS} of the parts of {symbol.definition.qualified} were read")
        remarks = [remark for hop in hops for remark in hop.remarks]
        return Hop(in_order(edges), limits, remarks, [one for hop in hops for one in hop.unknown])

    def _parts(self, symbol: Symbol) -> list[Symbol]:
        """Itself first."""
        file = symbol.file
        is_type = symbol.number >= 0 and symbol.definition.kind in (*TYPE_KINDS, "module")
        if not (is_type and file.is_deep and self.resolver.rules_of(file).has_types_in_parts):
            return [symbol]
        main_part, namesakes = self.hierarchy.main_part, _same_name(self.files_of(file.repo), symbol)
        return [symbol, *(one for one in namesakes if main_part(one) == main_part(symbol))]

    def _outgoing(self, symbol: Symbol) -> Hop:
        """What is used anywhere inside the symbol. A type's or file's uses of its own parts are left out."""
        file, definition = symbol.file, symbol.definition
        sites = file.sites_between(definition.start_line, definition.end_line)
        meant = [(site, self.resolver.targets(file, index)) for index, site in sites[:MAX_SITES]]
        edges = [edge for site, targets in meant for edge in self._edges_to(targets, file, site)]
        if definition.kind not in CALLABLE_KINDS:
            edges = [edge for edge in edges if not symbol.holds(edge.target)]
        edges += [
            Edge("contains", symbol, member, member.definition.start_line)
            for member in self.hierarchy.members(symbol)
        ]
        edges += [
            Edge("inherits", symbol, base, definition.start_line)
            for base in self.hierarchy.overridden(symbol)[:1]
        ]
        edges += self._implemented_traits(symbol)
        limits, remarks = [], []
        if len(sites) > MAX_SITES:
            limits.append(f"only its first {MAX_SITES:,} names were checked")
        if not file.is_deep:
            remarks.append(
                f"in {file.language.name}, only calls, bases and imports are followed; "
                "across files, by name alone"
            )
        if not file.facts.is_complete:
            limits.append(NOT_FOLLOWED.format(file.path))
        unknown = [site for site, targets in meant if targets is None]
        if lost := [site.name for site in unknown if isinstance(site, ir.Import)]:
            remarks.append(f"{counted(len(lost), 'import')} could not be followed, such as {lost[0]}")
        calls = [Unknown(file, site) for site in unknown if site.role == ir.CALL]
        return Hop(in_order(edges), limits, remarks, calls)

    def _implemented_traits(self, symbol: Symbol) -> Iterator[Edge]:
        for block in self.hierarchy.extensions(symbol):
            expressions = block.file.expressions
            for base in (expressions[index] for index in block.scope.bases):
                if isinstance(base, ir.Instance) and isinstance(site := expressions[base.type], ir.Site):
                    yield from self.edges_at(block.file, base.type, site)

    def edges_at(self, file: File, index: int, site: ir.Site, *, guess_reads: bool = False) -> list[Edge]:
        return self._edges_to(self.resolver.targets(file, index), file, site, guess_reads=guess_reads)

    def _edges_to(
        self, targets: tuple[Symbol, ...] | None, file: File, site: ir.Site, *, guess_reads: bool = False
    ) -> list[Edge]:
        line = file.line_at(site.at)
        kind, source = KIND_OF_ROLE[site.role], file.symbol_at(line)
        if targets is None:
            guesses = self.namesakes(file, site) if site.role != ir.READ or guess_reads else []
            return [Edge(kind, source, target, line, BY_NAME) for target in guesses]
        links = self.resolver.of(file).links
        by_path = BY_NAME if isinstance(site, ir.Import) and not file.is_deep else None
        edges = [
            Edge(kind, source, one, line, doubt_of(one, len(targets), links) or by_path) for one in targets
        ]
        return [edge for edge in edges if not is_own_declaration(edge)]

    def namesakes(self, file: File, site: ir.Site) -> list[Symbol]:
        """The nearest definitions that an unresolved site could mean."""
        files = self.files_of(file.repo)
        languages = files.table.family(file.language)
        defining = [
            path for path in files.reader.files_defining(site.name) if files.languages[path] in languages
        ]
        is_any = not file.is_deep or site.role == ir.IMPORT
        is_any = is_any or (isinstance(site, ir.Name) and self.resolver.rules_of(file).sees_members)
        found = []
        for other in files.load(nearest(defining, file.path, _NAMESAKE_FILES)):
            for symbol in other.named.get(site.name, ()):
                definition = symbol.definition
                is_member = "." in definition.qualified
                fits = is_any or is_member == isinstance(site, ir.Member)
                is_hidden = other is not file and other.language.naming.is_hidden(other.path, definition)
                if fits and not is_hidden and definition.kind not in ("test", "impl"):
                    found.append(symbol)
        real = [symbol for symbol in found if symbol.definition.kind != "prototype"]
        return (real or found)[:MAX_NAMESAKES]

    def definitions_at(self, file: File, line: int, name: str) -> list[Edge]:
        """What a name on a line means. A name that is defined there means itself."""
        is_default = any(renaming.name == name for renaming in file.renamings.get(ir.DEFAULT_EXPORT, ()))
        sites = [
            (index, site)
            for index, site in file.sites_between(line, line)
            if name in (site.name, *site.name.split(".")) or (is_default and site.name == ir.DEFAULT_EXPORT)
        ]
        edges = [edge for index, site in sites for edge in self.edges_at(file, index, site, guess_reads=True)]
        if edges:
            return in_order(edges)
        for symbol in reversed(file.named.get(name, ())):
            first, last = symbol.definition.start_line, symbol.definition.end_line
            if first == line or (not sites and first < line <= last):
                return [Edge("references", symbol, symbol, line)]
        # These languages have no sites for types and values, so the name is all that we have.
        is_unlisted = not sites and not file.is_deep
        guesses = self.namesakes(file, ir.Name(name, 0, 0)) if is_unlisted else []
        return [Edge("references", file.symbol_at(line), found, line, BY_NAME) for found in guesses]


def _same_name(files: Files, symbol: Symbol) -> list[Symbol]:
    """The other definitions of its name, the nearest first."""
    name = symbol.definition.name
    defining = files.load(nearest(files.reader.files_defining(name), symbol.file.path, MAX_FILES))
    return [one for file in defining for one in file.named.get(name, ()) if one != symbol]
