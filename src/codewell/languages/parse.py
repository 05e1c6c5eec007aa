"""A file's syntax tree, definitions and comments.

A language's query file says what to find, through its capture names:

    @name        a definition's name, which may be qualified (`Cart::total`)
    @declarator  the same, inside a C declarator
    @owner       the type or table that it belongs to, when it is written outside that
    @KIND        the whole definition: `class`, `function`, `field` and so on
    @body        where it ends, if the grammar puts that beside it
    @member      a field that a method creates (`self.items = []`)
    @ignore      not a definition, whatever later patterns say
    @local       an anonymous function or block, whose variables are not definitions
    @prefix      a decorator or attribute on the lines above a definition
    @comment     a comment or docstring

For a language without an extractor, it also finds where edges start:

    @call, @inherits, @reads   a name that is used so, with its `@receiver` if it has one
    @import                    a module or file, as written
    @binds                     a local variable, which hides a definition of that name

A pattern may have settings:

    (#set! clause)            neighbours of the same name are one definition
    (#set! until_next)        it lasts until the next of its kind, or to the end of what holds it
    (#set! from_line_start)   its keyword is before the node, and belongs in its signature
    (#set! owner "var")       a word that qualifies its name
    (#set! unqualified)       what is written before its name, as in `script:total`, is no owner
    (#set! quotes "[]")       characters that are no part of its name

When two patterns match one name, the earlier wins. A function directly inside a type becomes a method.
A line `; include NAME` stands for another query file in the same folder.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from operator import itemgetter
from pathlib import Path

from msgspec.structs import replace
from tree_sitter import Node, Query, QueryCursor, Tree

from codewell.languages.abridged import Abridged
from codewell.languages.table import LANGUAGES
from codewell.languages.trees import code_and_dialect, grammar_of, tree_of
from codewell.model.code import CALLABLE_KINDS, KINDS, TYPE_KINDS, VALUE_KINDS, Definition
from codewell.model.language import Language as Dialect

MAX_SIGNATURE = 200
MAX_NAME = 200
MAX_NESTING = 32

_SITES = frozenset({"call", "inherits", "reads", "import"})
_NAMED = KINDS | {"member", "ignore", "binds"}
_GENERICS = re.compile(r"<.*>|\[.*\]|\s+")
_SEPARATOR = re.compile(r"::|[.:\\]")
_QUALIFIED = re.compile(r"\w[^.:\\]*(?:::|[.:\\])")
_NOT_OWNERS = frozenset({"", "prototype", "exports", "module", "self", "this"})
_ANNOTATION_LINES = re.compile(rb"(?:\s*(?:@|#?\[).*\n)+")
_REST_OF_LINE = re.compile(rb"(?<=\n)|[ \t]*(?:\n|#|//)")

Captures = dict[str, list[Node]]
_Settings = list[dict[str, str | None]]  # of each pattern
_Span = list[Node]  # from the first node's start to the last one's end


@dataclass(slots=True)
class Parsed:
    read_tree: Callable[[], Tree]
    definitions: list[Definition]
    comments: list[tuple[int, int]]
    failed: bool
    name_offsets: dict[int, int]  # the byte where a name is defined -> its index in `definitions`
    sites: list[Captures]
    local_variables: set[tuple[str, int]]  # each with the index of the definition that holds it

    @property
    def tree(self) -> Tree:
        """Of the whole text. If the outline was read without its bodies, it is parsed now."""
        return self.read_tree()


@dataclass(slots=True)
class _Found:
    node: Node
    kind: str
    pattern: int
    name: Node | None = None  # None for an anonymous scope
    owner: Node | None = None
    last: Node | None = None  # where it ends, if that is after `node`

    @property
    def byte_range(self) -> tuple[int, int]:
        return self.node.start_byte, (self.last or self.node).end_byte


@dataclass(slots=True)
class _Patterns:
    query: Query
    settings: _Settings


def parse(source: bytes, language: str) -> Parsed | None:
    """`source` is UTF-8 with LF line ends. None if the language has no grammar."""
    if not LANGUAGES[language].grammar:
        return None
    code, dialect = code_and_dialect(source, language)
    if not dialect.bodies or not (bodies := dialect.bodies(code)):
        return _read(source, code, dialect)
    short = Abridged(code, bodies)
    parsed = _read(short.text, short.text, dialect)
    parsed.read_tree = cache(partial(tree_of, code, dialect))
    parsed.comments = [(short.in_whole(start), short.in_whole(end - 1) + 1) for start, end in parsed.comments]
    parsed.name_offsets = {short.in_whole(offset): index for offset, index in parsed.name_offsets.items()}
    return parsed


def _read(source: bytes, code: bytes, dialect: Dialect) -> Parsed:
    patterns, tree = _patterns(dialect.name), tree_of(code, dialect)
    matches = _Matches(patterns, tree)
    outline = _Outline(source, matches.comments, matches.prefixes, patterns.settings)
    for item in matches.in_source_order():
        outline.add(item)
    failed = not outline.definitions and bool(source.strip()) and _mostly_errors(tree.root_node)
    comments = [span[0].byte_range for span in matches.comments]
    return Parsed(
        lambda: tree,
        outline.definitions,
        comments,
        failed,
        outline.name_offsets,
        matches.sites,
        outline.local_variables,
    )


@cache
def _patterns(language: str) -> _Patterns:
    """Compiling them takes far longer than parsing a file."""
    folder = Path(__file__).parent / (LANGUAGES[language].folder or language)
    query = Query(grammar_of(language), _query_text(folder, language))
    return _Patterns(query, [query.pattern_settings(i) for i in range(query.pattern_count)])


def _query_text(folder: Path, name: str) -> str:
    text = (folder / f"{name}.scm").read_text(encoding="utf-8")
    return re.sub(r"(?m)^; include (\w+)$", lambda match: _query_text(folder, match[1]), text)


class _Matches:
    """A query's matches, sorted by what they are."""

    def __init__(self, patterns: _Patterns, tree: Tree) -> None:
        self._settings = patterns.settings
        self.comments: list[_Span] = []
        self.prefixes: list[_Span] = []
        self.sites: list[Captures] = []
        self._scopes: list[_Found] = []
        self._by_name: dict[int, _Found] = {}
        sites: list[tuple[int, Captures]] = []
        for match in QueryCursor(patterns.query).matches(tree.root_node):
            pattern, captures = match
            if not _SITES.isdisjoint(captures):
                sites.append(match)
            elif "comment" in captures:
                self.comments.append(captures["comment"])
            elif "prefix" in captures:
                self.prefixes.append(captures["prefix"])
            elif "local" in captures:
                self._scopes.append(_Found(captures["local"][0], "local", pattern))
            else:
                self._add_definition(pattern, captures)
        self.comments.sort(key=lambda span: span[0].start_byte)
        self.sites = [captures for _, captures in sorted(sites, key=itemgetter(0))]

    def _add_definition(self, pattern: int, captures: Captures) -> None:
        kind = next(key for key in captures if key in _NAMED)
        item = _Found(captures[kind][0], kind, pattern)
        if "declarator" in captures:
            item.name, is_function = _declared_name(captures["declarator"][0])
            if is_function and kind in VALUE_KINDS:
                item.kind = "prototype"
        else:
            item.name = captures.get("name", captures[kind])[0]
        if "owner" in captures:
            item.owner = captures["owner"][0]
        if "body" in captures:
            item.last = captures["body"][0]
        elif "until_next" in self._settings[pattern]:
            item.last = _last_before_next(item.node)
        rival = self._by_name.get(item.name.start_byte)
        if rival is None or pattern < rival.pattern:
            self._by_name[item.name.start_byte] = item

    def in_source_order(self) -> list[_Found]:
        found = [item for item in self._by_name.values() if item.kind != "ignore"] + self._scopes
        return sorted(found, key=lambda item: (item.node.start_byte, -item.byte_range[1]))


def _last_before_next(node: Node) -> Node:
    last, following = node, node.next_named_sibling
    while following is not None and following.type != node.type:
        last, following = last if following.is_extra else following, following.next_named_sibling
    return last


def _declared_name(node: Node) -> tuple[Node, bool]:
    """The name inside `*(*name)(int)`, and whether it names a function."""
    is_function = False
    while node.type.endswith("declarator") and node.named_child_count:
        if node.type != "parenthesized_declarator":
            is_function = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[0]
    return node, is_function


def reads_as(source: bytes, language: str) -> bool:
    """Whether it could be in that language. Anything could, where there is no grammar."""
    parsed = parse(source, language)
    if parsed is None or not parsed.tree.root_node.has_error:
        return True
    return bool(parsed.definitions) and not _mostly_errors(parsed.tree.root_node)


def _mostly_errors(root: Node) -> bool:
    if not root.has_error:
        return False
    broken = [root] if root.is_error else [child for child in root.children if child.is_error]
    return 2 * sum(node.end_byte - node.start_byte for node in broken) > root.end_byte


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row


class _Outline:
    """Nests definitions, given in source order, and gives each its full name and its lines."""

    def __init__(self, source: bytes, comments: list[_Span], prefixes: list[_Span], settings: _Settings):
        self.definitions: list[Definition] = []
        self.name_offsets: dict[int, int] = {}
        self.local_variables: set[tuple[str, int]] = set()
        self._source = source
        self._settings = settings
        self._comment_ends = {span[0].start_byte: span[-1].end_byte for span in comments}
        self._comments = self._blocks_by_last_line(comments)
        self._prefixes = self._blocks_by_last_line(prefixes)
        self._open: list[tuple[int, int, bool]] = []  # end byte, definition, holds only local variables
        self._values: set[str] = set()
        self._last_child: dict[int, int] = {}
        self._last_range = 0, 0

    def add(self, item: _Found) -> None:
        start, end = item.byte_range
        # Names declared together (`int a, b`) share a node, and neither holds the other.
        if item.name and self._last_range == (start, end):
            self._open.pop()
        self._last_range = 0, 0
        while self._open and self._open[-1][0] < max(start + 1, end):
            self._open.pop()
        _, parent, is_local = self._open[-1] if self._open else (0, -1, False)
        if item.name is None:
            self._open.append((end, parent, True))
            return
        if item.kind == "binds" or (is_local and (item.kind in VALUE_KINDS or item.kind == "prototype")):
            self.local_variables.add((self._text(item.name), parent))
            return
        if len(self._open) > MAX_NESTING:
            return
        definition = self._define(item, item.name, parent)
        if definition is None:
            return
        index = self._last_child.get(parent, -1)
        if index >= 0 and "clause" in self._settings[item.pattern] and self._continues(index, definition):
            self.definitions[index] = replace(self.definitions[index], end_line=definition.end_line)
        else:
            index = self._last_child[parent] = len(self.definitions)
            self.definitions.append(definition)
        self.name_offsets[item.name.start_byte] = index
        self._open.append((end, index, definition.kind in CALLABLE_KINDS))
        self._last_range = start, end

    def _continues(self, index: int, clause: Definition) -> bool:
        last = self.definitions[index]
        is_namesake = (last.qualified, last.kind) == (clause.qualified, clause.kind)
        return is_namesake and clause.doc_line - last.end_line <= 3

    def _define(self, item: _Found, name_node: Node, parent: int) -> Definition | None:
        kind, name, settings = item.kind, self._text(name_node), self._settings[item.pattern]
        owner = self._text(item.owner) if item.owner else ""
        if quotes := settings.get("quotes"):
            name, owner = (text.translate(dict.fromkeys(map(ord, quotes))) for text in (name, owner))
        owners = self._parts(owner) if owner else []
        if word := settings.get("owner"):
            owners.insert(0, word)
        if kind == "test":
            name = " ".join(name.removeprefix("@test").split()).strip("\"'`")
        elif not name.isidentifier() and (kind == "impl" or _QUALIFIED.match(name)):
            *written, name = self._parts(name) or [name]
            owners += [] if "unqualified" in settings else written
        name = name.removeprefix(":")[:MAX_NAME]
        holder = self._holder(parent, of_member=kind == "member")
        if not name or name == "_" or (kind == "member" and holder is None):
            return None
        if kind == "test":
            holder = None
        qualified = ".".join([holder.qualified, *owners, name] if holder else [*owners, name])
        in_type = holder is not None and holder.kind in TYPE_KINDS
        if kind == "function" and in_type:
            kind = "method"
        elif kind == "variable" and name.isupper():
            kind = "constant"
        elif kind == "member" or (kind == "variable" and in_type):
            kind = "field"
        if kind in VALUE_KINDS:
            if qualified in self._values:
                return None
            self._values.add(qualified)
        first, doc = self._first_lines(item.node.start_point[0] + 1)
        signature = self._signature(item.node, name_node, "from_line_start" in settings)
        return Definition(
            name, qualified, kind, first, _last_line(item.last or item.node), doc, signature, parent
        )

    def _holder(self, index: int, of_member: bool) -> Definition | None:
        """The definition whose name qualifies those inside `index`. A test's title never does."""
        while index >= 0:
            definition = self.definitions[index]
            if definition.kind in TYPE_KINDS if of_member else definition.kind != "test":
                return definition
            index = definition.parent
        return None

    def _first_lines(self, line: int) -> tuple[int, int]:
        """Where the decorators above `line` start, and where the comments among and above them do."""
        first = line
        while above := self._prefixes.get(line - 1) or self._comments.get(line - 1):
            if line - 1 in self._prefixes:
                first = above
            line = above
        return first, line

    def _blocks_by_last_line(self, spans: list[_Span]) -> dict[int, int]:
        """Last line -> first line, of the spans that share no line with code."""
        blocks = {}
        for span in spans:
            start, (row, column) = span[0].start_byte, span[0].start_point
            indented = column < 200 and not self._source[start - column : start].strip()
            if indented and _REST_OF_LINE.match(self._source, span[-1].end_byte):
                blocks[_last_line(span[-1])] = row + 1
        return blocks

    def _signature(self, node: Node, name: Node, from_line_start: bool) -> str:
        source, (start, end) = self._source, node.byte_range
        if from_line_start:
            start -= min(node.start_point[1], MAX_SIGNATURE // 4)
        start = self._comment_ends.get(start, start)  # a description that the grammar puts inside
        if annotations := _ANNOTATION_LINES.match(source, start, name.start_byte):
            start = annotations.end()
        body = node.child_by_field_name("body")
        end = min(body.start_byte if body else end, start + 4 * MAX_SIGNATURE)
        # Stop at the first line end after the name that is outside the parameter list.
        cut = source.find(b"\n", name.end_byte, end)
        while cut >= 0 and source.count(b"(", start, cut) > source.count(b")", start, cut):
            if source.endswith(b"{", start, cut):
                break
            cut = source.find(b"\n", cut + 1, end)
        text = " ".join(source[start : end if cut < 0 else cut].decode(errors="ignore").split())
        return text.replace("( ", "(").replace(", )", ")").rstrip("{:;, ")[:MAX_SIGNATURE]

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    @staticmethod
    def _parts(name: str) -> list[str]:
        head, operator, rest = name[: 4 * MAX_NAME].partition("::operator")
        parts = [part.lstrip("*&(") for part in _SEPARATOR.split(_GENERICS.sub("", head))]
        return [part for part in parts if part not in _NOT_OWNERS] + (["operator" + rest] if operator else [])
