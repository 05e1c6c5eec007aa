"""Julia."""

from codewell.model.language import Language, Naming

JULIA = Language(
    "julia",
    extensions="jl",
    interpreters="julia",
    version=1,
    grammar="tree_sitter_julia",
    extra="julia",
    naming=Naming(
        constructor_has_class_name=True,
        receivers=(),
        overloads=True,
        imports=r"\s*(?:import|using)\b",
        imports_are_paths=True,
    ),
)
