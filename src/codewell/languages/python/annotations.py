"""Python's annotations, signatures and base classes."""

from typing import NamedTuple

from tree_sitter import Node, Parser, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, Kind, Step
from codewell.languages.extractor import Extractor

_MAX_QUOTED_TYPE = 300


class Parameter(NamedTuple):
    name: Node
    value: int
    is_declared: bool
    is_positional: bool


class PythonTypes(Extractor):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._language = tree.language

    def annotation(self, node: Node | None) -> int:
        while node is not None and node.type in ("type", "parenthesized_expression"):
            node = next((child for child in node.named_children if not child.is_extra), None)
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in ("identifier", "attribute"):
            if self.source.endswith(b"Self", 0, node.end_byte) and self.text(node).split(".")[-1] == "Self":
                return self.receiver()
            return self.add(ir.Instance(self.visit(node)))
        if kind in ("subscript", "generic_type"):
            return self._generic(node)
        if kind in ("binary_operator", "union_type"):
            return self.union([self.annotation(part) for part in node.named_children if not part.is_extra])
        if kind == "list":
            return self.builtin("tuple", *map(self.annotation, node.named_children))
        if kind == "string":
            return self._quoted(node)
        value = self.visit(node)
        return value if kind == "none" else UNKNOWN

    def _generic(self, node: Node) -> int:
        head, *listed = node.named_children
        if node.type == "generic_type" and listed:
            listed = listed[0].named_children
        listed = [argument for argument in listed if not argument.is_extra and self.text(argument) != "..."]
        generic, name = self.visit(head), self.text(head).rpartition(".")[2]
        if name == "Literal":
            values = [self.last(item) if item.type == "type" else self.visit(item) for item in listed]
            return self.union(values)
        if name == "Annotated" and listed:
            for metadata in listed[1:]:
                self.visit(metadata)
            return self.annotation(listed[0])
        return self.add(ir.Instance(generic, tuple(map(self.annotation, listed))))

    def _quoted(self, node: Node) -> int:
        """A forward reference is parsed on its own, and its sites are moved back into the file."""
        if node.named_child_count != 3 or node.end_byte - node.start_byte > _MAX_QUOTED_TYPE:
            return UNKNOWN
        start, end = node.named_child(1).byte_range
        whole, definitions, first = self.source, self.definition_at, len(self.expressions)
        root = Parser(self._language).parse(whole[start:end]).root_node
        kinds = [statement.type for statement in root.named_children]
        if root.has_error or kinds != ["expression_statement"]:
            return UNKNOWN
        self.source, self.definition_at = whole[start:end], {}
        try:
            value = self.annotation(root.named_child(0).named_child(0))
        finally:
            self.source, self.definition_at = whole, definitions
        for expression in self.expressions[first:]:
            if isinstance(expression, ir.Name | ir.Member):
                expression.at += start
        return value

    def is_type_alias(self, name: Node, written: Node | None, value: Node) -> bool:
        if written is not None:
            return self.text(written).endswith("TypeAlias")
        title = self.text(name).lstrip("_")
        return value.type in ("subscript", "binary_operator") and title[:1].isupper() and not title.isupper()

    def type_alias(self, node: Node) -> int:
        outer, meaning = self.scope, self.annotation(node)
        self.open(Kind.ALIAS).result = meaning
        alias, self.scope = self.add(ir.Body(self.scope)), outer
        return alias

    def old_type_variable(self, arguments: Node) -> int:
        """`TypeVar("T", bound=Cart)`."""
        listed = arguments.named_children
        bounds = [item for item in listed if self.text(item.child_by_field_name("name")) == "bound"]
        bound = self.annotation(bounds[0].child_by_field_name("value")) if bounds else UNKNOWN
        return self.add(ir.TypeVariable(self.text(listed[0]).strip("\"'"), bound)) if listed else UNKNOWN

    def type_parameters(self, node: Node | None) -> tuple[int, ...]:
        """`[T: Cart]`, in a scope of their own."""
        if node is None:
            return ()
        self.open(Kind.BLOCK)
        variables = []
        for name in node.named_children:
            bound = UNKNOWN
            while name.named_child_count:
                if name.type == "constrained_type":
                    bound = self.annotation(name.named_children[-1])
                name = name.named_child(0)
            variables.append(self.add(ir.TypeVariable(self.text(name), bound)))
            self.bind(name, variables[-1])
        return tuple(variables)

    def bases(self, node: Node | None) -> tuple[int, ...]:
        bases = []
        for base in node.named_children if node else ():
            if base.type in ("keyword_argument", "comment"):
                self.visit(base)
            else:
                bases.append(self.mark(self.annotation(base), ir.INHERIT))
        return tuple(bases)

    def variables_of(self, bases: tuple[int, ...]) -> tuple[int, ...]:
        """The names in the last subscripted base, such as `Generic[K, V]`. Some may not be variables."""
        for base in reversed(bases):
            generic = self.expressions[base]
            if isinstance(generic, ir.Instance) and generic.arguments:
                arguments = [self.expressions[argument] for argument in generic.arguments]
                return tuple(argument.type for argument in arguments if isinstance(argument, ir.Instance))
        return ()

    def parameters(
        self, function: Node, outer: int, decorators: tuple[str, ...], takes_fixtures: bool
    ) -> list[Parameter]:
        """Read before the function's scope opens, as that is where defaults and annotations are evaluated."""
        listed = function.child_by_field_name("parameters")
        own_name = self.text(function.child_by_field_name("name"))
        is_method = bool(own_name) and self.scopes[outer].kind == Kind.CLASS
        wants_receiver = is_method and "staticmethod" not in decorators
        parameters = []
        for node in listed.named_children if listed else ():
            name = node if node.type == "identifier" else next(iter(node.named_children), None)
            if name is None:
                continue
            written = node.child_by_field_name("type")
            value = self.annotation(written)
            self.field(node, "value")
            if "splat" in node.type or "splat" in name.type:
                is_list = "list" in node.type or "list" in name.type
                value = self.builtin("list", value) if is_list else self.builtin("map", ir.STRING, value)
                bare = name.named_child(0) if name.named_child_count else name
                parameters.append(Parameter(bare, value, True, False))
            elif wants_receiver:
                value = self.add(ir.Receiver(outer))
                if "classmethod" in decorators or own_name in ("__new__", "__init_subclass__"):
                    value = self.derive(Step.CLASS, value)
                parameters.append(Parameter(name, value, True, False))
            else:
                if takes_fixtures and "default" not in node.type:
                    fixture = self._fixture(name, overrides=self.text(name) == own_name)
                    value = value if written else fixture
                parameters.append(Parameter(name, value, written is not None, True))
            wants_receiver = False
        return parameters

    def _fixture(self, name: Node, overrides: bool) -> int:
        scope = -1 if overrides else self.scope
        request = self.add(ir.Name(self.text(name), name.start_byte, scope, ir.FIXTURE))
        return self.add(ir.Union((request,)))  # so that the parameter is not taken for an alias

    def declare_parameters(self, scope: ir.Scope, parameters: list[Parameter]) -> None:
        for parameter in parameters:
            self.bind(parameter.name, parameter.value).is_declared = parameter.is_declared
        scope.parameters = tuple(parameter.value for parameter in parameters if parameter.is_positional)
        scope.is_variadic = True
