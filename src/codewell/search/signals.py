"""What the ranker knows of a chunk. `file_signals.py` has what it knows of a file.

To add a signal, yield it from its group's function. It counts once the ranker has been trained again.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from codewell.search.arrays import at, groups, positions, total
from codewell.search.corpus import Numbers, Scores
from codewell.search.parts import Part
from codewell.search.postings import Field, Role
from codewell.search.shortlist import Shortlist

RAISES, LOWERS, EITHER = 1, -1, 0
_ROLES = {f"is_{role.name.lower()}": role.value for role in Role}


class Signal(NamedTuple):
    group: str
    name: str
    values: Scores
    direction: int = RAISES  # what more of it may do to a score


@cache
def in_part(name: str, part: Part | None) -> str:
    return name if part is None else f"{name}_in_{part.name.lower()}"


def chunk_signals(s: Shortlist) -> dict[str, Signal]:
    """How each chunk matches the query. A file has the best of its chunks' too."""
    return {signal.name: signal for group in (_words, _parts, _names, _trace, _graph) for signal in group(s)}


def function_signals(s: Shortlist, of_chunks: dict[str, Signal], rows: Numbers) -> list[Signal]:
    """All that decides between the chunks of one file, for these of the shortlist's."""
    of_all = (*of_chunks.values(), *_within_file(s, of_chunks))
    of_rows = [Signal(group, name, values[rows], direction) for group, name, values, direction in of_all]
    return [*of_rows, *_priors(s, rows), *about_the_query(s, len(rows))]


def _words(s: Shortlist) -> Iterator[Signal]:
    yield Signal("words", "words", s.bm25(Field.WORD))
    yield Signal("words", "share", s.coverage(Field.WORD))
    yield Signal("words", "word_pairs", s.bm25(Field.PAIR))
    yield Signal("words", "comments", s.bm25(Field.COMMENT), EITHER)
    yield Signal("words", "strings", s.bm25(Field.STRING))
    found = s.found(Field.WORD)
    rarity = s.evidence.rarity(Field.WORD) / np.log1p(s.evidence.scope.chunk_count)
    weights = rarity**4 * s.query.terms.weights()
    yield Signal("words", "rare_words", total(found, weights[found.terms], len(s.chunks)))


def _parts(s: Shortlist) -> Iterator[Signal]:
    for part in Part:
        yield Signal("parts", in_part("words", part), s.bm25(Field.WORD, part))
    for part in (Part.TITLE, Part.NAMED):
        yield Signal("parts", in_part("share", part), s.coverage(Field.WORD, part))
    for part in (Part.TITLE, Part.CODE):
        yield Signal("parts", in_part("word_pairs", part), s.bm25(Field.PAIR, part))
    yield Signal("parts", "strings_in_output", s.coverage(Field.STRING, Part.OUTPUT))


def _names(s: Shortlist) -> Iterator[Signal]:
    terms, count = s.query.terms, len(s.chunks)
    for part in (None, Part.TITLE):
        yield Signal("names", in_part("name_share", part), s.coverage(Field.OWN_NAME, part))
    yield Signal("names", "defined_share", s.coverage(Field.NAME))
    found = s.found(Field.OWN_NAME)
    covered = total(found, np.minimum(terms.weights(), 1)[found.terms], count)
    length = np.maximum(s.corpus.chunk_lengths[Field.OWN_NAME][s.chunks], 1)
    yield Signal("names", "name_covered", covered / length)

    namesakes = np.bincount(s.evidence.in_chunks(Field.DEFINES).terms, minlength=len(terms.values))
    values = np.array(terms.values, np.int64)
    names, owners = positions(values, s.names), positions(values, s.owners)
    yield Signal("names", "named", at(terms.weights() / np.sqrt(np.maximum(namesakes, 1)), names))
    for part in (Part.TITLE, Part.TRACE):
        yield Signal("names", in_part("named", part), at(terms.weights(part), names))
    owner_named = at(terms.weights(), owners)
    yield Signal("names", "owner_named", owner_named)
    yield Signal("names", "owner_named_in_title", at(terms.weights(Part.TITLE), owners))
    yield Signal("names", "named_with_owner", at(terms.weights(), names) * owner_named)
    members = np.array([owner << 31 ^ name for owner, name in s.query.members], np.int64)
    is_member = positions(members, s.owners << 31 ^ s.names) < len(members)
    yield Signal("names", "named_as_member", is_member.astype(np.float64))

    found = s.found(Field.DEFINES_EXACTLY)
    prominence = s.query.names.weights()[found.terms] * np.sqrt(found.counts)
    yield Signal("names", "defines", total(found, prominence, count))


def _trace(s: Shortlist) -> Iterator[Signal]:
    frames, near = np.zeros(len(s.chunks)), np.zeros(len(s.chunks))
    for depth, (file, line) in reversed(list(enumerate(s.evidence.frames))):
        place = s.place(file, line)
        frames[place] = 1 / (depth + 1)
        # The trace may be of another version, where the lines were a little different.
        near[(abs(np.arange(len(near)) - place) <= 2) & (s.file_of == s.file_of[place])] = frames[place]
    yield Signal("trace", "frame", frames)
    yield Signal("trace", "near_frame", near)


def _graph(s: Shortlist) -> Iterator[Signal]:
    yield Signal("graph", "calls_named", s.bm25(Field.CALLS))
    yield Signal("graph", "called_by_tests", s.leads.calls_of_tests.to(s.names))
    for name, calls in (("named", s.leads.calls_of_named), ("matches", s.leads.calls_of_matches)):
        yield Signal("graph", f"called_by_{name}", calls.to(s.names))
        yield Signal("graph", f"helper_of_{name}", calls.within(s.files[s.file_of], s.names))


def _within_file(s: Shortlist, of_chunks: dict[str, Signal]) -> Iterator[Signal]:
    words = s.within_file(of_chunks["words"].values)
    yield Signal("words", "words_within_file", words)
    for name in ("share", "rare_words", "name_share", "named"):
        signal = of_chunks[name]
        yield Signal(signal.group, f"{name}_within_file", s.within_file(signal.values))
    yield Signal("words", "telling_words", s.telling(Field.WORD))
    yield Signal("words", "telling_pairs", s.telling(Field.PAIR))
    yield Signal("names", "telling_name", s.telling(Field.OWN_NAME))
    for part in (Part.TITLE, Part.NAMED):
        yield Signal("parts", in_part("telling_words", part), s.telling(Field.WORD, part))

    # The pieces of a long function, the members of a class, and neighbours speak for each other.
    for name, which in (("function", s.functions), ("class", groups(s.file_of << 32 | s.owners))):
        best = np.zeros(len(s.chunks))
        np.maximum.at(best, which, words)
        yield Signal("words", f"words_of_its_{name}", best[which])
    beside, is_joined = np.zeros(len(words)), s.file_of[1:] == s.file_of[:-1]
    beside[1:] = words[:-1] * is_joined
    beside[:-1] += words[1:] * is_joined
    yield Signal("words", "words_of_neighbours", beside)


def _priors(s: Shortlist, rows: Numbers) -> Iterator[Signal]:
    chunks, symbols = s.chunks[rows], s.symbols.take(rows)
    words, comments, calls = (
        s.corpus.chunk_lengths[field][chunks] for field in (Field.WORD, Field.COMMENT, Field.CALLS)
    )
    first, last = s.corpus.lines.take(chunks, axis=0).T
    counts = {
        "lines": last - first,
        "code_words": np.maximum(words - comments, 0),
        "calls": calls,
        "piece": symbols["piece"],
        "pieces": symbols["pieces"],
        "namesakes": np.bincount(s.functions)[s.functions[rows]] / np.maximum(symbols["pieces"], 1),
    }
    for name, values in zip(counts, np.log1p(np.array(list(counts.values()), np.float64)), strict=True):
        yield Signal("priors", name, values, EITHER)
    yield Signal("priors", "comment_share", comments / np.maximum(words, 1), EITHER)
    yield Signal("priors", "is_first", (rows == s.starts[s.file_of[rows]]).astype(np.float64), EITHER)
    has_role = np.array(list(_ROLES.values()))[:, None] == symbols["role"]
    for name, values in zip(_ROLES, has_role.astype(np.float64), strict=True):
        yield Signal("priors", name, values, EITHER)


def about_the_query(s: Shortlist, count: int) -> Iterator[Signal]:
    """The same for every candidate, so they only change what the other signals are worth."""
    facts = {
        "query_words": len(s.query.words),
        "query_vagueness": s.evidence.vagueness,
        "query_seeks_a_change": s.query.intent == "change",
    }
    rows = np.array(list(facts.values()), np.float64)[:, None].repeat(count, axis=1)
    return (Signal("query", name, values, EITHER) for name, values in zip(facts, rows, strict=True))


def function_meaning_signals(s: Shortlist, by_words: Scores, rows: Numbers) -> Iterator[Signal]:
    """Of these chunks, which have those scores so far."""
    yield from and_if_vague(s, "meaning", s.evidence.chunk_meaning[s.chunks[rows]])
    yield from and_if_vague(s, "doubt_of_words", -by_words)


def and_if_vague(s: Shortlist, name: str, values: Scores) -> Iterator[Signal]:
    """Meaning counts for more when the words match poorly."""
    yield Signal("meaning", name, values)
    yield Signal("meaning", f"{name}_if_vague", values * s.evidence.vagueness)
