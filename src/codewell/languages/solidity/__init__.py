"""Solidity."""

from codewell.model.language import Conventions, Language, Naming

SOLIDITY = Language(
    "solidity",
    extensions="sol",
    version=1,
    grammar="tree_sitter_solidity",
    naming=Naming(constructors=("constructor",), receivers=("this",), overloads=True, imports_are_paths=True),
    conventions=Conventions(test_paths=(r"\.t\.sol$",)),
)
