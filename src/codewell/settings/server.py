"""What only a team server needs."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

from msgspec import Meta, field

from codewell.settings import Section, comma_list


class ServerSettings(Section, frozen=True, kw_only=True):
    """The team server"""

    webhook_secret: Annotated[
        str | None, Meta(description="Signs GitHub's deliveries. Without it the webhook is closed.")
    ] = field(name="GITHUB_WEBHOOK_SECRET", default=None)
    previous_webhook_secret: Annotated[
        str | None, Meta(description="Also accepted, while the secret is being changed.")
    ] = field(name="GITHUB_WEBHOOK_SECRET_PREVIOUS", default=None)
    gitlab_webhook_secret: Annotated[
        str | None, Meta(description="The secret token, or the `whsec_` signing token, of GitLab's webhooks.")
    ] = field(name="GITLAB_WEBHOOK_SECRET", default=None)
    previous_gitlab_webhook_secret: Annotated[
        str | None, Meta(description="Also accepted, while that one is being changed.")
    ] = field(name="GITLAB_WEBHOOK_SECRET_PREVIOUS", default=None)
    review: Annotated[
        str | None, Meta(description="Repositories whose pull requests get a comment, as `acme/*`, by comma.")
    ] = None
    track: Annotated[
        str | None,
        Meta(description="Branches and tags kept indexed beside the default branch, as `release/*,v*`."),
    ] = None
    auto_register: Annotated[
        str | None, Meta(description="GitHub repositories that their first push registers, as `acme/*`.")
    ] = None
    auto_register_url: Annotated[
        Annotated[str, Meta(pattern=r"\{repo\}")] | None,
        Meta(
            description="Where those are cloned from, as `git@github.com:{repo}.git`. Default: HTTPS.",
        ),
    ] = None
    idle_ref_days: Annotated[
        float, Meta(gt=0, description="How long a ref that was indexed on demand is kept.")
    ] = 7
    max_lag_seconds: Annotated[
        float, Meta(ge=0, description="Health is degraded when a push has waited longer than this.")
    ] = 60
    search_processes: Annotated[
        Annotated[int, Meta(ge=1, le=64)] | None,
        Meta(description="How many processes a busy server ranks in. Default: one for each core, up to 4."),
    ] = None
    search_rate_limit: Annotated[
        str,
        Meta(description="Searches over HTTP by one user, or from one address without a token, or `off`."),
    ] = "20/minute"
    user_rate_limit: Annotated[
        str, Meta(description="MCP calls, and other requests that embed text, by one user, or `off`.")
    ] = "600/minute"
    redis_url: Annotated[
        str | None, Meta(description="`redis://…` of a Redis or Valkey that shares limits among replicas.")
    ] = None
    public_url: Annotated[
        Annotated[str, Meta(pattern="^https?://")] | None,
        Meta(description="The server's address as others reach it."),
    ] = None
    allowed_hosts: Annotated[
        str, Meta(description="The `Host` names that are answered, by comma; `*` is a wildcard.")
    ] = "*"
    cors_origins: Annotated[
        str | None, Meta(description="Other sites whose pages may call the API, by comma.")
    ] = None
    trusted_proxies: Annotated[
        str | None, Meta(description="Addresses or networks whose `X-Forwarded-For` counts, by comma.")
    ] = None
    log_format: Annotated[
        Literal["json", "text"] | None, Meta(description="Default: `text` on a terminal, else `json`.")
    ] = None
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], Meta(description="`info` logs each request and run.")
    ] = "info"

    def reviews(self, repo_name: str) -> bool:
        return any(fnmatchcase(repo_name.lower(), one.lower()) for one in comma_list(self.review))
