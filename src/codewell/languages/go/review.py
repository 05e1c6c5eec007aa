"""Go's signatures."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.resolve.rules import by_word
from codewell.graph.review.syntax import Call, Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader

_INTEGERS = "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr byte rune"


class GoReview(SignatureReader):
    built_in = words(
        f"{_INTEGERS} any append bool cap clear close comparable complex copy delete error float32 float64"
        " imag len make max min new panic print println real recover string"
    )
    standard_members = members(f"{_INTEGERS} bool float32 float64 string list map:", "error: Error")

    functions = words("function_declaration method_declaration method_elem")
    result_field = "result"
    calls, argument_lists = words("call_expression"), words("argument_list")
    spreads = words("variadic_argument")
    literals = by_word(
        string="interpreted_string_literal raw_string_literal",
        number="int_literal float_literal",
        boolean="true false",
    )
    primitives = by_word(string="string", number=f"{_INTEGERS} float32 float64", boolean="bool")

    def function(self, node: Node, name: Node) -> Signature:
        result = node.child_by_field_name("result")
        if result and result.type == "parameter_list":
            types = [one.type for one in self.parameters(result)]
        else:
            types = [self.text(result)] if result else []
        return replace(
            super().function(node, name),
            result=", ".join(types),
            results=len(types),
            has_receiver=node.type != "function_declaration",
        )

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            is_rest = node.type == "variadic_parameter_declaration"
            for name in [self.text(one) for one in node.children_by_field_name("name") if one.is_named] or [
                ""
            ]:
                yield self.parameter(name, self.field(node, "type"), is_rest=is_rest)

    def call(self, node: Node, given: list[Node]) -> Call:
        call = replace(super().call(node, given), results=self._results_taken(node))
        if len(given) == 1 and given[0].type == "call_expression":  # it may give several values
            return replace(call, arguments=("",), spreads=True)
        return call

    def _results_taken(self, call: Node) -> int | None:
        values = call.parent
        if values is None or values.type != "expression_list" or values.parent is None:
            is_operand = values is not None and values.type in ("selector_expression", "binary_expression")
            return 1 if is_operand else None
        if len(named_children(values)) > 1:
            return 1
        if values.parent.type in ("short_var_declaration", "assignment_statement"):
            return len(named_children(values.parent.child_by_field_name("left")))
        return None
