"""The sections on real labels."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from featforge.evaluation.verdicts import real
from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.problems.measures import measures_of
from featforge.reporting import audit, labels, outputs
from featforge.reporting.blocks import Block, Chapter, Draw, Glossary, Part, Picture, Section
from featforge.reporting.chart import chart_figure
from featforge.reporting.formats import Output
from featforge.reporting.labels import Cast
from featforge.reporting.real import across, columns, context, layout, record, sizes
from featforge.reporting.real.answer import benchmark_answer, run_answer
from featforge.reporting.real.curves import HOW, curves_figure
from featforge.reporting.real.grid import grid_table
from featforge.reporting.real.leaderboard import Judged
from featforge.reporting.real.overview import benchmark_chart, focus, means, run_chart
from featforge.reporting.real.summary import summary_table
from featforge.reporting.results import Results
from featforge.reporting.standings import Standings
from featforge.reporting.trends import TrendFiles, setting_trends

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


def real_parts(results: Results) -> Iterator[Part]:
    """Yield the real labels' part of a report. A run's has every file that the workflow names."""
    if results.datasets:
        yield _run_part(Judged(results)) if results.run else _benchmark_part(results)


def _run_part(judged: Judged) -> Part:
    results = judged.results

    def chapter() -> Chapter:
        sections = _sections(judged, _curves(results))
        answer, notes = run_answer(judged), context.warnings(results)
        return Chapter("With real labels", answer, sections, appendix(judged), notes)

    def tables() -> dict[str, Output]:
        overview = Output(means(results), [run_chart(results).table()])
        return _tables(judged) | {"tables/overview": overview}

    figures: dict[str, Draw] = {
        outputs.OVERVIEW: lambda style: chart_figure(run_chart(results), style),
        outputs.CRITICAL_DIFFERENCE: partial(across.critical_difference_figure, results),
    }
    for name in results.datasets:
        figures[outputs.curves_stem(name)] = partial(curves_figure, results, name)
        figures[outputs.columns_stem(name)] = partial(columns.columns_figure, results, name)
    return Part(chapter, tables, figures)


def _benchmark_part(every_k: Results) -> Part:
    """Return a benchmark's part, in which all pairs are compared and k may be swept."""
    rows = every_k["scores"]
    standings, swept = Standings(rows), len(sizes.sizes(rows)) > 1
    results = Results.of_rows(sizes.over_sizes(rows)) if swept else every_k
    judged, chart = Judged(results), benchmark_chart(every_k, standings)
    by_k = TrendFiles("sizes", sizes.size_trends(standings) if swept else [], standings, 3)
    settings = list(setting_trends(standings, sizes.metric_axis(rows)))
    by_setting = TrendFiles("sweep", settings, standings, 3)
    stability, pairs = sizes.stability_table(standings), standings.pairs_table()
    many = len(results.datasets) >= _FEWEST_TABLES and bool(pairs.shown)
    wider = standings.pairs_table(real.across(rows).pairs if many else pd.DataFrame(), "across")

    def chapter() -> Chapter:
        metric = labels.capital(across.metric_titles(results))
        averaged = "The other sections average each split over k."
        first = [
            Section(f"{metric} against k", [averaged, *by_k.blocks()] * swept),
            Section(f"{metric} against a setting", by_setting.blocks()),
            Section("Stability", stability.shown),
            Section("Who beats whom", [_PAIRS, *pairs.shown] * bool(pairs.shown)),
            Section("Who beats whom on other tables", [_WILCOXON, *wider.shown] * many),
        ]
        sections = [section for section in first if section.blocks]
        sections += _sections(judged, *([] if swept else [_curves(results)]))
        answer, notes = benchmark_answer(every_k, standings), context.warnings(every_k)
        return Chapter("With real labels", answer, sections, appendix(judged), notes)

    def tables() -> dict[str, Output]:
        found = _tables(judged) | by_k.tables() | by_setting.tables()
        found["tables/standings"] = Output(standings.board.reset_index(), [chart.table()])
        found |= {"tables/pairs": pairs, "tables/across": wider, "tables/stability": stability}
        return {stem: table for stem, table in found.items() if table.shown}

    figures = {chart.stem: partial(chart_figure, chart)} | by_k.figures() | by_setting.figures()
    if len(results.datasets) > 1:
        figures[outputs.CRITICAL_DIFFERENCE] = partial(across.critical_difference_figure, results)
    for name in [] if swept else results.datasets:
        figures[outputs.curves_stem(name)] = partial(curves_figure, results, name)
    return Part(chapter, tables, figures)


def _tables(judged: Judged) -> dict[str, Output]:
    results, board = judged.results, judged.board
    shown = [*layout.show_leaderboard(results, board), *layout.show_redundancy(results, board)]
    tables = {
        "leaderboard": Output(board, shown),
        "verdicts": Output(judged.verdicts, list(layout.show_verdicts(results, judged.verdicts))),
        "grid": grid_table(judged),
        "summary": summary_table(results),
        "ranks": across.ranks_table(results),
        "wins": across.wins_table(results),
        "datasets": record.datasets_table(results),
        "failures": record.failures_table(results),
        "audit": audit.summary_table(results),
        "audit_columns": audit.columns_table(results),
        "formulas": columns.formulas_table(results),
        "settings": record.settings_table(results),
    }
    return {f"tables/{name}": table for name, table in tables.items()}


def _sections(judged: Judged, *curves: Section) -> list[Section]:
    results, sections = judged.results, [_leaderboards(judged), *curves]
    if len(results.datasets) == 1:
        return sections
    grids = _by_variant(results, "Selectors by datasets", grid_table(judged))
    return [*grids, *sections, _across(results)]


def appendix(judged: Judged) -> list[Section]:
    """Return the sections that end the page."""
    results = judged.results
    failures: Sequence[Block] = record.failures_table(results).shown
    settings = [
        Section(results.title(d), [*filter(None, [context.evolution(results, d)]), table], True)
        for d, table in zip(results.datasets, record.settings_table(results).shown, strict=False)
    ]
    found = [
        _redundancy(judged),
        _created_columns(results),
        Section("Failures", failures or ["No selector failed or was skipped."]),
        Section("Settings", settings) if settings else None,
    ]
    return [section for section in found if section]


def _leaderboards(judged: Judged) -> Section:
    results, cast = judged.results, Cast.of(judged.results)
    declared = {
        labels.capital(m.under(results.metric(dataset)).title): m.meaning
        for dataset in results.datasets
        for m in measures_of("real", results.task(dataset))
        if m.leaderboard
    }
    variants = labels.variant_meanings(results["scores"]["variant"].unique())
    blocks: list[Block] = [
        *record.datasets_table(results).shown,
        Section("The variants", [Glossary(variants)]),
        Section("The selectors", [Glossary(cast.meanings()), *cast.notes()]),
        Section("The columns", [Glossary(declared | _TERMS)]),
    ]
    lead, datasets = focus(results)
    summaries = summary_table(results).shown
    for (dataset, rows), summary in zip(
        judged.board.groupby("dataset", sort=False), summaries, strict=True
    ):
        parts: list[Block] = [summary]
        for variant, own in rows.groupby("variant", sort=False):
            tests = judged.verdicts.query("dataset == @dataset and variant == @variant")
            tables: list[Block] = [*layout.show_leaderboard(results, own)]
            if shown := list(layout.show_verdicts(results, tests)):
                tables.append(Section("Differences and p-values", shown, folded=True))
            parts.append(Section(labels.variant_title(variant), tables, folded=variant != lead))
        blocks.append(Section(results.title(dataset), parts, folded=dataset != datasets[0]))
    return Section("Leaderboards by dataset", blocks)


def _curves(results: Results) -> Section:
    first = focus(results)[1][0]
    blocks = []
    for dataset in results.datasets:
        caption = labels.sentences(
            [f"{results.title(dataset)}.", HOW, *context.footer(results, dataset)]
        )
        build = partial(curves_figure, results, dataset)
        picture = Picture(caption, build, outputs.curves_stem(dataset))
        blocks.append(Section(results.title(dataset), [picture], folded=dataset != first))
    return Section(f"{labels.capital(across.metric_titles(results))} against size", blocks)


def _across(results: Results) -> Section:
    blocks: list[Block] = [
        "The selectors are ranked on each dataset, without the baselines. Friedman's test asks"
        " whether their mean ranks differ at all. If so, Nemenyi's test says which are further"
        " apart than the critical difference. Both need many datasets to find a small gap."
    ]
    if across.friedman_tests(results):
        build = partial(across.critical_difference_figure, results)
        blocks.append(Picture(across.DIAGRAM, build, outputs.CRITICAL_DIFFERENCE))
    else:
        blocks.append(across.TOO_FEW)
    blocks += _by_variant(results, "Wins, ties and losses", across.wins_table(results))
    blocks += _by_variant(results, "Mean ranks", across.ranks_table(results))
    return Section("Across datasets", blocks)


def _by_variant(results: Results, title: str, tables: Output) -> list[Section]:
    """Return a section with a table for each variant, of which the opening chart's is unfolded."""
    if len(tables.shown) == 1:
        return [Section(title, tables.shown)]
    lead = focus(results)[0]
    parts = [
        Section(labels.variant_title(variant), [table], folded=variant != lead)
        for variant, table in zip(tables.frame["variant"].unique(), tables.shown, strict=True)
    ]
    return [Section(title, parts)] if parts else []


def _redundancy(judged: Judged) -> Section | None:
    results = judged.results
    parts = [
        Section(results.title(dataset), tables, folded=True)
        for dataset, rows in judged.board.groupby("dataset", sort=False)
        if (tables := list(layout.show_redundancy(results, rows)))
    ]
    blocks: list[Block] = [_CAVEAT, Glossary(_REDUNDANCY_TERMS), *parts]
    return Section("Surplus and recovery", blocks) if parts else None


def _created_columns(results: Results) -> Section | None:
    parts = []
    for dataset in results.datasets:
        blocks: list[Block] = [*audit.summary_table(results, dataset).shown]
        if columns.has_figure(results, dataset):
            build = partial(columns.columns_figure, results, dataset)
            caption = f"{results.title(dataset)}: the created columns."
            blocks.append(Picture(caption, build, outputs.columns_stem(dataset)))
        for title, table in (
            ("Formulas", columns.formulas_table(results, dataset)),
            ("The audit of each column", audit.columns_table(results, dataset)),
        ):
            blocks += [Section(title, table.shown, folded=True)] if table.shown else []
        parts += [Section(results.title(dataset), blocks, folded=True)] if blocks else []
    about: list[Block] = [
        "Each created column is a formula of its group's sources, in which a source's name stands"
        " for its value scaled to about [0, 1]."
    ]
    if not results["audit"].empty:
        about += ["The audit measures how hard they are to see through.", Glossary(audit.TERMS)]
    return Section("The created columns", [*about, *parts]) if parts else None
