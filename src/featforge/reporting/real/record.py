"""Tables of what was run: the datasets, what didn't finish, and the settings."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable, without_empty_columns
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results


def datasets_table(results: Results) -> Output:
    """Return each dataset's size, and what a reader should know of it."""
    found = []
    for name in results.datasets:
        scores = results.rows("scores", name)
        # A record with notes has said this at the top of the page, if it applies.
        source = results.bundled(name) if results.run else None
        leak = source.leak if source and "notes" not in results.record(name) else None
        notes = [
            context.dataset_note(results, name),
            f"A random split may flatter a model: {leak}." if leak else "",
        ]
        found.append(
            {
                "dataset": name,
                "task": results.task(name),
                "rows": results.rows("splits", name)["row"].nunique() or None,
                "columns": scores.loc[scores["variant"] == "original", "n_columns"].max(),
                "seeds": scores["seed"].nunique(),
                "note": labels.sentences(notes),
            }
        )
    frame = pd.DataFrame(found).astype({"rows": "Int64", "columns": "Int64"})
    shown = frame.assign(dataset=frame["dataset"].map(results.title)).rename(columns=labels.capital)
    caption = "The datasets, before any column was created."
    return Output(
        frame, [ShownTable(caption, without_empty_columns(shown), stem="tables/datasets")]
    )


def failures_table(results: Results) -> Output:
    """Return the runs that failed or were skipped, and the fits that didn't converge."""
    found = [row for dataset in results.datasets for row in _problems(results, dataset)]
    names = ["selector", "dataset", "status", "variants", "seeds", "message"]
    frame, cast = pd.DataFrame(found, columns=names), Cast.of(results)
    if frame.empty:
        return Output(frame, [])
    shown = frame.assign(
        selector=frame["selector"].map(cast.title),
        dataset=frame["dataset"].map(results.title),
        message=[labels.shortened(message, 400) for message in frame["message"]],
    ).rename(columns=labels.capital)
    caption = "Runs with no result, and fits that were scored as they stood when they stopped."
    roles = [cast.roles[name] for name in frame["selector"]]
    return Output(
        frame, [ShownTable(caption, without_empty_columns(shown), 2, "tables/failures", roles)]
    )


def settings_table(results: Results) -> Output:
    """Return the settings that made each dataset's stored scores, and then the versions."""
    found = []
    for dataset, entry in results.run.get("datasets", {}).items():
        record = {
            key: value for key, value in entry.items() if key not in ("title", "settings", "notes")
        }
        found += [(dataset, *pair) for pair in flat(record | entry["settings"])]
    frame = pd.DataFrame(found, columns=["dataset", "setting", "value"])
    tables = [
        ShownTable(
            f"The settings and versions of {results.title(dataset)}.",
            rows[["setting", "value"]].rename(columns=labels.capital),
            stem="tables/settings",
        )
        for dataset, rows in frame.groupby("dataset", sort=False)
    ]
    return Output(frame, tables)


def flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each nested setting's dotted name and its value as text."""

    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from flat(value, f"{prefix}{key}.")
        else:
            values = value if isinstance(value, list) else [value]
            yield f"{prefix}{key}", ", ".join(map(text, values))


def _problems(results: Results, dataset: str) -> Iterator[tuple[str, ...]]:
    scores = results.rows("scores", dataset)
    unfinished = scores[scores["status"] != "ok"]
    kinds = unfinished.groupby(["selector", "status", "message"], sort=False)
    for (selector, status, message), rows in kinds:
        variants = ", ".join(map(labels.variant_title, rows["variant"].unique()))
        seeds = ", ".join(map(str, sorted(rows["seed"].unique())))
        yield selector, dataset, status, variants, seeds, message
    for selector in context.skipped(results, dataset):
        if selector not in set(unfinished["selector"]):
            yield selector, dataset, "skipped", "", "", ""
    shares = 1 - scores.groupby(["selector", "variant"], sort=False)["converged"].mean()
    for (selector, variant), share in shares[shares > 0].items():
        message = f"{share:.1%} of its fits didn't converge."
        yield selector, dataset, "unconverged", labels.variant_title(variant), "", message
