"""Which type a member belongs to, and what it overrides."""

from codewell.graph import ir
from codewell.graph.files import Symbol
from codewell.graph.resolve import calls
from codewell.graph.resolve.resolver import Resolver
from codewell.graph.resolve.values import Entity, Outside, Slot, parts_of
from codewell.model.code import TYPE_KINDS


class Hierarchy:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._overridden: dict[Symbol, list[Symbol]] = {}

    def _entity(self, symbol: Symbol) -> Entity | None:
        file = symbol.file
        numbers = (n for n, scope in enumerate(file.scopes) if scope.definition == symbol.number >= 0)
        number = next(numbers, None)
        return None if number is None else Entity(file, number, is_instance=True)

    def _owner(self, member: Symbol) -> Entity | None:
        file = member.file
        if not file.is_deep or member.number < 0 or member.number not in file.declarations:
            return None
        number, _ = file.declarations[member.number]
        if file.scopes[number].kind not in (ir.Kind.CLASS, ir.Kind.INTERFACE, ir.Kind.EXTENSION):
            return None
        owners = parts_of(self._resolver.ask(lambda: self._resolver.receiver(file, number, ())))
        return next((owner for owner in owners if isinstance(owner, Entity)), None)

    def is_method(self, symbol: Symbol) -> bool:
        """Also one that is only declared in its class, or is defined outside it."""
        kind = symbol.definition.kind
        if kind in ("function", "prototype"):
            return self._owner(symbol) is not None
        return kind == "method" and symbol.file.is_deep

    def holder(self, symbol: Symbol) -> Symbol:
        """The type that a member belongs to, wherever it is written; else whatever is around it."""
        if (owner := self._owner(symbol)) and owner.scope.definition >= 0:
            return Symbol(owner.file, owner.scope.definition)
        prefix = symbol.definition.qualified.rpartition(".")[0]
        if prefix and symbol.parent.definition.qualified != prefix:
            return symbol.file.qualified.get(prefix, [symbol.parent])[0]
        return symbol.parent

    def extensions(self, symbol: Symbol) -> list[Entity]:
        entity = self._entity(symbol)
        found = entity and self._resolver.ask(lambda: self._resolver.rules_of(symbol.file).extensions(entity))
        return [block for block in found or () if block.scope.kind == ir.Kind.EXTENSION]

    def lineage(self, owner: Symbol) -> list[Symbol]:
        """A type, and all that it takes members from."""
        entity = self._entity(owner) if owner.file.is_deep else None
        ancestors = entity and self._resolver.ask(lambda: self._resolver.ancestors(entity))
        found = (Symbol(one.file, one.scope.definition) for one in ancestors or () if isinstance(one, Entity))
        return list(dict.fromkeys([owner, *found]))

    def members(self, symbol: Symbol) -> list[Symbol]:
        file, prefix = symbol.file, symbol.definition.qualified
        own = [
            other
            for other in file.symbols()
            if other.definition.kind != "impl" and other != symbol
            if other.definition.parent == symbol.number
            or other.definition.qualified.rpartition(".")[0] == prefix
            if symbol.number < 0 or self.holder(other) == symbol
        ]
        found = own + [
            Symbol(block.file, binding.definition)
            for block in self.extensions(symbol)
            for bindings in block.scope.names.values()
            for binding in bindings
            if binding.definition >= 0
        ]
        prototypes = [one for one in own if one.definition.kind == "prototype"]
        defined = {one for one in prototypes if any(other in found for other in self.stood_for(one))}
        return [one for one in dict.fromkeys(found) if one not in defined]

    def overridden(self, member: Symbol) -> list[Symbol]:
        """The declarations that it replaces, the nearest first."""
        if not member.file.is_deep:
            return []
        if member not in self._overridden:
            rules = self._resolver.rules_of(member.file)
            implemented = self._resolver.ask(lambda: rules.implemented(member)) or ()
            self._overridden[member] = [*implemented, *self._overridden_in_ancestors(member)]
        return self._overridden[member]

    def _overridden_in_ancestors(self, member: Symbol) -> list[Symbol]:
        owner, name = self._owner(member), member.definition.name
        if owner is None or self.is_constructor(member):
            return []
        number, binding = member.file.declarations[member.number]
        rules = self._resolver.rules_of(member.file)
        start = Entity(member.file, number, is_instance=True) if rules.overrides_by_block else owner
        found = [
            Symbol(ancestor.file, other.definition)
            for ancestor in self._resolver.ask(lambda: self._resolver.ancestors(start)) or ()
            if isinstance(ancestor, Entity) and ancestor.scope.kind != ir.Kind.FUNCTION
            for other in ancestor.scope.names.get(name, ())
            if other.definition >= 0 and other.space & binding.space
        ]
        found = [base for base in dict.fromkeys(found) if self.holder(base) != self.holder(member)]
        return [base for base in found if rules.overrides(member, base)]

    def satisfies(self, member: Symbol, required: Symbol) -> bool:
        """Whether `required` belongs to an interface that `member`'s type has all the methods of."""
        resolver = self._resolver
        is_implicit = member.file.is_deep and resolver.rules_of(member.file).has_implicit_interfaces
        if not is_implicit or required.definition.name != member.definition.name:
            return False
        owner, interface = self._owner(member), self._owner(required)
        if owner is None or interface is None or interface.scope.kind != ir.Kind.INTERFACE:
            return False
        found = resolver.ask(lambda: [resolver.member(owner, name) for name in interface.scope.names])
        return all(isinstance(method, Slot) for method in found or ())

    def has_foreign_base(self, member: Symbol) -> bool:
        owner = self._owner(member)
        if owner is None:
            return False
        ancestors = self._resolver.ask(lambda: self._resolver.ancestors(owner)) or ()
        empty = self._resolver.rules_of(member.file).empty_bases
        return any(isinstance(base, Outside) and base.name not in empty for base in ancestors)

    def is_constructor(self, symbol: Symbol) -> bool:
        *owners, name = symbol.definition.qualified.split(".")
        if symbol.definition.kind not in ("method", "function") or not owners:
            return False
        naming = symbol.file.language.naming
        if naming.constructor_has_class_name:
            return name == owners[-1]
        return name in naming.constructors and symbol.parent.definition.kind in TYPE_KINDS

    def constructors_run(self, built: Symbol, user: Symbol, line: int) -> list[Symbol] | None:
        """The constructors that building a class on that line may run. None if the language does not say."""
        resolver, entity, file = self._resolver, self._entity(built), user.file
        if entity is None or not file.is_deep:
            return None
        rules = resolver.rules_of(built.file)
        found = parts_of(resolver.ask(lambda: resolver.member(entity, rules.constructor, ir.ANY)))
        called = (index for index, _ in file.sites_between(line, line) if index in file.calls)
        meant = (self.main_part(built),)
        call = next((file.calls[index] for index in called if resolver.targets(file, index) == meant), None)
        if call and (chosen := resolver.ask(lambda: rules.constructors_called(file, call))) is not None:
            found = chosen
        elif call and len(found) > 1:
            found = resolver.ask(lambda: calls.fitting(resolver, found, file, call, ())) or found
        return [Symbol(slot.file, slot.binding.definition) for slot in found if isinstance(slot, Slot)]

    def stood_for(self, symbol: Symbol) -> list[Symbol]:
        """The other symbols that its uses lead to."""
        rules = self._resolver.rules_of(symbol.file) if symbol.file.is_deep else None
        found = rules and self._resolver.ask(lambda: rules.definitions(symbol))
        return [one for one in found or [self.main_part(symbol)] if one != symbol]

    def main_part(self, symbol: Symbol) -> Symbol:
        if not symbol.file.is_deep:
            return symbol
        return self._resolver.ask(lambda: self._resolver.rules_of(symbol.file).main_part(symbol)) or symbol
