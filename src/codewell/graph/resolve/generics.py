"""From the name of a type to a value of it, and the inference of type variables."""

from collections.abc import Callable

from msgspec.structs import replace

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    SELF,
    Both,
    Bound,
    Either,
    Entity,
    Hole,
    Outside,
    Value,
    Variable,
    both,
    either,
    parts_of,
    rebind,
)

_MAX_NESTING = 4  # of the type arguments that are kept


def class_of(value: Value) -> Value:
    if isinstance(value, Entity):
        return Entity(value.file, value.number, value.bound)
    if isinstance(value, Either):
        return either(map(class_of, value.parts))
    return Outside("class", (value,)) if isinstance(value, Hole) else value


def awaited(value: Value) -> Value:
    if isinstance(value, Either):
        return either(map(awaited, value.parts))
    for part in value.parts if isinstance(value, Both) else (value,):
        if isinstance(part, Outside) and part.name == "promise":
            return awaited(part.argument(0))
    return value


def _returned(resolver: Evaluator, function: Value) -> Value:
    functions = [
        part for part in parts_of(function) if isinstance(part, Entity) and part.scope.kind == Kind.FUNCTION
    ]
    return either(resolver.evaluate(found.file, found.scope.result, found.bound) for found in functions)


# The standard library's type operators, given their arguments.
MEANINGS: dict[str, Callable[[Evaluator, Outside], Value]] = {
    "transparent": lambda resolver, type_: type_.argument(0),
    "union": lambda resolver, type_: either(type_.arguments),
    "metaclass": lambda resolver, type_: class_of(type_.argument(0)),
    "awaited": lambda resolver, type_: awaited(type_.argument(0)),
    "returned": lambda resolver, type_: _returned(resolver, type_.argument(0)),
    "anything": lambda resolver, type_: None,
}


def instance(
    resolver: Evaluator, generic: Value, arguments: tuple[Value, ...], file: File, bound: Bound
) -> Value:
    match generic:
        case Entity() if not generic.is_instance and generic.scope.kind in (Kind.CLASS, Kind.INTERFACE):
            return Entity(
                generic.file, generic.number, applied(resolver, generic, arguments), is_instance=True
            )
        case Entity() if generic.scope.kind == Kind.ALIAS:
            return resolver.expanded(generic, applied(resolver, generic, arguments))
        case Variable():
            variable = declaration(generic)
            known = dict(bound)
            if variable.name in known:
                return known[variable.name]
            return Hole(variable.name, resolver.evaluate(generic.file, variable.bound))
        case Outside("class"):
            return generic.argument(0)
        case Outside(name, ()):
            shape = resolver.rules_of(file).shapes.get(name, name)
            kept = tuple(_trimmed(argument, _MAX_NESTING) for argument in arguments)
            if shape == name:
                return replace(generic, arguments=kept)
            return (
                MEANINGS[shape](resolver, Outside(shape, kept)) if shape in MEANINGS else Outside(shape, kept)
            )
        case Either(parts):
            return either([instance(resolver, part, arguments, file, bound) for part in parts])
        case Both(parts):
            return both([instance(resolver, part, arguments, file, bound) for part in parts])
    return generic


def declaration(variable: Variable) -> ir.TypeVariable:
    expression = variable.file.expressions[variable.number]
    assert isinstance(expression, ir.TypeVariable)
    return expression


def variables(resolver: Evaluator, entity: Entity) -> list[Variable]:
    found = [resolver.evaluate(entity.file, index) for index in entity.scope.type_parameters]
    return [variable for variable in found if isinstance(variable, Variable)]


def applied(resolver: Evaluator, generic: Entity, arguments: tuple[Value, ...]) -> Bound:
    """The entity's variables, bound to the arguments or to their defaults."""
    bound = tuple(pair for pair in generic.bound if pair[0] != SELF or generic.scope.kind == Kind.ALIAS)
    for position, variable in enumerate(variables(resolver, generic)):
        written = declaration(variable)
        value = arguments[position] if position < len(arguments) else None
        if value is None:
            value = resolver.evaluate(variable.file, written.default or written.bound, bound)
        bound = rebind(bound, {written.name: _trimmed(value, _MAX_NESTING)})
    return bound


def _trimmed(value: Value, depth: int) -> Value:
    """Without this, a type such as `Nested<T> = Nested<T[]>` grows for ever."""
    if isinstance(value, Entity) and value.bound:
        kept = tuple((name, _trimmed(inner, depth - 1)) for name, inner in value.bound) if depth > 1 else ()
        return Entity(value.file, value.number, kept, value.is_instance)
    if isinstance(value, Outside) and value.arguments:
        arguments = tuple(_trimmed(inner, depth - 1) for inner in value.arguments) if depth > 1 else ()
        return replace(value, arguments=arguments)
    if isinstance(value, Either | Both):
        return type(value)(tuple(_trimmed(part, depth) for part in value.parts))
    return value


def has_holes(value: Value) -> bool:
    match value:
        case Outside(_, parts) | Either(parts) | Both(parts):
            return any(map(has_holes, parts))
        case Entity(bound=bound):
            return any(has_holes(inner) for _, inner in bound)
    return isinstance(value, Hole)


def unify(resolver: Evaluator, formal: Value, actual: Value, found: dict[str, Value], depth: int = 4) -> None:
    """Adds to `found` what the holes in `formal` must be for `actual` to fit it."""
    if actual is None or not depth:
        return
    pairs: list[tuple[Value, Value]] = []
    match formal, actual:
        case Hole(name), _:
            found.setdefault(name, _trimmed(actual, _MAX_NESTING))
        case Either(parts) | Both(parts), _:
            pairs = [(part, actual) for part in sorted(parts, key=lambda part: isinstance(part, Hole))]
        case Outside(name, (inner,)), Entity(file, number, bound) if (
            name == resolver.rules_of(file).class_type
        ):
            pairs = [(inner, Entity(file, number, bound, is_instance=True))]
        case Outside("callable"), Entity():
            pairs = [(formal.argument(-1), _returned(resolver, actual))]
        case Outside(shape, expected), Outside(name, given) if shape == name:
            pairs = list(zip(expected, given, strict=False))
        case Entity(), Entity() if formal.scope.kind == Kind.FUNCTION:
            pairs = [(_returned(resolver, formal), _returned(resolver, actual))]
        case Entity(), Entity() if formal.scope.kind == Kind.OBJECT:
            for name in sorted(formal.scope.names.keys() & actual.scope.names.keys()):
                sides = [resolver.force(resolver.member(side, name)) for side in (formal, actual)]
                pairs.append((sides[0], sides[1]))
        case Entity(file, number, expected_bound), Entity() if expected_bound:
            for ancestor in resolver.ancestors(actual):
                if isinstance(ancestor, Entity) and (ancestor.file, ancestor.number) == (file, number):
                    pairs = [(inner, dict(ancestor.bound).get(name)) for name, inner in expected_bound]
    for inner_formal, inner_actual in pairs:
        unify(resolver, inner_formal, inner_actual, found, depth - 1)
