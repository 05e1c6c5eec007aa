"""C's and C++'s declarations: of functions, variables, classes and namespaces."""

import re

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, VALUE, Binding, Body, Kind, Step
from codewell.languages.c import marks
from codewell.languages.c.types import FUNCTIONS, CTypes, inside, name_in

_MODIFIERS = {
    b"static": marks.INTERNAL,
    b"extern": marks.DECLARED_ONLY,
    b"virtual": marks.VIRTUAL,
    b"explicit": marks.EXPLICIT,
}
_MODIFIER = re.compile(rb"\b(?:static|extern|virtual|explicit)\b")
_OVERRIDES = re.compile(rb"\)[^(]*\b(?:override|final)\b")
_TEST = re.compile(r"(?:TYPED_)?TEST(_[FP])?")
_DECLARATION_LISTS = frozenset({"translation_unit", "declaration_list", "template_declaration"})
_ANY_CLASS_NAME = VALUE | TYPE | marks.TAG


class CDeclarations(CTypes):
    linkage = 0  # `INTERNAL` inside an unnamed namespace
    template: tuple[int, ...] = ()  # the variables of the declaration that comes next

    def declare(self, name: str, at: Node, value: int, space: int = VALUE, modifiers: int = 0) -> Binding:
        definition = self.definition_at.get(at.start_byte, -1)
        binding = Binding(value, space, 0, definition, modifiers=modifiers | self.linkage)
        return self.bind_as(name, binding, self._holder())

    def _holder(self) -> int:
        """A template's parameters have a block of their own, which holds nothing else."""
        scope = self.scope
        while self.scopes[scope].kind == Kind.BLOCK:
            scope = self.scopes[scope].parent
        return scope

    def _is_in(self, kind: Kind) -> bool:
        return self.scopes[self._holder()].kind == kind

    def _enter_owner(self, name: Node) -> Node:
        """For `Cart::total`, opens a scope that extends `Cart`. Returns the name's last part."""
        owner, first = None, len(self.expressions)
        while name.type == "qualified_identifier" and name.named_child_count:
            owner, name = self.qualifier(name, owner), name.named_children[-1]
        if owner is not None:
            for index in range(first, len(self.expressions)):
                self.mark(index, ir.SILENT)
            self.open(Kind.EXTENSION).result = owner
        return name

    def _plain(self, name: Node) -> str:
        is_template = name.type.startswith("template_")
        return "".join(self.text(name.child_by_field_name("name") if is_template else name).split())

    def _modifiers(self, node: Node, declarator: Node) -> int:
        words = _MODIFIER.findall(self.source, node.start_byte, declarator.start_byte)
        found = sum({_MODIFIERS[word] for word in words})
        if self._is_in(Kind.CLASS):
            found &= ~marks.INTERNAL
            found |= marks.VIRTUAL if _OVERRIDES.search(self.source, *declarator.byte_range) else 0
        return found

    # Functions and variables

    def on_function_definition(self, node: Node) -> int:
        declarator = node.child_by_field_name("declarator") or node
        name, function = name_in(declarator)
        is_typed = node.child_by_field_name("type") is not None
        if name is not None and function is not None and not is_typed and name.type == "identifier":
            if test := _TEST.fullmatch(self.text(name)):
                return self._test(node, function, has_fixture=bool(test[1]) or "TYPED" in test[0])
            if self._is_in(Kind.FUNCTION) or (self.text(name).isupper() and not self._is_in(Kind.CLASS)):
                self.call_in_disguise(self.visit(name), function)  # `FOR_EACH(item, list) { … }`
                return self._body(node)
        self._function(node, declarator, self.field(node, "type"), has_body=True)
        return UNKNOWN

    def _test(self, node: Node, function: Node, has_fixture: bool) -> int:
        """GoogleTest makes a test's body a method of its fixture."""
        outer, listed = self.scope, function.child_by_field_name("parameters")
        if has_fixture and listed and listed.named_child_count:
            fixture = self.field(listed.named_children[0], "type")
            self.open(Kind.EXTENSION).result = fixture
        self._body(node)
        self.scope = outer
        return UNKNOWN

    def _body(self, node: Node) -> int:
        outer = self.scope
        self.open(Kind.FUNCTION)
        self.field(node, "body")
        self.scope = outer
        return UNKNOWN

    def _function(self, node: Node, declarator: Node, result: int, has_body: bool) -> None:
        outer, variables, self.template = (self.scope, self.locals), self.template, ()
        name, function = name_in(declarator)
        modifiers = self._modifiers(node, declarator) & ~marks.DECLARED_ONLY
        last = self._enter_owner(name) if name else declarator
        holder, step = self.scope, declarator
        while function is not None and step != function:
            if step.type == "pointer_declarator":
                result = self.pointer(result)
            elif step.type in FUNCTIONS:
                result = UNKNOWN
            step = inside(step) or function
        value = self.open_function(function or last.child_by_field_name("declarator") or last, result)
        scope = self.scopes[self.scope]
        scope.type_parameters = variables
        scope.definition = self.definition_at.get((name or last).start_byte, -1)
        if has_body:
            for child in node.named_children:
                if child.start_byte >= declarator.end_byte:
                    self.visit(child)
        self.scope = holder
        key = "operator cast" if last.type == "operator_cast" else self._plain(last)
        key = marks.CONSTRUCTOR if key == self._class_name() else key
        self.declare(key, name or last, value, VALUE, modifiers | (0 if has_body else marks.DECLARED_ONLY))
        self.scope, self.locals = outer

    def _class_name(self) -> str:
        """Of the class that is being declared or extended."""
        scope = self.scopes[self._holder()]
        if scope.kind == Kind.CLASS:
            return self.class_names.get(self._holder(), "")
        owner = self.expressions[scope.result] if scope.kind == Kind.EXTENSION else None
        site = self.expressions[owner.type] if isinstance(owner, ir.Instance) else None
        return site.name if isinstance(site, ir.Site) else ""

    def on_declaration(self, node: Node) -> int:
        written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        if not declarators and written is not None:
            return self._without_declarator(written)
        base, is_local = self.visit(written), self._is_in(Kind.FUNCTION)
        for declarator in declarators:
            if is_local:
                self._local(node, declarator, base)
            elif name_in(declarator)[1] or declarator.type == "operator_cast":
                self._function(node, declarator, base, has_body=False)
            else:
                self._variable(node, declarator, base)
        if node.type == "field_declaration":
            self.field(node, "default_value")
        return UNKNOWN

    on_field_declaration = on_declaration

    def _without_declarator(self, written: Node) -> int:
        """`struct Rep;`, or an unnamed union, whose fields are those of the class around it."""
        name, first = written.child_by_field_name("name"), len(self.scopes)
        if name is not None and written.child_by_field_name("body") is None:
            return self._forward(name)
        self.visit(written)
        if name is None and written.type != "enum_specifier" and len(self.scopes) > first:
            self.scopes[self._holder()].names.update(self.scopes[first].names)
        return UNKNOWN

    def _forward(self, name: Node) -> int:
        text = self._plain(name)
        if self._is_in(Kind.CLASS):
            nested = self.add(
                ir.Import(marks.NESTED_CLASS + text, name.start_byte, self._holder(), ir.SILENT)
            )
            self.declare(text, name, nested, _ANY_CLASS_NAME, marks.DECLARED_ONLY).is_alias = True
        elif self._is_in(Kind.MODULE):
            self.declare(text, name, UNKNOWN, TYPE | marks.TAG, marks.DECLARED_ONLY)
        return UNKNOWN

    def _variable(self, node: Node, declarator: Node, base: int) -> None:
        outer, modifiers = self.scope, self._modifiers(node, declarator)
        name, value = self.declared(declarator, base)
        if name is not None:
            last = self._enter_owner(name)
            value = self._initialised(declarator, base, value, declarator.child_by_field_name("value"))
            self.declare(self._plain(last), name, value, VALUE, modifiers)
        self.scope = outer

    def _local(self, node: Node, declarator: Node, base: int) -> None:
        name, function = name_in(declarator) if declarator.type == "function_declarator" else (None, None)
        if name is not None and function is not None:
            written = self.expressions[base]
            if self.is_cpp and type(written) is ir.Instance:  # `Cart cart(items, owner);`
                self.call_in_disguise(self.built(written.type), function)
                self.locals[self.text(name)] = base
            elif type(written) is not ir.Builtin:
                self.call_in_disguise(self.visit(name), function)  # after a macro that needs no semicolon
            return
        name, value = self.declared(declarator, base)
        given = declarator.child_by_field_name("value") or node.child_by_field_name("value")
        self.bind_locals(name, self._initialised(declarator, base, value, given))

    def bind_locals(self, name: Node | None, value: int) -> None:
        if name is not None and name.type == "structured_binding_declarator":
            for position, part in enumerate(name.named_children):
                self.locals[self.text(part)] = self.derive(Step.INDEX, value, position)
        elif name is not None:
            self.locals[self.text(name)] = value

    def _initialised(self, declarator: Node, base: int, value: int, given: Node | None) -> int:
        """The variable's type, which is that of its first value if it says `auto`."""
        written = self.expressions[value]
        is_assigned = given is not None and b"=" in self.source[declarator.start_byte : given.start_byte]
        is_object = self.is_cpp and type(written) is ir.Instance and declarator.type != "reference_declarator"
        if is_object and not is_assigned and (given is not None or self._is_in(Kind.FUNCTION)):
            assert isinstance(written, ir.Instance)
            self.add(ir.Call(self.built(written.type), self.each(given), constructs=True))
        elif given is not None and given.type == "initializer_list":
            self.fill(given, value)
        elif given is not None:
            first = self.visit(given)
            return value if base else first
        return value

    def built(self, index: int) -> int:
        """A second site for a name, which is a call if the name turns out to be a class's."""
        site = self.expressions[index]
        if isinstance(site, ir.Name):
            return self.add(ir.Name(site.name, site.at, site.scope, site.space | marks.BUILT, ir.CALL))
        if isinstance(site, ir.Member):
            return self.add(ir.Member(site.name, site.at, site.of, site.space | marks.BUILT, ir.CALL))
        return UNKNOWN

    def call_in_disguise(self, callee: int, function: Node) -> None:
        raise NotImplementedError

    def fill(self, listed: Node, value: int) -> None:
        raise NotImplementedError

    # Types

    def on_struct_specifier(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            is_alone = node.parent is not None and node.parent.type in _DECLARATION_LISTS
            if name is not None and is_alone:
                return self._forward(name)
            return self.add(ir.Instance(*self.path(name, marks.TAG)))
        outer, variables, self.template = (self.scope, self.locals), self.template, ()
        last = self._enter_owner(name) if name else None
        holder, bases = self.scope, self._bases(node)
        scope, self.locals = self.open(Kind.CLASS, name), {}
        scope.bases, scope.type_parameters = bases, variables
        number, declared = self.scope, self.add(Body(self.scope))
        value = self.add(ir.Instance(declared))
        self.class_names[number] = self._plain(last) if last else ""
        if node.type == "enum_specifier":
            self._enumerators(node, body, value if name else self.primitive("int"), holder)
        else:
            self.each(body)
        self.scope = self._outside_structs(holder)
        if name is not None:
            space = _ANY_CLASS_NAME if self.is_cpp else TYPE | marks.TAG
            self.declare(self.class_names[number], name, declared, space)
        self.scope, self.locals = outer
        return value

    on_union_specifier = on_enum_specifier = on_class_specifier = on_struct_specifier

    def _outside_structs(self, scope: int) -> int:
        """In C, a struct has no names of its own but its fields'."""
        while not self.is_cpp and self.scopes[scope].kind == Kind.CLASS:
            scope = self.scopes[scope].parent
        return scope

    def _bases(self, node: Node) -> tuple[int, ...]:
        clauses = (child for child in node.named_children if child.type == "base_class_clause")
        return tuple(self.mark(base, ir.INHERIT) for base in self.each(next(clauses, None)) if base)

    def _enumerators(self, node: Node, body: Node, value: int, holder: int) -> None:
        is_scoped = node.children[1].type in ("class", "struct")
        for enumerator in body.named_children:
            if enumerator.type == "enumerator" and (name := enumerator.child_by_field_name("name")):
                self.field(enumerator, "value")
                binding = self.declare(self.text(name), name, value)
                if not is_scoped:
                    self.bind_as(self.text(name), binding, self._outside_structs(holder))
            else:
                self.visit(enumerator)

    def on_type_definition(self, node: Node) -> int:
        written, first = node.child_by_field_name("type"), len(self.scopes)
        base = self.visit(written)
        is_unnamed = len(self.scopes) > first and written and written.child_by_field_name("name") is None
        for declarator in node.children_by_field_name("declarator"):
            name, value = self.declared(declarator, base)
            if name is not None:
                self._alias(name, value)
                if is_unnamed and value == base:
                    self.scopes[first].definition = self.definition_at.get(name.start_byte, -1)
        return UNKNOWN

    def on_alias_declaration(self, node: Node) -> int:
        self._alias(node.child_by_field_name("name") or node, self.field(node, "type"))
        return UNKNOWN

    def _alias(self, name: Node, value: int) -> None:
        outer, scope = self.scope, self.open(Kind.ALIAS)
        scope.result, scope.type_parameters, self.template = value, self.template, ()
        alias, self.scope = self.add(Body(self.scope)), outer
        self.declare(self.text(name), name, alias, VALUE | TYPE)

    def on_template_declaration(self, node: Node) -> int:
        outer, listed = self.scope, node.child_by_field_name("parameters")
        self.open(Kind.BLOCK)
        self.template = tuple(map(self._template_parameter, listed.named_children if listed else ()))
        for child in node.named_children[1:]:
            self.visit(child)
        self.scope, self.template = outer, ()
        return UNKNOWN

    def _template_parameter(self, node: Node) -> int:
        if node.type.endswith("template_parameter_declaration") and node.named_child_count:
            node = node.named_children[-1]
        if "type_parameter" in node.type:
            name = node.named_children[0] if node.named_child_count else None
        else:
            self.field(node, "type")
            name = name_in(node.child_by_field_name("declarator"))[0]
        variable = self.add(ir.TypeVariable(self.text(name), default=self.field(node, "default_type")))
        self.bind_as(self.text(name), Binding(variable, VALUE | TYPE))
        return variable

    def on_friend_declaration(self, node: Node) -> int:
        """A friend function belongs to the namespace around the class."""
        for child in node.named_children:
            if child.type == "function_definition":
                name, holder = name_in(child.child_by_field_name("declarator"))[0], self._holder()
                self.visit(child)
                if name and (bindings := self.scopes[holder].names.get(self._plain(name))):
                    self.bind_as(self._plain(name), bindings.pop(), self.enclosing(Kind.MODULE))
            elif child.type != "declaration":
                self.visit(child)
        return UNKNOWN

    # Namespaces

    def on_namespace_definition(self, node: Node) -> int:
        """A namespace's `result` holds its full name. An unnamed or inline one adds nothing to that."""
        outer, name = (self.scope, self.linkage), node.child_by_field_name("name")
        if name is None:
            self.linkage = marks.INTERNAL
        elif node.children[0].type != "inline":
            for part in self.text(name).split("::"):
                self._open_namespace(part.strip(), name)
        self.each(node.child_by_field_name("body"))
        self.scope, self.linkage = outer
        return UNKNOWN

    def _open_namespace(self, name: str, at: Node) -> None:
        holder, around = self.scope, self.expressions[self.scopes[self.scope].result]
        full_name = f"{around.name}.{name}" if holder and isinstance(around, ir.Builtin) else name
        self.open(Kind.MODULE, at).result = self.builtin(full_name)
        self.bind_as(name, Binding(self.add(Body(self.scope)), TYPE), holder)

    def on_namespace_alias_definition(self, node: Node) -> int:
        name, value = node.child_by_field_name("name") or node, UNKNOWN
        pending = [node.named_children[-1]]
        while pending:
            part = pending.pop()
            if part.named_child_count:
                pending += reversed(part.named_children)
            else:
                value = self.member(value, part, TYPE) if value else self.name(part, TYPE)
        self.declare(self.text(name), name, value, TYPE).is_alias = True
        return UNKNOWN

    def on_using_declaration(self, node: Node) -> int:
        if not node.named_child_count:
            return UNKNOWN
        is_directive = node.children[1].type in ("namespace", "enum")
        index = self.path(node.named_children[-1], TYPE if is_directive else VALUE | TYPE)[0]
        site = self.expressions[index]
        if is_directive:
            self.scopes[self._holder()].bases += (self.mark(index, ir.SILENT),) if index else ()
        elif isinstance(site, ir.Member):
            is_constructor = self.text(node.named_children[-1]).count(site.name) > 1 and self._is_in(
                Kind.CLASS
            )
            key = marks.CONSTRUCTOR if is_constructor else site.name
            every_overload = self.add(ir.Member(key, site.at, site.of, site.space, ir.SILENT))
            self.declare(key, node, every_overload, _ANY_CLASS_NAME).is_alias = True
            site.role = ir.SILENT if is_constructor else ir.IMPORT
        return UNKNOWN
