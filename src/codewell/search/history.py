"""Commit subjects as a second description of the files that they changed."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codewell.model.index import Commit
from codewell.search.terms import packed_terms

_COMMIT_MASK = 2**31 - 1  # a posting has its term above these bits


class Changes:
    """One snapshot's commits that changed a file which it still has, newest first."""

    def __init__(self, commits: Sequence[Commit], number_of: Mapping[str, int]) -> None:
        subjects, changed = [], []
        for commit in commits:
            if files := [number_of[path] for path in commit.paths if path in number_of]:
                subjects.append(b"".join(packed_terms(commit.subject.encode())))
                changed.append(files)
        self.sizes = np.array([len(files) for files in changed], np.int64)
        self.files = np.array([file for files in changed for file in files], np.int64)
        terms = np.frombuffer(b"".join(subjects), "<u4").astype(np.int64)
        commit_of = np.arange(len(changed)).repeat([len(subject) // 4 for subject in subjects])
        self.postings = np.unique(terms << 31 | commit_of)


class History:
    def __init__(
        self, parts: Sequence[Changes], numbers: Sequence[NDArray[np.int64]], file_count: int
    ) -> None:
        """`numbers[n]` gives each file of `parts[n]` its number here."""
        counts = np.array([len(part.sizes) for part in parts])
        firsts = counts.cumsum() - counts
        self._file_count, self._commit_count = file_count, int(counts.sum())
        sizes = np.concatenate([part.sizes for part in parts])
        self._change_commits = np.arange(self._commit_count).repeat(sizes)
        self._change_files = np.concatenate(
            [own[part.files] for part, own in zip(parts, numbers, strict=True)]
        )
        self._change_weights = (1 / np.sqrt(sizes)).repeat(sizes)  # a narrow commit says more of each file
        self.churn = np.bincount(self._change_files, self._change_weights, file_count)
        ages = self._change_commits - firsts.repeat(counts)[self._change_commits]
        self.recency = np.bincount(self._change_files, self._change_weights / (ages + 20), file_count)
        self._postings = np.concatenate([part.postings for part in parts])
        self._postings += firsts.repeat([len(part.postings) for part in parts])
        self._postings.sort()

    def relevance(self, terms: Sequence[int], weights: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
        """How well each file's commits match. One close subject outweighs many loose ones."""
        lowest = np.array(terms, np.int64) << 31
        starts, ends = self._postings.searchsorted([lowest, lowest + _COMMIT_MASK])
        if not (counts := ends - starts).any():
            return np.zeros(self._file_count)
        rarities = np.log(1 + self._commit_count / (counts + 0.5))
        found = np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts)
        commits = self._postings[found] & _COMMIT_MASK
        scores = np.bincount(commits, (weights * rarities).repeat(counts), self._commit_count)
        by_change = (scores**3)[self._change_commits] * self._change_weights
        return np.cbrt(np.bincount(self._change_files, by_change, self._file_count), dtype=np.float64)
