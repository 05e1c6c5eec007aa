"""GitLab.com, or a self-managed GitLab at the address in GITLAB_URL."""

from codewell.settings import Settings
from codewell.settings.server import ServerSettings
from codewell.sources.hosts.base import Api, Deliveries, Host
from codewell.sources.hosts.gitlab.names import OWNER_NAME, REPO_NAME


class GitLab(Host):
    key, title = "gitlab", "GitLab"
    token_variable, secret_variable = "GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET"
    event_header, usual_events = "X-Gitlab-Event", ("Push Hook", "Tag Push Hook")
    owner_name, repo_name = OWNER_NAME, REPO_NAME

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.site = settings.gitlab_url.rstrip("/").removesuffix("/api/v4")
        self.api_url = f"{self.site}/api/v4"
        self._apis: dict[bool, Api] = {}

    @property
    def credentials(self) -> str | None:
        return self.token_variable if self._settings.gitlab_token else None

    @property
    def webhook_secrets(self) -> list[str]:
        server = self._settings.section(ServerSettings)
        secrets = server.gitlab_webhook_secret, server.previous_gitlab_webhook_secret
        return [secret for secret in secrets if secret] if server.gitlab_webhook_secret else []

    def api(self, *, anonymous: bool = False) -> Api:
        from codewell.sources.hosts.gitlab.api import GitLabApi

        if anonymous not in self._apis:
            token = None if anonymous else self._settings.gitlab_token
            self._apis[anonymous] = GitLabApi(self.site, self.api_url, token)
        return self._apis[anonymous]

    def deliveries(self) -> Deliveries:
        from codewell.sources.hosts.gitlab.deliveries import GitLabDeliveries

        return GitLabDeliveries()

    def browse_url(self, source: str, commit: str) -> str | None:
        name = self.name_of(source)
        return f"{self.site}/{name}/-/blob/{commit}/" if name else None

    def _git_user(self, url: str) -> str | None:
        return f"oauth2:{self._settings.gitlab_token}" if self._settings.gitlab_token else None
