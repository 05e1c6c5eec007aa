"""From a file's text to its syntax tree: the dialect, the repairs and the grammar."""

import warnings
from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser, Tree

from codewell.languages.table import LANGUAGES
from codewell.model.language import Language as Dialect


def code_and_dialect(source: bytes, language: str) -> tuple[bytes, Dialect]:
    """A component's code is without its markup."""
    row = LANGUAGES[language]
    dialect = LANGUAGES[row.dialect(source)] if row.dialect else row
    return row.repair(source) if row.is_component and row.repair else source, dialect


def tree_of(code: bytes, dialect: Dialect) -> Tree:
    return _parser(dialect.name).parse(dialect.repair(code) if dialect.repair else code)


@cache
def grammar_of(language: str) -> Language:
    module, _, function = LANGUAGES[language].grammar.partition(":")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # an older wheel's binding
        return Language(getattr(import_module(module), function or "language")())


@cache
def _parser(language: str) -> Parser:
    return Parser(grammar_of(language))
