import zlib

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.indexer.analysis import analyse
from codewell.indexer.chunker import MAX_CHARS, MAX_LINES
from codewell.indexer.jobs import Job
from codewell.languages.table import LANGUAGES
from codewell.model.code import Layout, split_lines
from tests.support.repos import SHOP

FRAGMENTS = [
    *("def f(a):", "    return a", "class A:", "    def m(self): pass", "@decorated", "", "   ", "}", "end"),
    *("function g() {", "class B {", "  void m() { }", "fn h() -> u8 {", "func (r *R) M() {", "def x; end"),
    *(
        "# Heading",
        "```",
        "====",
        "/* open",
        "*/",
        "// note",
        '"""',
        "((([",
        "\x0c",
        "\u2028",
        "中文 é 🙂" * 90,
    ),
    "x = 1\n" * 70,
]


def chunked(text, language):
    blob = analyse(Job("key", language, text.encode()), ["utf-8"], 60)
    assert not blob.skipped and zlib.decompress(blob.text).decode() == text
    return msgspec.msgpack.decode(blob.layout, type=Layout).chunks


def assert_covers(text, chunks):
    lines = split_lines(text)
    covered = [number for chunk in chunks for number in range(chunk.start_line, chunk.end_line + 1)]
    assert covered == sorted(set(covered)) and covered[-1] <= len(lines)
    assert {number for number, line in enumerate(lines, 1) if line.strip()} <= set(covered)
    for chunk in chunks:
        own = lines[chunk.start_line - 1 : chunk.end_line]
        assert len(own) <= MAX_LINES and (len(own) == 1 or len("\n".join(own)) <= MAX_CHARS)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=40),
    st.sampled_from([row.name for row in LANGUAGES if row.grammar] + ["markdown", "rst", "text"]),
)
def test_every_non_blank_line_is_in_exactly_one_chunk(fragments, language):
    text = "\n".join(["start of the file", *fragments])
    assert_covers(text, chunked(text, language))


def test_a_method_keeps_its_comment_and_its_class():
    chunks = [(c.start_line, c.end_line, c.symbol) for c in chunked(SHOP["shop/cart.py"], "python")]
    assert chunks == [
        (1, 3, None),
        (6, 7, "Cart"),
        (9, 10, "Cart.__init__"),
        (12, 13, "Cart.add"),
        (15, 18, "Cart.total"),
    ]


def test_a_huge_class_with_a_short_header_loses_nothing():
    steps = "".join(f"        if (step == {n}) {{\n            run({n});\n        }}\n" for n in range(200))
    text = f"class Big {{\n    void all() {{\n{steps}    }}\n}}\n"
    header, *pieces = chunks = chunked(text, "java")
    assert_covers(text, chunks)
    assert header.symbol == "Big" and {piece.symbol for piece in pieces} == {"Big.all"}
    assert all("if (step" in split_lines(text)[piece.start_line - 1] for piece in pieces[1:])


def test_a_syntax_error_costs_only_its_own_structure():
    text = "def good():\n    return 1\n\n\ndef bad(:\n    ]]\n"
    chunks = chunked(text, "python")
    assert_covers(text, chunks)
    assert chunks[0].symbol == "good"
