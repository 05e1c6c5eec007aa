"""Reads signatures and calls from a syntax tree, for a review. Each language has a subclass in `review.py`.

Most of a subclass is the names of its grammar's nodes. It is also the language's `Habits`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from tree_sitter import Node

from codewell.graph.review.syntax import (
    Call,
    Declaration,
    Habits,
    Parameter,
    Question,
    Signature,
    Syntax,
    about,
)
from codewell.languages.nodes import named_children

_MAX_CLIMB = 5  # from a name to its call or its declaration
_DIRECTIVE = re.compile(rb"\n\s*#(?:if|el|endif)")  # of a preprocessor


class SignatureReader(Habits):
    functions: ClassVar[frozenset[str]] = frozenset()  # nodes with a `name`, and a list of parameters
    parameter_lists: ClassVar[frozenset[str]] = frozenset()
    result_field: ClassVar[str] = "return_type"
    manners: ClassVar[frozenset[str]] = frozenset()  # the words before a name that its callers depend on

    calls: ClassVar[frozenset[str]] = frozenset()
    argument_lists: ClassVar[frozenset[str]] = frozenset()
    before_arguments: ClassVar[bytes] = rb"(?s)(?:\s|!|\?\.|(?:::)?<.*>|\[.*\])*+"  # and after the name
    spreads: ClassVar[frozenset[str]] = frozenset()
    keyword_arguments: ClassVar[frozenset[str]] = frozenset()  # nodes that have a `name` if they are one
    literals: ClassVar[Mapping[str, str]] = {}  # node -> string, number or boolean
    primitives: ClassVar[Mapping[str, str]] = {}  # a type as written -> the same

    guards: ClassVar[Mapping[str, str]] = {}  # node -> a pattern in its text, if it expects a failure inside
    guard_comment: ClassVar[str] = ""  # a pattern on the line above a failure that is expected

    def read(self, source: bytes, root: Node, question: Question) -> Syntax:
        self.source = source
        syntax = Syntax([], {}, set(), set())
        for name in dict.fromkeys(question.names):
            for node in self._occurrences(root, name):
                if root.has_error and any(one.is_error for one in ancestors(node)):
                    syntax.garbled.add(name)
                elif signature := self.signature(node):
                    syntax.declarations.append(Declaration(name, node.start_point[0] + 1, signature))
        for offset in question.sites:
            if site := root.descendant_for_byte_range(offset, offset + 1):
                if call := self._call_at(site):
                    syntax.calls[offset] = call
                if self._is_guarded(site):
                    syntax.guarded.add(offset)
        return syntax

    def _occurrences(self, root: Node, name: str) -> Iterator[Node]:
        for match in re.finditer(re.escape(name.encode()), self.source):
            node = root.descendant_for_byte_range(*match.span())
            if node and node.byte_range == match.span():
                yield node

    def text(self, node: Node | None) -> str:
        written = self.source[node.start_byte : node.end_byte] if node else b""
        return " ".join(written.decode(errors="replace").split())

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    # Declarations

    def signature(self, name: Node) -> Signature | None:
        """Of the function that this name declares, if it declares one."""
        function = name.parent
        if function and function.type in self.functions and function.child_by_field_name("name") == name:
            return self.function(function, name)
        return None

    def function(self, node: Node, name: Node) -> Signature:
        listed = node.child_by_field_name("parameters") or child_of(node, self.parameter_lists)
        before = self.source[node.start_byte : name.start_byte].decode(errors="replace").split()
        return Signature(
            tuple(self.parameters(listed)) if listed else (),
            self.field(node, self.result_field).removeprefix(": "),
            manner=" ".join(word for word in before if word in self.manners),
            is_opaque=bool(
                listed and (listed.has_error or _DIRECTIVE.search(self.source, *listed.byte_range))
            ),
        )

    def parameters(self, listed: Node) -> Iterable[Parameter]:
        raise NotImplementedError

    def parameter(self, name: str, written: str = "", **traits: bool) -> Parameter:
        return Parameter(name, written, takes=self.primitives.get(written, ""), **traits)

    # Calls

    def _call_at(self, name: Node) -> Call | None:
        node = next((one for one in list(ancestors(name))[:_MAX_CLIMB] if one.type in self.calls), None)
        if node is None or node.has_error:
            return None
        listed = child_of(node, self.argument_lists)
        start = listed.start_byte if listed else self.end_of_callee(node)
        if start < name.end_byte or not re.fullmatch(
            self.before_arguments, self.source[name.end_byte : start]
        ):
            return None
        return self.call(node, named_children(listed))

    def end_of_callee(self, call: Node) -> int:
        """Of a call without a list of arguments."""
        return call.end_byte

    def call(self, node: Node, given: list[Node]) -> Call:
        arguments, keywords, spreads = list[str](), list[str](), False
        for argument in given:
            value = self.value(argument)
            if value.type in self.spreads:
                spreads = True
            elif keyword := self.keyword(argument):
                keywords.append(keyword)
            else:
                arguments += [""] * len(keywords)  # those before it are in their places too
                keywords.clear()
                arguments.append("" if spreads else self.literals.get(value.type, ""))
        is_discarded = node.parent is not None and node.parent.type == "expression_statement"
        return Call(tuple(arguments), tuple(keywords), spreads, None, is_discarded, node.end_point[0] + 1)

    def value(self, argument: Node) -> Node:
        is_wrapped = argument.type in self.keyword_arguments and argument.named_child_count
        return argument.named_children[-1] if is_wrapped else argument

    def keyword(self, argument: Node) -> str:
        return self.field(argument, "name") if argument.type in self.keyword_arguments else ""

    def _is_guarded(self, site: Node) -> bool:
        for node in ancestors(site):
            if node.type in self.guards:
                pattern = about(self.text(site), self.guards[node.type]).encode()
                if re.search(pattern, self.source[node.start_byte : node.end_byte]):
                    return True
        if not self.guard_comment:
            return False
        line_start = self.source.rfind(b"\n", 0, site.start_byte)
        above = self.source[self.source.rfind(b"\n", 0, max(line_start, 0)) + 1 : max(line_start, 0)]
        return bool(re.search(self.guard_comment.encode(), above))


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def child_of(node: Node, types: Iterable[str]) -> Node | None:
    return next((child for child in node.children if child.type in types), None)
