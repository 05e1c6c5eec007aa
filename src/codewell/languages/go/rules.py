"""Go's modules, packages and method sets."""

from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol, closeness, join
from codewell.graph.resolve import generics
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import OPAQUE, Entity, Outside, Package, Slot, Value, either, parts_of
from codewell.languages.go.manifest import module_path, without_major_version


class _Declarations:
    """What the files of one package declare."""

    def __init__(self, files: list[File]) -> None:
        self.names: dict[str, list[Value]] = {}
        self.methods: dict[str, list[Entity]] = {}
        for file in files:
            for name, bindings in file.scopes[0].names.items():
                self.names.setdefault(name, []).extend(
                    Slot(file, found) for found in bindings if not found.is_alias
                )
            for number, scope in enumerate(file.scopes):
                subject = file.expressions[scope.result] if scope.kind == ir.Kind.EXTENSION else None
                owner = file.expressions[subject.type] if isinstance(subject, ir.Instance) else None
                if isinstance(owner, ir.Name):
                    self.methods.setdefault(owner.name, []).append(Entity(file, number))


class GoRules(Rules):
    imports_folders = prefers_shallow_bases = has_implicit_interfaces = True
    packages_span_repositories = False
    shapes = by_word(anything="any", map="Seq Seq2")
    methods = methods_of("", same="append Clone")

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        texts = self.files.reader.texts(self.files.by_file_name.get("go.mod", []))
        found = ((module_path(text), path) for path, text in sorted(texts.items()))
        return [(name, path.rpartition("/")[0]) for name, path in found if name]

    def module(self, file: File, site: ir.Import) -> Value:
        path = site.name
        owners = [(name, root) for name, root in self._modules if (path + "/").startswith(name + "/")]
        owners.sort(key=lambda owner: (-len(owner[0]), -closeness(owner[1], file.path)))
        folders = [join(root, path[len(name) + 1 :]) for name, root in owners] + ["vendor/" + path]
        if not self._modules and "." in path.partition("/")[0]:
            folders.append(path.split("/", 3)[-1])  # host/owner/name/folder, from before modules
        if found := next(filter(None, map(self._package_in, folders)), None):
            return found
        return self.resolver.provided("go", path) or (None if owners else Outside(path, package=path))

    def provided(self, folder: str, package: str) -> Value:
        names = (without_major_version(name) for name, root in self._modules if root == folder)
        return self._package_in(join(folder, package.removeprefix(next(names, package)).lstrip("/")))

    def _package_in(self, folder: str) -> Package | None:
        names = [source.facts.package for source in self._sources(folder)]
        importable = [name for name in names if name != "main" and not name.endswith("_test")]
        return Package("go", folder, max(importable, key=importable.count)) if importable else None

    def _sources(self, folder: str) -> list[File]:
        return self.files.load(
            path for path in self.files.folders.get(folder, ()) if self.files.languages[path] == "go"
        )

    def _declarations(self, folder: str, package: str) -> _Declarations:
        if (folder, package) not in self._packages:
            files = [file for file in self._sources(folder) if file.facts.package == package]
            self._packages[folder, package] = _Declarations(files)
        return self._packages[folder, package]

    @cached_property
    def _packages(self) -> dict[tuple[str, str], _Declarations]:
        return {}

    def package_member(self, package: Package, name: str, space: int) -> Value:
        return either(self._declarations(package.place, package.name).names.get(name, ()))

    def global_name(self, file: File, name: str, space: int) -> Value:
        if found := self.package_member(Package("go", file.folder, file.facts.package), name, space):
            return found
        # A package's name need not be the last part of its path.
        imports = (
            self.resolver.evaluate(file, index) for index, site in file.sites if type(site) is ir.Import
        )
        packages = (part for found in imports for part in parts_of(found) if isinstance(part, Package))
        return either(package for package in packages if package.name == name) or Outside(name)

    def extensions(self, entity: Entity) -> list[Entity]:
        file, number = entity.file, entity.scope.definition
        if entity.scope.kind != ir.Kind.CLASS or number < 0 or file.definitions[number].parent >= 0:
            return []
        package = self._declarations(file.folder, file.facts.package)
        methods = package.methods.get(file.definitions[number].name, [])
        arguments = tuple(value for _, value in entity.bound)
        if not arguments:
            return methods
        return [
            Entity(found.file, found.number, generics.applied(self.resolver, found, arguments))
            for found in methods
        ]

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        return OPAQUE

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        return base.parent.definition.kind == "interface"  # an embedded struct's method is only hidden

    def is_called_implicitly(self, name: str) -> bool:
        return name in ("init", "main", "TestMain")

    def likely_importers(self, file: File) -> set[str]:
        return set(self.files.reader.files_mentioning(file.folder.rpartition("/")[2] or file.facts.package))
