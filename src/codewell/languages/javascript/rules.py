"""JavaScript's and TypeScript's modules: relative paths, tsconfig `paths` and workspace packages."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from codewell.graph import ir
from codewell.graph.files import File, closeness, folders_above, join
from codewell.graph.ir import WHOLE_MODULE
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import Entity, Outside, Value, both

_LANGUAGES = ("javascript", "typescript", "tsx")
_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts")
_WRITTEN_EXTENSION = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out|es|esm|cjs)/(?:(?:esm|cjs|types|src)/)?")
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[}\]])')
_MAX_EXTENDS = 16

Json = dict[str, Any]


class EcmaRules(Rules):
    constructor, overloads = "constructor", True
    empty_bases = ("object", "Object")
    shapes = by_word(
        list="Array ReadonlyArray Set ReadonlySet Iterable IterableIterator AsyncIterable"
        " Generator AsyncGenerator",
        map="Map ReadonlyMap WeakMap Record",
        promise="Promise PromiseLike",
        transparent="Readonly Partial Required NonNullable Omit Pick NoInfer Exclude Extract",
        awaited="Awaited",
        returned="ReturnType",
    )
    methods = (
        methods_of("", same="freeze structuredClone", promised="resolve", values="from")
        | methods_of("function", same="bind", called="call apply")
        | methods_of("list", element="find findLast at pop shift", mapped="map")
        | methods_of("list", same="filter slice splice concat sort toSorted reverse values")
        | methods_of("map", element="get", values="values", keys="keys", pairs="entries")
        | methods_of("promise", mapped="then", same="catch finally")
    )

    @cached_property
    def _configs(self) -> dict[str, Json]:
        return {}

    def module(self, file: File, site: ir.Import) -> Value:
        name = site.name
        is_relative = name.startswith(".")
        if found := self._first_module(
            [join(file.folder, name)] if is_relative else self._mapped(file, name)
        ):
            return found
        return None if is_relative or name.startswith(("@/", "~", "#")) else Outside(name, package=name)

    def provided(self, folder: str, package: str) -> Value:
        """The source module that `name` or `name/sub/path` means, for the package in `folder`."""
        subpath = package.split("/")[2 if package.startswith("@") else 1 :]
        return self._first_module(self._entries(folder, "/".join([".", *subpath])))

    def _first_module(self, stems: Iterable[str]) -> Value:
        for stem in stems:
            if path := self._file_at(posixpath.normpath(stem)):
                target = self.files[path]
                return Entity(target, target.facts.exports)
        return None

    def _file_at(self, path: str, follows_manifest: bool = True) -> str | None:
        path = "" if path == "." else path
        stem = _WRITTEN_EXTENSION.sub("", path)  # `./a.js` may be written for `a.ts`
        options = [
            path,
            *(stem + end for end in _EXTENSIONS),
            *(join(path, "index" + end) for end in _EXTENSIONS),
        ]
        found = next((option for option in options if self.files.languages.get(option) in _LANGUAGES), None)
        if found is None and follows_manifest and join(path, "package.json") in self.files:
            entries = (self._file_at(posixpath.normpath(entry), False) for entry in self._entries(path, "."))
            return next(filter(None, entries), None)
        return found

    def _mapped(self, file: File, name: str) -> Iterator[str]:
        """The places that a bare specifier may mean, the likeliest first."""
        for folder in folders_above(file.path):
            for title in ("tsconfig.json", "jsconfig.json", "tsconfig.app.json"):
                base, paths, paths_base = self._compiler_options(join(folder, title), _MAX_EXTENDS)
                for target in _matches(paths, name):
                    yield join(paths_base if base is None else base, target)
                if base is not None:
                    yield join(base, name)
            if name.startswith("#"):
                imports = _table(self._json(join(folder, "package.json")), "imports")
                yield from (join(folder, target) for target in _matches(imports, name))
        parts = name.split("/")
        length = 2 if name.startswith("@") else 1
        folders = self._packages.get("/".join(parts[:length]), [])
        for folder in sorted(folders, key=lambda folder: -closeness(folder, file.path)):
            yield from self._entries(folder, "/".join([".", *parts[length:]]))

    def _compiler_options(self, path: str, depth: int) -> tuple[str | None, Json, str]:
        """`baseUrl`, `paths`, and the folder of the file that set `paths`."""
        config, folder = self._json(path), path.rpartition("/")[0]
        base, paths, paths_base = None, dict[str, Any](), folder
        for parent in list(_strings(config.get("extends")))[:4] if depth else ():
            inherited = posixpath.normpath(join(folder, parent.removesuffix(".json") + ".json"))
            if inherited in self.files and not paths:
                base, paths, paths_base = self._compiler_options(inherited, depth // 2)
        options = _table(config, "compilerOptions")
        if isinstance(options.get("baseUrl"), str):
            base = join(folder, options["baseUrl"])
        return (base, _table(options, "paths"), folder) if "paths" in options else (base, paths, paths_base)

    def _entries(self, folder: str, subpath: str) -> Iterator[str]:
        """A package's entry files. Those in a build folder are looked for in `src` too."""
        manifest = self._json(join(folder, "package.json"))
        targets = list(_matches(_table(manifest, "exports"), subpath))
        if subpath == "." and not targets:
            keys = ("exports", "source", "main", "module", "types")
            targets = list(_strings([manifest.get(key) for key in keys]))
        for target in [*targets, subpath]:
            yield join(folder, "src/" + _BUILD_FOLDER.sub("", target))
            yield join(folder, target)

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        manifests = self.files.by_file_name.get("package.json", [])
        for path, text in self.files.reader.texts(manifests).items():
            self._configs[path] = _parsed(text)
        packages: dict[str, list[str]] = {}
        for path in manifests:
            packages.setdefault(str(self._json(path).get("name")), []).append(path.rpartition("/")[0])
        return packages

    def _json(self, path: str) -> Json:
        if path in self.files and path not in self._configs:
            self._configs[path] = _parsed(self.files.reader.texts([path])[path])
        return self._configs.get(path, {})

    def module_member(self, module: Entity, name: str, space: int) -> Value:
        """An `import` of a CommonJS module."""
        if WHOLE_MODULE not in module.scope.names or name == WHOLE_MODULE:
            return module if name == "default" else None
        whole = self.resolver.member(module, WHOLE_MODULE)
        if name == "default":
            return both((whole, module))
        return self.resolver.member(self.resolver.force(whole), name, space)

    def is_exported(self, module: Entity, name: str) -> bool:
        return name != "default"

    def global_name(self, file: File, name: str, space: int) -> Value:
        """A script that neither imports nor exports may use the functions of another."""
        is_script = not file.scopes[file.facts.exports].names and not self._imports_anything(file)
        return None if is_script and name not in self.shapes else Outside(name)

    def _imports_anything(self, file: File) -> bool:
        are_imports = (type(site) is ir.Import for _, site in file.sites)
        return bool(self.resolver.remembered((file, "imports"), any, are_imports))

    def likely_importers(self, file: File) -> set[str]:
        importers = super().likely_importers(file)
        if file.path.rpartition("/")[2].startswith("index."):
            importers |= self.importers_of_folder(file)
        for name, folders in self._packages.items():
            entries = (
                posixpath.normpath(entry) for folder in folders for entry in self._entries(folder, ".")
            )
            if file.path.startswith(tuple(folders)) and file.path in map(self._file_at, entries):
                importers.update(self.files.reader.files_mentioning(name.rpartition("/")[2]))
                importers.update(path for path in self.files.languages if path.startswith(tuple(folders)))
        return importers


def _parsed(text: str) -> Json:
    """A configuration file that cannot be read maps no imports, which then show as `possible`."""
    try:
        config = json.loads(_TRAILING_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return {}
    return config if isinstance(config, dict) else {}


def _table(config: Json, key: str) -> Json:
    value = config.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """The strings in a target, which may be a list or a table of conditions."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _matches(patterns: Json, name: str) -> Iterator[str]:
    yield from _strings(patterns.get(name))
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and name.startswith(before) and name.endswith(after):
            matched = name[len(before) : len(name) - len(after)]
            yield from (target.replace("*", matched) for target in _strings(patterns[pattern]))
