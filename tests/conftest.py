"""Fixtures. A test that uses `environment` runs on both databases, unless it is marked `one_database`."""

import asyncio
import gc
import os

import pytest

from tests.support import postgres
from tests.support.browser import chromium, page
from tests.support.github import SECRET, Remote, settled
from tests.support.openai_server import OpenAIServer
from tests.support.programs import unavailable
from tests.support.repos import SHOP, Repository
from tests.support.running import (
    COLLABORATOR_TOKEN,
    OWNER_TOKEN,
    Cli,
    http_client,
    inherited_variables,
    local_session,
    serving,
)
from tests.support.searching import index

__all__ = ["chromium", "page"]

_NO_POSTGRES = "the PostgreSQL half of the tests was skipped: no server with pgvector 0.8 could be had"


def pytest_configure(config):
    # Compiling the rules for credentials takes seconds, and a test with a HOME of its own would do it again.
    os.environ.setdefault("KF_RULE_CACHE_DIR", str(config.cache.mkdir("kingfisher")))
    gc.set_threshold(100_000)  # as the command does; by default, collections take a fifth of the tests' time


def pytest_generate_tests(metafunc):
    if "database_kind" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("one_database")
        metafunc.parametrize(
            "database_kind", list(mark.args or ["sqlite"]) if mark else ["sqlite", "postgresql"]
        )


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a server on which tests may make databases."""
    if postgres.GIVEN_URL:
        yield postgres.GIVEN_URL
        return
    with postgres.Postgres(postgres.find_postgres() or unavailable(_NO_POSTGRES)) as server:
        yield server.url


@pytest.fixture(scope="session")
def migrated_database(postgres_server, tmp_path_factory):
    """Copying it is quicker than migrating a database for each test."""

    async def migrate(url):
        home = str(tmp_path_factory.mktemp("home"))
        async with local_session({}, CODEWELL_HOME=home, CODEWELL_DATABASE_URL=url):
            pass

    with postgres.new_database(postgres_server) as url:
        asyncio.run(migrate(url))
        yield url


@pytest.fixture
def variables():
    """Further settings, by `parametrize` or a module's own fixture. `{remotes}` is where `remote` lives."""
    return {}


@pytest.fixture
def environment(request, database_kind, variables, tmp_path):
    """The variables of a fresh installation without vectors. Change them before `session` is made."""
    environment = inherited_variables() | {
        "CODEWELL_HOME": str(tmp_path / "home"),
        "CODEWELL_EMBEDDINGS": "none",
        "CODEWELL_RESIDENT_SECONDS": "0",
        "CODEWELL_SEARCH_RATE_LIMIT": "off",
        "CODEWELL_USER_RATE_LIMIT": "off",
        "USER_TOKEN_OWNER": OWNER_TOKEN,
        "USER_ROLE_OWNER": "owner",
        "USER_TOKEN_MEMBER": COLLABORATOR_TOKEN,
        "GITHUB_WEBHOOK_SECRET": SECRET,
    }
    remotes = f"{(tmp_path / 'remotes').as_uri()}/{{repo}}.git"
    environment |= {name: value.replace("{remotes}", remotes) for name, value in variables.items()}
    if database_kind == "sqlite":
        yield environment
        return
    is_empty = request.node.get_closest_marker("empty_database")
    template = None if is_empty else request.getfixturevalue("migrated_database")
    with postgres.new_database(request.getfixturevalue("postgres_server"), template) as url:
        yield environment | {"CODEWELL_DATABASE_URL": url}


@pytest.fixture
async def session(environment):
    """This machine's user, on a core in the test's process."""
    async with local_session(environment) as session:
        yield session


@pytest.fixture
async def server(session):
    """The URL of a server on the same core as `session`."""
    async with serving(session.core) as url:
        yield url


@pytest.fixture
def cli(environment, tmp_path):
    return Cli(environment, tmp_path)


@pytest.fixture
def shop(tmp_path):
    return Repository(tmp_path / "shop", SHOP)


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path)


@pytest.fixture
def https_url(remote, monkeypatch):
    """An https URL that git itself turns into the bare repository."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{remote.bare.path.parents[1].as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    return "https://github.com/acme/shop.git"


@pytest.fixture
async def http(session, server, remote):
    """An owner's client, on a server that follows `remote` as acme/shop."""
    await index(session, remote.url, "acme/shop")
    async with http_client(server) as client:
        await settled(client)
        yield client


@pytest.fixture
def openai():
    with OpenAIServer() as server:
        yield server
