"""Impact and the graph tell the same story, and say which version and page they speak of."""

import pytest

from codewell.errors import InvalidInput
from codewell.graph import patches
from codewell.model.answers import FileRequest
from codewell.model.graph import GraphRequest
from codewell.model.impact import ImpactRequest
from codewell.service.code.files import read
from codewell.service.graph.edges import traverse
from codewell.service.graph.impact import impact
from codewell.tools.graph_text import graph_text
from codewell.tools.impact_text import impact_rows, impact_text
from tests.graph.marked import find, graph_of
from tests.support.searching import ask

pytestmark = pytest.mark.one_database


async def test_impact_of_a_class_has_every_use_that_the_graph_has(session, shop):
    members = "".join(f"def adds_{n}(box): make().add({n})\n" for n in range(6))
    shop.commit({
        "a.py": f"from shop.cart import Cart\ndef make() -> Cart:\n    return Cart()\n{members}",
        "z.py": "from shop.cart import Cart\ndef both(cart: Cart):\n    cart.add(1)\n    return Cart\n",
        "local.py": "def outer():\n    class Inner: ...\n    return Inner()\n",
    })  # fmt: skip
    for name in ("Inner", "shop/cart.py:6", "Cart"):
        graph = await traverse(session, GraphRequest(name, str(shop), direction="in"))
        found = await impact(session, ImpactRequest(symbol=name, repo=str(shop), depth=1))
        places = {(user.file_path, line) for user in found.users for line in (user.line, *user.other_lines)}
        assert graph.edges and places >= {(edge.file_path, edge.line) for edge in graph.edges}
    assert [user.via for user in found.users[:4]] == ["Cart"] * 4  # before those of its members
    assert "z.py:2 both | references Cart; also at 3, 4" in impact_text(found)


async def test_impact_tells_of_a_limit_that_the_graph_met(session, shop):
    shop.commit({"guesses.py": "".join(f"def guess_{n}(thing): thing.total()\n" for n in range(60))})
    found = await impact(session, ImpactRequest(symbol="Cart.total", repo=str(shop), limit=100))
    assert found.warnings == ["10 less likely uses of the name total are not listed"]


def test_a_constructor_with_too_many_heirs_says_so():
    heirs = "".join(f"class Heir{n}(Base): ...\nHeir{n}()\n" for n in range(60))
    graph = graph_of({"a.py": f"class Base:\n    def __init__(self): ...\n{heirs}"})
    hop = graph.hop(find(graph, "a.py:Base.__init__"), "in")
    assert len(hop.edges) == 49 and "only 50 classes" in hop.limits[0]


async def test_the_users_of_a_deleted_symbol_are_read_on_the_old_side(session, shop):
    users = "from lib import gone\ndef near():\n    gone()\ndef far():\n    near()\n"
    base = shop.commit({"lib.py": "def gone(): ...\ndef kept(): ...\n", "use.py": users})
    shop.write({"lib.py": "def kept(): ...\n", "use.py": f"# moved\n\n\n{users}"})
    diff = shop.git("diff")
    for request in (ImpactRequest(repo=str(shop)), ImpactRequest(diff=diff, head=base, repo=str(shop))):
        found = await impact(session, request)
        lines = {}
        for user in found.users:
            at = FileRequest(user.file_path, None, user.line, user.line, str(shop), user.snapshot_id)
            lines[user.name] = user.side, user.distance, (await read(session, at)).content.strip()
        assert (lines["near"], lines["far"]) == (("old", 1, "gone()"), ("old", 2, "near()"))
        assert f"use.py:5 far | calls near, 2 steps away [old side, at {base[:10]}]" in impact_text(found)

    uncommitted = await impact(session, ImpactRequest(repo=str(shop)))
    assert [row.snapshot for row in impact_rows(uncommitted)["users (3)"]] == [
        None
    ] * 3  # no link to the disk
    applied = await impact(session, ImpactRequest(diff=diff, repo=str(shop)))
    assert {(user.side, user.snapshot_id) for user in applied.users} == {("old", None)}
    assert "use.py:3 near | calls gone [old side, before the diff]" in impact_text(applied)


async def test_a_change_to_files_without_code_is_listed(session, shop):
    base = shop.commit({"uv.lock": 'version = "1"\n', "logo.png": b"\0one", "old.png": b"\0old"})
    shop.commit({"uv.lock": 'version = "2"\n', "logo.png": b"\0two", "old.png": None, "new.png": b"\0new!"})
    for given in ({"base": base}, {"diff": shop.git("diff", base)}):
        found = await impact(session, ImpactRequest(repo=str(shop), **given))
        assert found.total_changes == 4
        assert {change.name: change.status for change in found.changes} == {
            "uv.lock": "changed",
            "logo.png": "changed",
            "old.png": "deleted",
            "new.png": "added",
        }


async def test_an_empty_filter_or_page_says_so(session, shop):
    for options, text, warning in (
        ({"kind": "inherits"}, "No edges of the kind inherits.", "no edge is of the kind inherits"),
        ({"offset": 50}, "This page is empty; the earlier ones have 2 edges.", "past the last of 2 edges"),
    ):
        answer = await traverse(session, GraphRequest("Cart.total", str(shop), direction="in", **options))
        assert graph_text(answer).endswith(text) and warning in answer.warnings[-1]


async def test_every_frame_of_a_trace_keeps_its_line(session, shop):
    trace = "".join(f'  File "/srv/shop/cart.py", line {line}, in f\n' for line in (900, 13, 18))
    first = (await ask(session, shop, trace)).results[0]
    assert first.reason == "stack frames at lines 18, 13, 900"
    assert [(frame.line, frame.text and frame.text.split()[0]) for frame in first.frames] == [
        (18, "return"),
        (13, "self.items.append(item)"),
        (900, None),
    ]


OLD, NEW = "def f():  \n\n    return 1\t\n\n\n", "def f():  \n\n    return 2\n\n\n"
DIFF = (
    "diff --git a/my file.py b/my file.py\nindex 1111111..2222222 100644\n--- a/my file.py\t\n+++ b/my file.py\t\n"
    "@@ -1,5 +1,5 @@\n def f():  \n \n-    return 1\t\n+    return 2\n \n \n"
)


@pytest.mark.parametrize(
    "diff",
    [
        DIFF,
        *(DIFF.replace("\n", end) for end in ("  \n", "\t\n", "\r\n", " \r\n", "\r\r\n", "\r")),
        DIFF.replace("\t", "    "),
        "\n".join(line.rstrip() for line in DIFF.split("\n")),
        DIFF.strip(),
        DIFF.replace("    ", "\xa0" * 4),
        f"\ufeff{DIFF}\n  \n",
    ],
    ids=range(12),
)
def test_white_space_at_the_ends_of_a_diffs_lines_makes_no_difference(diff):
    def trimmed(text):
        return [line.rstrip() for line in text.split("\n")]

    [patch] = patches.read_diff(diff)
    for text in (OLD, NEW):
        old, new = patches.versions(patch, {"my file.py": text})
        assert (trimmed(old), trimmed(new)) == (trimmed(OLD), trimmed(NEW))


def test_a_padded_diff_still_adds_and_deletes_files_and_a_cut_one_is_refused():
    diff = (
        "diff --git a/a.py b/a.py\ndeleted file mode 100644\n--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    )
    [patch] = patches.read_diff(diff.replace("\n", "   \n"))
    assert patches.versions(patch, {}) == ("x\n", None)
    with pytest.raises(InvalidInput, match="malformed"):
        patches.read_diff(diff.removesuffix("-x\n"))
