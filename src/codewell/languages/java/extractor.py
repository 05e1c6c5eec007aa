"""Java's declarations, types and expressions."""

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Body, Kind, Step
from codewell.languages.extractor import Extractor

CONSTRUCTOR = "<init>"
_HERITAGE = frozenset({"superclass", "super_interfaces", "extends_interfaces"})


class JavaExtractor(Extractor):
    LEAVES = (
        (UNKNOWN, "line_comment block_comment break_statement continue_statement module_declaration"),
        (ir.NULL, "null_literal void_type"),
        (ir.STRING, "string_literal"),
        (ir.NUMBER, "integral_type floating_point_type character_literal hex_integer_literal"),
        (ir.NUMBER, "decimal_integer_literal decimal_floating_point_literal"),
        (ir.BOOLEAN, "true false boolean_type"),
    )

    on_parenthesized_expression = on_annotated_type = on_wildcard = on_assignment_expression = Extractor.last
    on_block = on_for_statement = on_catch_clause = on_try_with_resources_statement = Extractor.block
    on_switch_block = on_switch_rule = Extractor.block
    on_package_declaration = Extractor.package
    on_this = Extractor.receiver
    on_super = Extractor.superclass
    on_cast_expression = Extractor.first

    def on_import_declaration(self, node: Node) -> int:
        path = next((child for child in node.named_children if child.type.endswith("identifier")), None)
        if path is None:
            return UNKNOWN
        value = self.mark(self._path(path), ir.IMPORT)
        if node.named_children[-1].type == "asterisk":
            self.scopes[0].bases += (value,)
        else:
            self.bind_alias(self.text(path.child_by_field_name("name") or path), value)
        return UNKNOWN

    def _path(self, node: Node) -> int:
        scope = node.child_by_field_name("scope")
        of = self.mark(self._path(scope), ir.SILENT) if scope else self.add(ir.Import("", 0, role=ir.SILENT))
        return self.member(of, node.child_by_field_name("name") or node, ir.ANY)

    # Types

    def _type_name(self, node: Node) -> int:
        if node.type == "generic_type":
            return self._type_name(node.named_child(0))
        if node.named_child_count > 1:
            return self.member(self._type_name(node.named_child(0)), node.named_children[-1], TYPE)
        return self.name(node, TYPE)

    def on_type_identifier(self, node: Node) -> int:
        generic = self._type_name(node)
        arguments = self.each(node.named_children[-1]) if node.type == "generic_type" else ()
        return self.add(ir.Instance(generic, arguments))

    on_scoped_type_identifier = on_generic_type = on_type_identifier

    def on_array_type(self, node: Node) -> int:
        return self.builtin("list", self.field(node, "element"))

    def on_catch_type(self, node: Node) -> int:
        return self.union(self.each(node))

    def on_annotation(self, node: Node) -> int:
        self._type_name(node.child_by_field_name("name") or node)
        return self.field(node, "arguments")

    on_marker_annotation = on_annotation

    def on_element_value_pair(self, node: Node) -> int:
        return self.field(node, "value")

    def _type_parameters(self, node: Node) -> tuple[int, ...]:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        self.open(Kind.BLOCK)
        variables = []
        for item in listed.named_children:
            parts = {part.type: part for part in item.named_children}
            if "type_identifier" in parts:
                bound = self.intersection(self.each(parts.get("type_bound")))
                variables.append(self.type_variable(parts["type_identifier"], bound))
        return tuple(variables)

    # Declarations

    def on_class_declaration(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        variables, bases = self._type_parameters(node), list[int]()
        for child in node.named_children:
            if child.type in _HERITAGE and child.named_child_count:
                listed = child if child.type == "superclass" else child.named_child(0)
                bases += [self.mark(base, ir.INHERIT) for base in self.each(listed)]
            elif child.type in ("modifiers", "permits"):
                self.visit(child)
        scope = self.open(Kind.INTERFACE if node.type == "interface_declaration" else Kind.CLASS, name)
        scope.bases, scope.type_parameters = tuple(bases), variables
        body = self.add(Body(self.scope))
        components = node.child_by_field_name("parameters")
        for component in components.named_children if components else ():
            self._record_component(component)
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        self.bind(name, body, TYPE)
        return UNKNOWN

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _record_component(self, node: Node) -> None:
        owner, value = self.scope, self.field(node, "type")
        if name := node.child_by_field_name("name"):
            self.open(Kind.FUNCTION).result = value
            accessor, self.scope = self.add(Body(self.scope)), owner
            self.bind(name, value)
            self.bind(name, accessor, METHOD)

    def on_enum_constant(self, node: Node) -> int:
        value = self.add(ir.Receiver(self.scope))
        self.field(node, "arguments")
        self._anonymous_class(node.child_by_field_name("body"), value)
        self.bind(node.child_by_field_name("name") or node, value)
        return UNKNOWN

    def _anonymous_class(self, body: Node | None, base: int) -> None:
        if body is not None:
            outer = self.scope
            self.open(Kind.CLASS).bases = (base,)
            self.each(body)
            self.scope = outer

    def on_method_declaration(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        variables = self._type_parameters(node)
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        scope.type_parameters, written = variables, node.child_by_field_name("type")
        for child in node.named_children:
            if child == written:
                scope.result = self.visit(child)
            elif child.type == "formal_parameters":
                self._parameters(scope, child)
            elif child != name and child.type != "type_parameters":
                self.visit(child)
        self.scope = outer
        binding = ir.Binding(function, METHOD, definition=scope.definition)
        self.bind_as(self.text(name) if written else CONSTRUCTOR, binding)
        return UNKNOWN

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _parameters(self, scope: ir.Scope, listed: Node) -> None:
        for parameter in listed.named_children:
            if parameter.type == "formal_parameter":
                scope.parameters += (self.on_formal_parameter(parameter),)
            elif parameter.type == "spread_parameter" and parameter.named_child_count > 1:
                written, declarator = parameter.named_children[-2:]
                self.bind(declarator, self.builtin("list", self.visit(written)))
                scope.is_variadic = True
        scope.required = len(scope.parameters)

    def on_formal_parameter(self, node: Node) -> int:
        """Any declaration of one variable whose type comes last before its name."""
        name = node.child_by_field_name("name") or node.named_children[-1]
        value = UNKNOWN
        for child in node.named_children:
            if child.start_byte < name.start_byte:
                value = self.visit(child)
        self.bind_local(name, value)
        return value

    on_catch_formal_parameter = on_type_pattern = on_record_pattern_component = on_formal_parameter

    def on_field_declaration(self, node: Node) -> int:
        if node.named_child(0).type == "modifiers":
            self.visit(node.named_child(0))
        written = node.child_by_field_name("type")
        declared = UNKNOWN if self.text(written) == "var" else self.visit(written)
        bind = self.bind if node.type in ("field_declaration", "constant_declaration") else self.bind_local
        for declarator in node.children_by_field_name("declarator") or [node]:
            value = self.field(declarator, "value")
            self.expect(value, declared)
            if name := declarator.child_by_field_name("name"):
                bind(name, declared or value)
        return UNKNOWN

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_resource(self, node: Node) -> int:
        return self.on_field_declaration(node) if node.child_by_field_name("name") else self.last(node)

    def on_enhanced_for_statement(self, node: Node) -> int:
        outer, written = self.scope, node.child_by_field_name("type")
        element = self.derive(Step.ELEMENT, self.field(node, "value"))
        self.open(Kind.BLOCK)
        value = element if self.text(written) == "var" else self.visit(written)
        self.bind(node.child_by_field_name("name") or node, value)
        self.field(node, "body")
        self.scope = outer
        return UNKNOWN

    def on_instanceof_expression(self, node: Node) -> int:
        self.field(node, "left")
        self.field(node, "pattern")
        tested = self.field(node, "right")
        if name := node.child_by_field_name("name"):
            self.bind_local(name, tested)
        return ir.BOOLEAN

    def on_lambda_expression(self, node: Node) -> int:
        outer, listed = self.scope, node.child_by_field_name("parameters") or node
        scope = self.open(Kind.FUNCTION)
        function = self.add(Body(self.scope))
        if listed.type == "formal_parameters":
            self._parameters(scope, listed)
        else:
            names = [listed] if listed.type == "identifier" else listed.named_children
            for position, name in enumerate(names):
                self.bind(name, self.derive(Step.PARAMETER, function, position))
        scope.result = self.field(node, "body")
        self.scope = outer
        return function

    # Expressions

    def on_identifier(self, node: Node) -> int:
        return self.name(node, VALUE | TYPE)

    def on_field_access(self, node: Node) -> int:
        of, name = self.field(node, "object"), node.child_by_field_name("field")
        if name and name.type == "this":
            return self.add(ir.Instance(of))
        return self.member(of, name, VALUE | TYPE)

    def on_method_invocation(self, node: Node) -> int:
        of, name = node.child_by_field_name("object"), node.child_by_field_name("name") or node
        callee = self.member(self.visit(of), name, METHOD) if of else self.name(name, METHOD)
        types = self.each(node.child_by_field_name("type_arguments"))
        return self.call(callee, self.each(node.child_by_field_name("arguments")), types)

    def on_method_reference(self, node: Node) -> int:
        of, name = self.visit(node.named_child(0)), node.children[-1]
        if name.is_named:
            self.member(of, name, METHOD)
        return UNKNOWN

    def on_explicit_constructor_invocation(self, node: Node) -> int:
        callee = self.add(ir.Member(CONSTRUCTOR, node.start_byte, self.field(node, "constructor"), METHOD))
        return self.call(callee, self.each(node.child_by_field_name("arguments")))

    def on_object_creation_expression(self, node: Node) -> int:
        index = self.field(node, "type")
        created, arguments = self.expressions[index], self.each(node.child_by_field_name("arguments"))
        if not isinstance(created, ir.Instance):
            return UNKNOWN
        body = next((part for part in node.named_children if part.type == "class_body"), None)
        self._anonymous_class(body, index)
        return self.call(created.type, arguments, created.arguments, constructs=True)

    def on_array_creation_expression(self, node: Node) -> int:
        return self.builtin("list", self.each(node)[0])

    def on_array_access(self, node: Node) -> int:
        return self.derive(Step.INDEX, self.each(node)[0])

    def on_class_literal(self, node: Node) -> int:
        return self.builtin("Class", self.last(node))

    def on_ternary_expression(self, node: Node) -> int:
        return self.union(self.each(node)[1:])

    def on_labeled_statement(self, node: Node) -> int:
        return self.visit(node.named_children[-1])

    def on_binary_expression(self, node: Node) -> int:
        return ir.STRING if ir.STRING in self.each(node) and self.text(node.child(1)) == "+" else UNKNOWN
