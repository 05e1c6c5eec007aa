"""PHP's declarations."""

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Binding, Body, Kind, Scope, Step
from codewell.languages.php.annotations import CLASS_NAMES, Class
from codewell.languages.php.expressions import Expressions

CONSTRUCTOR, INVOKE = "__construct", "__invoke"
MAGIC = "@"  # before the folded name of a `@method`; alone, it names the class's `@mixin`s
PRIVATE = 1  # in the modifiers of a method

_SPACES = {"function": METHOD, "const": VALUE}


class PhpExtractor(Expressions):
    # Namespaces

    def on_namespace_definition(self, node: Node) -> int:
        self.namespace = self.text(node.child_by_field_name("name")).replace("\\", ".")
        self.facts.package = self.facts.package or self.namespace
        self.scope = 0
        self.open(Kind.MODULE).result = self.builtin(self.namespace)
        self.module, self.imported = self.scope, {}
        self.docblocks.forget()
        return self.field(node, "body")

    def on_namespace_use_declaration(self, node: Node) -> int:
        group = node.child_by_field_name("body")
        prefix = self.text(
            next((part for part in node.named_children if part.type == "namespace_name"), None)
        )
        kind = self.text(node.child_by_field_name("type"))
        for clause in (group or node).named_children:
            written = next((part for part in clause.named_children if part.type in CLASS_NAMES), None)
            if clause.type != "namespace_use_clause" or written is None:
                continue
            own_kind = self.text(clause.child_by_field_name("type")) or kind
            kind = kind if group else own_kind  # `use function a, b;`
            full_name = f"{prefix}\\{self.text(written)}".strip("\\").replace("\\", ".")
            namespace, _, name = full_name.rpartition(".")
            space, at = _SPACES.get(own_kind.lower(), TYPE), written.end_byte - len(name.encode())
            site = self.add(ir.Member(name, at, self.namespace_named(namespace), space, ir.IMPORT))
            alias = self.text(clause.child_by_field_name("alias")) or name
            self.bind_as(alias, Binding(site, space, is_alias=True), self.module)
            if space == TYPE:
                self.imported[alias.lower()] = full_name
        self.docblocks.forget()
        return UNKNOWN

    # Classes

    def on_class_declaration(self, node: Node) -> int:
        docblock, name = self.docblock_of(node), node.child_by_field_name("name")
        children = {child.type: child for child in node.named_children}
        self.visit(children.get("attribute_list"))
        self.visit(children.get("arguments"))
        outer = self.scope, self.owner, self.docblocks.templates
        scope = self.open(Kind.INTERFACE if node.type == "interface_declaration" else Kind.CLASS, name)
        self.owner = owner = Class(self.scope, self.add(Body(self.scope)), self.add(ir.Receiver(self.scope)))
        owner.is_trait = node.type == "trait_declaration"
        self.docblocks.forget()
        scope.type_parameters = self.docblocks.declare_templates(docblock)
        parents = self._bases(children.get("base_clause"), docblock)
        if parents and scope.kind == Kind.CLASS:
            self.set_parent(parents[0])
        inherited = parents + self._bases(children.get("class_interface_clause"), docblock)
        self.field(node, "body")
        scope.bases += inherited  # after its traits
        self._documented_members(scope, docblock)
        self._infer_properties(scope)
        self.scope, self.owner, self.docblocks.templates = outer
        self.docblocks.forget()
        if name is None:
            return self.instance(owner.body)
        self.bind(name, owner.body, TYPE, self.module)
        return UNKNOWN

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration
    on_anonymous_class = on_class_declaration

    def _bases(self, clause: Node | None, docblock: str) -> tuple[int, ...]:
        """With the type arguments that `@extends` and the like give them."""
        names = [child for child in clause.named_children if child.type in CLASS_NAMES] if clause else []
        tags = self.docblocks.tags(docblock) if names and "<" in docblock else ()
        documented = [tag.type for tag in tags if tag.kind in ("extends", "implements", "use")]
        arguments = {
            site.name: written.arguments
            for index in documented
            if isinstance(written := self.expressions[index], ir.Instance)
            if isinstance(site := self.expressions[written.type], ir.Member)
        }
        bases = [
            self.instance(
                self.mark(self.site(name, TYPE), ir.INHERIT),
                arguments.get(self.full_name(self.text(name)).rpartition(".")[2], ()),
            )
            for name in names
        ]
        return (*bases, *(index for index in documented if isinstance(self.expressions[index], ir.Builtin)))

    def on_use_declaration(self, node: Node) -> int:
        traits, rules = self._bases(node, self.docblock_of(node)), node.named_children[-1]
        self.scopes[self.scope].bases += traits
        for rule in rules.named_children if rules.type == "use_list" else ():
            if rule.named_child_count < 2:
                continue
            method, last = rule.named_children[0], rule.named_children[-1]
            if method.named_child_count:
                trait, name = self.class_named(method.named_child(0)), method.named_children[-1]
            else:
                trait, name = self.intersection(traits), method
            site = self.member(trait, name, METHOD)
            if rule.type == "use_instead_of_clause" or last.type == "name":
                alias = name if rule.type == "use_instead_of_clause" else last
                self.bind_as(self.text(alias), Binding(site, METHOD, is_alias=True))
        return UNKNOWN

    def _documented_members(self, scope: Scope, docblock: str) -> None:
        for tag in self.docblocks.tags(docblock):
            if tag.kind == "property" and tag.name:
                scope.names.setdefault(tag.name[1:], [Binding(tag.type, is_declared=True)])
            elif tag.kind == "mixin" or (tag.kind == "method" and tag.name):
                self.bind_as(MAGIC + tag.name.lower(), Binding(tag.type, METHOD))

    def _infer_properties(self, scope: Scope) -> None:
        """One without a type holds what the class assigns to it."""
        for name, values in self.owner.assigned.items():
            binding = next((each for each in scope.names.get(name, ()) if each.space == VALUE), None)
            if binding and (not binding.is_declared or binding.value == self.any_list):
                binding.value = self.union((binding.value, *values))

    def on_property_declaration(self, node: Node) -> int:
        documented = next(
            (tag.type for tag in self.docblocks.tags(self.docblock_of(node)) if tag.kind == "var"), UNKNOWN
        )
        self.field(node, "attributes")
        declared = self.declared(self.field(node, "type"), documented)
        for element in node.named_children:
            if element.type == "property_hook_list":
                self.visit(element)
            elif element.type == "property_element" and (variable := element.child_by_field_name("name")):
                value = self.field(element, "default_value")
                self._declare_property(variable, declared or value).is_declared = bool(declared)
        return UNKNOWN

    def _declare_property(self, variable: Node, value: int) -> Binding:
        name = variable.named_children[-1] if variable.named_child_count else variable
        return self.bind(name, value, scope=max(self.owner.scope, 0))

    def on_const_element(self, node: Node) -> int:
        holder = self.scope if self.scope == self.owner.scope else self.module
        self.bind(node.named_child(0), self.visit(node.named_children[-1]), scope=holder)
        return UNKNOWN

    def on_enum_case(self, node: Node) -> int:
        self.field(node, "attributes")
        self.field(node, "value")
        self.bind(node.child_by_field_name("name") or node, self.owner.this)
        return UNKNOWN

    # Functions

    def on_method_declaration(self, node: Node) -> int:
        function, name = self._function(node, {}), node.child_by_field_name("name") or node
        names = self.scopes[self.scope].names
        names[self.text(name)] = [each for each in names.get(self.text(name), ()) if not each.is_alias]
        is_private = b"private" in self.source[node.start_byte : name.start_byte].rpartition(b"]")[2]
        self.bind(name, function, METHOD).modifiers = PRIVATE if is_private else 0
        if self.text(name) == INVOKE:
            self.bind_as(INVOKE, Binding(function))  # the resolver looks for it among values
        return UNKNOWN

    def on_function_definition(self, node: Node) -> int:
        self.bind(node.child_by_field_name("name") or node, self._function(node, {}), METHOD, self.module)
        return UNKNOWN

    def on_arrow_function(self, node: Node) -> int:
        return self._function(node, dict(self.variables))

    def on_anonymous_function(self, node: Node) -> int:
        clauses = (child for child in node.named_children if child.type == "anonymous_function_use_clause")
        names = (self.text(variable).lstrip("& ") for clause in clauses for variable in clause.named_children)
        return self._function(node, {name: self.variables.get(name, UNKNOWN) for name in names})

    def on_property_hook(self, node: Node) -> int:
        return self._function(node, {})

    def _function(self, node: Node, variables: dict[str, int]) -> int:
        outer = self.scope, self.variables, self.returned, self.docblocks.templates
        name, docblock = node.child_by_field_name("name"), self.docblock_of(node)
        self.field(node, "attributes")
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        self.variables, self.returned = variables, []
        documented = {}
        if docblock:
            scope.type_parameters = self.docblocks.declare_templates(docblock)
            documented = {tag.name or tag.kind: tag.type for tag in self.docblocks.tags(docblock)}
        listed = node.child_by_field_name("parameters")
        for parameter in listed.named_children if listed and listed.child_count > 2 else ():
            if variable := parameter.child_by_field_name("name"):
                self._parameter(scope, parameter, variable, documented, UNKNOWN if name else function)
        declared = self.declared(self.field(node, "return_type"), documented.get("return", UNKNOWN))
        value = self.field(node, "body")
        returned = [value] if node.type == "arrow_function" else self.returned
        is_fluent = set(returned) == {self.owner.this} and self.owner.this
        scope.result = self.union(returned) if is_fluent or not declared else declared
        self.scope, self.variables, self.returned, self.docblocks.templates = outer
        self.has_left = False
        return function

    def _parameter(
        self, scope: Scope, node: Node, variable: Node, documented: dict[str, int], closure: int
    ) -> None:
        variable = variable.named_children[-1] if variable.type == "by_ref" else variable
        name, written = self.text(variable), UNKNOWN
        if node.child_count > 1:
            self.field(node, "attributes")
            written = self.field(node, "type")
            self.field(node, "default_value")
        declared = self.declared(written, documented.get(name, UNKNOWN))
        value = declared or self.derive(Step.PARAMETER, closure, len(scope.parameters))
        self.variables[name] = self.builtin("list", value) if node.type == "variadic_parameter" else value
        scope.parameters += (declared,)
        if node.type == "property_promotion_parameter":
            self._declare_property(variable, declared).is_declared = bool(declared)
            if node.named_children[-1].type == "property_hook_list":
                self.visit(node.named_children[-1])
