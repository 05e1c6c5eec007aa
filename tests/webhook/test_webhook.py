import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.errors import InvalidInput
from codewell.sources.hosts.github.deliveries import GitHubDeliveries, Signature
from tests.support.github import Remote, deliver, settled, signed
from tests.support.running import http_client
from tests.support.searching import index

WEBHOOK = "/api/code/webhook"


def test_the_example_in_githubs_documentation_is_accepted():
    header = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    signature = Signature(header, ["another", "It's a Secret to Everybody"])
    signature.update(b"Hello, ")
    assert not signature.matches()
    signature.update(b"World!")
    assert signature.matches()


_JSON = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=2))
_EVENTS = st.fixed_dictionaries(
    {
        "ref": st.just("refs/heads/main") | _JSON,
        "after": st.just("a" * 40) | _JSON,
        "repository": st.fixed_dictionaries(
            {"id": st.just(1) | _JSON, "full_name": st.sampled_from(["a/b", "a/..", "../b", "a/b\n"]) | _JSON}
        ),
    }
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(_EVENTS.map(lambda event: json.dumps(event).encode()) | st.binary(), st.booleans())
def test_any_body_is_a_well_formed_push_or_a_clear_refusal(body, as_form):
    try:
        push = GitHubDeliveries().hint("push", signed(body, form=as_form)["content"])
    except InvalidInput:
        return
    assert push.repo_name == "a/b" and "\0" not in push.ref and len(push.commit) == 40


@pytest.mark.one_database
@pytest.mark.parametrize("variables", [{"GITHUB_WEBHOOK_SECRET": ""}])
async def test_without_a_secret_it_is_closed(server):
    async with http_client(server, None) as github:
        answer = await deliver(github, {}, secret="")
    assert answer.status_code == 403
    assert answer.json()["error"] == "webhook not configured (GITHUB_WEBHOOK_SECRET missing)"


@pytest.mark.parametrize("variables", [{"GITHUB_WEBHOOK_SECRET_PREVIOUS": "the old one"}])
async def test_each_kind_of_delivery_gets_its_answer(http, remote):
    push = remote.push({"a.py": "def first(): ...\n"})
    unsigned = {"content": json.dumps(push), "headers": {"X-GitHub-Event": "push"}}
    tampered = signed(push) | {"content": json.dumps(push) + " "}
    for request in (unsigned, tampered, signed(push, secret="wrong")):
        answer = await http.post(WEBHOOK, **request)
        assert (answer.status_code, answer.json()["error"]) == (401, "invalid signature")
    state = (await http.get("/api/code/status")).json()["webhook"]
    assert state["rejected"] == 3 and "GITHUB_WEBHOOK_SECRET" in state["warning"]

    for options in ({"guid": "first"}, {"form": True}, {"secret": "the old one"}):
        answer = await deliver(http, push, **options)
        assert answer.status_code == 202
        assert answer.json() == {"ok": True, "commit": push["after"][:7], "indexing": "queued"}
    stranger = push | {"repository": {"id": 7, "full_name": "acme/other"}}
    impostor = push | {"repository": {"id": 7, "full_name": "acme/shop"}}
    for payload, options, why in [
        (push, {"guid": "first"}, "repeated"),
        ({"zen": "?"}, {"event": "ping"}, "ping"),
        (push, {"event": "issues"}, "not a push"),
        (push | {"ref": "refs/heads/topic"}, {}, "not tracked"),
        (push | {"ref": "refs/tags/main"}, {}, "not tracked"),
        (stranger, {}, "not registered"),
        (impostor, {}, "another GitHub id"),
    ]:
        answer = await deliver(http, payload, **options)
        assert answer.status_code == 200 and why in answer.json()["skipped"]
    for broken in (b"", b"{", b"[]", b"payload=%ff", b'{"x":' + b"[" * 100_000, push | {"after": "--all"}):
        assert (await deliver(http, broken)).status_code == 400

    assert (await settled(http))[0]["commit"] == push["after"]
    setup = (await http.get("/api/code/deliveries")).json()
    assert setup["payload_url"].endswith(WEBHOOK) and setup["state"]["warning"] is None
    assert [one["skipped"] for one in setup["deliveries"]].count(None) == 3


async def test_twin_deliveries_at_one_moment_queue_once(http, remote):
    push = remote.push()
    answers = await asyncio.gather(*(deliver(http, push, guid="twin") for _ in range(5)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 200, 202]


@pytest.mark.one_database
async def test_a_body_is_taken_up_to_25_mb_and_refused_past_it_unread(http, server, remote):
    large = remote.push() | {"commits": [{"message": "x" * 1000}] * 24_000}
    assert (await deliver(http, large)).status_code == 202

    reader, writer = await asyncio.open_connection("127.0.0.1", int(server.rpartition(":")[2]))
    signature = f"X-Hub-Signature-256: sha256={'0' * 64}"
    writer.write(
        f"POST {WEBHOOK} HTTP/1.1\r\nHost: x\r\n{signature}\r\nContent-Length: 27000000\r\n\r\n".encode()
    )
    answer = await reader.readuntil(b"}")
    writer.close()
    assert b" 413 " in answer and b'the limit is 25 MiB","code":"too_large"' in answer

    async def endless_chunks():
        for _ in range(27):
            yield bytes(2**20)

    answer = await http.post(WEBHOOK, content=endless_chunks(), headers=signed(b"")["headers"])
    assert (answer.status_code, answer.json()["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    "variables", [{"CODEWELL_AUTO_REGISTER": "Acme/*", "CODEWELL_AUTO_REGISTER_URL": "{remotes}"}]
)
async def test_an_allow_list_registers_a_repository_at_its_first_push(server, tmp_path):
    allowed, other = Remote(tmp_path, "acme/new"), Remote(tmp_path, "rival/new", github_id=2)
    async with http_client(server) as http:
        assert (await deliver(http, other.push())).status_code == 200
        push = allowed.push({"new.py": "def brand_new(): ...\n"})
        assert (await deliver(http, push)).status_code == 202
        [repo] = await settled(http)
    assert (repo["name"], repo["source"], repo["commit"]) == ("acme/new", allowed.url, push["after"])


@pytest.mark.one_database
async def test_a_renamed_repository_keeps_its_grants(http, server, remote):
    token = (await http.post("/api/tokens", json={"user": "dev", "repos": ["acme/shop"]})).json()["token"]
    await deliver(http, remote.push())
    remote.name = "acme/store"
    push = remote.push({"renamed.py": "def after_the_rename(): ...\n"})
    assert (await deliver(http, push)).status_code == 202
    async with http_client(server, token) as dev:
        [repo] = await settled(dev)
    assert (repo["name"], repo["commit"]) == ("acme/store", push["after"])


@pytest.mark.one_database
async def test_folders_take_deliveries_too(session, server, remote, tmp_path):
    checkout = Remote(tmp_path, "acme/checkout", github_id=2)
    remote.bare.git("symbolic-ref", "HEAD", "refs/heads/never-pushed")
    await index(session, remote.bare, "acme/shop")
    await index(session, checkout.work, "acme/checkout")
    async with http_client(server) as http:
        pushes = [one.push({"new.py": "def new(): ...\n"}) for one in (checkout, remote)]
        assert [(await deliver(http, push)).status_code for push in pushes] == [202, 202]
        assert [repo["commit"] for repo in await settled(http)] == [push["after"] for push in pushes]
