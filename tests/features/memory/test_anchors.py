import asyncio

import pytest

from codewell.features.memory.model.kinds.bookkeeping import Anchor
from codewell.features.memory.model.kinds.knowledge import Notecard
from codewell.features.memory.service import anchors, records
from codewell.features.memory.service.notes import present
from codewell.service.repos.registration import reindex, remove
from tests.support.repos import SHOP, Repository
from tests.support.running import http_client

LESSON = {"kind": "gotcha", "trigger": "Checking a password", "action": "Compare in constant time"}
FUNCTION = SHOP["shop/passwords.py"].removeprefix("import hashlib\n\n\n")


async def test_a_lesson_follows_its_function_and_is_flagged_when_that_changes(team, shop):
    member = team.member
    await team.index(shop)
    lesson = (await member.record_lesson(**LESSON, anchor="verify_password"))["id"]
    first_commit = shop.head

    async def anchor():
        read = await member.get_lesson(lesson_id=lesson)
        [one] = read["anchors"]
        assert read["possibly_outdated"] == (one["status"] != "current") == ("POSSIBLY OUTDATED" in read.text)
        return one["path"], one["symbol"], one["status"]

    shop.commit({"shop/passwords.py": "import hashlib\n", "auth/checks.py": "\n" * 50 + FUNCTION})
    assert await anchor() == ("auth/checks.py", "verify_password", "current")
    [note] = (await member.list_code_notes(path="auth/checks.py"))["results"]
    assert (note["id"], note["anchors"][0]["start_line"], note["anchors"][0]["commit"]) == (
        lesson,
        51,
        first_commit,
    )
    assert not (await member.list_code_notes(path="shop/passwords.py"))["results"]
    assert not (await member.get_memory_bundle())["notes_whose_code_changed"]

    shop.write({"auth/checks.py": FUNCTION.replace("scrypt", "md5")})
    impact = await member.analyze_change_impact()
    assert impact.each("id", "notes") == [lesson] and "constant time (possibly outdated)" in impact.text
    changed_in = shop.commit()
    assert await anchor() == ("auth/checks.py", "verify_password", "changed")
    assert lesson in (await member.get_memory_bundle())["notes_whose_code_changed"][0]
    async with http_client(team.url) as http:
        page = (await http.get("/code?repo=shop&path=auth/checks.py")).text
        assert "constant time" in page and "possibly outdated" in page

    held = await member.anchor_record(record_id=lesson, anchor="auth/checks.py:2")
    assert held.each("commit", "anchors") == [changed_in]
    assert await anchor() == ("auth/checks.py", "verify_password", "current")
    shop.write({"shop/cart.py": SHOP["shop/cart.py"].replace("0.2", "0.3")})
    assert not (await member.analyze_change_impact())["notes"]
    shop.commit({"auth/checks.py": None})
    assert await anchor() == ("auth/checks.py", "verify_password", "gone")
    assert (await member.list_code_notes(symbol="verify_password")).each("id") == [lesson]
    assert "no file" in await member.fails.list_code_notes(path="no/such.py")
    await member.anchor_record(record_id=lesson, anchor="shop/cart.py", replace=True)
    assert (await member.list_code_notes(path="shop")).each("id") == [lesson]

    # Neither the note nor its repository shows to someone without the grant.
    assert "there is no lesson" in await team.guest.fails.get_lesson(lesson_id=lesson)
    assert not (await team.guest.search_lessons(query="password"))["results"]

    await reindex(team.session, "shop", None, None, full=True)
    await remove(team.session, "shop")
    assert (await member.get_lesson(lesson_id=lesson)).each("status", "anchors") == ["unchecked"]
    assert "there is no lesson" in await team.guest.fails.get_lesson(lesson_id=lesson)
    await team.index(shop, "shop-again")
    shop.commit({"shop/cart.py": "EMPTY = True\n"})
    assert await anchor() == ("shop/cart.py", None, "changed")


async def test_a_push_flags_a_note_with_nobody_looking(team, shop):
    await team.index(shop.url, "shop")
    await team.member.create_notecard(text="Mind the tax", anchor="Cart.total")
    shop.commit({"shop/cart.py": SHOP["shop/cart.py"].replace("1 + TAX_RATE", "1")})
    await team.index(shop.url, "shop")
    async with asyncio.timeout(60):
        while (anchor := (await records.select(team.session, Anchor))[0]).body.status == "current":
            await asyncio.sleep(0.1)
    assert (anchor.row.author, anchor.row.change_note) == ("codewell", f"changed at {shop.head[:10]}")


TWIN = FUNCTION.replace("verify_password", "verify_old_password")
METHOD = "class Guard:\n" + "".join(f"    {line}\n" for line in FUNCTION.splitlines())
EDITED = FUNCTION.replace("user.salt", "user.pepper")
WRAPPER = "def verify_password(user, password):\n    return real.verify_password(user, password)\n"
SYMBOL = "a.py:verify_password"
CASES = {
    "lines above": (SYMBOL, {"a.py": "import os\n\n# Why.\n" + FUNCTION}, SYMBOL, "current"),
    "CRLF": (SYMBOL, {"a.py": FUNCTION.replace("\n", "\r\n")}, SYMBOL, "current"),
    "renamed": (SYMBOL, {"a.py": FUNCTION.replace("verify_password", "check")}, "a.py:check", "current"),
    "into a class": (SYMBOL, {"a.py": None, "b.py": METHOD}, "b.py:Guard.verify_password", "current"),
    "moved and edited": (SYMBOL, {"a.py": None, "b.py": EDITED}, "b.py:verify_password", "changed"),
    "all three": (
        SYMBOL,
        {"a.py": None, "b.py": EDITED.replace("verify_password", "ok")},
        "b.py:ok",
        "changed",
    ),
    "a wrapper left": (SYMBOL, {"a.py": WRAPPER, "b.py": FUNCTION}, "b.py:verify_password", "current"),
    "deleted beside its twin": (SYMBOL, {"a.py": None}, SYMBOL, "gone"),
    "a namesake elsewhere": (
        SYMBOL,
        {"a.py": None, "b.py": "def verify_password():\n    pass\n"},
        SYMBOL,
        "gone",
    ),
    "file moved": ("a.py", {"a.py": None, "lib/b.py": FUNCTION}, "lib/b.py", "current"),
    "file moved and edited": ("a.py", {"a.py": None, "lib/b.py": EDITED}, "lib/b.py", "changed"),
    "file deleted": ("a.py", {"a.py": None}, "a.py", "gone"),
}


@pytest.mark.one_database
async def test_how_an_anchor_follows(session, tmp_path):
    start = {"a.py": FUNCTION, "twin.py": TWIN}
    repo, outcomes = Repository(tmp_path / "repo", start), {}
    for case, (target, edit, _, _) in CASES.items():
        card = await records.add(session, Notecard(case), None, await anchors.pin(session, target, str(repo)))
        repo.write(edit)
        [anchor] = (await present(session, [card])).notes[0].anchors
        outcomes[case] = anchor.address, anchor.status
        repo.write({**{path: None for path in edit if path not in start}, **start})
    assert outcomes == {case: expected[2:] for case, expected in CASES.items()}
