"""A snapshot's files as the graph sees them, loaded on demand."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Protocol, TypeVar

from codewell.graph import ir
from codewell.model.code import Definition
from codewell.model.language import Language, Languages

PACKAGE = Language("package")  # of the stand-in file for a folder that is imported whole

_Item = TypeVar("_Item")


class Reader(Protocol):
    """One snapshot. Its methods may block, so the graph runs outside the event loop."""

    @property
    def languages(self) -> Mapping[str, str]:
        """Every indexed path, with its language."""

    def analyses(self, paths: Collection[str]) -> Mapping[str, tuple[list[Definition], bytes]]:
        """The definitions and stored facts of each path."""

    def texts(self, paths: Collection[str]) -> Mapping[str, str]: ...

    def files_defining(self, name: str) -> Collection[str]:
        """At least the files that define this name."""

    def files_mentioning(self, name: str) -> Collection[str]:
        """At least the files that hold this word."""


class File:
    def __init__(
        self, repo: str, path: str, language: Language, definitions: list[Definition], facts: bytes
    ) -> None:
        self.repo = repo
        self.path = path
        self.language = language
        self.facts = ir.decode(facts)
        self.definitions = definitions if self.facts.definitions is None else self.facts.definitions
        self.expressions = self.facts.expressions
        self.scopes = self.facts.scopes
        self.is_deep = language.rules is not None  # else names are resolved only within the file

    def __repr__(self) -> str:
        return f"File({self.path!r})"

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(length + 1 for length in self.facts.line_lengths)]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def bytes_of(self, line: int) -> slice:
        return slice(self._line_starts[line - 1], self._line_starts[line] - 1)

    @cached_property
    def sites(self) -> list[tuple[int, ir.Site]]:
        return [
            (index, site)
            for index, site in enumerate(self.expressions)
            if isinstance(site, ir.Site) and site.role != ir.SILENT
        ]

    @cached_property
    def sites_named(self) -> dict[str, list[tuple[int, ir.Site]]]:
        return _grouped(self.sites, lambda entry: entry[1].name)

    def sites_between(self, first_line: int, last_line: int) -> list[tuple[int, ir.Site]]:
        starts = self._line_starts
        low, high = starts[min(first_line, len(starts)) - 1], starts[min(last_line, len(starts) - 1)]
        return [entry for entry in self.sites if low <= entry[1].at < high]

    @cached_property
    def calls(self) -> dict[int, ir.Call]:
        """By the index of what is called."""
        return {call.callee: call for call in self.expressions if isinstance(call, ir.Call)}

    @cached_property
    def declarations(self) -> dict[int, tuple[int, ir.Binding]]:
        """The scope and the binding that declare each definition."""
        return {
            binding.definition: (number, binding)
            for number, scope in reversed(list(enumerate(self.scopes)))
            for bindings in scope.names.values()
            for binding in bindings
        }

    @cached_property
    def renamings(self) -> dict[str, list["Renaming"]]:
        """By original name, the other names that it goes by here. A required module's is `WHOLE_MODULE`."""
        found: dict[str, list[Renaming]] = {}
        for number, scope in enumerate(self.scopes):
            for name, bindings in scope.names.items():
                for binding in bindings:
                    original = self._original_name(binding)
                    if original and (original != name or name in ir.MODULE_NAMES):
                        found.setdefault(original, []).append(Renaming(name, number, binding))
        return found

    def _original_name(self, binding: ir.Binding) -> str | None:
        if binding.definition >= 0:
            return self.definitions[binding.definition].name
        expression = self.expressions[binding.value] if self.expressions else None
        if isinstance(expression, ir.Derived) and expression.step == ir.Step.REQUIRE:
            return ir.WHOLE_MODULE
        if isinstance(expression, ir.Derived) and expression.step == ir.Step.CLASS:
            expression = self.expressions[expression.of]
        if isinstance(expression, ir.Body | ir.Receiver) and self.scopes[expression.scope].definition >= 0:
            return self.definitions[self.scopes[expression.scope].definition].name
        return expression.name if isinstance(expression, ir.Name | ir.Member) else None

    @cached_property
    def owners_of_lines(self) -> list[int]:
        """By line, the number of the innermost definition that holds it. It ends with the last."""
        holders = [-1] * (max((found.end_line for found in self.definitions), default=0) + 1)
        for index, found in enumerate(self.definitions):
            outer = self.definitions[found.parent] if found.parent >= 0 else None
            # A field set by a method, or listed on its class's first line, does not own that line.
            is_tucked = outer and (
                outer.kind in ("method", "function") or outer.start_line == found.start_line
            )
            if is_tucked and found.kind in ("field", "constant"):
                continue
            holders[found.start_line : found.end_line + 1] = [index] * (found.end_line - found.start_line + 1)
        return holders

    def symbol_at(self, line: int) -> "Symbol":
        """The innermost definition that holds a line, or else the file."""
        return Symbol(self, self.owners_of_lines[line] if 0 < line < len(self.owners_of_lines) else -1)

    @cached_property
    def named(self) -> dict[str, list["Symbol"]]:
        return _grouped(self.symbols(), lambda symbol: symbol.definition.name)

    @cached_property
    def qualified(self) -> dict[str, list["Symbol"]]:
        """Its symbols by qualified name."""
        return _grouped(self.symbols(), lambda symbol: symbol.definition.qualified)

    def symbols(self) -> list["Symbol"]:
        return [Symbol(self, index) for index in range(len(self.definitions))]


class Renaming(NamedTuple):
    name: str
    scope: int
    binding: ir.Binding


class Symbol(NamedTuple):
    file: File
    number: int  # in the file's definitions, or -1 for the file itself

    @property
    def definition(self) -> Definition:
        if self.number >= 0:
            return self.file.definitions[self.number]
        path, lengths = self.file.path, self.file.facts.line_lengths
        lines = max(1, len(lengths) - 1 if lengths[-1:] == [0] else len(lengths))
        kind = "package" if self.file.language is PACKAGE else "file"
        return Definition(path, path, kind, 1, lines, 1, "", -1)

    @property
    def parent(self) -> "Symbol":
        return Symbol(self.file, self.definition.parent)

    def holds(self, other: "Symbol") -> bool:
        """Whether `other` is this, or is written inside it."""
        while other.file is self.file and other.number > self.number:
            other = other.parent
        return other == self

    @property
    def order(self) -> tuple[str, str, int]:
        return self.file.repo, self.file.path, self.number


class Files:
    def __init__(self, repo: str, reader: Reader, table: Languages) -> None:
        self.repo = repo  # its name
        self.reader = reader
        self.table = table
        self.languages = reader.languages  # the name of each path's
        self.weight = 0  # expressions and definitions held, to which memory use is proportional
        self._loaded: dict[str, File] = {}

    def __contains__(self, path: str) -> bool:
        return path in self.languages

    def __getitem__(self, path: str) -> File:
        return self._loaded.get(path) or self.load([path])[0]

    def language_of(self, path: str) -> Language:
        return self.table[self.languages[path]]

    def load(self, paths: Iterable[str]) -> list[File]:
        """Fetches in one batch whichever are not yet in memory."""
        wanted = list(paths)
        if missing := {path for path in wanted if path not in self._loaded}:
            analyses = self.reader.analyses(missing)
            for path in missing:
                language = self.language_of(path)
                file = self._loaded[path] = File(self.repo, path, language, *analyses.get(path, ([], b"")))
                self.weight += len(file.expressions) + len(file.definitions)
        return [self._loaded[path] for path in wanted]

    def package(self, folder: str) -> File:
        return self._loaded.setdefault(folder + "/", File(self.repo, folder or ".", PACKAGE, [], b""))

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """Every folder that holds a file at any depth, with the paths directly in it."""
        folders: dict[str, list[str]] = {"": []}
        for path in sorted(self.languages):
            folder = above = path.rpartition("/")[0]
            while above not in folders:
                folders[above] = []
                above = above.rpartition("/")[0]
            folders[folder].append(path)
        return folders

    @cached_property
    def by_file_name(self) -> dict[str, list[str]]:
        return _grouped(sorted(self.languages), lambda path: path.rpartition("/")[2])


def _grouped(items: Iterable[_Item], key: Callable[[_Item], str]) -> dict[str, list[_Item]]:
    groups: dict[str, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def nearest(paths: Iterable[str], to: str, count: int) -> list[str]:
    return sorted(paths, key=lambda path: (-closeness(path, to), path))[:count]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder and name else folder or name


def folders_above(path: str) -> list[str]:
    """From the nearest to the root, which is the empty string."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, -1, -1)]


def closeness(first: str, second: str) -> int:
    """How many leading parts two paths share."""
    shared = 0
    for left, right in zip(first.split("/"), second.split("/"), strict=False):
        if left != right:
            break
        shared += 1
    return shared
