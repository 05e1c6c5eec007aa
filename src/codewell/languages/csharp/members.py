"""The members of a C# type that a name may mean, in tiers: its own, then those of each base."""

from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import Entity, Hole, Outside, Slot, Value, rebind
from codewell.languages.csharp import library, marks
from codewell.languages.csharp.conversions import Conversions
from codewell.languages.csharp.declarations import (
    TYPES,
    arity,
    body_of,
    main_slot,
    name_of,
    parts_of_type,
    types_around,
)

Tiers = list[list[Slot]]


class Use(NamedTuple):
    """A name, and where it is written."""

    file: File
    scope: int
    name: str
    space: int

    @property
    def arity(self) -> int:
        return self.space >> marks.ARITY_SHIFT

    @property
    def is_called(self) -> bool:
        return self.space & ir.ANY == METHOD

    @property
    def type_names(self) -> list[str]:
        if self.space & marks.ATTRIBUTE:
            return [f"{self.name}Attribute", self.name]
        return [self.name] if self.space & TYPE else []


def use_at(file: File, index: int) -> Use:
    """A member has no scope of its own, but what comes just before it is in the same type."""
    site = file.expressions[index]
    assert isinstance(site, ir.Name | ir.Member)
    before = (file.expressions[earlier] for earlier in range(index, 0, -1))
    scope = next((each.scope for each in before if isinstance(each, ir.Name | ir.Body | ir.Receiver)), 0)
    return Use(file, scope, site.name, site.space)


class Members:
    def __init__(self, resolver: Evaluator, types: Conversions) -> None:
        self._resolver, self._types = resolver, types

    def of(self, type_: Value, use: Use) -> Tiers:
        declared = self._resolver.remembered(("C# members", type_, use.name), self._declared, type_, use.name)
        tiers = [
            [
                main_slot(self._resolver, slot)
                for slot in self.matching(slots, use)
                if self._reaches(use, owner, slot)
            ]
            for owner, slots in declared or ()
        ]
        return [list(dict.fromkeys(tier)) for tier in tiers if tier]

    def matching(self, slots: list[Slot], use: Use) -> list[Slot]:
        """Those that can be used so: a call passes over a property, unless that holds a delegate."""

        def matches(slot: Slot) -> bool:
            space = slot.binding.space
            if space == VALUE and use.is_called:
                return not use.arity and self._may_be_delegate(self._resolver.force(slot))
            if space == TYPE:
                return bool(use.space & TYPE) and arity(slot) == use.arity
            return bool(space & use.space) and (space == METHOD or not use.arity)

        return [slot for slot in slots if matches(slot)]

    def _may_be_delegate(self, type_: Value) -> bool:
        is_unknown = type_ is None or (isinstance(type_, Outside) and type_.name not in library.KNOWN)
        return is_unknown or self._types.signature(type_) is not None

    def _reaches(self, use: Use, owner: Entity, slot: Slot) -> bool:
        limit = slot.binding.modifiers & (marks.PRIVATE | marks.PROTECTED)
        if not limit:
            return True
        around: list[Value] = [*types_around(use.file, use.scope)]
        if limit == marks.PROTECTED:
            around = [above for each in around for above in self._types.supertypes(each)]
        return any(isinstance(each, Entity) and name_of(each) == name_of(owner) for each in around)

    def _declared(self, type_: Value, name: str) -> list[tuple[Entity, list[Slot]]]:
        by_owner: dict[Entity, list[Slot]] = {}
        is_class = isinstance(type_, Entity) and type_.scope.kind == Kind.CLASS
        holders, hidden = self._types.supertypes(type_), marks.EXPLICIT
        if isinstance(type_, Entity) and name == marks.CONSTRUCTOR:
            holders, hidden = [*parts_of_type(self._resolver, type_)], marks.STATIC
        for part in holders:
            if not isinstance(part, Entity) or part.scope.kind not in TYPES or name not in part.scope.names:
                continue
            if is_class and part.scope.kind == Kind.INTERFACE:
                continue  # a class does not inherit from its interfaces
            bindings = [each for each in part.scope.names[name] if not each.modifiers & hidden]
            slots = [Slot(part.file, binding, part.bound) for binding in bindings]
            by_owner.setdefault(parts_of_type(self._resolver, part)[0], []).extend(slots)
        tiers = list(by_owner.values())
        for position, tier in enumerate(tiers):
            self._drop_declared_partials(tier)
            self._sink_overrides(tier, tiers[position + 1 :])
        return [*by_owner.items(), *_library_overrides(by_owner)]

    def _drop_declared_partials(self, tier: list[Slot]) -> None:
        """A partial method is its implementation, if it has one."""
        for slot in [each for each in tier if each.binding.modifiers & marks.PARTIAL]:
            is_declared = slot.binding.modifiers & marks.BODILESS
            if is_declared and any(other != slot and self.have_one_signature(slot, other) for other in tier):
                tier.remove(slot)

    def _sink_overrides(self, tier: list[Slot], farther: Tiers) -> None:
        """An override takes the place of what it overrides, so it does not hide that one's overloads."""
        for slot in [each for each in tier if each.binding.modifiers & marks.OVERRIDE]:
            for bases in farther:
                if base := next((each for each in bases if self.have_one_signature(slot, each)), None):
                    bases[bases.index(base)] = slot
                    tier.remove(slot)
                    break

    def have_one_signature(self, one: Slot, other: Slot) -> bool:
        own, others = self._parameters(one), self._parameters(other)
        is_alike = arity(one) == arity(other) and len(own) == len(others)
        return is_alike and self._types.all_same(own, others) is not False

    def _parameters(self, slot: Slot) -> list[Value]:
        function = body_of(slot)
        if function is None:
            return []
        variables = enumerate(self._types.variables(function))
        by_position = rebind(
            function.bound, {each.name: Hole(str(number), None) for number, each in variables}
        )
        return [
            self._resolver.evaluate(function.file, index, by_position) for index in function.scope.parameters
        ]


def _library_overrides(by_owner: dict[Entity, list[Slot]]) -> list[tuple[Entity, list[Slot]]]:
    """Takes out the overrides of `object`'s methods, which come after all of our own."""
    moved = []
    for owner, tier in by_owner.items():
        own = [slot for slot in tier if slot.binding.modifiers & marks.OVERRIDE and _is_objects(slot)]
        tier[:] = [slot for slot in tier if slot not in own]
        moved.append((owner, own))
    return moved


def _is_objects(slot: Slot) -> bool:
    number = slot.binding.definition
    return number >= 0 and slot.file.definitions[number].name in library.OBJECT_METHODS
