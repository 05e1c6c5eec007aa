"""What is stored about who may come in. Times are Unix seconds.

A *subject* names people: `github:acme` and `github:acme/platform` are groups; `github:@LOGIN` is one person.
"""

import time
from typing import Literal

from msgspec import Struct, field

PERSON_PREFIX = "person:"


class Token(Struct, frozen=True):
    id: str  # not secret; it names the token in lists
    digest: str
    user_id: str
    role: str
    grants: list[str] | None  # repository ids; None is no limit
    project: str | None
    agent: str | None
    powers: list[str]
    created_at: float
    expires_at: float | None
    revoked_at: float | None = None
    patterns: list[str] | None = None  # grant by name as well, present and future
    orgs: list[str] | None = None  # the ids of the organisations whose private repositories those may match
    parent: str | None = None  # the credential that it hangs from, and never outranks
    label: str | None = None  # what its maker calls it
    client_id: str | None = None  # of the program that was signed in with it
    audience: str | None = None  # the one address at which it works

    @property
    def state(self) -> Literal["active", "expired", "revoked"]:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at is not None and self.expires_at <= time.time() else "active"


class Person(Struct, frozen=True):
    """Someone who has signed in, and what their provider last said of them."""

    id: str  # their subject at the first sign-in. It stays, since their notes are kept under it
    provider: str
    site: str
    account: str  # the provider's own id for them
    name: str
    secrets: str | None  # the provider's tokens, sealed. Without them they must sign in again
    subjects: dict[str, str]  # their own and their groups', by an id that a rename does not change
    grants: list[str]  # the ids of the repositories that their host lets them read
    signed_in_at: float
    checked_at: float  # when the last question that got an answer was asked
    failed_at: float = 0
    error: str | None = None  # why the provider could not be asked, if the last try failed
    noticed_at: float = 0  # of the last delivery that concerns them
    doubted_at: float = 0  # of the last one that may have taken something away

    @property
    def credential(self) -> str:
        return PERSON_PREFIX + self.id


class Rule(Struct, frozen=True):
    """Lets people in."""

    subject: str
    role: str
    patterns: list[str] = field(default_factory=list)  # for repositories that their own host does not have
    pinned: str | None = None  # the id of the first to go by that name, so that no later namesake gets in


class Event(Struct, frozen=True):
    """A line of the audit log."""

    actor: str | None  # None if the provider made the change, or nobody was signed in
    action: str
    subject: str | None
    detail: str = ""
    address: str | None = None
    at: float = field(default_factory=time.time)
