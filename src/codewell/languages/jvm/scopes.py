"""The declarations that a name may mean, in groups, from the group that hides all others to the last."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind
from codewell.graph.resolve import calls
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
from codewell.languages.jvm.declarations import (
    accessor_names,
    extended_type,
    function_of,
    is_function,
    property_names,
    traits,
)
from codewell.languages.jvm.library import is_outlined, name_for_java
from codewell.languages.jvm.marks import HIDDEN, OBJECT, PRIVATE, STATIC
from codewell.languages.jvm.packages import nearest_twins
from codewell.languages.jvm.subtyping import Subtyping

_PERHAPS_NONE = Outside("a receiver, or none")


class Group(NamedTuple):
    slots: list[Slot]
    is_open: bool = False  # a library's member that we do not see may belong to it
    is_doubtful: bool = False  # a member of a receiver whose type we do not know would hide it


class Receiver(NamedTuple):
    """What a bare name may be a member of."""

    value: Value
    is_known: bool = True


class Scopes:
    """As one site sees them."""

    def __init__(self, types: Subtyping, file: File, index: int, bound: Bound) -> None:
        site = file.expressions[index]
        assert isinstance(site, ir.Name | ir.Member)
        self._resolver, self._types, self._library = types.resolver, types, types.library
        self._file, self._index, self._bound = file, index, bound
        self._site, self._name, self._space = site, site.name, site.space
        self._is_kotlin = file.language.name == "kotlin"
        self._sees_extensions = self._is_kotlin and site.space != TYPE and site.role != ir.IMPORT

    def bare(self) -> Iterator[Group]:
        is_doubtful = False
        for level in self._locals_first() if self._sees_extensions else self._levels():
            if isinstance(level, list):
                yield Group(self._plain(level))
            elif level.is_known:
                for group in self.on(level.value):
                    yield group._replace(is_doubtful=is_doubtful or group.is_doubtful)
            else:
                is_doubtful = True
                yield from self._extensions(None) if level.value is None else ()
        if not self._is_imported_from_library():
            for slots in self._top_level():
                yield Group(self._plain(slots), is_doubtful=is_doubtful)

    def _plain(self, slots: list[Slot]) -> list[Slot]:
        """To Java, an extension is a function like any other."""
        return [slot for slot in slots if not (self._is_kotlin and extended_type(slot))]

    def this(self) -> Value:
        receivers = (level.value for level in self._levels() if isinstance(level, Receiver))
        return next((value for value in receivers if value != _PERHAPS_NONE), None)

    # After a dot

    def on(self, receiver: Value) -> Iterator[Group]:
        if isinstance(receiver, Entity) and receiver.scope.kind == Kind.ALIAS:
            aliased = self._resolver.evaluate(receiver.file, receiver.scope.result)
            receiver = Entity(aliased.file, aliased.number) if isinstance(aliased, Entity) else None
        files = [part for part in parts_of(receiver) if isinstance(part, Entity) and part.number == 0]
        if isinstance(receiver, Package):
            yield Group(self._in_package(receiver))
        elif files:
            yield Group([slot for file in files for slot in self._in_file_class(file)])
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
        is_reference = self._site.role == ir.READ and self._space & METHOD  # `Cart::total`
        if is_reference:
            yield from self._on_instance(instance)
        yield self._statics(instance)
        if self._space != TYPE and (companion := self._types.singleton(type_)):
            yield from self._on_instance(companion)
        if not self._is_kotlin:  # `Priced.super.total()`
            yield from self._on_instance(instance)

    def _statics(self, instance: Entity) -> Group:
        group = self._members(instance)
        slots = [
            slot for slot in group.slots if slot.binding.space == TYPE or slot.binding.modifiers & STATIC
        ]
        return group._replace(slots=slots)

    def _on_instance(self, type_: Value) -> Iterator[Group]:
        type_ = self._on_this_platform(type_)
        if type_ is not None:
            yield self._members(type_)
        if self._sees_extensions:
            yield from self._extensions(type_)

    def _on_this_platform(self, type_: Value) -> Value:
        """Common code hands out instances of `expect` classes, which have more members here."""
        if not isinstance(type_, Entity) or not traits(type_) & marks.EXPECT or type_.scope.definition < 0:
            return type_
        name = type_.file.definitions[type_.scope.definition].qualified
        found = parts_of(self._resolver.member(Package("java", type_.file.facts.package), name, ir.ANY))
        twins = self._visible(found, TYPE)
        actual = self._resolver.force(nearest_twins(twins, self._file)[0]) if twins else None
        if isinstance(actual, Entity) and actual.scope.kind == type_.scope.kind:
            return Entity(actual.file, actual.number, type_.bound, is_instance=True)
        return type_

    def _members(self, type_: Value) -> Group:
        owners = [*(type_.parts if isinstance(type_, Both) else [type_]), self._types.top]
        slots = [slot for owner in owners if isinstance(owner, Entity) for slot in self._members_of(owner)]
        return Group(slots, is_open=self._space != TYPE and self._types.is_open(type_))

    def _members_of(self, owner: Entity) -> list[Slot]:
        if self._name == marks.CONSTRUCTOR:
            return self._own(owner, self._name, METHOD)
        slots = self._inherited(owner, self._name, self._space)
        if self._is_kotlin:
            is_read = self._space & VALUE and self._site.role == ir.READ
            has_field = any(slot.binding.space == VALUE for slot in slots)
            return slots + self._accessor(owner) if is_read and not has_field else slots
        if self._space & METHOD:
            properties = (self._inherited(owner, name, VALUE) for name in property_names(self._name))
            slots = self._inherited(owner, marks.FOR_JAVA + self._name, METHOD) + slots
            slots += [slot for found in properties for slot in found if slot.file.language.name == "kotlin"]
        return slots

    def _accessor(self, owner: Entity) -> list[Slot]:
        """Java's getter or setter, as the property that Kotlin takes it for."""
        is_assigned = bool(self._space & marks.ASSIGNED)
        names = [name for name in accessor_names(self._name) if name.startswith("set") == is_assigned]
        for slot in (slot for name in names for slot in self._inherited(owner, name, METHOD)):
            function = function_of(slot)
            is_javas = slot.file.language.name == "java" or slot.file is self._library.file
            if function and is_javas and len(function.parameters) == is_assigned:
                type_ = function.parameters[0] if is_assigned else function.result
                return [Slot(slot.file, ir.Binding(type_, definition=slot.binding.definition), slot.bound)]
        return []

    def _in_file_class(self, file: Entity) -> list[Slot]:
        names = [(marks.FOR_JAVA + self._name, METHOD), (self._name, self._space & ~TYPE)]
        names += [(name, VALUE) for name in property_names(self._name) if self._space & METHOD]
        return [slot for name, space in names for slot in self._own(file, name, space)]

    def _inherited(self, owner: Entity, name: str, space: int) -> list[Slot]:
        found = (self._resolver.member(owner, name, each) for each in (METHOD, VALUE, TYPE) if each & space)
        return self._visible((part for each in found for part in parts_of(each)), space)

    def _own(self, holder: Entity, name: str, space: int) -> list[Slot]:
        bindings = (binding for binding in holder.scope.names.get(name, ()) if not binding.is_alias)
        return self._visible((Slot(holder.file, binding, holder.bound) for binding in bindings), space)

    def _visible(self, values: Iterable[Value], space: int) -> list[Slot]:
        hiding = HIDDEN if self._is_kotlin else HIDDEN | marks.RENAMED
        return [
            slot
            for slot in values
            if isinstance(slot, Slot) and slot.binding.space & space and not slot.binding.modifiers & hiding
            if slot.file is self._file or not slot.binding.modifiers & PRIVATE
        ]

    # Extensions

    def _extensions(self, type_: Value) -> Iterator[Group]:
        is_ours = isinstance(type_, Entity) and type_.file is not self._library.file
        for slots in self._in_scope(has_rival=not is_ours and self._is_imported_from_library()):
            if extensions := [self._applied(slot, type_) for slot in slots if self._extends(slot)]:
                yield Group(extensions, is_doubtful=type_ is None)

    def _extends(self, slot: Slot) -> bool:
        """An extension does, and so does a variable that holds a function with a receiver."""
        if extended_type(slot):
            return True
        if slot.binding.space != VALUE or self._site.role != ir.CALL:
            return False
        held = self._resolver.force(slot)
        return isinstance(held, Entity) and bool(held.scope.receiver)

    def _applied(self, extension: Slot, type_: Value) -> Slot:
        file, bound = extension.file, rebind(extension.bound, {RECEIVER: type_})
        if file is self._library.file:
            extended = self._resolver.evaluate(file, extended_type(extension))
            bound = self._types.as_elements(type_) if self._library.name_of(extended) == "Elements" else bound
        return Slot(file, extension.binding, bound)

    def _in_scope(self, *, has_rival: bool) -> Iterator[list[Slot]]:
        """An imported rival comes before the rest of the top level."""
        for level in self._levels():
            if isinstance(level, list):
                yield level
            else:
                owners = (
                    part for part in parts_of(self._types.type_of(level.value)) if isinstance(part, Entity)
                )
                yield [slot for owner in owners for slot in self._inherited(owner, self._name, self._space)]
        if not has_rival:
            yield from self._top_level()

    # The scopes around the site

    def _around(self) -> Iterator[Entity]:
        number = self._site.scope
        while number > 0:
            yield Entity(self._file, number)
            number = self._file.scopes[number].parent

    def _levels(self) -> Iterator[list[Slot] | Receiver]:
        """The locals and the receivers of each scope, from the site outward."""
        sees_instance = True
        for here in self._around():
            if here.scope.kind in (Kind.CLASS, Kind.INTERFACE):
                is_instance = sees_instance or traits(here) & OBJECT
                yield Receiver(self._evaluate(here.scope.result) if is_instance else here)
                yield from self._companions(here) if self._is_kotlin else ()
                sees_instance = sees_instance and not traits(here) & STATIC
                continue
            if self._name in here.scope.names:
                yield self._locals(here.scope)
            if self._sees_extensions and (receiver := self._receiver_of(here.scope)):
                yield receiver

    def _locals_first(self) -> Iterator[list[Slot] | Receiver]:
        """In Kotlin, a local hides even the members of a receiver that is nearer."""
        for here in self._around():
            if self._name in here.scope.names and here.scope.kind in (Kind.BLOCK, Kind.FUNCTION):
                yield self._locals(here.scope)
        yield from (level for level in self._levels() if isinstance(level, Receiver))

    def _companions(self, type_: Entity) -> Iterator[Receiver]:
        """Its own, and those of its superclasses."""
        inherited = [] if self._space == TYPE else self._resolver.ancestors(type_)[1:]
        classes = (each for each in inherited if isinstance(each, Entity) and each.scope.kind == Kind.CLASS)
        for holder in (type_, *classes):
            if marks.COMPANION in holder.scope.names:
                yield Receiver(self._types.singleton(holder))

    def _locals(self, scope: ir.Scope) -> list[Slot]:
        named = scope.names[self._name]
        bindings = [each for each in named if each.space & self._space and each.start <= self._index]
        if bindings and bindings[-1].is_implied and (expected := self._expected_of(scope)):
            bindings = bindings if expected.scope.parameters else []  # else this lambda has no `it`
        functions = [binding for binding in bindings if binding.space == METHOD]
        return [Slot(self._file, binding, self._bound) for binding in functions or bindings[-1:]]

    def _receiver_of(self, scope: ir.Scope) -> Receiver | None:
        if scope.receiver:
            value = self._evaluate(scope.receiver)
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

    def _expected_of(self, function: ir.Scope) -> Entity | None:
        """A lambda's type, unless the overloads that it may be passed to disagree on its receiver."""
        expected = parts_of(self._evaluate(function.expected))
        signatures = [calls.signature(self._resolver, part) for part in expected]
        receivers = {each and self._extended_by(each) for each in signatures}
        return signatures[0] if len(receivers) == 1 else None

    def _extended_by(self, function: Entity) -> Value:
        return self._resolver.evaluate(function.file, function.scope.receiver, function.bound)

    def _is_for_library(self, function: ir.Scope) -> bool:
        """Whether a library says what type a lambda has. Its receiver, if any, is then the library's."""
        expressions, deciding = self._file.expressions, [function.expected]
        step = expressions[function.expected]
        if isinstance(step, ir.Derived) and isinstance(call := expressions[step.of], ir.Call):
            deciding.append(call.callee)
        return any(isinstance(self._evaluate(index), Outside) for index in deciding)

    def _evaluate(self, index: int) -> Value:
        return self._resolver.evaluate(self._file, index, self._bound)

    # The file's imports and package

    def _top_level(self) -> Iterator[list[Slot]]:
        file, is_written = self._file, self._site.scope >= 0
        if file is not self._library.file and is_written:
            is_accessor = not self._is_kotlin and self._space == METHOD and property_names(self._name)
            yield self._visible(self.imported(), self._space | VALUE if is_accessor else self._space)
            own = self._own(Entity(file, 0), self._name, self._space)
            yield own if own and self._space == TYPE else own + self.in_own_package()
            yield [slot for base in self.wildcards() for slot in self._in_wildcard(base)]
        name = self._name if self._is_kotlin or not is_written else name_for_java(self._name)
        yield self._visible(self._library.declarations(name), self._top_level_space)

    @property
    def _top_level_space(self) -> int:
        return self._space if self._is_kotlin else self._space & TYPE

    def imported(self) -> list[Value]:
        bindings = self._file.scopes[0].names.get(self._name, ()) if self._site.scope >= 0 else ()
        found = (self._resolver.locate(self._file, each.value) for each in bindings if each.is_alias)
        return [part for value in found for part in parts_of(value)]

    def _is_imported_from_library(self) -> bool:
        imported = self.imported()
        return bool(imported) and not any(isinstance(each, Slot) for each in imported)

    def in_own_package(self) -> list[Slot]:
        slots = self._in_package(Package("java", self._file.facts.package))
        return [slot for slot in slots if slot.file is not self._file]

    def wildcards(self) -> Iterator[Value]:
        return (self._resolver.evaluate(self._file, base) for base in self._file.scopes[0].bases)

    def _in_wildcard(self, base: Value) -> list[Slot]:
        if not isinstance(base, Entity | Package):
            return []
        if isinstance(base, Entity) and self._is_kotlin:
            return self._statics(base).slots
        return [slot for group in self.on(base) for slot in group.slots]

    def _in_package(self, package: Package) -> list[Slot]:
        if not self._top_level_space:
            return []
        is_renamed = not self._is_kotlin and is_outlined(package.place)
        found = self._resolver.member(
            package, name_for_java(self._name) if is_renamed else self._name, ir.ANY
        )
        return self._visible(parts_of(found), self._top_level_space)
