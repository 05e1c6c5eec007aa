import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.features.memory.model import edits
from codewell.features.memory.model.edits import Clashed, merge


def merged(base, yours, theirs):
    return merge({"text": base}, {"text": yours}, {"text": theirs}, texts=["text"])["text"]


@pytest.mark.parametrize(
    ("base", "yours", "theirs", "right"),
    [
        ("a\nb\nc", "A\nb\nc", "a\nb\nC", "A\nb\nC"),
        ("a\nb", "A\nb", "a\nB", "A\nB"),
        ("a\nb", "a\nb\nc", "a\nB", "a\nB\nc"),
        ("a\nb\nc", "b\nc", "a\nb\nc\n", "b\nc\n"),
        ("a\nb\nc", "A\nb\nc", "A\nb\nC", "A\nb\nC"),
        ("a\r\nb\r\nc", "A\nb\nc", "a\r\nb\r\nC", "A\nb\nC"),
        ("a\r\nb", "a\nb", "x\r\ny", "x\r\ny"),
    ],
)
def test_edits_that_are_apart_are_merged(base, yours, theirs, right):
    assert merged(base, yours, theirs) == right


@pytest.mark.parametrize(
    ("base", "yours", "theirs", "marked"),
    [
        ("a\nb\nc\nd", "a\nX\nc\nd", "a\nY\nc\nD", "a\n<<<<<<< yours\nX\n=======\nY\n>>>>>>> theirs\nc\nD"),
        ("a\nb", "a", "a\nY", "a\n<<<<<<< yours\n=======\nY\n>>>>>>> theirs"),
        ("a", "a\nX", "a\nY", "a\n<<<<<<< yours\nX\n=======\nY\n>>>>>>> theirs"),
    ],
)
def test_a_clash_holds_both(base, yours, theirs, marked):
    with pytest.raises(Clashed) as raised:
        merged(base, yours, theirs)
    assert (raised.value.merged, raised.value.current) == ({"text": marked}, {"text": theirs})


def test_a_text_too_long_to_compare_clashes_whole(monkeypatch):
    monkeypatch.setattr(edits, "MAX_LINES", 2)
    with pytest.raises(Clashed) as raised:
        merged("a\nb\nc", "A\nb\nc", "a\nb\nC")
    assert raised.value.details["clashes"] == [{"field": "text", "yours": "A\nb\nc", "theirs": "a\nb\nC"}]


def lines(own):
    return st.lists(st.sampled_from(["", "a", "b", "c", *own]), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(lines(""), lines("XY"), lines("PQ"))
def test_no_new_line_is_ever_lost(base, yours, theirs):
    try:
        text = merged(*map("\n".join, (base, yours, theirs)))
    except Clashed as clash:
        text = clash.merged["text"]
    assert [line for line in text.split("\n") if line in set("XY")] == [x for x in yours if x in set("XY")]
    assert [line for line in text.split("\n") if line in set("PQ")] == [x for x in theirs if x in set("PQ")]
