"""Whether some refs of a repository lead to a commit."""

from collections.abc import Collection, Sequence

from codewell.sources.git import Git

BRANCHES_AND_TAGS = ("--branches", "--tags")
PUSHED = "--remotes"


def unreachable(git: Git, commits: Collection[str], tips: Sequence[str]) -> set[str]:
    """Those of the commits that no tip leads to, or that the repository does not have."""
    listed = git.run("cat-file", "--batch-check", stdin="".join(f"{one}\n" for one in commits).encode())
    present = {line.split()[0] for line in listed.decode().splitlines() if " commit " in line}
    beyond = git.run("rev-list", "--ignore-missing", *present, "--not", *tips, "--") if present else b""
    return set(commits) - (present - set(beyond.decode().split()))


def branches_and_tags(git: Git) -> list[str]:
    listed = git.run("for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags")
    return listed.decode(errors="surrogateescape").split()
