"""Tries each thing that Codewell depends on, and says how to mend what fails."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

from codewell.embeddings import make_embedder
from codewell.errors import CodewellError, Misconfigured, Unavailable, explain
from codewell.home import make_home
from codewell.indexer.jobs import Job
from codewell.indexer.pool import ParsePool
from codewell.languages.table import LANGUAGES
from codewell.model.wording import counted
from codewell.service.core import Core
from codewell.settings import Settings
from codewell.sources.git import Git
from codewell.store import repos

MIN_GIT = (2, 31)  # the first to take config from the environment, which keeps hooks from running
MIN_FREE_BYTES = 200 * 2**20

Opener = Callable[[Settings], AbstractAsyncContextManager[Core]]


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


async def diagnose(settings: Settings, open_core: Opener) -> list[Check]:
    checks: dict[str, Callable[[Settings], Awaitable[str]]] = {
        "home": _home,
        "git": _git,
        "database": partial(_database, open_core),
        "parsers": _parsers,
        "embedder": _embedder,
    }
    return [await _attempt(name, check(settings)) for name, check in checks.items()]


async def _attempt(name: str, check: Awaitable[str]) -> Check:
    try:
        return Check(name, True, await check)
    except (CodewellError, OSError) as error:
        return Check(name, False, str(explain(error)))


async def _home(settings: Settings) -> str:
    make_home(settings.home)
    free = shutil.disk_usage(settings.home).free
    if free < MIN_FREE_BYTES:
        raise Unavailable(f"{settings.home} has {free >> 20} MB free; make room, or move CODEWELL_HOME")
    return f"{settings.home}, {free >> 30} GB free"


async def _git(settings: Settings) -> str:
    version = (await asyncio.to_thread(Git(settings.home.parent).run, "version")).decode().split()[2]
    if tuple(map(int, version.split(".")[:2])) < MIN_GIT:
        raise Misconfigured(f"git {version} is too old; install {MIN_GIT[0]}.{MIN_GIT[1]} or later")
    return version


async def _database(open_core: Opener, settings: Settings) -> str:
    async with open_core(settings) as core:
        known = await core.database.read(repos.list_all)
        return f"{core.database.kind}, {counted(len(known), 'repository', 'repositories')}"


async def _parsers(settings: Settings) -> str:
    pool = ParsePool(settings)
    try:
        blobs = await pool.analyse([Job(row.name, row.name, b"\n") for row in LANGUAGES if row.grammar])
    finally:
        await pool.close()
    if broken := [blob.key for blob in blobs if blob.note or blob.skipped]:
        raise Unavailable(f"the grammars of {', '.join(broken)} do not load; install Codewell again")
    return f"{len(blobs)} grammars"


async def _embedder(settings: Settings) -> str:
    embedder = make_embedder(settings)
    if embedder is None:
        return "none, so search is by words alone"
    vectors = await asyncio.to_thread(embedder.embed, ["probe"])
    return f"{embedder.identity.partition('#')[0]}, {vectors.shape[1]} dimensions"
