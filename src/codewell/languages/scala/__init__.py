"""Scala."""

from codewell.model.language import Language, Naming

SCALA = Language(
    "scala",
    "scala sc sbt",
    interpreters="scala",
    grammar="tree_sitter_scala",
    family="jvm",
    naming=Naming(
        overloads=True, imports=r".*\bimport\b", wildcard_imports=r"[ \t]import .*[.,{] ?[_*](?!\w)"
    ),
)
