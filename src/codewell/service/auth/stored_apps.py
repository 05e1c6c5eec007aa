"""Hands the hosts the Apps that were made from the page, perhaps through another replica."""

from codewell.service.core import Core
from codewell.store import host_apps


async def load_stored_apps(core: Core) -> None:
    def unseal(sealed: str) -> str:
        from codewell.service.auth import vault

        return vault.unseal(core, sealed)

    core.hosts.use_stored_apps(await core.database.read(host_apps.by_host), unseal)
