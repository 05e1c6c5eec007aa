"""What a query asks for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from codewell.search.parts import Part, read_parts
from codewell.search.terms import exact_term, pair_terms, term, words
from codewell.search.traits import Trait

Intent = Literal["question", "change"]  # whether it is about code to be read, or code to be changed

MAX_WORDS, MAX_COMPOUNDS, MAX_PAIRS, MAX_NAMES = 110, 70, 200, 100

# What a word counts for by the part that it stands in, until the ranker weighs each part by itself.
_WORTH = np.array([1.0, 0.35, 0.35, 0.2, 0.1, 0.15])

_NAME = re.compile(r"[^\W\d][\w$]*(?:(?:\.|::|->|#|\\|:)[^\W\d][\w$]*)*[?!]?")
_SEPARATOR = re.compile(r"\.|::|->|#|\\|:")
_TICKET = re.compile(r"(?<=[\s(])#\d+\b")  # in a pasted title
_CODE_SHAPED = re.compile(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]|\w(?:\.|::|->)\w")
_STOP_WORDS = frozenset(
    """a about an and are as at be been by can code could did do does done for from had has have how i if in
    into is it its me my of on or our should so than that the their them then there these they this those to
    us via was we were what when where which while who why will with would you your
    handled handles handling implementation implemented implements logic management support used work works
    bug chore feat fix fixed fixes refactor""".split()  # noqa: SIM905
)
_ASKS_FOR = {
    Trait.TEST: re.compile(r"(?<!-)\b(tests?|tested|specs|fixtures?)\b|\btest_|[a-z]Tests?\b", re.IGNORECASE),
    Trait.EXAMPLE: re.compile(r"\b(examples?|samples?|demos?|benchmarks?)\b", re.IGNORECASE),
    Trait.DOCS: re.compile(
        r"\b(docs|documentation|documented|readme|changelog|guide|tutorial|licen[cs]e|release notes)\b",
        re.IGNORECASE,
    ),
    Trait.GENERATED: re.compile(r"\b(generated|vendored) (code|files?)\b", re.IGNORECASE),
    Trait.DATA: re.compile(r"\b(workflows?|ci|(config\w*|settings|yaml|toml|json) files?)\b", re.IGNORECASE),
}
# The title of a commit or a ticket. Without its capital, "remove a user" describes code that is there.
_CHANGE = re.compile(
    r"^\W*(?:(?i:fix|revert|bump|refactor|deprecat|improv|simplify|don't|do not)|Add|Remov|Updat|Us|Mak"
    r"|Support|Allow|Avoid|Renam|Replac|Chang|Mov|Drop|Clean|Prevent|Ensur|Correct)(?:e|e?s|ed)?\W+\w"
    r"|#\d|^[\w./()-]{1,30}: "
)
# "tests for the parser" wants tests; "test client" may well want the code that implements one.
_INSISTS = re.compile(
    r"\b(?:(?:tests?|specs|examples?|docs|documentation|guide|tutorial) (?:for|of|on|about|that|which)"
    r"|tested|documented|readme|changelog|in the (?:docs|tests|examples))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Terms:
    """Some of a query's terms. `in_parts` has a row for each `Part`: 1 for a term that is there once."""

    values: list[int]
    in_parts: NDArray[np.float64]

    def weights(self, part: Part | None = None) -> NDArray[np.float64]:
        return self._weights[part]

    @cached_property
    def _weights(self) -> dict[int | None, NDArray[np.float64]]:
        return {None: _overall(self.in_parts), **dict(enumerate(self.in_parts))}


@dataclass(frozen=True)
class Query:
    text: str
    parts: list[str]  # the text of each `Part`
    identifier: str | None  # if the whole query is one name: that name, with dots between its parts
    words: list[str]  # those that carry meaning, in the order of their terms
    terms: Terms  # of the words, and then of compounds: names as typed, and neighbours run together
    pairs: Terms
    names: Terms  # what is spelt like a name in code, exactly
    members: set[tuple[int, int]]  # the terms of `Owner.member`, wherever it is written so
    asks_for: Trait  # kinds of file that it mentions
    insists_on: Trait  # and those that it plainly wants

    @property
    def word_terms(self) -> list[int]:
        return self.terms.values[: len(self.words)]

    @cached_property
    def intent(self) -> Intent:
        return "change" if self.is_report or _CHANGE.search(self.parts[Part.TITLE]) else "question"

    @property
    def is_report(self) -> bool:
        """It describes a problem, where another query is a question, a message or a bare trace."""
        return bool(self.parts[Part.TITLE]) and len(self.parts[Part.PROSE].split()) >= 8


def parse_query(text: str) -> Query:
    text = text.strip()
    bare = text.strip("`").removesuffix("()").lstrip("$@")
    is_name = _NAME.fullmatch(bare) and not any("\u3040" <= letter <= "\u9fff" for letter in bare)
    identifier = _SEPARATOR.sub(".", bare) if is_name else None
    parts = read_parts(text)

    every = [words(_TICKET.sub(" ", part)) for part in parts]
    meaningful = [[word for word in own if word not in _STOP_WORDS] for own in every]
    if identifier or not any(meaningful):
        meaningful = every
    stems = {word: term(word) for word in dict.fromkeys(word for own in every for word in own)}
    spelt = {stems[word]: word for own in meaningful for word in own}
    plain = _tally([[stems[word] for word in own] for own in meaningful], MAX_WORDS)

    typed = [_names_in(part) for part in parts]
    typed[Part.TITLE] = [identifier] if identifier else typed[Part.TITLE]
    pieces = {piece: words(piece) for own in typed for name in own for piece in name.split(".")}
    whole = {piece: term("".join(own)) for piece, own in pieces.items()}
    compounds = [[whole[p] for name in own for p in name.split(".") if len(pieces[p]) > 1] for own in typed]
    compounds[Part.TITLE] += [term(first + second) for first, second in pairwise(meaningful[Part.TITLE])]
    joined = _tally(compounds, MAX_COMPOUNDS)

    def pairs_in(sequence: list[str]) -> list[int]:
        if len(sequence) < 2:
            return []
        return list(pair_terms(np.array([stems[word] for word in sequence], np.uint32)).tolist())

    pairs = [pairs_in(own) for own in meaningful]
    pairs[Part.TITLE] = list(dict.fromkeys(pairs_in(every[Part.TITLE]) + pairs[Part.TITLE]))
    pairs[Part.NAMED] = []  # the prose has them
    spellings = [[exact_term(one) for name in own for one in _spellings(name)] for own in typed]
    title = parts[Part.TITLE][:300]
    return Query(
        text=text,
        parts=parts,
        identifier=identifier,
        words=[spelt[stem] for stem in plain.values],
        terms=Terms(plain.values + joined.values, np.concatenate([plain.in_parts, joined.in_parts], 1)),
        pairs=_tally(pairs, MAX_PAIRS),
        names=_tally(spellings, MAX_NAMES),
        members={(whole[a], whole[b]) for own in typed for name in own for a, b in pairwise(name.split("."))},
        asks_for=_kinds_in(title),
        insists_on=_kinds_in(" ".join(_INSISTS.findall(title))),
    )


def _tally(by_part: Sequence[list[int]], most: int) -> Terms:
    """The weightiest, in the order in which they first appear."""
    values = list(dict.fromkeys(value for own in by_part for value in own))
    column = {value: n for n, value in enumerate(values)}
    in_parts = np.zeros((len(by_part), len(values)))
    for part, own in enumerate(by_part):
        for value, count in Counter(own).items() if own else ():
            in_parts[part, column[value]] = 1 if part == Part.TITLE else 3 * count / (count + 2)
    if len(values) <= most:
        return Terms(values, in_parts)
    kept = np.sort(np.argsort(-_overall(in_parts), kind="stable")[:most])
    return Terms([values[n] for n in kept], in_parts[:, kept])


def _overall(in_parts: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(_WORTH @ in_parts)


def _kinds_in(text: str) -> Trait:
    return Trait(sum(trait for trait, pattern in _ASKS_FOR.items() if pattern.search(text)))


def _names_in(text: str) -> list[str]:
    found = ((match.group().rstrip("?!"), match.end()) for match in _NAME.finditer(text))
    return [
        _SEPARATOR.sub(".", name)
        for name, end in found
        if _CODE_SHAPED.search(name) or name.istitle() or text.startswith("(", end)
    ]


def _spellings(name: str) -> list[str]:
    """`a.B.c` may be defined as itself, as `B.c`, or as `c`, and it mentions `B`."""
    parts = name.split(".")
    return list(dict.fromkeys([name, ".".join(parts[-2:]), parts[-1], *parts[-2:-1]]))
