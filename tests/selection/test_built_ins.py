"""The built-in selectors through the whole protocol."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from twins import knn as twin
from twins.selections import score, select

from featforge import load_dataset
from featforge._seeds import derive_seed
from featforge.augment.variants import make_variant
from featforge.evaluation.entries import Entry
from featforge.evaluation.worker import Worker
from featforge.problems.splits.protocol import (
    column_order,
    inner_folds,
    prepare,
    row_order,
    split_rows,
)
from featforge.problems.splits.truth import VariantTable
from featforge.selection import CombinedSelector, SequentialSelector
from featforge.selection.catalogue import BUILT_IN

NAMES = [name for name in BUILT_IN if BUILT_IN[name].default]
X, Y = load_dataset("wine")
SPLIT = split_rows(Y, 0)
DATA = prepare(X, Y, (SPLIT[0][row_order(len(SPLIT[0]), 0)], SPLIT[1]))
ORDER = column_order(13, 0)
ORIGINAL = {"original": VariantTable(X)}


@pytest.fixture(scope="module")
def worker():
    with Worker() as shared:
        yield shared


def select_all(worker, variants=ORIGINAL, y=Y):
    entries = [Entry.from_config(name, repeats=2) for name in NAMES]
    return {e.name: select(e, variants, y, 0, split=SPLIT, worker=worker) for e in entries}


@pytest.fixture(scope="module")
def records(worker):
    return select_all(worker)


def choices(records, keys=("columns", "ranking", "converged")):
    return {
        name: [[run[key] for key in keys] for run in by_variant["original"]["repeats"]]
        for name, by_variant in records.items()
    }


def first(records, name):
    return records[name]["original"]["repeats"][0]


def places(names):
    return [X.columns.get_loc(name) for name in names]


def test_test_rows_change_no_selection(worker, records):
    assert all(choices(records).values())
    other_X, other_y = X.astype(float), Y.copy()
    other_X.iloc[SPLIT[1]] *= -7
    other_y.iloc[SPLIT[1]] = Y.iloc[SPLIT[1]].to_numpy()[::-1]
    assert choices(select_all(worker, {"original": VariantTable(other_X)}, other_y)) == choices(
        records
    )


def test_the_same_seed_gives_the_same_bytes_in_another_process(records):
    with Worker() as fresh:
        again = json.loads(json.dumps(select_all(fresh)))
    for tables in zip(score(records, ORIGINAL, Y, 0), score(again, ORIGINAL, Y, 0), strict=True):
        assert len({t.drop(columns="seconds", errors="ignore").to_csv() for t in tables}) == 1


@pytest.mark.parametrize(
    ("name", "direction", "floating"),
    [
        ("sfs", "forward", False),
        ("sbs", "backward", False),
        ("sffs", "forward", True),
        ("sfbs", "backward", True),
    ],
)
def test_the_wrappers_are_the_public_selector(records, name, direction, floating):
    selector = SequentialSelector(None, direction, floating, cv=inner_folds(DATA.y_train, 0))
    support = selector.fit(DATA.X_train[:, ORDER], DATA.y_train).get_support()
    assert places(first(records, name)["columns"]) == sorted(ORDER[support])


@pytest.mark.parametrize("name", ["ranking", "jmi"])
def test_rankings_are_cut_at_the_best_inner_score(records, name):
    ranking = places(first(records, name)["ranking"])
    scorer = twin.Scorer(DATA.X_train, DATA.y_train, inner_folds(DATA.y_train, 0))
    inner = np.round([scorer.score(ranking[:n]) for n in range(1, 14)], 12)
    assert places(first(records, name)["columns"]) == sorted(ranking[: inner.argmax() + 1])


def test_the_embedded_methods_are_scikit_learns(records):
    seed, shuffled = derive_seed(0, "repeat", 0), DATA.X_train[:, ORDER]
    svc = LinearSVC(penalty="l1", max_iter=5000, random_state=seed).fit(shuffled, DATA.y_train)
    assert places(first(records, "l1svc")["columns"]) == sorted(ORDER[abs(svc.coef_).sum(0) > 0])
    assert first(records, "l1svc")["converged"] is True
    tree = DecisionTreeClassifier(random_state=seed).fit(shuffled, DATA.y_train)
    assert places(first(records, "tree")["columns"]) == sorted(ORDER[tree.feature_importances_ > 0])
    repeats = score({"tree": records["tree"]}, ORIGINAL, Y, 0).repeats
    assert repeats.accuracy[0] == tree.score(DATA.X_test[:, ORDER], DATA.y_test)


def test_the_three_ranking_curves(records):
    curves = score({"ranking": records["ranking"]}, ORIGINAL, Y, 0).curves
    curves = curves.set_index(["classifier", "n"]).accuracy
    ranking = places(first(records, "ranking")["ranking"])
    tree = DecisionTreeClassifier(random_state=derive_seed(0, "classifier"))
    assert len(curves) == 3 * 13
    for n in range(1, 14):
        train, test = (part[:, sorted(ranking[:n])] for part in (DATA.X_train, DATA.X_test))
        assert curves["knn", n] == np.mean(twin.predict(train, DATA.y_train, test) == DATA.y_test)
        for name, model in (("naive_bayes", GaussianNB()), ("tree", tree)):
            assert curves[name, n] == model.fit(train, DATA.y_train).score(test, DATA.y_test)


def test_parameters_of_built_ins(worker):
    def run(target, **block):
        entry = Entry.from_config("other", {"class": target, **block}, repeats=1)
        return select(entry, ORIGINAL, Y, 0, worker=worker)["original"]

    assert run("l1svc", params={"max_iter": 2})["repeats"][0]["converged"] is False
    assert len(run("tree", params={"max_depth": 1})["repeats"][0]["columns"]) == 1
    assert len(run("jmi", k=4, params={"bins": 3})["repeats"][0]["columns"]) == 4
    assert run("sfs", params={"cv": 3})["message"].endswith("it takes estimator, scoring")
    # A classifier that ignores the columns makes every subset tie.
    blind = {"estimator": {"class": "sklearn.dummy.DummyClassifier"}}
    assert places(run("sfs", params=blind)["repeats"][0]["columns"]) == [ORDER[0]]


def test_the_combined_selector_is_a_built_in(worker):
    X, y = load_dataset("iris")
    data, order = prepare(X, y, split_rows(y, 0)), column_order(4, 0)
    direct = CombinedSelector(cv=3, random_state=derive_seed(0, "repeat", 0))
    support = direct.fit(data.X_train[:, order], data.y_train).get_support()
    entry = Entry.from_config("combined", {"params": {"cv": 3}})
    [run] = select(entry, {"v": VariantTable(X)}, y, 0, worker=worker)["v"]["repeats"]
    assert set(run["columns"]) == set(X.columns[order[support]])


def test_the_baselines_know_the_sources(worker):
    linear = make_variant("linear", X, Y, seed=0, leftover="keep", train_rows=SPLIT[0])
    for name, expected in (("all_columns", linear[0].columns), ("true_sources", X.columns)):
        record = select(Entry.from_config(name), {"v": VariantTable(*linear)}, Y, 0, worker=worker)[
            "v"
        ]
        assert record["repeats"][0]["columns"] == list(expected)


def test_ties_do_not_favour_the_first_column(worker):
    copies = {"v": VariantTable(pd.DataFrame(dict.fromkeys("abc", X.iloc[:, 0])))}
    entry = Entry.from_config("ranking", {"k": 1})
    runs = [select(entry, copies, Y, seed, worker=worker)["v"]["repeats"] for seed in range(20)]
    assert {run[0]["columns"][0] for run in runs} == set("abc")


def test_nominal_columns_and_missing_values(worker):
    table, y = load_dataset("labor")
    variants = {"original": VariantTable(table)}
    entries = [Entry.from_config(name, repeats=1) for name in NAMES]
    found = {entry.name: select(entry, variants, y, 0, worker=worker) for entry in entries}
    scores = score(found, variants, y, 0).scores
    assert (scores.status == "ok").all()
    assert scores.accuracy.mean() > y.value_counts(normalize=True).max()
