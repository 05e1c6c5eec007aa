"""Python's modules, and pytest's fixtures."""

import sys
from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol, closeness, folders_above, join
from codewell.graph.resolve import calls
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import OPAQUE, Entity, Outside, Package, Value

_SOURCE_ROOTS = ("src", "lib", "python")
_NOT_SHIPPED = ("test", "tests", "testing", "docs", "examples", "scripts", "benchmarks", "setup", "conftest")
_PLAIN_RESULTS = {"str", "bytes", "bytearray", "int", "float", "bool", "open", "repr", "len", "range"}


class PythonRules(Rules):
    constructor, call_operator = "__init__", "__call__"
    follows_assignments = binds_late = class_body_is_scope = True
    super_sees_all_bases = implicit_type_variables = True
    iterates_pairs = packages_span_repositories = imports_name_projects = False
    empty_bases = ("object", "Generic", "Protocol", "ABC")
    shapes = by_word(
        list="List Set set FrozenSet frozenset Sequence MutableSequence Collection Iterable Iterator"
        " Generator"
        " AsyncIterable AsyncIterator AsyncGenerator deque Deque ContextManager AbstractContextManager"
        " AsyncContextManager AbstractAsyncContextManager Queue",
        map="dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict",
        tuple="Tuple",
        option="ContextVar ref",
        callable="Callable",
        transparent="Optional ClassVar Final Awaitable Required NotRequired",
        union="Union",
        metaclass="type Type",
        anything="Any object",
    )
    methods = (
        methods_of("", same="copy deepcopy replace", values="list set sorted reversed iter", element="next")
        | methods_of("", numbered="enumerate", class_of="type")
        | methods_of("list", element="pop popleft get", same="copy")
        | methods_of(
            "map", element="get pop setdefault", values="values", keys="keys", pairs="items", same="copy"
        )
        | methods_of("option", element="get")
    )

    def module(self, file: File, site: ir.Import) -> Value:
        dotted = site.name.lstrip(".")
        path, levels = dotted.replace(".", "/"), len(site.name) - len(dotted)
        if levels:
            above = folders_above(file.path)
            return self._module_at(join(above[levels - 1], path)) if levels <= len(above) else None
        top = dotted.partition(".")[0]
        own = self._first_module(self._roots(file, top), dotted)
        if isinstance(own, Entity):
            return own
        # A bare folder gives way to a library's module, and may share its name with a library's folder.
        provided = self.resolver.provided("python", dotted)
        if found := provided if own is None or isinstance(provided, Entity) else own:
            return found
        looks_local = top not in sys.stdlib_module_names and path in self._loose_modules
        return None if looks_local else Outside(dotted.rpartition(".")[2], package=dotted)

    def provided(self, folder: str, package: str) -> Value:
        top = package.partition(".")[0]
        if top in sys.stdlib_module_names or top in _NOT_SHIPPED:
            return None
        return self._first_module([*(join(folder, name) for name in _SOURCE_ROOTS), folder], package)

    def _first_module(self, roots: list[str], dotted: str) -> Value:
        found = (self._module_at(join(root, dotted.replace(".", "/")), dotted) for root in roots)
        return next(filter(None, found), None)

    @cached_property
    def _loose_modules(self) -> set[str]:
        """The names of modules outside any package. An edit to `sys.path` may reach them from anywhere."""
        paths = (path.rpartition("/") for path, name in self.files.languages.items() if name == "python")
        return {
            name.removesuffix(".py")
            for folder, _, name in paths
            if join(folder, "__init__.py") not in self.files
        }

    def _roots(self, file: File, top: str) -> list[str]:
        """The folders from which `file` may import a top-level name, the likeliest first."""
        above = folders_above(file.path)
        near = [folder for folder in above if not folder or join(folder, "__init__.py") not in self.files]
        if top in sys.stdlib_module_names:
            return [
                root for root in near[:1] if root == file.folder and join(root, top + ".py") in self.files
            ]
        roots = near + [join(folder, name) for folder in above for name in _SOURCE_ROOTS]
        roots += sorted(self._package_roots.get(top, ()), key=lambda root: -closeness(root, file.path))
        # A bare folder is a namespace package only if no real module has its name.
        return sorted(roots, key=lambda root: not isinstance(self._path_of(join(root, top)), str))

    @cached_property
    def _package_roots(self) -> dict[str, list[str]]:
        roots: dict[str, list[str]] = {}
        for path in self.files.by_file_name.get("__init__.py", ()):
            root, _, name = path.rpartition("/")[0].rpartition("/")
            if join(root, "__init__.py") not in self.files:
                roots.setdefault(name, []).append(root)
        return roots

    def _path_of(self, stem: str) -> str | None:
        options = (join(stem, "__init__.py"), stem + ".py", join(stem, "__init__.pyi"), stem + ".pyi")
        return next((path for path in options if path in self.files), None)

    def _module_at(self, stem: str, dotted: str = "") -> Value:
        if path := self._path_of(stem):
            return Entity(self.files[path], 0)
        return Package("python", stem, dotted) if stem in self._source_folders else None

    @cached_property
    def _source_folders(self) -> set[str]:
        sources = {
            path.rpartition("/")[0] + "/"
            for path, language in self.files.languages.items()
            if language == "python"
        }
        return {folder for source in sources for folder in folders_above(source.lstrip("/"))}

    def package_member(self, package: Package, name: str, space: int) -> Value:
        dotted = package.name and f"{package.name}.{name}"
        own = self._module_at(join(package.place, name), dotted)
        return own or (self.resolver.provided("python", dotted) if dotted else None)

    def module_member(self, module: Entity, name: str, space: int) -> Value:
        is_package = module.file.path.rpartition("/")[2].startswith("__init__.")
        return self._module_at(join(module.file.folder, name)) if is_package else None

    def is_exported(self, module: Entity, name: str) -> bool:
        public = module.file.facts.public
        return not name.startswith("_") if public is None else name in public

    def global_name(self, file: File, name: str, space: int) -> Value:
        if space != ir.FIXTURE:
            return Outside(name)
        for folder in folders_above(file.path):
            path = join(folder, "conftest.py")
            is_other = path in self.files and path != file.path
            if is_other and (found := self.resolver.member(Entity(self.files[path], 0), name, space)):
                return found
        return None

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        if callee.name in self.shapes:
            return Outside(self.shapes[callee.name])
        return OPAQUE if callee.name[:1].isupper() or callee.name in _PLAIN_RESULTS else None

    def derived(self, file: File, value: Entity, step: ir.Step) -> Value:
        def call(name: str) -> Value:
            method = self.resolver.force(self.resolver.member(value, name))
            if isinstance(method, Outside):
                return None
            return calls.result(self.resolver, method, file, calls.NO_ARGUMENTS, ())

        if step == ir.Step.ENTER:
            return call("__enter__") or call("__aenter__")
        if step == ir.Step.ELEMENT:
            return calls.element(call("__iter__") or call("__aiter__")) or call("__next__")
        return call("__getitem__") if step == ir.Step.INDEX else None

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith("__") and name.endswith("__")

    def may_mean(self, site: ir.Name, symbol: Symbol) -> bool:
        return site.space != ir.FIXTURE or "conftest" in symbol.file.path

    def may_import(self, site: ir.Site, file: File) -> bool:
        """Only a module's own name can import it; its symbols come with an `Import` too."""
        return not isinstance(site, ir.Member) or site.name in file.path

    def likely_importers(self, file: File) -> set[str]:
        return self.importers_of_folder(file) if "__init__." in file.path else super().likely_importers(file)
