"""Keeps a person's access in step with their provider.

A request that finds the last answer too old, or overtaken by a delivery, waits for a new one. So no removal
depends on a background job, and every replica decides alike from the database.
"""

import asyncio
import json
import logging
import time
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import CodewellError, Misconfigured, Unauthenticated, Unavailable
from codewell.model.answers import timestamp
from codewell.model.index import Repo
from codewell.model.people import Event, Person, Rule
from codewell.service.auth import grants, providers, vault
from codewell.service.callers import Caller
from codewell.service.core import Core
from codewell.service.sync.chores import every, job_boundary
from codewell.settings.sign_in import SignInSettings
from codewell.store import audit, people, repos

if TYPE_CHECKING:
    from codewell.sources.identity.oauth import Provider, Tokens

EARLY_SHARE = 0.8  # of an answer's life; after that the next is fetched while requests go on
# A host's API can lag behind its delivery, so for a while after one an answer is trusted only briefly.
SETTLING_SECONDS, UNSETTLED_SECONDS = 30, 3
WAIT_SECONDS, RETRY_SECONDS, OUTAGE_SECONDS = 20, 10, 60
IDLE_SECONDS, IDLE_RETRY_SECONDS, LOOK_SECONDS = 86_400, 3600, 60
MAX_NAMED = 20

log = logging.getLogger("codewell")


class Standing(NamedTuple):
    person: Person
    rules: list[Rule]
    known: list[Repo]


async def caller_for(core: Core, person_id: str) -> Caller:
    standing = await _standing_of(core, person_id)
    known_before = standing.person.checked_at
    for _ in range(2):  # the first question may have been under way since before a delivery
        if not _should_ask(core, standing):
            break
        asking = _ask_once(core, standing.person)
        if not _is_worth_waiting(core, standing):
            break
        answered, _ = await asyncio.wait([asking], timeout=WAIT_SECONDS)
        if not answered:
            break
        asking.result()
        standing = await _standing_of(core, person_id)
        if standing.person.checked_at > max(known_before, standing.person.noticed_at):
            return _caller(core, standing, is_confirmed=True)
    return _caller(core, standing, is_confirmed=False)


def _caller(core: Core, standing: Standing, *, is_confirmed: bool) -> Caller:
    person, title = standing.person, providers.title_of(core, standing.person.provider)
    if not grants.rules_for(person.subjects, standing.rules):
        raise not_let_in(person.id)
    if not (caller := grants.of_person(core, *standing)):
        raise Unauthenticated(f"your sign-in with {title} has ended; sign in again on this server's page")
    if not is_confirmed and _is_due(core, standing) and not _still_holds(core, person):
        raise Unavailable(
            f"{title} has not confirmed your access since {timestamp(person.checked_at)}, and cannot be "
            f"asked now ({person.error or 'it is slow to answer'}); try later, or go to /sign-in",
            {"retry_after": RETRY_SECONDS},
        )
    return caller


def not_let_in(who: str) -> Unauthenticated:
    return Unauthenticated(
        f"the account {who} is in no group that this server lets in; ask an owner, and then sign in again"
    )


def _is_due(core: Core, standing: Standing, share: float = 1) -> bool:
    person, life = standing.person, core.settings.section(SignInSettings).access_check_seconds
    added = (repo.created_at for repo in standing.known if repo.registered and person.provider != "oidc")
    changed_at = max([person.noticed_at, *added])
    if person.checked_at < changed_at + SETTLING_SECONDS:
        life, share = min(life, UNSETTLED_SECONDS), 1
    return person.checked_at <= changed_at or time.time() - person.checked_at >= life * share


def _should_ask(core: Core, standing: Standing) -> bool:
    person = standing.person
    is_resting = _has_failed(person, RETRY_SECONDS) and person.failed_at > person.noticed_at
    return bool(person.secrets) and not is_resting and _is_due(core, standing, EARLY_SHARE)


def _is_worth_waiting(core: Core, standing: Standing) -> bool:
    """Not for an early question, nor during an outage while the last answer holds."""
    is_outage = _has_failed(standing.person, OUTAGE_SECONDS)
    return _is_due(core, standing) and not (is_outage and _still_holds(core, standing.person))


def _has_failed(person: Person, within: float) -> bool:
    return person.error is not None and time.time() - person.failed_at < within


def _still_holds(core: Core, person: Person) -> bool:
    """Whether the last answer will do while there is no other."""
    is_recent = time.time() - person.checked_at < core.settings.section(SignInSettings).access_lapse_seconds
    return is_recent and person.checked_at > person.doubted_at


async def look_after_people(core: Core) -> None:
    """A chore. It notices the leaving of those who do not come back, and so forgets their hosts' tokens."""

    async def ask_about_the_idle() -> None:
        for person in await core.database.read(people.list_all):
            is_due = person.checked_at <= max(person.noticed_at, time.time() - IDLE_SECONDS)
            if person.secrets and is_due and not _has_failed(person, IDLE_RETRY_SECONDS):
                with job_boundary(f"asking about {person.id}"):
                    await _ask_once(core, person)

    await every(LOOK_SECONDS, "checking people's access", ask_about_the_idle)


def _ask_once(core: Core, seen: Person) -> "asyncio.Task[None]":
    return core.tasks.once(seen.credential, lambda: _ask(core, seen))


async def _ask(core: Core, seen: Person) -> None:
    """One replica at a time, since a refresh token works only once."""
    async with core.database.lock(seen.credential):
        person, _, known = await _standing_of(core, seen.id)
        was_asked = (person.checked_at, person.failed_at) != (seen.checked_at, seen.failed_at)
        if was_asked or not person.secrets:
            return
        try:
            answer = await _answer_about(core, person, known)
        except Unauthenticated as refusal:
            await core.database.write_durably(_end, person, str(refusal))
        except CodewellError as error:
            log.warning("cannot check the access of %s: %s", person.id, error)
            await core.database.write(_note_failure, person, str(error))
        else:
            await core.database.write_durably(record, answer)


async def _answer_about(core: Core, person: Person, known: list[Repo]) -> Person:
    asked_at, provider = time.time(), (await providers.configured(core)).get(person.provider)
    if provider is None or provider.site != person.site:  # it ends no sign-in, as one replica may be at fault
        raise Misconfigured(f"this server does not sign people in at {person.site} now")
    kept = json.loads(vault.unseal(core, person.secrets or ""))
    tokens = await provider.renewed(kept)
    sealed = vault.seal(core, json.dumps(tokens))
    if tokens != kept:  # at once, for the old refresh token is spent
        await core.database.write_durably(people.change, [person.id], secrets=sealed)
    account, former_subjects = await provider.account(tokens), person.subjects
    if account.id != person.account:
        raise Unauthenticated(f"{provider.title} now names another account")
    person = replace(person, name=account.name, secrets=sealed, subjects=account.subjects)
    if account.subjects != former_subjects:  # it holds even if the next question fails
        await core.database.write_durably(record, person)
    return replace(person, grants=await readable_at(core, provider, tokens, known), checked_at=asked_at)


async def readable_at(core: Core, provider: "Provider", tokens: "Tokens", known: list[Repo]) -> list[str]:
    """The ids of the registered repositories that the provider, as their host, lets the person read."""
    located = ((repo, core.hosts.locate(repo.source)) for repo in known if repo.registered)
    there = {repo: place[1] for repo, place in located if place and place[0].key == provider.key}
    return sorted(repo.id for repo in await provider.readable(tokens, there))


def record(connection: Connection, answer: Person) -> None:
    """Stores what the provider said, and logs what that changes."""
    people.lock(connection)
    before, rules = _read(connection, answer.id)
    theirs = grants.rules_for(answer.subjects, rules)
    if not theirs:
        answer = replace(answer, secrets=None, grants=[])
    fields = ("name", "secrets", "subjects", "grants", "signed_in_at", "checked_at")
    people.change(connection, [answer.id], error=None, **{name: getattr(answer, name) for name in fields})
    _pin(connection, theirs, answer)

    names = {repo.id: repo.name for repo in repos.list_all(connection)}
    had, has = ({names[one] for one in person.grants if one in names} for person in (before, answer))
    was_in, is_in = (
        {rule.subject for rule in some} for some in (grants.rules_for(before.subjects, rules), theirs)
    )
    changes = {"joined": is_in - was_in, "left": was_in - is_in, "gained": has - had, "lost": had - has}
    for action, changed in changes.items():
        if changed:
            audit.add(connection, Event(None, action, answer.id, _listed(changed)))


def _pin(connection: Connection, rules: list[Rule], answer: Person) -> None:
    """Ties each new rule to the group or person that has its name now."""
    ids = {subject: key for key, subject in answer.subjects.items()}
    for rule in rules:
        if not rule.pinned and not grants.is_pattern(rule.subject):
            people.put_rule(connection, replace(rule, pinned=ids[rule.subject]))


def _end(connection: Connection, person: Person, why: str) -> None:
    people.change(connection, [person.id], secrets=None, grants=[], error=None)
    audit.add(connection, Event(None, "sign-in ended", person.id, why))


def _note_failure(connection: Connection, person: Person, why: str) -> None:
    people.change(connection, [person.id], error=why, failed_at=time.time())
    if person.error is None:
        audit.add(connection, Event(None, "not confirmed", person.id, why))


async def _standing_of(core: Core, person_id: str) -> Standing:
    return Standing(*await core.database.read(_read, person_id), await core.cache.inventory.repos())


def _read(connection: Connection, person_id: str) -> tuple[Person, list[Rule]]:
    if not (person := people.get(connection, person_id)):
        raise Unauthenticated("you have been signed out; sign in again")
    return person, people.rules(connection)


def _listed(names: Collection[str]) -> str:
    rest = f" and {len(names) - MAX_NAMED:,} more" if len(names) > MAX_NAMED else ""
    return ", ".join(sorted(names)[:MAX_NAMED]) + rest
