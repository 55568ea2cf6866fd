"""The sections of the report. To add one, write a function like these and list it in SECTIONS."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.papers.bratu_potolea import section as combined
from featforge.papers.claims import claim_table, show_claims
from featforge.papers.lensen.figures import dataset_figures, mappings_figure
from featforge.reporting import audit, labels
from featforge.reporting.blocks import PAGE_STYLE, Block, Picture, Section
from featforge.reporting.examples import dataset_examples
from featforge.reporting.formats import Table
from featforge.reporting.leaderboard import leaderboard, rank_table, verdict_table
from featforge.reporting.leaderboard_layout import show_leaderboard, show_ranks, show_verdicts
from featforge.reporting.results import Results
from featforge.reporting.summary import show_summary, show_table2, summary, table2

_GLOSSARY = {
    "Verdict": "Better or worse than the reference selector at a Holm-adjusted p under 0.05, by"
    " Nadeau and Bengio's corrected t on the seeds that both finished. Undecided doesn't mean"
    f" equal. There is no verdict under {MIN_SEEDS} such seeds.",
    "Surplus": "Chosen columns that are left after matching each to a different source that it"
    " reads.",
    "Surplus avoided": "The mean surplus of random subsets of the same size, less the selector's."
    " Choosing nothing, everything or at random scores 0. This is the measure of removing"
    " redundancy.",
    "Beats chance": "The selector has clearly less surplus than random subsets, and recovers no"
    " less. Without that it is never called better, whatever the reference does.",
    "Recovery": "How well the chosen columns predict the sources that the same selector chose on"
    " the original table, from 0 to 1. The gain is over random subsets of the same size.",
    "Created share": "The share of the chosen columns that were created. They can stand in for"
    " their sources, so a high share is no fault in itself.",
    "Stability": "Whether the same groups are chosen in every seed: 1 if so, about 0 at random.",
}


def _leaderboard(results: Results) -> Section:
    verdicts = verdict_table(results)
    board = leaderboard(results, verdicts)
    glossary = Table("", pd.DataFrame(list(_GLOSSARY.items()), columns=["Term", "Meaning"]))
    blocks: list[Block] = [
        "Selectors are listed by test accuracy. To see whether one removes redundancy better than"
        " the reference, read its surplus verdict, and then its recovery.",
        Section("What the columns mean", [glossary], folded=True),
    ]
    for i, (dataset, rows) in enumerate(board.groupby("dataset", sort=False)):
        variants = results.variants(dataset)
        lead = "gpmvrfc" if "gpmvrfc" in variants else variants[-1]
        parts = []
        for variant in variants:
            tests = verdicts[(verdicts["dataset"] == dataset) & (verdicts["variant"] == variant)]
            tables: list[Block] = [*show_leaderboard(results, rows[rows["variant"] == variant])]
            if shown := show_verdicts(results, tests):
                tables.append(Section("Differences and p-values", shown, folded=True))
            parts.append(Section(labels.variant_title(variant), tables, folded=variant != lead))
        blocks.append(Section(results.title(dataset), parts, folded=i > 0))
    if len(results.datasets) > 1:
        ranks = show_ranks(results, rank_table(results))
        blocks.append(Section("Mean ranks across datasets", ranks, folded=True))
    return Section("Leaderboard", blocks)


def _failures(results: Results) -> Section:
    scores = results["scores"]
    unfinished = scores[scores["status"] != "ok"]
    rows = [
        {
            "Dataset": results.title(dataset),
            "Selector": labels.selector_title(selector),
            "Status": status,
            "Variants": ", ".join(map(labels.variant_title, part["variant"].unique())),
            "Seeds": ", ".join(map(str, sorted(part["seed"].unique()))),
            "Message": message,
        }
        for (dataset, selector, status, message), part in unfinished.groupby(
            ["dataset", "selector", "status", "message"], sort=False
        )
    ]
    for dataset in results.datasets:
        listed = set(unfinished.loc[unfinished["dataset"] == dataset, "selector"])
        rows += [
            {
                "Dataset": results.title(dataset),
                "Selector": labels.selector_title(name),
                "Status": "skipped",
            }
            for name in labels.skipped(results, dataset)
            if name not in listed
        ]
    blocks: list[Block] = ["No selector failed or was skipped."]
    if rows:
        caption = "Runs with no result. A failure's traceback is in the run's logs folder."
        blocks = [Table(caption, pd.DataFrame(rows))]
    for selector, part in scores[scores["converged"].notna()].groupby("selector", sort=False):
        if (share := 1 - part["converged"].mean()) > 0:
            blocks.append(
                f"{labels.selector_title(selector)} didn't converge in {share:.1%} of its fits."
                " Their selections are scored as they stood."
            )
    return Section("Failures", blocks)


def _figures(results: Results) -> Section:
    blocks: list[Block] = [
        "A point is one seed, moved a little so that equal points show. Ranking panels have each"
        " variant's mean curve, and a faint curve per seed. Print versions are in the run's"
        " figures folder."
    ]
    for i, dataset in enumerate(results.datasets):
        title = results.title(dataset)
        main, supplement = dataset_figures(results, dataset, PAGE_STYLE)
        shown = ((main, title), (supplement, f"{title}, supplement"))
        pictures = [Picture.of(figure, caption) for figure, caption in shown if figure.axes]
        blocks.append(Section(title, pictures, folded=i > 0))
    caption = "The two linear mappings have one gradient, so the fitness counts them as the same."
    mappings = Picture.of(mappings_figure(PAGE_STYLE), caption)
    return Section("Figures", [*blocks, Section("Example mappings", [mappings], folded=True)])


def _tables(results: Results) -> Section:
    accuracy = Section("Accuracy and subset size", show_summary(results, summary(results)), True)
    return Section("Tables", [*show_table2(results, table2(results)), accuracy])


def _claims(results: Results) -> Section:
    claims = claim_table(results)
    blocks: list[Block] = [
        f"{len(claims)} checks of the papers' claims: {_tally(claims)}. Each has a fixed rule,"
        " and a 95% interval that is not adjusted for their number.",
        "For the first paper, an outcome allows for the rows that splits share, and so speaks of"
        " data like this table. The same-rows outcome doesn't, and says only what more seeds on"
        " this very table would show. Its GPMVRFC drops the columns left over after the last"
        " group: the trimmed variant shows what that alone does, and its share of the estimate.",
    ]
    for (_, topic), rows in claims.groupby(["paper", "topic"], sort=False):
        findings, rules = show_claims(rows)
        parts: list[Block] = [findings, Section("Rules", [rules], folded=True)]
        blocks.append(Section(f"{topic}: {_tally(rows)}", parts, folded=True))
    return Section("Claims", blocks)


def _tally(claims: pd.DataFrame) -> str:
    counts = (
        claims["outcome"].where(claims["seeds"] > 0, "undecided for lack of data").value_counts()
    )
    outcomes = ("supported", "contradicted", "undecided", "undecided for lack of data")
    return ", ".join(f"{counts[name]} {name}" for name in outcomes if name in counts)


def _second_paper(results: Results) -> Section | None:
    return combined.section(results.folder) if results.folder else None


def _formulas(results: Results) -> Section | None:
    parts = [part for dataset in results.datasets for part in dataset_examples(results, dataset)]
    note = "In a formula, a source's name stands for its value scaled to about [0, 1]."
    return Section("Formulas", [note, *parts]) if parts else None


def _settings(results: Results) -> Section:
    blocks: list[Block] = ["These are the settings that made the stored scores."]
    for dataset, entry in results.run["datasets"].items():
        record = {key: value for key, value in entry.items() if key not in ("title", "settings")}
        table = pd.DataFrame(_flat(record | entry["settings"]), columns=["Setting", "Value"])
        blocks.append(Section(results.title(dataset), [Table("", table)], folded=True))
    versions = pd.DataFrame(_flat(results.run["versions"]), columns=["Part", "Version"])
    return Section("Settings and versions", [*blocks, Section("Versions", [Table("", versions)])])


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            values = value if isinstance(value, list) else [value]
            yield f"{prefix}{key}", ", ".join(map(text, values))


# In the page's order. A function returns None if the run has nothing for it.
SECTIONS: tuple[Callable[[Results], Section | None], ...] = (
    _leaderboard,
    _failures,
    _figures,
    _tables,
    audit.section,
    _claims,
    _second_paper,
    _formulas,
    _settings,
)
