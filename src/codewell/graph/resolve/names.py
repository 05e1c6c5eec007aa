"""Finding a name's declaration: outward through scopes, or upward through a type's ancestors."""

from collections import deque

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import Kind
from codewell.graph.resolve.rules import Evaluator, Rules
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

SHAPES = frozenset({"list", "map", "tuple", "promise", "option"})
_TYPES = (Kind.CLASS, Kind.INTERFACE, Kind.EXTENSION)
_MAX_ANCESTORS = 2000


def lookup(resolver: Evaluator, file: File, site: ir.Name, position: int, bound: Bound, space: int) -> Value:
    rules, name, number = resolver.rules_of(file), site.name, site.scope
    sees_class, is_lost = rules.class_body_is_scope, False
    while number >= 0:
        scope = file.scopes[number]
        if scope.kind in _TYPES and rules.sees_members:
            owner = Entity(file, number, bound, is_instance=True)
            if isinstance(found := resolver.member(owner, name, space), Slot | Both | Either):
                return found
        elif scope.kind != Kind.OBJECT and (scope.kind not in _TYPES or sees_class):
            here = Entity(file, number, bound if number else ())
            bindings = _visible(rules, scope, name, space, position)
            if not bindings and rules.binds_late and scope.kind != Kind.CLASS:
                bindings = _visible(rules, scope, name, space, ir.END)  # a loop, or a forward reference
            # `use shop::shop;` starts from outside the module, not from the name that it binds.
            if bindings and (
                (found := declared(resolver, here, bindings, space)) or rules.sees_outer_modules
            ):
                return found
            is_lost = is_lost or bool(bindings and not declared(resolver, here, bindings, ir.ANY))
            if scope.bases and scope.kind != Kind.CLASS:
                is_package_first = number == 0 and rules.package_hides_wildcards
                if is_package_first and isinstance(own := rules.global_name(file, name, space), Slot):
                    return own
                wildcard = _inherited(resolver, here, here, name, space)
                if wildcard is not None and not isinstance(wildcard, Outside):
                    return wildcard
        if scope.kind == Kind.MODULE and not rules.sees_outer_modules:
            break
        if scope.kind == Kind.FUNCTION and rules.binds_late:
            position = ir.END  # a function runs after the code around it
        if scope.kind != Kind.BLOCK and space != ir.FIXTURE:
            sees_class = False
        number = scope.parent
    found = rules.global_name(file, name, space)
    # A name whose import leads nowhere is unknown, and not the standard library's.
    return None if is_lost and isinstance(found, Outside) and not found.package else found


def _visible(rules: Rules, scope: ir.Scope, name: str, space: int, position: int) -> list[ir.Binding]:
    bindings = [
        found for found in scope.names.get(name, ()) if found.space & space and found.start <= position
    ]
    if not rules.follows_assignments:
        return bindings[-1:] if bindings and bindings[-1].start else bindings
    reaching = []
    for binding in reversed(bindings):
        if binding.end >= 0 or position < -binding.end:
            reaching.append(binding)
            if position < (abs(binding.end) or ir.END + 1):
                break
    return [binding for binding in reaching if binding.value != ir.NULL] or reaching


def declared(resolver: Evaluator, holder: Entity, bindings: list[ir.Binding], space: int) -> Value:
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


def member(resolver: Evaluator, value: Value, name: str, space: int) -> Value:
    match value:
        case Entity() if value.scope.kind == Kind.FUNCTION:
            is_built_in = ("function", name) in resolver.rules_of(value.file).methods
            return Outside("." + name, (value,)) if is_built_in else None
        case Entity():
            return _entity_member(resolver, value, name, space)
        case Package():
            return resolver.in_package(value, name, space)
        case Outside(shape) if value != NULL:
            return Outside("." + name, (value,)) if shape in SHAPES else value.member(name)
        case Hole(_, limit):
            return resolver.member(limit, name, space)
        case Either(parts):
            return either([resolver.member(part, name, space) for part in parts])
        case Both(parts):
            found = [resolver.member(part, name, space) for part in parts]
            ours = (part for part in found if part and not isinstance(part, Outside))
            return next(ours, None) or both(found)
    return None


def _entity_member(resolver: Evaluator, entity: Entity, name: str, space: int) -> Value:
    rules, kind = resolver.rules_of(entity.file), entity.scope.kind
    if kind == Kind.ALIAS:
        return resolver.member(resolver.evaluate(entity.file, entity.scope.result, entity.bound), name, space)
    if kind in _TYPES:
        receiver = Entity(entity.file, entity.number, entity.bound, is_instance=True)
        return _inherited(resolver, receiver, receiver, name, space, start=0)
    own = _own(resolver, entity, entity, name, space)
    if own is None and entity.scope.bases:
        own = _inherited(resolver, entity, entity, name, space)
    if (own is None or isinstance(own, Outside)) and entity.number == entity.file.facts.exports:
        return rules.module_member(entity, name, space) or own
    return own


def _own(resolver: Evaluator, holder: Entity, receiver: Value, name: str, space: int) -> Value:
    scope = holder.scope
    if name not in scope.names or scope.kind == Kind.FUNCTION:
        return None
    bindings = _visible(resolver.rules_of(holder.file), scope, name, space, ir.END)
    if scope.kind in _TYPES:
        holder = Entity(holder.file, holder.number, rebind(holder.bound, {SELF: receiver}))
    return declared(resolver, holder, bindings, space) if bindings else None


def _inherited(
    resolver: Evaluator, entity: Entity, receiver: Value, name: str, space: int, start: int = 1
) -> Value:
    rules = resolver.rules_of(entity.file)
    gathers_overloads = rules.overloads_are_distinct and space & ir.METHOD and name != rules.constructor
    if start == 0 and not gathers_overloads:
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
        elif not (isinstance(ancestor, Outside) and ancestor.name in rules.empty_bases):
            candidate = resolver.member(ancestor, name, space)
        if isinstance(ancestor, Package) and isinstance(candidate, Package):
            continue  # a wildcard brings no subpackages
        if isinstance(candidate, Outside):
            foreign = foreign or candidate
        elif gathers_overloads and candidate is not None:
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
    resolver: Evaluator, ancestors: list[Value], receiver: Value, name: str, space: int
) -> list[Value]:
    """The same method in sibling extensions: for another trait, or under another build flag."""
    first, rivals = ancestors[0], []
    if not isinstance(first, Entity) or first.scope.kind != Kind.EXTENSION:
        return []
    for other in ancestors[1:]:
        if not isinstance(other, Entity):
            continue
        if other.scope.kind == Kind.CLASS:
            break
        if other.scope.kind == Kind.EXTENSION and bool(other.scope.bases) == bool(first.scope.bases):
            rivals.append(_own(resolver, other, receiver, name, space))
    return rivals


def ancestors(resolver: Evaluator, entity: Entity) -> list[Value]:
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
        return order[::-1]  # each class comes before all of its bases
    queue: deque[Value] = deque([entity])
    while queue:
        if is_new(value := queue.popleft()):
            order.append(value)
            if isinstance(value, Entity):
                order += resolver.rules_of(value.file).extensions(value)
                queue += _written_bases(resolver, value)
    return order


def _bases(resolver: Evaluator, value: Value) -> list[Value]:
    if not isinstance(value, Entity):
        return []
    return [*resolver.rules_of(value.file).extensions(value), *_written_bases(resolver, value)]


def _written_bases(resolver: Evaluator, entity: Entity) -> list[Value]:
    bases = (resolver.evaluate(entity.file, base, entity.bound) for base in entity.scope.bases)
    return [part for base in bases for part in parts_of(base)]
