"""An answer that was not finished says so, an agent's page loses no text, and agents are off at first."""

import asyncio

import pytest
from playwright.async_api import expect

from codewell.features.agents.service import leases
from tests.features.agents.conftest import Person
from tests.support.browser import sign_in
from tests.support.models import MODELS, Cut, Hold
from tests.support.running import COLLABORATOR_TOKEN, http_client, local_session, serving


@pytest.fixture
async def owner(server):
    async with http_client(server) as http:
        yield Person(http)


async def last_message(person, until=lambda _message: True):
    async with asyncio.timeout(60):
        while not any(map(until, last := (await person.get("/api/history"))["messages"][-1:])):
            await asyncio.sleep(0.02)
    return last[0]


@pytest.mark.one_database
async def test_a_cut_stream_is_a_failure_with_every_provider(model, owner):
    for provider, name in (MODELS | {"openai-compatible": "small"}).items():
        await owner.post("/api/agents", name="assistant", provider=provider, model=name)
        model.will(Cut("Never deploy"))
        assert "cut off before it was finished" in (await owner.send("Deploy?", 502))["error"]
        notice = await last_message(owner)
        assert (notice["role"], notice["partial"]) == ("notice", "Never ")


@pytest.mark.one_database
async def test_the_chat_marks_what_is_unfinished_and_a_new_conversation(page, model, monkeypatch):
    await sign_in(page, "/chat")
    log, box = page.get_by_role("log"), page.get_by_label("Message")
    retry = log.get_by_role("button", name="Try again")
    model.will(Cut("Half an answer"), "A whole answer.")
    await box.fill("Why?")
    await box.press("Enter")
    await expect(log).to_contain_text("cut off")
    await expect(log.locator(".unfinished p")).to_have_text("Half")
    await box.fill("Something else")
    await retry.dblclick()
    await expect(log).to_contain_text("A whole answer.")
    await expect(retry).to_have_count(0)
    await expect(box).to_have_value("Something else")
    assert [one.last for one in model.asked] == ["[owner, via web] Why?"] * 2
    assert "Half" not in model.asked[1].text

    model.will(held := Hold("Slow answer"))
    await page.get_by_label("Start a new conversation").check()
    await box.press("Enter")
    await expect(log.locator(".arriving")).to_have_text("Slow")
    await page.reload()
    await expect(log.locator(".anew + .user")).to_contain_text("Something else")
    await expect(log).to_contain_text("assistant is answering")
    monkeypatch.setattr(leases, "time", type("Later", (), {"time": lambda: float("inf")}))
    await expect(log).to_contain_text("never finished")
    await expect(retry).to_be_visible()
    held.released.set()


async def test_a_restart_leaves_a_notice_and_a_double_click_one_question(model, environment, owner):
    model.will(held := Hold("Slow answer"))
    async with local_session(environment) as replica, serving(replica.core) as url, http_client(url) as http:
        async with http.stream("POST", "/chat/stream", data={"message": "Why?"}) as response:
            await anext(response.aiter_lines())
        assert (await last_message(owner))["progress"] == "answering"
        assert (await owner.http.post("/chat", data={"message": "Why?"})).status_code == 303
    held.released.set()
    question, notice = (await owner.get("/api/history"))["messages"]
    assert (question["progress"], notice["role"], notice["partial"]) == (None, "notice", "Slow ")


@pytest.mark.one_database
async def test_a_lease_is_renewed_while_the_turn_runs(model, owner, monkeypatch):
    monkeypatch.setattr(leases, "LEASE_SECONDS", 0)
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.05)
    model.will(held := Hold("Slow answer"))
    sending = asyncio.create_task(owner.send("Why?"))
    await last_message(owner, lambda one: one["progress"] == "interrupted")
    monkeypatch.setattr(leases, "LEASE_SECONDS", 600)
    await last_message(owner, lambda one: one["progress"] == "answering")
    held.released.set()
    assert (await sending)["response"] == "Slow answer"


@pytest.mark.one_database
async def test_an_agents_page_keeps_every_slot_and_merges(page, owner, mcp):
    await mcp.write_identity(slot="charter", content="Be kind.\nBe brief.")
    await sign_in(page, "/agents/edit?agent=assistant")
    charter, creed = page.get_by_label("Charter"), page.get_by_label("Creed")
    save = page.get_by_role("button", name="Save")
    await charter.fill("Be exact.\nBe brief.")
    await page.get_by_text("Creed", exact=True).click()
    await creed.fill("Mine")
    await page.get_by_label("What it is for").fill("Carts")
    await mcp.write_identity(slot="charter", content="Be kind.\nBe quick.")
    await mcp.write_identity(slot="creed", content="Theirs")
    await owner.post("/api/agents", name="assistant", model="large")
    await save.click()
    await expect(page.get_by_role("alert").locator("tbody td")).to_have_text(["Mine", "Theirs"])
    await creed.fill("Ours")
    await save.click()
    await expect(page.get_by_role("main").get_by_role("status")).to_have_text("Saved")
    assert (await mcp.read_identity()).each("content") == ["Be exact.\nBe quick.", "Ours"]
    [agent] = (await owner.get("/api/agents"))["agents"]
    assert (agent["description"], agent["model"]) == ("Carts", "large")


@pytest.mark.one_database
@pytest.mark.parametrize(
    "environment", [{"CODEWELL_TOOLSETS": "code", "CODEWELL_AGENT_MODEL": ""}], indirect=True
)
async def test_agents_are_off_until_one_is_saved_or_named(model, server, owner, environment):
    async def seen(http):
        statuses = {(await http.get(one)).status_code for one in ("/chat", "/agents", "/api/agents")}
        return statuses, 'href="/chat"' in (await http.get("/repos")).text

    assert await seen(owner.http) == ({404}, False)
    assert "codewell agent set" in (await owner.send("Hello", 404))["error"]
    async with (
        local_session(environment, CODEWELL_AGENT_MODEL="xai:grok-4") as named,
        serving(named.core) as url,
        http_client(url) as http,
    ):
        assert await seen(http) == ({200}, True)

    scout = {"name": "scout", "provider": "xai", "model": "grok-4"}
    async with http_client(server, COLLABORATOR_TOKEN) as http:
        await Person(http).post("/api/agents", 403, **scout)
    await owner.post("/api/agents", **scout)
    assert await seen(owner.http) == ({200}, True)
    model.will("Hello.")
    assert (await owner.send("Hello", agent="scout"))["response"] == "Hello."
