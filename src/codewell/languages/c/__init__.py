"""C and C++, which share headers, macros and a version."""

from collections.abc import Sequence

import re2

from codewell.model.code import Definition
from codewell.model.language import Language, Naming, deferred

_CPP_ONLY = (
    rb"\n[ \t]*(?:namespace[ \w:]*\{|template ?<|(?:public|private|protected):|class \w[^;\n]*\{"
    rb"|using (?:namespace |[\w:]+(?:;| =))|#include <[a-z_]+>|class \w+;|virtual \w"
    rb"|\w[\w (,*<]*?(?:\w::\w|\bconst \w+ ?&))"
)


def _only_declares(source: bytes, definitions: Sequence[Definition]) -> bool:
    """Never true of a C++ header: that is where a class and its documentation live."""
    if any(definition.kind in ("class", "module") for definition in definitions):
        return False
    bodies = sum(found.end_line - found.start_line for found in definitions if found.kind == "function")
    return bodies < source.count(b"\n") / 10


class _Linkage(Naming, frozen=True):
    """A macro or a `static` stays in its file, unless that is a header."""

    def is_hidden(self, path: str, definition: Definition) -> bool:
        is_local = definition.signature.startswith(("static ", "#")) and "." not in definition.qualified
        return is_local and not path.rpartition(".")[2].lower().startswith(("h", "in"))


C = Language(
    "c",
    extensions="c h",
    version=2,
    grammar="tree_sitter_c",
    dialect=lambda source: "cpp" if re2.search(_CPP_ONLY, source) else "c",  # a `.h` file may hold C++
    repair=deferred("codewell.languages.c.repair:repair"),
    bodies=deferred("codewell.languages.c.bodies:bodies"),
    only_declares=_only_declares,
    extractor=deferred("codewell.languages.c.extractor:CExtractor"),
    rules=deferred("codewell.languages.c.rules:CRules"),
    review=deferred("codewell.languages.c.review:CReview"),
    naming=_Linkage(constructor_has_class_name=True, modules_are_namespaces=True),
    family="c",
)
CPP = Language(
    "cpp",
    extensions="cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl cu cuh ino",
    version=C.version,
    grammar="tree_sitter_cpp",
    folder="c",
    repair=C.repair,
    extractor=C.extractor,
    rules=C.rules,
    review=deferred("codewell.languages.c.review:CppReview"),
    routes=deferred("codewell.languages.c.routes:CppRoutes"),
    naming=C.naming,
    family="c",
)
