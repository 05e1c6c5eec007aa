"""C#'s statements and expressions."""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Body, Kind, Step
from codewell.languages.csharp import marks
from codewell.languages.csharp.annotations import Annotations
from codewell.languages.extractor import Extractor
from codewell.languages.nodes import named_children

_ANYTHING = VALUE | TYPE | METHOD
_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_NUMBER_SUFFIXES = {"l": "long", "u": "uint", "ul": "ulong", "lu": "ulong", "f": "float", "m": "decimal"}


class Expressions(Annotations):
    LEAVES = (
        (UNKNOWN, "comment documentation_comment modifier goto_statement break_statement continue_statement"),
        (UNKNOWN, "preproc_if preproc_else preproc_pragma preproc_region preproc_define preproc_undef"),
        (UNKNOWN, "extern_alias_directive implicit_type discard"),
        (ir.NULL, "null_literal"),
        (ir.STRING, "verbatim_string_literal raw_string_literal"),
        (ir.BOOLEAN, "boolean_literal"),
    )

    on_block = on_for_statement = on_catch_clause = on_using_statement = Extractor.block
    on_switch_body = on_switch_expression_arm = on_fixed_statement = Extractor.block
    on_parenthesized_expression = on_checked_expression = on_ref_expression = Extractor.last
    on_postfix_unary_expression = on_arrow_expression_clause = Extractor.last
    on_collection_element = on_expression_element = Extractor.last
    on_await_expression = Extractor.awaited
    on_this = Extractor.receiver
    on_base = Extractor.superclass
    on_predefined_type = on_array_type = on_nullable_type = on_tuple_type = Annotations.type
    on_qualified_name = Annotations.type
    on_default_expression = on_type_pattern = on_stackalloc_expression = Annotations.type_in

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.returned: list[int] = []  # by the function that is being read
        self._subject = UNKNOWN  # what comes before the nearest `?.`

    def expect(self, value: int, expected: int) -> None:
        """Tells lambdas, `new(…)` and `out var`, which take their type from their context, what that is."""
        match self.expressions[value]:
            case ir.Body(scope):
                self.scopes[scope].expected = expected
            case ir.Call(callee, constructs=True):
                site = self.expressions[callee]
                if isinstance(site, ir.Member) and site.name == marks.UNNAMED_TYPE:
                    site.of = expected
            case ir.Union(options):
                for option in options:
                    self.expect(option, expected)
            case ir.Builtin(marks.COLLECTION, items):
                for item in filter(self.takes_type, items):
                    self.expect(item, self.derive(Step.ELEMENT, expected))

    def takes_type(self, value: int) -> bool:
        expression = self.expressions[value]
        if type(expression) is ir.Call:
            return expression.constructs and type(self.expressions[expression.callee]) is ir.Member
        if type(expression) is ir.Builtin:
            return expression.name == marks.COLLECTION
        return type(expression) is Body or type(expression) is ir.Union

    # Names and calls

    def on_identifier(self, node: Node, of: int | None = None) -> int:
        site, arguments = self.path(node, _ANYTHING, of)
        return self.derive(Step.CLASS, self.add(ir.Instance(site, arguments))) if arguments else site

    on_generic_name = on_alias_qualified_name = on_identifier

    def on_member_access_expression(self, node: Node) -> int:
        name, of = self._access(node)
        return self.on_identifier(name, of) if name else UNKNOWN

    on_member_binding_expression = on_member_access_expression

    def _access(self, node: Node) -> tuple[Node | None, int]:
        """The name after a dot, and the value before it."""
        of = node.child_by_field_name("expression")
        if of and of.type == "predefined_type":  # the type, and not a value of it
            return node.child_by_field_name("name"), self.add(ir.Import(self.text(of), 0, role=ir.SILENT))
        return node.child_by_field_name("name"), self.visit(of) if of else self._subject

    def on_conditional_access_expression(self, node: Node) -> int:
        children, outer = named_children(node), self._subject
        self._subject = self.derive(Step.UNWRAP, self.visit(children[0]))
        value, self._subject = self.visit(children[-1]), outer
        return value

    def on_invocation_expression(self, node: Node) -> int:
        function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        kind, types = function.type if function else "", tuple[int, ...]()
        if kind in ("member_access_expression", "member_binding_expression") and function:
            name, of = self._access(function)
            callee, types = self.path(name, METHOD, of) if name else (UNKNOWN, ())
        elif kind == "identifier" and self.text(function) == "nameof":
            self.visit(listed)
            return ir.STRING
        elif kind in ("identifier", "generic_name") and function:
            callee, types = self.path(function, METHOD)
        else:
            callee = self.visit(function)
        return self.invoke(callee, listed, types)

    def invoke(
        self, callee: int, listed: Node | None, types: tuple[int, ...] = (), constructs: bool = False
    ) -> int:
        values, labels, declared = list[int](), list[str](), {}
        for argument in named_children(listed):
            written = argument.children[-1] if argument.child_count else argument
            if written.type == "declaration_expression" and (name := written.child_by_field_name("name")):
                value = self.type_in(written)
                declared[len(values)] = self.bind_local(name, value)
            else:
                value = self.visit(written)
            values.append(value)
            labels.append(self.text(argument.child_by_field_name("name")))
        named = tuple(labels) if any(labels) else ()
        call = self.add(ir.Call(self.mark(callee, ir.CALL), tuple(values), types, constructs, labels=named))
        for position, value in enumerate(values):
            if position in declared and not value:
                declared[position].value = self.derive(Step.ARGUMENT, call, position)
            elif self.takes_type(value):
                self.expect(value, self.derive(Step.ARGUMENT, call, position))
        return call

    def on_argument(self, node: Node) -> int:
        return self.visit(node.children[-1])

    def on_element_access_expression(self, node: Node) -> int:
        return self._element(self.field(node, "expression"), node.child_by_field_name("subscript"))

    def on_element_binding_expression(self, node: Node) -> int:
        return self._element(self._subject, node)

    def _element(self, of: int, listed: Node | None) -> int:
        if listed and any(
            argument.children[-1].type == "range_expression" for argument in named_children(listed)
        ):
            self.visit_children(listed)
            return of  # a slice
        return self.invoke(self.add(ir.Member(marks.INDEXER, 0, of, METHOD, ir.SILENT)), listed)

    def mark(self, index: int, role: int) -> int:
        site = self.expressions[index]
        return index if type(site) is ir.Member and site.role == ir.SILENT else super().mark(index, role)

    def visit_children(self, node: Node) -> None:
        for child in node.named_children:
            self.visit(child)

    # Constructions

    def on_object_creation_expression(self, node: Node) -> int:
        index = self.type_in(node)
        created, listed = self.expressions[index], node.child_by_field_name("arguments")
        if isinstance(created, ir.Instance):
            index = self.invoke(created.type, listed, created.arguments, constructs=True)
        else:
            self.visit(listed)
        self._initialize(node.child_by_field_name("initializer"), index)
        return index

    def on_implicit_object_creation_expression(self, node: Node) -> int:
        children = {child.type: child for child in node.named_children}
        site = self.add(ir.Member(marks.UNNAMED_TYPE, node.start_byte, UNKNOWN, TYPE))
        call = self.invoke(site, children.get("argument_list"), constructs=True)
        self._initialize(children.get("initializer_expression"), call)
        return call

    def _initialize(self, initializer: Node | None, created: int) -> None:
        for item in named_children(initializer):
            left, right = item.child_by_field_name("left"), item.child_by_field_name("right")
            if item.type == "assignment_expression" and left and right:
                self._set(created, left, right)
            else:
                self._add_item(
                    created, self.each(item) if item.type == "initializer_expression" else (self.visit(item),)
                )

    def _add_item(self, collection: int, values: tuple[int, ...]) -> None:
        if any(map(self.takes_type, values)):
            call = self.add(ir.Call(self.add(ir.Member("Add", 0, collection, METHOD, ir.SILENT)), values))
            for position, value in enumerate(values):
                self.expect(value, self.derive(Step.ARGUMENT, call, position))

    def _set(self, owner: int, left: Node, right: Node) -> None:
        target = self.member(owner, left) if left.type == "identifier" else self._element(owner, left)
        if right.type == "initializer_expression":
            self._initialize(right, target)
        else:
            self.expect(self.visit(right), target)

    def on_with_expression(self, node: Node) -> int:
        original, *changes = named_children(node)
        value = self.visit(original)
        for change in map(named_children, changes):
            if len(change) == 2:
                self._set(value, *change)
        return value

    def on_anonymous_object_creation_expression(self, node: Node) -> int:
        fields, label = {}, None
        for child in named_children(node):
            if child.next_sibling and child.next_sibling.type == "=":
                label = child
            else:
                name, label = label or child.child_by_field_name("name") or child, None
                fields[self.text(name) if name.type == "identifier" else ""] = self.visit(child)
        return self.builtin(f"({','.join(fields)})", *fields.values())  # as good as a tuple

    def on_tuple_expression(self, node: Node) -> int:
        items = named_children(node)
        return self.tuple_of(items, [self.visit(item) for item in items])

    def on_array_creation_expression(self, node: Node) -> int:
        array = self.type_in(node)
        for initializer in named_children(node)[1:]:
            self.expect(self.visit(initializer), array)
        return array

    def on_implicit_array_creation_expression(self, node: Node) -> int:
        return self.builtin(marks.ARRAY, self.union(self.each(node.named_children[-1])))

    def on_collection_expression(self, node: Node) -> int:
        return self.builtin(marks.COLLECTION, *dict.fromkeys(self.each(node)))

    on_initializer_expression = on_collection_expression

    def on_spread_element(self, node: Node) -> int:
        return self.derive(Step.ELEMENT, self.last(node))

    # Literals and operators

    def on_string_literal(self, node: Node) -> int:
        is_bytes = self.source.endswith(b"8", 0, node.end_byte)
        return self.builtin("ReadOnlySpan", self.plain("byte")) if is_bytes else ir.STRING

    def on_interpolated_string_expression(self, node: Node) -> int:
        self.visit_children(node)
        return ir.STRING

    def on_character_literal(self, node: Node) -> int:
        return self.plain("char")

    def on_integer_literal(self, node: Node) -> int:
        written = self.text(node).lower()
        return self.plain(_NUMBER_SUFFIXES.get(written[len(written.rstrip("ul")) :], "int"))

    def on_real_literal(self, node: Node) -> int:
        return self.plain(_NUMBER_SUFFIXES.get(self.text(node)[-1:].lower(), "double"))

    def on_typeof_expression(self, node: Node) -> int:
        self.type_in(node)
        return self.plain("Type")

    def on_sizeof_expression(self, node: Node) -> int:
        self.type_in(node)
        return self.plain("int")

    def on_cast_expression(self, node: Node) -> int:
        written = self.type_in(node)
        self.expect(self.field(node, "value"), written)
        return written

    def on_as_expression(self, node: Node) -> int:
        self.field(node, "left")
        return self.type_in(node, "right")

    def on_is_expression(self, node: Node) -> int:
        self.field(node, "left")
        self.field(node, "right")  # a type or a constant
        return ir.BOOLEAN

    def on_prefix_unary_expression(self, node: Node) -> int:
        value = self.last(node)
        return UNKNOWN if node.children[0].type in ("&", "*", "^") else value

    on_unary_expression = on_prefix_unary_expression

    def on_binary_expression(self, node: Node) -> int:
        left, right = self.field(node, "left"), self.field(node, "right")
        operator = self.text(node.child_by_field_name("operator"))
        if operator in _TESTS:
            return ir.BOOLEAN
        if operator == "??":
            self.expect(right, left)
            return self.union((self.derive(Step.UNWRAP, left), right))
        if operator == "+" and ir.STRING in (left, right):
            return ir.STRING
        return self.add(ir.Call(self.plain(operator), (left, right)))

    def on_conditional_expression(self, node: Node) -> int:
        return self.union(self.each(node)[1:])

    def on_switch_expression(self, node: Node) -> int:
        return self.union(self.each(node)[1:])

    def on_assignment_expression(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self.declare(left, self.field(node, "right"))
            return UNKNOWN
        target = self.visit(left)
        self.expect(self.field(node, "right"), target)
        return target

    # Variables and patterns

    def declare(self, node: Node, value: int) -> None:
        """Declares the variables that a value is put in, or taken apart into."""
        if node.type == "identifier":
            self.bind_local(node, value)
        elif node.type == "declaration_expression":
            self.declare(node.named_children[-1], self.type_in(node) or value)
        elif node.type in ("tuple_expression", "parenthesized_variable_designation"):
            for position, item in enumerate(named_children(node)):
                target = item.children[-1] if item.type == "argument" else item
                if item.type == "argument" and target.type == "identifier":
                    self.visit(target)
                else:
                    self.declare(target, self.derive(Step.INDEX, value, position))
        else:
            self.visit(node)

    def on_variable_declaration(self, node: Node, modifiers: int | None = None) -> int:
        """With modifiers, of fields."""
        declared = self.type_in(node)
        for declarator in node.named_children[1:]:
            name = declarator.child_by_field_name("name")
            if declarator.type != "variable_declarator" or name is None:
                continue
            value = self.visit(declarator.children[-1]) if declarator.child_count > 1 else UNKNOWN
            if declared:
                self.expect(value, declared)
            if modifiers is None:
                self.bind_local(name, declared or value)
            else:
                self.bind(name, declared).modifiers = modifiers
        return UNKNOWN

    def on_foreach_statement(self, node: Node) -> int:
        outer, element = self.scope, self.derive(Step.ELEMENT, self.field(node, "right"))
        self.open(Kind.BLOCK)
        if left := node.child_by_field_name("left"):
            self.declare(left, self.type_in(node) or element)
        self.field(node, "body")
        self.scope = outer
        return UNKNOWN

    def on_catch_declaration(self, node: Node) -> int:
        return self._pattern(node, UNKNOWN)

    on_declaration_pattern = on_recursive_pattern = on_declaration_expression = on_catch_declaration
    on_list_pattern = on_var_pattern = on_catch_declaration

    def on_is_pattern_expression(self, node: Node) -> int:
        subject = self.field(node, "expression")
        if pattern := node.child_by_field_name("pattern"):
            self._pattern(pattern, subject)
        return ir.BOOLEAN

    def _pattern(self, node: Node, subject: int) -> int:
        if node.type in ("constant_pattern", "relational_pattern"):
            return self.last(node)
        written = node.child_by_field_name("type")
        subject = self.type(written) or subject
        for child in named_children(node):
            if child == written:
                continue
            if child.type == "identifier":
                self.bind_local(child, subject)
            elif child.type == "property_pattern_clause":
                for *names, pattern in filter(None, map(named_children, named_children(child))):
                    self._pattern(pattern, self._property(names[0], subject) if names else UNKNOWN)
            elif child.type == "subpattern":
                self._pattern(child.children[-1], UNKNOWN)
            else:
                self._pattern(child, UNKNOWN if node.type == "list_pattern" else subject)
        return subject

    def _property(self, node: Node, subject: int) -> int:
        outer = node.child_by_field_name("expression")
        of = self._property(outer, subject) if outer else subject
        return self.member(of, node.child_by_field_name("name") or node)

    def on_labeled_statement(self, node: Node) -> int:
        return self.visit(node.named_children[-1])

    def on_return_statement(self, node: Node) -> int:
        if node.named_child_count:
            self.returned.append(self.last(node))
        return UNKNOWN

    def on_query_expression(self, node: Node) -> int:
        outer, selected = self.scope, UNKNOWN
        self.open(Kind.BLOCK)
        for clause in named_children(node):
            if clause.type == "identifier":  # after `into`
                self.bind_local(clause, selected)
            else:
                selected = self._clause(clause)
        self.scope = outer
        return self.builtin("IEnumerable", selected)

    def _clause(self, clause: Node) -> int:
        """What a clause of a query selects."""
        name, children = clause.child_by_field_name("name"), named_children(clause)
        if name is None or name == children[-1]:
            values = self.each(clause)
            if clause.type == "group_clause":
                return self.builtin("IGrouping", *reversed(values))
            return values[0] if values else UNKNOWN
        source, *rest = children[children.index(name) + 1 :]
        value = self.visit(source)
        if clause.type != "let_clause":
            value = self.type_in(clause) or self.derive(Step.ELEMENT, value)
        self.bind_local(name, value)
        for child in rest:
            if child.type == "join_into_clause":
                self.bind_local(child.named_children[-1], self.builtin("IEnumerable", value))
            else:
                self.visit(child)
        return value
