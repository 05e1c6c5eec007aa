"""The composition root: what a command, an agent's server, a web server and a worker are made of.

A command must start in a blink, so here, and in each feature's `feature.py`, things are imported only when a
process needs them.
"""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from codewell.errors import Misconfigured
from codewell.settings import Section, Settings, comma_list
from codewell.settings.server import ServerSettings

if TYPE_CHECKING:
    from fastapi import FastAPI

    from codewell.service.core import Core, NotesOnCode
    from codewell.service.limits import Limiter
    from codewell.service.sync.chores import Chore
    from codewell.snapshots.graphs import Graphs
    from codewell.sources.public_web import PublicWeb
    from codewell.store.database import Database
    from codewell.tools.declaration import Tool
    from codewell.tools.registry import Registry
    from codewell.web.site import Site

SERVING_THREADS = 64  # the default few would all be taken by clones and embeddings, and requests would wait
THOROUGH_COLLECTION_SECONDS = 86_400

Modules = tuple[tuple[str, str], ...]  # each a name as users know it, and a module


def modules(package: str, *names: str) -> Modules:
    return tuple((name, f"{package}.{name}") for name in names)


FEATURES = ("memory", "agents")
COMMANDS: Modules = tuple(
    (name, f"codewell.cli.commands.{module}")
    for module, names in {
        "search": ["search"],
        "code": ["read", "related", "history"],
        "graph": ["graph", "outline"],
        "routes": ["routes"],
        "impact": ["impact"],
        "repos": ["status", "remove", "reindex"],
        "server": ["serve", "worker", "doctor"],
        "coding_agents": ["mcp", "setup"],
        "tokens": ["token"],
        "orgs": ["org"],
        "access": ["access"],
        "login": ["login", "logout"],
    }.items()
    for name in names
)
TOOLS = modules("codewell.tools.groups", "code", "health", "web")


class Feature:
    """Where a feature comes in. Its `feature.py` has a `FEATURE`, which fills the places that it needs."""

    settings: tuple[type[Section], ...] = ()
    commands: Modules = ()
    tools: Modules = ()  # by group

    def declare_tables(self) -> None:
        """Adds its own to the schema."""

    def state(self, core: "Core") -> object:
        """What it keeps for the life of the process, and finds again with `core.feature_state`."""
        return None

    def notes_on_code(self, settings: Settings) -> "NotesOnCode | None":
        return None

    def extend(self, site: "Site", core: "Core") -> None:
        """Adds its routes, pages and panels."""

    def chores(self, core: "Core") -> list["Chore"]:
        """For every process that lasts."""
        return []

    def server_chores(self, core: "Core") -> list["Chore"]:
        """For a web server or a worker."""
        return []


@cache
def features() -> dict[str, Feature]:
    """Those whose folder is there."""
    present = (name for name in FEATURES if find_spec(f"codewell.features.{name}"))
    return {name: import_module(f"codewell.features.{name}.feature").FEATURE for name in present}


def commands() -> dict[str, str]:
    return dict(sorted([*COMMANDS, *(one for feature in features().values() for one in feature.commands)]))


def chosen_groups(toolsets: str) -> list[str]:
    available, named = sorted(dict(_all_tools())), comma_list(toolsets.lower())
    if unknown := [name for name in named if name not in (*available, "all")]:
        raise Misconfigured(
            f"CODEWELL_TOOLSETS names {unknown[0]}; the groups are {', '.join(available)}, or all"
        )
    return available if "all" in named else named


def offered_tools(toolsets: str) -> "Registry":
    from codewell.tools.registry import Registry, tools_in

    def tools_of(group: str) -> list["Tool"]:
        return [
            tool for name, module in _all_tools() if name == group for tool in tools_in(import_module(module))
        ]

    return Registry({group: tools_of(group) for group in chosen_groups(toolsets)})


def _all_tools() -> Modules:
    return (*(one for feature in features().values() for one in feature.tools), *TOOLS)


@asynccontextmanager
async def open_core(settings: Settings) -> AsyncIterator["Core"]:
    """What a one-off command has. It waits for indexing, and asks remotes itself."""
    from codewell.embeddings import make_embedder
    from codewell.home import machine_id, make_home
    from codewell.indexer.build import ANALYSER_VERSION, Indexer
    from codewell.service.auth.stored_apps import load_stored_apps
    from codewell.service.core import Core
    from codewell.snapshots.cache import SnapshotCache
    from codewell.sources.caches import discard_caches_before
    from codewell.sources.hosts.table import Hosts

    make_home(settings.home)
    discard_caches_before(settings.home, ANALYSER_VERSION)
    async with AsyncExitStack() as closing:
        database = _database(settings)
        closing.push_async_callback(database.close)
        await database.migrate()
        core: Core = Core(
            settings,
            machine_id(settings.home),
            database,
            make_embedder(settings),
            Indexer(database, settings),
            SnapshotCache(database, settings),
            Hosts(settings),
            graphs=cache(lambda: _graphs(core)),
            public_web=_public_web,
            limiter=cache(partial(_limiter, settings)),
            count_tools=lambda caller: len(offered_tools(settings.toolsets).visible_to(caller)),
            feature_state=cache(lambda name: features()[name].state(core)),
            notes_on_code=next(
                filter(None, (one.notes_on_code(settings) for one in features().values())), None
            ),
        )
        closing.push_async_callback(core.indexer.pool.close)
        closing.push_async_callback(core.tasks.cancel)
        await load_stored_apps(core)
        yield core


async def resume(core: "Core") -> None:
    """For the resident process's next command, which must see all that a new process would."""
    from codewell.service.auth.stored_apps import load_stored_apps
    from codewell.service.core import Backlog

    core.backlog, core.embedder_outage = Backlog(), (0, "")
    core.cache.vectors.forget_tables()
    await core.database.migrate()
    await load_stored_apps(core)


@asynccontextmanager
async def beside_an_agent(core: "Core") -> AsyncIterator["Core"]:
    """The stdio server: indexing may outlast a request, and it looks after what it has been asked about."""
    from codewell.service.sync import chores

    core = replace(core, patience=core.settings.patience_seconds)
    own = (
        chores.fill_vectors(core, lambda repo: repo.id in core.backlog.unembedded),
        chores.collect_garbage(core),
    )
    async with chores.doing([*own, *_common_chores(core)]):
        yield core


def web_server(core: "Core", *, takes_jobs: bool = True) -> "FastAPI":
    """A worker that also answers requests. One that takes no jobs leaves them to other workers."""
    from codewell.api.routes import access, code, graph, operations, orgs, repos, tokens
    from codewell.api.server import make_app
    from codewell.service.auth import providers
    from codewell.web.pages import access as access_pages
    from codewell.web.pages import api_reference, assets, files, impact, search, sign_in, symbols
    from codewell.web.pages import orgs as org_pages
    from codewell.web.pages import repos as repo_pages
    from codewell.web.pages import routes as route_pages
    from codewell.web.site import NavigationEntry, Site

    core = _with_job_queue(core)
    _ = core.environment_users, core.limiter()  # a wrong setting stops the start, not a request
    providers.check_settings(core)
    routes = access, code, graph, operations, orgs, repos, tokens
    pages = (
        access_pages,
        api_reference,
        assets,
        files,
        impact,
        org_pages,
        repo_pages,
        route_pages,
        search,
        sign_in,
        symbols,
    )
    site = Site(
        [module.router for module in (*routes, *pages)],
        [
            NavigationEntry("Search", "/", 10),
            NavigationEntry("Impact", "/impact", 20),
            NavigationEntry("Repositories", "/repos", 30),
            NavigationEntry("Organisations", "/orgs", 80, access_pages.is_owner),
            NavigationEntry("Access", "/access", 90, access_pages.is_owner),
        ],
    )
    for feature in features().values():
        feature.extend(site, core)
    return make_app(core, site, offered_tools(core.settings.toolsets), _working(core, takes_jobs=takes_jobs))


def as_worker(core: "Core") -> AbstractAsyncContextManager[None]:
    return _working(_with_job_queue(core), takes_jobs=True)


def _with_job_queue(core: "Core") -> "Core":
    from codewell.service.core import JobQueue

    _ = core.server_settings  # a wrong one stops the start, not a job
    jobs = JobQueue("PgQueuer" if core.settings.database_url else "in this process")
    return replace(core, jobs=jobs, patience=core.settings.patience_seconds)


@asynccontextmanager
async def _working(core: "Core", *, takes_jobs: bool) -> AsyncIterator[None]:
    """Looks after every registered repository."""
    from codewell.service.auth.standing import look_after_people
    from codewell.service.hosts.orgs import follow_orgs
    from codewell.service.hosts.pull_requests import review_pull_requests
    from codewell.service.sync import chores

    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(SERVING_THREADS))
    work = [_dispatching(core, takes_jobs=takes_jobs), look_after_people(core), *_common_chores(core)]
    work.append(follow_orgs(core))
    work += [chore for feature in features().values() for chore in feature.server_chores(core)]
    if takes_jobs:
        work.append(chores.fill_vectors(core, lambda repo: repo.registered))
        work.append(chores.collect_garbage(core, THOROUGH_COLLECTION_SECONDS))
    if takes_jobs and core.server_settings.review:
        work.append(review_pull_requests(core))
    async with chores.doing(work):
        yield


def _common_chores(core: "Core") -> list["Chore"]:
    from codewell.service.sync.chores import discard_orphaned_clones, download_model

    of_features = (chore for feature in features().values() for chore in feature.chores(core))
    return [download_model(core), discard_orphaned_clones(core), *of_features]


def _dispatching(core: "Core", *, takes_jobs: bool) -> "Chore":
    from codewell.service.sync.dispatcher import Dispatcher

    assert core.jobs
    dispatcher = Dispatcher(core, core.jobs, takes_jobs=takes_jobs)
    if not core.settings.database_url:
        return dispatcher.run_alone()
    from codewell.store.postgres import Postgres
    from codewell.store.postgres.queue import open_queue

    assert isinstance(core.database, Postgres)
    return dispatcher.run_among_workers(partial(open_queue, core.database))


def _database(settings: Settings) -> "Database":
    if settings.database_url:
        from codewell.store.postgres import Postgres

        return Postgres(settings.database_url)
    from codewell.store.sqlite import SQLite

    return SQLite(settings.home, declare_tables)


def declare_tables() -> None:
    for feature in features().values():
        feature.declare_tables()


def _graphs(core: "Core") -> "Graphs":
    from codewell.snapshots.graphs import Graphs

    return Graphs(core.cache, core.indexer.facts, core.settings.cache_mb * 2**20 // 4)


def _public_web() -> "PublicWeb":
    from codewell.sources.public_web import PublicWeb

    return PublicWeb()


def _limiter(settings: Settings) -> "Limiter":
    from codewell.service.limits import Limiter

    return Limiter(settings.section(ServerSettings))
