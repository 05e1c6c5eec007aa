from codewell.features.memory.pages.text import text_difference


def test_a_difference_shows_changed_words_with_their_context_and_escapes_the_text():
    before = "\n".join(["a", "b", "<c>", "keep <old> word", "d", "e", "f", "g", "gone", "h", "i"])
    after = "\n".join(["a", "b", "<c>", "keep <new> word", "d", "e", "f", "g", "h", "i"])

    assert text_difference(before, after, context=1) == [
        ("gap", "⋯"),
        ("same", "&lt;c&gt;"),
        ("removed", "keep &lt;<mark>old</mark>&gt; word"),
        ("added", "keep &lt;<mark>new</mark>&gt; word"),
        ("same", "d"),
        ("gap", "⋯"),
        ("same", "g"),
        ("removed", "gone"),
        ("same", "h"),
    ]
    assert text_difference(before, before, context=1) == []
