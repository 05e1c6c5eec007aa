"""Against a real Letta server. It runs only when CODEWELL_TEST_LETTA_PYTHON is set; see docs/extending.md."""

import asyncio
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2
import pytest
from letta_client import AsyncLetta

from tests.support import postgres
from tests.support.memory import TOKENS
from tests.support.models import Call
from tests.support.programs import eventually, free_port
from tests.support.running import COMMAND, local_session, serving

PYTHON = os.environ.get("CODEWELL_TEST_LETTA_PYTHON", "")

pytestmark = [
    pytest.mark.one_database,
    pytest.mark.skipif(not PYTHON, reason="CODEWELL_TEST_LETTA_PYTHON is unset"),
]


@pytest.fixture
def letta_url(postgres_server, tmp_path, openai):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with postgres.new_database(postgres_server) as database, (tmp_path / "letta.log").open("w") as log:
        variables = {
            "HOME": str(tmp_path),
            "PATH": os.environ["PATH"],
            "LETTA_PG_URI": database,
            "LETTA_DISABLE_TRACING": "true",
            "MCP_DISABLE_STDIO": "false",
            "OPENAI_API_KEY": openai.environment["OPENAI_API_KEY"],
            "OPENAI_BASE_URL": openai.environment["OPENAI_BASE_URL"],
            "TIKTOKEN_CACHE_DIR": str(
                next(Path(PYTHON).parents[2].glob("lib/*/*/llama_index/core/_static/tiktoken_cache"))
            ),
        }
        script = Path(__file__).parents[2] / "support" / "letta_server.py"
        with subprocess.Popen(
            [PYTHON, "-P", script, str(port)], env=variables, cwd=tmp_path, stdout=log, stderr=log
        ) as letta:

            def is_up():
                assert letta.poll() is None, Path(log.name).read_text()[-3000:]
                with suppress(httpx2.HTTPError):
                    return httpx2.get(f"{url}/v1/health/", trust_env=False).is_success

            try:
                eventually(is_up, seconds=600)
                yield url
            finally:
                letta.kill()


@pytest.fixture
def environment(environment, letta_url):
    return environment | {"LETTA_BASE_URL": letta_url, "CODEWELL_PUBLIC_URL": letta_url}


async def test_an_agent_on_letta(
    letta_url, model, openai, server, owner, guest, people, mcp, cli, environment
):
    letta = AsyncLetta(base_url=letta_url, timeout=300)
    there = await letta.agents.create(
        name="ren",
        llm_config={
            "model": "small",
            "model_endpoint_type": "openai",
            "model_endpoint": f"{model.url}/own/v1",
            "context_window": 100_000,
        },
        embedding_config={
            "embedding_model": "small",
            "embedding_endpoint_type": "openai",
            "embedding_endpoint": openai.environment["OPENAI_BASE_URL"],
            "embedding_dim": 1536,
        },
        memory_blocks=[
            {"label": "persona", "value": "I am careful."},
            {"label": "pending_thoughts", "value": "x" * 9000},
        ],
    )
    await mcp.register_role(name="small", tools=["search_code", "read_code", "send_to_agent"])
    await owner.post("/api/agents", name="ren", provider="letta", letta_agent_id=there.id, role="small")

    # Letta refuses a private address, and the token that was made for it is revoked.
    refused = await owner.post("/api/admin/sync-mcp-tools")
    assert (
        refused["missing_found"] == ["search_code", "read_code"]
        and "public addresses" in refused["errors"][0]
    )
    assert {t["state"] for t in (await owner.get("/api/tokens"))["tokens"] if t["user"] == "ren@letta"} == {
        "revoked"
    }

    relay = {
        "CODEWELL_URL": server,
        "CODEWELL_TOKEN": TOKENS["ren"],
        "PYTHONPATH": environment.get("PYTHONPATH", ""),
    }
    stdio = {"mcp_server_type": "stdio", "command": COMMAND[0], "args": [*COMMAND[1:], "mcp"], "env": relay}
    ours = await letta.mcp_servers.create(server_name="codewell", config=stdio)
    ids = {tool.name: tool.id for tool in await letta.mcp_servers.tools.list(ours.id)}
    await letta.agents.tools.attach(ids["send_to_agent"], agent_id=there.id)
    assert not (await mcp.verify_agent_tools(agent="ren"))["all_match"]
    synced = await owner.post("/api/admin/sync-mcp-tools")
    assert (synced["registered"], synced["errors"]) == (["search_code", "read_code"], [])
    tools = (await owner.get("/api/admin/agent-info", agent="ren"))["agent_tools"]
    assert "search_code" in tools and "send_to_agent" not in tools

    model.will(Call("search_code", query="price with tax"), "It is added in shop/cart.py:16.")
    answer = await owner.send("Where is tax added?", agent="ren")
    assert (answer["tools"], answer["citations"][0]["start_line"]) == (["search_code"], 16)
    assert "1 + TAX_RATE" in model.asked[-1].text and answer["usage"]["input_tokens"]
    await guest.send("And for me?", 403, agent="ren")
    await people["ren"].send("Calling back", 403, agent="ren")

    await owner.post("/api/agents", name="ren", max_steps=1)
    model.will(Call("read_code", path="shop/cart.py"))
    assert (await owner.send("Read on", agent="ren"))["stop"] == "step_budget"
    assert (await owner.get("/api/admin/agent-info", agent="ren"))["agent_tools"] == tools

    await letta.agents.tools.detach(ids["read_code"], agent_id=there.id)
    async with local_session(environment) as restarted, serving(restarted.core), asyncio.timeout(120):
        while not (await mcp.verify_agent_tools(agent="ren"))["all_match"]:
            await asyncio.sleep(0.2)

    await letta.agents.passages.create(there.id, text="The tax rate changed in May.", tags=["tax"])
    first = await asyncio.to_thread(
        cli.json, "letta", "import", there.id, "--agent", "copy", CODEWELL_USER="owner"
    )
    assert (first["blocks"], first["passages"]) == (1, 2) and "copied as a passage" in first["warnings"][0]
    await mcp.write_core_memory(block_label="persona", value="Edited here.", agent="copy")
    again = await owner.post("/api/admin/letta-import", letta_agent_id=there.id, agent="copy")
    assert (again["blocks"], again["passages"], again["messages"]) == (0, 0, 0)
    assert (await mcp.read_core_memory(block_label="persona", agent="copy"))["value"] == "Edited here."
    assert "changed in May" in (await mcp.archival_memory_search(query="tax rate", agent="copy")).text
    await owner.post("/api/agents", name="copy", provider="xai", model="m")
    assert [text for _, text in await owner.history(agent="copy")] == [
        "[owner, via api] Where is tax added?",
        "It is added in shop/cart.py:16.",
        "[owner, via api] Read on",
    ]
    await letta.close()
