"""Adding a repository twice, and changing one in place."""

import asyncio

import pytest

from codewell.cli.commands.repos import reindex_on_server
from codewell.errors import Conflict, InvalidInput
from codewell.model.status import AddRepoRequest
from codewell.service.repos import catalogue as repos
from codewell.service.repos.registration import reindex
from codewell.settings import load_settings
from tests.support.github import settled
from tests.support.running import OWNER_TOKEN, http_client
from tests.support.searching import index, paths


async def add(http, source, **fields):
    return await http.post("/api/code/repos", json={"source": source, **fields})


async def test_a_url_is_added_once_and_changed_only_by_name(server, remote, https_url):
    pushed = remote.push({"next.py": "def next_step(): ...\n"}, "refs/heads/next")["after"]
    async with http_client(server) as http:
        wrong = await add(http, https_url, ref="mian")
        assert (wrong.status_code, wrong.json()["field"]) == (400, "ref")
        assert wrong.json()["error"] == "unknown ref mian; the remote has main, next"
        assert (await http.get("/api/code/repos")).json() == {"repos": []}

        twins = await asyncio.gather(*(add(http, https_url, name=name) for name in ("one", "two")))
        assert sorted(answer.status_code for answer in twins) == [202, 409]
        [repo] = await settled(http)
        name = repo["name"]
        token = (await http.post("/api/tokens", json={"user": "dev", "repos": [name]})).json()["token"]
        for url in (https_url, "https://github.com/Acme/Shop", "git@github.com:acme/shop.git"):
            for change in ({"name": "mine"}, {"ref": "next"}):
                refusal = await add(http, url, **change)
                assert refusal.status_code == 409 and f"registered as {name};" in refusal.json()["error"]
            assert (await add(http, url, name=name, ref="main")).json()["source"] == https_url
        assert (await add(http, name, name="lost", ref="mian")).status_code == 400

        async with http_client(server, token) as dev:
            assert [(one["name"], one["ref"]) for one in await settled(dev)] == [(name, "main")]
            await add(http, name, name="store", ref="next", track=["v*"])
            [repo] = await settled(dev)
            assert (repo["name"], repo["commit"], repo["sync"]["track"]) == ("store", pushed, ["v*"])
            for ref, shown in ((pushed[:8], pushed), ("HEAD", "main")):
                await add(http, "store", ref=ref)
                assert (await settled(dev))[0]["ref"] == shown


@pytest.mark.one_database
@pytest.mark.parametrize("variables", [{"USER_REPOS_MEMBER": "acme/*"}])
async def test_reindex_indexes_another_ref_and_changes_only_what_it_is_told_to(session, remote):
    remote.push({"next.py": "def next_step(): ...\n"}, "refs/heads/next")
    with pytest.raises(InvalidInput, match="unknown ref"):
        await index(session, remote.url, ref="abcdef12")
    assert not list(session.core.settings.home.glob("clones/*"))
    await index(session, remote.url, "acme/shop")
    assert (await index(session, remote.url, ref="next")).ref.label == "next"
    assert await paths(session, "acme/shop", "next_step", mode="exact") == []
    with pytest.raises(Conflict, match="already registered as acme/shop"):
        await index(session, remote.url, "acme/mine")
    with pytest.raises(Conflict, match="USER_REPOS_MEMBER"):
        await index(session, "acme/shop", "store")
    await reindex(session, "acme/shop", "acme/store", None, full=False, default="next")
    assert await paths(session, "acme/store", "next_step", mode="exact") == ["next.py"]


@pytest.mark.one_database
async def test_a_folders_edits_are_served_only_when_its_own_user_says_so(session, server, shop):
    shop.git("branch", "other")
    await paths(session, shop, "cart")
    with pytest.raises(InvalidInput, match="unknown ref mian"):
        await index(session, shop, ref="mian")
    assert not (await repos.existing(session, "shop")).registered

    for ref in ("HEAD", "other"):
        assert (await index(session, shop, ref=ref)).repo.default_ref == "refs/heads/main"
    shop.write({"draft.py": "draft = 1\n"})
    shop.git("-c", "user.name=Test", "stash", "--quiet", "--include-untracked")
    async with http_client(server) as http:
        for ref in ("HEAD", "stash", "stash^3"):
            assert (await add(http, "shop", ref=ref)).status_code == 400
        await add(http, "shop", ref="other")
        assert (await settled(http))[0]["ref"] == "other"
    assert (await reindex(session, "shop", None, None, full=False, default="")).ref.name == ":worktree"


@pytest.mark.one_database
async def test_against_a_server_a_ref_is_the_default_only_the_first_time(
    environment, server, remote, https_url
):
    remote.push({"next.py": "def next_step(): ...\n"}, "refs/heads/next")
    settings = load_settings(environment | {"CODEWELL_URL": server, "CODEWELL_TOKEN": OWNER_TOKEN})
    async with http_client(server) as http:
        for ref in ("next", "main"):
            said = await asyncio.to_thread(reindex_on_server, settings, AddRepoRequest(https_url), ref)
            assert f"acme/shop at {ref}" in said.splitlines()[-1]
            assert (await settled(http))[0]["ref"] == "next"
