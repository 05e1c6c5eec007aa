"""C#'s declarations.

A module scope's `bases` are its `using` directives: an `Import` for a namespace, or a type if it is static.
Those that are `global` are in the scope that the file exports.
"""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, Binding, Body, Kind, Scope, Step
from codewell.languages.csharp import marks
from codewell.languages.csharp.expressions import Expressions
from codewell.languages.nodes import named_children

_PUBLIC = 1 << 30  # only while modifiers are read
_MODIFIERS = {
    "static": marks.STATIC,
    "const": marks.STATIC,
    "protected": marks.PROTECTED,
    "override": marks.OVERRIDE,
    "partial": marks.PARTIAL,
    "async": marks.ASYNC,
    "file": marks.FILE_LOCAL | _PUBLIC,
    "public": _PUBLIC,
    "internal": _PUBLIC,
}
_VALUE_TYPES = {"struct": "ValueType", "enum": "Enum"}  # by keyword, the base that they imply
# The expressions that a lambda may have and still return nothing.
_STATEMENTS = (
    "invocation assignment object_creation await conditional_access postfix_unary prefix_unary throw"
)


class _Header:
    """The children of a declaration, by what they are."""

    def __init__(self, node: Node) -> None:
        self.modifiers: list[Node] = []
        self.attributes: list[Node] = []
        self.constraints: list[Node] = []
        self.others: dict[str, Node] = {}
        for child in node.named_children:
            kind = child.type
            if kind == "modifier":
                self.modifiers.append(child)
            elif kind == "attribute_list":
                self.attributes.append(child)
            elif kind == "type_parameter_constraints_clause":
                self.constraints.append(child)
            else:
                self.others[kind] = child


class CSharpExtractor(Expressions):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._namespace = ""
        self._extension: Node | None = None  # the `extension` block that is being read

    # Namespaces

    def on_namespace_declaration(self, node: Node) -> int:
        outer, around, name = self.scope, self._namespace, node.child_by_field_name("name")
        self._namespace = f"{around}.{''.join(self.text(name).split())}".lstrip(".")
        self.facts.package = self.facts.package or self._namespace
        self.open(Kind.MODULE).result = self.builtin(self._namespace)
        module = self.scope
        for member in (node.child_by_field_name("body") or node).named_children:
            try:
                self.visit(None if member == name else member)
            except RecursionError:
                self.scope, self.facts.is_complete = module, False
        self.scope, self._namespace = outer, around
        return UNKNOWN

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node) -> int:
        outer, keywords = self.scope, {child.type for child in node.children}
        alias, written = node.child_by_field_name("name"), named_children(node)[-1]
        module = self._global_usings() if "global" in keywords else outer
        if alias is None and "static" not in keywords:
            name = "".join(self.text(written).split())
            self.scopes[module].bases += (self.add(ir.Import(name, written.start_byte, role=ir.SILENT)),)
            return UNKNOWN
        # A directive does not see those beside it.
        bare = self.open(Kind.MODULE)
        bare.parent, bare.result = self.scopes[outer].parent, self.scopes[outer].result
        value, self.scope = self.mark(self.type(written), ir.IMPORT), outer
        meant = self.expressions[value]
        if alias is None:
            self.scopes[module].bases += (value,)
        else:
            is_plain = isinstance(meant, ir.Instance) and not meant.arguments
            self.bind_alias(
                self.text(alias), meant.type if isinstance(meant, ir.Instance) and is_plain else value, module
            )
        return UNKNOWN

    def _global_usings(self) -> int:
        if not self.facts.exports:
            self.facts.exports = len(self.scopes)
            self.scopes.append(Scope(Kind.MODULE, -1, {}))
        return self.facts.exports

    # Types

    def _modifiers(self, header: _Header) -> int:
        """Reads the attributes too."""
        bits = 0
        for attributes in header.attributes:
            self.visit(attributes)
        for modifier in header.modifiers:
            bits |= _MODIFIERS.get(self.text(modifier), 0)
        if explicit := header.others.get("explicit_interface_specifier"):
            self.type(explicit.named_child(0))
            return bits | marks.EXPLICIT
        if bits & _PUBLIC:
            return bits & ~(_PUBLIC | marks.PROTECTED)
        is_private = self.scopes[self.scope].kind == Kind.CLASS and not bits & marks.PROTECTED
        return bits | marks.PRIVATE if is_private else bits

    def on_attribute(self, node: Node) -> int:
        name, *rest = named_children(node)
        site, types = self.path(name, TYPE | marks.ATTRIBUTE)
        arguments = named_children(rest[0]) if rest else []
        properties = [
            argument
            for argument in arguments
            if argument.child_count > 2 and argument.children[1].type == "="
        ]
        values = tuple([self.on_argument(argument) for argument in arguments if argument not in properties])
        call = self.call(site, values, types, constructs=True)
        for setting in properties:
            self.member(call, setting.children[0])
            self.on_argument(setting)
        return UNKNOWN

    def on_class_declaration(self, node: Node) -> int:
        outer, name, header = self.scope, node.child_by_field_name("name") or node, _Header(node)
        modifiers = self._modifiers(header)
        variables = self.type_parameters(header.others.get("type_parameter_list"), header.constraints)
        listed, constructor = header.others.get("parameter_list"), UNKNOWN
        if listed:  # the body sees a primary constructor's parameters
            self._parameters(self.open(Kind.FUNCTION), listed)
            constructor = self.add(Body(self.scope))
        around, bases = self.scopes[self.scope], self._bases(node, header.others.get("base_list"))
        scope = self.open(Kind.INTERFACE if node.type == "interface_declaration" else Kind.CLASS, name)
        scope.bases, scope.type_parameters = bases, variables
        self.bind(name, self.add(Body(self.scope)), TYPE, outer).modifiers = modifiers
        if constructor:
            self.bind_as(marks.CONSTRUCTOR, Binding(constructor, METHOD, definition=scope.definition))
        if node.type == "record_declaration" and listed:
            scope.names |= around.names  # they are its properties
            around.names = {key: [Binding(bindings[0].value)] for key, bindings in around.names.items()}
        self.each(node.child_by_field_name("body"))
        self.scope = outer
        return UNKNOWN

    on_struct_declaration = on_interface_declaration = on_record_declaration = on_class_declaration
    on_enum_declaration = on_union_declaration = on_class_declaration

    def _bases(self, node: Node, listed: Node | None) -> tuple[int, ...]:
        bases = []
        for child in named_children(listed) if node.type != "enum_declaration" else ():
            for written in (
                named_children(child) if child.type == "primary_constructor_base_type" else [child]
            ):
                if written.type != "argument_list":
                    bases.append(self.mark(self.type(written), ir.INHERIT))
                elif bases:
                    self.invoke(
                        self.add(ir.Member(marks.CONSTRUCTOR, written.start_byte, bases[0], METHOD)), written
                    )
        implied = [
            self.plain(_VALUE_TYPES[child.type]) for child in node.children if child.type in _VALUE_TYPES
        ]
        return (*bases, *implied)

    def on_enum_member_declaration(self, node: Node) -> int:
        self._modifiers(_Header(node))
        self.field(node, "value")
        self.bind(node.child_by_field_name("name") or node, self.receiver()).modifiers = marks.STATIC
        return UNKNOWN

    def on_extension_declaration(self, node: Node) -> int:
        self._extension = node
        self.each(node.named_children[-1])
        self._extension = None
        return UNKNOWN

    # Members

    def on_field_declaration(self, node: Node) -> int:
        header = _Header(node)
        if declaration := header.others.get("variable_declaration"):
            self.on_variable_declaration(declaration, self._modifiers(header))
        return UNKNOWN

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> int:
        outer, modifiers = self.scope, self._modifiers(_Header(node))
        name = node.child_by_field_name("name") or node
        extended = self._extended() if self._extension else None
        if extended:
            modifiers |= marks.EXTENSION
        declared = self.type_in(node)
        value = declared
        if extended:
            extended.result, value = declared, self.add(Body(self.scope))
            extended.definition = self.definition_at.get(name.start_byte, -1)
        self._accessors(node, declared)
        self.scope = outer
        self.bind(name, value).modifiers = modifiers
        return UNKNOWN

    on_event_declaration = on_property_declaration

    def _accessors(self, node: Node, declared: int) -> None:
        outer = self.scope
        self._body(node.child_by_field_name("value"), declared)
        for accessor in named_children(node.child_by_field_name("accessors")):
            if body := accessor.child_by_field_name("body"):
                self.open(Kind.BLOCK).names = {"value": [Binding(declared)], "field": [Binding(declared)]}
                if self.text(accessor.child_by_field_name("name")) == "get":
                    del self.scopes[self.scope].names["value"]
                self._body(body, declared)
                self.scope = outer

    def _extended(self) -> Scope:
        """Opens a function for a member of an `extension` block, which takes what that extends."""
        assert self._extension
        header = _Header(self._extension)
        variables = self.type_parameters(header.others.get("type_parameter_list"), header.constraints)
        scope = self.open(Kind.FUNCTION)
        scope.type_parameters = variables
        if receiver := header.others.get("receiver_parameter"):
            self._parameter(scope, receiver.child_by_field_name("name") or receiver, self.type_in(receiver))
        return scope

    def on_method_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        return self._function(node, name, self.text(name).removeprefix("@"))

    on_local_function_statement = on_delegate_declaration = on_method_declaration

    def on_constructor_declaration(self, node: Node) -> int:
        return self._function(node, node.child_by_field_name("name") or node, marks.CONSTRUCTOR)

    def on_destructor_declaration(self, node: Node) -> int:
        return self._function(node, node.child_by_field_name("name") or node, "~")

    def on_indexer_declaration(self, node: Node) -> int:
        return self._function(node, _keyword(node, "this"), marks.INDEXER)

    def on_operator_declaration(self, node: Node) -> int:
        return self._function(
            node, _keyword(node, "operator"), self.text(node.child_by_field_name("operator"))
        )

    def on_conversion_operator_declaration(self, node: Node) -> int:
        is_implicit = _keyword(node, "implicit") != node
        return self._function(
            node, _keyword(node, "operator"), marks.CONVERSION if is_implicit else "<explicit>"
        )

    def _function(self, node: Node, name: Node, key: str) -> int:
        outer, header = self.scope, _Header(node)
        modifiers = self._modifiers(header)
        extended = self._extended() if self._extension and self.scopes[outer].kind == Kind.CLASS else None
        variables = self.type_parameters(header.others.get("type_parameter_list"), header.constraints)
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        scope.type_parameters = variables
        if extended:
            scope.type_parameters = extended.type_parameters + variables
            if not modifiers & marks.STATIC:
                scope.parameters, scope.signature = extended.parameters, extended.signature
                modifiers |= marks.EXTENSION
        scope.result = self.type(node.child_by_field_name("returns") or node.child_by_field_name("type"))
        if self._parameters(scope, node.child_by_field_name("parameters")):
            modifiers |= marks.EXTENSION
        self.visit(header.others.get("constructor_initializer"))
        if body := node.child_by_field_name("body"):
            self._body(
                body, self.derive(Step.AWAIT, scope.result) if modifiers & marks.ASYNC else scope.result
            )
        elif key == marks.INDEXER:
            self._accessors(node, scope.result)
        else:
            modifiers |= marks.BODILESS
        self.scope = outer
        space = TYPE if node.type == "delegate_declaration" else METHOD
        self.bind_as(key, Binding(function, space, definition=scope.definition, modifiers=modifiers))
        return UNKNOWN

    def on_constructor_initializer(self, node: Node) -> int:
        owner = self.receiver() if _keyword(node, "this") != node else self.superclass(node)
        site = self.add(ir.Member(marks.CONSTRUCTOR, node.start_byte, owner, METHOD))
        return self.invoke(site, node.named_children[-1] if node.named_child_count else None)

    def _parameters(self, scope: Scope, listed: Node | None) -> bool:
        """Returns whether the first is marked `this`."""
        is_extension = False
        for parameter in named_children(listed):
            if parameter.type == "attribute_list":
                self.visit(parameter)
            if parameter.type != "parameter":
                continue
            name = parameter.child_by_field_name("name") or parameter
            declared, is_optional = self.type_in(parameter), False
            for child in parameter.named_children if parameter.child_count > 2 else ():
                if child.type == "attribute_list":
                    self.visit(child)
                elif child.start_byte > name.start_byte and not child.is_extra:
                    self.expect(self.visit(child), declared)
                    is_optional = True
                is_extension |= child.type == "modifier" and self.text(child) == "this"
            self._parameter(scope, name, declared, is_optional)
        if listed and (rest := listed.child_by_field_name("name")):  # `params`
            self._parameter(scope, rest, self.type_in(listed), is_variadic=True)
        return is_extension

    def _parameter(
        self, scope: Scope, name: Node, declared: int, is_optional: bool = False, is_variadic: bool = False
    ) -> None:
        self.bind(name, declared)
        scope.parameters += (self.derive(Step.ELEMENT, declared) if is_variadic else declared,)
        scope.signature += (ir.Parameter(self.text(name).removeprefix("@"), is_optional, is_variadic),)

    def _body(self, body: Node | None, expected: int) -> list[int]:
        """What it returns."""
        outer, self.returned = self.returned, []
        if body and body.type == "block":
            self.visit_children(body)
        elif body:
            self.returned.append(self.visit(body))
        returned, self.returned = self.returned, outer
        for value in returned if expected else ():
            self.expect(value, expected)
        return returned

    def on_lambda_expression(self, node: Node) -> int:
        """Its `result` is a `Union` if it cannot return nothing, within a `Task` if it is async."""
        outer, listed = self.scope, node.child_by_field_name("parameters")
        body = node.child_by_field_name("body") or node.children[-1]
        scope = self.open(Kind.FUNCTION)
        function = self.add(Body(self.scope))
        if listed and listed.type == "implicit_parameter":
            self._parameter(scope, listed, UNKNOWN)
        else:
            self._parameters(scope, listed)
        scope.is_variadic = listed is None
        for position, parameter in enumerate(scope.signature):
            binding = scope.names[parameter.name][0]
            binding.value = binding.value or self.derive(Step.PARAMETER, function, position)
        returned = self._body(body, UNKNOWN)
        is_async = any(self.text(child) == "async" for child in node.children[:2] if child != body)
        for value in filter(self.takes_type, returned):
            wanted = self.add(ir.Call(self.derive(Step.EXPECTED, function)))
            self.expect(value, self.derive(Step.AWAIT, wanted) if is_async else wanted)
        is_statement = body.type.removesuffix("_expression") in _STATEMENTS.split()
        if not returned:
            always_throws = body.named_child_count and body.named_children[-1].type == "throw_statement"
            scope.result = UNKNOWN if always_throws else self.plain("void")
        else:
            scope.result = returned[0] if is_statement else self.add(ir.Union(tuple(returned)))
        if is_async:
            scope.result = self.builtin("Task", scope.result)
        self.scope = outer
        return function

    on_anonymous_method_expression = on_lambda_expression

    def bind_as(self, name: str, binding: Binding, scope: int | None = None) -> Binding:
        return super().bind_as(name.removeprefix("@"), binding, scope)


def _keyword(node: Node, word: str) -> Node:
    """Or else the node itself."""
    return next((child for child in node.children if child.type == word), node)
