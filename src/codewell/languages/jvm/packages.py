"""What a repository declares at the top of its packages, and which of two twins a file means."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol, closeness
from codewell.graph.resolve.values import Entity, Slot
from codewell.languages.jvm.declarations import parameter_names
from codewell.languages.jvm.marks import ACTUAL, EXPECT, FILE_CLASS

_USUAL_ROOTS = frozenset(
    {"java", "javax", "jakarta", "kotlin", "kotlinx", "android", "com", "org", "net", "io"}
)
_MAX_SAMPLES = 4
_PLATFORM = re.compile(r"(?:^|/)src/(\w+?)(?:Unit|Instrumented)?(?:Main|Test)/")


class Packages:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._defining: dict[str, list[str]] = {}
        self._declared: dict[tuple[str, str], list[Slot]] = {}

    def declarations(self, package: str, name: str) -> list[Slot]:
        if (package, name) not in self._declared:
            self._declared[package, name] = [
                Slot(file, binding)
                for file in self._files.load(self._may_declare(package, name))
                if file.facts.package == package
                for binding in file.scopes[0].names.get(name, ())
                if not binding.is_alias
            ]
        return self._declared[package, name]

    def _may_declare(self, package: str, name: str) -> Iterator[str]:
        """Java keeps a class in a file of its name or in its package's folder. Kotlin keeps it anywhere."""
        folder = "/" + package.replace(".", "/")
        for path in self._files_defining(name):
            above, _, file_name = f"/{path}".rpartition("/")
            is_placed = file_name == f"{name}.java" or above.endswith(folder.rstrip("/"))
            if is_placed or self._files.languages[path] == "kotlin" or not self.has_folder(package):
                yield path

    def _files_defining(self, name: str) -> list[str]:
        if name not in self._defining:
            paths = self._files.reader.files_defining(name)
            self._defining[name] = sorted(p for p in paths if self._files.languages[p] in ("java", "kotlin"))
        return self._defining[name]

    def expected(self, actual: Slot) -> list[Slot]:
        """The `expect` declarations that this may be the `actual` of."""
        if not actual.binding.modifiers & ACTUAL or actual.binding.definition < 0:
            return []
        symbol = outermost = Symbol(actual.file, actual.binding.definition)
        while outermost.definition.parent >= 0:
            outermost = outermost.parent
        twins = self.declarations(actual.file.facts.package, outermost.definition.name)
        namesakes = [
            Slot(file, file.declarations[each.number][1], actual.bound)
            for file in dict.fromkeys(twin.file for twin in twins if twin.binding.modifiers & EXPECT)
            for each in file.qualified.get(symbol.definition.qualified, ())
            if each.number in file.declarations
        ]
        return [slot for slot in namesakes if parameter_names(slot) == parameter_names(actual)]

    def members_named(self, name: str) -> list[ir.Binding]:
        """In any class of the repository."""
        return [
            binding
            for file in self._files.load(self._files_defining(name))
            for scope in file.scopes
            if scope.kind in (ir.Kind.CLASS, ir.Kind.INTERFACE)
            for binding in scope.names.get(name, ())
        ]

    def file_classes(self, package: str, name: str) -> list[Entity]:
        """The Kotlin files whose top-level declarations Java finds in a class of this name."""
        stem = name.removesuffix("Kt")
        paths = [path for path in self._kotlin_stems.get(stem, ()) if stem != name]
        unnamed = [file for file in self._files.load(paths) if not _given_class_name(file)]
        named = (
            self._renamed_files.intersection(self._files.reader.files_mentioning(name))
            if self._renamed_files
            else ()
        )
        renamed = [file for file in self._files.load(sorted(named)) if _given_class_name(file) == name]
        return [Entity(file, 0) for file in unnamed + renamed if file.facts.package == package]

    @cached_property
    def _kotlin_stems(self) -> dict[str, list[str]]:
        stems: dict[str, list[str]] = {}
        for path, language in sorted(self._files.languages.items()):
            if language == "kotlin":
                stem = re.sub(r"\W", "_", path.rpartition("/")[2].rpartition(".")[0])
                stems.setdefault(stem[:1].upper() + stem[1:], []).append(path)
        return stems

    @cached_property
    def _renamed_files(self) -> set[str]:
        paths = self._files.reader.files_mentioning("JvmName") if self._kotlin_stems else ()
        return {path for path in paths if self._files.languages[path] == "kotlin"}

    @cached_property
    def _folder_endings(self) -> dict[str, list[str]]:
        """Every dotted name that folders of source may stand for, with a file of each."""
        sources = (path for path, language in self._files.languages.items() if language in ("java", "kotlin"))
        endings: dict[str, list[str]] = {}
        for folder, path in {path.rpartition("/")[0]: path for path in sorted(sources)}.items():
            parts = folder.split("/")
            for start in range(len(parts)):
                endings.setdefault(".".join(parts[start:]), []).append(path)
        return endings

    @cached_property
    def _folder_words(self) -> set[str]:
        return {ending.partition(".")[0] for ending in self._folder_endings}

    def has_folder(self, package: str) -> bool:
        samples = self._folder_endings.get(package, [])[:_MAX_SAMPLES]
        return any(file.facts.package == package for file in self._files.load(samples))

    def may_be_root(self, name: str, file: File) -> bool:
        """Whether an undeclared name in an expression may start a package's."""
        return (
            name in _USUAL_ROOTS or name == file.facts.package.partition(".")[0] or name in self._folder_words
        )


def _given_class_name(file: File) -> str:
    return next(
        (name.removeprefix(FILE_CLASS) for name in file.scopes[0].names if name.startswith(FILE_CLASS)), ""
    )


def nearest_twins(twins: Sequence[Slot], user: File) -> list[Slot]:
    """Of declarations with one name and signature, those that a file's module or platform would see."""
    expected = [slot for slot in twins if slot.binding.modifiers & EXPECT]
    if expected:
        actual = [
            slot
            for slot in twins
            if slot.binding.modifiers & ACTUAL and _shares_platform(user, slot.file, expected[0].file)
        ]
        twins = actual or expected
    if len({slot.file.repo for slot in twins} | {user.repo}) > 1:
        return [slot for slot in twins if slot.file.repo == user.repo] or list(twins)
    nearest = max(closeness(slot.file.path, user.path) for slot in twins)
    return [slot for slot in twins if closeness(slot.file.path, user.path) == nearest]


def _shares_platform(user: File, actual: File, expected: File) -> bool:
    platforms = [found[1] if (found := _PLATFORM.search(file.path)) else "" for file in (user, actual)]
    if user.language.name == "java":
        return platforms[1] in ("jvm", platforms[0])
    is_nearer = closeness(user.path, actual.path) > closeness(user.path, expected.path)
    return is_nearer or platforms[0] == platforms[1] != ""
