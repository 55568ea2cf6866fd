"""`select`, on tables whose right answers are known."""

import csv
import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score

from featforge import InputError, select
from featforge.advice import run
from featforge.advice.learner import Fold
from featforge.advice.question import Question, ask
from featforge.advice.reduced import reduced_csv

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
    assert set(advice.columns) == {"mri", HOSTILE, "age"} and advice.columns[-1] == "age"
    assert set(advice.table.index[advice.table["chosen"]]) == set(advice.columns)
    assert advice.table.loc["mri", "stand_ins"] == ["scan"]
    assert advice.table.loc["mri", "frequency"] == 1 > advice.table.loc["weight", "frequency"]
    assert advice.curve.loc[1, "score"] < 0.1 < advice.curve.loc[2, "score"]
    assert all(name in repr(advice) for name in advice.columns)
    assert f"Taken as categories: {HOSTILE!r}." in advice.notes
    assert "Seldom" not in repr(advice)


def test_needless_columns_are_pointed_out():
    X = np.random.default_rng(0).normal(size=(100, 12))
    assert "Fewer score about as well" in repr(select(X, X[:, 0] > 0, k=4, **QUICK))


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


def test_each_fold_chooses_without_its_test_rows_or_their_groups(monkeypatch):
    random = np.random.default_rng(0)
    person = np.arange(30).repeat(4)
    X = pd.DataFrame(random.normal(size=(30, 4))[person] + 0.01 * random.normal(size=(120, 4)))
    seen, choose = [], run.choose

    def watched(question, *more):
        seen.append(set(person[question.X.index]))
        return choose(question, *more)

    monkeypatch.setattr(run, "choose", watched)
    found = select(X, random.choice(2, 30)[person], groups=person, keep=[0], **QUICK)
    left_out = [one for own in seen[1:] for one in seen[0] - own]
    assert sorted(left_out) == list(range(30))
    assert not found.beats_guessing and found.columns == [0]


def test_a_test_rows_prediction_depends_on_no_other_test_row():
    X, y = clinic()
    split, other = (np.arange(100), np.arange(100, 150)), clinic(seed=1)[0]
    changed, new_y = pd.concat([X[:101], other[101:]]), np.r_[y[:100], np.zeros(50)]
    first = [
        Fold(Question(table, target, "regression", None, None, (), None), split, None).predict(
            (0, 1, 3, 4)
        )[0]
        for table, target in ((X, y.to_numpy()), (changed, new_y))
    ]
    assert first[0] == first[1]


def test_a_target_is_paired_by_its_index_and_its_spellings_are_one_class():
    X = clinic(100)[0]
    X.index = [f"r{i}" for i in range(100)]
    labels = pd.Series(np.where(X["mri"] > 0, "ill", "well"), X.index)
    labels.iloc[:5] = labels.iloc[:5].str.upper()
    found = select(X, labels[::-1], k=1, **QUICK)
    assert found.columns == ["mri"] and found.guessing == 0.5 and found.estimate.score > 0.9


def test_a_skewed_target_is_predicted_at_its_mean():
    x, noise = np.random.default_rng(0).normal(size=(2, 2400))
    y = np.where(0.5 * x + noise > 1.3, 100.0, 0.0)
    question = Question(pd.DataFrame({"x": x}), y, "regression", None, None, (), None)
    guesses = Fold(question, (np.arange(400), np.arange(400, 2400)), None).predict((0,))
    assert r2_score(y[400:], guesses) > 0.04  # the median, always 0, scores -0.14


def test_too_many_rows_for_the_default_learner_are_refused():
    X = np.random.default_rng(0).normal(size=(9_000, 2))
    with pytest.raises(InputError, match="8,000 rows at most"):
        select(X, X[:, 0], max_rows=None)


def test_a_sample_of_a_long_table_keeps_its_rare_class():
    X, y = np.random.default_rng(0).normal(size=(5000, 2)), np.arange(5000) < 20
    question, source = ask(X, y, None, None, None, None, 500, 0, hide=None)
    assert question.y.sum() == 20 and 500 <= len(question.y) <= 525
    assert any("sample" in note for note in source.notes)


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
    ],
)
def test_bad_arguments_are_refused_with_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        select(*clinic(), **options)


def test_ages_in_years_are_not_taken_for_classes():
    with pytest.raises(InputError, match="amounts or classes"):
        select(clinic()[0], 20 + np.arange(150) % 40)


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


def test_the_reduced_table_has_row_labels_and_groups_but_nothing_hidden():
    X = clinic(30)[0].assign(person=np.arange(30) // 2, count=[3.0, np.nan, -2.0] * 10)
    X.index = [f"00{i}" for i in range(30)]
    y = np.array(["+", "-"] * 15)
    _, source = ask(X, y, None, None, None, None, None, 0, hide="age", groups="person")
    text, notes = reduced_csv(source, ["count"])
    assert text.splitlines()[:4] == [",person,count,target", "000,0,3,+", "001,0,,-", "002,1,-2,+"]
    assert not notes
