"""The findings of a change in SARIF 2.1.0, with what GitHub's code scanning asks of it."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote

from codewell import __version__
from codewell.model.impact import Finding, FindingKind, ImpactAnswer, Level
from codewell.model.wording import listed

MAX_RESULTS = 5000  # all that GitHub shows of a run

Json = dict[str, Any]


class Rule(NamedTuple):
    level: Level
    title: str
    meaning: str
    remedy: str


RULES: dict[FindingKind, Rule] = {
    "removed_but_used": Rule(
        "error",
        "Removed, but still used",
        "A symbol was deleted, renamed or moved, and a use that resolved to it remains.",
        "Update the use, or keep the symbol under its old name.",
    ),
    "call_no_longer_fits": Rule(
        "error",
        "A call no longer fits",
        "A signature changed, and a call that remains cannot match it.",
        "Update the call, or let the signature accept it.",
    ),
    "signature_changed": Rule(
        "warning",
        "A signature changed",
        "A signature changed, and whether this use still fits it could not be judged.",
        "Check the use against the new signature.",
    ),
    "untested": Rule(
        "warning",
        "No test reaches this change",
        "No chain of uses leads from a test to this changed function.",
        "Add a test that runs it.",
    ),
    "note_outdated": Rule(
        "note",
        "A team note may be out of date",
        "A note of the team's is anchored to code that changed.",
        "Confirm the note, rewrite it or delete it.",
    ),
}


class _Result(NamedTuple):
    finding: Finding
    path: str
    line: int
    message: str
    code: str  # which tells it from the finding's other results, wherever its line moves
    column: int = 0  # where that starts


def impact_sarif(answer: ImpactAnswer) -> Json:
    repo, warnings = answer.snapshots[-1].repo, list(answer.warnings)
    found = (result for finding in answer.findings for result in _results(finding, repo))
    results, seen = [], Counter[str]()
    for result in islice(found, MAX_RESULTS):
        identity = "\n".join([result.finding.kind, result.finding.symbol, result.path, result.code])
        digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:16]
        seen[digest] += 1
        results.append(_written(result, f"{digest}:{seen[digest]}"))
    if next(found, None):
        warnings.append(f"only the first {MAX_RESULTS:,} results are given")
    notifications = [{"level": "warning", "message": _message(warning)} for warning in warnings]
    driver = {"name": "Codewell", "version": __version__, "rules": [_rule(kind) for kind in RULES]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _results(finding: Finding, repo: str) -> Iterator[_Result]:
    """One at each use. Those in other repositories have no place in this one but the symbol's."""
    message = finding.message + (f"; it is now {finding.signature}" if finding.signature else "")
    for use in finding.uses:
        if use.repo == repo:
            own = f"{message} ({use.reason})" if use.reason else message
            yield _Result(finding, use.file_path, use.line, own, use.text, use.column)
    if elsewhere := [f"{use.repo} {use.file_path}:{use.line}" for use in finding.uses if use.repo != repo]:
        yield _Result(finding, finding.file_path, finding.line, f"{message}: {listed(elsewhere)}", "")
    elif not finding.uses:
        yield _Result(finding, finding.file_path, finding.line, message, "")


def _written(result: _Result, fingerprint: str) -> Json:
    place = {
        "artifactLocation": {"uri": quote(result.path, errors="replace"), "uriBaseId": "%SRCROOT%"},
        "region": {
            "startLine": result.line,
            "startColumn": result.column + 1,
            "endLine": result.line,
            "endColumn": result.column + 1 + len(result.code),
        },
    }
    return {
        "ruleId": result.finding.kind,
        "ruleIndex": list(RULES).index(result.finding.kind),
        "level": result.finding.level,
        "message": _message(result.message),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _rule(kind: FindingKind) -> Json:
    rule = RULES[kind]
    return {
        "id": kind,
        "name": kind.title().replace("_", ""),
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.meaning},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": rule.level},
    }


def _message(text: str) -> Json:
    """`[a](b)` would be a link."""
    return {"text": text.replace("](", "] (")}
