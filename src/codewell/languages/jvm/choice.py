"""Which of the declarations in scope a site means, by its receiver and its arguments."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind
from codewell.graph.resolve import calls, overloads
from codewell.graph.resolve.values import RECEIVER, Bound, Either, Entity, Fit, Slot, Value, either, parts_of
from codewell.languages.jvm import marks
from codewell.languages.jvm.declarations import arity, extended_type, function_of, is_function
from codewell.languages.jvm.packages import Packages, nearest_twins
from codewell.languages.jvm.scopes import Group
from codewell.languages.jvm.subtyping import Subtyping


class _Fitting(NamedTuple):
    slots: list[Slot]
    is_sure: bool = True  # else the types of the arguments may rule them out


class Choice:
    def __init__(self, types: Subtyping, packages: Packages, file: File, index: int, bound: Bound) -> None:
        site = file.expressions[index]
        assert isinstance(site, ir.Name | ir.Member)
        self._resolver, self._types, self._packages = types.resolver, types, packages
        self._file, self._site, self._bound = file, site, bound
        self._call = file.calls.get(index) if site.role in (ir.CALL, ir.SILENT) else None
        self._is_kotlin = file.language.name == "kotlin"
        self.passed: list[Group] = []
        self.is_in_doubt = False  # something fits, but a namesake may be meant

    def first(self, groups: Iterable[Group]) -> Value:
        """What fits in the first group; with what fits in later ones, until something surely does."""
        found: dict[ir.Binding, Slot] = {}
        for group in groups:
            self.passed.append(group)
            if not group.slots:
                continue
            slots, is_sure = self._called(group.slots, self._call) if self._call else self._named(group.slots)
            if slots and group.is_doubtful and self._may_be_hidden(slots):
                if found:
                    continue
                self.is_in_doubt = True
                return None
            found = {slot.binding: slot for slot in slots} | found
            if found and (is_sure or not self._is_kotlin or self._site.role == ir.SILENT):
                break
        return self._one_of(self.without_twins(list(found.values())))

    def _one_of(self, slots: list[Slot]) -> Value:
        """Among several, the only one with a definition would pass for sure."""
        defined = [slot for slot in slots if slot.binding.definition >= 0]
        self.is_in_doubt = len(defined) == 1 < len(slots) and self._site.role != ir.SILENT
        if self.is_in_doubt or not slots:
            return None
        return Either(tuple(slots)) if len(slots) > 1 else slots[0]  # `either` gives up on many overloads

    def misfit(self) -> Value:
        """A call that fits nothing is wrong, or else we are. It still means what has its name."""
        if self._call is None or self._site.role != ir.CALL:
            return None
        for group in self.passed:
            is_class = self._site.name[:1].isupper() and all(s.binding.space == TYPE for s in group.slots)
            if (group.is_open or group.is_doubtful) and not is_class:
                break
            slots = [slot for slot in group.slots if slot.binding.space != VALUE and self._receiver_fit(slot)]
            if slots:
                return either(calls.fitting(self._resolver, slots, self._file, self._call, self._bound))
        return None

    def _is_standard(self, slot: Slot) -> bool:
        return slot.file is self._types.library.file

    def _may_be_hidden(self, slots: list[Slot]) -> bool:
        """Whether a receiver of unknown type could have a member of this name."""
        name, own = self._site.name, [slot.binding for slot in slots]
        may_be_a_librarys = isinstance(self._site, ir.Member) or name in self._types.library.words
        if may_be_a_librarys and not self._is_standard(slots[0]):
            return True
        return any(binding not in own for binding in self._packages.members_named(name))

    def _named(self, slots: list[Slot]) -> _Fitting:
        """For a site that is not called."""
        slots = [slot for slot in slots if self._receiver_fit(slot)]
        for space in (METHOD, VALUE, TYPE) if self._site.space & METHOD else (VALUE, METHOD, TYPE):
            same = [slot for slot in slots if slot.binding.space == space]
            if len(same) == 1:
                return _Fitting(same)
            if same and space == METHOD:
                return _Fitting(overloads.without_overridden(self._resolver, same))
            if same and not extended_type(same[0]) and same[0].bound:
                return _Fitting(same[:1])  # a member of both types of a smart cast
            if same:
                best = max(map(self._receiver_fit, same))
                return _Fitting([slot for slot in same if self._receiver_fit(slot) == best])
        return _Fitting([])

    def _receiver_fit(self, slot: Slot) -> Fit:
        given = dict(slot.bound)
        if not extended_type(slot) or RECEIVER not in given:
            return Fit.EXACT
        extended = self._resolver.evaluate(slot.file, extended_type(slot), slot.bound)
        return self._types.fit(extended, given[RECEIVER])

    def _called(self, slots: list[Slot], call: ir.Call) -> _Fitting:
        """The functions and classes that the call fits best; else the values that it may invoke."""
        classes = self.without_twins([slot for slot in slots if slot.binding.space == TYPE])
        are_all = all(slot.binding.space == TYPE for slot in slots)
        if classes and (call.constructs or (are_all and not self._has_signature(classes[0]))):
            return _Fitting(classes)
        meant: dict[Value, Slot] = {
            self._with_defaults(slot, call): slot for slot in self._functions(slots, call)
        }
        for type_ in classes:
            meant |= dict.fromkeys(self._visible_constructors(type_), type_)
        if matches := self._best(list(meant), call):
            return _Fitting([meant[match.overload] for match in matches], any(m.is_sure for m in matches))
        values = [slot for slot in slots if slot.binding.space != METHOD]
        return self._invoked(values, call) if self._is_kotlin else self._accessed(values, call)

    def _best(self, candidates: list[Value], call: ir.Call) -> list[overloads.Match]:
        return overloads.best(self._resolver, candidates, self._file, call, self._bound)

    def _functions(self, slots: list[Slot], call: ir.Call) -> Iterator[Slot]:
        functions = [slot for slot in slots if slot.binding.space == METHOD]
        if any(slot.binding.modifiers & marks.EXPECT for slot in functions):
            functions = self.without_twins(functions)
        # The library's signatures are too loose to show what overrides them.
        overridden = {arity(slot) for slot in functions if not self._is_standard(slot)}
        for slot in functions:
            function, given = function_of(slot), len(call.type_arguments) if self._is_kotlin else 0
            takes_types = not given or (function and len(function.type_parameters) == given)
            if takes_types and not (self._is_standard(slot) and arity(slot) in overridden):
                yield slot

    def _with_defaults(self, slot: Slot, call: ir.Call) -> Slot:
        """The defaults of an `actual` function are written on its `expect`."""
        if arity(slot) <= len(call.arguments):
            return slot
        expected = self._packages.expected(slot)
        parameters = self._identity(slot)[2:] if expected else ()
        return next((each for each in expected if self._identity(each)[2:] == parameters), slot)

    def _has_signature(self, type_: Slot) -> bool:
        """An interface, an alias or a class of the outline has none that a call could fail to fit."""
        if self._is_standard(type_):
            return False
        return bool(self._constructors(type_) or self._invoke_operators(self._type_of(type_)))

    def _constructors(self, type_: Slot) -> list[Slot]:
        built = self._resolver.force(type_)
        if not isinstance(built, Entity) or built.scope.kind != Kind.CLASS:
            return []
        return [Slot(built.file, binding) for binding in built.scope.names.get(marks.CONSTRUCTOR, ())]

    def _visible_constructors(self, type_: Slot) -> list[Slot]:
        user = self._file.symbol_at(self._file.line_at(self._site.at))
        is_inside = Symbol(type_.file, type_.binding.definition).holds(user)
        return [
            each
            for each in self._constructors(type_)
            if is_inside or not each.binding.modifiers & marks.PRIVATE
        ]

    def _accessed(self, properties: list[Slot], call: ir.Call) -> _Fitting:
        """Java calls a property's getter or setter."""
        count = len(call.arguments) - self._site.name.startswith("set")
        return _Fitting([slot for slot in properties if count == bool(extended_type(slot))][:1])

    def _invoked(self, values: list[Slot], call: ir.Call) -> _Fitting:
        """Invoking a variable is a use of it; invoking an object is a call of its operator."""
        for slot in values:
            type_ = self._type_of(slot)
            matches = self._best([*self._invoke_operators(type_), *self._ways_to_call(type_)], call)
            if slot.binding.space != TYPE and (matches or type_ is None):
                return _Fitting([slot], any(match.is_sure for match in matches))
            if operators := [match.overload for match in matches if isinstance(match.overload, Slot)]:
                return _Fitting(operators)
        return _Fitting([])

    def _type_of(self, slot: Slot) -> Value:
        return self._types.type_of(self._resolver.force(slot))

    def _invoke_operators(self, type_: Value) -> list[Value]:
        found = parts_of(self._resolver.member(type_, marks.INVOKE, METHOD))
        return [each for each in found if isinstance(each, Slot)]

    def _ways_to_call(self, type_: Value) -> Iterator[Entity]:
        """A function type's receiver may be its first argument, or be implied."""
        for function in self._types.ancestors(type_):
            if isinstance(function, Entity) and is_function(function):
                bound = tuple(pair for pair in function.bound if pair[0] != RECEIVER)
                yield Entity(function.file, function.number, bound)
                if function.scope.receiver:
                    receiver = self._resolver.evaluate(function.file, function.scope.receiver, bound)
                    yield Entity(function.file, function.number, (*bound, (RECEIVER, receiver)))

    def without_twins(self, slots: list[Slot]) -> list[Slot]:
        """Another module or platform may have a declaration of the same full name and signature."""
        if len({slot.file for slot in slots}) < 2:
            return slots
        twins: dict[tuple[object, ...], list[Slot]] = {}
        for slot in slots:
            twins.setdefault(self._identity(slot), []).append(slot)
        return [slot for same in twins.values() for slot in nearest_twins(same, self._file)]

    def _identity(self, slot: Slot) -> tuple[object, ...]:
        if slot.binding.definition < 0:
            return (slot,)
        name = slot.file.facts.package, slot.file.definitions[slot.binding.definition].qualified
        function = self._resolver.force(slot) if slot.binding.space == METHOD else None
        listed = overloads.erased_parameters(self._resolver, function) if isinstance(function, Entity) else ()
        return (name, slot.binding.space, *(self._types.name_of(each) or each for each in listed))
