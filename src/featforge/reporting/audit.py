"""The audit of created columns, as tables and a plot."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from featforge.evaluation.audit import criteria
from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable
from featforge.reporting.results import Results
from featforge.reporting.style import Style, looks, sheet

HEADINGS = {
    "visibility": "Visibility",
    "single_source_r2": "Single-source R2",
    "group_r2": "Group R2",
    "sibling_correlation": "Sibling correlation",
    "recovery": "Group recovery",
}
STEALTHY = (
    f"A column is stealthy with a visibility of {criteria.MAX_VISIBILITY} or less, a single-source"
    f" R2 of {criteria.MAX_SINGLE_SOURCE_R2} or less, a group R2 of {criteria.MIN_GROUP_R2} or"
    f" more and a sibling correlation of {criteria.MAX_SIBLING_CORRELATION} or less, and a group"
    f" recovery of {criteria.MIN_RECOVERY} or more."
)
TERMS = {
    "Visibility": "A created column's largest absolute Pearson or Spearman correlation with one"
    " source of its group.",
    "Single-source R2": "The best that one source predicts it. Each R2 is the share of variance"
    " that extra trees explain on ranks, over 5 folds.",
    "Group R2": "How well all its group's sources predict it, which tells redundancy from noise.",
    "Sibling correlation": "Its largest absolute Spearman correlation with another created column"
    " of the group.",
    "Group recovery": "The mean R2 with which a group's created columns predict each source.",
    "Stealthy": STEALTHY,
}
POINTS = (
    "A point is a created column, and a stealthy one is in both boxes. An R2 below 0 is drawn at 0."
)
# Of a table of created columns. Its CSV has them all.
_MOST_ROWS = 20
# Each panel's axes, as a measure and the range in which a stealthy column has it.
_PANELS = (
    (("visibility", 0, criteria.MAX_VISIBILITY), ("group_r2", criteria.MIN_GROUP_R2, 1)),
    (
        ("single_source_r2", 0, criteria.MAX_SINGLE_SOURCE_R2),
        ("sibling_correlation", 0, criteria.MAX_SIBLING_CORRELATION),
    ),
)
_CAUGHT = {f"caught_at_{cut_off}": f"Caught at {cut_off} (%)" for cut_off in criteria.FILTERS}


def audit_figure(audits: Mapping[str, pd.DataFrame], title: str, style: Style) -> Figure:
    """Plot each variant's created columns, a point each."""
    with style.applied():
        figure, body = sheet(style, 0.48 * style.width, title, [POINTS])
        draw_audit(body, audits)
    return figure


def draw_audit(body: SubFigure, audits: Mapping[str, pd.DataFrame]) -> None:
    """Draw `audit_figure`'s two panels in part of a figure."""
    for axes, ((x, left, right), (y, low, high)) in zip(body.subplots(1, 2), _PANELS, strict=True):
        box = Rectangle((left, low), right - left, high - low, color="#E3EEDF", zorder=0)
        axes.add_patch(box)
        points = [
            axes.scatter(
                audits[variant][x].clip(lower=0),
                audits[variant][y].clip(lower=0),
                s=14 * look.scale**2,
                c=look.colour,
                marker=look.marker,
                alpha=0.6,
                linewidths=0,
            )
            for variant, look in looks(list(audits)).items()
        ]
        limits = (-0.03, 1.03)
        axes.set(xlim=limits, ylim=limits, xlabel=HEADINGS[x], ylabel=HEADINGS[y])
    names = [*map(labels.variant_title, audits), "Range of a stealthy column"]
    body.legend([*points, box], names, loc="outside upper left", ncols=min(len(names), 4))


def column_table(audited: pd.DataFrame, caption: str) -> ShownTable:
    """Lay out one audit, with a row for each created column."""
    stealthy = criteria.is_stealthy(audited).map({True: "yes", False: "no"})
    frame = audited[["column", "group", *HEADINGS]].assign(Stealthy=stealthy)
    frame = frame.rename(columns={"column": "Column", "group": "Group", **HEADINGS})
    return ShownTable(caption, frame, stem="tables/audit_columns")


def columns_table(results: Results, *datasets: str) -> Output:
    """Return the audit of each variant's first seed, on these datasets or on all."""
    return first_seeds(results, results["audit"], datasets, column_table)


def summary_table(results: Results, *datasets: str) -> Output:
    """Return each variant's mean measures, and the shares of its columns caught and stealthy."""
    found = []
    for dataset in datasets or results.datasets:
        for variant, audited in by_variant(results, dataset).items():
            counts = [*criteria.caught(audited).values(), criteria.is_stealthy(audited).sum()]
            found.append(
                (
                    *(dataset, variant, audited["seed"].nunique(), len(audited)),
                    *audited[list(HEADINGS)].mean(),
                    *(count / len(audited) for count in counts),
                )
            )
    shares = {**_CAUGHT, "stealthy": "Stealthy (%)"}
    headings = {"variant": "Variant", "seeds": "Seeds", "columns": "Columns"} | HEADINGS | shares
    summary = pd.DataFrame(found, columns=["dataset", *headings])
    tables = []
    for dataset, rows in summary.groupby("dataset", sort=False):
        frame = rows.drop(columns="dataset").assign(
            variant=rows["variant"].map(labels.variant_title),
            **{name: (100 * rows[name]).round().astype(int) for name in shares},
        )
        caption = (
            f"{results.title(dataset)}: means over the created columns of all audited seeds,"
            " and how many of them a correlation filter would catch at each cut-off."
        )
        tables.append(ShownTable(caption, frame.rename(columns=headings), stem="tables/audit"))
    return Output(summary, tables)


def by_variant(results: Results, dataset: str) -> dict[str, pd.DataFrame]:
    """Return a dataset's audit of each variant."""
    return dict(list(results.rows("audit", dataset).groupby("variant", sort=False)))


def first_seeds(
    results: Results,
    columns: pd.DataFrame,
    datasets: Sequence[str],
    show: Callable[[pd.DataFrame, str], ShownTable],
) -> Output:
    """Keep each variant's first seed of some created columns, and `show` those worth reading."""
    rows = columns[columns["dataset"].isin(datasets or results.datasets)]
    frame = rows[rows["seed"] == rows.groupby(["dataset", "variant"])["seed"].transform("min")]
    tables = []
    for (dataset, variant, seed), own in frame.groupby(["dataset", "variant", "seed"], sort=False):
        caption = f"{results.title(dataset)}, {labels.variant_title(variant)}, seed {seed}."
        if len(own) > _MOST_ROWS:
            caption += f" The first {_MOST_ROWS} of {len(own):,} created columns."
        tables.append(show(own.head(_MOST_ROWS), caption))
    return Output(frame, tables)
