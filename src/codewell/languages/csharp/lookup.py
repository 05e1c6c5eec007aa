"""What a name may mean in C#: outward through scopes, types, namespaces and their `using` directives.

A name that nothing declares may start a namespace's. So it stands for a `Package` with what was written,
until a type turns up in that.
"""

from collections.abc import Iterator
from typing import NamedTuple

from codewell.graph import ir
from codewell.graph.files import File
from codewell.graph.ir import METHOD, TYPE, VALUE, Kind
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import Entity, Package, Slot, parts_of
from codewell.languages.csharp import marks
from codewell.languages.csharp.declarations import TYPES, body_of, main_slot, parts_of_type
from codewell.languages.csharp.members import Members, Tiers, Use
from codewell.languages.csharp.projects import Projects
from codewell.languages.namespaces import namespace_of, nearest_slots

ROOT = "global"  # the name of a `Package` whose place starts at the root


class _Level(NamedTuple):
    """A namespace around some code, with the directives written in it."""

    namespace: str
    aliases: dict[str, Slot | Package]
    imported: list[str]
    static: list[Entity]


def _outward(namespace: str) -> list[str]:
    """`A.B`, `A` and the root."""
    parts = namespace.split(".") if namespace else []
    return [".".join(parts[:length]) for length in range(len(parts), -1, -1)]


def _joined(namespace: str, name: str) -> str:
    return f"{namespace}.{name}".strip(".")


class Lookup:
    def __init__(self, resolver: Evaluator, projects: Projects, members: Members) -> None:
        self._resolver, self._projects, self._members = resolver, projects, members

    def name(self, use: Use, position: int) -> Tiers | Package:
        file, number = use.file, use.scope
        while True:
            scope = file.scopes[number]
            if scope.kind in TYPES:
                owner = parts_of_type(self._resolver, Entity(file, number, is_instance=True))[0]
                if tiers := self._members.of(owner, use):
                    return tiers
            elif bindings := scope.names.get(use.name):
                # A namespace's types are found with those of its other files.
                own = [each for each in bindings if scope.kind != Kind.MODULE or not each.space & TYPE]
                if slots := self._members.matching(
                    [Slot(file, each) for each in own if each.start <= position], use
                ):
                    return [slots[-1:]]
            if scope.kind == Kind.MODULE:
                found = self._resolver.remembered(
                    ("C# name", use._replace(scope=number)), self._in_namespaces, use
                )
                return found or Package("csharp", use.name)
            number = scope.parent

    def _in_namespaces(self, use: Use) -> Tiers | Package:
        for level in self._levels(use.file, use.scope):
            for name in use.type_names:
                if own := self._types_in([level.namespace], name, use):
                    return [own]
                if name in level.aliases and not use.arity:
                    alias = level.aliases[name]
                    return [[alias]] if isinstance(alias, Slot) else alias
                if imported := self._types_in(level.imported, name, use):
                    return [imported]
            members = [
                slot for owner in level.static for tier in self._members.of(owner, use) for slot in tier
            ]
            if members := [slot for slot in members if not slot.binding.modifiers & marks.EXTENSION]:
                return [members]
        return []

    def in_package(self, package: Package, use: Use) -> Tiers | Package:
        """For `A.B.Name`, where `A` may be within any namespace around it."""
        around = [level.namespace for level in self._levels(use.file, use.scope)]
        for namespace in [""] if package.name == ROOT else around:
            for name in use.type_names:
                if found := self._types_in([_joined(namespace, package.place)], name, use):
                    return [found]
        return Package("csharp", _joined(package.place, use.name), package.name)

    def extensions(self, use: Use) -> Iterator[list[Slot]]:
        """The extension members of that name that are in scope, the nearest first."""
        space = METHOD if use.is_called else VALUE
        for level in self._levels(use.file, use.scope):
            static = [
                Slot(part.file, binding)
                for owner in level.static
                for part in parts_of_type(self._resolver, owner)
                for binding in part.scope.names.get(use.name, ())
                if binding.modifiers & marks.EXTENSION and binding.space & space
            ]
            own = self._declared([level.namespace], use.name, space)
            for tier in (own, dict.fromkeys(self._declared(level.imported, use.name, space) + static)):
                if reached := [
                    s for s in tier if s.file is use.file or not s.binding.modifiers & marks.PRIVATE
                ]:
                    yield reached

    def _types_in(self, namespaces: list[str], name: str, use: Use) -> list[Slot]:
        slots = [
            slot
            for slot in self._declared(namespaces, name, TYPE | use.arity << marks.ARITY_SHIFT)
            if slot.file is use.file or not slot.binding.modifiers & marks.FILE_LOCAL
        ]
        types = list(dict.fromkeys(main_slot(self._resolver, slot) for slot in slots))
        return nearest_slots(self._referred_to(types, use.file), use.file)

    def _referred_to(self, slots: list[Slot], user: File) -> list[Slot]:
        """Of several, those in the projects that a file's own refers to, if any are."""
        if len(slots) < 2:
            return slots
        project = self._projects.of(user.path)
        seen = self._resolver.remembered(("C# references", project), self._projects.seen_from, project) or ()
        own = [slot for slot in slots if slot.file.repo == user.repo]
        return [slot for slot in own if self._projects.of(slot.file.path) in seen] or slots

    def _declared(self, namespaces: list[str], name: str, space: int) -> list[Slot]:
        found = (self._resolver.member(Package("csharp", namespace), name, space) for namespace in namespaces)
        return [part for value in found for part in parts_of(value) if isinstance(part, Slot)]

    # Using directives

    def _levels(self, file: File, number: int) -> list[_Level]:
        while file.scopes[number].kind != Kind.MODULE:
            number = file.scopes[number].parent
        return self._resolver.remembered(("C# levels", file, number), self._read_levels, file, number) or []

    def _read_levels(self, file: File, module: int) -> list[_Level]:
        scope = file.scopes[module]
        level = self._level(file, scope)
        if module == 0:
            project = self._projects.of(file.path)
            if shared := self._resolver.remembered(("C# usings", project), self._global_level, project):
                imported = list(dict.fromkeys(level.imported + shared.imported))
                static = list(dict.fromkeys(level.static + shared.static))
                level = _Level("", shared.aliases | level.aliases, imported, static)
        outer = self._levels(file, scope.parent) if scope.parent >= 0 else []
        passed = {level.namespace, *(each.namespace for each in outer)}
        between = [_Level(name, {}, [], []) for name in _outward(level.namespace) if name not in passed]
        return [level, *between, *outer]

    def _level(self, file: File, scope: ir.Scope) -> _Level:
        level = _Level(namespace_of(file, scope), {}, [], [])
        for index in scope.bases:
            if isinstance(directive := file.expressions[index], ir.Import):
                name = directive.name.removeprefix("global::")
                around = _outward(level.namespace) if name == directive.name else [""]
                level.imported.extend(_joined(namespace, name) for namespace in around)
            elif isinstance(owner := self._resolver.evaluate(file, index), Entity):
                level.static.append(owner)
        for name, [binding, *_] in scope.names.items():
            if binding.is_alias:
                meant = self._resolver.locate(file, binding.value)
                level.aliases[name] = meant if isinstance(meant, Slot | Package) else Slot(file, binding)
        return level

    def _global_level(self, project: str) -> _Level:
        shared = _Level("", {}, [], [])
        for file in self._projects.files_with_global_usings(project):
            level = self._level(file, file.scopes[file.facts.exports])
            shared.aliases.update(level.aliases)
            shared.imported.extend(level.imported)
            shared.static.extend(level.static)
        for using in self._projects.usings(project):
            namespace, _, name = using.name.rpartition(".")
            types = self._declared([namespace], name, TYPE)[:1] if using.alias or using.is_static else []
            if using.alias:
                shared.aliases[using.alias] = types[0] if types else Package("csharp", using.name, ROOT)
            elif using.is_static:
                shared.static.extend(filter(None, map(body_of, types)))
            else:
                shared.imported.append(using.name)
        return shared
