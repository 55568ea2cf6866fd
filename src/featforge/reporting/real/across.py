"""Comparing selectors across datasets, as Demšar (2006) advises. Baselines are left out."""

import math
from itertools import permutations
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from featforge.evaluation.verdicts.ranks import mean_ranks
from featforge.evaluation.verdicts.splits import OVER_CHANCE, judged
from featforge.evaluation.verdicts.statistics import ALPHA
from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable, p_value
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.real.leaderboard import direction
from featforge.reporting.results import Results
from featforge.reporting.style import Style, blank, sheet

DIAGRAM = (
    "The critical-difference diagram, where 1 is the best rank. A thick bar joins selectors that"
    " are nearer than the critical difference of Nemenyi's test at 5%. If Friedman's p is 0.05 or"
    " more, it joins them all."
)
TOO_FEW = "Friedman's test needs 2 datasets, and 3 selectors that finished on all of them."


class Friedman(NamedTuple):
    """Friedman's test on one variant. `ranks` has a row per dataset, and 1 is best."""

    ranks: pd.DataFrame
    p: float

    def critical_difference(self) -> float:
        """Return the least gap between mean ranks that Nemenyi's test accepts."""
        from scipy.stats import studentized_range

        n, k = self.ranks.shape
        return studentized_range.ppf(1 - ALPHA, k, math.inf) * math.sqrt(k * (k + 1) / (12 * n))

    def decided(self) -> dict[str, list[str]]:
        """Return whom each selector outranks by more than the critical difference, best first."""
        means, gap = self.ranks.mean().sort_values(kind="stable"), self.critical_difference()
        beaten = {name: list(means.index[means - mean > gap]) for name, mean in means.items()}
        return {name: rivals for name, rivals in beaten.items() if rivals and self.p < ALPHA}

    def said(self) -> str:
        """Return the test's size and result, as a clause."""
        p = p_value(self.p)
        return f"{len(self.ranks)} datasets, p {p.replace('<', '< ') if '<' in p else f'= {p}'}"


def friedman_tests(results: Results) -> dict[str, Friedman]:
    """Test whether the selectors' ranks on the metric differ, on each variant that allows it."""
    from scipy.stats import friedmanchisquare

    tests = {}
    for variant, rows in _competing(results).groupby("variant", sort=False):
        tables = list(_by_seed(results, rows).values())
        field = [s for s in rows["selector"].unique() if all(s in table for table in tables)]
        # Only the seeds that all finished, so that failing on the hard ones can't help.
        means = pd.DataFrame([table[field].dropna().mean() for table in tables]).dropna()
        if len(means) >= 2 and len(field) >= 3:
            ranks = means.round(12).rank(axis=1, ascending=False)
            tied = (ranks.nunique(axis=1) == 1).all()
            p = 1.0 if tied else float(friedmanchisquare(*ranks.to_numpy().T).pvalue)
            tests[variant] = Friedman(ranks, p)
    return tests


def ranks_table(results: Results) -> Output:
    """Return each selector's mean rank across datasets, by variant and measure."""
    ratios = {dataset: results.test_ratio(dataset) for dataset in results.datasets}
    metrics = {dataset: results.metric(dataset) for dataset in results.datasets}
    found = [
        (variant, measure, *row)
        for variant, rows in _competing(results).groupby("variant", sort=False)
        for measure in judged()
        for row in mean_ranks(rows, measure, ratios, metrics).to_numpy()
    ]
    frame = pd.DataFrame(found, columns=["variant", "measure", "selector", "mean_rank", "datasets"])
    tests, cast, tables = friedman_tests(results), Cast.of(results), []
    p = frame["variant"].map({variant: test.p for variant, test in tests.items()})
    frame["friedman_p"] = p.where(frame["measure"] == "accuracy")
    titles = {name: measure.title for name, measure in judged().items()}
    for variant, rows in frame.groupby("variant", sort=False):
        table = pd.DataFrame(index=pd.Index(rows["selector"].unique(), name="Selector"))
        for measure, part in rows.groupby("measure", sort=False):
            title = metric_titles(results) if measure == "accuracy" else titles[measure]
            heading = f"{labels.capital(title)} ({labels.count(part['datasets'].max(), 'dataset')})"
            table[heading] = part.set_index("selector")["mean_rank"].astype(float)
        table = table.sort_values(table.columns[0], kind="stable")
        caption = [f"{labels.variant_title(variant)}: mean rank across datasets, where 1 is best."]
        if variant in tests:
            caption.append(f"Friedman's test on the first column: {tests[variant].said()}.")
        if table.isna().any(axis=None):
            caption.append("A selector that lacks a dataset has no rank.")
        if rows["measure"].isin(OVER_CHANCE).any():
            caption.append("On surplus and recovery, all that don't beat random subsets are last.")
        caption += dict.fromkeys(labels.shortfall(results, name) for name in results.datasets)
        shown, roles = table.rename(index=cast.title).reset_index(), table.index.map(cast.roles)
        tables.append(ShownTable(labels.sentences(caption), shown, 2, "tables/ranks", list(roles)))
    return Output(frame, tables)


def wins_table(results: Results) -> Output:
    """Count each selector's wins, ties and losses by dataset, on seeds that its rival finished."""
    found = []
    for variant, rows in _competing(results).groupby("variant", sort=False):
        gaps = pd.DataFrame(map(_mean_gaps, _by_seed(results, rows).values()))
        found += [
            (variant, *pair, (gap > 0).sum(), (gap == 0).sum(), (gap < 0).sum())
            for pair, gap in gaps.items()
        ]
    frame = pd.DataFrame(found, columns=["variant", "selector", "rival", "wins", "ties", "losses"])
    cast, tables = Cast.of(results), []
    for variant, rows in frame.groupby("variant", sort=False):
        rows = rows.assign(
            text=rows[["wins", "ties", "losses"]].astype(str).agg("\N{EN DASH}".join, axis=1),
            lead=rows["wins"] - rows["losses"],
        )
        order = rows.groupby("selector", sort=False)["lead"].sum()
        names = order.sort_values(ascending=False, kind="stable").index
        text = rows.pivot(index="selector", columns="rival", values="text").loc[names, names]
        shown = text.rename(columns=cast.title).reset_index(drop=True)
        shown.insert(0, "Selector", names.map(cast.title), allow_duplicates=True)
        caption = (
            f"{labels.variant_title(variant)}: the row's wins, ties and losses against the column,"
            f" counting datasets by mean {metric_titles(results)}. However small, a gap counts, so"
            " these are no verdicts."
        )
        plain = [["n"] * len(names)] * len(names)
        tables.append(
            ShownTable(caption, shown, 2, "tables/wins", list(names.map(cast.roles)), plain)
        )
    return Output(frame, tables)


def critical_difference_figure(results: Results, style: Style) -> Figure:
    """Draw a critical-difference diagram for each variant."""
    tests = friedman_tests(results)
    if not tests:
        return blank(style, "Mean rank across datasets", TOO_FEW)
    heights = [6 + 0.8 * test.ranks.shape[1] for test in tests.values()]
    with style.applied():
        title = f"Mean rank on {metric_titles(results)} across datasets"
        figure, body = sheet(style, style.line * sum(heights), title)
        panels = body.subplots(len(tests), 1, squeeze=False, height_ratios=heights)[:, 0]
        for axes, (variant, test) in zip(panels, tests.items(), strict=True):
            _diagram(axes, test, Cast.of(results))
            axes.set_title(
                f"{labels.variant_title(variant)}. Friedman's test: {test.said()}. Critical"
                f" difference: {test.critical_difference():.1f}"
            )
    return figure


def metric_titles(results: Results) -> str:
    """Name the metrics of all the datasets."""
    return " or ".join(dict.fromkeys(context.metric_title(results, d) for d in results.datasets))


def _diagram(axes: Axes, test: Friedman, cast: Cast) -> None:
    import scikit_posthocs

    # It is given positions, since two short names may be the same.
    names, ranks = list(test.ranks), test.ranks.to_numpy()
    p = scikit_posthocs.posthoc_nemenyi_friedman(ranks)
    means = pd.Series(ranks.mean(axis=0))
    drawn = scikit_posthocs.critical_difference_diagram(
        means,
        p if test.p < ALPHA else p.clip(lower=1),
        ax=axes,
        label_fmt_left="{label}",
        label_fmt_right="{label}",
        color_palette={i: cast.colour(name) for i, name in enumerate(names)},
        elbow_props={"linewidth": 0.6},
        marker_props={"s": 10, "clip_on": False},
        text_h_margin=0.03 * len(names),
    )
    for label in drawn["labels"]:
        place = int(label.get_text())
        label.set_text(f" {cast.marked(names[place], 24)} ({means[place]:.1f}) ")
    ticks = MaxNLocator(12, integer=True).tick_values(1, len(names))
    axes.set_xticks([tick for tick in ticks if 1 <= tick <= len(names)])
    axes.set_xlim(1 - 0.35 * len(names), 1.35 * len(names))
    axes.spines["top"].set(visible=True, bounds=(1, len(names)))
    axes.set_ylim(math.floor(axes.dataLim.y0) - 0.5, 0)


def _competing(results: Results) -> pd.DataFrame:
    scores = results["scores"]
    return scores[~scores["selector"].isin(Cast.of(results).having("baseline"))]


def _by_seed(results: Results, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return one variant's metric on each dataset, by seed and selector, with high being good."""
    return {
        name: direction(results, name)
        * own.pivot(index="seed", columns="selector", values="accuracy")
        for name, own in rows[rows["status"] == "ok"].groupby("dataset", sort=False)
    }


def _mean_gaps(table: pd.DataFrame) -> dict[tuple[str, str], float]:
    return {(a, b): round((table[a] - table[b]).mean(), 12) for a, b in permutations(table, 2)}
