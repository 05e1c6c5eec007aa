"""JavaScript's and TypeScript's expressions."""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, VALUE, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.javascript.modules import EcmaModules

_OPTIONS = frozenset({"methods", "computed", "watch", "mixins", "extends"})


class EcmaExpressions(EcmaModules):
    LEAVES = (
        (UNKNOWN, "comment regex jsx_text jsx_closing_element property_identifier statement_identifier"),
        (ir.NULL, "null undefined"),
        (ir.STRING, "string"),
        (ir.NUMBER, "number"),
        (ir.BOOLEAN, "true false"),
    )

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.this = UNKNOWN
        self.next_this = UNKNOWN  # for the function about to be read

    on_identifier = Extractor.name
    on_parenthesized_expression = on_non_null_expression = on_sequence_expression = Extractor.last
    on_as_expression = Extractor.last  # `as const` has no second child
    on_instantiation_expression = Extractor.first
    on_await_expression = Extractor.awaited
    on_super = Extractor.superclass

    def on_this(self, node: Node) -> int:
        return self.this

    def on_member_expression(self, node: Node) -> int:
        return self.member(self.field(node, "object"), node.child_by_field_name("property"))

    on_nested_identifier = on_member_expression

    def on_subscript_expression(self, node: Node) -> int:
        of, index = self.field(node, "object"), node.child_by_field_name("index")
        key = self.visit(index)
        if index is not None and index.type == "string":
            return self.add(ir.Member(self.text(index)[1:-1], index.start_byte + 1, of))
        digits = self.text(index) if key == ir.NUMBER else ""
        return self.derive(Step.INDEX, of, int(digits) if digits.isdecimal() and len(digits) == 1 else -1)

    def on_call_expression(self, node: Node) -> int:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or listed is None:
            return UNKNOWN
        awaits = function.type == "await_expression"  # the grammar reads `await f<T>()` as `(await f)<T>()`
        is_import = function.type == "import"
        is_loader = is_import or self.source.startswith(b"require(", node.start_byte, listed.start_byte + 1)
        if is_loader and listed.named_child_count and listed.named_child(0).type == "string":
            module = self.imported(listed.named_child(0))
            return module if is_import else self.derive(Step.REQUIRE, module)
        callee = self.last(function) if awaits else self.visit(function)
        if function.type == "super" and (owner := self.enclosing(Kind.CLASS)) >= 0:
            self._call_base(self.scopes[owner], function)
        types = self.each(node.child_by_field_name("type_arguments"))
        arguments = self.each(listed)
        call = self.call(callee, arguments, types)
        if len(arguments) > 1 and self.source.endswith((b".component", b".assign"), 0, function.end_byte):
            if self.text(function) == "Object.assign":
                return self.intersection(arguments)
            if arguments[0] == ir.STRING:
                self.register(self.text(listed.named_child(0))[1:-1], arguments[1])
        return self.derive(Step.AWAIT, call) if awaits else call

    def _call_base(self, owner: ir.Scope, keyword: Node) -> None:
        """`super(…)` calls the class that is extended."""
        base = self.expressions[owner.bases[0]] if owner.bases else None
        site = self.expressions[base.type] if isinstance(base, ir.Instance) else None
        if isinstance(site, ir.Name):
            self.add(ir.Name(site.name, keyword.start_byte, site.scope, VALUE, ir.CALL))
        elif isinstance(site, ir.Member):
            self.add(ir.Member(site.name, keyword.start_byte, site.of, VALUE, ir.CALL))

    def on_new_expression(self, node: Node) -> int:
        callee, types = self.field(node, "constructor"), self.each(node.child_by_field_name("type_arguments"))
        return self.call(callee, self.each(node.child_by_field_name("arguments")), types, constructs=True)

    def on_decorator(self, node: Node) -> int:
        return self.mark(self.last(node), ir.CALL)

    def on_jsx_opening_element(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        for child in node.named_children:
            if child != name:
                self.visit(child)
            elif child.type != "identifier" or not self.text(child)[:1].islower():  # `<div>` is no variable
                self.mark(self.visit(child), ir.CALL)
        return UNKNOWN

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_satisfies_expression(self, node: Node) -> int:
        values = self.each(node)
        self.expect(values[0], values[-1])
        return values[0]

    def on_type_assertion(self, node: Node) -> int:
        types = self.each(node.named_child(0))
        self.visit(node.named_children[-1])
        return types[0] if types else UNKNOWN

    def on_ternary_expression(self, node: Node) -> int:
        return self.union(self.each(node)[1:])

    def on_binary_expression(self, node: Node) -> int:
        values, operator = self.each(node), node.child_by_field_name("operator")
        kind = operator.type if operator else ""
        return self.union(values) if kind in ("||", "??") else values[-1] if kind == "&&" else ir.OPAQUE

    def on_template_string(self, node: Node) -> int:
        self.each(node)
        return ir.STRING

    def on_array(self, node: Node) -> int:
        return self.builtin("list", self.union(self.each(node)))

    def on_object(self, node: Node, owner: int = UNKNOWN) -> int:
        """`owner` is what `this` means in its methods, if that is not the object itself."""
        outer = self.scope
        scope = self.open(Kind.OBJECT)
        body = self.add(Body(self.scope))
        this = owner or body
        for part in node.named_children:
            kind = part.type
            if kind == "pair":
                key, written = part.child_by_field_name("key"), part.child_by_field_name("value")
                self.next_this = this if written and written.type == "function_expression" else UNKNOWN
                name = self.text(key)
                value = (
                    self._option(name, written, body) if written and name in _OPTIONS else self.visit(written)
                )
                self.bind_member(key, value).is_alias = type(self.expressions[value]) is ir.Name
                self.expect_member(value, body, key)
            elif kind == "shorthand_property_identifier":
                self.bind(part, self.name(part)).is_alias = True
            elif kind == "method_definition":
                self.next_this = this
                self.expect_member(self.visit(part), body, part.child_by_field_name("name"))
            elif kind == "spread_element":
                scope.bases = (self.last(part), *scope.bases)
        self.scope = outer
        return body

    def _option(self, key: str, written: Node, options: int) -> int:
        """A Vue component has the members of its `methods`, of its `computed`, and of its mixins."""
        members: tuple[int, ...]
        if written.type == "object":
            value = self.on_object(written, options)
            members = () if key == "watch" else (value,)
        elif written.type == "array" and key == "mixins":
            members = self.each(written)
            value = self.builtin("list", self.union(members))
        else:
            value = self.visit(written)
            members = (value,) if key == "extends" else ()
        scope = self.scopes[self.scope]
        scope.bases = (*members, *scope.bases) if written.type == "object" else (*scope.bases, *members)
        return value

    def expect_member(self, value: int, holder: int, key: Node | None) -> None:
        if literal := self.literal(value):
            literal.expected = self.silent_member(self.derive(Step.EXPECTED, holder), self.text(key))
