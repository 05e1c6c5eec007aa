"""`access list`, `access allow`, `access remove` and `access log`."""

from typing import Annotated, Literal

import typer

from codewell.cli.arguments import JsonOption, print_answer
from codewell.cli.use_cases import ask
from codewell.model.access import Access, AccessRule, AuditEvent, AuditRequest, PersonInfo, RemoveRuleRequest
from codewell.model.wording import counted
from codewell.service.auth import rules
from codewell.settings import comma_list

access = typer.Typer(no_args_is_help=True, help="Say who may sign in to the server, and see who has.")
app = typer.Typer()
app.add_typer(access, name="access")

Who = Annotated[
    str,
    typer.Argument(
        help="github:ORG, github:ORG/TEAM, github:@LOGIN, gitlab:GROUP, oidc:GROUP or oidc:@EMAIL."
    ),
]


@access.command("list")
def list_all(as_json: JsonOption = False) -> None:
    """List the rules, and the people who have signed in."""
    answer = ask(rules.describe_access, None, "GET /api/access")
    text = "\n".join([_rules(answer), *(["", *map(_person, answer.people)] if answer.people else [])])
    print_answer(answer, text, answer.warnings, as_json=as_json)


@access.command("allow")
def allow(
    who: Who,
    role: Annotated[
        Literal["owner", "collaborator"], typer.Option(help="Owners read everything, and manage the server.")
    ] = "collaborator",
    repo: Annotated[
        list[str] | None,
        typer.Option(help="A name or pattern to grant, of what their own host does not have; repeat it."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Let a group or a person sign in, or replace their rule."""
    repos = [name for given in repo or () for name in comma_list(given)]
    answer = ask(rules.allow, AccessRule(who, role, repos), "PUT /api/access")
    print_answer(answer, _rules(answer), answer.warnings, as_json=as_json)


@access.command("remove")
def remove(who: Who, as_json: JsonOption = False) -> None:
    """Remove a rule. Whoever no other rule names is refused from their next request."""
    answer = ask(rules.remove_rule, RemoveRuleRequest(who), "DELETE /api/access")
    print_answer(answer, _rules(answer), answer.warnings, as_json=as_json)


@access.command("log")
def log(
    who: Annotated[
        str | None, typer.Argument(help="Only what this user did, or what was done to them.")
    ] = None,
    before: Annotated[int | None, typer.Option(help="Only events older than the one with this id.")] = None,
    limit: Annotated[int, typer.Option(help="How many events.")] = 100,
    as_json: JsonOption = False,
) -> None:
    """Show sign-ins and changes of access, the newest first."""
    answer = ask(rules.read_log, AuditRequest(who, before, limit), "GET /api/access/log")
    more = [f"there are older events; add --before {answer.next_before}"] if answer.next_before else []
    print_answer(answer, "\n".join(map(_event, answer.events)) or "Nothing is logged.", more, as_json=as_json)


def _rules(answer: Access) -> str:
    lines = ("  ".join([rule.who, rule.role, ", ".join(rule.repos)]).rstrip() for rule in answer.rules)
    return "\n".join(lines) or "There are no rules."


def _person(person: PersonInfo) -> str:
    reads = counted(person.repos, "repository", "repositories")
    facts = [person.user, person.role, person.state, reads, f"confirmed {person.checked_at}", person.error]
    return "  ".join(filter(None, facts))


def _event(event: AuditEvent) -> str:
    by = f"by {event.actor}" if event.actor not in (None, event.subject) else None
    origin = f"from {event.address}" if event.address else None
    return "  ".join(filter(None, [event.at, event.subject, event.action, event.detail, by, origin]))
