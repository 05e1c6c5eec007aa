"""Haskell."""

from codewell.model.language import Conventions, Language

HASKELL = Language(
    "haskell",
    extensions="hs",
    interpreters="runhaskell runghc stack",
    grammar="tree_sitter_haskell",
    conventions=Conventions(declaration_paths=(r"\.hs-boot$",)),
)
