"""The filters as scikit-learn selectors, and as built-in ones."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.utils.estimator_checks import check_estimator
from twins.given import choose

from featforge import InputError, load_dataset
from featforge.selection.contract import Given
from featforge.selection.estimators import (
    CFS,
    CMIM,
    FCBF,
    FOCI,
    JMI,
    MRMR,
    HSICLasso,
    InformationGain,
)

RANKERS = {
    "ranking": InformationGain,
    "jmi": JMI,
    "mrmr": MRMR,
    "cmim": CMIM,
    "hsic_lasso": HSICLasso,
}
FILTERS = RANKERS | {"cfs": CFS, "fcbf": FCBF, "foci": FOCI}


def made(name, size):
    return FILTERS[name](size) if name in RANKERS else FILTERS[name]()


def planted(n_rows=400):
    """Return a table and a target that depends on its columns 2 and 5 alone."""
    random = np.random.default_rng(0)
    X = random.random((n_rows, 8))
    return X, X[:, 2] + 2 * np.abs(X[:, 5] - 0.5) + random.normal(size=n_rows) / 20


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore:Skipping check")
@pytest.mark.parametrize("selector", [*(cls() for cls in FILTERS.values()), MRMR(2)], ids=repr)
def test_it_passes_scikit_learns_checks(selector):
    check_estimator(selector)


@pytest.mark.parametrize("table", ["wine", "concrete"])
@pytest.mark.parametrize("name", FILTERS)
def test_it_chooses_what_the_built_in_does(name, table):
    X, y = load_dataset(table)
    task = X.attrs["task"]
    target = y.to_numpy() if task == "regression" else pd.factorize(y, sort=True)[0]
    k = 4 if name in RANKERS else None
    choice = choose(name, Given(minmax_scale(X), target, [], task, k), 0)
    selector = made(name, 4).fit(X, y)
    assert selector.order_.tolist() == choice.columns
    assert selector.get_feature_names_out().tolist() == X.columns[sorted(choice.columns)].tolist()


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize("scale", [1, 1e-300, 1.7e308])
@pytest.mark.filterwarnings("ignore:invalid value encountered in reduce")  # in validate_data
def test_it_finds_what_a_measurement_depends_on_at_any_scale(name, scale):
    X, y = planted()
    selector = FILTERS[name]().fit((2 * X - 1) * scale, y)
    assert selector.get_support(indices=True).tolist() == [2, 5]


def test_without_a_size_the_order_is_cut_at_the_best_score():
    X, y = planted(200)
    X, y = minmax_scale(X), np.arange(200) >= 100
    X[:, :4] += y[:, None] * 0.4
    selector = MRMR().fit(X, y)
    folds = [(np.arange(200) % 5 != f, np.arange(200) % 5 == f) for f in range(5)]
    scores = [
        cross_val_score(KNeighborsClassifier(3), minmax_scale(X)[:, top], y, cv=folds).mean()
        for top in (selector.order_[:size] for size in range(1, 9))
    ]
    assert sorted(selector.order_) == list(range(8))
    kept = selector.order_[: np.argmax(np.round(scores, 10)) + 1]
    assert selector.get_support(indices=True).tolist() == sorted(kept)


@pytest.mark.parametrize("name", FILTERS)
def test_the_work_stops_at_max_features_but_not_before_k(name):
    X, y = load_dataset("sonar")
    given = Given(minmax_scale(X**0.5), pd.factorize(y)[0], [], k=2 if name in RANKERS else None)
    whole = choose(name, given, 0)
    bounded = choose(name, given._replace(max_features=1), 0)
    assert len(whole.ranking) == (60 if name in RANKERS else len(whole.columns)) > 1
    assert bounded.columns == bounded.ranking == whole.ranking[: 2 if name in RANKERS else 1]


@pytest.mark.parametrize("name", FILTERS)
def test_constant_columns_are_ranked_in_order_and_never_chosen_freely(name):
    selector = made(name, 5).fit(np.full((12, 3), 0.1), np.arange(12) % 2)
    assert selector.order_.tolist() == ([0, 1, 2] if name in RANKERS else [])


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.resize(["a", "b"], 442), "classification"),
        (np.arange(442.0) % 3, "classification"),
        (np.arange(442) % 40, "classification"),
        (np.arange(442) % 3 / 2, "classification"),
        (np.arange(442) % 30 / 2, "regression"),
        (load_diabetes().target, "regression"),
        (load_diabetes().target.astype(int), "regression"),
    ],
)
def test_the_task_is_read_from_the_target(y, task):
    assert MRMR(1).fit(load_diabetes().data, y).task_ == task


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        (MRMR(0), "n_features_to_select"),
        (HSICLasso(0.5), "n_features_to_select"),
        (JMI(bins=1), "bins"),
        (CMIM(bins=2.5), "bins"),
        (FCBF(threshold="high"), "threshold"),
        (FOCI(task="ranking"), "`task`"),
        (CFS(task="classification"), "task='regression'"),
    ],
    ids=repr,
)
def test_a_bad_setting_is_named(selector, cause):
    with pytest.raises(InputError, match=cause):
        selector.fit(*planted(30))


def test_the_built_in_filters_need_no_scikit_learn():
    modules = "featforge.selection.information, featforge.selection.dependence"
    code = f"import sys, {modules}; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_constant_target_is_refused():
    with pytest.raises(InputError, match="one class or value"):
        MRMR(2).fit(np.eye(5), ["a"] * 5)


@pytest.mark.parametrize("kind", [InformationGain, JMI, MRMR, CMIM, HSICLasso, CFS, FCBF, FOCI])
def test_help_describes_each_parameter(kind):
    described = re.findall(r"^(\w+) : .*default=", kind.__doc__, re.MULTILINE)
    assert sorted(described) == sorted(kind().get_params())


def test_a_sample_with_each_class_in_proportion_chooses_the_size_of_a_long_table():
    X, amounts = planted(10_000)
    order = np.argsort(amounts)
    X, y = X[order], (amounts[order] > np.quantile(amounts, 0.75)).astype(int)
    selector = JMI().fit(X, y)
    assert selector.get_support(indices=True).tolist() == [2, 5]
    tested = np.array([test for _, test in selector._given(X, y).folds])
    assert len(np.unique(tested)) == 4000 and set(y[tested].mean(axis=1)) == {0.25}
