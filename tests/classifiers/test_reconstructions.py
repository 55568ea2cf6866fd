from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import log_softmax
from scipy.stats import entropy
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

from featforge.classifiers import DSTClassifier, PANEClassifier
from featforge.classifiers.dst import combine_evidence, neighbours_votes
from featforge.classifiers.pane import Inputs, Network, respond, train
from featforge.classifiers.table import encode


def test_evidence_is_combined_by_dempsters_rule():
    witnesses = np.random.default_rng(0).dirichlet(np.ones(4), 3)
    everything = frozenset(range(4))
    masses = []
    for shares in witnesses:
        doubt = entropy(shares, base=4)
        singles = [(frozenset([label]), (1 - doubt) * p) for label, p in enumerate(shares)]
        masses.append([*singles, (everything, doubt)])
    joint = Counter()
    for (a, p), (b, q), (c, r) in product(*masses):
        joint[a & b & c] += p * q * r
    bets = [sum(m / len(among) for among, m in joint.items() if k in among) for k in range(4)]
    expected = np.array(bets) / (1 - joint[frozenset()])
    np.testing.assert_allclose(combine_evidence(witnesses[:, None])[0], expected)


def test_certain_witnesses_who_disagree_leave_the_decision_to_the_third():
    combined = combine_evidence(np.array([[[1.0, 0]], [[0, 1]], [[0.2, 0.8]]]))
    assert 0.5 < combined[0, 1] < 1


def test_neighbours_are_scikit_learns_on_scaled_numbers():
    random = np.random.default_rng(1)
    X, y = random.random((700, 3)) * [1, 10, 100], random.integers(3, size=700)
    new = (X[:400] + X[300:]) / 2 + random.normal(0, 1e-3, (400, 3))
    scale = MinMaxScaler().fit(X).transform
    expected = KNeighborsClassifier(3).fit(scale(X), y).predict_proba(scale(new))
    table, _ = encode(DSTClassifier(), X, y)
    np.testing.assert_allclose(neighbours_votes(table, new.T, 3), expected)


def test_a_training_step_follows_the_gradient():
    random = np.random.default_rng(2)
    before = Network(random.normal(size=(5, 4)), random.normal(size=(3, 5)))
    inputs = Inputs(np.array([[1, 4, 0]], np.uint32), np.array([[0.7, -1.2, 1]]))
    after = Network(*(weights.copy() for weights in before))
    train(after, inputs, np.array([2], np.int32), np.zeros(1, np.uint32), 1.0)
    for weights, stepped in zip(before, after, strict=True):
        for cell in np.ndindex(weights.shape):
            value, losses = weights[cell], []
            for shift in (1e-6, -1e-6):
                weights[cell] = value + shift
                losses.append(-log_softmax(respond(before, inputs)[0])[2])
            weights[cell] = value
            assert abs((losses[0] - losses[1]) / 2e-6 - (value - stepped[cell])) < 1e-7


def test_pane_learns_an_interaction_of_a_number_and_a_category():
    random = np.random.default_rng(3)
    X = pd.DataFrame({"x": random.uniform(0, 50, 900), "c": random.choice(list("abc"), 900)})
    y = (X["x"] > 15) ^ (X["c"] == "a")
    noisy = y[:400] ^ (random.random(400) < 0.1)
    assert PANEClassifier().fit(X[:400], noisy).score(X[400:], y[400:]) > 0.9
