"""What a caption must say about a dataset's scores, for them to be read rightly."""

import pandas as pd

from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.problems.tasks import METRICS, MODEL_TITLES, TASKS
from featforge.reporting import labels
from featforge.reporting.formats import number
from featforge.reporting.labels import Cast
from featforge.reporting.results import Results

MOSTLY = 0.5
# The first version of the scores in which all equally near rows vote.
_TIES_VOTE = 3


def metric_title(results: Results, dataset: str) -> str:
    """Return the name of what a dataset's `accuracy` column holds."""
    return METRICS[results.metric(dataset)].title


def seed_count(scores: pd.DataFrame) -> str:
    """Say how many seeds some rows of scores.csv rest on."""
    return labels.count(scores.loc[scores["status"] == "ok", "seed"].nunique(), "seed")


def dataset_note(results: Results, dataset: str) -> str:
    """Say what a bundled dataset is, if it could be taken for another."""
    return found.note if (found := results.bundled(dataset)) else ""


def constant(results: Results, *datasets: str) -> str:
    """Say what a prediction that reads no column scores, if that was stored."""
    floors = [results.rows("scores", name)["accuracy_constant"].mean() for name in datasets]
    value = number(sum(floors) / len(floors), 3)
    return value and f"Predicting {TASKS[results.task(datasets[0])].constant_title} scores {value}."


def scored_with(results: Results, *datasets: str) -> str:
    """Name the model behind the scores, and any selector that is its own model."""
    models: dict[str, None] = {}
    trees = False
    for dataset in datasets:
        rows = results.rows("scores", dataset)
        stated = next(iter(rows.get("classifier", ())), "knn")
        model = results.settings(dataset).get("classifier", stated)
        name = model if isinstance(model, str) else model["class"]
        models[MODEL_TITLES.get(name, name)] = None
        entry = results.record(dataset).get("entries", {}).get("tree", {})
        told = entry.get("k") or ("k" in rows and rows["k"].notna().any())
        trees |= Cast.of(results, dataset).roles.get("tree") == "built-in" and not told
    own = f", except that {labels.selector_title('tree')} is scored by its own predictions"
    return f"Scored with {' or '.join(models)} on the test rows{own if trees else ''}."


def evolution(results: Results, dataset: str) -> str:
    """Name the settings that made a dataset's created columns."""
    settings = results.settings(dataset)
    variants = [VARIANTS[name] for name in results.variants(dataset) if name in VARIANTS]
    evolved = [variant for variant in variants if variant.evolves]
    parts = []
    if evolved and "generations" in settings:
        rows = "all" if settings["fit_rows"] == "all" else "the training"
        apart = [v.title for v in evolved if v.reads_labels and rows == "all"]
        parts = [
            f"evolved on {rows} rows" + (f" ({', '.join(apart)}: training rows)" if apart else ""),
            f"population {settings['population_size']:,}",
            *(f"{settings['generations'][v.method]} generations of {v.title}" for v in evolved),
            f"{settings['objective']} objective",
        ]
    if settings.get("leftover") == "drop":
        parts.append("leftover columns dropped")
    return labels.capital("; ".join(parts)) + "." if parts else ""


def footer(results: Results, dataset: str) -> list[str]:
    """Return the notes under a dataset's figures."""
    return [
        dataset_note(results, dataset),
        labels.shortfall(results, dataset),
        labels.sentences([gaps(results, dataset), unconverged(results, dataset)]),
        labels.sentences([scored_with(results, dataset), constant(results, dataset)]),
        evolution(results, dataset),
    ]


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
        f"{labels.FAILURES.get(status, status)} in {n} of {labels.count(len(scores), 'run')}"
        for status, n in statuses.items()
    )


def gaps(results: Results, dataset: str) -> str:
    """Say which selectors were skipped or failed on a dataset, or return nothing."""
    title = Cast.of(results, dataset).title
    names = ", ".join(map(title, skipped(results, dataset)))
    failed = "; ".join(
        f"{title(name)} {how}"
        for name, rows in results.rows("scores", dataset).groupby("selector", sort=False)
        if (how := failures(rows))
    )
    return labels.sentences([names and f"Skipped: {names}.", failed and f"Failed: {failed}."])


def unconverged(results: Results, dataset: str) -> str:
    """Say on which variants most of a selector's fits didn't converge, or return nothing."""
    title = Cast.of(results, dataset).title
    scores = results.rows("scores", dataset)
    shares = scores.groupby(["selector", "variant"], sort=False)["converged"].mean()
    return labels.sentences(
        f"Most fits of {title(name)} didn't converge on"
        f" {labels.listed(map(labels.variant_title, own.index.get_level_values('variant')))}."
        for name, own in shares[shares < MOSTLY].groupby("selector", sort=False)
    )


def mostly_missing(results: Results, dataset: str) -> str:
    """Say which created columns have no value in most rows, or return nothing."""
    columns = results.rows("columns", dataset)
    found = columns[(columns["kind"] == "created") & (columns["missing"] > MOSTLY)]
    if found.empty:
        return ""
    worst = found.loc[found["missing"].idxmax()]
    n = found["column"].nunique()
    return (
        f"{labels.count(n, 'created column')} {'is' if n == 1 else 'are'} mostly missing:"
        f" {worst['column']} of {labels.variant_title(worst['variant'])} has no value in"
        f" {worst['missing']:.0%} of rows. A row that lacks one source of a group lacks its created"
        " columns, so exclude the sources with many gaps."
    )


def few_seeds(results: Results, dataset: str) -> str:
    """Say that a dataset has too few seeds for a verdict, and where it counts all the same."""
    seeds = results.rows("scores", dataset)["seed"].nunique()
    pooled = " Means and ranks across datasets rest on no more." * (len(results.datasets) > 1)
    note = f"Only {labels.count(seeds, 'seed')}, and a verdict needs {MIN_SEEDS}.{pooled}"
    return note if seeds < MIN_SEEDS else ""


def earlier_rules(results: Results, dataset: str) -> str:
    """Say how a stored run was split and scored, if its versions are from before both were set."""
    if results.record(dataset).get("versions", {}).get("scores", _TIES_VOTE) >= _TIES_VOTE:
        return ""
    return (
        "These scores use the first paper's plain random split, which takes all rows as"
        " independent, so a repeated row can be both trained and tested on. KNN took the earlier of"
        " equally near rows, where a new run lets them all vote."
    )


def warnings(results: Results) -> list[str]:
    """Return what a reader should know first, with datasets that share a warning named together."""
    found: dict[str, list[str]] = {}
    checks = (labels.shortfall, few_seeds, gaps, unconverged, mostly_missing, earlier_rules)
    said = [(name, check(results, name)) for check in checks for name in results.datasets]
    said += [(name, n) for name in results.datasets for n in results.record(name).get("notes", ())]
    for name, warning in said:
        if warning:
            found.setdefault(warning, []).append(results.title(name))
    return [
        warning if len(names) == len(results.datasets) else f"{labels.listed(names)}. {warning}"
        for warning, names in found.items()
    ]
