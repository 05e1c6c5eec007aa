"""Java's declarations, types and expressions."""

from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Binding, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.java import lombok
from codewell.languages.jvm.extractor import JvmExtractor
from codewell.languages.jvm.marks import ARITHMETIC, CONSTRUCTOR, PRIVATE, STATIC

_HERITAGE = frozenset({"superclass", "super_interfaces", "extends_interfaces"})
_MODIFIERS = {"private": PRIVATE, "static": STATIC}
_INFERRED = ("var", "val")  # the second is Lombok's
_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class JavaExtractor(JvmExtractor):
    LEAVES = (
        (UNKNOWN, "line_comment block_comment break_statement continue_statement module_declaration"),
        (ir.NULL, "null_literal void_type"),
        (ir.STRING, "string_literal"),
        (ir.BOOLEAN, "true false boolean_type"),
    )

    on_parenthesized_expression = on_annotated_type = on_wildcard = on_update_expression = Extractor.last
    on_block = on_for_statement = on_catch_clause = on_try_with_resources_statement = Extractor.block
    on_switch_block = on_switch_rule = Extractor.block
    on_package_declaration = Extractor.package
    on_super = Extractor.superclass
    on_cast_expression = on_assignment_expression = JvmExtractor.typed_by_first

    def on_import_declaration(self, node: Node) -> int:
        path = next((child for child in node.named_children if child.type.endswith("identifier")), None)
        parts = []
        while path is not None:
            parts.append(path.child_by_field_name("name") or path)
            path = path.child_by_field_name("scope")
        if parts:
            self.add_import(parts[::-1], is_wildcard=node.named_children[-1].type == "asterisk")
        return UNKNOWN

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
        return self._array_of(self.field(node, "element"), node.child_by_field_name("dimensions"))

    def _array_of(self, element: int, dimensions: Node | None) -> int:
        for _ in range(self.text(dimensions).count("[")):
            element = self.library_type("Array", element)
        return element

    def on_integral_type(self, node: Node) -> int:
        return self.library_type(self.text(node).capitalize())

    on_floating_point_type = on_integral_type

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
        is_interface = node.type == "interface_declaration"
        scope = self.open_class(Kind.INTERFACE if is_interface else Kind.CLASS, name, variables)
        scope.bases, body = tuple(bases), self.add(Body(self.scope))
        if node.type == "enum_declaration":
            self.make_enum(scope)
        elif node.type == "annotation_type_declaration":
            scope.bases += (self.library_type("Annotation"),)
        self._class_body(node, scope)
        self.scope = outer
        self.bind(name, body, TYPE).modifiers = _modifiers(node)
        return UNKNOWN

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _class_body(self, node: Node, scope: ir.Scope) -> None:
        body, listed = node.child_by_field_name("body") or node, node.child_by_field_name("parameters")
        components = [each for each in listed.named_children if not each.is_extra] if listed else []
        if listed:
            self._record_fields(listed)
        self.each(body)
        if components:
            self._record_accessors(components)
        if scope.kind == Kind.INTERFACE:
            methods = (each for each in body.named_children if each.type == "method_declaration")
            abstract = (each for each in methods if not each.child_by_field_name("body"))
            self.make_functional([self.text(each.child_by_field_name("name")) for each in abstract])
        elif self._uses_lombok:
            self._lombok_members(node, body, components)

    def _record_fields(self, listed: Node) -> None:
        owner, constructor = self.scope, self.open(Kind.FUNCTION)
        self._parameters(constructor, listed)
        function, self.scope = self.add(Body(self.scope)), owner
        for name, [parameter, *_] in constructor.names.items():
            self.bind_as(name, Binding(parameter.value, definition=parameter.definition, modifiers=PRIVATE))
        constructor.names = {}
        self.bind_as(CONSTRUCTOR, Binding(function, METHOD))

    def _record_accessors(self, components: list[Node]) -> None:
        """And its canonical constructor, unless they are written."""
        names = self.scopes[self.scope].names
        for component in components:
            declared = names.get(name := self.text(component.child_by_field_name("name")), [])
            if declared and not any(self._scope_of(other).parameters == () for other in declared[1:]):
                accessor = self.implied_function((), declared[0].value)
                self.bind_as(name, Binding(accessor, METHOD, definition=declared[0].definition))
        written = names[CONSTRUCTOR][1:]
        if any(len(self._scope_of(other).parameters) == len(components) for other in written):
            names[CONSTRUCTOR] = written

    def _scope_of(self, method: Binding) -> ir.Scope:
        return self.literal(method.value) or self.scopes[0]

    @cached_property
    def _uses_lombok(self) -> bool:
        return b"lombok" in self.source

    def _lombok_members(self, node: Node, body: Node, components: list[Node]) -> None:
        members = body.named_children
        if members and members[-1].type == "enum_body_declarations":
            members = members[-1].named_children
        annotations, fields = self._annotations(node), list[lombok.Field]()
        for member in [*components, *members]:
            if member.type in ("field_declaration", "formal_parameter"):
                fields += self._lombok_fields(member)
            elif member.type == "constructor_declaration" and "Builder" in self._annotations(member):
                annotations["Builder"] = self._annotations(member)["Builder"]
        lombok.add_members(self, self.text(node.child_by_field_name("name")), annotations, fields)

    def _lombok_fields(self, node: Node) -> Iterator[lombok.Field]:
        is_boolean = self.text(node.child_by_field_name("type")) == "boolean"
        is_final = any(word.type == "final" for word in _modifier_nodes(node))
        for declarator in node.children_by_field_name("declarator") or [node]:
            name = self.text(declarator.child_by_field_name("name"))
            is_initialised = declarator.child_by_field_name("value") is not None
            for binding in self.scopes[self.scope].names.get(name, ()):
                if binding.space == VALUE:
                    yield lombok.Field(
                        name, binding, self._annotations(node), is_boolean, is_final, is_initialised
                    )

    def _annotations(self, node: Node) -> lombok.Annotations:
        return {
            self.text(name).rpartition(".")[2]: self.text(each.child_by_field_name("arguments"))
            for each in _modifier_nodes(node)
            if (name := each.child_by_field_name("name"))
        }

    def on_enum_constant(self, node: Node) -> int:
        value = self.scopes[self.scope].result
        if arguments := self.each(node.child_by_field_name("arguments")):
            self.silent_call(value, CONSTRUCTOR, arguments)
        self._anonymous_class(node.child_by_field_name("body"), value)
        self.bind(node.child_by_field_name("name") or node, value).modifiers = STATIC
        return UNKNOWN

    def _anonymous_class(self, body: Node | None, base: int) -> None:
        if body is not None:
            outer = self.scope
            self.open_class(Kind.CLASS, None, ()).bases = (base,)
            self.each(body)
            self.scope = outer

    def on_method_declaration(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        variables = self._type_parameters(node)
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        scope.type_parameters, written = variables, node.child_by_field_name("type")
        if node.type == "compact_constructor_declaration" and CONSTRUCTOR in self.scopes[outer].names:
            canonical = self._scope_of(self.scopes[outer].names[CONSTRUCTOR][0])
            scope.parameters, scope.required, scope.signature = (
                canonical.parameters,
                canonical.required,
                canonical.signature,
            )
        for child in node.named_children:
            if child == written:
                scope.result = self.visit(child)
            elif child.type == "formal_parameters":
                self._parameters(scope, child)
            elif child != name and child.type != "type_parameters":
                self.visit(child)
        self.scope = outer
        binding = Binding(function, METHOD, definition=scope.definition, modifiers=_modifiers(node))
        self.bind_as(self.text(name) if written else CONSTRUCTOR, binding)
        return UNKNOWN

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _parameters(self, scope: ir.Scope, listed: Node) -> None:
        for parameter in listed.named_children:
            if parameter.type == "formal_parameter":
                scope.parameters += (self.on_formal_parameter(parameter),)
                scope.required += 1
            elif parameter.type == "spread_parameter" and parameter.named_child_count > 1:
                written = next(part for part in parameter.named_children if part.type != "modifiers")
                scope.parameters += (self.visit(written),)
                self.bind(parameter.named_children[-1], self.library_type("Array", scope.parameters[-1]))
                scope.signature = (ir.Parameter(""),) * scope.required + (ir.Parameter("", is_variadic=True),)
                scope.is_variadic = True

    def on_formal_parameter(self, node: Node) -> int:
        """Any declaration of one variable whose type comes last before its name."""
        name = node.child_by_field_name("name") or node.named_children[-1]
        value = UNKNOWN
        for child in node.named_children:
            if child.start_byte < name.start_byte:
                value = self.visit(child)
        if self.source[name.end_byte : name.end_byte + 1] == b"[":
            value = self._array_of(value, node.child_by_field_name("dimensions"))
        self.bind_local(name, value)
        return value

    on_catch_formal_parameter = on_type_pattern = on_record_pattern_component = on_formal_parameter

    def on_field_declaration(self, node: Node) -> int:
        if node.named_child(0).type == "modifiers":
            self.visit(node.named_child(0))
        written = node.child_by_field_name("type")
        declared = UNKNOWN if self.text(written) in _INFERRED else self.visit(written)
        is_field = node.type in ("field_declaration", "constant_declaration")
        for declarator in node.children_by_field_name("declarator") or [node]:
            value = self.field(declarator, "value")
            self.expect(value, declared)
            type_ = self._array_of(declared, declarator.child_by_field_name("dimensions")) or value
            if (name := declarator.child_by_field_name("name")) and is_field:
                is_constant = node.type == "constant_declaration"
                self.bind(name, type_).modifiers = STATIC if is_constant else _modifiers(node)
            elif name:
                self.bind_local(name, type_)
        return UNKNOWN

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_resource(self, node: Node) -> int:
        return self.on_field_declaration(node) if node.child_by_field_name("name") else self.last(node)

    def on_enhanced_for_statement(self, node: Node) -> int:
        outer, written = self.scope, node.child_by_field_name("type")
        element = self.derive(Step.ELEMENT, self.field(node, "value"))
        self.open(Kind.BLOCK)
        value = element if self.text(written) in _INFERRED else self.visit(written)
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
            scope.parameters, scope.required = (UNKNOWN,) * len(names), len(names)
        body = node.child_by_field_name("body") or listed
        value = self.visit(body)
        scope.result = scope.result if body.type == "block" else value
        self.scope = outer
        return function

    def on_return_statement(self, node: Node) -> int:
        value, function = self.last(node), self.scopes[self.enclosing(Kind.FUNCTION)]
        self.expect(value, function.result)
        if not function.result and value != ir.NULL:
            function.result = value  # it is a lambda
        return UNKNOWN

    # Expressions

    def on_identifier(self, node: Node) -> int:
        return self.name(node, VALUE | TYPE)

    def on_this(self, node: Node) -> int:
        return self.scopes[self.enclosing(Kind.CLASS, Kind.INTERFACE)].result

    def on_decimal_integer_literal(self, node: Node) -> int:
        return self.library_type("Long") if self.source[node.end_byte - 1] in b"lL" else ir.NUMBER

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> int:
        return self.library_type("Float" if self.source[node.end_byte - 1] in b"fF" else "Double")

    def on_character_literal(self, node: Node) -> int:
        return self.library_type("Char")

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
            return self.reference_to(self.member(of, name, METHOD))
        return self.reference_to(of)

    def on_explicit_constructor_invocation(self, node: Node) -> int:
        callee = self.add(ir.Member(CONSTRUCTOR, node.start_byte, self.field(node, "constructor"), METHOD))
        return self.call(callee, self.each(node.child_by_field_name("arguments")))

    def on_object_creation_expression(self, node: Node) -> int:
        written, outer = node.child_by_field_name("type"), node.child(0)
        if outer and outer.is_named and written:  # `outer.new Inner()`
            name = written.named_child(0) if written.type == "generic_type" else written
            index = self.add(ir.Instance(self.member(self.visit(outer), name, TYPE)))
        else:
            index = self.visit(written)
        created, arguments = self.expressions[index], self.each(node.child_by_field_name("arguments"))
        if not isinstance(created, ir.Instance):
            return UNKNOWN
        body = next((part for part in node.named_children if part.type == "class_body"), None)
        self._anonymous_class(body, index)
        return self.call(created.type, arguments, created.arguments, constructs=True)

    def on_array_creation_expression(self, node: Node) -> int:
        element = self.each(node)[0]
        for part in node.children_by_field_name("dimensions"):
            is_sized = part.type == "dimensions_expr"
            element = self.library_type("Array", element) if is_sized else self._array_of(element, part)
        return element

    def on_array_access(self, node: Node) -> int:
        return self.derive(Step.INDEX, self.each(node)[0])

    def on_class_literal(self, node: Node) -> int:
        return self.library_type("Class", self.last(node))

    def on_ternary_expression(self, node: Node) -> int:
        return self.union(self.each(node)[1:])

    def on_labeled_statement(self, node: Node) -> int:
        return self.visit(node.named_children[-1])

    def on_binary_expression(self, node: Node) -> int:
        operands, operator = self.each(node), node.child_by_field_name("operator")
        if operator and operator.type in _TESTS:
            return ir.BOOLEAN
        return ir.STRING if ir.STRING in operands else self.builtin(ARITHMETIC, *operands)

    def on_unary_expression(self, node: Node) -> int:
        operand = self.last(node)
        return ir.BOOLEAN if self.source[node.start_byte] == ord("!") else operand


def _modifier_nodes(declaration: Node) -> list[Node]:
    first = declaration.child(0)
    return first.children if first and first.type == "modifiers" else []


def _modifiers(declaration: Node) -> int:
    return sum({_MODIFIERS.get(word.type, 0) for word in _modifier_nodes(declaration)})
