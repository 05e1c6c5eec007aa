"""Ruby's signatures, and the ways in which it supplies methods."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.review.syntax import Call, Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader


class RubyReview(SignatureReader):
    is_dynamic = reopens_types = True
    stand_ins = r"\bmethod_defined\?|RUBY_VERSION|^(?:class|module) (?:Array|Hash|Kernel|Object|String)\b"
    standard_members = members(
        ": class clone display dup eql? fail format freeze frozen? hash inspect is_a? itself load loop method"
        " name new nil? open p print puts raise respond_to? select send sleep system tap test then to_s warn",
        "ArgumentError RuntimeError StandardError: backtrace cause full_message message",
        "Comparable: between? clamp",
    )
    open_types = r"\b(?:def self\.new|method_missing|define_\w*method|\w+_eval|delegate|def_delegators?"
    open_types += r"|alias\w*|attr\w*)\b"

    functions = words("method singleton_method")
    calls, argument_lists = words("call"), words("argument_list")
    before_arguments = rb"(?:\.new)?\s*"
    spreads = words("splat_argument hash_splat_argument forward_argument")
    guards = {  # noqa: RUF012
        "call": r"\A[^\n]*\b(?:Argument|NoMethod|Name)Error\b",
        "if": r"\A[^\n]*\b(?:respond_to|defined)\?",
        "if_modifier": r"\b(?:respond_to|defined)\?",
    }

    def function(self, node: Node, name: Node) -> Signature:
        signature = super().function(node, name)
        return replace(signature, gathers_keywords=not any(one.by_keyword for one in signature.parameters))

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            name = self.field(node, "name") or self.text(node)
            has_default = node.child_by_field_name("value") is not None
            if node.type in ("splat_parameter", "forward_parameter"):
                yield Parameter(name, is_rest=True)
            if node.type in ("hash_splat_parameter", "forward_parameter"):
                yield Parameter(name, by_position=False, by_keyword=True, is_rest=True)
            elif node.type == "keyword_parameter":
                yield Parameter(name, "", has_default, by_position=False, by_keyword=True)
            elif node.type in ("identifier", "optional_parameter", "destructured_parameter"):
                yield Parameter(name, "", has_default)

    def end_of_callee(self, call: Node) -> int:
        block = call.child_by_field_name("block")
        return block.start_byte if block else call.end_byte

    def call(self, node: Node, given: list[Node]) -> Call:
        call = super().call(node, [one for one in given if one.type != "block_argument"])
        is_assigned = node.parent is not None and node.parent.child_by_field_name("left") == node
        return replace(call, spreads=call.spreads or is_assigned)

    def keyword(self, argument: Node) -> str:
        return self.field(argument, "key").strip(":\"'") if argument.type == "pair" else ""
