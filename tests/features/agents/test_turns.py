"""What a turn may read and write, and how it ends."""

import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.features.agents.service.citations import mentions
from tests.support.memory import TOKENS, Member
from tests.support.models import Call, Hold
from tests.support.running import mcp_over_http


async def test_a_turn_reads_only_what_both_the_agent_and_the_asker_may(
    model, owner, member, guest, people, mcp
):
    model.will(Call("read_code", path="shop/cart.py", repo="shop"), "It is at shop/cart.py:3.")
    assert (await guest.send("What is the tax?"))["citations"] == []
    assert "unknown repository shop" in model.asked[-1].last and "TAX_RATE" not in model.asked[-1].text

    await owner.post("/api/agents", name="blind", provider="xai", model="m", repos=[])
    model.will(
        Call("read_code", path="shop/cart.py", repo="shop"),
        Call("read_core_memory", block_label="billing"),
        "No.",
    )
    await owner.send("What is the tax?", agent="blind")
    assert "TAX_RATE" not in model.asked[-1].text and "only an owner may read billing" in model.asked[-1].last

    await mcp.register_role(name="grouped", tools=["code", "web"])
    await mcp.register_role(name="surfer", tools=["fetch_url"])
    assert "no tool or group" in await mcp.fails.register_role(name="odd", tools=["fly"])
    for role, asker, has_it in (
        ("grouped", member, False),
        ("surfer", member, True),
        ("surfer", people["ren"], False),
    ):
        await owner.post("/api/agents", name="blind", role=role)
        model.will("Fine.")
        await asker.send("Hello", agent="blind")
        assert ("fetch_url" in model.asked[-1].tools) == has_it
        assert "What is the tax?" not in model.asked[-1].text  # those were other people's conversations


async def test_what_it_writes_after_a_restricted_read_is_restricted(model, member, server, mcp):
    def note(content):
        return Call("write_signal", signal_type="texture", subject="project", content=content)

    model.will(note("before"), Call("read_code", path="shop/cart.py"), note("after"), "It is 20%.")
    await member.send("What is the tax?")
    model.will(
        note("next turn"), Call("write_core_memory", block_label="project_state", value="20%"), "Noted."
    )
    assert "write_core_memory failed" in (await member.send("Remember that"))["warnings"][0]
    model.will(note("anew"), "Hello.")
    await member.send("Hello", new=True)
    assert "20%" not in model.asked[-1].text

    async with mcp_over_http(server, TOKENS["guest"]) as client:
        assert set((await Member(client).search_signals()).each("content")) == {"before", "anew"}
    assert len((await mcp.search_signals())["results"]) == 4


@pytest.mark.one_database
@pytest.mark.parametrize("environment", [{"USER_TOKEN_GUEST": ""}], indirect=True)
async def test_code_that_everyone_may_read_restricts_nothing(model, member, mcp):
    write = Call("write_core_memory", block_label="project_state", value="Tax is 20%.")
    model.will(
        Call("read_code", path="shop/cart.py"), write, "See cart.py:3, shop/cart.py:99 and shop/no.py:1."
    )
    answer = await member.send("Note the tax")
    assert (await mcp.read_core_memory(block_label="project_state"))["author"] == "assistant"
    assert [one["file_path"] for one in answer["citations"]] == ["shop/cart.py"]
    assert "has 18 lines" in answer["warnings"][0] and "shop/no.py:1" in answer["warnings"][1]
    assert (await mcp.verify_agent_tools())["all_match"]


@pytest.mark.parametrize("environment", [{"CODEWELL_FOLD_CHARS": "300"}], indirect=True)
async def test_a_long_conversation_is_folded_and_its_record_is_kept(model, member):
    model.will("Quince. " * 40, "EARLY SUMMARY", "Noted.")
    await member.send("Name a fruit")
    await member.send("Plum " * 10)
    assert "Quince" in model.asked[1].text and not model.asked[1].tools
    assert "EARLY SUMMARY" in model.asked[2].text and "Quince" not in model.asked[2].text

    model.will("Long. " * 45, "LATER SUMMARY", "Last answer.")
    await member.send("More")
    assert "EARLY SUMMARY" in model.asked[3].text and "Plum" in model.asked[3].text
    answer = await member.send("Last")
    assert "EARLY SUMMARY" in model.asked[4].text and "EARLY SUMMARY" not in model.asked[5].text
    assert answer["usage"]["requests"] == 2
    history = await member.get("/api/history")
    assert (len(history["messages"]), history["summary"]) == (8, "LATER SUMMARY")
    assert await member.history(limit=1, skip=7) == [("user", "Name a fruit")]


@pytest.mark.one_database
async def test_the_step_budget_ends_in_a_message(model, owner):
    await owner.post("/api/agents", name="assistant", max_steps=3)
    model.will(Call("search_code", wrong=1), *[Call("search_code", query="cart")] * 5)
    answer = await owner.send("Go round")
    assert (answer["stop"], len(model.asked)) == ("step_budget", 3) and "3 steps" in answer["response"]
    assert "search_code takes query" in model.asked[1].last and "step is your last" not in model.asked[1].last
    assert "step is your last" in model.asked[2].last
    assert (await owner.history())[-1] == ("assistant", answer["response"])


@pytest.mark.one_database
async def test_agents_message_each_other_without_looping_or_gaining_tools(model, owner, mcp):
    await mcp.register_role(name="surfer", tools=["fetch_url", "send_to_agent"])
    await owner.post("/api/agents", name="scout", provider="xai", model="m", role="surfer")
    back = Call("send_to_agent", agent="assistant", message="You tell me")
    model.will(Call("send_to_agent", agent="scout", message="Any idea?"), back, "No idea.", "Scout has none.")
    assert (await mcp.send_to_ren(message="Ask scout"))["response"] == "Scout has none."

    assert model.asked[0].last == "[owner, via mcp] Ask scout"
    assert model.asked[1].last == "[assistant, via agent] Any idea?" and model.asked[1].tools == {
        "send_to_agent"
    }
    assert "assistant is already at work" in model.asked[2].last
    assert "scout answers:\nNo idea." in model.asked[3].last

    model.will(
        *[Call("send_to_agent", agent="scout", message="Again?"), "No."] * 5,
        Call("send_to_agent", agent="scout", message="Again?"),
        "Done.",
    )
    await mcp.send_to_agent(agent="assistant", message="Insist")
    assert "often enough" in model.asked[-1].last


@pytest.mark.one_database
async def test_an_answer_streams_and_outlives_its_sender(model, member):
    model.will(Call("search_code", query="cart"), held := Hold("Early and late."))
    seen = []
    async with member.http.stream("POST", "/api/send/stream", json={"message": "Hello"}) as response:
        async for line in response.aiter_lines():
            event = json.loads(line.removeprefix("data: ") or "{}")
            seen += [event["text"]] if event.get("text") else []
            if event.get("type") == "text":
                break
    assert seen == ["search_code cart", "Early "]
    held.released.set()
    async with asyncio.timeout(60):
        while len(history := await member.history()) < 2:
            await asyncio.sleep(0.02)
    assert history[1] == ("assistant", "Early and late.")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    path=st.sampled_from(
        ["a.py", "src/中文/A.cs", "app/[id]/(shop)/page.tsx", "Dockerfile", "@x/y-z.test.ts"]
    ),
    around=st.sampled_from(["{}", "`{}`", "({})", "**{}**.", "see [{}](http://x:80/a)", "[{}], at 10:30"]),
    first=st.integers(1, 9999),
    more=st.integers(0, 50),
)
def test_a_citation_is_found_however_it_is_wrapped(path, around, first, more):
    text = f"{path}:{first}" + f"-{first + more}" * bool(more)
    [found] = mentions(f"It is at {around.format(text)} https://example.com:8080/x")
    assert (found.text, found.path, found.first, found.last) == (text, path, first, first + more)
