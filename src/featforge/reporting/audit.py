"""The audit of created columns, as tables and a plot."""

from collections.abc import Iterator, Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from featforge.evaluation.audit import criteria
from featforge.reporting import labels
from featforge.reporting.blocks import PAGE_STYLE, Block, Picture, Section
from featforge.reporting.formats import Table
from featforge.reporting.results import Results
from featforge.reporting.style import Style, looks

HEADINGS = {
    "visibility": "Visibility",
    "single_source_r2": "Single-source R2",
    "group_r2": "Group R2",
    "sibling_correlation": "Sibling correlation",
    "recovery": "Recovery",
}
STEALTHY = (
    f"A column is stealthy with a visibility of {criteria.MAX_VISIBILITY} or less, a single-source"
    f" R2 of {criteria.MAX_SINGLE_SOURCE_R2} or less, a group R2 of {criteria.MIN_GROUP_R2} or"
    f" more and a sibling correlation of {criteria.MAX_SIBLING_CORRELATION} or less, in a group"
    f" with a recovery of {criteria.MIN_RECOVERY} or more."
)
_DEFINITIONS = (
    "Visibility is a created column's largest absolute Pearson or Spearman correlation with one"
    " source of its group. Single-source R2 is the best that one source predicts it, and group R2"
    " how well they all do, which tells redundancy from noise. Sibling correlation is its largest"
    " absolute Spearman correlation with another created column of the group. Recovery here is the"
    " mean R2 with which a group's created columns predict each source. Each R2 is that of extra"
    " trees on ranks, over 5 folds."
)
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
        figure = Figure(figsize=(style.width, 0.52 * style.width), layout="constrained")
        for axes, ((x, left, right), (y, low, high)) in zip(
            figure.subplots(1, 2), _PANELS, strict=True
        ):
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
        figure.legend([*points, box], names, loc="outside lower center", ncols=min(len(names), 4))
        figure.suptitle(f"{title} (an R2 below 0 is drawn at 0)", fontsize=style.font_size)
    return figure


def column_table(audited: pd.DataFrame, caption: str) -> Table:
    """Lay out one audit, with a row for each created column."""
    stealthy = criteria.is_stealthy(audited).map({True: "yes", False: "no"})
    frame = audited[["column", "group", *HEADINGS]].assign(Stealthy=stealthy)
    return Table(caption, frame.rename(columns={"column": "Column", "group": "Group", **HEADINGS}))


def audit_summary(results: Results) -> pd.DataFrame:
    """Return each variant's mean measures, and the shares of its columns caught and stealthy."""
    rows = []
    for dataset in results.datasets:
        for variant, audited in _by_variant(results, dataset).items():
            counts = [*criteria.caught(audited).values(), criteria.is_stealthy(audited).sum()]
            rows.append(
                (
                    *(dataset, variant, audited["seed"].nunique(), len(audited)),
                    *audited[list(HEADINGS)].mean(),
                    *(count / len(audited) for count in counts),
                )
            )
    names = ["dataset", "variant", "seeds", "columns", *HEADINGS, *_CAUGHT, "stealthy"]
    return pd.DataFrame(rows, columns=names)


def show_audit(results: Results, summary: pd.DataFrame) -> list[Table]:
    """Lay out `audit_summary`, with a table for each dataset."""
    if summary.empty:
        return [Table("The run has no audit.", pd.DataFrame(columns=["Variant"]))]
    shares = {**_CAUGHT, "stealthy": "Stealthy (%)"}
    tables = []
    for dataset, rows in summary.groupby("dataset", sort=False):
        frame = rows.drop(columns="dataset").assign(
            variant=rows["variant"].map(labels.variant_title),
            **{name: (100 * rows[name]).round().astype(int) for name in shares},
        )
        caption = (
            f"{results.title(str(dataset))}: means over the created columns of all audited seeds,"
            " and how many of them a correlation filter would catch at each cut-off."
        )
        headings = {"variant": "Variant", "seeds": "Seeds", "columns": "Columns"}
        tables.append(Table(caption, frame.rename(columns=headings | HEADINGS | shares)))
    return tables


def section(results: Results) -> Section | None:
    """Return the report's section, if any variant was audited."""
    summary = audit_summary(results)
    if summary.empty:
        return None
    blocks: list[Block] = [_DEFINITIONS, STEALTHY]
    tables = show_audit(results, summary)
    for dataset, table in zip(summary["dataset"].unique(), tables, strict=True):
        blocks.append(Section(results.title(dataset), [table, *_details(results, dataset)]))
    return Section("How hard the columns are", blocks)


def _details(results: Results, dataset: str) -> Iterator[Block]:
    audits = _by_variant(results, dataset)
    seeds = labels.count(results.rows("audit", dataset)["seed"].nunique(), "seed")
    figure = audit_figure(audits, f"{results.title(dataset)}, {seeds}", PAGE_STYLE)
    yield Picture.of(figure, "Each point is a created column. A stealthy one is in both boxes.")
    tables = []
    for variant, audited in audits.items():
        seed = audited["seed"].min()
        caption = f"{labels.variant_title(variant)}, seed {seed}."
        tables.append(column_table(audited[audited["seed"] == seed], caption))
    yield Section("Every created column of the first seed", tables, folded=True)


def _by_variant(results: Results, dataset: str) -> dict[str, pd.DataFrame]:
    rows = results.rows("audit", dataset)
    return {str(variant): own for variant, own in rows.groupby("variant", sort=False)}
