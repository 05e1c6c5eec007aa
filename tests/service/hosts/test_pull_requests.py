import json
import subprocess

import pytest

from codewell.model.orgs import AddOrgRequest
from codewell.service.hosts.orgs import add_org
from codewell.service.hosts.pull_requests import MARKER
from codewell.sources import proposals
from codewell.sources.hosts.gitlab.deliveries import GitLabDeliveries
from codewell.store import reviews
from tests.support.github import settled, until
from tests.support.hosts import host, hurried, on_github, on_gitlab, registered
from tests.support.running import http_client
from tests.support.stored import stored_bytes

__all__ = ["host", "hurried"]

PRICES = "def net(price):\n    return price\n\n\ndef gross(price):\n    return price * 2\n"
LIBRARY = {
    "pyproject.toml": '[project]\nname = "prices"\n',
    "prices/__init__.py": PRICES,
    "prices/report.py": "from prices import gross\n\n\ndef report():\n    return gross(1)\n",
    "legacy.py": "GREETING = 'très bien, déjà payé'\n".encode("cp1252"),
}
WITHOUT_GROSS = {
    "prices/__init__.py": "def net(price):\n    return price\n\n\ndef strangers_canary():\n    return 'é'\n",
    "legacy.py": "GREETING = 'très bien, déjà réglé'\n".encode("cp1252"),
}


def user_of_prices(name):
    return {
        "pyproject.toml": f'[project]\nname = "{name}"\ndependencies = ["prices"]\n',
        f"{name}.py": f"from prices import gross\n\n\ndef {name}_total():\n    return gross(3)\n",
    }


@pytest.fixture
def variables(host):
    return host.environment | {"CODEWELL_REVIEW": "acme/pri*", "CODEWELL_PUBLIC_URL": "https://codewell.test"}


@pytest.fixture
def answered(session, host):
    async def answered(http, delivery):
        assert (await host.deliver(http, *delivery)).status_code == 202

        async def is_done():
            waiting = await session.core.database.read(reviews.waiting)
            assert not any(one.error for one in waiting), waiting
            return not waiting

        await until(is_done)

    return answered


@on_github
@pytest.mark.one_database("postgresql")
async def test_a_forks_pull_request_gets_one_comment_that_names_only_public_repositories(
    session, server, host, answered
):
    prices = host.add_project("acme/prices", "public", LIBRARY)
    others = {
        name: host.add_project(f"acme/{name}", visibility, user_of_prices(name))
        for name, visibility in {"till": "public", "payroll": "private", "withdrawn": "public"}.items()
    }
    await add_org(session, AddOrgRequest("github:acme"))
    async with http_client(server) as http:
        await settled(http)
        others["withdrawn"].visibility = "private"  # and no delivery says so
        opened = host.propose(prices, 7, WITHOUT_GROSS)
        comments = prices.pulls[7].comments
        comments.append({"id": 1, "author": "stranger", "body": f"{MARKER} mine"})
        await answered(http, opened)
        _, ours = comments
        assert "**Error:** `gross`" in ours["body"] and "prices/report.py:5" in ours["body"]
        assert "acme/till" in ours["body"] and "/impact?" not in ours["body"]
        assert "payroll" not in ours["body"] and "withdrawn" not in ours["body"]

        head, clone = (
            prices.pulls[7].head,
            session.core.source((await registered(session.core))[prices.name]).git,
        )
        assert b"strangers_canary" not in await stored_bytes(session.core)
        assert subprocess.run(["git", "-C", clone.folder, "cat-file", "-e", head]).returncode
        for route in ("search", "file"):
            asked = {
                "repo": "acme/prices",
                "ref": head,
                "q": "strangers_canary",
                "path": "prices/__init__.py",
            }
            assert (await http.get(f"/api/code/{route}", params=asked)).status_code == 404

        await answered(http, host.propose(prices, 7, {"prices/__init__.py": PRICES}))
        assert [one["author"] for one in comments] == ["stranger", "indexer"]
        assert "Error" not in ours["body"] and prices.pulls[7].head in ours["body"]
        skipped = await host.deliver(http, *host.propose(others["till"], 1, {"a.py": ""}))
        assert skipped.json()["skipped"] == "CODEWELL_REVIEW does not name acme/till"


def test_which_of_gitlabs_updates_may_have_changed_the_diff():
    def is_reviewed(*changes, **attributes):
        event = {
            "object_kind": "merge_request",
            "project": {"id": 1, "path_with_namespace": "acme/prices"},
            "object_attributes": {"iid": 3, "action": "update", **attributes},
            "changes": {name: {"previous": "a", "current": "b"} for name in changes},
        }
        return GitLabDeliveries().hint("Merge Request Hook", json.dumps(event).encode()) is not None

    assert is_reviewed(oldrev="a" * 40) and is_reviewed("target_branch") and is_reviewed("merge_status")
    assert not is_reviewed("title") and not is_reviewed("merge_status", action="close")
    assert not GitLabDeliveries().guid({"x-gitlab-event-uuid": "shared by a chain of events"})


@on_gitlab
@pytest.mark.one_database
async def test_a_merge_request_is_answered_after_an_outage_and_told_when_it_is_too_large(
    session, server, host, answered, monkeypatch
):
    prices = host.add_project("acme/prices", files=LIBRARY)
    async with http_client(server) as http:
        await add_org(session, AddOrgRequest("gitlab:acme"))
        await settled(http)
        host.intercept = lambda request: (403, {}) if request.path.endswith("/notes") else None
        await host.deliver(http, *host.propose(prices, 3, WITHOUT_GROSS, branch="topic"))

        async def failure():
            return (await http.get("/api/code/deliveries")).json()["deliveries"][0]["error"]

        assert "check the permissions of GITLAB_TOKEN" in await until(failure)
        host.intercept, comments = lambda _: None, prices.pulls[3].comments

        async def first_comment():
            return comments and comments[0]["body"]

        text = await until(first_comment)
        assert "**Error:** `gross`" in text and f"{host.url}/acme/prices/-/blob/" in text
        link = text.rpartition("(https://codewell.test")[2].removesuffix(").")
        assert "gross" in (await http.get(link)).raise_for_status().text

        monkeypatch.setattr(proposals, "MAX_DIFF_BYTES", 100)
        await answered(http, host.propose(prices, 3, {"more.py": "more = 1\n"}))
        assert len(comments) == 1 and comments[0]["body"].endswith("it is too large.")
        pushed = host.propose(prices, 3, {"last.py": ""})
        prices.pulls[3].is_open = False
        await answered(http, pushed)
        assert prices.pulls[3].head not in comments[0]["body"]
