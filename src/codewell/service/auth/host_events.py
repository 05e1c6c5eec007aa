"""Deliveries that may change what people can read.

A delivery is only a hint: it marks those whom it concerns, and the host is asked at their next request. If
it may have taken something away, they are refused until the host has answered.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from codewell.model.people import Person
from codewell.service.core import Core
from codewell.store import people

# By event, the actions that may take access away, and then those that can only give it.
_GITHUB = {
    "member": (["removed", "edited"], ["added"]),
    "membership": (["removed"], ["added"]),
    "organization": (["member_removed", "deleted"], ["member_added", "renamed"]),
    "team": (["deleted", "edited", "removed_from_repository"], ["added_to_repository"]),
    "repository": (["privatized", "transferred", "deleted"], ["publicized"]),
    "installation": (["deleted", "suspend"], ["created", "unsuspend", "new_permissions_accepted"]),
    "installation_repositories": (["removed"], ["added"]),
    "github_app_authorization": (["revoked"], []),
}
_GITLAB_TAKING = (
    *("user_remove_from_group", "user_remove_from_team", "user_update_for_group", "user_update_for_team"),
    *("user_destroy", "group_destroy", "subgroup_destroy", "project_transfer", "project_update"),
)
_GITLAB_GIVING = ("user_add_to_group", "user_add_to_team", "group_rename")


@dataclass(frozen=True)
class Change:
    may_take_away: bool
    account: str | None = None  # of the one person whom it concerns

    def concerns(self, person: Person) -> bool:
        return self.account in (None, person.account)


async def notice(core: Core, host: str, event: str, payload: Mapping[str, Any]) -> None:
    """For a delivery whose signature is right. It is on the disk, for every replica, when this returns."""
    change = _at_github(event, payload) if host == "github" else _at_gitlab(payload)
    if change:
        await core.database.write_durably(_mark, host, change)


def _at_github(event: str, payload: Mapping[str, Any]) -> Change | None:
    taking, giving = _GITHUB.get(event, ([], []))
    if payload.get("action") not in (*taking, *giving):
        return None
    path = {
        "member": "member.id",
        "membership": "member.id",
        "organization": "membership.user.id",
        "github_app_authorization": "sender.id",
    }.get(event)
    return Change(payload["action"] in taking, _account(payload, path) if path else None)


def _at_gitlab(payload: Mapping[str, Any]) -> Change | None:
    name = payload.get("event_name")
    if name not in (*_GITLAB_TAKING, *_GITLAB_GIVING):
        return None
    return Change(name in _GITLAB_TAKING, _account(payload, "user_id") if name.startswith("user_") else None)


def _account(payload: Mapping[str, Any], path: str) -> str | None:
    found: object = payload
    for name in path.split("."):
        found = found.get(name) if isinstance(found, Mapping) else None
    return str(found) if isinstance(found, int) else None


def _mark(connection: Connection, host: str, change: Change) -> None:
    people.lock(connection)
    ids = [one.id for one in people.list_all(connection) if one.provider == host and change.concerns(one)]
    now = time.time()
    people.change(connection, ids, noticed_at=now, **({"doubted_at": now} if change.may_take_away else {}))
