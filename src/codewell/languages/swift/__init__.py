"""Swift."""

from codewell.model.language import Language, Naming

SWIFT = Language(
    "swift",
    "swift",
    interpreters="swift",
    grammar="tree_sitter_swift",
    naming=Naming(constructors=("init",), overloads=True),
)
