"""Any OpenID provider. It knows people and groups, and no repositories."""

import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import httpx2

from codewell.errors import SourceError, Unauthenticated
from codewell.settings.sign_in import SignInSettings
from codewell.sources.identity.oauth import Account, Provider, Tokens

MAX_SUBJECT_CHARS = 100

_BASIC_SCOPES, _FURTHER_SCOPES = ("profile", "email"), ("groups", "offline_access")


class OpenId(Provider):
    def __init__(self, settings: SignInSettings) -> None:
        issuer = (settings.oidc_issuer or "").rstrip("/")
        super().__init__(
            "oidc",
            settings.oidc_name,
            issuer,
            settings.oidc_client_id or "",
            settings.oidc_client_secret or "",
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        )
        self._scopes, self._groups_claim = settings.oidc_scopes, settings.oidc_groups_claim
        self._lapse_seconds = settings.access_lapse_seconds

    async def account(self, tokens: Tokens) -> Account:
        """Some providers name groups only in the ID token, and some only when they are asked."""
        claims = tokens["claims"] | await self._user_info(tokens)
        sub, email = str(claims["sub"]), str(claims.get("email") or "").lower()
        groups = claims.get(self._groups_claim) or []
        # Only an address that the provider vouches for can match a rule.
        is_verified = "@" in email and claims.get("email_verified") in (True, "true")
        handle = email if is_verified else str(claims.get("preferred_username") or sub).replace("@", "~")
        printable = "".join(one if one.isprintable() and one not in "/ " else "-" for one in handle.lower())
        subject = f"oidc:@{printable[:MAX_SUBJECT_CHARS]}"
        subjects = {f"{self.site} user {sub}": f"oidc:@{email}" if is_verified else "oidc:"}
        for group in map(str, groups if isinstance(groups, list) else [groups]):
            if not group.startswith("@"):
                subjects[f"{self.site} group {group}"] = f"oidc:{group.lower()}"
        return Account(sub, subject, str(claims.get("name") or handle)[:200].replace("\0", ""), subjects)

    async def should_insist(self, tokens: Tokens) -> bool:
        """Some give a refresh token only after a consent page, which others refuse to show."""
        return "refresh_token" not in tokens

    async def renewed(self, tokens: Tokens) -> Tokens:
        """Each time, since a refresh is what a provider refuses once it has disabled someone."""
        # Without one the ID token is never replaced, and nothing else may name their groups.
        is_old = time.time() - tokens["claims"].get("iat", 0) >= self._lapse_seconds
        return await (self._refreshed if "refresh_token" in tokens or is_old else super().renewed)(tokens)

    async def _asking(self, *, insists: bool) -> dict[str, str]:
        offered = (await self._app.load_server_metadata()).get("scopes_supported") or _BASIC_SCOPES
        usual = ["openid", *(one for one in (*_BASIC_SCOPES, *_FURTHER_SCOPES) if one in offered)]
        asked = {"scope": self._scopes or " ".join(usual), "access_type": "offline"}  # Google's word for it
        return asked | {"prompt": "consent"} if insists else asked

    async def _checked(self, given: Tokens, nonce: str | None, former: Tokens | None = None) -> Tokens:
        if former is None:
            if not (claims := await self._app.parse_id_token(given, nonce)):
                raise SourceError(f"{self.title} gave no ID token; CODEWELL_OIDC_SCOPES must have openid")
            return {"claims": dict(claims), "first": dict(claims)}
        claims = await self._app.parse_refreshed_id_token(given, former["first"])
        return {"claims": dict(claims or {"sub": former["first"]["sub"]}), "first": former["first"]}

    async def _user_info(self, tokens: Tokens) -> Mapping[str, Any]:
        with self._explained():
            if "userinfo_endpoint" not in await self._app.load_server_metadata():
                return {}
            bearer = {"access_token": tokens["access_token"], "token_type": "Bearer"}
            try:
                return dict(await self._app.userinfo(token=bearer | {"userinfo": tokens["claims"]}))
            except httpx2.HTTPStatusError as error:
                if error.response.status_code == HTTPStatus.UNAUTHORIZED:
                    raise Unauthenticated(f"{self.title} no longer accepts this sign-in") from None
                raise
