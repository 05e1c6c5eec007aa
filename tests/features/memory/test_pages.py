import pytest
from playwright.async_api import expect

from tests.support.browser import sign_in
from tests.support.memory import PNG

pytestmark = pytest.mark.one_database


@pytest.fixture
def server(team):
    return team.url


async def test_searching_restoring_and_jotting(team, page):
    await team.member.write_doc(name="deploys", content="Ship on Friday <script>alert(1)</script>")
    await team.ren.write_doc(name="deploys", content="Ship on Monday <script>alert(1)</script>")
    await sign_in(page, "/memory")
    await page.get_by_label("Search memory").fill("shipping")
    await page.keyboard.press("Enter")
    await page.wait_for_url("**/memory?q=shipping")
    await page.get_by_role("link", name="deploys").click()
    await expect(page.locator("del mark")).to_have_text("Friday")
    await expect(page.locator("ins mark")).to_have_text("Monday")
    await page.get_by_role("region", name="Version 1").get_by_role("button", name="Restore").click()
    await expect(page.locator(".prose")).to_have_text("Ship on Friday <script>alert(1)</script>")
    assert (await team.member.read_doc(name="deploys"))["version"] == 3

    await page.get_by_role("link", name="Jottings").click()
    await page.get_by_label("New topic").fill("Ideas")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="New page").click()
    await page.wait_for_url("**?edit=1")
    await page.get_by_label("Title").fill("Gift cards")
    await page.get_by_label("Text, in Markdown").fill("Sell **vouchers** [x](javascript:alert(1))\n")
    await expect(page.locator("#editor [role=status]")).to_have_text("Saved")
    [jotting] = (await team.ren.search_jottings(query="vouchers")).each("id")
    await page.get_by_label("Add an image").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": PNG}
    )
    await page.get_by_role("button", name="Done").click()
    await expect(page.locator(".prose strong")).to_have_text("vouchers")
    await expect(page.locator(".prose img")).to_have_js_property("naturalWidth", 1)
    await expect(page.locator(".prose a")).to_have_count(0)
    await page.get_by_label("Your reply").fill("Good idea")
    await page.get_by_role("button", name="Reply").click()
    await expect(page.get_by_role("heading", name="Replies")).to_be_visible()

    await page.get_by_role("link", name="Edit").click()
    await page.wait_for_url("**?edit=1")
    await team.member.restore_record(record_id=jotting, version=2)
    await page.get_by_label("Text, in Markdown").fill("Mine")
    await expect(page.get_by_role("alert")).to_contain_text("Someone else changed the same part")
    assert "vouchers" in (await team.ren.read_jotting(page_id=jotting))["content"]
