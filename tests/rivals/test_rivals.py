"""The rivals, through featforge and called directly. abess and the heavy ones run if installed."""

import shutil
from importlib import import_module
from itertools import combinations
from pathlib import Path

import lightgbm
import numpy as np
import pytest
from fastcan import FastCan
from hidimstat import ModelXKnockoff
from sklearn.linear_model import LassoCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import scale
from twins.given import SIGNAL, make_given

from featforge import InputError
from featforge.evaluation.calling import chooser
from featforge.evaluation.entries import Entry
from featforge.rivals import RIVALS, Rival, evolutionary

LIGHT = ["fastcan", "treeshap", "knockoffs", "nsga2"]
SLOW = ["lassonet", "ipss"]
TARGETS = [("regression", 0), ("classification", 2), ("classification", 3)]
SEED = 7
pytestmark = pytest.mark.filterwarnings("ignore:The equi-correlated matrix")


def choose(name, given):
    if name not in LIGHT:
        pytest.importorskip(RIVALS[name].distribution)
    return chooser(Entry.from_config(name))(given, SEED).columns


def top(merits, k=5):
    return sorted(np.argsort(-merits, kind="stable")[:k])


def hard(task, n_classes):
    """k is past the signal, so that the answer depends on the settings and the seed."""
    return make_given(task, n_rows=200, n_columns=20, n_classes=n_classes, k=5)


@pytest.fixture(autouse=True)
def few_evaluations(monkeypatch):
    monkeypatch.setattr(evolutionary, "EVALUATIONS", 200)


@pytest.mark.parametrize(("task", "n_classes"), TARGETS)
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in RIVALS]
)
def test_it_finds_a_linear_signal_beside_a_constant_and_a_copy(name, task, n_classes):
    given = make_given(task, n_rows=200, n_columns=16, n_classes=n_classes, k=2)
    given.X[:, 0], given.X[:, 1] = 0, given.X[:, 3]
    assert choose(name, given) == SIGNAL


@pytest.mark.parametrize(("task", "n_classes"), TARGETS)
def test_fastcan_is_its_packages(task, n_classes):
    X, y = (given := hard(task, n_classes))[:2]
    target = np.eye(n_classes)[y][:, :-1] if n_classes else y
    assert choose("fastcan", given) == sorted(FastCan(5, verbose=0).fit(X, target).indices_)


@pytest.mark.parametrize(("task", "n_classes"), TARGETS)
def test_treeshap_is_its_packages(task, n_classes):
    X, y = (given := hard(task, n_classes))[:2]
    objective = {0: "regression", 2: "binary", 3: "multiclass"}[n_classes]
    outputs = 3 if n_classes == 3 else 1
    params = {"objective": objective, "num_class": outputs, "num_threads": 1, "verbose": -1}
    values = lightgbm.train(params, lightgbm.Dataset(X, y)).predict(X, pred_contrib=True)
    merits = sum(np.abs(own[:, :-1]).sum(axis=0) for own in np.hsplit(values, outputs))
    assert choose("treeshap", given) == top(merits)


def test_treeshap_learns_from_fewer_rows_than_two_default_leaves():
    assert choose("treeshap", make_given("regression", n_rows=36, k=2)) == SIGNAL


@pytest.mark.parametrize(("task", "n_classes"), TARGETS)
def test_knockoffs_are_their_packages(task, n_classes):
    X, y = (given := hard(task, n_classes))[:2]
    merits = 0
    for target in np.eye(3)[y].T if n_classes == 3 else [y]:
        lasso = LassoCV(eps=0.01, alphas=20, max_iter=5000)
        model = ModelXKnockoff(lasso, preconfigure_lasso_path=False, random_state=SEED)
        merits += model.fit_importance(X, scale(1.0 * target))[0]
    assert choose("knockoffs", given) == top(merits)


@pytest.mark.parametrize(("task", "n_classes"), TARGETS)
def test_abess_is_its_packages_as_a_rival_and_plugs_in_as_it_is(task, n_classes):
    abess = pytest.importorskip("abess")
    kinds = {0: abess.LinearRegression, 2: abess.LogisticRegression, 3: abess.MultinomialRegression}
    given, kind = hard(task, n_classes), kinds[n_classes]

    def direct(**settings):
        return sorted(set(np.nonzero(kind(**settings).fit(*given[:2]).coef_)[0]))

    assert choose("abess", given) == direct(support_size=range(1, 6), ic_type="loss")
    plugged = chooser(Entry("mine", "", selector=kind))(given, SEED)
    assert sorted(plugged.columns) == direct(support_size=5)


def is_a_top(chosen, merits):
    """Whether they are the best five, whichever way ties at the cut are broken."""
    return sorted(merits[chosen]) == sorted(merits)[-5:] and merits[chosen].min() > merits.min()


@pytest.mark.slow
@pytest.mark.parametrize(("task", "n_classes"), TARGETS[:2])
def test_lassonet_is_its_packages_whole_path(task, n_classes):
    lassonet = pytest.importorskip("lassonet")
    X, y = (given := hard(task, n_classes))[:2]
    kind = lassonet.LassoNetClassifier if n_classes else lassonet.LassoNetRegressor
    net = kind(lambda_start=5.0, path_multiplier=1.1, random_state=SEED, torch_seed=SEED, verbose=0)
    net.path(scale(X), y if n_classes else scale(y))
    assert is_a_top(choose("lassonet", given), net.feature_importances_.numpy())


@pytest.mark.slow
@pytest.mark.parametrize(("task", "n_classes"), TARGETS[:2])
def test_ipss_is_its_packages(task, n_classes):
    ipss = pytest.importorskip("ipss")
    given = hard(task, n_classes)
    np.random.seed(SEED)
    efp = ipss.ipss(*given[:2], B=26)["efp_scores"]
    assert is_a_top(choose("ipss", given), -np.array([efp[j] for j in range(20)]))


@pytest.mark.slow
def test_ipss_finds_a_rare_class_whichever_number_it_has():
    given = make_given("classification", n_rows=200, n_columns=10, k=1)
    rare = (given.X[:, 4] >= np.sort(given.X[:, 4])[-4]).astype(int)
    assert [choose("ipss", given._replace(y=y)) for y in (rare, 1 - rare)] == [[4], [4]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "target",
    [
        lambda x: (x >= np.sort(x)[-3]).astype(int),
        lambda x: x * 1e-4,
        lambda x: x + 1e8,
        lambda x: np.where(x > 0.5, 2.5, 7.0),
    ],
    ids=["a class of 3 rows", "tiny amounts", "a large offset", "two amounts"],
)
def test_ipss_takes_any_target(target):
    given = make_given("regression", n_rows=200, n_columns=10, k=1)
    assert choose("ipss", given._replace(y=target(given.X[:, 4]))) == [4]


@pytest.mark.parametrize(("offset", "scale"), [(1e8, 1), (-1e12, 10), (0, 1e-30), (0, 1e40)])
def test_treeshap_ignores_the_targets_units(offset, scale):
    given = make_given("regression", n_rows=200, n_columns=16, k=2)
    assert choose("treeshap", given._replace(y=offset + scale * given.y)) == SIGNAL


@pytest.mark.parametrize(("rows", "rank"), [(60, 3), (4, 3)])
def test_fastcan_stops_at_the_tables_rank(rows, rank):
    random = np.random.default_rng(0)
    X = np.tile(random.random((rows, rank)), 3)
    given = make_given("regression", k=6)._replace(X=X, y=X.sum(axis=1) + random.random(rows))
    assert sorted(column % rank for column in choose("fastcan", given)) == list(range(rank))


@pytest.mark.parametrize("name", ["knockoffs", pytest.param("ipss", marks=pytest.mark.slow)])
def test_without_k_it_controls_false_discoveries(name):
    random = np.random.default_rng(0)
    X = random.random((400, 80))
    given = make_given("regression")._replace(X=X, k=None)
    found = set(choose(name, given._replace(y=X[:, :12].sum(axis=1) + random.normal(0, 0.2, 400))))
    assert found >= set(range(12)) and len(found) <= 15
    assert choose(name, given._replace(y=random.normal(size=400))) == []


@pytest.mark.parametrize("width", [6, 8])  # 41 subsets are all tried, and 92 are evolved
def test_nsga2_reaches_the_best_subset_of_a_small_table(width, monkeypatch):
    given = make_given("regression", n_rows=60, k=3)
    given = given._replace(X=given.X[:, :width], y=given.X.sum(axis=1))
    if width == 6:
        monkeypatch.delattr(evolutionary, "minimize")

    def error(subset):
        knn = KNeighborsRegressor(10).fit(given.X[:, subset], given.y)
        return np.square(knn.predict(None) - given.y).mean()  # None leaves each row out

    subsets = [list(subset) for size in (1, 2, 3) for subset in combinations(range(width), size)]
    assert choose("nsga2", given) == min(subsets, key=error)


@pytest.mark.parametrize("name", ["fastcan", "treeshap", "knockoffs"])
def test_a_copy_of_its_file_is_a_users_selector_that_chooses_the_same(name, tmp_path):
    copy = shutil.copy(import_module(f"featforge.rivals.{RIVALS[name].module}").__file__, tmp_path)
    given = hard("regression", 0)
    mine = chooser(Entry.from_config("mine", {"function": f"{copy}:select"}))
    assert mine(given, SEED).columns == choose(name, given)


@pytest.mark.parametrize("rival", RIVALS.values(), ids=list(RIVALS))
def test_one_that_is_missing_says_how_to_install_it(rival, monkeypatch):
    monkeypatch.setattr(Rival, "installed_version", lambda self: None)
    with pytest.raises(InputError, match=rf"python -m pip install {rival.distribution}==\d"):
        Entry.from_config(rival.name).check_installed()


def test_the_tests_pin_the_light_ones_as_their_own_files_do():
    files = (Path(__file__).parents[2] / "envs").glob("requirements*.txt")
    pins = [pin for file in files for pin in file.read_text().split()]
    for name, rival in RIVALS.items():
        assert (set(rival.requirements.read_text().split()) <= set(pins)) == (name in LIGHT)
