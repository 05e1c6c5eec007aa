"""The types and functions of `library.kt`."""

import re
from functools import cache
from pathlib import Path

import tree_sitter_kotlin
from tree_sitter import Language, Parser

from codewell.graph import ir
from codewell.graph.files import File, Files
from codewell.graph.resolve.values import Entity, Slot, Value

SOURCE = Path(__file__).with_suffix(".kt")

_PACKAGES = re.compile(r"(?:java\.(?:lang|util|io|math)|kotlin|kotlinx\.coroutines\.flow)(?:\.|$)")
_BOXES = ("Byte", "Short", "Long", "Float", "Double", "Boolean")
_FOR_JAVA = {"Object": "Any", "Integer": "BoxedInt", "Character": "BoxedChar"} | {
    name: f"Boxed{name}" for name in _BOXES
}


def is_outlined(package: str) -> bool:
    return _PACKAGES.match(package) is not None


def name_for_java(name: str) -> str:
    """The outline's name for what Java calls so."""
    return _FOR_JAVA.get(name, name)


class Library:
    def __init__(self, files: Files) -> None:
        kotlin = files.table["kotlin"]
        assert kotlin.extractor
        self.file = File(files.repo, "<library>", kotlin, [], _facts(kotlin.extractor))
        self._numbers = {
            name: body.scope
            for name, [binding, *_] in self.file.scopes[0].names.items()
            if binding.space == ir.TYPE and isinstance(body := self.file.expressions[binding.value], ir.Body)
        }
        self._names = {number: name for name, number in self._numbers.items()}
        self.words = {name for scope in self.file.scopes for name in scope.names}

    def declarations(self, name: str) -> list[Slot]:
        return [Slot(self.file, binding) for binding in self.file.scopes[0].names.get(name, ())]

    def instance(self, name: str, element: Value = None) -> Entity:
        return Entity(self.file, self._numbers[name], (("E", element),) if element else (), is_instance=True)

    def name_of(self, value: Value) -> str:
        """Nothing, unless it is one of the library's types."""
        if isinstance(value, Entity) and value.file is self.file:
            return self._names.get(value.number, "")
        return ""


@cache
def _facts(extractor: type) -> bytes:
    source = SOURCE.read_bytes()
    return ir.encode(
        extractor(source, Parser(Language(tree_sitter_kotlin.language())).parse(source), {}).run()
    )
