"""What Lensen, Xue and Zhang (2018) claim, each as a quantity that a seed of a run yields.

The rules follow the paper's wording and were fixed before any run. Don't tune them to a result.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from featforge.reporting.labels import selector_title, variant_title
from featforge.reporting.results import Results

# Takes the results, a dataset and a variant, and returns one value per seed that has it.
Quantity = Callable[[Results, str, str], pd.Series]

DATASETS = ("iris", "wine", "wdbc", "dermatology", "vehicle", "segmentation", "libras")
_FIGURE = ("tree", "sffs", "sfbs", "l1svc", "jmi")


class Rule(NamedTuple):
    """A claim that GPMVRFC's `quantity`, less the baseline's, lies on one `side` of a threshold.

    With no baseline the quantity stands alone. `selectors` are those that it needs; a rule with
    none is about the columns themselves, and doesn't depend on a split.
    """

    claim: str
    measured: str
    quantity: Quantity
    baseline: str | None
    side: int
    unit: str = "points"
    selectors: tuple[str, ...] = ()
    threshold: float = 0.0
    baseline_quantity: Quantity | None = None
    needs_audit: bool = False


def _of(results: Results, table: str, dataset: str, variant: str) -> pd.DataFrame:
    rows = results.rows(table, dataset)
    return rows[rows["variant"] == variant]


def _score(
    measure: str, selectors: tuple[str, ...], results: Results, dataset: str, variant: str
) -> pd.Series:
    rows = _of(results, "scores", dataset, variant)
    table = rows[rows["status"] == "ok"].pivot(index="seed", columns="selector", values=measure)
    scale = 100 if measure == "accuracy" else 1
    return scale * table.reindex(columns=list(selectors)).mean(axis=1, skipna=False)


def _curves(results: Results, dataset: str, variant: str) -> pd.DataFrame:
    rows = _of(results, "curves", dataset, variant)
    rows = rows[(rows["selector"] == "ranking") & (rows["classifier"] == "knn")]
    return 100 * rows.pivot(index="seed", columns="n", values="accuracy")


def _top(first: int, last: int, results: Results, dataset: str, variant: str) -> pd.Series:
    curves = _curves(results, dataset, variant).reindex(columns=range(first, last + 1))
    return curves.mean(axis=1, skipna=False)


def _last_third(results: Results, dataset: str, variant: str) -> pd.Series:
    curves = _curves(results, dataset, variant)
    if curves.empty:
        return pd.Series(dtype=float)
    width = curves.columns.max()
    return curves[width] - curves[round(2 * width / 3)]


def _audit(measure: str, results: Results, dataset: str, variant: str) -> pd.Series:
    return _of(results, "audit", dataset, variant).groupby("seed")[measure].mean()


def _doublings(results: Results, dataset: str, variant: str) -> pd.Series:
    seconds = _of(results, "generation", dataset, variant).set_index("seed")["seconds"]
    return np.log2(seconds[seconds > 0])


def _ranking(claim: str, last: int, side: int) -> Rule:
    measured = f"KNN's accuracy on the top n, averaged over n = 1 to {last}: GPMVRFC less Original"
    return Rule(claim, measured, partial(_top, 1, last), "original", side, selectors=("ranking",))


def _accuracy(claim: str, selectors: tuple[str, ...], baseline: str, side: int) -> Rule:
    names = ", ".join(map(selector_title, selectors))
    what = f"Accuracy averaged over {names}" if selectors[1:] else f"Accuracy of {names}"
    measured = f"{what}: GPMVRFC less {variant_title(baseline)}"
    quantity = partial(_score, "accuracy", selectors)
    return Rule(claim, measured, quantity, baseline, side, selectors=selectors)


def _size(claim: str, selector: str, side: int) -> Rule:
    measured = f"Columns that {selector_title(selector)} selects: GPMVRFC less Original"
    quantity = partial(_score, "n_selected", (selector,))
    return Rule(claim, measured, quantity, "original", side, "columns", (selector,))


def _harder(claim: str, measure: str, title: str, baseline: str) -> Rule:
    measured = f"Mean {title} of the created columns: GPMVRFC less {variant_title(baseline)}"
    return Rule(claim, measured, partial(_audit, measure), baseline, -1, unit="", needs_audit=True)


# Sections 1, 2.3 and 3 say these of every dataset.
GENERAL = (
    _harder("Columns are harder to see than GPRFC's", "visibility", "visibility", "gprfc"),
    _harder(
        "Columns are harder to predict from one source than GPRFC's",
        "single_source_r2",
        "single-source R\N{SUPERSCRIPT TWO}",
        "gprfc",
    ),
    _harder("Columns are harder to see than linear copies", "visibility", "visibility", "linear"),
    Rule(
        "A table is cheaper to make than with GPRFC",
        "Base-2 logarithm of the time to make a table: GPMVRFC less GPRFC",
        _doublings,
        "gprfc",
        -1,
        unit="doublings",
    ),
)

# Sections 5.1 to 5.4.
PARTICULAR = {
    "wine": (
        _ranking("Ranking is worse at small n", 10, -1),
        Rule(
            "Near n = 15, ranking reaches the accuracy of the original's top 4",
            "KNN's accuracy: GPMVRFC's top n, averaged over n = 13 to 17, less Original's top 4",
            partial(_top, 13, 17),
            "original",
            +1,
            selectors=("ranking",),
            # "Reaches" allows for one of Wine's 54 test rows.
            threshold=-2.0,
            baseline_quantity=partial(_top, 4, 4),
        ),
        _accuracy("The decision tree improves", ("tree",), "original", +1),
        _size("l1SVC selects too few columns", "l1svc", -1),
        _accuracy("l1SVC loses accuracy", ("l1svc",), "original", -1),
        _size("JMI selects extra columns", "jmi", +1),
    ),
    "dermatology": (
        _ranking("Ranking is better for about the first 15 columns", 15, +1),
        *(
            _accuracy(f"{selector_title(s)} is more accurate than with GPRFC", (s,), "gprfc", +1)
            for s in _FIGURE[1:]
        ),
    ),
    "vehicle": (
        # 16 is as far as the trimmed control goes.
        _ranking("Ranking is worse", 16, -1),
        Rule(
            "Ranking falls over its last third",
            "KNN's accuracy with GPMVRFC: all columns less the top two thirds",
            _last_third,
            None,
            -1,
            selectors=("ranking",),
        ),
        _accuracy("The other selectors gain", _FIGURE, "original", +1),
        *(_accuracy(f"{selector_title(s)} gains", (s,), "original", +1) for s in _FIGURE),
    ),
    "segmentation": (
        _accuracy("GPMVRFC lowers accuracy more than GPRFC does", _FIGURE, "gprfc", -1),
        _ranking("Ranking is worse", 16, -1),
    ),
}
