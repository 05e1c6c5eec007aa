"""Values derived from another: by awaiting, iterating, indexing and the like."""

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import WHOLE_MODULE, Kind, Step
from codewell.graph.resolve import calls, generics
from codewell.graph.resolve.names import SHAPES
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import Both, Bound, Entity, Outside, Value, both, either, parts_of


def derive(resolver: Evaluator, file: File, derived: ir.Derived, bound: Bound) -> Value:
    source = file.expressions[derived.of]
    if derived.step == Step.ARGUMENT and isinstance(source, ir.Call):
        return calls.expected_argument(resolver, file, source, derived.key, bound)
    value = resolver.evaluate(file, derived.of, bound)
    match derived.step, value:
        case Step.AWAIT, _:
            return generics.awaited(value)
        case Step.CLASS, _:
            return generics.class_of(value)
        case Step.REQUIRE, Entity() if WHOLE_MODULE in value.scope.names:
            return both((resolver.member(value, WHOLE_MODULE), value))
        case Step.REQUIRE, _:
            return value
        case Step.SUPER, Entity():
            return _parents(resolver, value)
        case Step.EXPECTED, Entity():
            return resolver.evaluate(file, value.scope.expected, bound)
        case Step.PARAMETER, Entity():
            expected = resolver.evaluate(file, value.scope.expected, bound)
            return either([_parameter(resolver, part, derived.key) for part in parts_of(expected)])
    results = [_contents(resolver, file, part, derived) for part in parts_of(value)]
    return both(results) if isinstance(value, Both) else either(results)


def _parents(resolver: Evaluator, owner: Entity) -> Value:
    bases = [resolver.evaluate(owner.file, base, owner.bound) for base in owner.scope.bases]
    if not bases:
        return Outside("object")
    return both(bases if resolver.rules_of(owner.file).super_sees_all_bases else bases[:1])


def _parameter(resolver: Evaluator, function: Value, position: int) -> Value:
    if isinstance(function, Outside) and function.name == "callable":
        listed = function.argument(0)
        return listed.argument(position) if isinstance(listed, Outside) else None
    if isinstance(function, Entity) and function.scope.kind in (Kind.INTERFACE, Kind.OBJECT):
        names = list(function.scope.names)  # a call signature, or an interface's only method
        name = "()" if "()" in names or len(names) != 1 else names[0]
        function = resolver.force(resolver.member(function, name, ir.ANY))
    if isinstance(function, Entity) and position < len(function.scope.parameters):
        return resolver.evaluate(function.file, function.scope.parameters[position], function.bound)
    return None


def _contents(resolver: Evaluator, file: File, value: Value, derived: ir.Derived) -> Value:
    if isinstance(value, Entity):
        return _entity_contents(resolver, file, value, derived)
    if not isinstance(value, Outside):
        return None
    if value.name not in SHAPES:
        return value if derived.step == Step.ENTER else None
    if derived.step == Step.KEY or (derived.step == Step.ELEMENT and value.name == "map"):
        if derived.step == Step.ELEMENT and resolver.rules_of(file).iterates_pairs:
            return Outside("tuple", value.arguments)
        return value.argument(0) if value.name == "map" else None
    if value.name == "tuple" and 0 <= derived.key < len(value.arguments):
        return value.arguments[derived.key]
    return calls.element(value)


def _entity_contents(resolver: Evaluator, file: File, value: Entity, derived: ir.Derived) -> Value:
    if derived.step == Step.UNWRAP:
        return value  # what `lock()` gave is already the guarded value
    if derived.step == Step.INDEX and not value.is_instance and value.scope.kind == Kind.CLASS:
        return value  # `Box[int]`
    own = resolver.rules_of(value.file).derived(file, value, derived.step)
    if derived.step == Step.ENTER:
        return own or value
    if derived.step == Step.INDEX:
        own = own or resolver.force(resolver.member(value, "[]"))
    if own is not None and not (isinstance(own, Outside) and own.name.endswith("[]")):
        return own
    containers = [
        found for found in resolver.ancestors(value) if isinstance(found, Outside) and found.name in SHAPES
    ]
    return _contents(resolver, file, containers[0], derived) if containers else None
