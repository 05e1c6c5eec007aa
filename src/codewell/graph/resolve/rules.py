"""What differs between languages once their syntax is gone. Each with an extractor subclasses `Rules`."""

from collections.abc import Callable, Hashable, Mapping
from typing import ClassVar, Protocol

from codewell.graph import ir
from codewell.graph.files import File, Files, Symbol
from codewell.graph.resolve.questions import Answer
from codewell.graph.resolve.values import Bound, Entity, Fit, Outside, Package, Value


class Evaluator(Protocol):
    """What the resolver does for the rules and functions that it calls."""

    files: Files

    @property
    def rules(self) -> dict[str, "Rules"]: ...
    def rules_of(self, file: File) -> "Rules": ...
    def common_rules(self, language: str) -> "Rules": ...
    def locate(self, file: File, index: int, bound: Bound = (), space: int = ir.ANY) -> Value: ...
    def force(self, value: Value) -> Value: ...
    def evaluate(self, file: File, index: int, bound: Bound = ()) -> Value: ...
    def member(self, value: Value, name: str, space: int = ir.VALUE) -> Value: ...
    def ancestors(self, entity: Entity) -> list[Value]: ...
    def expanded(self, alias: Entity, bound: Bound) -> Value: ...
    def provided(self, language: str, package: str) -> Value: ...
    def in_package(self, package: Package, name: str, space: int) -> Value: ...
    def remembered(self, key: Hashable, work: Callable[..., Answer], *arguments: object) -> Answer | None: ...


class Rules:
    locates: ClassVar[tuple[type[ir.Expression], ...]] = ()  # what `locate` answers for

    # Names
    follows_assignments: ClassVar[bool] = False  # a name means whichever assignments reach it
    binds_late: ClassVar[bool] = False  # a function or a loop may use a name that is assigned after it
    class_body_is_scope: ClassVar[bool] = False  # it sees the class's names, though the methods do not
    sees_members: ClassVar[bool] = False  # a bare name may be a member of an enclosing class
    sees_outer_modules: ClassVar[bool] = True
    package_hides_wildcards: ClassVar[bool] = False  # the file's own package comes before `import *`
    declares_modules: ClassVar[bool] = False  # a file is a module only while its parent names it
    imports_folders: ClassVar[bool] = False  # importing a package is an edge to its folder

    packages_span_repositories: ClassVar[bool] = True  # they are namespaces, and not folders
    imports_name_projects: ClassVar[bool] = True  # an import starts with the name in the provider's manifest

    # Calls
    constructor: ClassVar[str] = ""
    call_operator: ClassVar[str] = "()"
    overloads: ClassVar[bool] = False  # one name has several declarations
    overloads_are_distinct: ClassVar[bool] = False  # each has a body, is inherited, and is chosen by a call
    expands_variadics_last: ClassVar[bool] = True  # any overload that fits without that comes first
    implicit_type_variables: ClassVar[bool] = False  # a function is generic without listing its variables
    iterates_pairs: ClassVar[bool] = True  # over a map

    # Inheritance
    prefers_shallow_bases: ClassVar[bool] = False
    super_sees_all_bases: ClassVar[bool] = False  # else those after the first are interfaces
    extends_foreign_types: ClassVar[bool] = False  # a member that is not found may still be ours
    overrides_by_block: ClassVar[bool] = False  # a method overrides only what its own block implements
    has_implicit_interfaces: ClassVar[bool] = False  # having an interface's methods is implementing it
    has_types_in_parts: ClassVar[bool] = False  # see `main_part`

    # The standard library
    empty_bases: ClassVar[tuple[str, ...]] = ("object",)  # they give their heirs no members
    class_type: ClassVar[str] = "class"  # the generic type of a class itself
    # Its generic types -> list, map, tuple, promise, option, or a key of `generics.MEANINGS`.
    shapes: ClassVar[Mapping[str, str]] = {}
    # (shape, method) -> a key of `calls.OUTCOMES`. A plain function has the shape "". The methods that every
    # function has are under "function", and give the `same` function or what it gives when `called`.
    methods: ClassVar[Mapping[tuple[str, str], str]] = {}

    def __init__(self, resolver: Evaluator) -> None:
        self.resolver = resolver
        self.files = resolver.files

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        """What an expression stands for, where the shared way to find that does not fit the language."""
        raise NotImplementedError

    def module(self, file: File, site: ir.Import) -> Value:
        raise NotImplementedError

    def provided(self, folder: str, package: str) -> Value:
        """What another repository gets by importing `package` from the project in this folder."""
        return None

    def global_name(self, file: File, name: str, space: int) -> Value:
        """A name that the file neither declares nor imports."""
        return Outside(name)

    def package_member(self, package: Package, name: str, space: int) -> Value:
        return None

    def member_meant(self, file: File, index: int, owner: Value, found: Value) -> Value:
        """What a member's site means, given what its owner has of that name."""
        return found

    def module_member(self, module: Entity, name: str, space: int) -> Value:
        """A member that the module does not declare."""
        return None

    def is_exported(self, module: Entity, name: str) -> bool:
        """Whether a wildcard import brings this name."""
        return True

    def extensions(self, entity: Entity) -> list[Entity]:
        """The blocks that add members to a type from outside it."""
        return []

    def foreign_result(self, callee: Outside, constructs: bool) -> Value:
        """What calling a library's function gives, when no table says."""
        return Outside(callee.name, (), callee.package, callee.qualified) if constructs else None

    def fit(self, formal: Value, actual: Value) -> Fit | None:
        """None leaves it to `overloads.fit`."""
        return None

    def call_result(self, file: File, call: ir.Call, bound: Bound) -> Value:
        """What a call gives when its callee does not say."""
        return None

    def derived(self, file: File, value: Entity, step: ir.Step) -> Value:
        """What entering, indexing or iterating an instance gives, by the special methods of its class."""
        return None

    def constructors_called(self, file: File, call: ir.Call) -> list[Value] | None:
        """The constructors that a construction may run. None leaves the choice to `calls.fitting`."""
        return None

    def definitions(self, symbol: Symbol) -> list[Symbol]:
        """Those that a mere declaration yields to. There may be one for each platform."""
        return []

    def main_part(self, symbol: Symbol) -> Symbol:
        """Of a type that is declared in several parts, the one that its uses lead to."""
        return symbol

    def other_names(self, symbol: Symbol) -> set[str]:
        """What a file may call the symbol without mentioning its name."""
        return set()

    def names_by_language(self, symbol: Symbol) -> dict[str, set[str]]:
        """The same, for names that only one language of its family gives it."""
        return {}

    def implemented(self, symbol: Symbol) -> list[Symbol]:
        """The declarations that it stands in for without inheriting them."""
        return []

    def spellings(self, file: File, name: str) -> list[str]:
        """The other sites' names that may stand for this one, in a file that mentions it."""
        return []

    def is_called_implicitly(self, name: str) -> bool:
        return False

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        """Whether a member replaces an ancestor's of the same name."""
        return True

    def may_mean(self, site: ir.Name, symbol: Symbol) -> bool:
        """Whether a name that was not resolved could mean this namesake."""
        return True

    def needs_its_class(self, member: Symbol) -> bool:
        """Whether it is reached only through its class, and so never through a value of unknown type."""
        return False

    def may_import(self, site: ir.Site, file: File) -> bool:
        """False spares resolving an import that cannot be of the whole file."""
        return True

    def likely_importers(self, file: File) -> set[str]:
        """At least the files that import this one."""
        return set(self.files.reader.files_mentioning(file.language.naming.import_word(file.path)))

    def importers_of_folder(self, file: File) -> set[str]:
        """For a file that stands for its folder, which the files inside reach without naming it."""
        inside = {path for path in self.files.languages if path.startswith(file.folder)}
        return inside.union(
            self.files.reader.files_mentioning(file.folder.rpartition("/")[2]) if file.folder else ()
        )


def by_word(**groups: str) -> dict[str, str]:
    """`by_word(list="Vec Set")` is `{"Vec": "list", "Set": "list"}`."""
    return {word: meaning for meaning, words in groups.items() for word in words.split()}


def methods_of(shape: str, **groups: str) -> dict[tuple[str, str], str]:
    return {(shape, word): outcome for word, outcome in by_word(**groups).items()}
