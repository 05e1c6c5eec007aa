"""Go's declarations, types and expressions."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, Body, Kind, Step
from codewell.languages.extractor import Extractor

_EITHER = ir.VALUE | ir.TYPE  # Go has one namespace
_LOOKS_LIKE_A_TYPE = re.compile(r"[*\[A-Z]|\w+\.[A-Z]|(?:string|bool|any|error|byte|rune|u?int\d*|float\d+)$")


class GoExtractor(Extractor):
    LEAVES = (
        (UNKNOWN, "comment label_name"),
        (ir.NULL, "nil"),
        (ir.STRING, "interpreted_string_literal raw_string_literal"),
        (ir.NUMBER, "int_literal float_literal rune_literal iota"),
        (ir.BOOLEAN, "true false"),
    )

    on_identifier = Extractor.name
    on_package_clause = Extractor.package
    on_slice_expression = Extractor.first
    on_parenthesized_expression = on_parenthesized_type = on_pointer_type = Extractor.last
    on_literal_element = on_type_elem = on_type_constraint = Extractor.last
    on_block = on_if_statement = on_for_statement = on_expression_switch_statement = Extractor.block
    on_expression_case = on_default_case = on_communication_case = Extractor.block

    def on_import_spec(self, node: Node) -> int:
        path = self.text(node.child_by_field_name("path")).strip('"`')
        package = self.add(ir.Import(path, node.start_byte))
        alias = self.text(node.child_by_field_name("name"))
        if alias == ".":
            self.scopes[0].bases += (package,)
        else:
            self.bind_alias(alias or re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2], package)
        return UNKNOWN

    # Types

    def on_type_identifier(self, node: Node) -> int:
        return self.add(ir.Instance(self.name(node, _EITHER)))

    def on_qualified_type(self, node: Node) -> int:
        package = self.name(node.named_child(0))
        return self.add(ir.Instance(self.member(package, node.child_by_field_name("name"), _EITHER)))

    def on_generic_type(self, node: Node) -> int:
        index = self.field(node, "type")
        arguments = self.each(node.child_by_field_name("type_arguments"))
        generic = self.expressions[index]
        return self.add(ir.Instance(generic.type, arguments)) if isinstance(generic, ir.Instance) else index

    def on_slice_type(self, node: Node) -> int:
        return self.builtin("list", self.last(node))

    def on_channel_type(self, node: Node) -> int:
        element = self.last(node)
        return self.builtin("map", element, element)  # ranging over it gives the element first

    def on_map_type(self, node: Node) -> int:
        return self.builtin("map", *self.each(node))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_struct_type(self, node: Node) -> int:
        outer = self.scope
        self._members(self.open(Kind.OBJECT), node)
        body, self.scope = self.add(Body(self.scope)), outer
        return body

    def on_interface_type(self, node: Node) -> int:
        return self.on_struct_type(node) if node.named_child_count else UNKNOWN

    def _members(self, scope: ir.Scope, node: Node) -> None:
        listed = node.named_child(0) if node.type == "struct_type" and node.named_child_count else node
        for member in listed.named_children:
            if member.type == "method_elem":
                self.bind(member.named_child(0), self._function(member))
            elif names := member.children_by_field_name("name"):
                value = self.field(member, "type")
                for name in names:
                    self.bind(name, value)
            elif not member.is_extra:
                embedded = member.child_by_field_name("type") or member
                base = self.mark(self.visit(embedded), ir.INHERIT)
                scope.bases += (base,)
                self.bind_as(self.text(embedded).partition("[")[0].rpartition(".")[2], ir.Binding(base))

    def on_type_spec(self, node: Node) -> int:
        outer, name, written = self.scope, node.named_child(0), node.child_by_field_name("type") or node
        variables = self._type_parameters(node)
        is_interface = written.type == "interface_type"
        kind = Kind.ALIAS if node.type == "type_alias" else Kind.INTERFACE if is_interface else Kind.CLASS
        scope = self.open(kind, name)
        scope.type_parameters = variables
        body = self.add(Body(self.scope))
        if kind == Kind.ALIAS:
            scope.result = self.field(node, "type")
        elif is_interface or written.type == "struct_type":
            self._members(scope, written)
        else:
            scope.bases = (self.field(node, "type"),)
        self.scope = outer
        self.bind(name, body, _EITHER)
        return UNKNOWN

    on_type_alias = on_type_spec

    def _type_parameters(self, node: Node) -> tuple[int, ...]:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        self.open(Kind.BLOCK)
        variables = []
        for declaration in listed.named_children:
            bound = self.field(declaration, "type")
            variables += [
                self.type_variable(name, bound) for name in declaration.children_by_field_name("name")
            ]
        return tuple(variables)

    # Functions

    def on_function_declaration(self, node: Node) -> int:
        self.bind(node.child_by_field_name("name") or node, self._function(node))
        return UNKNOWN

    def on_method_declaration(self, node: Node) -> int:
        outer, receivers = self.scope, node.child_by_field_name("receiver")
        if receivers is None or not receivers.named_child_count:
            return UNKNOWN
        receiver = receivers.named_child(0)
        written = receiver.child_by_field_name("type") or receiver
        generic = written.named_child(0) if written.type == "pointer_type" else written
        self.open(Kind.BLOCK)
        listed = generic.child_by_field_name("type_arguments")
        variables = tuple(map(self.type_variable, listed.named_children)) if listed else ()
        subject = self.mark(self.field(receiver, "type"), ir.SILENT)
        named = [(name, subject) for name in receiver.children_by_field_name("name")]
        extension = self.open(Kind.EXTENSION)
        extension.result, extension.type_parameters = subject, variables
        self.bind(node.child_by_field_name("name") or node, self._function(node, named))
        self.scope = outer
        return UNKNOWN

    def _function(self, node: Node, receiver: Sequence[tuple[Node, int]] = ()) -> int:
        """Only the body sees the names, so a receiver may be named as its type is."""
        outer = self.scope
        variables = self._type_parameters(node)
        parameters = self._parameters(node.child_by_field_name("parameters"))
        result = node.child_by_field_name("result")
        is_list = result is not None and result.type == "parameter_list"
        results = self._parameters(result) if is_list else [(None, self.visit(result))]
        scope = self.open(Kind.FUNCTION, node.child_by_field_name("name"))
        function = self.add(Body(self.scope))
        scope.type_parameters, scope.is_variadic = variables, True
        scope.parameters = tuple(value for _, value in parameters)
        scope.result = results[0][1] if len(results) == 1 else self.builtin("tuple", *(v for _, v in results))
        for name, value in [*receiver, *parameters, *results]:
            if name is not None:
                self.bind(name, value)
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        return function

    on_func_literal = on_function_type = _function

    def _parameters(self, node: Node | None) -> list[tuple[Node | None, int]]:
        parameters: list[tuple[Node | None, int]] = []
        for declaration in node.named_children if node else ():
            if not declaration.is_extra:
                value = self.field(declaration, "type")
                if declaration.type == "variadic_parameter_declaration":
                    value = self.builtin("list", value)
                names = declaration.children_by_field_name("name")
                parameters += [(name, value) for name in names] if names else [(None, value)]
        return parameters

    # Variables

    def on_var_spec(self, node: Node) -> int:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        declared = self.field(node, "type")
        values = self._values(node.child_by_field_name("value"), len(names))
        for name, value in zip(names, values, strict=False):
            bind = self.bind_local if self.scope else self.bind
            bind(name, declared if node.child_by_field_name("type") else value)
        return UNKNOWN

    on_const_spec = on_var_spec

    def on_short_var_declaration(self, node: Node) -> int:
        names = node.named_child(0).named_children
        values = self._values(node.child_by_field_name("right"), len(names))
        for name, value in zip(names, values, strict=False):
            if self.text(name) not in self.scopes[self.scope].names:  # else it is only assigned
                self.bind_local(name, value)
        return UNKNOWN

    def _values(self, node: Node | None, count: int) -> list[int]:
        values = list(self.each(node))
        if len(values) == 1 < count and isinstance(self.expressions[values[0]], ir.Call):
            return [self.derive(Step.INDEX, values[0], position) for position in range(count)]
        return values + [UNKNOWN] * (count - len(values))

    def on_range_clause(self, node: Node) -> int:
        of = self.field(node, "right")
        self._declare(node, self.derive(Step.KEY, of), self.derive(Step.INDEX, of))
        return UNKNOWN

    def on_receive_statement(self, node: Node) -> int:
        self._declare(node, self.field(node, "right"), ir.BOOLEAN)
        return UNKNOWN

    def _declare(self, node: Node, *values: int) -> None:
        left = node.child_by_field_name("left")
        if left is not None and self.text(left.next_sibling) == ":=":
            for name, value in zip(left.named_children, values, strict=False):
                self.bind_local(name, value)
        else:
            self.visit(left)

    def on_type_switch_statement(self, node: Node) -> int:
        outer, alias = self.scope, node.child_by_field_name("alias")
        self.open(Kind.BLOCK)
        switch = self.scope
        self.field(node, "initializer")
        subject = self.field(node, "value")
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                self.open(Kind.BLOCK)
                types = [
                    self.visit(written) for written in case.children_by_field_name("type") if written.is_named
                ]
                if alias is not None:
                    self.bind_local(alias, types[0] if len(types) == 1 else subject)
                if case.named_child_count > len(types):
                    self.visit(case.named_children[-1])
                self.scope = switch
        self.scope = outer
        return UNKNOWN

    # Expressions

    def on_selector_expression(self, node: Node) -> int:
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"))

    def on_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function")
        while function and function.type == "index_expression" and self._is_instantiation(function):
            self.field(function, "index")
            function = function.child_by_field_name("operand")
        callee = self.visit(function)
        types = self.each(node.child_by_field_name("type_arguments"))
        arguments = self.each(node.child_by_field_name("arguments"))
        site = self.expressions[callee]
        if isinstance(site, ir.Name) and site.name in ("new", "make") and arguments:
            return self.add(ir.Instance(arguments[0]))
        return self.call(callee, arguments, types)

    def _is_instantiation(self, node: Node) -> bool:
        """`Map[Cart](…)` or `handlers[i](…)`? Only the spelling of the index tells."""
        return bool(_LOOKS_LIKE_A_TYPE.match(self.text(node.child_by_field_name("index"))))

    def on_type_conversion_expression(self, node: Node) -> int:
        """Also how the grammar reads a generic call with one argument."""
        converted, operand = self.field(node, "type"), self.field(node, "operand")
        written = self.expressions[converted]
        if isinstance(written, ir.Instance) and written.arguments:
            return self.call(written.type, (operand,), written.arguments)
        return converted

    def on_type_assertion_expression(self, node: Node) -> int:
        self.field(node, "operand")
        return self.field(node, "type")

    def on_unary_expression(self, node: Node) -> int:
        operand = self.field(node, "operand")
        return self.derive(Step.INDEX, operand) if self.source.startswith(b"<-", node.start_byte) else operand

    def on_index_expression(self, node: Node) -> int:
        return self.derive(Step.INDEX, self.each(node)[0])

    def on_composite_literal(self, node: Node) -> int:
        value = self.mark(self.field(node, "type"), ir.CALL)
        self._fill(node.child_by_field_name("body"), value)
        return value

    def _fill(self, literal: Node | None, value: int) -> None:
        """A key names a field, unless the literal is a map or a slice."""
        has_fields = not isinstance(self.expressions[value], ir.Builtin)
        for element in literal.named_children if literal else ():
            if element.type == "keyed_element" and element.named_child_count > 1:
                key, element = element.named_child(0), element.named_children[-1]
                if has_fields and key.named_child_count and key.named_child(0).type == "identifier":
                    self.member(value, key)
                else:
                    self.visit(key)
            inner = element.named_child(0) if element.named_child_count else element
            if inner.type == "literal_value":
                self._fill(inner, self.derive(Step.INDEX, value))
            else:
                self.visit(inner)
