"""Signing in with GitLab."""

from collections.abc import Iterator
from urllib.parse import quote

from msgspec import Struct

from codewell.sources.hosts.base import Host
from codewell.sources.hosts.rest import Rest
from codewell.sources.identity.hosted import HostProvider, Seen, listed, look_up
from codewell.sources.identity.oauth import Account

GUEST, REPORTER = 10, 20  # a guest sees a private project, but not its code


class _User(Struct):
    id: int
    username: str
    name: str = ""
    external: bool = True


class _Group(Struct):
    id: int
    full_path: str


class _Project(Struct):
    id: int
    path_with_namespace: str
    visibility: str = "private"
    repository_access_level: str = "private"  # `private` is for members, and `disabled` for nobody


class GitLab(HostProvider):
    def __init__(self, host: Host, client_id: str, secret: str) -> None:
        super().__init__(host, client_id, secret, "/oauth/authorize", "/oauth/token", "read_api")

    def _account(self, rest: Rest) -> Account:
        user = rest.get("/user", _User)
        own = self._subject("user", user.id, f"@{user.username}")
        groups = listed(rest, f"/groups?min_access_level={GUEST}", _Group)
        subjects = [own, *(self._subject("group", group.id, group.full_path) for group in groups)]
        return Account(str(user.id), own[1], user.name or user.username, dict(subjects))

    def _seen(self, rest: Rest, names: set[str]) -> Iterator[Seen]:
        theirs = listed(rest, f"/projects?min_access_level={REPORTER}", _Project)
        yield from (
            Seen(one.id, one.path_with_namespace)
            for one in theirs
            if one.repository_access_level != "disabled"
        )

        found = {one.path_with_namespace.lower() for one in theirs}
        if others := {name for name in names if name.lower() not in found}:
            open_to_them = ("public",) if rest.get("/user", _User).external else ("public", "internal")
            shown = look_up(
                others,
                lambda group: listed(rest, f"/groups/{group}/projects?include_subgroups=true", _Project),
                lambda name: rest.get(f"/projects/{quote(name, safe='')}", _Project),
            )
            for one in shown:
                if one.visibility in open_to_them and one.repository_access_level == "enabled":
                    yield Seen(one.id, one.path_with_namespace)
