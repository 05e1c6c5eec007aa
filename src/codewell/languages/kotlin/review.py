"""Kotlin's signatures, and the ways in which it supplies members."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.resolve.rules import by_word
from codewell.graph.review.syntax import Call, Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader, child_of

_PARAMETERS = words("parameter class_parameter")


class KotlinReview(SignatureReader):
    overloads_anywhere = marks_overrides = narrows_types = True
    stand_ins = r"^package kotlinx?\b|\b(?:expect|actual) (?:\w+ )*(?:fun|class)\b"
    built_in = words(
        "Any Array Boolean Char Collection Comparable Double Error Exception Float Int Iterable Lazy List"
        " Long Map Nothing Pair Regex Result Sequence Set String Throwable Triple Unit TODO also apply"
        " arrayOf assert buildList buildString check checkNotNull emptyList error lazy let listOf mapOf maxOf"
        " minOf mutableListOf print println repeat require requireNotNull run runCatching setOf with"
    )
    standard_members = members(
        ": also apply component1 component2 component3 copy equals hashCode javaClass let run serializer"
        " takeIf takeUnless to toString",
        "enum: compareTo entries name ordinal valueOf values",
        "Closeable: close use",
        "Comparable: compareTo",
        "Exception RuntimeException: cause message printStackTrace",
        "Listed Serializable:",
    )

    functions = words("function_declaration")
    parameter_lists = words("function_value_parameters class_parameters")
    manners = words("suspend")
    calls, argument_lists = words("call_expression"), words("value_arguments")
    spreads, keyword_arguments = words("spread_expression"), words("value_argument")
    literals = by_word(string="string_literal", number="number_literal")
    primitives = by_word(string="String", number="Int Long Double Float", boolean="Boolean")

    def signature(self, name: Node) -> Signature | None:
        node = name.parent
        if node and node.type == "class_declaration" and node.child_by_field_name("name") == name:
            primary, body = child_of(node, ["primary_constructor"]), child_of(node, ["class_body"])
            if (body and child_of(body, ["secondary_constructor"])) or "invoke(" in self.text(body):
                return Signature(is_opaque=True)
            return self.function(primary, name) if primary else None
        return super().signature(name)

    def function(self, node: Node, name: Node) -> Signature:
        """An override has the defaults of what it overrides."""
        signature = super().function(node, name)
        if {"override", "actual"}.isdisjoint(self.text(child_of(node, ["modifiers"])).split()):
            return signature
        return replace(
            signature, parameters=tuple(replace(p, is_optional=True) for p in signature.parameters)
        )

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        parts = [one for one in listed.children if not one.is_extra]
        for before, node, after in zip(parts, parts[1:], parts[2:], strict=False):
            if node.type in _PARAMETERS:
                modifiers = f"{self.text(before)} {self.text(child_of(node, ['modifiers']))}"
                yield self.parameter(
                    self.text(child_of(node, ["identifier"])),
                    self.text(node).partition(": ")[2].partition(" =")[0],
                    is_optional=after.type == "=" or bool(child_of(node, ["="])),
                    by_keyword=True,
                    is_rest="vararg" in modifiers.split(),
                )

    def end_of_callee(self, call: Node) -> int:
        return (child_of(call, ["annotated_lambda"]) or call).start_byte

    def call(self, node: Node, given: list[Node]) -> Call:
        outer = node.parent if node.parent and node.parent.type == node.type else node
        has_lambda = any(child_of(one, ["annotated_lambda"]) for one in (node, outer))
        return replace(super().call(node, given), fills_last=has_lambda)

    def keyword(self, argument: Node) -> str:
        return self.text(named_children(argument)[0]) if child_of(argument, ["="]) else ""
