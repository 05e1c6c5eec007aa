"""Making a GitHub App from the page, by GitHub's manifest flow. Its secrets are never shown."""

import asyncio
import json
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from sqlalchemy import Connection

from codewell.errors import CodewellError, Conflict, Forbidden, InvalidInput, NotFound
from codewell.model.people import Event
from codewell.service.auth import vault
from codewell.service.auth.stored_apps import load_stored_apps
from codewell.service.core import Core, Session
from codewell.service.repos.deliveries import WEBHOOK_PATH
from codewell.sources.hosts.github import GitHub
from codewell.sources.hosts.github.app import exchange, manifest
from codewell.store import audit, host_apps

CREATED_PATH, INSTALLED_PATH = "/orgs/app/created", "/orgs"
FLOW_SECONDS = 3600  # as long as GitHub allows


@dataclass(frozen=True)
class ManifestForm:
    """What the owner's browser posts to GitHub."""

    site: str
    action: str
    manifest: str


@dataclass(frozen=True)
class AppState:
    is_stored: bool  # made from the page, and not given in the settings
    install_url: str | None = None
    installed_on: list[str] = field(default_factory=list)
    error: str | None = None


async def app_state(session: Session) -> AppState | None:
    session.caller.require_owner("see the GitHub App")
    github = await _github(session.core)
    if not github.has_app:
        return None
    is_stored = not github.is_app_in_settings
    try:
        assert github.app
        url, owners = (
            await asyncio.to_thread(github.app.install_url),
            await asyncio.to_thread(github.app.owners),
        )
    except CodewellError as error:
        return AppState(is_stored, error=str(error))
    return AppState(is_stored, url, [owner.name for owner in owners])


async def begin(session: Session, owner: str, base_url: str) -> ManifestForm:
    """`owner` is the organisation that will own the App; without one, the person's account does."""
    core, github = session.core, await _without_app(session)
    owner = owner.strip().removeprefix(f"{github.key}:")
    if owner and not github.owner_name.fullmatch(owner):
        raise InvalidInput(f"{owner[:80]!r} is not the name of an organisation", {"field": "owner"})
    state = vault.seal(core, _state_of(session))
    address = (core.server_settings.public_url or base_url).rstrip("/")
    name = f"Codewell for {owner or urlsplit(address).hostname}"
    described = manifest(name, address, webhook=WEBHOOK_PATH, created=CREATED_PATH, installed=INSTALLED_PATH)
    page = f"{github.site}{f'/organizations/{owner}' if owner else ''}/settings/apps/new"
    return ManifestForm(github.site, f"{page}?{urlencode({'state': state})}", json.dumps(described))


async def finish(session: Session, code: str, state: str) -> None:
    """The state proves that this owner began it, so that nobody can hand them an App of their own."""
    core, github = session.core, await _without_app(session)
    try:
        is_theirs = vault.unseal(core, state, FLOW_SECONDS) == _state_of(session)
    except vault.Unreadable:
        is_theirs = False
    if not is_theirs:
        raise Forbidden("that App was not begun here by you, or it was over an hour ago; begin again")
    try:
        credentials = await asyncio.to_thread(exchange, github.api_url, code)
    except NotFound:
        raise InvalidInput("GitHub's code has been used or has expired; begin again") from None
    sealed = vault.seal(core, credentials.as_text())

    def keep(connection: Connection) -> None:
        host_apps.keep(connection, github.key, sealed)
        audit.add(connection, Event(session.caller.id, "app created", credentials.slug))

    await core.database.write_durably(keep)
    await load_stored_apps(core)


async def forget_app(session: Session) -> None:
    """It is still there at GitHub."""
    session.caller.require_owner("forget the GitHub App")

    def remove(connection: Connection) -> None:
        host_apps.remove(connection, GitHub.key)
        audit.add(connection, Event(session.caller.id, "app forgotten", None))

    await session.core.database.write_durably(remove)
    await load_stored_apps(session.core)


async def _github(core: Core) -> GitHub:
    await load_stored_apps(core)
    github = core.hosts[GitHub.key]
    assert isinstance(github, GitHub)
    return github


async def _without_app(session: Session) -> GitHub:
    session.caller.require_owner("create a GitHub App")
    if (github := await _github(session.core)).has_app:
        raise Conflict("this server has a GitHub App already")
    return github


def _state_of(session: Session) -> str:
    return f"a GitHub App for {session.caller.id}"
