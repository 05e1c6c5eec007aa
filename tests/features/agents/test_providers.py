"""Each provider's real SDK, against a loopback server."""

import asyncio

import pytest

from codewell.features.agents.llm import endpoints
from codewell.service.callers import LOCAL_USER
from tests.support.models import INPUT_TOKENS, KEYS, MODELS, OUTPUT_TOKENS, Call, Hold

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize("provider", MODELS)
async def test_a_turn_with_a_tool_call_and_then_an_outage(provider, model, owner):
    await owner.post("/api/agents", name="assistant", provider=provider, model=MODELS[provider])
    model.will(Call("search_code", query="price with tax"), "It is added in shop/cart.py:16-18.")
    answer = await owner.send("Where is tax added?")

    assert (answer["response"], answer["tools"]) == ("It is added in shop/cart.py:16-18.", ["search_code"])
    [cited] = answer["citations"]
    assert (cited["repo"], cited["file_path"], cited["start_line"], cited["end_line"]) == (
        "shop",
        "shop/cart.py",
        16,
        18,
    )
    assert (answer["usage"]["input_tokens"], answer["usage"]["output_tokens"]) == (
        2 * INPUT_TOKENS,
        2 * OUTPUT_TOKENS,
    )
    first, second = model.asked
    assert first.path.startswith(f"/{provider}/") and first.key == KEYS[provider]
    assert (
        MODELS[provider] in first.path + first.text and "[owner, via api] Where is tax added?" in first.text
    )
    assert "1 + TAX_RATE" not in first.text and "1 + TAX_RATE" in second.text

    model.will(429, 503)
    limited, down = await owner.send("And then?", 429), await owner.send("Hello?", 502)
    assert f"{provider} is limiting requests (Not now)" in limited["error"] and limited["retry_after"] > 0
    assert f"{provider} answered 503" in down["error"] and "Your message is kept" in down["error"]
    assert [role for role, _ in await owner.history()] == [
        "user",
        "assistant",
        "user",
        "notice",
        "user",
        "notice",
    ]


async def test_a_change_of_model_keeps_tools_memory_and_conversation(model, owner, member, mcp):
    await mcp.write_core_memory(block_label="always_loaded_core", value="We ship on Fridays.")
    await mcp.write_core_memory(block_label="api_keys", value="hunter2")
    await mcp.write_identity(slot="charter", content="Guard the cart.")
    model.will("First answer.", "Second answer.")
    await owner.send("First question")
    await member.post("/api/agents", 403, name="assistant", model="other")
    await owner.post("/api/agents", name="Assistant", provider="xai", model="grok-4")
    assert (await owner.send("Second question"))["model"] == "grok-4"

    before, after = model.asked
    assert (before.key, after.key) == ("none", KEYS["xai"])
    assert before.tools == after.tools and "search_code" in after.tools and "fetch_url" not in after.tools
    for kept in ("We ship on Fridays.", "Guard the cart.", "First question", "First answer."):
        assert kept in after.text
    assert "hunter2" not in after.text
    stats = await owner.get("/api/usage/stats")
    assert set(stats["by_model"]) == {"openai-compatible:small", "xai:grok-4"}
    assert (stats["total"]["turns"], stats["total"]["input_tokens"]) == (2, 2 * INPUT_TOKENS)
    assert (await member.get("/api/usage/stats"))["total"]["turns"] == 0


@pytest.mark.parametrize(
    "environment", [{"ANTHROPIC_API_KEY": "", "XAI_API_KEY": "wrong-key-0123"}], indirect=True
)
async def test_what_is_missing_is_named_and_the_message_is_kept(owner, monkeypatch):
    await owner.post("/api/agents", name="keyless", provider="anthropic", model="m")
    assert "set ANTHROPIC_API_KEY" in (await owner.send("One", 503, agent="keyless"))["error"]
    await owner.post("/api/agents", name="keyless", provider="xai", model="m")
    refused = (await owner.send("Two", 502, agent="keyless"))["error"]
    assert "check XAI_API_KEY" in refused and "wrong-key" not in refused
    monkeypatch.setitem(endpoints._PACKAGES, "agents", "a_package_that_is_not_there")
    assert "codewell[agents]" in (await owner.send("Three", 501, agent="keyless"))["error"]
    assert [text for role, text in await owner.history(agent="keyless") if role == "user"] == [
        "One",
        "Two",
        "Three",
    ]

    assert "assistant, keyless" in (await owner.send("Four", 404, agent="nobody"))["error"]
    await owner.send(" ", 400)
    await owner.send("x" * 100_001, 413)
    for wrong in (
        {"model": ""},
        {"role": "king"},
        {"max_steps": 0},
        {"base_url": "http://x"},
        {"name": "a b"},
    ):
        await owner.post("/api/agents", 400, **{"name": "keyless"} | wrong)
    await owner.post("/api/agents", 409, name="member", provider="xai", model="m")


@pytest.mark.parametrize("environment", [{"CODEWELL_AGENT_SECONDS": "0.5"}], indirect=True)
async def test_a_time_out(model, owner):
    model.will(never := Hold("Wait for it"))
    assert (await owner.send("Slow?", 504))["code"] == "timed_out"
    assert (await owner.history())[0] == ("user", "Slow?")
    assert (await owner.get("/api/usage/stats"))["total"]["failures"] == 1
    never.released.set()


async def test_ask_reads_the_working_tree_here_or_asks_a_server(model, cli, shop, server):
    (shop.path / "shop/new.py").write_text("def gift_wrap():\n    pass\n")
    model.will(Call("search_code", query="gift wrap"), "See shop/new.py:1 \x1b[2J", "From afar.")
    answer = await asyncio.to_thread(cli.json, "ask", "Gift wrap?", cwd=shop.path)
    assert "def gift_wrap" in model.asked[1].last and f"[{LOCAL_USER.id}, via cli]" in model.asked[0].last
    assert [(one["file_path"], one["commit"]) for one in answer["citations"]] == [("shop/new.py", None)]

    remote = {"CODEWELL_URL": server, "CODEWELL_TOKEN": cli.environment["USER_TOKEN_MEMBER"]}
    assert await asyncio.to_thread(cli.ok, "ask", "-", stdin="Hello", **remote) == "From afar.\n"
    assert model.asked[2].last == "[member, via cli] Hello"
