"""The panel's shortcuts against the long way round."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_t
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import rbf_kernel

from featforge.selection.panel import inputs, members, screens, searches, student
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
    targets = inputs.as_targets(y, y.argsort().argsort() % 3 if classes else None)
    sampler = Sampler(scores, JOINT, targets, np.ones(40, np.float32), 5)
    model = [sampler.terms[place] for place in held]
    models = [[*model, term] for term in sampler.terms] + [model]
    expected = np.array([evidence(scores, each, targets, 2.0) for each in models])
    expected -= evidence(scores, [], targets, 2.0)
    assert sampler.evidence(held, 2.0) == pytest.approx(expected, abs=1e-3)


def test_two_slots_are_filled_as_often_as_the_posterior_says(monkeypatch):
    monkeypatch.setattr("featforge.selection.panel.sampler._RIDGES", (8.0, 8.0))
    scores, y = made(rows=14, columns=3)
    targets, terms = inputs.as_targets(y, None), [Term((c,)) for c in range(3)]
    slots = [s for s in product([None, *terms], repeat=2) if s[0] is None or s[0] != s[1]]
    models = [[term for term in each if term] for each in slots]
    chances = softmax([evidence(scores, m, targets, 8.0) - len(m) * np.log(3) for m in models])
    sampler = Sampler(scores, [], targets, np.ones(14, np.float32), 3)
    found = sampler.run(Posterior({}, targets, [None] * 2, 8.0), [], 600, np.random.default_rng(0))
    shares = [chances @ [term in model for model in models] for term in terms]
    assert list(found.shares.values()) == pytest.approx(shares, abs=0.02)
    assert set(found.likeliest) == set(models[chances.argmax()])
    designs = [design(scores, model) for model in models[1:]]
    fits = [Ridge(8.0).fit(own, targets[:, 0]).predict(own) for own in designs]
    assert found.fit[:, 0] == pytest.approx(chances[1:] @ fits, abs=0.06)


def test_the_quick_students_error_is_ridge_regressions():
    scores, y = made()
    fit = inputs.as_targets(y, None)
    quick = student.QuickStudent(scores, [Term((c,)) for c in range(5)] + JOINT, 2.0, fit)
    own = design(scores, [Term((1,)), Term((2,)), Term((4,)), JOINT[1]])
    ridge = Ridge(2.0).fit(own, fit[:, 0])
    expected = np.square(fit[:, 0] - ridge.predict(own)).sum() + 2 * np.square(ridge.coef_).sum()
    assert quick.error(frozenset({1, 2, 4})) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("classes", [0, 3])
def test_the_students_predictions_are_those_of_fitting_again_without_the_rows(
    classes, grouped, monkeypatch
):
    monkeypatch.setattr(student, "_FAINT", 0)
    scores, y = made(rows=30)
    targets = inputs.as_targets(y, np.digitize(y.argsort().argsort(), [6, 14]) if classes else None)
    units = np.arange(30) ** 2 // 190 if grouped else np.arange(30)
    folds = [np.flatnonzero(units == unit) for unit in set(units)]
    random = np.random.default_rng(0)
    found = student.Student(scores, JOINT, 2.0, 0 * targets, units if grouped else None, random)
    # Every row is a landmark. Dividing by the penalty's root leaves plain ridge regression.
    kernel = rbf_kernel(scores[:3].T.astype(float), gamma=student.SHARPNESS / 3)
    root = np.linalg.cholesky(student.KERNEL_RIDGE * kernel + 30 * student.JITTER * np.eye(30))
    terms = design(scores, [Term((0,)), Term((1,)), Term((2,)), *JOINT[:2]])
    own = np.hstack([np.linalg.solve(root, kernel).T, terms / np.sqrt(2)])
    expected = np.empty(targets.shape)
    for out in folds:
        model = Ridge(1).fit(np.delete(own, out, axis=0), np.delete(targets, out, axis=0))
        expected[out] = model.predict(own[out]).reshape(len(out), -1)
    expected = expected.clip(targets.min(axis=0), targets.max(axis=0))
    assert found.held_out({0, 1, 2}, targets) == pytest.approx(expected, abs=0.005)


def test_the_teachers_kernel_regression_is_scikit_learns():
    scores, y = made()
    train, everyone = np.arange(40) % 3 > 0, np.arange(40)
    targets = (y - y[train].mean())[:, None]
    gaussian = members._kernels(scores, everyone)[1]
    assert gaussian == pytest.approx(rbf_kernel(scores.T, gamma=members._SHARPNESS / 5), abs=1e-5)
    root = np.linalg.cholesky(gaussian.astype(float))
    expected = Ridge(0.7).fit(root[train], targets[train, 0]).predict(root)
    [fit] = members._ridge_fits(gaussian, gaussian, [0.7], targets, train)
    assert fit[:, 0] == pytest.approx(expected, abs=0.01)


def test_the_greedy_order_is_that_of_fitting_again_at_each_step():
    scores, y = made(columns=9)
    targets, taken = inputs.as_targets(y, None), [4]
    for _ in range(8):
        own = design(scores, [Term((column,)) for column in taken])
        left = targets[:, 0] - Ridge(3.0).fit(own, targets[:, 0]).predict(own)
        rest = [column for column in range(9) if column not in taken]
        taken.append(max(rest, key=lambda column: np.square(curves(scores[column]) @ left).sum()))
    order = searches.greedy(scores, targets, list(range(9)), curves(scores), [4], 3.0)
    assert list(order) == taken[1:]


def test_the_screens_rank_as_multiplying_out_does():
    scores, y = made(rows=160, columns=7)
    left = inputs.as_targets(y, y.argsort().argsort() % 3)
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
    rows = inputs.sampled_rows(y, len(y), 5000, np.random.default_rng(0))
    assert np.bincount(y[np.unique(rows)]).tolist() == [2494, 12, 2494]
