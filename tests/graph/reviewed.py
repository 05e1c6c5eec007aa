"""A review of texts in memory, with its expectations written beside the code that they are about.

A file is written once for both sides: `[[old|>new]]` stands where they differ, and a file that one side
leaves empty is not there. A line that ends in `!error` or `!warning` is a use that a finding lists with that
certainty; no other line may be listed.
"""

import re
from textwrap import dedent

from codewell.graph.changes import Version, changes_between
from codewell.graph.graph import Graph
from codewell.graph.review.review import breaks
from codewell.graph.review.sides import Sides
from codewell.languages.syntax import read_syntax
from codewell.languages.table import LANGUAGES
from tests.graph.marked import SketchedTexts

_EDIT = re.compile(r"\[\[(.*?)\|>(.*?)\]\](?!\])", re.DOTALL)
_MARK = re.compile(r" +!(error|warning)$", re.MULTILINE)


def side(files, number):
    texts = {path: _EDIT.sub(rf"\{number}", dedent(text)) for path, text in files.items()}
    return {path: text for path, text in texts.items() if text.strip()}


def sides_of(files):
    old, new = ({path: _MARK.sub("", text) for path, text in side(files, n).items()} for n in (1, 2))
    return sides_between(old, new)


def sides_between(old, new):
    graphs = [Graph(SketchedTexts(texts), LANGUAGES) for texts in (old, new)]
    paths = sorted(path for path in old | new if old.get(path) != new.get(path))

    def versions(path):
        pairs = zip(graphs, (old, new), strict=True)
        return [Version(graph.files[path], texts[path]) if path in texts else None for graph, texts in pairs]

    def read(sources):
        return [read_syntax(one.text.encode(), one.language, one.question) for one in sources]

    changes = [change for path in paths for change in changes_between(*versions(path))]
    return Sides(*graphs, paths, changes, read)


def check(files):
    """Returns each finding as `kind symbol`."""
    lines = {path: text.split("\n") for path, text in side(files, 2).items()}
    expected = {
        f"{path}:{number} {line.strip()}"
        for path, own in lines.items()
        for number, line in enumerate(own, 1)
        if _MARK.search(line)
    }
    findings, found = breaks(sides_of(files)), {}
    for finding in findings:
        for use in finding.uses:
            is_sure = finding.level == "error" and (finding.kind != "removed_but_used" or not use.reason)
            code = _MARK.sub("", lines[use.file.path][use.line - 1]).strip()
            found[f"{use.file.path}:{use.line} {code}  !{'error' if is_sure else 'warning'}"] = use.reason
    missed, wrong = expected - found.keys(), {key: found[key] for key in found.keys() - expected}
    assert not missed and not wrong, f"missed: {sorted(missed)}\nwrong: {wrong}"
    return sorted(f"{finding.kind} {finding.symbol.definition.qualified}" for finding in findings)
