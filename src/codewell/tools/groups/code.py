"""Searching and reading code, and walking its graph."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated, TypeVar

import msgspec
from pydantic import Field

from codewell.model.answers import (
    Detail,
    FileAnswer,
    FileRequest,
    Group,
    Mode,
    RelatedRequest,
    Scope,
    SearchAnswer,
    SearchRequest,
)
from codewell.model.graph import (
    Direction,
    EdgeKind,
    GraphAnswer,
    GraphRequest,
    HistoryAnswer,
    HistoryRequest,
    OutlineAnswer,
    OutlineRequest,
)
from codewell.model.impact import ImpactAnswer, ImpactRequest
from codewell.model.routes import RoutesAnswer, RoutesRequest
from codewell.model.status import StatusRequest
from codewell.service.code.files import read
from codewell.service.code.history import history
from codewell.service.code.live_read import LiveFile, read_live
from codewell.service.code.outline import outline
from codewell.service.core import Session
from codewell.service.graph.edges import traverse
from codewell.service.graph.impact import impact
from codewell.service.graph.routes import routes as list_routes
from codewell.service.repos.status import status
from codewell.service.search.related import related
from codewell.service.search.search import search
from codewell.tools.budget import adjustable, asked, clip, clip_results
from codewell.tools.declaration import MAX_REPLY_BYTES, Reply, tool
from codewell.tools.graph_text import completeness, graph_text, history_text, outline_text
from codewell.tools.impact_text import impact_text
from codewell.tools.routes_text import routes_text
from codewell.tools.text import MAX_LINE_CHARS, cut_long_lines, footer, numbered, search_text, status_text

USUAL_RESULTS, MAX_RESULTS = 5, 10
FEW_SNAPSHOTS = 20
MAX_LINES = 1000  # about as many short ones as a reply holds
LISTED_FILES = 80

Answer = TypeVar("Answer", GraphAnswer, ImpactAnswer, HistoryAnswer, RoutesAnswer)
File = TypeVar("File", FileAnswer, LiveFile)

RepoName = Annotated[
    str | None,
    Field(description="Repository name (locally also a folder or git URL). Usually leave it out."),
]
UsersScope = Annotated[Scope, Field(description="repo: leave out users in other repositories.")]
RefName = Annotated[
    str | None,
    Field(
        description="Branch, tag, commit or a snapshot_id from an earlier answer. Default: the current code."
    ),
]


@tool(read_only=True, open_world=True)
async def read_github_file(
    session: Session,
    path: Annotated[str, Field(description="A file or folder, from the repository's root.")],
    repo: Annotated[
        str | None, Field(description="owner/name on GitHub, gitlab:group/name, or an indexed name.")
    ] = None,
    ref: Annotated[
        str | None, Field(description="Branch, tag or commit. Default: the default branch.")
    ] = None,
    start_line: int | None = None,
    end_line: int | None = None,
) -> Reply:
    """Read a file or list a folder live from GitHub or GitLab. Use it for a repository that is not indexed,
    such as a dependency; otherwise read_code is quicker. Credential files and ignored files are refused."""
    live = await read_live(session, path, repo, ref, start_line, end_line)
    title = f"{live.repo} {live.path or '/'} at {live.ref or 'the default branch'}"
    if not live.total_lines:
        return Reply(f"{title}: {live.type}, {live.size:,} bytes, {live.url}", live)

    def within(budget: int) -> Reply:
        part = _first_lines(live, budget)
        span, body = part.type, part.content
        if part.type == "file":
            span = f"lines {part.start_line}-{part.end_line} of {part.total_lines}"
            body = numbered(part.content, part.start_line)
        return Reply(f"{title}: {span}\n{body}\n{footer([], part.warnings)}".rstrip("\n"), part)

    return adjustable(within, MAX_REPLY_BYTES)


@tool(read_only=True)
async def traverse_code_graph(
    session: Session,
    symbol: Annotated[str, Field(description="A name such as Cart.total, path:line, or a file's path.")],
    direction: Annotated[Direction, Field(description="in: what uses it. out: what it uses.")] = "both",
    kind: EdgeKind | None = None,
    repo: RepoName = None,
    ref: RefName = None,
    offset: Annotated[int, Field(description="Edges to skip, for the next page.")] = 0,
    scope: UsersScope = "all",
    to: Annotated[str | None, Field(description="A second symbol: gives the chains of calls to it.")] = None,
) -> Reply:
    """Find a symbol's callers, callees, subclasses, references and importers, each with its source line,
    across repositories. Use it in place of grep before changing a function: it follows imports and types.
    Edges marked "possibly" are unconfirmed."""
    request = GraphRequest(symbol, repo, ref, direction, kind, offset=offset, scope=scope, to=to)
    return await _as_many_as_fit(
        lambda limit: traverse(session, replace(request, limit=limit)),
        50,
        lambda answer: f"{graph_text(answer)}\n[{completeness(answer)}]",
    )


@tool(read_only=True)
async def analyze_change_impact(
    session: Session,
    base: Annotated[str | None, Field(description="A ref to compare from, or BASE..HEAD.")] = None,
    head: Annotated[str | None, Field(description="A ref to compare to. Default: the current code.")] = None,
    diff: Annotated[str | None, Field(description="A unified diff, applied or not.")] = None,
    symbol: Annotated[
        str | None, Field(description="A name or path:10-20 that you are about to change.")
    ] = None,
    repo: RepoName = None,
    depth: Annotated[int, Field(description="How many steps of users to list, 1 to 5.")] = 2,
    scope: UsersScope = "all",
) -> Reply:
    """Check a change before you call it done: what it breaks (removed but still used, calls that no longer
    fit, untested code), then what uses it and the tests to run, the likeliest first.
    With no arguments it looks at the uncommitted changes, which a server reached over HTTP cannot see:
    give that one the output of git diff as diff."""
    return await _as_many_as_fit(
        lambda limit: impact(session, ImpactRequest(base, head, diff, symbol, repo, depth, limit, scope)),
        10,
        impact_text,
    )


@tool(read_only=True)
async def get_code_history(
    session: Session,
    path: Annotated[str | None, Field(description="The file, from the repository's root.")] = None,
    symbol: Annotated[str | None, Field(description="A name such as Cart.total, for only its lines.")] = None,
    start_line: int | None = None,
    end_line: int | None = None,
    repo: RepoName = None,
    ref: RefName = None,
    limit: Annotated[int, Field(description="How many commits, at most 100.")] = 10,
) -> Reply:
    """List the commits that shaped a symbol, some lines or a file, with their messages.
    Use it to learn why code is as it is."""
    return await _as_many_as_fit(
        lambda count: history(session, HistoryRequest(path, symbol, start_line, end_line, repo, ref, count)),
        limit,
        history_text,
    )


@tool(read_only=True)
async def outline_code(
    session: Session,
    path: Annotated[str, Field(description="A file or a folder, from the repository's root.")] = "",
    repo: RepoName = None,
    ref: RefName = None,
    tokens: Annotated[int, Field(description="The size of a folder's map.")] = 1500,
    offset: Annotated[int, Field(ge=0, description="Symbols to skip, for the next page.")] = 0,
    routes: Annotated[bool, Field(description="List HTTP routes instead; path then filters them.")] = False,
) -> Reply:
    """List a file's symbols with their lines, map a folder's most depended-on ones, or list HTTP routes.
    Use it to get your bearings, and before reading a long file. Any tool takes "GET /a/7" as a symbol."""
    if routes:
        return await _as_many_as_fit(
            lambda limit: list_routes(session, RoutesRequest(path, repo, ref, False, limit, offset)),
            100,
            routes_text,
        )
    answer = await outline(session, OutlineRequest(path, repo, ref, tokens))

    def page(count: int) -> Reply:
        end = offset + count
        left = len(answer.symbols) - end
        rest = [f"{left} more symbols follow; call again with offset={end}"] if left > 0 else []
        part = replace(answer, symbols=answer.symbols[offset:end], warnings=answer.warnings + rest)
        return _with_footer(outline_text(part), part)

    return adjustable(page, len(answer.symbols[offset:]))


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

    def within(budget: int) -> Reply:
        part = _first_lines(answer, budget)
        title = f"{part.file_path}:{part.start_line}-{part.end_line} of {part.total_lines}"
        return _with_footer(f"{title}\n{numbered(part.content, part.start_line)}", part)

    return adjustable(within, MAX_REPLY_BYTES)


@tool(read_only=True)
async def search_code(
    session: Session,
    query: Annotated[
        str,
        Field(
            description="A description, an identifier, an error, a stack trace or a whole bug report. "
            "One line may hold filters: repo:, file: and sym: (regexes) and lang:; - before one excludes."
        ),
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
    group: Annotated[Group, Field(description="file gives each file once.")] = "function",
    detail: Annotated[Detail, Field(description="brief gives places and signatures, with no code.")] = "full",
) -> Reply:
    """Find code by what it does, by name, or from a pasted error or stack trace. Use it in place of grep
    when you do not know the exact text: it returns the best few functions, with their numbered lines.
    > marks those that match, and the rest of a long body is folded."""
    request = SearchRequest(query, repo, ref, path, lang, mode, cursor=cursor, group=group, detail=detail)

    async def first(count: int) -> SearchAnswer:
        return cut_long_lines(await search(session, replace(request, limit=count), most=MAX_LINES), mode)

    async def lines(count: int) -> Reply:
        return _search_reply(await first(count))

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


def _clamped(limit: int, most: int) -> int:
    return min(max(limit, 1), most)


def _ranked(answer: SearchAnswer) -> Reply:
    """The text is folded, so it may fit whole where the data has to be clipped."""
    whole = _search_reply(answer).text

    def within(budget: int) -> Reply:
        clipped = clip_results(answer, budget)
        return (
            Reply(whole, _as_data(clipped))
            if len(whole.encode()) <= MAX_REPLY_BYTES
            else _search_reply(clipped)
        )

    return adjustable(within, MAX_REPLY_BYTES)


def _search_reply(answer: SearchAnswer) -> Reply:
    ending = footer(answer.snapshots, answer.warnings, answer.more_snapshots)
    return Reply(f"{search_text(answer)}\n{ending}", _as_data(answer))


def _as_data(answer: SearchAnswer) -> SearchAnswer:
    """Neither a pasted trace nor the list of what was searched may crowd out the code."""
    data = replace(answer, query=answer.query[:MAX_LINE_CHARS])
    is_crowded = len(data.snapshots) > FEW_SNAPSHOTS and len(msgspec.json.encode(data)) > MAX_REPLY_BYTES
    return data.abridged(beyond=FEW_SNAPSHOTS) if is_crowded else data


async def _as_many_as_fit(
    ask: Callable[[int], Awaitable[Answer]], limit: int, text: Callable[[Answer], str]
) -> Reply:
    """Asks for less until the answer fits; its warnings then say what is left."""

    async def reply(count: int) -> Reply:
        answer = await ask(count)
        return _with_footer(text(answer), answer)

    return await asked(reply, limit)


def _first_lines(file: File, budget: int) -> File:
    content, lines = clip(file.content, budget)
    last = file.start_line + lines - 1
    rest = [f"cut at line {last}; call again with start_line={last + 1}"] if last < file.end_line else []
    return replace(file, content=content, end_line=last, warnings=file.warnings + rest)


def _with_footer(text: str, answer: Answer | FileAnswer | OutlineAnswer | SearchAnswer) -> Reply:
    return Reply(f"{text}\n{footer(answer.snapshots, answer.warnings)}", answer)
