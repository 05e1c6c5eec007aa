"""Haskell."""

from codewell.model.language import Conventions, Language, Naming

HASKELL = Language(
    "haskell",
    extensions="hs",
    interpreters="runhaskell runghc stack",
    grammar="tree_sitter_haskell",
    naming=Naming(bare_names_are_members=False),  # in an instance, a method's name may mean any type's
    conventions=Conventions(declaration_paths=(r"\.hs-boot$",)),
)
