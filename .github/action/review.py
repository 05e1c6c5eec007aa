"""The step of the GitHub Action that reviews: it finds the base, fetches what is lacking, and reports."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, cast, get_args

from codewell.cli.use_cases import ask_about_code
from codewell.errors import CodewellError, InvalidInput, NotFound, SourceError
from codewell.indexer.collector import collect
from codewell.model.graph import MAX_LIMIT
from codewell.model.impact import ImpactAnswer, ImpactRequest, Level, Runner
from codewell.service.core import Session
from codewell.service.graph.impact import impact
from codewell.service.graph.markdown import impact_markdown
from codewell.service.graph.sarif import impact_sarif

DEPTHS = (50, 500, 5000)  # to which a shallow history is fetched, until it shows where the branches parted
MAX_ANNOTATIONS = 50  # all that GitHub shows of a job


class Checkout:
    def __init__(self, token: str) -> None:
        self._variables = dict(os.environ)
        if token:
            key = f"http.{os.environ['GITHUB_SERVER_URL']}/.extraheader"
            secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
            # The empty value drops the header that the checkout may have left, since two are refused.
            for number, value in enumerate(["", f"AUTHORIZATION: basic {secret}"]):
                self._variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
            self._variables["GIT_CONFIG_COUNT"] = "2"
        self.head = self.git("rev-parse", "HEAD")
        self._is_shallow = self.git("rev-parse", "--is-shallow-repository") == "true"

    def git(self, *arguments: str, may_fail: bool = False) -> str:
        done = subprocess.run(["git", *arguments], env=self._variables, capture_output=True, input=b"")
        if done.returncode and not may_fail:
            raise SourceError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace").strip()

    def parents(self) -> list[str]:
        """From the commit's own text, since a shallow checkout hides them."""
        header = self.git("cat-file", "commit", self.head).partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def fetch(self, *refs: str, depth: int = 1) -> str:
        """Returns the first one's commit. A whole history stays whole."""
        limit = [f"--depth={depth}"] if self._is_shallow else []
        self.git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *limit, "--", "origin", *refs)
        return self.git("rev-parse", "FETCH_HEAD^{commit}")

    def fork_point(self, base: str) -> str:
        for depth in DEPTHS:
            commit = self.fetch(base, *([self.head] if self._is_shallow else []), depth=depth)
            if found := self.git("merge-base", commit, self.head, may_fail=True):
                return found
        raise NotFound(f"{base} and the checkout have no common ancestor within {DEPTHS[-1]:,} commits")

    def fetch_contents(self, base: str) -> None:
        """Codewell never fetches on its own. A diff makes git get all the files that it lacks at once."""
        if self.git("config", "remote.origin.promisor", may_fail=True) == "true":
            nothing = self.git("hash-object", "-t", "tree", "--stdin")
            for pair in ((nothing, self.head), (base, self.head)):
                self.git("diff", "--shortstat", "--no-renames", "--no-ext-diff", "--no-textconv", *pair)


def find_base(checkout: Checkout, given: str, event: dict[str, Any]) -> str:
    if given:
        return checkout.fork_point(given.removeprefix("origin/"))
    if pull_request := event.get("pull_request"):
        parents = checkout.parents()
        if parents[1:] == [pull_request["head"]["sha"]]:  # GitHub's trial merge
            return checkout.fetch(parents[0])
        if checkout.head != pull_request["head"]["sha"]:
            raise InvalidInput("the checkout is not of the pull request; check out its merge or its head")
        return checkout.fork_point(pull_request["base"]["sha"])
    if group := event.get("merge_group"):
        return checkout.fetch(group["base_sha"])
    if event.get("before", "").strip("0") and not event.get("forced"):
        return checkout.fetch(event["before"])
    return checkout.fork_point(event["repository"]["default_branch"])


async def review(session: Session, request: ImpactRequest) -> ImpactAnswer:
    """What the index no longer needs goes now, and not in the background while the cache is being saved."""
    answer, core = await impact(session, request), session.core
    await collect(core.database, core.settings.keep_seconds)
    core.backlog.has_garbage = False
    return answer


def command(name: str, message: str, **properties: object) -> str:
    """A workflow command, in which all that was given stays text."""

    def escaped(text: str, signs: str) -> str:
        return "".join(f"%{ord(sign):02X}" if sign in signs else sign for sign in text)

    in_message = "%\r\n"
    listed = ",".join(f"{key}={escaped(str(value), in_message + ':,')}" for key, value in properties.items())
    return f"::{f'{name} {listed}'.strip()}::{escaped(message, in_message)}"


def annotations(answer: ImpactAnswer) -> list[str]:
    """They show in the pull request's checks, also for lines that it did not change."""
    found = []
    for finding in answer.findings:
        for use in finding.uses:
            message = f"{finding.message} ({use.reason})" if use.reason else finding.message
            place = {"file": use.file_path, "line": use.line}
            if use.repo != answer.snapshots[-1].repo:
                message += f": {use.repo} {use.file_path}:{use.line}"
                place = {"file": finding.file_path, "line": finding.line}
            found.append(command(finding.level, message, **place, title=finding.kind))
    return found[:MAX_ANNOTATIONS]


def report(answer: ImpactAnswer, commit: str, fail_on: str) -> None:
    variables = os.environ
    code_url = f"{variables['GITHUB_SERVER_URL']}/{variables['GITHUB_REPOSITORY']}/blob/{commit}/"
    markdown = impact_markdown(answer, code_url=code_url)
    files = {"markdown": ("review.md", markdown), "sarif": ("review.sarif", json.dumps(impact_sarif(answer)))}
    if answer.selection:
        files["tests"] = "tests.txt", "\n".join(answer.selection.arguments)
    outputs: dict[str, object] = {
        "errors": answer.total_findings.get("error", 0),
        "warnings": answer.total_findings.get("warning", 0),
        "failed": json.dumps(fail_on != "never" and answer.has_finding(cast(Level, fail_on))),
    }
    for kind, (name, text) in files.items():
        path = outputs[f"{kind}-file"] = Path(variables["RUNNER_TEMP"], "codewell", name)
        path.write_text(text and f"{text}\n", encoding="utf-8")
    append(variables["GITHUB_OUTPUT"], "\n".join(f"{name}={value}" for name, value in outputs.items()))
    append(variables["GITHUB_STEP_SUMMARY"], markdown)
    print(answer.verdict, *annotations(answer), sep="\n")


def append(path: str, text: str) -> None:
    with Path(path).open("a", encoding="utf-8") as file:
        file.write(f"{text}\n")


def main() -> None:
    fail_on, runner = os.environ["INPUT_FAIL_ON"], os.environ["INPUT_TESTS"]
    if fail_on not in ("error", "warning", "never"):
        raise InvalidInput("fail-on must be error, warning or never")
    if runner and runner not in get_args(Runner):
        raise InvalidInput(f"tests must be one of {', '.join(get_args(Runner))}")
    checkout = Checkout(os.environ.pop("INPUT_TOKEN"))
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    base = find_base(checkout, os.environ["INPUT_BASE"], event)
    checkout.fetch_contents(base)
    request = ImpactRequest(
        base, checkout.head, limit=MAX_LIMIT, tests=cast(Runner, runner) or None, notes=False
    )
    report(ask_about_code(review, request, "POST /api/code/impact"), checkout.head, fail_on)


if __name__ == "__main__":
    try:
        main()
    except CodewellError as error:
        sys.exit(command("error", f"Codewell: {error}"))
