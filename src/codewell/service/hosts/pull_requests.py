"""Answers a pull request with one comment, which is rewritten at each push to it."""

import asyncio
import logging
import time
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlencode

from codewell.errors import CodewellError, InvalidInput, NotFound, StoreError, TooLarge, explain
from codewell.model.impact import ImpactAnswer, ImpactRequest
from codewell.model.index import Repo
from codewell.model.server import Review
from codewell.service.callers import Caller, Role
from codewell.service.core import Core, Session
from codewell.service.graph.impact import impact
from codewell.service.graph.markdown import impact_markdown
from codewell.service.sync import identity
from codewell.service.sync.chores import every, job_boundary
from codewell.settings import comma_list
from codewell.sources.hosts.base import Host
from codewell.sources.proposals import Proposal, read_proposal
from codewell.store import repos, reviews

MARKER = "<!-- codewell-review -->"
LOOK_EVERY_SECONDS = 1
REVIEWS_AT_ONCE = 2
MAX_BACK_OFF_SECONDS, GIVE_UP_SECONDS = 900, 86_400

log = logging.getLogger("codewell")


async def review_pull_requests(core: Core) -> None:
    core, turns = replace(core, patience=None), asyncio.Semaphore(REVIEWS_AT_ONCE)

    async def take(repo_id: str, number: int) -> None:
        with job_boundary("reviewing a pull request"):
            async with turns, core.database.try_lock(f"review:{repo_id}:{number}") as held:
                for review in await _due(core) if held else []:  # another worker may have been first
                    if (review.repo_id, review.number) == (repo_id, number):
                        await _attempt(core, review)

    async def look() -> None:
        for one in await _due(core):
            core.tasks.once(("review", one.repo_id, one.number), partial(take, one.repo_id, one.number))

    await every(LOOK_EVERY_SECONDS, "looking for pull requests", look)


async def _due(core: Core) -> list[Review]:
    return [one for one in await core.database.read(reviews.waiting) if one.retry_at <= time.time()]


async def _attempt(core: Core, review: Review) -> None:
    if not (repo := await core.database.read(repos.get, review.repo_id)):
        return
    try:
        if core.server_settings.reviews(repo.name) and (located := core.hosts.locate(repo.source)):
            await _Review(core, repo, *located, review.number).run()
    except StoreError:
        raise
    except Exception as error:
        failure, facts = explain(error), {"repo": repo.name, "number": review.number}
        log.warning(
            "reviewing failed: %s", failure, extra=facts, exc_info=not isinstance(error, CodewellError)
        )
        if time.time() < review.requested_at + GIVE_UP_SECONDS:
            retry_at = time.time() + min(2 ** min(review.failures, 20), MAX_BACK_OFF_SECONDS)
            await core.database.write(reviews.put_off, review, str(failure), retry_at)
            return
    await core.database.write(reviews.finish, review)


@dataclass(frozen=True)
class _Review:
    core: Core
    repo: Repo
    host: Host
    name: str  # at the host
    number: int

    async def run(self) -> None:
        api = self.host.api()
        await identity.confirm(self.core, self.repo)
        request = await asyncio.to_thread(api.pull_request, self.name, self.number)
        if not request.is_open:
            return
        source, encodings = self.core.source(self.repo), comma_list(self.core.settings.encodings)
        try:
            proposal = await asyncio.to_thread(read_proposal, source, request, encodings)
            text = self._text(proposal, await self._impact(proposal) if proposal.diff else None)
        except (TooLarge, InvalidInput) as error:  # trying again would not help
            log.warning("not reviewed: %s", error, extra={"repo": self.repo.name, "number": self.number})
            why = "it is too large" if isinstance(error, TooLarge) else "its changes could not be read"
            text = f"Codewell did not review {request.head}: {why}."
        await asyncio.to_thread(api.keep_comment, self.name, self.number, MARKER, f"{MARKER}\n{text}")

    async def _impact(self, proposal: Proposal) -> ImpactAnswer:
        """Asked as a caller who may read only what every reader of the pull request may."""
        known = await self.core.database.read(repos.list_all)
        others = {
            repo.name: repo
            for repo in known
            if repo.host == self.host.key and repo.visibility == "public" and repo.id != self.repo.id
        }
        request = ImpactRequest(repo=self.repo.name, head=proposal.base, diff=proposal.diff, notes=False)
        while True:
            grants = frozenset([self.repo.id, *(repo.id for repo in others.values())])
            answer = await impact(
                Session(self.core, Caller("review", Role.COLLABORATOR, grants), True), request
            )
            # A comment stays, so the host is asked about each that it would name.
            text = impact_markdown(answer).lower()
            used = {one.repo for one in answer.other_snapshots}
            used |= {name for name in others if name.lower() in text}
            closed = [name for name in used & others.keys() if not await self._is_public(others[name])]
            if not closed:
                return answer
            others = {name: repo for name, repo in others.items() if name not in closed}

    async def _is_public(self, repo: Repo) -> bool:
        if not (name := self.host.name_of(repo.source)):
            return False
        try:
            now = await asyncio.to_thread(self.host.api().repository, name, repo.host_id)
        except NotFound:
            return False
        return now.id == repo.host_id and now.visibility == "public"

    def _text(self, proposal: Proposal, answer: ImpactAnswer | None) -> str:
        if answer is None:
            return f"Codewell found no changes in {proposal.head}."
        footer = f"Reviewed at {proposal.head}. Of the other repositories, only public ones were looked at."
        if (address := self.core.server_settings.public_url) and proposal.is_on_branch:
            query = urlencode({"repo": self.repo.name, "base": proposal.base, "head": proposal.head})
            footer += f" [See it with all that you may read]({address.rstrip('/')}/impact?{query})."
        code_url = self.host.browse_url(self.repo.source, proposal.head)
        return f"{impact_markdown(answer, code_url=code_url)}\n\n{footer}"
