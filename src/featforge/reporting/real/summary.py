"""The summary of the metric and the subset's size, with the variants side by side."""

import pandas as pd

from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable, number
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results


def summary_table(results: Results) -> Output:
    """Return the mean and standard deviation over seeds of the metric and subset size."""
    keys = ["dataset", "variant", "selector"]
    scores = results["scores"]
    done = scores[scores["status"] == "ok"]
    table = done.groupby(keys).agg(
        seeds=("seed", "nunique"),
        accuracy=("accuracy", "mean"),
        accuracy_sd=("accuracy", "std"),
        n_selected=("n_selected", "mean"),
        n_selected_sd=("n_selected", "std"),
    )
    order = [
        (dataset, variant, selector)
        for dataset in results.datasets
        for variant in results.variants(dataset)
        for selector in results.selectors(dataset)
    ]
    table = pd.DataFrame(order, columns=keys, dtype="str").join(table, on=keys)
    table = table.assign(seeds=table["seeds"].fillna(0).astype(int))
    parts = table.groupby("dataset", sort=False)
    return Output(table, [_shown(results, dataset, rows) for dataset, rows in parts])


def _shown(results: Results, dataset: str, rows: pd.DataFrame) -> ShownTable:
    """Lay out one dataset, with selectors down and variants across."""
    most, cast = rows["seeds"].max(), Cast.of(results, dataset)
    order = cast.having(*labels.RANKED) + cast.having("baseline")
    cells = rows.assign(cell=[_cell(row, most) for _, row in rows.iterrows()])
    cells = cells.pivot(index="selector", columns="variant", values="cell")
    cells = cells.loc[order, results.variants(dataset)]
    cells = cells.rename(index=cast.title, columns=labels.variant_title)
    caption = labels.sentences(
        [
            f"{results.title(dataset)}, {labels.count(most, 'seed')}: mean test"
            f" {context.metric_title(results, dataset)} \N{PLUS-MINUS SIGN} its standard"
            " deviation, and in brackets the mean size.",
            context.scored_with(results, dataset),
            context.constant(results, dataset),
            context.dataset_note(results, dataset),
            labels.shortfall(results, dataset),
            context.gaps(results, dataset),
        ]
    )
    roles = [cast.roles[name] for name in order]
    return ShownTable(
        caption, cells.rename_axis("Selector").reset_index(), 2, "tables/summary", roles
    )


def _cell(row: pd.Series, most: int) -> str:
    if not row["seeds"]:
        return ""
    spread = f" \N{PLUS-MINUS SIGN} {number(row['accuracy_sd'], 3)}" if row["seeds"] > 1 else ""
    fewer = f", {labels.count(row['seeds'], 'seed')}" if row["seeds"] < most else ""
    return f"{number(row['accuracy'], 3)}{spread} ({number(row['n_selected'], 1)}{fewer})"
