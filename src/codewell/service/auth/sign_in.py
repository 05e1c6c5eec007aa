"""Signing a person in with GitHub, GitLab or an OpenID provider."""

import hmac
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.errors import NotFound, Unauthenticated
from codewell.model.people import Event, Person
from codewell.service.auth import grants, providers, standing, vault
from codewell.service.auth.access import sign_in_browser
from codewell.service.core import Core
from codewell.store import audit, people, repos

AWAY_SECONDS = 15 * 60


class _Trip(msgspec.Struct):
    """The browser keeps it, sealed, so any replica can take the answer and no other browser can bring it."""

    provider: str
    wanted: str
    insists: bool
    proofs: dict[str, str]


@dataclass(frozen=True)
class Departure:
    url: str
    ticket: str  # for the browser to keep until it is back


@dataclass(frozen=True)
class Arrival:
    secret: str  # for the browser to keep
    wanted: str


async def depart(core: Core, key: str, wanted: str, *, insists: bool = False) -> Departure:
    if not (provider := (await providers.configured(core)).get(key)):
        raise NotFound("this server does not sign people in that way")
    url, proofs = await provider.authorization(providers.callback_url(core), insists=insists)
    return Departure(url, vault.seal(core, msgspec.json.encode(_Trip(key, wanted, insists, proofs)).decode()))


async def arrive(
    core: Core, ticket: str, answer: Mapping[str, str], address: str | None
) -> Arrival | Departure:
    """`answer` is what the provider sent the browser back with."""
    trip, asked_at = _trip_of(core, ticket, answer.get("state", "")), time.time()
    if not (provider := (await providers.configured(core)).get(trip.provider)):
        raise Unauthenticated("this server no longer signs people in that way")
    tokens = await provider.redeem(answer, providers.callback_url(core), trip.proofs)
    account = await provider.account(tokens)
    if not grants.rules_for(account.subjects, await core.database.read(people.rules)):
        refused = Event(None, "sign-in refused", account.subject, "no rule lets them in", address)
        await core.database.write(audit.add, refused)
        raise standing.not_let_in(account.subject)
    if not trip.insists and await provider.should_insist(tokens):
        return await depart(core, trip.provider, trip.wanted, insists=True)

    readable = await standing.readable_at(core, provider, tokens, await core.database.read(repos.list_all))
    stranger = Person(
        account.subject, provider.key, provider.site, account.id, account.name, None, {}, [], 0, 0
    )
    person = replace(
        await core.database.write_durably(_known_or_added, stranger),
        name=account.name,
        secrets=vault.seal(core, json.dumps(tokens)),
        subjects=account.subjects,
        grants=readable,
        signed_in_at=asked_at,
        checked_at=asked_at,
    )
    async with core.database.lock(person.credential):
        await core.database.write_durably(standing.record, person)
    return Arrival(
        await sign_in_browser(core, person.credential, f"with {provider.title}", address), trip.wanted
    )


def _trip_of(core: Core, ticket: str, state: str) -> _Trip:
    try:
        trip = msgspec.json.decode(vault.unseal(core, ticket, AWAY_SECONDS), type=_Trip)
        if hmac.compare_digest(trip.proofs["state"].encode(), state.encode(errors="replace")):
            return trip
    except (vault.Unreadable, msgspec.DecodeError):
        pass
    raise Unauthenticated("that sign-in took too long, or was begun in another browser; try again")


def _known_or_added(connection: Connection, stranger: Person) -> Person:
    """Someone who has taken over another's name gets an id of their own, and none of their notes."""
    people.lock(connection)
    if known := people.with_account(connection, stranger.provider, stranger.site, stranger.account):
        return known
    ids = (stranger.id if number == 1 else f"{stranger.id}#{number}" for number in count(1))
    person = replace(stranger, id=next(one for one in ids if not people.get(connection, one)))
    people.add(connection, person)
    return person
