"""PHP's names and types. A namespace is written with dots, as the `Import` that its names are members of."""

from tree_sitter import Node, Tree

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, Body, Kind, Step
from codewell.languages.extractor import Extractor
from codewell.languages.php.docblocks import SCALARS, Docblocks

RELATIVE_NAMES = ("self", "static", "parent")
CLASS_NAMES = frozenset({"name", "qualified_name", "relative_name", "relative_scope"})


class Class:
    """The one that is being read."""

    def __init__(self, scope: int = -1, body: int = UNKNOWN, this: int = UNKNOWN) -> None:
        self.scope, self.body, self.this = scope, body, this
        self.is_trait = False
        self.parent = UNKNOWN  # as `parent::` means it
        self.assigned: dict[str, list[int]] = {}  # to its properties


class Annotations(Extractor):
    def __init__(self, source: bytes, tree: Tree, definition_at: dict[int, int]) -> None:
        super().__init__(source, tree, definition_at)
        self.module, self.namespace = 0, ""
        self.imported: dict[str, str] = {}  # the full names of classes and namespaces, by their folded alias
        self.owner = Class()
        self.docblocks = Docblocks(self, self._documented_class)
        self._packages: dict[str, int] = {}
        self.any_list = self.builtin("list")

    def namespace_named(self, dotted: str) -> int:
        if dotted not in self._packages:
            self._packages[dotted] = self.add(ir.Import(dotted, 0, role=ir.SILENT))
        return self._packages[dotted]

    def full_name(self, written: str) -> str:
        first, dot, rest = written.replace("\\", ".").partition(".")
        if not first:
            return rest
        if first.lower() == "namespace" and dot:
            return f"{self.namespace}.{rest}".lstrip(".")
        return self.imported.get(first.lower(), f"{self.namespace}.{first}".lstrip(".")) + dot + rest

    def site(self, node: Node, space: int) -> int:
        """For the name of a class, a function or a constant."""
        written = self.text(node)
        if "\\" not in written:
            return self.add(ir.Name(written, node.start_byte, self.module, space))
        namespace, _, name = self.full_name(written).rpartition(".")
        return self.add(
            ir.Member(name, node.end_byte - len(name.encode()), self.namespace_named(namespace), space)
        )

    def class_named(self, node: Node | None) -> int:
        """What comes before `::`, or after `instanceof`."""
        if node is None or node.type not in CLASS_NAMES:
            return self.visit(node)
        word = self.text(node).lower()
        return self.relative(word) if word in RELATIVE_NAMES else self.site(node, TYPE)

    def relative(self, word: str) -> int:
        owner = self.owner
        if word == "parent":
            return owner.parent
        return owner.body if word == "self" and not owner.is_trait else owner.this

    def set_parent(self, base: int) -> None:
        """Traits come first among a class's bases, so `parent` is the base of a scope of its own."""
        self.scopes.append(ir.Scope(Kind.BLOCK, self.scope, {}, bases=(base,)))
        self.owner.parent = self.derive(Step.SUPER, self.add(Body(len(self.scopes) - 1)))

    def instance(self, generic: int, arguments: tuple[int, ...] = ()) -> int:
        if generic in (UNKNOWN, self.owner.parent) or (generic == self.owner.this and not arguments):
            return generic
        return self.add(
            ir.Instance(
                self.derive(Step.CLASS, generic) if generic == self.owner.this else generic, arguments
            )
        )

    def _documented_class(self, written: str, arguments: tuple[int, ...]) -> int:
        if written in RELATIVE_NAMES or written == "$this":
            return self.instance(self.relative(written), arguments)
        namespace, _, name = self.full_name(written).rpartition(".")
        site = self.add(ir.Member(name, 0, self.namespace_named(namespace), TYPE, ir.SILENT))
        return self.add(ir.Instance(site, arguments))

    def on_named_type(self, node: Node) -> int:
        word = self.text(node).lower()
        return SCALARS[word] if word in SCALARS else self.instance(self.class_named(node.named_child(0)))

    def on_primitive_type(self, node: Node) -> int:
        word = self.text(node).lower()
        return self.any_list if word in ("array", "iterable") else SCALARS.get(word, UNKNOWN)

    on_optional_type = Extractor.last

    def on_union_type(self, node: Node) -> int:
        options = self.each(node)
        return UNKNOWN if UNKNOWN in options else self.union(options)

    on_disjunctive_normal_form_type = on_type_list = on_union_type

    def on_intersection_type(self, node: Node) -> int:
        return self.intersection(self.each(node))

    def declared(self, written: int, documented: int) -> int:
        """A docblock may say more than the type beside it, or be out of date."""
        if not written or not documented:
            return written or documented
        are_classes = all(type(self.expressions[each]) is not ir.Builtin for each in (written, documented))
        return self.intersection((documented, written)) if are_classes else documented
