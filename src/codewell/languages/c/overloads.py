"""Which of C++'s overloads a call means. Where the arguments' types do not decide, several are left."""

import re
from enum import IntEnum

from codewell.graph import ir
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import NULL, Entity, Hole, Outside, Slot, Value, parts_of
from codewell.languages.c import marks

_ARITHMETIC = re.compile(
    r"number|boolean|float|w?char\w*|u?int\w*|s?size_t|ptrdiff_t|(?:unsigned|signed|long|short|double)\b.*"
)
_CONTAINERS = frozenset({"string", "list", "map", "tuple"})


class Fit(IntEnum):
    """How an argument fits a parameter. From `CONVERTED` on, higher is better."""

    NEVER = 0
    UNKNOWN = 1
    CONVERTED = 2  # by a constructor or an operator
    PROMOTED = 3  # by the language: to another number, or to a base
    EXACT = 4


def function_of(slot: Slot) -> Entity | None:
    """None for a variable, even one that points to a function."""
    body = slot.file.expressions[slot.binding.value]
    if not isinstance(body, ir.Body):
        return None
    function = Entity(slot.file, body.scope, slot.bound)
    is_own = function.scope.kind == ir.Kind.FUNCTION and function.scope.definition == slot.binding.definition
    return function if is_own else None


def parameters(resolver: Evaluator, function: Entity) -> list[Value]:
    return [resolver.evaluate(function.file, index, function.bound) for index in function.scope.parameters]


def chosen(resolver: Evaluator, overloads: list[Slot], arguments: list[Value]) -> list[Slot]:
    functions = {slot: function for slot in overloads if (function := function_of(slot))}
    formals = {
        slot: parameters(resolver, function)
        for slot, function in functions.items()
        if _takes(function.scope, len(arguments))
    }
    fits = {slot: _fits(resolver, types, arguments) for slot, types in formals.items()}
    viable = [slot for slot in fits if Fit.NEVER not in fits[slot]] or list(fits)

    def beats(one: Slot, other: Slot) -> bool:
        is_better = False
        for position, (ours, theirs) in enumerate(zip(fits[one], fits[other], strict=True)):
            types = [formals[slot][position : position + 1] for slot in (one, other)]
            if Fit.UNKNOWN in (ours, theirs):
                is_template = types[1] and isinstance(types[1][0], Hole)
                if ours == Fit.EXACT and is_template:
                    is_better = True
                elif types[0] != types[1] or types[0] == [None]:
                    return False
            elif ours < theirs:
                return False
            else:
                is_better |= ours > theirs
        return is_better

    return [slot for slot in viable if not any(beats(other, slot) for other in viable)] or overloads


def _takes(function: ir.Scope, count: int) -> bool:
    return function.required <= count and (function.is_variadic or count <= len(function.parameters))


def _fits(resolver: Evaluator, formals: list[Value], arguments: list[Value]) -> list[Fit]:
    fits = [_fit(resolver, formal, actual) for formal, actual in zip(formals, arguments, strict=False)]
    return fits + [Fit.UNKNOWN] * (len(arguments) - len(fits))


def _fit(resolver: Evaluator, formal: Value, actual: Value, converts: bool = True) -> Fit:
    wanted, given = _category(formal), _category(actual)
    if isinstance(formal, Outside) and formal == actual and _is_known(formal):
        return Fit.EXACT
    if given and formal == Outside("va_list"):
        return Fit.NEVER
    if not wanted or not given:
        return Fit.UNKNOWN
    if isinstance(formal, Entity) and isinstance(actual, Entity):
        if fit := _as_base(resolver, formal, actual):
            return fit
    elif wanted == "number" and given in ("number", "enum"):
        return Fit.UNKNOWN if actual == Outside("number") else Fit.PROMOTED
    elif formal == Outside("boolean") and given in (marks.POINTER, "list"):
        return Fit.PROMOTED
    elif wanted == marks.POINTER and isinstance(formal, Outside):
        if fit := _as_pointer(resolver, formal, actual):
            return fit
    elif wanted in _CONTAINERS and given in (wanted, marks.POINTER, "list"):
        return Fit.CONVERTED if wanted == "string" and converts else Fit.UNKNOWN
    return Fit.CONVERTED if converts and _is_convertible(resolver, formal, actual) else Fit.NEVER


def _category(value: Value) -> str:
    """Nothing if we do not know how it converts."""
    if isinstance(value, Entity) and value.is_instance and value.scope.definition >= 0:
        return "enum" if value.file.definitions[value.scope.definition].kind == "enum" else "class"
    if not isinstance(value, Outside):
        return ""
    if value.name in (*_CONTAINERS, marks.POINTER, NULL.name):
        return value.name
    return "number" if _ARITHMETIC.fullmatch(value.name) else ""


def _is_known(value: Value) -> bool:
    if isinstance(value, Outside):
        return value.name != "number" and all(map(_is_known, value.arguments))
    return isinstance(value, Entity)


def _as_base(resolver: Evaluator, formal: Entity, actual: Entity) -> Fit:
    for distance, ancestor in enumerate(resolver.ancestors(actual)):
        if isinstance(ancestor, Entity) and (ancestor.file, ancestor.number) == (formal.file, formal.number):
            if formal.scope.type_parameters and not is_same_type(formal, ancestor):
                return Fit.UNKNOWN
            return Fit.PROMOTED if distance else Fit.EXACT
        if not isinstance(ancestor, Entity | Outside):
            return Fit.UNKNOWN
    return Fit.NEVER


def _as_pointer(resolver: Evaluator, formal: Outside, actual: Value) -> Fit:
    """The shape is also that of `std::optional`, which takes what it holds."""
    wanted = formal.argument(0)
    if actual == NULL:
        return Fit.PROMOTED
    if actual == Outside("int"):
        return Fit.CONVERTED  # it may be 0
    if not isinstance(actual, Outside) or actual.name not in (marks.POINTER, "list"):
        return Fit.CONVERTED if wanted == actual and _category(actual) != "number" else Fit.NEVER
    given = actual.argument(0)
    if wanted == Outside("void"):
        return Fit.PROMOTED
    if isinstance(wanted, Entity) and isinstance(given, Entity):
        return _as_base(resolver, wanted, given)
    if wanted == given and _is_known(given):
        return Fit.EXACT
    categories = _category(wanted), _category(given)
    return Fit.NEVER if all(categories) and categories[0] != categories[1] else Fit.UNKNOWN


def _is_convertible(resolver: Evaluator, formal: Value, actual: Value) -> bool:
    if isinstance(actual, Entity) and resolver.member(actual, "operator cast") is not None:
        return True
    if not isinstance(formal, Entity):
        return formal == Outside("string") and actual == NULL
    for slot in parts_of(resolver.member(formal, marks.CONSTRUCTOR)):
        function = function_of(slot) if isinstance(slot, Slot) else None
        if isinstance(slot, Slot) and function and not slot.binding.modifiers & marks.EXPLICIT:
            first = parameters(resolver, function)[:1] or [None]
            if _takes(function.scope, 1) and _fit(resolver, first[0], actual, converts=False):
                return True
    return False


def is_same_type(one: Value, other: Value) -> bool:
    """True also where either is not known."""
    if isinstance(one, Outside) and isinstance(other, Outside):
        return one.name == other.name and all(map(is_same_type, one.arguments, other.arguments))
    if isinstance(one, Entity) and isinstance(other, Entity):
        if ir.Kind.FUNCTION in (one.scope.kind, other.scope.kind):
            return one.scope.kind == other.scope.kind
        arguments = dict(other.bound)
        return (one.file, one.number) == (other.file, other.number) and all(
            is_same_type(value, arguments.get(name)) for name, value in one.bound if name != "Self"
        )
    return not (isinstance(one, Entity | Outside) and isinstance(other, Entity | Outside))


def with_signature(resolver: Evaluator, model: Slot, candidates: list[Slot]) -> list[Slot]:
    """Those that have its parameters. One whose types are all known to match comes before the others."""
    function = function_of(model)
    if function is None:
        return [slot for slot in candidates if function_of(slot) is None]
    wanted, found = parameters(resolver, function), {}
    for slot in candidates:
        other = function_of(Slot(slot.file, slot.binding, model.bound))
        if other and len(other.scope.parameters) == len(wanted):
            found[slot] = parameters(resolver, other)
    same = [slot for slot, types in found.items() if types == wanted]
    return same or [slot for slot, types in found.items() if all(map(is_same_type, wanted, types))]
