"""Other libraries' selectors plug in as they are, and their own answer is what is scored."""

import numpy as np
import pytest
from boruta import BorutaPy
from feature_engine.selection import MRMR
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.svm import SVC
from twins.planted import small

from featforge import InputError
from featforge.evaluation.runner.chooser import chooser
from featforge.evaluation.runner.entries import Entry
from featforge.plugins.answers import positions

GIVEN = small()[0].given()
FOREST = RandomForestClassifier(10, max_depth=3, random_state=0)


def choose(selector, given=GIVEN):
    return chooser(Entry("mine", "", selector=selector))(given, 0)


@pytest.mark.parametrize(
    ("selector", "source"),
    [
        (BorutaPy(FOREST, n_estimators=10, max_iter=12, random_state=0), "support_"),
        (MRMR(method="FCQ", max_features=5, random_state=0), "get_support()"),
        (SelectFromModel(FOREST), "get_support()"),
    ],
)
def test_a_selection_stands(selector, source):
    fitted = clone(selector).fit(GIVEN.X, GIVEN.y)
    mask = fitted.support_ if source == "support_" else fitted.get_support()
    for given in (GIVEN, GIVEN._replace(k=None)):
        choice = choose(selector, given)
        assert choice.columns == np.flatnonzero(mask).tolist() != []
        assert (choice.read_from, choice.told_k) == (source, False)


@pytest.mark.parametrize(
    ("model", "source"),
    [
        (LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1), "feature_importances_"),
        (LassoCV(alphas=10), "coef_"),
        (LogisticRegression(), "coef_"),
        (SVC(kernel="linear"), "coef_"),  # its support_ lists rows
    ],
)
def test_a_ranking_is_cut_at_k(model, source):
    merits = np.abs(np.atleast_2d(getattr(clone(model).fit(GIVEN.X, GIVEN.y), source))).sum(axis=0)
    choice = choose(model)
    assert merits[choice.columns].tolist() == sorted(merits, reverse=True)[: GIVEN.k]
    assert (choice.read_from, choice.told_k) == (source, True)


def test_scores_that_are_all_nan_are_an_error():
    class Lost:
        def fit(self, X, y):
            self.scores_ = np.full(X.shape[1], np.nan)

    with pytest.raises(InputError, match="all NaN"):
        choose(Lost)


def test_a_function_may_make_a_selector_or_be_one(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sklearn.feature_selection import SelectKBest\n"
        "def make(n): return SelectKBest(k=n)\n"
        "def first(X, y, k=2, skip=0): return range(skip, skip + k)\n"
    )

    def size(given=GIVEN._replace(k=None), **block):  # noqa: B008
        return len(chooser(Entry.from_config("mine", block))(given, 0).columns)

    assert size(**{"class": f"{tmp_path}/mine.py:make"}, params={"n": 7}) == 7
    first = f"{tmp_path}/mine.py:first"
    assert size(function=first, params={"skip": 1}) == 2
    assert size(function=first, k=5) == 5
    assert size(GIVEN, function=first) == GIVEN.k


@pytest.mark.parametrize(
    "answer", [[2, 0], (0, 2, 2), {0, 2}, iter([0, 2]), [True, False, True, False], [1, 0, 1, 0]]
)
def test_positions_and_masks(answer):
    assert positions(answer, 4, "it") == [0, 2]
