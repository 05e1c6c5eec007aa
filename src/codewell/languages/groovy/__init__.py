"""Groovy, with Gradle's and Jenkins's scripts."""

from codewell.model.language import Language, Naming

GROOVY = Language(
    "groovy",
    extensions="groovy gradle",
    file_names="jenkinsfile",
    interpreters="groovy",
    version=1,
    grammar="dekobon_tree_sitter_groovy",
    extra="groovy",
    naming=Naming(constructor_has_class_name=True, overloads=True, imports=r"\s*import\b"),
)
