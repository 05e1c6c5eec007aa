"""Everything that a call may run: all its overloads, or a class's constructors."""

from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Symbol, nearest
from codewell.graph.resolve.values import Entity, Outside, Slot, Value, parts_of
from codewell.graph.review.absence import instance_of, is_standard_member, why_open
from codewell.graph.review.findings import Place
from codewell.graph.review.sides import Sides
from codewell.graph.review.syntax import Signature, Syntax
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS

_MAX_FILES = 50  # searched for overloads
UNREAD = Signature(is_opaque=True)


class Callees(NamedTuple):
    symbols: list[Symbol]
    doubt: str | None = None  # why it may run something else
    is_through_class: bool = False  # as in `Cart.total(cart)`
    takes_nothing: bool = False  # it builds a class that has no constructor, unless one is made for it


def signatures_of(symbol: Symbol, syntax: Syntax | None) -> list[Signature]:
    """A class may have none. Anything else whose declaration was not understood has an opaque one."""
    found = symbol.definition
    declared = [
        one.signature
        for one in (syntax.declarations if syntax else ())
        if one.name == found.name and found.start_line <= one.line <= found.end_line
        if not _is_of_a_member(symbol, one.line)
    ]
    return declared or ([] if syntax and found.kind in TYPE_KINDS else [UNREAD])


def _is_of_a_member(symbol: Symbol, line: int) -> bool:
    inner = symbol.file.symbol_at(line)
    return inner != symbol and symbol.holds(inner) and inner.definition.name == symbol.definition.name


def callees(sides: Sides, place: Place) -> Callees | None:
    """None if the site is no call, or is not resolved."""
    file, site = place.file, place.site
    resolver = sides.graph_of(file).resolver
    targets = resolver.targets(file, place.number) if site.role == ir.CALL else None
    if not targets:
        return None
    if not file.is_deep:
        return Callees(list(targets))
    if targets[0].definition.kind in TYPE_KINDS:
        built = [_constructors(sides, file, target) for target in targets]
        return built[0]._replace(symbols=[symbol for one in built for symbol in one.symbols])
    parts = parts_of(resolver.ask(lambda: resolver.locate(file, place.number)))
    symbols = list(dict.fromkeys([*targets, *_symbols(parts)]))
    holders = (
        parts_of(resolver.ask(lambda: resolver.evaluate(file, site.of))) if type(site) is ir.Member else []
    )
    doubt = None
    if not all(_is_function(part) for part in parts):
        doubt = "it is reached through another name or value"
    elif _overloads_anywhere(sides, file):
        symbols = list(dict.fromkeys(symbols + _namesakes(sides, targets[0])))
    if not doubt and resolver.rules_of(file).overloads_are_distinct:
        doubt = _why_more_overloads(sides, place, targets[0], holders)
    return Callees(symbols, doubt, is_through_class=bool(holders) and _is_class(file, site, holders))


def _symbols(parts: list[Value]) -> list[Symbol]:
    slots = (part for part in parts if isinstance(part, Slot) and part.binding.definition >= 0)
    return [Symbol(slot.file, slot.binding.definition) for slot in slots]


def _is_function(part: Value) -> bool:
    """Rather than a variable that holds one, or a name that was bound again."""
    if not isinstance(part, Slot) or part.binding.definition < 0:
        return False
    return isinstance(part.file.expressions[part.binding.value], ir.Body)


def _is_class(file: File, site: ir.Site, holders: list[Value]) -> bool:
    receiver = file.expressions[site.of] if isinstance(site, ir.Member) else None
    if isinstance(receiver, ir.Derived) and receiver.step == ir.Step.SUPER:
        return False
    return all(isinstance(one, Entity) and not one.is_instance for one in holders)


def _overloads_anywhere(sides: Sides, file: File) -> bool:
    habits = sides.habits(file)
    return bool(habits and habits.overloads_anywhere)


def _namesakes(sides: Sides, symbol: Symbol) -> list[Symbol]:
    """Of the same type or of none, wherever they are declared."""
    files, found = sides.files_beside(symbol.file), symbol.definition
    family = files.table.family(symbol.file.language)
    paths = [path for path in files.reader.files_defining(found.name) if files.languages[path] in family]
    return [
        other
        for file in files.load(nearest(paths, symbol.file.path, _MAX_FILES))
        for other in file.named.get(found.name, ())
        if other.definition.kind in CALLABLE_KINDS or other.definition.kind == "prototype"
        if _may_overload(other, symbol)
    ]


def _may_overload(other: Symbol, symbol: Symbol) -> bool:
    is_free = other.parent.definition.kind not in TYPE_KINDS or "static " in other.definition.signature
    return (
        is_free or other.definition.qualified.split(".")[-2:] == symbol.definition.qualified.split(".")[-2:]
    )


def _why_more_overloads(sides: Sides, place: Place, target: Symbol, holders: list[Value]) -> str | None:
    file, site = place.file, place.site
    hierarchy = sides.graph_of(target.file).hierarchy
    if hierarchy.is_constructor(target):
        own = instance_of(hierarchy.holder(target))
        return why_open(sides, file, [own], site.name, inherits=False)
    scope = site.scope if isinstance(site, ir.Name) else -1
    while scope >= 0 and not holders:
        if file.scopes[scope].kind in (ir.Kind.CLASS, ir.Kind.INTERFACE):
            holders = [Entity(file, scope, is_instance=True)]
        scope = file.scopes[scope].parent
    if is_standard_member(sides, file, holders, site.name):
        return "the standard library has a method of that name"
    return why_open(sides, file, holders, site.name)


def _constructors(sides: Sides, user: File, built: Symbol) -> Callees:
    """With the classes up to the one that declares them, since each may have one made for it."""
    resolver, entity = sides.graph_of(user).resolver, instance_of(built)
    if entity is None or not built.file.is_deep:
        return Callees([built])
    rules, symbols = resolver.rules_of(built.file), list[Symbol]()
    are_inherited = not rules.overloads_are_distinct
    for one in (resolver.ask(lambda: resolver.ancestors(entity)) or [None]) if are_inherited else [entity]:
        if isinstance(one, Outside) and one.name in rules.empty_bases:
            continue
        if not isinstance(one, Entity):
            return Callees(symbols, "a base class from outside the repository may take it")
        if one.scope.definition >= 0:
            symbols.append(Symbol(one.file, one.scope.definition))
        own = [found.definition for found in one.scope.names.get(rules.constructor, ())]
        if own:
            symbols += [Symbol(one.file, number) for number in own if number >= 0]
            break
    is_bare = all(symbol.definition.kind in TYPE_KINDS for symbol in symbols)
    doubt = (
        None
        if are_inherited and not is_bare
        else why_open(sides, user, [entity], rules.constructor, inherits=False)
    )
    return Callees(
        list(dict.fromkeys(symbols)), doubt, takes_nothing=is_bare and bool(rules.constructor) and not doubt
    )
