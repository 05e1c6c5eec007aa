"""The code hosts that are served. A command that names no remote loads none of them."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from codewell.settings import Settings
from codewell.sources.locations import is_url

if TYPE_CHECKING:
    from codewell.sources.hosts.base import Host


class Hosts:
    """One of each, at the address and with the credentials that the settings give it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sealed_apps: Mapping[str, str] = {}

    @cached_property
    def _by_key(self) -> dict[str, "Host"]:
        from codewell.sources.hosts.github import GitHub
        from codewell.sources.hosts.gitlab import GitLab

        return {host.key: host(self._settings) for host in (GitHub, GitLab)}

    @property
    def default(self) -> "Host":
        """The one that is meant where none is named."""
        return next(iter(self))

    def __iter__(self) -> Iterator["Host"]:
        return iter(self._by_key.values())

    def __getitem__(self, key: str) -> "Host":
        return self._by_key[key]

    def get(self, key: str) -> "Host | None":
        return self._by_key.get(key)

    def locate(self, source: str) -> "tuple[Host, str] | None":
        """The host that a source is on, and what it is called there."""
        if not is_url(source):
            return None
        return next(((host, name) for host in self if (name := host.name_of(source))), None)

    def browse_url(self, source: str, commit: str) -> str | None:
        if not is_url(source):
            return None
        return next(filter(None, (host.browse_url(source, commit) for host in self)), None)

    def use_stored_apps(self, sealed: Mapping[str, str], unseal: Callable[[str], str]) -> None:
        """By each host's key. One is opened at its first use, so a lost key stops only what needs it."""
        if sealed != self._sealed_apps:
            self._sealed_apps = sealed
            for host in self:
                host.use_stored_app(partial(unseal, sealed[host.key]) if host.key in sealed else None)
