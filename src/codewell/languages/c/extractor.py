"""C's and C++'s statements and expressions."""

import re

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, VALUE, Kind, Step
from codewell.languages.c.declarations import CDeclarations
from codewell.languages.c.preprocessor import CPreprocessor
from codewell.languages.c.types import inside
from codewell.languages.extractor import Extractor

_CASTS = frozenset({"static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_POINTER_CASTS = frozenset({"static_pointer_cast", "dynamic_pointer_cast", "const_pointer_cast"})
_PAIR = {"first": 0, "second": 1}
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class CExtractor(CDeclarations, CPreprocessor):
    LEAVES = (
        (
            UNKNOWN,
            "comment placeholder_type_specifier attribute_specifier attribute_declaration preproc_call",
        ),
        (UNKNOWN, "type_qualifier access_specifier break_statement goto_statement requires_clause"),
        (ir.BOOLEAN, "true false"),
        (ir.NULL, "null"),
    )

    on_parenthesized_expression = on_comma_expression = on_update_expression = Extractor.last
    on_assignment_expression = on_cast_expression = Extractor.first

    # Statements

    def on_compound_statement(self, node: Node) -> int:
        outer, self.locals = self.locals, self.locals.copy()
        for child in node.named_children:
            self.visit(child)
        self.locals = outer
        return UNKNOWN

    on_for_statement = on_catch_clause = on_compound_statement

    def on_for_range_loop(self, node: Node) -> int:
        outer, self.locals = self.locals, self.locals.copy()
        self.field(node, "initializer")
        base, element = self.field(node, "type"), self.derive(Step.ELEMENT, self.field(node, "right"))
        name, value = self.declared(node.child_by_field_name("declarator"), base)
        self.bind_locals(name, value if base else element)
        self.field(node, "body")
        self.locals = outer
        return UNKNOWN

    def on_lambda_expression(self, node: Node) -> int:
        outer = self.scope, self.locals
        self.open_function(node.child_by_field_name("declarator") or node, UNKNOWN)
        self.field(node, "captures")
        self.field(node, "body")
        self.scope, self.locals = outer
        return UNKNOWN

    def on_lambda_capture_initializer(self, node: Node) -> int:
        self.bind_locals(node.child_by_field_name("left"), self.field(node, "right"))
        return UNKNOWN

    def on_field_initializer(self, node: Node) -> int:
        """`items_(items)` or `Base(items)`."""
        named = self.path(node.named_children[0], VALUE | TYPE)[0]
        self.add(ir.Call(self.built(named), self.each(node.named_children[-1]), constructs=True))
        return UNKNOWN

    def on_ERROR(self, node: Node) -> int:
        for child in node.named_children:
            first, value = len(self.expressions), self.visit(child)
            if value >= first and self.source.startswith(b"(", child.end_byte):
                self.mark(value, ir.CALL)
        return UNKNOWN

    # Expressions

    def on_identifier(self, node: Node) -> int:
        start, end = node.byte_range
        name = self.source[start:end].decode(errors="replace")
        if (local := self.locals.get(name)) is not None:
            return local
        expressions = self.expressions
        expressions.append(ir.Name(name, start, self.scope, VALUE | TYPE))
        return len(expressions) - 1

    def on_this(self, node: Node) -> int:
        return self.pointer(self.receiver())

    def on_number_literal(self, node: Node) -> int:
        if not self.is_cpp:
            return UNKNOWN  # only overloads need the types of literals
        text = self.text(node).lstrip("-").lower()
        if re.fullmatch(r"\d{1,9}|0x[\da-f]{1,7}", text):
            return self.primitive("int")
        return self.primitive("float" if text.endswith("f") else "double") if "." in text else ir.NUMBER

    def on_char_literal(self, node: Node) -> int:
        return self.primitive("char")

    def on_string_literal(self, node: Node) -> int:
        is_plain = self.is_cpp and self.source.startswith((b'"', b'R"'), node.start_byte)
        return self.pointer(self.primitive("char")) if is_plain else UNKNOWN

    on_raw_string_literal = on_string_literal

    def on_concatenated_string(self, node: Node) -> int:
        return max(self.each(node)[:1], default=UNKNOWN)

    def on_sizeof_expression(self, node: Node) -> int:
        self.each(node)
        return self.primitive("size_t")

    def on_binary_expression(self, node: Node) -> int:
        left, right = self.field(node, "left"), node.child_by_field_name("right")
        self.visit(right)
        operator = node.children[1].type
        if operator in _COMPARISONS:
            return ir.BOOLEAN
        is_offset = operator in "+-" and right is not None and right.type == "number_literal"
        return (
            left if is_offset and b"." not in self.source[slice(*node.children[-1].byte_range)] else UNKNOWN
        )

    def on_unary_expression(self, node: Node) -> int:
        self.field(node, "argument")
        return ir.BOOLEAN if self.source.startswith(b"!", node.start_byte) else UNKNOWN

    def on_conditional_expression(self, node: Node) -> int:
        return self.union(self.each(node)[1:])

    def on_pointer_expression(self, node: Node) -> int:
        value = self.field(node, "argument")
        is_address = self.source.startswith(b"&", node.start_byte)
        return self.pointer(value) if is_address else self.derive(Step.ENTER, value)

    def on_subscript_expression(self, node: Node) -> int:
        return self.derive(Step.INDEX, self.each(node)[0])

    def on_field_expression(self, node: Node) -> int:
        return self._field(node)[0]

    def _field(self, node: Node) -> tuple[int, tuple[int, ...]]:
        children = node.children
        of, field = self.visit(children[0]), children[-1]
        if children[-2].type == "->":
            of = self.derive(Step.ENTER, of)
        if field.type != "field_identifier":  # in `cart->Base::total`, the class says which is meant
            return self.path(field, VALUE, None if field.type == "qualified_identifier" else of)
        member = self.member(of, field)
        position = _PAIR.get(self.text(field)) if self.is_cpp else None
        if position is not None and not self.source.startswith(b"(", field.end_byte):
            return self.intersection((member, self.derive(Step.INDEX, of, position))), ()
        return member, ()

    def on_call_expression(self, node: Node) -> int:
        function, listed = node.children[0], node.children[-1]
        while function.type == "parenthesized_expression" and function.named_child_count:
            inner = function.named_children[0]
            if inner.type == "identifier" and self.text(inner) not in self.locals and not self.is_cpp:
                return self._cast_or_call(inner, listed)
            function = inner.named_children[0] if inner.type == "pointer_expression" else inner
        kind, first, types = function.type, len(self.expressions), tuple[int, ...]()
        if kind == "field_expression":
            callee, types = self._field(function)
        elif kind in ("qualified_identifier", "template_function"):
            callee, types = self.path(function, VALUE | TYPE)
        else:
            callee = self.visit(function)
        arguments, site = self.each(listed), self.expressions[callee]
        if callee >= first and (type(site) is ir.Name or type(site) is ir.Member):
            site.role = ir.CALL
            if kind == "qualified_identifier" and type(site) is ir.Member:
                site.of = self._as_super(site.of)
            if types and site.name in _CASTS:
                site.role = ir.SILENT
                return types[0]
            if types and (site.name in _MAKERS or site.name in _POINTER_CASTS):
                return self._made(types[0], arguments if site.name in _MAKERS else None)
        return callee if kind == "primitive_type" else self.add(ir.Call(callee, arguments, types))

    def _as_super(self, qualifier: int) -> int:
        """In a method, `Base::save()` is what others write as `super.save()`: it never runs an override."""
        if self.enclosing(Kind.CLASS, Kind.EXTENSION) < 0:
            return qualifier
        self.scopes.append(ir.Scope(Kind.OBJECT, self.scope, {}, bases=(qualifier,)))
        return self.derive(Step.SUPER, self.add(ir.Body(len(self.scopes) - 1)))

    def _cast_or_call(self, name: Node, listed: Node) -> int:
        """`(name)(x)`."""
        value = self.add(ir.Instance(self.name(name, VALUE | TYPE)))
        self.each(listed)
        return value

    def _made(self, value: int, arguments: tuple[int, ...] | None) -> int:
        written = self.expressions[value]
        if arguments is not None and type(written) is ir.Instance:
            self.add(ir.Call(self.built(written.type), arguments, constructs=True))
        return self.pointer(value)

    def on_new_expression(self, node: Node) -> int:
        self.field(node, "placement")
        self.field(node, "declarator")
        return self._made(self.field(node, "type"), self.each(node.child_by_field_name("arguments")))

    def on_compound_literal_expression(self, node: Node) -> int:
        value, listed = self.field(node, "type"), node.children[-1]
        if self.is_cpp and not self.source.startswith(b"(", node.start_byte):
            self._made(value, self.each(listed))
        else:
            self.fill(listed, value)
        return value

    def fill(self, listed: Node, value: int) -> None:
        """In `{ .read = read_file }`, `read` is a field of the value's type."""
        for item in listed.named_children:
            inner, given = value, item
            if item.type == "initializer_pair":
                *designators, given = item.named_children
                for designator in designators:
                    if designator.type == "field_designator" and designator.named_child_count:
                        inner = self.member(inner, designator.named_children[0])
                    else:
                        self.visit(designator)
                        inner = self.derive(Step.INDEX, inner)
            elif item.type == "initializer_list":
                inner = self.derive(Step.INDEX, value)
            if given.type == "initializer_list":
                self.fill(given, inner)
            else:
                self.visit(given)

    def call_in_disguise(self, callee: int, function: Node) -> None:
        """A call that the grammar took for a function's declarator, with its arguments for parameters."""
        listed = function.child_by_field_name("parameters")
        arguments = [
            self._argument(item) for item in (listed.named_children if listed else ()) if not item.is_extra
        ]
        site = self.expressions[callee]
        if isinstance(site, ir.Name) and site.at >= function.start_byte:
            site.role = ir.CALL
        self.add(ir.Call(callee, tuple(arguments)))

    def _argument(self, parameter: Node) -> int:
        written, rest = parameter.child_by_field_name("type"), parameter.child_by_field_name("declarator")
        if written is None:
            return self.visit(parameter)
        value = self.on_identifier(written) if written.type == "type_identifier" else self.visit(written)
        if rest is None:
            return value
        if rest.type.endswith("function_declarator") and inside(rest) is None:
            is_local = self.text(written) in self.locals
            self.call_in_disguise(value if is_local else self.mark(value, ir.CALL), rest)
            return len(self.expressions) - 1
        self.visit(rest)
        return UNKNOWN
