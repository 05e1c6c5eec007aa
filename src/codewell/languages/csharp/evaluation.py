"""The types of C#'s expressions, and the declarations that its names and calls mean."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeAlias

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import METHOD, TYPE, Kind, Step
from codewell.graph.resolve import generics
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    OPAQUE,
    Bound,
    Either,
    Entity,
    Fit,
    Outside,
    Package,
    Slot,
    Value,
    either,
)
from codewell.languages.csharp import foreign, library, marks
from codewell.languages.csharp.conversions import Conversions, is_tuple, unwrapped
from codewell.languages.csharp.declarations import is_extension_property, parts_of_type, slot_of, types_around
from codewell.languages.csharp.lookup import ROOT, Lookup
from codewell.languages.csharp.members import Members, Tiers, Use, use_at
from codewell.languages.csharp.overloads import Arguments, Match, lambda_key

Callee: TypeAlias = "list[Match] | Value"

_CHAIN_STRIDE = 8  # links of a chain of calls that are evaluated at a time


class Evaluation:
    def __init__(self, resolver: Evaluator, types: Conversions, members: Members, lookup: Lookup) -> None:
        self._resolver, self._types, self._members, self._lookup = resolver, types, members, lookup

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        match expression := file.expressions[index]:
            case ir.Name() if bound:
                return _under(self._resolver.locate(file, index), file, bound)
            case ir.Name() | ir.Member() if expression.space & ir.ANY == METHOD:
                found = self._callee(file, index, bound)
                return either(match.slot for match in found) if isinstance(found, list) else found
            case ir.Name():
                return _named(self._lookup.name(use_at(file, index), index))
            case ir.Member():
                return self._member(file, expression, use_at(file, index), bound)
            case ir.Call():
                return self._call(file, expression, bound)
            case ir.Instance(generic, arguments):
                return self._instance(file, generic, arguments, bound)
            case ir.Builtin(name, arguments):
                return Outside(name, self._types_of(file, arguments, bound))
            case ir.Union(parts):
                return self._types.common(self._types_of(file, parts, bound))
            case ir.Receiver(scope):
                return parts_of_type(self._resolver, Entity(file, scope, is_instance=True))[0]
            case ir.Derived():
                return self._derived(file, expression, bound)
        return None

    def type_of(self, file: File, index: int, bound: Bound) -> Value:
        return self._as_type(self._resolver.evaluate(file, index, bound))

    def _types_of(self, file: File, indexes: Iterable[int], bound: Bound) -> tuple[Value, ...]:
        return tuple([self.type_of(file, index, bound) for index in indexes])

    def _as_type(self, value: Value) -> Value:
        """What a property holds, if the value is a library's or an extension's."""
        if isinstance(value, Package):
            *owners, name = value.place.split(".")
            return library.static_member_type(owners[-1], name) if owners else None
        if isinstance(value, Outside) and value.name.startswith("."):
            return foreign.property_type(self._types, value.argument(0), value.name[1:])
        if isinstance(value, Entity) and is_extension_property(value):
            return self.type_of(value.file, value.scope.result, value.bound)
        return value

    # Types

    def _instance(self, file: File, generic: int, written: tuple[int, ...], bound: Bound) -> Value:
        head, arguments = self._resolver.evaluate(file, generic, bound), self._types_of(file, written, bound)
        if isinstance(head, Package):
            name = head.place.rpartition(".")[2]
            return None if name == "dynamic" else Outside(library.KEYWORDS.get(name, name), arguments)
        if head == Outside(marks.NULLABLE) and written:
            # On a class or an unconstrained variable, `?` is only a note for the compiler.
            is_value = self._types.is_value_type(self.type_of(file, written[0], ()))
            return Outside(marks.NULLABLE, (unwrapped(arguments[0]),)) if is_value else arguments[0]
        if isinstance(head, Entity) and head.scope.kind == Kind.FUNCTION and not head.is_instance:
            return Entity(
                head.file, head.number, generics.applied(self._resolver, head, arguments), is_instance=True
            )
        if isinstance(head, Outside):
            return None if head.name.startswith(".") else head
        return generics.instance(self._resolver, head, arguments, file, bound)

    # Members

    def _member(self, file: File, site: ir.Member, use: Use, bound: Bound) -> Value:
        owner = self._resolver.evaluate(file, site.of, bound)
        if isinstance(owner, Package):
            return _named(self._lookup.in_package(owner, use))
        owner = self._as_type(owner)
        if site.name == marks.UNNAMED_TYPE:
            built = unwrapped(owner)
            return slot_of(built) if isinstance(built, Entity) else built
        if isinstance(owner, Either):
            return either(_named(self._members.of(part, use)) for part in owner.parts)
        if tiers := self._members.of(owner, use):
            return _named(tiers)
        if owner is None or use.space & ir.ANY == TYPE:
            return owner if isinstance(owner, Outside) else None
        receiver = Arguments(self._types, self.type_of, file, ir.Call(ir.UNKNOWN, (site.of,)), bound)
        if matches := [each for each in _nearest(receiver, self._lookup.extensions(use)) if each.is_sure]:
            return either(Slot(each.slot.file, each.slot.binding, each.function.bound) for each in matches)
        return Outside(f".{site.name}", (owner,)) if self._types.library_types(owner) else None

    # Calls

    def _callee(self, file: File, index: int, bound: Bound) -> Callee:
        """The methods that a called name may mean, or else a delegate or a library's method."""
        return self._resolver.remembered(
            ("C# callee", file, index, bound), self._find_callee, file, index, bound
        )

    def _find_callee(self, file: File, index: int, bound: Bound) -> Callee:
        site, use, call = file.expressions[index], use_at(file, index), file.calls.get(index)
        if call is None:
            return None
        if isinstance(site, ir.Member):
            return self._method(site, use, call, bound)
        tiers = self._lookup.name(use, index)
        if isinstance(tiers, Package):
            around = (each for each in types_around(file, use.scope) if self._types.library_types(each))
            return Outside(f".{use.name}", (next(around, OPAQUE),))
        if tiers[0][0].binding.space != METHOD:
            return _under(_named(tiers), file, bound)
        matches = _nearest(Arguments(self._types, self.type_of, file, call, bound), tiers)
        if matches:
            return None if _may_be_objects(use, matches) else matches
        is_open = any(self._is_open(each, use) for each in types_around(file, use.scope))
        return None if is_open else _named(tiers)

    def _method(self, site: ir.Member, use: Use, call: ir.Call, bound: Bound) -> Callee:
        file = use.file
        written = self._resolver.evaluate(file, site.of, bound)
        owner = self._as_type(written)
        tiers = self._members.of(owner, use)
        if tiers and tiers[0][0].binding.space != METHOD:
            return _named(tiers)
        is_type = isinstance(owner, Entity) and not owner.is_instance
        tiers = _of_that_kind(tiers, is_static=is_type)
        matches = _nearest(Arguments(self._types, self.type_of, file, call, bound), tiers)
        extensions: list[Match] = []
        if not is_type and not any(match.is_sure for match in matches):
            labels = ("", *call.labels) if call.labels else ()
            reduced = ir.Call(call.callee, (site.of, *call.arguments), call.type_arguments, labels=labels)
            arguments = Arguments(self._types, self.type_of, file, reduced, bound)
            extensions = _nearest(arguments, self._lookup.extensions(use))
        if isinstance(written, Package) and owner is None:
            is_doubtful = written.name != ROOT and (extensions or self._may_be_unseen_member(use, written))
            return None if is_doubtful else Outside(f".{use.name}", (written,))
        if extensions and not self._can_be_extended(owner, use, extensions):
            return None
        if matches or extensions:
            return None if _may_be_objects(use, matches) else matches + extensions
        if owner is not None and self._is_open(owner, use):
            return Outside(f".{use.name}", (owner,))
        return _named(tiers)  # a call that fits none is an error, which is worth an edge

    def _is_open(self, owner: Value, use: Use) -> bool:
        """Whether a library may give it a method of that name."""
        bases = self._types.library_types(owner)
        return bool(bases or self._types.signature(owner)) or use.name in library.OBJECT_METHODS

    def _can_be_extended(self, owner: Value, use: Use, extensions: list[Match]) -> bool:
        """Whether we know the receiver well enough to rule out a method of its own with that name."""
        if owner is None or isinstance(owner, Either):
            return False
        own_methods = (library.OWN_METHODS.get(each.name, ()) for each in self._types.library_types(owner))
        is_shadowed = use.name in library.OBJECT_METHODS or any(use.name in names for names in own_methods)
        return not is_shadowed and (owner != OPAQUE or all(each.fits[0] > Fit.MAYBE for each in extensions))

    def _may_be_unseen_member(self, use: Use, name: Package) -> bool:
        """Whether an undeclared name may be a member that a library's base class or a generator provides."""
        owners = list(types_around(use.file, use.scope))
        is_partial = any(slot and slot.binding.modifiers & marks.PARTIAL for slot in map(slot_of, owners))
        bases = [base for owner in owners for base in self._types.library_types(owner)]
        has_generic_base = any(base.arguments and not library.is_interface(base.name) for base in bases)
        return is_partial or has_generic_base or not name.place[:1].isupper()

    def constructors(self, file: File, call: ir.Call, bound: Bound) -> list[Match]:
        use = use_at(file, call.callee)._replace(name=marks.CONSTRUCTOR, space=METHOD)
        tiers = self._members.of(self._call(file, call, bound), use)
        plain = ir.Call(call.callee, call.arguments, labels=call.labels)
        return _nearest(Arguments(self._types, self.type_of, file, plain, bound), tiers)

    def _call(self, file: File, call: ir.Call, bound: Bound) -> Value:
        callee = file.expressions[call.callee]
        if call.constructs:
            if isinstance(callee, ir.Member) and callee.name == marks.UNNAMED_TYPE:
                return unwrapped(self.type_of(file, callee.of, bound))
            return self._instance(file, call.callee, call.type_arguments, bound)
        if isinstance(callee, ir.Builtin):
            return self._operation(file, callee.name, call, bound)
        self._evaluate_long_chain(file, call, bound)
        found = self._called(file, call, bound)
        if isinstance(found, list):
            results = self._results(found)
            return self._agreed(results) or either(results)
        if isinstance(found, Outside) and found.name.startswith("."):
            arguments = Arguments(self._types, self.type_of, file, call, bound)
            written = self._types_of(file, call.type_arguments, bound)
            return foreign.result(self._types, found, arguments, written)
        signature = self._types.signature(self._resolver.force(found))
        return signature[1] if signature else None

    def _results(self, matches: list[Match]) -> list[Value]:
        functions = [match.function for match in matches]
        return [self.type_of(each.file, each.scope.result, each.bound) for each in functions]

    def _agreed(self, types: list[Value]) -> Value:
        """The type that all of these are, if they are one."""
        return types[0] if all(self._types.same(types[0], other) for other in types[1:]) else None

    def _called(self, file: File, call: ir.Call, bound: Bound) -> Callee:
        site = file.expressions[call.callee]
        if isinstance(site, ir.Name | ir.Member) and site.space & ir.ANY == METHOD:
            return self._callee(file, call.callee, bound)
        return self.type_of(file, call.callee, bound)

    def _evaluate_long_chain(self, file: File, call: ir.Call, bound: Bound) -> None:
        """From its start, so that its end is not too many questions deep."""
        links, link = [], file.expressions[call.callee]
        while isinstance(link, ir.Member) and isinstance(earlier := file.expressions[link.of], ir.Call):
            if link.name == marks.UNNAMED_TYPE:
                break
            links.append(link.of)
            link = file.expressions[earlier.callee]
        for index in reversed(links[_CHAIN_STRIDE::_CHAIN_STRIDE]):
            self._resolver.locate(file, index, bound)

    def _operation(self, file: File, operator: str, call: ir.Call, bound: Bound) -> Value:
        operands = [unwrapped(operand) for operand in self._types_of(file, call.arguments, bound)]
        if library.STRING in operands:
            return library.STRING
        use = Use(file, 0, operator, METHOD)
        declared = dict.fromkeys(
            slot for each in operands for tier in self._members.of(each, use) for slot in tier
        )
        if matches := Arguments(self._types, self.type_of, file, call, bound).best(declared):
            return self._types.common(self._results(matches))
        if None in operands or OPAQUE in operands:
            return None
        if all(isinstance(each, Outside) and each.name in library.WIDER for each in operands):
            return self._types.common([*operands, library.INT])
        left, right = operands
        is_step = right == library.INT and Outside("Enum") in self._types.library_types(left)
        return left if is_step or (left == right and operator in "|&^+") else None

    def _expected(self, file: File, call: ir.Call, position: int, bound: Bound) -> Value:
        """The type of the parameter that an argument goes to."""
        found = self.constructors(file, call, bound) if call.constructs else self._called(file, call, bound)
        if isinstance(found, list):
            return either(match.formals[position - len(call.arguments)] for match in found)
        if isinstance(found, Outside) and found.name.startswith("."):
            types = self._types_of(file, call.type_arguments, bound)
            is_callback = isinstance(file.expressions[call.arguments[position]], ir.Body)
            return foreign.parameter(self._types, found, position, types, is_callback=is_callback)
        return self._parameter(self._resolver.force(found), position)

    # Values that derive from another

    def _derived(self, file: File, derived: ir.Derived, bound: Bound) -> Value:
        source = file.expressions[derived.of]
        match derived.step, source:
            case Step.ARGUMENT, ir.Call():
                return self._expected(file, source, derived.key, bound)
            case Step.EXPECTED, ir.Body(scope):
                return self.type_of(file, file.scopes[scope].expected, bound)
            case Step.PARAMETER, ir.Body(scope):
                return self._lambda_parameter(file, scope, derived.key, bound)
            case Step.SUPER, ir.Body(scope):
                return self._base(Entity(file, scope, is_instance=True))
        value = self.type_of(file, derived.of, bound)
        if derived.step == Step.CLASS:
            return generics.class_of(value)
        if derived.step == Step.UNWRAP:
            return unwrapped(value)
        if derived.step == Step.AWAIT:
            tasks = [each for each in self._types.library_types(value) if each.name in ("Task", "ValueTask")]
            return (tasks[0].arguments or (library.VOID,))[0] if tasks else None
        if derived.step == Step.INDEX:
            return self._part(file, value, derived.key)
        return library.element(self._types.library_types(value)) or self._enumerated(file, value)

    def _lambda_parameter(self, file: File, scope: int, position: int, bound: Bound) -> Value:
        if isinstance(tried := dict(bound).get(lambda_key(scope)), Outside):
            return tried.argument(position)
        expected = self.type_of(file, file.scopes[scope].expected, bound)
        delegates = expected.parts if isinstance(expected, Either) else (expected,)
        return self._agreed([self._parameter(delegate, position) for delegate in delegates])

    def _parameter(self, function: Value, position: int) -> Value:
        parameters, _ = self._types.signature(function) or ((), None)
        return parameters[position] if position < len(parameters) else None

    def _base(self, heir: Entity) -> Value:
        own = parts_of_type(self._resolver, heir)
        for base in self._types.supertypes(heir):
            if isinstance(base, Entity) and base.scope.kind == Kind.CLASS and base not in own:
                return base
            if isinstance(base, Outside) and not library.is_interface(base.name):
                return base
        return library.OBJECT

    def _declared_types(self, file: File, owner: Value, name: str) -> list[Value]:
        tiers = self._members.of(owner, Use(file, 0, name, ir.VALUE | METHOD))
        return [self._resolver.force(slot) for slot in chain(*tiers)]

    def _part(self, file: File, whole: Value, position: int) -> Value:
        """Of a tuple, a pair, a record, or whatever has one `Deconstruct`."""
        if isinstance(whole, Outside):
            has_items = is_tuple(whole) or whole.name in ("KeyValuePair", "Tuple")
            return whole.argument(position) if has_items else None
        methods = self._declared_types(file, whole, "Deconstruct")
        methods = methods or self._declared_types(file, whole, marks.CONSTRUCTOR)[:1]
        return self._parameter(methods[0], position) if len(methods) == 1 else None

    def _enumerated(self, file: File, collection: Value) -> Value:
        for method in self._declared_types(file, collection, "GetEnumerator")[:1]:
            _, enumerator = self._types.signature(method) or ((), None)
            if current := self._declared_types(file, enumerator, "Current"):
                return current[0]
            return library.member_type(self._types.library_types(enumerator), "Current")
        return None


def _named(found: Tiers | Package) -> Value:
    """What a name that is not called means. A method's name means all of its overloads."""
    if isinstance(found, Package) or not found:
        return found if isinstance(found, Package) else None
    is_method = found[0][0].binding.space == METHOD
    return either(found[0] if not is_method or len(found) == 1 else chain(*found))


def _under(found: Value, file: File, bound: Bound) -> Value:
    """A local takes the types that are being tried for a lambda's parameters; a nested type, its outer's."""
    if not isinstance(found, Slot) or found.file is not file or found.bound or not bound:
        return found
    number = found.binding.definition
    if number < 0:
        return Slot(file, found.binding, bound)
    outer = file.definitions[number].parent
    if found.binding.space == TYPE and outer >= 0 and "<" in file.definitions[outer].signature:
        return Slot(file, found.binding, tuple(pair for pair in bound if pair[0].isidentifier()))
    return found


def _nearest(arguments: Arguments, tiers: Iterable[list[Slot]]) -> list[Match]:
    """The best of each tier, up to the first that surely has one."""
    matches: list[Match] = []
    for tier in tiers:
        found = arguments.best(tier)
        matches += [
            one for one in found if not any(arguments.is_hidden_by(one, nearer) for nearer in matches)
        ]
        if any(match.is_sure for match in found):
            break
    return matches


def _of_that_kind(tiers: Tiers, is_static: bool) -> Tiers:
    """A property may have the name of its type, and then reaches both kinds."""
    kept = [
        [slot for slot in tier if bool(slot.binding.modifiers & marks.STATIC) == is_static] for tier in tiers
    ]
    return kept if any(kept) else tiers


def _may_be_objects(use: Use, matches: list[Match]) -> bool:
    """Whether the call may be of the `Equals` that every object has."""
    return use.name == "Equals" and not any(match.is_sure for match in matches)
