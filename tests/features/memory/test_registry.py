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
import asyncio, sys
from codewell.cli import make_app
from tests.support.running import http_client, local_session, mcp_over_http, serving
async def main():
    make_app()
    async with local_session(ENVIRONMENT) as session, serving(session.core) as url, http_client(url) as http:
        for route in ("/memory", "/jottings/topics", "/api/memory/brief"):
            assert (await http.get(route)).status_code == 404
        assert "Memory" not in (await http.get("/repos")).text
asyncio.run(main())
print([name for name in sys.modules if name.startswith(("codewell.features.memory.model", "codewell.features.memory.service"))])
"""


@pytest.mark.one_database
def test_with_only_code_switched_on_nothing_of_memory_is_loaded(environment):
    program = f"import os; ENVIRONMENT = dict(os.environ)\n{_CODE_ONLY}"
    root = Path(__file__).parents[3]
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=root, text=True)
        == "[]\n"
    )
