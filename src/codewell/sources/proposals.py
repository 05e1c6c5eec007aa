"""What a pull request would change. It may be a stranger's, so its objects never enter the clone."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from codewell.errors import InvalidInput, SourceError, TooLarge
from codewell.model.hosts import PullRequest
from codewell.sources.decoding import decode
from codewell.sources.git import SAFE_DIFF, Git, make_bare
from codewell.sources.repository import Source

MAX_DIFF_BYTES = 4_000_000


@dataclass(frozen=True)
class Proposal:
    base: str  # the commit at which it left its base branch
    head: str
    diff: str
    is_on_branch: bool  # the head is the repository's own, and no fork's


def read_proposal(source: Source, request: PullRequest, encodings: list[str]) -> Proposal:
    branches = source.fetch().commits
    if (tip := branches.get(f"refs/heads/{request.base_branch}")) is None:
        raise SourceError("the pull request's base branch is not there")
    with TemporaryDirectory(prefix="codewell-review-") as folder:
        scratch, written = Path(folder, "scratch.git"), Path(folder, "diff")
        make_bare(scratch, "sha256" if len(tip) == 64 else "sha1")
        (scratch / "objects/info/alternates").write_text(f"{source.git.folder / 'objects'}\n")
        source.remote.fetch_one(scratch, request.head_ref)
        git = Git(scratch, {"core.quotePath": "true"})  # so that a file's encoding cannot garble its name
        if (head := git.line("rev-parse", "--verify", f"{request.head_ref}^{{commit}}")) != request.head:
            raise SourceError("the host has not published the pull request's latest commit yet")
        if (base := git.line("merge-base", tip, request.head)) is None:
            raise InvalidInput("the pull request has no history in common with its base branch")
        prefixes = "--src-prefix=a/", "--dst-prefix=b/"
        git.run(
            "diff", *SAFE_DIFF, *prefixes, "--find-renames", f"--output={written}", base, request.head, "--"
        )
        if written.stat().st_size > MAX_DIFF_BYTES:
            raise TooLarge(f"the pull request's diff is over the limit of {MAX_DIFF_BYTES:,} bytes")
        diff = _decoded(written.read_bytes(), encodings)
    return Proposal(base, request.head, diff, head in branches.values())


def _decoded(diff: bytes, encodings: list[str]) -> str:
    """File by file, since each has an encoding of its own."""
    parts = re.split(rb"(?m)^(?=diff --git )", diff)
    return "".join(decode(part, encodings)[0] or part.decode(errors="replace") for part in parts)
