"""Answers a review's question about one file."""

from functools import cache
from importlib import import_module

from msgspec import msgpack
from tree_sitter import Language, Parser

from codewell.graph.review.syntax import Question, Syntax
from codewell.languages.signatures import SignatureReader
from codewell.languages.table import LANGUAGES


def read_syntax(source: bytes, language: str, question: Question) -> Syntax:
    """`source` is UTF-8 with LF line ends, in a language whose row has a `review`."""
    row = LANGUAGES[language]
    dialect = LANGUAGES[row.dialect(source)] if row.dialect else row
    code = row.repair(source) if row.is_component and row.repair else source  # without its markup
    tree = _parser(dialect.grammar).parse(dialect.repair(code) if dialect.repair else code)
    assert dialect.review
    reader: SignatureReader = dialect.review()
    return reader.read(source, tree.root_node, question)


def answer_question(source: bytes, language: str, question: bytes) -> bytes:
    """The same in MessagePack, for a parse worker."""
    return msgpack.encode(read_syntax(source, language, msgpack.decode(question, type=Question)))


@cache
def _parser(grammar: str) -> Parser:
    """Without the query that indexing needs, which takes far longer to compile than a file to parse."""
    module, _, function = grammar.partition(":")
    return Parser(Language(getattr(import_module(module), function or "language")()))
