"""The two ticks, and the failsafe."""

import asyncio

import pytest

from codewell.api.mcp import McpEndpoint
from codewell.errors import StoreError
from codewell.features.memory.service import jottings
from codewell.tools.registry import Registry
from tests.support.models import Call, Hold
from tests.support.running import http_client

SECRET = "tick-secret-0123456789"
FAILSAFE = "/api/admin/failsafe-message"

ticking = pytest.mark.parametrize(
    "environment", [{"REFLECTION_TICK_SECRET": SECRET, "CODEWELL_REFLECT_AFTER": "2"}], indirect=True
)


@pytest.fixture
async def tick(server):
    async with http_client(server, token=None) as http:

        async def tick(what, status=200, secret=SECRET):
            response = await http.post(f"/api/{what}/tick", headers={"X-Tick-Secret": secret})
            assert response.status_code == status, response.text
            return response.json()

        yield tick


@pytest.mark.one_database
async def test_ticks_are_closed_without_their_secret(tick, owner):
    for what in ("reflection", "jottings"):
        assert "REFLECTION_TICK_SECRET missing" in (await tick(what, 403, ""))["error"]
        await owner.post(f"/api/{what}/tick", 403)


@ticking
async def test_a_reflection_reviews_team_wide_work_once(tick, model, owner, mcp):
    async def signal(content, **anchor):
        await mcp.write_signal(signal_type="texture", subject="project", content=content, **anchor)

    await tick("reflection", 401, "wrong")
    await owner.post("/api/reflection/tick", 401)
    model.will("Noted.")
    await owner.send("A private worry")
    await mcp.add_portrait_signal(person="member", signal="An earlier observation")
    await mcp.archival_memory_insert(content="About restricted code", anchor="shop/cart.py")
    await signal("Deploys failed twice")
    assert "1 of the 2" in (await tick("reflection"))["skipped"]

    await signal("Migrations ran late")
    model.will(500)
    await tick("reflection", 502)
    assert (await mcp.check_memory_health())["failed_in_24_hours"] == 1
    model.will(
        Call("record_lesson", kind="gotcha", trigger="Deploying", action="Migrate first"),
        Call("add_portrait_signal", person="member", signal="Likes small steps"),
        Call("write_pending_thoughts", thoughts="Watch the next deploy"),
        Call("search_code", query="cart"),
        "Kept three things.",
    )
    ticks = await asyncio.gather(tick("reflection"), tick("reflection"))
    assert sorted(one["reviewed"] for one in ticks) == [0, 2]
    shown = model.asked[-1].text
    assert "Deploys failed twice" in shown and "send_to_agent" not in model.asked[-1].tools
    for private in ("A private worry", "About restricted code", "An earlier observation", "TAX_RATE"):
        assert private not in shown
    assert (await mcp.search_lessons(query="deploying")).each("author") == ["assistant"]
    assert "Likes small steps" in (await mcp.read_portrait(person="member")).text
    assert "Watch the next deploy" in (await mcp.get_session_brief()).text
    assert not (await tick("reflection"))["ran"]


@ticking
async def test_each_new_jotting_gets_one_reply_the_oldest_first(tick, model, session, mcp):
    topic = await jottings.add_topic(session, "Ideas")
    _empty, old, new, newest = [
        (await jottings.add_page(session, topic.id, "Idea", text)).id for text in ("", "Old", "New", "Newest")
    ]
    model.will(held := Hold("To the old."), 500, "To the newest.", "To the new.")
    first = asyncio.create_task(tick("jottings"))
    while not model.asked:
        assert not first.done(), first.result()
        await asyncio.sleep(0.02)
    await tick("jottings", 502)
    held.released.set()
    assert [(await one)["page_id"] for one in (first, tick("jottings"), tick("jottings"))] == [
        old,
        newest,
        new,
    ]
    assert (await tick("jottings"))["skipped"] == "there is no new jotting"

    [reply] = (await mcp.read_jotting(page_id=old))["replies"]
    assert (reply["author"], reply["content"]) == ("assistant", "To the old.")
    assert "search_code" in model.asked[0].tools and "write_core_memory" not in model.asked[0].tools


@pytest.mark.one_database
async def test_the_failsafe_needs_neither_mcp_nor_a_model_nor_the_database(
    server, session, owner, member, mcp, model, monkeypatch, caplog
):
    await mcp.write_core_memory(block_label="always_loaded_core", value="We ship on Fridays.")
    await mcp.write_core_memory(block_label="api_keys", value="hunter2")
    stored = (await owner.post("/api/tokens", 201, user="keeper", role="owner"))["token"]

    def broken(*_args, **_kwargs):
        raise StoreError("it is broken")

    with monkeypatch.context() as patch:
        patch.setattr(McpEndpoint, "__call__", broken)
        patch.setattr(Registry, "__init__", broken)
        patch.setattr(Registry, "call", broken)
        assert (await owner.http.post("/mcp", json={})).status_code == 503
        dump = (await owner.post(FAILSAFE, command="DUMP_MEMORY"))["result"]
        assert (dump["blocks"], dump["withheld"]) == (
            {"always_loaded_core": "We ship on Fridays."},
            ["api_keys"],
        )
        assert "Fridays" in (await owner.post(FAILSAFE, command="reload_brief"))["result"]["text"]
        assert (await owner.post(FAILSAFE, command="STATUS"))["result"]["agents"][0]["model"] == "small"
        await member.post(FAILSAFE, 403, command="PING")
        assert "DUMP_MEMORY" in (await owner.post(FAILSAFE, 400, command="DROP"))["error"]

        async with http_client(server, stored) as keeper, http_client(server, "wrong") as stranger:
            assert (await stranger.post(FAILSAFE, content=b"\xff")).status_code == 401
            patch.setattr(session.core.database, "_run", broken)
            assert (await keeper.post(FAILSAFE, json={"command": "PING"})).json()["result"] == "PONG"
            assert (await keeper.post(FAILSAFE, json={"command": "STATUS"})).status_code == 503
            assert (await stranger.post(FAILSAFE, json={"command": "PING"})).status_code == 503
        assert (await owner.post(FAILSAFE, command="PING"))["result"] == "PONG"
        assert not (await owner.post(FAILSAFE, command="STATUS"))["result"]["db"]["ok"]

    logged = [(one.user, one.outcome) for one in caplog.records if one.name == "codewell.failsafe"]
    assert len(logged) == 11 and ("member", "forbidden") in logged and (None, "unauthenticated") in logged
    assert not model.asked
