import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from featforge import classifiers, load_dataset
from featforge.papers.bratu_potolea import LEARNERS, VALIDATION_VERSION
from featforge.papers.bratu_potolea.experiment import select, validate
from featforge.papers.bratu_potolea.results import paper_values
from featforge.selection.catalogue import BUILT_IN
from featforge.selection.combined import JavaRandom, stratified_folds

WEKA = pd.read_csv(Path(__file__).parents[2] / "oracles/weka_vs_paper.csv", index_col=[0, 1])
SHORT = {"c45": "j48", "naive_bayes": "nb", "adaboost": "ada"}

# Stored results are redone only when a version rises. If a digest changes, raise the version and
# add the new pair; never edit an old one.
DIGESTS = {
    ("selection", 1): "0ba338151c20",
    ("validation", 1): "5434308ea705",
    ("c45", 1): "efe124ab8c5c",
    ("naive_bayes", 1): "6bf671280c5e",
    ("adaboost", 1): "8cf85acf0d87",
    ("dst", 1): "5960ed7927aa",
    ("pane", 1): "476c76ed6d19",
}


def digest(values):
    return hashlib.sha256(np.rint(np.asarray(values, float) * 1e4).astype("<i8")).hexdigest()[:12]


@pytest.fixture(scope="module")
def narrow():
    X, y = load_dataset("labor")
    X = X.iloc[:, [1, 6, 10, 13]]
    return X, y, select(X, y, "nested", seed=1)


def test_a_datasets_tables_are_wekas():
    X, y = load_dataset("breast-cancer")
    selections, weka = select(X, y, "paper", seed=1), WEKA.loc["breast-cancer"]
    for subset, rows in selections.groupby("subset"):
        columns = " ".join(map(str, np.flatnonzero(rows["selected"]) + 1))
        assert columns == weka.loc[subset, "subset"]
    for learner, short in SHORT.items():
        means = validate(X, y, selections, learner, 10, 1).groupby("subset")["accuracy"].mean()
        np.testing.assert_allclose(100 * means[weka.index], weka[short], atol=0.0051)


def test_the_papers_values_agree_with_another_transcription():
    paper = paper_values().loc[WEKA.index]
    np.testing.assert_array_equal(paper["size"], WEKA["n_paper"])
    for learner, short in SHORT.items():
        np.testing.assert_array_equal(paper[learner], WEKA[f"{short}_paper"])


def test_a_nested_selection_never_sees_its_test_rows(narrow):
    X, y, before = narrow
    spoilt = X.copy()
    test = stratified_folds(y.cat.codes, 10, JavaRandom(1)) == 2
    spoilt.iloc[test, 0] = np.where(y[test] == "good", -50.0, 50.0)
    after = select(spoilt, y, "nested", seed=1)
    pd.testing.assert_frame_equal(after.query("fold == 3"), before.query("fold == 3"))
    assert not after.equals(before)


def test_nested_accuracy_is_that_of_each_folds_own_subset(narrow):
    X, y, selections = narrow
    folds = stratified_folds(y.cat.codes, 10, JavaRandom(1)) + 1
    measured = validate(X, y, selections, "c45", 1, 1).query("subset == 'gsb'")
    assert list(measured["trial"]) == list(range(1, 11))
    for fold, accuracy in zip(measured["trial"], measured["accuracy"], strict=True):
        kept = X[selections.query("fold == @fold and subset == 'gsb' and selected")["column"]]
        tree = classifiers.C45Classifier().fit(kept[folds != fold], y[folds != fold])
        assert accuracy == tree.score(kept[folds == fold], y[folds == fold])


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_empty_subset_scores_the_majority(narrow, learner):
    X, y, selections = narrow
    measured = validate(X, y, selections.assign(selected=False), learner, 1, 1)
    folds = stratified_folds(y.cat.codes, 10, JavaRandom(1))
    expected = (y == "good").groupby(folds).mean()
    np.testing.assert_allclose(measured.query("subset == 'gsf'")["accuracy"], expected)


def test_selections_change_only_with_their_version():
    selections = select(*load_dataset("labor"), "paper", seed=1)
    found = digest(selections[["worth", "selected"]].to_numpy(float).ravel())
    assert found == DIGESTS["selection", BUILT_IN["combined"].version]


def test_validation_changes_only_with_its_version(narrow):
    X, y, nested = narrow
    selections = pd.concat([nested, nested.query("fold == 1").assign(protocol="paper", fold=0)])
    found = digest(validate(X, y, selections, "naive_bayes", 2, 1)["accuracy"])
    assert found == DIGESTS["validation", VALIDATION_VERSION]


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_changes_only_with_its_version(name):
    X, y = load_dataset("hepatitis")
    model = getattr(classifiers, LEARNERS[name].class_name)().fit(X[::2], y[::2])
    assert digest(model.predict_proba(X).ravel()) == DIGESTS[name, LEARNERS[name].version]
