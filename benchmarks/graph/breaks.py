"""Finds commits that changed a name or a signature, and takes one caller's update back.

It shares no code with the review, and knows only names: a name that no file holds any more, or one whose
declarations the old call fitted and no longer does.
"""

import re
import subprocess
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Language, Parser, Query, QueryCursor

MAX_FILES = 40  # in a commit
MAX_HUNK_LINES = 12

_TYPESCRIPT = """
    [(function_declaration name: (_) @name parameters: (_) @parameters)
     (function_signature name: (_) @name parameters: (_) @parameters)
     (method_definition name: (_) @name parameters: (_) @parameters)
     (method_signature name: (_) @name parameters: (_) @parameters)
     (variable_declarator name: (identifier) @name value: (arrow_function parameters: (_) @parameters))
     (class_declaration name: (_) @name) (interface_declaration name: (_) @name)
     (type_alias_declaration name: (_) @name)]
    (call_expression function: [(identifier) @called (member_expression property: (_) @called)]
                     arguments: (arguments) @arguments)
    (new_expression constructor: (identifier) @called arguments: (_) @arguments)"""
GRAMMARS = {
    ".py": (
        "tree_sitter_python:language",
        """(function_definition name: (_) @name parameters: (_) @parameters)
        (class_definition name: (_) @name)
        (call function: [(identifier) @called (attribute attribute: (_) @called)]
              arguments: (argument_list) @arguments)""",
    ),
    ".ts": ("tree_sitter_typescript:language_typescript", _TYPESCRIPT),
    ".go": (
        "tree_sitter_go:language",
        """(function_declaration name: (_) @name parameters: (_) @parameters)
        (method_declaration name: (_) @name parameters: (_) @parameters)
        (method_elem name: (_) @name parameters: (_) @parameters) (type_spec name: (_) @name)
        (call_expression function: [(identifier) @called (selector_expression field: (_) @called)]
                         arguments: (_) @arguments)""",
    ),
    ".java": (
        "tree_sitter_java:language",
        """(method_declaration name: (_) @name parameters: (_) @parameters)
        (constructor_declaration name: (_) @name parameters: (_) @parameters)
        (class_declaration name: (_) @name) (interface_declaration name: (_) @name)
        (method_invocation name: (_) @called arguments: (_) @arguments)
        (object_creation_expression type: (type_identifier) @called arguments: (_) @arguments)""",
    ),
}


class Break(NamedTuple):
    kind: str  # name, arguments, or types: as many arguments, for parameters that are written otherwise
    name: str
    path: str
    text: bytes  # of that file, with the update taken back
    line: int  # of the stale use


class Outline(NamedTuple):
    declared: dict  # name -> the parameters of each function so called; none for a type
    calls: list  # each a name, its line and its arguments
    tree: object


class Repository:
    def __init__(self, root, extension):
        self.root, self.extension = root, extension
        grammar, query = GRAMMARS[extension]
        module, function = grammar.split(":")
        language = Language(getattr(import_module(module), function)())
        self._parser, self._query = Parser(language), Query(language, query)
        self.outline = lru_cache(400)(self._outline)
        self._objects = subprocess.Popen(
            ["git", "-C", root, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def git(self, *arguments, **options):
        return subprocess.run(["git", "-C", self.root, *arguments], capture_output=True, **options).stdout

    def text(self, commit, path):
        self._objects.stdin.write(f"{commit}:{path}\n".encode())
        self._objects.stdin.flush()
        size = self._objects.stdout.readline().split()[-1]
        return b"" if size == b"missing" else self._objects.stdout.read(int(size) + 1)[:-1]

    def commits(self, start):
        """Of the main line, the newest first, each with the source files that it changed."""
        options = "--first-parent", "--min-parents=1", "--diff-merges=first-parent", "--no-renames"
        log = self.git("log", *options, "--name-only", "--format=%x00%H", start).decode()
        for entry in log.split("\0")[1:]:
            commit, *paths = entry.split("\n")
            if sources := [path for path in paths if path.endswith(self.extension)]:
                yield commit, sources

    def _outline(self, text):
        tree, declared, calls = self._parser.parse(text), {}, []
        for _, found in QueryCursor(self._query).matches(tree.root_node):
            if "called" in found:
                called = found["called"][0]
                calls.append((called.text.decode(), called.start_point[0] + 1, _items(found["arguments"][0])))
                continue
            node = found["name"][0]
            if node.text in (b"__init__", b"constructor"):
                while node.parent and not node.type.startswith("class_de"):
                    node = node.parent
                node = node.child_by_field_name("name") or found["name"][0]
            lists = declared.setdefault(node.text.decode(), [])
            lists += [_parameters(listed) for listed in found.get("parameters", ())]
        return Outline(declared, calls, tree)

    def breaks(self, commit, paths):
        """At most one of each kind."""
        if len(paths) > MAX_FILES:
            return []
        texts = {path: (self.text(f"{commit}^", path), self.text(commit, path)) for path in paths}
        before, after = (_merged(self.outline(pair[side]) for pair in texts.values()) for side in (0, 1))
        names = {name for name in before if before[name] != after.get(name)}
        found = {}
        for path, (old, new) in texts.items() if names else ():
            for hunk in self._hunks(commit, path) if old and new else ():
                for one in self._taken_back(commit, path, old, new, hunk, names):
                    found.setdefault(one.kind, one)
        return list(found.values())

    def _hunks(self, commit, path):
        diff = self.git("diff", "-U0", f"{commit}^", commit, "--", path)
        for numbers in re.findall(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", diff):
            start, count, new_start, new_count = (int(number or 1) for number in numbers)
            if 0 < count <= MAX_HUNK_LINES and 0 < new_count <= MAX_HUNK_LINES:
                yield range(start, start + count), range(new_start, new_start + new_count)

    def _taken_back(self, commit, path, old, new, hunk, names):
        went, came = hunk
        old_lines, lines = old.split(b"\n"), new.split(b"\n")
        lines[came.start - 1 : came.stop - 1] = old_lines[went.start - 1 : went.stop - 1]
        stale = [call for call in self.outline(old).calls if call[1] in went and call[0] in names]
        if not stale:
            return
        text = b"\n".join(lines)
        outline = self._outline(text)
        if outline.tree.root_node.has_error or outline.declared != self.outline(new).declared:
            return  # more than a caller's update would be taken back
        for name, line, arguments in stale:
            place = line - went.start + came.start
            updated = [call[2] for call in self.outline(new).calls if call[0] == name and call[1] in came]
            is_whole = (name, place, arguments) in outline.calls
            if is_whole and (kind := self._kind(commit, name, arguments, updated)):
                yield Break(kind, name, path, text, place)

    def _kind(self, commit, name, arguments, updated):
        if not self._holding(commit, name):
            return "name"
        before, after = self._declarations(f"{commit}^", name), self._declarations(commit, name)

        def fits(given, declarations):
            return any(_fits(given, parameters) for parameters in declarations)

        if not fits(arguments, before) or not any(fits(given, after) for given in updated):
            return None
        if not fits(arguments, after):
            return "arguments"
        is_retyped = len(before) == len(after) == 1 and len(before[0]) == len(after[0]) and before != after
        is_checked = self.extension != ".py"
        return "types" if is_checked and is_retyped and arguments not in updated else None

    def _holding(self, commit, name):
        listed = self.git("grep", "-lwF", "-e", name, commit, "--", f"*{self.extension}").decode()
        return [line.partition(":")[2] for line in listed.splitlines()]

    def _declarations(self, commit, name):
        outlines = (self.outline(self.text(commit, path)) for path in self._holding(commit, name))
        return _merged(outlines).get(name, [])


def _merged(outlines):
    merged = {}
    for outline in outlines:
        for name, lists in outline.declared.items():
            merged[name] = merged.get(name, []) + lists
    return merged


def _items(listed):
    return [" ".join(node.text.decode().split()) for node in listed.named_children if not node.is_extra]


def _parameters(listed):
    """Go's `a, b int` is two."""
    nodes = [node for node in listed.named_children if not node.is_extra]
    counts = [max(len([n for n in node.children_by_field_name("name") if n.is_named]), 1) for node in nodes]
    written = [item for item, count in zip(_items(listed), counts, strict=True) for _ in range(count)]
    return [item for item in written if not re.match(r"(?:self|cls|this)\b|/$", item)]


def _fits(arguments, parameters):
    if any(re.match(r"\*\*?\w+$|\.\.\.|.*\.\.\.$", argument) for argument in arguments):
        return True
    keywords = {match[1] for argument in arguments if (match := re.match(r"(\w+) ?=[^=>]", argument))}
    left, takes_any = len(arguments) - len(keywords), False
    is_by_position = True
    for parameter in parameters:
        name = re.match(r"\w*", parameter)[0]
        if parameter.startswith("**"):
            takes_any = True
        elif parameter == "*":
            is_by_position = False
        elif re.match(r"\*\w+(?:$|:)|[^({]*\.\.\.", parameter):
            left, is_by_position = 0, False
        elif left and is_by_position:
            left -= 1
        elif name in keywords:
            keywords.remove(name)
        elif not re.search(r"^\w+\?|=(?!>)", parameter):
            return False
    return not left and (takes_any or not keywords)
