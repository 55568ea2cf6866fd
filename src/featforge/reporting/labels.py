"""The words that figures, tables and the page share."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from featforge.reporting.results import Results
from featforge.selection.catalogue import BUILT_IN

PAPER_POPULATION = 1024
PAPER_GENERATIONS = {"gpmvrfc": 200, "gprfc": 100}
PAPER_REPEATS = 30

_VARIANTS = {
    "original": "Original",
    "gpmvrfc": "GPMVRFC",
    "gprfc": "GPRFC",
    "trimmed": "Trimmed",
    "linear": "Linear copies",
    "noise": "Noise",
    "stealth": "Stealth",
    "adversarial": "Adversarial",
}
_CLASSIFIERS = {"knn": "KNN", "naive_bayes": "naive Bayes", "tree": "decision tree"}
_METRICS = {
    "balanced_accuracy": "balanced accuracy",
    "f1_macro": "macro F1",
    "matthews_corrcoef": "MCC",
}
_FAILURES = {"error": "raised an error", "crashed": "crashed", "timeout": "timed out"}


def variant_title(variant: str) -> str:
    """Return a variant's name for print."""
    return _VARIANTS.get(variant, variant)


def selector_title(selector: str) -> str:
    """Return a built-in selector's name for print. A user's keeps the name in the config."""
    return BUILT_IN[selector].title if selector in BUILT_IN else selector


def classifier_title(classifier: str | Mapping[str, Any]) -> str:
    """Return the name of a classifier, given as in the config."""
    name = classifier if isinstance(classifier, str) else classifier["class"]
    return _CLASSIFIERS.get(name, name)


def metric_title(results: Results, dataset: str) -> str:
    """Return the name of what a dataset's `accuracy` column holds."""
    metric = results.settings(dataset)["metric"]
    return _METRICS.get(metric, metric)


def count(n: int, noun: str) -> str:
    """Return "1 seed" or "3 seeds"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def seed_count(scores: pd.DataFrame) -> str:
    """Say how many seeds some rows of scores.csv rest on."""
    return count(scores.loc[scores["status"] == "ok", "seed"].nunique(), "seed")


def shortfall(results: Results, dataset: str) -> str:
    """Say where a dataset's scores were made below the paper's budget, or return nothing."""
    settings = results.settings(dataset)
    variants = results.variants(dataset)
    # The harder objectives are GPMVRFC runs too.
    methods = {"gpmvrfc" if name in ("stealth", "adversarial") else name for name in variants}
    evolved = [method for method in PAPER_GENERATIONS if method in methods]
    parts = []
    if evolved and settings["population_size"] < PAPER_POPULATION:
        parts.append(f"population {settings['population_size']:,} of {PAPER_POPULATION:,}")
    for method in evolved:
        ours, papers = settings["generations"][method], PAPER_GENERATIONS[method]
        if ours < papers:
            parts.append(f"{ours} of {papers} {variant_title(method)} generations")
    repeated = any(BUILT_IN[s].stochastic for s in results.selectors(dataset) if s in BUILT_IN)
    if repeated and settings["repeats"] < PAPER_REPEATS:
        parts.append(f"{settings['repeats']} of {PAPER_REPEATS} repeats")
    return f"Below the paper's budget: {', '.join(parts)}." if parts else ""


def protocol(results: Results, dataset: str) -> str:
    """Name the settings that made a dataset's scores."""
    settings = results.settings(dataset)
    parts = [f"Scored with {classifier_title(settings['classifier'])} on the test rows"]
    if set(results.variants(dataset)) - {"original", "trimmed", "linear", "noise"}:
        generations = settings["generations"]
        parts += [
            f"population {settings['population_size']:,}",
            f"{generations['gpmvrfc']} generations (GPRFC: {generations['gprfc']})",
            f"{settings['objective']} objective",
            f"evolved on {'all' if settings['fit_rows'] == 'all' else 'the training'} rows",
        ]
        if settings["fit_rows"] == "all" and "adversarial" in results.variants(dataset):
            parts[-1] += " (adversarial: training rows)"
    if settings["leftover"] == "drop":
        parts.append("leftover columns dropped")
    return "; ".join(parts) + "."


def skipped(results: Results, dataset: str) -> list[str]:
    """Return the selectors that were skipped on a dataset, for any variant or seed."""
    scores = results.rows("scores", dataset)
    names = {*results.settings(dataset).get("skipped", ())}
    names.update(scores.loc[scores["status"] == "skipped", "selector"])
    return [name for name in results.selectors(dataset) if name in names]


def failures(scores: pd.DataFrame) -> str:
    """Say how one selector's rows failed, as in "timed out in 2 of 15 runs", or return nothing."""
    statuses = scores["status"].value_counts(sort=False).drop(["ok", "skipped"], errors="ignore")
    return ", ".join(
        f"{_FAILURES.get(status, status)} in {n} of {count(len(scores), 'run')}"
        for status, n in statuses.items()
    )


def gaps(results: Results, dataset: str) -> str:
    """Say which selectors were skipped or failed on a dataset, or return nothing."""
    names = ", ".join(map(selector_title, skipped(results, dataset)))
    failed = "; ".join(
        f"{selector_title(name)} {how}"
        for name, rows in results.rows("scores", dataset).groupby("selector", sort=False)
        if (how := failures(rows))
    )
    return sentences([names and f"Skipped: {names}.", failed and f"Failed: {failed}."])


def sentences(parts: Iterable[str]) -> str:
    """Join the sentences that aren't empty."""
    return " ".join(part for part in parts if part)
