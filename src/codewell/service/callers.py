"""Who is asking."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

from codewell.errors import Forbidden, Misconfigured
from codewell.settings import Settings, comma_list


class Role(StrEnum):
    OWNER = "owner"
    COLLABORATOR = "collaborator"
    AGENT = "agent"


@dataclass(frozen=True)
class Caller:
    id: str
    role: Role
    grants: frozenset[str] | None = None  # the ids of the repositories they may read; None is all
    is_local: bool = False  # this machine's own user, through the CLI or stdio
    project: str | None = None  # these two are what a tool uses when its argument is left out
    agent: str | None = None
    powers: frozenset[str] = frozenset()  # the names of tools that they have although their role lacks them
    lent: frozenset[str] = frozenset()  # unregistered repositories that the local user lets an agent read
    credential: str | None = None  # what a token that they make hangs from: a token's digest, or a person
    has_no_list: bool = False  # nobody chose their repositories, so they read all that are not restricted

    def require_owner(self, action: str) -> None:
        if self.role is not Role.OWNER:
            raise Forbidden(f"only an owner may {action}")


LOCAL_USER = Caller("local", Role.OWNER, is_local=True)


@dataclass(frozen=True)
class EnvironmentUser:
    caller: Caller
    repos: list[str] | None  # names, or patterns of them


def token_digest(token: str) -> str:
    """A fast hash will do, since the tokens that are stored are 256 random bits."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def environment_users(settings: Settings) -> dict[str, EnvironmentUser]:
    """By their token's digest, so that the time of a look-up says nothing about a token."""
    users: dict[str, EnvironmentUser] = {}
    for user, token in settings.prefixed("USER_TOKEN_").items():
        if twin := users.get(token_digest(token)):
            names = f"USER_TOKEN_{twin.caller.id.upper()} and USER_TOKEN_{user.upper()}"
            raise Misconfigured(f"{names} are the same; give each user a token of their own")
        users[token_digest(token)] = _environment_user(settings, user)
    return users


def _environment_user(settings: Settings, user: str) -> EnvironmentUser:
    def variable(name: str) -> str | None:
        return settings.prefixed(f"USER_{name}_").get(user)

    try:
        role = Role((variable("ROLE") or Role.COLLABORATOR).lower())
    except ValueError:
        raise Misconfigured(f"USER_ROLE_{user.upper()} must be one of {', '.join(Role)}") from None
    granted = variable("REPOS")
    if granted and role is Role.OWNER:
        raise Misconfigured(f"an owner reads every repository; unset USER_REPOS_{user.upper()}")
    powers = frozenset(comma_list(variable("POWERS")))
    caller = Caller(user, role, project=variable("PROJECT"), agent=variable("AGENT"), powers=powers)
    return EnvironmentUser(caller, comma_list(granted.lower()) if granted else None)
