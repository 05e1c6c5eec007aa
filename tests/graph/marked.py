"""A graph over texts in memory, and expectations written beside the code that they are about.

A line that ends in `-> a, b` has resolved calls to exactly those definitions, each given by the end of
`path:Qualified.name`. `-> nothing` expects none, and `?a` expects a possible call. Every resolved call must
also be found from the other end, among its target's callers.
"""

import re
from textwrap import dedent

from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.graph.routes.sketch import SKETCHED
from codewell.languages.facts import extract_facts, route_syntax
from codewell.languages.parse import parse
from codewell.languages.table import LANGUAGES, language_of_path

_MARK = re.compile(r" +(?:#|//|--) -> (.*)$", re.MULTILINE)


class Texts:
    def __init__(self, texts):
        self._texts = texts
        self.languages = {path: language_of_path(path) or "text" for path in texts}

    def analyses(self, paths):
        sources = {path: (self._texts[path].encode(), self.languages[path]) for path in paths}
        parsed = {path: parse(*source) for path, source in sources.items()}
        return {
            path: (one.definitions, extract_facts(one, *sources[path])) for path, one in parsed.items() if one
        }

    def texts(self, paths):
        return {path: self._texts[path] for path in paths}

    def files_mentioning(self, name):
        return [
            path for path, text in self._texts.items() if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        ]

    files_defining = files_mentioning


class SketchedTexts(Texts):
    def files_defining(self, name):
        if name != SKETCHED:
            return super().files_defining(name)
        return [
            path for path, text in self._texts.items() if route_syntax(text.encode(), self.languages[path])
        ]


def graph_of(files):
    return Graph(Texts({path: _MARK.sub("", dedent(text)) for path, text in files.items()}), LANGUAGES)


def label(symbol):
    return f"{symbol.file.path}:{symbol.definition.qualified}"


def find(graph, place):
    path, _, name = place.partition(":")
    file = graph.files[path]
    return (
        next(one for one in file.symbols() if one.definition.qualified == name) if name else Symbol(file, -1)
    )


def edges(graph, place, direction):
    """Each as `kind other`, with `?` before a possible one."""
    found = graph.hop(find(graph, place), direction).edges
    others = [edge.source if direction == "in" else edge.target for edge in found]
    return [
        f"{'?' if e.doubt else ''}{e.kind} {other.definition.qualified}"
        for e, other in zip(found, others, strict=True)
    ]


def check(files):
    graph, expected, found = graph_of(files), {}, {}
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            if mark := _MARK.search(line):
                key = f"{path}:{number} {line[: mark.start()].strip()}"
                expected[key] = sorted(set(mark[1].split(", ")) - {"nothing"})
                found[key] = sorted(_calls(graph, graph.files[path], number, expected[key]))
    assert expected
    wrong = {key: calls for key, calls in found.items() if calls != expected[key]}
    assert not wrong, wrong
    return graph


def _calls(graph, file, line, wanted):
    calls = set()
    for index, site in file.sites_between(line, line):
        for edge in graph.edges_at(file, index, site):
            if edge.kind == "calls":
                full = f"{label(edge.target)}@{edge.target.definition.start_line}"
                marks = [mark for mark in wanted if mark.startswith("?") == bool(edge.doubt)]
                matched = [
                    m for m in marks if re.search(rf"(^|[/:]){re.escape(m.lstrip('?'))}(@\d+)?$", full)
                ]
                is_mutual = edge.doubt or edge in graph.hop(edge.target, "in").edges
                calls.update(
                    matched if matched and is_mutual else [] if edge.doubt else [f"{full} {is_mutual=}"]
                )
    return calls
