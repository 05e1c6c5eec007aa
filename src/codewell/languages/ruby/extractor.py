"""Ruby's calls and blocks. A block may run with another `self`, which the method that takes it decides."""

import re

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import UNKNOWN, Body, Kind, Step
from codewell.languages.ruby.declarations import RubyDeclarations
from codewell.languages.ruby.spaces import INSTANCE, OWN_CLASS, SINGLETON, Mixin

_LOADERS = {"require": "", "require_relative": "./", "require_dependency": "", "autoload": ""}
_SENDERS = frozenset({"send", "__send__", "public_send", "try"})
_CLASS_MAKERS = {"Class": "new", "Module": "new", "Struct": "new", "Data": "define"}
_GROUPS = frozenset(
    {"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"}
)
_LETS = frozenset({"let", "let!", "subject", "subject!", "define_method"})
_CALLBACK = re.compile(r"(?:before|after|around)_\w+|validate|helper_method|rescue_from")
_EXAMPLES = frozenset(
    {"it", "specify", "scenario", "test", "should", "setup", "teardown", "before", "after", "around"}
)
_ITERATORS = re.compile(
    r"(?:reverse_|find_)?each(?:_with_index|_with_object)?|(?:flat_|filter_)?map!?|collect|select!?|filter|reject!?"
    r"|find|detect|(?:any|all|none|one)\?|(?:sort|min|max|group|index)_by|sum|count|partition|delete_if|to_h"
)


class RubyExtractor(RubyDeclarations):
    def on_identifier(self, node: Node) -> int:
        value = super().on_identifier(node)
        if self.is_on_class and (name := self.text(node)) not in self.locals:
            if name == "new":
                self._construction(value, None, self.this, node)
            elif self.method is None:
                self.macro(name, [])
        return value

    def on_call(self, node: Node) -> int:
        written, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        listed, block = node.child_by_field_name("arguments"), node.child_by_field_name("block")
        nodes = [one for one in listed.named_children if not one.is_extra] if listed else []
        verb, receiver = self.text(method) or "call", self.visit(written) if written else self.this
        if verb in _LOADERS and nodes and nodes[-1].type == "string" and nodes[-1].named_child_count == 1:
            self.add(ir.Import(_LOADERS[verb] + self.word(nodes[-1]), nodes[-1].start_byte))
            return ir.OPAQUE
        if written is not None and _CLASS_MAKERS.get(self.text(written).lstrip(":")) == verb:
            return self._made_class(node, self.text(written), nodes, block)
        if verb == "class" and written is not None:
            return self.derive(Step.CLASS, receiver)
        arguments = self.each(listed)
        if verb in _SENDERS and nodes and nodes[0].type == "simple_symbol":
            method, verb, nodes, arguments = nodes[0], self.word(nodes[0]), nodes[1:], arguments[1:]
        if self.mixins(verb, receiver, arguments):
            return ir.OPAQUE
        if method is not None and method.type == "super":
            call = self.on_super(method, arguments)
        else:
            call = self.send(receiver, verb, (method or node).start_byte, arguments)
        if verb == "new" and method is not None:
            self._construction(call, written, receiver, method)
        if nodes:
            self._named_methods(verb, receiver, nodes)
        if receiver == self.this and self.method is None and self.is_on_class:
            self.macro(verb, nodes)
        if block is None:
            return ir.NULL if verb in ("raise", "fail") and written is None else call
        is_on_self = receiver == self.this or (verb in _GROUPS and self.text(written) == "RSpec")
        if is_on_self and self.method is None and self._declaring_block(verb, nodes, arguments, block):
            return call
        return self._call_with_block(verb, receiver, call, block)

    def on_super(self, node: Node, arguments: tuple[int, ...] = ()) -> int:
        """A call of the enclosing method's name, on what comes after its class among the ancestors."""
        if self.method is None:
            return UNKNOWN
        (name, space), parents = self.method, self.add(ir.Derived(Step.SUPER, self.this, self.holder))
        return self.add(
            ir.Call(self.add(ir.Member(name, node.start_byte, parents, space, ir.CALL)), arguments)
        )

    def _construction(self, call: int, written: Node | None, receiver: int, new: Node) -> None:
        """`Cart.new` is a call of the class, and so is a bare `new` in one of its class methods."""
        expression = self.expressions[call]
        assert isinstance(expression, ir.Call)
        expression.constructs = True
        if written is not None and written.type in ("constant", "scope_resolution"):
            self.mark(receiver, ir.CALL)
        elif self.class_name and self.holder == self.namespace():
            is_own = (receiver == self.this and self.is_on_class) or self.text(written) == "self.class"
            if is_own:
                self.add(ir.Name(self.class_name, new.start_byte, self.holder, OWN_CLASS, ir.CALL))

    def _named_methods(self, verb: str, receiver: int, nodes: list[Node]) -> None:
        """Symbols that stand for methods: `map(&:total)`, `method(:total)`, `before_save :round`."""
        if nodes[-1].type == "block_argument" and self.source.startswith(b"&:", nodes[-1].start_byte):
            element = receiver if verb in ("tap", "then") else self.derive(Step.ELEMENT, receiver)
            self.send(element, self.text(nodes[-1])[2:], nodes[-1].start_byte + 2)
        if verb == "method":
            symbols = nodes[:1]
        elif self.is_on_class and receiver == self.this and _CALLBACK.fullmatch(verb):
            options = (one for one in nodes if self.text(one).startswith(("if:", "unless:", "with:")))
            symbols = [*nodes, *(option.named_children[-1] for option in options)]
            receiver = self.self_in(self.holder, is_on_class=False)
        else:
            return
        for symbol in symbols:
            if symbol.type == "simple_symbol":
                self.add(ir.Member(self.word(symbol), symbol.start_byte + 1, receiver, INSTANCE))

    def _made_class(self, call: Node, maker: str, nodes: list[Node], block: Node | None) -> int:
        """`Class.new(Base) do … end`, and `Struct.new(:x, :y)`."""
        name = call.parent.child_by_field_name("left") if call.parent else None
        values = [self.visit(node) for node in nodes]
        superclass = values[0] if values and maker.endswith("Class") else UNKNOWN
        saved, self.method = (self.method, self.class_name), None
        self.class_name = self.text(name) if name and name.type == "constant" else ""
        body = self.class_body(
            name if self.class_name else None, superclass, block and block.child_by_field_name("body")
        )
        self.method, self.class_name = saved
        return body

    # Blocks

    def _declaring_block(self, verb: str, nodes: list[Node], arguments: tuple[int, ...], block: Node) -> bool:
        """The blocks of test runners and of Rails. False if this is none of them."""
        parameters, body = block.child_by_field_name("parameters"), block.child_by_field_name("body")
        is_named = bool(nodes) and nodes[0].type == "simple_symbol"
        if verb in _GROUPS:
            self._group(nodes, arguments, block)
        elif not self.is_on_class:
            return False
        elif verb in _LETS:
            outer = self._enter()
            function = self.function(self.word(nodes[0]) if is_named else verb, parameters, body)
            self._leave(outer, parameters)
            if is_named:
                self.define(nodes[0], function)
            if verb.startswith("subject"):
                self.bind_as("subject", ir.Binding(function, INSTANCE), self.holder)
        elif verb in _EXAMPLES or _CALLBACK.fullmatch(verb):
            with self.inside(self.holder, is_on_class=False):
                self._block(block)
        elif verb == "class_methods":
            with self.inside(self.passed_on(), is_on_class=True):
                self._block(block)
        elif verb in ("included", "prepended"):
            saved, self.includer = self.includer, self.this
            self._block(block)
            self.includer = saved
        else:
            return False
        return True

    def _group(self, nodes: list[Node], arguments: tuple[int, ...], block: Node) -> None:
        """A group of examples is a class, which inherits from the group around it."""
        outer, around = self.scope, self.add(Body(self.holder))
        scope = self.open(Kind.CLASS)
        with self.inside(self.scope, is_on_class=True):
            self.mix_in(Mixin.SUPERCLASS, around)
            self._block(block)
        if nodes and nodes[0].type in ("constant", "scope_resolution"):
            scope.names["described_class"] = [ir.Binding(self.returning(arguments[0]), INSTANCE | SINGLETON)]
            built = self.returning(self.add(ir.Instance(arguments[0])))
            scope.names.setdefault("subject", [ir.Binding(built, INSTANCE)])
        self.scope = outer

    def _call_with_block(self, verb: str, receiver: int, call: int, block: Node) -> int:
        if verb in ("class_eval", "module_eval", "class_exec", "module_exec"):
            holder = self.holder if receiver in (self.this, self.includer) else self.extension(receiver)
            saved, self.method = (self.method, self.includer), None
            with self.inside(holder, is_on_class=True):
                self.includer = self.this if receiver == self.includer != UNKNOWN else UNKNOWN
                self._block(block)
            self.method, self.includer = saved
        elif verb in ("instance_eval", "instance_exec", "define_method", "define_singleton_method"):
            this, is_on_instance = self.this, verb == "define_method"
            self.this = self.add(ir.Instance(receiver)) if is_on_instance else receiver
            self._block(block)
            self.this = this
        elif verb in ("tap", "then", "yield_self"):
            value = self._block(block, receiver)
            return receiver if verb == "tap" else value
        elif _ITERATORS.fullmatch(verb):
            value = self._block(block, self.derive(Step.ELEMENT, receiver), call)
            return self.builtin("list", value) if verb in ("map", "collect", "filter_map") else call
        else:
            self._block(block, UNKNOWN, call)
        return call

    def _block(self, block: Node, first: int = UNKNOWN, call: int = UNKNOWN) -> int:
        """Its parameters are what the called method yields. `first` is the first one, if that is known."""
        parameters, outer = block.child_by_field_name("parameters"), self._enter()
        count, expression = parameters.named_child_count if parameters else 1, self.expressions[call]
        callee = expression.callee if isinstance(expression, ir.Call) else UNKNOWN
        values = [self.derive(Step.PARAMETER, callee, position) for position in range(count)]
        if first and values:
            values[0] = self.intersection((values[0], first))
        with self.branch():
            self.parameters(parameters, values)
            if parameters is None and self.source.find(b"it.", *block.byte_range) >= 0:
                self.locals.setdefault("it", (values[0], -1))
            value = self.field(block, "body")
        self._leave(outer, parameters)
        return value

    def _enter(self) -> dict[str, tuple[int, int]]:
        outer, self.locals = self.locals, dict(self.locals)
        return outer

    def _leave(self, outer: dict[str, tuple[int, int]], parameters: Node | None) -> None:
        """What a block assigned to the variables around it stays."""
        own = re.findall(r"\w+", self.text(parameters))
        self.locals = {name: value if name in own else self.locals[name] for name, value in outer.items()}

    def on_lambda(self, node: Node) -> int:
        parameters, outer = node.child_by_field_name("parameters"), self._enter()
        saved, self.returns = self.returns, []
        self.parameters(parameters, [])
        self._block(node.child_by_field_name("body") or node)
        self.returns = saved
        self._leave(outer, parameters)
        return ir.OPAQUE

    def on_yield(self, node: Node) -> int:
        values, function = (
            self.each(node.named_child(0)) if node.named_child_count else (),
            self.enclosing(Kind.FUNCTION),
        )
        if function >= 0 and values:
            scope = self.scopes[function]
            scope.expected = self.union((scope.expected, self.builtin("tuple", *values)))
        return UNKNOWN
