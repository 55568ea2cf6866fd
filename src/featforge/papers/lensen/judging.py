"""Decide the first paper's claims on a run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featforge.data.catalogue import DATASETS as CATALOGUE
from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS, corrected_t
from featforge.papers.claim import STRICT, Claim, in_words, outcome_of
from featforge.papers.lensen.claims import DATASETS, GENERAL, PARTICULAR, Rule
from featforge.reporting import labels
from featforge.reporting.formats import number
from featforge.reporting.results import Results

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
        _decide(results, dataset, rule)
        for dataset in DATASETS
        for rule in (*PARTICULAR.get(dataset, ()), *GENERAL)
    ]


def outcome(rule: Rule, effect: ArrayLike, test_ratio: float) -> str:
    """Say on which side of the rule's threshold the mean of the seeds' effects surely lies."""
    if rule.kind == "cost":
        return "measured"
    margin = corrected_t(rule.side * np.subtract(effect, rule.threshold), test_ratio)
    if margin.n < MIN_SEEDS:
        return "undecided"
    refuted = margin.mean < 0 and margin.p < _level(rule)
    return outcome_of(supported=margin.low > 0, contradicted=refuted)


def _level(rule: Rule) -> float:
    """Return the p that contradicts. The audit's means over many columns need no stricter one."""
    return STRICT if rule.selectors else ALPHA


def _decide(results: Results, dataset: str, rule: Rule) -> Claim:
    title = CATALOGUE[dataset].title
    claim = Claim(
        paper=1,
        topic=title,
        claim=f"On {title}, {rule.claim}.",
        rule=_wording(rule),
        unit=rule.unit,
        kind=rule.kind,
    )
    if reason := _lacking(results, dataset, rule):
        return claim._replace(note=reason)

    baseline_quantity = rule.baseline_quantity or rule.quantity
    effect = rule.quantity(results, dataset, "gpmvrfc")
    if rule.baseline:
        effect = effect - baseline_quantity(results, dataset, rule.baseline)
    effect = effect.dropna()
    if effect.empty:
        return claim._replace(note="No seed has all that the rule needs.")

    # Seeds' columns and times are independent; their splits share rows.
    test_ratio = results.test_ratio(dataset) if rule.selectors else 0
    estimate = corrected_t(effect, test_ratio)
    claim = claim._replace(
        outcome=outcome(rule, effect, test_ratio),
        estimate=estimate.mean,
        low=estimate.low,
        high=estimate.high,
        seeds=estimate.n,
        agreeing=int((rule.side * (effect - rule.threshold).round(9) > 0).sum()),
        note=labels.sentences(_notes(results, dataset, rule, estimate.n)),
        choices=_choices(results, dataset, rule),
    )
    if rule.selectors and estimate.n >= MIN_SEEDS:
        plain = corrected_t(effect, test_ratio=0)
        claim = claim._replace(
            same_rows_outcome=outcome(rule, effect, test_ratio=0),
            same_rows_low=plain.low,
            same_rows_high=plain.high,
        )
    if _drops_leftovers(results, dataset, rule):
        # The original and GPRFC keep the leftovers, so against either this is what GPMVRFC lacks.
        trimmed, original = (
            baseline_quantity(results, dataset, v) for v in ("trimmed", "original")
        )
        part = corrected_t((trimmed - original).reindex(effect.index), test_ratio)
        claim = claim._replace(leftover=part.mean, leftover_low=part.low, leftover_high=part.high)
    return claim._replace(evidence=labels.sentences(_evidence(rule, claim)))


def _wording(rule: Rule) -> str:
    difference = f"With GPMVRFC, {rule.what} less {rule.against}."
    if rule.kind == "cost":
        return f"{difference} It is measured, and not judged."
    good, bad = ("above", "below")[:: rule.side]
    return (
        f"{difference} Supported if the 95% interval is {good} {number(rule.threshold, 0)}, "
        f"contradicted if the {1 - _level(rule):.0%} interval is {bad}."
    )


def _evidence(rule: Rule, claim: Claim) -> Iterator[str]:
    seeds = labels.count(claim.seeds, "seed")
    if rule.kind == "cost":
        ratio, low, high = (number(2**x) for x in (claim.estimate, claim.low, claim.high))
        interval = low and f" (95% interval {low} to {high})"
        yield f"Over {seeds}, GPMVRFC takes {ratio} times as long to make a table{interval}."
        return
    amount = in_words(claim.estimate, claim.low, claim.high, claim.unit)
    yield f"With GPMVRFC, {rule.what} differs from {rule.against} by {amount}."
    yield f"It falls on the claim's side in {claim.agreeing} of {seeds}."
    if claim.same_rows_outcome not in ("", claim.outcome):
        yield f"For this very table's rows alone, the claim is {claim.same_rows_outcome}."
    if pd.notna(claim.leftover):
        part = number(claim.leftover, 1, signed=True)
        yield f"Dropping the leftover columns gives {part} {claim.unit} by itself."


def _drops_leftovers(results: Results, dataset: str, rule: Rule) -> bool:
    return bool(rule.selectors) and results.settings(dataset)["leftover"] == "drop"


def _lacking(results: Results, dataset: str, rule: Rule) -> str:
    """Say what the run lacks for a rule, or return nothing."""
    if dataset not in results.datasets or not results.bundled(dataset):
        return "The run doesn't have this dataset."
    # A variant may be made for the audit alone, and so have no scores.
    held = set(results.rows("audit" if rule.needs_audit else "scores", dataset)["variant"])
    for variant in ("gpmvrfc", rule.baseline):
        if variant and variant not in held:
            return f"The run has no {'audit of the ' * rule.needs_audit}{variant} variant."
    scores, settings = results.rows("scores", dataset), results.settings(dataset)
    for selector in rule.selectors:
        if not ((scores["selector"] == selector) & (scores["status"] == "ok")).any():
            return f"The run has no result for {labels.selector_title(selector)}."
    if rule.selectors and (settings["classifier"], settings["metric"]) != ("knn", "accuracy"):
        return "The run is not scored by KNN's accuracy, as the paper is."
    return ""


def _notes(results: Results, dataset: str, rule: Rule, seeds: int) -> Iterator[str]:
    """Say what weakens an outcome, and how the run departs from the paper."""
    if seeds < MIN_SEEDS and rule.kind != "cost":
        yield f"An outcome needs {MIN_SEEDS} seeds."
    if _drops_leftovers(results, dataset, rule) and "trimmed" not in results.variants(dataset):
        yield "The effect of dropping the leftover columns needs the trimmed variant."
    scores = results.rows("scores", dataset)
    compared = scores[scores["variant"].isin(["gpmvrfc", rule.baseline])]
    for name in rule.selectors:
        stopped = 1 - compared.loc[compared["selector"] == name, "converged"].mean()
        if stopped >= 0.01:
            yield f"{labels.selector_title(name)} didn't converge in {stopped:.0%} of these fits."
    yield labels.shortfall(results, dataset)
    settings = results.settings(dataset)
    changed = [
        f"{key} is {settings[key]}" for key, v in _PAPER_SETTINGS.items() if settings[key] != v
    ]
    changed += [f"{name} has its own settings" for name in _configured(results, dataset, rule)]
    if changed:
        yield f"Unlike in the paper, {' and '.join(changed)}."


def _configured(results: Results, dataset: str, rule: Rule) -> list[str]:
    """Return the rule's selectors whose settings the config changed."""
    entries = results.record(dataset).get("entries", {})
    return [name for name in rule.selectors if set(entries.get(name, ())) - {"time_limit"}]


def _choices(results: Results, dataset: str, rule: Rule) -> str:
    configured = _configured(results, dataset, rule)
    settings = [_OUR_SETTINGS[name] for name in rule.selectors if name not in configured]
    chosen = "; ".join(dict.fromkeys(filter(None, [rule.choice, *settings])))
    return chosen and f"It rests on what we chose: {chosen}."
