"""Ranks records by their words (BM25) and their meaning, in equal parts."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np

from codewell.features.memory.model.index import Findings
from codewell.search import bm25
from codewell.search.query import parse_query
from codewell.search.terms import term, words

LENGTH_WEIGHT = 0.6  # BM25's b
MIN_COSINE = 0.25  # below it, a record that shares no word with the query is unrelated
MIN_PIECE_CHARS, PIECE_CHARS = 120, 500  # the local model reads about 500 characters
EMBEDDED_CHARS = 20_000


def terms_of(query: str, *, every_word: bool) -> list[int]:
    if every_word:
        return list(dict.fromkeys(map(term, words(query))))
    return parse_query(query).word_terms


def rank(found: Sequence[Findings], count: int, *, every_word: bool) -> list[tuple[str, float]]:
    """The best ids, with scores from 0 to 1. Statistics count only what the caller may see."""
    total = sum(int(part.chosen.sum()) for part in found)
    if not total:
        return []
    usual_length = max(sum(float(part.lengths[part.chosen].sum()) for part in found) / total, 1)
    holding = [
        sum(len(slots) for slots, _ in same) for same in zip(*(p.postings for p in found), strict=True)
    ]
    rarities = bm25.rarity(np.array(holding), total)
    weights = rarities / rarities.sum()
    best: list[tuple[float, float, str]] = []
    for part in found:
        scores, matched = np.zeros(len(part.chosen)), np.zeros(len(part.chosen), np.int32)
        for weight, (slots, counts) in zip(weights, part.postings, strict=True):
            scores[slots] += weight * bm25.saturation(
                counts, part.lengths[slots], usual_length, LENGTH_WEIGHT
            )
            matched[slots] += 1
        fits = matched >= max(len(weights) if every_word else 1, 1)
        if part.cosines is not None:
            fits |= part.chosen & (part.cosines >= MIN_COSINE)
            scores = (scores + part.cosines) / 2
        slots = np.flatnonzero(fits)[::-1]
        if len(slots) > count:
            slots = slots[scores[slots] >= np.partition(scores[slots], -count)[-count]]
            slots = slots[np.lexsort((part.created[slots], scores[slots]))[-count:]]
        best += [(float(scores[slot]), float(part.created[slot]), part.ids[slot]) for slot in slots]
    return [(record_id, round(score, 4)) for score, _, record_id in sorted(best, reverse=True)[:count]]


def pieces(text: str) -> list[str]:
    """What is embedded: paragraphs, the short joined to the next. Past the last, only words find a text."""
    text = text[:EMBEDDED_CHARS]
    shortest, paragraphs = max(MIN_PIECE_CHARS, len(text) // 40), [""]
    for paragraph in re.split(r"\n\s*\n", text):
        if len(paragraphs[-1]) >= shortest:
            paragraphs.append("")
        paragraphs[-1] += f" {paragraph}"
    return [piece for one in paragraphs for piece in textwrap.wrap(one.strip(), PIECE_CHARS)] or ["."]


def excerpt(text: str, query: str, size: int) -> str:
    """The stretch that holds the most words of the query."""
    flat = " ".join(text.split())
    if len(flat) <= size:
        return flat
    wanted = set(terms_of(query, every_word=False))
    terms = {run: wanted.intersection(map(term, words(run))) for run in set(re.findall(r"\w+", flat))}
    hits = [(m.start(), terms[m.group()]) for m in re.finditer(r"\w+", flat) if terms[m.group()]][:300]
    reach = size * 3 // 4
    spans = (
        (len(set().union(*(t for at, t in hits if 0 <= at - first < reach))), -first) for first, _ in hits
    )
    start = min(max(-max(spans, default=(0, 0))[1] - size // 8, 0), len(flat) - size)
    cut = flat[start : start + size]
    cut = f"…{cut[1:]}" if start else cut
    return f"{cut[:-1]}…" if start + size < len(flat) else cut
