from dataclasses import replace
from typing import Annotated

from pydantic import Field

from codewell.model.answers import FileAnswer, FileRequest
from codewell.service.code.files import read
from codewell.service.core import Session
from codewell.tools.budget import adjustable
from codewell.tools.clipping import clip
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply, tool
from codewell.tools.groups.code import RefName, RepoName
from codewell.tools.text import footer, numbered


@tool(read_only=True)
async def read_code(
    session: Session,
    path: Annotated[str | None, Field(description="The file, from the repository's root.")] = None,
    symbol: Annotated[str | None, Field(description="A name such as Cart.total, to read only that.")] = None,
    start_line: int | None = None,
    end_line: int | None = None,
    repo: RepoName = None,
    ref: RefName = None,
) -> Reply:
    """Read a file, some of its lines, or one symbol with its comment. Use it in place of grep and cat
    to get a definition by name, or to read another repository or ref."""
    answer = await read(session, FileRequest(path, symbol, start_line, end_line, repo, ref))
    return adjustable(lambda budget: _within(answer, budget), MAX_REPLY_BYTES)


def _within(answer: FileAnswer, budget: int) -> Reply:
    content, lines = clip(answer.content, budget)
    last = answer.start_line + lines - 1
    rest = [f"cut at line {last}; call again with start_line={last + 1}"] if last < answer.end_line else []
    answer = replace(answer, content=content, end_line=last, warnings=answer.warnings + rest)
    title = f"{answer.file_path}:{answer.start_line}-{last} of {answer.total_lines}"
    body = numbered(content, answer.start_line)
    return Reply(f"{title}\n{body}\n{footer(answer.snapshots, answer.warnings)}", answer)
