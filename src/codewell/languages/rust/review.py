"""Rust's signatures, and the ways in which it supplies names."""

from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from codewell.graph.resolve.rules import by_word
from codewell.graph.review.syntax import Parameter, Signature, members, words
from codewell.languages.nodes import named_children
from codewell.languages.signatures import SignatureReader

_INTEGERS = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize"


class RustReview(SignatureReader):
    built_in = words(
        f"{_INTEGERS} f32 f64 bool char str AsMut AsRef Box Clone Copy Default Drop Eq Err Extend Fn FnMut"
        " FnOnce From FromIterator Future Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd"
        " Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Vec drop size_of alloc core std"
        " assert assert_eq assert_ne dbg debug_assert eprintln format matches panic print println todo"
        " unimplemented unreachable vec write writeln"
    )
    standard_members = members(
        # What derived and blanket implementations give.
        ": borrow borrow_mut clone clone_from default eq fmt from hash into into_iter ne to_owned to_string"
        " try_from try_into type_id clamp cmp ge gt le lt max min partial_cmp",
        "AsMut AsRef: as_mut as_ref",
        "Clone Copy Debug Default Display Drop Eq From Hash Into Ord PartialEq PartialOrd Send Sync TryFrom:",
    )
    open_types = r"#\[derive\([^)]*\b(?!(?:Clone|Copy|Debug|Default|(?:Partial)?(?:Eq|Ord)|Hash|Serialize"
    open_types += r"|Deserialize)\b)[A-Z]"
    open_modules = r"^(?!macro_rules)[\w:]+!"

    functions = words("function_item function_signature_item")
    manners = words("async unsafe")
    calls, argument_lists = words("call_expression"), words("arguments")
    literals = by_word(
        string="string_literal raw_string_literal",
        number="integer_literal float_literal",
        boolean="boolean_literal",
    )
    primitives = by_word(string="&str", number=f"{_INTEGERS} f32 f64", boolean="bool")

    def function(self, node: Node, name: Node) -> Signature:
        given = named_children(node.child_by_field_name("parameters"))
        signature = super().function(node, name)
        has_attributes = any(one.type == "attribute_item" for one in given)  # such as a build flag
        return replace(
            signature,
            has_receiver=any(map(self._is_receiver, given[:1])),
            is_opaque=signature.is_opaque or has_attributes,
        )

    def _is_receiver(self, node: Node) -> bool:
        return node.type == "self_parameter" or self.field(node, "pattern") == "self"

    def parameters(self, listed: Node) -> Iterator[Parameter]:
        for node in named_children(listed):
            if node.type == "variadic_parameter":
                yield Parameter("...", is_rest=True)
            elif node.type != "attribute_item" and not self._is_receiver(node):
                yield self.parameter(self.field(node, "pattern"), self.field(node, "type"))
