"""Which lines of a span match a query."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain

from codewell.search.terms import packed_terms

MAX_MATCHED = 8
_LEAST_SHARE = 0.3  # of what the best line is worth
_REPEATED = 0.8  # what is left of a term's weight each time a chosen line has it


def matched_lines(lines: list[bytes], weights: Mapping[int, float]) -> list[int]:
    """Their indexes, the best first. Lines that add a term come before those that repeat one."""
    wanted = set(weights)
    held: dict[tuple[int, ...], list[int]] = {}  # the lines that have just these terms
    for index, line in enumerate(lines):
        if terms := wanted.intersection(memoryview(b"".join(packed_terms(line))).cast("I")):
            held.setdefault(tuple(sorted(terms)), []).append(index)
    spread = Counter(chain.from_iterable(terms * len(indexes) for terms, indexes in held.items()))
    # A term that is on nearly every line singles out none.
    left = {term: weights[term] * (1 - (count - 1) / len(lines)) for term, count in spread.items()}
    chosen: list[int] = []
    least = 0.0
    while held and len(chosen) < MAX_MATCHED:
        worth, _, best = max((sum(map(left.__getitem__, own)), -at[0], own) for own, at in held.items())
        if worth <= least:
            break
        least = least or _LEAST_SHARE * worth
        chosen.append(held[best].pop(0))
        if not held[best]:
            del held[best]
        for term in best:
            left[term] *= _REPEATED
    return chosen
