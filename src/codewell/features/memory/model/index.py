"""The search index of one kind of record, in memory. It is fed the database's changes, in order.

A record's text has a slot. A change retires the slot and adds another, so nothing is ever rewritten.
A posting is 64 bits: the term's 32, the slot's 24, and 8 for how often the term occurs there.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codewell.embeddings.base import Vectors, cosines_with
from codewell.features.memory.model.records import Body, Change, Selection, decode
from codewell.search.terms import packed_terms

GROUPED_BY = ("scope", "audience", "state", "type", "subject", "status")
_group_of = attrgetter(*GROUPED_BY)
_SLOT = np.dtype([("group", "i4"), ("length", "f4"), ("created", "f8"), ("live", "?"), ("embedded", "?")])


@dataclass(frozen=True)
class Findings:
    """Arrays by slot. Only the slots in `chosen` count."""

    ids: list[str]
    chosen: NDArray[np.bool_]
    lengths: NDArray[np.float32]
    created: NDArray[np.float64]
    postings: list[tuple[NDArray[np.int64], NDArray[np.int64]]]  # for each term: slots, and counts
    cosines: Vectors | None  # of each record's nearest piece
    unembedded: int


class _Growing:
    """An array that doubles its room, so that adding a row does not copy the rest."""

    def __init__(self, empty: NDArray[Any]) -> None:
        self._room = self.rows = empty

    def extend(self, more: NDArray[Any]) -> None:
        used, size = len(self.rows), len(self.rows) + len(more)
        if size > len(self._room):
            self._room = np.empty((2 * size, *more.shape[1:]), self._room.dtype)
            self._room[:used] = self.rows
        self._room[used:size] = more
        self.rows = self._room[:size]


class KindIndex:
    def __init__(self, kind: type[Body]) -> None:
        self.kind = kind
        self.tick = 0  # it has been fed every change up to this one
        self._using = threading.Lock()
        self._ids: list[str] = []
        self._slot_of: dict[str, int] = {}
        self._slots = _Growing(np.empty(0, _SLOT))
        self._groups: dict[tuple[str | None, ...], int] = {}
        self._segments: list[NDArray[np.uint64]] = []  # sorted postings, each under half the one before
        self._pieces: dict[int, tuple[_Growing, _Growing]] = {}  # by dimensions: vectors, and their slots

    @property
    def is_worn(self) -> bool:
        """Most slots are retired, so a fresh index would be smaller and quicker."""
        return len(self._ids) > 3 * len(self._slot_of) + 1000

    def feed(self, changes: Sequence[Change]) -> None:
        texts = (decode(self.kind, change.body).search_text() for change in changes)
        added = [(change, text) for change, text in zip(changes, texts, strict=True) if text]
        terms = [b"".join(packed_terms(text.encode())) for _, text in added]
        with self._using:
            self._retire([change.id for change in changes])
            if added:
                self._add([change for change, _ in added], terms)
            self.tick = changes[-1].tick

    def forget(self, ids: Sequence[str]) -> None:
        with self._using:
            self._retire(ids)

    def _retire(self, ids: Sequence[str]) -> None:
        self._slots.rows["live"][[self._slot_of.pop(one) for one in ids if one in self._slot_of]] = False

    def _add(self, changes: list[Change], terms: list[bytes]) -> None:
        first, lengths = len(self._ids), [len(packed) // 4 for packed in terms]
        self._ids += [change.id for change in changes]
        self._slot_of.update((change.id, slot) for slot, change in enumerate(changes, first))
        groups = (self._groups.setdefault(_group_of(change), len(self._groups)) for change in changes)
        described = zip(groups, lengths, changes, strict=True)
        self._slots.extend(
            np.array([(g, n, c.created_at, True, bool(c.packed)) for g, n, c in described], _SLOT)
        )

        slots = np.arange(first, len(self._ids), dtype=np.uint64).repeat(lengths)
        hashes = np.frombuffer(b"".join(terms), "<u4").astype(np.uint64)
        keys, counts = np.unique(hashes << np.uint64(32) | slots << np.uint64(8), return_counts=True)
        segment = keys | np.minimum(counts, 255).astype(np.uint64)
        while self._segments and len(self._segments[-1]) <= 2 * len(segment):
            segment = np.sort(np.concatenate([self._segments.pop(), segment]), kind="stable")
        self._segments.append(segment)

        for size in {change.dimensions for change in changes if change.dimensions}:
            own = {
                slot: c.packed for slot, c in enumerate(changes, first) if c.packed and c.dimensions == size
            }
            vectors, owners = self._pieces.setdefault(
                size, (_Growing(np.empty((0, size), np.float16)), _Growing(np.empty(0, np.int64)))
            )
            vectors.extend(np.frombuffer(b"".join(own.values()), "<f2").reshape(-1, size))
            owners.extend(np.array(list(own)).repeat([len(packed) // (2 * size) for packed in own.values()]))

    def lacking(self, dimensions: int | None, limit: int) -> list[str]:
        """Records without vectors, or without any of that size; the latest first."""
        with self._using:
            slots = self._slots.rows
            has = slots["embedded"] if dimensions is None else self._having(dimensions)
            return [self._ids[slot] for slot in np.flatnonzero(slots["live"] & ~has)[::-1][:limit]]

    def _having(self, dimensions: int) -> NDArray[np.bool_]:
        has = np.zeros(len(self._ids), bool)
        if dimensions in self._pieces:
            has[self._pieces[dimensions][1].rows] = True
        return has

    def look(
        self,
        selection: Selection,
        keep: Callable[[dict[str, Any]], bool] | None,
        terms: Sequence[int],
        query: Vectors | None,
    ) -> Findings:
        """`keep` is a further condition on the columns of `GROUPED_BY`."""
        choices = selection.choices()
        ids = choices.pop("id", None)
        wanted = [(GROUPED_BY.index(name), set(values)) for name, values in choices.items()]
        with self._using:
            slots = self._slots.rows
            kept = (
                all(group[column] in values for column, values in wanted)
                and (keep is None or keep(dict(zip(GROUPED_BY, group, strict=True))))
                for group in self._groups
            )
            chosen = np.fromiter(kept, bool, len(self._groups))[slots["group"]] & slots["live"]
            if selection.since is not None:
                chosen &= slots["created"] >= selection.since
            if ids is not None:
                named = np.zeros_like(chosen)
                named[[self._slot_of[one] for one in ids if one in self._slot_of]] = True
                chosen &= named
            cosines, unembedded = None, 0
            if query is not None and self.kind.embedded:
                cosines = self._cosines(query, chosen)
                unembedded = int((chosen & ~self._having(len(query))).sum())
            postings = [self._postings(term, chosen) for term in terms]
            return Findings(
                self._ids, chosen, slots["length"], slots["created"], postings, cosines, unembedded
            )

    def _postings(self, term: int, chosen: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        bounds = np.array([term << 32, term << 32 | 0xFFFFFFFF], np.uint64)
        parts = [segment[slice(*segment.searchsorted(bounds))] for segment in self._segments]
        found = np.concatenate([np.empty(0, np.uint64), *parts]).view(np.int64)
        found = found[chosen[found >> 8 & 0xFFFFFF]]
        return found >> 8 & 0xFFFFFF, found & 0xFF

    def _cosines(self, query: Vectors, chosen: NDArray[np.bool_]) -> Vectors:
        cosines = np.zeros(len(chosen), np.float32)
        if len(query) in self._pieces and chosen.any():
            vectors, owners = self._pieces[len(query)]
            np.maximum.at(cosines, owners.rows, cosines_with(vectors.rows, query))
        return cosines
