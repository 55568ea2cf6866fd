"""The report's part on splits of tables with their real labels, in a run or a benchmark."""

import math
from collections.abc import Iterator, Mapping
from functools import cache, partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from featforge.evaluation.verdicts import comparisons
from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS, Friedman
from featforge.problems.measures import measures_of
from featforge.reporting import audit, labels, notes, outputs
from featforge.reporting.answers import answer, run_answer
from featforge.reporting.blocks import Block, Chapter, Glossary, Part, Picture, Section, Trend
from featforge.reporting.chart import add_key, chart_figure, trends_figure
from featforge.reporting.datasets import Datasets, friedman_clause
from featforge.reporting.formats import Output, ShownTable, flat, without_empty_columns
from featforge.reporting.labels import Selectors
from featforge.reporting.results import DatasetResults, Results
from featforge.reporting.standings import Exhibit, Standings
from featforge.reporting.style import Style, blank, sheet

_TERMS = {
    "Verdict": "Better or worse than the reference selector, at 5% after allowing for the rows"
    f" that splits share and for the number of selectors. It needs {MIN_SEEDS} seeds.",
    "Change from original": "The metric, less the same selector's on the dataset without created"
    " columns. The change in size is taken the same way.",
    "Stability": "Whether every seed chooses from the same groups: 1 if so, about 0 at random. A"
    " group is some of a dataset's own columns, its sources, with the columns created from them.",
    "Converged": "The share of a selector's fits that converged, if some didn't.",
}
_REDUNDANCY_TERMS = {
    "Surplus": "The chosen columns that are left after matching each to a different source that"
    " it reads.",
    "Surplus avoided": "The mean surplus of random subsets of the same size, less the selector's.",
    "Recovery": "How well the chosen columns predict the sources that the same selector chose on"
    " the original, from 0 to 1. The gain is over random subsets of the same size.",
    "Created share": "The share of the chosen columns that were created. They can stand in for"
    " their sources, so a high share is no fault in itself.",
    "Verdict": "As on the leaderboards, but a selector is called better only if it also beats"
    " random subsets on that measure.",
}
_PAIRS = (
    "Two selectors are compared on the same seeds, with all of a seed's scores averaged, by a"
    " t-test that allows for the rows that splits share. Holm's adjustment keeps the chance of any"
    " false verdict in the whole table to 5%. The verdicts speak of these datasets. The"
    " leaderboards below take one dataset and variant at a time, and compare each selector with the"
    " first alone."
)
_WILCOXON = (
    "Here each dataset counts once, as a sample of others like it. The test is Wilcoxon's signed"
    " ranks, with Holm's adjustment."
)
# With fewer, Wilcoxon's test can't reach 5%.
_FEWEST_TABLES = 6
_CAVEAT = (
    "Read these with care. They can be cheated: created columns have other decimals than their"
    " sources, so a selector that looks only at that ties with the answer key. Nor do they ask"
    " whether the chosen columns predict the target. Planted problems have neither fault."
)
_DIAGRAM = (
    "The critical-difference diagram, where 1 is the best rank. A thick bar joins selectors that"
    " are nearer than the critical difference of Nemenyi's test at 5%. If Friedman's p is 0.05 or"
    " more, it joins them all."
)
_TOO_FEW = "Friedman's test needs 2 datasets, and 3 selectors that finished on all of them."
_CURVES = (
    "A point is a selector's own choice: its mean size and mean score. A line is KNN on the first n"
    " columns of a selector's order, as far as every seed has one."
)
_SPLIT = ["dataset", "variant", "seed", "selector"]


def real_parts(results: Results) -> Iterator[Part]:
    """Yield the real labels' part of a report. A run's has every file that the workflow names.

    A benchmark's also compares all pairs, and may sweep k.
    """
    if not results.datasets:
        return
    standings = None if results.run else Standings(results["scores"])
    exhibits = {}
    if standings:
        exhibits = standings.exhibits(sizes=standings.along_k_by_table(), sweep=standings.sweeps())
    swept = "sizes" in exhibits
    datasets = Datasets(Results.of_rows(over_sizes(results["scores"])) if swept else results)

    means = notes.of_means(*datasets.all)
    chart = cache(partial(standings.chart, means) if standings else datasets.chart)

    @cache
    def tables() -> dict[str, Output]:
        found = _tables(datasets) | {name: exhibit.table for name, exhibit in exhibits.items()}
        if standings:
            found["standings"] = Output(standings.board.reset_index(), [chart().table()])
            found |= _all_pairs(standings)
        else:
            found["overview"] = Output(datasets.means, [chart().table()])
        return {name: table.at(f"tables/{name}") for name, table in found.items()}

    def chapter() -> Chapter:
        sections = _benchmark_sections(results, tables(), exhibits) if standings else []
        sections += _sections(datasets, tables(), curves=not swept)
        appendix, said = _appendix(datasets, tables()), notes.of_datasets(results)
        opening = answer(standings)._replace(chart=chart()) if standings else run_answer(datasets)
        return Chapter("With real labels", opening, sections, appendix, said)

    def files() -> dict[str, Output]:
        return {f"tables/{name}": own for name, own in tables().items() if own.shown or results.run}

    stem = "figures/leaderboard" if standings else outputs.OVERVIEW
    figures = {stem: lambda style: chart_figure(chart(), style)}
    figures |= {each.picture.stem: each.picture.build for each in exhibits.values()}
    if results.run or len(results.datasets) > 1:
        figures[outputs.CRITICAL_DIFFERENCE] = partial(critical_difference_figure, datasets)
    for name, dataset in () if swept else results.datasets.items():
        stems = outputs.dataset_stems(name)
        figures[stems.curves] = partial(curves_figure, dataset)
        if results.run:
            figures[stems.columns] = partial(audit.columns_figure, dataset)
    yield Part(chapter, files, figures)


def over_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each split, with the means over k. A failure at any k is the split's."""
    splits = rows.groupby(_SPLIT, sort=False)
    means = splits[list(rows.select_dtypes("float").columns.difference(_SPLIT))].transform("mean")
    failed_first = rows.sort_values("status", key=lambda status: status == "ok", kind="stable")
    return failed_first.assign(**means).drop_duplicates(_SPLIT).sort_index()


def curves_figure(dataset: DatasetResults, style: Style) -> Figure:
    """Draw the metric against subset size, with a panel for each variant."""
    scores = dataset.scores.query("status == 'ok'")
    curves = dataset.rows("curves").query("classifier == 'knn'")
    title, trends = f"{dataset.title}: {notes.seed_count(scores)}", []
    if scores.empty:
        return blank(style, title, "No selector has a result.")
    for variant in dataset.variants:
        choices = scores.query("variant == @variant").groupby("selector", sort=False)
        choices = choices.agg(x=("n_selected", "mean"), score=("accuracy", "mean")).reset_index()
        lines = curves.query("variant == @variant").groupby(["selector", "n"], sort=False)
        lines = lines["accuracy"].agg(score="mean", seeds="count").reset_index()
        whole = lines["seeds"] == lines.groupby("selector")["seeds"].transform("max")
        lines, name = lines[whole].rename(columns={"n": "x"}), labels.variant_title(variant)
        trends.append(Trend("size", name, lines, "Columns chosen", choices=choices))
    finished = (name for name in dataset.selectors.roles if name in set(scores["selector"]))
    selectors, axis = dataset.selectors.among(finished), f"Test {dataset.metric.title}"
    said = [notes.of_variants(dataset.variants), notes.shortfall(dataset)]
    return trends_figure(trends, selectors, axis, style, title=title, notes=said)


def critical_difference_figure(datasets: Datasets, style: Style) -> Figure:
    """Draw a critical-difference diagram for each variant."""
    tests = datasets.friedman
    if not tests:
        return blank(style, "Mean rank across datasets", _TOO_FEW)
    heights = [6 + 0.8 * test.ranks.shape[1] for test in tests.values()]
    title = f"Mean rank on {notes.metric_titles(datasets.results)} across datasets"
    with sheet(style, style.line * (sum(heights) + 2), title, [notes.of_variants(tests)]) as body:
        panels = body.subplots(len(tests), 1, squeeze=False, height_ratios=heights)[:, 0]
        ranked = {name for test in tests.values() for name in test.ranks}
        add_key(body, labels.key(datasets.selectors.roles[name] for name in ranked))
        for axes, (variant, test) in zip(panels, tests.items(), strict=True):
            _diagram(axes, test, datasets.selectors)
            axes.set_title(
                f"{labels.variant_title(variant)}. Friedman's test: {friedman_clause(test)}."
                f" Critical difference: {test.critical_difference():.1f}"
            )
    return body.figure


def _diagram(axes: Axes, test: Friedman, selectors: Selectors) -> None:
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
        color_palette={i: selectors.colour(name) for i, name in enumerate(names)},
        elbow_props={"linewidth": 0.6},
        marker_props={"s": 10, "clip_on": False},
        text_h_margin=0.03 * len(names),
    )
    for label in drawn["labels"]:
        place = int(label.get_text())
        label.set_text(f" {selectors.marked(names[place], 24)} ({means[place]:.1f}) ")
    ticks = MaxNLocator(12, integer=True).tick_values(1, len(names))
    axes.set_xticks([tick for tick in ticks if 1 <= tick <= len(names)])
    axes.set_xlim(1 - 0.35 * len(names), 1.35 * len(names))
    axes.spines["top"].set(visible=True, bounds=(1, len(names)))
    axes.set_ylim(math.floor(axes.dataLim.y0) - 0.5, 0)


def _tables(datasets: Datasets) -> dict[str, Output]:
    leaderboards = [*datasets.leaderboards.values(), *datasets.redundancies.values()]
    return {
        "leaderboard": Output(datasets.board, leaderboards),
        "verdicts": Output(datasets.verdicts, list(datasets.tests.values())),
        "grid": datasets.grid_table(),
        "summary": datasets.summary_table(),
        "ranks": datasets.ranks_table(),
        "wins": datasets.wins_table(),
        "datasets": _datasets_table(datasets.results),
        "failures": _failures_table(datasets),
        "settings": _settings_table(datasets.results),
        **audit.tables(*datasets.all),
    }


def _all_pairs(standings: Standings) -> dict[str, Output]:
    """Return the tables that only a benchmark has."""
    stability = standings.curves[["dataset", "selector", "k", "stability"]]
    stability = stability.dropna(subset="stability")
    means = stability.groupby(["dataset", "selector"], sort=False)["stability"].mean().reset_index()
    caption = (
        "Nogueira's stability: 1 if every split gives the same columns, and about 0 for random"
        f" ones.{' A cell is the mean over k.' if len(standings.sizes) > 1 else ''}"
    )
    shares = standings.selectors.matrix(means, "dataset", "stability")
    many = standings.rows["dataset"].nunique() >= _FEWEST_TABLES and len(standings.ranked) > 1
    wider = comparisons.across(standings.rows).pairs if many else pd.DataFrame()
    return {
        "stability": Output(stability, standings.heat_table(caption, shares)),
        "own_verdicts": standings.own_verdicts_table(),
        "pairs": standings.pairs_table(),
        "across": standings.pairs_table(wider),
    }


def _benchmark_sections(
    results: Results, tables: Mapping[str, Output], exhibits: Mapping[str, Exhibit]
) -> list[Section]:
    metric = labels.capital(notes.metric_titles(results))
    sizes, sweep = (exhibits[n].blocks() if n in exhibits else [] for n in ("sizes", "sweep"))
    return [
        *Section.of(f"{metric} against k", sizes, "The other sections average each split over k."),
        *Section.of(f"{metric} against a setting", sweep),
        *Section.of("Stability", tables["stability"].shown),
        *Section.of("Your verdicts", tables["own_verdicts"].shown),
        *Section.of("Who beats whom", tables["pairs"].shown, _PAIRS),
        *Section.of("Who beats whom on other tables", tables["across"].shown, _WILCOXON),
    ]


def _sections(datasets: Datasets, tables: Mapping[str, Output], *, curves: bool) -> list[Section]:
    results, (lead, shown) = datasets.results, datasets.focus

    def by_variant(title: str, table: Output) -> list[Section]:
        """Give each variant's table a section, of which the opening chart's is unfolded."""
        parts = [
            Section(labels.variant_title(variant), [own], folded=variant != lead)
            for variant, own in zip(table.frame["variant"].unique(), table.shown, strict=True)
        ]
        return Section.of(title, parts if len(parts) > 1 else table.shown)

    sections, pictures = [_leaderboards(datasets, tables)], []
    for dataset in datasets.all if curves else ():
        caption = labels.sentences([f"{dataset.title}.", _CURVES, *notes.footer(dataset)])
        stem = outputs.dataset_stems(dataset.name).curves
        picture = Picture(caption, partial(curves_figure, dataset), stem)
        pictures.append(Section(dataset.title, [picture], folded=dataset is not shown[0]))
    sections += Section.of(f"{labels.capital(notes.metric_titles(results))} against size", pictures)
    if len(results.datasets) == 1:
        return sections
    draw = partial(critical_difference_figure, datasets)
    across: list[Block] = [
        "The selectors are ranked on each dataset, without the baselines. Friedman's test asks"
        " whether their mean ranks differ at all. If so, Nemenyi's test says which are further"
        " apart than the critical difference. Both need many datasets to find a small gap.",
        Picture(_DIAGRAM, draw, outputs.CRITICAL_DIFFERENCE) if datasets.friedman else _TOO_FEW,
        *by_variant("Wins, ties and losses", tables["wins"]),
        *by_variant("Mean ranks", tables["ranks"]),
    ]
    grids = by_variant("Selectors by datasets", tables["grid"])
    return [*grids, *sections, Section("Across datasets", across)]


def _leaderboards(datasets: Datasets, tables: Mapping[str, Output]) -> Section:
    results, selectors, (lead, shown) = datasets.results, datasets.selectors, datasets.focus
    declared = {
        labels.capital(m.under(dataset.metric_name).title): m.meaning
        for dataset in datasets.all
        for m in measures_of("real", dataset.task.name)
        if m.leaderboard
    }
    terms = Glossary.of(_TERMS, datasets.leaderboards.values())
    variants = labels.variant_meanings(results["scores"]["variant"].unique())
    blocks: list[Block] = [
        *tables["datasets"].shown,
        Section("The variants", [Glossary(variants)]),
        Section("The selectors", [Glossary(selectors.meanings()), *selectors.notes()]),
        Section("The columns", [Glossary({**declared, **terms.meanings})]),
    ]
    summaries = tables["summary"]
    for name, summary in zip(summaries.frame["dataset"].unique(), summaries.shown, strict=True):
        dataset = results.datasets[name]
        parts: list[Block] = [summary]
        for variant in dataset.variants:
            own: list[Block] = [datasets.leaderboards[name, variant]]
            if tests := datasets.tests.get((name, variant)):
                own.append(Section("Differences and p-values", [tests], folded=True))
            parts.append(Section(labels.variant_title(variant), own, folded=variant != lead))
        blocks.append(Section(dataset.title, parts, folded=dataset is not shown[0]))
    return Section("Leaderboards by dataset", blocks)


def _appendix(datasets: Datasets, tables: Mapping[str, Output]) -> list[Section]:
    redundancy, settings = [], []
    for dataset in datasets.all:
        own = [table for (name, _), table in datasets.redundancies.items() if name == dataset.name]
        redundancy += Section.of(dataset.title, own, folded=True)
    for dataset, table in zip(datasets.all, tables["settings"].shown, strict=False):
        about = filter(None, [notes.evolution(dataset)])
        settings += Section.of(dataset.title, [table], *about, folded=True)
    return [
        *Section.of("Surplus and recovery", redundancy, _CAVEAT, Glossary(_REDUNDANCY_TERMS)),
        *audit.sections(datasets.results),
        *Section.of("Failures", tables["failures"].shown),
        *Section.of("Settings", settings),
    ]


def _datasets_table(results: Results) -> Output:
    """Return each dataset's size, and what a reader should know of it."""
    found = []
    for name, dataset in results.datasets.items():
        # A record with notes has said this at the top of the page, if it applies.
        untold = results.run and "notes" not in dataset.record
        leak = dataset.bundled.leak if untold and dataset.bundled else ""
        rows = dataset.rows("splits")["row"].nunique() or None
        columns = dataset.rows("scores", "original")["n_columns"].max()
        warning = f"A random split may flatter a model: {leak}." if leak else ""
        note = labels.sentences([dataset.note, warning])
        found.append((name, dataset.task.name, rows, columns, dataset.seeds, note))
    frame = pd.DataFrame(found, columns=["dataset", "task", "rows", "columns", "seeds", "note"])
    frame = frame.astype({"rows": "Int64", "columns": "Int64"})
    shown = frame.assign(dataset=frame["dataset"].map(results.title)).rename(columns=labels.capital)
    caption = "The datasets, before any column was created."
    return Output(frame, [ShownTable(caption, without_empty_columns(shown))])


def _failures_table(datasets: Datasets) -> Output:
    """Return the runs that failed or were skipped, and the fits that didn't converge."""
    found = [row for dataset in datasets.all for row in _problems(dataset)]
    names = ["selector", "dataset", "status", "variants", "seeds", "message"]
    frame = pd.DataFrame(found, columns=names)
    if frame.empty:
        return Output(frame, [])
    cells = frame.assign(
        dataset=frame["dataset"].map(datasets.results.title),
        message=[labels.shortened(message, 400) for message in frame["message"]],
    )
    cells = without_empty_columns(cells.set_index("selector").rename(columns=labels.capital))
    caption = "Runs with no result, and fits that were scored as they stood when they stopped."
    return Output(frame, [datasets.selectors.table(caption, cells)._replace(badges=["Status"])])


def _problems(dataset: DatasetResults) -> Iterator[tuple[str, ...]]:
    scores = dataset.scores
    unfinished = scores[scores["status"] != "ok"]
    kinds = unfinished.groupby(["selector", "status", "message"], sort=False)
    for (selector, status, message), rows in kinds:
        variants = ", ".join(map(labels.variant_title, rows["variant"].unique()))
        seeds = ", ".join(map(str, sorted(rows["seed"].unique())))
        yield selector, dataset.name, status, variants, seeds, message
    for selector in dataset.skipped:
        if selector not in set(unfinished["selector"]):
            yield selector, dataset.name, "skipped", "", "", ""
    shares = 1 - scores.groupby(["selector", "variant"], sort=False)["converged"].mean()
    for (selector, variant), share in shares[shares > 0].items():
        message = f"{share:.1%} of its fits didn't converge."
        yield selector, dataset.name, "unconverged", labels.variant_title(variant), "", message


def _settings_table(results: Results) -> Output:
    """Return the settings that made each dataset's stored scores, and then the versions."""
    found, tables = [], []
    for name, record in results.run.get("datasets", {}).items():
        facts = {key: record[key] for key in record if key not in ("title", "settings", "notes")}
        pairs = list(flat(facts | record["settings"]))
        found += [(name, *pair) for pair in pairs]
        caption = f"The settings and versions of {results.title(name)}."
        tables.append(ShownTable(caption, pd.DataFrame(pairs, columns=["Setting", "Value"])))
    return Output(pd.DataFrame(found, columns=["dataset", "setting", "value"]), tables)
