"""The other repositories that a question about one reaches: its providers, and those that depend on it.

Only what the caller may read takes part, from the first step on, so nothing else can leave a trace.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from codewell.errors import CodewellError, StoreError, explain
from codewell.graph.dependencies import Dependencies, Dependency
from codewell.graph.graph import Graph
from codewell.model.answers import SnapshotInfo
from codewell.model.index import Repo
from codewell.model.projects import Projects, version_allows
from codewell.model.wording import first_few, listed
from codewell.service.core import Core, Session
from codewell.service.repos.catalogue import ALL, choose
from codewell.service.repos.snapshots import Opened, Opening, open_chosen
from codewell.snapshots.inventory import Entry

MAX_NEIGHBOURS = 400


@dataclass(frozen=True)
class Neighbourhood:
    own: Opened
    opened: Mapping[str, Opened]  # by name, ours too
    dependencies: Dependencies
    has_dependents: bool  # whether they were asked for
    warnings: list[str]

    def snapshots_of(self, repos: Iterable[str]) -> list[SnapshotInfo]:
        """Ours first."""
        return [self.opened[name].info for name in dict.fromkeys([self.own.repo.name, *repos])]

    def other_versions(self, repos: Iterable[str]) -> list[str]:
        """Where one of these repositories, or ours, pins a version of another that is not the one read."""
        names = dict.fromkeys([self.own.repo.name, *repos])
        needed = (one for name in names for one in self.dependencies.direct(name) if one.provider in names)
        return list(dict.fromkeys(filter(None, map(self._other_version, needed))))

    def _other_version(self, dependency: Dependency) -> str | None:
        requirement, provider = dependency.requirement, self.opened[dependency.provider]
        version, commit = dependency.project.version, provider.snapshot.commit_id
        is_known = version[:1].isdigit()
        if version_allows(requirement.version, version if is_known else provider.label):
            return None
        if commit and requirement.version.endswith(f"-{commit[:12]}"):
            return None
        read_at = f"version {version}" if is_known else provider.label
        return (
            f"{dependency.user} requires {requirement.name} {requirement.version}, "
            f"and {dependency.provider} was read at {read_at}"
        )


async def neighbourhood(session: Session, own: Opened, *, with_dependents: bool) -> Neighbourhood:
    core, name, cache = session.core, own.repo.name, session.core.graphs().projects
    others = {repo.name: repo for repo in await choose(session, ALL) if repo.id != own.repo.id}
    if not others or session.team:  # a team's server has the repositories that count
        return Neighbourhood(own, {name: own}, Dependencies({}, {}), with_dependents, [])
    entries = [entry for repo in others.values() if (entry := core.cache.inventory.entries.get(repo.id))]
    defaults = {entry.repo.name: entry.default[1] for entry in entries if entry.default}
    heads = {one: snapshot.id for one, snapshot in defaults.items() if one in others}
    # A checkout stands in for the registered repository of its project, but only for questions about itself.
    ranks = {one: -1 for one, repo in others.items() if not repo.registered}
    ranks[name] = 0 if own.repo.registered else 1

    projects = await cache.of(heads)
    wanted = [
        one
        for one, repo in others.items()
        if one in heads and _may_have_new_manifests(core, repo, projects[one], defaults[one].indexed_at)
    ]
    opened, troubles = {name: own}, dict[str, str | None]({name: None})
    while True:  # opening one may bring a newer manifest, and with it other neighbours
        await _open(session, [others[one] for one in wanted], opened, troubles)
        heads |= {one: found.snapshot.id for one, found in opened.items()}
        dependencies = await cache.dependencies(heads, ranks)
        dependents = dependencies.dependents(name) if with_dependents else []
        near = list(dict.fromkeys([*dependencies.providers(name), *dependents]))
        if not (wanted := [one for one in near[:MAX_NEIGHBOURS] if one not in troubles]):
            break

    kept = {one: opened[one] for one in [name, *near[:MAX_NEIGHBOURS]] if one in opened}
    warnings = first_few({one: trouble for one in near if (trouble := troubles.get(one))})
    if len(near) > MAX_NEIGHBOURS:
        warnings.append(f"only the nearest {MAX_NEIGHBOURS} of {len(near):,} related repositories were read")
    warnings += _unreadable(name, await cache.of(heads), of_others=with_dependents)
    warnings += _not_indexed([entry for entry in entries if entry.repo.name not in heads])
    return Neighbourhood(own, kept, dependencies, with_dependents, warnings)


async def graph_in(session: Session, around: Neighbourhood, version: Opened | None = None) -> Graph:
    """Of our own repository, or of another `version` of it among the same neighbours."""
    own = version or around.own
    views = {name: one.view for name, one in around.opened.items() if name != own.repo.name}
    links = {
        name: tuple(link for link in around.dependencies.links(name) if link.provider in around.opened)
        for name in around.opened
    }
    has_users = around.has_dependents or not views
    return await session.core.graphs().of(own.view, own.repo.name, views, links, may_hold_users=has_users)


async def _open(
    session: Session, repos: list[Repo], opened: dict[str, Opened], troubles: dict[str, str | None]
) -> None:
    """Adds each to `troubles`, and to `opened` if it can be."""
    if not repos:
        return
    try:
        opening = await open_chosen(session, repos, None)
    except StoreError:
        raise
    except (CodewellError, OSError, ExceptionGroup) as error:
        left_out = {repo.name: f"{repo.name} was left out: {explain(error)}" for repo in repos}
        opening = Opening([], left_out=left_out)
    opened |= {one.repo.name: one for one in opening.opened}
    for repo in repos:
        troubles[repo.name] = opening.left_out.get(repo.name) or opening.stale.get(repo.name)


def _may_have_new_manifests(core: Core, repo: Repo, projects: Projects, since: float) -> bool:
    """Nobody tells us when a folder changes, and its manifests decide whether it is opened at all."""
    if repo.machine != core.machine or core.source(repo).is_remote:
        return False
    paths = ["", *(one.path for one in projects.listed), *(one.path for one in projects.unreadable)]
    try:
        return any(Path(repo.source, path).stat().st_mtime >= since for path in paths)
    except OSError:
        return True


def _unreadable(name: str, projects: Mapping[str, Projects], *, of_others: bool) -> list[str]:
    warnings = [
        f"{one.path} could not be read ({one.why}), so links to other repositories may be missing"
        for one in projects[name].unreadable[:3]
    ]
    provided = {project.family for project in projects[name].listed if project.name and of_others}
    places = [
        f"{one.path} in {repo}"
        for repo, its in projects.items()
        for one in its.unreadable
        if repo != name and one.family in provided
    ]
    return warnings + (
        [f"{listed(places, 3)} could not be read, so uses there may be missing"] if places else []
    )


def _not_indexed(entries: list[Entry]) -> list[str]:
    """An empty repository has no snapshot either, and hides nothing."""
    names = [
        one.repo.name
        for one in entries
        if one.repo.registered and (not one.sync.synced_at or one.sync.is_waiting or one.sync.error)
    ]
    return [f"not indexed yet, and so not looked in: {listed(names)}"] if names else []
