"""Ruby's classes, modules and methods, with the calls that declare them."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, Body, Kind, Step
from codewell.languages.ruby.expressions import RubyExpressions
from codewell.languages.ruby.spaces import CONSTANT, INSTANCE, MIXINS, SINGLETON, Mixin

_MIXINS = {"include": Mixin.INCLUDED, "prepend": Mixin.PREPENDED, "extend": Mixin.EXTENDED}


class RubyDeclarations(RubyExpressions):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.class_name = ""
        self.method: tuple[str, int] | None = None  # its name and its namespace
        self.includer = UNKNOWN  # stands for the class that includes this module, while that is being set up

    @contextmanager
    def inside(self, holder: int, *, is_on_class: bool, space: int = INSTANCE) -> Iterator[None]:
        """Code whose `self` is that class, or an instance of it."""
        saved = self.this, self.holder, self.space, self.is_on_class
        self.holder, self.space, self.is_on_class = holder, space, is_on_class
        self.this = self.self_in(holder, is_on_class)
        yield
        self.this, self.holder, self.space, self.is_on_class = saved

    def self_in(self, holder: int, is_on_class: bool) -> int:
        scope = self.scopes[holder]
        if scope.kind == Kind.EXTENSION:
            return scope.result if is_on_class else self.add(ir.Instance(scope.result))
        instance = self.add(ir.Receiver(holder) if holder else Body(0))
        return self.derive(Step.CLASS, instance) if is_on_class else instance

    def on_class(self, node: Node) -> int:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("superclass")
        if name is None:
            return UNKNOWN
        superclass = self.visit(written)
        site = self.expressions[superclass]
        if isinstance(site, ir.Name) and site.name == self.text(name):  # which is not yet defined here
            site.scope = max(self.scopes[self.namespace()].parent, 0)
        saved, self.locals = (self.locals, self.class_name, self.method, self.includer), {}
        self.class_name, self.method, self.includer = self.text(name).rpartition(":")[2], None, UNKNOWN
        body = self.class_body(name, superclass, node.child_by_field_name("body"))
        self.locals, self.class_name, self.method, self.includer = saved
        self.bind_constant(name, body)
        return body

    on_module = on_class

    def class_body(self, name: Node | None, superclass: int, body: Node | None) -> int:
        outer = self.scope
        self.open(Kind.CLASS, name)
        value = self.add(Body(self.scope))
        with self.inside(self.scope, is_on_class=True):
            if superclass:
                self.mix_in(Mixin.SUPERCLASS, superclass)
            self.visit(body)
        self.scope = outer
        return value

    def mix_in(self, how: Mixin, module: int) -> None:
        scope, site = self.scopes[self.holder], self.expressions[module]
        if isinstance(site, ir.Name | ir.Member) and site.role == ir.READ:
            site.role = ir.INHERIT
        self.bind_as(MIXINS, ir.Binding(module, ir.FIXTURE, modifiers=how), self.holder)
        if how < Mixin.EXTENDED and self.holder:
            scope.bases = (self.add(ir.Instance(module)), *scope.bases)

    def mixins(self, verb: str, receiver: int, modules: tuple[int, ...]) -> bool:
        """`include A, B`, also on the class that a hook is given. False if it is some other call."""
        is_passed_on = receiver == self.includer != UNKNOWN
        is_own = receiver == self.this and self.method is None and (self.is_on_class or not self.holder)
        site = self.expressions[receiver]
        if (
            verb in _MIXINS
            and isinstance(site, ir.Name | ir.Member)
            and site.space == CONSTANT
            and not is_own
        ):
            # Whether that line runs is unknown, so even `Cart.prepend` leaves the class's own methods first.
            with self.inside(self.extension(receiver), is_on_class=True):
                for module in reversed(modules):
                    self.mix_in(Mixin.EXTENDED if verb == "extend" else Mixin.INCLUDED, module)
            return True
        if verb not in _MIXINS or not (is_passed_on or is_own):
            return False
        how = Mixin.EXTENDED if self.space == SINGLETON and not is_passed_on else _MIXINS[verb]
        for module in reversed(modules):
            self.mix_in(Mixin.PASSED_ON if is_passed_on and how == Mixin.EXTENDED else how, module)
        return True

    def passed_on(self) -> int:
        """A scope for the class methods that this module gives its includers."""
        self.scopes.append(ir.Scope(Kind.CLASS, self.scope, {}))
        self.mix_in(Mixin.PASSED_ON, self.add(Body(len(self.scopes) - 1)))
        return len(self.scopes) - 1

    def _singleton(self, node: Node | None) -> tuple[int, int]:
        """The scope and the namespace for the singleton methods of a value."""
        owner = self.visit(node)
        if owner == self.includer != UNKNOWN:
            return self.passed_on(), INSTANCE
        is_own = (owner == self.this and self.is_on_class) or self.text(node) == self.class_name
        if is_own:
            return self.holder, SINGLETON
        if node is not None and node.type in ("constant", "scope_resolution"):
            return self.extension(owner), SINGLETON
        # One object's own method is for no other, and may use those of its class.
        self.scopes.append(ir.Scope(Kind.CLASS, self.scope, {}))
        superclass = ir.Binding(self.derive(Step.CLASS, owner), ir.FIXTURE, modifiers=Mixin.SUPERCLASS)
        self.bind_as(MIXINS, superclass, len(self.scopes) - 1)
        return len(self.scopes) - 1, INSTANCE

    def on_singleton_class(self, node: Node) -> int:
        holder, space = self._singleton(node.child_by_field_name("value"))
        saved, self.method = self.method, None
        with self.inside(holder, is_on_class=True, space=space):
            self.field(node, "body")
        self.method = saved
        return UNKNOWN

    def on_singleton_method(self, node: Node) -> int:
        holder, space = self._singleton(node.child_by_field_name("object"))
        with self.inside(holder, is_on_class=True, space=space):
            return self.on_method(node)

    def on_method(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        saved, self.locals = (self.locals, self.includer), {}
        self.includer, parameters = UNKNOWN, node.child_by_field_name("parameters")
        if self.space == SINGLETON and self.text(name) in ("included", "prepended"):
            self.includer = self.self_in(self.holder, is_on_class=True)
        self.define(name, self.function(self.text(name), parameters, node.child_by_field_name("body")))
        self.locals, self.includer = saved
        return ir.OPAQUE

    def function(self, name: str, parameters: Node | None, body: Node | None) -> int:
        saved = self.scope, self.returns, self.method
        scope = self.open(Kind.FUNCTION)
        function, self.returns, self.method = self.add(Body(self.scope)), [], (name, self.space)
        with self.inside(self.holder, is_on_class=bool(self.space & SINGLETON)):
            self.parameters(parameters, [self.includer])
            value = self.visit(body)
        scope.result = self.union((*self.returns, value))
        self.scope, self.returns, self.method = saved
        return function

    def parameters(self, listed: Node | None, values: list[int]) -> None:
        for position, parameter in enumerate(listed.named_children if listed else ()):
            given = values[position] if position < len(values) else UNKNOWN
            if parameter.type == "splat_parameter":
                given = self.builtin("list", UNKNOWN)
            elif parameter.type == "hash_splat_parameter":
                given = self.builtin("map", UNKNOWN, UNKNOWN)
            default = self.field(parameter, "value")
            self.declare(parameter, given or (default if default >= len(ir.PRIMITIVES) else UNKNOWN))

    def define(self, name: Node, value: int, suffix: str = "", space: int = 0) -> None:
        """A method, named by a word or by a symbol."""
        binding = ir.Binding(
            value, space or self.space, definition=self.definition_at.get(name.start_byte, -1)
        )
        self.bind_as(self.word(name) + suffix, binding, self.holder)

    def word(self, name: Node) -> str:
        return self.text(name).strip(":\"'")

    def returning(self, value: int) -> int:
        """A method that gives this value."""
        self.scopes.append(ir.Scope(Kind.FUNCTION, self.scope, {}, result=value))
        return self.add(Body(len(self.scopes) - 1))

    def method_self(self) -> int:
        """`self`, in a method that would be defined here."""
        return self.self_in(self.holder, bool(self.space & SINGLETON))

    def on_alias(self, node: Node) -> int:
        name, original = node.child_by_field_name("name"), node.child_by_field_name("alias")
        if name is not None and original is not None:
            self.forward(name, self.method_self(), original)
        return ir.NULL

    def forward(self, name: Node, receiver: int, original: Node) -> None:
        """A method that only calls another."""
        self.define(name, self.returning(self.send(receiver, self.word(original), original.start_byte)))

    def macro(self, verb: str, listed: list[Node]) -> None:
        """A call in a class body that defines methods."""
        names = [node for node in listed if node.type in ("simple_symbol", "string")]
        options = {
            self.word(node.named_child(0)): node.child_by_field_name("value") or node
            for node in listed
            if node.type == "pair"
        }
        match verb:
            case "attr" | "attr_reader" | "attr_writer" | "attr_accessor":
                for name in names:
                    self._attribute(verb, name)
            case "alias_method" if len(names) == 2:
                self.forward(names[0], self.method_self(), names[1])
            case "module_function" if not listed:
                self.space = INSTANCE | SINGLETON
            case "module_function":
                for node in listed:
                    name = node.child_by_field_name("name") or node
                    for binding in self.scopes[self.holder].names.get(self.word(name), ()):
                        binding.space |= SINGLETON
            case "public" | "private" | "protected" if not listed and self.space != SINGLETON:
                self.space = INSTANCE
            case "delegate" if "to" in options and "prefix" not in options:
                self._delegate(options["to"], names)
            case "def_delegators" if names:
                self._delegate(names[0], names[1:])
            case "def_delegator" if len(names) > 1:
                self.forward(names[-1], self._delegated(names[0]), names[1])
            case "belongs_to" | "has_one" | "has_many" | "has_and_belongs_to_many" if names:
                self._association(names[0], "many" in verb, options)
            case "scope" if names and len(listed) > 1:
                self.define(names[0], self.returning(self.this), space=SINGLETON)

    def _attribute(self, verb: str, name: Node) -> None:
        if verb != "attr_writer":
            variable = self.add(ir.Member("@" + self.word(name), 0, self.method_self(), INSTANCE, ir.SILENT))
            self.define(name, self.returning(variable))
        if verb in ("attr_writer", "attr_accessor"):
            self.define(name, self.returning(UNKNOWN), suffix="=")

    def _delegate(self, target: Node, names: list[Node]) -> None:
        receiver = self._delegated(target)
        for name in names:
            self.forward(name, receiver, name)

    def _delegated(self, target: Node) -> int:
        word = self.word(target)
        if word == "class":
            return self.derive(Step.CLASS, self.method_self())
        if word[:1].isupper():
            return self._class_named(word)
        member = self.add(ir.Member(word, 0, self.method_self(), INSTANCE, ir.SILENT))
        return member if word.startswith("@") else self.add(ir.Call(member))

    def _association(self, name: Node, is_many: bool, options: dict[str, Node]) -> None:
        """Active Record names the class after the association, unless `class_name` does."""
        word = _singular(self.word(name)) if is_many else self.word(name)
        written = (
            self.word(options["class_name"]) if "class_name" in options else word.title().replace("_", "")
        )
        model = UNKNOWN if "polymorphic" in options else self._class_named(written)
        # A relation has its class's scopes and finders, so the class stands for it.
        self.define(name, self.returning(model if is_many else self.add(ir.Instance(model))))
        self.define(name, self.returning(UNKNOWN), suffix="=")

    def _class_named(self, written: str) -> int:
        first, *rest = written.removeprefix("::").split("::")
        value = self.add(
            ir.Name(first, 0, 0 if written.startswith("::") else self.scope, CONSTANT, ir.SILENT)
        )
        for part in rest:
            value = self.add(ir.Member(part, 0, value, CONSTANT, ir.SILENT))
        return value


def _singular(word: str) -> str:
    """By the regular rules. An irregular plural then names no class, which leaves its calls `possible`."""
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
