from dataclasses import replace

from codewell.model.status import StatusRequest
from codewell.service.core import Session
from codewell.service.repos.status import status
from codewell.tools.declaration import Reply, tool
from codewell.tools.groups.code import RepoName
from codewell.tools.text import status_text

LISTED_FILES = 80


@tool(read_only=True)
async def get_index_status(session: Session, repo: RepoName = None) -> Reply:
    """List the indexed repositories with their commits, lag and vector progress, and the files left out
    and why. Use it to learn repository names, or when a file seems to be missing from the results."""
    answer = await status(session, StatusRequest(repo))
    text = status_text(answer, list_files=bool(repo) and answer.repos[0].left_out_total <= LISTED_FILES)
    each = LISTED_FILES // max(len(answer.repos), 1)
    repos = [
        replace(r, left_out=r.left_out[:each], notes=r.notes[:each], runs=r.runs[:1]) for r in answer.repos
    ]
    return Reply(text, replace(answer, repos=repos))
