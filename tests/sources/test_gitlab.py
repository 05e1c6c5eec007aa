import base64
import json
import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.errors import InvalidInput, NotFound, SourceError
from codewell.service.callers import Caller, Role
from codewell.service.code.live_read import read_live
from codewell.service.repos import catalogue
from codewell.settings import load_settings
from codewell.sources.hosts.gitlab.deliveries import GitLabDeliveries
from codewell.sources.hosts.table import Hosts
from tests.support.github import deliver, settled
from tests.support.gitlab_server import SECRET, GitLabServer
from tests.support.running import http_client
from tests.support.searching import index

pytestmark = pytest.mark.one_database

FILES = {
    "a b/#1.py": "one = 1\ntwo = 2\n",
    ".codewellignore": "hidden.py\n",
    "hidden.py": "x\n",
    ".env": "A=b\n",
}


@pytest.fixture
def gitlab():
    with GitLabServer() as server:
        yield server


@pytest.fixture
def variables(gitlab):
    return gitlab.environment | {"GITLAB_WEBHOOK_SECRET_PREVIOUS": "a plain token"}


@pytest.mark.parametrize(
    ("site", "source", "name"),
    [
        ("https://gitlab.com", "git@gitlab.com:acme/web/shop.git", "acme/web/shop"),
        ("https://Code.test:8443/", "https://code.test:8443/acme/shop", "acme/shop"),
        ("https://code.test/gitlab", "https://code.test/gitlab/acme/git.git", "acme/git"),
        ("https://code.test/gitlab", "ssh://git@code.test:2222/acme/shop.git", "acme/shop"),
        ("https://code.test/gitlab", "https://code.test/other/acme/shop.git", None),
        ("https://code.test", "https://code.test:8443/acme/shop.git", None),
        ("https://code.test", "https://code.test.example/acme/shop.git", None),
        ("https://code.test", "https://code.test/acme/../shop.git", None),
    ],
)
def test_addresses(site, source, name):
    hosts = Hosts(load_settings({"GITLAB_URL": site}))
    assert hosts.browse_url(source, "c0ffee") == (name and f"{site.rstrip('/')}/{name}/-/blob/c0ffee/")
    if name:
        assert hosts["gitlab"].renamed(source, "new/name") == "new/name".join(source.rsplit(name, 1))


async def test_live_reads_fail_closed(session, gitlab):
    async def read(path, repo="gitlab:acme/web/shop", caller=session):
        return await read_live(caller, path, repo, None, None, None)

    shop = gitlab.add_project("acme/web/shop", files=FILES)
    gitlab.add_project("acme/secret"), gitlab.add_project("acme/open", "public")
    (shop.git.path / "link").symlink_to(".env")
    shop.git.commit()
    assert (await read("a b/#1.py", f"{gitlab.url}/acme/web/shop")).content == "one = 1\ntwo = 2"
    assert "a b/" in (await read("")).content.split("\n") and (await read("a b")).content == "#1.py"
    assert ((link := await read("link")).type, link.content) == ("symlink", ".env")
    for path, why in [("hidden.py", "not served"), (".env", "not served"), ("none.py", "GitLab has no none")]:
        with pytest.raises(NotFound, match=why):
            await read(path)

    granted = await catalogue.register(session, f"{gitlab.url}/acme/web/shop.git")
    member = replace(session, caller=Caller("dev", Role.COLLABORATOR, frozenset([granted.id])))
    assert (await read("a b/#1.py", "shop", member)).total_lines == 2
    gitlab.seen.clear()
    assert (await read("greeting.py", "gitlab:acme/open", member)).total_lines == 2
    with pytest.raises(NotFound, match="needs GITLAB_TOKEN and a grant"):
        await read("greeting.py", "gitlab:acme/secret", member)
    assert {authorization for _, authorization, _ in gitlab.seen} == {None}

    gitlab.intercept = lambda request: (500, {}) if "codewellignore" in request.path else None
    with pytest.raises(SourceError, match="answered 500"):
        await read("hidden.py")
    gitlab.intercept = lambda _: None
    shop.git.write({".codewellignore": None, "rules": "hidden.py\n"})
    (shop.git.path / ".codewellignore").symlink_to("rules")
    shop.git.commit()
    with pytest.raises(SourceError, match="does not lead to a file"):
        await read("hidden.py")


async def test_a_push_is_taken_with_a_signature_or_a_token_and_with_nothing_less(session, server, gitlab):
    shop = gitlab.add_project("acme/shop", files={"a.py": "a = 1\n"})
    await index(session, f"{gitlab.url}/acme/shop.git")
    event, push = gitlab.push(shop, {"b.py": "def pushed(): ...\n"})
    signed = gitlab.signed(event, push)
    async with http_client(server) as http:
        for refused in (
            {"content": signed["content"], "headers": {"X-Gitlab-Event": event}},
            signed | {"content": signed["content"] + b" "},
            signed | {"headers": signed["headers"] | {"webhook-id": "another"}},
            signed | {"headers": signed["headers"] | {"webhook-timestamp": "9" * 5000}},
            gitlab.signed(event, push, secret="whsec_" + base64.b64encode(b"wrong").decode()),
            gitlab.signed(event, push, sent_at=time.time() - 600),
            gitlab.signed(event, push, secret=session.core.server_settings.webhook_secret, as_token=True),
        ):
            assert (await http.post("/api/code/webhook", **refused)).status_code == 401
        signed["headers"]["webhook-signature"] = f"v1,b2xk {signed['headers']['webhook-signature']}"
        assert [(await http.post("/api/code/webhook", **signed)).status_code for _ in range(2)] == [202, 200]
        for secret in (SECRET, "a plain token"):
            assert (await gitlab.deliver(http, event, push, secret=secret, as_token=True)).status_code == 202
        assert (await settled(http))[0]["commit"] == push["after"]

        namesake = {
            "ref": push["ref"],
            "after": push["after"],
            "repository": {"id": shop.id, "full_name": "a/b"},
        }
        assert "not registered" in (await deliver(http, namesake)).json()["skipped"]
        page = (await http.get("/code", params={"repo": "shop", "path": "b.py"})).text
        assert f'href="{gitlab.url}/acme/shop/-/blob/{push["after"]}/b.py">GitLab' in page

        gitlab.rename(shop, "acme/store")
        await gitlab.deliver(http, *gitlab.push(shop, {"c.py": ""}))
        assert (await settled(http))[0]["source"] == f"{gitlab.url}/acme/store.git"


_ANY = st.none() | st.integers() | st.text(max_size=5)
_EVENTS = st.fixed_dictionaries(
    {
        "object_kind": st.sampled_from(["push", "merge_request", "project_create"]),
        "ref": st.just("refs/heads/main") | _ANY,
        **dict.fromkeys(("before", "after"), st.just("a" * 40)),
        "project_id": st.just(1) | _ANY,
        "path_with_namespace": (_NAMES := st.sampled_from(["a/b", "a/..", "../b", "a/b\n", "a//b", "a/-b"])),
        "project": st.fixed_dictionaries({"path_with_namespace": _NAMES}),
        "object_attributes": st.fixed_dictionaries({"iid": st.just(1) | _ANY, "action": st.just("open")}),
    }
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(_EVENTS.map(lambda event: json.dumps(event).encode()) | st.binary())
def test_any_body_is_a_well_formed_hint_or_a_clear_refusal(body):
    try:
        hint = GitLabDeliveries().hint("System Hook", body)
    except InvalidInput:
        return
    assert hint is None or (hint.repo_name == "a/b" and 0 <= (hint.repo_id or 0) < 2**63)
