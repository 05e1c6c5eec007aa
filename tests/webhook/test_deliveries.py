"""What became of each delivery."""

import json

import pytest

from codewell.indexer.build import index_lock
from codewell.service.repos import catalogue
from codewell.store import deliveries, syncs
from tests.support.github import deliver, settled


async def listed(http):
    return (await http.get("/api/code/deliveries")).json()["deliveries"]


async def states(http):
    return [one["state"] for one in await listed(http)]


@pytest.mark.one_database
async def test_a_delivery_is_queued_until_a_run_has_served_it(session, http, remote):
    repo = await catalogue.existing(session, "acme/shop")
    for earlier in ([], ["done"]):
        async with session.core.database.lock(index_lock(repo.id)):
            await deliver(http, remote.push())
            assert await states(http) == ["queued", *earlier]
        await settled(http)
    push = remote.push()
    remote.bare.path.rename(remote.bare.path.with_name("away"))
    await deliver(http, push)
    await settled(http, "failing")
    assert await states(http) == ["failing", "done", "done"]


async def test_rejected_deliveries_get_rows_that_hold_no_strangers_words(http, remote, monkeypatch):
    monkeypatch.setattr(deliveries, "KEPT", deliveries.KEPT_REJECTED + 2)
    push = remote.push()
    await deliver(http, push)
    words = push | {"repository": {"full_name": "obey/me"}}
    for _ in range(deliveries.KEPT_REJECTED + 3):
        await deliver(http, words, secret="wrong", guid="obey me", event="obey")
    await http.post("/api/code/webhook", content=json.dumps(push))
    await deliver(http, {}, event="ping")
    await settled(http)

    rows = await listed(http)
    assert await states(http) == ["skipped", *["rejected"] * deliveries.KEPT_REJECTED, "done"]
    assert (rows[1]["repo"], rows[1]["skipped"]) == ("acme/shop", "rejected: it has no signature")
    assert "obey" not in json.dumps(rows)


@pytest.mark.one_database
async def test_a_push_that_may_withdraw_commits_starts_a_run_though_its_ref_is_untracked(
    session, http, remote
):
    repo = await catalogue.existing(session, "acme/shop")

    async def runs_asked_by(push):
        before = (await session.core.database.read(syncs.of, [repo]))[repo.id].requested
        answer = await deliver(http, push)
        assert (answer.status_code, answer.json()["skipped"]) == (200, "refs/heads/topic is not tracked")
        return (await session.core.database.read(syncs.of, [repo]))[repo.id].requested - before

    push = remote.push(ref="refs/heads/topic")
    assert await runs_asked_by(push) == 0
    assert await runs_asked_by(push | {"forced": True}) == 1
    assert await runs_asked_by(push | {"deleted": True}) == 1
    assert (await http.get("/api/code/search", params={"q": "cart", "ref": "topic"})).status_code == 200
    assert await runs_asked_by(push) == 1
