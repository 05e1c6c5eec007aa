"""A source of trees: a folder on this machine, or a remote with its disposable clone."""

import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from codewell.errors import NotFound, RateLimited, SourceError
from codewell.model.index import WORKING_TREE, Repo
from codewell.settings import Settings
from codewell.sources.folder import Folder
from codewell.sources.git import Git, checked_ref, complaint, empty_repository, is_bare, make_bare
from codewell.sources.hosts.table import Hosts
from codewell.sources.locations import is_url, repository_around, url_parts
from codewell.sources.remote import Remote
from codewell.sources.tree import NOTEBOOK_ALLOWANCE, CommitTree, Tree


@dataclass(frozen=True)
class Target:
    """What a ref should be indexed as."""

    ref: str
    label: str
    tree: Tree


@dataclass(frozen=True)
class Heads:
    default: str | None  # the branch that HEAD names
    commits: dict[str, str]  # by full name, for branches and tags


def short_ref(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/tags/")


def default_name(source: str, hosts: Hosts) -> str:
    """`owner/name` on GitHub, and elsewhere the last part."""
    last = re.split(r"[/\\:]", source.removesuffix("/.git"))[-1]
    if is_url(source):
        _, hostname, path = url_parts(source)
        name, last = path.strip("/").removesuffix(".git"), unquote(last)
        if name.count("/") == 1 and (hostname == "github.com" or hosts.default.name_of(source)):
            return name
    return last.removesuffix(".git").replace(",", " ") or "root"


class Source:
    def __init__(self, repo: Repo, settings: Settings, hosts: Hosts) -> None:
        self.location = repo.source
        self.is_remote = is_url(repo.source)
        self._settings, self._hosts, self._repo_id = settings, hosts, repo.id
        self._host_id, self._is_followed = repo.host_id, repo.followed
        self.remote = Remote(repo.source, settings, hosts)
        self._checkout: Path | None = None  # that held the folder when `git` was worked out
        self._clone = settings.home / "clones" / f"{repo.id}.git"
        self._hashes_file = settings.home / "cache" / repo.id / "hashes"

    def is_reachable(self) -> bool:
        return self.is_remote or self.path.is_dir()

    def can_list_refs(self) -> bool:
        """False for a plain folder, and for a folder inside a repository."""
        if not self.is_reachable():
            raise SourceError(f"the folder {self.location} is not there")
        return self.is_remote or not self.has_working_tree or (self.path / ".git").exists()

    @cached_property
    def git(self) -> Git:
        """For reading objects. A remote's are there after `fetch`."""
        if self.is_remote:
            return Git(self._clone)
        git, self._checkout = Git(self.path), self._checkout_now()
        probe = git.attempt("rev-parse", "--show-prefix")
        if probe.returncode and b"not a git repository" not in probe.stderr:
            raise SourceError(f"git cannot read {self.location}: {complaint(probe.stderr)}")
        is_subfolder = bool(probe.stdout.strip())
        if not probe.returncode and (not is_subfolder or git.line("check-ignore", "--quiet", ".") is None):
            return git
        return plain_folder(git.folder, self._settings)

    @cached_property
    def has_working_tree(self) -> bool:
        return not self.is_remote and self.git.line("rev-parse", "--is-inside-work-tree") == "true"

    @cached_property
    def path(self) -> Path:
        return Path(self.location)

    @cached_property
    def _folder(self) -> Folder:
        return Folder(self.git, self._hashes_file, self._settings.max_file_kb * 1024 * NOTEBOOK_ALLOWANCE)

    def is_as_last_seen(self) -> bool:
        """True only of a working tree, and only if that can be told at once."""
        return "_folder" in vars(self) and self._folder.is_plainly_unchanged()

    def target(self, ref: str | None) -> Target:
        """Resolves a ref here and now; None means the working tree, or without one, HEAD."""
        if not self.is_reachable():
            raise SourceError(f"the folder {self.location} is not there")
        if not self.is_remote and "git" in vars(self) and self._checkout != self._checkout_now():
            for cached in ("git", "has_working_tree", "_folder"):  # `git init` was run, or `.git` deleted
                vars(self).pop(cached, None)
        if "GIT_DIR" in self.git.environment:
            empty_repository(self._settings.home)  # the cache may have been deleted since `git` was made
        if ref == WORKING_TREE or (ref is None and self.has_working_tree):
            tree = self._folder.scan()
            return Target(WORKING_TREE, tree.branch or "working tree", tree)
        wanted = checked_ref("HEAD" if ref is None else ref)
        commit = self.git.line("rev-parse", "--quiet", "--verify", f"{wanted}^{{commit}}")
        if commit is None and ref is None and not self.is_remote and (branch := self.heads().default):
            return self.target(branch)  # a bare repository whose HEAD names a branch that was never pushed
        if commit is None:
            raise self.unknown_ref(ref) if ref else NotFound("the repository is empty: no commits")
        full = self.git.line("rev-parse", "--quiet", "--verify", "--symbolic-full-name", wanted) or ""
        name = full if full.startswith("refs/") else commit
        return Target(name, short_ref(name), CommitTree(self.git, commit))

    def unknown_ref(self, ref: str) -> NotFound:
        """A clone has most branches only as `origin/NAME`."""
        name = short_ref(ref)
        listed = self.git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes") or ""
        if found := [one for one in listed.splitlines() if one.partition("/")[2] == name]:
            return NotFound(f"unknown ref {name}; try {' or '.join(found)}", {"refs": found})
        return NotFound(f"unknown ref {name}")

    def heads(self) -> Heads:
        """Asks the source itself, without fetching."""
        return Heads(*self.remote.list_refs())

    def fetch(self, heads: Heads | None = None) -> Heads:
        """Brings a remote's clone up to date, and returns the refs as the clone now has them."""
        heads = heads or self.heads()
        if not self.is_remote:
            return heads
        from filelock import FileLock

        self._clone.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._clone.with_suffix(".lock")):
            if not is_bare(self._clone):
                make_bare(self._clone)
            if self._cloned_heads() != heads.commits:
                self._refuse_namesake()
                self._prepare_clone(heads)
                self.remote.fetch_into(self._clone)
            if heads.default and self.git.line("symbolic-ref", "HEAD") != heads.default:
                self.git.run("symbolic-ref", "HEAD", heads.default)
            return Heads(heads.default, self._cloned_heads())

    def discard_caches(self) -> None:
        discard_caches(self._settings, self._repo_id)

    def _checkout_now(self) -> Path | None:
        root = repository_around(self.path)
        return root if root != self.path or (root / ".git").exists() else None

    def _refuse_namesake(self) -> None:
        """After a rename, another repository may take the URL, and its readers are not this one's."""
        if self._host_id is None or not (located := self._hosts.locate(self.location)):
            return
        host, name = located
        try:
            is_same = not host.credentials or host.api().repository(name).id == self._host_id
        except (NotFound, RateLimited, SourceError):
            if self._is_followed:
                raise
            return  # one that was added by hand may be cloned with other credentials
        if not is_same:
            cure = "the next listing will find it" if self._is_followed else "remove this one"
            raise SourceError(f"{name} is now another repository on {host.title}; {cure}")

    def _cloned_heads(self) -> dict[str, str]:
        output = self.git.run("for-each-ref", "--format=%(refname) %(objectname) %(*objectname)")
        fields = (line.split() for line in output.decode(errors="replace").splitlines())
        return {name: commits[-1] for name, *commits in fields}

    def _prepare_clone(self, heads: Heads) -> None:
        for abandoned in self._clone.rglob("*.lock"):  # left by a git that was killed
            abandoned.unlink(missing_ok=True)
        if commit := next(iter(heads.commits.values()), None):
            object_format = "sha256" if len(commit) == 64 else "sha1"
            if self.git.line("rev-parse", "--show-object-format") != object_format:
                shutil.rmtree(self._clone)
                make_bare(self._clone, object_format)


def plain_folder(folder: Path, settings: Settings) -> Git:
    """An empty repository of our own lets git apply the ignore files of a folder that has none."""
    empty = empty_repository(settings.home)
    return Git(folder, environment={"GIT_DIR": str(empty), "GIT_WORK_TREE": str(folder)})


def cloned_repo_ids(settings: Settings) -> set[str]:
    return {one.stem for one in (settings.home / "clones").glob("*") if one.suffix in (".git", ".lock")}


def discard_caches(settings: Settings, repo_id: str) -> None:
    for folder in (settings.home / "clones" / f"{repo_id}.git", settings.home / "cache" / repo_id):
        shutil.rmtree(folder, ignore_errors=True)
    (settings.home / "clones" / f"{repo_id}.lock").unlink(missing_ok=True)
