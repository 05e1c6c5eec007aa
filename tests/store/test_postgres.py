"""PostgreSQL as hosts offer it: behind TLS or a pooler, with few privileges, and shared with other work."""

import asyncio
import secrets
import subprocess
import threading
from contextlib import AsyncExitStack, asynccontextmanager
from urllib.parse import urlsplit

import numpy as np
import psycopg
import pytest
from sqlalchemy import text

from codewell.embeddings.base import unit_length
from codewell.errors import Misconfigured, StoreError
from codewell.settings import load_settings
from codewell.store import postgres
from codewell.store.postgres.queue import open_queue
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import Postgres, execute, find_postgres
from tests.support.programs import eventually, unavailable

pytestmark = [pytest.mark.one_database("postgresql"), pytest.mark.empty_database]


async def connect(url):
    database = postgres.Postgres(load_settings({"CODEWELL_DATABASE_URL": url}).database_url)
    try:
        await database.migrate()
    except BaseException:
        await database.close()
        raise
    return database


@asynccontextmanager
async def opened(url):
    database = await connect(url)
    try:
        yield database
    finally:
        await database.close()


async def until(url, question):
    return await asyncio.to_thread(eventually, lambda: execute(url, question))


def run(connection, statement):
    return connection.execute(text(statement)).scalar()


def some_vectors(count, dimensions=8):
    return unit_length(np.random.default_rng(0).normal(size=(count, dimensions)))


@pytest.fixture
def url(environment):
    return environment["CODEWELL_DATABASE_URL"]


@pytest.fixture
async def database(url):
    async with opened(url) as database:
        yield database


async def use_every_feature(database):
    table, vectors = database.vector_table("model", 8), some_vectors(20)
    await database.write(table.create)
    await database.write(table.put, range(20), vectors)
    await database.index_vectors(table)
    assert await database.read(table.has_index)
    assert list(await database.read(table.nearest, vectors[7], 1)) == [7]
    assert np.allclose((await database.read(table.get, [3]))[1], vectors[3], atol=1e-3)

    await database.write(table.remove, range(20))
    await database.scrub()
    assert await database.read(
        run, f"SELECT vacuum_count FROM pg_stat_user_tables WHERE relname = '{table.name}'"
    )

    taken = asyncio.Queue()
    async with open_queue(database) as queue, queue.working(lambda r: asyncio.create_task(taken.put(r)), 2):
        await queue.send({"key": "shop"})
        assert await asyncio.wait_for(taken.get(), 60) == "shop"


async def test_a_hosted_url_is_obeyed(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    server = Postgres(find_postgres() or unavailable("no PostgreSQL to start with TLS"))
    server.put("server.key", key.read_text())
    server.put("server.crt", certificate.read_text())
    server.put("postgresql.auto.conf", "ssl = on")
    server.put("pg_hba.conf", "host all codewell all trust\nhostssl all hosted all scram-sha-256")
    with server:
        execute(server.url, "CREATE ROLE hosted SUPERUSER LOGIN PASSWORD 'p@ss/word'")
        hosted = server.url.replace("postgresql://codewell", "postgres://hosted:p%40ss%2Fword")
        hosted += "?channel_binding=require&connect_timeout=5&sslrootcert=system"
        with pytest.raises(StoreError, match="certificate verify failed"):
            await connect(hosted)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(StoreError, match="does not match host name"):
            await connect(hosted.replace("127.0.0.1", "localhost"))
        async with opened(hosted) as database:
            assert await database.read(run, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
            await use_every_feature(database)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("hunter%2@127.0.0.1:1/db", "write % as %25"),
        ("a@hunter@127.0.0.1:1/db", "@ as %40"),
        ("hunter/2@127.0.0.1:1/db", "/ as %2F"),
        ("hunter@127.0.0.1:1/db?schema=public", "has schema=, which"),
        ("hunter@127.0.0.1:1/db?sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
    ],
)
async def test_a_bad_url_is_explained_without_its_password(rest, cause):
    with pytest.raises(Misconfigured, match=cause) as failure:
        await connect(f"postgresql://user:{rest}")
    assert "hunter" not in str(failure.value)


async def test_pgbouncer_works_in_session_mode_and_is_refused_in_transaction_mode(url):
    with pgbouncer(url, "transaction") as pooled, pytest.raises(Misconfigured, match="transaction mode"):
        await connect(pooled)
    assert execute(url, "SELECT to_regclass('repos')") == [(None,)]
    with pgbouncer(url, "session") as pooled:
        async with opened(pooled) as database, opened(pooled) as other:
            await use_every_feature(database)
            async with database.lock("one"), other.try_lock("one") as held:
                assert not held


async def test_a_role_without_privileges_is_told_each_one_that_it_needs(url):
    role, parts = f"codewell_{secrets.token_hex(4)}", urlsplit(url)
    own = parts._replace(netloc=f"{role}:word@{parts.netloc.rpartition('@')[2]}").geturl()
    execute(url, f"CREATE ROLE {role} LOGIN PASSWORD 'word'")
    try:
        for complaint, cure in [
            (
                "run CREATE EXTENSION vector",
                'CREATE SCHEMA "Add ons"; CREATE EXTENSION vector SCHEMA "Add ons"',
            ),
            (f'GRANT USAGE ON SCHEMA "Add ons" TO {role}', f'GRANT USAGE ON SCHEMA "Add ons" TO {role}'),
            ("CREATE on the first schema", f"GRANT CREATE ON SCHEMA public TO {role}"),
        ]:
            with pytest.raises(Misconfigured, match=complaint):
                await connect(own)
            execute(url, cure)
        async with opened(own) as database:
            await use_every_feature(database)
    finally:
        execute(url, f"DROP OWNED BY {role} CASCADE; DROP ROLE {role}")


async def test_a_read_sees_one_moment_and_leaves_the_event_loop_free(url, database):
    execute(url, "CREATE TABLE numbers (n int)")
    loop = asyncio.get_running_loop()

    def count_twice(connection):
        assert threading.current_thread() is not threading.main_thread()
        before = run(connection, "SELECT count(*) FROM numbers")
        adding = database.write(run, "INSERT INTO numbers VALUES (1) RETURNING n")
        asyncio.run_coroutine_threadsafe(adding, loop).result(60)
        return before, run(connection, "SELECT count(*) FROM numbers")

    assert [await database.read(count_twice) for _ in range(2)] == [(0, 0), (1, 1)]


async def test_a_cancelled_write_stops_on_the_server_and_is_rolled_back(url, database):
    execute(url, "CREATE TABLE numbers (n int)")

    def dawdle(connection):
        run(connection, "INSERT INTO numbers VALUES (1) RETURNING n")
        run(connection, "SELECT pg_sleep(600)")

    writing = asyncio.create_task(database.write(dawdle))
    asleep = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
    await until(url, asleep)
    writing.cancel()
    await until(url, f"SELECT 1 WHERE NOT EXISTS ({asleep})")
    assert await database.read(run, "SELECT count(*) FROM numbers") == 0


async def test_locks_take_no_connection_from_queries_and_outlast_cancelling_and_a_lost_session(url, database):
    ours = "FROM pg_locks WHERE locktype = 'advisory' AND pid IN (SELECT pid FROM pg_stat_activity WHERE datname = current_database())"
    async with AsyncExitStack() as stack:
        for number in range(50):
            await stack.enter_async_context(database.lock(str(number)))
        assert await database.read(run, f"SELECT count(*) {ours}") == 50
        async with database.try_lock("0") as held:
            assert not held
        execute(url, f"SELECT pg_terminate_backend(pid, 60000) FROM (SELECT DISTINCT pid {ours}) holders")
        async with database.lock("after the loss"):
            assert await database.read(run, f"SELECT count(*) {ours}") == 51

    async def hold():
        async with database.lock("cancelled"):
            await asyncio.Event().wait()

    holding = asyncio.create_task(hold())
    await asyncio.sleep(0)
    holding.cancel()
    await asyncio.wait([holding])
    assert await database.read(run, f"SELECT count(*) {ours}") == 0


async def test_an_index_build_blocks_no_write_and_an_interrupted_one_is_made_again(url, database):
    table, vectors = database.vector_table("model", 8), some_vectors(21)
    await database.write(table.create)
    await database.write(table.put, range(20), vectors)
    waiting = "SELECT 1 FROM pg_stat_progress_create_index WHERE phase LIKE 'waiting%' AND datname = current_database()"
    with psycopg.connect(url) as slow_writer:  # keeps the build from ending
        slow_writer.execute(f"DELETE FROM {table.name} WHERE key = 0")
        building = asyncio.create_task(database.index_vectors(table))
        await until(url, waiting)
        await asyncio.wait_for(database.write(table.put, [20], vectors[20:]), 60)
        await asyncio.wait_for(database.index_vectors(table), 60)  # leaves it to the first
        building.cancel()
        await until(url, f"SELECT 1 WHERE NOT EXISTS ({waiting})")
    validity = f"SELECT indisvalid FROM pg_index WHERE indexrelid = '{table.name}_hnsw'::regclass"
    assert execute(url, validity) == [(False,)]
    async with asyncio.timeout(60):
        while execute(url, validity) != [(True,)]:  # the first builder's session may still be closing
            await database.index_vectors(table)


@pytest.mark.parametrize(("cache", "warns"), [("1GB", False), ("2MB", True)])
async def test_an_index_build_takes_the_memory_that_the_server_can_spare(url, caplog, cache, warns):
    options = f"?options=-cmaintenance_work_mem%3D1MB%20-ceffective_cache_size%3D{cache}"
    async with opened(url.partition("?")[0] + options) as database:
        table = database.vector_table("model", 2000)
        await database.write(table.create)
        await database.write(table.put, range(300), some_vectors(300, 2000))
        await database.index_vectors(table)
    assert ("no longer fits into maintenance_work_mem" in caplog.text) == warns
