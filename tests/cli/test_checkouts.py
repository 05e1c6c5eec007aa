"""A teammate's command line and coding agent, with CODEWELL_URL set."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from mcp import Client, types

from codewell.cli.stdio import agent_server, relayed_tools
from codewell.cli.team_server import Checkouts, Destination
from codewell.errors import InvalidInput
from codewell.features.agents.commands import ask
from codewell.features.agents.model import SendRequest
from codewell.model.answers import SearchRequest
from codewell.model.impact import ImpactRequest
from codewell.settings import load_settings
from tests.support.github import Remote
from tests.support.repos import Repository
from tests.support.running import COLLABORATOR_TOKEN
from tests.support.searching import index

pytestmark = pytest.mark.one_database

FILES = {"till.py": "def total():\n    return 1\n\n\ndef receipt():\n    return total()\n"}
EDITED = {"till.py": FILES["till.py"].replace("1", "2")}
SERVER = Destination(False, "Acme/Till")


@pytest.fixture
async def till(session, tmp_path):
    """A clean checkout of one of the server's two repositories."""
    remote = Remote(tmp_path, "acme/till", FILES, github_id=2)
    await index(session, remote.url, "Acme/Till")
    await index(session, Remote(tmp_path, "acme/other", FILES, github_id=3).url, "acme/other")
    return remote.work


@pytest.fixture
def laptop(environment, server, tmp_path):
    home = str(tmp_path / "laptop")
    return environment | {"CODEWELL_URL": server, "CODEWELL_TOKEN": COLLABORATOR_TOKEN, "CODEWELL_HOME": home}


async def test_the_server_answers_for_a_checkout_only_while_it_has_the_same_code(till, laptop, tmp_path):
    checkouts = Checkouts(load_settings(laptop))

    def where(request=None, folder=till.path, **fields):
        return asyncio.to_thread(
            checkouts.destination, vars(request or SearchRequest("x", **fields)), [folder]
        )

    assert await where() == await where(repo=str(till), folder=tmp_path) == SERVER
    assert (
        await where(ref="main") == await where(ref="theirs") == await where(ImpactRequest("main")) == SERVER
    )
    assert await where(repo=f"{till},acme/other") == Destination(False, ["Acme/Till", "acme/other"])
    assert await where(folder=tmp_path) == Destination(False, None)
    for request in (ImpactRequest(), ImpactRequest("origin/main"), ImpactRequest("main...HEAD")):
        assert (await where(request)).is_here
    assert (await where(folder=Repository(tmp_path / "stranger", FILES).path)).is_here

    till.write(EDITED)
    assert (await where()).is_here and (await where(ImpactRequest("main"))).is_here
    assert await where(repo="till") == Destination(True, str(till))
    assert await where(repo="Acme/Till") == await where(ref="main") == SERVER
    assert await where(repo="*") == Destination(
        True, [str(till)], rest={"repo": "*", "without": "Acme/Till", "q": "x"}
    )
    assert (await where(repo=[str(till), "acme/other"])).rest == {"repo": ["acme/other"], "q": "x"}
    with pytest.raises(InvalidInput, match="about acme/other separately"):
        await where(repo=[str(till), "acme/other"], ref="HEAD")

    till.git("switch", "--quiet", "--create", "mine")
    till.commit()
    assert (await where()).is_here and (await where(ref="mine")).is_here
    till.git("push", "--quiet", "origin", "mine")
    assert (await where()).is_here and await where(ref="mine") == SERVER
    till.git("switch", "--quiet", "main")
    assert await where() == SERVER


async def test_a_repo_filter_counts_in_who_answers(till, laptop):
    checkouts = Checkouts(load_settings(laptop))

    def where(query):
        return asyncio.to_thread(checkouts.destination, vars(SearchRequest(query)), [till.path])

    both = await where("total repo:acme")
    assert both == Destination(False, "*")
    till.write(EDITED)
    assert await where("total repo:other") == Destination(False, "*")
    assert await where("total repo:acme/till lang:py") == Destination(
        True, [str(till)], {"q": "total lang:py"}
    )
    rest = {"repo": "*", "without": "Acme/Till", "q": "total repo:acme"}
    assert await where("total repo:acme") == Destination(True, [str(till)], {"q": "total"}, rest)


async def test_a_folder_that_is_served_with_its_edits_is_not_taken_for_a_clean_clone(
    session, laptop, tmp_path
):
    served = Repository(tmp_path / "served" / "till", FILES)
    served.git("clone", "--quiet", str(served), str(tmp_path / "clone"))
    await index(session, served)
    served.write(EDITED)
    request = vars(SearchRequest("x", str(tmp_path / "clone")))
    assert (await asyncio.to_thread(Checkouts(load_settings(laptop)).destination, request)).is_here


async def test_a_command_answers_from_the_edits(till, laptop, cli):
    async def read():
        return json.loads(await asyncio.to_thread(cli.ok, "read", "total", "--json", cwd=till.path, **laptop))

    clean = await read()
    assert (clean["repo"], clean["warnings"]) == ("Acme/Till", [])
    till.write(EDITED)
    edited = await read()
    assert "return 2" in edited["content"] and not edited["warnings"]


async def test_an_agent_behind_the_relay_sees_its_edits(till, laptop):
    agent = types.Implementation(name="claude-code", version="1")
    async with (
        relayed_tools(load_settings(laptop)) as relay,
        Client(agent_server(relay, till.path), client_info=agent) as mcp,
        Client(agent_server(relay, till.path)) as program,
    ):

        async def call(tool, **arguments):
            result = await mcp.call_tool(tool, arguments)
            assert not result.is_error and result.structured_content is None, result
            return result.content[0].text

        async def snapshot():
            read = await program.call_tool("read_code", {"symbol": "total"})
            return read.structured_content["snapshots"][0]["snapshot_id"]

        found = await call("search_code", query="total", limit=None, mode=None, repo=None)
        assert "[Acme/Till at main" in found and "acme/other" not in found
        theirs = await snapshot()

        till.write(EDITED)
        assert "return 2" in await call("search_code", query="total")
        assert "till.py:6 receipt" in await call("analyze_change_impact")
        assert "return 2" in await call("read_code", symbol="total", ref=await snapshot())
        assert "return 1" in await call("read_code", symbol="total", ref=theirs)
        assert "return 1" in await call("read_code", symbol="total", repo="Acme/Till")
        assert "acme/other" in await call("get_index_status")


async def test_the_teams_agent_is_asked_about_the_checkouts_repository(till, laptop, monkeypatch):
    def answer(_settings, request):
        return SimpleNamespace(agent="assistant", repo=request.repo, warnings=[])

    monkeypatch.setattr(ask, "_ask_server", answer)
    monkeypatch.chdir(till.path)
    till.write(EDITED)
    asked = await asyncio.to_thread(ask._ask_about_checkout, load_settings(laptop), SendRequest("why?"))
    assert asked.repo == "Acme/Till" and "differs from this checkout" in asked.warnings[0]
