"""Zig."""

from codewell.model.language import Language, Naming

ZIG = Language(
    "zig", "zig", grammar="tree_sitter_zig", naming=Naming(imports_are_paths=True), has_inline_tests=True
)
