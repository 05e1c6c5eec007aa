"""Trains a Model2Vec folder from `distil.py` on code, so that a comment or a name finds the code under it.

The repositories of the paraphrases are left out, since `embedders.py` measures on them.
"""

import argparse
import json
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array
from tokenizers import Tokenizer

from codewell.search.terms import as_prose

PAIRS_PER_REPO, EPOCHS, BATCH, RATE, SHARPNESS = 3000, 4, 256, 0.15, 15
_SOURCE = re.compile(r"\.(py|js|ts|rs|java|c|cc|h|cs|rb|php|kt|scala|hs|lua|zig)")
_CODE = r"(?:[ \t]*+\S.*+\n){3,15}"
_COMMENTED = re.compile(rf"(?m)((?:^[ \t]*+(?://|/?\*|# |--).*+\n)++)({_CODE})?")
_NAMED = re.compile(rf"\b(?:def|fn|fun|function) (\w{{10,}}+)(.*+\n{_CODE})")


def pairs_in(repo: Path) -> Iterator[tuple[str, str]]:
    files = sorted(file for file in repo.rglob("*") if _SOURCE.fullmatch(file.suffix) and file.is_file())
    files = [file for file in files if "test" not in str(file.relative_to(repo)).lower()]
    for file in random.Random(0).sample(files, min(len(files), 400)):
        text = file.read_text(errors="ignore")[:60_000]
        for comment, code in _COMMENTED.findall(text):
            if code and len(comment.split()) > 5 and "icense" not in comment:
                yield comment.partition("@")[0][:200], code[:600]
        yield from _NAMED.findall(text)


def train(table: np.ndarray, asking: csr_array, answering: csr_array) -> None:
    """In place: Adagrad on a softmax loss, where the rest of a batch are the wrong answers."""
    squares, shuffler = np.full((len(table), 1), 1e-8, np.float32), np.random.default_rng(0)
    sizes = np.linalg.norm(table, axis=1, keepdims=True) / np.sqrt(table.shape[1])
    for _ in range(EPOCHS):
        for batch in np.array_split(shuffler.permutation(asking.shape[0]), asking.shape[0] // BATCH):
            bags = asking[batch], answering[batch]
            used = np.unique(np.concatenate([bag.indices for bag in bags]))
            sums = [bag @ table for bag in bags]
            lengths = [np.linalg.norm(one, axis=1, keepdims=True) + 1e-9 for one in sums]
            units = [one / length for one, length in zip(sums, lengths, strict=True)]
            odds = np.exp(SHARPNESS * units[0] @ units[1].T)
            errors = odds / odds.sum(axis=1, keepdims=True) - np.eye(len(batch), dtype=np.float32)
            pulls = errors @ units[1], errors.T @ units[0]
            gradient = sum(
                bag[:, used].T @ ((pull - unit * (pull * unit).sum(axis=1, keepdims=True)) / length)
                for bag, pull, unit, length in zip(bags, pulls, units, lengths, strict=True)
            )
            squares[used] += (gradient**2).mean(axis=1, keepdims=True)
            table[used] -= RATE * sizes[used] * gradient / np.sqrt(squares[used])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    for name in ("checkouts", "distilled", "trained"):
        arguments.add_argument(name, type=Path)
    options = arguments.parse_args()
    paraphrases = json.loads(Path(__file__).with_name("paraphrases.json").read_text())["queries"]
    held_out = {query["repo"] for query in paraphrases}
    pairs = []
    for repo in sorted(repo for repo in options.checkouts.iterdir() if repo.name not in held_out):
        found = list(dict(pairs_in(repo)).items())
        pairs += random.Random(0).sample(found, min(len(found), PAIRS_PER_REPO))
    tokenizer = Tokenizer.from_file(options.distilled / "tokenizer.json").compile()
    table = load_file(options.distilled / "model.safetensors")["embeddings"]

    def bags(texts: tuple[str, ...]) -> csr_array:
        ids = [
            tokenizer.encode(as_prose(text), add_special_tokens=False, padding=None, truncation=None).ids
            for text in texts
        ]
        starts = np.cumsum([0, *map(len, ids)])
        tokens = [token for one in ids for token in one]
        return csr_array((np.ones(starts[-1], np.float32), tokens, starts), (len(texts), len(table)))

    train(table, *map(bags, zip(*pairs, strict=True)))
    shutil.copytree(options.distilled, options.trained, dirs_exist_ok=True)
    save_file({"embeddings": table}, options.trained / "model.safetensors")
    print(f"trained on {len(pairs):,} pairs")


if __name__ == "__main__":
    main()
