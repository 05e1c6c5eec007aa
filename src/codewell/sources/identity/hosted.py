"""A code host as a provider. It is asked with the person's own token, so its answer is what they see."""

import asyncio
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from codewell.errors import NotFound, Unauthenticated
from codewell.model.index import Repo
from codewell.sources.hosts.base import Host
from codewell.sources.hosts.rest import Denied, Refused, Rest
from codewell.sources.identity.oauth import Account, Provider, Tokens

T = TypeVar("T")

WORTH_LISTING = 4  # of one owner. Fewer are asked for one by one, as the owner may have thousands more


class Seen(NamedTuple):
    """A repository whose code the person may read."""

    id: int
    name: str


class HostProvider(Provider):
    def __init__(
        self, host: Host, client_id: str, secret: str, path: str, token_path: str, scope: str
    ) -> None:
        options = {"scope": scope, "token_endpoint_auth_method": "client_secret_post"}
        places: dict[str, Any] = {
            "authorize_url": host.site + path,
            "access_token_url": host.site + token_path,
        }
        super().__init__(host.key, host.title, host.site, client_id, secret, options=options, **places)
        self._api_url = host.api_url

    async def account(self, tokens: Tokens) -> Account:
        return await self._asked(tokens, self._account)

    async def readable(self, tokens: Tokens, hosted: Mapping[Repo, str]) -> list[Repo]:
        if not hosted:
            return []
        seen = await self._asked(tokens, lambda rest: list(self._seen(rest, set(hosted.values()))))
        ids, names = {one.id for one in seen}, {one.name.lower() for one in seen}
        # Where the id is known, a namesake of what was indexed does not pass for it.
        return [
            repo
            for repo, name in hosted.items()
            if (repo.host_id in ids if repo.host_id else name.lower() in names)
        ]

    @abstractmethod
    def _account(self, rest: Rest) -> Account: ...

    @abstractmethod
    def _seen(self, rest: Rest, names: set[str]) -> Iterable[Seen]:
        """At least those of the names that the person may read."""

    def _subject(self, kind: str, host_id: int, name: str) -> tuple[str, str]:
        return f"{self.site} {kind} {host_id}", f"{self.key}:{name.lower()}"

    async def _asked(self, tokens: Tokens, question: Callable[[Rest], T]) -> T:
        rest = Rest(self.title, self._api_url, tokens["access_token"], "the person's token")
        try:
            return await asyncio.to_thread(question, rest)
        except (Refused, Denied):  # the second is for an account that is blocked
            raise Unauthenticated(f"{self.title} no longer accepts this sign-in") from None


def listed(rest: Rest, route: str, kind: type[T]) -> list[T]:
    """What single sign-on keeps from the person's token is not theirs here either."""
    return [one for page in rest.pages(route, kind, may_be_partial=True) for one in page]


def look_up(
    names: Iterable[str], of_owner: Callable[[str], list[T]], named: Callable[[str], T]
) -> Iterator[T]:
    """What the host shows of those repositories, in few requests. What it hides or denies is left out."""
    by_owner = defaultdict(list)
    for name in sorted(names):
        by_owner[name.partition("/")[0].lower()].append(name)
    for owner, theirs in by_owner.items():
        with suppress(NotFound, Denied):  # as when the owner is a person
            if len(theirs) >= WORTH_LISTING:
                yield from of_owner(owner)
                continue
        for name in theirs:
            with suppress(NotFound, Denied):
                yield named(name)
