"""Sums and look-ups over short arrays, for which NumPy's general functions cost more than the work."""

import numpy as np

from codewell.search.corpus import Matches, Numbers, Scores


def total(found: Matches, weights: Scores, places: int) -> Scores:
    if not len(weights):
        return np.zeros(places)
    return np.bincount(found.places, weights, places)  # type: ignore[return-value]


def greatest(scores: Scores) -> float:
    return float(scores[scores.argmax()])


def scaled(scores: Scores) -> Scores:
    """The best becomes 1, so that a weight means the same in any repository."""
    best = greatest(scores)
    return scores / best if best > 0 else scores


def median(values: Scores) -> Scores:
    """Of each row."""
    ordered, count = np.sort(values), values.shape[1]
    return np.asarray((ordered[:, (count - 1) // 2] + ordered[:, count // 2]) / 2)


def groups(keys: Numbers) -> Numbers:
    """A number for each key, less than their count, which is the same for equal keys."""
    return np.sort(keys).searchsorted(keys)


def positions(keys: Numbers, wanted: Numbers) -> Numbers:
    """Where each first stands among the keys, or their count if it is not there. `at` takes these."""
    if not len(keys):
        return np.zeros(len(wanted), np.int64)
    order = keys.argsort(kind="stable")
    nearest = order.take(keys[order].searchsorted(wanted), mode="clip")
    return np.where(keys[nearest] == wanted, nearest, len(keys))


def at(values: Scores, places: Numbers) -> Scores:
    """With 0 for the place after the last."""
    padded = np.zeros(len(values) + 1)
    padded[:-1] = values
    return padded[places]
