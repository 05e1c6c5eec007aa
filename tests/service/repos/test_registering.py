import pytest

from codewell.model.status import AddRepoRequest
from codewell.service.repos.registration import add_repo
from tests.support.github import settled
from tests.support.running import COLLABORATOR_TOKEN, http_client


async def test_an_owner_adds_updates_and_removes_a_repository(server, remote, https_url):
    async with http_client(server) as http:
        added = await http.post("/api/code/repos", json={"source": https_url})
        assert (added.status_code, added.json()["name"]) == (202, "acme/shop")
        found = (await http.get("/api/code/search", params={"q": "verify_password"})).json()
        assert found["results"][0]["file_path"] == "shop/passwords.py"
        await settled(http)

        pushed = remote.push({"next.py": "def next_step(): ...\n"}, "refs/heads/next")
        await http.post("/api/code/repos", json={"source": "acme/shop", "ref": "next", "full": True})
        [repo] = await settled(http)
        assert (repo["ref"], repo["commit"]) == ("next", pushed["after"])

        assert (await http.delete("/api/code/repos", params={"name": "acme/shop"})).status_code == 200
        assert (await http.get("/api/code/repos")).json() == {"repos": []}


@pytest.mark.one_database
async def test_the_network_registers_only_https_and_ssh_and_only_for_owners(server, remote, https_url):
    async with http_client(server) as http, http_client(server, COLLABORATOR_TOKEN) as member:
        refused = (remote.url, str(remote.bare), "/no/such/folder", "http://127.0.0.1/a.git", "ext::sh -c id")
        for source in (*refused, "https:///a", "https://me:pw@github.com/a/b", "ssh://-oProxyCommand=id/a"):
            assert (await http.post("/api/code/repos", json={"source": source})).status_code == 400, source
        assert (await member.post("/api/code/repos", json={"source": https_url})).status_code == 403
        await http.post("/api/code/repos", json={"source": https_url})
        assert (await member.delete("/api/code/repos", params={"name": "acme/shop"})).status_code == 403
        assert (await settled(member))[0]["source"] is None


@pytest.mark.one_database
async def test_a_source_that_cannot_be_read_stays_visible_with_its_cause(session, server, tmp_path):
    await add_repo(session, AddRepoRequest((tmp_path / "missing.git").as_uri()))
    async with http_client(server) as http:
        [repo] = await settled(http, "failing")
        assert "does not appear to be a git repository" in repo["sync"]["reason"]
        answer = await http.get("/api/code/search", params={"q": "anything"})
        assert answer.status_code == 502 and "could not be indexed" in answer.json()["error"]
