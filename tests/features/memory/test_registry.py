import json
import subprocess
import sys
from pathlib import Path

import pytest

from codewell.app import offered_tools
from tests.support.memory import GROUPS


def test_every_tool_has_a_name_of_its_own_and_is_described():
    tools = [tool for tools in offered_tools(",".join(GROUPS)).groups.values() for tool in tools]
    assert len({tool.name for tool in tools}) == len(tools) > 80
    assert [tool.name for tool in tools if len(tool.description) < 30] == []


_CODE_ONLY = """
import asyncio, json, os, sys
from codewell.cli import make_app
make_app()
for_help = list(sys.modules)
from tests.support.running import http_client, local_session, serving
async def main():
    async with local_session(dict(os.environ)) as session, serving(session.core) as url, http_client(url) as http:
        for route in ("/memory", "/jottings/topics", "/api/memory/brief", "/api/agents"):
            assert (await http.get(route)).status_code == 404
        assert "Memory" not in (await http.get("/repos")).text
asyncio.run(main())
print(json.dumps([for_help, list(sys.modules)]))
"""
OPTIONAL_SDKS = {"pydantic_ai", "anthropic", "openai", "google.genai", "letta_client", "boto3"}


@pytest.mark.one_database
def test_help_and_a_server_for_code_alone_load_only_what_they_need(environment):
    root = Path(__file__).parents[3]
    printed = subprocess.check_output([sys.executable, "-c", _CODE_ONLY], env=environment, cwd=root)
    for_help, for_server = map(set, json.loads(printed))

    assert not for_help & {"fastapi", "pydantic", "markdown_it", "codewell.features.memory.tools"}
    assert "codewell.features.agents.routes" in for_server
    assert not for_server & OPTIONAL_SDKS
    assert not for_server & {"codewell.features.memory.tools", "codewell.features.memory.routes"}
