"""What a file can see through its includes, and which definitions a declaration leads to."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol, closeness
from codewell.graph.resolve.values import Slot
from codewell.languages.c import marks
from codewell.languages.c.conditionals import opposite
from codewell.languages.c.includes import headers_of, is_header
from codewell.model.code import Definition


class Place(NamedTuple):
    """Where a name is used."""

    file: File
    line: int = 0

    @property
    def flags(self) -> frozenset[str]:
        """The build flags that it is compiled under."""
        return frozenset(
            flag for first, last, flag in self.file.facts.conditions if first <= self.line <= last
        )


def definition_of(slot: Slot) -> Definition:
    return Symbol(slot.file, slot.binding.definition).definition


def place_of(slot: Slot) -> Place:
    number = slot.binding.definition
    return Place(slot.file, slot.file.definitions[number].end_line if number >= 0 else 0)


def namespace_of(file: File, scope: int) -> str:
    full_name = file.expressions[file.scopes[scope].result] if scope else None
    return full_name.name if isinstance(full_name, ir.Builtin) else ""


def has(slot: Slot, modifiers: int) -> bool:
    return bool(slot.binding.modifiers & modifiers)


def preferring(slots: list[Slot], test: Callable[[Slot], object]) -> list[Slot]:
    return (list(filter(test, slots)) if len(slots) > 1 else None) or slots


def built_with(slots: list[Slot], place: Place) -> list[Slot]:
    """Without those that are compiled only when that place is not."""
    excluded = set(map(opposite, place.flags)) if place.file.facts.conditions else None
    return [slot for slot in slots if excluded.isdisjoint(place_of(slot).flags)] if excluded else slots


class Linker:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._family = files.table.family(files.table["c"])
        self._headers: dict[File, list[tuple[int, str]]] = {}  # of each file that has been read, by line
        self._surely_seen: dict[tuple[File, frozenset[str]], set[str]] = {}
        self._declared: dict[tuple[str, str], list[Slot]] = {}  # in those files, by namespace and name
        self._directives: dict[str, list[tuple[File, int]]] = {}  # their `using namespace`, by namespace
        self._seen: dict[File, frozenset[File]] = {}
        self._searched: set[str] = set()

    def seen_by(self, file: File) -> frozenset[File]:
        """Itself, and all that it includes at any depth."""
        if file not in self._seen:
            seen, layer = set[File](), {file}
            while layer:
                seen |= layer
                paths = set[str]()
                for one in layer:
                    if one in self._seen:
                        seen |= self._seen[one]
                    else:
                        paths.update(path for _, path in self._read(one))
                layer = set(self._load(paths)) - seen
            self._seen[file] = frozenset(seen)
        return self._seen[file]

    def is_certain(self, slot: Slot, place: Place) -> bool:
        """Whether every build of that place has this declaration."""
        flags = place.flags
        if not place_of(slot).flags <= flags:
            return False
        if (place.file, flags) not in self._surely_seen:
            seen, pending = {place.file.path}, [place.file]
            while pending:
                file = pending.pop()
                paths = {path for line, path in self._read(file) if Place(file, line).flags <= flags} - seen
                seen |= paths
                pending += self._load(paths)
            self._surely_seen[place.file, flags] = seen
        return slot.file.path in self._surely_seen[place.file, flags]

    def visible(self, file: File, namespace: str, name: str) -> list[Slot]:
        seen = self.seen_by(file)
        return _in_order(slot for slot in self._declared.get((namespace, name), ()) if slot.file in seen)

    def directives(self, file: File, namespace: str) -> list[tuple[File, int]]:
        seen = self.seen_by(file)
        found = [entry for entry in self._directives.get(namespace, ()) if entry[0] in seen]
        return sorted(found, key=lambda entry: (entry[0].path, entry[1]))

    def anywhere(self, namespace: str, name: str) -> list[Slot]:
        """The definitions and prototypes of a name in the whole repository."""
        if name not in self._searched:
            for file in self._load(self._files.reader.files_defining(name)):
                self._read(file)
            self._searched.add(name)
        return _in_order(
            slot for slot in self._declared.get((namespace, name), ()) if slot.binding.definition >= 0
        )

    def linked(self, declaration: Slot, definitions: list[Slot], user: File) -> list[Slot]:
        """Those of a declaration's namesakes that a file's program may hold."""
        found = built_with(definitions, place_of(declaration))
        seen = self.seen_by(user)
        if near := [slot for slot in found if slot.file in seen]:
            return near
        found = [slot for slot in found if not has(slot, marks.INTERNAL)]
        if _is_program(user):
            found = [slot for slot in found if not _is_program(slot.file)]
        if is_header(declaration.file.path):
            found = preferring(found, lambda slot: declaration.file in self.seen_by(slot.file))
        return nearest(found, user)

    def _load(self, paths: Iterable[str]) -> list[File]:
        return self._files.load(path for path in paths if self._files.languages[path] in self._family)

    def _read(self, file: File) -> list[tuple[int, str]]:
        if file not in self._headers:
            self._headers[file] = headers_of(self._files, file)
            for number, scope in enumerate(file.scopes):
                if scope.kind == ir.Kind.MODULE:
                    namespace = namespace_of(file, number)
                    self._directives.setdefault(namespace, []).extend((file, base) for base in scope.bases)
                    for name, bindings in scope.names.items():
                        slots = self._declared.setdefault((namespace, name), [])
                        slots += (Slot(file, binding) for binding in bindings)
        return self._headers[file]


def nearest(slots: list[Slot], user: File) -> list[Slot]:
    """A folder is taken for a program or a platform. Tests may well use the real thing and not a mock."""
    if len(slots) < 2 or any(part.startswith("test") for part in user.path.lower().split("/")[:-1]):
        return slots
    most = max(closeness(slot.file.path, user.path) for slot in slots)
    return [slot for slot in slots if closeness(slot.file.path, user.path) == most]


def _is_program(file: File) -> bool:
    return not is_header(file.path) and any(
        not binding.modifiers & (marks.DECLARED_ONLY | marks.IS_MACRO)
        for binding in file.scopes[0].names.get("main", ())
    )


def _in_order(slots: Iterable[Slot]) -> list[Slot]:
    """So that no answer depends on which files were read first."""
    return sorted(slots, key=lambda slot: slot.file.path)
