"""The second paper's claims, each with the rule that decides it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from featforge._seeds import derive_seed
from featforge.evaluation.verdicts.statistics import corrected_t
from featforge.papers.bratu_potolea.names import LEARNERS, SEARCHES
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.selection.combined.votes import COMBINED

ALL_DATASETS = 11
IMPROVED = 9
FEWEST_DATASETS = 5
RESAMPLES = 10_000
TIE = 1e-6  # in points; stored accuracies are rounded
ABOVE_ZERO = "Supported if its 95% t interval over datasets is above 0, contradicted if below."


class Finding(NamedTuple):
    """An estimate from `n` datasets, and what its rule makes of it."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    n: int = 0
    verdict: str = "undecided"
    note: str = ""


def combined_claims(stored: CombinedResults | None) -> pd.DataFrame:
    """Judge the claims. Without the results that it needs, a claim is undecided.

    Returns
    -------
    DataFrame
        claim, dataset, rule, estimate, low, high, n (datasets), verdict, note, unit and
        protocol. Every claim is about the datasets together, so `dataset` is "all".
    """
    results = stored or _nothing()
    rows = [
        (claim, "all", rule, *finding, unit, protocol)
        for protocol in ("paper", "nested")
        for claim, rule, unit, finding in _claims(results, protocol)
    ]
    return pd.DataFrame(
        rows, columns=["claim", "dataset", "rule", *Finding._fields, "unit", "protocol"]
    )


def _claims(results: CombinedResults, protocol: str) -> Iterator[tuple[str, str, str, Finding]]:
    accuracy, sizes = results.accuracy(protocol), results.sizes(protocol)
    searches = list(SEARCHES)
    yield (
        "No search wins on every dataset",
        "The most datasets on which one search gives C4.5 its best accuracy, ties included. "
        f"Supported if that is not all of them, contradicted if it is all {ALL_DATASETS}.",
        "datasets",
        _most_wins(accuracy[searches]),
    )
    for search, extreme, sign in (("gsf", "fewest", 1), ("gsb", "most", -1)):
        others = sizes[searches].drop(columns=search)
        yield (
            f"{search} keeps the {extreme} columns",
            "Its margin over the closest other search. Supported if the 95% t interval over "
            "datasets is above 0 against all three, contradicted if below against one.",
            "columns",
            _against_all(sign * others.sub(sizes[search], axis=0)),
        )
    gains = {name: _gains(results.accuracy(protocol, name)) for name in LEARNERS}
    own = gains.pop("c45")[searches].mean(axis=1)
    for name, gain in gains.items():
        yield (
            f"Subsets chosen with C4.5 help it more than {LEARNERS[name].title}",
            f"C4.5's gain less this learner's, averaged over the four searches. {ABOVE_ZERO}",
            "points",
            _above_zero(own - gain[searches].mean(axis=1)),
        )
    yield (
        f"The combination improves C4.5 on {IMPROVED} of {ALL_DATASETS} datasets",
        "The datasets with a mean gain, with a 95% interval from resampling each one's "
        f"{'repeats' if protocol == 'paper' else 'folds'}. Supported if it starts at {IMPROVED} "
        f"or more, contradicted if it ends below {IMPROVED}.",
        "datasets",
        _improved(_gains(results.trials(protocol))["combination"]),
    )
    yield (
        "The combination improves C4.5 on average",
        f"Its gain over all columns. {ABOVE_ZERO}",
        "points",
        _above_zero(_gains(accuracy)["combination"]),
    )
    if protocol == "nested":
        steadiness = results.stability()
        yield (
            "The combination is more stable than the searches that it combines",
            f"Its stability over the training sets less the mean of the three. {ABOVE_ZERO}",
            "stability",
            _above_zero(steadiness["combination"] - steadiness[list(COMBINED)].mean(axis=1)),
        )
        lost = _gains(results.accuracy("paper")) - _gains(accuracy)
        yield (
            "Selecting on all rows overstates the combination's gain (not a claim of the paper)",
            f"The gain under the paper's protocol less the nested gain. {ABOVE_ZERO}",
            "points",
            _above_zero(lost["combination"]),
        )


def _gains(accuracy: pd.DataFrame) -> pd.DataFrame:
    return accuracy.sub(accuracy["initial"], axis=0)


def _verdict(supported: bool, contradicted: bool) -> str:
    return "supported" if supported else "contradicted" if contradicted else "undecided"


def _needs(datasets: int, n: int) -> str:
    return "" if n >= datasets else f"Needs {datasets} datasets; this run has {n}."


def _above_zero(values: pd.Series) -> Finding:
    mean, low, high, _, n = corrected_t(values, test_ratio=0)
    note = _needs(FEWEST_DATASETS, n)
    return Finding(mean, low, high, n, "undecided" if note else _verdict(low > 0, high < 0), note)


def _against_all(margins: pd.DataFrame) -> Finding:
    findings = {rival: _above_zero(values) for rival, values in margins.items()}
    worst_first = ["contradicted", "undecided", "supported"]
    rival, closest = min(
        findings.items(), key=lambda item: (worst_first.index(item[1].verdict), item[1].estimate)
    )
    return closest._replace(note=closest.note or f"Against {rival}.")


def _most_wins(accuracy: pd.DataFrame) -> Finding:
    n = len(accuracy)
    if not n:
        return Finding(note=_needs(ALL_DATASETS, n))
    wins = accuracy.ge(accuracy.max(axis=1) - TIE, axis=0).sum().max()
    note = "" if wins < n else _needs(ALL_DATASETS, n)
    return Finding(float(wins), n=n, verdict=_verdict(wins < n, wins == ALL_DATASETS), note=note)


def _improved(gains: pd.Series) -> Finding:
    trials = [values.to_numpy() for _, values in gains.groupby("dataset")]
    note = _needs(ALL_DATASETS, len(trials))
    if not trials:
        return Finding(note=note)
    if not note and min(map(len, trials)) < 5:
        note = "Needs 5 repeats."
    random = np.random.default_rng(derive_seed(0, "improved datasets"))
    means = [random.choice(values, (RESAMPLES, len(values))).mean(axis=1) for values in trials]
    low, high = np.quantile(np.greater(means, TIE).sum(axis=0), [0.025, 0.975], method="nearest")
    count = sum(values.mean() > TIE for values in trials)
    verdict = "undecided" if note else _verdict(low >= IMPROVED, high < IMPROVED)
    return Finding(float(count), float(low), float(high), len(trials), verdict, note)


def _nothing() -> CombinedResults:
    keys = ["dataset", "protocol", "subset"]
    selections = pd.DataFrame(columns=[*keys, "fold", "column", "worth", "selected"])
    return CombinedResults(
        selections, pd.DataFrame(columns=[*keys, "learner", "trial", "accuracy"]), {}
    )
