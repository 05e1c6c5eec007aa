"""Which providers this server signs people in with. One that is not set up is never imported."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from codewell.errors import Misconfigured
from codewell.service.auth.stored_apps import load_stored_apps
from codewell.service.core import Core
from codewell.settings.sign_in import SignInSettings

if TYPE_CHECKING:
    from codewell.sources.identity.oauth import Provider

CALLBACK_PATH = "/auth/callback"

Client = tuple[str, str]  # its id and its secret


async def configured(core: Core) -> dict[str, "Provider"]:
    """By key. Without a public address, none could send anyone back."""
    if not core.server_settings.public_url:
        return {}
    await load_stored_apps(core)
    settings = core.settings.section(SignInSettings)
    return {key: _provider(core, settings, key, client) for key, client in _clients(core).items()}


def titles(core: Core) -> dict[str, str]:
    return {key: title_of(core, key) for key in _clients(core) if core.server_settings.public_url}


def title_of(core: Core, key: str) -> str:
    return core.settings.section(SignInSettings).oidc_name if key == "oidc" else core.hosts[key].title


def callback_url(core: Core) -> str:
    return (core.server_settings.public_url or "").rstrip("/") + CALLBACK_PATH


def check_settings(core: Core) -> None:
    """So that a mistake stops the start, and not someone's sign-in."""
    settings = core.settings.section(SignInSettings)
    sets = {
        "GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET": (
            settings.github_client_id,
            settings.github_client_secret,
        ),
        "GITLAB_CLIENT_ID and GITLAB_CLIENT_SECRET": (
            settings.gitlab_client_id,
            settings.gitlab_client_secret,
        ),
        "CODEWELL_OIDC_ISSUER, CODEWELL_OIDC_CLIENT_ID and CODEWELL_OIDC_CLIENT_SECRET": (
            settings.oidc_issuer,
            settings.oidc_client_id,
            settings.oidc_client_secret,
        ),
    }
    for names, values in sets.items():
        if any(values) and not all(values):
            raise Misconfigured(f"set {names} together")
        if any(values) and not core.server_settings.public_url:
            raise Misconfigured(f"{names} need CODEWELL_PUBLIC_URL, to which people come back")
        if any(values):
            from codewell.service.auth.vault import check_key

            check_key(core)


def _clients(core: Core) -> dict[str, Client]:
    settings = core.settings.section(SignInSettings)
    given = {
        "github": (settings.github_client_id, settings.github_client_secret),
        "gitlab": (settings.gitlab_client_id, settings.gitlab_client_secret),
        "oidc": (settings.oidc_client_id, settings.oidc_client_secret),
    }
    if not settings.github_client_id:
        with suppress(Misconfigured):  # with the key lost, an owner must still get to the sign-in page
            given["github"] = core.hosts["github"].oauth_client or (None, None)
    return {key: (name, secret) for key, (name, secret) in given.items() if name and secret}


def _provider(core: Core, settings: SignInSettings, key: str, client: Client) -> "Provider":
    if key == "oidc":
        return _openid(settings)
    from codewell.sources.identity import github, gitlab

    return (github.GitHub if key == "github" else gitlab.GitLab)(core.hosts[key], *client)


@cache  # it keeps the provider's description and keys
def _openid(settings: SignInSettings) -> "Provider":
    from codewell.sources.identity.openid import OpenId

    return OpenId(settings)
