"""Edges between repositories, through the service."""

import json
import os
from dataclasses import replace

import msgspec
import pytest

from codewell.errors import NotFound
from codewell.model.graph import DefinitionRequest, GraphRequest
from codewell.model.impact import ImpactRequest
from codewell.service.callers import Caller, Role
from codewell.service.graph.edges import definition, traverse
from codewell.service.graph.impact import impact
from codewell.snapshots.cache import SnapshotCache
from tests.support.github import Remote, deliver, settled
from tests.support.repos import Repository
from tests.support.running import http_client, mcp_over_http
from tests.support.searching import index


def python_project(name, *requires, version="1.0"):
    return f'[project]\nname = "{name}"\nversion = "{version}"\ndependencies = {json.dumps(requires)}\n'


PURSE = "src/coins/purse.py"
COINS = {
    "pyproject.toml": python_project("Acme_Coins", version="2.1"),
    "src/coins/__init__.py": "from .purse import Purse, open_purse\n",
    PURSE: """\
class Purse:
    def count(self): ...
    def empty(self):
        return self.count()

def open_purse() -> Purse: ...
""",
}
BANK = {
    "pyproject.toml": python_project("bank", "acme-coins>=2"),
    "bank.py": """\
import coins

class Vault(coins.Purse):
    def count(self): ...

def withdraw():
    return coins.open_purse()
""",
}
KIOSK = {
    "requirements.txt": "bank==1.0  # the coins come with it\r\n",
    "kiosk.py": "from bank import withdraw\n\ndef pay():\n    return withdraw().empty()\n",
}
STRANGER = {"coins.py": "def open_purse(): ...\n", "app.py": "import coins\ncoins.open_purse()\n"}


@pytest.fixture
async def team(session, tmp_path):
    files = {"coins": COINS, "bank": BANK, "kiosk": KIOSK, "stranger": STRANGER}
    repos = {name: Repository(tmp_path / name, its) for name, its in files.items()}
    for name, repo in repos.items():
        repo.id = (await index(session, repo, name)).repo.id
    return repos


async def hop(session, repo, symbol, direction="in", **options):
    return await traverse(session, GraphRequest(symbol, repo, direction=direction, **options))


def shown(edges):
    return [f"{'?' * bool(e.reason)}{e.kind} {e.other.repo}:{e.other.name}" for e in edges]


@pytest.mark.one_database
async def test_users_definitions_and_chains_cross_over(session, team):
    users = await hop(session, "coins", "open_purse", kind="calls")
    assert [(e.repo, e.file_path, e.line, e.text) for e in users.edges] == [
        ("bank", "bank.py", 7, "return coins.open_purse()")
    ]
    assert (users.looked_in, users.unresolved) == (["coins", "bank", "kiosk"], 0)
    assert [info.repo for info in users.snapshots] == ["coins", "bank"]

    # Through a type that a library in between returns, and through inheritance both ways.
    assert shown((await hop(session, "coins", "Purse.empty")).edges) == ["calls kiosk:pay"]
    assert shown((await hop(session, "coins", "Purse.count")).edges) == [
        "calls coins:Purse.empty",
        "inherits bank:Vault.count",
    ]
    assert shown((await hop(session, "bank", "Vault.count")).edges) == ["?calls coins:Purse.empty"]
    assert shown((await hop(session, "kiosk", "pay", "out")).edges) == [
        "calls bank:withdraw",
        "calls coins:Purse.empty",
    ]

    narrow = await hop(session, "coins", "Purse.empty", scope="repo")
    assert (narrow.edges, narrow.looked_in) == ([], ["coins"])
    assert (await hop(session, "bank", "Vault.count", scope="repo")).edges == []

    [found] = (await definition(session, DefinitionRequest("kiosk.py", 4, "empty", "kiosk"))).definitions
    assert (found.repo, found.file_path) == ("coins", "src/coins/purse.py")
    theirs = await hop(session, "kiosk", "coins.open_purse")
    assert theirs.symbol.repo == "coins"
    assert theirs.warnings[0].startswith("kiosk has no coins.open_purse, so this answer is about coins")

    [chain] = (await hop(session, "kiosk", "pay", to="Purse.count")).paths
    assert [(e.repo, e.line, e.other.name) for e in chain] == [
        ("kiosk", 4, "Purse.empty"),
        ("coins", 4, "Purse.count"),
    ]
    [chain] = (await hop(session, "kiosk", "pay", to="Vault.count")).paths
    assert shown(chain) == ["calls coins:Purse.empty", "?calls bank:Vault.count"]
    assert (await hop(session, "coins", "open_purse", to="pay")).paths == []

    team["coins"].write({PURSE: COINS[PURSE].replace("def empty", "def drain")})
    users = (await impact(session, ImpactRequest(repo="coins"))).users
    assert [(user.name, user.side) for user in users if user.repo == "kiosk"] == [("pay", "new")]


@pytest.mark.one_database
async def test_a_repository_that_may_not_be_read_leaves_no_trace(session, team, tmp_path):
    fork = Repository(tmp_path / "fork", COINS | {"setup.py": "setup(,"})
    await index(session, fork, "fork")

    def reading(*names):
        return replace(
            session, caller=Caller("reader", Role.COLLABORATOR, frozenset(team[n].id for n in names))
        )

    contested = await hop(session, "bank", "withdraw", "out")
    assert shown(contested.edges) == ["?calls coins:open_purse", "?calls fork:open_purse"]
    assert contested.edges[0].reason == "acme-coins is also provided by fork"
    assert shown((await hop(session, "coins", "open_purse", kind="calls")).edges) == ["?calls bank:withdraw"]

    assert shown((await hop(reading("coins", "bank"), "bank", "withdraw", "out")).edges) == [
        "calls coins:open_purse"
    ]
    for symbol in ("open_purse", "Purse.empty", "Purse.count", "src/coins/purse.py"):
        answer = await hop(reading("coins", "kiosk"), "coins", symbol, "both")
        assert answer.looked_in == ["coins"]
        assert not any(name in msgspec.json.encode(answer).decode() for name in ("bank", "fork", "kiosk"))
    with pytest.raises(NotFound):
        await hop(reading("bank"), "bank", "open_purse")


@pytest.mark.one_database
async def test_a_folder_that_starts_to_depend_is_seen_and_no_other_is_opened(session, team, monkeypatch):
    for repo in team.values():  # as if they had been left alone since before they were indexed
        for path in (repo.path, *repo.path.iterdir()):
            os.utime(path, (0, 0))
    await hop(session, "coins", "open_purse")
    opened, view = set(), SnapshotCache.view
    monkeypatch.setattr(SnapshotCache, "view", lambda self, one: opened.add(one.repo_id) or view(self, one))
    await hop(session, "coins", "open_purse")
    assert opened == {team[name].id for name in ("coins", "bank", "kiosk")}

    team["stranger"].commit({"coins.py": None, "Pipfile": '[packages]\n"acme.coins" = "==1.4"\n'})
    answer = await hop(session, "coins", "open_purse", kind="calls")
    assert shown(answer.edges) == ["calls bank:withdraw", "calls stranger:app.py"]
    assert answer.warnings == ["stranger requires acme-coins ==1.4, and coins was read at version 2.1"]

    team["stranger"].commit({"Pipfile": "[packages"})
    answer = await hop(session, "coins", "open_purse", kind="calls")
    assert answer.warnings == ["Pipfile in stranger could not be read, so uses there may be missing"]


@pytest.mark.one_database
async def test_a_checkout_stands_in_for_the_registered_library(session, team, tmp_path):
    mine = Repository(tmp_path / "mine", COINS)
    assert shown((await hop(session, str(mine), "open_purse", kind="calls")).edges) == ["calls bank:withdraw"]
    assert shown((await hop(session, "bank", "withdraw", "out")).edges) == ["calls coins:open_purse"]


async def test_a_push_to_either_side_is_right_at_once(session, server, tmp_path):
    coins, bank = (
        Remote(tmp_path, "acme/coins", COINS, 1),
        Remote(tmp_path, "acme/bank", {"bank.py": BANK["bank.py"]}, 2),
    )
    for remote in (coins, bank):
        await index(session, remote.url, remote.name)
    async with http_client(server) as http, mcp_over_http(server) as mcp:

        async def after(remote, files):
            assert (await deliver(http, remote.push(files))).is_success
            await settled(http)
            answer = await http.get(
                "/api/code/graph", params={"symbol": "Purse", "repo": "acme/coins", "kind": "inherits"}
            )
            return [(edge["repo"], edge["other"]["name"]) for edge in answer.json()["edges"]]

        assert await after(bank, {"README": "No manifest yet."}) == []
        assert await after(bank, BANK) == [("acme/bank", "Vault")]
        reply = await mcp.call_tool("traverse_code_graph", {"symbol": "open_purse", "repo": "acme/coins"})
        assert "bank.py:7 [in acme/bank] withdraw" in reply.content[0].text
        assert "[looked in acme/coins, acme/bank; 0 uses could not be resolved]" in reply.content[0].text
        assert await after(coins, {"pyproject.toml": python_project("other")}) == []
