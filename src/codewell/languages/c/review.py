"""C's and C++'s signatures, and what the preprocessor may hide."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.review.syntax import Call, Parameter, Signature, words
from codewell.languages.signatures import SignatureReader


class CReview(SignatureReader):
    overloads_anywhere = True  # a prototype, a macro of the same name, or a twin under a build flag
    stand_ins = r"^#\s*(?:el)?if.*(?:HAVE_|_WIN|_MSC_|_VERSION|__cplusplus *[<>]|__[A-Z]+__)"
    open_types = r"^\s*[A-Z][A-Z\d_]+\s*(?:\(.*\))?;?\s*$|\b(?:struct|union)\s*\{"  # macros, nameless members

    calls, argument_lists = words("call_expression new_expression"), words("argument_list")
    spreads = words("parameter_pack_expansion")
    guards = {"preproc_if": "", "preproc_ifdef": r"\A#\s*ifdef", "preproc_else": ""}  # noqa: RUF012

    def signature(self, name: Node) -> Signature | None:
        node = name
        while (
            node.parent
            and node.parent.type == "qualified_identifier"
            and node.end_byte == node.parent.end_byte
        ):
            node = node.parent
        declarator = node.parent
        if declarator is None or declarator.type != "function_declarator":
            return None
        signature = self.function(declarator, declarator)
        return replace(signature, is_opaque=signature.is_opaque or self._takes_anything(declarator))

    def _takes_anything(self, declarator: Node) -> bool:
        return self.field(declarator, "parameters") == "()"

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in listed.children:
            written = self.text(node).partition("=")[0].strip()
            if node.type in ("...", "variadic_parameter", "variadic_parameter_declaration"):
                yield Parameter("...", is_rest=True)
            elif (
                written.isupper() and written.isidentifier()
            ) or node.type == "identifier":  # perhaps a macro
                yield Parameter(written, is_rest=True)
            elif node.type.endswith("parameter_declaration") and written != "void":
                name = self.field(node, "declarator").lstrip("*& ")
                is_optional = node.type == "optional_parameter_declaration"
                yield Parameter(name, written.removesuffix(name).strip(), is_optional)

    def call(self, node: Node, given: list[Node]) -> Call:
        """A macro may stand for several arguments."""
        call = super().call(node, given)
        has_macro = any(
            one.type == "call_expression" and self.field(one, "function").isupper() for one in given
        )
        return replace(call, spreads=call.spreads or has_macro)


class CppReview(CReview):
    def signature(self, name: Node) -> Signature | None:
        """Any class can be made from another of its kind."""
        node = name.parent
        if node and node.type in ("class_specifier", "struct_specifier") and node.child_by_field_name("body"):
            return Signature((Parameter("the original", self.text(name), is_optional=True, takes="object"),))
        return super().signature(name)

    def _takes_anything(self, declarator: Node) -> bool:
        return False
