"""C's and C++'s names, types and declarators."""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, VALUE, Body, Kind
from codewell.languages.c import marks
from codewell.languages.extractor import Extractor

_TEMPLATES = frozenset({"template_type", "template_function", "template_method"})
_POINTERS = frozenset({"pointer_declarator", "abstract_pointer_declarator"})
_ARRAYS = frozenset({"array_declarator", "abstract_array_declarator"})
FUNCTIONS = frozenset({"function_declarator", "abstract_function_declarator"})
_SPELLINGS = {"unsigned int": "unsigned", "long int": "long", "short int": "short", "bool": "boolean"}


class CTypes(Extractor):
    """Local variables are followed here, as their scopes and types are plain. They leave no sites."""

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.is_cpp = bool(tree.language.id_for_node_kind("namespace_definition", True))
        self.locals: dict[str, int] = {}
        self.class_names: dict[int, str] = {}  # by scope
        self._primitives = {"boolean": ir.BOOLEAN}

    def primitive(self, name: str) -> int:
        if name not in self._primitives:
            self._primitives[name] = self.builtin(name)
        return self._primitives[name]

    def pointer(self, to: int) -> int:
        """A pointer to a function is called as the function is."""
        return to if type(self.expressions[to]) is Body else self.builtin(marks.POINTER, to)

    def on_primitive_type(self, node: Node) -> int:
        name = self.text(node)
        return self.primitive(_SPELLINGS.get(name, name))

    on_sized_type_specifier = on_primitive_type

    # Names

    def path(self, node: Node | None, space: int, of: int | None = None) -> tuple[int, tuple[int, ...]]:
        """What `a::b<c>::d<e>` names, and its last template arguments."""
        while node is not None and node.type in ("qualified_identifier", "dependent_name"):
            if node.type == "qualified_identifier":
                of = self.qualifier(node, of)
            node = node.named_children[-1] if node.named_child_count else None
        arguments: tuple[int, ...] = ()
        if node is not None and node.type in _TEMPLATES:
            arguments = self.each(node.child_by_field_name("arguments"))
            node = node.child_by_field_name("name")
        if node is None or node.child_count:  # an operator, a destructor or a `decltype`
            return self.visit(node) if node and node.type == "decltype" else UNKNOWN, arguments
        return self.name(node, space) if of is None else self.member(of, node, space), arguments

    def qualifier(self, qualified: Node, of: int | None) -> int:
        """What stands before the first `::`."""
        written = qualified.child_by_field_name("scope")
        if written is None:
            return self.add(ir.Import(marks.GLOBAL_NAMESPACE, qualified.start_byte, 0, ir.SILENT))
        return self.add(ir.Instance(*self.path(written, TYPE, of)))

    def on_type_identifier(self, node: Node) -> int:
        return self.add(ir.Instance(self.name(node, TYPE)))

    def on_template_type(self, node: Node) -> int:
        return self.add(ir.Instance(*self.path(node, TYPE)))

    def on_qualified_identifier(self, node: Node) -> int:
        """A type or a value: the grammar cannot tell, and an instance of a value is that value."""
        return self.add(ir.Instance(*self.path(node, VALUE | TYPE)))

    on_template_function = on_qualified_identifier
    on_dependent_type = on_decltype = on_trailing_return_type = Extractor.last

    def on_type_descriptor(self, node: Node) -> int:
        return self.declared(node.child_by_field_name("declarator"), self.field(node, "type"))[1]

    def on_macro_type_specifier(self, node: Node) -> int:
        self.mark(self.field(node, "name"), ir.CALL)
        self.field(node, "type")
        return UNKNOWN

    # Declarators

    def declared(self, node: Node | None, value: int) -> tuple[Node | None, int]:
        """The name in a declarator such as `*(*name)(int)`, and its type."""
        while node is not None and (kind := node.type).endswith("declarator"):
            if kind in _POINTERS:
                value = self.pointer(value)
            elif kind in _ARRAYS:
                self.field(node, "size")
                value = self.builtin("list", value)
            elif kind in FUNCTIONS:
                outer = self.scope, self.locals
                value = self.open_function(node, value)
                self.scope, self.locals = outer
            elif kind == "structured_binding_declarator":
                break
            node = inside(node)
        return node, value

    def open_function(self, declarator: Node, result: int) -> int:
        """The caller restores `self.scope` and `self.locals`."""
        scope = self.open(Kind.FUNCTION)
        function, self.locals = self.add(Body(self.scope)), self.locals.copy()
        listed = declarator.child_by_field_name("parameters")
        for parameter in listed.children if listed else ():
            kind = parameter.type
            if kind in ("...", "variadic_parameter", "variadic_parameter_declaration"):
                scope.is_variadic = True
            if kind.endswith("parameter_declaration"):
                value = self.parameter(parameter)
                if not scope.is_variadic and value != self._primitives.get("void"):
                    scope.parameters += (value,)
                    scope.required += kind == "parameter_declaration"
        trailing = declarator.named_children[-1] if self.is_cpp and declarator.named_child_count else None
        scope.result = (
            self.visit(trailing) if trailing and trailing.type == "trailing_return_type" else result
        )
        return function

    def parameter(self, node: Node) -> int:
        name, value = self.declared(node.child_by_field_name("declarator"), self.field(node, "type"))
        if self.is_cpp:
            self.field(node, "default_value")
        if name is not None:
            self.locals[self.text(name)] = value
        return value

    on_parameter_declaration = parameter  # as in `catch`


def inside(declarator: Node) -> Node | None:
    inner = declarator.child_by_field_name("declarator")
    if inner is not None or declarator.type in _POINTERS or declarator.type in _ARRAYS:
        return inner
    children = [child for child in declarator.named_children if child.type != "ms_call_modifier"]
    return children[0] if children and declarator.type not in FUNCTIONS else None


def name_in(declarator: Node | None) -> tuple[Node | None, Node | None]:
    """The name that it declares, and the declarator of its parameters if it is a function."""
    function = None
    while declarator is not None and (kind := declarator.type).endswith("declarator"):
        if kind != "parenthesized_declarator":
            function = declarator if kind in FUNCTIONS else None
        declarator = inside(declarator)
    return declarator, function
