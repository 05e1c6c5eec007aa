"""Java's packages."""

from functools import cached_property

from codewell.graph import ir
from codewell.graph.files import File, Symbol, closeness
from codewell.graph.resolve.rules import Rules, by_word, methods_of
from codewell.graph.resolve.values import Outside, Package, Slot, Value


class JavaRules(Rules):
    constructor, class_type = "<init>", "Class"
    overloads = overloads_are_distinct = sees_members = package_hides_wildcards = True
    empty_bases = ("object", "Object")
    shapes = by_word(
        list="List ArrayList LinkedList Collection Set HashSet TreeSet LinkedHashSet Iterable Iterator Stream"
        " Queue Deque ArrayDeque",
        map="Map HashMap TreeMap LinkedHashMap ConcurrentMap ConcurrentHashMap Entry",
        option="Optional Supplier Future CompletableFuture ThreadLocal AtomicReference",
        string="String",
        anything="Object",
    )
    methods = (
        methods_of("", same="requireNonNull")
        | methods_of("list", element="get getFirst getLast next peek poll pop remove", mapped="map")
        | methods_of(
            "list", same="stream iterator filter sorted distinct toList subList", option="findFirst findAny"
        )
        | methods_of(
            "map", element="get getOrDefault remove computeIfAbsent getValue", values="values", keys="keySet"
        )
        | methods_of("option", element="get join orElse orElseGet orElseThrow", mapped="map", same="filter")
    )

    def module(self, file: File, site: ir.Import) -> Value:
        return Package("java", "", file.path)  # the root, as seen from this file

    def package_member(self, package: Package, name: str, space: int) -> Value:
        if found := self._class(package.place, name, package.name):
            return found
        if name[:1].isupper():
            return Outside(name, package=package.place, qualified=name)
        return Package("java", f"{package.place}.{name}".lstrip("."), package.name)

    def global_name(self, file: File, name: str, space: int) -> Value:
        if not space & ir.TYPE:
            return Outside(name)
        if found := self._class(file.facts.package, name, file.path):
            return found
        return (
            Package("java", name, file.path)
            if name.islower() and name in self._folder_names
            else Outside(name)
        )

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        return _arity(member) == _arity(base)

    @cached_property
    def _folder_names(self) -> set[str]:
        return {folder.rpartition("/")[2] for folder in self.files.folders}

    def _class(self, package: str, name: str, user: str) -> Slot | None:
        """Of several classes with one full name, in different modules, the nearest is meant."""
        paths = self.files.by_file_name.get(f"{name}.java", [])
        if not name.islower():
            folder = user.rpartition("/")[0]
            paths = paths + sorted(
                set(self.files.folders[folder]).intersection(self.files.reader.files_defining(name))
            )
        for file in self.files.load(sorted(paths, key=lambda path: -closeness(path, user))):
            if file.language.name == "java" and file.facts.package == package:
                for binding in file.scopes[0].names.get(name, ()):
                    if not binding.is_alias:
                        return Slot(file, binding)
        return None


def _arity(method: Symbol) -> int:
    body = method.file.expressions[method.file.declarations[method.number][1].value]
    return len(method.file.scopes[body.scope].parameters) if isinstance(body, ir.Body) else -1
