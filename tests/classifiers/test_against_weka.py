import json
from pathlib import Path

import numpy as np
import pytest
from twins.mixed_tables import mixed_table

from featforge import load_dataset
from featforge.classifiers import AdaBoostM1, C45Classifier, NaiveBayes
from featforge.classifiers.table import encode
from featforge.selection.combined import JavaRandom, stratified_folds

ORACLES = Path(__file__).parents[1] / "oracles"
WEKA = json.loads((ORACLES / "weka_learners.json").read_bytes())["datasets"]
FOLDS = json.loads((ORACLES / "weka_folds.json").read_bytes())["folds"]
MIXED = json.loads((ORACLES / "weka_mixed.json").read_bytes())["tables"]
LEARNERS = {"j48": C45Classifier, "nb": NaiveBayes, "ada": AdaBoostM1}


def digits(text):
    return np.array(list(text), int)


@pytest.mark.parametrize("name", WEKA)
def test_the_tree_prints_as_wekas(name):
    tree = C45Classifier().fit(*load_dataset(name))
    printed = (ORACLES / "weka_trees" / f"{name}.j48.txt").read_text().split("\n\n")[1]
    assert str(tree) == printed
    assert tree.tree_size_ == WEKA[name]["j48"]["size"]
    assert tree.n_leaves_ == WEKA[name]["j48"]["leaves"]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("name", WEKA)
def test_predictions(name, learner):
    X, y = load_dataset(name)
    model, weka = LEARNERS[learner]().fit(X, y), WEKA[name][learner]
    if (name, learner) == ("tic-tac-toe", "ada"):  # The board's symmetry makes stumps tie.
        assert 100 * model.score(X, y) == pytest.approx(weka["train_acc"], abs=1)
    else:
        assert list(model.predict(X)) == [WEKA[name]["classes"][i] for i in digits(weka["pred"])]


@pytest.mark.parametrize("name", WEKA)
def test_folds_and_cross_validated_accuracy(name):
    table, _ = encode(NaiveBayes(), *load_dataset(name))
    repeats = [stratified_folds(table.labels, 10, JavaRandom(seed)) for seed in range(1, 11)]
    np.testing.assert_array_equal(repeats, [digits(text) for text in FOLDS[name]])
    for learner, kind in LEARNERS.items():
        model = kind()
        accuracies = [
            np.bincount(folds, model._decide(probabilities) == table.labels) / np.bincount(folds)
            for folds, probabilities in zip(
                repeats, model._out_of_fold(table, repeats), strict=True
            )
        ]
        # WEKA's figure has two decimals.
        expected = pytest.approx(WEKA[name][learner]["cv"]["acc"], abs=0.0051)
        assert 100 * np.mean(accuracies) == expected, learner


@pytest.mark.parametrize("learner", LEARNERS)
def test_new_rows_of_awkward_tables(learner):
    differing = []
    for seed, answers in enumerate(MIXED):
        X, y, new = mixed_table(seed)
        model, weka = LEARNERS[learner]().fit(X, y), answers[learner]
        same = list(model.predict(new)) == list(y.cat.categories[digits(weka["pred"])])
        same &= np.allclose(model.predict_proba(new[:1])[0, ::-1], weka["first"], atol=1e-6)
        same &= getattr(model, "tree_size_", None) == weka.get("size")
        if not same:
            differing.append(seed)
    # These have 12 rows and exactly tied stumps, between which WEKA's rounding errors choose.
    assert set(differing) <= ({43, 75} if learner == "ada" else set())
