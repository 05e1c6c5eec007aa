"""Scala."""

from codewell.model.language import Language

SCALA = Language("scala", "scala sc sbt", interpreters="scala", grammar="tree_sitter_scala", family="jvm")
