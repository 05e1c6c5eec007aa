"""Python's statements and expressions."""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, VALUE, Binding, Body, Kind, Step
from codewell.languages.python.annotations import PythonTypes

_SEQUENCE_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_PROPERTIES = ("property", "cached_property", "cache_readonly", "reify")


class PythonExtractor(PythonTypes):
    LEAVES = (
        (UNKNOWN, "comment pass_statement future_import_statement"),
        (ir.NULL, "none"),
        (ir.NUMBER, "integer float"),
        (ir.BOOLEAN, "true false"),
    )

    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._conditional: list[Binding] = []
        self._returns: list[int] = []
        self._yields: list[int] = []
        self._outer_names: set[tuple[int, str]] = set()

    on_identifier = PythonTypes.name
    on_await = PythonTypes.awaited
    on_parenthesized_expression = on_concatenated_string = PythonTypes.last

    # Expressions

    def on_attribute(self, node: Node) -> int:
        of, attribute = self.field(node, "object"), node.child_by_field_name("attribute")
        if attribute and self.source.startswith(b"__class__", attribute.start_byte):
            return self.derive(Step.CLASS, of)
        return self.member(of, attribute)

    def on_call(self, node: Node) -> int:
        callee, listed = self.field(node, "function"), node.child_by_field_name("arguments")
        site = self.expressions[callee]
        name = site.name if isinstance(site, ir.Name | ir.Member) else ""
        if listed is None or listed.type != "argument_list":
            return self.call(callee, (self.visit(listed),))
        if name == "super" and (owner := self.enclosing(Kind.CLASS)) >= 0:
            return self.derive(Step.SUPER, self.add(Body(owner)))
        if name == "TypeVar":
            return self.old_type_variable(listed)
        if name == "cast" and listed.named_child_count == 2:
            declared, value = listed.named_children
            self.call(callee, (self.visit(value),))
            return self.annotation(declared)
        return self.call(callee, self.each(listed))

    def on_keyword_argument(self, node: Node) -> int:
        self.field(node, "value")
        return UNKNOWN

    def on_string(self, node: Node) -> int:
        if node.child_count > 2 and self.source[node.start_byte] not in b"\"'":
            for part in node.named_children:
                if part.type == "interpolation":
                    self.visit(part)
        return ir.STRING

    def on_subscript(self, node: Node) -> int:
        of = self.field(node, "value")
        keys = node.children_by_field_name("subscript")
        for key in keys:
            self.visit(key)
        if keys and keys[0].type == "slice":
            return of
        literal = self.text(keys[0]) if keys and keys[0].type == "integer" else ""
        return self.derive(Step.INDEX, of, int(literal) if len(literal) == 1 else -1)

    def on_boolean_operator(self, node: Node) -> int:
        return self.union(self.each(node))

    def on_conditional_expression(self, node: Node) -> int:
        return self.union(self.each(node)[::2])

    def on_list(self, node: Node) -> int:
        return self.builtin("list", self.union(self.each(node)))

    def on_tuple(self, node: Node) -> int:
        return self.builtin("tuple", *self.each(node)[:16])

    def on_dictionary(self, node: Node) -> int:
        return self.builtin("map", UNKNOWN, self.union(self.each(node)))

    def on_list_comprehension(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.BLOCK)
        body, *clauses = [child for child in node.named_children if not child.is_extra] or [node]
        for clause in clauses:
            self.visit(clause)
        element = self.visit(body) if clauses else UNKNOWN
        self.scope = outer
        is_map = node.type == "dictionary_comprehension"
        return self.builtin("map", UNKNOWN, element) if is_map else self.builtin("list", element)

    on_set = on_list
    on_expression_list = on_tuple
    on_pair = PythonTypes.last
    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_named_expression(self, node: Node) -> int:
        value = self.field(node, "value")
        self._assign(node.child_by_field_name("name"), value)
        return value

    # Assignments and control flow

    def on_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        written = node.child_by_field_name("type")
        if self.scope == 0 and left and right:
            if self.text(left) == "__all__":
                self._declare_public(right)
            elif self.is_type_alias(left, written, right):
                self._assign(left, self.type_alias(right))
                return UNKNOWN
        value = self.visit(right)
        self._assign(left, self.annotation(written) if written else value, is_declared=written is not None)
        return value

    def _declare_public(self, names: Node) -> None:
        if all(name.type in ("string", "comment") for name in names.named_children):
            self.facts.public = tuple(self.text(name).strip("\"'") for name in names.named_children)

    def on_augmented_assignment(self, node: Node) -> int:
        self.each(node)
        if self.source.startswith(b"__all__", node.start_byte):
            self.facts.public = None
        return UNKNOWN

    def _assign(self, target: Node | None, value: int, is_declared: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            if self._outer_names and (self.scope, self.text(target)) in self._outer_names:
                self.name(target)
            else:
                self._rebind(target, value, is_declared)
        elif kind == "attribute":
            self._assign_attribute(target, value, is_declared)
        elif kind in _SEQUENCE_PATTERNS:
            for position, part in enumerate(target.named_children):
                self._assign(part, self.derive(Step.INDEX, value, position))
        elif kind in ("as_pattern_target", "list_splat_pattern") and target.named_child_count:
            self._assign(target.named_child(0), value if kind == "as_pattern_target" else UNKNOWN)
        else:
            self.visit(target)

    def _rebind(self, name: Node, value: int, is_declared: bool = False) -> Binding:
        earlier = self.scopes[self.scope].names.get(self.text(name))
        if earlier and earlier[0].is_declared and not is_declared:
            value = self.intersection((value, earlier[0].value))
        definition = earlier[0].definition if earlier else -1
        binding = self.bind_local(name, value)
        binding.is_declared = is_declared
        if binding.definition < 0:
            binding.definition = definition
        self._conditional.append(binding)
        return binding

    def _assign_attribute(self, target: Node, value: int, is_declared: bool) -> None:
        of, name = target.child_by_field_name("object"), target.child_by_field_name("attribute")
        owner = self.enclosing(Kind.CLASS) if self.text(of) == "self" else -1
        if owner < 0 or name is None:
            self.visit(target)
            return
        known = self.scopes[owner].names.get(self.text(name))
        if not known:
            field = self.bind(name, value, scope=owner)
            field.is_declared, field.is_implied = is_declared, not is_declared
            field.start = ir.END  # the class's body cannot see it
        self.visit(target)
        if not known:
            return
        field = known[-1]
        if not field.is_declared:
            field.value = value if is_declared else self.union((field.value, value))
            field.is_declared = is_declared

    def on_global_statement(self, node: Node) -> int:
        self._outer_names.update((self.scope, self.text(name)) for name in node.named_children)
        return UNKNOWN

    on_nonlocal_statement = on_global_statement

    def on_block(self, node: Node, narrowing: Node | None = None) -> int:
        """A branch: what it binds is certain only inside it."""
        outer, self._conditional = self._conditional, []
        narrowed = self._narrow(narrowing) if narrowing else None
        self.each(node)
        end = self.add(ir.Builtin("unknown")) + 1 if self._conditional else 0
        for binding in self._conditional:
            binding.end = end
        if narrowed:
            narrowed.end = -end
        self._conditional = outer
        return UNKNOWN

    def _narrow(self, condition: Node) -> Binding | None:
        """`isinstance(local, Class)` gives the local that type."""
        while condition.type == "boolean_operator" and self.text(condition.child(1)) == "and":
            condition = condition.named_child(0)
        listed = condition.child_by_field_name("arguments")
        is_check = self.text(condition).startswith("isinstance(")
        if not is_check or listed is None or listed.named_child_count != 2:
            return None
        subject, tested = listed.named_children
        if self.text(subject) not in self.scopes[self.scope].names or tested.type == "tuple":
            return None
        first = len(self.expressions)
        value = self.intersection((self.annotation(tested), self.name(subject)))
        for index in range(first, len(self.expressions)):
            self.mark(index, ir.SILENT)
        return self._rebind(subject, value)

    def on_if_statement(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        for child in node.named_children:
            if child.type == "block":
                self.on_block(child, condition)
            else:
                self.visit(child)
        return UNKNOWN

    on_elif_clause = on_if_statement

    def on_assert_statement(self, node: Node) -> int:
        self.each(node)
        if node.named_child_count:
            self._narrow(node.named_child(0))
        return UNKNOWN

    def on_for_statement(self, node: Node) -> int:
        self._assign(node.child_by_field_name("left"), self.derive(Step.ELEMENT, self.field(node, "right")))
        self.field(node, "body")
        return self.field(node, "alternative")

    on_for_in_clause = on_for_statement

    def on_with_statement(self, node: Node) -> int:
        for child in node.named_children:
            self.each(child)
        return UNKNOWN

    def on_as_pattern(self, node: Node) -> int:
        subject, parent = node.named_child(0), node.parent
        if parent is not None and parent.type.startswith("except"):
            options = subject.named_children if subject.type == "tuple" else [subject]
            value = self.union([self.annotation(option) for option in options])
        else:
            value = self.derive(Step.ENTER, self.visit(subject))
        self._assign(node.named_child(node.named_child_count - 1), value)
        return UNKNOWN

    def on_dotted_name(self, node: Node) -> int:
        """Reached only in a `case`, where a lone name captures."""
        first, *rest = node.named_children
        if not rest and node.parent is not None and node.parent.type != "class_pattern":
            self._assign(first, UNKNOWN)
            return UNKNOWN
        value = self.name(first)
        for part in rest:
            value = self.member(value, part)
        return value

    def on_keyword_pattern(self, node: Node) -> int:
        return self.visit(node.named_child(1)) if node.named_child_count > 1 else UNKNOWN

    def on_return_statement(self, node: Node) -> int:
        self._returns.append(self.last(node) if node.named_child_count else ir.NULL)
        return UNKNOWN

    def on_yield(self, node: Node) -> int:
        value = self.last(node)
        self._yields.append(self.derive(Step.ELEMENT, value) if node.child_count > 2 else value)
        return UNKNOWN

    # Imports

    def on_import_statement(self, node: Node) -> int:
        for item in node.children_by_field_name("name"):
            alias = item.child_by_field_name("alias")
            path = self.text(item.child_by_field_name("name") or item)
            module = self.add(ir.Import(path, item.start_byte))
            top = path.partition(".")[0]
            if not alias and top != path:
                module = self.add(ir.Import(top, 0, role=ir.SILENT))
            self._bind_import(self.text(alias) or top, module)
        return UNKNOWN

    def on_import_from_statement(self, node: Node) -> int:
        path = node.child_by_field_name("module_name") or node
        module = self.add(ir.Import(self.text(path), path.start_byte))
        items = node.children_by_field_name("name")
        if not items:
            self.scopes[self.scope].bases += (module,)
        for item in items:
            name = item.child_by_field_name("name") or item
            value = self.mark(self.member(module, name), ir.IMPORT)
            self._bind_import(self.text(item.child_by_field_name("alias") or name), value)
        return UNKNOWN

    def _bind_import(self, name: str, value: int) -> None:
        binding = self.bind_alias(name, value)
        binding.start = len(self.expressions)
        self._conditional.append(binding)

    # Definitions

    def on_decorated_definition(self, node: Node) -> int:
        names = []
        for decorator in node.named_children[:-1]:
            site = self.expressions[self.mark(self.last(decorator), ir.CALL)]
            site = self.expressions[site.callee] if isinstance(site, ir.Call) else site
            names.append(site.name if isinstance(site, ir.Name | ir.Member) else "")
        definition = node.child_by_field_name("definition")
        if definition is not None and definition.type == "function_definition":
            return self.on_function_definition(definition, tuple(names))
        return self.visit(definition)

    def on_class_definition(self, node: Node) -> int:
        outer, name = self.scope, node.child_by_field_name("name")
        variables = self.type_parameters(node.child_by_field_name("type_parameters"))
        bases = self.bases(node.child_by_field_name("superclasses"))
        scope = self.open(Kind.CLASS, name)
        scope.bases, scope.type_parameters = bases, variables or self.variables_of(bases)
        body = self.add(Body(self.scope))
        conditional, self._conditional = self._conditional, []
        self.each(node.child_by_field_name("body"))
        self.scope, self._conditional = outer, conditional
        if name:
            self._rebind(name, body).value = body
        return UNKNOWN

    def on_function_definition(self, node: Node, decorators: tuple[str, ...] = ()) -> int:
        outer, name = self.scope, node.child_by_field_name("name")
        saved = self._conditional, self._returns, self._yields
        self._conditional, self._returns, self._yields = [], [], []
        is_fixture = "fixture" in decorators
        variables = self.type_parameters(node.child_by_field_name("type_parameters"))
        written = node.child_by_field_name("return_type")
        declared = self.annotation(written)
        takes_fixtures = is_fixture or self.text(name).startswith("test")
        parameters = self.parameters(node, outer, decorators, takes_fixtures)
        signature = self.text(node.child_by_field_name("parameters"))
        if written and signature.startswith(f"(self: {self.text(written)})"):
            declared = parameters[0].value
        scope = self.open(Kind.FUNCTION, name)
        function = self.add(Body(self.scope))
        self.declare_parameters(scope, parameters)
        body = node.child_by_field_name("body")
        if name is None:
            self._returns.append(self.visit(body))
        else:
            self.each(body)
        yields = self._yields
        inferred = self.builtin("list", self.union(yields)) if yields else self.union(self._returns)
        scope.result, scope.type_parameters = declared if written else inferred, variables
        self.scope = outer
        self._conditional, self._returns, self._yields = saved
        if name and "setter" not in decorators and "deleter" not in decorators:
            is_property = any(decorator.endswith(_PROPERTIES) for decorator in decorators)
            binding = self._rebind(name, function, is_declared=self.scopes[outer].kind == Kind.CLASS)
            binding.value = scope.result if is_property else function
            if is_fixture:
                given = self.derive(Step.ELEMENT, scope.result) if yields else scope.result
                self.bind(name, given, ir.FIXTURE)
        return function

    on_lambda = on_function_definition

    def on_type_alias_statement(self, node: Node) -> int:
        name = node.named_child(0)
        while name.named_child_count:
            name = name.named_child(0)
        self.bind(name, self.type_alias(node.named_child(node.named_child_count - 1)), VALUE)
        return UNKNOWN
