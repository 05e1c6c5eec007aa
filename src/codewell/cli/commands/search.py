"""`search`, in a module of its own so that it loads no more than it needs."""

import sys
from typing import Annotated

import typer

from codewell.cli.arguments import JsonOption, RefOption
from codewell.cli.results import print_results
from codewell.cli.use_cases import ask_about_code
from codewell.model.answers import Detail, Group, Mode, SearchRequest
from codewell.service.search.filters import MAX_QUERY_CHARS, MAX_RESULTS
from codewell.service.search.search import search

app = typer.Typer()


# An unknown option is the query, so that `codewell search --some-flag` finds that flag.
@app.command("search", context_settings={"ignore_unknown_options": True})
def search_command(
    query: Annotated[
        str,
        typer.Argument(
            help="A description, a name, an error or a stack trace; - reads stdin. "
            "One line may hold repo:, file:, lang: and sym: filters."
        ),
    ],
    repo: Annotated[
        list[str] | None,
        typer.Option(help="A name, a folder or a git URL; repeat it for several, or give * for all."),
    ] = None,
    ref: RefOption = None,
    path: Annotated[str | None, typer.Option(help="Only this folder, or this glob.")] = None,
    lang: Annotated[str | None, typer.Option(help="Only these languages, by comma.")] = None,
    mode: Annotated[
        Mode, typer.Option(help="auto ranks; exact and regex list every matching line.")
    ] = "auto",
    limit: Annotated[int | None, typer.Option(help="Default: 5 results, or 100 lines. At most 100.")] = None,
    group: Annotated[Group, typer.Option(help="file gives each file once.")] = "function",
    detail: Annotated[Detail, typer.Option(help="brief gives places and signatures, with no code.")] = "full",
    cursor: Annotated[str | None, typer.Option(help="Continue an exact or regex search.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what each result's score is made of.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Find code by what it does, by name, or by its exact text."""
    if query == "-":
        query = sys.stdin.read(MAX_QUERY_CHARS * 10).removeprefix("\ufeff").rstrip("\r\n")
    if limit is None:
        limit = 5 if mode == "auto" else MAX_RESULTS
    request = SearchRequest(query, repo, ref, path, lang, mode, limit, cursor, explain, group, detail)
    print_results(ask_about_code(search, request, "POST /api/code/search"), mode, as_json=as_json)
