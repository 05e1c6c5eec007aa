"""The core is a whole product without its features."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import codewell
from codewell.app import COMMANDS, FEATURES, TOOLS
from codewell.tools.registry import tools_in
from tests.support.cluster import Cluster
from tests.support.running import Cli, http_client, mcp_over_http

pytestmark = pytest.mark.one_database


async def test_the_core_runs_with_the_folders_of_the_features_deleted(environment, shop, tmp_path):
    package = shutil.copytree(Path(codewell.__file__).parent, tmp_path / "installed" / "codewell")
    for name in FEATURES:
        shutil.rmtree(package / "features" / name)
    environment |= {"PYTHONPATH": str(package.parent), "CODEWELL_TOOLSETS": "all"}
    cli = Cli(environment, tmp_path)

    listed = re.findall(r"^│ ([a-z]+) ", cli.ok("--help"), re.MULTILINE)
    assert sorted(listed) == sorted(dict(COMMANDS))
    assert "6 files" in cli.ok("reindex", shop)
    assert cli.ok("search", "charge the card", "--repo", "shop").startswith("shop/checkout.py:4-8")

    with Cluster(tmp_path, environment) as cluster:
        url = cluster.serve("home")  # the folder in which the commands left their index
        cluster.wait_for(url)
        async with http_client(url) as http, mcp_over_http(url) as mcp:
            tools = {tool.name for tool in (await mcp.list_tools()).tools}
            assert tools == {tool.name for _, module in TOOLS for tool in tools_in(import_module(module))}
            found = await mcp.call_tool("search_code", {"query": "verify_password"})
            assert found.structured_content["results"][0]["file_path"] == "shop/passwords.py"
            page = await http.get("/code", params={"repo": "shop", "path": "shop/cart.py"})
            assert page.status_code == 200 and "TAX_RATE" in page.text
            for route in ("/memory", "/agents"):
                assert route not in page.text and (await http.get(route)).status_code == 404
        assert cluster.stop() == {"home": 0}
