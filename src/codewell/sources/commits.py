"""The latest commits behind a snapshot, with the paths that each changed."""

from collections.abc import Sequence

from codewell.credentials import blank
from codewell.model.index import Commit
from codewell.sources.git import Git

MAX_COMMITS = 2000
MAX_PATHS = 40  # a sweep over more files than this says little about any of them
MAX_SUBJECT_CHARS = 200


def read_history(git: Git, head: str, known: Sequence[Commit]) -> list[Commit]:
    """Newest first, without merges. Only commits that are not in `known` are diffed."""
    ids = git.run("rev-list", "--no-merges", f"--max-count={MAX_COMMITS}", head, "--").decode().split()
    commits = {commit.id: commit for commit in known}
    if new := [commit_id for commit_id in ids if commit_id not in commits]:
        options = ("-r", "-z", "--root", "--always", "--relative", "--raw", "--no-renames")
        stdin = "".join(f"{commit_id}\n" for commit_id in new).encode()
        output = git.run("diff-tree", "--stdin", *options, "--format=%H %ct %s", stdin=stdin)
        commits |= {commit.id: commit for commit in _parse(output.decode(errors="replace"))}
    return [commits[commit_id] for commit_id in ids]


def _parse(output: str) -> list[Commit]:
    commits: list[Commit] = []
    records = iter(output.split("\0")[:-1])
    for record in records:
        if record.lstrip("\n").startswith(":"):
            commits[-1].paths.append(next(records))
        else:
            commit_id, time, subject = record.split(" ", 2)
            commits.append(Commit(commit_id, int(time or 0), blank(subject)[:MAX_SUBJECT_CHARS], []))
    for commit in commits:
        if len(commit.paths) > MAX_PATHS:
            commit.paths.clear()
    return commits
