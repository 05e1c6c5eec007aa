"""Which lines of a span match a query."""

from collections import Counter
from collections.abc import Mapping

from codewell.search.terms import packed_terms

MAX_MATCHED = 8
_LEAST_SHARE = 0.3  # of what the best line is worth
_REPEATED = 0.8  # what is left of a term's weight each time a chosen line has it


def matched_lines(lines: list[bytes], weights: Mapping[int, float]) -> list[int]:
    """Their indexes, the best first. Lines that add a term come before those that repeat one."""
    held = {
        index: terms
        for index, line in enumerate(lines)
        if (terms := weights.keys() & memoryview(b"".join(packed_terms(line))).cast("I"))
    }
    spread = Counter(term for terms in held.values() for term in terms)
    # A term that is on nearly every line singles out none.
    left = {term: weights[term] * (1 - (count - 1) / len(lines)) for term, count in spread.items()}
    chosen: list[int] = []
    least = 0.0
    while held and len(chosen) < MAX_MATCHED:
        worth = {index: sum(left[term] for term in sorted(terms)) for index, terms in held.items()}
        best = max(worth, key=worth.__getitem__)
        if worth[best] <= least:
            break
        least = least or _LEAST_SHARE * worth[best]
        chosen.append(best)
        for term in held.pop(best):
            left[term] *= _REPEATED
    return chosen
