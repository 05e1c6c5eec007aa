"""Owners say who may sign in, see who has, and read the audit log."""

import re
from typing import Any, Literal, cast

from sqlalchemy import Connection

from codewell.errors import Conflict, InvalidInput, NotFound
from codewell.model.access import (
    Access,
    AccessRule,
    AuditEvent,
    AuditLog,
    AuditRequest,
    PersonInfo,
    RemoveRuleRequest,
)
from codewell.model.answers import timestamp
from codewell.model.index import Repo
from codewell.model.people import Event, Person, Rule
from codewell.service.auth import grants, providers
from codewell.service.callers import Role
from codewell.service.core import Core, Session
from codewell.service.repos import catalogue
from codewell.store import audit, people

MAX_PATTERNS, MAX_EVENTS, MAX_EVENT_ID = 1000, 1000, 2**31 - 1

# No pattern for a code host, where anyone can make an account or a group of any name.
_SUBJECT = re.compile(
    r"(github|gitlab):(@[\w.-]{1,100}|[\w.-]{1,100}(/[\w.-]{1,100}){0,20})"
    r"|oidc:(\*|@(\*|[^@*\s]{1,100})@[^@*\s]{1,100}|[^@*][^*]{0,199})"
)


async def describe_access(session: Session, _request: None = None) -> Access:
    session.caller.require_owner("see who may sign in")
    core, known = session.core, await catalogue.readable(session)
    rules, titles = await core.database.read(people.rules), providers.titles(core)
    signed_in = await core.database.read(people.list_all)
    renamed = [
        f"`{rule.subject}` lets in `{name}`, as that is called now; remove the rule, and add it by that name"
        for rule in rules
        if (name := _new_name(rule, signed_in))
    ]
    return Access(
        list(titles.values()),
        [AccessRule(rule.subject, cast(Any, rule.role), rule.patterns) for rule in rules],
        [_person_info(core, one, rules, known) for one in signed_in],
        [*_warnings(core, rules, titles, known), *renamed],
    )


async def allow(session: Session, request: AccessRule) -> Access:
    """Adds a rule, or changes the one for `who`. It holds from their next request."""
    session.caller.require_owner("say who may sign in")
    subject = request.who.strip().lower()
    if not subject.isprintable() or not _SUBJECT.fullmatch(subject):
        raise InvalidInput(
            f"{request.who[:100]!r} names nobody; give github:ORG, github:ORG/TEAM, github:@LOGIN, "
            "gitlab:GROUP, gitlab:@NAME, oidc:GROUP, oidc:@EMAIL, oidc:@*@DOMAIN or oidc:*"
        )
    if request.repos and Role(request.role) is Role.OWNER:
        raise InvalidInput("an owner reads every repository; leave out the repositories, or the role")
    if len(request.repos) > MAX_PATTERNS:
        raise InvalidInput(f"a rule has at most {MAX_PATTERNS:,} repositories; give a pattern such as acme/*")
    patterns = grants.checked_patterns(request.repos)

    def put(connection: Connection) -> None:
        people.lock(connection)
        former = next((rule for rule in people.rules(connection) if rule.subject == subject), None)
        if former and (name := _new_name(former, people.list_all(connection))):
            raise Conflict(
                f"the rule for {subject} lets in {name}, as that is called now; "
                "remove it, and add one with the name that you mean"
            )
        people.put_rule(connection, Rule(subject, request.role, patterns, former.pinned if former else None))
        detail = ", ".join([request.role, *patterns])
        audit.add(
            connection, Event(session.caller.id, "rule changed" if former else "rule made", subject, detail)
        )

    await session.core.database.write_durably(put)
    return await describe_access(session)


async def remove_rule(session: Session, request: RemoveRuleRequest) -> Access:
    session.caller.require_owner("say who may sign in")
    subject = request.who.strip().lower()

    def remove(connection: Connection) -> None:
        people.lock(connection)
        if not subject.isprintable() or not people.remove_rule(connection, subject):
            raise NotFound(f"there is no rule for {subject[:100]}; see `codewell access list`")
        audit.add(connection, Event(session.caller.id, "rule removed", subject))

    await session.core.database.write_durably(remove)
    return await describe_access(session)


async def read_log(session: Session, request: AuditRequest) -> AuditLog:
    session.caller.require_owner("read the audit log")
    who = (request.who or "").strip().lower()
    if not 0 < request.limit <= MAX_EVENTS:
        raise InvalidInput(f"limit must be from 1 to {MAX_EVENTS:,}")
    if not who.isprintable() or not 0 <= (request.before or 0) <= MAX_EVENT_ID:
        raise InvalidInput("who must be a user or a rule, and before the id of an event")
    found = await session.core.database.read(audit.latest, who, request.before, request.limit + 1)
    events = [
        AuditEvent(number, timestamp(one.at), one.actor, one.action, one.subject, one.detail, one.address)
        for number, one in found.items()
    ]
    shown = events[: request.limit]
    return AuditLog(shown, shown[-1].id if len(events) > len(shown) else None)


def _new_name(rule: Rule, signed_in: list[Person]) -> str | None:
    """Of the group or person that it is tied to, if that has been renamed."""
    theirs = [person for person in signed_in if rule.pinned in person.subjects]
    if not rule.pinned or not theirs:
        return None
    name = max(theirs, key=lambda person: person.checked_at).subjects[rule.pinned]
    return None if name == rule.subject else name


def _person_info(core: Core, person: Person, rules: list[Rule], known: list[Repo]) -> PersonInfo:
    through, caller = grants.rules_for(person.subjects, rules), grants.of_person(core, person, rules, known)
    state: Literal["active", "not confirmed", "signed out", "not let in"]
    if caller:
        state = "not confirmed" if person.error else "active"
    else:
        state = "signed out" if through else "not let in"
    return PersonInfo(
        user=person.id,
        name=person.name,
        state=state,
        role=caller.role.value if caller else None,
        through=[rule.subject for rule in through],
        repos=sum(catalogue.may_read(Session(core, caller), repo) for repo in known) if caller else 0,
        signed_in_at=timestamp(person.signed_in_at),
        checked_at=timestamp(person.checked_at),
        error=person.error,
    )


def _warnings(core: Core, rules: list[Rule], titles: dict[str, str], known: list[Repo]) -> list[str]:
    if not core.server_settings.public_url:
        return ["nobody can sign in until `CODEWELL_PUBLIC_URL` has this server's address"]
    warnings = [] if rules else ["nobody can sign in until a rule names them"]
    for rule in rules:
        key = rule.subject.partition(":")[0]
        elsewhere = [repo for repo in known if grants.host_of(core, repo) != key]
        if key not in titles:
            warnings.append(f"`{rule.subject}` lets nobody in yet, since signing in there is not set up")
        elif key == "oidc" and rule.role != Role.OWNER and not rule.patterns:
            warnings.append(f"`{rule.subject}` gives no repository; list some, or * for all")
        for pattern in rule.patterns:
            if not any(grants.matches(repo, [pattern]) for repo in elsewhere):
                reason = "" if key == "oidc" else "; their own host decides about its repositories"
                warnings.append(f"`{pattern}` gives `{rule.subject}` no repository{reason}")
    return warnings
