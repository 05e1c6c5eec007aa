from typing import Annotated

import typer

from codewell.cli.arguments import JsonOption, RefOption, RepoOption
from codewell.cli.results import print_results
from codewell.cli.use_cases import ask_about_code
from codewell.model.answers import RelatedRequest
from codewell.service.search.related import related

app = typer.Typer()


@app.command("related")
def command(
    target: Annotated[str, typer.Argument(help="path:line, or a symbol.")],
    repo: RepoOption = None,
    ref: RefOption = None,
    limit: Annotated[int, typer.Option(help="At most 100.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Find code that resembles the code at a line."""
    request = RelatedRequest(target, None, repo, ref, limit)
    print_results(ask_about_code(related, request, "GET /api/code/related"), as_json=as_json)
