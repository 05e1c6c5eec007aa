"""A busy server ranks in other processes too, and its callers cannot tell."""

import asyncio
from dataclasses import replace

import pytest

from codewell.model.answers import SearchRequest
from codewell.service import searchers
from codewell.service.callers import Caller, Role
from codewell.service.core import JobQueue
from codewell.service.search.search import search
from codewell.service.searchers import Searchers
from tests.support.github import until
from tests.support.repos import Repository
from tests.support.searching import index

pytestmark = [pytest.mark.anyio, pytest.mark.one_database]

REQUESTS = [
    SearchRequest("price of the cart", explain=True),
    SearchRequest("file:shop/ -file:cart total", group="file", detail="brief"),
    SearchRequest("sym:verify_password salt", limit=1),
    SearchRequest("secret_formla"),
    SearchRequest("cart", lang="rust"),
    SearchRequest(
        '  File "shop/checkout.py", line 7, in checkout\nValueError: Cart 3 has nothing to pay for.'
    ),
]


@pytest.fixture
def variables(openai):
    return openai.environment


async def test_searchers_start_under_load_give_the_same_answers_and_may_die(
    session, environment, remote, tmp_path, monkeypatch
):
    shop = await index(session, remote.url, "shop")
    await index(session, Repository(tmp_path / "vault", {"a.py": "def secret_formula(cart): ...\n"}).url)
    core = replace(session.core, jobs=JobQueue("idle"))
    caller = Caller("reader", Role.COLLABORATOR, frozenset([shop.repo.id]))
    reader = replace(session, core=core, caller=caller, is_counted=True)
    alone = [await search(reader, request) for request in REQUESTS]
    assert alone[0].snapshots[0].embedded == 1 and "secret_formula" not in repr(alone)

    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    processes, from_others = [], []
    spawn, decode = searchers._spawn, searchers._decode_answer
    monkeypatch.setattr(searchers, "_spawn", lambda module: processes.append(spawn(module)) or processes[-1])
    monkeypatch.setattr(
        searchers, "_decode_answer", lambda body: from_others.append(decode(body)) or decode(body)
    )
    monkeypatch.setattr(searchers, "CROWD", 1)
    monkeypatch.setattr(searchers, "CROWDED_IN_A_ROW", 2)
    core.searchers = Searchers(core.cache, 1, "codewell.cli.searcher")

    async def crowd():
        found = await asyncio.gather(*(search(reader, request) for request in REQUESTS * 3))
        assert found == alone * 3
        await asyncio.sleep(0.2)
        return len({answer.query for answer in from_others}) == len(REQUESTS)

    try:
        assert await search(reader, REQUESTS[0]) == alone[0] and not processes
        await until(crowd, 120)
        [(process, _)] = processes

        give = searchers.send
        monkeypatch.setattr(searchers, "send", lambda *message: (process.kill(), give(*message)))
        await crowd()
        assert process.poll() is not None and len(processes) == 1
    finally:
        await core.searchers.close()


async def test_no_searcher_starts_that_the_cache_has_no_room_for(session, monkeypatch):
    async def crowd():
        monkeypatch.setattr(searchers, "_spawn", started.append)  # which then fails
        sharing = Searchers(session.core.cache, 1, "searcher")
        answers = await asyncio.gather(*(sharing.answer(here, here) for _ in range(40)))
        await sharing.close()
        assert answers == [b"answer"] * 40

    async def here():
        return b"answer"

    started = []
    session.core.cache.rough_size = session.core.cache.room // 2
    await crowd()
    assert not started
    session.core.cache.rough_size //= 2
    await crowd()
    assert started == ["searcher"]
