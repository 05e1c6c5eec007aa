"""Kotlin."""

from codewell.model.language import Language, Naming

KOTLIN = Language(
    "kotlin",
    extensions="kt kts",
    interpreters="kotlin",
    grammar="tree_sitter_kotlin",
    naming=Naming(constructors=("constructor",)),
    family="jvm",
)
