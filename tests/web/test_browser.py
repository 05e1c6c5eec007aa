"""The page in a real browser."""

import re

import pytest
from playwright.async_api import expect

from codewell.service.auth.access import one_time_link
from codewell.web.links import url
from tests.support.browser import follow, sign_in
from tests.support.github import deliver
from tests.support.repos import LONG_FUNCTION, Repository
from tests.support.running import OWNER_TOKEN, http_client
from tests.support.searching import index

pytestmark = pytest.mark.one_database

HTML = "\"'><img src=x onerror=alert(1)><svg onload=alert(2)>{{7*7}}"


async def test_from_an_empty_server_to_a_caller(page, session, server, remote, https_url):
    await page.goto(await one_time_link(session.core, OWNER_TOKEN))
    await page.get_by_role("button", name="Sign in").click()
    await expect(page.get_by_role("heading", name="Add your first repository")).to_be_visible()
    assert await page.evaluate("document.cookie") == ""

    await page.get_by_label("Git URL").fill("/etc")
    await page.get_by_role("button", name="Add", exact=True).click()
    await expect(page.get_by_role("alert")).to_contain_text("https")
    await page.get_by_label("Git URL").fill(https_url)
    await page.get_by_role("button", name="Add", exact=True).click()
    await follow(page, page.get_by_role("link", name="Search it").click())  # it appears without a reload

    await page.get_by_label("Search code").fill("price of all items with tax")
    await follow(page, page.keyboard.press("Enter"))
    assert page.url == f"{server}/?q=price+of+all+items+with+tax&repo=acme%2Fshop"
    await expect(page.locator(".summary")).to_contain_text(remote.work.head[:7])
    await expect(page.locator(".result mark").get_by_text("TAX").first).to_be_visible()
    await page.locator(".result").first.get_by_text("shop/cart.py").click()
    await expect(page.locator(".chosen").last).to_contain_text("TAX_RATE")
    await expect(page.get_by_role("link", name="GitHub")).to_have_attribute(
        "href", re.compile(rf"^https://github.com/acme/shop/blob/{remote.work.head}/shop/cart.py#L\d+")
    )

    await page.locator(".source").get_by_role("link", name="total").click()
    await page.get_by_role("list", name="Used by").get_by_role("link", name="checkout").click()
    await expect(page.locator(".centre code")).to_have_text("checkout")
    await expect(page.get_by_role("list", name="Uses")).to_contain_text("Cart.total")
    await page.locator(".centre").click()
    await page.locator("#L8").get_by_role("link", name="total").click()
    await expect(page.locator(".chosen")).to_contain_text("def total(self):")

    await page.goto("/repos/status?repo=acme/shop")
    pushed = remote.push({"shop/refunds.py": "def refund(): ...\n"})
    async with http_client(server) as http:
        assert (await deliver(http, pushed)).status_code == 202
    await expect(page.get_by_role("row", name=re.compile("push.*Done"))).to_contain_text(pushed["after"][:7])
    page.once("dialog", lambda dialog: dialog.accept())
    await page.get_by_role("button", name="Remove").click()
    await expect(page.get_by_role("heading", name="Add your first repository")).to_be_visible()


async def test_html_in_files_names_refs_and_queries_stays_text(page, session, tmp_path):
    path, branch = f"{HTML}/{HTML}.py", "<img/src=x/onerror=alert(3)>"
    code = f"# </code></textarea><script>alert(4)</script>\ndef trap(x='''{HTML}'''):\n    return 1\n"
    repository = Repository(tmp_path / "trap", {path: code, "page.html": HTML, f"{HTML}.png": b"\0"})
    repository.git("branch", branch)
    repository.commit({path: f"{code}\n\ndef test_it():\n    trap('''{HTML}''')\n"}, HTML)
    name = HTML.replace("*", "")  # a name cannot hold one
    await index(session, repository, name)
    await sign_in(page)

    async def shows_as_text(text=HTML):
        await expect(page.locator("main")).to_contain_text(text)
        assert await page.locator("main :is(img, script), [onerror], [onload]").count() == 0

    await shows_as_text(name)
    await page.get_by_label("Search code").fill(f"</textarea>{HTML}")
    await follow(page, page.keyboard.press("Enter"))
    await shows_as_text()
    await expect(page.get_by_label("Search code")).to_have_value(f"</textarea>{HTML}")
    await follow(page, page.locator("[data-item]").first.click())
    await shows_as_text(code.partition("\n")[0])
    await expect(page.get_by_role("heading", level=1)).to_contain_text(f"{HTML}.py")
    await page.get_by_label("Go to file").fill("onerror")
    await expect(page.locator("#found")).to_contain_text(f"{HTML}.py")
    await shows_as_text()
    await follow(page, page.locator("#L2").get_by_role("link", name="trap").click())
    await page.get_by_role("list", name="Used by").get_by_role("link", name="test_it").click()
    await expect(page.locator(".commits")).to_contain_text(HTML)
    await shows_as_text()
    for address, parameters in {
        "/code": {"path": "page.html", "ref": branch},
        "/impact": {"base": branch},
        "/repos/left-out": {},
        "/symbol": {"symbol": HTML},
    }.items():
        await page.goto(url(address, repo=name, **parameters))
        await shows_as_text()
    await page.goto(url("/repos/status", repo=name))
    await shows_as_text(branch)


async def test_a_shared_link_survives_signing_in_and_keys_do_the_rest(page, session, shop):
    await index(session, shop)
    await sign_in(page, "/code?repo=shop&path=shop/checkout.py#L4-L5")
    await expect(page.locator(".chosen")).to_have_count(2)
    await page.locator("#L8 > a").click(modifiers=["Shift"])
    assert page.url.endswith("#L4-L8")
    await page.get_by_role("group").get_by_text("tests", exact=True).click()
    await expect(page.get_by_role("link", name="test_cart.py")).to_be_visible()

    for key in ("j", "j", "j", "j", "Tab"):
        await page.keyboard.press(key)
    await expect(page.locator("#L8 :focus")).to_have_text("total")
    await follow(page, page.keyboard.press("y"))
    assert page.url.endswith(f"ref={shop.head}&path=shop/checkout.py#L8")
    await page.keyboard.type("tpassw")
    await follow(page, page.keyboard.press("Enter"))
    await expect(page.get_by_role("heading", level=1)).to_contain_text("passwords.py")
    await page.keyboard.type("/cart")
    await follow(page, page.keyboard.press("Enter"))
    await page.keyboard.type("jjk")
    await expect(page.locator("#result-1 [data-item]")).to_be_focused()
    await follow(page, page.get_by_text("Exact", exact=True).click())
    await expect(page.get_by_role("heading", level=1)).to_contain_text("matching lines")


async def test_a_link_lands_on_its_line_in_a_long_file(page, session, shop):
    shop.commit({"long.txt": "".join(f"line {n}\n" for n in range(1, 1000))})
    await index(session, shop)
    await sign_in(page, "/code?repo=shop&path=long.txt#L750")
    await expect(page.locator(".chosen")).to_have_text("line 750")
    await expect(page.locator(".chosen")).to_be_in_viewport()


async def test_every_view_fits_a_phone_and_keeps_the_chosen_theme(page, session, shop):
    shop.commit({f"shop/{'long_' * 20}.py": f"from shop.cart import Cart\ndef {'long_' * 20}(): Cart()\n"})
    await index(session, shop)
    await page.set_viewport_size({"width": 360, "height": 700})
    await sign_in(page)
    await page.get_by_label("Account and settings").click()
    await page.get_by_role("button", name="Switch light and dark").click()
    for address in (
        "/?q=cart",
        "/code?repo=shop&path=shop",
        f"/code?repo=shop&path=shop/{'long_' * 20}.py",
        "/symbol?symbol=Cart",
        "/impact?repo=shop&base=HEAD~1",
        "/repos",
        "/repos/status?repo=shop",
        "/repos/webhook",
    ):
        assert (await page.goto(address)).ok, address
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, address
        await expect(page.locator("html")).to_have_css("color-scheme", "dark")


async def test_results_are_folded_filtered_and_reshaped(page, session, shop):
    shop.write({"shop/orders.py": LONG_FUNCTION, "tests/test_orders.py": LONG_FUNCTION})
    await index(session, shop)
    await sign_in(page)
    await page.get_by_label("Search code").fill("resume voucher -file:tests/")
    await follow(page, page.keyboard.press("Enter"))
    card = page.locator(".result")
    await expect(card).to_have_count(1)
    await expect(card.locator("mark")).to_have_text(["voucher", "résumé"])
    await expect(card).to_contain_text("def settle(")
    await expect(card).not_to_contain_text("step_10")

    await page.get_by_text("Brief").click()
    await expect(card.locator(".line")).to_have_text(["def settle(order, card, day)"])
    await page.get_by_text("By file").click()
    await expect(page).to_have_url(re.compile("group=file&detail=brief"))
    await page.reload()
    await expect(page.get_by_label("By file")).to_be_checked()
