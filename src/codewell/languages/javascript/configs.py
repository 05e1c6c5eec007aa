"""Reads the settings of a bundler or a framework. Its configuration is a program, which is never run."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from codewell.languages.nodes import named_children

ROOT = "<repository>/"  # starts a path that does not depend on where it is read from
MAX_CONFIG_CHARS = 200_000
_MAX_STEPS, _MAX_DEPTH, _MAX_PATH = 20_000, 30, 1000

_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "await_expression")
_ALIAS_MEMBER = re.compile(r"""\.alias(?:\.([\w$]+)|\[["'](.+)["']\])$""")

Variables = dict[str, object]


class Pattern(NamedTuple):
    text: str  # of a regular expression


class Config:
    """Values are strings, patterns, booleans, lists and tables, or None where running it would be needed."""

    def __init__(self, path: str, text: str, project: str) -> None:
        self.path, self.project = path, project
        is_json = text.lstrip().startswith("{")
        source = f"({text}\n)" if is_json else text
        parser = Parser(Language(tree_sitter_typescript.language_typescript()))
        self._declared: dict[str, Node] = {}
        self._settings: dict[str, list[Node]] = {}
        self._added_aliases: list[tuple[str, Node]] = []
        self._steps = 0
        pending = [parser.parse(source[:MAX_CONFIG_CHARS].encode()).root_node]
        while pending:
            self._note(node := pending.pop())
            pending += reversed(node.named_children)

    def _note(self, node: Node) -> None:
        field = node.child_by_field_name
        if node.type == "pair" and (value := field("value")):
            self._settings.setdefault(_text(field("key")).strip("\"'"), []).append(value)
        elif node.type == "shorthand_property_identifier":
            self._settings.setdefault(_text(node), []).append(node)
        elif node.type in ("variable_declarator", "function_declaration"):
            self._declared.setdefault(_text(field("name")), field("value") or node)
        elif node.type == "assignment_expression" and (value := field("right")):
            target = _text(field("left"))
            self._settings.setdefault(target.rpartition(".")[2], []).append(value)
            if member := _ALIAS_MEMBER.search(target):
                self._added_aliases.append((member[1] or member[2], value))
        elif node.type == "call_expression" and re.search(r"(?s)\.alias\b.*\.set$", _text(field("function"))):
            given = named_children(field("arguments"))
            if len(given) == 2:
                self._added_aliases.append((_text(given[0]).strip("\"'`"), given[1]))

    def values(self, key: str) -> list[object]:
        """What the key is set to, wherever in the file."""
        return [self._value(node, {}, 0) for node in self._settings.get(key, ())]

    def strings(self, key: str) -> list[str]:
        return list(strings_in(self.values(key)))

    def added_aliases(self) -> Variables:
        """Those set one by one, as by `config.resolve.alias.set(…)`."""
        return {name: self._value(node, {}, 0) for name, node in self._added_aliases}

    def place(self, path: str) -> str:
        """A path as the repository has it."""
        path = path.replace("<rootDir>", ROOT + self.project)
        whole = path.removeprefix(ROOT) if path.startswith(ROOT) else f"{self.project}/{path}"
        normal = posixpath.normpath(whole.lstrip("/"))
        return "" if normal == "." else normal

    def _value(self, node: Node | None, variables: Variables, depth: int) -> object:
        self._steps += 1
        if node is None or depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return None
        field = node.child_by_field_name

        def inner(child: Node | None) -> object:
            return self._value(child, variables, depth + 1)

        match node.type:
            case "string" | "string_fragment":
                text = _text(node)
                return re.sub(r"\\(.)", r"\1", text[1:-1] if node.type == "string" else text)
            case "regex":
                return Pattern(_text(field("pattern")))
            case "true" | "false":
                return node.type == "true"
            case "template_string" | "binary_expression":
                parts = [inner(child) for child in named_children(node)]
                is_joined = node.type == "template_string" or _text(field("operator")) == "+"
                texts = [part for part in parts if isinstance(part, str)]
                return "".join(texts)[:_MAX_PATH] if is_joined and len(texts) == len(parts) else None
            case "array":
                return [inner(child) for child in named_children(node)]
            case "object":
                return {
                    key: value
                    for part in named_children(node)
                    for key, value in self._pairs(part, variables, depth)
                }
            case "identifier" | "shorthand_property_identifier" | "member_expression":
                return self._named(node, variables, depth + 1)
            case "call_expression" | "new_expression":
                given = [inner(child) for child in named_children(field("arguments"))]
                return self._called(_text(field("function") or field("constructor")), given, depth + 1)
        is_wrapper = node.type in (*_WRAPPERS, "template_substitution", "spread_element", "return_statement")
        return inner(node.named_child(0)) if is_wrapper and node.named_child_count else None

    def _pairs(self, part: Node, variables: Variables, depth: int) -> Iterator[tuple[str, object]]:
        if key := part.child_by_field_name("key"):
            name = self._value(key, variables, depth + 1) if key.type == "string" else _text(key)
            yield str(name), self._value(part.child_by_field_name("value"), variables, depth + 1)
        elif part.type == "shorthand_property_identifier":
            yield _text(part), self._value(part, variables, depth + 1)
        elif isinstance(spread := self._value(part, variables, depth + 1), dict):
            yield from spread.items()

    def _named(self, node: Node, variables: Variables, depth: int) -> object:
        name = _text(node)
        if name in ("__dirname", "import.meta.dirname"):
            return ROOT + posixpath.dirname(self.path)
        if name in ("__filename", "import.meta.url", "import.meta.filename"):
            return ROOT + self.path
        if node.type != "member_expression":
            return variables[name] if name in variables else self._value(self._declared.get(name), {}, depth)
        holder = self._value(node.child_by_field_name("object"), variables, depth)
        member = _text(node.child_by_field_name("property"))
        if isinstance(holder, dict):
            return holder.get(member)
        return holder if member in ("pathname", "href") else None

    def _called(self, callee: str, given: list[object], depth: int) -> object:
        """A function of the file is followed. Any other that is given only paths is taken to join them."""
        function = self._declared.get(callee)
        if function is not None and function.type in _FUNCTIONS:
            single, body = function.child_by_field_name("parameter"), function.child_by_field_name("body")
            listed = [single] if single else named_children(function.child_by_field_name("parameters"))
            names = (_text(one.child_by_field_name("pattern") or one) for one in listed)
            if body is not None and body.type == "statement_block":
                body = next((one for one in body.named_children if one.type == "return_statement"), None)
            return self._value(body, dict(zip(names, given, strict=False)), depth)
        paths, name = [one for one in given if isinstance(one, str)], callee.rpartition(".")[2]
        if len(paths) < len(given) or (not paths and name != "cwd"):
            return None
        if name == "RegExp":
            return Pattern(paths[0])
        if name == "URL" and len(paths) == 2:
            paths = [posixpath.dirname(paths[1]) + "/", paths[0]]
        start = max((number for number, path in enumerate(paths) if path.startswith(ROOT)), default=0)
        joined = self.place("/".join(paths[start:]))
        return ROOT + (posixpath.dirname(joined) if name == "dirname" else joined)


def strings_in(value: object) -> Iterator[str]:
    """The strings in a value, which may be a list or a table."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings_in(inner)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""
