"""Signing in with GitHub, through a GitHub App or an OAuth app."""

from collections.abc import Iterator

from msgspec import Struct, field

from codewell.sources.hosts.base import Host
from codewell.sources.hosts.rest import Rest
from codewell.sources.identity.hosted import HostProvider, Seen, listed, look_up
from codewell.sources.identity.oauth import Account

SCOPE = "read:org repo"  # an OAuth app sees private repositories with no less. A GitHub App ignores it


class _Named(Struct):
    id: int
    login: str
    name: str | None = None


class _Membership(Struct):
    state: str
    organization: _Named


class _Team(Struct):
    id: int
    slug: str
    organization: _Named


class _Repository(Struct):
    id: int
    full_name: str
    private: bool
    permissions: dict[str, bool] = field(default_factory=dict)


class GitHub(HostProvider):
    def __init__(self, host: Host, client_id: str, secret: str) -> None:
        super().__init__(
            host, client_id, secret, "/login/oauth/authorize", "/login/oauth/access_token", SCOPE
        )

    def _account(self, rest: Rest) -> Account:
        user = rest.get("/user", _Named)
        own = self._subject("user", user.id, f"@{user.login}")
        memberships = listed(rest, "/user/memberships/orgs?state=active", _Membership)
        orgs = [one.organization for one in memberships if one.state == "active"]
        subjects = [own, *(self._subject("organisation", org.id, org.login) for org in orgs)]
        for team in listed(rest, "/user/teams", _Team):
            subjects.append(self._subject("team", team.id, f"{team.organization.login}/{team.slug}"))
        return Account(str(user.id), own[1], user.name or user.login, dict(subjects))

    def _seen(self, rest: Rest, names: set[str]) -> Iterator[Seen]:
        shown = look_up(
            names,
            lambda owner: listed(rest, f"/orgs/{owner}/repos?type=all", _Repository),
            lambda name: rest.get(f"/repos/{name}", _Repository),
        )
        return (
            Seen(one.id, one.full_name) for one in shown if not one.private or one.permissions.get("pull")
        )
