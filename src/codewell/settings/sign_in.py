"""How people sign in to a team server."""

from typing import Annotated

from msgspec import Meta, field

from codewell.settings import Section


class SignInSettings(Section, frozen=True, kw_only=True):
    """Signing in"""

    secret_key: Annotated[
        str | None,
        Meta(
            description="Encrypts the hosts' secrets in the database. PostgreSQL needs it; with SQLite the "
            "default is a file in the home folder. Former keys follow it, by comma."
        ),
    ] = None
    github_client_id: Annotated[
        str | None, Meta(description="Of a GitHub App or OAuth app. Default: the App made on the page.")
    ] = field(name="GITHUB_CLIENT_ID", default=None)
    github_client_secret: Annotated[str | None, Meta(description="Its secret.")] = field(
        name="GITHUB_CLIENT_SECRET", default=None
    )
    gitlab_client_id: Annotated[
        str | None, Meta(description="Of a GitLab application with the `read_api` scope.")
    ] = field(name="GITLAB_CLIENT_ID", default=None)
    gitlab_client_secret: Annotated[str | None, Meta(description="Its secret.")] = field(
        name="GITLAB_CLIENT_SECRET", default=None
    )
    oidc_issuer: Annotated[
        Annotated[str, Meta(pattern="^https?://")] | None,
        Meta(description="An OpenID provider, as `https://acme.okta.com`."),
    ] = None
    oidc_client_id: Annotated[str | None, Meta(description="This server's client there.")] = None
    oidc_client_secret: Annotated[str | None, Meta(description="Its secret.")] = None
    oidc_name: Annotated[str, Meta(description="What the sign-in page calls the provider.")] = "OpenID"
    oidc_scopes: Annotated[
        str | None,
        Meta(description="Default: those of `openid profile email groups offline_access` that it offers."),
    ] = None
    oidc_groups_claim: Annotated[str, Meta(description="The claim that lists a person's groups.")] = "groups"
    access_check_seconds: Annotated[
        float, Meta(ge=0, description="The provider is asked again before an older answer is used.")
    ] = 300
    access_lapse_seconds: Annotated[
        float, Meta(ge=0, description="While it cannot be asked, its last answer holds until it is this old.")
    ] = 3600
