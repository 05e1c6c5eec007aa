"""Ruby's classes as a running program has them: whole, however many files open them, with their ancestors."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codewell.graph.files import File, folders_above, join
from codewell.graph.ir import Body, Kind
from codewell.graph.resolve.rules import Evaluator
from codewell.graph.resolve.values import Entity, Outside, Package, Slot, Value, either, parts_of
from codewell.languages.ruby.spaces import CONSTANT, INSTANCE, MIXINS, Mixin

_MANY_FILES = 30  # a module that more open is mostly a namespace
_TEST_FOLDER = re.compile(r"(?:^|/)(?:test|spec|features)/")
# Projects add their test helpers to these libraries' classes, and rely on how those inherit.
_LIBRARY_PARENTS = {
    "Minitest.Test": "Minitest.Assertions",
    "Minitest.Spec": "Minitest.Test",
    "Test.Unit.TestCase": "Test.Unit.Assertions",
    "ActiveSupport.TestCase": "Minitest.Test",
    "ActionController.TestCase": "ActiveSupport.TestCase",
    "ActionDispatch.IntegrationTest": "ActiveSupport.TestCase",
}


class Ancestor(NamedTuple):
    """One place where a method is looked for."""

    body: Entity
    name: str | None  # in full; None if the class has none
    space: int

    @property
    def identity(self) -> tuple[object, int]:
        return self.name or (self.body.file, self.body.number), self.space


class Ancestry(NamedTuple):
    ours: list[Ancestor]
    foreign: list[str]  # the full names of those from libraries


class Classes:
    """Those of one repository. Full names are joined by dots, and the top level is the empty one."""

    def __init__(self, resolver: Evaluator, of: Callable[[File], "Classes"]) -> None:
        """`of` gives those of a file's repository, which may be another."""
        self._of = of
        self._resolver, self._files = resolver, resolver.files
        self._paths: dict[tuple[bool, str], frozenset[str]] = {}
        self._holders: dict[File, list[int]] = {}

    # Names

    def full_name(self, file: File, number: int) -> str | None:
        return (
            self._resolver.remembered(("name", file, number), self._full_name, file, number) if number else ""
        )

    def _full_name(self, file: File, number: int) -> str | None:
        scope = file.scopes[number]
        if scope.kind == Kind.EXTENSION:
            return self.name_of(self._resolver.evaluate(file, scope.result))
        if scope.definition < 0 or scope.definition not in file.declarations:
            return None
        owner = self.full_name(file, file.declarations[scope.definition][0])
        return None if owner is None else dotted(owner, file.definitions[scope.definition].name)

    def name_of(self, value: Value) -> str | None:
        if isinstance(value, Entity) and not value.is_instance:
            return self.full_name(value.file, value.number)
        return value.qualified or None if isinstance(value, Outside) else None

    def declared(self, owner: str, name: str, space: int) -> Value:
        """Where any file gives `owner` that name. For a constant, the main place in each application."""
        last = owner.rpartition(".")[2]
        paths = self._defining(name) & self._mentioning(last) if last else self._defining(name)
        if space != CONSTANT:
            paths |= self._defining(last) & self._mentioning(name) if last else frozenset()
            files = self._files.load(sorted(paths))
            return either(slot for file in files for slot in self.in_file(file, owner, name, space))
        if name == last and len(paths) > _MANY_FILES:  # every file of `Shop` would be read for `Shop::Shop`
            paths = frozenset(path for path in paths if is_named_after(path, name))
        found: dict[str, Slot] = {}
        for path in sorted(paths, key=lambda path: _standing(path, name)):
            application = self.application_of(path)
            if application not in found and (slots := self.in_file(self._files[path], owner, name, space)):
                found[application] = slots[0]
        return either(found.values())

    def in_file(self, file: File, owner: str | None, name: str, space: int) -> list[Slot]:
        if file not in self._holders:
            kinds = (Kind.MODULE, Kind.CLASS, Kind.EXTENSION)
            self._holders[file] = [number for number, scope in enumerate(file.scopes) if scope.kind in kinds]
        slots = [
            Slot(file, binding)
            for number in self._holders[file]
            for binding in file.scopes[number].names.get(name, ())
            if binding.space & space and self.full_name(file, number) == owner
        ]
        # A class that is written out comes before a fallback such as `Test = OldTest unless defined?(Test)`.
        return sorted(slots, key=lambda slot: not isinstance(file.expressions[slot.binding.value], Body))

    def member(self, user: File, owner: str, name: str, space: int) -> list[Slot]:
        """As `user` sees it: in its own application, or else anywhere, other repositories included."""
        found = self._resolver.member(Package("ruby", owner, repo=user.repo), name, space)
        slots = [slot for slot in parts_of(found) if isinstance(slot, Slot)]
        application = self.application_of(user.path) if len(slots) > 1 else None
        return [slot for slot in slots if self.application_of(slot.file.path) == application] or slots

    def constant(self, user: File, owner: str, name: str) -> Value:
        """A file that opens the class itself means that, unless another is named after the class."""
        own, found = self.in_file(user, owner, name, CONSTANT), self.member(user, owner, name, CONSTANT)
        is_main_elsewhere = any(is_named_after(slot.file.path, name) for slot in found)
        return own[0] if own and not is_main_elsewhere else either(found)

    def application_of(self, path: str) -> str:
        """The folder of the nearest Gemfile. Two applications may each have a `User`."""
        return next((folder for folder in folders_above(path) if join(folder, "Gemfile") in self._files), "")

    def _defining(self, name: str) -> frozenset[str]:
        return self._with_word(name, is_defined=True)

    def _mentioning(self, name: str) -> frozenset[str]:
        return self._with_word(name, is_defined=False)

    def _with_word(self, name: str, is_defined: bool) -> frozenset[str]:
        word, reader = re.sub(r"^@|(?<=\w)[=?!]$", "", name), self._files.reader
        if (is_defined, word) not in self._paths:
            paths = reader.files_defining(word) if is_defined else reader.files_mentioning(word)
            self._paths[is_defined, word] = frozenset(p for p in paths if self._files.languages[p] == "ruby")
        return self._paths[is_defined, word]

    # Ancestors

    def openings(self, body: Entity) -> list[Entity]:
        """The bodies of a class in this repository that name an ancestor, and this one."""
        name, own = self.full_name(body.file, body.number), Entity(body.file, body.number)
        if not name:
            return [own]
        paths, application = self._defining(name.rpartition(".")[2]), self.application_of(body.file.path)
        if len(paths) > _MANY_FILES:
            paths &= self._mentioning("include") | self._mentioning("extend") | self._mentioning("prepend")
        files = self._files.load(sorted(path for path in paths if self.application_of(path) == application))
        others = [
            Entity(file, number)
            for file in dict.fromkeys([body.file, *files])
            for number, scope in enumerate(file.scopes)
            if MIXINS in scope.names and self.full_name(file, number) == name
        ]
        return list(dict.fromkeys([own, *others]))

    def ancestry(self, body: Entity, space: int) -> Ancestry:
        """Where the instance methods or the singleton methods of a class are looked for, in order."""
        body = Entity(body.file, body.number)
        home = self._of(body.file)
        found = home._resolver.remembered(("ancestry", body, space), home._ancestry, body, space)
        return found or Ancestry([self.place(body, space)], [])

    def place(self, body: Entity, space: int) -> Ancestor:
        return Ancestor(Entity(body.file, body.number), self.full_name(body.file, body.number), space)

    def _ancestry(self, body: Entity, space: int) -> Ancestry:
        own = Ancestry([self.place(body, space)], [])
        superclass = self._chains(body.file, self._mixins(body, Mixin.SUPERCLASS)[:1], space)
        prepended = self._chains(body.file, self._mixins(body, Mixin.PREPENDED))
        included = self._chains(body.file, self._mixins(body, Mixin.INCLUDED))
        superclass += self._library_parent(body.file, own.ours[0].name, space)
        if space == INSTANCE:
            return _joined(*prepended, own, *included, *superclass)
        modules = _joined(*prepended, Ancestry([self.place(body, INSTANCE)], []), *included).ours
        passed_on = [one for module in modules for one in self._passed_on(module)]
        return _joined(
            own, *self._chains(body.file, [*self._mixins(body, Mixin.EXTENDED), *passed_on]), *superclass
        )

    def _chains(self, user: File, classes: list[Value], space: int = INSTANCE) -> list[Ancestry]:
        chains = []
        for one in classes:
            if isinstance(one, Entity):
                chains.append(self.ancestry(one, space))
            else:
                name = self.name_of(one)
                chains += [Ancestry([], [name or "?"]), *self._library_parent(user, name, space)]
        return chains

    def _library_parent(self, user: File, name: str | None, space: int) -> list[Ancestry]:
        if name is None or name not in _LIBRARY_PARENTS:
            return []
        owner, _, last = _LIBRARY_PARENTS[name].rpartition(".")
        opened = self._resolver.force(self.constant(user, owner, last))
        return self._chains(user, [opened or Outside(last, qualified=_LIBRARY_PARENTS[name])], space)

    def _mixins(self, body: Entity, how: Mixin) -> list[Value]:
        """The last one written comes first."""
        return [
            self._resolver.evaluate(opening.file, binding.value)
            for opening in self._of(body.file).openings(body)
            for binding in reversed(opening.scope.names.get(MIXINS, ()))
            if binding.modifiers == how
        ]

    def _passed_on(self, module: Ancestor) -> Iterator[Value]:
        """The class methods that a module gives its includers: by a hook, or as a concern."""
        yield from self._mixins(module.body, Mixin.PASSED_ON)
        extended = map(self.name_of, self._mixins(module.body, Mixin.EXTENDED))
        if module.name and "ActiveSupport.Concern" in extended:
            found = self.constant(module.body.file, module.name, "ClassMethods")
            yield from [self._resolver.force(found)] if found else ()


def _joined(*parts: Ancestry) -> Ancestry:
    """A module that a later part has too stays there, as Ruby does not include it again."""
    last = {one.identity: one for part in reversed(parts) for one in reversed(part.ours)}
    return Ancestry(list(last.values())[::-1], [name for part in parts for name in part.foreign])


def dotted(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def is_named_after(path: str, constant: str) -> bool:
    return path.rpartition("/")[2].removesuffix(".rb").replace("_", "") == constant.lower()


def _standing(path: str, constant: str) -> tuple[bool, bool, int, str]:
    return bool(_TEST_FOLDER.search(path)), not is_named_after(path, constant), path.count("/"), path
