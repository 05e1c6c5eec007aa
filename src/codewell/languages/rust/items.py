"""Rust's types, paths, `use` and items."""

import re

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import ANY, METHOD, TYPE, UNKNOWN, VALUE, Body, Kind
from codewell.languages.extractor import Extractor
from codewell.languages.rust.modules import MACRO_USE

_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_ROOTS = frozenset({"crate", "super", "self"})


class RustItems(Extractor):
    on_reference_type = on_pointer_type = on_dynamic_type = on_abstract_type = Extractor.last
    on_type_binding = on_higher_ranked_trait_bound = Extractor.last

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.grammar = tree.language
        self._conditional: set[int] = set()  # wildcard imports under `cfg`

    def run(self) -> ir.Facts:
        super().run()
        for number, scope in enumerate(self.scopes):
            if scope.kind == Kind.MODULE and (
                twins := [base for base in scope.bases if self._has_twin(scope, base)]
            ):
                either = ir.Import(f"either {' '.join(map(str, twins))}", 0, number, ir.SILENT)
                scope.bases = (*(base for base in scope.bases if base not in twins), self.add(either))
        return self.facts

    def _has_twin(self, scope: ir.Scope, wildcard: int) -> bool:
        site = self.expressions[wildcard]
        namesakes = scope.names.get(site.name, ()) if isinstance(site, ir.Site) else ()
        return wildcard in self._conditional or sum(bool(one.space & TYPE) for one in namesakes) > 1

    def attributes(self, item: Node) -> str:
        found, node = [], item.prev_named_sibling
        while node is not None and (node.is_extra or node.type == "attribute_item"):
            found += [] if node.is_extra else [self.text(node)]
            node = node.prev_named_sibling
        return " ".join(found)

    # Paths and types

    def on_primitive_type(self, node: Node) -> int:
        name = self.text(node)
        return ir.STRING if name == "str" else ir.BOOLEAN if name == "bool" else self.builtin(name)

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
            return self.member(self._qualifier(before), name, space | METHOD if space == VALUE else space)
        if kind.startswith("generic_type"):
            return self.on_generic_type(node)
        if kind in ("bracketed_type", "qualified_type"):
            return self.intersection(self.each(node))
        return self.name(node, space)

    def _qualifier(self, node: Node) -> int:
        """In `T::parse` and `Self::parse`, what the variable or the trait's `Self` stands for."""
        name, scope = self.text(node), self.scope
        while scope > 0 and node.type == "identifier" and name not in self.scopes[scope].names:
            if name == "Self" and self.scopes[scope].kind == Kind.INTERFACE:
                return self.add(ir.Receiver(scope))
            scope = self.scopes[scope].parent
        bindings = self.scopes[scope].names.get(name, ())
        is_variable = any(type(self.expressions[one.value]) is ir.TypeVariable for one in bindings)
        return self.add(ir.Instance(self.path(node, TYPE))) if is_variable else self.path(node, TYPE)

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
        scope = self.scopes[self.scope]
        known = len(scope.bases)
        self._use(node.child_by_field_name("argument") or node, UNKNOWN)
        if len(scope.bases) > known and "#[cfg(" in self.attributes(node):
            self._conditional.update(scope.bases[known:])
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
            elif isinstance(site, ir.Name) and site.name not in self.scopes[self.scope].names:
                self.bind_alias(site.name, value)  # a crate or a macro, which others may now find here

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
        binding = self.bind_alias(self.text(node.child_by_field_name("alias") or name), crate)
        binding.modifiers = MACRO_USE if "macro_use" in self.attributes(node) else 0
        return UNKNOWN

    def on_mod_item(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name") or node
        body, attributes = node.child_by_field_name("body"), self.attributes(node)
        modifiers = MACRO_USE if "macro_use" in attributes else 0
        if body is None:
            places = [f"path {path}" for path in _PATH_ATTRIBUTE.findall(attributes)]
            if not places or "cfg_attr" in attributes:
                places.append(f"mod {self.text(name)}")
            for place in places:
                file = self.add(ir.Import(place, name.start_byte, outer))
                self.bind_as(self.text(name), ir.Binding(file, TYPE, is_alias=True, modifiers=modifiers))
            return UNKNOWN
        self.open(Kind.MODULE, name)
        module = self.add(Body(self.scope))
        self.each(body)
        self.scope = outer
        self.bind(name, module, TYPE).modifiers = modifiers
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
            value = self.add(Body(self.scope))
            if not scope.parameters:
                self.open(Kind.OBJECT)  # of its named fields
                value = self.intersection((value, self.add(Body(self.scope))))
                self.each(body)
            self.scope = outer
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
