"""The statistical rules that decide the second paper's claims. A trial that wasn't run is NaN."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from featforge.evaluation.verdicts.statistics import ALPHA, corrected_t, holm
from featforge.papers.claim import STRICT, outcome_of

ALL_DATASETS = 11
IMPROVED = 9
FEWEST_DATASETS = 5
FEWEST_TRIALS = 5
TIE = 1e-6  # in points; stored accuracies are rounded


class Finding(NamedTuple):
    """An estimate from `n` datasets, and what its rule makes of it."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    n: int = 0
    outcome: str = "undecided"
    note: str = ""


def above_zero(values: pd.Series) -> Finding:
    """Judge that the mean of one value for each dataset is above 0."""
    mean, low, high, p, n = corrected_t(values, test_ratio=0)
    if n < FEWEST_DATASETS:
        return Finding(mean, low, high, n, note=_needs(FEWEST_DATASETS, n))
    outcome = outcome_of(supported=low > 0, contradicted=mean < 0 and p < STRICT)
    return Finding(mean, low, high, n, outcome)


def against_all(margins: pd.DataFrame) -> tuple[str, Finding]:
    """Judge that every column's mean is above 0, and return the rival that decides it."""
    findings = {rival: above_zero(values) for rival, values in margins.items()}
    worst_first = ["contradicted", "undecided", "supported"]
    return min(
        findings.items(), key=lambda item: (worst_first.index(item[1].outcome), item[1].estimate)
    )


def no_winner(accuracy: NDArray[np.float64], test_ratio: float) -> Finding:
    """Judge that no search is the best on every dataset, from accuracy by search, dataset, trial.

    A search can lead everywhere by luck, so only a lead beyond the noise contradicts the claim.
    """
    n = accuracy.shape[1]
    if not n:
        return Finding(note=_needs(ALL_DATASETS, n))
    means = np.nanmean(accuracy, axis=2)
    wins = np.sum(means >= means.max(axis=0) - TIE, axis=1)
    if wins.max() < n:
        return Finding(float(wins.max()), n=n, outcome="supported")
    leads = np.concatenate(accuracy[wins.argmax()] - accuracy)
    certain = all(
        np.nanmax(np.abs(lead)) < TIE or corrected_t(lead, test_ratio).p < STRICT for lead in leads
    )
    note = _too_few(accuracy[0])
    outcome = outcome_of(supported=False, contradicted=certain and not note)
    return Finding(float(n), n=n, outcome=outcome, note=note)


def improved(gains: NDArray[np.float64], test_ratio: float) -> Finding:
    """Judge that `IMPROVED` datasets or more have a true gain, from gains by dataset and trial.

    A small true gain often looks like a loss, so the count of apparent gains is too low. The
    interval runs from the datasets that surely gain to all but those that surely lose.
    """
    n = len(gains)
    if not n:
        return Finding(note=_needs(ALL_DATASETS, n))
    means = np.nanmean(gains, axis=1)
    p = holm([corrected_t(trials, test_ratio).p for trials in gains])
    low = float(np.sum((means > TIE) & (p < ALPHA)))
    high = float(n - np.sum((means < -TIE) & (p < STRICT)))
    note = _too_few(gains)
    outcome = outcome_of(supported=low >= IMPROVED, contradicted=high < IMPROVED)
    return Finding(float(np.sum(means > TIE)), low, high, n, "undecided" if note else outcome, note)


def _needs(datasets: int, n: int) -> str:
    return f"An outcome needs {datasets} datasets, and this run has {n}."


def _too_few(trials: NDArray[np.float64]) -> str:
    if len(trials) < ALL_DATASETS:
        return _needs(ALL_DATASETS, len(trials))
    fewest = np.isfinite(trials).sum(axis=1).min()
    return f"An outcome needs {FEWEST_TRIALS} repeats." if fewest < FEWEST_TRIALS else ""
