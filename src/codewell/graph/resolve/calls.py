"""What a call gives, which overload it means, and what it expects of its arguments."""

from collections.abc import Callable, Sequence

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve import generics
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    NULL,
    Both,
    Bound,
    Either,
    Entity,
    Hole,
    Outside,
    Value,
    either,
    parts_of,
    rebind,
)

NO_ARGUMENTS = ir.Call(ir.UNKNOWN)
_PRIMITIVES = frozenset({"string", "number", "boolean"})


def element(container: Value) -> Value:
    """What a list, option or promise holds, or a map's value."""
    if not isinstance(container, Outside):
        return None
    if container.name == "tuple":
        return either(container.arguments)
    return container.argument(1 if container.name == "map" else 0)


def _key(container: Value) -> Value:
    return container.argument(0) if isinstance(container, Outside) else None


# What the standard library's methods give, from their receiver; or its functions, from their first argument.
OUTCOMES: dict[str, Callable[[Value], Value]] = {
    "same": lambda receiver: receiver,
    "element": element,
    "option": lambda receiver: Outside("option", (element(receiver),)),
    "wrapped": lambda receiver: Outside("option", (receiver,)),
    "promised": lambda receiver: Outside("promise", (generics.awaited(receiver),)),
    "values": lambda receiver: Outside("list", (element(receiver),)),
    "keys": lambda receiver: Outside("list", (_key(receiver),)),
    "pairs": lambda receiver: Outside("list", (Outside("tuple", (_key(receiver), element(receiver))),)),
    "numbered": lambda receiver: Outside("list", (Outside("tuple", (None, element(receiver))),)),
    "class_of": generics.class_of,
}


def result(resolver: Evaluator, callee: Value, file: File, call: ir.Call, bound: Bound) -> Value:
    if isinstance(callee, Either):
        return either([result(resolver, part, file, call, bound) for part in callee.parts])
    if isinstance(callee, Outside):
        return _foreign_result(resolver, callee, file, call, bound)
    chosen = _callable(resolver, callee, file, call, bound)
    if isinstance(chosen, Outside | Either):
        return result(resolver, chosen, file, call, bound)
    if not isinstance(chosen, Entity):
        return None
    if chosen.scope.kind == Kind.FUNCTION:
        plain = resolver.evaluate(chosen.file, chosen.scope.result, chosen.bound)
        is_implicitly_generic = resolver.rules_of(file).implicit_type_variables and generics.has_holes(plain)
        if not chosen.scope.type_parameters and not is_implicitly_generic:
            return plain
        inferred = _inferred(resolver, chosen, file, call, bound)
        return resolver.evaluate(chosen.file, chosen.scope.result, inferred)
    types = tuple(resolver.evaluate(file, index, bound) for index in call.type_arguments)
    if chosen.scope.type_parameters and not types and call.arguments:
        constructor = _constructor(resolver, chosen, file, call, bound)
        known = dict(_inferred(resolver, constructor, file, call, bound)) if constructor else {}
        types = tuple(
            known.get(generics.declaration(each).name) for each in generics.variables(resolver, chosen)
        )
    return generics.instance(resolver, chosen, types, file, bound)


def _callable(
    resolver: Evaluator, callee: Value, file: File, call: ir.Call, bound: Bound, depth: int = 4
) -> Value:
    """The function or class that calling a value runs."""
    if isinstance(callee, Hole):
        callee = callee.limit
    if isinstance(callee, Both) and depth:
        parts = [_callable(resolver, part, file, call, bound, depth - 1) for part in callee.parts]
        entities = [part for part in parts if isinstance(part, Entity)]
        classes = [part for part in entities if part.scope.kind == Kind.CLASS and call.constructs]
        return next(iter(classes or fitting(resolver, entities, file, call, bound)), None)
    if not isinstance(callee, Entity) or not (callee.is_instance or callee.scope.kind == Kind.OBJECT):
        return callee
    operator = "new" if call.constructs else resolver.rules_of(callee.file).call_operator
    method = resolver.force(resolver.member(callee, operator)) if depth else None
    if method and not isinstance(method, Outside):
        return _callable(resolver, method, file, call, bound, depth - 1)
    ancestors = [found for found in resolver.ancestors(callee) if isinstance(found, Entity)]
    return next((found for found in ancestors if found.scope.kind == Kind.FUNCTION), None)


def _constructor(
    resolver: Evaluator, owner: Entity, file: File, call: ir.Call, bound: Bound
) -> Entity | None:
    name = resolver.rules_of(owner.file).constructor
    found = _callable(resolver, resolver.force(resolver.member(owner, name, ir.ANY)), file, call, bound)
    return found if isinstance(found, Entity) else None


def _inferred(
    resolver: Evaluator, function: Entity, file: File, call: ir.Call, bound: Bound, skip: int = -1
) -> Bound:
    """The function's type variables, as this call binds them."""
    variables = generics.variables(resolver, function)
    names = [generics.declaration(variable).name for variable in variables]
    outer = tuple(pair for pair in function.bound if pair[0] not in names)
    found = {
        name: resolver.evaluate(file, index, bound)
        for name, index in zip(names, call.type_arguments, strict=False)
    }
    arguments = call.arguments if skip < 0 else call.arguments[:skip]
    for parameter, argument in zip(function.scope.parameters, () if found else arguments, strict=False):
        formal = resolver.evaluate(function.file, parameter, outer)
        if isinstance(formal, Entity) or generics.has_holes(formal):
            generics.unify(resolver, formal, resolver.evaluate(file, argument, bound), found)
    for name, variable in zip(names, variables, strict=True):
        if found.get(name) is None:
            written = generics.declaration(variable)
            found[name] = resolver.evaluate(
                variable.file, written.default or written.bound, rebind(outer, found)
            )
    return rebind(outer, found)


def _foreign_result(resolver: Evaluator, callee: Outside, file: File, call: ir.Call, bound: Bound) -> Value:
    rules, name = resolver.rules_of(file), callee.name
    first = call.arguments[0] if call.arguments else ir.UNKNOWN
    if name in ("callable", "class"):
        return callee.argument(-1)
    if name.startswith("."):
        receiver = callee.argument(0)
        if not isinstance(receiver, Outside):
            is_same = rules.methods.get(("function", name[1:])) == "same"
            return receiver if is_same else result(resolver, receiver, file, NO_ARGUMENTS, bound)
        outcome = rules.methods.get((receiver.name, name[1:]))
        if outcome == "mapped":
            mapped = result(resolver, resolver.evaluate(file, first, bound), file, NO_ARGUMENTS, bound)
            return Outside(receiver.name, (mapped,))
        return OUTCOMES[outcome](receiver) if outcome else None
    if outcome := rules.methods.get(("", name)):
        return OUTCOMES[outcome](resolver.evaluate(file, first, bound))
    if name in rules.shapes and call.constructs:
        types = tuple(resolver.evaluate(file, index, bound) for index in call.type_arguments)
        return generics.instance(resolver, callee, types, file, bound)
    return rules.foreign_result(callee, call.constructs)


def expected_argument(resolver: Evaluator, file: File, call: ir.Call, position: int, bound: Bound) -> Value:
    callee = resolver.evaluate(file, call.callee, bound)
    if isinstance(callee, Outside) and callee.name.startswith(".") and position == 0:
        return Outside("callable", (Outside("tuple", (element(callee.argument(0)),)), None))
    function = _callable(resolver, callee, file, call, bound)
    if isinstance(function, Entity) and function.scope.kind == Kind.CLASS:
        function = _constructor(resolver, function, file, call, bound)
    if not isinstance(function, Entity) or position >= len(function.scope.parameters):
        return None
    known = _inferred(resolver, function, file, call, bound, skip=position)
    return resolver.evaluate(function.file, function.scope.parameters[position], known)


def fitting(
    resolver: Evaluator, overloads: Sequence[Value], file: File, call: ir.Call, bound: Bound
) -> list[Value]:
    """The overloads that a call's arguments fit best. An overridden one gives way to its override."""
    signatures: dict[tuple[Value, ...], Value] = {}
    for overload in overloads:
        function = resolver.force(overload)
        if isinstance(function, Entity):
            scope, count = function.scope, len(call.arguments)
            if scope.required <= count and (scope.is_variadic or count <= len(scope.parameters)):
                formals = [
                    resolver.evaluate(function.file, index, function.bound) for index in scope.parameters
                ]
                signatures.setdefault(tuple(map(_erased, formals)), overload)
    if len(signatures) < 2:
        return list(signatures.values() or overloads)
    actuals = [resolver.evaluate(file, argument, bound) for argument in call.arguments]
    fits = {
        formals: [_fit(resolver, formal, actual) for formal, actual in zip(formals, actuals, strict=False)]
        for formals in signatures
    }
    viable = {formals: scores for formals, scores in fits.items() if 0 not in scores} or fits
    if None in actuals:
        return [signatures[formals] for formals in viable]
    best = max(map(sum, viable.values()))
    return [signatures[formals] for formals, scores in viable.items() if sum(scores) == best]


def _erased(formal: Value) -> Value:
    if isinstance(formal, Entity) and formal.is_instance:
        return Entity(formal.file, formal.number, is_instance=True)
    return Outside(formal.name) if isinstance(formal, Outside) else formal


def _fit(resolver: Evaluator, formal: Value, actual: Value) -> int:
    """0 if the argument cannot fit, 1 if it may, 2 for a subtype, 3 for the very type."""
    actual = _erased(actual)
    if formal is None or isinstance(formal, Hole) or actual is None or actual == NULL:
        return 1
    if isinstance(formal, Either | Both) or isinstance(actual, Either | Both | Hole):
        return max(
            _fit(resolver, _erased(left), right) for left in parts_of(formal) for right in parts_of(actual)
        )
    if formal == actual:
        return 3
    if isinstance(actual, Entity) and actual.is_instance:
        if formal in map(_erased, resolver.ancestors(actual)):
            return 2
        is_ruled_out = _is_primitive(formal) or (isinstance(formal, Entity) and formal.is_instance)
    elif isinstance(actual, Outside):
        is_ruled_out = actual.name != "opaque" and (isinstance(formal, Entity) or _is_primitive(formal))
    else:
        is_ruled_out = _is_primitive(formal)
    return 0 if is_ruled_out else 1


def _is_primitive(value: Value) -> bool:
    return isinstance(value, Outside) and value.name in _PRIMITIVES
