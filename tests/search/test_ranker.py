import lightgbm
import numpy as np

from benchmarks.search.train import BOOSTING, as_trees
from codewell.search.ranker import Ranker, load
from codewell.search.signals import Signal


def test_saved_trees_score_as_lightgbm_does_and_explain_every_difference(tmp_path):
    random = np.random.default_rng(0)
    table = random.random((600, 5), np.float32).round(1)
    wanted = table[:, 0] * (table[:, 1] > 0.5) - table[:, 2]
    booster = lightgbm.train(BOOSTING | {"feature_fraction": 1}, lightgbm.Dataset(table, wanted), 20)
    weights = np.array([0, 0, 0, 2, 0], np.float32)
    trees = as_trees(booster, [Signal("group", name, None) for name in "abcde"], weights)
    Ranker(trees, trees, np.ones(2), np.ones(3)).save(tmp_path, "question")
    loaded = load(tmp_path, "question").functions

    scores, added = loaded.scores(table), loaded.contributions(table)
    np.testing.assert_allclose(scores, booster.predict(table) + 2 * table[:, 3], atol=1e-5)
    np.testing.assert_allclose(scores - added.sum(axis=1), loaded.values[:, 0].sum(), atol=1e-5)
    assert loaded.signals == list("abcde")
