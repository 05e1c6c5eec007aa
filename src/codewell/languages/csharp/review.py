"""C#'s signatures, and the ways in which it supplies members."""

from collections.abc import Iterator

from tree_sitter import Node

from codewell.graph.resolve.rules import by_word
from codewell.graph.review.syntax import Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader, child_of

_TYPES = words("class_declaration record_declaration struct_declaration")


class CSharpReview(SignatureReader):
    overloads_anywhere = marks_overrides = True
    stand_ins = r"^\s*(?:#if\b|namespace (?:System|Microsoft)\b)"
    built_in = words(
        "Action Attribute Console Directory Environment Exception File Func Index Lazy List Lock Match Math"
        " Monitor Path PriorityQueue Queue Random Range Stack Stream Task TimeProvider Timer Tuple"
        " Type Version"
    )
    standard_members = members(
        ": Deconstruct Equals GetHashCode GetType MemberwiseClone ReferenceEquals ToString",
        "enum IComparable: CompareTo HasFlag",
        "Exception: Data GetBaseException HResult HelpLink InnerException Message Source StackTrace",
        "IDisposable IEquatable: Dispose",
    )
    open_types = r"\A[^{]*\bpartial\b"  # a generator may write another part

    functions = words("method_declaration constructor_declaration local_function_statement")
    parameter_lists = words("parameter_list")
    result_field = "returns"
    calls = words("invocation_expression object_creation_expression")
    argument_lists, keyword_arguments = words("argument_list"), words("argument")
    literals = by_word(
        string="string_literal", number="integer_literal real_literal", boolean="boolean_literal"
    )
    primitives = by_word(string="string", number="int long double float decimal", boolean="bool")
    guards = {"preproc_if": ""}  # noqa: RUF012

    def signature(self, name: Node) -> Signature | None:
        node = name.parent
        if node and node.type in _TYPES and node.child_by_field_name("name") == name:
            return self.function(node, name) if child_of(node, self.parameter_lists) else None
        return super().signature(name)

    def function(self, node: Node, name: Node) -> Signature:
        signature = super().function(node, name)
        listed = child_of(node, self.parameter_lists)
        first = child_of(listed, ["parameter"]) if listed else None
        if not first or "this" not in map(self.text, first.children):
            return signature
        return Signature(signature.parameters[1:], signature.result, has_receiver=True)

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            if node.type == "parameter":
                is_optional = bool(child_of(node, ["="])) or "Optional" in self.text(node).partition("]")[0]
                name, written = self.field(node, "name"), self.field(node, "type")
                yield self.parameter(name.lstrip("@"), written, is_optional=is_optional, by_keyword=True)
        if name := self.field(listed, "name"):  # `params`, which the grammar leaves unwrapped
            yield Parameter(name, self.field(listed, "type"), by_keyword=True, is_rest=True)

    def end_of_callee(self, call: Node) -> int:
        return (call.child_by_field_name("initializer") or call).start_byte

    def keyword(self, argument: Node) -> str:
        return super().keyword(argument).lstrip("@")
