"""What PHP's variables hold, as its statements assign and test them.

A variable is no name in the facts: each use of one is the expression that reaches it.
"""

import re

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, Step
from codewell.languages.php.annotations import Annotations

Variables = dict[str, int]

_OWN_PROPERTY = re.compile(r"(?:\$this->|(?:self|static)::\$)(\w+)")
_ASSIGNED = re.compile(rb"(\$\w+)\s*=(?![=>])")


class Statements(Annotations):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.variables: Variables = {}
        self.returned: list[int] = []
        self.has_left = False  # the code that was just read does not go on to the next statement
        self._jumps: list[Variables] = []  # at each `break` and `continue`
        self._noted: Variables = {}  # by a `@var` before the statement
        self.tested: dict[int, int] = {}  # the class of each `instanceof`, by where it ends
        self._docblock = 0, ""  # the last one, and where it ends

    def on_comment(self, node: Node) -> int:
        if self.source.startswith(b"/*", node.start_byte) and "@" in (text := self.text(node)):
            self._docblock = node.end_byte, text
            is_among_members = self.scope == self.owner.scope
            if "var" in text and not is_among_members:
                self._noted = {tag.name: tag.type for tag in self.docblocks.tags(text) if tag.kind == "var"}
                self.variables.update(self._noted)
        return UNKNOWN

    def docblock_of(self, node: Node) -> str:
        end, text = self._docblock
        is_near = 0 <= node.start_byte - end < 200 and not self.source[end : node.start_byte].strip()
        return text if is_near else ""

    def on_expression_statement(self, node: Node) -> int:
        self.visit(node.child(0))
        self.has_left = self.source.startswith(b"throw ", node.start_byte)
        self._noted = {}
        return UNKNOWN

    # Variables

    def on_variable_name(self, node: Node) -> int:
        start, end = node.byte_range
        name = self.source[start:end]
        if name == b"$this" and self.owner.this:
            return self.owner.this
        return self.variables.get(name.decode(errors="replace"), UNKNOWN)

    def assign(self, target: Node | None, value: int) -> None:
        kind = target.type if target else ""
        if target is None:
            return
        if kind == "variable_name":
            name = self.text(target)
            self.variables[name] = self._noted.get(name) or self._noted.get("") or value
        elif kind == "by_ref":
            self.assign(target.named_child(0), value)
        elif kind == "list_literal":
            self._take_apart(target, value)
        elif kind == "subscript_expression":
            self._store(target, value)
        else:
            self.visit(target)
            if name := self._own_property(target):
                self.owner.assigned.setdefault(name, []).append(value)

    def _own_property(self, node: Node) -> str:
        match = _OWN_PROPERTY.fullmatch(self.text(node))
        return match[1] if match else ""

    def _take_apart(self, pattern: Node, value: int) -> None:
        position, is_keyed = 0, any(child.type == "=>" for child in pattern.children)
        for child in pattern.children:
            if child.type == ",":
                position += 1
            elif child.is_named and not child.is_extra:
                self.assign(child, UNKNOWN if is_keyed else self.derive(Step.INDEX, value, position))

    def _store(self, target: Node, value: int) -> None:
        """`$list[] = value` says what the list holds. A literal key may be that of a record."""
        holder, *keys = target.named_children
        container = self.each(target)[0]
        if value < len(ir.PRIMITIVES) or any("string" in key.type for key in keys):
            return
        if holder.type == "variable_name":
            self.variables[self.text(holder)] = self.union((container, self.builtin("list", value)))
        elif name := self._own_property(holder):
            self.owner.assigned.setdefault(name, []).append(self.builtin("list", value))

    def on_assignment_expression(self, node: Node) -> int:
        value = self.field(node, "right")
        self.assign(node.child_by_field_name("left"), value)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> int:
        value = self.union((self.field(node, "left"), self.field(node, "right")))
        if self.text(node.child_by_field_name("operator")) != "??=":
            return UNKNOWN
        self.assign(node.child_by_field_name("left"), value)
        return value

    def on_global_declaration(self, node: Node) -> int:
        for variable in node.named_children:
            self.assign(variable, UNKNOWN)
        return UNKNOWN

    def on_static_variable_declaration(self, node: Node) -> int:
        self.assign(node.child_by_field_name("name"), self.field(node, "value"))
        return UNKNOWN

    # Conditions

    def on_binary_expression(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator, value = self._operator(node), self.visit(left)
        if operator == "instanceof":
            self.tested[node.end_byte] = self.class_named(right)
        elif operator in ("&&", "||"):
            self.assuming(left, operator == "&&", right)
        elif operator == "??":
            return self.union((value, self.visit(right)))
        else:
            self.visit(right)
        return ir.STRING if operator == "." else UNKNOWN

    def _operator(self, node: Node) -> str:
        operator = node.child_by_field_name("operator")
        kind = operator.type if operator else ""
        return "&&" if kind == "and" else "||" if kind == "or" else kind

    def implied(self, condition: Node | None, outcome: bool) -> Variables:
        """The classes that variables have, once a condition that was already read has had this outcome."""
        if condition is None or not self.tested:
            return {}
        if condition.type in ("parenthesized_expression", "argument"):
            return self.implied(condition.named_child(0) if condition.named_child_count else None, outcome)
        operator, left = self._operator(condition), condition.child_by_field_name("left")
        if operator == "!":
            return self.implied(condition.child_by_field_name("argument"), not outcome)
        if operator == "instanceof" and outcome and left:
            subject = left.named_child(0) if left.type == "parenthesized_expression" else left
            name = self.text(subject and (subject.child_by_field_name("left") or subject))
            return {name: self.instance(self.tested.get(condition.end_byte, UNKNOWN))}
        if operator not in ("&&", "||"):
            return {}
        first, second = (
            self.implied(side, outcome) for side in (left, condition.child_by_field_name("right"))
        )
        if (operator == "&&") == outcome:
            return first | second
        return {name: self.union((first[name], second[name])) for name in first if name in second}

    def narrow(self, classes: Variables) -> None:
        for name, tested in classes.items():
            self.variables[name] = self.intersection((tested, self.variables.get(name, UNKNOWN)))

    def assuming(self, condition: Node | None, outcome: bool, node: Node | None) -> int:
        """The value of an expression that is evaluated only on that outcome."""
        classes = self.implied(condition, outcome)
        before = {name: self.variables.get(name, UNKNOWN) for name in classes}
        self.narrow(classes)
        value = self.visit(node)
        self.variables.update(before)
        return value

    def on_conditional_expression(self, node: Node) -> int:
        condition, body = node.child_by_field_name("condition"), node.child_by_field_name("body")
        tested = self.visit(condition)
        chosen = self.assuming(condition, True, body) if body else tested
        return self.union((chosen, self.assuming(condition, False, node.child_by_field_name("alternative"))))

    def on_match_expression(self, node: Node) -> int:
        self.field(node, "condition")
        values, arms = [], node.child_by_field_name("body")
        for arm in arms.named_children if arms else ():
            conditions = arm.child_by_field_name("conditional_expressions")
            only = conditions.named_child(0) if conditions and len(self.each(conditions)) == 1 else None
            values.append(self.assuming(only, True, arm.child_by_field_name("return_expression")))
        return self.union(values)

    # Branches

    def _branch(self, start: Variables, classes: Variables, *body: Node | None) -> list[Variables]:
        """The variables at its end, unless it never gets there."""
        self.variables, self.has_left = dict(start), False
        self.narrow(classes)
        for statement in body:
            self.visit(statement)
        return [] if self.has_left else [self.variables]

    def _join(self, ends: list[Variables]) -> None:
        self.has_left = not ends
        self.variables = joined = ends[0] if ends else self.variables
        for other in ends[1:]:
            for name, value in other.items():
                if joined.setdefault(name, value) != value:
                    joined[name] = self.union((joined[name], value))

    def on_if_statement(self, node: Node) -> int:
        ends, is_exhaustive = list[Variables](), False
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            self.visit(condition)
            start, classes = self.variables, self.implied(condition, True)
            for end in self._branch(start, classes, clause.child_by_field_name("body")):
                ends.append(end | self._widened(start, end, classes))
            self.variables, is_exhaustive = start, condition is None
            self.narrow(self.implied(condition, False))
        self._join(ends if is_exhaustive else [self.variables, *ends])
        return UNKNOWN

    def _widened(self, start: Variables, end: Variables, classes: Variables) -> Variables:
        """What the tested variables held before a branch, if it did not assign them."""

        def is_as_tested(name: str) -> bool:
            held = self.expressions[end[name]]
            return classes[name] in (held.parts if isinstance(held, ir.Intersection) else (end[name],))

        return {name: start.get(name, UNKNOWN) for name in classes if is_as_tested(name)}

    def on_switch_statement(self, node: Node) -> int:
        self.field(node, "condition")
        start, outer, self._jumps = self.variables, self._jumps, []
        cases, ends = node.child_by_field_name("body"), [start]
        for case in cases.named_children if cases else ():
            value = case.child_by_field_name("value")
            self.variables = dict(start)
            self.visit(value)
            statements = [child for child in case.named_children if child != value]
            ends += self._branch(self.variables, self.implied(value, True), *statements)
        self._join(ends + self._jumps)
        self._jumps = outer
        return UNKNOWN

    def on_try_statement(self, node: Node) -> int:
        ends = self._branch(self.variables, {}, node.child_by_field_name("body"))
        start = self.variables
        for clause in node.named_children:
            if clause.type == "catch_clause":
                caught = {self.text(clause.child_by_field_name("name")): self.field(clause, "type")}
                ends += self._branch(start | caught, {}, clause.child_by_field_name("body"))
        self._join(ends)
        if node.named_children[-1].type == "finally_clause":
            self.visit(node.named_children[-1])
            self.has_left = not ends
        return UNKNOWN

    def _loop(self, node: Node, *body: Node | None, condition: Node | None = None) -> None:
        """What a loop assigns may reach its next turn, by a union that is filled in at its end."""
        carried = {}
        for name in dict.fromkeys(map(bytes.decode, _ASSIGNED.findall(self.source, *node.byte_range))):
            if name in self.variables:
                carried[name] = union = ir.Union((self.variables[name],))
                self.variables[name] = self.add(union)
        outer, self._jumps = self._jumps, []
        self.visit(condition)
        start = self.variables
        ends = self._branch(start, self.implied(condition, True), *body) + self._jumps
        for name, union in carried.items():
            union.parts += tuple(sorted({end[name] for end in ends} - {start[name]}))
        self._join([start, *ends])
        self._jumps = outer

    def on_while_statement(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self._loop(node, *(child for child in node.named_children if child != condition), condition=condition)
        return UNKNOWN

    def on_do_statement(self, node: Node) -> int:
        self._loop(node, *node.named_children)
        return UNKNOWN

    def on_for_statement(self, node: Node) -> int:
        first = node.child_by_field_name("initialize")
        self.visit(first)
        self._loop(node, *(child for child in node.named_children if child != first))
        return UNKNOWN

    def on_foreach_statement(self, node: Node) -> int:
        children = node.named_children
        source, target, *_ = (*(child for child in children if not child.is_extra), node, node)
        if target == node:
            return UNKNOWN
        element = self.derive(Step.ELEMENT, self.visit(source))
        if target.type == "pair":
            self.assign(target.named_child(0), UNKNOWN)
        self.assign(target.named_children[-1] if target.type == "pair" else target, element)
        self._noted = {}
        self._loop(node, *(child for child in children if child not in (source, target)))
        return UNKNOWN

    def on_break_statement(self, node: Node) -> int:
        self._jumps.append(dict(self.variables))
        self.has_left = True
        return UNKNOWN

    on_continue_statement = on_break_statement

    def on_return_statement(self, node: Node) -> int:
        self.returned.append(self.last(node) if node.named_child_count else ir.NULL)
        self.has_left, self._noted = True, {}
        return UNKNOWN
