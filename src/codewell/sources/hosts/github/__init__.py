"""GitHub, and GitHub Enterprise at the address in GITHUB_API_URL."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from codewell.errors import Misconfigured
from codewell.settings import Settings
from codewell.settings.server import ServerSettings
from codewell.sources.hosts.base import Api, Deliveries, Host
from codewell.sources.hosts.github.names import OWNER_NAME, REPO_NAME
from codewell.sources.locations import is_url, split_url

if TYPE_CHECKING:
    from codewell.sources.hosts.github.app import App


class GitHub(Host):
    key, title = "github", "GitHub"
    token_variable, secret_variable = "GITHUB_TOKEN", "GITHUB_WEBHOOK_SECRET"
    event_header, usual_events = "X-GitHub-Event", ("push", "ping")
    owner_name, repo_name = OWNER_NAME, REPO_NAME

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.api_url = settings.github_api_url.rstrip("/")
        address = urlsplit(self.api_url)
        self.site = f"{address.scheme}://{address.netloc.lower().removeprefix('api.')}"
        self._apis: dict[bool, Api] = {}

    @property
    def is_app_in_settings(self) -> bool:
        return bool(self._settings.github_app_id or self._settings.github_app_private_key)

    @property
    def has_app(self) -> bool:
        return self.is_app_in_settings or self._stored_app is not None

    @cached_property
    def app(self) -> "App | None":
        """The one in the settings wins over one that was made from the page."""
        if not self.has_app:
            return None
        from codewell.sources.hosts.github.app import App, Credentials

        if self._stored_app and not self.is_app_in_settings:
            return App(self.api_url, Credentials.from_text(self._stored_app()))
        app_id, key = self._settings.github_app_id, self._settings.github_app_private_key
        if not app_id or not key:
            raise Misconfigured("set both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY, or neither")
        return App(self.api_url, Credentials.from_settings(app_id, key))

    def use_stored_app(self, read: Callable[[], str] | None) -> None:
        super().use_stored_app(read)
        vars(self).pop("app", None)
        self._apis.clear()

    @property
    def credentials(self) -> str | None:
        if self.has_app:
            return "the GitHub App's token"
        return self.token_variable if self._settings.github_token else None

    @property
    def webhook_secrets(self) -> list[str]:
        server = self._settings.section(ServerSettings)
        secrets = [server.webhook_secret, server.previous_webhook_secret] if server.webhook_secret else []
        if self._stored_app and self.app:
            secrets.append(self.app.credentials.webhook_secret)
        return [secret for secret in secrets if secret]

    @property
    def oauth_client(self) -> tuple[str, str] | None:
        if not self._stored_app or not self.app or not self.app.credentials.client_secret:
            return None
        return self.app.credentials.client_id, self.app.credentials.client_secret

    def api(self, *, anonymous: bool = False) -> Api:
        from codewell.sources.hosts.github.api import GitHubApi

        if anonymous not in self._apis:
            token, app = (None, None) if anonymous else (self._settings.github_token, self.app)
            self._apis[anonymous] = GitHubApi(self.api_url, token, app)
        return self._apis[anonymous]

    def deliveries(self) -> Deliveries:
        from codewell.sources.hosts.github.deliveries import GitHubDeliveries

        return GitHubDeliveries()

    def browse_url(self, source: str, commit: str) -> str | None:
        """Also for another GitHub than ours, if its address says that it is one."""
        if name := self.name_of(source):
            return f"{self.site}/{name}/blob/{commit}/"
        if not is_url(source):
            return None
        parts = split_url(source)
        host = (parts.hostname or "").removeprefix("www.").removeprefix("ssh.")
        name = parts.path.strip("/").removesuffix(".git")
        if not REPO_NAME.fullmatch(name) or not (host.startswith("github.") or host.endswith(".ghe.com")):
            return None
        port = f":{parts.port}" if parts.scheme == "https" and parts.port else ""
        return f"https://{host}{port}/{name}/blob/{commit}/"

    def note_refusal(self, url: str) -> str:
        if not self.app:
            return super().note_refusal(url)
        self.app.forget_tokens()
        return f"GitHub refused the sign-in; check that the GitHub App is installed on {self.name_of(url)}"

    def _git_user(self, url: str) -> str | None:
        token, name = self._settings.github_token, self.name_of(url)
        if name and self.is_signed_in_to(url) and self.app:
            token = self.app.token_for(name.partition("/")[0]) or token
        return f"x-access-token:{token}" if token else None
