"""The tree walk and the bookkeeping that every extractor shares."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from tree_sitter import Language, Node, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, VALUE, Binding, Body, Kind, Member, Name, Scope, Step

Handler = Callable[[Any, Node], int]


class Extractor:
    """A method `on_TYPE` handles the nodes of that type, and returns the index of their expression.

    Other nodes are searched for handled ones, unless `LEAVES` gives their value.
    """

    LEAVES: tuple[tuple[int, str], ...] = ()

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        self.source = source
        self.expressions: list[ir.AnyExpression] = [ir.Builtin(name) for name in ir.PRIMITIVES]
        self.scopes = [Scope(Kind.MODULE, -1, {})]
        self.scope = 0
        self.facts = ir.Facts(list(map(len, source.split(b"\n"))), self.expressions, self.scopes)
        self.definition_at = definition_at  # the byte where a name is defined -> its definition
        self._root = tree.root_node
        extractor: Any = type(self)
        self._handlers = _handlers(extractor, tree.language)

    def run(self) -> ir.Facts:
        for statement in self._root.named_children:
            try:
                self.visit(statement)
            except RecursionError:
                self.scope, self.facts.is_complete = 0, False
        return self.facts

    def visit(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        handlers = self._handlers
        if handler := handlers.get(node.kind_id):
            return handler(self, node)
        for child in node.named_children:
            if handler := handlers.get(child.kind_id):
                handler(self, child)
            else:
                self.visit(child)
        return UNKNOWN

    def field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    def each(self, node: Node | None) -> tuple[int, ...]:
        """The values of a node's children."""
        if node is None:
            return ()
        return tuple([self.visit(child) for child in node.named_children if not child.is_extra])

    def last(self, node: Node) -> int:
        """The handler of a node that only wraps a value."""
        values = self.each(node)
        return values[-1] if values else UNKNOWN

    def first(self, node: Node) -> int:
        """The handler of a node whose later children leave the value's type as it is."""
        return self.each(node)[0]

    def awaited(self, node: Node) -> int:
        return self.derive(Step.AWAIT, self.last(node))

    def superclass(self, node: Node) -> int:
        owner = self.enclosing(Kind.CLASS)
        return self.derive(Step.SUPER, self.add(Body(owner))) if owner >= 0 else UNKNOWN

    def package(self, node: Node) -> int:
        self.facts.package = self.text(node.named_children[-1]) if node.named_child_count else ""
        return UNKNOWN

    def block(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.BLOCK)
        value = self.last(node)
        self.scope = outer
        return value

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def add(self, expression: ir.AnyExpression) -> int:
        self.expressions.append(expression)
        return len(self.expressions) - 1

    def name(self, node: Node, space: int = VALUE) -> int:
        start, end = node.byte_range
        expressions = self.expressions
        expressions.append(Name(self.source[start:end].decode(errors="replace"), start, self.scope, space))
        return len(expressions) - 1

    def member(self, of: int, node: Node | None, space: int = VALUE) -> int:
        if node is None:
            return UNKNOWN
        start, end = node.byte_range
        expressions = self.expressions
        expressions.append(Member(self.source[start:end].decode(errors="replace"), start, of, space))
        return len(expressions) - 1

    def silent_member(self, of: int, name: str) -> int:
        return self.add(Member(name, 0, of, VALUE, ir.SILENT)) if of else UNKNOWN

    def derive(self, step: Step, of: int, key: int = -1) -> int:
        return self.add(ir.Derived(step, of, key)) if of else UNKNOWN

    def builtin(self, name: str, *arguments: int) -> int:
        return self.add(ir.Builtin(name, arguments))

    def union(self, parts: Iterable[int]) -> int:
        distinct = tuple(dict.fromkeys(parts))[:16]
        return self.add(ir.Union(distinct)) if len(distinct) > 1 else distinct[0] if distinct else UNKNOWN

    def intersection(self, parts: Iterable[int]) -> int:
        known = tuple(filter(None, parts))
        return self.add(ir.Intersection(known)) if len(known) > 1 else known[0] if known else UNKNOWN

    def mark(self, index: int, role: int) -> int:
        """Gives a role to the site that an expression ends in."""
        expression = self.expressions[index]
        if type(expression) is ir.Instance:
            expression = self.expressions[expression.type]
        if type(expression) is Name or type(expression) is Member:
            expression.role = role
        return index

    def call(
        self, callee: int, arguments: tuple[int, ...], types: tuple[int, ...] = (), constructs: bool = False
    ) -> int:
        call = self.add(ir.Call(self.mark(callee, ir.CALL), arguments, types, constructs))
        for position, argument in enumerate(arguments):
            if literal := self.literal(argument):
                literal.expected = self.derive(Step.ARGUMENT, call, position)
        return call

    def expect(self, value: int, expected: int) -> None:
        if literal := self.literal(value):
            literal.expected = expected

    def literal(self, index: int) -> Scope | None:
        """The scope of a function or object literal, which its context may give a type."""
        expression = self.expressions[index]
        return self.scopes[expression.scope] if type(expression) is Body else None

    def open(self, kind: Kind, name: Node | None = None) -> Scope:
        """Starts a scope. The caller restores `self.scope` when it ends."""
        scope = Scope(kind, self.scope, {})
        if name is not None:
            scope.definition = self.definition_at.get(name.start_byte, -1)
        self.scope = len(self.scopes)
        self.scopes.append(scope)
        return scope

    def enclosing(self, *kinds: Kind) -> int:
        scope = self.scope
        while scope >= 0 and self.scopes[scope].kind not in kinds:
            scope = self.scopes[scope].parent
        return scope

    def receiver(self, _node: Node | None = None) -> int:
        """`self` or `this`, in the nearest type."""
        owner = self.enclosing(Kind.CLASS, Kind.INTERFACE, Kind.EXTENSION)
        return self.add(ir.Receiver(owner)) if owner >= 0 else UNKNOWN

    def bind(self, node: Node, value: int, space: int = VALUE, scope: int | None = None) -> Binding:
        """Declares a name that its whole scope sees."""
        start, end = node.byte_range
        binding = Binding(value, space, 0, self.definition_at.get(start, -1))
        return self.bind_as(self.source[start:end].decode(errors="replace"), binding, scope)

    def bind_as(self, name: str, binding: Binding, scope: int | None = None) -> Binding:
        self.scopes[self.scope if scope is None else scope].names.setdefault(name, []).append(binding)
        return binding

    def bind_local(self, node: Node, value: int) -> Binding:
        """Declares a name that only the code after it sees."""
        binding = self.bind(node, value)
        binding.start = len(self.expressions)
        return binding

    def bind_alias(self, name: str, value: int, scope: int | None = None) -> Binding:
        return self.bind_as(name, Binding(value, ir.ANY, is_alias=True), scope)

    def type_variable(self, name: Node, bound: int = UNKNOWN, default: int = UNKNOWN) -> int:
        variable = self.add(ir.TypeVariable(self.text(name), bound, default))
        self.bind(name, variable, ir.TYPE)
        return variable


@cache
def _handlers(extractor: type[Extractor], language: Language) -> dict[int, Handler]:
    leaves = {kind: _constant(value) for value, kinds in extractor.LEAVES for kind in kinds.split()}
    handlers: dict[int, Handler] = {}
    for kind_id in range(language.node_kind_count):
        kind = language.node_kind_for_id(kind_id) or ""
        if handler := getattr(extractor, f"on_{kind}", None) or leaves.get(kind):
            handlers[kind_id] = handler
    return handlers


def _constant(value: int) -> Handler:
    return lambda extractor, node: value
