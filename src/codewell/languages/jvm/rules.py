"""The rules of both languages. `scopes` lists what a name may mean, and `choice` picks among that."""

from functools import cached_property

from msgspec.structs import replace

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.ir import METHOD, TYPE, VALUE, Step
from codewell.graph.resolve import calls, overloads
from codewell.graph.resolve.rules import Evaluator, Rules
from codewell.graph.resolve.values import (
    Bound,
    Entity,
    Fit,
    Hole,
    Outside,
    Package,
    Slot,
    Value,
    both,
    parts_of,
)
from codewell.languages.jvm import marks
from codewell.languages.jvm.choice import Choice
from codewell.languages.jvm.declarations import arity, is_function
from codewell.languages.jvm.library import Library, is_outlined
from codewell.languages.jvm.packages import Packages
from codewell.languages.jvm.scopes import Scopes
from codewell.languages.jvm.subtyping import FOREIGN, LIKE, Subtyping, is_foreign

_LONG_CHAIN = 16  # of calls, which would else be too deep to follow from its end


class JvmRules(Rules):
    locates = (ir.Name, ir.Member, ir.Call)
    constructor = marks.CONSTRUCTOR
    overloads = overloads_are_distinct = sees_members = True
    imports_name_projects = False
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
        found = self.packages.declarations(place, name)
        if not found and is_outlined(place):
            found = self.library.declarations(name)
        if not name[:1].isupper():
            return both(found) or _inner_package(package, name)
        is_class = any(slot.binding.space == TYPE for slot in found)
        file_classes = [] if is_class else self.packages.file_classes(place, name)
        return both([*file_classes, *found]) or Outside(name, (), place, name)

    # Names

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        site = file.expressions[index]
        if isinstance(site, ir.Call):
            return self._result(file, site, bound)
        scopes = Scopes(self.types, file, index, bound)
        choice = Choice(self.types, self.packages, file, index, bound)
        if isinstance(site, ir.Member):
            self._follow_chain(file, site, bound)
            return self._member(site, self.resolver.evaluate(file, site.of, bound), scopes, choice)
        assert isinstance(site, ir.Name)
        if site.name == marks.THIS:
            return scopes.this()
        if (found := choice.first(scopes.bare())) or choice.is_in_doubt:
            return found
        return self._undeclared(site, file, scopes, choice) or choice.misfit()

    def _undeclared(self, site: ir.Name, file: File, scopes: Scopes, choice: Choice) -> Value:
        """What a bare name is, if it is none of the repository's declarations."""
        if file is self.library.file:
            return Outside(site.name)
        if imported := scopes.imported():
            if isinstance(imported[0], Package):  # a library's function, which may overload one of ours
                return None if scopes.in_own_package() else FOREIGN
            return None if isinstance(imported[0], Slot) else both(imported)
        if any(group.slots for group in choice.passed):
            return None
        if site.name[:1].isupper() and site.space & TYPE:
            packages = [Package("java", file.facts.package), *scopes.wildcards()]
            return self._file_class(site.name, packages) or (
                Outside(site.name) if _is_type(site) else FOREIGN
            )
        if site.space == TYPE or (not site.space & METHOD and self.packages.may_be_root(site.name, file)):
            return Package("java", site.name, repo=file.repo)
        return None if any(group.is_doubtful for group in choice.passed) else FOREIGN

    def _file_class(self, name: str, packages: list[Value]) -> Value:
        found = (self.resolver.member(each, name, ir.ANY) for each in packages if isinstance(each, Package))
        return next(filter(None, map(_file_classes, found)), None)

    def _member(self, site: ir.Member, receiver: Value, scopes: Scopes, choice: Choice) -> Value:
        is_import = site.role == ir.IMPORT and site.space == ir.ANY  # which brings all that has the name
        if is_import and (slots := [slot for group in scopes.on(receiver) for slot in group.slots]):
            return both(choice.without_twins(slots))
        if (found := choice.first(scopes.on(receiver))) or choice.is_in_doubt:
            return found
        if misfit := choice.misfit():
            return misfit
        if isinstance(receiver, Package):
            return self._rest_of_package(receiver, site.name, is_import=is_import)
        if isinstance(receiver, Outside) and not is_foreign(receiver) and _is_type(site):
            return receiver.member(site.name)
        if not is_function(receiver) and not any(group.is_open for group in choice.passed):
            return None
        return (
            replace(receiver.member(site.name), name=FOREIGN.name)
            if isinstance(receiver, Outside)
            else FOREIGN
        )

    def _rest_of_package(self, package: Package, name: str, *, is_import: bool) -> Value:
        found = self.resolver.member(package, name, ir.ANY)
        if classes := _file_classes(found):
            return classes
        if is_import and self.packages.has_folder(package.place):
            return None  # it looks like ours, and is not there
        return _inner_package(package, name) if isinstance(parts_of(found)[0], Slot) else found

    def _follow_chain(self, file: File, site: ir.Member, bound: Bound) -> None:
        links, link = [], file.expressions[site.of]
        while isinstance(link, ir.Call) and isinstance(callee := file.expressions[link.callee], ir.Member):
            links.append(callee.of)
            link = file.expressions[callee.of]
        for index in reversed(links[_LONG_CHAIN::_LONG_CHAIN]):
            self.resolver.evaluate(file, index, bound)

    # Calls

    def fit(self, formal: Value, actual: Value) -> Fit:
        return self.types.fit(formal, actual)

    def _result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        found = self.resolver.locate(file, call.callee, bound)
        if file.language.name == "java" and isinstance(found, Slot) and found.binding.space == VALUE:
            return self.resolver.force(found)  # the getter of Kotlin's property
        given = calls.result(self.resolver, self.resolver.force(found), file, call, bound)
        if isinstance(given, Entity) and self.library.name_of(given) == LIKE and isinstance(found, Slot):
            kind = self.library.name_of(dict(found.bound)[LIKE])
            return self.library.instance(kind, dict(given.bound).get("E"))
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
        own, inherited = (Slot(each.file, each.file.declarations[each.number][1]) for each in (member, base))
        if inherited.binding.modifiers & (marks.PRIVATE | marks.STATIC) or arity(own) != arity(inherited):
            return False
        pairs = zip(self._parameters(own), self._parameters(inherited), strict=False)
        return all(one == other or None in (one, other) or isinstance(other, Hole) for one, other in pairs)

    def _parameters(self, slot: Slot) -> list[Value]:
        """Erased, and with no difference between a number and its box."""
        function = self.resolver.force(slot) if slot.binding.space == METHOD else None
        listed = overloads.erased_parameters(self.resolver, function) if isinstance(function, Entity) else ()
        names = (self.library.name_of(each).removeprefix("Boxed") for each in listed)
        return [Outside(name) if name else each for name, each in zip(names, listed, strict=True)]

    def other_names(self, symbol: Symbol) -> set[str]:
        """Those that the compiler or an annotation gives it."""
        renamings = symbol.file.renamings.get(symbol.definition.name, ())
        names = {each.name for each in renamings if each.binding.definition == symbol.number}
        return {name.removeprefix(marks.FOR_JAVA) for name in names - {self.constructor}}


def _inner_package(package: Package, name: str) -> Package:
    return replace(package, place=f"{package.place}.{name}".lstrip("."))


def _file_classes(found: Value) -> Value:
    return both(part for part in parts_of(found) if isinstance(part, Entity))


def _is_type(site: ir.Name | ir.Member) -> bool:
    """By the habit that types are capitalised, and constants are all in capitals."""
    is_constant = site.name.isupper() and site.space != TYPE and site.role == ir.READ
    return bool(site.space & TYPE) and site.name[:1].isupper() and not is_constant
