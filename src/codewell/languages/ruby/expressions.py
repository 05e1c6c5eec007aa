"""Ruby's variables, literals and control flow. A local variable leaves no site: it stands for its value."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.ruby.spaces import CONSTANT, INSTANCE, SINGLETON

_TESTS_OF_CLASS = ("is_a?", "kind_of?", "instance_of?")
_LOGICAL = ("&&", "and", "||", "or")


class RubyExpressions(Extractor):
    LEAVES = (
        (UNKNOWN, "comment global_variable class_variable hash_key_symbol string_content heredoc_content"),
        (ir.NULL, "nil"),
        (ir.STRING, "heredoc_beginning character"),
        (ir.NUMBER, "integer float"),
        (ir.BOOLEAN, "true false"),
        (ir.OPAQUE, "simple_symbol"),
    )

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.this = self.add(Body(0))  # `self`
        self.holder, self.space = 0, INSTANCE  # where a `def` or an instance variable goes
        self.is_on_class = False  # `self` is the holder, and not an instance of it
        self.locals: dict[str, tuple[int, int]] = {}  # the value of each, and the branch that gave it
        self.returns: list[int] = []
        self._branch = self._branches = 0

    on_parenthesized_statements = on_then = on_else = on_block_body = on_do = Extractor.last
    on_superclass = on_in = on_pattern = Extractor.last

    def on_self(self, node: Node) -> int:
        return self.this

    def on_constant(self, node: Node) -> int:
        return self.name(node, CONSTANT)

    def on_scope_resolution(self, node: Node) -> int:
        owner, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
        if owner is None and name is not None:
            return self.add(ir.Name(self.text(name), name.start_byte, 0, CONSTANT))
        return self.member(self.visit(owner), name, CONSTANT)

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        if name in self.locals:
            return self.locals[name][0]
        return self.send(self.this, name, node.start_byte)

    def on_instance_variable(self, node: Node) -> int:
        return self.add(ir.Member(self.text(node), 0, self.this, INSTANCE, ir.SILENT))

    def send(self, receiver: int, name: str, at: int, arguments: tuple[int, ...] = ()) -> int:
        return self.add(ir.Call(self.add(ir.Member(name, at, receiver, INSTANCE, ir.CALL)), arguments))

    def _operator(self, receiver: int, name: str, at: int, arguments: tuple[int, ...]) -> int:
        """Nearly all are the built-in ones, so one on an unknown value is not taken for a namesake's."""
        if receiver < len(ir.PRIMITIVES):
            return UNKNOWN
        return self.send(self.intersection((receiver, ir.OPAQUE)), name, at, arguments)

    def on_element_reference(self, node: Node) -> int:
        receiver, *arguments = self.each(node) or (UNKNOWN,)
        called = self._operator(receiver, "[]", node.children[1].start_byte, tuple(arguments))
        return self.union((called, self.derive(Step.INDEX, receiver)))

    def on_binary(self, node: Node) -> int:
        left, operator = self.field(node, "left"), node.child_by_field_name("operator") or node
        if operator.type in _LOGICAL:
            with self.branch(node.child_by_field_name("left") if operator.type in _LOGICAL[:2] else None):
                right = self.field(node, "right")
            return right if operator.type in _LOGICAL[:2] else self.union((left, right))
        return self._operator(left, operator.type, operator.start_byte, (self.field(node, "right"),))

    def on_string(self, node: Node) -> int:
        if node.named_child_count:
            self.each(node)
        return ir.STRING

    def on_array(self, node: Node) -> int:
        return self.builtin("list", self.union(self.each(node)))

    def on_hash(self, node: Node) -> int:
        return self.builtin("map", UNKNOWN, self.union(self.each(node)))

    def on_pair(self, node: Node) -> int:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if value is None and key is not None and key.type == "hash_key_symbol":
            return self.on_identifier(key)  # `total:` stands for `total: total`
        self.visit(key)
        return self.visit(value)

    # Assignments

    def on_assignment(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        if left is not None and left.type == "identifier":
            self.locals.setdefault(self.text(left), (ir.NULL, self._branch))
        return self.assign(left, self.field(node, "right"))

    def on_operator_assignment(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        if left is not None and left.type == "identifier":
            self.locals.setdefault(self.text(left), (ir.NULL, self._branch))
        is_variable = left is not None and left.type in ("instance_variable", "constant")
        old, new = UNKNOWN if is_variable else self.visit(left), self.field(node, "right")
        is_default = self.text(node.child_by_field_name("operator")) == "||="
        return self.assign(left, self.union((old, new)) if is_default else old, is_read=True)

    def assign(self, target: Node | None, value: int, is_read: bool = False) -> int:
        """`is_read` if the target's own sites have been added already."""
        if target is None:
            return value
        match target.type:
            case "identifier":
                old, branch = self.locals.get(self.text(target), (ir.NULL, self._branch))
                is_certain = branch == self._branch or old == ir.NULL
                self.locals[self.text(target)] = value if is_certain else self.union((old, value)), branch
            case "instance_variable" if value > ir.NULL:
                self.bind(target, value, SINGLETON if self.is_on_class else INSTANCE, self.holder)
            case "constant" | "scope_resolution":
                self.bind_constant(target, value)
            case "call" | "element_reference":
                self._set(target, value, is_read)
            case "left_assignment_list" | "destructured_left_assignment" | "destructured_parameter":
                for position, part in enumerate(target.named_children):
                    self.assign(part, self.derive(Step.INDEX, value, position))
            case "rest_assignment" if target.named_child_count:
                self.assign(target.named_child(0), UNKNOWN)
        return value

    def _set(self, target: Node, value: int, is_read: bool) -> None:
        first, name = len(self.expressions), target.child_by_field_name("method")
        receiver = self.visit(target.named_child(0))
        if name is None:
            for index in target.named_children[1:] if not is_read else ():
                self.visit(index)
        for expression in self.expressions[first:] if is_read else ():
            if isinstance(expression, ir.Site):
                expression.role = ir.SILENT
        if name is None:
            self._operator(receiver, "[]=", target.children[1].start_byte, (value,))
        else:
            self.send(receiver, self.text(name) + "=", name.start_byte, (value,))

    def on_right_assignment_list(self, node: Node) -> int:
        return self.builtin("tuple", *self.each(node))

    def bind_constant(self, written: Node, value: int) -> None:
        name = written.child_by_field_name("name") or written
        if written.type == "constant":
            scope = self.namespace()
        else:
            scope = self.extension(self.field(written, "scope")) if written.named_child_count > 1 else 0
        definition = self.definition_at.get(written.start_byte, -1)
        self.bind_as(self.text(name), ir.Binding(value, CONSTANT, definition=definition), scope)

    def namespace(self) -> int:
        """The class or module that is being written, or the file."""
        number = self.scope
        while number and not (self.scopes[number].kind == Kind.CLASS and self.scopes[number].definition >= 0):
            number = self.scopes[number].parent
        return number

    def extension(self, owner: int) -> int:
        """A scope for what is added to a class from outside it."""
        self.scopes.append(ir.Scope(Kind.EXTENSION, self.scope, {}, result=owner))
        return len(self.scopes) - 1

    def declare(self, name: Node | None, value: int = UNKNOWN) -> None:
        if name is not None and name.type == "destructured_parameter":
            for position, part in enumerate(name.named_children):
                self.declare(part, self.derive(Step.INDEX, value, position))
        elif name is not None:
            self.locals[self.text(name.child_by_field_name("name") or name)] = value, self._branch

    # Control flow

    @contextmanager
    def branch(
        self, condition: Node | None = None, subject: str = "", narrowed: int = UNKNOWN
    ) -> Iterator[None]:
        """Code that may not run. `if line.is_a?(Line)` gives the variable that class in it."""
        if condition is not None and self.text(condition.child_by_field_name("method")) in _TESTS_OF_CLASS:
            subject = self.text(condition.child_by_field_name("receiver"))
            call = self.expressions[-1]
            narrowed = call.arguments[0] if isinstance(call, ir.Call) and call.arguments else UNKNOWN
        outer, before = self._branch, self.locals.get(subject) if narrowed else None
        self._branch = self._branches = self._branches + 1
        if before:
            self.locals[subject] = self.add(ir.Instance(narrowed)), self._branch
        yield
        self._branch = outer
        if before:
            self.locals[subject] = before

    def on_if(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        self.visit(condition)
        with self.branch(condition if node.type[:2] != "un" else None):
            value = self.visit(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
        with self.branch():
            otherwise = node.child_by_field_name("alternative")
            return self.union((value, self.visit(otherwise) if otherwise else ir.NULL))

    on_elsif = on_unless = on_conditional = on_if_modifier = on_unless_modifier = on_if
    on_while = on_until = on_while_modifier = on_until_modifier = on_if

    def on_case(self, node: Node) -> int:
        subject, values = node.child_by_field_name("value"), []
        self.visit(subject)
        for clause in node.named_children:
            if clause.type in ("when", "in_clause", "else"):
                patterns = [self._pattern(one, clause) for one in clause.children_by_field_name("pattern")]
                are_classes = all(type(self.expressions[one]) in (ir.Name, ir.Member) for one in patterns)
                with self.branch(None, self.text(subject), self.union(patterns) if are_classes else UNKNOWN):
                    self.field(clause, "guard")
                    values.append(self.last(clause) if clause.type == "else" else self.field(clause, "body"))
        return self.union(values)

    on_case_match = on_case

    def _pattern(self, node: Node | None, clause: Node) -> int:
        """In `when` it is an expression. In `in` its bare names are new variables."""
        if node is None or clause.type == "when" or node.type in ("constant", "scope_resolution"):
            return self.visit(node)
        is_shorthand = node.type == "keyword_pattern" and node.child_by_field_name("value") is None
        if node.type == "identifier" or is_shorthand:
            self.declare(node.child_by_field_name("key") or node)
        elif node.type == "as_pattern":
            tested = self._pattern(node.child_by_field_name("value"), clause)
            self.declare(node.child_by_field_name("name"), self.add(ir.Instance(tested)))
        elif "reference" in node.type:
            self.visit(node)
        else:
            for child in node.named_children:
                self._pattern(child, clause)
        return UNKNOWN

    def on_match_pattern(self, node: Node) -> int:
        self.field(node, "value")
        return self._pattern(node.child_by_field_name("pattern"), node)

    on_test_pattern = on_match_pattern

    def on_for(self, node: Node) -> int:
        self.assign(node.child_by_field_name("pattern"), self.derive(Step.ELEMENT, self.field(node, "value")))
        with self.branch():
            self.field(node, "body")
        return UNKNOWN

    def on_body_statement(self, node: Node) -> int:
        value, rescued = ir.NULL, []
        for child in node.named_children:
            if child.type == "rescue":
                rescued.append(self._rescue(child))
            elif child.type == "ensure" or child.is_extra:
                self.visit(child)
            else:
                value = self.visit(child)
        return self.union((value, *rescued))

    on_begin = on_body_statement

    def _rescue(self, node: Node) -> int:
        classes = self.union(self.each(node.child_by_field_name("exceptions")))
        variable = node.child_by_field_name("variable")
        with self.branch():
            if variable is not None and variable.named_child_count:
                self.declare(
                    variable.named_child(0), self.add(ir.Instance(classes)) if classes else ir.OPAQUE
                )
            return self.field(node, "body")

    def on_return(self, node: Node) -> int:
        values = self.each(node.named_child(0)) if node.named_child_count else (ir.NULL,)
        self.returns.append(values[0] if len(values) == 1 else self.builtin("tuple", *values))
        return ir.NULL

    def each(self, node: Node | None) -> tuple[int, ...]:
        """A heredoc's text may stand anywhere, as a comment may, but it holds code."""
        values = []
        for child in node.named_children if node else ():
            value = self.visit(child)
            if not child.is_extra:
                values.append(value)
        return tuple(values)
