"""Finding a name's declaration: outward through scopes, or upward through a type's ancestors."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve.values import (
    NULL,
    SELF,
    Both,
    Bound,
    Either,
    Entity,
    Hole,
    Outside,
    Package,
    Slot,
    Value,
    both,
    either,
    parts_of,
    rebind,
)

if TYPE_CHECKING:
    from codewell.graph.resolve.resolver import Resolver

SHAPES = frozenset({"list", "map", "tuple", "promise", "option"})
_TYPES = (Kind.CLASS, Kind.INTERFACE, Kind.EXTENSION)
EMPTY_BASES = frozenset({"Generic", "Protocol", "ABC", "object", "Object"})
_MAX_ANCESTORS = 2000


def lookup(resolver: Resolver, file: File, site: ir.Name, position: int, bound: Bound, space: int) -> Value:
    rules, name, number = resolver.rules_of(file), site.name, site.scope
    in_own_body, wildcard = True, None
    while number >= 0:
        scope = file.scopes[number]
        if scope.kind in _TYPES and rules.sees_members:
            owner = Entity(file, number, bound, is_instance=True)
            if isinstance(found := resolver.member(owner, name, space), Slot | Both | Either):
                return found
        elif scope.kind != Kind.OBJECT and (
            scope.kind not in _TYPES or _sees_class(rules.reassigns, in_own_body, space)
        ):
            here = Entity(file, number, bound if number else ())
            bindings = _visible(scope, name, space, position, rules.reassigns)
            if not bindings and rules.reassigns and scope.kind != Kind.CLASS:
                bindings = _visible(scope, name, space, ir.END, True)  # a loop, or a forward reference
            # Rust's `use shop::shop;` starts from the crate, not from the name that it binds.
            if bindings and (
                (found := declared(resolver, here, bindings, space)) or rules.sees_outer_modules
            ):
                return found
            if scope.bases and scope.kind != Kind.CLASS:
                if (
                    number == 0
                    and rules.sees_members
                    and isinstance(own := rules.global_name(file, name, space), Slot)
                ):
                    return own  # a package's own classes come before wildcard imports
                wildcard = _inherited(resolver, here, here, name, space)
                if wildcard is not None and not isinstance(wildcard, Outside):
                    return wildcard
        if scope.kind == Kind.MODULE and not rules.sees_outer_modules:
            break
        if scope.kind == Kind.FUNCTION and rules.reassigns:
            position = ir.END  # a function runs after the code around it
        in_own_body = in_own_body and scope.kind == Kind.BLOCK
        number = scope.parent
    return rules.global_name(file, name, space)


def _sees_class(is_python: bool, in_own_body: bool, space: int) -> bool:
    return is_python and (in_own_body or space == ir.FIXTURE)


def _visible(scope: ir.Scope, name: str, space: int, position: int, reassigns: bool) -> list[ir.Binding]:
    bindings = [
        found for found in scope.names.get(name, ()) if found.space & space and found.start <= position
    ]
    if not reassigns:
        return bindings[-1:] if bindings and bindings[-1].start else bindings
    reaching = []
    for binding in reversed(bindings):
        if binding.end >= 0 or position < -binding.end:
            reaching.append(binding)
            if position < (abs(binding.end) or ir.END + 1):
                break
    return [binding for binding in reaching if binding.value != ir.NULL] or reaching


def declared(resolver: Resolver, holder: Entity, bindings: list[ir.Binding], space: int) -> Value:
    """Imports and exports are followed at once, so that every slot is an original declaration."""
    file, bound = holder.file, holder.bound
    found = [
        resolver.locate(file, binding.value, bound, space)
        if binding.is_alias and binding.definition < 0
        else Slot(file, binding, bound)
        for binding in bindings
    ]
    if len(found) == 1:
        return found[0]
    return both(found) if resolver.rules_of(file).overloads else either(found)


def member(resolver: Resolver, value: Value, name: str, space: int) -> Value:
    match value:
        case Entity() if value.scope.kind == Kind.FUNCTION:
            is_built_in = name in resolver.rules_of(value.file).function_methods
            return Outside("." + name, (value,)) if is_built_in else None
        case Entity():
            return _entity_member(resolver, value, name, space)
        case Package(language):
            return resolver.rules[language].package_member(value, name, space)
        case Outside(shape) if value != NULL:
            return Outside("." + name, (value,)) if shape in SHAPES else Outside(name)
        case Hole(_, limit):
            return resolver.member(limit, name, space)
        case Either(parts):
            return either([resolver.member(part, name, space) for part in parts])
        case Both(parts):
            found = [resolver.member(part, name, space) for part in parts]
            return next((part for part in found if part and not isinstance(part, Outside)), None) or both(
                found
            )
    return None


def _entity_member(resolver: Resolver, entity: Entity, name: str, space: int) -> Value:
    rules, kind = resolver.rules_of(entity.file), entity.scope.kind
    if kind == Kind.ALIAS:
        return resolver.member(resolver.evaluate(entity.file, entity.scope.result, entity.bound), name, space)
    receiver = (
        Entity(entity.file, entity.number, entity.bound, is_instance=True) if kind in _TYPES else entity
    )
    if kind in _TYPES:
        return _inherited(resolver, receiver, receiver, name, space, start=0)
    own = _own(resolver, entity, entity, name, space)
    if own is None:
        own = _inherited(resolver, entity, entity, name, space) if entity.scope.bases else None
    if (own is None or isinstance(own, Outside)) and entity.number == entity.file.facts.exports:
        return rules.module_member(entity, name, space) or own
    return own


def _own(resolver: Resolver, holder: Entity, receiver: Value, name: str, space: int) -> Value:
    scope = holder.scope
    if name not in scope.names or scope.kind == Kind.FUNCTION:
        return None
    bindings = _visible(scope, name, space, ir.END, resolver.rules_of(holder.file).reassigns)
    if scope.kind in _TYPES:
        holder = Entity(holder.file, holder.number, rebind(holder.bound, {SELF: receiver}))
    return declared(resolver, holder, bindings, space) if bindings else None


def _inherited(
    resolver: Resolver, entity: Entity, receiver: Value, name: str, space: int, start: int = 1
) -> Value:
    rules = resolver.rules_of(entity.file)
    gathers = (
        rules.sees_members and bool(space & ir.METHOD) and name != rules.constructor
    )  # inherited overloads
    if start == 0 and not gathers:
        own = _own(resolver, entity, receiver, name, space)
        if own is not None and not _is_implied(own):
            return own
    found: list[Value] = []
    foreign: Value = None
    ancestors = resolver.ancestors(entity)
    for position, ancestor in enumerate(ancestors[start:], start):
        candidate = None
        if isinstance(ancestor, Entity):
            is_wildcard = position > 0 and ancestor.scope.kind not in _TYPES
            if not is_wildcard or resolver.rules_of(ancestor.file).is_exported(ancestor, name):
                candidate = _own(resolver, ancestor, receiver, name, space)
        elif not (isinstance(ancestor, Outside) and ancestor.name in EMPTY_BASES):
            candidate = resolver.member(ancestor, name, space)
        if isinstance(ancestor, Package) and isinstance(candidate, Package):
            continue  # a wildcard brings no subpackages
        if isinstance(candidate, Outside):
            foreign = foreign or candidate
        elif gathers and candidate is not None:
            found.append(candidate)
        elif _is_implied(candidate):
            found.insert(0, candidate)
        elif candidate is not None:
            rivals = _rivals(resolver, ancestors[position:], receiver, name, space)
            return both((either([candidate, *rivals]), *found))
    return both(found) or (None if rules.extends_foreign_types else foreign)


def _is_implied(found: Value) -> bool:
    return isinstance(found, Slot) and found.binding.is_implied


def _rivals(
    resolver: Resolver, ancestors: list[Value], receiver: Value, name: str, space: int
) -> list[Value]:
    """The same method in sibling extensions: for another trait, or under another build flag."""
    first, rivals = ancestors[0], []
    if not isinstance(first, Entity) or first.scope.kind != Kind.EXTENSION:
        return []
    for other in ancestors[1:]:
        if isinstance(other, Entity) and other.scope.kind == Kind.CLASS:
            break
        is_sibling = isinstance(other, Entity) and other.scope.kind == Kind.EXTENSION
        if is_sibling and isinstance(other, Entity) and bool(other.scope.bases) == bool(first.scope.bases):
            rivals.append(_own(resolver, other, receiver, name, space))
    return rivals


def ancestors(resolver: Resolver, entity: Entity) -> list[Value]:
    """An entity and all that it takes members from, in the order in which they are searched."""
    seen: set[tuple[File, int]] = set()
    order: list[Value] = []

    def is_new(value: Value) -> bool:
        if not isinstance(value, Entity):
            return True
        known = len(seen)
        seen.add((value.file, value.number))
        return known < len(seen) <= _MAX_ANCESTORS

    def visit(value: Value) -> None:
        if is_new(value):
            for base in reversed(_bases(resolver, value)):
                visit(base)
            order.append(value)

    if not resolver.rules_of(entity.file).prefers_shallow_bases:
        visit(entity)
        return order[::-1]  # each class comes before all of its bases, as in Python's linearisation
    queue: deque[Value] = deque([entity])
    while queue:
        if is_new(value := queue.popleft()):
            order.append(value)
            if isinstance(value, Entity):
                order += resolver.rules_of(value.file).extensions(value)
                queue += _written_bases(resolver, value)
    return order


def _bases(resolver: Resolver, value: Value) -> list[Value]:
    if not isinstance(value, Entity):
        return []
    return [*resolver.rules_of(value.file).extensions(value), *_written_bases(resolver, value)]


def _written_bases(resolver: Resolver, entity: Entity) -> list[Value]:
    bases = (resolver.evaluate(entity.file, base, entity.bound) for base in entity.scope.bases)
    return [part for base in bases for part in parts_of(base)]
