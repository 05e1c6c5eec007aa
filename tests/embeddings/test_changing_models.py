import time

import pytest
from sqlalchemy import select, update

from codewell.app import offered_tools
from codewell.errors import EmbedderError
from codewell.features.memory.service.upkeep import drop_old_vectors, embed_all
from codewell.features.memory.store.tables import record_vectors
from codewell.indexer.collector import UNUSED_MODEL_SECONDS, collect
from codewell.store.tables import vector_tables
from tests.support.repos import Repository
from tests.support.running import local_session
from tests.support.searching import ask, index
from tests.support.stored import count_rows


async def collected_much_later(core):
    """How many vectors go if what is unused now has been so for long enough."""
    unused = update(vector_tables).where(vector_tables.c.unused_since.is_not(None))
    await core.database.write(
        lambda c: c.execute(unused.values(unused_since=time.time() - UNUSED_MODEL_SECONDS))
    )
    return (await collect(core.database, 600)).vectors


async def models_in_memory(core):
    await embed_all(core)
    await drop_old_vectors(core)
    return await core.database.read(lambda c: set(c.scalars(select(record_vectors.c.embedder))))


async def test_an_old_models_vectors_wait_a_while_and_are_then_collected(environment, shop, openai):
    environment = environment | openai.environment
    async with local_session(environment, CODEWELL_EMBEDDINGS="openai:old") as session:
        await index(session, shop)
        await offered_tools("memory").call(
            session, "archival_memory_insert", {"content": "Lunch is at noon."}
        )
        [old], count = await models_in_memory(session.core), await count_rows(session.core, "vectors_")

    async with local_session(environment, CODEWELL_EMBEDDINGS="openai:new") as session:
        core = session.core
        await index(session, shop)
        assert await count_rows(core, "vectors_") == 2 * count
        assert await models_in_memory(core) == {old, core.embedder.identity}
        assert await collected_much_later(core) == count == await count_rows(core, "vectors_")
        assert await models_in_memory(core) == {core.embedder.identity}
        assert (await ask(session, shop, "checkout")).warnings == []

    async with local_session(environment, CODEWELL_EMBEDDINGS="openai:old") as session:
        await index(session, shop)
        assert (await ask(session, shop, "checkout")).warnings == []


@pytest.mark.one_database
async def test_vectors_stay_while_a_snapshot_has_them_or_the_new_model_fails(
    environment, shop, openai, tmp_path
):
    environment, other = (
        environment | openai.environment,
        Repository(tmp_path / "other", {"a.py": "one = 1\n"}),
    )
    async with local_session(environment, CODEWELL_EMBEDDINGS="openai:old") as session:
        await index(session, shop)
        await index(session, other)
    async with local_session(environment, CODEWELL_EMBEDDINGS="openai:new") as session:
        await index(session, shop)
        assert await collected_much_later(session.core) == 0
        openai.fail = lambda _request: 401
        with pytest.raises(EmbedderError):
            await index(session, other)
        await collect(session.core.database, 600)
        assert await collected_much_later(session.core) == 0
        openai.fail = lambda _request: None
        await index(session, other)
        assert await collected_much_later(session.core) > 0


@pytest.mark.one_database
async def test_only_the_latest_models_vectors_are_laid_out_on_disk(environment, openai, tmp_path):
    wide = Repository(tmp_path / "wide", {f"m{n}.py": f"def step_{n}(): pass\n" for n in range(64)})
    for model in ("openai:old", "openai:new"):
        async with local_session(environment | openai.environment, CODEWELL_EMBEDDINGS=model) as session:
            await index(session, wide)
            await ask(session, wide, "step")
            assert len(list(session.core.settings.home.rglob("*.vectors_*"))) == 1


@pytest.mark.one_database
async def test_the_implementation_is_embedded_before_tests_and_documents(environment, openai, tmp_path):
    files = {"README.md": "About it\n", "a_test.py": "checked = 1\n", "zone.py": "worked = 2\n"}
    async with local_session(environment | openai.environment) as session:
        await index(session, Repository(tmp_path / "mixed", files))
    assert openai.embedded[-3:] == ["worked = 2", "About it", "checked = 1"]
