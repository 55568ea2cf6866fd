"""Which columns count as much alike."""

import numpy as np
import pandas as pd
import pytest

from featforge.advice.question import Question
from featforge.advice.stand_ins import LEAST_SIMILARITY, similarities


def alike(X, groups=None):
    """Return the similarity of the first column to each."""
    folds = (np.arange(len(X)) if groups is None else groups) % 5
    question = Question(X, np.zeros(len(X)), "regression", groups, None, (), None)
    return pd.Series(similarities(question, (0,), folds)[0], X.columns)


def test_copies_of_any_shape_are_alike_and_nothing_else_is():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 200))
    copies = {"x": x, "exp": np.exp(x), "noisy": x + 0.6 * noise, "square": x**2}
    copies |= {"wave": np.sin(3 * x), "band": np.array(list("cadb"))[np.digitize(x, [-1, 0, 1])]}
    others = {"constant": 1, "empty": np.nan, "names": [f"n{i}" for i in random.permutation(200)]}
    others |= {f"noise {i}": random.normal(size=200) for i in range(50)}
    found = alike(pd.DataFrame(copies | others))
    assert list(found.index[found >= LEAST_SIMILARITY]) == list(copies)
    assert alike(pd.DataFrame({"square": x**2, "x": x}))["x"] > 0.8


def test_the_similarity_of_normal_columns_is_their_squared_rank_correlation():
    x, noise = np.random.default_rng(1).normal(size=(2, 5000))
    spearman = 6 / np.pi * np.arcsin(0.8 / 2)
    found = alike(pd.DataFrame({"x": x, "other": 0.8 * x + 0.6 * noise}))
    assert found["other"] == pytest.approx(spearman**2, abs=0.03)


def test_columns_are_not_alike_for_being_constant_within_groups():
    groups = np.arange(20).repeat(20)
    X = pd.DataFrame(np.random.default_rng(2).normal(size=(20, 60))[groups])
    assert np.mean(alike(X, groups).iloc[1:] >= LEAST_SIMILARITY) < 0.05
