"""Edits one member of a JSON file in place. Comments, trailing commas and layout elsewhere are kept.

Editors' JSON with comments is a JavaScript expression, so that grammar finds the member's bytes.
"""

import json
import re
from collections.abc import Sequence

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

Keys = Sequence[str]

_ONLY_COMMENTS = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_WRAPPERS = ("program", "expression_statement", "parenthesized_expression")


def get(text: str, keys: Keys) -> object:
    """None if it is absent. Like `put`, it raises ValueError for a file that is not JSON."""
    _, member, _ = _Document(text).find(keys)
    return _value(_parts(member)[1]) if member else None


def put(text: str, keys: Keys, value: object) -> str:
    """None removes the member."""
    if get(text, keys) == value:
        return text
    document = _Document(text)
    parent, member, missing = document.find(keys)
    if member:
        return document.without(member) if value is None else document.replacing(member, value)
    for key in reversed(missing[1:]):
        value = {key: value}
    return document.adding(parent, missing[0], value)


class _Document:
    def __init__(self, text: str) -> None:
        if _ONLY_COMMENTS.fullmatch(text):
            text = f"{text.rstrip()}\n{{}}\n".lstrip()
        self._source = f"({text}\n)".encode()
        self._root = self._parse()
        members = _parts(self._root)
        self._unit = (self._indent_of(members[0]) if members else "") or "  "

    def _parse(self) -> Node:
        node = Parser(Language(tree_sitter_javascript.language())).parse(self._source).root_node
        if node.has_error:
            while broken := [child for child in node.children if child.has_error]:
                node = broken[0]
            raise ValueError(f"it is not valid JSON near line {node.start_point.row + 1}")
        while node.type in _WRAPPERS and len(_parts(node)) == 1:
            [node] = _parts(node)
        if node.type != "object":
            raise ValueError("it does not hold a JSON object")
        return node

    def find(self, keys: Keys) -> tuple[Node, Node | None, Keys]:
        """The deepest object on the way, the member if it is there, and the keys that are not."""
        parent, member = self._root, None
        for depth, key in enumerate(keys):
            if member:
                parent = _parts(member)[1]
                if parent.type != "object":
                    raise ValueError(f"its {keys[depth - 1]} is not an object")
            member = {_key(one): one for one in _parts(parent)}.get(key)
            if member is None:
                return parent, None, keys[depth:]
        return parent, member, ()

    def replacing(self, member: Node, value: object) -> str:
        old = _parts(member)[1]
        return self._edited((old.start_byte, old.end_byte, self._written(value, self._indent_of(member))))

    def adding(self, parent: Node, key: str, value: object) -> str:
        members, outer = _parts(parent), self._indent_of(parent)
        indent = outer + self._unit
        if members and members[-1].start_point.row > parent.start_point.row:
            indent = self._indent_of(members[-1])
        trailing = "," if members and _comma_after(members[-1]) else ""
        added = f"\n{indent}{json.dumps(key)}: {self._written(value, indent)}{trailing}"
        *_, last, closing = parent.children
        if last.end_point.row == closing.start_point.row:
            added += f"\n{outer}"
        if trailing or not members:
            return self._edited((last.end_byte, last.end_byte, added))
        end = members[-1].end_byte
        return self._edited((end, end, ","), (last.end_byte, last.end_byte, added))

    def without(self, member: Node) -> str:
        assert member.parent and member.prev_sibling
        start, end = member.prev_sibling.end_byte, member.end_byte
        if member.prev_sibling.type == "comment" and self._source[end : end + 2].lstrip(b",")[:1] != b"\n":
            start = member.start_byte  # the line end before it closes that comment
        others = [one for one in _parts(member.parent) if one != member]
        comma = _comma_after(member) or (_comma_after(others[-1]) if others else None)
        cuts = [(start, end, ""), *([(comma.start_byte, comma.end_byte, "")] if comma else [])]
        return self._edited(*sorted(cuts))

    def _indent_of(self, node: Node) -> str:
        line = self._source[self._source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
        return line.removesuffix(line.lstrip(" \t"))

    def _written(self, value: object, indent: str) -> str:
        return json.dumps(value, indent=self._unit, ensure_ascii=False).replace("\n", f"\n{indent}")

    def _edited(self, *edits: tuple[int, int, str]) -> str:
        source = self._source
        for start, end, text in reversed(edits):
            source = source[:start] + text.encode() + source[end:]
        return source[1:-2].decode()


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _comma_after(member: Node) -> Node | None:
    after = member.next_sibling
    while after and after.type == "comment":
        after = after.next_sibling
    return after if after and after.type == "," else None


def _key(member: Node) -> object:
    return _value(_parts(member)[0] if member.type == "pair" else member)


def _value(node: Node) -> object:
    if node.type == "object":
        return {_key(member): _value(_parts(member)[1]) for member in _parts(node)}
    if node.type == "array":
        return [_value(item) for item in _parts(node)]
    try:
        return json.loads(node.text or b"")
    except ValueError:
        raise ValueError(f"it is not valid JSON near line {node.start_point.row + 1}") from None
