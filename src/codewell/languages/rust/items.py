"""Rust's types, paths, `use` and items."""

import re

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import ANY, METHOD, TYPE, UNKNOWN, VALUE, Body, Kind
from codewell.languages.extractor import Extractor

_PATH_ATTRIBUTE = re.compile(r'#\[path\s*=\s*"([^"]+)"')
_ROOTS = frozenset({"crate", "super", "self"})


class RustItems(Extractor):
    on_reference_type = on_pointer_type = on_dynamic_type = on_abstract_type = Extractor.last
    on_type_binding = on_higher_ranked_trait_bound = Extractor.last

    # Paths and types

    def path(self, node: Node | None, space: int) -> int:
        """The expression that names what a path does. Only its last segment is looked up in `space`."""
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in _ROOTS:
            return self.add(ir.Import(kind, node.start_byte, self.scope, ir.SILENT))
        if kind.startswith("scoped_"):
            before, name = node.child_by_field_name("path"), node.child_by_field_name("name") or node
            if name.type == "super":
                return self.add(ir.Import(self.text(node), node.start_byte, self.scope, ir.SILENT))
            if before is None:
                return self.add(ir.Import("::" + self.text(name), name.start_byte, self.scope, ir.SILENT))
            return self.member(self.path(before, TYPE), name, space | METHOD if space == VALUE else space)
        if kind.startswith("generic_type"):
            self.field(node, "type_arguments")
            return self.path(node.child_by_field_name("type"), space)
        if kind in ("bracketed_type", "qualified_type"):
            return self.intersection(self.each(node))
        return self.name(node, space)

    def on_type_identifier(self, node: Node) -> int:
        if self.text(node) == "Self":
            return self.receiver()
        return self.add(ir.Instance(self.path(node, TYPE)))

    on_scoped_type_identifier = on_type_identifier

    def on_generic_type(self, node: Node) -> int:
        generic = self.path(node.child_by_field_name("type"), TYPE)
        listed = node.child_by_field_name("type_arguments")
        arguments = [
            self.visit(item.child_by_field_name("type") if item.type == "type_binding" else item)
            for item in (listed.named_children if listed else ())
            if item.type != "lifetime"
        ]
        return self.add(ir.Instance(generic, tuple(arguments)))

    on_generic_type_with_turbofish = on_generic_type

    def on_array_type(self, node: Node) -> int:
        return self.builtin("list", self.each(node)[0])

    def on_tuple_type(self, node: Node) -> int:
        return self.builtin("tuple", *self.each(node))

    def on_trait_bounds(self, node: Node) -> int:
        return self.intersection(self.each(node))

    on_bounded_type = on_qualified_type = on_trait_bounds

    def on_function_type(self, node: Node) -> int:
        outer, parameters = self.scope, self.each(node.child_by_field_name("parameters"))
        result = self.field(node, "return_type")
        scope = self.open(Kind.FUNCTION)
        scope.parameters, scope.result = parameters, result
        function, self.scope = self.add(Body(self.scope)), outer
        return function

    def type_parameters(self, node: Node) -> tuple[int, ...]:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        self.open(Kind.BLOCK)
        bounds: dict[str, list[int]] = {}
        for clause in node.named_children:
            for predicate in clause.named_children if clause.type == "where_clause" else ():
                bounded = self.text(predicate.child_by_field_name("left"))
                bounds.setdefault(bounded, []).append(self.field(predicate, "bounds"))
        return tuple(
            self.type_variable(
                name, self.intersection([self.field(item, "bounds"), *bounds.get(self.text(name), ())])
            )
            for item in listed.named_children
            if (name := item.child_by_field_name("name")) and name.type != "lifetime"
        )

    # Modules

    def on_use_declaration(self, node: Node) -> int:
        self._use(node.child_by_field_name("argument") or node, UNKNOWN)
        return UNKNOWN

    def _use(self, node: Node, prefix: int) -> None:
        kind = node.type
        if kind == "use_list":
            for item in node.named_children:
                self._use(item, prefix)
        elif kind == "scoped_use_list":
            module = self._use_path(node.child_by_field_name("path"), prefix)
            self._use(node.child_by_field_name("list") or node.children[-1], module)
        elif kind == "use_wildcard":
            module = self._use_path(node.named_child(0) if node.named_child_count else None, prefix)
            self.scopes[self.scope].bases += (self._imported(module),)
        elif not node.is_extra:
            path = node.child_by_field_name("path") if kind == "use_as_clause" else node
            value = self._imported(self._use_path(path, prefix))
            site = self.expressions[value]
            alias = self.text(node.child_by_field_name("alias"))
            if isinstance(site, ir.Site) and (alias or not isinstance(site, ir.Name)):
                self.bind_alias(alias or site.name, value)

    def _imported(self, index: int) -> int:
        site = self.expressions[index]
        if isinstance(site, ir.Site):
            site.role = ir.IMPORT
        return index

    def _use_path(self, node: Node | None, prefix: int) -> int:
        if node is None or (prefix and node.type == "self"):
            return prefix
        if node.type == "scoped_identifier" and (prefix or not self.text(node).endswith("super")):
            before = node.child_by_field_name("path")
            if before is not None:
                module = self._use_path(before, prefix)
                return self.mark(self.member(module, node.children[-1], ANY), ir.SILENT)
        return self.mark(self.member(prefix, node, ANY) if prefix else self.path(node, ANY), ir.SILENT)

    def on_extern_crate_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        crate = self.add(ir.Import("::" + self.text(name), name.start_byte))
        self.bind_alias(self.text(node.child_by_field_name("alias") or name), crate)
        return UNKNOWN

    def on_mod_item(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        body = node.child_by_field_name("body")
        if body is None:
            moved = _PATH_ATTRIBUTE.match(self.text(node.prev_named_sibling)[:200])
            place = f"path {moved[1]}" if moved else f"mod {self.text(name)}"
            file = self.add(ir.Import(place, name.start_byte, outer))
            self.bind_alias(self.text(name), file).space = TYPE
            return UNKNOWN
        self.open(Kind.MODULE, name)
        module = self.add(Body(self.scope))
        self.each(body)
        self.scope = outer
        self.bind(name, module, TYPE)
        return UNKNOWN

    # Items

    def on_struct_item(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        body = node.child_by_field_name("body")
        variables = self.type_parameters(node)
        bases = tuple(self.mark(base, ir.INHERIT) for base in self.each(node.child_by_field_name("bounds")))
        scope = self.open(Kind.INTERFACE if node.type == "trait_item" else Kind.CLASS, name)
        scope.type_parameters, scope.bases = variables, bases
        declared = self.add(Body(self.scope))
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        if body is not None and is_tuple:
            for position, written in enumerate(body.children_by_field_name("type")):
                self.bind_as(str(position), ir.Binding(self.visit(written)))
        else:
            self.each(body)
        self.scope = outer
        self.bind(name, declared, VALUE | TYPE if is_tuple or body is None else TYPE)
        return UNKNOWN

    on_union_item = on_enum_item = on_trait_item = on_struct_item

    def on_field_declaration(self, node: Node) -> int:
        self.bind(node.child_by_field_name("name") or node, self.field(node, "type"))
        return UNKNOWN

    def on_enum_variant(self, node: Node) -> int:
        """A variant is a function from its fields to its enum."""
        outer, value, body = self.scope, self.receiver(), node.child_by_field_name("body")
        if body is not None:
            scope = self.open(Kind.FUNCTION)
            scope.result = value
            scope.parameters = tuple(map(self.visit, body.children_by_field_name("type")))
            if not scope.parameters:
                self.each(body)
            value, self.scope = self.add(Body(self.scope)), outer
        self.bind(node.child_by_field_name("name") or node, value, VALUE | TYPE)
        return UNKNOWN

    def on_impl_item(self, node: Node) -> int:
        outer, variables = self.scope, self.type_parameters(node)
        trait = self.mark(self.field(node, "trait"), ir.INHERIT)
        subject = self.mark(self.field(node, "type"), ir.SILENT)
        scope = self.open(Kind.EXTENSION, node.child_by_field_name("type"))
        scope.type_parameters, scope.result, scope.bases = variables, subject, (trait,) if trait else ()
        written = self.expressions[subject]
        if isinstance(written, ir.Instance):
            self.bind_alias("Self", written.type, self._self_scope(scope))
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        return UNKNOWN

    def _self_scope(self, extension: ir.Scope) -> int:
        """A scope around the `impl`, as its own names are members and not variables."""
        self.scopes.append(ir.Scope(Kind.BLOCK, extension.parent, {}))
        extension.parent = len(self.scopes) - 1
        return extension.parent

    def on_type_item(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        variables = self.type_parameters(node)
        scope = self.open(Kind.ALIAS, name)
        alias = self.add(Body(self.scope))
        scope.type_parameters = variables
        scope.result = self.field(node, "type") or self.field(node, "bounds")
        self.scope = outer
        self.bind(name, alias, TYPE)
        return UNKNOWN

    on_associated_type = on_type_item

    def on_const_item(self, node: Node) -> int:
        self.field(node, "value")
        return self.on_field_declaration(node)

    on_static_item = on_const_item

    def on_macro_definition(self, node: Node) -> int:
        self.bind(node.child_by_field_name("name") or node, UNKNOWN, ir.MACRO)
        return UNKNOWN
