"""Asks a host what its followed organisations hold. What it could not say is never taken for gone."""

import asyncio
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from codewell.errors import CodewellError, NotFound, SourceError, StoreError
from codewell.model.hosts import HostedRepo
from codewell.model.index import Repo
from codewell.model.orgs import Org
from codewell.model.wording import counted
from codewell.service.core import Core
from codewell.sources.hosts.base import Host
from codewell.store import orgs, repos

# When more than both of these vanish at once, the credentials have more likely lost sight of them.
FEW_VANISHED, SHARE_VANISHED = 5, 0.25

log = logging.getLogger("codewell")


@dataclass
class Listing:
    org: Org  # as it was when the listing began
    name: str  # as it is called now
    began_at: float = field(default_factory=time.time)
    found: dict[int, HostedRepo] = field(default_factory=dict)
    vanished: set[int] = field(default_factory=set)  # each was asked for, and is not there
    failure: CodewellError | None = None
    doubt: str | None = None  # why what is missing was not believed to be gone


async def list_orgs(core: Core, host: Host, chosen: Collection[str], *, prune: bool) -> list[Listing]:
    """The chosen ones; and the host's others if a repository is missing, since it may have moved there."""
    followed = [org for org in await core.database.read(orgs.list_all) if org.host == host.key]
    listings = [await _list(core, host, org) for org in followed if org.id in chosen]
    known = await core.database.read(repos.list_all)
    if any(_missing(one, listings, known) for one in listings):
        listings += [await _list(core, host, org) for org in followed if org.id not in chosen]
    for listing in listings:
        if missing := _missing(listing, listings, known):
            if not (prune and listing.org.id in chosen):
                listing.doubt = _doubt(host, listing, missing, known)
            if not listing.doubt:
                await _ask_after(host, listing, missing)
    return listings


async def _list(core: Core, host: Host, org: Org) -> Listing:
    listing = Listing(org, org.name)
    try:
        api = host.api()
        owner = await asyncio.to_thread(api.owner, org.name, org.host_id)
        listing.name, pages = owner.name, api.repositories(owner)
        while (page := await asyncio.to_thread(next, pages, None)) is not None:
            listing.found |= {one.id: one for one in page}
            core.on_progress(f"Listing {org.label}", len(listing.found), max(len(listing.found), org.listed))
            if org.listed_at is None:
                await core.database.write(orgs.change, org.id, listed=len(listing.found))
        has_strays = any(
            not one.name.lower().startswith(f"{owner.name.lower()}/") for one in listing.found.values()
        )
        if has_strays and await asyncio.to_thread(api.owner, owner.name, owner.id) != owner:
            raise SourceError(f"{org.label} was renamed while it was listed")  # they have not moved out
    except StoreError:
        raise
    except CodewellError as error:
        listing.failure = error
        log.warning("listing failed: %s", error, extra={"org": org.label})
    return listing


def _missing(listing: Listing, listings: list[Listing], known: list[Repo]) -> list[Repo]:
    if listing.failure:
        return []
    ours = (repo for repo in known if repo.org_id == listing.org.id and not repo.kept)
    return [repo for repo in ours if not any(repo.host_id in one.found for one in listings)]


def _doubt(host: Host, listing: Listing, missing: list[Repo], known: list[Repo]) -> str | None:
    """A token that has lost its scope or its SSO gets a listing that looks whole, and 404 for the rest."""
    total = sum(repo.org_id == listing.org.id for repo in known)
    private = sum(repo.is_restricted for repo in missing)
    sees_private = any(one.visibility != "public" for one in listing.found.values())
    is_blind = not sees_private and private > (1 if host.credentials else 0)
    if not is_blind and len(missing) <= max(FEW_VANISHED, SHARE_VANISHED * total):
        return None
    return (
        f"{host.title} no longer shows {counted(len(missing), 'repository', 'repositories')} of {total:,}, "
        f"and they were kept; check what {host.credentials or host.token_variable} may see, "
        f"or if they are gone, run `codewell org sync {listing.org.label} --prune`"
    )


async def _ask_after(host: Host, listing: Listing, missing: list[Repo]) -> None:
    """Pages shift while they are read, so one that is on none of them may still be there."""
    for repo in missing:
        if repo.host_id is None or not (name := host.name_of(repo.source)):
            continue
        try:
            now = await asyncio.to_thread(host.api().repository, name, repo.host_id)
        except NotFound:
            now = None
        except CodewellError as error:
            listing.failure = error
            return
        if now and now.id == repo.host_id:
            listing.found[now.id] = now
        else:
            listing.vanished.add(repo.host_id)
