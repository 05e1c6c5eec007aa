"""The requests and answers about who may come in."""

from dataclasses import dataclass, field
from typing import Literal

from codewell.model.tokens import TokenInfo

CLI_CLIENT = "codewell-cli"  # the OAuth client that `codewell login` is


@dataclass(frozen=True)
class AccessRule:
    who: str  # as `github:acme`, `github:acme/platform`, `github:@LOGIN`, `gitlab:acme` or `oidc:engineers`
    role: Literal["owner", "collaborator"] = "collaborator"
    repos: list[str] = field(
        default_factory=list
    )  # names and patterns, for what their own host does not have


@dataclass(frozen=True)
class RemoveRuleRequest:
    who: str


@dataclass(frozen=True)
class PersonInfo:
    user: str
    name: str
    state: Literal["active", "not confirmed", "signed out", "not let in"]
    role: str | None
    through: list[str]  # the rules that let them in
    repos: int  # how many they read
    signed_in_at: str
    checked_at: str
    error: str | None


@dataclass(frozen=True)
class Access:
    providers: list[str]
    rules: list[AccessRule]
    people: list[PersonInfo]
    warnings: list[str]


@dataclass(frozen=True)
class Me:
    user: str
    role: str
    repos: int  # how many they read
    makes_own_tokens: bool
    tokens: list[TokenInfo]  # their own that work, and the programs that they have signed in


@dataclass(frozen=True)
class AuditRequest:
    who: str | None = None  # only what this user did, or what was done to this user or rule
    before: int | None = None  # the id of an event, for those before it
    limit: int = 100


@dataclass(frozen=True)
class AuditEvent:
    id: int
    at: str
    actor: str | None  # None if the provider made the change, or nobody was signed in
    action: str
    subject: str | None
    detail: str
    address: str | None


@dataclass(frozen=True)
class AuditLog:
    events: list[AuditEvent]  # the newest first
    next_before: int | None  # if there are older ones
