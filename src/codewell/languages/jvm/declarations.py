"""What a declaration is, and the names that it has in the other language."""

import re

from codewell.graph import ir
from codewell.graph.resolve.values import Entity, Slot, Value
from codewell.languages.jvm.marks import ITSELF

_ACCESSOR = re.compile(r"[gs]et([A-Z_]\w*)|(is[A-Z_]\w*)")
_LEADING_CAPITALS = re.compile(r"^[A-Z]+?(?=[A-Z][a-z]|[^A-Z]|$)")


def traits(entity: Entity) -> int:
    """A class's modifiers."""
    return next((binding.modifiers for binding in entity.scope.names.get(ITSELF, ())), 0)


def is_function(value: Value) -> bool:
    return isinstance(value, Entity) and value.scope.kind == ir.Kind.FUNCTION


def function_of(slot: Slot) -> ir.Scope | None:
    """The function that it declares, or an extension property's getter."""
    expressions = slot.file.expressions
    value = expressions[slot.binding.value]
    if isinstance(value, ir.Call) and not value.arguments:
        value = expressions[value.callee]
    elif slot.binding.space != ir.METHOD:
        return None
    return slot.file.scopes[value.scope] if isinstance(value, ir.Body) else None


def extended_type(slot: Slot) -> int:
    function = function_of(slot)
    return function.receiver if function else ir.UNKNOWN


def arity(slot: Slot) -> int:
    function = function_of(slot)
    return len(function.parameters) if function else 0


def parameter_names(slot: Slot) -> list[str]:
    function = function_of(slot)
    return [parameter.name for parameter in function.signature] if function else []


def accessor_names(name: str) -> list[str]:
    """Java's names for a property."""
    if re.match("is[^a-z]", name):
        return [name, f"set{name[2:]}"]
    first_word_raised = re.sub("^[a-z]+", lambda word: word[0].upper(), name)
    endings = dict.fromkeys((name[:1].upper() + name[1:], first_word_raised))
    return [verb + ending for ending in endings for verb in ("get", "set")]


def property_names(accessor: str) -> list[str]:
    """The reverse: `getURL` is for `uRL`, `url` or `URL`."""
    found = _ACCESSOR.fullmatch(accessor)
    if not found or found[2]:
        return [accessor] if found else []
    rest = found[1]
    names = [rest[0].lower() + rest[1:], _LEADING_CAPITALS.sub(lambda word: word[0].lower(), rest), rest]
    return list(dict.fromkeys([*names, f"is{rest}"] if accessor.startswith("set") else names))
