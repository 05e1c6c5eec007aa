"""A Vue, Svelte or Astro file: its scripts, and then its markup, which sees their names."""

from tree_sitter import Node, Parser, Tree

from codewell.graph import ir
from codewell.graph.ir import DEFAULT_EXPORT, UNKNOWN, Kind, Step
from codewell.languages.javascript.extractor import EcmaExtractor
from codewell.languages.javascript.spelling import TAG, camel_case, pascal_case
from codewell.languages.javascript.templates import Part, Piece, template_of

_SPELLING = ir.METHOD  # the namespace of a tag's other spelling, where it hides no variable


class ComponentExtractor(EcmaExtractor):
    """The file itself is the component, so it has no default export but itself."""

    def __init__(self, language: str, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self._language, self._parser = language, Parser(tree.language)
        self._members: list[int] = []  # objects whose members the markup uses by their bare names
        self._registered = set[str]()
        self._markup = 0
        self._items = UNKNOWN

    def run(self) -> ir.Facts:
        super().run()
        self.open(Kind.BLOCK).bases = tuple(self._members)
        self._markup = self.scope
        for piece in template_of(self._language, self.source).pieces:
            scope = self.scope
            try:
                self._read(piece)
            except RecursionError:
                self.scope, self.facts.is_complete = scope, False
        return self.facts

    def export(self, exported: str, value: int, name: Node | None) -> None:
        """Vue's `export default { … }`, perhaps through `defineComponent`."""
        call = self.expressions[value]
        given = call.arguments[0] if isinstance(call, ir.Call) and call.arguments else value
        options = self.literal(given)
        if exported != DEFAULT_EXPORT or options is None or options.kind != Kind.OBJECT:
            super().export(exported, value, name)
            return
        self.scopes[self.facts.exports].bases += (given,)  # for `extends` and `mixins`
        self._members += options.bases
        for key in ("components", "props", "filters", "data", "setup"):
            for binding in options.names.get(key, ()):
                inner = self.literal(binding.value)
                self._members.append(inner.result if inner and inner.kind == Kind.FUNCTION else binding.value)
                if inner and key == "components":
                    self._registered.update(inner.names)

    def on_class_declaration(self, node: Node) -> int:
        """A component written as a class."""
        body = self.on_class(node)
        if self.source.endswith(b"default ", 0, node.start_byte):
            self._members.append(self.add(ir.Instance(body)))
        return body

    def on_call_expression(self, node: Node) -> int:
        value = super().on_call_expression(node)
        call = self.expressions[value]
        if isinstance(call, ir.Call) and self.text(node.child_by_field_name("function")) == "defineProps":
            self._members += call.type_arguments + call.arguments
        return value

    def on_identifier(self, node: Node, space: int = ir.VALUE) -> int:
        """In Svelte, `$cart` reads the store `cart`."""
        name = self.text(node)
        if self._language == "svelte" and name[:1] == "$" and name[1:] in self.scopes[0].names:
            self.add(ir.Name(name[1:], node.start_byte + 1, self.scope))
            return UNKNOWN
        return self.name(node, space)

    def _read(self, piece: Piece) -> None:
        text = self.source[piece.start : piece.end].decode(errors="replace")
        match piece.part:
            case Part.OPEN:
                self.open(Kind.BLOCK)
            case Part.CLOSE:
                self.scope = max(self.scopes[self.scope].parent, self._markup)
            case Part.SOURCE:
                module = self.add(ir.Import(text, piece.start))
                self.scopes[self._markup].bases += (self.silent_member(module, DEFAULT_EXPORT), module)
            case Part.TAG if "." not in text:
                self._tag(text, piece.start)
            case Part.TAG | Part.CALLED:
                self.mark(self._code(piece), ir.CALL)
            case Part.ITEMS:
                self._items = self.derive(Step.ELEMENT, self._code(piece))
            case _ if text.strip():
                self._code(piece)

    def _tag(self, written: str, at: int) -> None:
        """In Vue, `<line-item>` may be `LineItem` or `lineItem`."""
        options = (
            (pascal_case(written), camel_case(written), written) if self._language == "vue" else (written,)
        )
        declared = (name for name in options if name in self._registered or name in self.scopes[0].names)
        name = next(declared, options[0])
        if name != written and written not in self.scopes[self._markup].names:
            meant = self.add(ir.Name(name, 0, self._markup, TAG, ir.SILENT))
            self.bind_as(written, ir.Binding(meant, _SPELLING, is_alias=True), self._markup)
        self.add(ir.Name(written, at, self.scope, TAG if name == written else _SPELLING, ir.CALL))

    def _code(self, piece: Piece) -> int:
        """Parses a piece on its own, so that a fault in it costs no other, and moves its sites back."""
        before, after = (b"", b"") if piece.part == Part.STATEMENTS else (b"(", b"\n)")
        code = before + self.source[piece.start : piece.end] + after
        code += b"=>0" if piece.part == Part.NAMES else b""
        saved, first = (self.source, self.definition_at), len(self.expressions)
        self.source, self.definition_at = code, {}
        try:
            root = self._parser.parse(code).root_node
            if piece.part == Part.NAMES:
                return self._declare(root)
            statement = root.named_child(0) if root.named_child_count == 1 else None
            return self.last(statement if statement and statement.type == "expression_statement" else root)
        finally:
            self.source, self.definition_at = saved
            for expression in self.expressions[first:]:
                if isinstance(expression, ir.Site):
                    expression.at += piece.start - len(before)

    def _declare(self, root: Node) -> int:
        value, self._items = self._items, UNKNOWN
        function = root.named_child(0).named_child(0) if not root.has_error else None
        listed = function.child_by_field_name("parameters") if function else None
        for parameter in listed.named_children if listed else ():
            declared = self.field(parameter, "type")
            self.destructure(parameter.child_by_field_name("pattern") or parameter, declared or value)
            value = UNKNOWN
        return UNKNOWN
