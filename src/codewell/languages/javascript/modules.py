"""JavaScript's imports and exports, in both module systems, and objects built by assignment."""

import re

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import ANY, UNKNOWN, WHOLE_MODULE, Body, Kind, Step
from codewell.languages.javascript.annotations import EcmaTypes
from codewell.languages.javascript.spelling import REGISTERED, kebab_case, pascal_case

# Functions that give their first argument back in a form that is used in its place.
_WRAPPER = re.compile(
    r"memo|forwardRef|observer|hot|pure|Radium|CSSModules|markRaw|defineComponent|(?:with|inject)[A-Z]\w*"
    r"|create(?:Fragment|Refetch|Pagination)Container|memoize|debounce|throttle|once|cache|promisify"
)


class EcmaModules(EcmaTypes):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.facts.exports = self._exports = len(self.scopes)
        self.scopes.append(ir.Scope(Kind.OBJECT, 0, {}))
        self._additions: dict[tuple[int, Kind], int] = {}
        self._components = ir.Scope(Kind.OBJECT, 0, {})

    def imported(self, source: Node) -> int:
        return self.add(ir.Import(self.text(source)[1:-1], source.start_byte))

    def _import_name(self, module: int, name: Node) -> int:
        return self.mark(self.member(module, name, ANY), ir.IMPORT)

    def on_import_statement(self, node: Node) -> int:
        source = node.child_by_field_name("source")
        module = self.imported(source) if source else UNKNOWN
        for clause in node.named_children:
            if clause.type == "import_require_clause":
                required = self.derive(Step.REQUIRE, self.imported(clause.named_children[-1]))
                self.bind_alias(self.text(clause.named_child(0)), required)
            for item in clause.named_children if clause.type == "import_clause" else ():
                if item.type == "identifier":
                    default = self.add(ir.Member("default", item.start_byte, module, ANY, ir.IMPORT))
                    self.bind_alias(self.text(item), default)
                elif item.type == "namespace_import" and item.named_child_count:
                    self.bind_alias(self.text(item.named_child(0)), module)
                else:
                    self._specifiers(item, module, self.scope)
        return UNKNOWN

    def _specifiers(self, listed: Node, module: int, scope: int) -> None:
        for specifier in listed.named_children:
            if name := specifier.child_by_field_name("name"):
                value = self._import_name(module, name) if module else self.name(name, ANY)
                self.bind_alias(self.text(specifier.child_by_field_name("alias") or name), value, scope)

    def on_export_statement(self, node: Node) -> int:
        for decorator in node.children_by_field_name("decorator"):
            self.visit(decorator)
        exports = self._exports if self.scope == 0 else self.scope
        keywords = {child.type: child for child in node.children}
        if declaration := node.child_by_field_name("declaration"):
            self.visit(declaration)
            for name in self._declared_names(declaration) if self.scope == 0 else ():
                value = self.add(ir.Name(name, 0, 0, ANY, ir.SILENT))
                exported = "default" if "default" in keywords else name
                if exported not in self.scopes[exports].names:
                    self.bind_alias(exported, value, exports)
        elif "default" in keywords or "=" in keywords:
            value = self.visit(node.child_by_field_name("value") or node.named_children[-1])
            keyword = keywords.get("default")
            self.export("default" if keyword else WHOLE_MODULE, value, keyword)
        else:
            source = node.child_by_field_name("source")
            module = self.imported(source) if source else UNKNOWN
            if "export_clause" in keywords and (module or self.scope == 0):
                self._specifiers(keywords["export_clause"], module, exports)
            elif "namespace_export" in keywords:
                self.bind_alias(self.text(keywords["namespace_export"].children[-1]), module, exports)
            elif module:
                self.scopes[exports].bases += (module,)
        return UNKNOWN

    def _declared_names(self, node: Node) -> list[str]:
        if node.type.endswith("identifier") or node.type == "shorthand_property_identifier_pattern":
            return [self.text(node).partition(".")[0]]
        if inner := node.child_by_field_name("name") or node.child_by_field_name("value"):
            return self._declared_names(inner)
        return [name for child in node.named_children for name in self._declared_names(child)]

    def export(self, exported: str, value: int, name: Node | None) -> None:
        if exported in ir.MODULE_NAMES:
            value = self._unwrapped(value)
        expression, literal = self.expressions[value], self.literal(value)
        if isinstance(expression, ir.Name):
            expression.space = ANY
        binding = self.bind_alias(exported, value, self._exports)
        if not isinstance(expression, ir.Name | ir.Member):
            binding.definition = self.definition_at.get(name.start_byte, -1) if name else -1
            if exported == ir.DEFAULT_EXPORT and isinstance(expression, ir.Call) and expression.arguments:
                literal = self.literal(expression.arguments[0])  # `handler(function list() {})`
            if literal and literal.definition >= 0:
                binding.definition = literal.definition

    def _unwrapped(self, value: int) -> int:
        """To its importers, `memo(Line)` or `connect(…)(Line)` is `Line`, which has no other name."""
        call = self.expressions[value]
        if not isinstance(call, ir.Call) or not call.arguments:
            return value
        inner, callee = self._unwrapped(call.arguments[0]), self.expressions[call.callee]
        wrapped, literal = self.expressions[inner], self.literal(inner)
        if isinstance(callee, ir.Call):
            is_wrapper = not isinstance(wrapped, ir.Name) or wrapped.name[:1].isupper()
        else:
            is_wrapper = isinstance(callee, ir.Name | ir.Member) and bool(_WRAPPER.fullmatch(callee.name))
        is_function = isinstance(wrapped, ir.Name) or (literal is not None and literal.kind != Kind.OBJECT)
        return inner if is_wrapper and is_function else value

    def register(self, tag: str, component: int) -> None:
        """`app.component("line-item", Line)` lets every template use it."""
        if not self._components.names:
            self.scopes.append(self._components)
            self.bind_as(REGISTERED, ir.Binding(self.add(Body(len(self.scopes) - 1))), self._exports)
        for name in (pascal_case(tag), kebab_case(tag)):
            self._components.names[name] = [ir.Binding(component, ANY, is_alias=True)]

    def holder_of(self, target: Node | None) -> int:
        """The scope that gains a member by `target.name = …`, or -1."""
        written = self.text(target) if target and target.end_byte - target.start_byte < 80 else ""
        if written in ("exports", "module.exports"):
            return self._exports
        name, _, rest = written.partition(".")
        owner = self.find_binding(name) if rest in ("", "prototype") else None
        is_local = not rest and name not in self.scopes[0].names
        if owner is None or owner.is_alias or owner.is_declared or is_local:
            return -1
        kind = Kind.CLASS if rest else Kind.OBJECT
        if (id(owner), kind) not in self._additions:
            self._additions[id(owner), kind] = holder = len(self.scopes)
            self.scopes.append(ir.Scope(kind, self.scope, {}, definition=owner.definition if rest else -1))
            owner.value = self.intersection((owner.value, self.add(Body(holder))))
        return self._additions[id(owner), kind]

    def assign_member(self, holder: int, name: Node, value: int) -> None:
        if holder == self._exports:
            self.export(self.text(name), value, name)
        elif self.text(name) not in self.scopes[holder].names:
            self.bind(name, value, scope=holder).is_alias = name.start_byte not in self.definition_at

    def assign_module(self, name: Node, value: int) -> int:
        """`module.exports = value`. A variable assigned from this is the module, and later gains members."""
        self.export(WHOLE_MODULE, value, name)
        return value

    def share_exports(self, binding: ir.Binding) -> None:
        """`var app = module.exports = {}`: what is added to `app` is exported."""
        self._additions[id(binding), Kind.OBJECT] = self._exports
        binding.value = self.intersection((binding.value, self.add(Body(self._exports))))

    def find_binding(self, name: str) -> ir.Binding | None:
        """Among the names declared so far."""
        index = self.scope
        while index >= 0:
            scope = self.scopes[index]
            if name in scope.names and scope.kind in (Kind.BLOCK, Kind.FUNCTION, Kind.MODULE):
                return next((found for found in scope.names[name] if found.space & ir.VALUE), None)
            index = scope.parent
        return None
