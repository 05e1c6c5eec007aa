"""JavaScript's and TypeScript's modules, and the names that a file uses without importing them."""

import re
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol, closeness, folders_above, join
from codewell.graph.ir import DEFAULT_EXPORT, WHOLE_MODULE
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import OPAQUE, Entity, Outside, Package, Value, both, either
from codewell.languages.javascript.automatic import Automatic
from codewell.languages.javascript.specifiers import Specifiers
from codewell.languages.javascript.spelling import REGISTERED, TAG, camel_case, kebab_case

_NOT_SOURCE = re.compile(
    r"\.(?:s?css|sass|less|styl|pcss|json5?|ya?ml|toml|mdx?|html|txt|csv|graphql|gql|wasm|node|svg|png|jpe?g"
    r"|gif|webp|avif|ico|woff2?|ttf|mp[34])$|/\$types(?:\.js)?$|^#(?:app|build)\b"
)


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
    def _specifiers(self) -> Specifiers:
        return Specifiers(self.files)

    def module(self, file: File, site: ir.Import) -> Value:
        name = site.name.rpartition("!")[2].partition("?")[0]  # as in `loader!./task?worker`
        if path := self._specifiers.path_of(file.path, name):
            return self._module_at(path)
        if name in ("#imports", "#components") and self._automatic(file.path):
            return Package("javascript", file.path, name)
        if not self._specifiers.looks_local(file.path, name):
            return Outside(name, package=name)
        # An alias may also stand for a checkout beside this one.
        return OPAQUE if _NOT_SOURCE.search(name) else self.resolver.provided(file.language.name, name)

    def provided(self, folder: str, package: str) -> Value:
        path = self._specifiers.entry_of(folder, package)
        return self._module_at(path) if path else None

    def _module_at(self, path: str) -> Entity:
        return Entity(self.files[path], self.files[path].facts.exports)

    def module_member(self, module: Entity, name: str, space: int) -> Value:
        """An `import` of a CommonJS module, or of a component."""
        if WHOLE_MODULE not in module.scope.names or name == WHOLE_MODULE:
            return module if name == DEFAULT_EXPORT else None
        whole = self.resolver.member(module, WHOLE_MODULE)
        if name == DEFAULT_EXPORT:
            return both((whole, module))
        return self.resolver.member(self.resolver.force(whole), name, space)

    def is_exported(self, module: Entity, name: str) -> bool:
        return name != DEFAULT_EXPORT

    def likely_importers(self, file: File) -> set[str]:
        importers = super().likely_importers(file)
        if file.path.rpartition("/")[2].startswith("index."):
            importers |= self.importers_of_folder(file)
        for name in self._specifiers.names_of(file.path) if file.repo == self.files.repo else ():
            importers.update(self.files.reader.files_mentioning(name.rpartition("/")[2]))
            if name.startswith(("#", "~")) or name == "@":
                continue
            package = self._specifiers.projects_above(file.path)[:1]  # its own files may write `..`
            importers.update(p for one in package for p in self.files.languages if p.startswith(one.folder))
        return importers

    # Names that are not imported

    def global_name(self, file: File, name: str, space: int) -> Value:
        """A script that neither imports nor exports may use the functions of another."""
        if space == TAG:
            found = self._component(file.path, name) or self._registered(file, name)
        else:
            found = self._auto_imported(file.path, name, space)
        is_script = not file.scopes[file.facts.exports].names and not self._imports_anything(file)
        may_be_ours = is_script and not file.language.is_component and name not in self.shapes
        return found or (None if may_be_ours else Outside(name))

    def _imports_anything(self, file: File) -> bool:
        are_imports = (type(site) is ir.Import for _, site in file.sites)
        return bool(self.resolver.remembered((file, "imports"), any, are_imports))

    def package_member(self, package: Package, name: str, space: int) -> Value:
        """Nuxt's `#imports` and `#components`, for the file at `package.place`."""
        if package.name == "#components":
            return self._component(package.place, name) or Outside(name)
        return self._auto_imported(package.place, name, space) or Outside(name)

    def _automatic(self, path: str) -> list[Automatic]:
        return [one for folder in folders_above(path) for one in self._automatic_by_folder.get(folder, ())]

    @cached_property
    def _automatic_by_folder(self) -> dict[str, list[Automatic]]:
        """A Nuxt application also has what its `layers` have. Only projects that use Vue are read."""
        tools = {path for word in ("nuxt", "unplugin") for path in self.files.reader.files_mentioning(word)}
        tools.update(
            path for end in ("ts", "js") for path in self.files.by_file_name.get(f"nuxt.config.{end}", ())
        )
        found: dict[str, list[Automatic]] = {}
        for folder, project in sorted(self._specifiers.projects.items()):
            titles = ("package.json", "nuxt.config.ts", "nuxt.config.js")
            if any(join(folder, title) in tools for title in titles):
                found[folder] = [Automatic(self.files, project)]
                if layer := re.fullmatch(r"(?:(.*)/)?layers/[^/]+", folder):
                    found.setdefault(layer[1] or "", []).append(found[folder][0])
        return found

    def _component(self, user: str, name: str) -> Value:
        paths = next(filter(None, (one.components.get(name) for one in self._automatic(user))), ())
        return either(self.resolver.member(self._module_at(path), DEFAULT_EXPORT) for path in paths)

    def _auto_imported(self, user: str, name: str, space: int) -> Value:
        for automatic in self._automatic(user):
            question = tuple(automatic.modules_for(user)), name, space
            if found := self.resolver.remembered(question, self._exported_by, *question):
                return found
        return None

    def _exported_by(self, modules: tuple[str, ...], name: str, space: int) -> Value:
        """A default export goes by the name of its file."""
        mentioning, found = set(self.files.reader.files_mentioning(name)) if modules else set(), []
        for path in modules:
            stem = _stem(path)
            if path in mentioning or stem == "index":
                found.append(self.resolver.member(self._module_at(path), name, space))
            if camel_case(stem) == name and DEFAULT_EXPORT in self._module_at(path).scope.names:
                found.append(self.resolver.member(self._module_at(path), DEFAULT_EXPORT, space))
        return either(one for one in found if not isinstance(one, Outside))

    def _registered(self, file: File, name: str) -> Value:
        """What the nearest `app.component(name, …)` gave that name."""
        mentioning = self.files.reader.files_mentioning
        paths = {*mentioning(name), *mentioning(kebab_case(name))}.intersection(mentioning("component"))
        found: dict[int, list[Value]] = {}
        for path in sorted(paths):
            language = self.files.language_of(path)
            if language.family == file.language.family and not language.is_component:
                holder = self.resolver.force(self.resolver.member(self._module_at(path), REGISTERED))
                if isinstance(holder, Entity) and (component := self.resolver.member(holder, name)):
                    found.setdefault(closeness(path, file.path), []).append(component)
        return either(found[max(found)]) if found else None

    def other_names(self, symbol: Symbol) -> set[str]:
        """Those that a framework gives a default export, from the path of its file."""
        file, names = symbol.file, set[str]()
        renamings = file.renamings.get(symbol.definition.name, ())
        if symbol.number >= 0 and all(renaming.name != DEFAULT_EXPORT for renaming in renamings):
            return set()
        for automatic in self._automatic(file.path):
            tags = [name for name, paths in automatic.components.items() if file.path in paths]
            names.update(tags, map(kebab_case, tags))
            if file.path in automatic.modules_for(file.path):
                names.add(camel_case(_stem(file.path)))
        return names


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
