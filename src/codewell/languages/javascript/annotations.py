"""TypeScript's types, and the signatures and patterns that it shares with JavaScript."""

import re

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, Body, Kind, Step
from codewell.languages.extractor import Extractor

_PRIMITIVES = {
    "string": ir.STRING,
    "number": ir.NUMBER,
    "boolean": ir.BOOLEAN,
    "void": ir.NULL,
    "never": ir.NULL,
}
_OPEN_TUPLE = re.compile(r"\.\.\.|\?\s*[,:\]]")


class EcmaTypes(Extractor):
    on_type_annotation = on_parenthesized_type = on_readonly_type = on_literal_type = Extractor.last
    on_constraint = on_default_type = on_optional_type = on_type_query = Extractor.last
    on_opting_type_annotation = on_omitting_type_annotation = on_adding_type_annotation = Extractor.last
    on_this_type = Extractor.receiver

    def on_predefined_type(self, node: Node) -> int:
        return _PRIMITIVES.get(self.text(node), UNKNOWN)

    def on_type_identifier(self, node: Node) -> int:
        return self.add(ir.Instance(self.name(node, TYPE)))

    def on_nested_type_identifier(self, node: Node) -> int:
        namespace = self.field(node, "module")
        return self.add(ir.Instance(self.member(namespace, node.child_by_field_name("name"), TYPE)))

    def on_generic_type(self, node: Node) -> int:
        index = self.field(node, "name")
        arguments = self.each(node.child_by_field_name("type_arguments"))
        generic = self.expressions[index]
        return self.add(ir.Instance(generic.type, arguments)) if isinstance(generic, ir.Instance) else index

    def on_array_type(self, node: Node) -> int:
        return self.builtin("list", self.last(node))

    def on_tuple_type(self, node: Node) -> int:
        parts = [
            part.child_by_field_name("type") or part for part in node.named_children if not part.is_extra
        ]
        return self.builtin("tuple", *map(self.visit, parts))

    def on_union_type(self, node: Node) -> int:
        parts: list[Node] = []
        while node.type == "union_type" and node.named_child_count:  # a long union nests deeply to the left
            node, *rest = node.named_children
            parts += reversed(rest)
        return self.union([self.visit(part) for part in [node, *reversed(parts)] if not part.is_extra])

    def on_intersection_type(self, node: Node) -> int:
        return self.intersection(self.each(node))

    def on_conditional_type(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.BLOCK)
        value = self.union(self.each(node)[2:])
        self.scope = outer
        return value

    def on_infer_type(self, node: Node) -> int:
        if node.named_child_count:
            self.type_variable(node.named_child(0))
        return UNKNOWN

    def on_mapped_type_clause(self, node: Node) -> int:
        self.field(node, "type")
        return self.on_infer_type(node)

    def on_lookup_type(self, node: Node) -> int:
        of, key = self.each(node)[0], self.text(node.named_children[-1])
        if key.startswith(("'", '"')):
            return self.silent_member(of, key[1:-1])
        return self.derive(Step.INDEX, of, int(key) if key.isdecimal() and len(key) == 1 else -1)

    def on_type_predicate(self, node: Node) -> int:
        self.field(node, "type")
        return ir.BOOLEAN

    def on_object_type(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.OBJECT)
        body = self.add(Body(self.scope))
        self.each(node)
        self.scope = outer
        return body

    def on_index_signature(self, node: Node) -> int:
        values = self.each(node)
        self.bind_as("[]", ir.Binding(values[-1] if values else UNKNOWN))
        return UNKNOWN

    def on_property_signature(self, node: Node) -> int:
        self.bind_member(node.child_by_field_name("name"), self.field(node, "type"))
        return UNKNOWN

    def on_interface_declaration(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        variables = self.type_parameters(node)
        heritage = next((child for child in node.named_children if child.type == "extends_type_clause"), None)
        bases = tuple(self.mark(base, ir.INHERIT) for base in self.each(heritage))
        scope = self.open(Kind.INTERFACE, name)
        scope.bases, scope.type_parameters = bases, variables
        body = self.add(Body(self.scope))
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        self.bind(name, body, TYPE)
        return UNKNOWN

    def on_type_alias_declaration(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        variables = self.type_parameters(node)
        scope = self.open(Kind.ALIAS, name)
        body = self.add(Body(self.scope))
        scope.type_parameters, scope.result = variables, self.field(node, "value")
        self.scope = outer
        self.bind(name, body, TYPE)
        return UNKNOWN

    def type_parameters(self, node: Node) -> tuple[int, ...]:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        self.open(Kind.BLOCK)
        return tuple(
            self.type_variable(name, self.field(item, "constraint"), self.field(item, "value"))
            for item in listed.named_children
            if (name := item.child_by_field_name("name"))
        )

    def bind_member(self, name: Node | None, value: int) -> ir.Binding:
        if name is not None and name.type == "string":
            definition = self.definition_at.get(name.start_byte, -1)
            return self.bind_as(self.text(name)[1:-1], ir.Binding(value, definition=definition))
        if name is None or name.type == "computed_property_name":
            self.visit(name)
            return ir.Binding(value)
        return self.bind(name, value)

    def parameters(self, node: Node, scope: ir.Scope, function: int) -> None:
        single = node.child_by_field_name("parameter")
        listed = node.child_by_field_name("parameters")
        for parameter in [single] if single else listed.named_children if listed else ():
            if parameter.is_extra:
                continue
            pattern = parameter.child_by_field_name("pattern") or parameter
            written, default = parameter.child_by_field_name("type"), parameter.child_by_field_name("value")
            declared, fallback = self.visit(written), self.visit(default)
            if pattern.type == "this":
                self.bind_as("this", ir.Binding(declared))
                continue
            position = len(scope.parameters)
            value = declared if written else fallback or self.derive(Step.PARAMETER, function, position)
            if pattern.type == "rest_pattern":
                self._rest(scope, declared, self.text(written))
            else:
                scope.parameters += (declared,)
                if not default and parameter.type not in ("optional_parameter", "assignment_pattern"):
                    scope.required = position + 1
            self.destructure(pattern, value, is_declared=written is not None)
            if pattern.start_byte in self.definition_at and (owner := self.enclosing(Kind.CLASS)) >= 0:
                self.bind(pattern, value, scope=owner).is_declared = True  # `constructor(private cart: Cart)`

    def _rest(self, scope: ir.Scope, declared: int, written: str) -> None:
        """`...rest: [A, B]` is two more parameters, and `...rest: A[]` any number."""
        type_ = self.expressions[declared]
        if isinstance(type_, ir.Builtin) and type_.name == "tuple" and not _OPEN_TUPLE.search(written):
            scope.parameters += type_.arguments
            scope.required = len(scope.parameters)
            return
        scope.is_variadic = True
        if isinstance(type_, ir.Builtin) and type_.name == "list":
            fixed = [ir.Parameter("", at >= scope.required) for at in range(len(scope.parameters))]
            scope.signature = (*fixed, ir.Parameter("", is_variadic=True))
            scope.parameters += type_.arguments

    def destructure(
        self, pattern: Node | None, value: int, is_declared: bool = False, imports: bool = False
    ) -> None:
        if pattern is None:
            return
        kind = pattern.type
        if kind == "identifier":
            binding = self.bind(pattern, value, ir.ANY if imports else ir.VALUE)
            binding.is_declared, binding.is_alias = is_declared, imports
        elif kind == "object_pattern":
            for part in pattern.named_children:
                self._destructure_property(part, value, imports)
        elif kind == "array_pattern":
            position = 0
            for part in pattern.children:
                if part.type == ",":
                    position += 1
                elif part.is_named:
                    self.destructure(part, self.derive(Step.INDEX, value, position))
        elif kind == "assignment_pattern":
            default = self.field(pattern, "right")
            self.destructure(pattern.child_by_field_name("left"), self.union((value, default)))
        elif kind == "rest_pattern" and pattern.named_child_count:
            self.destructure(pattern.named_child(0), value)
        else:
            self.visit(pattern)

    def _destructure_property(self, part: Node, of: int, imports: bool) -> None:
        if part.type == "object_assignment_pattern":
            self.field(part, "right")
            part = part.child_by_field_name("left") or part
        key = part.child_by_field_name("key") or part
        if not key.type.startswith(("property_identifier", "shorthand")):
            self.destructure(part.child_by_field_name("value") or part, of if key == part else UNKNOWN)
            return
        value = self.mark(self.member(of, key), ir.IMPORT if imports else ir.READ)
        if key == part:
            self.bind(key, value).is_alias = imports
        else:
            self.destructure(part.child_by_field_name("value"), value, imports=imports)
