"""`problems.real`: the papers' protocol in memory."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC
from twins.selections import score, select

from featforge import GPMVRFC, InputError, load_dataset
from featforge.benchmarking.run import rows_of
from featforge.evaluation.entries import Entry
from featforge.problems.splits import sequence
from featforge.problems.splits.problem import Before
from featforge.problems.splits.protocol import row_order, split_rows
from featforge.problems.splits.sequence import real
from featforge.problems.splits.truth import VariantTable
from featforge.selection.contract import Choice

X, Y = load_dataset("wine")
SMALL = {"population_size": 16, "generations": 2, "n_trees": 2}


def test_a_score_is_scikit_learns_on_the_seeds_split():
    [problem] = real(X, Y, seeds=[7], variants=())
    train, test = split_rows(Y, 7)
    train = train[row_order(len(train), 7)]
    assert problem.k is None and problem.X.shape == (124, 13)
    assert problem.names != list(X.columns)
    scaled = ((X - X.iloc[train].min()) / np.ptp(X.iloc[train].to_numpy(), axis=0))[problem.names]
    assert pytest.approx(scaled.iloc[train].to_numpy()) == problem.X
    model = KNeighborsClassifier(3).fit(problem.X[:, :6], Y.iloc[train])
    expected = model.score(scaled.iloc[test, :6].to_numpy(), Y.iloc[test])
    assert problem.score(range(6)).score == problem.score(np.arange(13) < 6).score == expected


@pytest.mark.parametrize("dataset", ["wine", "energy"])
def test_it_gives_the_scores_that_a_run_stores(dataset):
    X, y = load_dataset(dataset)
    task, problem = X.attrs["task"], real(X, y, seeds=[3], **SMALL)[1]
    gp = GPMVRFC(random_state=3, **SMALL)
    tables = {"gpmvrfc": VariantTable(gp.fit_transform(X), gp.recipe_)}
    for entry in Entry.from_config("jmi"), Entry.from_config("tree", repeats=3):
        records = {entry.name: select(entry, tables, y, 3, task=task)}
        stored = score(records, tables, y, 3, task=task).scores.iloc[0].dropna().drop("seconds")
        [row] = rows_of([entry], [problem])
        assert {name: row.get(name, entry.repeats) for name in stored.index} == stored.to_dict()
        assert row["score"] == stored["accuracy"]


def test_each_recipe_is_made_once_and_only_when_it_is_asked_for(monkeypatch):
    made, make = [], sequence.make_variant

    def counted(variant, *table, **options):
        made.append(options["seed"])
        return make(variant, *table, **options)

    monkeypatch.setattr(sequence, "make_variant", counted)
    tests = real(X, Y, seeds=3, variants=["linear"])
    assert (len(tests), tests[0].variant, made) == (6, "original", [])
    assert tests[-1].key().items() >= {"dataset": "Wine", "variant": "linear", "seed": 2}.items()
    copy = pickle.loads(pickle.dumps(tests))
    assert (tests[4:][1].X == copy[5].X).all() and made == [2]
    assert pickle.loads(pickle.dumps(tests[5])).score([0, 1]).score == copy[5].score([0, 1]).score


@pytest.mark.parametrize(
    "table",
    [
        X.to_numpy(),
        X.set_axis(range(400, 413), axis=1),
        X.set_axis(X.index[::-1]),
        X.assign(**{"Unnamed: 0": range(178)}),
    ],
    ids=["array", "numbered columns", "another index", "row labels"],
)
def test_a_table_gives_the_same_problem_however_it_is_held(table):
    expected = real(X, Y, 1, ["linear"])[1]
    assert np.array_equal(real(table, Y.tolist(), 1, ["linear"])[1].X, expected.X)


def test_an_excluded_identifier_must_still_be_hidden():
    table = X.assign(id=range(178))
    with pytest.raises(InputError, match="Numbers the rows: 'id'"):
        real(table, Y, exclude="id")
    hidden = real(table, Y, 1, ["linear"], hide="id", exclude="id")
    assert np.array_equal(hidden[1].X, real(X, Y, 1, ["linear"])[1].X)


def test_a_created_columns_missing_share_is_known():
    gaps = X.copy()
    gaps.iloc[:89, 0] = np.nan
    truth = real(gaps, Y, 1, ["linear"])[1].truth
    copies = [c.name for c in truth.columns if c.kind == "created" and X.columns[0] in c.reads]
    assert {truth.missing[name] for name in copies} == {0.5}
    assert truth.missing[X.columns[-1]] == 0


def test_the_task_is_known_or_inferred():
    X, y = load_dataset("concrete")
    assert (real(X, y)[0].task, real(X, y)[0].metric) == ("regression", "r2")
    assert real(X, (y > 35) * 1)[0].task == "classification"
    assert real(X.to_numpy(), y)[0].task == "regression"
    with pytest.raises(InputError, match="adversarial is not for regression"):
        real(X, y, variants=["adversarial"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seeds": 0}, "seeds"),
        ({"seeds": 2.5}, "seeds"),
        ({"variants": ["gpmvfrc"]}, "no variant is called"),
        ({"task": "ranking"}, "classification or regression"),
        ({"metric": "rmse"}, "'rmse' for classification"),
        ({"generation": 3}, "unknown setting 'generation'"),
        ({"n_trees": 1}, "n_trees must be"),
        ({"max_features": 0}, "max_features"),
        ({"hide": "colour"}, "colour"),
        ({"y": Y[:100]}, "178 rows but the target has 100"),
        ({"X": np.arange(178)}, "rows and columns"),
        ({"X": pd.DataFrame(index=X.index)}, "no column"),
    ],
)
def test_bad_arguments_are_refused_at_once(options, cause):
    with pytest.raises(InputError, match=cause):
        real(**({"X": X, "y": Y} | options))


@pytest.mark.parametrize("columns", [[13], [-1], [0.5], [True, False], [[0, 1]], ["hue"]])
def test_only_positions_or_a_mask_can_be_scored(columns):
    with pytest.raises(InputError, match=r"from 0 to 12|one boolean per column \(13\)"):
        real(X, Y)[0].score(columns)


@pytest.mark.parametrize("kind", [bool, int])
def test_a_mask_scores_as_its_positions_do(kind):
    problem, mask = real(X, Y)[0], np.isin(range(13), [4, 7, 9]).astype(kind)
    assert problem.score(mask).n_selected == 3
    assert problem.score(mask).score == problem.score([4, 7, 9]).score


@pytest.mark.parametrize(
    ("dataset", "classifier"),
    [
        ("wdbc", "knn"),
        ("wdbc", "tree"),
        ("wdbc", {"class": "sklearn.neighbors.KNeighborsClassifier"}),
        ("energy", "knn"),
        ("energy", {"class": "sklearn.ensemble.BaggingRegressor", "params": {"n_estimators": 2}}),
    ],
)
def test_the_order_of_a_splits_rows_decides_no_score(dataset, classifier):
    problem = real(*load_dataset(dataset), 1, ["linear"], classifier=classifier)[1]
    split = split_rows(problem.target, 0, problem.task)
    shuffled = tuple(map(np.random.default_rng(0).permutation, split))
    one, other = (replace(problem, split=rows) for rows in (split, shuffled))
    before = Before(list(load_dataset(dataset)[0]), 0.5)
    for columns in [0], [1, 4], range(len(problem.names)):
        expected = pytest.approx(one.measure(Choice(columns), before), rel=1e-12, nan_ok=True)
        assert other.measure(Choice(columns), before) == expected


def test_selectors_get_sorted_rows_in_a_seeded_order_that_variants_share():
    original, variant, another, _ = real(X, Y, 2, ["linear"])
    assert 0.2 < np.mean(np.diff(original.y) == 0) < 0.5
    assert list(original.y) == list(variant.y) != list(another.y)


def test_each_k_makes_a_problem_on_each_table_that_is_wide_enough():
    tables = {"mine": (X.assign(id=range(178)), Y), "flowers": "iris"}
    tests = real(tables, seeds=2, k=[5, 2], hide={"mine": "id"})
    expected = [("mine", s, k) for s in (0, 1) for k in (2, 5)] + [
        ("flowers", s, 2) for s in (0, 1)
    ]
    assert [(p.dataset, p.seed, p.key()["k"]) for p in tests] == expected
    assert len({p.id for p in tests}) == 6 and tests[1].given().k == 5
    assert tests[-1].notes[-1] == "k goes no further than the table's 4 columns."
    alone = real(X, Y, [1], [])[0]
    assert np.array_equal(tests[3].X, alone.X) and "k" not in alone.key()
    assert tests[3].score([0, 1]).score == alone.score([0, 1]).score
    assert [(p.k, p.variant) for p in real(X, Y, 1, "linear", k=range(1, 3))] == [
        (k, variant) for k in (1, 2) for variant in ("original", "linear")
    ]


@pytest.mark.parametrize(
    ("tables", "options", "cause"),
    [
        ({}, {}, "one table or more"),
        ({"a": X}, {}, "'a' must be a pair"),
        ({"a": "wine", "b": "energy"}, {}, "run them apart"),
        ({"a": "wine", "b": "iris"}, {"k": 5}, "b: k is 5 or more, and the table has 4"),
        ({"a": "wine"}, {"hide": {"b": "hue"}}, "`hide` names 'b'"),
        ({"a": "wine"}, {"k": [1, 0]}, "k must be"),
        (X, {}, "a table and its target"),
    ],
)
def test_bad_tables_and_sizes_are_refused(tables, options, cause):
    with pytest.raises(InputError, match=cause):
        real(tables, **options)


@pytest.mark.parametrize("model", [GaussianNB, LinearSVC])
def test_roc_auc_is_each_class_against_the_rest(model):
    X, y = load_dataset("vehicle")
    classifier = {"class": f"{model.__module__}.{model.__name__}"}
    problem = real(X, y, variants=[], classifier=classifier, metric="roc_auc")[0]
    given = problem.given()
    fitted = model().fit(given.X[:, :4], given.y)
    merit = getattr(fitted, "predict_proba", None) or fitted.decision_function
    truth = pd.get_dummies(y.iloc[split_rows(y, 0)[1]])
    expected = roc_auc_score(truth, merit(given.X_test[:, :4]))
    assert problem.score(range(4)).score == pytest.approx(expected, abs=1e-3)
    assert problem.score([]).score == 0.5


def test_the_blend_gets_gaps_and_knn_gives_shares_of_votes():
    random = np.random.default_rng(0)
    y = random.integers(2, size=300)
    # Once it is filled with the median, which most rows have, a gap can't be seen.
    X = pd.DataFrame({"a": np.where(y, np.nan, random.choice([0, 1, 1, 1, 2], 300))})
    X["b"] = random.normal(size=300) + y
    blend, knn = (
        real(X, y, variants=[], classifier=name, metric="roc_auc")[0] for name in ("blend", "knn")
    )
    assert blend.score([blend.names.index("a")]).score == 1
    given = knn.given()
    shares = KNeighborsClassifier(3).fit(given.X, given.y).predict_proba(given.X_test)[:, 1]
    assert knn.score([0, 1]).score == pytest.approx(roc_auc_score(y[split_rows(y, 0)[1]], shares))
