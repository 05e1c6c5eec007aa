"""PHP's calls, members and literals."""

import re

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Step
from codewell.languages.extractor import Extractor
from codewell.languages.php.annotations import CLASS_NAMES, RELATIVE_NAMES
from codewell.languages.php.statements import Statements

# The functions that call back with an array's elements: the position of the callback, and of the array.
_CALLBACKS = {"array_map": (0, 1)} | dict.fromkeys(
    ("array_filter", "array_walk", "usort", "uasort", "array_find", "array_any", "array_all"), (1, 0)
)
_INCLUDED = re.compile(r"""[\s(]*(?:(?P<base>[^'"]+?)\s*\.\s*)?(['"])(?P<path>[^'"$]+)\2[\s)]*""")
_LITERALS = re.compile(rb"""(?:[][\s\d,.=>-]++|'[^'\\]*+'|"[^"\\$]*+"|true|false|null)*+""")
_MAX_TUPLE = 8


class Expressions(Statements):
    LEAVES = (
        (UNKNOWN, "php_tag text text_interpolation declare_directive goto_statement named_label_statement"),
        (ir.NULL, "null"),
        (ir.STRING, "string nowdoc string_content"),
        (ir.NUMBER, "integer float"),
        (ir.BOOLEAN, "boolean"),
    )

    on_parenthesized_expression = on_clone_expression = on_error_suppression_expression = Extractor.last

    def on_name(self, node: Node) -> int:
        return self.site(node, VALUE)

    on_qualified_name = on_relative_name = on_name

    def on_encapsed_string(self, node: Node) -> int:
        if self.source.find(b"$", *node.byte_range) >= 0:
            self.each(node)
        return ir.STRING

    on_heredoc = on_encapsed_string

    def on_cast_expression(self, node: Node) -> int:
        value, kind = self.field(node, "value"), self.text(node.child_by_field_name("type"))
        return value if kind == "array" else ir.STRING

    # Members

    def _member(self, of: int, name: Node | None, space: int) -> int:
        if name is not None and name.type == "name":
            return self.member(of, name, space)
        self.visit(name)  # a computed one
        return UNKNOWN

    def on_member_access_expression(self, node: Node) -> int:
        value = self._member(self.visit(node.child(0)), node.child_by_field_name("name"), VALUE)
        tested = self.variables.get(self.text(node)) if self.tested else None
        return self.intersection((tested, value)) if tested else value

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node) -> int:
        of, variable = self.class_named(node.child_by_field_name("scope")), node.child_by_field_name("name")
        return self._member(of, variable and variable.named_child(0), VALUE)

    def on_class_constant_access_expression(self, node: Node) -> int:
        of, name = self.class_named(node.named_child(0)), node.named_children[-1]
        is_own_name = self.text(name).lower() == "class"
        return self.derive(Step.CLASS, of) if is_own_name else self._member(of, name, VALUE)

    def on_subscript_expression(self, node: Node) -> int:
        key = self.text(node.named_children[-1])
        position = int(key) if len(key) == 1 and key in "0123456789" else -1
        return self.derive(Step.INDEX, self.each(node)[0], position)

    def on_array_creation_expression(self, node: Node) -> int:
        if _LITERALS.fullmatch(self.source, *node.byte_range):
            return self.any_list
        items = [item for item in node.named_children if not item.is_extra]
        values = [self._item(item) for item in items]
        if len(items) == 2 and values[1] == ir.STRING and values[0] >= len(ir.PRIMITIVES):
            self._callable_pair(values[0], items)
        if max(values, default=0) < len(ir.PRIMITIVES) or any(item.named_child_count > 1 for item in items):
            return self.any_list
        if len(values) <= _MAX_TUPLE and b"..." not in self.source[node.start_byte : node.end_byte]:
            return self.builtin("tuple", *values)
        return self.builtin("list", self.union(values))

    def _item(self, item: Node) -> int:
        return self.visit(item.child(0)) if item.child_count == 1 else self.last(item)

    def _callable_pair(self, owner: int, items: list[Node]) -> None:
        """`[$this, 'save']` and `[Cart::class, 'save']` name a method."""
        first, name = self.text(items[0]), self.text(items[1])[1:-1]
        if (first == "$this" or first.endswith("::class")) and name.isidentifier():
            self.add(ir.Member(name, items[1].start_byte + 1, owner, METHOD))

    def on_variadic_unpacking(self, node: Node) -> int:
        return self.derive(Step.ELEMENT, self.last(node))

    # Calls

    def invoke(self, callee: int, listed: Node | None, constructs: bool = False) -> int:
        values = []
        for argument in listed.named_children if listed and listed.child_count > 2 else ():
            if (kind := argument.type) == "argument":
                values.append(self.visit(argument.child(argument.child_count - 1)))
            elif kind == "variadic_placeholder":
                return callee  # `save(...)` is the function itself
        return self.call(callee, tuple(values), constructs=constructs)

    def _value_of(self, node: Node | None) -> int:
        """Of what is called, when that is no name: the site that gave a variable its value is no call."""
        value = self.visit(node)
        return self.add(ir.Union((value,))) if value else UNKNOWN

    def on_member_call_expression(self, node: Node) -> int:
        return self._call_method(self.visit(node.child(0)), node)

    on_nullsafe_member_call_expression = on_member_call_expression

    def on_scoped_call_expression(self, node: Node) -> int:
        scope = node.children[0]
        owner = self.class_named(scope)
        is_named = scope.type in CLASS_NAMES
        return self._call_method(owner if is_named else self.add(ir.Derived(Step.CLASS, owner)), node)

    def _call_method(self, of: int, node: Node) -> int:
        name, listed = node.child_by_field_name("name"), node.child_by_field_name("arguments")
        callee = self._member(of, name, METHOD)
        call, site = self.invoke(callee, listed), self.expressions[callee]
        if type(site) is ir.Member and site.name == "assertInstanceOf" and listed:
            made = self.expressions[call]
            if isinstance(made, ir.Call) and len(made.arguments) > 1:
                self.narrow({self.text(listed.named_child(1)): self.instance(made.arguments[0])})
        return call

    def on_function_call_expression(self, node: Node) -> int:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if function is None or function.type not in CLASS_NAMES:
            return self.invoke(self._value_of(function), listed)
        call, name = self.invoke(self.site(function, METHOD), listed), self.text(function).lstrip("\\")
        made = self.expressions[call]
        if name == "assert" and listed and listed.named_child_count:
            self.narrow(self.implied(listed.named_child(0), True))
        elif name in _CALLBACKS and isinstance(made, ir.Call) and len(made.arguments) > 1:
            callback, array = (made.arguments[position] for position in _CALLBACKS[name])
            element = self.derive(Step.ELEMENT, array)
            given = self.builtin("tuple", element, element if name.endswith("sort") else UNKNOWN)
            self.expect(callback, self.builtin("callable", given, UNKNOWN))
            if name == "array_map":
                return self.builtin("list", self.add(ir.Call(callback)))
        return call

    def on_object_creation_expression(self, node: Node) -> int:
        built, *rest = (child for child in (*node.named_children, node) if not child.is_extra)
        listed = rest[0] if len(rest) > 1 else None
        if built.type == "anonymous_class":
            return self.visit(built)
        if built.type not in CLASS_NAMES:
            return self.invoke(self._value_of(built), listed, constructs=True) if rest else UNKNOWN
        word = self.text(built).lower()
        if word not in RELATIVE_NAMES:
            return self.invoke(self.site(built, TYPE), listed, constructs=True)
        site = self.add(ir.Member(word, built.start_byte, self.relative(word), TYPE))
        self.invoke(site, listed, constructs=True)
        return self.instance(self.relative(word))

    def on_attribute(self, node: Node) -> int:
        return self.invoke(
            self.class_named(node.named_child(0)), node.child_by_field_name("parameters"), True
        )

    def on_require_expression(self, node: Node) -> int:
        """Its site is a path from this file's folder, with `./`; or else how a path ends."""
        self.each(node)
        written = (
            _INCLUDED.fullmatch(self.text(node.named_children[-1])[:300]) if node.named_child_count else None
        )
        if written:
            base, path = "".join((written["base"] or "").split()), written["path"].lstrip("/")
            if above := re.fullmatch(r"((?:dirname\()*)__(DIR|FILE)__(?:,(\d))?\)*", base):
                levels = above[1].count("(") + int(above[3] or 1) - 1 - (above[2] == "FILE")
                path = "./" + "../" * levels + path
            self.add(ir.Import(path, node.start_byte))
        return UNKNOWN

    on_require_once_expression = on_include_expression = on_include_once_expression = on_require_expression
