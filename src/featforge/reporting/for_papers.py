"""A benchmark's standings as a paper's table, figure and citation."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from featforge import __version__
from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.comparisons import Kind
from featforge.reporting import export, labels
from featforge.reporting.blocks import Note
from featforge.reporting.chart import (
    add_key,
    draw_dots,
    draw_scatter,
    draw_trend,
    highlights,
    scatter_aspect,
    selector_looks,
)
from featforge.reporting.export import escape
from featforge.reporting.formats import SIGNS, ShownTable
from featforge.reporting.notes import disclosures, of_kind
from featforge.reporting.standings import ELSEWHERE_KEY, SIZE_AXES, Standings, picked

Names = Iterable[str] | None
_MOST_NAMED = 4
# CITATION.cff has the same references, but isn't installed.
_SOFTWARE = """@misc{featforge,
  title = {featforge},
  author = {{The featforge developers}},
  note = {Software, version %s}
}"""
_TABLE = """@misc{%s,
  title = {{%s}},
  author = {{%s}},
  howpublished = {UCI Machine Learning Repository},
  doi = {%s}
}"""
_METHODS = """@inproceedings{lensen2018benchmark,
  title = {Automatically Evolving Difficult Benchmark Feature Selection Datasets with Genetic Programming},
  author = {Lensen, Andrew and Xue, Bing and Zhang, Mengjie},
  booktitle = {GECCO '18: Genetic and Evolutionary Computation Conference},
  year = {2018},
  doi = {10.1145/3205455.3205552}
}

@inproceedings{lensen2018redundant,
  title = {Generating Redundant Features with Unsupervised Multi-tree Genetic Programming},
  author = {Lensen, Andrew and Xue, Bing and Zhang, Mengjie},
  booktitle = {Genetic Programming: 21st European Conference, EuroGP 2018},
  year = {2018},
  pages = {84--100}
}"""  # noqa: E501


def to_latex(
    standings: Standings,
    title: str,
    notes: Sequence[Note],
    only: Names = None,
    columns: Names = None,
    *,
    against: str | None = None,
    caption: str | None = None,
    label: str = "tab:featforge",
) -> str:
    """Return one float. `BenchmarkResult.to_latex` says what the options are."""
    if not re.fullmatch(r"[\w:.+/-]*", label):
        raise InputError(f"a label has only letters, digits and any of _:.+/-, unlike {label!r}")
    selectors, wanted = standings.selectors, picked(only, standings.selectors.roles, "selector")
    names = [name for name in selectors.roles if name in wanted]
    ranked = [name for name in names if name in standings.ranked]
    if columns is None:
        columns = ["score", *standings.beside_score, "seconds"]
        columns += ["failed"] if standings.board.loc[names, "failed"].any() else []
    columns = picked(columns, standings.columns, "column")
    cells, bold, key = standings.cells(columns).loc[names], [], []
    timed_apart = standings.machines[ranked].nunique() > 1
    for place, name in enumerate(columns, start=1):
        if name == "seconds" and timed_apart:
            continue
        column = standings.columns[name]
        # Two that print the same are both the best.
        values = column.values[ranked].round(column.decimals)
        if column.better and values.nunique() > 1:
            best = values.max() if column.better == "higher" else values.min()
            bold += [(names.index(name), place) for name in values.index[values == best]]
    if "score" in columns:
        key.append("Brackets hold 95% intervals.")
    if bold:
        key.append("The best is in bold.")
    if "seconds" in columns and standings.elsewhere & {*names}:
        key.append(ELSEWHERE_KEY)
    if selectors.own_size & {*names, against}:
        key.append("Own size: it chose how many columns to keep, where the others were told k.")
    if len(standings.ranked) > 1 and (ranked or against):
        users = [name for name in ranked if selectors.roles[name] == "user"]
        # The best is picked for its score, so only all pairs allow for the luck in that.
        planned = bool(against or users)
        (against,) = picked([against or [*users, *ranked][0]], standings.ranked, "ranked selector")
        found = standings.compare(against) if planned else standings.pairs
        verdicts = found.query("selector == @against").set_index("rival")["verdict"]
        cells["Verdict"] = verdicts.replace({"better": "worse", "worse": "better"}).map(SIGNS)
        family = f"all pairs of the {len(standings.ranked)} selectors that were compared"
        if planned:
            family = f"its {labels.count(len(verdicts), 'comparison')}"
        key.append(
            f"Against {selectors.title(against)}, {SIGNS['better']} is better, {SIGNS['worse']}"
            f" worse and {SIGNS['undecided']} undecided, at 5% with Holm's adjustment for {family}."
        )
    cells.insert(0, "Selector", list(map(standings.title, names)), allow_duplicates=True)
    disclosed = disclosures(selectors.among(n for n in selectors.roles if n in (*names, against)))
    lead = caption or f"{title}: means over {standings.basis}."
    text = [lead, *key, of_kind(notes, "caveat"), of_kind(disclosed, "disclosure")]
    return export.to_latex([ShownTable(labels.sentences(text), cells, label=label, bold=bold)])


def plot(
    standings: Standings,
    notes: Sequence[Note],
    ax: Axes | None = None,
    only: Names = None,
    *,
    along: str | None = None,
    dataset: str | None = None,
) -> Axes:
    """Draw in the user's own Matplotlib style. `BenchmarkResult.plot` has the options."""
    if dataset is not None:
        tables = standings.rows["dataset" if standings.kind is Kind.SPLITS else "table"]
        (dataset,) = picked([dataset], tables.unique(), "dataset")
        standings = Standings(standings.rows[tables == dataset])
    swept = [*standings.along_k(), *standings.sweeps()]
    trends = {trend.name: trend for trend in (*swept, *standings.levels())}
    # The real track's sizes are part of its score, and no sweep of the user's.
    usual = swept[0].name if swept and standings.kind is not Kind.REAL_TRACK else "selector"
    sizes = [] if standings.tells_k else ["size"]
    (along,) = picked([along or usual], ["selector", *trends, *sizes], "quantity to plot along")
    trend = trends.get(along)
    selectors = standings.selectors_of([trend]) if trend else standings.selectors
    names = picked(only, selectors.roles, "selector")
    if ax is None:
        import matplotlib.pyplot as plt

        heights = {"selector": 0.9 + 0.22 * len(names), "size": 1 + 7 * scatter_aspect(len(names))}
        size = 7 if along == "size" else 5.5, heights.get(along, 3.4)
        ax = plt.subplots(figsize=size, layout="constrained")[1]
    if trend:
        looks = highlights(selectors) if only is None else selector_looks(selectors.among(names))
        rows = trend.rows[trend.rows["selector"].isin(names)]
        draw_trend(ax, trend._replace(rows=rows, x_axis=trend.x_axis or trend.title), looks)
        ax.set_ylabel(standings.axis)
        lines = {line.get_label(): line for line in ax.lines}
        keys, titles = [lines[name] for name in looks], list(map(selectors.marked, looks))
        for text in ax.legend(keys, titles, fontsize="small", frameon=False).get_texts():
            text.set_parse_math(False)
    elif along == "size":
        points, settle = standings.by_size(), ax.figure.figure.draw_without_rendering
        draw_scatter(ax, points[points.index.isin(names)], selectors, SIZE_AXES, settle)
    else:
        chart = standings.chart()
        draw_dots(ax, chart._replace(rows=chart.rows[chart.rows.index.isin(names)]))
    if not trend:
        add_key(ax, labels.key(selectors.roles[name] for name in names))
    if caveats := [note.short for note in notes if note.short]:
        ax.set_title(". ".join(caveats), loc="right", fontsize="small", color="#92191C")
    return ax


def cite(standings: Standings, notes: Sequence[Note], record: Mapping[str, Any]) -> str:
    """Return a sentence in LaTeX that says what was run, and the BibTeX entries that it cites."""
    scores, version = standings.rows, (record.get("versions") or {}).get("featforge", __version__)
    entries = [_SOFTWARE % version]
    sentences = [
        escape(of_kind(notes, "caveat")),
        rf"We compared the selectors with featforge {escape(version)}~\cite{{featforge}},"
        f" on {escape(_problems(standings))}.",
    ]
    if not set(scores.get("variant", ())) <= {"original", "linear", "noise", "trimmed"}:
        entries.append(_METHODS)
        sentences.append(
            r"The redundant columns were evolved by the methods of Lensen, Xue and"
            r" Zhang~\cite{lensen2018benchmark,lensen2018redundant}."
        )
    if versions := _versions(scores):
        sentences.append(escape(f"Of featforge's selectors we used {'; '.join(versions)}."))
    if standings.kind is Kind.REAL_TRACK:
        tables = {name: DATASETS[name] for name in scores["table"].unique()}
        cited = (rf"{escape(table.title)}~\cite{{{name}}}" for name, table in tables.items())
        sentences.append(f"Its tables are {labels.listed(cited, 99)}.")
        entries += [
            _TABLE % (name, escape(table.title), escape(table.credit), table.doi)
            for name, table in tables.items()
        ]
    return "\n\n".join([labels.sentences(sentences), *entries]) + "\n"


def _versions(scores: pd.DataFrame) -> list[str]:
    by_version: dict[str, list[str]] = {}
    for title, number in labels.versions_of(scores).items():
        by_version.setdefault(number, []).append(title)
    groups = sorted(by_version.items(), key=lambda item: len(item[1]))
    versions = [f"version {number} of {labels.listed(titles, 99)}" for number, titles in groups]
    if groups and len(groups[-1][1]) > _MOST_NAMED:
        versions[-1] = f"version {groups[-1][0]} of {'the others' if groups[1:] else 'each'}"
    return versions


def _problems(standings: Standings) -> str:
    rows = standings.headline
    tables = labels.listed(rows["table"].unique())
    if standings.kind is Kind.SPLITS:
        return f"{labels.count(rows['seed'].nunique(), 'split')} of {tables}, with the real labels"
    if "suite" in rows and (places := rows.loc[rows["suite"].fillna("") != ""]).size:
        return labels.listed(
            f"the {track} track of its suite {suite}{f', draw {draw}' if draw else ''}"
            f" ({labels.count(own['problem'].nunique(), 'problem')})"
            for (suite, track, draw), own in places.groupby(["suite", "track", "draw"])
        )
    return f"{labels.count(rows['problem'].nunique(), 'planted problem')} modelled on {tables}"
