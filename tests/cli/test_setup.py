import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from codewell.cli.setup import jsonc
from codewell.cli.setup.changes import SetupRequest, plan
from codewell.errors import InvalidInput
from codewell.settings import load_settings
from tests.support.running import OWNER_TOKEN, http_client
from tests.support.searching import index

pytestmark = pytest.mark.one_database

SECRETS = {
    "CODEWELL_TOKEN": "secret-1",
    "OPENAI_API_KEY": "secret-2",
    "CODEWELL_DATABASE_URL": "postgresql://me:secret-3@db/codewell",
}
TEAM = "https://codewell.example.com"
TEXT = {"Codewell-Reply": "text"}


@pytest.fixture
def home(tmp_path, monkeypatch, shop):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.chdir(shop.path / "tests")
    (tmp_path / "user").mkdir()
    return tmp_path / "user"


def set_up(client, variables=SECRETS, **options):
    files = plan(load_settings(variables), SetupRequest(client, **options))
    for file in files:
        if file.is_changed:
            file.save()
    return files


def parsed(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text())


def bearer(reference):
    return {"url": f"{TEAM}/mcp", "headers": {"Authorization": f"Bearer {reference}", **TEXT}}


@pytest.mark.parametrize(
    ("client", "name", "section", "entry"),
    [
        ("claude", ".mcp.json", "mcpServers", {"type": "http", **bearer("${CODEWELL_TOKEN}")}),
        ("cursor", ".cursor/mcp.json", "mcpServers", bearer("${env:CODEWELL_TOKEN}")),
        ("vscode", ".vscode/mcp.json", "servers", {"type": "http", **bearer("${env:CODEWELL_TOKEN}")}),
        (
            "codex",
            ".codex/config.toml",
            "mcp_servers",
            {"url": f"{TEAM}/mcp", "bearer_token_env_var": "CODEWELL_TOKEN", "http_headers": TEXT},
        ),
    ],
)
def test_each_client_gets_its_own_format_and_no_secret(home, shop, client, name, section, entry):
    shared = shop.path / name
    [own] = set_up(client)
    set_up(client, project=True)
    assert own.path.is_relative_to(home) and own.path.stat().st_mode & 0o777 == 0o600
    assert Path(parsed(own.path)[section]["codewell"]["command"]).is_absolute()
    assert parsed(shared)[section]["codewell"]["command"] == "codewell"
    assert "secret" not in own.path.read_text() + shared.read_text()

    set_up(client, project=True, url=f"{TEAM}/")
    assert parsed(shared) == {section: {"codewell": entry}}
    assert not set_up(client, project=True, url=f"{TEAM}/mcp")[0].is_changed
    set_up(client, project=True, remove=True)
    assert "codewell" not in shared.read_text()


@pytest.mark.parametrize(
    ("client", "section", "token"),
    [
        ("claude", "mcpServers", "${CODEWELL_TOKEN}"),
        ("cursor", "mcpServers", "${env:CODEWELL_TOKEN}"),
        ("vscode", "servers", "${env:CODEWELL_TOKEN}"),
        ("codex", "mcp_servers", None),
    ],
)
def test_your_own_agent_reaches_a_team_server_through_this_machine(home, client, section, token):
    path = set_up(client, url=f"{TEAM}/mcp")[0].path
    entry = parsed(path)[section]["codewell"]
    assert "mcp" in entry["args"] and entry["env"]["CODEWELL_URL"] == TEAM
    assert entry["env"]["CODEWELL_TOKEN"] == token if token else "CODEWELL_TOKEN" in entry["env_vars"]
    assert "secret" not in path.read_text()
    assert TEAM not in set_up(client)[0].path.read_text()


def test_vs_code_is_given_the_workspace_folder_only_where_it_can_resolve_it(home):
    shared, own = (parsed(set_up("vscode", project=project)[0].path) for project in (True, False))
    assert shared["servers"]["codewell"]["cwd"] == "${workspaceFolder}"
    assert "workspaceFolder" not in str(own)


COMMENTED = {
    "cursor": '// mine\n{\n\t"mcpServers": {\n\t\t"é": {"url": "http://x/*"} // why\n\t},\n\t"n": 1.0,\n}\n',
    "codex": '# mine\nmodel = "é"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\nnotify = true\n',
}


@pytest.mark.parametrize("client", COMMENTED)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_adding_and_removing_keeps_every_other_byte_and_the_link(home, client, mark, line_end):
    path, real = set_up(client)[0].path, home / "dotfile"
    before = (mark + COMMENTED[client].replace("\n", line_end)).encode()
    real.write_bytes(before)
    real.chmod(0o640)
    path.unlink()
    path.symlink_to(real)
    set_up(client)
    assert b"codewell" in real.read_bytes() and real.stat().st_mode & 0o777 == 0o640
    assert real.read_bytes().count(b"\n") == real.read_bytes().count(line_end.encode())
    set_up(client, remove=True)
    assert real.read_bytes() == before


def test_what_the_user_added_to_the_entry_stays_but_is_not_printed_or_sent_elsewhere(home):
    entry = {"command": "old", "timeout": 9, "env": {"GITHUB_TOKEN": "secret"}}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"codewell": entry}}))
    [file] = set_up("claude", toolsets="all")
    entry = parsed(file.path)["mcpServers"]["codewell"]
    assert (entry["timeout"], entry["env"]) == (9, {"GITHUB_TOKEN": "secret", "CODEWELL_TOOLSETS": "all"})
    assert "secret" not in file.additions
    assert "secret" not in set_up("claude", url=TEAM)[0].path.read_text()


def test_the_hook_joins_others_once_and_leaves_them(home):
    theirs = {"hooks": {"SessionStart": [{"matcher": "startup", "hooks": [{"command": "echo codewell"}]}]}}
    path = home / "elsewhere" / "settings.json"
    path.parent.mkdir()
    path.write_text(json.dumps(theirs))
    moved = {"CLAUDE_CONFIG_DIR": str(path.parent)}
    for _ in range(2):
        set_up("claude", moved, brief=True)
    _, ours = parsed(path)["hooks"]["SessionStart"]
    assert ours["hooks"][0]["command"].endswith("codewell brief --hook")
    assert "memory" in (path.parent / ".claude.json").read_text()
    set_up("claude", moved, brief=True, url=TEAM)
    _, ours = parsed(path)["hooks"]["SessionStart"]
    assert ours["hooks"][0]["command"].startswith(f"env CODEWELL_URL={TEAM} ")
    set_up("claude", moved, remove=True)
    assert parsed(path) == theirs


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", b'{\n"a": 1\n"b": 2}', "not valid JSON near line"),
        ("cursor", b"{mcpServers: {}}", "not valid JSON near line 1"),
        ("cursor", b"[]", "does not hold a JSON object"),
        ("cursor", b'{"mcpServers": []}', "mcpServers is not an object"),
        ("cursor", "{}".encode("utf-16"), "not saved as UTF-8"),
        ("cursor", b'{"mcpServers": {"codewell": ' + b"[" * 5000 + b"]" * 5000 + b"}}", "recursion"),
        ("codex", b"[a\n", "line 1"),
        ("codex", b"[a]\nb = 1\nb = 2\n", "already exists"),
        ("codex", b"mcp_servers = 3\n", "mcp_servers is not a table"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_left_alone_with_the_cause(home, client, content, cause):
    path = set_up(client)[0].path
    path.write_bytes(content)
    with pytest.raises(InvalidInput, match=cause):
        set_up(client)
    assert path.read_bytes() == content


@pytest.mark.parametrize("url", ["codewell.example.com", "https://me:secret@x.com", f"{TEAM}?token=secret"])
def test_an_address_that_could_hold_a_token_is_refused(home, url):
    with pytest.raises(InvalidInput, match="address alone"):
        set_up("claude", url=url)


@st.composite
def commented_json(draw):
    """Text, and the servers that it holds."""
    gap = st.sampled_from(["", " ", "\n", "\n    ", " // a, }\n", '/* "b": { */'])
    servers = draw(
        st.dictionaries(st.sampled_from(["codewell", "a", "é\u2028"]), st.integers() | st.text(max_size=3))
    )
    members = [
        f"{draw(gap)}{json.dumps(k)}{draw(gap)}:{json.dumps(v)}{draw(gap)}" for k, v in servers.items()
    ]
    trailing = draw(st.sampled_from(["", ","])) if members else ""
    return f'{draw(gap)}{{"servers": {{{",".join(members)}{trailing}{draw(gap)}}}}}{draw(gap)}', servers


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(commented_json(), st.sampled_from([None, {"args": ["mcp"]}]))
def test_an_edit_changes_one_member_wherever_the_comments_are(document, value):
    text, servers = document
    edited = jsonc.put(text, ("servers", "codewell"), value)
    wanted = {name: held for name, held in {**servers, "codewell": value}.items() if held is not None}
    assert jsonc.get(edited, ("servers",)) == wanted
    if "/" not in text and ",}" not in "".join(text.split()):
        assert json.loads(edited) == {"servers": wanted}


async def test_the_command_that_is_written_answers_an_agent(home, cli, shop):
    printed = json.loads(cli.ok("setup", "cursor", "--print", HOME=str(home)))
    assert not list(home.iterdir())
    assert "Added Codewell to" in cli.ok("setup", "cursor", HOME=str(home))
    assert parsed(home / ".cursor" / "mcp.json") == printed

    entry = printed["mcpServers"]["codewell"]
    arguments = [one.replace("${workspaceFolder}", str(shop)) for one in entry["args"]]
    variables = {"PYTHONPATH": cli.environment.get("PYTHONPATH", ""), **entry["env"]}
    started = StdioServerParameters(command=entry["command"], args=arguments, env=variables, cwd=home)
    async with Client(started) as agent:
        answer = await agent.call_tool("search_code", {"query": "verify a password"})
    assert answer.content[0].text.startswith("shop/passwords.py") and answer.structured_content is None


async def test_the_address_that_is_written_answers_an_agent(home, server, session, shop):
    await index(session, shop)
    [file] = set_up("claude", url=server, http=True)
    entry = parsed(file.path)["mcpServers"]["codewell"]
    headers = {
        name: value.replace("${CODEWELL_TOKEN}", OWNER_TOKEN) for name, value in entry["headers"].items()
    }
    async with http_client(server, token=None) as http:
        http.headers.update(headers)
        async with Client(streamable_http_client(entry["url"], http_client=http)) as agent:
            answer = await agent.call_tool("search_code", {"query": "verify a password"})
    assert answer.content[0].text.startswith("shop/passwords.py") and answer.structured_content is None


def test_bash_completes_commands_and_their_values(environment):
    script = """
        eval "$(_CODEWELL_COMPLETE=source_bash codewell)"
        complete_line() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            _codewell_completion codewell && echo "${COMPREPLY[@]}"
        }
        complete_line codewell se
        complete_line codewell setup c
    """
    variables = {**environment, "PATH": f"{Path(sys.executable).parent}:{environment['PATH']}"}
    commands, clients = subprocess.check_output(
        [shutil.which("bash"), "-c", script], env=variables, text=True
    ).splitlines()
    assert commands.split() == ["search", "serve", "setup"]
    assert clients.split() == ["claude", "cursor", "codex"]
