import asyncio
import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, create_engine, text

from codewell import migrations
from codewell.app import declare_tables
from codewell.errors import Misconfigured, StoreError
from codewell.model.graph import GraphRequest
from codewell.service.graph.edges import traverse
from codewell.store import tables
from codewell.store.postgres import halfvec
from tests.support.programs import free_port
from tests.support.repos import Repository
from tests.support.running import local_session
from tests.support.searching import index

pytestmark = pytest.mark.empty_database

# Alembic's own, and the job queue's.
UNDECLARED = re.compile(r"codewell_version|.*pgqueuer.*")


async def test_the_migrations_reproduce_the_declared_schema(session):
    declare_tables()

    def differences(connection):
        options = {"include_name": lambda name, kind, _: kind != "table" or not UNDECLARED.fullmatch(name)}
        return compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata)

    assert await session.core.database.read(differences) == []


@pytest.mark.one_database
async def test_a_new_sqlite_database_is_what_the_migrations_would_have_made(session):
    def contents(connection):
        found = MetaData()
        found.reflect(connection)
        return {
            name: (
                {(c.name, str(c.type), c.nullable, c.primary_key) for c in table.c},
                {(key.target_fullname, key.ondelete) for key in table.foreign_keys},
                {(index.name, index.unique, *index.columns.keys()) for index in table.indexes},
                connection.execute(table.select()).all(),
            )
            for name, table in found.tables.items()
        }

    with create_engine("sqlite://").begin() as migrated:
        migrations.upgrade(migrated)
        assert await session.core.database.read(contents) == contents(migrated)


async def test_facts_from_before_a_language_was_resolved_are_extracted_again(session, tmp_path):
    files = {
        "Money.php": "<?php\nclass Money { static function round() {} }",
        "till.php": "<?php\nMoney::round();",
    }
    await index(session, Repository(tmp_path / "till", files))

    def as_before(connection):
        connection.execute(tables.blobs.update().values(facts=b"what the rules cannot read"))
        connection.execute(text("UPDATE codewell_version SET version_num = '0012'"))
        migrations.upgrade(connection, "0013")

    await session.core.database.write(as_before)
    [edge] = (await traverse(session, GraphRequest("Money.round", "till", direction="in"))).edges
    assert (edge.file_path, edge.confidence) == ("till.php", "resolved")


async def test_a_database_from_a_newer_release_is_refused(environment):
    async with local_session(environment) as session:
        await session.core.database.write(
            lambda c: c.execute(text("UPDATE codewell_version SET version_num = '9999'"))
        )
    with pytest.raises(Misconfigured, match="newer Codewell"):
        async with local_session(environment):
            pass


async def test_processes_that_start_together_migrate_once(cli):
    answers = await asyncio.gather(*(asyncio.to_thread(cli.json, "status") for _ in range(3)))
    assert [answer["repos"] for answer in answers] == [[], [], []]


@pytest.mark.one_database("postgresql")
async def test_a_server_without_a_usable_pgvector_is_refused(environment, monkeypatch):
    monkeypatch.setattr(halfvec, "MIN_PGVECTOR", (99, 0))
    with pytest.raises(Misconfigured, match="install pgvector"):
        async with local_session(environment):
            pass


@pytest.mark.one_database
async def test_an_unreachable_database_is_named_without_its_password(environment):
    url = f"postgresql://user:hunter2@127.0.0.1:{free_port()}/db"
    with pytest.raises(StoreError, match="cannot reach PostgreSQL") as failure:
        async with local_session(environment, CODEWELL_DATABASE_URL=url):
            pass
    assert "hunter2" not in str(failure.value)
