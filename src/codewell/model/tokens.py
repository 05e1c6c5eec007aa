"""The requests and answers about tokens."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class TokenRequest:
    user: str  # for a token of one's own, what to call it
    role: Literal["owner", "collaborator", "agent"] = "collaborator"
    repos: list[str] | None = None  # names and patterns. None is all but the restricted, present and future
    project: str | None = None
    agent: str | None = None
    powers: list[str] = field(default_factory=list)
    days: float | None = None
    own: bool = False  # it acts as the person who makes it. Any but an owner's does


@dataclass(frozen=True)
class GrantsRequest:
    id: str  # a token's id, or a user's name for all of theirs
    repos: list[str] | None = None  # the whole new list
    all: bool = False  # take the list away


@dataclass(frozen=True)
class TokenInfo:
    id: str
    user: str
    role: str
    repos: list[str] | None
    project: str | None
    agent: str | None
    powers: list[str]
    state: Literal["active", "expired", "revoked"]
    created_at: str | None  # None for one that the environment defines
    expires_at: str | None
    label: str | None = None  # only someone's own token has one
    is_connection: bool = False  # a program that they signed in
    withheld: int = 0  # restricted repositories, which a token without a list does not read

    @property
    def reads(self) -> str:
        if self.repos is not None:
            return ", ".join(self.repos) or "no repositories"
        if self.label:
            return "what its user reads"
        return f"all repositories but {self.withheld} private" if self.withheld else "all repositories"


@dataclass(frozen=True)
class NewToken:
    token: str  # shown this once
    info: TokenInfo


@dataclass(frozen=True)
class TokenList:
    tokens: list[TokenInfo]


@dataclass(frozen=True)
class RevokeRequest:
    id: str  # a token's id, or a user's name for all of theirs
