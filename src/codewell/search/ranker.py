"""The learned rankers: which file, then which function in it. `benchmarks/search/train.py` makes them."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from codewell.search.corpus import Numbers, Scores
from codewell.search.query import Intent
from codewell.search.trees import Trees

SHIPPED = Path(__file__).with_name("rankers")

# What a file's second hit loses. Whoever seeks a change wants the function, and may need several of one file.
# Whoever asks a question is better served by another file.
REPEAT: dict[Intent, float] = {"change": 1.5, "question": 6.0}
# How much it counts against a file's chunks that none of them stands out.
RIVALRY: dict[Intent, float] = {"change": 0.5, "question": 0.0}


@dataclass(frozen=True)
class Ranker:
    files: Trees  # the log-odds that a file is the one
    functions: Trees  # the same of a chunk, among those of its file
    # What vectors add to each. It is kept out of the trees, so that one ranker serves any embedder, or none.
    file_meaning: Scores
    function_meaning: Scores

    def save(self, folder: Path, intent: Intent) -> None:
        arrays = {"file_meaning": self.file_meaning, "function_meaning": self.function_meaning}
        for level, trees in (("files", self.files), ("functions", self.functions)):
            arrays |= {f"{level}.{name}": array for name, array in asdict(trees).items()}
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(folder / f"{intent}.npz", allow_pickle=False, **arrays)


@cache
def load(folder: Path, intent: Intent) -> Ranker:
    with np.load(folder / f"{intent}.npz") as kept:

        def trees(level: str) -> Trees:
            arrays = (kept[f"{level}.{name}"] for name in ("weights", "columns", "thresholds", "values"))
            return Trees(kept[f"{level}.signals"].tolist(), *arrays)

        return Ranker(trees("files"), trees("functions"), kept["file_meaning"], kept["function_meaning"])


def combined(of_files: Scores, of_chunks: Scores, file_of: Numbers, intent: Intent) -> Scores:
    """A chunk's score is its file's, less how far it falls behind the best chunk there."""
    behind = best_in_file(of_chunks, file_of) - of_chunks
    rivals = np.log(np.bincount(file_of, np.exp(-behind))[file_of])
    return np.asarray(of_files[file_of] - behind - REPEAT[intent] * (behind > 0) - RIVALRY[intent] * rivals)


def best_in_file(of_chunks: Scores, file_of: Numbers) -> Scores:
    best = np.full(file_of.max(initial=0) + 1, -np.inf)
    np.maximum.at(best, file_of, of_chunks)
    return best[file_of]
