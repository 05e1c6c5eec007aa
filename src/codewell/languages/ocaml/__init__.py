"""OCaml. One grammar reads both implementations and interfaces."""

import re

from codewell.model.code import Definition
from codewell.model.language import Conventions, Language, Naming


class _Naming(Naming, frozen=True):
    def fits(self, definition: Definition, line: int, before: str, after: str) -> bool:
        """Without `rec`, a name means something else until its definition has ended."""
        is_recursive = re.match(r"(?:let\S* rec|and)\b", definition.signature)
        return line > definition.end_line or bool(is_recursive and line >= definition.start_line)

    def imported_paths(self, name: str, importer: str) -> list[str]:
        return [f"{name[:1].lower()}{name[1:]}.ml", f"{name}.ml"]


OCAML = Language(
    "ocaml",
    extensions="ml mli",
    version=1,
    grammar="tree_sitter_ocaml:language_ocaml",
    extra="ocaml",
    naming=_Naming(receivers=(), wildcard_imports=r"\b(?:open!?|include) +[A-Z]|\b[A-Z]\w*\.[(\[{]"),
    conventions=Conventions(declaration_paths=(r"\.mli$",)),
)
