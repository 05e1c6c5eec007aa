"""Includes, macros and conditions. What the grammar leaves unparsed is read as tokens."""

import re
from bisect import bisect_right
from collections.abc import Collection
from itertools import accumulate

from tree_sitter import Node

from codewell.graph import ir
from codewell.graph.ir import TYPE, UNKNOWN, VALUE, Binding, Kind
from codewell.languages.c import marks
from codewell.languages.c.conditionals import NEVER, Branch, conditionals
from codewell.languages.extractor import Extractor

_KEYWORDS = frozenset(
    """
    if else do while for switch case break continue return goto sizeof defined catch __attribute__ __VA_ARGS__
    static const inline struct void char int long unsigned true false NULL
    """.split()  # noqa: SIM905
)
_TOKEN = re.compile(
    rb"""/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
    rb"|#+\s*\w+|\w++\s*(?=##)"  # pasted into another name
    rb"|(?P<joint>\.|->|::)?\b(?P<name>[A-Za-z_]\w*+)(?!\s*##)(?P<call>\s*\()?",
    re.DOTALL,
)
_GUARD = re.compile(rb"\s*#\s*define\s+(\w+)(?:[ \t]+1)?[ \t]*(?:\n|/)")
_REST_OF_DIRECTIVE = re.compile(rb"(?:[^\n\\]+|\\\n?)*+")
_MACRO_CALL = re.compile(rb"[A-Z](?<!\w.)[A-Z0-9_]++(?= ?\()")
_NO_EFFECT = re.compile(rb"/\*.*?\*/|//.*|\(void\) *\(?\w+\)?|while *\(0\)", re.DOTALL)
_CONSTANT = re.compile(r"[A-Z\d][A-Z\d_]*|do|void|true|false|nullptr|\w*noo?p\w*")
_TEXT = frozenset({"comment", "string_content", "raw_string_content", "preproc_arg"})


class CPreprocessor(Extractor):
    def run(self) -> ir.Facts:
        super().run()
        branches = [branch for conditional in conditionals(self.source) for branch in conditional.branches]
        self._note_conditions(branches)
        for branch in branches:
            if not branch.is_parsed and NEVER not in branch.flags:
                self._tokens(branch.start, branch.end)
        self._add_macro_calls([branch for branch in branches if not branch.is_parsed])
        return self.facts

    def _note_conditions(self, branches: list[Branch]) -> None:
        """A header's guard is not one."""
        line_ends = list(accumulate(length + 1 for length in self.facts.line_lengths))
        conditions = []
        for branch in branches:
            guard = _GUARD.match(self.source, branch.start)
            if not guard or branch.flags != (f"!{guard[1].decode()}",):
                first, last = (bisect_right(line_ends, offset) + 1 for offset in (branch.start, branch.end))
                conditions += [(first, last, flag) for flag in branch.flags]
        self.facts.conditions = tuple(conditions)

    def _add_macro_calls(self, unparsed: list[Branch]) -> None:
        """Those that stand where no call can: among fields or enumerators, or as annotations."""
        sites = {
            site.at: site for site in self.expressions if type(site) is ir.Name or type(site) is ir.Member
        }
        for match in _MACRO_CALL.finditer(self.source):
            start, end = match.span()
            if site := sites.get(start):
                site.role = ir.CALL if site.role == ir.READ else site.role
            elif not any(branch.start <= start < branch.end for branch in unparsed):
                node = self._root.descendant_for_byte_range(start, end)
                if (
                    node
                    and node.type not in _TEXT
                    and node.parent
                    and node.parent.type != "preproc_function_def"
                ):
                    self.add(ir.Name(match[0].decode(), start, 0, ir.MACRO, ir.CALL))

    def on_preproc_include(self, node: Node) -> int:
        path = node.child_by_field_name("path")
        if path is not None and path.type in ("string_literal", "system_lib_string"):
            self.add(ir.Import(self.text(path), path.start_byte))
        return UNKNOWN

    def on_preproc_def(self, node: Node) -> int:
        name, listed = node.child_by_field_name("name") or node, node.child_by_field_name("parameters")
        definition = self.definition_at.get(name.start_byte, -1)
        if definition < 0:
            return UNKNOWN
        start = (listed or name).end_byte
        body = _REST_OF_DIRECTIVE.match(self.source, start)
        assert body
        own = {self.text(name), *map(self.text, listed.named_children if listed else ())}
        value, modifiers = UNKNOWN, marks.IS_MACRO | (marks.TAKES_ARGUMENTS if listed else 0)
        if (word := body[0].strip().decode(errors="replace")).isidentifier() and word not in own:
            value = self.add(ir.Name(word, self.source.index(word.encode(), start), 0, VALUE | TYPE))
        else:
            self._tokens(start, body.end(), own)
        if listed and _is_stub(body[0], own):
            modifiers |= marks.IS_STUB
        self.bind_as(
            self.text(name), Binding(value, VALUE | TYPE | ir.MACRO, 0, definition, modifiers=modifiers), 0
        )
        return UNKNOWN

    on_preproc_function_def = on_preproc_def

    def _tokens(self, start: int, end: int, hidden: Collection[str] = ()) -> None:
        """The names in text that was not parsed."""
        last, scope = UNKNOWN, max(self.enclosing(Kind.MODULE), 0)
        for token in _TOKEN.finditer(self.source, start, end):
            name, role = (token["name"] or b"").decode(), ir.CALL if token["call"] else ir.READ
            if not name or name in hidden or name in _KEYWORDS:
                last = UNKNOWN
            elif token["joint"]:
                of = last if token["joint"] == b"::" else UNKNOWN
                last = self.add(ir.Member(name, token.start("name"), of, VALUE | TYPE, role))
            else:
                last = self.add(ir.Name(name, token.start("name"), scope, VALUE | TYPE, role))


def _is_stub(body: bytes, parameters: set[str]) -> bool:
    """It is empty, or a constant."""
    effect = _NO_EFFECT.sub(b"", body).decode(errors="replace")
    words = re.findall(r"\w+", effect)
    is_constant = all(map(_CONSTANT.fullmatch, words)) and parameters.isdisjoint(words)
    return is_constant and not re.search(r"\w *\(", effect)
