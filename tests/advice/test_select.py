"""`select`, on tables whose right answers are known."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, make_scorer, r2_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVC

from featforge import InputError, select
from featforge.advice import inputs, validation
from featforge.advice.report import reduced_csv
from featforge.advice.scores import R2
from featforge.data.table import check_table

QUICK = {"repeats": 1, "verbose": False}
HOSTILE = "=<script>smoker</script>"


def clinic(rows=150, seed=0):
    random = np.random.default_rng(seed)
    mri, age, weight, blur, noise = random.normal(size=(5, rows))
    smoker = random.choice(["=1+1", "-", "no"], rows)
    X = pd.DataFrame({"age": age, "mri": mri, "scan": mri + 0.5 * blur, "weight": weight})
    X[HOSTILE] = smoker
    X.loc[::17, "weight"] = np.nan
    return X, pd.Series(mri + 2 * (smoker == "-") + 0.3 * noise, name="risk")


def noise(rows, columns, seed=0):
    """Return independent normal columns, and one more such as an array."""
    values = np.random.default_rng(seed).normal(size=(rows, columns + 1))
    return pd.DataFrame(values[:, 1:]).add_prefix("x"), values[:, 0]


def words(advice):
    return " ".join(repr(advice).split())


@pytest.fixture(scope="module")
def advice():
    return select(*clinic(), keep="AGE", costs={"mri": 40, "scan": 5, HOSTILE: 1}, **QUICK)


@pytest.fixture(scope="module")
def saved(advice, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "mine.txt").write_text("mine")
    advice.save(folder)
    return folder


def test_it_keeps_what_matters_and_what_it_must(advice):
    assert set(advice.columns) == {"mri", HOSTILE, "age"} and advice.columns[0] == "age"
    assert list(advice.table.sort_values("rank").index[:3]) == advice.columns
    assert sorted(advice.table["rank"]) == [1, 2, 3, 4, 5]
    assert set(advice.table.index[advice.table["chosen"]]) == set(advice.columns)
    assert advice.table.loc["mri", "stand_ins"] == ["scan"]
    assert advice.table.loc["mri", "frequency"] == 1 > advice.table.loc["weight", "frequency"]
    assert advice.curve.loc[1, "score"] < 0.1 < advice.curve.loc[2, "score"]
    assert all(name in repr(advice) for name in advice.columns)
    assert "Seldom" not in repr(advice)


def test_a_smaller_budget_buys_the_cheaper_copy(advice):
    budgets = advice.budgets
    assert set(budgets.loc[6, "columns"]) == {"age", "scan", HOSTILE}
    assert budgets.index[-1] == 41
    assert budgets.loc[1, "score"] < budgets.loc[6, "score"] < budgets.loc[41, "score"]
    for budget, columns in budgets["columns"].items():
        assert advice.table.loc[columns, "cost"].sum() == budget and "age" in columns


def test_a_wide_table_is_searched_among_its_cheap_columns():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(80, 30))).add_prefix("c")
    y = X["c0"] + 0.1 * random.normal(size=80)
    X["c9"] = X["c0"] + 0.6 * X["c9"]
    found = select(X, y, costs=dict.fromkeys(X, 1) | {"c0": 50}, **QUICK)
    assert found.budgets.loc[1, "columns"] == ["c9"]


@pytest.mark.slow
def test_among_many_equal_columns_each_budget_buys_the_cheap_ones_first():
    X, rest = noise(600, 56)
    costs = dict(zip(X, [1, 100] * 28, strict=True))
    found = select(X, X.sum(axis=1) + rest, costs=costs, learner=LinearRegression(), **QUICK)
    assert len(found.columns) == 56 and "each of the first 50 columns" in words(found)
    cheap = found.budgets.loc[:99].iloc[-1]
    assert len(cheap["columns"]) >= 24
    assert cheap["low"] < len(cheap["columns"]) / 57 < cheap["high"]


def test_the_cheapest_budget_that_the_learner_finds_as_good_is_recommended():
    X, extra = noise(150, 4)
    parts = X["x0"] + X["x1"]
    X["x2"], costs = parts + 0.1 * X["x2"], {"x0": 1, "x1": 1, "x2": 50, "x3": 1}
    found = select(X, parts + 0.3 * extra, costs=costs, learner=LinearRegression(), **QUICK)
    assert set(found.columns) == {"x0", "x1"} and found.budgets.index[-1] == 2
    assert "at a lower cost" in words(found) and "* is recommended" not in words(found)


def test_a_cheap_copy_that_the_learner_cannot_use_is_refused():
    X, extra = noise(300, 3)
    X["x1"], costs = np.exp(3 * X["x0"]), {"x0": 50, "x1": 1, "x2": 1}
    found = select(X, X["x0"] + 0.3 * extra, costs=costs, learner=LinearRegression(), **QUICK)
    assert "x0" in found.columns and found.estimate.low > 0.8


def test_the_interval_holds_the_score_of_the_users_learner_on_fresh_rows():
    (X, y), (new_X, new_y) = clinic(), clinic(5000, seed=1)
    found = select(X, y, k=2, learner=LinearRegression(), **QUICK)
    model = LinearRegression().fit(pd.get_dummies(X[found.columns]), y)
    fresh = r2_score(new_y, model.predict(pd.get_dummies(new_X[found.columns])))
    assert len(found.columns) == 2 and "your LinearRegression" in repr(found)
    assert found.estimate.low < fresh < found.estimate.high < found.estimate.low + 0.1


def test_random_labels_of_a_wide_table_get_no_columns(tmp_path):
    random = np.random.default_rng(0)
    found = select(random.normal(size=(50, 100)), np.arange(50) % 2, **QUICK)
    assert found.columns == [] and not found.beats_guessing and not found.table["chosen"].any()
    # Chosen on all rows, the best few of 100 columns would score about 0.8.
    assert (found.curve["low"] < 0.5).all()
    assert "no column is recommended" in repr(found)
    found.save(tmp_path)
    assert not (tmp_path / "reduced.csv").exists()


def test_a_target_is_paired_by_its_index_and_its_spellings_are_one_class():
    X = clinic(100)[0]
    X.index = [f"r{i}" for i in range(100)]
    labels = pd.Series(np.where(X["mri"] > 0, "ill", "well"), X.index)
    labels.iloc[:5] = labels.iloc[:5].str.upper()
    found = select(X, labels[::-1], k=1, **QUICK)
    assert found.columns == ["mri"] and found.guessing == 0.5 and found.estimate.score > 0.9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 6}, "from 1 to 5"),
        ({"k": 1, "keep": ["age", "mri"]}, "from 2 to 5"),
        ({"keep": "mrii"}, "did you mean 'mri'"),
        ({"keep": "mri", "hide": "mri"}, "is hidden"),
        ({"costs": {"mri": -1}}, "0 or more"),
        ({"costs": {"mri": np.nan}}, "0 or more"),
        ({"costs": {"x-ray": 1}}, "not in the table"),
        ({"costs": [1, 2, 3, 4, 5]}, "by column name"),
        ({"learner": LogisticRegression()}, "regressor"),
        ({"groups": np.arange(150) % 2}, "groups"),
        ({"tolerance": 5}, "tolerance must be a share"),
        ({"scoring": "r_2"}, "did you mean 'r2'"),
        ({"scoring": "accuracy"}, "can't score .* in regression"),
        ({"scoring": r2_score}, "make_scorer"),
        ({"cv": 1}, "cv must be"),
        ({"cv": "five"}, "`cv` can't split"),
        ({"cv": GroupKFold(3)}, "'groups' parameter should not be None"),
        ({"n_jobs": 0}, "n_jobs"),
        (
            {"learner": LinearRegression(), "encode": False},
            "your LinearRegression failed on .* raw",
        ),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        select(*clinic(), **options)


def test_an_identifier_is_refused():
    X, y = clinic()
    with pytest.raises(InputError, match="Numbers the rows: 'id'"):
        select(X.assign(id=range(150)), y)


def test_the_saved_files_hold_the_answer_and_text_stays_text(advice, saved):
    X, y = clinic()
    record = json.loads((saved / "selection.json").read_text(encoding="utf-8"))
    assert record["columns"] == advice.columns
    assert record["estimate"]["low"] == advice.estimate.low
    reduced = pd.read_csv(saved / "reduced.csv")
    assert list(reduced) == ["age", "mri", f"'{HOSTILE}", "risk"]
    np.testing.assert_allclose(reduced[["mri", "risk"]], np.c_[X["mri"], y], rtol=1e-12)
    assert reduced.iloc[:, 2].tolist() == X[HOSTILE].replace("=1+1", "'=1+1").tolist()
    for path in saved.rglob("*.csv"):
        rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
        assert not any(cell.startswith("=") for row in rows for cell in row)
    page = (saved / "report.html").read_text(encoding="utf-8")
    assert "<script>smoker" not in page and "&lt;script&gt;smoker" in page
    links = re.findall(r'href="(?!#|data:)([^"]+)"', page)
    assert "reduced.csv" in links and all((saved / link).is_file() for link in links)


def test_saving_replaces_nothing(advice, saved, tmp_path):
    (tmp_path / "reduced.csv").write_text("mine")
    for folder in (saved, tmp_path):
        before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        with pytest.raises(InputError, match="already has"):
            advice.save(folder)
        assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert (saved / "mine.txt").read_text() == "mine"


def test_the_reduced_table_has_row_labels_groups_and_hidden_columns():
    X = clinic(30)[0].assign(
        person=np.arange(30) // 2, count=[3.0, np.nan, -2.0] * 10, id=range(30)
    )
    X.index = [f"00{i}" for i in range(30)]
    table = check_table(X, np.array(["+", "-"] * 15), hide="id", groups="person")
    text, notes = reduced_csv(table, ["count"])
    lines = [",person,count,id,target", "000,0,3,0,+", "001,0,,1,-", "002,1,-2,2,+"]
    assert text.splitlines()[:4] == lines and not notes


def test_selection_json_has_all_that_its_first_release_wrote(saved):
    def shape(value):
        if isinstance(value, dict):
            return {(key, *rest) for key, own in value.items() for rest in shape(own)}
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return shape(value[0])
        return {(type(value),)}

    old = json.loads(Path(__file__).with_name("selection_format_1.json").read_bytes())
    new = json.loads((saved / "selection.json").read_bytes())
    assert new["format"] == old["format"] and shape(old) <= shape(new)


@pytest.mark.parametrize("kind", ["arrow", "two levels", "numbers", "polars"])
def test_any_frame_keeps_its_names_and_is_saved(kind, tmp_path):
    X, extra = noise(80, 3)
    y, wanted, keep = X["x1"] + 0.2 * extra, "x1", None
    if kind == "arrow":
        X, y = X.astype("double[pyarrow]"), y.astype("double[pyarrow]")
    elif kind == "two levels":
        X.columns, wanted = pd.MultiIndex.from_product([["heat"], list("abc")]), ("heat", "b")
    elif kind == "numbers":
        X.columns, wanted, keep = [1, 2, 3], 2, [2]
    else:
        polars = pytest.importorskip("polars")
        X, y = polars.DataFrame(X.to_dict("list")), polars.Series("y", y.to_numpy())
    found = select(X, y, keep=keep, learner=LinearRegression(), **QUICK)
    found.save(tmp_path)
    assert found.columns == [wanted] and pd.read_csv(tmp_path / "reduced.csv").shape == (80, 2)


@pytest.mark.parametrize("tolerance", [0.005, 0.1, 0.5])
def test_the_size_is_the_least_on_the_curve_within_the_tolerance(tolerance):
    X, extra = noise(300, 12)
    y = X.iloc[:, :8] @ 0.7 ** np.arange(8) + 0.2 * extra
    found = select(X, y, tolerance=tolerance, learner=LinearRegression(), **QUICK)
    scores, size = found.curve["score"], len(found.columns)
    assert size == scores.index[scores >= (1 - tolerance) * scores.max()][0]
    # Column i explains 0.49 ** i of what the first does.
    assert abs(size - np.log(tolerance) / np.log(0.49)) < 1.5
    assert set(found.curve.loc[size, "columns"]) == set(found.columns)
    assert found.loss.score == pytest.approx(found.everything.score - found.estimate.score)
    assert found.estimate.score <= scores[size] and scores[12] == found.everything.score


def test_forty_useful_columns_are_kept():
    X, extra = noise(1500, 100)
    found = select(X, X.iloc[:, :40].sum(axis=1) + 2 * extra, **QUICK)
    assert len(set(found.columns) & set(X.columns[:40])) >= 38 and len(found.columns) <= 48
    assert found.estimate.score > 0.87  # the best is 0.91


@pytest.mark.parametrize("seed", range(3))
def test_noise_that_wins_by_luck_is_not_added_to_a_steady_choice(seed):
    # A tick box leaves many ties, and noise that breaks them moves ROC AUC either way.
    X, extra = noise(150, 3, seed)
    X["x0"] = np.where(X["x0"] > 0, "yes", None)
    assert select(X, X["x0"].notna() ^ (extra > 1.3), **QUICK).columns == ["x0"]


def test_it_says_so_if_no_column_can_go():
    X, extra = noise(150, 3)
    found = select(X, X.sum(axis=1) + 0.3 * extra, **QUICK)
    assert "No column can go" in words(found) and found.loss == (0, 0, 0)
    assert found.estimate == found.everything


def test_a_given_size_is_set_beside_the_fewest():
    X, extra = noise(100, 12)
    found = select(X, X["x0"] + 0.1 * extra, k=4, learner=LinearRegression(), **QUICK)
    assert len(found.columns) == 4 and re.search("You asked for 4.* are 1", words(found))


def test_the_learner_decides_the_size():
    X, extra = noise(400, 5)
    X["x1"] = np.linspace(-1, 1, 400)[np.random.default_rng(0).permutation(400)]
    y = X["x0"] + 2 * X["x1"] ** 2 + 0.3 * extra
    curved = make_pipeline(PolynomialFeatures(), LinearRegression())
    options = {"as_features": "x1", **QUICK}
    assert select(X, y, learner=LinearRegression(), **options).columns == ["x0"]
    assert set(select(X, y, learner=curved, **options).columns) == {"x0", "x1"}


def test_the_metric_decides_the_size():
    X = (noise(2000, 2)[0] > 0).astype(int)
    # x1 changes a row's chance, but never which class is likelier.
    y = np.random.default_rng(1).random(2000) < 0.05 + 0.65 * X["x0"] + 0.25 * X["x1"]
    assert select(X, y, **QUICK).columns == ["x0", "x1"]
    assert select(X, y, scoring="accuracy", **QUICK).columns == ["x0"]


def test_all_columns_score_as_in_scikit_learns_cross_validation():
    X, extra = noise(120, 4)
    y, model, cv = np.where(X["x0"] + extra > 0.5, "ill", "well"), LogisticRegression(), KFold(4)
    scoring = make_scorer(f1_score, pos_label="ill")
    found = select(X, y, k=1, learner=model, scoring=scoring, cv=cv, verbose=False)
    expected = f1_score(y, cross_val_predict(model, X, y, cv=cv), pos_label="ill")
    assert found.everything.score == pytest.approx(expected)
    listed = select(X, y, k=1, learner=model, scoring="f1", cv=list(cv.split(X)), verbose=False)
    expected = f1_score(y, cross_val_predict(model, X, y, cv=cv), pos_label="well")
    assert listed.everything.score == pytest.approx(expected)
    assert "the positive class is 'well'" in words(listed)


def test_a_wrong_positive_class_is_refused_with_the_users_labels():
    X, scoring = noise(60, 2)[0], make_scorer(f1_score, pos_label="Ill")
    with pytest.raises(InputError, match=r"pos_label=Ill .*'ill' 'well'"):
        select(X, np.where(X["x0"] > 0, "ill", "well"), scoring=scoring)


@pytest.mark.parametrize("scoring", ["f1_micro", "recall"])
def test_a_scorer_that_pays_for_the_common_class_can_be_beaten(scoring):
    X, extra = noise(400, 2)
    found = select(X, X["x0"] + 0.8 * extra > -1.3, scoring=scoring, cv=3, **QUICK)
    assert "x0" in found.columns


def test_a_deviance_scores_counts_or_says_why_not():
    X = noise(150, 2)[0]
    counts = np.random.default_rng(1).poisson(np.exp(1.5 * X["x0"] - 0.5))
    options = {"task": "regression", "scoring": "neg_mean_poisson_deviance", "cv": 3, **QUICK}
    assert select(X, counts, **options).columns == ["x0"]
    with pytest.raises(InputError, match="strictly positive"):
        select(X, counts, learner=LinearRegression(), **options)


def test_a_rare_class_is_found_by_a_learner_that_never_predicts_it():
    X, y = noise(2000, 5)[0], np.arange(2000) % 20 == 0
    X["x0"] += 0.95 * y  # an AUC of 0.75
    found = select(X, y, learner=LogisticRegression(), **QUICK)
    assert found.columns == ["x0"] and found.estimate.low < 0.75 < found.estimate.high
    assert found.scores.loc[("balanced_accuracy", "estimate"), "score"] < 0.52


class Threshold(ClassifierMixin, BaseEstimator):
    """Has nothing but `predict`."""

    def fit(self, X, y):
        self.model_ = LogisticRegression().fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.mark.parametrize(
    ("learner", "metric"), [(LinearSVC(), "roc_auc"), (Threshold(), "balanced_accuracy")]
)
def test_learners_without_probabilities_work(learner, metric):
    X, extra = noise(150, 3)
    found = select(X, np.digitize(X["x0"] + 0.2 * extra, [-0.5, 0.5]), learner=learner, **QUICK)
    assert found.columns[0] == "x0" and found.scores.index[0] == (metric, "estimate")
    with pytest.raises(InputError, match="predict_proba"):
        select(X, X["x0"] > 0, learner=learner, scoring="neg_log_loss")


def test_without_encoding_the_learner_gets_the_raw_columns_and_labels():
    X, y = clinic()
    text = make_column_selector(dtype_exclude="number")
    encoder = make_column_transformer((OneHotEncoder(), text), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression(class_weight={"high": 1, "low": 2}))
    labels = np.where(y > 0.7, "high", "low")
    found = select(X, labels, k=2, hide="weight", learner=model, encode=False, **QUICK)
    assert set(found.columns) == {"mri", HOSTILE} and found.estimate.score > 0.95


@pytest.mark.parametrize("in_pipeline", [False, True])
def test_a_tuner_gets_its_rows_groups(in_pipeline):
    X, extra = noise(120, 3)
    model = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=GroupKFold(2))
    model = make_pipeline(StandardScaler(), model) if in_pipeline else model
    y, groups = X["x0"] + 0.3 * extra > 0, np.arange(120) // 4
    assert select(X, y, k=1, groups=groups, learner=model, **QUICK).columns == ["x0"]


@pytest.mark.parametrize("learner", [None, LogisticRegression()])
def test_a_hundred_towns_that_decide_the_class(learner):
    random = np.random.default_rng(0)
    town, X = random.integers(100, size=2000), noise(2000, 2)[0]
    X["town"] = [f"town {chr(65 + n // 10)}{chr(65 + n % 10)}" for n in town]
    y = random.permutation(100)[town] % 2
    found = select(X, y, learner=learner, as_features="town", **QUICK)
    assert found.columns == ["town"] and found.scores.loc["balanced_accuracy"].iloc[0, 0] > 0.98


def test_nothing_is_added_to_a_kept_covariate_among_noise():
    X, extra = noise(120, 2000)
    X["age"] = np.random.default_rng(1).normal(size=120)
    found = select(X, X["age"] + extra > 0, keep=["age"], **QUICK)
    assert found.columns == ["age"] and found.beats_guessing
    assert "No other column clearly adds" in words(found)


def test_cores_change_nothing():
    one, two = (select(*clinic(), n_jobs=n_jobs, **QUICK) for n_jobs in (1, 2))
    assert one.curve.equals(two.curve) and one.table.equals(two.table) and one.loss == two.loss


@pytest.mark.parametrize("cv", [None, KFold(5, shuffle=True, random_state=0)])
def test_each_fold_chooses_without_its_test_rows_or_their_groups(cv, monkeypatch):
    random, person = np.random.default_rng(0), np.arange(60).repeat(2)
    X = pd.DataFrame(random.normal(size=(60, 4))[person] + 0.01 * random.normal(size=(120, 4)))
    ranked, tested, Ranking, predict = [], [], validation.Ranking, validation.Learner.predict

    def watched_ranking(table, *more):
        ranked.append(frozenset(person[table.rows]))
        return Ranking(table, *more)

    def watched_predict(self, table, split, subset):
        tested.append([frozenset(person[table.rows[rows]]) for rows in split])
        return predict(self, table, split, subset)

    monkeypatch.setattr(validation, "Ranking", watched_ranking)
    monkeypatch.setattr(validation.Learner, "predict", watched_predict)
    found = select(X, random.choice(2, 60)[person], groups=person, keep=[0], cv=cv, **QUICK)
    assert {train for train, _ in tested} == set(ranked[1:])
    assert all(train.isdisjoint(test) for train, test in tested)
    assert not found.beats_guessing and found.columns == [0]


@pytest.mark.parametrize("model", [None, LinearRegression()])
def test_a_test_rows_prediction_depends_on_no_other_test_row(model):
    (X, y), (other_X, other_y) = clinic(), clinic(seed=1)
    changed = pd.concat([X[:101], other_X[101:]]), np.r_[y[:100], other_y[100:]]
    learner = validation.Learner(model, True, "regression", R2, 0)
    split = np.arange(100), np.arange(100, 150)
    first, second = (
        learner.predict(check_table(*own), split, (0, 1, 3, 4))["predict"][0]
        for own in ((X, y), changed)
    )
    assert first == second


def days(seed=0):
    X, steps = noise(600, 4, seed)
    return X.assign(date=pd.date_range("2020-01-01", periods=600)), steps


@pytest.mark.parametrize("target", ["a random walk", "sorted classes"])
def test_a_date_that_the_target_follows_must_be_explained(target):
    X, steps = days()
    y = steps.cumsum() if target == "a random walk" else np.arange(600) // 200
    with pytest.raises(InputError, match=r"follows the date 'date'.*--time.*--as-feature.*--hide"):
        select(X, y)
    assert select(X, y, hide="date", **QUICK).columns == []
    assert select(X, y, as_features="date", k=1, **QUICK).columns == ["date"]


def test_with_time_a_random_walk_gets_nothing_and_a_signal_is_found():
    X, steps = days()
    X["x3"] = X["x3"].cumsum()
    found = select(X, steps.cumsum(), time="date", **QUICK)
    assert found.columns == [] and "date" not in found.table.index
    assert select(X, X["x0"] + 0.5 * steps, time="date", **QUICK).columns == ["x0"]
    assert select(X, X["x0"] + 0.5 * steps, **QUICK).columns == ["x0"]


def test_two_years_are_enough_for_a_time():
    X, extra = noise(120, 3)
    found = select(X.assign(year=2020 + np.arange(120) % 2), X["x0"] + 0.3 * extra, time="year")
    assert found.columns == ["x0"] and found.estimate.low < 0.92 < found.estimate.high


@pytest.mark.parametrize("cv", [None, 3, KFold(4)])
def test_with_time_every_fold_is_tested_on_later_rows(cv):
    X, y = noise(300, 2)
    whole = check_table(
        X.assign(week=np.random.default_rng(0).integers(17, size=300)), y, time="week"
    )
    table = inputs.working_rows(whole, 200, 0)[0]
    splits = inputs.make_splits(whole, table, cv, None, 0)
    assert len(splits) == (5 if cv is None else 3)
    assert all(table.time[train].max() < table.time[test].min() for train, test in splits)


def test_predefined_folds_count_rows_as_the_user_does():
    X, y = noise(60, 2)
    y[:5] = np.nan
    whole = check_table(X.assign(day=-np.arange(60)), y, time="day")
    table = inputs.working_rows(whole, None, 0)[0]
    cv = PredefinedSplit(np.where(np.arange(60) < 20, 0, -1))
    [(train, test)] = inputs.make_splits(whole, table, cv, None, 0)
    assert set(table.rows[test]) == set(range(5, 20)) and len(train) == 40


def test_groups_that_last_through_time_are_tested_on_later_rows_of_new_groups():
    X, extra = noise(300, 3)
    X = X.assign(week=np.arange(300) // 20, shop=np.arange(300) % 20)
    y, roles = X["x0"] + 0.3 * extra, {"time": "week", "groups": "shop"}
    whole = check_table(X, y, **roles)
    table = inputs.working_rows(whole, None, 0)[0]
    for train, test in inputs.make_splits(whole, table, None, None, 0):
        assert table.time[train].max() < table.time[test].min()
        assert set(table.groups[train]).isdisjoint(table.groups[test])
    found = select(X, y, learner=LinearRegression(), **roles, **QUICK)
    assert found.columns == ["x0"] and "later rows of new groups" in words(found)


@pytest.mark.parametrize("rows", [slice(0, 8), slice(-8, None)])
def test_a_class_of_the_first_or_last_days_alone_does_not_rule_the_log_loss(rows):
    X, extra = noise(240, 2)
    y = np.digitize(X["x0"] + 0.3 * extra, [-0.5, 0.5])
    y[rows] = 3
    options = {"learner": LogisticRegression(), "scoring": "neg_log_loss", **QUICK}
    found = select(X.assign(day=range(240)), y, time="day", **options)
    assert found.columns[0] == "x0" and found.estimate.score > -0.9


def test_a_recoded_copy_of_the_target_is_called_a_leak_first(advice):
    X, extra = noise(150, 3)
    y = np.where(X["x0"] + extra > 0, "paid", "late")
    found = select(X.assign(status=np.where(y == "paid", "P", "L")), y, **QUICK)
    assert re.match("One column, status, predicts .* almost perfectly, .* leak", words(found))
    amounts = np.exp(X["x0"] + extra)
    assert words(select(X.assign(cents=100 * amounts), amounts, **QUICK)).startswith("One column")
    assert "leak" not in words(advice)


@pytest.mark.parametrize("mean", [0, 50])
def test_one_wild_target_is_named_and_changes_no_column(mean):
    X, extra = noise(200, 6)
    y = (mean + X["x0"] + X["x1"] + 0.45 * extra).to_numpy(copy=True)
    row = np.argsort(y)[180]
    y[row] *= 10
    found = select(X, y, **QUICK)
    assert set(found.columns) == {"x0", "x1"} and f"data row {row + 1} " in words(found)


def test_a_skewed_targets_tail_is_not_taken_for_mistakes():
    tables = [check_table(X, np.exp(y)) for X, y in (noise(150, 1, seed) for seed in range(40))]
    assert sum(bool(inputs.rows_to_score(table)[1]) for table in tables) <= 2


def test_classes_too_small_to_test_are_named_and_left_out_of_the_score():
    X, extra = noise(200, 4)
    y = np.where(X["x0"] + 0.3 * extra > 0, "yes", "no").astype(object)
    y[:3] = "maybe", "unsure", "yse"
    found, clean = select(X, y, **QUICK), select(X[3:], y[3:], **QUICK)
    assert found.columns[0] == "x0" and "'maybe', 'unsure' and 'yse'" in words(found)
    assert found.scores.equals(clean.scores) and found.estimate.score > 0.9


def test_a_sample_of_a_long_table_keeps_its_rare_class():
    table = check_table(noise(5000, 2)[0], np.arange(5000) % 250 == 0)
    sample, notes = inputs.working_rows(table, 500, 0)
    assert sample.target.sum() == 20 and 500 <= len(sample.target) <= 525 and "sample" in notes[0]


def test_a_sample_does_not_flatter_a_score_that_depends_on_a_classs_share():
    X, y = noise(10_000, 2)[0], np.arange(10_000) % 100 == 0
    options = {"learner": LogisticRegression(), "max_rows": 1000, "cv": 2, **QUICK}
    assert select(X, y, scoring="average_precision", **options).guessing == pytest.approx(0.01)
