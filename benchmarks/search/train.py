"""Trains the rankers, and says what each group of signals is worth, cross-validated by repository.

Both levels are a weighted sum and boosted trees, under a listwise softmax loss, so that a score is a
log-odds and the two add up. The rankers that never saw each repository are kept for `quality.py`.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize

from benchmarks.search.examples import Candidates, Example, gather, session_in
from benchmarks.search.questions import all_questions, parser, summary
from benchmarks.search.tools import Found
from codewell.search.query import Intent
from codewell.search.ranker import SHIPPED, Ranker, combined
from codewell.search.ranking import FILES_OPENED
from codewell.search.signals import Signal
from codewell.search.trees import Trees

FOLDS, DEPTH = 4, 4
SET_WEIGHTS = {  # each ranker learns from every set, but most from its own kind
    "question": {"labelled": 1.0, "paraphrases": 1.0, "reports": 0.1, "commits": 0.05, "mined": 0.05},
    "change": {"labelled": 0.05, "paraphrases": 0.05, "reports": 1.0, "commits": 0.1, "mined": 0.1},
}
ROUNDS = {"files": 100, "functions": 80}
RIDGE, MEANING_RIDGE, SHARE_OF_SUM = 3.0, 0.02, 0.7
# However vague the query, a better match of its words never counts against a result.
MOST_DOUBT = {"doubt_of_words": 0.05, "doubt_of_words_if_vague": 0.9}
BOOSTING = {
    "learning_rate": 0.1,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "extra_trees": True,
    "min_sum_hessian_in_leaf": 1,
    "min_data_in_leaf": 30,
    "lambda_l2": 10,
    "feature_fraction": 0.25,
    "max_bin": 31,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


class Choice(NamedTuple):
    """Candidates among which the right ones should come first."""

    among: Candidates
    weight: float


def choices(examples: list[Example], intent: Intent, level: str) -> Iterator[Choice]:
    for one in examples:
        weight = SET_WEIGHTS[intent][one.question.set]
        if level == "files":
            if one.files.right.any():
                yield Choice(one.files, weight)
            continue
        chunks, files = one.functions, np.unique(one.file_of[one.functions.right])
        for own in (one.file_of == file for file in files):
            meaning = None if chunks.meaning is None else chunks.meaning[own]
            yield Choice(Candidates(chunks.signals[own], meaning, chunks.right[own]), weight / len(files))


def softmax_loss(lists: list[Choice]) -> Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]:
    """The loss, its gradient and its curvature. Half of it asks for every right answer, and half for any."""
    sizes = np.array([len(one.among.right) for one in lists])
    starts, list_of = np.cumsum(sizes) - sizes, np.arange(len(sizes)).repeat(sizes)
    right = np.concatenate([one.among.right for one in lists]).astype(float)
    weights = np.array([one.weight for one in lists])
    every = right / np.add.reduceat(right, starts)[list_of]

    def at(scores: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[list_of]) + 1e-12
        chances = odds / np.add.reduceat(odds, starts)[list_of]
        any_right = np.add.reduceat(chances * right, starts)
        loss = -weights @ (np.add.reduceat(every * np.log(chances), starts) + np.log(any_right)) / 2
        wanted = (every + chances * right / any_right[list_of]) / 2
        return (
            loss,
            weights[list_of] * (chances - wanted),
            weights[list_of] * np.maximum(chances * (1 - chances), 1e-4),
        )

    return at


def fit_sum(
    lists: list[Choice], table: np.ndarray, start: np.ndarray | float, bounds: list, ridge: float
) -> np.ndarray:
    """The weights of the table's columns, in a sum that is added to `start`."""
    loss = softmax_loss(lists)

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient, _ = loss(start + (table @ weights.astype(np.float32)).astype(float))
        return value + ridge * weights @ weights, gradient.astype(np.float32) @ table + 2 * ridge * weights

    return minimize(cost, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"maxiter": 80}).x


def grow(examples: list[Example], intent: Intent, level: str, without: str | None = None) -> Trees:
    """A sum alone does nearly as well, and carries over to other repositories better than trees alone."""
    lists, columns = list(choices(examples, intent, level)), examples[0].columns[level]
    table = np.concatenate([one.among.signals for one in lists])
    table[:, [without in (column.group, column.name) for column in columns]] = 0
    spread = table.std(axis=0) + 1e-6
    bounds = [{1: (0, None), -1: (None, 0), 0: (None, None)}[column.direction] for column in columns]
    weights = (SHARE_OF_SUM * fit_sum(lists, table / spread, 0, bounds, RIDGE) / spread).astype(np.float32)
    loss, start = softmax_loss(lists), table @ weights
    settings = {
        "objective": lambda scores, _: loss(start + scores)[1:],
        "monotone_constraints": [c.direction for c in columns],
    }
    return as_trees(
        lightgbm.train(BOOSTING | settings, lightgbm.Dataset(table), ROUNDS[level]), columns, weights
    )


def as_trees(booster: lightgbm.Booster, columns: list[Signal], weights: np.ndarray) -> Trees:
    grown = booster.dump_model()["tree_info"]
    shape = len(grown), 2 ** (DEPTH + 1) - 1
    trees = Trees(
        [c.name for c in columns],
        weights,
        np.zeros(shape, np.uint8),
        np.zeros(shape, np.float32),
        np.zeros(shape, np.float32),
    )

    def place(node: dict, tree: int, at: int) -> None:
        """An early leaf is repeated down to the full depth."""
        trees.values[tree, at] = node.get("leaf_value", node.get("internal_value"))
        trees.columns[tree, at] = node.get("split_feature", 0)
        # The greatest 32-bit number that LightGBM's 64-bit threshold still sends left.
        exact = node.get("threshold", np.inf)
        near = np.float32(exact)
        trees.thresholds[tree, at] = near if float(near) <= exact else np.nextafter(near, np.float32(-np.inf))
        if 2 * at + 2 < shape[1]:
            place(node.get("left_child", node), tree, 2 * at + 1)
            place(node.get("right_child", node), tree, 2 * at + 2)

    for n, tree in enumerate(grown):
        place(tree["tree_structure"], n, 0)
    return trees


def weigh_meaning(
    examples: list[Example], intent: Intent, level: str, unseen: dict[str, Trees]
) -> np.ndarray:
    """Fitted on top of trees that never saw the example's repository, as is so for a user's."""
    own = [one for one in examples if one.intent == intent and one.files.meaning is not None]
    pairs = [(choice, unseen[one.question.repo]) for one in own for choice in choices([one], intent, level)]
    by_words = np.concatenate([trees.scores(choice.among.signals) for choice, trees in pairs])
    table = np.concatenate([choice.among.meaning for choice, _ in pairs])
    names = [column.name for column in examples[0].columns[f"meaning of {level}"]]
    table[:, [name in MOST_DOUBT for name in names]] *= by_words[:, None]
    bounds = [(0, MOST_DOUBT.get(name)) for name in names]
    return fit_sum([choice for choice, _ in pairs], table, by_words, bounds, MEANING_RIDGE)


def folds_of(examples: list[Example]) -> dict[str, int]:
    """Each fold gets about as many reports."""
    reports = Counter(one.question.repo for one in examples if one.question.set == "reports")
    folds, loads = {}, [0] * FOLDS
    for repo, count in sorted(reports.items(), key=lambda pair: (-pair[1], pair[0])):
        folds[repo] = loads.index(min(loads))
        loads[folds[repo]] += count
    others = sorted({one.question.repo for one in examples} - folds.keys())
    return folds | {repo: n % FOLDS for n, repo in enumerate(others)}


def held_out(examples: list[Example], intent: Intent, without: str | None = None) -> dict[str, Ranker]:
    """For each repository, a ranker trained on the other folds."""
    folds = folds_of(examples)
    rests = [[one for one in examples if folds[one.question.repo] != fold] for fold in range(FOLDS)]
    trees = {level: [grow(rest, intent, level, without) for rest in rests] for level in ROUNDS}
    unseen = {level: {repo: trees[level][fold] for repo, fold in folds.items()} for level in ROUNDS}
    rankers = [
        Ranker(
            *(trees[level][fold] for level in ROUNDS),
            *(weigh_meaning(rest, intent, level, unseen[level]) for level in ROUNDS),
        )
        for fold, rest in enumerate(rests)
    ]
    return {repo: rankers[fold] for repo, fold in folds.items()}


def answer_by_words(ranker: Ranker, one: Example) -> list[Found]:
    """From the stored signals alone, which is quick but leaves out the rules for pasted text."""
    of_files = ranker.files.scores(one.files.signals) + 100 * one.defines
    rows = np.flatnonzero(np.isin(one.file_of, np.argsort(-of_files)[:FILES_OPENED]))
    scores = combined(
        of_files, ranker.functions.scores(one.functions.signals[rows]), one.file_of[rows], one.intent
    )
    return [
        Found(one.paths[one.file_of[row]], *one.lines[row], 0)
        for row in rows[np.argsort(-scores, kind="stable")[:10]]
    ]


def cross_validate(examples: list[Example], without: str | None = None) -> dict[Intent, dict[str, Ranker]]:
    rankers = {intent: held_out(examples, intent, without) for intent in SET_WEIGHTS}
    scored = [one for one in examples if one.question.set != "mined"]
    answers = [(one.question, answer_by_words(rankers[one.intent][one.question.repo], one)) for one in scored]
    print(f"By words, without {without or 'nothing'}:", summary(answers), flush=True)
    return rankers


def train(examples: list[Example], work: Path, destination: Path) -> None:
    for intent, rankers in cross_validate(examples).items():
        for repo, ranker in rankers.items():
            ranker.save(work / "held out" / repo, intent)
        unseen = {level: {repo: getattr(one, level) for repo, one in rankers.items()} for level in ROUNDS}
        trees = (grow(examples, intent, level) for level in ROUNDS)
        meaning = (weigh_meaning(examples, intent, level, unseen[level]) for level in ROUNDS)
        Ranker(*trees, *meaning).save(destination, intent)


async def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--write", action="store_true", help="replace the product's rankers")
    arguments.add_argument(
        "--without", nargs="+", default=[], metavar="GROUP", help="also train without each"
    )
    options = arguments.parse_args()
    async with session_in(options.work) as session:
        examples = await gather(session, all_questions(options))
    train(examples, options.work, SHIPPED if options.write else options.work / "rankers")
    for group in options.without:
        cross_validate(examples, group)


if __name__ == "__main__":
    asyncio.run(main())
