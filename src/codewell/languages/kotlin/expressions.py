"""Kotlin's types and expressions, and the smart casts that its tests make."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Binding, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.jvm.extractor import JvmExtractor
from codewell.languages.jvm.marks import ARITHMETIC, ASSIGNED, CALLABLE, THIS

Casts = dict[str, int]  # the type that a test has shown, by the text of what it tested

_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_PRIMITIVES = frozenset({"Byte", "Short", "Char", "Int", "Long", "Float", "Double", "Boolean"})
_JUMPS = ("return", "throw", "continue", "break", "error(")
_ASSERTIONS = ("require", "check", "assertTrue")
_POSTFIX = ("navigation_expression", "call_expression", "index_expression")
_TEMPLATE_NAME = re.compile(rb"[^\W\d]\w*")


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def child_of(node: Node | None, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None) if node else None


class KotlinExpressions(JvmExtractor):
    LEAVES = (
        (UNKNOWN, "line_comment block_comment shebang label use_site_target"),
        (ir.STRING, "string_content"),
    )

    on_parenthesized_expression = on_annotated_expression = on_labeled_expression = Extractor.last
    on_parenthesized_type = on_type_projection = on_spread_expression = Extractor.last
    on_annotated_lambda = on_property_delegate = Extractor.last
    on_non_nullable_type = Extractor.first

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.casts: Casts = {}
        self.labels: dict[int, str] = {}  # of the scopes that `this@label` may mean
        self._lambda_label = ""
        self._shown: dict[tuple[int, int], Casts] = {}  # by the condition at each place, if it holds

    def word(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    def name(self, node: Node, space: int = VALUE) -> int:
        return self.add(ir.Name(self.word(node), node.start_byte, self.scope, space))

    def member(self, of: int, node: Node | None, space: int = VALUE) -> int:
        return (
            self.add(ir.Member(self.word(node), node.start_byte, of, space, scope=self.scope))
            if node
            else UNKNOWN
        )

    def bind(self, node: Node, value: int, space: int = VALUE, scope: int | None = None) -> Binding:
        name = self.word(node)
        self._forget(name)
        return self.bind_as(
            name, Binding(value, space, 0, self.definition_at.get(node.start_byte, -1)), scope
        )

    # Types

    def on_user_type(self, node: Node) -> int:
        if self.source[node.start_byte : node.end_byte] == b"Nothing":
            return ir.NULL
        generic, arguments = UNKNOWN, tuple[int, ...]()
        for child in node.named_children:
            if child.type == "identifier":
                generic = self.member(generic, child, TYPE) if generic else self.name(child, TYPE)
            elif child.type == "type_arguments":
                arguments = self.each(child)
            else:
                self.visit(child)
        return self.add(ir.Instance(generic, arguments))

    def on_nullable_type(self, node: Node) -> int:
        """`Int?` is Java's `Integer`, which an overload may take beside `int`."""
        name = self.text(node)[:-1]
        return self.library_type(f"Boxed{name}") if name in _PRIMITIVES else self.last(node)

    def on_function_type(self, node: Node) -> int:
        receiver, parameters, result = UNKNOWN, None, UNKNOWN
        for child in parts(node):
            if child.type == "function_type_parameters":
                parameters = [
                    self.visit(parts(each)[-1] if each.type == "parameter" else each) for each in parts(child)
                ]
            elif parameters is None:
                receiver = self.visit(child)
            else:
                result = self.visit(child)
        function = self.implied_function(parameters or (), result)
        self.scopes[-1].receiver = receiver
        return function

    # Smart casts

    @contextmanager
    def assuming(self, casts: Casts) -> Iterator[None]:
        outer = self.scope, self.casts
        self._assume(casts)
        yield
        self.scope, self.casts = outer

    def _assume(self, casts: Casts) -> None:
        """Until the enclosing block ends."""
        if casts:
            self.casts = self.casts | casts
        if THIS in casts:
            receiver = self.intersection((casts[THIS], self._this(self.scope)))
            self.open(Kind.BLOCK).receiver = receiver

    def _forget(self, name: str) -> None:
        if self.casts:
            self.casts = {text: type_ for text, type_ in self.casts.items() if text.partition(".")[0] != name}

    def _cast(self, node: Node, value: int) -> int:
        if self.casts and (type_ := self.casts.get(self._subject(node))):
            return self.intersection((type_, value))
        return value

    def _subject(self, node: Node | None) -> str:
        return self.text(node).replace("?.", ".") if node and node.end_byte - node.start_byte < 80 else "?"

    def _test(self, node: Node | None) -> tuple[Casts, Casts]:
        """Visits a condition. Gives what is known if it holds, and if it does not."""
        operator = node.child_by_field_name("operator") if node else None
        match node and node.type, operator and operator.type:
            case "is_expression", _ if node:
                self.field(node, "left")
                shown = {self._subject(node.child_by_field_name("left")): self.field(node, "right")}
                return ({}, shown) if child_of(node, "!is") else (shown, {})
            case "parenthesized_expression" | "value_argument", _ if node and parts(node):
                return self._test(parts(node)[-1])
            case "unary_expression", "!" if node:
                if_true, if_false = self._test(node.child_by_field_name("argument"))
                return if_false, if_true
            case "binary_expression", "&&" | "||" as joint if node:
                side = int(joint == "||")
                left = self._test(node.child_by_field_name("left"))[side]
                with self.assuming(left):
                    shown = left | self._test(node.child_by_field_name("right"))[side]
                return ({}, shown) if side else (shown, {})
        self.visit(node)
        return {}, {}

    def on_is_expression(self, node: Node) -> int:
        self._shown[node.byte_range] = self._test(node)[0]
        return ir.BOOLEAN

    def on_as_expression(self, node: Node) -> int:
        value, type_ = self.field(node, "left"), self.field(node, "right")
        self.expect(value, type_)
        if child_of(node, "as"):
            self._assume({self._subject(node.child_by_field_name("left")): type_})
        return type_

    # Control

    def on_block(self, node: Node) -> int:
        with self.assuming({}):
            self.open(Kind.BLOCK)
            return self.last(node)

    on_do_while_statement = on_block

    def on_if_expression(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        outcomes, values = self._test(condition), []
        branches = [child for child in parts(node) if child != condition]
        for casts, branch in zip(outcomes, branches, strict=False):
            with self.assuming(casts):
                values.append(self.visit(branch))
        for casts, branch in zip(outcomes[::-1], branches, strict=False):
            if casts and self._jumps(branch):
                self._assume(casts)
        return self.union(values)

    def on_while_statement(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        with self.assuming(self._test(condition)[0]):
            for child in parts(node):
                if child != condition:
                    self.visit(child)
        return UNKNOWN

    def _jumps(self, branch: Node) -> bool:
        last = parts(branch)[-1] if branch.type == "block" and parts(branch) else branch
        return self.source[last.start_byte : last.start_byte + 8].decode(errors="replace").startswith(_JUMPS)

    def on_when_expression(self, node: Node) -> int:
        with self.assuming({}):
            self.open(Kind.BLOCK)
            subject, values = "", []
            for child in parts(node):
                if child.type == "when_subject" and (written := parts(child)):
                    value, variable = self.visit(written[-1]), child_of(child, "variable_declaration")
                    subject = self._subject(variable.named_child(0) if variable else written[-1])
                    self.declare_local(variable, value)
                elif child.type == "when_entry":
                    values.append(self._when_entry(child, subject))
            return self.union(values)

    def _when_entry(self, node: Node, subject: str) -> int:
        conditions, casts, otherwise = node.children_by_field_name("condition"), Casts(), Casts()
        for condition in conditions:
            if condition.type == "type_test":
                shown = {subject: self.last(condition)}
                casts, otherwise = ({}, shown) if child_of(condition, "!is") else (shown, {})
            else:
                casts, otherwise = self._test(condition)
        with self.assuming(casts if len(conditions) == 1 else {}):
            value = self.visit(parts(node)[-1]) if len(parts(node)) > len(conditions) else UNKNOWN
        self._assume(otherwise)
        return value

    def on_try_expression(self, node: Node) -> int:
        values = [(child.type, self.visit(child)) for child in parts(node)]
        return self.union(value for kind, value in values if kind != "finally_block")

    def on_catch_block(self, node: Node) -> int:
        with self.assuming({}):
            self.open(Kind.BLOCK)
            if name := child_of(node, "identifier"):
                self.bind(name, self.visit(name.next_named_sibling))
            return self.visit(child_of(node, "block"))

    def on_for_statement(self, node: Node) -> int:
        written = [child for child in parts(node) if child.type not in ("label", "annotation")]
        with self.assuming({}):
            element = self.derive(Step.ELEMENT, self.visit(written[1])) if len(written) > 1 else UNKNOWN
            self.open(Kind.BLOCK)
            self.declare_local(written[0] if written else None, element)
            for body in written[2:]:
                self.visit(body)
        return UNKNOWN

    def on_return_expression(self, node: Node) -> int:
        label = node.child_by_field_name("label")
        for child in parts(node):
            if child != label:
                self.expect(self.visit(child), self.scopes[self.enclosing(Kind.FUNCTION)].result)
        return UNKNOWN

    def declare_local(self, node: Node | None, value: int) -> None:
        """A variable, or several that take a value apart."""
        if node is not None and node.type == "multi_variable_declaration":
            for number, variable in enumerate(parts(node), 1):
                self.declare_local(variable, self.silent_member(value, f"component{number}"))
        elif name := child_of(node, "identifier"):
            written = self.visit(name.next_named_sibling)
            self.expect(value, written)
            self.bind_local(name, written or value)

    def on_lambda_literal(self, node: Node) -> int:
        with self.assuming({}):
            scope = self.open(Kind.FUNCTION)
            function, statements = self.add(Body(self.scope)), parts(node)
            self.labels[self.scope] = self._lambda_label
            if statements and statements[0].type == "lambda_parameters":
                listed = parts(statements.pop(0))
                scope.parameters, scope.required = (UNKNOWN,) * len(listed), len(listed)
                for position, parameter in enumerate(listed):
                    self.declare_local(parameter, self.derive(Step.PARAMETER, function, position))
            elif not child_of(node, "->"):
                scope.parameters = (UNKNOWN,)
                self._forget("it")
                self.bind_as("it", Binding(self.derive(Step.PARAMETER, function, 0), is_implied=True))
            self.open(Kind.BLOCK)
            for statement in statements:
                scope.result = self.visit(statement)
        return function

    # Names and calls

    def on_identifier(self, node: Node) -> int:
        match self.source[node.start_byte : node.end_byte]:
            case b"null":
                return ir.NULL
            case b"true" | b"false":
                return ir.BOOLEAN
            case b"break" | b"continue":
                return UNKNOWN
        return self._cast(node, self.name(node, VALUE | TYPE))

    def on_this_expression(self, node: Node) -> int:
        scope, label = self.scope, self.word(child_of(node, "identifier"))
        while label and scope > 0 and self.labels.get(scope) != label:
            scope = self.scopes[scope].parent
        return self._cast(node, self._this(scope)) if label else self._this(scope)

    def _this(self, scope: int) -> int:
        return self.add(ir.Name(THIS, 0, scope, VALUE, ir.SILENT))

    def on_super_expression(self, node: Node) -> int:
        owner = self.enclosing(Kind.CLASS, Kind.INTERFACE)
        if base := child_of(node, "user_type"):
            return self.visit(base)
        return self.derive(Step.SUPER, self.add(Body(owner))) if owner >= 0 else UNKNOWN

    def on_navigation_expression(self, node: Node) -> int:
        of, name = self.visit(node.named_child(0)), node.named_children[-1]
        if not child_of(node, "::"):
            return self._cast(node, self.member(of, name, VALUE | TYPE))
        if self.text(name) == "class":
            return self.library_type("KClass", self.add(ir.Instance(of)))
        return self.reference_to(self.member(of, name, CALLABLE))

    def on_callable_reference(self, node: Node) -> int:
        of, name = child_of(node, "user_type"), child_of(node, "identifier")
        if name is None or self.text(name) == "class":
            return self.library_type("KClass", self.visit(of))
        return self.reference_to(
            self.member(self.visit(of), name, CALLABLE) if of else self.name(name, CALLABLE)
        )

    def on_call_expression(self, node: Node) -> int:
        written = parts(node)
        if written[0].type == "call_expression" and not child_of(node, "value_arguments"):
            written = parts(written[0]) + written[1:]  # `f(x) { … }` is one call
        callee, types = self._callee(written[0]), self.each(_first(written, "type_arguments"))
        listed, block = _first(written[1:], "value_arguments"), _first(written[1:], "annotated_lambda")
        if self.source[node.start_byte] == ord("@"):  # an annotation that `repair` set apart
            self.each(listed)
            return UNKNOWN
        call = self.call_with(callee, listed, block, types)
        if self.text(written[0]) in _ASSERTIONS and listed and (given := parts(listed)):
            self._assume(self._shown.get(given[0].byte_range, {}))
        return call

    def _callee(self, node: Node) -> int:
        if node.type == "unary_expression" and (operand := _prefixed(node)):
            return self._callee(operand)
        if node.type == "identifier":
            return self.name(node, CALLABLE)
        if node.type == "navigation_expression" and not child_of(node, "::"):
            return self.member(self.visit(node.named_child(0)), node.named_children[-1], CALLABLE)
        return self.add(ir.Union((self.visit(node),)))  # so that a site inside is not taken for the callee

    def call_with(
        self, callee: int, listed: Node | None, block: Node | None = None, types: tuple[int, ...] = ()
    ) -> int:
        site, arguments, labels = self.expressions[callee], [], []
        for argument in [*(parts(listed) if listed else ()), *([block] if block else ())]:
            written = parts(argument) if argument.type == "value_argument" else [argument]
            if not written:
                continue
            is_spread = written[-1].type == "spread_expression"
            name = written[0] if child_of(argument, "=") else None
            labels.append(ir.TRAILING if argument == block else self.word(name) or ir.SPREAD * is_spread)
            own_label = self.text(child_of(block, "label")).rstrip("@") if argument == block else ""
            self._lambda_label = own_label or (site.name if isinstance(site, ir.Site) else "")
            arguments.append(self.visit(written[-1]))
        index = self.call(callee, tuple(arguments), types)
        if any(labels) and isinstance(call := self.expressions[index], ir.Call):
            call.labels = tuple(labels)
        return index

    def on_infix_expression(self, node: Node) -> int:
        written = parts(node)
        if len(written) != 3:
            return self.last(node)
        return self.call(self.member(self.visit(written[0]), written[1], METHOD), (self.visit(written[2]),))

    # Operators

    def on_binary_expression(self, node: Node) -> int:
        operator = self.text(node.child_by_field_name("operator"))
        if operator in ("&&", "||"):
            return self.on_is_expression(node)
        if operator == ">" and (call := self._generic_call(node)):
            return call
        left, right = self.field(node, "left"), self.field(node, "right")
        if operator == "?:":
            return self.union((left, right))
        if operator not in _OPERATORS:
            return ir.BOOLEAN
        if left == ir.STRING:
            return left
        given = self.silent_call(left, _OPERATORS[operator], (right,))
        return self.intersection((given, self.builtin(ARITHMETIC, left, right)))

    def _generic_call(self, node: Node) -> int:
        """The grammar takes `f<T>(x)` and `f<T> { … }` for comparisons."""
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if not left or not right or self.text(left.child_by_field_name("operator")) != "<":
            return UNKNOWN
        function, type_ = left.child_by_field_name("left"), left.child_by_field_name("right")
        if not function or not type_ or right.type not in ("parenthesized_expression", "lambda_literal"):
            return UNKNOWN
        callee, types = self._callee(function), (self.add(ir.Instance(self.visit(type_))),)
        is_block = right.type == "lambda_literal"
        return self.call_with(callee, None if is_block else right, right if is_block else None, types)

    def on_unary_expression(self, node: Node) -> int:
        """The grammar takes `!a.b` for `(!a).b`."""
        value, parent = self.field(node, "argument"), node.parent
        is_negation = self.source[node.start_byte] == ord("!") and not (parent and parent.type in _POSTFIX)
        return ir.BOOLEAN if is_negation else value

    def on_index_expression(self, node: Node) -> int:
        of, *keys = self.each(node)
        return self.silent_call(of, "get", tuple(keys))

    def on_assignment(self, node: Node) -> int:
        target = node.child_by_field_name("left")
        value = self.field(node, "right")
        self._forget(self._subject(target))
        site = self.expressions[assigned := self.visit(target)]
        if isinstance(site, ir.Name | ir.Member) and child_of(node, "="):
            site.space |= ASSIGNED
        self.expect(value, assigned)
        return UNKNOWN

    def on_in_expression(self, node: Node) -> int:
        self.each(node)
        return ir.BOOLEAN

    def on_range_expression(self, node: Node) -> int:
        return self.library_type("Iterable", self.first(node))

    # Literals

    def on_string_literal(self, node: Node) -> int:
        if self.source.find(b"$", node.start_byte, node.end_byte) < 0:
            return ir.STRING
        for child in node.named_children:
            start = child.start_byte
            if child.type == "interpolation":
                self.each(child)
            elif self.source[start - 1 : start] == b"$" and (
                name := _TEMPLATE_NAME.match(self.source, start)
            ):
                self.add(ir.Name(name[0].decode(), start, self.scope))
        return ir.STRING

    on_multiline_string_literal = on_string_literal

    def on_number_literal(self, node: Node) -> int:
        return self.library_type("Long") if self.source[node.end_byte - 1] == ord("L") else ir.NUMBER

    def on_float_literal(self, node: Node) -> int:
        return self.library_type("Float" if self.source[node.end_byte - 1] in b"fF" else "Double")

    def on_character_literal(self, node: Node) -> int:
        return self.library_type("Char")


def _first(nodes: list[Node], kind: str) -> Node | None:
    return next((node for node in nodes if node.type == kind), None)


def _prefixed(unary: Node) -> Node | None:
    operand = unary.child_by_field_name("argument")
    return operand if operand and operand.start_byte > unary.start_byte else None
