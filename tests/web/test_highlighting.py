import html
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.languages.table import LANGUAGES, language_of_path
from codewell.model.answers import SearchAnswer, SearchResult
from codewell.search.lines import matched_lines
from codewell.search.query import parse_query
from codewell.web.excerpts import excerpts
from codewell.web.highlighting import Stretch, highlighted, visible

SAMPLES = sorted((Path(__file__).parents[1] / "fixtures" / "languages").glob("sample.*"))
OUR_TAGS = re.compile(r'</?mark>|<span class="\w+">|</span>')


def as_text(markup):
    bare = OUR_TAGS.sub("", markup)
    assert "<" not in bare
    return html.unescape(bare)


def marked(query, content, mode="auto", symbol=None, signature=None):
    last = content.count("\n") + 1
    result = SearchResult("r", "a.py", "py", "python", 0, 1, last, symbol, signature, 1, content)
    weights = dict.fromkeys(parse_query(query).terms.values, 1.0)
    result.matched_lines.extend(1 + n for n in matched_lines(content.encode().split(b"\n"), weights))
    [excerpt] = excerpts(SearchAnswer(query, [result], [], [], None if mode == "auto" else 1), mode)
    return {row.line: [as_text(m) for m in re.findall("<mark>.*?</mark>", row.html)] for row in excerpt.rows}


def test_every_grammar_s_sample_is_coloured_and_unchanged():
    for path in SAMPLES:
        text = path.read_text()
        lines = highlighted(text, language_of_path(path.name))
        assert [as_text(line) for line in lines] == text.split("\n"), path.name
        assert any('class="keyword"' in line for line in lines), path.name


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.text("<>&\"'`/*#\\ \t\nab1é中😀\u2028{}?"),
    st.sampled_from(["python", "html", "markdown", "php", "text", "vue"]),
    st.integers(0, 5),
)
def test_colours_and_marks_never_change_the_text(text, language, start):
    assert language in {row.name for row in LANGUAGES}
    lines = highlighted(text, language, {1: [Stretch(start, start + 3)]})
    assert [as_text(line) for line in lines] == text.split("\n")


def test_characters_that_reorder_text_are_spelt_out():
    assert as_text(visible("a\u202eb\x1b")) == "aU+202EbU+001B"
    assert as_text(highlighted("x = '\u2066'", "python")[0]) == "x = 'U+2066'"


@pytest.mark.parametrize(
    ("query", "mode", "line", "marks"),
    [
        ("how are the cookies signed", "auto", "the signingKey of a cookie", ["signing", "cookie"]),
        ("parse_args", "auto", "parseArgs(args)", ["parseArgs"]),
        ("a.b", "exact", "é a.b axb A.B a.b", ["a.b", "a.b"]),
        (r"\d+|x*", "regex", "中 12 <3", ["12", "3"]),
        ("needle", "exact", f"{'x' * 5000}needle{'y' * 5000}", ["needle"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_matched_is_marked(query, mode, line, marks):
    assert marked(query, line, mode) == {1: marks}


def test_a_long_result_shows_its_heading_and_the_lines_that_match():
    content = "\n".join(
        [
            "# run it",
            "def run(",
            "    job,",
            "):",
            *["    pass"] * 37,
            "    retry(upload)",
            *["    pass"] * 40,
        ]
    )
    rows = marked("retry the upload", content, symbol="run", signature="def run(job)")
    assert rows[42] == ["retry", "upload"] and 2 in rows and len(rows) <= 10
