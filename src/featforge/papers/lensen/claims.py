"""What Lensen, Xue and Zhang (2018) claim, each as a quantity that a seed of a run yields.

The rules follow the paper's wording. Don't tune them to a result.
"""

from functools import partial
from typing import NamedTuple

from featforge.papers.lensen import quantities
from featforge.papers.lensen.quantities import Quantity

DATASETS = ("iris", "wine", "wdbc", "dermatology", "vehicle", "segmentation", "libras")
# The selectors of the paper's figures, beside ranking.
_FIGURE = {
    "tree": "the decision tree",
    "sffs": "SFFS",
    "sfbs": "SFBS",
    "l1svc": "l1SVC",
    "jmi": "JMI",
}
_FIVE = "the tree, SFFS, SFBS, l1SVC and JMI"
_WITH = "with GPMVRFC's columns than without them"
_AGAINST = {
    "original": "that on the original table",
    "gprfc": "that with GPRFC",
    "linear": "that of linear copies",
}


class Rule(NamedTuple):
    """A claim that GPMVRFC's `quantity`, less the baseline's, lies on one `side` of a threshold.

    `claim` follows "On Wine,". `what` names the quantity and `against` what it is compared with.
    With no baseline the quantity is a difference already. `selectors` are those that it needs; a
    rule with none is about the columns themselves, and doesn't depend on a split. `choice` is what
    we had to settle to turn the paper's words into a number.
    """

    claim: str
    what: str
    against: str
    quantity: Quantity
    baseline: str | None
    side: int
    unit: str = "points"
    selectors: tuple[str, ...] = ()
    threshold: float = 0.0
    baseline_quantity: Quantity | None = None
    needs_audit: bool = False
    kind: str = "paper"
    choice: str = ""


def _ranking(claim: str, last: int, side: int) -> Rule:
    return Rule(
        f"ranking by information gain is {claim}",
        f"KNN's mean accuracy on the top 1 to {last} columns",
        _AGAINST["original"],
        partial(quantities.top_accuracy, 1, last),
        "original",
        side,
        selectors=("ranking",),
        choice=f"the range of 1 to {last} columns",
    )


def _accuracy(claim: str, selectors: tuple[str, ...], baseline: str, side: int) -> Rule:
    what = f"the mean accuracy of {_FIVE}" if selectors[1:] else "its accuracy"
    quantity = partial(quantities.score, "accuracy", selectors)
    return Rule(claim, what, _AGAINST[baseline], quantity, baseline, side, selectors=selectors)


def _size(claim: str, selector: str, side: int) -> Rule:
    what, quantity = (
        "the size of its selection",
        partial(quantities.score, "n_selected", (selector,)),
    )
    return Rule(
        claim, what, _AGAINST["original"], quantity, "original", side, "columns", (selector,)
    )


def _harder(claim: str, measure: str, what: str, baseline: str) -> Rule:
    quantity = partial(quantities.audited, measure)
    return Rule(claim, what, _AGAINST[baseline], quantity, baseline, -1, "", needs_audit=True)


def _less_visible(others: str, baseline: str) -> Rule:
    claim = f"GPMVRFC's columns are harder to see by correlation than {others}"
    what = "a created column's largest correlation with one source"
    return _harder(claim, "visibility", what, baseline)._replace(kind="ours")


GENERAL = (
    # Section 2.3.1 calls GPRFC's columns univariate, and so easier to identify.
    _harder(
        "GPMVRFC's columns are harder to predict from one source than GPRFC's",
        "single_source_r2",
        "the R\N{SUPERSCRIPT TWO} of a created column from its best single source",
        "gprfc",
    )._replace(choice="this measure, as the paper has none"),
    # The paper says nothing of correlation.
    _less_visible("GPRFC's", "gprfc"),
    _less_visible("linear copies", "linear"),
    # We sped the two methods up unequally, so this can't judge the paper's claim about cost.
    Rule(
        "we timed our own GPMVRFC against our own GPRFC",
        "the base-2 logarithm of the time to make a table",
        _AGAINST["gprfc"],
        quantities.doublings,
        "gprfc",
        -1,
        unit="doublings",
        kind="cost",
    ),
)

# Sections 5.1 to 5.4.
PARTICULAR = {
    "wine": (
        _ranking("less accurate with GPMVRFC's columns when few columns are kept", 10, -1),
        Rule(
            "the top 15 or so columns of GPMVRFC's table are as accurate as the original's top 4",
            "KNN's mean accuracy on the top 13 to 17 columns",
            "that on the original's top 4",
            partial(quantities.top_accuracy, 13, 17),
            "original",
            +1,
            selectors=("ranking",),
            threshold=-2.0,
            baseline_quantity=partial(quantities.top_accuracy, 4, 4),
            choice="an allowance of 2 points, which is one of Wine's 54 test rows",
        ),
        _accuracy(f"the decision tree is more accurate {_WITH}", ("tree",), "original", +1),
        _size(f"l1SVC selects fewer columns {_WITH}", "l1svc", -1),
        _accuracy(f"l1SVC is less accurate {_WITH}", ("l1svc",), "original", -1),
        _size(f"JMI selects more columns {_WITH}", "jmi", +1),
    ),
    "dermatology": (
        _ranking("more accurate with GPMVRFC's columns, up to about 15 columns", 15, +1),
        *(
            _accuracy(
                f"{name} is more accurate with GPMVRFC's columns than with GPRFC's",
                (s,),
                "gprfc",
                +1,
            )
            for s, name in _FIGURE.items()
            if s != "tree"
        ),
    ),
    "vehicle": (
        # 16 is as far as the trimmed control goes.
        _ranking("less accurate with GPMVRFC's columns", 16, -1),
        Rule(
            "accuracy falls when the last third of the ranking of GPMVRFC's table is added",
            "KNN's accuracy on all columns",
            "that on the top two thirds",
            quantities.last_third,
            None,
            -1,
            selectors=("ranking",),
        ),
        _accuracy(
            f"the selectors other than ranking are more accurate on average {_WITH}",
            tuple(_FIGURE),
            "original",
            +1,
        ),
        *(
            _accuracy(f"{name} is more accurate {_WITH}", (s,), "original", +1)
            for s, name in _FIGURE.items()
        ),
    ),
    "segmentation": (
        _accuracy(
            "selectors are less accurate with GPMVRFC's columns than with GPRFC's",
            tuple(_FIGURE),
            "gprfc",
            -1,
        ),
        _ranking("less accurate with GPMVRFC's columns", 16, -1),
    ),
}
