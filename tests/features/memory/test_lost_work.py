"""The pages lose nobody's text, and say what failed."""

import asyncio
import json
import re

import pytest
from playwright.async_api import expect

from tests.support.browser import sign_in
from tests.support.memory import PNG, VARIABLES, made
from tests.support.repos import SHOP
from tests.support.running import COLLABORATOR_TOKEN, http_client, mcp_over_http
from tests.support.searching import index


@pytest.fixture
def environment(environment):
    return environment | VARIABLES


@pytest.fixture
async def other(server):
    async with http_client(server, COLLABORATOR_TOKEN) as http:
        yield http


@pytest.fixture
async def topic(other):
    return await made(other, "topics", name="Ideas")


@pytest.fixture
async def jotting(other, topic):
    return await made(other, "pages", topic_id=topic, title="Plan", content="one\ntwo\nthree")


async def stored(http, jotting):
    return (await http.get(f"/jottings/pages/{jotting}")).json()["content"]


@pytest.mark.one_database
async def test_the_editor_merges_and_tells_of_clashes_and_failed_images(page, other, jotting):
    address = f"/jottings/pages/{jotting}"
    text, done = page.get_by_label("Text, in Markdown"), page.get_by_role("button", name="Done")
    await sign_in(page, f"/jottings/view/{jotting}?edit=1")
    await text.fill("ONE\ntwo\nthree")
    await done.click()
    await expect(page.locator(".prose")).to_contain_text("ONE")
    await other.put(address, json={"content": "ONE\ntwo\nTHREE", "title": "Their plan"})
    await page.go_back()
    await text.press("Control+Home")
    await text.press_sequentially("0\n")
    await done.click()
    await expect(page.get_by_role("heading", name="Their plan")).to_be_visible()
    assert await stored(other, jotting) == "0\nONE\ntwo\nTHREE"

    await page.goto(f"/jottings/view/{jotting}?edit=1")
    await other.put(address, json={"content": "0\nONE\ntheir two\nTHREE\nfour"})
    await text.fill("0\nONE\nmy two\nTHREE")
    await done.click()
    await expect(page.get_by_role("alert").locator("tbody td")).to_have_text(["my two", "their two"])
    await expect(text).to_have_value(
        "0\nONE\n<<<<<<< yours\nmy two\n=======\ntheir two\n>>>>>>> theirs\nTHREE\nfour"
    )
    assert "my two" not in await stored(other, jotting)
    await text.fill("our two\n")
    await done.click()
    await expect(page.locator(".prose")).to_have_text("our two")

    await page.goto(f"/jottings/view/{jotting}?edit=1")
    picker, status = page.get_by_label("Add an image"), page.locator("#editor [role=status]")
    await text.fill("Still here\n")
    await picker.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"not an image"})
    await expect(status).to_have_text("The image was not added")
    await expect(page.get_by_role("alert")).to_contain_text(re.compile("a.png was not added.*not an image"))
    assert await text.input_value() == await stored(other, jotting) == "Still here\n"
    await picker.set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": PNG})
    await expect(status).to_have_text("Saved")
    await expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.one_database
async def test_replying_searching_and_deleting_a_topic(page, other, topic, jotting):
    await sign_in(page, f"/jottings/view/{jotting}")
    box, button = page.get_by_label("Your reply"), page.get_by_role("button", name="Reply")
    await box.fill("Sell vouchers")
    await other.patch(f"/jottings/pages/{jotting}")
    await button.click()
    await expect(page.get_by_role("alert")).to_contain_text("is archived")
    await expect(box).to_have_value("Sell vouchers")
    await other.patch(f"/jottings/pages/{jotting}", json={"archived": False})
    await button.dblclick()
    await expect(page.locator("article", has_text="Sell vouchers")).to_have_count(1)
    await expect(box).to_have_value("")

    await other.patch(f"/jottings/pages/{jotting}")
    await page.goto(f"/jottings?topic={topic}&q=vouchers")
    await expect(page.locator(".notes li")).to_have_text(re.compile(r"Reply to Plan\s+archived"))

    await page.goto(f"/memory/{topic}")
    await page.get_by_role("button", name="Flag for deletion").click()
    await expect(page.get_by_role("note")).to_have_text("Deleting it also deletes 1 page and 1 reply.")
    await page.get_by_role("link", name="Delete for good").click()
    await expect(page.get_by_role("link", name="Plan")).to_be_visible()
    await made(other, "pages", topic_id=topic, title="Late")
    await page.get_by_role("button", name="Delete for good").click()
    await expect(page.get_by_role("alert")).to_contain_text("nothing was deleted")
    await expect(page.get_by_role("main")).to_contain_text("2 pages and 1 reply")
    await page.get_by_role("button", name="Delete for good").click()
    await page.wait_for_url("**/memory?state=flagged")
    assert (await other.get(f"/jottings/pages/{jotting}")).status_code == 404


@pytest.mark.one_database
async def test_it_still_holds_only_for_the_code_that_was_shown(page, session, server, shop):
    await index(session, shop)
    lesson = {"kind": "gotcha", "trigger": "Passwords", "action": "Hash slowly", "anchor": "verify_password"}
    async with mcp_over_http(server) as mcp:
        note = re.search(r"lesson-\w+", (await mcp.call_tool("record_lesson", lesson)).content[0].text)[0]
    source = SHOP["shop/passwords.py"]
    shop.commit({"shop/passwords.py": source.replace("scrypt", "argon")})
    await sign_in(page, f"/memory/{note}")
    await page.get_by_role("link", name="See what changed").click()
    await expect(page.locator("del mark")).to_have_text("scrypt")
    await expect(page.locator("ins mark")).to_have_text("argon")

    shop.commit({"shop/passwords.py": source.replace("scrypt", "md5")})
    await page.get_by_role("button", name="It still holds").click()
    await expect(page.get_by_role("alert")).to_contain_text("changed again")
    await expect(page.locator("ins mark")).to_have_text("md5")
    shop.write({"shop/passwords.py": "\n" + source.replace("scrypt", "md5")})
    await page.get_by_role("button", name="It still holds").click()
    await expect(page.get_by_text("current", exact=True)).to_be_visible()


@pytest.mark.one_database
async def test_a_long_list_has_a_position_and_a_way_back(other, topic, jotting, monkeypatch):
    monkeypatch.setattr("codewell.features.memory.pages.jottings.PAGES_SHOWN", 1)
    monkeypatch.setattr("codewell.features.memory.service.search.PAGE_SIZE", 1)
    for title in "ab":
        await made(other, "pages", topic_id=topic, title=title)
    for address in ("/jottings?skip=1", "/memory?kind=jotting&skip=1"):
        text = (await other.get(address)).text
        assert re.search(r"Previous.*2.2 of 3.*Next", text, re.DOTALL)


async def test_the_routes_merge_and_add_nothing_twice(other, topic, jotting):
    async def save(content, **more):
        edit = {"content": content, "base": {"content": "one\ntwo\nthree"}} | more
        return await other.put(f"/jottings/pages/{jotting}", json=edit)

    await asyncio.gather(save("1\ntwo\nthree"), save("one\n2\nthree"), save("one\ntwo\n3"))
    assert await stored(other, jotting) == "1\n2\n3"
    clash = await save("I\ntwo\nthree")
    assert clash.status_code == 409
    assert clash.json()["clashes"] == [{"field": "content", "yours": "I\ntwo\nthree", "theirs": "1\n2\n3"}]
    assert "base needs the title" in (await save("x", title="x")).json()["error"]
    form = {
        "title": "Plan",
        "content": "I\r\ntwo",
        "base": json.dumps({"title": "Plan", "content": "one\ntwo"}),
    }
    without_script = await other.post(f"/jottings/view/{jotting}", data=form)
    assert without_script.status_code == 409 and "I\ntwo\n=======\n1\n2\n3\n" in without_script.text

    for route, form in (
        (f"view/{jotting}/reply", {"content": "Yes"}),
        ("new-topic", {"name": "Twice"}),
        ("new-page", {"topic": topic}),
    ):
        first, second = await asyncio.gather(*(other.post(f"/jottings/{route}", data=form) for _ in range(2)))
        assert first.headers["Location"] == second.headers["Location"]
    for content in ("No", "Yes"):
        await made(other, f"pages/{jotting}/replies", content=content)
    replies = (await other.get(f"/jottings/pages/{jotting}/replies")).json()["replies"]
    assert [one["content"] for one in replies] == ["Yes", "No", "Yes"]

    elsewhere = await made(other, "topics", name="Elsewhere")
    for within, count in ((topic, 2), (elsewhere, 0)):
        found = await other.post("/jottings/search", json={"query": "yes", "topic_id": within})
        assert len(found.json()["results"]) == count
