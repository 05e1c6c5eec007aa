"""Rust's crates, module tree and `impl` blocks."""

import posixpath
import re
import tomllib
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, folders_above, join
from codewell.graph.resolve import generics
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import Bound, Entity, Outside, Slot, Value, parts_of

_CRATE_ROOTS = ("lib.rs", "main.rs")
_TARGET_FOLDERS = frozenset({"tests", "examples", "benches", "bin"})  # each file in one is a crate
_PRIMITIVE = re.compile(r"[iuf](?:\d+|size)|str|char|bool")
_POINTERS = "Box Arc Rc Pin Cow Mutex RwLock RefCell MutexGuard Ref RefMut ManuallyDrop"
_POINTER_METHODS = frozenset(
    ["clone", "to_owned", "lock", "borrow", "borrow_mut", "as_ref", "as_mut", "unwrap", "expect"]
)


class RustRules(Rules):
    sees_outer_modules = False
    extends_foreign_types = overrides_by_block = True
    shapes = by_word(
        list="Vec VecDeque HashSet BTreeSet Iterator IntoIterator Iter",
        map="HashMap BTreeMap",
        option="Option Result",
        promise="Future",
        transparent=_POINTERS,
    )
    methods = (
        methods_of("", wrapped="Some Ok")
        | methods_of(
            "list", same="iter iter_mut into_iter drain filter rev cloned copied collect clone skip take"
        )
        | methods_of(
            "list", option="get get_mut first last pop pop_front pop_back next find", element="remove"
        )
        | methods_of("list", numbered="enumerate", mapped="map")
        | methods_of(
            "map", option="get get_mut remove", values="values values_mut", keys="keys", pairs="iter"
        )
        | methods_of(
            "option", element="unwrap expect unwrap_or unwrap_or_else unwrap_or_default", mapped="map"
        )
        | methods_of(
            "option", same="as_ref as_mut as_deref take clone cloned ok ok_or ok_or_else map_err context"
        )
    )

    def module(self, file: File, site: ir.Import) -> Value:
        word, _, name = site.name.partition(" ")
        if word == "path":
            return self._file(posixpath.normpath(join(file.folder, name)))
        if word == "mod":
            stem = "/".join(
                filter(None, [self._children_folder(file.path), *self._inline_path(file, site.scope), name])
            )
            return self._file(f"{stem}.rs") or self._file(f"{stem}/mod.rs")
        if word.startswith("::"):
            return self.global_name(file, word[2:], ir.TYPE)
        module: Entity | None = Entity(file, self._module_scope(file, site.scope))
        if word == "crate":
            for _ in range(len(file.scopes) + file.path.count("/")):
                if module is None or (parent := self._parent(module)) is None:
                    break
                module = parent
        for _ in range(word.count("super")):
            module = module and self._parent(module)
        return module

    def _file(self, path: str) -> Entity | None:
        return Entity(self.files[path], 0) if self.files.languages.get(path) == "rust" else None

    def _children_folder(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        return folder if name == "mod.rs" or self._is_crate_root(path) else path.removesuffix(".rs")

    def _is_crate_root(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        above, _, title = folder.rpartition("/")
        in_target_folder = title == "bin" or (
            title in _TARGET_FOLDERS and join(above, "Cargo.toml") in self.files
        )
        return name in (*_CRATE_ROOTS, "build.rs") or in_target_folder or path in self._crates.values()

    @staticmethod
    def _module_scope(file: File, scope: int) -> int:
        while file.scopes[scope].kind != ir.Kind.MODULE:
            scope = file.scopes[scope].parent
        return scope

    def _inline_path(self, file: File, scope: int) -> list[str]:
        definition = file.scopes[self._module_scope(file, scope)].definition
        return file.definitions[definition].qualified.split(".") if definition >= 0 else []

    def _parent(self, module: Entity) -> Entity | None:
        file = module.file
        if module.number:
            return Entity(file, self._module_scope(file, module.scope.parent))
        if self._is_crate_root(file.path):
            return None
        for folder in folders_above(file.path.removesuffix("/mod.rs")):
            for path in (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", *_CRATE_ROOTS))):
                if parent := self._file(path):
                    return parent
            if join(folder, "Cargo.toml") in self.files:
                break
        return None

    @cached_property
    def _crates(self) -> dict[str, str]:
        """The repository's libraries, by the name that code uses."""
        crates = {}
        manifests = self.files.reader.texts(self.files.by_file_name.get("Cargo.toml", []))
        for path, text in sorted(manifests.items()):
            try:
                manifest = tomllib.loads(text)
                library = {"path": "src/lib.rs", **manifest["package"], **manifest.get("lib", {})}
                root = posixpath.normpath(join(path.rpartition("/")[0], library["path"]))
                crates[library["name"].replace("-", "_")] = root
            except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
                continue  # a workspace's manifest, or a template: it names no crate
        return crates

    def global_name(self, file: File, name: str, space: int) -> Value:
        if space == ir.MACRO:
            return None  # `#[macro_use]` brings macros from anywhere
        is_crate = space & ir.TYPE and name.islower() and not _PRIMITIVE.fullmatch(name)
        return self._file(self._crates.get(name, "")) or Outside(name, package=name if is_crate else "")

    def extensions(self, entity: Entity) -> list[Entity]:
        if entity.scope.kind != ir.Kind.CLASS or entity.scope.definition < 0:
            return []
        blocks = self.resolver.remembered(("impls", entity.file, entity.number), self._impls, entity) or []
        extensions, targets = [], []
        for block in blocks:
            found: dict[str, Value] = {}
            subject = self.resolver.evaluate(block.file, block.scope.result)
            generics.unify(self.resolver, subject, entity, found)
            bound = tuple(found.items())
            extensions.append(Entity(block.file, block.number, bound))
            if "deref" in block.scope.names and "Target" in block.scope.names:
                alias = self.resolver.force(Slot(block.file, block.scope.names["Target"][0], bound))
                targets += parts_of(generics.instance(self.resolver, alias, (), block.file, ()))
        return extensions + [target for target in targets if isinstance(target, Entity)]

    def _impls(self, entity: Entity) -> list[Entity]:
        """Inherent ones first, as their methods hide those of traits."""
        name = entity.file.definitions[entity.scope.definition].name
        paths = sorted(
            path for path in self.files.reader.files_defining(name) if self.files.languages[path] == "rust"
        )
        blocks = [
            Entity(file, number)
            for file in self.files.load(paths)
            for number, scope in enumerate(file.scopes)
            if scope.kind == ir.Kind.EXTENSION and scope.definition >= 0
            if file.definitions[scope.definition].name == name and self._extends(file, scope, entity)
        ]
        return sorted(blocks, key=lambda block: bool(block.scope.bases))

    def _extends(self, file: File, scope: ir.Scope, entity: Entity) -> bool:
        written = file.expressions[scope.result]
        if not isinstance(written, ir.Instance):
            return False
        return Entity(entity.file, entity.number) in parts_of(self.resolver.evaluate(file, written.type))

    def call_result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        """A smart pointer is taken for what it holds, so its own methods give that again."""
        method = file.expressions[call.callee]
        if not isinstance(method, ir.Member):
            return None
        owner = self.resolver.evaluate(file, method.of, bound)
        if isinstance(owner, Outside) and self.shapes.get(owner.name) == "transparent" and call.arguments:
            return self.resolver.evaluate(file, call.arguments[0], bound)
        if isinstance(owner, Entity) and method.name == "default":
            return generics.instance(self.resolver, owner, (), file, bound)
        return owner if method.name in _POINTER_METHODS else None

    def likely_importers(self, file: File) -> set[str]:
        is_folder = file.path.endswith(("mod.rs", *_CRATE_ROOTS))
        return self.importers_of_folder(file) if is_folder else super().likely_importers(file)
