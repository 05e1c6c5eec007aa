"""What the names in a sketch mean in other files. The resolver knows; this puts the questions to it."""

import re

from codewell.graph import ir
from codewell.graph.files import File, Symbol, nearest
from codewell.graph.resolve.resolver import Resolver
from codewell.graph.resolve.values import Entity, Outside, Slot, parts_of
from codewell.graph.routes import paths
from codewell.model.code import TYPE_KINDS

_NAMESAKE_FILES = 20
_MAX_CONSTANTS = 20  # that one is made of
_PIECE = r"""(?:"[^"{]*"|"[^"$]*"|'[^']*'|`[^`$]*`|[A-Za-z_]\w*)"""
_CONSTANT = re.compile(
    rf"""[^=]*(?:=|(?<=\w):) *({_PIECE}(?: *[+.] *{_PIECE})*)(?: as const|\.freeze)? *(?:$|//|#)"""
)


class Lookup:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._files = resolver, resolver.files
        self._sites: dict[File, dict[int, int]] = {}

    def _site(self, file: File, at: int) -> int | None:
        if file not in self._sites:
            self._sites[file] = {site.at: index for index, site in file.sites}
        return self._sites[file].get(at)

    def meaning(self, file: File, at: int) -> Symbol | Outside | None:
        """Of the name that starts at this byte."""
        if (index := self._site(file, at)) is None:
            return None
        if targets := self._resolver.targets(file, index):
            return targets[0]
        found = self._resolver.ask(lambda: self._resolver.locate(file, index)) if file.is_deep else None
        return next((part for part in parts_of(found) if isinstance(part, Outside) and part.package), None)

    def default_import(self, file: File, name: str) -> File | None:
        """The module whose default export has this name here."""
        for renaming in file.renamings.get(ir.DEFAULT_EXPORT, ()):
            member = file.expressions[renaming.binding.value]
            if renaming.name == name and isinstance(member, ir.Member):
                source = file.expressions[member.of]
                return self.module(file, source.name) if isinstance(source, ir.Import) else None
        return None

    def module(self, file: File, name: str) -> File | None:
        rules = self._resolver.rules_of(file)
        found = parts_of(self._resolver.ask(lambda: rules.module(file, ir.Import(name, 0))))
        return next((part.file for part in found if isinstance(part, Entity)), None)

    def exported(self, file: File, name: str) -> Symbol | None:
        module = Entity(file, file.facts.exports)
        found = parts_of(self._resolver.ask(lambda: self._resolver.member(module, name)))
        slots = (part for part in found if isinstance(part, Slot) and part.binding.definition >= 0)
        return next((Symbol(slot.file, slot.binding.definition) for slot in slots), None)

    def defined(self, file: File, *names: str) -> Symbol | None:
        """The nearest definition whose qualified name, or else whose path, has these names at its end."""
        family = self._files.table.family(file.language)
        defining = [
            p for p in self._files.reader.files_defining(names[-1]) if self._files.languages[p] in family
        ]
        wanted = [name.lower().replace("_", "") for name in names]

        def fit(symbol: Symbol) -> tuple[bool, bool]:
            place = re.split("[./]", symbol.file.path.lower().replace("_", ""))
            qualified = symbol.definition.qualified.lower().replace("_", "").split(".")
            return qualified == wanted, set(wanted) <= {*place, *qualified}

        loaded = self._files.load(nearest(defining, file.path, _NAMESAKE_FILES))
        found = [symbol for other in loaded for symbol in other.named.get(names[-1], ())]
        return max((symbol for symbol in found if fit(symbol)[1]), key=fit, default=None)

    def ancestors(self, symbol: Symbol) -> list[Symbol | str]:
        """A class and its bases, the nearest first. A library's are given by name."""
        file = symbol.file
        numbers = [n for n, scope in enumerate(file.scopes) if scope.definition == symbol.number >= 0]
        if not numbers or symbol.definition.kind not in TYPE_KINDS:
            return [symbol]
        entity = Entity(file, numbers[0], is_instance=True)
        found: list[Symbol | str] = [symbol]
        for base in self._resolver.ask(lambda: self._resolver.ancestors(entity)) or ():
            if isinstance(base, Outside):
                found.append(base.name)
            elif isinstance(base, Entity) and base.scope.definition >= 0:
                ours = Symbol(base.file, base.scope.definition)
                found.append(ours if base.file.repo == file.repo else ours.definition.name)
        return list(dict.fromkeys(found))


def constant_text(symbol: Symbol, room: int = _MAX_CONSTANTS) -> str | None:
    """The string that a constant's declaration gives it: literals, and other constants of its file."""
    if not (match := _CONSTANT.match(symbol.definition.signature)) or not re.search("[\"'`]", match[1]):
        return None
    pieces = re.findall(_PIECE, match[1])
    texts = []
    for piece in pieces:
        if piece[0] in "\"'`":
            texts.append(piece[1:-1])
        else:
            others = symbol.file.named.get(piece, ()) if room > 1 else ()
            text = constant_text(others[0], room // 2) if others else None
            texts.append(paths.gap(piece) if text is None else text)
    return "".join(texts)
