"""JavaScript's and TypeScript's statements: variables, functions and classes."""

import re

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, VALUE, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.javascript.expressions import EcmaExpressions

_EXPORTING = re.compile(rb"\(?(?:exports ?= ?)?module\.exports ?=")
_COMPONENT_PART = re.compile(rb"[A-Z]\w*\.[A-Z]\w* = [A-Z]\w*")  # `Card.Header = Header`
_ARROWS = frozenset({"arrow_function", "function_type", "constructor_type"})


class EcmaExtractor(EcmaExpressions):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._returns: list[int] = []

    on_statement_block = on_for_statement = on_switch_body = Extractor.block

    # Variables

    def on_variable_declarator(self, node: Node, scope: int | None = None) -> int:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        declared, given = self.visit(written), node.child_by_field_name("value")
        value = self.visit(given) if given else ir.NULL
        self.expect(value, declared)
        outer, self.scope = self.scope, self.scope if scope is None else scope
        self.destructure(name, declared if written else value, written is not None, self._is_import(value))
        if given and _EXPORTING.match(self.source, given.start_byte):
            for binding in self.scopes[self.scope].names.get(self.text(name), ()):
                self.share_exports(binding)
        self.scope = outer
        return UNKNOWN

    def _is_import(self, value: int) -> bool:
        expression = self.expressions[value]
        while isinstance(expression, ir.Member | ir.Derived):
            expression = self.expressions[expression.of]
        return isinstance(expression, ir.Import)

    def on_variable_declaration(self, node: Node) -> int:
        """`var` belongs to the whole function."""
        for declarator in node.named_children:
            if declarator.type == "variable_declarator":
                self.on_variable_declarator(declarator, self.enclosing(Kind.FUNCTION, Kind.MODULE))
        return UNKNOWN

    def on_assignment_expression(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        name = left.child_by_field_name("property") if left else None
        if left is None or name is None:
            target, value = self.visit(left), self.visit(right)
            site = self.expressions[target]
            variable = self.find_binding(site.name) if isinstance(site, ir.Name) else None
            if variable and not variable.is_declared and not variable.is_alias:
                variable.value = self.union((variable.value, value))
            return value
        of = left.child_by_field_name("object")
        if self.source.startswith(b"module.exports", left.start_byte) and self.text(left) == "module.exports":
            return self.assign_module(name, self.visit(right))
        if of is not None and of.type == "this":
            return self._assign_field(left, name, self.visit(right))
        is_export = self.source.endswith(b"exports.", 0, name.start_byte)
        is_part = self.scope == 0 and _COMPONENT_PART.fullmatch(self.source, *node.byte_range)
        adds_member = is_export or is_part or name.start_byte in self.definition_at
        holder = self.holder_of(of) if adds_member else -1
        target = self.visit(left) if holder < 0 else UNKNOWN
        if holder >= 0 and right is not None and right.type == "function_expression":
            is_class = self.scopes[holder].kind == Kind.CLASS
            self.next_this = self.add(ir.Receiver(holder) if is_class else Body(holder))
        value = self.visit(right)
        if holder >= 0:
            self.assign_member(holder, name, value)
        self.expect(value, target)
        return value

    def _assign_field(self, target: Node, name: Node, value: int) -> int:
        this = self.expressions[self.this]
        known = self.scopes[this.scope].names.get(self.text(name)) if isinstance(this, ir.Receiver) else None
        if isinstance(this, ir.Receiver) and not known:
            self.bind(name, value, scope=this.scope).is_implied = True
        elif known and not known[0].is_declared:
            known[0].value = self.union((known[0].value, value))
        self.visit(target)
        return value

    def on_for_in_statement(self, node: Node) -> int:
        outer, of = self.scope, self.field(node, "right")
        self.open(Kind.BLOCK)
        if node.child_by_field_name("kind"):
            iterates = self.text(node.child_by_field_name("operator")) == "of"
            self.destructure(
                node.child_by_field_name("left"), self.derive(Step.ELEMENT, of) if iterates else ir.STRING
            )
        self.field(node, "body")
        self.scope = outer
        return UNKNOWN

    def on_catch_clause(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.BLOCK)
        self.destructure(node.child_by_field_name("parameter"), UNKNOWN)
        self.field(node, "body")
        self.scope = outer
        return UNKNOWN

    def on_if_statement(self, node: Node) -> int:
        """`if (local instanceof Class)` gives the local that type."""
        outer, first = self.scope, len(self.expressions)
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        words = self.text(condition)[1:-1].split(maxsplit=4) if condition else []
        if words[1:2] == ["instanceof"] and words[3:4] in ([], ["&&"]) and len(self.expressions) > first + 1:
            subject, tested = self.expressions[first], first + 1 + words[2].count(".")
            if isinstance(subject, ir.Name) and subject.name == words[0] and tested < len(self.expressions):
                self.open(Kind.BLOCK)
                narrowed = self.intersection((self.add(ir.Instance(tested)), first))
                self.bind_as(subject.name, ir.Binding(narrowed))
        self.field(node, "consequence")
        self.scope = outer
        return self.field(node, "alternative")

    # Functions and classes

    def on_return_statement(self, node: Node) -> int:
        self._returns.append(self.last(node) if node.named_child_count else ir.NULL)
        return UNKNOWN

    def _function(self, node: Node) -> int:
        saved = self.scope, self._returns, self.this
        if node.type not in _ARROWS:
            self.this = self.next_this
        self._returns, self.next_this = [], UNKNOWN
        variables = self.type_parameters(node)
        name = node.child_by_field_name("name")
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        if name and node.type == "function_expression":
            self.bind(name, function)
        self.parameters(node, scope, function)
        if "this" in scope.names:
            self.this = scope.names["this"][0].value
        written = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        declared, body = self.visit(written), node.child_by_field_name("body")
        if body is not None and body.type == "statement_block":
            self.each(body)
        else:
            self._returns.append(self.visit(body))
            if body is not None and isinstance(self.expressions[self._returns[-1]], ir.Import):
                # `() => import("./Page")` is how a framework is given a default export to load later.
                self.add(ir.Member(ir.DEFAULT_EXPORT, body.start_byte, self._returns[-1]))
        scope.type_parameters, scope.result = variables, declared if written else self._inferred(node)
        for value in self._returns:
            if literal := self.literal(value):
                expected = declared or self.add(ir.Call(self.derive(Step.EXPECTED, function)))
                literal.expected = self.derive(Step.AWAIT, expected)
        self.scope, self._returns, self.this = saved
        return function

    def _inferred(self, node: Node) -> int:
        value = self.union(self._returns)
        is_async = self.source.find(b"async", node.start_byte, node.start_byte + 21) >= 0
        return self.builtin("promise", value) if value and is_async else value

    on_arrow_function = on_function_expression = on_generator_function = on_function_type = _function

    def on_function_declaration(self, node: Node) -> int:
        self.next_this = UNKNOWN
        self.bind(node.child_by_field_name("name") or node, self._function(node))
        return UNKNOWN

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_method_definition(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        keywords = self.source[node.start_byte : name.start_byte].split() if name else []
        if self.scopes[self.scope].kind == Kind.CLASS:
            self.next_this = self.add(Body(self.scope) if b"static" in keywords else ir.Receiver(self.scope))
        function = self._function(node)
        scope = self.literal(function)
        if scope and b"set" not in keywords:
            self.bind_member(name, scope.result if b"get" in keywords else function).is_declared = True
        return function

    on_method_signature = on_abstract_method_signature = on_method_definition

    def on_call_signature(self, node: Node) -> int:
        self.bind_as("()" if node.type == "call_signature" else "new", ir.Binding(self._function(node)))
        return UNKNOWN

    on_construct_signature = on_call_signature
    on_constructor_type = _function

    def on_public_field_definition(self, node: Node) -> int:
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        outer_this, self.this = self.this, self.add(ir.Receiver(self.scope))
        written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
        declared, value = self.visit(written), self.visit(given) if given else ir.NULL
        self.expect(value, declared)
        name = node.child_by_field_name("name") or node.child_by_field_name("property")
        self.bind_member(name, declared if written else value).is_declared = written is not None
        self.this = outer_this
        return UNKNOWN

    on_field_definition = on_public_field_definition

    def on_class(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name")
        variables, bases = self.type_parameters(node), list[int]()
        for child in node.named_children:
            if child.type == "class_heritage":
                bases = [
                    self.mark(base, ir.INHERIT)
                    for clause in child.named_children
                    for base in self._bases(clause)
                ]
            elif child.type == "decorator":
                self.visit(child)
        scope = self.open(Kind.CLASS, name)
        scope.bases, scope.type_parameters = tuple(bases), variables
        body = self.add(Body(self.scope))
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        if name:
            self.bind(name, body, VALUE | TYPE)
        return body

    on_class_declaration = on_abstract_class_declaration = on_class

    def _bases(self, clause: Node) -> tuple[int, ...]:
        if clause.type == "implements_clause":
            return self.each(clause)
        base = self.visit(clause.child_by_field_name("value") or clause)
        return (self.add(ir.Instance(base, self.each(clause.child_by_field_name("type_arguments")))),)

    def on_enum_declaration(self, node: Node) -> int:
        outer, name, listed = self.scope, node.child_by_field_name("name"), node.child_by_field_name("body")
        self.open(Kind.CLASS, name)
        body = self.add(Body(self.scope))
        for member in listed.named_children if listed else ():
            self.field(member, "value")
            self.bind_member(member.child_by_field_name("name") or member, ir.OPAQUE)
        self.scope = outer
        self.bind(name or node, body, VALUE | TYPE)
        return UNKNOWN

    def on_internal_module(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name")
        self.open(Kind.MODULE, name)
        body = self.add(Body(self.scope))
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        self.bind(name or node, body, VALUE | TYPE)
        return UNKNOWN

    on_module = on_internal_module
