"""Reduces a syntax tree to a sketch of its routes, by a table that says what each kind of node is.

A node that the table does not list stands for its children. A *part* of a node is the name of a field, the
position of a named child, or `:type` for the first child of that type.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import re2
from tree_sitter import Node

from codewell.graph.routes.sketch import (
    Assign,
    Block,
    Chain,
    Choice,
    Function,
    Items,
    Join,
    Loop,
    Pair,
    Return,
    Sketch,
    Step,
    Term,
)

_MAX_TEXT = 300
_MAX_DEPTH = 80  # well within what a decoder follows
_LITERAL_PARTS = ("content", "fragment", "escape_sequence")


class Link(NamedTuple):
    """A name, a member or a call, and the node that it is of."""

    step: Step
    of: Node | None = None


Part = str | int | None
Shape = Callable[["Sketcher", Node], Term | Link]


@dataclass(frozen=True)
class Syntax:
    sign: str  # an RE2 expression; a file or a function where it is not found has nothing to do with routes
    shapes: Mapping[str, Shape]  # each for the types of node that its key lists
    marks: tuple[str, ...] = ()  # the nodes that annotate a definition, from before it or inside it
    mark_lists: tuple[str, ...] = ()  # and the nodes that hold those

    @cached_property
    def pattern(self) -> Any:
        return re2.compile(self.sign.encode())

    @cached_property
    def by_type(self) -> dict[str, Shape]:
        return {kind: shape for kinds, shape in self.shapes.items() for kind in kinds.split()}


class Sketcher:
    def __init__(self, syntax: Syntax, source: bytes, definition_at: Mapping[int, int]) -> None:
        self.syntax, self.source, self.definition_at = syntax, source, definition_at
        self._shapes = syntax.by_type
        self._signs = [match.start() for match in syntax.pattern.finditer(source)]
        self._depth = 0

    def run(self, root: Node) -> Sketch:
        sketch = Sketch([])
        for statement in self.children(root):
            try:
                if (term := self.term(statement)) is not None:
                    sketch.statements.append(term)
            except RecursionError:
                sketch.is_complete, self._depth = False, 0
        return sketch

    def term(self, node: Node | None) -> Term:
        if self._depth > _MAX_DEPTH:
            raise RecursionError
        self._depth += 1
        steps: list[Step] = []
        found: Term | Link = None
        while node is not None:
            found = self._shapes.get(node.type, Sketcher.block)(self, node)
            if not isinstance(found, Link):
                break
            steps.append(found.step)
            node, found = found.of, None
        self._depth -= 1
        assert not isinstance(found, Link)
        if not steps:
            return found
        return _chained(Chain([Step("", 0)]) if found is None and node else found, steps[::-1])

    def children(self, node: Node | None) -> list[Node]:
        listed = node.named_children if node else []
        return [child for child in listed if not child.is_extra and child.type not in self.syntax.marks]

    def terms(self, node: Node | None) -> list[Term]:
        return [self.term(child) for child in self.children(node)]

    def block(self, node: Node) -> Term:
        parts = [term for term in self.terms(node) if term is not None] if node.named_child_count else []
        return Block(list(parts)) if len(parts) > 1 else parts[0] if parts else None

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        start, end = node.byte_range
        return self.source[start : min(end, start + _MAX_TEXT)].decode(errors="replace")

    def has_sign(self, start: int, end: int) -> bool:
        position = bisect_left(self._signs, start)
        return position < len(self._signs) and self._signs[position] < end

    def marks_of(self, node: Node) -> list[Chain]:
        kinds, nodes = self.syntax.marks, list[Node]()
        before = node.prev_named_sibling if kinds else None
        while before is not None and (before.type in kinds or before.is_extra):
            nodes.insert(0, before)
            before = before.prev_named_sibling
        inside = list(node.named_children) if kinds else []
        for child in inside:
            inside += child.named_children if child.type in self.syntax.mark_lists else ()
        terms = [self.term(one) for one in nodes + inside if one.type in kinds]
        return [term for term in terms if isinstance(term, Chain)]

    def assign(self, target: Node | None, value: Term) -> Term:
        while target is not None and target.type not in self._shapes and target.named_child_count:
            target = target.named_children[0]
        chain = self.term(target)
        if not isinstance(chain, Chain) or value is None:
            return value
        definition = self.definition_at.get(chain.steps[-1].at, -1)
        if isinstance(value, Function) and value.definition < 0:
            value.definition = definition
        return Assign(chain, value, definition)


def _chained(start: Term, steps: list[Step]) -> Chain:
    """A call joins the name before it, and a block the call before it."""
    chain = start if isinstance(start, Chain) else Chain([], start)
    for step in steps:
        last = chain.steps[-1] if chain.steps else None
        if last and not step.name and last.arguments is None:
            last.arguments = step.arguments
        elif last and step.at < 0:
            last.arguments = (last.arguments or []) + (step.arguments or [])
        else:
            chain.steps.append(step)
    return chain


def part(node: Node, which: Part) -> Node | None:
    if which is None:
        return None
    if isinstance(which, int):
        listed = [child for child in node.named_children if not child.is_extra]
        return listed[which] if -len(listed) <= which < len(listed) else None
    if which.startswith(":"):
        return next((child for child in node.named_children if child.type == which[1:]), None)
    return node.child_by_field_name(which)


# Shapes


def nothing(sketcher: Sketcher, node: Node) -> Term:
    return None


def name(sketcher: Sketcher, node: Node) -> Link:
    return Link(Step(sketcher.text(node), node.start_byte))


def word(sketcher: Sketcher, node: Node) -> Term:
    """A symbol or a keyword, as a string."""
    return sketcher.text(node).strip(":").lower()


def string(sketcher: Sketcher, node: Node) -> Term:
    parts = [
        sketcher.text(child) if child.type.endswith(_LITERAL_PARTS) else sketcher.term(child)
        for child in node.named_children
        if not child.type.endswith(("_start", "_end", "_quote"))
    ]
    return "".join(map(str, parts)) if all(isinstance(one, str) for one in parts) else Join(parts)


def items(sketcher: Sketcher, node: Node) -> Term:
    return Items(sketcher.terms(node))


def returned(sketcher: Sketcher, node: Node) -> Term:
    return Return(sketcher.term(part(node, 0)))


def joined(sketcher: Sketcher, node: Node) -> Term:
    """A binary expression. Of `a or b`, which gives a setting its default, only `a` counts."""
    operands = [node]
    while operands[0].type == node.type and sketcher.text(operands[0].child(1)) in ("+", "."):
        operands[:1] = sketcher.children(operands[0])
    if len(operands) > 1:
        return Join([sketcher.term(operand) for operand in operands])
    terms = sketcher.terms(node)[::-1]
    return Block(terms) if any(terms) else None


def choice(*options: Part) -> Shape:
    return lambda sketcher, node: Choice([sketcher.term(part(node, option)) for option in options])


def indexed(sketcher: Sketcher, node: Node) -> Link:
    """`settings["prefix"]` is read as a member."""
    key = part(node, -1) or node
    return Link(Step(sketcher.text(key).strip("[]\"':") or "[]", key.start_byte), part(node, 0))


def only(which: Part) -> Shape:
    return lambda sketcher, node: sketcher.term(part(node, which))


def link(of: Part = None, named: Part = None, arguments: Part = None, block: Part = None) -> Shape:
    """A member, a call or both."""

    def shape(sketcher: Sketcher, node: Node) -> Link:
        title, listed, trailing = part(node, named), part(node, arguments), part(node, block)
        while title is not None and title.named_child_count:  # generic or qualified
            title = part(title, "name") or title.named_children[0 if "generic" in title.type else -1]
        given = sketcher.terms(listed) if listed or trailing else None
        if trailing and given is not None:
            given.append(sketcher.term(trailing))
        at = title.start_byte if title else listed.start_byte if listed else -1
        return Link(Step(sketcher.text(title), at, given), part(node, of))

    return shape


def pair(key: Part, value: Part) -> Shape:
    """With no key, it is its value."""

    def shape(sketcher: Sketcher, node: Node) -> Term:
        written, given = part(node, key), part(node, value)
        if written is None or given is None or written == given:
            return sketcher.term(given)
        text = sketcher.text(written)
        return Pair(
            text if text.isidentifier() else sketcher.term(written), sketcher.term(given), written.start_byte
        )

    return shape


def assignment(target: Part, value: Part) -> Shape:
    def shape(sketcher: Sketcher, node: Node) -> Term:
        written, given = part(node, target), part(node, value)
        if given is None or given == written:
            return None
        term = sketcher.term(given)
        if sketcher.text(node.child(1)) == "+=":
            term = Join([sketcher.term(written), term])
        return sketcher.assign(written, term)

    return shape


def loop(variable: Part, over: Part, body: Part) -> Shape:
    return lambda sketcher, node: Loop(
        sketcher.text(part(node, variable)), sketcher.term(part(node, over)), sketcher.term(part(node, body))
    )


def function(
    parameters: Part = "parameters", body: Part = "body", *, is_class: bool = False, is_block: bool = False
) -> Shape:
    """With no `body`, its statements are its children. A block is read whatever it holds."""

    def shape(sketcher: Sketcher, node: Node) -> Term:
        title, listed = part(node, "name"), part(node, parameters) or part(node, "parameter")
        definition = sketcher.definition_at.get(title.start_byte, -1) if title else -1
        found = Function(*node.byte_range, definition, sketcher.text(title), sketcher.marks_of(node))
        found.is_class = is_class
        start = title.start_byte if title and found.marks else node.start_byte
        is_test = found.name.startswith(("test_", "Test"))  # what it declares serves nobody else
        if is_class or is_block or (sketcher.has_sign(start, node.end_byte) and not is_test):
            found.parameters = _parameters(sketcher, listed)
            found.body = sketcher.block(node) if body is None else sketcher.term(part(node, body))
        return found

    return shape


def _parameters(sketcher: Sketcher, listed: Node | None) -> list[tuple[str, str]]:
    found = []
    for one in [listed] if listed and listed.type == "identifier" else sketcher.children(listed):
        names = one.children_by_field_name("name") or one.children_by_field_name("pattern") or [one]
        declaration = sketcher.text(one)
        found += [(re.split(r"[:=,]", sketcher.text(each))[0].strip(), declaration) for each in names]
    return [(own, declaration) for own, declaration in found if own.lstrip("&") not in ("self", "cls")]
