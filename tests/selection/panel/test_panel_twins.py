"""The panel's shortcuts against the long way round."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_t
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from featforge.selection.panel import inputs, judge, screens
from featforge.selection.panel.model import Imitation
from featforge.selection.panel.sampler import Posterior, Sampler
from featforge.selection.panel.terms import Term, curves, factors, features, normal_scores

JOINT = [Term((0, 1)), Term((1, 2), -1), Term((0, 2, 3))]


def made(rows=40, columns=5):
    random = np.random.default_rng(0)
    X = random.normal(size=(columns, rows))
    return normal_scores(X), X[0] + X[1] * X[2] + random.normal(size=rows)


def design(scores, terms):
    return np.vstack([np.empty((0, scores.shape[1])), *(features(scores, t) for t in terms)]).T


def evidence(scores, terms, targets, ridge):
    """The density of the centred targets, which is Student's t as its degrees of freedom vanish."""
    rows, count = targets.shape
    centred = np.linalg.qr(np.ones((rows, 1)), "complete")[0][:, 1:]
    own = centred.T @ design(scores, terms)
    shape = np.kron(np.eye(count), np.eye(rows - 1) + own @ own.T / ridge)
    return multivariate_t(shape=shape, df=1e-7).logpdf((centred.T @ targets).T.ravel())


@pytest.mark.parametrize("held", [[], [2], [0, 5, 7]])
@pytest.mark.parametrize("classes", [0, 3])
def test_the_evidence_is_the_targets_density(held, classes):
    scores, y = made()
    y, task = (y.argsort().argsort() % 3, "classification") if classes else (y, "regression")
    targets = inputs.as_targets(y, task)
    sampler = Sampler(scores, JOINT, targets, np.ones(40, np.float32))
    model = [sampler.terms[place] for place in held]
    expected = np.array([evidence(scores, [*model, t], targets, 2.0) for t in sampler.terms])
    expected -= evidence(scores, model, targets, 2.0)
    assert sampler.evidence(held, 2.0) == pytest.approx(expected, abs=1e-3)


def test_two_slots_are_filled_as_often_as_the_posterior_says(monkeypatch):
    monkeypatch.setattr("featforge.selection.panel.sampler._RIDGES", (8.0, 8.0))
    scores, y = made(rows=14, columns=3)
    targets, terms = inputs.as_targets(y, "regression"), [Term((c,)) for c in range(3)]
    slots = [s for s in product([None, *terms], repeat=2) if s[0] is None or s[0] != s[1]]
    models = [[term for term in each if term] for each in slots]
    chances = softmax([evidence(scores, m, targets, 8.0) - len(m) * np.log(3) for m in models])
    sampler = Sampler(scores, [], targets, np.ones(14, np.float32))
    found = sampler.run(Posterior({}, targets, [None] * 2, 8.0), [], 600, np.random.default_rng(0))
    shares = [chances @ [term in model for model in models] for term in terms]
    assert list(found.shares.values()) == pytest.approx(shares, abs=0.02)
    designs = [design(scores, model) for model in models[1:]]
    fits = [Ridge(8.0).fit(own, targets[:, 0]).predict(own) for own in designs]
    assert found.fit[:, 0] == pytest.approx(chances[1:] @ fits, abs=0.06)


def test_an_imitations_loss_is_ridge_regressions():
    scores, y = made()
    fit = inputs.as_targets(y, "regression")
    imitation = Imitation(scores, Posterior(dict.fromkeys(JOINT, 1.0), fit, [], 2.0), range(5))
    own = design(scores, [Term((1,)), Term((2,)), Term((4,)), JOINT[1]])
    ridge = Ridge(2.0).fit(own, fit[:, 0])
    expected = np.square(fit[:, 0] - ridge.predict(own)).sum() + 2 * np.square(ridge.coef_).sum()
    assert imitation.loss(frozenset({1, 2, 4})) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_judges_errors_are_those_of_fitting_again_without_the_rows(task, grouped):
    scores, y = made(rows=30)
    targets, weights = normal_scores(y)[:, None], np.ones(30)
    if task == "classification":
        y = np.digitize(y.argsort().argsort(), [6, 14])
        targets, weights = np.eye(3)[y], 10 / np.bincount(y)[y]
    groups = np.arange(30) ** 2 // 150 if grouped else None
    found = judge.Judge(scores, y, task, groups, JOINT, 2.0, np.random.default_rng(0))
    # With every row a landmark, the root of the kernel gives exact kernel ridge regression.
    kernel = np.linalg.cholesky(rbf_kernel(scores[:3].T.astype(float), gamma=judge._SHARPNESS / 3))
    terms = design(scores, [Term((0,)), Term((1,)), Term((2,)), *JOINT[:2]])
    units, losses = groups if grouped else np.arange(30), []
    for errors, own, ridge in (
        (found.term_errors, terms, 2.0),
        (found.kernel_errors, kernel, judge._KERNEL_RIDGE),
    ):
        predictions = np.empty(targets.shape)
        for out in (units == unit for unit in set(units)):
            model = Ridge(ridge * np.square(weights).mean())
            model.fit(own[~out], targets[~out], weights[~out])
            predictions[out] = model.predict(own[out]).reshape(out.sum(), -1)
        left = targets - predictions.clip(targets.min(), targets.max())
        expected = weights * np.square(left).sum(axis=1)
        assert errors({0, 1, 2}) == pytest.approx(expected, rel=0.02, abs=0.005)
        losses.append(expected.mean())
    assert found.loss({0, 1, 2}) == pytest.approx(min(losses), rel=0.005)


def test_the_screens_rank_as_multiplying_out_does():
    scores, y = made(rows=160, columns=7)
    left = inputs.as_targets(y.argsort().argsort() % 3, "classification")
    waves = factors(scores).astype(float)
    squares = waves[:, 0] ** 2 / (waves[:, 0] ** 2).mean(axis=1, keepdims=True)

    def merit(columns, orders):
        products = [np.prod(each, axis=0) for each in product(*waves[list(columns), :orders])]
        spreads = [max(1, (squares[a] * squares[b]).mean()) for a, b in combinations(columns, 2)]
        return np.square(products @ left).sum() / np.prod(spreads)

    pairs = sorted(combinations(range(7), 2), key=lambda columns: -merit(columns, 3))
    assert [term.columns for term in screens.pairs(scores, left)] == pairs
    triples = sorted(combinations(range(7), 3), key=lambda columns: -merit(columns, 2))
    best = [t for place, t in enumerate(triples) if sum(o[2] == t[2] for o in triples[:place]) < 2]
    assert [term.columns for term in screens.triples(scores, left)] == best


def test_a_curves_features_are_nearly_the_cosines_of_the_rank():
    ranks = (np.arange(500) + 0.5) / 500
    for order, wave in enumerate(curves(normal_scores(ranks))[1:], 1):
        assert np.corrcoef(wave, np.cos(order * np.pi * ranks))[0, 1] > 0.98


def test_a_categorys_mean_comes_from_the_other_folds():
    _, y = made()
    codes, folds = np.arange(40) % 7, np.split(np.arange(40), 4)
    y, expected = y + codes - 3, np.empty(40)
    for row in range(40):
        others = np.arange(40) // 10 != row // 10
        alike = y[others & (codes == codes[row])] - y[others].mean()
        expected[row] = alike.sum() / (len(alike) + inputs._PRIOR_ROWS)
    means = inputs.category_means(codes, y[:, None], folds)
    assert means * np.sign(means @ expected) == pytest.approx(expected)


def test_sampling_keeps_every_row_of_a_rare_class():
    y = np.repeat([0, 1, 2], [30_000, 12, 9000])
    rows = inputs.sampled_rows(y, "classification", np.random.default_rng(0))
    assert np.bincount(y[np.unique(rows)]).tolist() == [2494, 12, 2494]
