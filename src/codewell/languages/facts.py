"""What one file says about names, stored per blob for the graph to resolve."""

from functools import cache

from msgspec import msgpack

from codewell.graph import ir
from codewell.languages.parse import Parsed
from codewell.languages.sketcher import Sketcher, Syntax
from codewell.languages.table import LANGUAGES

_ROLES = {"call": ir.CALL, "inherits": ir.INHERIT, "reads": ir.READ}
_MAX_RECEIVER = 60


def extract_facts(parsed: Parsed, source: bytes, language: str) -> bytes:
    if extractor := LANGUAGES[language].extractor:
        facts = extractor(source, parsed.tree, parsed.name_offsets).run()
    else:
        facts = _shallow_facts(parsed, source)
    if syntax := route_syntax(source, language):
        sketch = Sketcher(syntax, source, parsed.name_offsets).run(parsed.tree.root_node)
        facts.routes = msgpack.encode(sketch)
    return ir.encode(facts)


def route_syntax(source: bytes, language: str) -> Syntax | None:
    """How to sketch a file, if it shows any sign of HTTP routes."""
    syntax = _route_syntax(language)
    return syntax if syntax and syntax.pattern.search(source) else None


@cache
def _route_syntax(language: str) -> Syntax | None:
    frameworks = LANGUAGES[language].routes
    return frameworks().syntax if frameworks else None


def _shallow_facts(parsed: Parsed, source: bytes) -> ir.Facts:
    """For a language without an extractor: only the sites that its query captures.

    A `Member` is of a `Builtin` that holds its receiver as written, or of `UNKNOWN` if that is long.
    The file's scope lists the names of local variables, each with the definition that holds it.
    """
    expressions: list[ir.AnyExpression] = [ir.Builtin(name) for name in ir.PRIMITIVES]
    receivers: dict[bytes, int] = {}
    seen = set(parsed.name_offsets)
    for captures in parsed.sites:
        if "import" in captures:
            start, end = captures["import"][0].byte_range
            expressions.append(ir.Import(source[start:end].decode(errors="replace").strip("\"'<> "), start))
            continue
        role = next(key for key in captures if key in _ROLES)
        start, end = captures[role][0].byte_range
        if start in seen:
            continue
        seen.add(start)
        name = source[start:end].decode(errors="replace")
        if "receiver" not in captures:
            expressions.append(ir.Name(name, start, 0, ir.VALUE, _ROLES[role]))
            continue
        first, last = captures["receiver"][0].byte_range
        written = source[first:last] if last - first <= _MAX_RECEIVER else b""
        if written and written not in receivers:
            receivers[written] = len(expressions)
            expressions.append(ir.Builtin(written.decode(errors="replace")))
        expressions.append(ir.Member(name, start, receivers.get(written, ir.UNKNOWN), ir.VALUE, _ROLES[role]))
    variables: dict[str, list[ir.Binding]] = {}
    for name, holder in sorted(parsed.local_variables):
        variables.setdefault(name, []).append(ir.Binding(ir.UNKNOWN, definition=holder))
    scope = ir.Scope(ir.Kind.MODULE, -1, variables)
    return ir.Facts(list(map(len, source.split(b"\n"))), expressions, [scope])
