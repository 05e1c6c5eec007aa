"""What differs between languages once their syntax is gone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.resolve.values import Bound, Entity, Outside, Package, Value

if TYPE_CHECKING:
    from codewell.graph.resolve.resolver import Resolver


class Rules:
    languages: ClassVar[frozenset[str]]
    constructor: ClassVar[str] = ""
    call_operator: ClassVar[str] = "()"
    function_methods: ClassVar[tuple[str, ...]] = ()

    reassigns: ClassVar[bool] = False  # a name means whichever assignments reach it
    overloads: ClassVar[bool] = False  # one name has several declarations, which a call chooses among
    sees_members: ClassVar[bool] = False  # a bare name may be a member of an enclosing class
    sees_outer_modules: ClassVar[bool] = True
    prefers_shallow_bases: ClassVar[bool] = False
    extends_foreign_types: ClassVar[bool] = False  # a member that is not found may still be ours
    iterates_pairs: ClassVar[bool] = True  # over a map

    # The library's generic types -> list, map, tuple, promise, option, or a key of `generics.MEANINGS`.
    shapes: ClassVar[Mapping[str, str]] = {}
    # (shape, method) -> a key of `calls.OUTCOMES`. The shape of a plain function is "".
    methods: ClassVar[Mapping[tuple[str, str], str]] = {}

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.files = resolver.files

    def module(self, file: File, site: ir.Import) -> Value:
        raise NotImplementedError

    def global_name(self, file: File, name: str, space: int) -> Value:
        """A name that the file neither declares nor imports."""
        return Outside(name)

    def package_member(self, package: Package, name: str, space: int) -> Value:
        return None

    def module_member(self, module: Entity, name: str, space: int) -> Value:
        """A member that the module does not declare."""
        return None

    def is_exported(self, module: Entity, name: str) -> bool:
        """Whether a wildcard import brings this name."""
        return True

    def extensions(self, entity: Entity) -> list[Entity]:
        """The blocks that add members to a type from outside it."""
        return []

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        """What calling a library's function gives, when no table says."""
        return Outside(callee.name) if constructs else None

    def call_result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        """What a call gives when its callee does not say."""
        return None

    def likely_importers(self, file: File) -> set[str]:
        """At least the files that import this one."""
        stem = file.path.rpartition("/")[2].partition(".")[0]
        return set(self.files.reader.files_mentioning(stem))

    def importers_of_folder(self, file: File) -> set[str]:
        """For a file that stands for its folder, which the files inside reach without naming it."""
        inside = {path for path in self.files.languages if path.startswith(file.folder)}
        return inside.union(
            self.files.reader.files_mentioning(file.folder.rpartition("/")[2]) if file.folder else ()
        )


def by_word(**groups: str) -> dict[str, str]:
    """`by_word(list="Vec Set")` is `{"Vec": "list", "Set": "list"}`."""
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


def methods_of(shape: str, **groups: str) -> dict[tuple[str, str], str]:
    return {(shape, word): outcome for word, outcome in by_word(**groups).items()}
