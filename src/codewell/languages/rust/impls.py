"""The `impl` blocks that give a type its methods."""

from collections.abc import Collection

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.resolve import generics
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import SELF, Bound, Entity, Hole, Outside, Slot, Value, either, parts_of


class Impls:
    def __init__(self, resolver: Evaluator) -> None:
        self._resolver, self._files = resolver, resolver.files

    def of_type(self, entity: Entity) -> list[Entity]:
        """Its blocks, and then what it dereferences to."""
        resolver, extensions, targets = self._resolver, [], []
        for block in (
            resolver.remembered(("impls", entity.file, entity.number), self._written_for, entity) or []
        ):
            found: dict[str, Value] = {}
            generics.unify(resolver, resolver.evaluate(block.file, block.scope.result), entity, found)
            extensions.append(Entity(block.file, block.number, tuple(found.items())))
            if "deref" in block.scope.names:
                targets += parts_of(self.associated(extensions[-1], "Target"))
        return extensions + [target for target in targets if isinstance(target, Entity)]

    def associated(self, block: Entity, name: str) -> Value:
        for binding in block.scope.names.get(name, ()):
            alias = self._resolver.force(Slot(block.file, binding, block.bound))
            return generics.instance(self._resolver, alias, (), block.file, ())
        return None

    def _written_for(self, entity: Entity) -> list[Entity]:
        """Inherent ones first, as their methods hide those of traits."""
        name = entity.file.definitions[entity.scope.definition].name
        blocks = [
            Entity(file, number)
            for file in self._load(self._files.reader.files_defining(name))
            for number, scope in enumerate(file.scopes)
            if scope.kind == ir.Kind.EXTENSION and scope.definition >= 0
            if file.definitions[scope.definition].name == name and self._names(file, scope.result, entity)
        ]
        return sorted(blocks, key=lambda block: bool(block.scope.bases))

    def _names(self, file: File, index: int, entity: Entity) -> bool:
        written = file.expressions[index]
        if not isinstance(written, ir.Instance):
            return False
        return Entity(entity.file, entity.number) in parts_of(self._resolver.evaluate(file, written.type))

    def from_traits(self, user: File, owner: Entity | Outside, name: str) -> Value:
        """A method that one of our traits gives to a library's type, or to every type within a bound."""
        found = []
        for trait, mentioning in self._resolver.remembered(("traits", name), self._traits_with, name) or ():
            if user.path not in mentioning:
                continue  # a trait's methods need the trait in scope
            for block in (
                self._resolver.remembered(("implementing", trait), self._of_trait, trait, mentioning) or ()
            ):
                if (bound := self._applied(block, trait, owner)) is not None:
                    holder = block if name in block.scope.names else trait
                    found.append(Slot(holder.file, holder.scope.names[name][0], bound))
        return either(found)

    def _traits_with(self, name: str) -> list[tuple[Entity, frozenset[str]]]:
        reader = self._files.reader
        return [
            (
                Entity(file, number),
                frozenset(reader.files_mentioning(file.definitions[scope.definition].name)),
            )
            for file in self._load(reader.files_defining(name))
            for number, scope in enumerate(file.scopes)
            if scope.kind == ir.Kind.INTERFACE and name in scope.names and scope.definition >= 0
        ]

    def _of_trait(self, trait: Entity, mentioning: frozenset[str]) -> list[Entity]:
        return [
            Entity(file, number)
            for file in self._load(mentioning)
            for number, scope in enumerate(file.scopes)
            if scope.kind == ir.Kind.EXTENSION and scope.bases and self._names(file, scope.bases[0], trait)
        ]

    def _applied(self, block: Entity, trait: Entity, owner: Entity | Outside) -> "Bound | None":
        """The block's variables, if it is for this type. One for `&T` or `Box<T>` only passes calls on."""
        subject = self._resolver.evaluate(block.file, block.scope.result)
        if isinstance(subject, Hole):
            limits = (Entity(one.file, one.number) for one in parts_of(subject) if isinstance(one, Entity))
            fits = trait not in limits
        else:
            fits = isinstance(subject, Outside) and isinstance(owner, Outside) and subject.name == owner.name
        found: dict[str, Value] = {SELF: owner}
        generics.unify(self._resolver, subject, owner, found)
        return tuple(found.items()) if fits else None

    def _load(self, paths: Collection[str]) -> list[File]:
        return self._files.load(sorted(path for path in paths if self._files.languages[path] == "rust"))
