"""What the extractors of Java and Kotlin both do."""

from collections.abc import Sequence

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Binding, Body, Kind
from codewell.languages.extractor import Extractor
from codewell.languages.jvm.marks import FUNCTIONAL, ITSELF, STATIC

_OF_EVERY_OBJECT = ("equals", "hashCode", "toString")


class JvmExtractor(Extractor):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._library_types: dict[str, int] = {}

    def library_type(self, name: str, *arguments: int) -> int:
        """A type of the standard library, where the source does not name it."""
        if arguments or name not in self._library_types:
            found = self.add(ir.Instance(self.add(ir.Name(name, 0, -1, TYPE, ir.SILENT)), arguments))
            if arguments:
                return found
            self._library_types[name] = found
        return self._library_types[name]

    def add_import(self, parts: Sequence[Node], *, is_wildcard: bool, alias: str = "") -> None:
        value = self.add(ir.Import("", 0, role=ir.SILENT))
        for part in parts[:-1]:
            value = self.mark(self.member(value, part, TYPE), ir.SILENT)
        value = self.mark(self.member(value, parts[-1], TYPE if is_wildcard else ir.ANY), ir.IMPORT)
        if is_wildcard:
            self.scopes[0].bases += (value,)
        else:
            self.bind_alias(alias or self.text(parts[-1]).strip("`"), value, 0)

    def open_class(
        self, kind: Kind, name: Node | None, variables: tuple[int, ...], modifiers: int = 0
    ) -> ir.Scope:
        """Its `result` is the type of `this`."""
        scope = self.open(kind, name)
        scope.type_parameters = variables
        arguments = tuple(self.add(ir.Instance(variable)) for variable in variables)
        scope.result = self.add(ir.Instance(self.add(Body(self.scope)), arguments))
        self.bind_as(ITSELF, Binding(scope.result, modifiers=modifiers))
        return scope

    def implied_function(self, parameters: Sequence[int], result: int) -> int:
        """One that the compiler writes."""
        outer, scope = self.scope, self.open(Kind.FUNCTION)
        scope.parameters, scope.required, scope.result = tuple(parameters), len(parameters), result
        function, self.scope = self.add(Body(self.scope)), outer
        return function

    def make_enum(self, scope: ir.Scope) -> None:
        own = scope.result
        scope.bases += (self.library_type("Enum", own),)
        every = self.implied_function((), self.library_type("Array", own))
        self.bind_as("values", Binding(every, METHOD, modifiers=STATIC))
        self.bind_as("valueOf", Binding(self.implied_function((ir.STRING,), own), METHOD, modifiers=STATIC))
        self.bind_as("entries", Binding(self.library_type("List", own), VALUE, modifiers=STATIC))

    def make_functional(self, abstract_methods: Sequence[str]) -> None:
        """Lets a lambda stand for this interface, if it has one method to implement."""
        names = [name for name in abstract_methods if name not in _OF_EVERY_OBJECT]
        if len(names) == 1 and (declared := self.scopes[self.scope].names.get(names[0])):
            self.bind_as(FUNCTIONAL, Binding(declared[0].value))

    def silent_call(self, of: int, name: str, arguments: tuple[int, ...] = ()) -> int:
        """A call that the source does not spell, as of an operator."""
        if not of:
            return UNKNOWN
        callee = self.add(ir.Member(name, 0, of, METHOD, scope=self.scope))
        call = self.call(callee, arguments)
        self.mark(callee, ir.SILENT)
        return call

    def typed_by_first(self, node: Node) -> int:
        """A cast or an assignment, which also gives a lambda its type."""
        values = self.each(node)
        self.expect(values[-1], values[0])
        return values[0]

    def reference_to(self, callee: int) -> int:
        """`Cart::total` is a function that gives what calling the method does."""
        outer, scope = self.scope, self.open(Kind.FUNCTION)
        scope.is_variadic, scope.result = True, self.add(ir.Call(callee)) if callee else UNKNOWN
        function, self.scope = self.add(Body(self.scope)), outer
        return function
