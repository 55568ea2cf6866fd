import numpy as np
import pandas as pd
from sklearn.metrics import mutual_info_score

from featforge.selection.filters import information_gain_ranking, jmi_ranking


def test_jmi_follows_its_definition():
    random = np.random.default_rng(0)
    X = random.random((200, 7))
    y = (3 * X[:, 2] * X[:, 5] + X[:, 0] + random.random(200)).astype(int)
    codes = [pd.qcut(column, 5, labels=False) for column in X.T]
    expected = [int(np.argmax([mutual_info_score(code, y) for code in codes]))]

    def merit(c):
        return sum(mutual_info_score(codes[c] * 5 + codes[s], y) for s in expected)

    while len(expected) < 7:
        expected.append(max((c for c in range(7) if c not in expected), key=merit))
    assert jmi_ranking(X, y) == expected


def test_jmi_puts_a_copy_after_a_complement_and_information_gain_does_not():
    strong, weak, noise = np.random.default_rng(1).random((3, 500))
    X, y = np.column_stack([noise, 1 - strong, strong, weak]), (2 * strong + weak > 1.5) * 1
    assert information_gain_ranking(X, y) == [1, 2, 3, 0]
    assert jmi_ranking(X, y)[:2] == [1, 3]
