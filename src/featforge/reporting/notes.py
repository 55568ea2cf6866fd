"""What a reader must be told, for some scores to be read rightly."""

from collections.abc import Iterable

import pandas as pd

from featforge.augment.catalogue import VARIANTS
from featforge.augment.parameters import METHODS
from featforge.evaluation.verdicts.comparisons import Kind, kind_of
from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.problems.frozen import SUITES, Place
from featforge.problems.tasks import METRICS, MODEL_TITLES, TASKS
from featforge.reporting import labels
from featforge.reporting.blocks import Note
from featforge.reporting.formats import number
from featforge.reporting.labels import Selectors
from featforge.reporting.results import Results
from featforge.selection.catalogue import BUILT_IN

PAPER_REPEATS = 30
PANEL = (
    "The built-in panel is featforge's own selector. Its makers knew the suite's design, and its "
    "first sketch was tried once on most of the real track's tables, so its scores may flatter it."
)
_SCALED_DOWN = Note(
    "The real track's score is scaled down in proportion past k columns, so keeping all of them"
    " scores low however well they predict.",
    "caveat",
    "Scaled down past k columns",
)
MOSTLY = 0.5
# The first version of the scores in which all equally near rows vote.
_TIES_VOTE = 3


def describe(scores: pd.DataFrame) -> tuple[str, list[Note]]:
    """Return a title for some rows, and the notes that follow from their place in a suite."""
    if kind_of(scores) is Kind.SPLITS:
        return "Selectors on real labels", []
    places = scores[list(Place._fields)].drop_duplicates().to_numpy()
    suite, track, draw = places[0]
    if len(places) > 1 or suite not in SUITES:
        return "Selectors on planted problems", []
    declared = SUITES[suite].tracks[track]
    count = scores.loc[~scores["twin"], "problem"].nunique()
    title, notes = f"featforge suite {suite}, {track} track", []
    if count < declared.size:
        text = f"Not citable: these are {count} of the track's {declared.size} problems."
        notes.append(Note(text, "caveat", "Not citable"))
    if kind_of(scores) is Kind.REAL_TRACK:
        notes.append(_SCALED_DOWN)
    if declared.note:
        notes.append(Note(declared.note))
    if draw:
        text = (
            f"Draw {draw} has fresh problems of {suite}'s design. These are not {suite}'s scores."
        )
        return f"{title}, draw {draw}", [*notes, Note(text, "caveat", f"Draw {draw}")]
    if absent := [name for name in declared.too_costly if name not in set(scores["selector"])]:
        notes.append(Note(f"Left out for their cost: {', '.join(absent)}."))
    return title, notes


def disclosures(selectors: Selectors) -> list[Note]:
    """Return what must be said wherever these selectors are compared."""
    return [Note(PANEL, "disclosure")] if "panel" in selectors.ours() else []


def of_kind(notes: Iterable[Note], kind: str) -> str:
    """Return the notes of one kind as one text."""
    return labels.sentences(dict.fromkeys(note.text for note in notes if note.kind == kind))


def metric_title(results: Results, dataset: str) -> str:
    """Return the name of what a dataset's `accuracy` column holds."""
    return METRICS[results.metric(dataset)].title


def metric_titles(results: Results) -> str:
    """Name the metrics of all the datasets."""
    return " or ".join(dict.fromkeys(metric_title(results, name) for name in results.datasets))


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
        trees |= Selectors.of(results, dataset).roles.get("tree") == "built-in" and not told
    own = f", except that {labels.selector_title('tree')} is scored by its own predictions"
    return f"Scored with {' or '.join(models)} on the test rows{own if trees else ''}."


def of_means(results: Results, *datasets: str) -> str:
    """Say what must go with means over these datasets."""
    about = [dataset_note(results, name) for name in datasets]
    return labels.sentences([*about, scored_with(results, *datasets), constant(results, *datasets)])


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


def shortfall(results: Results, dataset: str) -> str:
    """Say where a dataset's scores were made below the paper's budget, or return nothing."""
    settings = results.settings(dataset)
    variants = [VARIANTS[name] for name in results.variants(dataset) if name in VARIANTS]
    parts = []
    for name, method in METHODS.items():
        if "generations" in settings and any(v.evolves and v.method == name for v in variants):
            size, generations = settings["population_size"], settings["generations"][name]
            if size < method.population_size:
                parts.append(f"population {size:,} of {method.population_size:,}")
            if generations < method.generations:
                of = f"{method.generations} {labels.variant_title(name)}"
                parts.append(f"{generations} of {of} generations")
            if groups := settings.get("gp", {}).get("max_groups"):
                parts.append(f"at most {labels.count(groups, 'group')} evolved")
    if columns := settings.get("max_features"):
        parts.append(f"rankings and forward searches stopped at {labels.count(columns, 'column')}")
    built_in = Selectors.of(results, dataset).having("built-in")
    repeated = any(BUILT_IN[name].stochastic for name in built_in if name in BUILT_IN)
    if repeated and settings.get("repeats", PAPER_REPEATS) < PAPER_REPEATS:
        parts.append(f"{settings['repeats']} of {PAPER_REPEATS} repeats")
    return f"Below the paper's budget: {', '.join(dict.fromkeys(parts))}." if parts else ""


def footer(results: Results, dataset: str) -> list[str]:
    """Return the notes under a dataset's figures."""
    return [
        dataset_note(results, dataset),
        shortfall(results, dataset),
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
    title = Selectors.of(results, dataset).title
    names = ", ".join(map(title, skipped(results, dataset)))
    failed = "; ".join(
        f"{title(name)} {how}"
        for name, rows in results.rows("scores", dataset).groupby("selector", sort=False)
        if (how := failures(rows))
    )
    return labels.sentences([names and f"Skipped: {names}.", failed and f"Failed: {failed}."])


def unconverged(results: Results, dataset: str) -> str:
    """Say on which variants most of a selector's fits didn't converge, or return nothing."""
    title = Selectors.of(results, dataset).title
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
    note = f"Only {labels.count(seeds, 'seed')}, and a verdict needs {MIN_SEEDS}."
    if len(results.datasets) > 1:
        note += " Means and ranks across datasets rest on no more."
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


def warnings(results: Results) -> list[Note]:
    """Return what a reader should know first, with datasets that share a warning named together."""
    found: dict[str, list[str]] = {}
    checks = (shortfall, few_seeds, gaps, unconverged, mostly_missing, earlier_rules)
    said = [(name, check(results, name)) for check in checks for name in results.datasets]
    said += [(name, n) for name in results.datasets for n in results.record(name).get("notes", ())]
    for name, warning in said:
        if warning:
            found.setdefault(warning, []).append(results.title(name))
    return [
        Note(text if len(names) == len(results.datasets) else f"{labels.listed(names)}. {text}")
        for text, names in found.items()
    ]
