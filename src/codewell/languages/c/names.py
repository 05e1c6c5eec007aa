"""Finding the declarations of a name: through blocks, classes and namespaces, in what a file includes."""

from collections.abc import Iterator

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve import names
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import Bound, Entity, Outside, Package, Slot, Value, both, parts_of
from codewell.languages.c import marks
from codewell.languages.c.includes import is_header
from codewell.languages.c.linker import Linker, has, namespace_of, nearest


def namespace(name: str, user: File) -> Package:
    """What it holds depends on what the file that asks has included."""
    return Package("cpp", name, user.path)


class Names:
    def __init__(self, resolver: Evaluator, linker: Linker) -> None:
        self._resolver, self._linker = resolver, linker

    def unqualified(self, file: File, site: ir.Name, bound: Bound, call: ir.Call | None) -> Value:
        name, space = site.name, site.space & ~marks.BUILT
        namespaces: dict[str, None] = {}
        for holder in self._around(file, site.scope, bound):
            if isinstance(holder, Package):
                namespaces[holder.place] = None
            elif found := self._in_scope(holder, name, space, namespaces):
                return found
        outward = sorted(namespaces, key=lambda place: -place.count(".") - bool(place))
        visible = (self.visible(file, place, name, space) for place in outward)
        found = next(filter(None, visible), None)
        if call and file.language.name == "cpp" and (found is None or isinstance(parts_of(found)[0], Slot)):
            homes = [home for home in self._homes_of_arguments(file, call, bound) if home not in namespaces]
            found = both([found, *(self.visible(file, home, name, ir.VALUE) for home in homes)])
        unseen = (self.unseen(file, place, name, space) for place in outward)
        return found or next(filter(None, unseen), None) or self._otherwise(outward, name)

    def _otherwise(self, namespaces: list[str], name: str) -> Value:
        """A library's name, unless the repository has one that this file may reach in a way that we miss."""
        found = (slot for place in namespaces for slot in self._linker.anywhere(place, name))
        is_ours = any(
            is_header(slot.file.path) or not has(slot, marks.INTERNAL | marks.IS_MACRO) for slot in found
        )
        return None if is_ours else Outside(name)

    def _around(self, file: File, number: int, bound: Bound) -> Iterator[Entity | Package]:
        while number >= 0:
            scope = file.scopes[number]
            if scope.kind == Kind.MODULE:
                yield namespace(namespace_of(file, number), file)
            elif scope.kind != Kind.EXTENSION:
                yield Entity(file, number, bound, is_instance=scope.kind == Kind.CLASS)
            else:
                for owner in parts_of(self._resolver.evaluate(file, scope.result, bound)):
                    if isinstance(owner, Entity):
                        yield from self._around(owner.file, owner.number, bound)
                    elif isinstance(owner, Package):
                        parts = owner.place.split(".")
                        yield from (namespace(".".join(parts[:n]), file) for n in range(len(parts), 0, -1))
            number = scope.parent

    def _in_scope(self, holder: Entity, name: str, space: int, namespaces: dict[str, None]) -> Value:
        """In a class, a function or a template's parameters. A function's directives add to `namespaces`."""
        resolver, scope = self._resolver, holder.scope
        if scope.kind == Kind.CLASS:
            found = resolver.member(holder, name, space)
            return self._base_named(holder, name) if found is None or isinstance(found, Outside) else found
        if bindings := [binding for binding in scope.names.get(name, ()) if binding.space & space]:
            return names.declared(resolver, holder, bindings, ir.ANY)
        for base in scope.bases:
            if isinstance(used := resolver.evaluate(holder.file, base), Package):
                namespaces[used.place] = None
        return None

    def _base_named(self, holder: Entity, name: str) -> Value:
        """A class knows its bases by their own names, whatever namespace they are in."""
        for base in self._resolver.ancestors(holder)[1:] if holder.scope.bases else ():
            if isinstance(base, Entity) and base.scope.kind == Kind.CLASS:
                number = base.scope.definition
                if number in base.file.declarations and base.file.definitions[number].name == name:
                    return Slot(base.file, base.file.declarations[number][1], base.bound)
        return None

    def _homes_of_arguments(self, file: File, call: ir.Call, bound: Bound) -> dict[str, None]:
        """An unqualified call also looks in the namespaces of its arguments' classes."""
        homes: dict[str, None] = {}
        for argument in call.arguments:
            value = self._resolver.evaluate(file, argument, bound)
            while isinstance(value, Outside) and value.arguments:
                value = value.arguments[0]
            if isinstance(value, Entity) and value.is_instance:
                around = self._around(value.file, value.number, ())
                homes[next(one.place for one in around if isinstance(one, Package))] = None
        return homes

    def visible(self, file: File, place: str, name: str, space: int) -> Value:
        """A namespace's member, or one that a `using namespace` in it brings."""
        found: list[Value] = []
        places = [place]
        for current in places:
            slots = [one for one in self._linker.visible(file, current, name) if one.binding.space & space]
            found += self._meanings(file, current, name, slots)
            if found and not space & ir.VALUE:
                break
            for other, index in self._linker.directives(file, current):
                used = self._resolver.evaluate(other, index)
                if isinstance(used, Package) and used.place not in places:
                    places.append(used.place)
        return both(found)

    def unseen(self, file: File, place: str, name: str, space: int) -> Value:
        """A type may be completed elsewhere, and a header may count on what was included before it."""
        slots = [slot for slot in self._linker.anywhere(place, name) if slot.binding.space & space]
        if space & ir.VALUE and not is_header(file.path):
            return None
        if space != marks.TAG:
            slots = [slot for slot in slots if is_header(slot.file.path)]
        return both(self._meanings(file, place, name, self._completions(file, slots)))

    def _meanings(self, file: File, place: str, name: str, slots: list[Slot]) -> list[Value]:
        if slots and all(has(slot, marks.DECLARED_ONLY) and slot.binding.space & marks.TAG for slot in slots):
            tags = [slot for slot in self._linker.anywhere(place, name) if slot.binding.space & marks.TAG]
            return [*self._completions(file, tags)] or [Outside(name)]
        found: list[Value] = []
        for slot in slots:
            body = slot.file.expressions[slot.binding.value]
            if isinstance(body, ir.Body) and slot.file.scopes[body.scope].kind == Kind.MODULE:
                return [namespace(f"{place}.{name}".lstrip("."), file)]
            if slot.binding.is_alias:
                meant = self._resolver.locate(slot.file, slot.binding.value)
                found.append(namespace(meant.place, file) if isinstance(meant, Package) else meant)
            elif slot.binding.value or has(slot, marks.IS_MACRO) or not slot.binding.space & marks.TAG:
                found.append(slot)
        return found

    def _completions(self, file: File, slots: list[Slot]) -> list[Slot]:
        """A type in a source file is that file's own, unless it completes one from a header of its own."""
        return nearest(
            [slot for slot in slots if is_header(slot.file.path) or file in self._linker.seen_by(slot.file)],
            file,
        )
