"""The second paper's claims, each about its eleven datasets together, and the rules for them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from featforge.evaluation.verdicts.statistics import ALPHA, corrected_t, holm
from featforge.papers.bratu_potolea import FOLDS, LEARNERS, SEARCHES
from featforge.papers.bratu_potolea.results import CombinedResults
from featforge.papers.claims import ALLOWANCE, STRICT, Claim, in_words, outcome_of
from featforge.reporting.formats import number
from featforge.reporting.labels import count
from featforge.selection.combined import COMBINED

# --- The statistical rules. A trial that wasn't run is NaN ---

ALL_DATASETS = 11
IMPROVED = 9
FEWEST_DATASETS = 5
FEWEST_TRIALS = 5
TIE = 1e-6  # in points; stored accuracies are rounded


class Decision(NamedTuple):
    """An estimate from `n` datasets, and what its rule makes of it."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    n: int = 0
    outcome: str = "undecided"
    note: str = ""


def above(values: pd.Series, threshold: float = 0.0) -> Decision:
    """Judge that the mean of one value for each dataset is above a threshold."""
    mean, low, high, _, n = corrected_t(values, test_ratio=0)
    if n < FEWEST_DATASETS:
        return Decision(mean, low, high, n, note=_needs(FEWEST_DATASETS, n))
    refuted = mean < threshold and corrected_t(values - threshold, test_ratio=0).p < STRICT
    outcome = outcome_of(supported=low > threshold, contradicted=refuted)
    return Decision(mean, low, high, n, outcome)


def against_all(margins: pd.DataFrame) -> tuple[str, Decision]:
    """Judge that every column's mean is above 0, and return the rival that decides it."""
    findings = {rival: above(values) for rival, values in margins.items()}
    worst_first = ["contradicted", "undecided", "supported"]
    return min(
        findings.items(), key=lambda item: (worst_first.index(item[1].outcome), item[1].estimate)
    )


def no_winner(accuracy: np.ndarray, test_ratio: float) -> Decision:
    """Judge that no search is the best on every dataset, from accuracy by search, dataset, trial.

    A search can lead everywhere by luck, so only a lead beyond the noise contradicts the claim.
    """
    return _none_everywhere(accuracy[:, None] - accuracy, -TIE, test_ratio)


def improved(
    gains: np.ndarray, test_ratio: float, needed: int = IMPROVED, best_of: int = 1
) -> Decision:
    """Judge that `needed` datasets or more have a true gain, from gains by dataset and trial.

    A small true gain often looks like a loss, so the count of apparent gains is too low. The
    interval runs from the datasets that surely gain to all but those that surely lose. Where each
    dataset's gain is the best of several, its p is multiplied by their number.
    """
    n = len(gains)
    if not n:
        return Decision(note=_needs(ALL_DATASETS, n))
    means = np.nanmean(gains, axis=1)
    p = holm([corrected_t(trials, test_ratio).p for trials in gains])
    low = float(np.sum((means > TIE) & (p * best_of < ALPHA)))
    high = float(n - np.sum((means < -TIE) & (p < STRICT)))
    note = _too_few(gains)
    outcome = outcome_of(supported=low >= needed, contradicted=high < needed)
    return Decision(
        float(np.sum(means > TIE)), low, high, n, "undecided" if note else outcome, note
    )


def none_always_gains(gains: np.ndarray, test_ratio: float) -> Decision:
    """Judge that no search gains on every dataset, from gains by search, dataset and trial."""
    return _none_everywhere(gains[:, None], TIE, test_ratio)


def _none_everywhere(leads: np.ndarray, least: float, test_ratio: float) -> Decision:
    """Judge that no search leads its rivals by over `least` on every dataset.

    `leads` go by search, rival, dataset and trial.
    """
    n = leads.shape[2]
    if not n:
        return Decision(note=_needs(ALL_DATASETS, n))
    counts = (np.nanmean(leads, axis=3) > least).all(axis=1).sum(axis=1)
    if counts.max() < n:
        return Decision(float(counts.max()), n=n, outcome="supported")

    def sure(lead: np.ndarray) -> bool:
        return np.nanmax(np.abs(lead)) < TIE or corrected_t(lead, test_ratio).p < STRICT

    certain = any(all(map(sure, np.concatenate(search))) for search in leads[counts == n])
    note = _too_few(leads[0, 0])
    outcome = outcome_of(supported=False, contradicted=certain and not note)
    return Decision(float(n), n=n, outcome=outcome, note=note)


def _needs(datasets: int, n: int) -> str:
    return f"An outcome needs {datasets} datasets, and this run has {n}."


def _too_few(trials: np.ndarray) -> str:
    if len(trials) < ALL_DATASETS:
        return _needs(ALL_DATASETS, len(trials))
    fewest = np.isfinite(trials).sum(axis=1).min()
    return f"An outcome needs {FEWEST_TRIALS} repeats." if fewest < FEWEST_TRIALS else ""


# --- The claims ---

_TOPICS = {"paper": "Selecting on all rows, as the paper does", "nested": "Under nested validation"}
# The paper's repeats reshuffle fixed rows, and are independent. Nested folds share training rows.
TEST_RATIOS = {"paper": 0.0, "nested": 1 / (FOLDS - 1)}
_SEARCHES = {
    "gsf": "greedy forward search",
    "gsb": "greedy backward search",
    "bfs": "forward best-first search",
    "bfs_bid": "bidirectional best-first search",
}
_RECONSTRUCTED = ("dst", "pane")


def combined_claims(results: CombinedResults) -> list[Claim]:
    """Judge the claims under both protocols. One that lacks its results is undecided."""
    groups = _searches, _learners, _combination
    both = [claim for protocol in _TOPICS for group in groups for claim in group(results, protocol)]
    return [*both, _steadier(results), _flattered(results)]


def _searches(results: CombinedResults, protocol: str) -> Iterator[Claim]:
    searches = list(SEARCHES)
    yield _no_best_search(results, protocol, "c45")
    trials = _gains(results.trials(protocol))
    gains = np.array([trials[search].unstack() for search in searches])
    best = trials[searches].groupby("dataset").mean().to_numpy().argmax(axis=1)
    method, own = "the best of the four searches", gains[best, np.arange(len(best))]
    yield _count_claim(protocol, method, own, ALL_DATASETS - 1, best_of=len(searches))
    found = none_always_gains(gains, TEST_RATIOS[protocol])
    yield _claim(
        protocol,
        "no one search improves C4.5 on every dataset",
        "Supported if each search has a dataset where its mean accuracy doesn't rise. "
        f"Contradicted if one search gains on all {ALL_DATASETS}, each at p < 0.01.",
        found,
        "datasets",
        f"No search gains on more than {found.estimate:.0f} of {count(found.n, 'dataset')}.",
    )
    sizes = results.sizes(protocol)[searches]
    for search, extreme, sign in (("gsf", "fewest", 1), ("gsb", "most", -1)):
        margins = sign * sizes.drop(columns=search).sub(sizes[search], axis=0)
        rival, found = against_all(margins)
        yield _claim(
            protocol,
            f"{_SEARCHES[search]} keeps the {extreme} columns",
            "Its margin over each other search. Supported if the 95% t interval over datasets is "
            "above 0 against all three, contradicted if the 99% interval is below 0 against one.",
            found,
            "columns",
            _mean_is(f"its margin over {_SEARCHES[rival]}", found, "columns"),
        )


def _no_best_search(results: CombinedResults, protocol: str, learner: str) -> Claim:
    trials = results.trials(protocol, learner)
    accuracy = np.array([trials[search].unstack() for search in SEARCHES])
    found = no_winner(accuracy, TEST_RATIOS[protocol])
    return _claim(
        protocol,
        f"no one search gives {LEARNERS[learner].title} its best accuracy on every dataset",
        "Supported if no search has the best mean accuracy on every dataset, ties included. "
        f"Contradicted if on all {ALL_DATASETS} one search ties with each other search or leads "
        "it by a whole 99% interval.",
        found,
        "datasets",
        f"No search is best on more than {found.estimate:.0f} of {count(found.n, 'dataset')}.",
    )


def _learners(results: CombinedResults, protocol: str) -> Iterator[Claim]:
    gains = {
        name: _gains(results.accuracy(protocol, name))[list(SEARCHES)].mean(axis=1)
        for name in LEARNERS
    }
    own = gains.pop("c45")
    for name, gain in gains.items():
        title = LEARNERS[name].title
        helps_less = _mean_claim(
            protocol,
            f"columns chosen with C4.5 help it more than they help {title}",
            f"C4.5's gain from the four searches less that of {title}",
            own - gain,
        )
        choices = f"We rebuilt {title} from a short description." if name in _RECONSTRUCTED else ""
        for claim in (helps_less, _no_best_search(results, protocol, name)):
            yield claim._replace(choices=choices)
    others = pd.concat([results.accuracy(protocol, name) for name in gains])
    lead = others[["bfs", "gsb"]].mean(axis=1) - others[["gsf", "bfs_bid"]].mean(axis=1)
    yield _mean_claim(
        protocol,
        "forward best-first and greedy backward search serve the other learners best",
        "those two searches' accuracy less that of the other two",
        lead.groupby("dataset").mean(),
    )._replace(choices='We chose this reading of the paper\'s "perform constantly very well".')


def _combination(results: CombinedResults, protocol: str) -> Iterator[Claim]:
    gains = _gains(results.trials(protocol))["combination"]
    yield _count_claim(protocol, "the combination", gains.unstack().to_numpy(), IMPROVED)
    yield _mean_claim(
        protocol,
        "the combination improves C4.5 on average",
        "its gain over using all columns",
        gains.groupby("dataset").mean(),
    )
    accuracy = results.accuracy(protocol)
    yield _mean_claim(
        protocol,
        "the combination is about as accurate as each dataset's best search, or more so",
        "its accuracy less that of the best search",
        accuracy["combination"] - accuracy[list(SEARCHES)].max(axis=1),
        threshold=-ALLOWANCE,
    )._replace(choices=f"We chose an allowance of {ALLOWANCE:.0f} points.")


def _count_claim(
    protocol: str, method: str, gains: np.ndarray, needed: int, best_of: int = 1
) -> Claim:
    found = improved(gains, TEST_RATIOS[protocol], needed, best_of)
    trials = "t over its repeats" if protocol == "paper" else "corrected t over its folds"
    return _claim(
        protocol,
        f"{method} improves C4.5 on {needed} of {ALL_DATASETS} datasets",
        f"Each dataset's gain is tested by the {trials}, with Holm's correction. Supported if "
        f"{needed} or more gain at p < {ALPHA / best_of}, contradicted if more than "
        f"{ALL_DATASETS - needed} lose at p < {STRICT}.",
        found,
        "datasets",
        f"Mean accuracy rises on {found.estimate:.0f} of {count(found.n, 'dataset')}. Beyond the "
        f"noise, it rises on {found.low:.0f} and falls on {found.n - found.high:.0f}.",
    )


def _steadier(results: CombinedResults) -> Claim:
    stability = results.stability()
    return _mean_claim(
        "nested",
        "the combination is more stable than the searches that it combines",
        "its stability less the mean of those three",
        stability["combination"] - stability[list(COMBINED)].mean(axis=1),
        "stability",
    )._replace(choices="We chose Nogueira's measure of stability, as the paper has none.")


def _flattered(results: CombinedResults) -> Claim:
    lost = _gains(results.accuracy("paper")) - _gains(results.accuracy("nested"))
    return _mean_claim(
        "nested",
        "the combination gains less than when it selects on all rows",
        "the gain on all rows less the nested gain",
        lost["combination"],
    )._replace(kind="ours")


def _mean_claim(
    protocol: str,
    statement: str,
    what: str,
    values: pd.Series,
    unit: str = "points",
    threshold: float = 0.0,
) -> Claim:
    found = above(values, threshold)
    rule = (
        f"Supported if the 95% t interval over datasets of {what} is above {number(threshold, 0)}, "
        "contradicted if the 99% interval is below."
    )
    return _claim(protocol, statement, rule, found, unit, _mean_is(what, found, unit))


def _mean_is(what: str, found: Decision, unit: str) -> str:
    amount = in_words(found.estimate, found.low, found.high, unit)
    return f"Over {count(found.n, 'dataset')}, {what} averages {amount}."


def _claim(
    protocol: str, statement: str, rule: str, found: Decision, unit: str, evidence: str
) -> Claim:
    opening = "Under the paper's validation" if protocol == "paper" else _TOPICS[protocol]
    fields = found._asdict()
    seeds = min(fields.pop("n"), 1)  # the experiment has one seed
    claim = Claim(2, _TOPICS[protocol], f"{opening}, {statement}.", rule, **fields)
    return claim._replace(unit=unit, seeds=seeds, evidence=evidence if seeds else "")


def _gains(accuracy: pd.DataFrame) -> pd.DataFrame:
    return accuracy.sub(accuracy["initial"], axis=0)
