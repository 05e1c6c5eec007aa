"""C and C++, which share headers, macros and a version."""

import re
from collections.abc import Sequence

from codewell.model.code import TYPE_KINDS, Definition
from codewell.model.language import Language, Naming

_CPP_ONLY = (
    rb"\n[ \t]*(?:namespace[ \w:]*\{|template ?<|(?:public|private|protected):|class \w[^;\n]*\{|using \w"
    rb"|#include <[a-z_]+>)"
)
_MACRO = rb"[A-Z][A-Z0-9]*_[A-Z0-9_]+"
_ARGUMENTS = rb"(?:\([^()\n]*(?:\([^()\n]*\)[^()\n]*)?\))?"
_NOISE = (
    # A macro alone on its line, outside any function.
    rb"\n(%(macro)s)(?=\n)"
    # An attribute before a declaration, or before a class's name.
    rb"|\n(?:class |struct )(%(macro)s%(arguments)s) (?=\w+ *(?:final\b|[:{\n]))"
    rb"|\n[ ]{0,2}(%(macro)s) (?=(?:[\w:<>]+[ *&]+)+[\w:]+\()"
    rb"| (__(?:init|exit|user|iomem|percpu|rcu|always_inline|maybe_unused|must_check|read_mostly|initdata))\b"
) % {b"macro": _MACRO, b"arguments": _ARGUMENTS}
# An attribute after a declarator: `int count GUARDED_BY(mutex);`.
_TRAILER = rb" (?<=[a-z)_] )(?<!return )(?<!else )(?<!case )(?<!define )(%s)(?=;| \{)" % (_MACRO + _ARGUMENTS)
# Several conditional branches may each open the same block; a header's C++ guard does so always.
_EXTERN_C = rb'\n#\s*if[^\n]*__cplusplus[^\n]*\n(extern "C" \{|\}[^\n]*)(?=\n#\s*endif)'


def _blank(source: bytes, *patterns: bytes) -> bytes:
    """Replaces the group that matched with spaces."""
    text = bytearray(source)
    for pattern in patterns:
        for match in re.finditer(pattern, source):
            start, end = match.span(match.lastindex or 0)
            text[start:end] = b" " * (end - start)
    return bytes(text)


def _only_declares(source: bytes, definitions: Sequence[Definition]) -> bool:
    """Never true of a C++ header: that is where a class and its documentation live."""
    if any(definition.kind in ("class", "module") for definition in definitions):
        return False
    bodies = sum(found.end_line - found.start_line for found in definitions if found.kind == "function")
    return bodies < source.count(b"\n") / 10


class _Linkage(Naming, frozen=True):
    """A macro or a `static` stays in its file, unless that is a header."""

    def is_private(self, path: str, definition: Definition, parent: Definition) -> bool:
        is_header = path.rpartition(".")[2].startswith(("h", "in"))
        is_local = definition.signature.startswith(("static ", "#")) and parent.kind not in TYPE_KINDS
        return is_local and not is_header

    def is_hidden(self, path: str, definition: Definition) -> bool:
        return path.endswith(".c") and definition.signature.startswith("static ")


C = Language(
    "c",
    extensions="c h",
    grammar="tree_sitter_c",
    dialect=lambda source: "cpp" if re.search(_CPP_ONLY, source) else "c",  # a `.h` file may hold C++
    repair=lambda source: _blank(source, _NOISE, _EXTERN_C),
    only_declares=_only_declares,
    naming=_Linkage(members_are_fields=True, imports_are_paths=True),
    family="c",
)
CPP = Language(
    "cpp",
    extensions="cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl cu cuh ino",
    version=C.version,
    grammar="tree_sitter_cpp",
    folder="c",
    repair=lambda source: _blank(source, _NOISE, _TRAILER, _EXTERN_C),
    naming=_Linkage(constructor_has_class_name=True, imports_are_paths=True, modules_are_namespaces=True),
    family="c",
)
