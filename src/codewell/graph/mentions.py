"""Where a name appears in text that no site explains: strings, templates, configuration."""

import re
from collections.abc import Iterable

from codewell.graph.edges import BY_TEXT, Edge
from codewell.graph.files import Files, Symbol, nearest

MAX_MENTIONING = 200  # files
_COMMENT = re.compile(r"\s*(?://|/\*|\*[ /]|\*$|#[ !#]|#$|--)")


def mentions(files: Files, symbol: Symbol, paths: Iterable[str], *, quoted_in: set[str]) -> list[Edge]:
    """In the languages `quoted_in`, whose sites are all known, only a mention in a string counts."""
    name = symbol.definition.name
    word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
    quoted = re.compile(rf"""["'`][\w.:/#-]{{0,200}}{word.pattern}["'`(]""")
    chosen = nearest(paths, symbol.file.path, MAX_MENTIONING)
    texts = files.reader.texts(chosen)
    edges = []
    for file in files.load(path for path in chosen if word.search(texts[path])):
        if name in (file.facts.public or ()):
            continue
        pattern = quoted if file.language in quoted_in else word
        explained = {file.line_at(site.at) for _, site in file.sites_named.get(name, ())}
        declared = {found.signature for found in file.definitions if found.name == name}
        for number, line in enumerate(texts[file.path].split("\n"), 1):
            if name in line and number not in explained and pattern.search(line) and not _COMMENT.match(line):
                text = " ".join(line.split()).rstrip("{:;, ")
                if not any(text in signature or signature in text for signature in declared):
                    edges.append(Edge("references", file.symbol_at(number), symbol, number, BY_TEXT))
    return edges
