"""C#'s types, as they are written."""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, Kind
from codewell.languages.csharp import marks
from codewell.languages.extractor import Extractor
from codewell.languages.nodes import named_children

_NAMES = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name"})
_VARIANCE = {"out": marks.COVARIANT, "in": marks.CONTRAVARIANT}


class Annotations(Extractor):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._plain = {"string": ir.STRING, "bool": ir.BOOLEAN}

    def plain(self, name: str) -> int:
        """A library type without arguments."""
        if name not in self._plain:
            self._plain[name] = self.builtin(name)
        return self._plain[name]

    def type_in(self, node: Node, field: str = "type") -> int:
        return self.type(node.child_by_field_name(field))

    def type(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind == "predefined_type":
            return self.plain(self.text(node))
        if kind in _NAMES:
            return self.add(ir.Instance(*self.path(node, TYPE)))
        if kind == "nullable_type":
            return self.add(ir.Instance(self.plain(marks.NULLABLE), (self.type_in(node),)))
        if kind == "array_type":
            rank = node.child_by_field_name("rank")
            self.visit(rank)
            is_grid = rank and any(child.type == "," for child in rank.children)
            return self.builtin(marks.GRID if is_grid else marks.ARRAY, self.type_in(node))
        if kind == "tuple_type":
            items = named_children(node)
            return self.tuple_of(items, [self.type_in(item) for item in items])
        if kind == "pointer_type":
            return self.builtin("*", self.type_in(node))
        return self.type_in(node)  # `ref T` and `scoped T`; `var` has none

    def tuple_of(self, items: list[Node], values: list[int]) -> int:
        names = ",".join(self.text(item.child_by_field_name("name")) for item in items)
        return self.builtin(f"({names})", *values)

    def path(self, node: Node, space: int, of: int | None = None) -> tuple[int, tuple[int, ...]]:
        """The site that a name ends in, and its type arguments."""
        kind, arguments = node.type, tuple[int, ...]()
        if kind == "generic_name":
            node, *_, listed = node.named_children
            arguments = tuple([self.type(argument) for argument in named_children(listed)])
            space |= (len(arguments) or self.text(listed).count(",") + 1) << marks.ARITY_SHIFT
        elif kind != "identifier":
            name = node.child_by_field_name("name")
            return self.path(name, space, self._qualifier(node)) if name else (UNKNOWN, ())
        site = self.name(node, space) if of is None else self.member(of, node, space)
        if self.source[node.start_byte : node.start_byte + 1] == b"@":
            written = self.expressions[site]
            assert isinstance(written, ir.Site)
            written.name = written.name[1:]
        return site, arguments

    def _qualifier(self, node: Node) -> int:
        qualifier = node.child_by_field_name("qualifier")
        if qualifier is None:  # `global::`
            return self.add(ir.Import("", 0, role=ir.SILENT))
        site, arguments = self.path(qualifier, TYPE)
        return self.add(ir.Instance(site, arguments)) if arguments else site

    def type_parameters(self, listed: Node | None, constraints: list[Node]) -> tuple[int, ...]:
        """Declares them in a scope of their own."""
        if listed is None:
            return ()
        names, variables = self.open(Kind.BLOCK).names, {}
        for item in named_children(listed):
            if name := item.child_by_field_name("name"):
                variables[self.text(name)] = self.type_variable(name)
                names[self.text(name)][0].modifiers = _VARIANCE.get(item.children[0].type, 0)
        for name, *limits in filter(None, map(named_children, constraints)):
            variable = self.expressions[variables.get(self.text(name), UNKNOWN)]
            if isinstance(variable, ir.TypeVariable):
                variable.bound = self.intersection([self._constraint(limit) for limit in limits])
        return tuple(variables.values())

    def _constraint(self, node: Node) -> int:
        written = self.text(node).removesuffix("?")
        if written in ("struct", "unmanaged", "class"):
            return self.plain(marks.REFERENCE if written == "class" else marks.STRUCT)
        return UNKNOWN if written == "notnull" else self.type_in(node)
