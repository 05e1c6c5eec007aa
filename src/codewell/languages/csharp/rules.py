"""C#'s rules. It is typed throughout, so it evaluates its expressions itself, as its compiler would."""

from codewell.graph import ir
from codewell.graph.files import File, Symbol
from codewell.graph.resolve.rules import Evaluator, Rules
from codewell.graph.resolve.values import Bound, Entity, Outside, Package, Slot, Value, both
from codewell.languages.csharp import marks
from codewell.languages.csharp.conversions import Conversions
from codewell.languages.csharp.declarations import Declarations, main_slot
from codewell.languages.csharp.evaluation import Evaluation
from codewell.languages.csharp.lookup import ROOT, Lookup
from codewell.languages.csharp.members import Members

_IMPLICIT = frozenset(
    {
        "Main",
        "operator",
        "this",
        "Dispose",
        "DisposeAsync",
        "GetEnumerator",
        "MoveNext",
        "Deconstruct",
        "GetAwaiter",
    }
)


class CSharpRules(Rules):
    locates = (ir.Name, ir.Member, ir.Call, ir.Instance, ir.Builtin, ir.Union, ir.Receiver, ir.Derived)
    constructor = marks.CONSTRUCTOR
    has_types_in_parts = True
    empty_bases = ("object", "ValueType", "Enum")

    def __init__(self, resolver: Evaluator) -> None:
        super().__init__(resolver)
        self._declarations, self._types = Declarations(resolver), Conversions(resolver)
        self._members = Members(resolver, self._types)
        lookup = Lookup(resolver, self._declarations.projects, self._members)
        self._evaluation = Evaluation(resolver, self._types, self._members, lookup)

    def locate(self, file: File, index: int, bound: Bound) -> Value:
        found, site = self._evaluation.locate(file, index, bound), file.expressions[index]
        if isinstance(site, ir.Member) and site.name == marks.UNNAMED_TYPE and isinstance(found, Slot):
            # The search for a type's users reads only the files that name it.
            name = found.file.definitions[found.binding.definition].name
            return found if file.path in self.files.reader.files_mentioning(name) else None
        return found

    def module(self, file: File, site: ir.Import) -> Value:
        return Package("csharp", site.name, ROOT)

    def package_member(self, package: Package, name: str, space: int) -> Value:
        found = both(self._declarations.in_namespace(package.place, name, space))
        return found or Outside(name, package=package.place, qualified=name)

    def extensions(self, entity: Entity) -> list[Entity]:
        return self._declarations.other_parts(entity)

    def main_part(self, symbol: Symbol) -> Symbol:
        if symbol.number < 0 or symbol.number not in symbol.file.declarations:
            return symbol
        main = main_slot(self.resolver, Slot(symbol.file, symbol.file.declarations[symbol.number][1]))
        return Symbol(main.file, main.binding.definition)

    def constructors_called(self, file: File, call: ir.Call) -> list[Value] | None:
        return [match.slot for match in self._evaluation.constructors(file, call, ())]

    def other_names(self, symbol: Symbol) -> set[str]:
        definition = symbol.definition
        if definition.kind not in ("class", "struct", "interface", "enum", "type"):
            return set()
        usings = self._declarations.projects.aliases
        names = {using.alias for using in usings if using.name.rpartition(".")[2] == definition.name}
        return (names | {definition.name.removesuffix("Attribute")}) - {definition.name, ""}

    def spellings(self, file: File, name: str) -> list[str]:
        return [marks.UNNAMED_TYPE]

    def overrides(self, member: Symbol, base: Symbol) -> bool:
        number, own = member.file.declarations[member.number]
        base_number, inherited = base.file.declarations[base.number]
        is_required = base.file.scopes[base_number].kind == ir.Kind.INTERFACE
        is_implemented = is_required and not own.modifiers & marks.PRIVATE
        if not own.modifiers & marks.OVERRIDE and not is_implemented:
            return False
        for above in self._types.supertypes(Entity(member.file, number, is_instance=True)):
            if isinstance(above, Entity) and (above.file, above.number) == (base.file, base_number):
                return self._members.have_one_signature(
                    Slot(member.file, own), Slot(base.file, inherited, above.bound)
                )
        return False

    def needs_its_class(self, member: Symbol) -> bool:
        _, binding = member.file.declarations.get(member.number, (0, ir.Binding(ir.UNKNOWN)))
        return binding.modifiers & (marks.STATIC | marks.EXTENSION) == marks.STATIC

    def is_called_implicitly(self, name: str) -> bool:
        return name in _IMPLICIT

    def may_import(self, site: ir.Site, file: File) -> bool:
        return False  # a directive names a namespace or a type, never a file

    def likely_importers(self, file: File) -> set[str]:
        return set()
