"""What a process holds of the repositories follows every write, whichever process makes it."""

import asyncio

import pytest
from sqlalchemy import delete

from codewell.snapshots.inventory import Inventory
from codewell.store import repos, snapshots, syncs, tables
from tests.support import postgres
from tests.support.searching import index

pytestmark = pytest.mark.anyio


async def test_after_each_kind_of_write_it_equals_a_fresh_one(session, environment, remote):
    database = session.core.database
    inventory = Inventory(database)
    assert await inventory.current() == {}
    indexed = await index(session, remote.url)
    repo, ref, snapshot = indexed.repo, indexed.ref, indexed.snapshot

    async def follows(change, *arguments, **values):
        before = await inventory.current()
        await database.write_durably(change, *arguments, **values)
        after = await inventory.current()
        assert after == await Inventory(database).current() != before

    await follows(repos.change, repo.id, name="other")
    await follows(syncs.change, repo.id, requested=5)
    await follows(syncs.note_turn, repo.id)
    await follows(snapshots.note_checked, repo.id, [ref.name], 7)
    await follows(snapshots.change, snapshot.id, embedded=3)
    await follows(snapshots.drop_ref, ref)
    await follows(snapshots.move_ref, ref, None)
    await follows(repos.replace_default_ref, (await inventory.repos())[0], "refs/heads/next")
    await follows(snapshots.withdraw, [snapshot.id])

    await asyncio.gather(*(database.write(syncs.request, repo.id) for _ in range(8)), inventory.current())
    assert (await inventory.current())[repo.id].sync.requested == 13
    if url := environment.get("CODEWELL_DATABASE_URL"):
        others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        postgres.execute(url, f"SELECT pg_terminate_backend(pid, 5000) FROM {others}")

    def restore_an_empty_backup(connection):
        for table in (tables.repos, tables.repo_changes):
            connection.execute(delete(table))

    await follows(restore_an_empty_backup)
