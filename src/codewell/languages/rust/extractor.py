"""Rust's functions, patterns and expressions."""

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.rust.macros import RustMacros

_WRAPPERS = frozenset({"Some", "Ok"})


class RustExtractor(RustMacros):
    LEAVES = (
        (UNKNOWN, "line_comment block_comment attribute_item inner_attribute_item lifetime label"),
        (UNKNOWN, "visibility_modifier where_clause"),
        (ir.OPAQUE, "unit_type"),
        (ir.STRING, "string_literal raw_string_literal"),
        (ir.NUMBER, "integer_literal float_literal"),
        (ir.BOOLEAN, "boolean_literal"),
    )

    on_identifier = Extractor.name
    on_self = Extractor.receiver
    on_await_expression = Extractor.awaited
    on_parenthesized_expression = on_reference_expression = on_unary_expression = Extractor.last
    on_type_cast_expression = on_unsafe_block = on_async_block = on_else_clause = Extractor.last
    on_block = on_while_expression = Extractor.block

    # Functions

    def on_function_item(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name")
        variables = self.type_parameters(node)
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        listed = node.child_by_field_name("parameters")
        for parameter in listed.named_children if listed else ():
            pattern = parameter.child_by_field_name("pattern")
            value = self.field(parameter, "type")
            if pattern is None and name is None:
                pattern, value = parameter, self.derive(Step.PARAMETER, function, len(scope.parameters))
            if pattern is not None and pattern.type != "self":
                scope.parameters += (value,)
                self._match(pattern, value)
        declared, tail = self.field(node, "return_type"), self.field(node, "body")
        scope.type_parameters, scope.is_variadic = variables, True
        scope.result = declared or (UNKNOWN if name else tail)
        self.scope = outer
        if name:
            is_member = self.scopes[outer].kind in (Kind.EXTENSION, Kind.INTERFACE)
            self.bind(name, function, METHOD if is_member else VALUE)
        return function

    on_function_signature_item = on_closure_expression = on_function_item

    # Patterns

    def on_let_declaration(self, node: Node) -> int:
        declared, value = self.field(node, "type"), self.field(node, "value")
        self.field(node, "alternative")
        self._match(node.child_by_field_name("pattern"), self.intersection((declared, value)))
        return UNKNOWN

    on_let_condition = on_let_declaration

    def _match(self, pattern: Node | None, value: int) -> None:
        if pattern is None:
            return
        kind = pattern.type
        if kind == "identifier" and not self.text(pattern)[:1].isupper():
            self.bind_local(pattern, value)
        elif kind == "tuple_pattern":
            for position, part in enumerate(pattern.children[1::2]):
                self._match(part, self.derive(Step.INDEX, value, position))
        elif kind == "tuple_struct_pattern":
            written = pattern.named_child(0)
            variant = self.path(written, VALUE)
            for position, part in enumerate(pattern.children[2::2]):
                if self.text(written) in _WRAPPERS:
                    self._match(part, self.derive(Step.UNWRAP, value))
                else:
                    self._match(part, self._payload(variant, value, position))
        elif kind == "struct_pattern":
            matched = self.field(pattern, "type")
            for part in pattern.named_children:
                if name := part.child_by_field_name("name"):
                    inner, field = part.child_by_field_name("pattern"), self.member(matched, name)
                    if inner:
                        self._match(inner, field)
                    else:
                        self.bind_local(name, field)
        elif kind.endswith("_pattern"):
            for part in pattern.named_children:
                self._match(part, self.derive(Step.ELEMENT, value) if kind == "slice_pattern" else value)
        elif pattern.is_named:
            self.visit(pattern)

    def _payload(self, variant: int, subject: int, position: int) -> int:
        """Of a tuple struct, or of a variant. The subject's own variant knows the enum's type arguments."""
        site = self.expressions[variant]
        own = self.silent_member(subject, site.name) if isinstance(site, ir.Member) else UNKNOWN
        parts = [
            self.derive(Step.ARGUMENT, self.add(ir.Call(one)), position) for one in (own, variant) if one
        ]
        if isinstance(site, ir.Name):
            parts.append(self.silent_member(self.add(ir.Instance(variant)), str(position)))
        return self.intersection(parts)

    def on_if_expression(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.BLOCK)
        self.field(node, "condition")
        value = self.field(node, "consequence")
        self.scope = outer
        return self.union((value, self.field(node, "alternative")))

    def on_match_expression(self, node: Node) -> int:
        outer, subject, body = self.scope, self.field(node, "value"), node.child_by_field_name("body")
        values = []
        for arm in body.named_children if body else ():
            if pattern := arm.child_by_field_name("pattern"):
                self.open(Kind.BLOCK)
                self._match(pattern.child(0) if pattern.child_count else None, subject)
                self.field(pattern, "condition")
                values.append(self.field(arm, "value"))
                self.scope = outer
        return self.union(values)

    def on_for_expression(self, node: Node) -> int:
        outer, element = self.scope, self.derive(Step.ELEMENT, self.field(node, "value"))
        self.open(Kind.BLOCK)
        self._match(node.child_by_field_name("pattern"), element)
        self.field(node, "body")
        self.scope = outer
        return UNKNOWN

    # Expressions

    def on_expression_statement(self, node: Node) -> int:
        value = self.last(node)
        return UNKNOWN if self.source.endswith(b";", 0, node.end_byte) else value

    def on_scoped_identifier(self, node: Node) -> int:
        return self.path(node, VALUE)

    def on_field_expression(self, node: Node, space: int = VALUE) -> int:
        return self.member(self.field(node, "value"), node.child_by_field_name("field"), space)

    def on_call_expression(self, node: Node) -> int:
        function, types = node.child_by_field_name("function") or node.child(0), tuple[int, ...]()
        if function.type == "generic_function":
            types = self.each(function.child_by_field_name("type_arguments"))
            function = function.named_child(0)
        is_method = function.type == "field_expression"
        callee = self.on_field_expression(function, METHOD) if is_method else self.visit(function)
        return self.call(callee, self.each(node.child_by_field_name("arguments")), types)

    def on_struct_expression(self, node: Node) -> int:
        built = self.mark(self.path(node.child_by_field_name("name"), TYPE), ir.CALL)
        value, body = self.add(ir.Call(built, constructs=True)), node.child_by_field_name("body")
        for part in body.named_children if body else ():
            if part.type != "base_field_initializer" and part.named_child_count:
                self.member(value, part.child_by_field_name("field") or part.named_children[-1])
            self.visit(part.child_by_field_name("value") or part)
        return value

    def on_try_expression(self, node: Node) -> int:
        return self.derive(Step.UNWRAP, self.last(node))

    def on_index_expression(self, node: Node) -> int:
        of = self.each(node)[0]
        return of if node.named_children[-1].type == "range_expression" else self.derive(Step.INDEX, of)

    def on_tuple_expression(self, node: Node) -> int:
        return self.builtin("tuple", *self.each(node))

    def on_array_expression(self, node: Node) -> int:
        return self.builtin("list", *self.each(node)[:1])
