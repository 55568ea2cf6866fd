"""What Lensen, Xue and Zhang (2018) claim, each as a quantity that a seed of a run yields.

The rules follow the paper's wording. Don't tune them to a result.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge._errors import list_names
from featforge.data.catalogue import DATASETS as CATALOGUE
from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS, corrected_t
from featforge.papers.claims import ALLOWANCE, SHARE, STRICT, Claim, in_words, outcome_of
from featforge.reporting import labels, notes
from featforge.reporting.formats import number
from featforge.reporting.results import DatasetResults, Results

# --- What the claims are about, each as one value for each seed of a run ---

# Takes a dataset and a variant, and returns one value per seed that has it.
Quantity = Callable[[DatasetResults, str], pd.Series]
Names = Sequence[str]


def score(measure: str, selectors: Names, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return a measure's mean over some selectors, with accuracy in percent."""
    rows = dataset.rows("scores", variant)
    table = rows[rows["status"] == "ok"].pivot(index="seed", columns="selector", values=measure)
    scale = 100 if measure == "accuracy" else 1
    return scale * table.reindex(columns=list(selectors)).mean(axis=1, skipna=False)


def share_selected(selectors: Names, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return the percentage of the table's columns that some selectors keep on average."""
    kept = score("n_selected", selectors, dataset, variant)
    return 100 * kept / score("n_columns", selectors, dataset, variant)


def size_less_others(selector: str, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return a selector's size less the mean size of the others in the paper's figures."""
    others = score("n_selected", [name for name in _FIGURE if name != selector], dataset, variant)
    return score("n_selected", [selector], dataset, variant) - others


def size_deviation(selector: str, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return how far a selector's size is, either way, from its median on the original table."""
    usual = score("n_selected", [selector], dataset, "original").median()
    return (score("n_selected", [selector], dataset, variant) - usual).abs()


def _curves(dataset: DatasetResults, variant: str) -> pd.DataFrame:
    rows = dataset.rows("curves", variant).query("selector == 'ranking' and classifier == 'knn'")
    return 100 * rows.pivot(index="seed", columns="n", values="accuracy")


def top_accuracy(first: int, last: int, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return KNN's accuracy on the ranking's top n columns, averaged over a range of n."""
    curves = _curves(dataset, variant).reindex(columns=range(first, last + 1))
    return curves.mean(axis=1, skipna=False)


def tail_gain(top: float, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return what the rest of the ranking adds to KNN's accuracy on its `top` share."""
    curves = _curves(dataset, variant)
    if curves.empty:
        return pd.Series(dtype=float)
    width = curves.columns.max()
    return curves[width] - curves[round(top * width)]


def audited(measure: str, dataset: DatasetResults, variant: str) -> pd.Series:
    """Return the mean of one of the audit's measures over the created columns."""
    return dataset.rows("audit", variant).groupby("seed")[measure].mean()


def doublings(dataset: DatasetResults, variant: str) -> pd.Series:
    """Return the base-2 logarithm of the seconds that making the table took."""
    seconds = dataset.rows("generation", variant).set_index("seed")["seconds"]
    return np.log2(seconds[seconds > 0])


# --- The claims ---

DATASETS = ("iris", "wine", "wdbc", "dermatology", "vehicle", "segmentation", "libras")
# The selectors of the paper's figures, beside ranking.
_FIGURE = {
    "tree": "the decision tree",
    "sffs": "SFFS",
    "sfbs": "SFBS",
    "l1svc": "l1SVC",
    "jmi": "JMI",
}
_FIVE = tuple(_FIGURE)
_THAN = {
    "original": "with GPMVRFC's columns than without them",
    "gprfc": "with GPMVRFC's columns than with GPRFC's",
}
_ALLOWING = f"an allowance of {ALLOWANCE:.0f} points"
_AGAINST = {
    "original": "that on the original table",
    "gprfc": "that with GPRFC",
    "linear": "that of linear copies",
}


class Rule(NamedTuple):
    """A claim that a variant's `quantity`, less the baseline's, lies on one `side` of a threshold.

    A `side` of 0 claims that it lies within the threshold either way.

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
    selectors: Names = ()
    threshold: float = 0.0
    baseline_quantity: Quantity | None = None
    needs_audit: bool = False
    kind: str = "paper"
    choice: str = ""
    variant: str = "gpmvrfc"


def _ranking(claim: str, last: int, side: int) -> Rule:
    return Rule(
        f"ranking by information gain is {claim}",
        f"KNN's mean accuracy on the top 1 to {last} columns",
        _AGAINST["original"],
        partial(top_accuracy, 1, last),
        "original",
        side,
        selectors=("ranking",),
        choice=f"the range of 1 to {last} columns",
    )


def _tail(claim: str, top: float, against: str) -> Rule:
    what, quantity = "KNN's accuracy on all columns", partial(tail_gain, top)
    return Rule(claim, what, against, quantity, None, -1, selectors=("ranking",))


def _compare(measure: str, claim: str, selectors: Names, baseline: str, side: int) -> Rule:
    """Return a rule on some selectors' "accuracy", "size" or "share". The claim gains a "than"."""
    quantity, unit, what = {
        "accuracy": (partial(score, "accuracy", selectors), "points", "accuracy"),
        "size": (partial(score, "n_selected", selectors), "columns", "number of columns"),
        "share": (partial(share_selected, selectors), SHARE, "share of the columns"),
    }[measure]
    names = list_names([_FIGURE[name] for name in selectors], quote=False)
    what = f"the mean {what} of {names}" if len(selectors) > 1 else f"its {what}"
    claim = f"{claim} {_THAN[baseline]}"
    return Rule(claim, what, _AGAINST[baseline], quantity, baseline, side, unit, selectors)


def _accuracy(selector: str, side: int, baseline: str = "original") -> Rule:
    claim = f"{_FIGURE[selector]} is {'more' if side > 0 else 'less'} accurate"
    return _compare("accuracy", claim, (selector,), baseline, side)


def _size(selector: str, side: int, baseline: str = "original") -> Rule:
    amount = "more" if side > 0 else "fewer"
    claim = f"{_FIGURE[selector]} selects {amount} columns"
    return _compare("size", claim, (selector,), baseline, side)


def _similar(selector: str) -> Rule:
    claim = f"{_FIGURE[selector]} is about as accurate with GPMVRFC's columns as with GPRFC's"
    rule = _accuracy(selector, 0, "gprfc")
    return rule._replace(claim=claim, threshold=ALLOWANCE, choice=_ALLOWING)


def _harder(claim: str, measure: str, what: str, baseline: str) -> Rule:
    quantity = partial(audited, measure)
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
        doublings,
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
            partial(top_accuracy, 13, 17),
            "original",
            +1,
            selectors=("ranking",),
            threshold=-ALLOWANCE,
            baseline_quantity=partial(top_accuracy, 4, 4),
            choice=_ALLOWING,
        ),
        _accuracy("tree", +1),
        _size("tree", +1),
        _similar("sffs"),
        _similar("sfbs"),
        _size("l1svc", -1),
        _size("l1svc", -1, "gprfc"),
        _accuracy("l1svc", -1),
        _size("jmi", +1),
        _size("jmi", +1)._replace(
            claim="JMI selects more columns with GPRFC's columns than without them", variant="gprfc"
        ),
        _compare("share", "selectors keep a larger share of the table", _FIVE, "gprfc", +1),
    ),
    "dermatology": (
        _ranking("more accurate with GPMVRFC's columns, up to about 15 columns", 15, +1),
        *(_accuracy(name, +1, "gprfc") for name in _FIVE[1:]),
        _compare(
            "accuracy",
            "the four selectors that KNN scores are more accurate on average",
            _FIVE[1:],
            "original",
            +1,
        ),
        *(
            _size("sffs", -1, baseline)._replace(choice="two baselines, as the paper names none")
            for baseline in ("gprfc", "original")
        ),
        _similar("tree"),
        _compare(
            "share", "the decision tree uses a larger share of the table", ("tree",), "gprfc", +1
        ),
    ),
    "vehicle": (
        # 16 is as far as the trimmed control goes.
        _ranking("less accurate with GPMVRFC's columns", 16, -1),
        _tail(
            "accuracy falls when the last third of the ranking of GPMVRFC's table is added",
            2 / 3,
            "that on the top two thirds",
        ),
        _compare(
            "accuracy",
            "the selectors other than ranking are more accurate on average",
            _FIVE,
            "original",
            +1,
        ),
        *(_accuracy(name, +1) for name in _FIVE),
        *(_size(name, +1) for name in ("tree", "sffs", "sfbs", "jmi")),
        _size("l1svc", -1)._replace(choice='the mean, where the paper says "on occasion"'),
    ),
    "segmentation": (
        _compare("accuracy", "selectors are less accurate", _FIVE, "gprfc", -1),
        _ranking("less accurate with GPMVRFC's columns", 16, -1),
        _tail(
            "accuracy falls when the second half of the ranking of GPMVRFC's table is added",
            1 / 2,
            "that on the top half",
        ),
        *(_size(name, +1) for name in ("sfbs", "l1svc", "tree")),
        *(_accuracy(name, -1) for name in ("sfbs", "l1svc", "tree")),
        Rule(
            "JMI selects either too few columns or extra ones with GPMVRFC's columns",
            "the distance of its size from its median size on the original table",
            _AGAINST["original"],
            partial(size_deviation, "jmi"),
            "original",
            +1,
            "columns",
            ("jmi",),
            choice="this measure of a change in either direction",
        ),
        _accuracy("sffs", +1)._replace(
            claim=f"SFFS is not clearly less accurate {_THAN['original']}",
            threshold=-ALLOWANCE,
            choice=_ALLOWING,
        ),
        Rule(
            "SFFS selects fewer of the columns of GPMVRFC's table than the other selectors do",
            "its number of columns",
            "the mean of the decision tree, SFBS, l1SVC and JMI",
            partial(size_less_others, "sffs"),
            None,
            -1,
            "columns",
            _FIVE,
        ),
    ),
}


# --- Deciding them on a run ---

_PAPER_SETTINGS = {"leftover": "drop", "objective": "paper", "fit_rows": "all"}
# The paper names each selector and gives none of its settings.
_OUR_SETTINGS = {
    "ranking": "MDL bins for information gain",
    "tree": "scikit-learn's defaults for the tree",
    "sffs": "the best cross-validated size for a search",
    "sfbs": "the best cross-validated size for a search",
    "l1svc": "C = 1 for l1SVC",
    "jmi": "5 bins and the best cross-validated size for JMI",
}


def lensen_claims(results: Results) -> list[Claim]:
    """Decide every rule on each of the paper's datasets, whether or not the run has it."""
    return [
        _decide(CATALOGUE[name].title, results.datasets.get(name), rule)
        for name in DATASETS
        for rule in (*PARTICULAR.get(name, ()), *GENERAL)
    ]


def outcome(rule: Rule, effect: ArrayLike, test_ratio: float) -> str:
    """Say whether the mean of the seeds' effects is surely inside the claim's bounds or not."""
    if rule.kind == "cost":
        return "measured"
    margins = [corrected_t(margin, test_ratio) for margin in _margins(rule, effect)]
    if margins[0].n < MIN_SEEDS:
        return "undecided"
    return outcome_of(
        supported=all(margin.low > 0 for margin in margins),
        contradicted=any(margin.mean < 0 and margin.p < _level(rule) for margin in margins),
    )


def _margins(rule: Rule, effect: ArrayLike) -> np.ndarray:
    """Return how far each seed is inside each of the claim's bounds, as (bounds, seeds)."""
    if rule.side == 0:
        return np.array([np.add(rule.threshold, effect), np.subtract(rule.threshold, effect)])
    return np.array([rule.side * np.subtract(effect, rule.threshold)])


def _level(rule: Rule) -> float:
    """Return the p that contradicts. The audit's means over many columns need no stricter one."""
    return STRICT if rule.selectors else ALPHA


def _decide(title: str, dataset: DatasetResults | None, rule: Rule) -> Claim:
    statement = f"On {title}, {rule.claim}."
    claim = Claim(1, title, statement, _wording(rule), unit=rule.unit, kind=rule.kind)
    if not (dataset and dataset.bundled):
        return claim._replace(note="The run doesn't have this dataset.")
    if reason := _lacking(dataset, rule):
        return claim._replace(note=reason)

    baseline_quantity = rule.baseline_quantity or rule.quantity
    effect = rule.quantity(dataset, rule.variant)
    if rule.baseline:
        effect = effect - baseline_quantity(dataset, rule.baseline)
    effect = effect.dropna()
    if effect.empty:
        return claim._replace(note="No seed has all that the rule needs.")

    # Seeds' columns and times are independent; their splits share rows.
    test_ratio = dataset.test_ratio if rule.selectors else 0
    estimate = corrected_t(effect, test_ratio)
    claim = claim._replace(
        outcome=outcome(rule, effect, test_ratio),
        estimate=estimate.mean,
        low=estimate.low,
        high=estimate.high,
        seeds=estimate.n,
        agreeing=int((_margins(rule, effect).round(9) > 0).all(axis=0).sum()),
        note=labels.sentences(_notes(dataset, rule, estimate.n)),
        choices=_choices(dataset, rule),
    )
    if rule.selectors and estimate.n >= MIN_SEEDS:
        plain = corrected_t(effect, test_ratio=0)
        claim = claim._replace(
            same_rows_outcome=outcome(rule, effect, test_ratio=0),
            same_rows_low=plain.low,
            same_rows_high=plain.high,
        )
    if _drops_leftovers(dataset, rule):
        # The original and GPRFC keep the leftovers, so against either this is what GPMVRFC lacks.
        trimmed, original = (baseline_quantity(dataset, v) for v in ("trimmed", "original"))
        part = corrected_t((trimmed - original).reindex(effect.index), test_ratio)
        claim = claim._replace(leftover=part.mean, leftover_low=part.low, leftover_high=part.high)
    return claim._replace(evidence=labels.sentences(_evidence(rule, claim)))


def _wording(rule: Rule) -> str:
    difference = f"With {labels.variant_title(rule.variant)}, {rule.what} less {rule.against}."
    if rule.kind == "cost":
        return f"{difference} It is measured, and not judged."
    limit = number(rule.threshold, 0)
    good, bad = {
        +1: (f"above {limit}", "below"),
        -1: (f"below {limit}", "above"),
        0: (f"within {limit} of 0", "wholly outside that range"),
    }[rule.side]
    return (
        f"{difference} Supported if the 95% interval is {good}, "
        f"contradicted if the {1 - _level(rule):.0%} interval is {bad}."
    )


def _evidence(rule: Rule, claim: Claim) -> Iterator[str]:
    seeds = labels.count(claim.seeds, "seed")
    if rule.kind == "cost":
        ratio, low, high = (number(2**x) for x in (claim.estimate, claim.low, claim.high))
        interval = f" (95% interval {low} to {high})" if low else ""
        yield f"Over {seeds}, GPMVRFC takes {ratio} times as long to make a table{interval}."
        return
    amount = in_words(claim.estimate, claim.low, claim.high, claim.unit)
    method = labels.variant_title(rule.variant)
    yield f"With {method}, {rule.what} differs from {rule.against} by {amount}."
    yield f"It falls on the claim's side in {claim.agreeing} of {seeds}."
    if claim.same_rows_outcome not in ("", claim.outcome):
        yield f"For this very table's rows alone, the claim is {claim.same_rows_outcome}."
    if pd.notna(claim.leftover):
        part = number(claim.leftover, 1, signed=True)
        yield f"Dropping the leftover columns gives {part} {claim.unit} by itself."


def _drops_leftovers(dataset: DatasetResults, rule: Rule) -> bool:
    """Say whether the rule sets GPMVRFC's table against one that still has the leftovers."""
    # A share of the trimmed table is on another scale than a share of the wide one.
    compares = bool(rule.selectors and rule.baseline) and rule.unit != SHARE
    return compares and rule.variant == "gpmvrfc" and dataset.settings["leftover"] == "drop"


def _lacking(dataset: DatasetResults, rule: Rule) -> str:
    """Say what the run lacks for a rule, or return nothing."""
    # A variant may be made for the audit alone, and so have no scores.
    held = set(dataset.rows("audit" if rule.needs_audit else "scores")["variant"])
    for variant in (rule.variant, rule.baseline):
        if variant and variant not in held:
            what = f"audit of the {variant}" if rule.needs_audit else variant
            return f"The run has no {what} variant."
    scores, settings = dataset.scores, dataset.settings
    for selector in rule.selectors:
        if not ((scores["selector"] == selector) & (scores["status"] == "ok")).any():
            return f"The run has no result for {labels.selector_title(selector)}."
    if rule.selectors and (settings["classifier"], settings["metric"]) != ("knn", "accuracy"):
        return "The run is not scored by KNN's accuracy, as the paper is."
    return ""


def _notes(dataset: DatasetResults, rule: Rule, seeds: int) -> Iterator[str]:
    """Say what weakens an outcome, and how the run departs from the paper."""
    if seeds < MIN_SEEDS and rule.kind != "cost":
        yield f"An outcome needs {MIN_SEEDS} seeds."
    if _drops_leftovers(dataset, rule) and "trimmed" not in dataset.variants:
        yield "The effect of dropping the leftover columns needs the trimmed variant."
    compared = dataset.scores[dataset.scores["variant"].isin([rule.variant, rule.baseline])]
    for name in rule.selectors:
        stopped = 1 - compared.loc[compared["selector"] == name, "converged"].mean()
        if stopped >= 0.01:
            yield f"{labels.selector_title(name)} didn't converge in {stopped:.0%} of these fits."
    yield notes.shortfall(dataset)
    used = dataset.settings
    changed = [f"{key} is {used[key]}" for key, v in _PAPER_SETTINGS.items() if used[key] != v]
    changed += [f"{name} has its own settings" for name in _configured(dataset, rule)]
    if changed:
        yield f"Unlike in the paper, {' and '.join(changed)}."


def _configured(dataset: DatasetResults, rule: Rule) -> list[str]:
    """Return the rule's selectors whose settings the config changed."""
    entries = dataset.record.get("entries", {})
    return [name for name in rule.selectors if set(entries.get(name, ())) - {"time_limit"}]


def _choices(dataset: DatasetResults, rule: Rule) -> str:
    configured = _configured(dataset, rule)
    settings = [_OUR_SETTINGS[name] for name in rule.selectors if name not in configured]
    chosen = "; ".join(dict.fromkeys(filter(None, [rule.choice, *settings])))
    return f"It rests on what we chose: {chosen}." if chosen else ""
