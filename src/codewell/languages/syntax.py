"""Answers a review's question about one file."""

from msgspec import msgpack

from codewell.graph.review.syntax import Question, Syntax
from codewell.languages.signatures import SignatureReader
from codewell.languages.trees import code_and_dialect, tree_of


def read_syntax(source: bytes, language: str, question: Question) -> Syntax:
    """`source` is UTF-8 with LF line ends, in a language whose row has a `review`."""
    code, dialect = code_and_dialect(source, language)
    assert dialect.review
    reader: SignatureReader = dialect.review()
    return reader.read(source, tree_of(code, dialect).root_node, question)


def answer_question(source: bytes, language: str, question: bytes) -> bytes:
    """The same in MessagePack, for a parse worker."""
    return msgpack.encode(read_syntax(source, language, msgpack.decode(question, type=Question)))
