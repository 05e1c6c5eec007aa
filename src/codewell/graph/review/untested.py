"""Changed functions that no test reaches."""

import re
from collections import deque
from collections.abc import Iterator

from codewell.graph.changes import Change
from codewell.graph.files import Symbol
from codewell.graph.graph import Graph
from codewell.graph.reach import inline_requests
from codewell.graph.review.findings import Finding
from codewell.graph.review.renames import only_renamed
from codewell.graph.review.sides import Sides
from codewell.graph.suite import is_test_code
from codewell.model.code import CALLABLE_KINDS, TYPE_KINDS
from codewell.model.wording import counted

MAX_FOLLOWED = 600  # symbols whose users are looked up, beyond the changed ones

_COMMENT = re.compile(r"\s*(?://|/\*|\*[ /]|\*$|#[ !#]|#$)")


def untested(sides: Sides) -> list[Finding]:
    """Any path counts, however long or doubtful, so that what is reported is out of the tests' sight."""
    renamed = only_renamed(sides.changes, sides.successors)
    changed = [one.symbol for one in sides.changes if _is_new_code(one) and one.symbol not in renamed]
    functions = [symbol for symbol in changed if not is_test_code(sides.new.files, symbol)]
    search = _Search(sides.new, len(functions) + MAX_FOLLOWED)
    answers = {symbol: search.is_reached(symbol) for symbol in functions}
    if unknown := sum(answer is None for answer in answers.values()):
        sides.limits.append(f"whether a test reaches {counted(unknown, 'changed function')} was not settled")
    unreached = {symbol for symbol, answer in answers.items() if answer is False}
    return [
        Finding("untested", "warning", symbol, False, f"no test reaches {symbol.definition.qualified}", [])
        for symbol in functions
        if symbol in unreached and symbol.parent not in unreached
    ]


def _is_new_code(change: Change) -> bool:
    symbol = change.symbol
    if change.status == "deleted" or symbol.definition.kind not in ("function", "method"):
        return False
    is_declaration = symbol.parent.definition.kind == "interface"
    return not is_declaration and not all(_COMMENT.match(line) for line in change.lines)


class _Search:
    def __init__(self, graph: Graph, allowance: int) -> None:
        self._graph, self._allowance = graph, allowance
        self._known: dict[Symbol, bool] = {}

    def is_reached(self, start: Symbol) -> bool | None:
        """None if a limit was met first."""
        toward: dict[Symbol, Symbol | None] = {start: None}
        queue, is_whole = deque([start]), True
        while queue:
            symbol = queue.popleft()
            if (known := self._known.get(symbol)) is False:
                continue
            if not known and self._allowance <= 0:
                return None
            users = [] if known else list(self._users(symbol))
            if known or any(self._known.get(user) or self._is_test(user) for user in users):
                step: Symbol | None = symbol
                while step:
                    self._known[step], step = True, toward[step]
                return True
            self._allowance -= 1
            is_whole = is_whole and not self._graph.hop(symbol, "in").limits
            for user in users:
                if user not in toward:
                    toward[user] = symbol
                    queue.append(user)
        if not is_whole:
            return None
        self._known |= dict.fromkeys(toward, False)
        return False

    def _is_test(self, symbol: Symbol) -> bool:
        return symbol.definition.kind == "test" or is_test_code(self._graph.files, symbol)

    def _users(self, symbol: Symbol) -> Iterator[Symbol]:
        """Importing a file runs its top level, and none of its functions."""
        graph = self._graph
        edges = graph.hop(symbol, "in").edges
        uses = [edge for edge in edges if edge.kind != "imports" or symbol.number < 0]
        uses += [request for edge in uses for request in inline_requests(graph, edge.source, edge.line)]
        yield from (
            edge.source for edge in uses if edge.kind != "inherits" or symbol.definition.kind != "method"
        )
        if symbol.number < 0:
            return
        holder = graph.hierarchy.holder(symbol)
        if holder.definition.kind in CALLABLE_KINDS or (
            holder.definition.kind in TYPE_KINDS and self._is_called_unseen(symbol)
        ):
            yield holder

    def _is_called_unseen(self, member: Symbol) -> bool:
        """By the language or by a library, once its class is in use."""
        hierarchy = self._graph.hierarchy
        if not member.file.is_deep or member.definition.kind != "method" or hierarchy.is_constructor(member):
            return True
        rules = self._graph.resolver.rules_of(member.file)
        is_unused = not self._graph.hop(member, "in").edges
        may_be_required = hierarchy.has_foreign_base(member) or rules.has_implicit_interfaces
        return rules.is_called_implicitly(member.definition.name) or (is_unused and may_be_required)
