"""Signing in with a real OpenID provider."""

import time

import pytest

from codewell.errors import Unauthenticated
from codewell.settings import load_settings
from codewell.settings.sign_in import SignInSettings
from codewell.sources.identity.openid import OpenId
from tests.support.office import open_office, reads
from tests.support.openid import openid_provider, settings_for
from tests.support.programs import free_port
from tests.support.repos import Repository
from tests.support.searching import index


async def sign_in(office, account, status=200):
    browser = await office.client()
    asking = await browser.get("/auth/start", params={"provider": "oidc"}, follow_redirects=True)
    page = await browser.get(asking.url.copy_add_param("account", account), follow_redirects=True)
    assert (page.status_code, page.url.port) == (status, browser.base_url.port), page.text
    return await office.log_in(browser) if page.is_success else None


@pytest.mark.parametrize("lasts", [{}, {"expires_at": time.time() + 86_400}])
async def test_an_id_token_that_cannot_be_renewed_holds_no_longer_than_any_other_answer(lasts):
    """It may be the only place where a person's groups are named."""
    provider = OpenId(load_settings(settings_for(1)).section(SignInSettings))

    def given(seconds_ago):
        return {"access_token": "a", "claims": {"sub": "ada", "iat": time.time() - seconds_ago}, **lasts}

    assert await provider.renewed(given(3000))
    with pytest.raises(Unauthenticated, match="no refresh token"):
        await provider.renewed(given(3600))


@pytest.mark.one_database
async def test_groups_are_granted_by_pattern_and_the_provider_is_asked_again(environment, shop, tmp_path):
    port = free_port()
    ada = {"email": "Ada@acme.test", "email_verified": True, "groups": ["Engineers", "Payments"]}
    bob = {"email": "bob@acme.test", "email_verified": True}
    eve = {"email": "ada@acme.test", "email_verified": False, "groups": ["@ada@acme.test"]}
    async with open_office(environment | settings_for(port)) as office:
        await index(office.session, shop, "acme/shop")
        await index(office.session, Repository(tmp_path / "till", {"a.py": "a = 1\n"}), "pay/till")
        with openid_provider(port, office.url, tmp_path) as set_accounts:
            set_accounts(ada=ada, bob=bob, eve=eve)
            await sign_in(office, "ada", 401)
            assert "gives no repository" in (await office.allow("oidc:engineers"))["warnings"][0]
            await office.allow("oidc:payments", repos=["pay/*"])
            as_ada = await sign_in(office, "ada")
            assert await reads(as_ada) == {"pay/till"}
            await office.allow("oidc:engineers", repos=["Acme/*"])
            assert await reads(as_ada) == {"pay/till", "acme/shop"}

            await office.allow("oidc:@ada@acme.test")
            await office.allow("oidc:@*@acme.test")
            await sign_in(office, "eve", 401)
            as_bob = await sign_in(office, "bob")
            me = (await as_bob.get("/api/me")).json()
            assert (me["user"], me["repos"]) == ("oidc:@bob@acme.test", 0)

            for groups, expected in ((["Payments"], {"pay/till"}), (["Engineers"], {"acme/shop"})):
                set_accounts(ada=ada | {"groups": groups})  # and Bob's account is closed
                await office.wait(300)
                assert (await reads(as_ada), await reads(as_bob)) == (expected, 401)

        await office.wait(3500)
        assert await reads(as_ada) == {"acme/shop"}
        await office.wait(100)
        assert "Acme ID has not confirmed your access" in (await as_ada.get("/api/me")).json()["error"]
