"""The search, symbol and impact views in a real browser: right after an edit, and truthful about failures."""

import re

import pytest
from playwright.async_api import expect

from codewell.model.status import RemoveRepoRequest
from codewell.model.tokens import RevokeRequest, TokenRequest
from codewell.service.auth.tokens import create_token, revoke_token
from codewell.service.repos.registration import remove_repo
from tests.support.browser import sign_in
from tests.support.repos import SHOP
from tests.support.searching import index

pytestmark = pytest.mark.one_database


async def follow(page, link):
    async with page.expect_navigation():
        await link.click()


async def test_a_trace_filters_and_pages_of_a_search(page, session, shop):
    steps = "".join(f"    step_{n}()\n" for n in range(2, 30))
    shop.commit({"job.py": f"def inner():\n{steps}\n\ndef outer():\n{steps}", "many.txt": "needle\n" * 5})
    await index(session, shop)
    await sign_in(page, "/repos")
    frames = (("job.py", 50), ("shop/checkout.py", 8), ("job.py", 25))
    trace = "\n".join(f'  File "/srv/{path}", line {line}, in f' for path, line in frames)
    await page.get_by_label("Search code").focus()
    await page.keyboard.insert_text(trace)
    await page.keyboard.press("Enter")
    await expect(page.locator("#result-1 .frame code")).to_have_text(["step_25()", "step_19()"])
    await expect(page.locator("#result-2 .frame")).to_contain_text("card.charge")
    await expect(page.get_by_label("Search code")).to_have_value(trace)
    await expect(page.locator("#result-1 [data-item]")).to_have_attribute("href", re.compile("#L25$"))

    await page.goto("/?q=needle")
    await page.get_by_role("radio", name="Best match").focus()
    await page.keyboard.press("ArrowRight")
    await expect(page.get_by_role("heading", level=1)).to_contain_text("5 matching lines")
    await expect(page.get_by_role("radio", name="Exact")).to_be_focused()
    await page.get_by_label("Language").focus()
    await page.keyboard.press("ArrowDown")
    await expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()
    await expect(page.get_by_label("Language")).to_be_focused()
    await expect(page).to_have_url(re.compile("mode=exact&lang="))
    await page.go_back()
    await expect(page.get_by_role("heading", level=1)).to_contain_text("5 matching lines")

    await page.goto("/?q=needle&mode=exact&limit=2")
    pager = page.get_by_role("navigation", name="Pages")
    for link, first, last in (("Next", 3, 4), ("Next", 5, 5), ("Previous", 3, 4), ("Previous", 1, 2)):
        await follow(page, pager.get_by_role("link", name=link))
        await expect(pager).to_contain_text(f"Lines {first}\u2013{last} of 5")
        await expect(page.locator(".line > a").first).to_have_attribute("data-line", str(first))


async def test_a_symbols_address_outlasts_an_edit_whatever_its_name(page, session, shop):
    titles = ("fixes #12: a -> b", "reads ../x at 10:30")
    shop.commit({
        "box.js": "class Box {\n  #seal() {}\n}\n" + "".join(f"test('{one}', () => {{}});\n" for one in titles),
        "twins.py": "def twin(): ...\ndef apart(): ...\ndef twin(second): ...\n",
    })  # fmt: skip
    await index(session, shop)
    await sign_in(page, "/code?repo=shop&path=box.js")
    for path, name in [*(("box.js", name) for name in ("Box.#seal", *titles)), ("twins.py", "twin")]:
        await page.goto(f"/code?repo=shop&path={path}")
        await follow(page, page.get_by_label(f"Callers and callees of {name}", exact=True).last)
        await expect(page.locator(".centre code")).to_have_text(name)
    await expect(page.locator(".code")).to_contain_text("second")
    twin = page.url
    await page.goto("/symbol?symbol=Box.%23seal")
    await expect(page.locator(".centre code")).to_have_text("Box.#seal")

    await page.goto("/symbol?repo=shop&symbol=shop/checkout.py:4")
    await follow(page, page.get_by_role("list", name="Uses").get_by_role("link", name="Cart.total"))
    shop.commit({
        "shop/cart.py": "\n" * 4 + SHOP["shop/cart.py"],  # `add` is now where `total` was
        "twins.py": "\ndef twin(): ...\ndef apart(): ...\ndef twin(second): ...\n",
    })  # fmt: skip
    await page.reload()
    await expect(page.locator(".centre code")).to_have_text("Cart.total")
    await page.goto(twin)
    await expect(page.get_by_role("heading", name="Which one?")).to_be_visible()


async def test_long_lists_and_lines_are_cut_in_the_open(page, session, shop):
    shop.commit({
        "hub.py": "def leaf(): ...\ndef hub(): leaf()\n" + "hub()\n" * 201,
        "long.py": f"def data():\n    return '{'lorem ipsum ' * 20_000}'\n" + "x = 1\n" * 3000,
        "app.min.js": "let a=1;" * 250_000,
    })  # fmt: skip
    await index(session, shop)
    await sign_in(page, "/symbol?symbol=hub.py:hub")
    pager, users = (
        page.get_by_role("navigation", name="Pages").first,
        page.get_by_role("list", name="Used by"),
    )
    await follow(page, pager.get_by_role("link", name="Next"))
    await expect(pager).to_contain_text("Places 201\u2013201 of 201")
    await expect(page.get_by_role("list", name="Uses")).to_have_text(
        "None on this page; earlier ones have 1 place"
    )
    await page.goto("/symbol?symbol=hub.py:hub&offset=1000")
    await expect(pager).to_contain_text("past the last")
    await expect(users).to_contain_text("earlier ones have 201 places")
    await expect(pager.get_by_role("link", name="Previous")).to_have_attribute(
        "href", re.compile("offset=200$")
    )
    await follow(page, page.get_by_role("link", name="Inherits"))
    await expect(users).to_have_text("Nothing under the filter “Inherits”")

    for address in ("/code?repo=shop&path=long.py", "/symbol?symbol=long.py:data"):
        await page.goto(address)
        await expect(page.locator(".cut")).to_have_text("and 235,013 more characters")
        assert len(await page.locator(".line:has(.cut)").text_content()) < 5100
    await page.goto("/code?repo=shop&path=app.min.js")
    await expect(page.locator(".cut")).to_have_text("and 1,995,000 more characters")


async def test_impact_of_a_name_a_diff_and_a_deletion(page, session, shop):
    users = "from lib import gone\ndef near():\n    gone()\ndef far():\n    near()\n"
    base = shop.commit({"lib.py": "def gone(): ...\n", "use.py": users, "other.py": "def checkout(): ...\n"})
    shop.git("update-ref", "refs/remotes/origin/topic", base)
    shop.commit({"lib.py": "", "use.py": f"# moved\n\n\n{users}"})
    await index(session, shop)
    await sign_in(page, "/impact?repo=shop&symbol=checkout")
    await follow(page, page.get_by_role("link", name="shop/checkout.py"))
    await expect(page.get_by_role("heading", level=1)).to_have_text("Impact of changing checkout")

    await follow(page, page.get_by_role("link", name="A diff"))
    await page.get_by_label("Diff").fill("not a diff")
    await follow(page, page.get_by_role("button", name="Compare"))
    await expect(page.get_by_role("alert")).to_contain_text("not a unified diff")
    await expect(page.get_by_label("Diff")).to_have_value("not a diff")
    await page.get_by_label("Diff").fill(shop.git("diff", base))
    await follow(page, page.get_by_role("button", name="Compare"))
    await expect(page.get_by_role("region", name="Used by")).to_contain_text("use.py:3, before the diff")

    await page.goto("/impact?repo=shop&base=main&depth=9")
    await expect(page.get_by_role("alert")).to_contain_text("“Users” must be from 1 to 5")
    await page.goto("/impact?repo=shop&base=main&depth=x")
    await expect(page.get_by_role("alert")).to_contain_text("“Users”: Input should be")
    await page.goto("/impact?repo=shop&base=topic...main")
    await follow(page, page.get_by_role("link", name="Try origin/topic"))
    await follow(page, page.get_by_role("link", name="far old side 2 steps"))
    await expect(page.locator(".chosen")).to_have_text("near()")


async def test_a_live_page_says_why_it_stopped(page, session, shop):
    await index(session, shop)
    token = await create_token(session, TokenRequest("visitor"))
    await page.clock.install()
    await sign_in(page, "/repos/status?repo=shop", token.token)
    notice = page.locator("#not-live")

    await page.route("**/repos/status*", lambda route: route.abort(), times=1)
    await page.clock.run_for(5000)
    await expect(notice).to_contain_text("The server is not answering")
    await remove_repo(session, RemoveRepoRequest("shop"))
    await page.clock.run_for(5000)
    await expect(notice).to_contain_text("Unknown repository")
    await revoke_token(session, RevokeRequest("visitor"))
    await page.clock.run_for(5000)
    await expect(notice).to_contain_text("You are signed out")
    await follow(page, notice.get_by_role("link", name="Sign in"))
    await sign_in(page, "/docs")

    groups = await page.get_by_role("heading", level=2).all_text_contents()
    assert {"Code", "Graph", "Tokens"} < set(groups) and groups == sorted(groups)
    await expect(page.locator("#graph h3")).to_have_text(
        [
            "GET /api/code/definition",
            "GET /api/code/graph",
            "GET /api/code/history",
            "GET /api/code/impact",
            "POST /api/code/impact",
            "GET /api/code/routes",
        ]
    )
