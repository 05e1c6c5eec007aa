"""What a call gives, and what it expects of its arguments."""

from collections.abc import Callable, Sequence

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve import generics, overloads
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    RECEIVER,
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
    merges = resolver.rules_of(file).overloads_are_distinct
    for parameter, argument in () if found else _given(function, call, skip):
        formal = resolver.evaluate(function.file, parameter, outer)
        if isinstance(formal, Entity) or generics.has_holes(formal):
            actual = dict(outer)[RECEIVER] if argument is None else resolver.evaluate(file, argument, bound)
            if merges and isinstance(actual, Entity) and actual.scope.kind == Kind.FUNCTION:
                formal = signature(resolver, formal) or formal
            shown = dict[str, Value]() if merges else found
            generics.unify(resolver, formal, actual, shown)
            found |= {name: either((found.get(name, value), value)) for name, value in shown.items()}
    for name, variable in zip(names, variables, strict=True):
        if found.get(name) is None:
            written = generics.declaration(variable)
            found[name] = resolver.evaluate(
                variable.file, written.default or written.bound, rebind(outer, found)
            )
    return rebind(outer, found)


def _given(function: Entity, call: ir.Call, skip: int) -> list[tuple[int, int | None]]:
    """Each parameter's type, with its argument; an extension's receiver has None."""
    scope, placement = function.scope, overloads.place(function, call)
    arguments = call.arguments if skip < 0 else call.arguments[:skip]
    pairs = zip(placement.types if placement else scope.parameters, arguments, strict=False)
    spread = {position for position, label in enumerate(call.labels) if label == ir.SPREAD}
    given = [pair for position, pair in enumerate(pairs) if position not in spread]
    is_extension = scope.receiver and RECEIVER in dict(function.bound)
    return [(scope.receiver, None), *given] if is_extension else [*given]


def signature(resolver: Evaluator, type_: Value) -> Entity | None:
    """What a function must look like to be of this type: a function type, or an interface's method "()"."""
    if isinstance(type_, Entity) and type_.scope.kind == Kind.INTERFACE:
        type_ = resolver.force(resolver.member(type_, "()", ir.ANY))
    return type_ if isinstance(type_, Entity) and type_.scope.kind == Kind.FUNCTION else None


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
    return either(
        _expected_by(resolver, function, file, call, position, bound)
        for function in parts_of(_callable(resolver, callee, file, call, bound))
        if isinstance(function, Entity)
    )


def _expected_by(
    resolver: Evaluator, callee: Entity, file: File, call: ir.Call, position: int, bound: Bound
) -> Value:
    function: Entity | None = callee
    if callee.scope.kind in (Kind.CLASS, Kind.INTERFACE):
        types = tuple(resolver.evaluate(file, index, bound) for index in call.type_arguments)
        built = generics.instance(resolver, callee, types, file, bound) if types else callee
        if callee.scope.kind == Kind.INTERFACE and not call.constructs:
            return built  # it is made from a function
        function = _constructor(resolver, built if isinstance(built, Entity) else callee, file, call, bound)
    if function is None:
        return None
    placement = overloads.place(function, call)
    formals = placement.types if placement and call.arguments else function.scope.parameters
    if position >= len(formals):
        return None
    known = _inferred(resolver, function, file, call, bound, skip=position)
    return resolver.evaluate(function.file, formals[position], known)


def fitting(
    resolver: Evaluator, candidates: Sequence[Value], file: File, call: ir.Call, bound: Bound
) -> list[Value]:
    """The overloads that fit best, for a call that must mean one however badly its arguments seem to fit."""
    counted = [candidate for candidate, _, _ in overloads.placed(resolver, candidates, call)]
    if len(counted) < 2:
        return counted or list(candidates)
    return [match.overload for match in overloads.best(resolver, candidates, file, call, bound)] or counted
