"""PHP's signatures, and the ways in which it supplies members."""

from collections.abc import Iterator

from tree_sitter import Node

from codewell.graph.review.syntax import Parameter, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader


class PhpReview(SignatureReader):
    is_dynamic = reads_missing_members = True
    stand_ins = r"!\s*\\?(?:function|class|interface)_exists\(|PHP_VERSION"
    standard_members = members(
        "enum: cases from name tryFrom value",
        "Exception InvalidArgumentException LogicException RuntimeException: getCode getFile getLine"
        " getMessage getPrevious getTrace getTraceAsString",
        "ArrayAccess Countable IteratorAggregate JsonSerializable Stringable:",
    )
    open_types = r"\bfunction __(?:call|callStatic|get)\b"

    functions = words("function_definition method_declaration")
    manners = words("static")
    calls = words(
        "function_call_expression member_call_expression nullsafe_member_call_expression"
        " scoped_call_expression object_creation_expression"
    )
    argument_lists, keyword_arguments = words("arguments"), words("argument")
    spreads = words("variadic_unpacking variadic_placeholder")
    guards = {  # noqa: RUF012
        "if_statement": r"\A[^{]*\b(?:function|method|class|interface)_exists\([^{]*\bNAME\b",
        "method_declaration": r"expectException\(\\?(?:ArgumentCount|Type)?Error::",
    }

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            name, written = self.field(node, "name").lstrip("&$"), self.field(node, "type")
            if node.type == "variadic_parameter":
                yield Parameter("", written, by_position=False, by_keyword=True, is_rest=True)
            else:
                is_optional = node.child_by_field_name("default_value") is not None
                yield Parameter(name, written, is_optional, by_keyword=True)
        yield Parameter("", is_rest=True)  # spare arguments are ignored
