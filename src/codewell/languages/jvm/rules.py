"""Chooses among the declarations that a name may mean, as the compilers of Java and Kotlin do."""

from collections.abc import Iterable
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind, Step
from codewell.graph.resolve import calls, overloads
from codewell.graph.resolve.rules import Evaluator, Rules
from codewell.graph.resolve.values import (
    RECEIVER,
    Bound,
    Entity,
    Fit,
    Hole,
    Outside,
    Package,
    Slot,
    Value,
    both,
    either,
    parts_of,
)
from codewell.languages.jvm import marks
from codewell.languages.jvm.library import Library
from codewell.languages.jvm.packages import Packages, nearest_twins
from codewell.languages.jvm.scopes import Group, Scopes, arity, extended_type, function_of
from codewell.languages.jvm.subtyping import FOREIGN, LIKE, Subtyping, is_function

_OUTLINED = ("java.lang", "java.util", "java.io", "java.math", "kotlin", "kotlinx.coroutines.flow")
_LONG_CHAIN = 16  # of calls, which would else be too deep to follow from its end

Chosen = tuple[list[Slot], bool]  # and whether they surely fit


class JvmRules(Rules):
    locates = (ir.Name, ir.Member, ir.Call)
    constructor = marks.CONSTRUCTOR
    overloads = overloads_are_distinct = True
    imports_name_projects = False
    empty_bases = ("object",)
    has_primitives = True

    def __init__(self, resolver: Evaluator) -> None:
        super().__init__(resolver)
        self.packages = Packages(self.files)

    @cached_property
    def library(self) -> Library:
        keeper = self.resolver.common_rules("java")
        assert isinstance(keeper, JvmRules)
        return Library(self.files) if keeper is self else keeper.library

    @cached_property
    def types(self) -> Subtyping:
        return Subtyping(self.resolver, self.library, has_primitives=self.has_primitives)

    # Packages

    def module(self, file: File, site: ir.Import) -> Value:
        return Package("java", "")

    def package_member(self, package: Package, name: str, space: int) -> Value:
        place = package.place
        found: list[Value] = [*self.packages.declarations(place, name)]
        if not found and place.startswith(_OUTLINED):
            found += self.library.declarations(name)
        if not found and name[:1].isupper():
            return both(self.packages.file_classes(place, name)) or Outside(name, (), place, name)
        return both(found) or Package("java", f"{place}.{name}".lstrip("."))

    # Names

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        site = file.expressions[index]
        if isinstance(site, ir.Call):
            return self._result(file, site, bound)
        scopes = Scopes(self.resolver, self.types, self.library, file, index, bound)
        if isinstance(site, ir.Member):
            return self._member(scopes, site, file, index, bound)
        assert isinstance(site, ir.Name)
        if site.name == marks.THIS:
            return scopes.this()
        found, passed = self._first(scopes.bare(), site, file, index, bound)
        return found if passed is None else self._undeclared(scopes, site, file, passed) or found

    def _undeclared(self, scopes: Scopes, site: ir.Name, file: File, passed: list[Group]) -> Value:
        if file is self.library.file:
            return Outside(site.name)
        if imports := scopes.imports():
            if any(isinstance(part, Slot) for part in parts_of(imports[0])):
                return None
            return FOREIGN if isinstance(imports[0], Package) else imports[0]
        if any(group.slots for group in passed):
            return None
        if site.name[:1].isupper() and site.space & TYPE:
            return self._file_class(site.name, file) or (Outside(site.name) if _is_type(site) else FOREIGN)
        if site.space == TYPE or (not site.space & METHOD and self.packages.may_be_root(site.name, file)):
            return Package("java", site.name, repo=file.repo)
        return None if any(group.is_doubtful for group in passed) else FOREIGN

    def _file_class(self, name: str, file: File) -> Value:
        places = [
            Package("java", file.facts.package),
            *(self.resolver.evaluate(file, base) for base in file.scopes[0].bases),
        ]
        found = (self.resolver.member(place, name, ir.ANY) for place in places if isinstance(place, Package))
        return next((each for each in found if isinstance(parts_of(each)[0], Entity)), None)

    def _member(self, scopes: Scopes, site: ir.Member, file: File, index: int, bound: Bound) -> Value:
        self._follow_chain(file, site, bound)
        receiver = self.resolver.evaluate(file, site.of, bound)
        is_import = site.role == ir.IMPORT and site.space == ir.ANY  # which brings all that has the name
        if is_import and (slots := [slot for group in scopes.on(receiver) for slot in group.slots]):
            return both(self._without_twins(slots, file))
        found, passed = self._first(scopes.on(receiver), site, file, index, bound)
        if found or passed is None:
            return found
        if isinstance(receiver, Package):
            rest = self.resolver.member(receiver, site.name, ir.ANY)
            if isinstance(parts_of(rest)[0], Slot):  # a namesake of a subpackage
                return Package("java", f"{receiver.place}.{site.name}".lstrip("."), repo=receiver.repo)
            is_lost = is_import and self.packages.has_folder(receiver.place)
            return None if is_lost and not isinstance(parts_of(rest)[0], Entity) else rest
        if isinstance(receiver, Outside) and receiver != FOREIGN and _is_type(site):
            return receiver.member(site.name)
        is_library = receiver != FOREIGN and (is_function(receiver) or any(group.is_open for group in passed))
        return FOREIGN if is_library else None

    def _follow_chain(self, file: File, site: ir.Member, bound: Bound) -> None:
        links, link = [], file.expressions[site.of]
        while isinstance(link, ir.Call) and isinstance(callee := file.expressions[link.callee], ir.Member):
            links.append(callee.of)
            link = file.expressions[callee.of]
        for index in reversed(links[_LONG_CHAIN::_LONG_CHAIN]):
            self.resolver.evaluate(file, index, bound)

    def _first(
        self, groups: Iterable[Group], site: ir.Name | ir.Member, file: File, index: int, bound: Bound
    ) -> tuple[Value, list[Group] | None]:
        """What the first group that fits gives. If none does: the likeliest misfit, and the groups."""
        call = file.calls.get(index) if site.role in (ir.CALL, ir.SILENT) else None
        passed, found = list[Group](), list[Slot]()
        for group in groups:
            passed.append(group)
            if not group.slots or (found and group.slots[0].file is self.library.file):
                continue
            slots, is_sure = (
                self._callable(group.slots, file, call, bound)
                if call
                else self._named(group.slots, file, site)
            )
            if slots and group.is_doubtful and self._may_be_hidden(slots, site.name):
                if found:
                    continue
                return None, None
            found += slots
            if found and (is_sure or self.has_primitives or site.role == ir.SILENT):
                break
        if found:
            return either(
                self._without_twins(
                    list({slot.binding: slot for slot in reversed(found)}.values())[::-1], file
                )
            ), None
        return self._misfit(
            passed, site, file, call, bound
        ) if call and site.role == ir.CALL else None, passed

    def _misfit(
        self, groups: list[Group], site: ir.Name | ir.Member, file: File, call: ir.Call, bound: Bound
    ) -> Value:
        """A call that fits nothing is wrong, or else we are. It still means what has its name."""
        for group in groups:
            is_type = all(slot.binding.space == TYPE for slot in group.slots)
            if (group.is_open or group.is_doubtful) and not (is_type and site.name[:1].isupper()):
                break
            if slots := [
                slot for slot in group.slots if slot.binding.space != VALUE and self._takes_receiver(slot)
            ]:
                return either(calls.fitting(self.resolver, slots, file, call, bound))
        return None

    def _may_be_hidden(self, slots: list[Slot], name: str) -> bool:
        """Whether a receiver of unknown type could have a member of this name."""
        own = [slot.binding for slot in slots]
        is_standard = name in self.library.words and slots[0].file is not self.library.file
        return is_standard or any(binding not in own for binding in self.packages.members_named(name))

    def _named(self, slots: list[Slot], file: File, site: ir.Name | ir.Member) -> Chosen:
        slots = [slot for slot in slots if self._takes_receiver(slot)]
        spaces = (METHOD, VALUE, TYPE) if site.space & METHOD else (VALUE, METHOD, TYPE)
        same = next(
            filter(None, ([slot for slot in slots if slot.binding.space == space] for space in spaces)), []
        )
        if len(same) > 1 and same[0].binding.space == METHOD:
            return overloads.without_overridden(self.resolver, same), True
        if len(same) > 1 and extended_type(same[0]):
            best = max(map(self._receiver_fit, same))
            return [slot for slot in same if self._receiver_fit(slot) == best], True
        is_member = (
            same and same[0].binding not in same[0].file.scopes[0].names.get(site.name, ()) and same[0].bound
        )
        return same[:1] if is_member else same, True

    def _receiver_fit(self, slot: Slot) -> Fit:
        given = dict(slot.bound)
        if not extended_type(slot) or RECEIVER not in given:
            return Fit.EXACT
        return self.types.fit(
            self.resolver.evaluate(slot.file, extended_type(slot), slot.bound), given[RECEIVER]
        )

    def _takes_receiver(self, slot: Slot) -> bool:
        return self._receiver_fit(slot) != Fit.NO

    def _callable(self, slots: list[Slot], file: File, call: ir.Call, bound: Bound) -> Chosen:
        """The functions and classes that the call fits best; else what can be invoked."""
        meant: dict[Value, Slot] = {}
        for slot in slots:
            if slot.binding.space == METHOD:
                function, count = function_of(slot), len(call.type_arguments)
                if self.has_primitives or not count or (function and len(function.type_parameters) == count):
                    meant[slot] = slot
            elif slot.binding.space == TYPE:
                constructors = self._constructors(slot)
                is_only_type = all(other.binding.space == TYPE for other in slots)
                if call.constructs or (not constructors and is_only_type and not self._is_invoked(slot)):
                    return [other for other in slots if other.binding.space == TYPE], True
                is_inside = _is_inside(slot, file, call)
                visible = (
                    each for each in constructors if is_inside or not each.binding.modifiers & marks.PRIVATE
                )
                meant |= dict.fromkeys(visible, slot)
        if matches := overloads.best(self.resolver, list(meant), file, call, bound):
            return [meant[match.overload] for match in matches], any(match.is_sure for match in matches)
        return self.invoked([slot for slot in slots if slot.binding.space != METHOD], file, call, bound)

    def _constructors(self, type_: Slot) -> list[Slot]:
        built = self.resolver.force(type_)
        if not isinstance(built, Entity) or built.scope.kind != Kind.CLASS:
            return []
        return [Slot(built.file, binding) for binding in built.scope.names.get(self.constructor, ())]

    def _is_invoked(self, type_: Slot) -> bool:
        singleton = self.types.type_of(self.resolver.force(type_))
        return isinstance(parts_of(self.resolver.member(singleton, self.call_operator, METHOD))[0], Slot)

    def invoked(self, slots: list[Slot], file: File, call: ir.Call, bound: Bound) -> Chosen:
        """Which of these variables and classes a call means, when it fits no function."""
        raise NotImplementedError

    def _without_twins(self, slots: list[Slot], user: File) -> list[Slot]:
        if len({slot.file for slot in slots}) < 2:
            return slots
        twins: dict[object, list[Slot]] = {}
        for slot in slots:
            function = self.resolver.force(slot) if slot.binding.space == METHOD else None
            parameters = (
                overloads.erased_parameters(self.resolver, function) if isinstance(function, Entity) else ()
            )
            extended = self.resolver.evaluate(slot.file, extended_type(slot)) if not function else None
            name = (
                slot.file.definitions[slot.binding.definition].qualified
                if slot.binding.definition >= 0
                else slot
            )
            twins.setdefault(
                (slot.file.facts.package, name, slot.binding.space, extended, *parameters), []
            ).append(slot)
        return [slot for same in twins.values() for slot in nearest_twins(same, user)]

    # Calls

    def fit(self, formal: Value, actual: Value) -> Fit:
        return self.types.fit(formal, actual)

    def _result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        found = self.resolver.locate(file, call.callee, bound)
        if self.has_primitives and isinstance(found, Slot) and found.binding.space == VALUE:
            return self.resolver.force(found)  # the getter of Kotlin's property
        given = calls.result(self.resolver, self.resolver.force(found), file, call, bound)
        if isinstance(given, Entity) and self.library.name_of(given) == LIKE and isinstance(found, Slot):
            return self.library.instance(
                self.library.name_of(dict(found.bound)[LIKE]), dict(given.bound).get("E")
            )
        return given

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        return callee if callee.name[:1].isupper() else None

    def constructors_called(self, file: File, call: ir.Call) -> list[Value] | None:
        built = self.resolver.evaluate(file, call.callee)
        found = parts_of(self.resolver.member(built, self.constructor, METHOD))
        return [match.overload for match in overloads.best(self.resolver, found, file, call, ())] or None

    def derived(self, file: File, value: Entity, step: Step) -> Value:
        if element := self.types.element_of(value):
            return element
        iterator = self.resolver.force(self.resolver.member(value, "iterator", METHOD))
        if step != Step.ELEMENT or not is_function(iterator):
            return None
        return self.types.element_of(calls.result(self.resolver, iterator, file, calls.NO_ARGUMENTS, ()))

    # Symbols

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        slots = [Slot(each.file, each.file.declarations[each.number][1]) for each in (member, base)]
        if slots[1].binding.modifiers & (marks.PRIVATE | marks.STATIC):
            return False
        functions = [
            self.resolver.force(slot) for slot in slots if function_of(slot) and slot.binding.space == METHOD
        ]
        listed = [
            overloads.erased_parameters(self.resolver, each) for each in functions if isinstance(each, Entity)
        ]
        if len(listed) < 2:
            return not listed or arity(slots[0]) <= 0 >= arity(slots[1])
        if len(listed[0]) != len(listed[1]):
            return False
        pairs = ((self._boxed(own), self._boxed(other)) for own, other in zip(*listed, strict=True))
        return all(own == other or None in (own, other) or isinstance(other, Hole) for own, other in pairs)

    def _boxed(self, type_: Value) -> Value:
        return Outside(name.removeprefix("Boxed")) if (name := self.library.name_of(type_)) else type_

    def other_names(self, symbol: Symbol) -> set[str]:
        """Those that the compiler or an annotation gives it."""
        renamings = symbol.file.renamings.get(symbol.definition.name, ())
        names = {each.name for each in renamings if each.binding.definition == symbol.number}
        return {name.removeprefix(marks.FOR_JAVA) for name in names - {self.constructor}}


def _is_inside(type_: Slot, file: File, call: ir.Call) -> bool:
    site = file.expressions[call.callee]
    user = file.symbol_at(file.line_at(site.at)) if isinstance(site, ir.Site) else Symbol(file, -1)
    return Symbol(type_.file, type_.binding.definition).holds(user)


def _is_type(site: ir.Name | ir.Member) -> bool:
    """By the habit that types are capitalised, and constants are in capitals."""
    is_capitalised = site.name[:1].isupper() and (
        site.space == TYPE or site.role != ir.READ or not site.name.isupper()
    )
    return bool(site.space & TYPE) and is_capitalised
