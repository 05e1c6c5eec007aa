"""What a library's members give and expect, where our own types pass through them."""

from codewell.graph.resolve.values import OPAQUE, Outside, Package, Value
from codewell.languages.csharp import library, marks
from codewell.languages.csharp.conversions import Conversions
from codewell.languages.csharp.overloads import Arguments, functions_in

_OF_FIRST_ARGUMENT = {"FromResult": "Task", "Repeat": "IEnumerable"}
_OF_TYPE_ARGUMENT = {"OfType": "IEnumerable", "Cast": "IEnumerable", "Empty": "IEnumerable"}
_OF_TYPE_ARGUMENT |= {"GetServices": "IEnumerable", "GetCustomAttributes": "IEnumerable", "Set": "DbSet"}


def _holds_nothing(types: Conversions, value: Value) -> bool:
    """Whether nothing of ours can come out of it, but as `object`."""
    if isinstance(value, Outside):
        return all(_holds_nothing(types, argument) for argument in value.arguments)
    return isinstance(value, Package)


def property_type(types: Conversions, owner: Value, name: str) -> Value:
    bases = types.library_types(owner)
    return library.member_type(bases, name) or (
        OPAQUE if all(_holds_nothing(types, base) for base in bases) else None
    )


def result(types: Conversions, method: Outside, arguments: Arguments, written: tuple[Value, ...]) -> Value:
    """`written` are the call's type arguments."""
    name, owner = method.name[1:], method.argument(0)
    bases = types.library_types(owner)
    if name == "Invoke" and (signature := types.signature(owner)):
        return signature[1]
    if len(written) == 1 and name in library.FACTORIES:
        return written[0]
    if len(written) == 1 and name in _OF_TYPE_ARGUMENT:
        is_array = isinstance(owner, Package) and owner.place.endswith("Array")
        return Outside(marks.ARRAY if is_array else _OF_TYPE_ARGUMENT[name], written)
    if name in _OF_FIRST_ARGUMENT and isinstance(owner, Package):
        return Outside(_OF_FIRST_ARGUMENT[name], written or tuple(arguments.actuals[:1]))
    if name == "Create" and isinstance(owner, Package) and owner.place in ("Tuple", "KeyValuePair"):
        return Outside(owner.place, tuple(arguments.actuals))
    element = library.element(bases)
    if element and (mapped := _mapped(types, name, element, arguments)):
        return mapped
    if (
        element
        and name.endswith("Async")
        and (plain := library.member_type(bases, name.removesuffix("Async")))
    ):
        return Outside("Task", (plain,))
    if isinstance(owner, Package):
        known = library.static_member_type(owner.place.rpartition(".")[2], name)
    else:
        known = library.member_type(bases, name)
    if known not in (None, OPAQUE):
        return known
    given = (owner, *written, *arguments.actuals)
    return OPAQUE if all(_holds_nothing(types, value) for value in given) else None


def _mapped(types: Conversions, name: str, element: Value, arguments: Arguments) -> Value:
    """For the methods of a sequence whose result depends on what their lambdas give."""
    if name not in ("Select", "SelectMany", "ConvertAll", "GroupBy", "ToDictionary"):
        return None
    callbacks = [actual for actual in arguments.actuals if functions_in(actual)]
    given = [
        arguments.returned(callback, ((element,), None))
        or arguments.returned(callback, ((element, library.INT), None))
        for callback in callbacks
    ]
    if name in ("GroupBy", "ToDictionary") and len(given) in (1, 2):
        pair = given[0], given[1] if len(given) == 2 else element
        return (
            library.sequence(Outside("IGrouping", pair)) if name == "GroupBy" else Outside("Dictionary", pair)
        )
    if len(given) != 1:
        return None
    mapped = library.element(types.library_types(given[0])) if name == "SelectMany" else given[0]
    return library.sequence(mapped, "List" if name == "ConvertAll" else "IEnumerable")


def parameter(
    types: Conversions, method: Outside, position: int, written: tuple[Value, ...], is_callback: bool
) -> Value:
    name, owner = method.name[1:], method.argument(0)
    bases = types.library_types(owner)
    if name == "Invoke" and (signature := types.signature(owner)):
        return signature[0][position] if position < len(signature[0]) else None
    table, element = library.dictionary(bases), library.element(bases)
    if is_callback:
        if name == "Configure" and len(written) == 1:
            return Outside("Action", written)
        if name in ("Setup", "SetupGet", "Verify") and isinstance(owner, Outside) and owner.name == "Mock":
            return Outside("Action", owner.arguments)
        takes_element = name.removesuffix("Async") in library.TAKE_ELEMENT and element is not None
        return Outside("Action", (element,)) if takes_element else None
    if table and name in ("TryGetValue", "Add", "TryAdd", "Remove", "TryRemove"):
        return table.argument(position)
    return element if name in ("Add", "Enqueue", "Push", "TryDequeue", "TryPeek", "TryPop") else None
