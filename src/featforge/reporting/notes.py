"""What a reader must be told, for some scores to be read rightly."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from featforge.augment.catalogue import VARIANTS, Variant
from featforge.augment.parameters import METHODS
from featforge.evaluation.verdicts.comparisons import Kind, kind_of
from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.problems.frozen import SUITES, Place
from featforge.problems.tasks import MODEL_TITLES
from featforge.reporting import labels
from featforge.reporting.blocks import Note
from featforge.reporting.formats import number
from featforge.reporting.labels import Selectors
from featforge.reporting.results import DatasetResults, Results
from featforge.selection.catalogue import BUILT_IN

PAPER_REPEATS = 30
PANEL = (
    "The built-in panel is featforge's own selector. Its makers knew the suite's design, and its "
    "first sketch was tried once on most of the suite's real tables, so its scores may flatter it."
)
_SCALED_DOWN = Note(
    "On the suite's tables with real labels, the score is scaled down in proportion past the k"
    " columns asked for. So keeping all columns scores low, however well they predict.",
    "caveat",
    "Scaled down past k columns",
)
_SENTENCE_END = re.compile(r"(?<=[a-z0-9')][.]) (?=[A-Z])")
# A number that is a word of its own, and so no part of a name.
_NUMBER = re.compile(r"(?<![^\s(])(\d+(?:[.,]\d+)*%?)(?=[.,)]?(?:\s|$))")
_NAME = re.compile(r"(?<!\w)['\"].*['\"]")
MOSTLY = 0.5
_MOST_NAMED = 3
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
        named = labels.listed(f"“{labels.selector_title(name)}”" for name in absent)
        text = (
            f"The selector{'s' if absent[1:] else ''} {named} would take too long on these problems"
        )
        notes.append(Note(f"{text}, and {'were' if absent[1:] else 'was'} not run."))
    return title, notes


def disclosures(selectors: Selectors) -> list[Note]:
    """Return what must be said wherever these selectors are compared."""
    return [Note(PANEL, "disclosure")] if "panel" in selectors.ours() else []


def of_kind(notes: Iterable[Note], kind: str) -> str:
    """Return the notes of one kind as one text."""
    return labels.sentences(dict.fromkeys(note.text for note in notes if note.kind == kind))


def metric_titles(results: Results) -> str:
    """Name the metrics of all the datasets."""
    return " or ".join(dict.fromkeys(each.metric.title for each in results.datasets.values()))


def seed_count(scores: pd.DataFrame) -> str:
    """Say how many seeds some rows of scores.csv rest on."""
    return labels.count(scores.loc[scores["status"] == "ok", "seed"].nunique(), "seed")


def constant(*datasets: DatasetResults) -> str:
    """Say what a prediction that reads no column scores, if that was stored."""
    floors = [dataset.scores["accuracy_constant"].mean() for dataset in datasets]
    value = number(sum(floors) / len(floors), 3)
    return value and f"Predicting {datasets[0].task.constant_title} scores {value}."


def scored_with(*datasets: DatasetResults) -> str:
    """Name the model behind the scores, and any selector that is its own model."""
    models, own = [], ""
    for dataset in datasets:
        model = dataset.stated("classifier") or "knn"
        name = model if isinstance(model, str) else model["class"]
        models.append(MODEL_TITLES.get(name, name))
        entry = dataset.record.get("entries", {}).get("tree", {})
        told = entry.get("k") or ("k" in dataset.scores and dataset.scores["k"].notna().any())
        if dataset.selectors.roles.get("tree") == "built-in" and not told:
            own = f", except that {labels.selector_title('tree')} is scored by its own predictions"
    return f"Scored with {' or '.join(dict.fromkeys(models))} on the test rows{own}."


def of_variants(variants: Iterable[str]) -> str:
    """Say what each variant but the original is, for a figure that may be read by itself."""
    meanings = labels.variant_meanings(name for name in variants if name != "original")
    return labels.sentences(f"{title}: {meaning}" for title, meaning in meanings.items())


def of_means(*datasets: DatasetResults) -> str:
    """Say what must go with means over these datasets."""
    about = [dataset.note for dataset in datasets]
    return labels.sentences([*about, scored_with(*datasets), constant(*datasets)])


def evolution(dataset: DatasetResults) -> str:
    """Name the settings that made a dataset's created columns."""
    settings, parts = dataset.settings, []
    if evolved := _evolved(dataset):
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


def shortfall(dataset: DatasetResults) -> str:
    """Say where a dataset's scores were made below the paper's budget, or return nothing."""
    settings, parts = dataset.settings, []
    for name, method in METHODS.items():
        if any(variant.method == name for variant in _evolved(dataset)):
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
    built_in = dataset.selectors.having("built-in")
    repeated = any(BUILT_IN[name].stochastic for name in built_in if name in BUILT_IN)
    if repeated and settings.get("repeats", PAPER_REPEATS) < PAPER_REPEATS:
        parts.append(f"{settings['repeats']} of {PAPER_REPEATS} repeats")
    return f"Below the paper's budget: {', '.join(dict.fromkeys(parts))}." if parts else ""


def _evolved(dataset: DatasetResults) -> list[Variant]:
    """Return the variants that were evolved, with settings that the run recorded."""
    variants = [VARIANTS[name] for name in dataset.variants if name in VARIANTS]
    return [each for each in variants if each.evolves and "generations" in dataset.settings]


def footer(dataset: DatasetResults) -> list[str]:
    """Return the notes under a dataset's figures."""
    trouble = labels.sentences([gaps(dataset), unconverged(dataset)])
    scoring = labels.sentences([scored_with(dataset), constant(dataset)])
    return [dataset.note, shortfall(dataset), trouble, scoring, evolution(dataset)]


def failures(scores: pd.DataFrame, unit: str = "run") -> str:
    """Say how one selector's rows failed, as in "timed out in 2 of 15 runs", or return nothing."""
    statuses = scores["status"].value_counts(sort=False).drop(["ok", "skipped"], errors="ignore")
    return ", ".join(
        f"{labels.FAILURES.get(status, status)} in {n} of {labels.count(len(scores), unit)}"
        for status, n in statuses.items()
    )


def gaps(dataset: DatasetResults) -> str:
    """Say which selectors were skipped or failed on a dataset, or return nothing."""
    return labels.sentences([_skipped(dataset), failed(dataset.scores, dataset.selectors)])


def failed(rows: pd.DataFrame, selectors: Selectors) -> str:
    """Say which selectors failed in some rows and how, or return nothing."""
    unit = "run"
    if "twin" in rows:  # They are named only if nothing else failed.
        problems = rows[~rows["twin"]]
        only_twins = problems["status"].eq("ok").all()
        rows, unit = (rows[rows["twin"]], "twin") if only_twins else (problems, "problem")
    found = [
        f"{selectors.title(name)} {how}"
        for name, own in rows.groupby("selector", sort=False)
        if (how := failures(own, unit))
    ]
    if len(found) > _MOST_NAMED + 1:
        found[_MOST_NAMED:] = [f"and {len(found) - _MOST_NAMED} other selectors"]
    return f"Failed: {'; '.join(found)}." if found else ""


def _skipped(dataset: DatasetResults) -> str:
    names = ", ".join(map(dataset.selectors.title, dataset.skipped))
    return names and f"Skipped: {names}."


def unconverged(dataset: DatasetResults) -> str:
    """Say on which variants most of a selector's fits didn't converge, or return nothing."""
    shares = dataset.scores.groupby(["selector", "variant"], sort=False)["converged"].mean()
    return labels.sentences(
        f"Most fits of {dataset.selectors.title(name)} didn't converge on"
        f" {labels.listed(map(labels.variant_title, own.index.get_level_values('variant')))}."
        for name, own in shares[shares < MOSTLY].groupby("selector", sort=False)
    )


def mostly_missing(dataset: DatasetResults) -> str:
    """Say which created columns have no value in most rows, or return nothing."""
    columns = dataset.rows("columns")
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


def earlier_rules(dataset: DatasetResults) -> str:
    """Say how a stored run was split and scored, if its versions are from before both were set."""
    if dataset.record.get("versions", {}).get("scores", _TIES_VOTE) >= _TIES_VOTE:
        return ""
    return (
        "These scores use the first paper's plain random split, which takes all rows as"
        " independent, so a repeated row can be both trained and tested on. KNN took the earlier of"
        " equally near rows, where a new run lets them all vote."
    )


def of_datasets(results: Results) -> list[Note]:
    """Return what a reader should know of each dataset's scores."""
    found = []
    for dataset in results.datasets.values():
        few = f"Only {labels.count(dataset.seeds, 'seed')}, and a verdict needs {MIN_SEEDS}."
        if len(results.datasets) > 1:
            few += " Means and ranks across datasets rest on no more."
        warnings = [shortfall(dataset), few if dataset.seeds < MIN_SEEDS else ""]
        checks = unconverged, mostly_missing, earlier_rules, _skipped
        details = [*(check(dataset) for check in checks), *dataset.record.get("notes", ())]
        found += [Note(text, "warning", table=dataset.title) for text in warnings if text]
        found += [Note(text, table=dataset.title) for text in details if text]
    return found


def merged(notes: Iterable[Note], tables: Sequence[str]) -> list[Note]:
    """Make one note of those about `tables` that open alike, but for their numbers and names."""
    # By kind and opening, and then by a sentence's wording: each table with its numbers.
    groups: dict[tuple[Any, str], dict[tuple[str, ...], list[tuple[str, ...]]]] = {}
    for note in dict.fromkeys(notes):
        parts, opening = [[note.text]], note.text
        if note.table and _NAME.search(note.text):
            # A user's name may hold a number or a full stop, so this note stays whole.
            opening = _NUMBER.sub("", _NAME.sub("", note.text))
        elif note.table:
            parts = [_NUMBER.split(sentence) for sentence in _SENTENCE_END.split(note.text)]
            opening = "".join(parts[0][::2])
        said = groups.setdefault((note.kind, opening), {})
        for part in parts:
            said.setdefault(tuple(part[::2]), []).append((note.table, *part[1::2]))
    found = []
    for (kind, _), said in groups.items():
        texts, subject = [], {"", *tables}
        for wording, rows in said.items():
            about, *numbers = zip(*dict.fromkeys(rows), strict=True)
            slots = [labels.listed(n, len(n)) if len(set(n)) > 1 else n[0] for n in numbers]
            text = "".join(map("".join, zip(wording, [*slots, ""], strict=True)))
            differ = any(len(set(own)) > 1 for own in numbers)
            if differ or ({"", *about} != subject and "" not in about):
                text = f"{labels.listed(about, len(about))}: {text}"
            texts.append(text)
            subject = {"", *about}
        found.append(Note(labels.sentences(texts), kind))
    return found
