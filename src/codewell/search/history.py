"""Commit subjects as a second description of the files that they changed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codewell.model.index import Commit
from codewell.search.terms import packed_terms


class History:
    def __init__(
        self, histories: Sequence[Sequence[Commit]], numbers: Sequence[Mapping[str, int]], file_count: int
    ) -> None:
        subjects, changed = [], []
        counts: list[int] = []  # of each repository
        for commits, number_of in zip(histories, numbers, strict=True):
            for commit in commits:
                if files := [number_of[path] for path in commit.paths if path in number_of]:
                    subjects.append(b"".join(packed_terms(commit.subject.encode())))
                    changed.append(files)
            counts.append(len(changed) - sum(counts))
        self._file_count, self._commit_count = file_count, len(changed)
        sizes = np.array([len(files) for files in changed], np.int64)
        self._change_commits = np.arange(len(changed)).repeat(sizes)
        self._change_files = np.array([file for files in changed for file in files], np.int64)
        self._change_weights = (1 / np.sqrt(sizes)).repeat(sizes)  # a narrow commit says more of each file
        self.churn = np.bincount(self._change_files, self._change_weights, file_count)
        ages = np.concatenate([np.empty(0), *map(np.arange, counts)]).repeat(sizes)
        self.recency = np.bincount(self._change_files, self._change_weights / (ages + 20), file_count)
        terms = np.frombuffer(b"".join(subjects), "<u4").astype(np.int64)
        commit_of = np.arange(len(changed)).repeat([len(subject) // 4 for subject in subjects])
        self._postings = np.unique(terms << 31 | commit_of)

    def relevance(self, terms: Sequence[int], weights: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
        """How well each file's commits match. One close subject outweighs many loose ones."""
        scores = np.zeros(self._commit_count)
        for term, weight in zip(terms, weights.tolist(), strict=True):
            start, end = self._postings.searchsorted([term << 31, (term << 31) + (2**31 - 1)])
            rarity = np.log(1 + self._commit_count / (end - start + 0.5))
            scores[self._postings[start:end] & (2**31 - 1)] += weight * rarity
        by_change = (scores**3)[self._change_commits] * self._change_weights
        return np.cbrt(np.bincount(self._change_files, by_change, self._file_count), dtype=np.float64)
