"""Symbols that a change does not delete, but stops importing, exporting or inheriting."""

from collections.abc import Iterator
from functools import partial

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.graph import Graph
from codewell.graph.resolve.values import Entity
from codewell.graph.review.namespaces import no_longer_shared
from codewell.graph.review.sides import Sides
from codewell.model.code import TYPE_KINDS


class Withdrawn:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self.unbuilt: set[tuple[str, str]] = set()  # modules that lost their declaration, by repo and path
        self.unshared = set(no_longer_shared(sides))
        unoffered = set(self._no_longer_offered())
        self.disinherited = self._disinherited()
        self.symbols = unoffered | self.unshared | self.disinherited

    def _no_longer_offered(self) -> Iterator[Symbol]:
        """What a file has stopped importing or exporting."""
        sides = self._sides
        for now in sides.edited:
            if not now.is_deep or not (was := sides.formerly(now)):
                continue
            has_left = was.facts.package != now.facts.package or (was.facts.package and was.path != now.path)
            if has_left or _wildcards(was) - _wildcards(now):
                yield from self._out_of_sight(was, now)
            if was.path != now.path:
                continue  # what it offered counts as deleted
            for before, after in {0: 0, was.facts.exports: now.facts.exports}.items():
                for name in was.scopes[before].names.keys() - now.scopes[after].names.keys():
                    if before == was.facts.exports or name in now.sites_named:
                        yield from self._meanings(was, was.scopes[before].names[name])
                    if name in now.sites_named or sides.old.resolver.rules_of(was).declares_modules:
                        yield from self._within_modules(was, was.scopes[before].names[name], {was})
                kept = {spelling(now, base) for base in now.scopes[after].bases}
                for base in was.scopes[before].bases:
                    if spelling(was, base) not in kept:
                        yield from self._brought_by(was, base)

    def _disinherited(self) -> set[Symbol]:
        """The members of the bases that a changed type no longer has."""
        sides, found = self._sides, set[Symbol]()
        for change in sides.changes:
            if change.former and change.symbol.definition.kind in TYPE_KINDS:
                kept = _bases(sides.new, change.symbol)
                lost = (base for key, base in _bases(sides.old, change.former).items() if key not in kept)
                found.update(member for base in lost for member in sides.old.hierarchy.members(base))
        return found

    def _out_of_sight(self, was: File, now: File) -> Iterator[Symbol]:
        """What the file named without an import of its own, and no longer finds."""
        for index, site in was.sites:
            same = now.sites_named.get(site.name, ()) if isinstance(site, ir.Name) else ()
            if same and not self._sides.new.resolver.targets(now, same[0][0]):
                yield from self._sides.old.resolver.targets(was, index) or ()

    def _meanings(self, file: File, bindings: list[ir.Binding]) -> Iterator[Symbol]:
        for binding in bindings:
            yield from self._sides.old.resolver.meaning(file, binding)

    def _within_modules(self, file: File, bindings: list[ir.Binding], seen: set[File]) -> Iterator[Symbol]:
        """A module's name is seldom a use by itself, so its members stand for it."""
        resolver = self._sides.old.resolver
        for binding in bindings:
            site = file.expressions[binding.value]
            if not isinstance(site, ir.Import) or site.role != ir.IMPORT:
                continue
            module = resolver.ask(partial(resolver.evaluate, file, binding.value))
            if isinstance(module, Entity) and module.file not in seen:
                seen.add(module.file)
                own = [one for named in module.scope.names.values() for one in named]
                yield from self._meanings(module.file, own)
                if resolver.rules_of(file).declares_modules:
                    self.unbuilt.add((module.file.repo, module.file.path))
                    yield from self._within_modules(module.file, own, seen)

    def _brought_by(self, file: File, wildcard: int) -> Iterator[Symbol]:
        resolver = self._sides.old.resolver
        module = resolver.ask(lambda: resolver.evaluate(file, wildcard))
        if isinstance(module, Entity):
            for bindings in module.scope.names.values():
                yield from self._meanings(module.file, bindings)


def spelling(file: File, index: int) -> str:
    """A site with the names that lead to it: `self.cart.total`."""
    names = []
    while isinstance(expression := file.expressions[index], ir.Member):
        names.append(expression.name)
        index = expression.of
    names.append(expression.name if isinstance(expression, ir.Site) else "?")
    return ".".join(reversed(names))


def _bases(graph: Graph, heir: Symbol) -> dict[tuple[str, str], Symbol]:
    """At any remove, by path and name. The outlines of the standard library are left out."""
    bases = (
        one for one in graph.hierarchy.lineage(heir)[1:] if one.file.path in graph.files_of(one.file.repo)
    )
    return {(one.file.path, one.definition.qualified): one for one in bases if one.number >= 0}


def _wildcards(file: File) -> set[str]:
    modules = (scope for scope in file.scopes if scope.kind == ir.Kind.MODULE)
    return {spelling(file, base) for scope in modules for base in scope.bases}
