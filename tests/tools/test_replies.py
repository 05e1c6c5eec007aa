"""What an MCP client is sent: in which form, how much of it, and about which folder."""

import re
import warnings
from contextlib import asynccontextmanager

import msgspec
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from typer.testing import CliRunner

from codewell.app import offered_tools
from codewell.cli import make_app, terminal
from codewell.cli.results import print_results
from codewell.cli.stdio import LocalTools, agent_server
from codewell.errors import InvalidInput
from codewell.model.answers import SearchRequest
from codewell.service.search.search import search
from codewell.tools.budget import fitted
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply
from tests.support.repos import Repository
from tests.support.running import http_client
from tests.support.searching import index

pytestmark = pytest.mark.one_database

PROTOCOLS = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
AGENTS = {  # clientInfo's name, and the User-Agent
    "claude-code": "claude-code/2.1.358 (sdk-cli)",
    "codex-mcp-client": "codex-mcp-client/0.177.3",
    "Visual Studio Code - Insiders": "Visual Studio Code - Insiders/1.110.0",
    "cursor-vscode": "Cursor/2.4.0",
}


def named(name):
    return types.Implementation(name=name, version="1")


def local(session, directory=None, *, text_only=False, **options):
    server = agent_server(LocalTools(offered_tools("all"), session), directory, text_only=text_only)
    return Client(server, **options)


def text(result):
    return result.content[0].text


def sizes(result):
    return len(text(result).encode()), len(msgspec.json.encode(result.structured_content))


@PROTOCOLS
async def test_a_coding_agent_gets_the_text_alone_and_a_program_the_data_too(session, server, shop, mode):
    await index(session, shop)

    @asynccontextmanager
    async def over_http(headers):
        async with http_client(server) as http:
            http.headers.update(headers)
            async with Client(streamable_http_client(f"{server}/mcp", http_client=http), mode=mode) as mcp:
                yield mcp

    async def is_sent_data(client):
        async with client as mcp:
            found = await mcp.call_tool("read_code", {"symbol": "Cart.total"})
            failed = await mcp.call_tool("read_code", {"path": "absent.py"})
        assert "15\t    # Prices are in cents." in text(found) and failed.is_error
        assert (found.structured_content is None) == (failed.structured_content is None)
        return found.structured_content is not None

    for name, user_agent in AGENTS.items():
        assert not await is_sent_data(local(session, shop.path, mode=mode, client_info=named(name)))
        assert not await is_sent_data(over_http({"User-Agent": user_agent}))
    assert not await is_sent_data(local(session, shop.path, mode=mode, text_only=True))
    assert not await is_sent_data(over_http({"Codewell-Reply": "text"}))
    assert await is_sent_data(local(session, shop.path, mode=mode, client_info=named("codex-importer")))
    assert await is_sent_data(over_http({}))


async def test_each_form_fills_the_budget_and_pages_lose_nothing(session, tmp_path):
    escaped = "\\" * 18  # twice as long in JSON
    source = "".join(f'def step_{n}():\n    return shared("{escaped}é")\n' for n in range(700))
    repo = Repository(tmp_path / "steps", {"steps.py": f"def shared(_): ...\n{source}"})
    for text_only in (True, False):
        async with local(session, repo.path, text_only=text_only) as mcp:
            for tool, arguments in (
                ("read_code", {"path": "steps.py"}),
                ("search_code", {"query": "shared(", "mode": "exact"}),
            ):
                assert 20_000 < max(sizes(await mcp.call_tool(tool, arguments))) <= MAX_REPLY_BYTES
            outline = await mcp.call_tool("outline_code", {"path": "steps.py"})
            assert max(sizes(outline)) <= MAX_REPLY_BYTES
            assert ("more symbols follow" in text(outline)) != text_only  # the text alone holds them all

            lines, page = [], {"query": r"shared\(", "mode": "regex"}
            while page.get("cursor", True):
                found = text(await mcp.call_tool("search_code", page))
                lines += map(int, re.findall(r"^steps.py:(\d+):", found, re.MULTILINE))
                page["cursor"] = next(iter(re.findall(r"^cursor: (.*)", found, re.MULTILINE)), None)
            assert lines == list(range(1, 1402, 2))


async def test_memory_and_errors_are_within_the_budget_as_data(session, shop):
    value = '"quoted"\n' * 2200 + "end"
    async with local(session, shop.path) as mcp:
        assert not (
            await mcp.call_tool("write_core_memory", {"block_label": "long", "value": value})
        ).is_error
        first = await mcp.call_tool("read_core_memory", {"block_label": "long"})
        offset = int(re.search(r"offset=(\d+)", text(first))[1])
        rest = await mcp.call_tool("read_core_memory", {"block_label": "long", "offset": offset})
        failed = await mcp.call_tool("read_code", {"é" * 30_000: 1})
    assert first.structured_content["value"] + rest.structured_content["value"] == value
    assert failed.structured_content["code"] == "invalid_input"
    assert max(*sizes(first), *sizes(failed)) <= MAX_REPLY_BYTES


async def test_a_reply_that_cannot_page_is_cut_and_keeps_its_shape_and_warnings():
    rows = [{"id": f"row-{n}", "text": "é" * 500} for n in range(500)]
    whole = Reply("é" * 50_000 + "\nwarning: stale", {"rows": rows, "warnings": ["stale"]})
    cut = await fitted(whole, with_data=True)
    assert max(len(cut.text.encode()), len(msgspec.json.encode(cut.data))) <= MAX_REPLY_BYTES
    assert "[cut here" in cut.text and cut.text.endswith("warning: stale")
    assert cut.data["rows"][1]["id"] == "row-1"
    assert cut.data["warnings"][0] == "stale" and "were cut" in cut.data["warnings"][1]


async def test_a_long_line_is_shown_around_its_match(session, tmp_path, capsys):
    line = f"names = ['{'é ' * 60_000}needle_7{' b' * 60_000}']"
    repo = Repository(tmp_path / "wide", {"wide.py": "short = 1\n" * 3000 + line + "\n"})
    for query, mode in (("needle_7", "exact"), (r"needle_\d", "regex")):
        print_results(await search(session, SearchRequest(query, str(repo), mode=mode)), mode, as_json=False)
        piped = capsys.readouterr()
        async with local(session, repo.path) as mcp:
            sent = text(await mcp.call_tool("search_code", {"query": query, "mode": mode}))
        for shown in (piped.out + piped.err, sent):
            assert re.search(r"wide.py:3001:….*é needle_7 b.*… \[line cut\]", shown) and len(shown) < 1500
            assert "warning: cut 1 line" in shown


async def test_a_stack_frames_line_is_shown(session, tmp_path, capsys, monkeypatch):
    source = "def run():\n" + "".join(f"    step_{n}()\n" for n in range(2, 41))
    repo = Repository(tmp_path / "long", {"job.py": source})
    trace = 'Traceback (most recent call last):\n  File "job.py", line 38, in run\nValueError'
    answer = await search(session, SearchRequest(trace, str(repo)))
    for is_terminal in (False, True):
        monkeypatch.setattr(terminal, "is_terminal", lambda is_terminal=is_terminal: is_terminal)
        print_results(answer, as_json=False)
        shown = capsys.readouterr().out
        assert "frame at line 38: step_38()" in shown and "step_37()" in shown


@PROTOCOLS
async def test_the_clients_roots_are_searched_unless_a_directory_is_given(
    session, tmp_path, monkeypatch, mode
):
    first, second, started_in = (
        Repository(tmp_path / name, {"where.py": "PLACE = 1\n"}).path for name in ("a é#1", "b", "c")
    )
    monkeypatch.chdir(started_in)
    roots = [first]

    async def list_roots(_context):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in roots])

    async def searched(mcp, **more):
        found = await mcp.call_tool("search_code", {"query": "PLACE", "mode": "exact", **more})
        return [result["repo"] for result in found.structured_content["results"]]

    async with local(session, mode=mode, list_roots_callback=list_roots) as mcp:
        assert await searched(mcp) == await searched(mcp, repo=".") == ["a é#1"]
        roots[:] = [second / "where.py", first, tmp_path / "on-another-machine"]
        if mode == "legacy":
            with warnings.catch_warnings(action="ignore"):
                await mcp.send_roots_list_changed()
        assert await searched(mcp) == ["a é#1", "b"]
        roots.append(started_in)
        assert await searched(mcp) == ["c"]
        roots.clear()
        assert await searched(mcp) == ["c"]
    roots[:] = [first]
    async with local(session, second, mode=mode, list_roots_callback=list_roots) as mcp:
        assert await searched(mcp) == ["b"]


def test_null_means_the_default_of_every_optional_argument():
    for tool in offered_tools("all").tools.values():
        fields = tool.arguments.model_fields
        if not (required := [name for name, field in fields.items() if field.is_required()]):
            assert tool.checked(dict.fromkeys(fields)) == tool.checked({})
            continue
        with pytest.raises(InvalidInput) as refused:
            tool.checked(dict.fromkeys(fields))
        blamed = re.findall(r"(?:^|; )(\w+)[^:;]*: ", str(refused.value))
        assert blamed and set(blamed) <= set(required)


@pytest.mark.parametrize("command", [[], ["search"], ["token", "create"]])
def test_help_shows_no_python_types_for_switches_and_repeated_options(command):
    shown = CliRunner().invoke(make_app(), [*command, "--help"]).output
    assert "--help" in shown and "bool" not in shown and "list[" not in shown
