"""Table 2, and the summary of accuracy and subset size."""

import pandas as pd

from featforge.reporting import labels
from featforge.reporting.formats import Table, number
from featforge.reporting.results import Results

_METHODS = ("original", "gpmvrfc", "gprfc")
# Table 2 of Lensen, Xue and Zhang (2018), in the order of _METHODS.
_PAPER_WIDTHS = {
    "iris": (4, 24, 28),
    "wine": (13, 52, 78),
    "wdbc": (9, 48, 54),
    "dermatology": (34, 90, 196),
    "vehicle": (18, 56, 104),
    "segmentation": (18, 56, 104),
    "libras": (90, 270, 540),
}
_VARIANTS_ACROSS = 4


def table2(results: Results) -> pd.DataFrame:
    """Return each dataset's number of columns, before and after augmenting, with the paper's."""
    names = [f"{method}{suffix}" for method in _METHODS for suffix in ("", "_paper")]
    table = []
    for dataset in results.datasets:
        scores = results.rows("scores", dataset)
        # A variant has a width even if every selector failed on it.
        ours = results.rows("generation", dataset).groupby("variant")["n_columns"].max()
        ours = ours.combine_first(scores.groupby("variant")["n_columns"].max())
        papers = _PAPER_WIDTHS.get(dataset, ()) if results.is_bundled(dataset) else ()
        table.append(
            {"dataset": dataset, "seeds": scores["seed"].nunique()}
            | {method: ours.get(method) for method in _METHODS}
            | dict(zip(names[1::2], papers, strict=False))
        )
    frame = pd.DataFrame(table, columns=["dataset", "seeds", *names])
    return frame.astype(dict.fromkeys(names, "Int64"))


def show_table2(results: Results, frame: pd.DataFrame) -> list[Table]:
    """Lay out `table2` for reading."""
    shown = frame.assign(dataset=[results.title(name) for name in frame["dataset"]])
    shown.columns = [
        *("Dataset", "Seeds"),
        *(
            f"{name}{whose}"
            for name in ("Source", "GPMVRFC", "GPRFC")
            for whose in ("", " (paper)")
        ),
    ]
    caption = "Number of features before and after augmenting, beside the paper's Table 2."
    if (frame["gprfc"] != frame["gprfc_paper"]).any():
        caption += (
            " GPRFC adds five features to each source. Some of the paper's widths are not six"
            " times its sources, so they can't come from that method."
        )
    if (frame["gpmvrfc"] != frame["gpmvrfc_paper"]).any():
        caption += (
            " The paper's GPMVRFC widths need its group sizes, with leftover columns dropped."
        )
    return [Table(caption, shown)]


def summary(results: Results) -> pd.DataFrame:
    """Return the mean and standard deviation over seeds of accuracy and subset size."""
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
    return table.assign(seeds=table["seeds"].fillna(0).astype(int))


def show_summary(results: Results, frame: pd.DataFrame) -> list[Table]:
    """Lay out `summary` for reading: per dataset, selectors down and variants across."""
    tables = []
    for dataset, rows in frame.groupby("dataset", sort=False):
        most = rows["seeds"].max()
        cells = rows.assign(cell=[_cell(row, most) for _, row in rows.iterrows()])
        cells = cells.pivot(index="selector", columns="variant", values="cell")
        cells = cells.loc[results.selectors(dataset), results.variants(dataset)]
        cells = cells.rename(index=labels.selector_title, columns=labels.variant_title)
        caption = labels.sentences(
            [
                f"{results.title(dataset)}, {labels.count(most, 'seed')}: mean test"
                f" {labels.metric_title(results, dataset)} \N{PLUS-MINUS SIGN} its standard"
                " deviation, and in brackets the mean number of selected features.",
                labels.shortfall(results, dataset),
                labels.gaps(results, dataset),
            ]
        )
        for first in range(0, cells.shape[1], _VARIANTS_ACROSS):
            part = cells.iloc[:, first : first + _VARIANTS_ACROSS]
            tables.append(Table(caption, part.rename_axis("Selector").reset_index()))
    return tables


def _cell(row: pd.Series, most: int) -> str:
    if not row["seeds"]:
        return ""
    spread = f" \N{PLUS-MINUS SIGN} {number(row['accuracy_sd'], 3)}" if row["seeds"] > 1 else ""
    fewer = f", {labels.count(row['seeds'], 'seed')}" if row["seeds"] < most else ""
    return f"{number(row['accuracy'], 3)}{spread} ({number(row['n_selected'], 1)}{fewer})"
