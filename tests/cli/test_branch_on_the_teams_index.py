"""A checkout that differs from the server's, and the server's other repositories, in one answer."""

from contextlib import asynccontextmanager

import pytest

from codewell.cli import team_server
from codewell.cli.stdio import relayed_tools
from codewell.settings import load_settings
from codewell.tools.server import Call
from tests.graph.test_repositories import BANK, COINS, PURSE
from tests.support import running
from tests.support.github import Remote
from tests.support.running import COLLABORATOR_TOKEN, OWNER_TOKEN, mcp_over_http
from tests.support.searching import index
from tests.support.stored import stored_bytes

pytestmark = [pytest.mark.one_database, pytest.mark.parametrize("variables", [{"CODEWELL_TOOLSETS": "all"}])]

UNPUSHED = "def unpushed_zebra():\n    return open_purse()\n"
TOO_DEEP = "audit.py nests too deeply, or is too hard to parse, to be followed to its end"
AUDIT = f"""\
import coins
def audit(thing):
    thing.empty(); thing.close()
    print("{"wide " * 40}", coins.Purse().empty())
    print("{"wide " * 40}", coins.Purse().count())
def deep():
    return {"[" * 3000}thing.empty(){"]" * 3000}
"""


@pytest.fixture
async def checkouts(session, tmp_path):
    coins = COINS | {"spend.py": "def spend(any_purse):\n    any_purse.empty()\n"}
    bank = BANK | {"audit.py": AUDIT, "names.py": "from coins import Purse\n"}
    remotes = [Remote(tmp_path, "acme/coins", coins, 1), Remote(tmp_path, "acme/bank", bank, 2)]
    for remote in remotes:
        await index(session, remote.url, remote.name)
    return [remote.work for remote in remotes]


@pytest.fixture
def received(monkeypatch):
    """The bodies of all requests, as they reach the server."""
    bodies, web_server = bytearray(), running.web_server

    def recording(core):
        app = web_server(core)

        async def handle(scope, receive, send):
            async def recorded():
                message = await receive()
                bodies.extend(message.get("body", b""))
                return message

            await app(scope, recorded, send)

        return handle

    monkeypatch.setattr(running, "web_server", recording)
    return bodies


@pytest.fixture
def agent_in(environment, received, server, tmp_path):
    laptop = {
        "CODEWELL_URL": server,
        "CODEWELL_TOKEN": COLLABORATOR_TOKEN,
        "CODEWELL_HOME": str(tmp_path / "laptop"),
    }

    @asynccontextmanager
    async def connected(checkout, **changes):
        settings = load_settings(environment | laptop | changes)
        async with relayed_tools(settings) as relay:

            async def call(tool, **arguments):
                result = await relay.call(Call(tool, arguments, True, (checkout.path,)))
                assert not result.is_error, result
                return result.structured_content

            yield call

    return connected


def places(rows):
    return [f"{row['repo']} {row['file_path']}:{row.get('line') or row['start_line']}" for row in rows]


async def test_search_and_callers(checkouts, agent_in):
    coins, bank = checkouts
    coins.write({PURSE: UNPUSHED + COINS[PURSE]})
    async with agent_in(coins) as call:
        found = await call("search_code", query="unpushed zebra", repo="*")
        assert found["results"][0]["symbol"] == "unpushed_zebra" and not found["warnings"]
        assert [info["repo"] for info in found["snapshots"]] == ["coins", "acme/bank"]
        assert (await call("search_code", query="withdraw", repo="*"))["results"][0]["repo"] == "acme/bank"

        lines, cursor = [], None
        for _ in range(4):
            page = await call(
                "search_code", query="open_purse", repo="*", mode="exact", limit=1, cursor=cursor
            )
            lines, cursor = lines + places(page["results"]), page["cursor"]
        assert lines == [
            "acme/bank bank.py:7",
            "coins src/coins/__init__.py:1",
            f"coins {PURSE}:2",
            f"coins {PURSE}:8",
        ]
        assert (page["total"], cursor) == (4, None)

        users = await call("traverse_code_graph", symbol="open_purse", direction="in", kind="calls")
        assert places(users["edges"]) == [f"coins {PURSE}:2", "acme/bank bank.py:7"]
        assert (users["looked_in"], users["warnings"]) == (["coins", "acme/bank"], [])

        users = await call("traverse_code_graph", symbol="Purse.empty", direction="in")
        assert (users["unresolved"], users["warnings"]) == (2, [TOO_DEEP])
        assert (await call("traverse_code_graph", symbol="Purse.count", direction="in"))["unresolved"] == 0

    bank.write({"bank.py": "\n\n" + BANK["bank.py"]})
    async with agent_in(bank) as call:
        [edge] = (await call("traverse_code_graph", symbol="withdraw", direction="out"))["edges"]
        assert (edge["repo"], edge["line"], edge["other"]["repo"]) == ("bank", 9, "acme/coins")
        assert (await call("traverse_code_graph", symbol="Purse.empty"))["symbol"]["repo"] == "acme/coins"

        bank.write({"audit.py": AUDIT.replace("coins.Purse().count()", "0")})
        uses = await call("traverse_code_graph", symbol="audit.py:audit", direction="out", kind="calls")
        assert [(edge["line"], edge["other"]["name"], len(edge["text"])) for edge in uses["edges"][:2]] == [
            (4, "Purse", 160),
            (4, "Purse.empty", 160),
        ]
        assert 5 not in [edge["line"] for edge in uses["edges"]]
        assert uses["unresolved"] == 2

    async with agent_in(coins, CODEWELL_TOKEN="revoked") as call:
        users = await call("traverse_code_graph", symbol="open_purse", direction="in", kind="calls")
        assert places(users["edges"]) == [f"coins {PURSE}:2"]
        assert users["warnings"][0].startswith("other repositories were not looked in")


async def test_impact_and_notes_store_nothing_on_the_server(checkouts, agent_in, server, session):
    coins, _ = checkouts
    async with mcp_over_http(server, OWNER_TOKEN) as mcp:
        note = {"project_slug": "coins", "entry_type": "handoff", "content": "Banks open these."}
        note |= {"repo": "acme/coins", "anchor": "open_purse"}
        assert not (await mcp.call_tool("write_t4_entry", note)).is_error
    coins.commit({"zebra.py": f"from coins import open_purse\n{UNPUSHED}"})
    coins.write({PURSE: COINS[PURSE].replace("open_purse()", "open_purse(owner)")})
    async with agent_in(coins) as call:
        answer = await call("analyze_change_impact")
        [broken] = [one for one in answer["findings"] if one["level"] == "error"]
        assert broken["kind"] == "call_no_longer_fits"
        assert places(broken["uses"]) == ["coins zebra.py:3", "acme/bank bank.py:7"]
        assert [one["gist"] for one in answer["notes"]] == ["Banks open these."]
        assert any("the last pushed commit" in warning for warning in answer["warnings"])
        assert "acme/bank bank.py:7" in places(
            (await call("analyze_change_impact", symbol="open_purse"))["users"]
        )
        answer = await call("analyze_change_impact", symbol="Purse.empty")
        assert (answer["looked_in"], answer["unresolved"]) == (["coins", "acme/bank"], 2)

        # Lines stand for what they touch: not for other members, nor for imports of a name that stays.
        coins.write({PURSE: COINS[PURSE].replace("Purse:\n", 'Purse:\n    "Holds coins."\n')})
        for lines, users in {
            "1": ["audit.py:4", "bank.py:3", "names.py:1"],
            "2": ["audit.py:4", "bank.py:3"],
            "2-3": ["audit.py:4", "bank.py:3", "bank.py:4"],
        }.items():
            answer = await call("analyze_change_impact", symbol=f"{PURSE}:{lines}", depth=1)
            theirs = places(user for user in answer["users"] if user["repo"] == "acme/bank")
            assert sorted(theirs) == [f"acme/bank {user}" for user in users]

        # The line that names a class, its methods, and a line that is the file's own.
        coins.write({PURSE: f"import os\n{COINS[PURSE]}"})
        answer = await call("analyze_change_impact", symbol=f"{PURSE}:1-5", depth=1)
        theirs = [user["name"] for user in answer["users"] if user["repo"] == "acme/bank"]
        assert (sorted(theirs), answer["unresolved"]) == (["Vault", "Vault.count", "audit", "names.py"], 2)
        coins.write({PURSE: COINS[PURSE]})
        answer = await call("analyze_change_impact", symbol="purse.py", depth=1)
        assert "acme/bank bank.py:7" in places(answer["users"])
    assert b"zebra" not in await stored_bytes(session.core)


async def test_a_given_diff_leaves_without_what_the_index_withholds(checkouts, agent_in, received):
    coins, _ = checkouts
    start, key = coins.head, f"-----BEGIN PRIVATE KEY-----\n{'zebraKey' * 8}\n-----END PRIVATE KEY-----\n"
    change = {
        PURSE: COINS[PURSE].replace("open_purse()", "open_purse(owner)") + 'password = "zebra12345"\n',
        ".env": "NAME=zebra\n",
        ".codewellignore": "private/\n",
        "private/plan.py": "zebra = 1\n",
        "deploy.txt": f"zebra\n{key}",
        "uv.lock": "zebra\n",
        "run.ipynb": '{"cells": [{"cell_type": "code", "source": ["1"], "outputs": [{"text": "zebra"}]}]}',
        "spend.py": None,
    }
    coins.commit(change, "For the zebra")
    diff = coins.git("show")

    async def check(diff, **arguments):
        answer = await call("analyze_change_impact", diff=diff, **arguments)
        [broken] = [one for one in answer["findings"] if one["level"] == "error"]
        assert places(broken["uses"]) == ["acme/bank bank.py:7"]
        assert b"open_purse(owner)" in received and b"zebra" not in received
        assert any("run the whole suite" in warning for warning in answer["warnings"])
        received.clear()

    async with agent_in(coins) as call:
        await check(diff)
        by_the_folders_rules = diff.replace("+private/", "+other/").replace("b/private", "b/./private")
        await check(by_the_folders_rules, repo="acme/coins")
        coins.git("reset", "--hard", start)  # now it equals the server's
        await check(diff)
        await check(diff, repo="acme/coins")

        # Only the whole file shows that these lines are a key's.
        coins.commit({"keys.py": f'KEY = """{key}"""\n'})
        coins.write({PURSE: change[PURSE], "uv.lock": "1\n"})
        coins.write({"keys.py": f'KEY = """{key}"""\n'.replace("-----END", f"{'zebraToo' * 8}\n-----END")})
        coins.git("add", "--all")
        await check(coins.git("diff", "--cached", "--unified=0"))


async def test_no_diff_goes_to_a_namesake_on_the_server(checkouts, agent_in, tmp_path, monkeypatch):
    mine = Remote(tmp_path / "elsewhere", "acme/coins", {"diary.py": "x = 1\n"}).work
    mine.write({"diary.py": UNPUSHED})
    sent, ask = [], team_server.ask_server
    monkeypatch.setattr(team_server, "ask_server", lambda *given: sent.append(given[2]) or ask(*given))
    async with agent_in(mine) as call:
        answer = await call("analyze_change_impact")
    assert any("were not looked in: unknown ref" in warning for warning in answer["warnings"])
    assert sent and "zebra" not in repr(sent)
