"""Credentials, ignored files and unpublished commits have no way out."""

import asyncio
import re
import subprocess

import pytest

from codewell.app import offered_tools
from codewell.errors import Gone, NotFound, SourceError
from codewell.model.answers import FileRequest
from codewell.service.callers import Caller, Role
from codewell.service.code.files import read
from codewell.service.core import Session
from codewell.service.repos.registration import remove
from codewell.store import syncs
from tests.support.credentials import github_token, private_key
from tests.support.github import SECRET, Remote, deliver, settled, until
from tests.support.github_server import GitHubServer
from tests.support.repos import SHOP, Repository
from tests.support.running import http_client, local_session, mcp_over_http, page_routes, serving
from tests.support.searching import ask, index, paths, status_of
from tests.support.stored import count_rows, stored_bytes

TOKEN = github_token()
# Each is the body of a function called `planted`, so that a question need not hold its own answer.
HIDDEN = {
    name: f"{name}_narwhal" for name in ("filed", "ignored", "stashed", "unpushed", "rewound", "edited")
}


def planted(name):
    return f"def planted():\n    return {HIDDEN[name]}()\n\n\ndef {HIDDEN[name]}(): ...\n"


def visitor(session):
    return Session(session.core, Caller("visitor", Role.OWNER))


@pytest.mark.one_database
async def test_no_route_tool_or_page_gives_away_what_is_withheld(environment, openai, tmp_path):
    files = SHOP | {
        "deploy.py": f'def planted():\n    return connect("{TOKEN}")\n',
        ".env-prod": planted("filed"),
        "private/plan.py": planted("ignored"),
    }
    remote = Remote(tmp_path, files=files)
    work, old = remote.work, remote.work.head
    changes = {".codewellignore": "private/\n", "deploy.py": files["deploy.py"].replace('")', '", 1)')}
    kept = work.commit(changes, f"Deploy with {TOKEN}\n\nAnd {TOKEN} again")
    rewound = remote.push({"more.py": planted("rewound")})["after"]
    with GitHubServer() as github:
        encoded = {path: text.encode() for path, text in files.items()}
        github.repos["acme/shop"] = {
            "main": encoded | {".codewellignore": b"private/\n"},
            old: encoded,
            rewound: {"more.py": planted("rewound").encode()},
        }
        variables = {"CODEWELL_TOOLSETS": "all", "GITHUB_WEBHOOK_SECRET": SECRET}
        openai.dimensions = 8
        async with (
            local_session(environment | github.environment | openai.environment | variables) as session,
            serving(session.core) as url,
            http_client(url) as http,
            mcp_over_http(url) as mcp,
        ):
            snapshots = [(await index(session, remote.url, "acme/shop")).snapshot.id]
            work.git("reset", "--quiet", "--hard", kept)
            assert (await deliver(http, remote.push() | {"forced": True})).status_code == 202
            await settled(http)

            work.git("update-ref", "-d", "refs/remotes/origin/main")
            work.git("remote", "set-url", "origin", f"{github.url}/acme/shop.git")
            await index(session, work, "folder", "main")
            work.git("switch", "--quiet", "--create", "topic")
            unpushed = work.commit({"more.py": planted("unpushed")})
            work.write({"stashed.py": planted("stashed")})
            work.git("stash", "--quiet", "--include-untracked")
            work.write({"more.py": planted("edited")})
            embedded = " ".join(openai.embedded)
            for ref in (None, "topic", "stash^3"):  # its own user may look, and so they are in the index
                own = await ask(session, work, "_narwhal", mode="exact", ref=ref)
                assert own.results
                snapshots.append(own.snapshots[0].snapshot_id)

            asked = [
                *(("acme/shop", None, path) for path in ("deploy.py", ".env-prod", "private/plan.py")),
                *((repo, old, "private/plan.py") for repo in ("acme/shop", "folder")),
                *(("acme/shop", ref, "more.py") for ref in (rewound, snapshots[0])),
                *(("folder", ref, "more.py") for ref in (None, "topic", unpushed, *snapshots[1:3])),
                *(("folder", ref, "stashed.py") for ref in ("stash^3", snapshots[3])),
            ]
            questions = [
                {"repo": repo, "ref": ref, "head": ref, "base": old, "path": path, "line": 1}
                | {"symbol": f"{path}:planted", "name": "planted", "mode": "regex"}
                | dict.fromkeys(("q", "query"), "_narwhal|connect")
                for repo, ref, path in asked
            ]
            questions += [
                {"q": "planted", "query": "planted", "repo": repo} for repo in ("acme/shop", "folder")
            ]
            replies = await _ask_everything(http, mcp, session, questions)

    assert "[redacted]" in replies["read_code"]
    for way in ("GET /api/code/file", "GET /code", "get_code_history", "read_github_file", "search_code"):
        assert "[redacted]" in replies[way], way
    assert "def checkout" in embedded and HIDDEN["rewound"] in embedded
    for way, text in (replies | {"the embedder": embedded.replace(HIDDEN["rewound"], "")}).items():
        text = re.sub(r"<[^>]*>", "", text) + text  # a page splits code into spans
        assert not [secret for secret in (TOKEN, *HIDDEN.values()) if secret in text], way


async def _ask_everything(http, mcp, session, questions):
    """Each route, page and tool that reads, with every question cut down to the parameters that it takes."""

    async def get(path, arguments):
        return (await http.get(path, params=arguments)).text

    async def post(path, arguments):
        return (await http.post(path, json=arguments)).text

    async def call(name, arguments):
        return (await mcp.call_tool(name, arguments)).model_dump_json()

    api = (await http.get("/openapi.json")).json()["paths"]
    ways = [
        (f"GET {path}", get, path, {one["name"] for one in methods["get"].get("parameters", ())})
        for path, methods in api.items()
        if "get" in methods and "{" not in path
    ]
    ways += [
        (f"POST {path}", post, path, names)
        for _, _, path, names in ways
        if path.endswith(("search", "impact"))
    ]
    ways += [
        (f"GET {route.path}", get, route.path, {one.name for one in route.dependant.query_params})
        for route in page_routes(session.core)
        if "GET" in route.methods and "{" not in route.path
    ]
    tools = offered_tools("all").tools.values()
    ways += [
        (tool.name, call, tool.name, set(tool.schema["properties"]))
        for tool in tools
        if tool.read_only and tool.name != "fetch_url"
    ]
    replies = {}
    for label, send, target, names in ways:
        if names & {"base", "path"}:
            names = names - {"symbol"}  # they take one or the other
        asked = {tuple((k, v) for k, v in question.items() if k in names and v) for question in questions}
        answers = await asyncio.gather(*(send(target, dict(arguments)) for arguments in asked))
        replies[label] = "\n".join(answers)
    return replies


@pytest.mark.one_database
async def test_a_folder_serves_what_was_published_and_its_own_user_gets_the_working_tree(session, shop):
    shop.git("tag", "v1")
    shop.git("switch", "--quiet", "--create", "release/1")
    shop.commit({"shop/fix.py": "def hotfix(): ...\n"})
    shop.git("switch", "--quiet", "--create", "pushed", "main")
    shop.git("update-ref", "refs/remotes/origin/pushed", shop.commit({"shop/new.py": "def novelty(): ...\n"}))
    shop.commit({"shop/new.py": "def second_thoughts(): ...\n"})
    await index(session, shop, ref="main")
    shop.write({"shop/draft.py": "def draft(): ...\n"})

    assert await paths(session, "shop", "def draft", mode="exact") == ["shop/draft.py"]
    assert await paths(visitor(session), "shop", "def draft", mode="exact") == []
    assert [one.dirty for one in (await status_of(visitor(session), "shop")).snapshots] == [False]
    assert await paths(visitor(session), "shop", "novelty", ref="origin/pushed") == ["shop/new.py"]
    assert await paths(visitor(session), "shop", "checkout", ref="v1")
    for ref in ("pushed", "HEAD", "release/1", "no-such-branch"):
        with pytest.raises(
            NotFound, match="try origin/pushed" if ref == "pushed" else "what has been pushed"
        ):
            await ask(visitor(session), "shop", "cart", ref=ref)
    await session.core.database.write(syncs.change, (await index(session, shop)).repo.id, track=["release/*"])
    assert await paths(visitor(session), "shop", "hotfix", ref="release/1") == ["shop/fix.py"]


async def test_a_commit_that_is_pushed_away_is_erased(environment, tmp_path):
    remote = Remote(tmp_path)
    async with (
        local_session(environment, GITHUB_WEBHOOK_SECRET=SECRET) as session,
        serving(session.core) as url,
        http_client(url) as http,
    ):
        await index(session, remote.url, "acme/shop")
        older = remote.work.head
        commit = remote.push({"more.py": planted("rewound")}, "refs/heads/topic")["after"]
        found = await http.get("/api/code/file", params={"path": "more.py", "ref": commit})
        snapshot_id = found.json()["snapshots"][0]["snapshot_id"]
        await deliver(http, remote.delete("refs/heads/topic"))
        await settled(http)
        for ref, status in ((commit, 404), (commit[:9], 404), (snapshot_id, 410), (older, 200)):
            assert (await http.get("/api/code/outline", params={"ref": ref})).status_code == status

        async def is_erased():
            return HIDDEN["rewound"].encode() not in await stored_bytes(session.core)

        await until(is_erased)


@pytest.mark.one_database
@pytest.mark.parametrize("way", ["ignored by git", "link", "subfolder", "remote", "remote link"])
async def test_todays_ignore_rules_hold_for_every_ref_and_source(session, tmp_path, way):
    repo = Repository(
        tmp_path / "repo", {"app/private/plan.py": planted("ignored"), "app/main.py": planted("filed")}
    )
    old, source = (
        repo.head,
        {"subfolder": repo.path / "app"}.get(way, repo.url if "remote" in way else repo.path),
    )
    before = await ask(session, source, HIDDEN["ignored"], mode="exact", ref=old)
    assert before.total == 2

    if "link" in way:
        repo.write({"config/ignore": "/app/private/\n"})
        (repo.path / ".codewellignore").symlink_to("config/ignore")
    else:
        repo.write(
            {".codewellignore": "/app/private/\n", ".gitignore": ".codewellignore" if "git" in way else ""}
        )
    repo.commit()
    for ref in (old, None):
        assert (await ask(session, source, "_narwhal", mode="exact", ref=ref)).total == 2
        with pytest.raises(NotFound, match=r"listed in \.codewellignore"):
            await read(session, FileRequest(before.results[0].file_path, repo=str(source), ref=ref))
    with pytest.raises(Gone):
        await ask(session, source, "planted", ref=before.snapshots[0].snapshot_id)
    assert HIDDEN["ignored"].encode() not in await stored_bytes(session.core)


@pytest.mark.one_database
async def test_ignore_rules_that_cannot_be_read_stop_the_index(session, shop):
    (shop.path / ".codewellignore").symlink_to("nowhere")
    shop.commit()
    for source in (shop, shop.url):
        with pytest.raises(SourceError, match="does not lead to a file"):
            await ask(session, source, "cart")


@pytest.mark.one_database
async def test_a_key_in_source_code_is_blanked_and_its_lines_are_kept(session, shop):
    shop.write({"shop/signing.py": f'KEY = """{private_key()}"""\n\n\ndef sign_receipt(): ...\n'})
    [result] = (await ask(session, shop, "def sign_receipt", mode="exact")).results
    assert result.start_line == private_key().count("\n") + 4
    assert private_key().split()[5].encode() not in await stored_bytes(session.core)
    assert "looks like a credential" in (await ask(session, shop, TOKEN, mode="exact")).warnings[0]


async def test_removing_a_repository_erases_what_only_it_had(environment, openai, shop, tmp_path):
    own = {f"own/{n}.py": f"def narwhal_{n}(): ...\n" for n in range(70)}  # enough for a cached segment
    other = Repository(tmp_path / "other", SHOP | own | {"uv.lock": "narwhal"})
    openai.dimensions = 8
    async with local_session(environment | openai.environment) as session:
        await index(session, shop)
        counts = [await count_rows(session.core, table) for table in ("blobs", "vectors_", "histories")]
        await index(session, other.url, "other")
        assert await paths(session, "other", "narwhal")
        await remove(session, "other")
        assert b"narwhal" not in await stored_bytes(session.core)
        assert [
            await count_rows(session.core, table) for table in ("blobs", "vectors_", "histories")
        ] == counts
        assert not list((session.core.settings.home / "clones").glob("*.git"))
        assert (await ask(session, shop, "checkout")).snapshots[0].embedded == 1
        raw = subprocess.run(["grep", "-rl", "narwhal", session.core.settings.home], capture_output=True)
        assert (raw.returncode, raw.stdout) == (1, b"")
