"""The declarations that a name may mean, in groups, from the group that hides all others to the last."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind
from codewell.graph.resolve import calls
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    RECEIVER,
    Both,
    Bound,
    Entity,
    Outside,
    Package,
    Slot,
    Value,
    parts_of,
    rebind,
)
from codewell.languages.jvm import marks
from codewell.languages.jvm.library import Library
from codewell.languages.jvm.marks import HIDDEN, OBJECT, PRIVATE, STATIC
from codewell.languages.jvm.subtyping import Subtyping, is_function, traits

_ACCESSOR = re.compile(r"(?:get|set|(?=is))([A-Z_]\w*|is[A-Z_]\w*)")
_PERHAPS_NONE = Outside("a receiver, or none")
_JAVA_NAMES = {"Object": "Any", "Integer": "BoxedInt", "Character": "BoxedChar"} | {
    name: f"Boxed{name}" for name in ("Byte", "Short", "Long", "Float", "Double", "Boolean")
}


class Group(NamedTuple):
    slots: list[Slot]
    is_open: bool = False  # a library's member that we do not see may belong to it
    is_doubtful: bool = False  # a member of a receiver whose type we do not know would hide it


class Receiver(NamedTuple):
    """What a bare name may be a member of."""

    value: Value
    is_known: bool = True


class Scopes:
    """For one site."""

    def __init__(
        self, resolver: Evaluator, types: Subtyping, library: Library, file: File, index: int, bound: Bound
    ) -> None:
        site = file.expressions[index]
        assert isinstance(site, ir.Name | ir.Member)
        self._resolver, self._types, self._library = resolver, types, library
        self._file, self._index, self._bound = file, index, bound
        self._site, self._name, self._space = site, site.name, site.space
        self._is_kotlin = file.language.name == "kotlin"
        self._sees_extensions = self._is_kotlin and site.space != TYPE and site.role != ir.IMPORT

    def bare(self) -> Iterator[Group]:
        is_doubtful = False
        for level in self._locals_first() if self._sees_extensions else self._levels():
            if isinstance(level, list):
                yield Group(self._plain(level), is_doubtful=is_doubtful)
            elif level.is_known:
                for group in self.on(level.value):
                    yield group._replace(is_doubtful=is_doubtful or group.is_doubtful)
            else:
                is_doubtful = True
                if level.value is None:
                    yield from self._extensions(None)
        for slots in self._top_level():
            yield Group(self._plain(slots), is_doubtful=is_doubtful)

    def _plain(self, slots: list[Slot]) -> list[Slot]:
        """To Java, an extension is a function like any other."""
        return [slot for slot in slots if not (self._is_kotlin and extended_type(slot))]

    def on(self, receiver: Value) -> Iterator[Group]:
        """After a dot."""
        if isinstance(receiver, Entity) and receiver.scope.kind == Kind.ALIAS:
            aliased = self._resolver.evaluate(receiver.file, receiver.scope.result)
            receiver = Entity(aliased.file, aliased.number) if isinstance(aliased, Entity) else None
        if isinstance(receiver, Package):
            yield Group(self._in_package(receiver))
        elif modules := [
            p for p in parts_of(receiver) if isinstance(p, Entity) and p.scope.kind == Kind.MODULE
        ]:
            yield Group([slot for module in modules for slot in self._for_java(module)])
        elif isinstance(receiver, Entity) and not receiver.is_instance and not is_function(receiver):
            yield from self._on_class(receiver)
        else:
            yield from self._on_instance(self._types.type_of(receiver))

    def _on_class(self, type_: Entity) -> Iterator[Group]:
        instance = Entity(type_.file, type_.number, is_instance=True)
        if traits(type_) & OBJECT:
            if self._name == "INSTANCE" and not self._is_kotlin:
                yield Group([Slot(type_.file, type_.scope.names[marks.ITSELF][0])])
            yield from self._on_instance(instance)
            return
        yield self._statics(instance)
        if self._space != TYPE and (companion := self._types.singleton(type_)):
            yield from self._on_instance(companion)
        is_reference = self._site.role == ir.READ and self._space & METHOD
        if is_reference or not self._is_kotlin:  # `Cart::total`, or `Priced.super.total()`
            yield from self._on_instance(instance)

    def _statics(self, instance: Entity) -> Group:
        group = self._members(instance)
        statics = [
            slot for slot in group.slots if slot.binding.space == TYPE or slot.binding.modifiers & STATIC
        ]
        is_overloaded = not self._is_kotlin and statics and self._site.role == ir.READ
        return group if is_overloaded else group._replace(slots=statics)

    def _on_instance(self, type_: Value) -> Iterator[Group]:
        if type_ is not None:
            yield self._members(type_)
        if self._sees_extensions:
            yield from self._extensions(type_)

    def _members(self, type_: Value) -> Group:
        owners = [*(type_.parts if isinstance(type_, Both) else [type_]), self._types.top]
        slots = [slot for owner in owners if isinstance(owner, Entity) for slot in self._members_of(owner)]
        return Group(slots, is_open=self._space != TYPE and self._types.is_open(type_))

    def _members_of(self, owner: Entity) -> list[Slot]:
        if self._name == marks.CONSTRUCTOR:
            return self._own(owner, self._name, METHOD)
        slots = self._inherited(owner, self._name, self._space)
        if self._is_kotlin and self._space & VALUE and not any(slot.binding.space & VALUE for slot in slots):
            return slots + self._accessors(owner)
        if not self._is_kotlin and self._space & METHOD:
            slots = self._inherited(owner, marks.FOR_JAVA + self._name, METHOD) + slots
            properties = (self._inherited(owner, name, VALUE) for name in property_names(self._name))
            return slots + [slot for found in properties for slot in found if _is_kotlin(slot)]
        return slots

    def _accessors(self, owner: Entity) -> list[Slot]:
        """Java's getter, or its setter, that Kotlin uses as a property."""
        if self._space & METHOD and self._site.role != ir.READ:
            return []
        is_assigned = bool(self._space & marks.ASSIGNED)
        names = [name for name in accessor_names(self._name) if name.startswith("set") == is_assigned]
        for slot in (slot for name in names for slot in self._inherited(owner, name, METHOD)):
            function, is_javas = function_of(slot), not _is_kotlin(slot) or slot.file is self._library.file
            if function and is_javas and len(function.parameters) == is_assigned:
                type_ = function.parameters[0] if is_assigned else function.result
                return [Slot(slot.file, ir.Binding(type_, definition=slot.binding.definition), slot.bound)]
        return []

    def _for_java(self, module: Entity) -> list[Slot]:
        names = [(marks.FOR_JAVA + self._name, METHOD), (self._name, self._space & ~TYPE)]
        names += [(name, VALUE) for name in property_names(self._name) if self._space & METHOD]
        return [slot for name, space in names for slot in self._own(module, name, space)]

    def _inherited(self, owner: Entity, name: str, space: int) -> list[Slot]:
        if is_function(owner):
            return []
        found = (self._resolver.member(owner, name, each) for each in (METHOD, VALUE, TYPE) if each & space)
        return self._visible(part for each in found for part in parts_of(each))

    def _own(self, holder: Entity, name: str, space: int) -> list[Slot]:
        bindings = holder.scope.names.get(name, ())
        return self._visible(
            Slot(holder.file, b, holder.bound) for b in bindings if b.space & space and not b.is_alias
        )

    def _visible(self, values: Iterable[Value]) -> list[Slot]:
        hiding = HIDDEN if self._is_kotlin else HIDDEN | marks.RENAMED
        return [
            slot
            for slot in values
            if isinstance(slot, Slot) and not slot.binding.modifiers & hiding
            if slot.file is self._file or not slot.binding.modifiers & PRIVATE
        ]

    def _extensions(self, type_: Value) -> Iterator[Group]:
        for slots in self._in_scope():
            if extensions := [slot for slot in slots if self._extends(slot)]:
                given = {RECEIVER: type_}
                applied = [Slot(slot.file, slot.binding, rebind(slot.bound, given)) for slot in extensions]
                yield Group([self._with_elements(slot, type_) for slot in applied], is_doubtful=type_ is None)

    def _extends(self, slot: Slot) -> bool:
        """An extension does, and so does a variable that holds a function with a receiver."""
        if extended_type(slot):
            return True
        if slot.binding.space != VALUE or self._site.role != ir.CALL:
            return False
        held = self._resolver.force(slot)
        return isinstance(held, Entity) and bool(held.scope.receiver)

    def _with_elements(self, slot: Slot, type_: Value) -> Slot:
        """The library's functions on `Elements` see their receiver as that."""
        if slot.file is not self._library.file:
            return slot
        extended = self._resolver.evaluate(slot.file, extended_type(slot))
        if self._library.name_of(extended) != "Elements":
            return slot
        return Slot(slot.file, slot.binding, self._types.as_elements(type_))

    def _in_scope(self) -> Iterator[list[Slot]]:
        for level in self._levels():
            if isinstance(level, list):
                yield level
            else:
                owners = (
                    owner for owner in parts_of(self._types.type_of(level.value)) if isinstance(owner, Entity)
                )
                yield [slot for owner in owners for slot in self._inherited(owner, self._name, self._space)]
        yield from self._top_level()

    def this(self) -> Value:
        receivers = (level.value for level in self._levels() if isinstance(level, Receiver))
        return next((value for value in receivers if value != _PERHAPS_NONE), None)

    def _locals_first(self) -> Iterator[list[Slot] | Receiver]:
        """In Kotlin, a local hides even the members of a receiver that is nearer."""
        number = self._site.scope
        while number > 0:
            scope = self._file.scopes[number]
            if self._name in scope.names and scope.kind in (Kind.BLOCK, Kind.FUNCTION):
                yield self._locals(scope)
            number = scope.parent
        yield from (level for level in self._levels() if isinstance(level, Receiver))

    def _levels(self) -> Iterator[list[Slot] | Receiver]:
        """The locals and the receivers of each scope, from the site outward."""
        file, number, sees_instance = self._file, self._site.scope, True
        while number > 0:
            scope = file.scopes[number]
            if scope.kind in (Kind.CLASS, Kind.INTERFACE):
                here = Entity(file, number)
                if sees_instance or traits(here) & OBJECT:
                    yield Receiver(self._resolver.evaluate(file, scope.result, self._bound))
                yield from self._static_receivers(here, sees_instance)
                sees_instance = sees_instance and not traits(here) & STATIC
            else:
                if self._name in scope.names:
                    yield self._locals(scope)
                if self._sees_extensions and (receiver := self._receiver_of(scope)):
                    yield receiver
            number = scope.parent

    def _static_receivers(self, type_: Entity, sees_instance: bool) -> Iterator[Receiver]:
        """Its static members, and the companions of it and of its superclasses."""
        if not sees_instance and not traits(type_) & OBJECT:
            yield Receiver(type_)
        if self._is_kotlin:
            ancestors = [type_] if self._space == TYPE else self._resolver.ancestors(type_)
            for ancestor in ancestors:
                is_class = isinstance(ancestor, Entity) and (
                    ancestor == type_ or ancestor.scope.kind == Kind.CLASS
                )
                if is_class and isinstance(ancestor, Entity) and marks.COMPANION in ancestor.scope.names:
                    yield Receiver(self._types.singleton(ancestor))

    def _locals(self, scope: ir.Scope) -> list[Slot]:
        bindings = [b for b in scope.names[self._name] if b.space & self._space and b.start <= self._index]
        if bindings and bindings[-1].is_implied and (expected := self._expected_of(scope)):
            bindings = bindings if expected.scope.parameters else []  # else this lambda has no `it`
        functions = [binding for binding in bindings if binding.space == METHOD]
        return [Slot(self._file, binding, self._bound) for binding in functions or bindings[-1:]]

    def _expected_of(self, scope: ir.Scope) -> Entity | None:
        expected = self._resolver.evaluate(self._file, scope.expected, self._bound)
        signatures = [calls.signature(self._resolver, part) for part in parts_of(expected)]
        receivers = {each and self._extended_by(each) for each in signatures}
        return signatures[0] if len(receivers) == 1 else None

    def _extended_by(self, function: Entity) -> Value:
        return self._resolver.evaluate(function.file, function.scope.receiver, function.bound)

    def _receiver_of(self, scope: ir.Scope) -> Receiver | None:
        if scope.receiver:
            value = self._resolver.evaluate(self._file, scope.receiver, self._bound)
        elif not scope.expected:
            return None
        elif expected := self._expected_of(scope):
            if not expected.scope.receiver:
                return None
            value = self._extended_by(expected)
        else:
            return None if self._is_for_library(scope) else Receiver(_PERHAPS_NONE, is_known=False)
        type_ = self._types.type_of(value)
        return Receiver(type_, is_known=type_ is not None)

    def _is_for_library(self, function: ir.Scope) -> bool:
        """Whether a library says what type a lambda has. Its receiver, if any, is then the library's."""
        expressions, deciding = self._file.expressions, function.expected
        step = expressions[deciding]
        if isinstance(step, ir.Derived) and isinstance(call := expressions[step.of], ir.Call):
            deciding = call.callee
        found = (
            self._resolver.evaluate(self._file, index, self._bound) for index in (deciding, function.expected)
        )
        return any(isinstance(each, Outside) for each in found)

    def _top_level(self) -> Iterator[list[Slot]]:
        file, name = self._file, self._name
        if file is not self._library.file and self._site.scope >= 0:
            imported = [part for value in self.imports() for part in parts_of(value)]
            is_accessor = not self._is_kotlin and self._space == METHOD and property_names(name)
            yield [
                slot for slot in self._visible(imported) if is_accessor or slot.binding.space & self._space
            ]
            if self._is_kotlin or self._space & TYPE:
                own = self._own(Entity(file, 0), name, self._space)
                is_settled = own and self._space == TYPE
                others = [] if is_settled else self._in_package(Package("java", file.facts.package))
                yield own + [slot for slot in others if slot.file is not file]
            if imported and not any(isinstance(part, Slot) for part in imported) and not self._space & METHOD:
                return  # a library's, which hides the rest
            yield [slot for base in self._wildcards() for slot in self._in_wildcard(base)]
        if self._is_kotlin or self._space & TYPE:
            yield self._visible(
                slot
                for slot in self._library.declarations(self._library_name(name))
                if slot.binding.space & self._space
            )

    def imports(self) -> list[Value]:
        bindings = self._file.scopes[0].names.get(self._name, ())
        return [self._resolver.locate(self._file, binding.value) for binding in bindings if binding.is_alias]

    def _wildcards(self) -> Iterator[Value]:
        return (self._resolver.evaluate(self._file, base) for base in self._file.scopes[0].bases)

    def _in_wildcard(self, base: Value) -> list[Slot]:
        if isinstance(base, Package):
            return self._in_package(base) if self._is_kotlin or self._space & TYPE else []
        groups = (
            self.on(base)
            if not self._is_kotlin
            else [self._statics(base)]
            if isinstance(base, Entity)
            else []
        )
        return [slot for group in groups for slot in group.slots]

    def _in_package(self, package: Package) -> list[Slot]:
        is_standard = package.place.partition(".")[0] in ("java", "kotlin")
        found = self._resolver.member(
            package, self._library_name(self._name) if is_standard else self._name, ir.ANY
        )
        space = self._space if self._is_kotlin else self._space & TYPE
        return [slot for slot in self._visible(parts_of(found)) if slot.binding.space & space]

    def _library_name(self, name: str) -> str:
        return name if self._is_kotlin or self._site.scope < 0 else _JAVA_NAMES.get(name, name)


def _is_kotlin(slot: Slot) -> bool:
    return slot.file.language.name == "kotlin"


def function_of(slot: Slot) -> ir.Scope | None:
    """The function that it declares, or an extension property's getter."""
    expressions = slot.file.expressions
    value = expressions[slot.binding.value]
    if isinstance(value, ir.Call) and not value.arguments:
        value = expressions[value.callee]
    elif slot.binding.space != METHOD:
        return None
    return slot.file.scopes[value.scope] if isinstance(value, ir.Body) else None


def extended_type(slot: Slot) -> int:
    function = function_of(slot)
    return function.receiver if function else ir.UNKNOWN


def arity(slot: Slot) -> int:
    function = function_of(slot)
    return len(function.parameters) if function else -1


def accessor_names(name: str) -> list[str]:
    """Java's names for a property."""
    if re.match("is[^a-z]", name):
        return [name, f"set{name[2:]}"]
    capitals = dict.fromkeys(
        (name[:1].upper() + name[1:], re.sub("^[a-z]+", lambda word: word[0].upper(), name))
    )
    return [verb + capital for capital in capitals for verb in ("get", "set")]


def property_names(accessor: str) -> list[str]:
    """The reverse: `getURL` is for `url`, `uRL` or `URL`."""
    found = _ACCESSOR.fullmatch(accessor)
    if not found:
        return []
    rest = found[1]
    lowered = re.sub("^[A-Z]+?(?=[A-Z][a-z]|[^A-Z]|$)", lambda word: word[0].lower(), rest)
    names = [
        rest[:1].lower() + rest[1:],
        lowered,
        rest,
        *([f"is{rest}"] if accessor.startswith("set") else []),
    ]
    return list(dict.fromkeys(names))
