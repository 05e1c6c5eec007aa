"""Makes the registered repositories agree with a host's listings, in one write."""

import hashlib
import re
import time
from collections import defaultdict
from itertools import count

from msgspec.structs import replace
from sqlalchemy import Connection

from codewell.model.hosts import HostedRepo
from codewell.model.index import Repo
from codewell.model.orgs import Org
from codewell.service.core import Core
from codewell.service.hosts.listing import Listing
from codewell.service.sync.updates import Forgotten
from codewell.sources.hosts.base import Host
from codewell.store import orgs, repos, syncs

MAX_NAME_CHARS = 200
MAX_WARNINGS = 20
MAX_BACK_OFF_SECONDS = 300
LISTED_PER_SECOND_OF_REST = 100  # so that deliveries cannot keep a large organisation being listed


def reconcile(connection: Connection, core: Core, host: Host, listings: list[Listing]) -> Forgotten:
    repos.lock(connection)
    for listing in listings:
        orgs.change(connection, listing.org.id, name=listing.name)
    return _Reconciliation(connection, core, host, listings).run()


class _Reconciliation:
    def __init__(self, connection: Connection, core: Core, host: Host, listings: list[Listing]) -> None:
        self._connection, self._core, self._host, self._listings = connection, core, host, listings
        self._orgs = {org.id: org for org in orgs.list_all(connection) if org.host == host.key}
        self._found = {number: one for listing in listings for number, one in listing.found.items()}
        self._known = {repo.id: repo for repo in repos.list_all(connection)}
        self._by_name = {repo.name.lower(): repo.id for repo in self._known.values()}
        self._warnings: dict[str, list[str]] = defaultdict(list)

    def run(self) -> Forgotten:
        """In this order, since what goes or is renamed leaves a name that another may have taken."""
        self._recognise()
        forgotten = self._remove()
        self._update()
        self._add()
        for listing in self._listings:
            self._note_outcome(listing)
        return forgotten

    def _recognise(self) -> None:
        """Learns the ids of those that were added by hand."""
        by_name = {one.name.lower(): one.id for one in self._found.values()}
        taken = {repo.host_id for repo in self._on_host()}
        strangers = [repo for repo in self._known.values() if repo.registered and not repo.host]
        states = syncs.of(self._connection, strangers)
        for repo in strangers:
            if name := self._host.name_of(repo.source):
                state = states[repo.id]
                delivered = state.host_id if state.host == self._host.key else None
                number = by_name.get(name.lower()) if delivered is None else delivered
                if number in self._found and number not in taken:
                    taken.add(number)
                    self._change(repo, host=self._host.key, host_id=number)

    def _remove(self) -> Forgotten:
        whole = {one.org.id: one for one in self._listings if not one.failure and one.org.id in self._orgs}
        forgotten = Forgotten()
        for repo in self._on_host():
            if repo.kept or not (listing := whole.get(repo.org_id or "")):
                continue
            hosted = self._hosted(repo)
            if not self._org_for(hosted, repo) if hosted else repo.host_id in listing.vanished:
                forgotten.withdraw(self._connection, repo)
                del self._known[repo.id], self._by_name[repo.name.lower()]
        return forgotten

    def _update(self) -> None:
        renamed = []
        # A delivery may have closed a repository since the host was asked. It brings another listing.
        is_overtaken = any(
            self._orgs.get(one.org.id, one.org).requested > one.org.requested for one in self._listings
        )
        for repo in self._on_host():
            old = self._host.name_of(repo.source)
            if not old or not (hosted := self._hosted(repo)):
                continue
            org = self._org_for(hosted, repo) if repo.followed else None
            source, org_id = self._host.renamed(repo.source, hosted.name), org.id if org else repo.org_id
            visibility = (
                repo.visibility if is_overtaken and hosted.visibility == "public" else hosted.visibility
            )
            changed = self._change(repo, source=source, visibility=visibility, org_id=org_id)
            if old != hosted.name:
                syncs.request(self._connection, repo.id)  # runs under the old name may have failed
            if repo.name != hosted.name and self._is_named_by_us(repo, old):  # an owner's choice stays
                renamed.append((changed, hosted.name))
        self._rename(renamed)

    def _rename(self, renamed: list[tuple[Repo, str]]) -> None:
        """All let go of their names first, since two may have swapped."""
        for repo, _ in renamed:
            self._change(repo, name=f"*{repo.id}")
        for repo, name in renamed:
            self._change(self._known[repo.id], name=self._free_name(name))

    def _add(self) -> None:
        present = {repo.host_id for repo in self._on_host()}
        registered = (repo for repo in self._known.values() if repo.registered)
        at_url = {(self._host.name_of(repo.source) or "").lower(): repo for repo in registered}
        for hosted in self._found.values():
            if hosted.id in present or not (org := self._org_for(hosted)):
                continue
            repo_id = _lasting_id(self._host, hosted)
            if other := at_url.get(hosted.name.lower()) or self._known.get(repo_id):
                why = f"{other.name} is registered in its place, and is another repository; remove that one"
                self._warnings[org.id].append(f"{hosted.name} is left out: {why}")
                continue
            repo = Repo(
                repo_id,
                self._free_name(hosted.name),
                self._host.clone_url(hosted.name),
                self._core.machine,
                registered=True,
                default_ref=None,
                pinned=False,
                created_at=time.time(),
                host=self._host.key,
                host_id=hosted.id,
                visibility=hosted.visibility,
                followed=True,
                org_id=org.id,
                pushed_at=hosted.pushed_at,
            )
            repos.add(self._connection, repo)
            syncs.change(self._connection, repo.id, requested=1)  # its lag counts once its turn has come
            self._known[repo.id], self._by_name[repo.name.lower()] = repo, repo.id

    def _note_outcome(self, listing: Listing) -> None:
        org, now = listing.org, time.time()
        outcome: dict[str, object] = {"done": org.requested}
        if listing.failure:
            asked_for = listing.failure.details.get("retry_after")
            back_off = min(2 ** min(org.failures, 20), MAX_BACK_OFF_SECONDS)
            wait = asked_for if isinstance(asked_for, int) else back_off
            outcome |= {"failures": org.failures + 1, "retry_at": now + wait, "error": str(listing.failure)}
        else:
            warnings = self._warnings[org.id]
            if len(warnings) > MAX_WARNINGS:
                warnings[MAX_WARNINGS:] = [f"and {len(warnings) - MAX_WARNINGS:,} more"]
            rest = len(listing.found) // LISTED_PER_SECOND_OF_REST
            outcome |= {"failures": 0, "retry_at": now + rest, "error": listing.doubt, "warnings": warnings}
            outcome |= {"listed": len(listing.found), "listed_at": listing.began_at}
        orgs.change(self._connection, org.id, **outcome)

    def _on_host(self) -> list[Repo]:
        return [repo for repo in self._known.values() if repo.host == self._host.key]

    def _hosted(self, repo: Repo) -> HostedRepo | None:
        return None if repo.host_id is None else self._found.get(repo.host_id)

    def _org_for(self, hosted: HostedRepo, repo: Repo | None = None) -> Org | None:
        """Of those that want it, the one that has it. A group and its subgroup may both be followed."""
        wanting = [org for org in self._orgs.values() if _wants(org, hosted)]
        return min(wanting, key=lambda org: repo is None or org.id != repo.org_id, default=None)

    def _names_for(self, hosted_name: str) -> tuple[str, str]:
        """The second is for when a repository from elsewhere has the first."""
        return hosted_name[:MAX_NAME_CHARS], f"{self._host.key}/{hosted_name}"[:MAX_NAME_CHARS]

    def _free_name(self, hosted_name: str) -> str:
        for name in self._names_for(hosted_name):
            if (holder_id := self._by_name.get(name.lower())) is None:
                return name
            if not (holder := self._known[holder_id]).registered:  # one that was only searched gives way
                self._change(holder, name=self._numbered(name))
                return name
        return self._numbered(self._names_for(hosted_name)[1])

    def _is_named_by_us(self, repo: Repo, hosted_name: str) -> bool:
        plain, prefixed = map(re.escape, self._names_for(hosted_name))
        return bool(re.fullmatch(rf"{plain}|{prefixed}(-\d+)?", repo.name, re.IGNORECASE))

    def _numbered(self, name: str) -> str:
        names = (f"{name[: MAX_NAME_CHARS - 10]}-{number}" for number in count(2))
        return next(one for one in names if one.lower() not in self._by_name)

    def _change(self, repo: Repo, **values: object) -> Repo:
        if (changed := replace(repo, **values)) != repo:
            repos.change(self._connection, repo.id, **values)
            del self._by_name[repo.name.lower()]
            self._known[repo.id], self._by_name[changed.name.lower()] = changed, repo.id
        return changed


def _wants(org: Org, hosted: HostedRepo) -> bool:
    is_wanted_kind = (org.forks or not hosted.is_fork) and (org.archived or not hosted.is_archived)
    return hosted.has_code and is_wanted_kind and org.wants_name(hosted.name)


def _lasting_id(host: Host, hosted: HostedRepo) -> str:
    """Grants and notes hold the id, so they are still there when a repository leaves and comes back."""
    return hashlib.sha256(f"{host.site} {hosted.id}".encode()).hexdigest()[:16]
