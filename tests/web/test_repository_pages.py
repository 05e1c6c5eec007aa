import pytest
from playwright.async_api import expect

from tests.support.browser import follow, sign_in
from tests.support.github import deliver
from tests.support.running import http_client
from tests.support.searching import index

pytestmark = pytest.mark.one_database


async def test_an_owner_is_told_which_field_is_wrong_and_mends_it_in_place(
    page, session, server, remote, https_url, shop
):
    async def send(button, **fields):
        for label, text in fields.items():
            await page.get_by_label(label, exact=True).fill(text)
        await follow(page, page.get_by_role("button", name=button, exact=True).click())

    async def is_refused(label, why):
        await expect(page.locator("form").get_by_role("alert")).to_contain_text(f"{label}: {why}")
        await expect(page.get_by_label(label, exact=True)).to_be_focused()

    remote.push({"next.py": "def next_step(): ...\n"}, "refs/heads/next")
    await index(session, shop, "other")
    await sign_in(page, "/repos")
    await send("Add", **{"Git URL": https_url, "Branch": "mian"})
    await is_refused("Branch", "Unknown ref mian; the remote has main, next.")
    await send("Add", Branch="", Name="other")
    await is_refused("Name", "The name other belongs to another repository; give this one a name")
    await send("Add", Name="")
    await page.goto("/repos")
    await send("Add", **{"Git URL": "git@github.com:acme/shop", "Name": "mine"})
    await is_refused("Git URL", "That repository is already registered as acme/shop")

    await follow(page, page.get_by_role("link", name="Open its settings").click())
    await send("Save", **{"Name": "store", "Branch": "next", "Also track": "release/* v*"})
    await is_refused("Also track", "'release/* v*' is not a pattern")
    await send("Save", **{"Also track": "release/*, v*"})
    await expect(page.get_by_role("heading", name="store")).to_be_visible()
    await expect(page.locator("main")).to_contain_text("release/*, v*")

    push = remote.push(ref="refs/heads/next")
    async with http_client(server) as http:
        await deliver(http, push)
        await deliver(http, push, secret="wrong")
    await page.reload()
    await expect(page.get_by_role("row", name="push next")).to_contain_text("Done")
    await expect(page.get_by_role("row", name="Rejected")).to_contain_text("Its signature is wrong")
    await expect(page.locator("main")).to_contain_text("GITHUB_WEBHOOK_SECRET")
    await follow(page, page.get_by_role("link", name="Settings").click())
    await expect(page.get_by_label("Branch")).to_have_value("next")
    await page.goto("/repos/status?repo=other")
    await expect(page.locator("main")).not_to_contain_text("GITHUB_WEBHOOK_SECRET")
    await send("Check now")
    await expect(page.get_by_role("heading", name="other")).to_be_visible()
