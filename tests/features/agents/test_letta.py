"""What needs no Letta. The rest is in test_real_letta.py."""

import asyncio

import pytest

from tests.support.programs import free_port

pytestmark = pytest.mark.one_database


@pytest.fixture
def environment(environment):
    return environment | {
        "LETTA_BASE_URL": f"http://127.0.0.1:{free_port()}",
        "CODEWELL_AGENT_MODEL": "letta:agent-1",
    }


async def test_an_unreachable_letta_degrades_health_and_loses_no_message(owner, member, guest, people, mcp):
    async with asyncio.timeout(60):
        while (health := await owner.get("/health"))["status"] == "ok":
            await asyncio.sleep(0.05)
    assert health["letta"] == {"ok": False} and health["db"]["ok"]
    assert "check LETTA_BASE_URL" in (await mcp.check_system_health())["services"]["letta"]["detail"]
    assert (await owner.get("/api/code/search", q="cart"))["results"]

    assert "cannot be reached" in (await owner.send("Hello", 502))["error"]
    assert (await owner.history())[0] == ("user", "Hello")
    await owner.post("/api/admin/sync-mcp-tools", 502)
    await member.post("/api/admin/sync-mcp-tools", 403)
    await member.post("/api/admin/letta-import", 403, letta_agent_id="agent-1")
    assert "repositories that you may not" in (await guest.send("Hello", 403))["error"]
    assert "may be waiting" in (await people["ren"].send("Calling back", 403))["error"]
    await owner.post("/api/agents", 409, name="second", provider="letta", letta_agent_id="agent-2")
