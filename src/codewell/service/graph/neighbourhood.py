"""The other repositories that a question about one reaches: its providers, and those that depend on it.

Only what the caller may read takes part, from the first step on, so nothing else can leave a trace.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from codewell.errors import CodewellError, StoreError, explain
from codewell.graph.dependencies import Dependencies, Dependency
from codewell.graph.graph import Graph
from codewell.model.answers import SnapshotInfo
from codewell.model.index import Repo
from codewell.model.projects import Projects, pinned_part, version_allows
from codewell.model.wording import listed
from codewell.service.core import Session
from codewell.service.repos.catalogue import ALL, choose
from codewell.service.repos.snapshots import Opened, open_chosen
from codewell.store import snapshots, syncs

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
        if not pinned_part(requirement.version) or version_allows(
            requirement.version, version if is_known else provider.label
        ):
            return None
        if commit and requirement.version.endswith(f"-{commit[:12]}"):
            return None
        read_at = f"version {version}" if is_known else provider.label
        return (
            f"{dependency.user} requires {requirement.name} {requirement.version}, "
            f"and {dependency.provider} was read at {read_at}"
        )


async def neighbourhood(session: Session, own: Opened, *, with_dependents: bool) -> Neighbourhood:
    core, name = session.core, own.repo.name
    repos = {repo.name: repo for repo in await choose(session, ALL) if repo.id != own.repo.id}
    defaults = await core.database.read(snapshots.defaults)
    heads = {one: defaults[repo.id][0] for one, repo in repos.items() if repo.id in defaults}
    # A checkout stands in for the registered repository of the same project, and yields when it is another's.
    ranks = {one: -1 for one, repo in repos.items() if not repo.registered}
    ranks[name] = 0 if own.repo.registered else 1
    projects = await core.graphs().projects.of([*heads.values(), own.snapshot.id])
    folders = [repos[one] for one in heads if _is_folder_here(session, repos[one])]
    wanted = [
        repo.name
        for repo in folders
        if _may_have_other_manifests(repo, projects[heads[repo.name]], since=defaults[repo.id][1])
    ]
    opened, tried, troubles = {name: own}, {name}, dict[str, list[str]]()
    while True:  # opening one may bring a newer manifest, and with it other neighbours
        if wanted:
            tried.update(wanted)
            opened |= await _open(session, [repos[one] for one in wanted], troubles)
        heads |= {one: found.snapshot.id for one, found in opened.items()}
        dependencies = await core.graphs().projects.dependencies(heads, ranks)
        dependents = dependencies.dependents(name) if with_dependents else []
        near = list(dict.fromkeys([*dependencies.providers(name), *dependents]))
        if not (wanted := [one for one in near[:MAX_NEIGHBOURS] if one not in tried]):
            break
    warnings = [trouble for one in near for trouble in troubles.get(one, ())]
    if len(near) > MAX_NEIGHBOURS:
        warnings.append(f"only the nearest {MAX_NEIGHBOURS} of {len(near):,} related repositories were read")
    if repos:
        warnings += _unreadable(name, projects[own.snapshot.id])
        warnings += await _not_indexed(session, [repo for one, repo in repos.items() if one not in heads])
    kept = {one: opened[one] for one in [name, *near[:MAX_NEIGHBOURS]] if one in opened}
    if with_dependents:
        broken = (one for one in repos if one in heads and one not in kept and heads[one] in projects)
        warnings += _perhaps_dependent([one for one in broken if projects[heads[one]].unreadable])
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


async def _open(session: Session, repos: list[Repo], troubles: dict[str, list[str]]) -> dict[str, Opened]:
    try:
        opening = await open_chosen(session, repos, None)
    except StoreError:
        raise
    except (CodewellError, OSError, ExceptionGroup) as error:
        troubles |= {repo.name: [f"{repo.name} was left out: {explain(error)}"] for repo in repos}
        return {}
    for repo in repos:
        troubles[repo.name] = [one for one in opening.warnings if one.startswith(f"{repo.name} ")]
    return {one.repo.name: one for one in opening.opened}


def _is_folder_here(session: Session, repo: Repo) -> bool:
    return repo.machine == session.core.machine and repo.source.startswith("/")


def _may_have_other_manifests(repo: Repo, projects: Projects, since: float) -> bool:
    """Nobody tells us when a folder changes, and its manifests decide whether it is opened at all."""
    paths = ["", *(project.path for project in projects.listed), *(path for path, _ in projects.unreadable)]
    try:
        return any(Path(repo.source, path).stat().st_mtime >= since for path in paths)
    except OSError:
        return True


def _unreadable(name: str, projects: Projects) -> list[str]:
    return [
        f"{path} could not be read ({why}), so links between {name} and other repositories may be missing"
        for path, why in projects.unreadable[:3]
    ]


def _perhaps_dependent(names: Collection[str]) -> list[str]:
    return [f"a manifest could not be read in {listed(names)}, so uses there may be missing"] if names else []


async def _not_indexed(session: Session, repos: list[Repo]) -> list[str]:
    """An empty repository has no snapshot either, and hides nothing."""
    registered = [repo for repo in repos if repo.registered]
    states = await session.core.database.read(syncs.of, registered) if registered else {}
    names = [
        repo.name
        for repo in registered
        if not (sync := states[repo.id]).synced_at or sync.is_waiting or sync.error
    ]
    return [f"not indexed yet, and so not looked in: {listed(names)}"] if names else []
