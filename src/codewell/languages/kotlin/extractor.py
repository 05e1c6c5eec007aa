"""Kotlin's declarations."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Binding, Body, Kind
from codewell.languages.extractor import Extractor
from codewell.languages.jvm import marks
from codewell.languages.jvm.marks import CONSTRUCTOR, STATIC
from codewell.languages.kotlin.expressions import KotlinExpressions, child_of, parts

_MODIFIERS = {"private": marks.PRIVATE, "expect": marks.EXPECT, "actual": marks.ACTUAL}
_TYPES = frozenset({"user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type"})
_MOVED_MODIFIERS = re.compile(rb"(?:\s*//.*)*\n[\s\w@]{1,400}constructor")  # which `repair` blanks
_JVM_NAME = re.compile(r'JvmName\(\s*(?:name\s*=\s*)?"([^"]+)"')


class _Modifiers(NamedTuple):
    words: frozenset[str] = frozenset()
    bits: int = 0
    java_names: tuple[str, ...] = ()


class KotlinExtractor(KotlinExpressions):
    on_package_header = Extractor.package

    def on_import(self, node: Node) -> int:
        if path := child_of(node, "qualified_identifier"):
            alias = self.word(child_of(node, "identifier"))
            self.add_import(parts(path), is_wildcard=child_of(node, "*") is not None, alias=alias)
        return UNKNOWN

    def on_file_annotation(self, node: Node) -> int:
        if given := _JVM_NAME.search(self.text(node)):
            self.bind_as(marks.FILE_CLASS + given[1], Binding(UNKNOWN))
        return self.last(node)

    def _modifiers(self, node: Node) -> _Modifiers:
        """Also visits its annotations."""
        listed, words, bits, java_names = child_of(node, "modifiers"), set(), 0, list[str]()
        self.each(listed)
        for child in [*self._annotations_apart(node), *(listed.named_children if listed else ())]:
            if (text := self.text(child)).startswith("@"):
                java_names += _JVM_NAME.findall(text)
                bits |= marks.HIDDEN if text.startswith("@Deprecated") and "HIDDEN" in text else 0
            else:
                words.add(text)
                bits |= _MODIFIERS.get(text, 0)
        return _Modifiers(frozenset(words), bits, tuple(java_names))

    def _annotations_apart(self, node: Node) -> Iterator[Node]:
        """Those that `repair` made statements of."""
        above = node.prev_named_sibling if self.scope == 0 else None
        while above and (above.is_extra or above.type.endswith("_expression")):
            if self.source[above.start_byte] == ord("@"):
                yield above
            above = above.prev_named_sibling

    def _declare(self, name: Node, value: int, space: int, modifiers: _Modifiers) -> None:
        definition = self.definition_at.get(name.start_byte, -1)
        for java_name in modifiers.java_names:
            function = value if space == METHOD else self.implied_function((), value)
            if space == VALUE:
                self.scopes[-1].is_variadic = True  # it may be the getter or the setter
            self.bind_as(marks.FOR_JAVA + java_name, Binding(function, METHOD, definition=definition))
        is_renamed = modifiers.java_names and space == METHOD
        self.bind(name, value, space).modifiers = modifiers.bits | (marks.RENAMED if is_renamed else 0)

    def _type_parameters(self, node: Node) -> tuple[int, ...]:
        listed = child_of(node, "type_parameters")
        if listed is None:
            return ()
        self.open(Kind.BLOCK)
        constraints, variables = child_of(node, "type_constraints"), []
        for parameter in parts(listed):
            if name := child_of(parameter, "identifier"):
                limits = [parameter, *(parts(constraints) if constraints else ())]
                own = [
                    limit for limit in limits if self.text(child_of(limit, "identifier")) == self.text(name)
                ]
                variables.append(self.type_variable(name, self.intersection(map(self._written_type, own))))
        return tuple(variables)

    def _written_type(self, node: Node | None) -> int:
        return (
            next((self.visit(child) for child in node.named_children if child.type in _TYPES), UNKNOWN)
            if node
            else UNKNOWN
        )

    # Classes

    def on_class_declaration(self, node: Node) -> int:
        name, modifiers = node.child_by_field_name("name"), self._modifiers(node)
        outer, is_companion = self.scope, node.type == "companion_object"
        is_member = self.scopes[outer].kind in (Kind.CLASS, Kind.INTERFACE)
        traits = STATIC if is_member and "inner" not in modifiers.words else 0
        traits |= marks.OBJECT if node.type != "class_declaration" else 0
        around = self.scopes[outer].names.get(marks.ITSELF, ())
        traits |= (modifiers.bits | sum(each.modifiers for each in around)) & marks.EXPECT
        body, own_type = self._class(node, name, modifiers, traits)
        if is_companion:
            self.bind_as(marks.COMPANION, Binding(own_type))
        if name:
            self._declare(name, body, TYPE, modifiers)
        elif is_companion:
            self.bind_as("Companion", Binding(body, TYPE))
        return UNKNOWN

    on_object_declaration = on_companion_object = on_class_declaration

    def on_object_literal(self, node: Node) -> int:
        return self._class(node, None, _Modifiers(), 0)[1]

    def _class(
        self, node: Node, name: Node | None, modifiers: _Modifiers, traits: int, base: int = UNKNOWN
    ) -> tuple[int, int]:
        """The class, and the type of its instances."""
        outer, specifiers = self.scope, child_of(node, "delegation_specifiers")
        variables = self._type_parameters(node)
        written = [parts(each)[-1] for each in parts(specifiers) if parts(each)] if specifiers else []
        written.sort(key=lambda each: each.type != "constructor_invocation")  # `super` means the class first
        bases = [
            self.mark(self.visit(each) if each.type in _TYPES else self._written_type(each), ir.INHERIT)
            for each in written
        ]
        scope = self.open_class(
            Kind.INTERFACE if child_of(node, "interface") else Kind.CLASS, name, variables, traits
        )
        number, scope.bases = self.scope, (base,) if base else tuple(bases)
        self.labels[number] = self.word(name) or "Companion"
        if "enum" in modifiers.words:
            self.make_enum(scope)
        elif "annotation" in modifiers.words:
            scope.bases += (self.library_type("Annotation"),)
        members = child_of(node, "class_body") or child_of(node, "enum_class_body")
        with self.assuming({}):
            self._primary_constructor(
                node, modifiers, has_others=child_of(members, "secondary_constructor") is not None
            )
            initialiser = self.scope
            self._build_bases(
                written, bases, self.scopes[number].parent if node.type == "object_literal" else initialiser
            )
            self._members(members, number, initialiser)
        if child_of(node, "fun") and members:
            functions = (each for each in parts(members) if each.type == "function_declaration")
            abstract = (each for each in functions if not child_of(each, "function_body"))
            self.make_functional([self.word(each.child_by_field_name("name")) for each in abstract])
        self.scope = outer
        return self.add(Body(number)), scope.result

    def _build_bases(self, written: list[Node], bases: list[int], scope: int) -> None:
        self.scope = scope
        for node, base in zip(written, bases, strict=True):
            if node.type == "constructor_invocation":
                callee = self.add(ir.Member(CONSTRUCTOR, node.start_byte, base, METHOD))
                self.call_with(callee, child_of(node, "value_arguments"))
            elif node.type == "explicit_delegation":
                self.visit(parts(node)[-1])

    def _members(self, body: Node | None, owner: int, initialiser: int) -> None:
        """Properties and `init` blocks see the primary constructor's parameters."""
        for member in parts(body) if body else ():
            self.scope = initialiser if member.type == "anonymous_initializer" else owner
            if member.type == "property_declaration":
                self._property(member, initialiser)
            elif member.is_error:
                self._members(member, owner, initialiser)
            else:
                self.visit(member)

    def _primary_constructor(self, node: Node, modifiers: _Modifiers, *, has_others: bool) -> None:
        """Leaves its scope open."""
        owner, written = self.scope, child_of(node, "primary_constructor")
        bits = self._modifiers(written).bits if written else 0
        if written and (moved := _MOVED_MODIFIERS.match(self.source, written.start_byte)):
            bits |= sum(_MODIFIERS.get(word, 0) for word in moved[0].decode(errors="replace").split()[-3:])
        scope = self.open(Kind.FUNCTION)
        number, function = self.scope, self.add(Body(self.scope))
        listed = child_of(written, "class_parameters")
        for parameter in parts(listed) if listed else ():
            if name := child_of(parameter, "identifier"):
                own, given = self._modifiers(parameter), child_of(parameter, "=")
                default = parts(parameter)[-1] if given else None
                type_ = self._parameter(scope, parameter, default, is_variadic="vararg" in own.words)
                if child_of(parameter, "val") or child_of(parameter, "var"):
                    del scope.names[self.word(name)]
                    self.scope = owner
                    self._declare(name, type_, VALUE, own)
                    self.scope = number
        if bits & marks.ACTUAL:
            _make_optional(scope)
        if (
            self.scopes[owner].kind == Kind.CLASS
            and node.type == "class_declaration"
            and (written or not has_others)
        ):
            self.bind_as(CONSTRUCTOR, Binding(function, METHOD, modifiers=bits), owner)
        if "data" in modifiers.words and written:
            self._data_members(owner, scope)

    def _data_members(self, owner: int, constructor: ir.Scope) -> None:
        copy = self.implied_function(constructor.parameters, self.scopes[owner].result)
        self.scopes[-1].signature, self.scopes[-1].parent = constructor.signature, owner
        _make_optional(self.scopes[-1])
        self.bind_as("copy", Binding(copy, METHOD), owner)
        for number, type_ in enumerate(constructor.parameters, 1):
            self.bind_as(f"component{number}", Binding(type_), owner)

    def on_enum_entry(self, node: Node) -> int:
        own_type, modifiers = self.scopes[self.scope].result, self._modifiers(node)
        if listed := child_of(node, "value_arguments"):
            constructor = self.add(ir.Member(CONSTRUCTOR, 0, own_type, METHOD))
            self.call_with(constructor, listed)
            self.mark(constructor, ir.SILENT)
        if child_of(node, "class_body"):
            self._class(node, None, _Modifiers(), 0, own_type)
        if name := child_of(node, "identifier"):
            self._declare(name, own_type, VALUE, modifiers._replace(bits=STATIC))
        return UNKNOWN

    def on_type_alias(self, node: Node) -> int:
        outer, name, modifiers = self.scope, node.child_by_field_name("type") or node, self._modifiers(node)
        variables = self._type_parameters(node)
        aliased, scope = self._written_type(node), self.open(Kind.ALIAS, name)
        scope.type_parameters, scope.result = variables, aliased
        alias, self.scope = self.add(Body(self.scope)), outer
        self._declare(name, alias, TYPE, modifiers)
        return UNKNOWN

    # Functions

    def on_function_declaration(self, node: Node) -> int:
        name, modifiers = node.child_by_field_name("name") or node, self._modifiers(node)
        self._declare(name, self._function(node, name, modifiers), METHOD, modifiers)
        return UNKNOWN

    def on_anonymous_function(self, node: Node) -> int:
        return self._function(node, None, _Modifiers())

    def on_secondary_constructor(self, node: Node) -> int:
        name, modifiers = child_of(node, "constructor") or node, self._modifiers(node)
        definition = self.definition_at.get(name.start_byte, -1)
        function = self._function(node, name, modifiers)
        self.bind_as(CONSTRUCTOR, Binding(function, METHOD, definition=definition, modifiers=modifiers.bits))
        return UNKNOWN

    def on_constructor_delegation_call(self, node: Node) -> int:
        owner = self.scopes[self.enclosing(Kind.CLASS)]
        built = owner.result if child_of(node, "this") else self.superclass(node)
        callee = self.add(ir.Member(CONSTRUCTOR, node.start_byte, built, METHOD))
        return self.call_with(callee, child_of(node, "value_arguments"))

    def _function(self, node: Node, name: Node | None, modifiers: _Modifiers) -> int:
        with self.assuming({}):
            variables = self._type_parameters(node)
            scope, has_parameters = self.open(Kind.FUNCTION, name), False
            function, scope.type_parameters = self.add(Body(self.scope)), variables
            self.labels[self.scope] = self.word(name)
            for child in node.named_children:
                if child.type == "function_value_parameters":
                    self._parameters(scope, child)
                    has_parameters = True
                elif child.type in _TYPES and has_parameters:
                    scope.result = self.visit(child)
                elif child.type in _TYPES:
                    scope.receiver = self.visit(child)
                elif child.type in ("function_body", "block", "constructor_delegation_call"):
                    self._body(scope, child)
        if name and not modifiers.bits & marks.PRIVATE:
            scope.result = self._public_type(scope.result)
        if modifiers.bits & marks.ACTUAL and node.type == "secondary_constructor":
            _make_optional(scope)  # its defaults are written on the `expect`
        return function

    def _body(self, function: ir.Scope, node: Node) -> None:
        value = self.last(node) if node.type == "function_body" else self.visit(node)
        if child_of(node, "="):
            self.expect(value, function.result)
            function.result = function.result or value

    def _parameters(self, scope: ir.Scope, listed: Node) -> None:
        is_variadic = False
        for child in listed.named_children:
            if child.type == "parameter_modifiers":
                self.visit(child)
                is_variadic = "vararg" in self.text(child).split()
            elif child.type == "parameter":
                following = child.next_sibling
                default = following.next_named_sibling if following and following.type == "=" else None
                while default and default.is_extra:
                    default = default.next_named_sibling
                self._parameter(scope, child, default, is_variadic=is_variadic)
                is_variadic = False

    def _parameter(self, scope: ir.Scope, node: Node, default: Node | None, *, is_variadic: bool) -> int:
        """The type that it has inside the function."""
        name, written = child_of(node, "identifier") or node, self._written_type(node)
        self.expect(self.visit(default), written)
        scope.parameters += (written,)
        scope.signature += (ir.Parameter(self.word(name), default is not None, is_variadic),)
        scope.required += default is None and not is_variadic
        type_ = self.library_type("Array", written) if is_variadic else written
        self.bind_local(name, type_)
        return type_

    # Properties

    def on_property_declaration(self, node: Node) -> int:
        if self.scopes[self.scope].kind not in (Kind.BLOCK, Kind.FUNCTION):
            self._property(node, self.scope)
            return UNKNOWN
        self._modifiers(node)
        variable = child_of(node, "variable_declaration") or child_of(node, "multi_variable_declaration")
        self.declare_local(variable, self._initial_value(node))
        return UNKNOWN

    def _initial_value(self, node: Node) -> int:
        if sign := child_of(node, "="):
            return self.visit(
                next((child for child in parts(node) if child.start_byte >= sign.end_byte), None)
            )
        delegate = self.visit(child_of(node, "property_delegate"))
        provided = self.silent_call(delegate, "provideDelegate", (UNKNOWN, UNKNOWN))
        return self.union(
            self.silent_call(each, "getValue", (UNKNOWN, UNKNOWN)) for each in (provided, delegate)
        )

    def _property(self, node: Node, initialiser: int) -> None:
        variable, modifiers = child_of(node, "variable_declaration"), self._modifiers(node)
        name = child_of(variable, "identifier")
        with self.assuming({}):
            self.scope = initialiser
            value = self._initial_value(node)
            value = value if modifiers.bits & marks.PRIVATE else self._public_type(value)
        with self.assuming({}):
            variables = self._type_parameters(node)
            receiver, type_ = self._written_type(node), self._written_type(variable)
            self.expect(value, type_)
            type_, accessors = (
                type_ or value,
                [child for child in parts(node) if child.type in ("getter", "setter")],
            )
            if receiver or accessors:
                scope = self.open(Kind.FUNCTION)
                scope.type_parameters, scope.receiver, scope.result = variables, receiver, type_
                self.labels[number := self.scope] = self.word(name)
                for accessor in accessors:
                    self._accessor(scope, accessor)
                type_ = self.add(ir.Call(self.add(Body(number)))) if receiver else scope.result
        if name:
            java_names = [given for accessor in accessors for given in self._java_names_of(accessor)]
            self._declare(
                name, type_, VALUE, modifiers._replace(java_names=(*modifiers.java_names, *java_names))
            )

    def _java_names_of(self, accessor: Node) -> list[str]:
        """From the text, since `repair` blanks an accessor's annotations."""
        start = (accessor.prev_sibling or accessor).end_byte
        end = (child_of(accessor, "function_body") or accessor).start_byte
        return _JVM_NAME.findall(self.source[start:end].decode(errors="replace"))

    def _public_type(self, value: int) -> int:
        """Others see an anonymous object as the type that it extends."""
        type_ = self.expressions[value]
        literal = self.literal(type_.type) if isinstance(type_, ir.Instance) else None
        return literal.bases[0] if literal and literal.definition < 0 and len(literal.bases) == 1 else value

    def _accessor(self, property_: ir.Scope, node: Node) -> None:
        with self.assuming({}):
            self.open(Kind.BLOCK)
            self.bind_as("field", Binding(property_.result))
            if name := child_of(node, "identifier"):
                self.bind(name, property_.result)
            body = child_of(node, "function_body")
            if body and node.type == "getter":
                self._body(property_, body)
            else:
                self.visit(body)


def _make_optional(function: ir.Scope) -> None:
    function.signature = tuple(replace(parameter, is_optional=True) for parameter in function.signature)
