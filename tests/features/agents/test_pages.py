import re

import pytest
from playwright.async_api import expect

from codewell.features.agents.pages.chat import answer_html
from codewell.features.memory.model.kinds.residents import Citation
from tests.support.browser import sign_in
from tests.support.models import Call, Hold

pytestmark = pytest.mark.one_database


async def test_making_an_agent_chatting_and_following_a_citation(page, model, people):
    await sign_in(page, "/agents/edit")
    await page.get_by_label("Name").fill("scout")
    await page.get_by_label("Provider").select_option("xai")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("needs model")
    await page.get_by_label("Model").fill("grok-4")
    await page.get_by_role("button", name="Save").click()
    await page.get_by_role("link", name="scout").click()
    await page.get_by_text("Charter", exact=True).click()
    await page.get_by_label("Charter").fill("Guard the cart.")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_role("main").get_by_role("status")).to_have_text("Saved")
    await page.get_by_role("main").get_by_role("link", name="Ask").click()
    await page.wait_for_url("**/chat?agent=scout")

    held = Hold("Tax <b>is</b> added in shop/cart.py:16-18.")
    model.will(503, Call("search_code", query="tax"), held)
    log, box = page.get_by_role("log"), page.get_by_label("Message")
    await box.fill("Anyone there?")
    await box.press("Enter")
    await expect(log).to_contain_text("xai answered 503")
    await box.fill("Where is it added?")
    await page.get_by_role("button", name="Send").click()
    await expect(log.locator(".arriving")).to_have_text("search_code taxTax")
    held.released.set()
    await expect(log).to_contain_text("Used search_code")
    await expect(log).to_contain_text("<b>is</b>")
    assert (
        "Guard the cart." in model.asked[0].text and model.asked[0].last == "[owner, via web] Anyone there?"
    )

    await log.get_by_role("link", name="shop/cart.py:16-18").click()
    await page.wait_for_url("**/code?repo=shop&ref=*&path=shop/cart.py#L16-L18")
    await expect(page.get_by_role("main")).to_contain_text("def total(self):")


async def test_the_pages_without_a_script_and_for_a_member(model, member, owner):
    model.will("Hello there.")
    assert (await member.http.post("/chat", data={"message": "Hi"})).status_code == 303
    assert "Hello there." in (await member.http.get("/chat")).text
    assert "message is empty" in (await member.http.post("/chat", data={"message": " "})).text
    assert "openai-compatible:small" in (await member.http.get("/agents")).text
    change = {"name": "assistant", "provider": "xai", "model": "m", "role": "reader", "max_steps": 5}
    assert (await member.http.post("/agents/edit", data=change)).status_code == 403
    wrong = await owner.http.post("/agents/edit", data=change | {"name": "new", "max_steps": 0})
    assert re.search("Steps for a message.? is from 1 to 100", wrong.text)


def test_citations_become_links_and_nothing_else_becomes_markup():
    cited = Citation("a/__init__.py:3", "r", "a/__init__.py", 3, 3, None)
    text = "a/__init__.py:3, `a/__init__.py:3`, [a/__init__.py:3](x), a/__init__.py:30\n\n```\na/__init__.py:3\n```"
    html = answer_html(f"{text}\n<script> ![](http://x/y) [z](javascript:alert(1))", [cited])
    assert html.count('<a href="/code?repo=r&amp;path=a/__init__.py#L3" class="citation">') == 3
    assert "<pre><code>a/__init__.py:3\n" in html
    assert not any(markup in html for markup in ("<script", "<img", 'href="javascript'))
