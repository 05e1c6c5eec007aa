"""Commits: the latest ones with the paths that each changed, and which ones a ref leads to."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from codewell.credentials import blank
from codewell.model.index import Commit
from codewell.sources.git import Git

MAX_COMMITS = 2000
MAX_PATHS = 40  # a sweep over more files than this says little about any of them
MAX_SUBJECT_CHARS = 200
BRANCHES_AND_TAGS = ("--branches", "--tags")
PUSHED = "--remotes"


def blank_each(texts: list[str]) -> list[str]:
    return [blank(text) for text in texts]


def read_history(
    git: Git, head: str, known: Sequence[Commit], blanked: Callable[[list[str]], list[str]] = blank_each
) -> list[Commit]:
    """Newest first, without merges. Only commits that are not in `known` are diffed."""
    ids = git.run("rev-list", "--no-merges", f"--max-count={MAX_COMMITS}", head, "--").decode().split()
    commits = {commit.id: commit for commit in known}
    if new := [commit_id for commit_id in ids if commit_id not in commits]:
        options = ("-r", "-z", "--root", "--always", "--relative", "--raw", "--no-renames")
        stdin = "".join(f"{commit_id}\n" for commit_id in new).encode()
        output = git.run("diff-tree", "--stdin", *options, "--format=%H %ct %s", stdin=stdin)
        read = _parse(output.decode(errors="replace"))
        for commit, subject in zip(read, blanked([commit.subject for commit in read]), strict=True):
            commits[commit.id] = replace(commit, subject=subject[:MAX_SUBJECT_CHARS])
    return [commits[commit_id] for commit_id in ids]


def _parse(output: str) -> list[Commit]:
    commits: list[Commit] = []
    records = iter(output.split("\0")[:-1])
    for record in records:
        if record.lstrip("\n").startswith(":"):
            commits[-1].paths.append(next(records))
        else:
            commit_id, time, subject = record.split(" ", 2)
            commits.append(Commit(commit_id, int(time or 0), subject, []))
    for commit in commits:
        if len(commit.paths) > MAX_PATHS:
            commit.paths.clear()
    return commits


def unreachable(git: Git, commits: Collection[str], tips: Sequence[str]) -> set[str]:
    """Those of the commits that no tip leads to, or that the repository does not have."""
    listed = git.run("cat-file", "--batch-check", stdin="".join(f"{one}\n" for one in commits).encode())
    present = {line.split()[0] for line in listed.decode().splitlines() if " commit " in line}
    beyond = git.run("rev-list", "--ignore-missing", *present, "--not", *tips, "--") if present else b""
    return set(commits) - (present - set(beyond.decode().split()))


def branches_and_tags(git: Git) -> list[str]:
    listed = git.run("for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags")
    return listed.decode(errors="surrogateescape").split()
