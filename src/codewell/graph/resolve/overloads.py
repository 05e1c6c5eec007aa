"""Which of a name's declarations a call means."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import (
    NULL,
    RECEIVER,
    Both,
    Bound,
    Either,
    Entity,
    Fit,
    Hole,
    Outside,
    Value,
    parts_of,
)

_PRIMITIVES = frozenset({"string", "number", "boolean"})
_TYPES = (Kind.CLASS, Kind.INTERFACE, Kind.EXTENSION)

_Overload = TypeVar("_Overload", bound=Value)


class Placement(NamedTuple):
    """Where a call's arguments go."""

    types: tuple[int, ...]  # of each argument's parameter
    gathered: int = -1  # how many go to a variadic parameter, if there is one
    omitted: int = 0  # parameters left to their defaults


class Match(NamedTuple):
    overload: Value
    formals: list[Value]
    fits: list[Fit]
    is_expanded: bool  # its variadic parameter is not given as one array
    omitted: int
    is_generic: bool

    @property
    def is_sure(self) -> bool:
        return Fit.MAYBE not in self.fits


def place(function: Entity, call: ir.Call, signature: ir.Scope | None = None) -> Placement | None:
    """None if the arguments' number or names rule the function out. `signature` may lend it defaults."""
    scope, count, own = function.scope, len(call.arguments), tuple[int, ...]()
    if scope.receiver and count and RECEIVER not in dict(function.bound):
        own, count = (scope.receiver,), count - 1  # an extension, called as a plain function
    if listed := (signature or scope).signature:
        labels = (call.labels or ("",) * len(call.arguments))[len(own) :]
        positions = _positions(listed, labels)
        if positions is None:
            return None
        rest = next((n for n, parameter in enumerate(listed) if parameter.is_variadic), -1)
        types = own + tuple(scope.parameters[position] for position in positions)
        omitted = len(set(range(len(listed))) - {rest, *positions})
        return Placement(types, positions.count(rest) if rest >= 0 else -1, omitted)
    extra = count - len(scope.parameters)
    if count < scope.required or (extra > 0 and not scope.is_variadic):
        return None
    types = own + scope.parameters[:count] + (ir.UNKNOWN,) * extra
    return Placement(types, max(extra, 0) if scope.is_variadic else -1, max(-extra, 0))


def _positions(parameters: tuple[ir.Parameter, ...], labels: tuple[str, ...]) -> list[int] | None:
    names, positions, following = [parameter.name for parameter in parameters], [], 0
    for label in labels:
        if label in ("", ir.SPREAD):
            position = following
        elif label == ir.TRAILING:
            position = len(names) - 1
        elif label in names:
            position = names.index(label)
        else:
            return None
        if position >= len(names):
            return None
        is_variadic = parameters[position].is_variadic
        if not is_variadic and (position in positions or label == ir.SPREAD):
            return None
        positions.append(position)
        following = position if is_variadic else position + 1
    needed = (n for n, each in enumerate(parameters) if not (each.is_optional or each.is_variadic))
    return positions if all(position in positions for position in needed) else None


def best(
    resolver: Evaluator, overloads: Sequence[Value], file: File, call: ir.Call, bound: Bound
) -> list[Match]:
    """Those that the call may mean: none if none fits, several if the arguments' types do not tell."""
    candidates = list(placed(resolver, overloads, call))
    actuals = [resolver.evaluate(file, argument, bound) for argument in call.arguments] if candidates else []
    matches = [_match(resolver, file, call, actuals, *each) for each in candidates]
    viable = [match for match in matches if Fit.NO not in match.fits]
    if resolver.rules_of(file).overloads_are_distinct:
        unbeaten = [one for one in viable if not any(_beats(resolver, file, other, one) for other in viable)]
        viable = unbeaten or viable
    elif None not in actuals:
        viable = [one for one in viable if sum(one.fits) == max(sum(other.fits) for other in viable)]
    return viable


def placed(
    resolver: Evaluator, overloads: Sequence[Value], call: ir.Call
) -> Iterator[tuple[Value, Entity, Placement]]:
    """Those that take so many arguments. An overridden one gives way to its override, with its defaults."""
    for overload, family in _families(resolver, overloads):
        if placement := next(filter(None, (place(family[0], call, each.scope) for each in family)), None):
            yield overload, family[0], placement


def without_overridden(resolver: Evaluator, overloads: Sequence[_Overload]) -> list[_Overload]:
    return [overload for overload, _ in _families(resolver, overloads)]


def _families(resolver: Evaluator, overloads: Sequence[_Overload]) -> list[tuple[_Overload, list[Entity]]]:
    """Each that is not overridden, with its function and those that it overrides."""
    families: list[tuple[_Overload, list[Entity]]] = []
    for overload in overloads:
        if isinstance(function := resolver.force(overload), Entity):
            family = next((kin for _, kin in families if _overrides(resolver, kin[0], function)), None)
            if family is None:
                families.append((overload, [function]))
            else:
                family.append(function)
    return families


def _overrides(resolver: Evaluator, function: Entity, base: Entity) -> bool:
    if len(function.scope.parameters) != len(base.scope.parameters):
        return False
    owners = _owner(function), _owner(base)
    if None in owners or owners[0] == owners[1]:
        return False
    return erased_parameters(resolver, function) == erased_parameters(resolver, base)


def _owner(function: Entity) -> tuple[File, int] | None:
    scopes, number = function.file.scopes, function.scope.parent
    while number >= 0 and scopes[number].kind == Kind.BLOCK:
        number = scopes[number].parent
    return (function.file, number) if number >= 0 and scopes[number].kind in _TYPES else None


def erased_parameters(resolver: Evaluator, function: Entity) -> list[Value]:
    written = (function.scope.receiver, *function.scope.parameters)
    return [erased(resolver.evaluate(function.file, index, function.bound)) for index in written]


def erased(formal: Value) -> Value:
    """A type without its arguments."""
    match formal:
        case Entity(is_instance=True):
            return Entity(formal.file, formal.number, is_instance=True)
        case Entity() if formal.scope.kind == Kind.FUNCTION:
            return Outside(f"function of {len(formal.scope.parameters)}")
        case Outside(name):
            return Outside(name)
        case Hole(_, limit):
            return Hole("", erased(limit))
    return formal


def _match(
    resolver: Evaluator,
    file: File,
    call: ir.Call,
    actuals: list[Value],
    overload: Value,
    function: Entity,
    placement: Placement,
) -> Match:
    scope, is_expanded = function.scope, placement.gathered >= 0
    own = {variable.name for variable in _type_variables(function)}
    outer = tuple(pair for pair in function.bound if pair[0] not in own)
    formals = [resolver.evaluate(function.file, index, outer) for index in placement.types]
    for position, label in enumerate(call.labels):
        if label == ir.SPREAD or _is_variadic(scope, label):
            formals[position] = Outside("list", (formals[position],))
    takes_arrays = resolver.rules_of(file).expands_variadics_last and scope.signature
    if takes_arrays and placement.gathered == 1 and scope.signature[-1].is_variadic:
        array = Outside("list", (formals[-1],))
        if fit(resolver, file, array, actuals[-1]) > Fit.MAYBE:
            formals[-1], is_expanded = array, False
    fits = [fit(resolver, file, formal, actual) for formal, actual in zip(formals, actuals, strict=True)]
    receiver, receiver_fit = None, Fit.EXACT
    if scope.receiver and RECEIVER in dict(outer):
        receiver = resolver.evaluate(function.file, scope.receiver, outer)
        receiver_fit = fit(resolver, file, receiver, dict(outer)[RECEIVER])
    fits.append(receiver_fit)
    return Match(overload, [*formals, receiver], fits, is_expanded, placement.omitted, bool(own))


def _is_variadic(function: ir.Scope, name: str) -> bool:
    return bool(name) and any(each.is_variadic and each.name == name for each in function.signature)


def _type_variables(function: Entity) -> list[ir.TypeVariable]:
    declared = (function.file.expressions[index] for index in function.scope.type_parameters)
    return [variable for variable in declared if isinstance(variable, ir.TypeVariable)]


def _beats(resolver: Evaluator, file: File, one: Match, other: Match) -> bool:
    """Whether a compiler takes the first over the second, whatever the types that we do not know."""
    if one is other:
        return False
    orders = set()
    for formal, rival, own_fit, rival_fit in zip(
        one.formals, other.formals, one.fits, other.fits, strict=True
    ):
        if formal == rival:
            continue
        if own_fit == Fit.MAYBE:
            return False
        orders.add(_order(resolver, file, formal, rival, own_fit, rival_fit))
    if one.is_expanded != other.is_expanded and resolver.rules_of(file).expands_variadics_last:
        return other.is_expanded
    if orders - {0}:
        return -1 not in orders
    return (one.is_expanded, one.is_generic, one.omitted) < (
        other.is_expanded,
        other.is_generic,
        other.omitted,
    )


def _order(resolver: Evaluator, file: File, formal: Value, rival: Value, own_fit: Fit, rival_fit: Fit) -> int:
    """1 if a parameter suits its argument better than its rival does, -1 if it may suit it worse, or 0."""
    if own_fit != rival_fit and (rival_fit != Fit.MAYBE or own_fit == Fit.EXACT):
        return 1 if own_fit > rival_fit else -1
    is_narrower = fit(resolver, file, rival, formal) > Fit.CONVERTED
    is_wider = fit(resolver, file, formal, rival) > Fit.CONVERTED
    if is_narrower != is_wider:
        return 1 if is_narrower else -1
    if rival_fit == Fit.MAYBE:
        # A library's type cannot be a subtype of ours.
        return 1 if isinstance(rival, Outside) and fit(resolver, file, formal, rival) == Fit.NO else -1
    return isinstance(rival, Hole) - isinstance(formal, Hole)


def fit(resolver: Evaluator, file: File, formal: Value, actual: Value) -> Fit:
    """How well an argument fits a parameter, in a call that is written in `file`."""
    rules = resolver.rules_of(file)
    if (own := rules.fit(formal, actual)) is not None:
        return own
    if isinstance(formal, Hole) and formal.limit is None and rules.overloads_are_distinct:
        return Fit.SUBTYPE
    if formal is None or isinstance(formal, Hole) or actual is None or actual == NULL:
        return Fit.MAYBE
    if isinstance(formal, Either | Both) or isinstance(actual, Either | Both | Hole):
        return max(
            fit(resolver, file, left, right) for left in parts_of(formal) for right in parts_of(actual)
        )
    is_function = isinstance(actual, Entity) and actual.scope.kind == Kind.FUNCTION
    if erased(formal) == erased(actual) and not is_function:
        return Fit.EXACT
    if isinstance(actual, Entity) and actual.is_instance:
        if erased(formal) in map(erased, resolver.ancestors(actual)):
            return Fit.SUBTYPE
        is_ruled_out = _is_primitive(formal) or (isinstance(formal, Entity) and formal.is_instance)
    elif isinstance(actual, Outside):
        is_ruled_out = actual.name != "opaque" and (isinstance(formal, Entity) or _is_primitive(formal))
    else:
        is_ruled_out = _is_primitive(formal)
    return Fit.NO if is_ruled_out else Fit.MAYBE


def _is_primitive(value: Value) -> bool:
    return isinstance(value, Outside) and value.name in _PRIMITIVES
