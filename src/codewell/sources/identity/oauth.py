"""What every provider has in common: OAuth's code flow with PKCE, through Authlib.

`Unauthenticated` means that the provider has refused the person. Any other failure means that it did not say.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth, StarletteOAuth2App
from joserfc.errors import JoseError

from codewell.errors import SourceError, Unauthenticated
from codewell.model.index import Repo
from codewell.sources.hosts.rest import trusted

REQUEST_SECONDS = 10
RENEW_SECONDS = 120  # before an access token expires

Tokens = dict[str, Any]

_KEPT = ("access_token", "token_type", "refresh_token", "expires_at")
_SPENT = ("invalid_grant", "bad_refresh_token", "bad_verification_code")  # the last two are GitHub's


@dataclass(frozen=True)
class Account:
    id: str  # for life
    subject: str  # as `github:@LOGIN`
    name: str
    subjects: dict[str, str]  # that one and their groups', by an id that a rename does not change


class Provider(ABC):
    def __init__(self, key: str, title: str, site: str, client_id: str, secret: str, **places: Any) -> None:
        self.key, self.title, self.site = key, title, site
        options = {"code_challenge_method": "S256", "timeout": REQUEST_SECONDS, "verify": trusted()}
        options |= places.pop("options", {})
        self._app: StarletteOAuth2App = OAuth().register(
            key, client_id=client_id, client_secret=secret, client_kwargs=options, **places
        )

    @abstractmethod
    async def account(self, tokens: Tokens) -> Account: ...

    async def readable(self, tokens: Tokens, hosted: Mapping[Repo, str]) -> list[Repo]:
        """Which of its own repositories, each given with its name there, the person may read the code of."""
        return []

    async def authorization(self, callback: str, *, insists: bool) -> tuple[str, dict[str, str]]:
        """Where to send the browser, and the proofs that `redeem` needs."""
        with self._explained():
            made = await self._app.create_authorization_url(callback, **await self._asking(insists=insists))
        return made.pop("url"), made

    async def redeem(self, answer: Mapping[str, str], callback: str, proofs: Mapping[str, str]) -> Tokens:
        if not answer.get("code"):
            reason = answer.get("error_description") or answer.get("error") or "no reason"
            raise Unauthenticated(f"{self.title} did not sign you in ({reason[:200]})")
        with self._explained():
            given = await self._app.fetch_access_token(
                callback, code=answer["code"], code_verifier=proofs["code_verifier"]
            )
            return _kept(given) | await self._checked(given, proofs.get("nonce"))

    async def should_insist(self, tokens: Tokens) -> bool:
        """Whether asking again, with `insists`, would get tokens that last."""
        return False

    async def renewed(self, tokens: Tokens) -> Tokens:
        is_expiring = tokens.get("expires_at") and tokens["expires_at"] < time.time() + RENEW_SECONDS
        return await self._refreshed(tokens) if is_expiring else tokens

    async def _refreshed(self, tokens: Tokens) -> Tokens:
        if not tokens.get("refresh_token"):
            raise Unauthenticated(f"the token from {self.title} has expired, and it gave no refresh token")
        with self._explained():
            given = await self._app.fetch_access_token(
                grant_type="refresh_token", refresh_token=tokens["refresh_token"]
            )
            checked = await self._checked(given, None, tokens)
        return {"refresh_token": tokens["refresh_token"]} | _kept(given) | checked

    async def _asking(self, *, insists: bool) -> dict[str, str]:
        """Further parameters for the provider's page."""
        return {}

    async def _checked(self, given: Tokens, nonce: str | None, former: Tokens | None = None) -> Tokens:
        """What else is to be kept of the token endpoint's answer."""
        return {}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """No message quotes a body or a URL, which might hold a token."""
        try:
            yield
        except (AuthlibBaseError, JoseError) as error:
            if error.error in _SPENT:
                raise Unauthenticated(f"{self.title} no longer accepts this sign-in; sign in again") from None
            raise SourceError(
                f"signing in with {self.title} failed ({str(error.error)[:80]}); "
                "an owner should check its address, client id and secret"
            ) from None
        except (httpx2.HTTPError, ValueError, KeyError, TypeError) as error:
            raise SourceError(f"{self.title} did not answer as expected ({type(error).__name__})") from None


def _kept(given: Tokens) -> Tokens:
    return {"access_token": given["access_token"]} | {name: given[name] for name in _KEPT if given.get(name)}
