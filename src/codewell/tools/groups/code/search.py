from dataclasses import replace
from typing import Annotated

from pydantic import Field

from codewell.model.answers import Mode, RelatedRequest, SearchAnswer, SearchRequest
from codewell.service.core import Session
from codewell.service.search.related import related
from codewell.service.search.search import search
from codewell.tools.budget import adjustable, asked
from codewell.tools.clipping import MAX_LINE_CHARS, clip_results, cut_long_lines
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply, tool
from codewell.tools.groups.code import RefName, RepoName
from codewell.tools.text import footer, search_text

USUAL_RESULTS, MAX_RESULTS = 5, 10
MAX_LINES = 1000  # about as many short ones as a reply holds


@tool(read_only=True)
async def search_code(
    session: Session,
    query: Annotated[
        str, Field(description="A description, an identifier, an error message or a stack trace.")
    ],
    limit: Annotated[
        int | None,
        Field(description="Default: 5 results (10 at most); for exact and regex, all the lines that fit."),
    ] = None,
    repo: Annotated[
        str | list[str] | None,
        Field(description="One or more repository names (locally also folders or git URLs); * for all."),
    ] = None,
    ref: RefName = None,
    path: Annotated[str | None, Field(description="Only this folder, or this glob.")] = None,
    lang: Annotated[str | None, Field(description="Only this language, such as python or ts.")] = None,
    mode: Annotated[
        Mode, Field(description="auto ranks by words and meaning; exact and regex (RE2) list matching lines.")
    ] = "auto",
    cursor: Annotated[
        str | None, Field(description="From an exact or regex answer, for its next page.")
    ] = None,
) -> Reply:
    """Find code by what it does, by name, or from a pasted error or stack trace. Use it in place of grep
    when you do not know the exact text: it returns the best few functions, with their code."""
    request = SearchRequest(query, repo, ref, path, lang, mode, cursor=cursor)

    async def first(count: int) -> SearchAnswer:
        return cut_long_lines(await search(session, replace(request, limit=count), most=MAX_LINES), mode)

    async def lines(count: int) -> Reply:
        return _reply(await first(count))

    if mode == "auto":
        return _ranked(await first(_clamped(USUAL_RESULTS if limit is None else limit, MAX_RESULTS)))
    return await asked(lines, _clamped(MAX_LINES if limit is None else limit, MAX_LINES))


@tool(read_only=True)
async def find_related_code(
    session: Session,
    path: Annotated[str, Field(description="The file, from the repository's root.")],
    line: Annotated[int | None, Field(description="A line within the function of interest.")] = None,
    repo: RepoName = None,
    ref: RefName = None,
    limit: Annotated[int, Field(description="Results, 1 to 10.")] = USUAL_RESULTS,
) -> Reply:
    """Find code elsewhere that resembles the code at a line: other implementations, duplicates, and
    places that may need the same fix."""
    request = RelatedRequest(path, line, repo, ref, _clamped(limit, MAX_RESULTS))
    return _ranked(cut_long_lines(await related(session, request)))


def _clamped(limit: int, most: int) -> int:
    return min(max(limit, 1), most)


def _ranked(answer: SearchAnswer) -> Reply:
    return adjustable(lambda budget: _reply(clip_results(answer, budget)), MAX_REPLY_BYTES)


def _reply(answer: SearchAnswer) -> Reply:
    data = replace(answer, query=answer.query[:MAX_LINE_CHARS])  # a pasted trace must not crowd out the code
    return Reply(f"{search_text(answer)}\n{footer(answer.snapshots, answer.warnings)}", data)
