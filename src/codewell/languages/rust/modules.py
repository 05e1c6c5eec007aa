"""Rust's tree of modules, and the macros that are visible along it."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Files, folders_above, join, nearest
from codewell.graph.resolve.values import Entity, Slot
from codewell.languages.rust.crates import Crates

# Modifiers of a binding.
MACRO_USE = 1  # of a module or an `extern crate`
MACRO_EXPORT = 2

CRATE_ROOTS = ("lib.rs", "main.rs")
_TARGET_FOLDERS = frozenset({"tests", "examples", "benches", "bin"})  # each file in one may be a crate
_MAX_PARENTS_TRIED = 200


class Modules:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._parents: dict[File, Entity | None] = {}

    @cached_property
    def crates(self) -> Crates:
        return Crates(self._files)

    def at(self, path: str) -> Entity | None:
        return Entity(self._files[path], 0) if self._files.languages.get(path) == "rust" else None

    def declared(self, file: File, site: ir.Import) -> Entity | None:
        return self.at(self._path_declared(file, site))

    def _path_declared(self, file: File, site: ir.Import) -> str:
        """By `mod NAME`, or by `path PATH` for one with that attribute."""
        word, _, name = site.name.partition(" ")
        inline = _inline_path(file, site.scope)
        # A crate's root, a `mod.rs` and a file placed by its path have their children beside them.
        folders = [file.path.removesuffix(".rs"), file.folder]
        if (word == "path" and not inline) or self._stands_for_folder(file.path):
            folders.reverse()
        endings = [name] if word == "path" else [f"{name}.rs", f"{name}/mod.rs"]
        paths = (posixpath.normpath(posixpath.join(one, *inline, end)) for one in folders for end in endings)
        return next((path for path in paths if path in self._files and path != file.path), "")

    def _stands_for_folder(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        above, _, title = folder.rpartition("/")
        is_target = title == "bin" or (title in _TARGET_FOLDERS and join(above, "Cargo.toml") in self._files)
        return name in (*CRATE_ROOTS, "mod.rs", "build.rs") or is_target or path in self.crates.roots

    def parent(self, module: Entity) -> Entity | None:
        file = module.file
        if module.number:
            return around(file, module.scope.parent)
        if file not in self._parents:
            self._parents[file] = None if file.path in self.crates.roots else self._parent_of(file)
        return self._parents[file]

    def _parent_of(self, file: File) -> Entity | None:
        """The module that declares it. A macro may do that, so failing one, the module of its folder."""
        usual = list(self._above(file.path))
        if found := self._declarer(file, usual[:2]):
            return found
        if file.path.rpartition("/")[2] not in CRATE_ROOTS:
            stem = file.path.removesuffix("/mod.rs").removesuffix(".rs").rpartition("/")[2]
            others = nearest(self._files.reader.files_mentioning(stem), file.path, _MAX_PARENTS_TRIED)
            if found := self._declarer(file, others):
                return found
        is_root = self._stands_for_folder(file.path) and not file.path.endswith("/mod.rs")
        return self.at(usual[0]) if usual and not is_root else None

    def _above(self, path: str) -> Iterator[str]:
        for folder in folders_above(path.removesuffix("/mod.rs")):
            paths = (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", *CRATE_ROOTS)))
            yield from (one for one in paths if one in self._files and one != path)
            if join(folder, "Cargo.toml") in self._files:
                break

    def _declarer(self, child: File, paths: list[str]) -> Entity | None:
        for file in self._files.load(path for path in paths if self._files.languages[path] == "rust"):
            for site in (site for _, site in file.sites if isinstance(site, ir.Import)):
                if site.name.startswith(("mod ", "path ")) and self._path_declared(file, site) == child.path:
                    return around(file, site.scope)
        return None

    def lineage(self, module: Entity) -> list[Entity]:
        """From it up to the root of its crate."""
        found = [module]
        while (parent := self.parent(found[-1])) and parent not in found:
            found.append(parent)
        return found

    def macros(self, file: File, name: str) -> list[Slot]:
        """The nearest that an enclosing module defines, or takes from a child with `#[macro_use]`."""
        defined = [
            (Entity(other, number), Slot(other, binding))
            for other in self._defining(name)
            for number, scope in enumerate(other.scopes)
            for binding in scope.names.get(name, ())
            if binding.space == ir.MACRO and scope.kind == ir.Kind.MODULE
        ]
        inline = [
            Entity(file, n) for n, scope in enumerate(file.scopes) if n and scope.kind == ir.Kind.MODULE
        ]
        for module in (*self.lineage(Entity(file, 0)), *inline) if defined else ():
            if found := [slot for home, slot in defined if module in self._reach(home)]:
                return found
        return []

    def exported_macros(self, root: Entity, name: str) -> list[Slot]:
        return [
            Slot(file, binding)
            for file in self._defining(name)
            for scope in file.scopes
            for binding in scope.names.get(name, ())
            if binding.modifiers & MACRO_EXPORT and self.lineage(Entity(file, 0))[-1] == root
        ]

    def _reach(self, home: Entity) -> list[Entity]:
        """The modules that have its macros."""
        found = [home]
        for parent in self.lineage(home)[1:]:
            if not any(self._is_macro_use(parent.file, one, found[-1]) for one in bindings_of(parent)):
                break
            found.append(parent)
        return found

    def _is_macro_use(self, file: File, binding: ir.Binding, child: Entity) -> bool:
        if not binding.modifiers & MACRO_USE:
            return False
        value = file.expressions[binding.value]
        if isinstance(value, ir.Body):
            return Entity(file, value.scope) == child
        return isinstance(value, ir.Import) and self._path_declared(file, value) == child.file.path

    def _defining(self, name: str) -> list[File]:
        paths = self._files.reader.files_defining(name)
        return self._files.load(sorted(path for path in paths if self._files.languages[path] == "rust"))


def around(file: File, scope: int) -> Entity:
    while file.scopes[scope].kind != ir.Kind.MODULE:
        scope = file.scopes[scope].parent
    return Entity(file, scope)


def bindings_of(module: Entity) -> Iterator[ir.Binding]:
    return (binding for bindings in module.scope.names.values() for binding in bindings)


def _inline_path(file: File, scope: int) -> list[str]:
    definition = around(file, scope).scope.definition
    return file.definitions[definition].qualified.split(".") if definition >= 0 else []
