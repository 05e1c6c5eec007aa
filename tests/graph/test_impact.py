import random
from difflib import unified_diff

import pytest

from codewell.errors import InvalidInput, NotFound
from codewell.graph import patches
from codewell.model.impact import ImpactRequest
from codewell.service.graph.impact import impact
from tests.support.repos import SHOP

CHANGE = {"shop/cart.py": None, "shop/passwords.py": SHOP["shop/passwords.py"] + "\n\ndef reset(user): ...\n"}


async def ask(session, repo, **options):
    return await impact(session, ImpactRequest(repo=str(repo), **options))


def summary(answer):
    changes = {(change.name, change.status) for change in answer.changes}
    return changes, {(user.name, user.via) for user in answer.users}, [test.name for test in answer.tests]


async def test_every_way_of_giving_a_change_agrees(session, shop):
    """The change deletes a file and adds a function."""
    start = shop.head
    assert (await ask(session, shop)).changes == []
    shop.write(CHANGE)
    diff = shop.git("diff")
    changes, users, tests = uncommitted = summary(await ask(session, shop))
    assert {("Cart", "deleted"), ("Cart.total", "deleted"), ("reset", "added")} <= changes
    assert "verify_password" not in dict(changes)
    assert {"checkout", "test_total"} <= dict(users).keys()
    assert tests == ["test_total"]
    assert summary(await ask(session, shop, diff=diff)) == uncommitted
    assert summary(await ask(session, shop, diff=diff, head=start)) == uncommitted
    shop.commit()
    assert summary(await ask(session, shop, base=f"{start}..main")) == uncommitted


@pytest.mark.one_database
async def test_three_dots_start_from_the_common_ancestor(session, shop):
    shop.git("branch", "topic")
    shop.commit({"on_main.py": "def on_main(): ...\n"})
    shop.git("checkout", "--quiet", "topic")
    shop.commit({"on_topic.py": "def on_topic(): ...\n"})
    assert [change.name for change in (await ask(session, shop, base="main...topic")).changes] == [
        "on_topic",
        "on_topic.py",
    ]


@pytest.mark.one_database
async def test_users_to_a_depth_and_tests_by_the_changed_lines(session, shop):
    tests = "".join(f"def test_plain_{n}():\n    assert outer('a') == 'a'\n" for n in range(30))
    shop.commit({
        "text.py": "def inner(text):\n    if text.startswith('BOM'):\n        return strip_marker(text)\n    return text\n"
        "def middle(text):\n    return inner(text)\ndef outer(text):\n    return middle(text)\n",
        "tests/test_text.py": f"from text import outer\n{tests}def test_with_a_marker():\n    assert outer('BOM a')\n",
    })  # fmt: skip
    near, far = [await ask(session, shop, symbol="text.py:2-3", depth=depth) for depth in (1, 2)]
    assert [user.name for user in near.users] == ["middle"]
    assert [(user.name, user.distance, user.confidence) for user in far.users] == [
        ("middle", 1, "resolved"),
        ("outer", 2, "resolved"),
    ]
    assert (near.tests[0].name, near.tests[0].distance, near.total_tests) == ("test_with_a_marker", 3, 31)


@pytest.mark.one_database
async def test_bad_requests(session, shop):
    head = "--- a/shop/cart.py\n+++ b/shop/cart.py\n"
    for options, error, message in (
        ({"diff": ""}, InvalidInput, "not a unified diff"),
        ({"diff": f"{head}@@ -1,5 +1,5 @@\n-a\n"}, InvalidInput, "malformed"),
        ({"diff": f"{head}@@ -1 +1 @@\n-a\n+b\n"}, InvalidInput, "does not fit"),
        ({"diff": "--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-a\n+b\n"}, InvalidInput, "outside the repository"),
        ({"diff": head, "symbol": "Cart"}, InvalidInput, "only one"),
        ({"symbol": "shop/cart.py:900"}, InvalidInput, "1 to 18"),
        ({"symbol": "shop/cart.py:total@1"}, NotFound, r"did you mean shop/cart.py:Cart.total@16\?"),
        ({"symbol": "cart.py:Cart.total@1"}, NotFound, "leave out @1, or give the whole path"),
        ({"symbol": "Cart", "depth": 0}, InvalidInput, "depth"),
        ({"base": "--output=x"}, InvalidInput, "not a ref"),
        ({"base": "nowhere"}, NotFound, "unknown ref"),
    ):
        with pytest.raises(error, match=message):
            await ask(session, shop, **options)


def test_a_diff_gives_both_versions_from_either():
    chance = random.Random(7)
    for _ in range(200):
        old = [f"line {n}\n" for n in range(chance.randrange(1, 30))]
        new = [line for line in old if chance.random() > 0.15]
        for n in range(chance.randrange(1, 4)):
            new.insert(chance.randint(0, len(new)), f"new {n}\n")
        [patch] = patches.read_diff(
            "".join(unified_diff(old, new, "a/f.py", "b/f.py", n=chance.choice([1, 3])))
        )
        assert patches.read_diff(patches.written(patch)) == [patch]
        both = "".join(old), "".join(new)
        assert [patches.versions(patch, {"f.py": text}) for text in both] == [both, both]


def test_quoted_paths_and_renames():
    diff = 'diff --git "a/\\344\\270\\255.py" "b/\\344\\270\\255.py"\n--- "a/\\344\\270\\255.py"\n+++ "b/\\344\\270\\255.py"\n@@ -1 +1 @@\n-a\n+b\n'
    assert patches.read_diff(diff)[0].paths == ["中.py"]
    rename = "diff --git a/old.py b/new.py\nsimilarity index 100%\nrename from old.py\nrename to new.py\n"
    assert patches.versions(patches.read_diff(rename)[0], {"old.py": "x\n"}) == ("x\n", "x\n")
