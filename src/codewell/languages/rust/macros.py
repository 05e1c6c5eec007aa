"""Rust's macros, whose arguments and bodies are bare tokens to the grammar."""

import re

from tree_sitter import Node, Parser

from codewell.graph import ir
from codewell.graph.ir import METHOD, TYPE, UNKNOWN, VALUE, Kind, Step
from codewell.languages.rust.items import RustItems
from codewell.languages.rust.modules import MACRO_EXPORT

_BEYOND_CHAINS = re.compile(rb"\||\{\s|::<")  # a closure, a block, a struct literal or type arguments


class RustMacros(RustItems):
    def on_macro_definition(self, node: Node) -> int:
        binding = self.bind(node.child_by_field_name("name") or node, UNKNOWN, ir.MACRO)
        binding.modifiers = MACRO_EXPORT if "macro_export" in self.attributes(node) else 0
        for rule in node.named_children:
            if body := rule.child_by_field_name("right"):
                self._tokens(body)
        return UNKNOWN

    def on_macro_invocation(self, node: Node) -> int:
        name = node.child_by_field_name("macro")
        self.mark(self.path(name, ir.MACRO), ir.CALL)
        values = self._arguments(node.named_children[-1]) if node.named_child_count else ()
        return self.builtin("list", *values[:1]) if self.text(name) == "vec" else UNKNOWN

    def _arguments(self, tree: Node) -> tuple[int, ...]:
        """Most macros take expressions, and are parsed so where following chains would miss something."""
        if _BEYOND_CHAINS.search(self.source, *tree.byte_range):
            root = Parser(self.grammar, included_ranges=[tree.range]).parse(self.source).root_node
            parsed = root.descendant_for_byte_range(*tree.byte_range)
            if parsed and parsed.byte_range == tree.byte_range and not parsed.has_error:
                return (self.visit(parsed),) if parsed.type == "block" else self.each(parsed)
        return self._tokens(tree)

    def _tokens(self, tree: Node) -> tuple[int, ...]:
        """Follows the chains among tokens, such as `a::b(c).d()?`."""
        outer, tokens = self.scope, tree.children
        kinds = [token.type for token in tokens] + ["", ""]
        values, value, in_closure_head = [], UNKNOWN, False
        for index, token in enumerate(tokens):
            kind, before, after = kinds[index], kinds[index - 1], kinds[index + 1]
            if kind == "|":
                in_closure_head = not in_closure_head and before != "identifier" and before != "token_tree"
            elif (
                kind == "identifier"
                and (in_closure_head or before in ("let", "mutable_specifier", "fn", "for"))
                and before != "."
            ):
                if self.scope == outer:
                    self.open(Kind.BLOCK)
                self.bind_local(token, UNKNOWN)
            elif kind == "identifier" and after != ":" and (after != "=" or before == "."):
                is_call = after == "token_tree" and self.source.startswith(b"(", token.end_byte)
                space = ir.MACRO if after == "!" else TYPE if after == "::" else VALUE
                if before == ".":
                    value = self.member(value, token, METHOD if is_call or after == "::" else VALUE)
                elif before == "::":
                    value = self.member(value, token, space | METHOD | TYPE)
                else:
                    value = self.name(token, space | TYPE if self.text(token)[:1].isupper() else space)
                self.mark(value, ir.CALL if after == "!" else ir.READ)
            elif kind in ("self", "crate", "super"):
                value = self.path(token, TYPE) if after == "::" else self.receiver()
            elif kind == "metavariable" and self.text(token) == "$crate":
                value = self.add(ir.Import("crate", token.start_byte, self.scope, ir.SILENT))
            elif kind in ("token_tree", "token_repetition"):
                arguments = self._tokens(token)
                is_call = before == "identifier" and self.source.startswith(b"(", token.start_byte)
                value = self.call(value, arguments) if is_call else UNKNOWN
            elif kind in ("?", "await"):
                value = self.derive(Step.UNWRAP if kind == "?" else Step.AWAIT, value)
            elif kind not in (".", "::"):
                if kind in (",", ")", "]"):
                    values.append(value)
                value = UNKNOWN
        self.scope = outer
        return tuple(values)
