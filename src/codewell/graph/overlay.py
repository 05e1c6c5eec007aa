"""A snapshot as it would be with some files replaced: the other side of a diff."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import Reader
from codewell.graph.routes.sketch import SKETCHED
from codewell.model.code import Definition


class Replacement(NamedTuple):
    language: str
    text: str
    definitions: list[Definition]
    facts: bytes


class Overlay:
    def __init__(self, base: Reader, replaced: Mapping[str, Replacement | None]) -> None:
        """None removes a file."""
        self._base, self._replaced = base, replaced
        self._own = {path: file for path, file in replaced.items() if file}
        kept = {path: language for path, language in base.languages.items() if path not in replaced}
        self.languages = kept | {path: file.language for path, file in self._own.items()}

    def replaces(self, path: str) -> bool:
        return path in self._replaced

    def analyses(self, paths: Collection[str]) -> Mapping[str, tuple[list[Definition], bytes]]:
        own = {path: (file.definitions, file.facts) for path, file in self._own.items() if path in paths}
        return {**self._base.analyses(self._unchanged(paths)), **own}

    def texts(self, paths: Collection[str]) -> Mapping[str, str]:
        own = {path: file.text for path, file in self._own.items() if path in paths}
        return {**self._base.texts(self._unchanged(paths)), **own}

    def files_defining(self, name: str) -> list[str]:
        return self._unchanged(self._base.files_defining(name)) + self._holding(name)

    def files_mentioning(self, name: str) -> list[str]:
        return self._unchanged(self._base.files_mentioning(name)) + self._holding(name)

    def _unchanged(self, paths: Collection[str]) -> list[str]:
        return [path for path in paths if path not in self._replaced]

    def _holding(self, name: str) -> list[str]:
        if name == SKETCHED:
            return [path for path, file in self._own.items() if ir.decode(file.facts).routes]
        return [path for path, file in self._own.items() if name in file.text]
