"""A benchmark's rows as a paper's table, a paper's figure, or a notebook's summary."""

import re
from collections.abc import Iterable
from html import escape

import pandas as pd
from matplotlib.axes import Axes

from featforge._errors import InputError
from featforge.benchmarking.captions import NOT_CITABLE, disclosures
from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.planted import measures_in, profile
from featforge.problems.measures import MEASURES
from featforge.problems.tasks import METRICS
from featforge.reporting import labels
from featforge.reporting.blocks import Answer
from featforge.reporting.chart import draw_dots, selector_looks
from featforge.reporting.export import latex
from featforge.reporting.formats import ShownTable, intervals, number
from featforge.reporting.planted.answer import answer as planted_answer
from featforge.reporting.planted.answer import chart as planted_chart
from featforge.reporting.planted.profile import level_trends, sweep_trends
from featforge.reporting.planted.tables import shown_measures
from featforge.reporting.real.answer import benchmark_answer
from featforge.reporting.real.overview import benchmark_chart
from featforge.reporting.real.sizes import metric_axis, pooled_trend
from featforge.reporting.results import Results
from featforge.reporting.standings import SIGNS, Standings
from featforge.reporting.trends import Trend, cast_of, draw_trend, highlights, setting_trends

Names = Iterable[str] | None
_LOWER = ("seconds", "failed", "rank", "spread", "cost_of_redundancy", "cost_of_decoys")
_DECIMALS = {"size": 1, "rank": 0, "failed": 0, "problems": 0, "seconds": 3}


def to_latex(
    scores: pd.DataFrame,
    title: str,
    notes: Iterable[str],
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
    standings = Standings(scores)
    cast, (values, signs) = standings.cast, _columns(standings)
    picked = _picked(only, cast.roles, "selector")
    names = [name for name in cast.roles if name in picked]
    learners = [m.name for m in shown_measures(standings)[1:]] if standings.judged else []
    usual = [
        "score",
        *learners,
        "size",
        "seconds",
        *["failed"] * bool(values.loc[names, "failed"].any()),
    ]
    columns = _picked(usual if columns is None else columns, values, "column")
    ranked = [name for name in names if name in standings.ranked]
    shown, bold = {}, []
    for place, column in enumerate(columns, start=1):
        decimals = _DECIMALS.get(column, standings.decimals)
        cells = [number(value, decimals) for value in values.loc[names, column].astype(float)]
        # Two that print the same are both the best.
        good = (signs[column] * values.loc[ranked, column].astype(float)).round(decimals)
        if signs[column] and good.nunique() > 1:
            bold += [(names.index(name), place) for name in good.index[good == good.max()]]
        if column == "score":
            cells = intervals(standings.board.loc[names], decimals)
        shown[_heading(column, scores)] = cells
    key = [
        "Brackets hold 95% intervals." * ("score" in columns),
        "The best is in bold." * bool(bold),
        "Own size: it chose how many columns to keep, where the others were told k."
        * bool(cast.own_size & {*names, against}),
    ]
    if len(standings.ranked) > 1 and (ranked or against):
        first = [*(name for name in ranked if cast.roles[name] == "user"), *ranked]
        (against,) = _picked([against or first[0]], standings.ranked, "ranked selector")
        verdicts = standings.pairs.query("rival == @against").set_index("selector")["verdict"]
        shown["Verdict"] = [SIGNS.get(verdicts.get(name), "") for name in names]
        key.append(
            f"Against {cast.title(against)}, {SIGNS['better']} is better, {SIGNS['worse']} worse"
            f" and {SIGNS['undecided']} undecided, at 5% with Holm's adjustment over all pairs of"
            f" the {len(standings.ranked)} selectors that were compared."
        )
    frame = pd.DataFrame(shown)
    titles = [_title(standings, name) for name in names]
    frame.insert(0, "Selector", titles, allow_duplicates=True)
    lead = caption or f"{title}: means over {standings.basis}."
    disclosed = disclosures(scores[scores["selector"].isin([*names, against])])
    text = labels.sentences([lead, *key, labels.caveat(notes), *disclosed])
    return latex.to_latex([ShownTable(text, frame, label=label, bold=bold)])


def plot(
    scores: pd.DataFrame,
    notes: Iterable[str],
    ax: Axes | None = None,
    only: Names = None,
    *,
    along: str | None = None,
    dataset: str | None = None,
) -> Axes:
    """Draw in the user's own Matplotlib style. `BenchmarkResult.plot` has the options."""
    if dataset is not None:
        tables = scores["dataset" if "dataset" in scores else "table"]
        scores = scores[tables.isin(_picked([dataset], tables.unique(), "dataset"))]
    standings = Standings(scores)
    swept, levels = _trends(standings)
    trends = {trend.name: trend for trend in (*swept, *levels)}
    # The real track's sizes are part of its score, and no sweep of the user's.
    along = along or next((t.name for t in swept if not standings.judged), "selector")
    _picked([along], ["selector", *trends], "quantity to plot along")
    cast = cast_of([trends[along]], standings) if along != "selector" else standings.cast
    names = _picked(only, cast.roles, "selector")
    if ax is None:
        import matplotlib.pyplot as plt

        height = 0.9 + 0.22 * len(names) if along == "selector" else 3.4
        ax = plt.subplots(figsize=(5.5, height), layout="constrained")[1]
    if along == "selector":
        chart = (
            benchmark_chart(Results.of_rows(scores), standings)
            if "accuracy" in scores
            else planted_chart(standings)
        )
        draw_dots(ax, chart._replace(rows=chart.rows[chart.rows.index.isin(names)]))
    else:
        looks = highlights(cast) if only is None else selector_looks(cast, names)
        rows = trends[along].rows
        rows, x_axis = rows[rows["selector"].isin(names)], trends[along].x_axis
        draw_trend(
            ax, trends[along]._replace(rows=rows, x_axis=x_axis or trends[along].title), looks
        )
        lines = {line.get_label(): line for line in ax.lines}
        keys = ax.legend(
            [lines[n] for n in looks],
            list(map(cast.marked, looks)),
            fontsize="small",
            frameon=False,
        )
        for text in keys.get_texts():
            text.set_parse_math(False)
    if NOT_CITABLE in labels.caveat(notes):
        ax.set_title(NOT_CITABLE, loc="right", fontsize="small", color="#92191C")
    return ax


def to_html(scores: pd.DataFrame, title: str, notes: Iterable[str]) -> str:
    """Return the findings and the leaderboard, as HTML that takes a notebook's own style."""
    standings = Standings(scores)
    real = "accuracy" in scores
    answer: Answer = (
        benchmark_answer(Results.of_rows(scores), standings) if real else planted_answer(standings)
    )
    board, decimals = standings.board, standings.decimals
    shown = pd.DataFrame(
        {
            "Rank": [number(rank, 0) for rank in board["rank"]],
            "Selector": [_title(standings, name) for name in board.index],
            _heading("score", scores): intervals(board, decimals),
            "Size": [number(size, 1) for size in board["size"]],
            "Seconds": [number(seconds, 3) for seconds in board["seconds"]],
        }
    )
    own = (board["role"] == "user").to_numpy()
    cells = shown.map(escape)
    cells[own] = "<b>" + cells[own] + "</b>"
    table = cells.to_html(index=False, escape=False, border=0)
    said = [f"<p><em>{escape(note)}</em></p>" for note in notes]
    said += [f"<p>{escape(' '.join(answer.findings))}</p>"]
    return f"<div><h4>{escape(title)}</h4>{''.join(said)}{table}</div>"


def _trends(standings: Standings) -> tuple[list[Trend], list[Trend]]:
    """Return the trends along what was swept, and those along the challenges' levels."""
    if "accuracy" in standings.rows:
        settings = setting_trends(standings, metric_axis(standings.rows))
        return [*filter(None, [pooled_trend(standings.rows)]), *settings], []
    return list(sweep_trends(standings)), list(level_trends(standings))


def _columns(standings: Standings) -> tuple[pd.DataFrame, dict[str, int]]:
    """Return all that a table may show, and whether high (1) or low (-1) or neither is good."""
    rows, good = standings.rows, {"higher": 1, "lower": -1, None: 0}
    board = standings.board.drop(columns=["role", "own_size", "low", "high"], errors="ignore")
    if "accuracy" in rows:
        measures, better = list(MEASURES.values()), METRICS[rows["metric"].iloc[0]].better
        datasets = rows.groupby("dataset", sort=False)
        parts = pd.DataFrame({name: Standings(own).board["score"] for name, own in datasets})
    else:
        measures, better, parts = shown_measures(standings), "higher", profile(rows)
        if standings.judged:
            parts = rows.pivot_table("score", "selector", "table", sort=False)
    parts = parts.drop(columns=board.columns, errors="ignore")
    signs = dict.fromkeys(board, 0) | {m.name: good[m.better] for m in measures}
    signs |= dict.fromkeys(_LOWER, -1) | dict.fromkeys(["score", *parts], good[better])
    return board.join(parts), signs


def _heading(column: str, scores: pd.DataFrame) -> str:
    if column == "score" and "accuracy" in scores:
        return labels.capital(METRICS[scores["metric"].iloc[0]].title)
    if column in set(scores.get("dataset", ())):
        return column
    known = DATASETS | MEASURES | {m.name: m for m in measures_in(scores)}
    return labels.capital(known[column].title if column in known else column.replace("_", " "))


def _title(standings: Standings, name: str) -> str:
    return standings.cast.title(name) + " (baseline)" * (name not in standings.ranked)


def _picked(names: Names, among: Iterable[str], kind: str) -> list[str]:
    """Return the names that were asked for, or all, and refuse one that isn't there."""
    known = list(among)
    asked = known if names is None else [names] if isinstance(names, str) else list(names)
    unknown = [name for name in asked if name not in known]
    if unknown or not asked:
        wrong = f"{unknown[0]!r} is no {kind} here" if asked else f"name at least one {kind}"
        raise InputError(f"{wrong}; choose from {', '.join(known) or 'none'}")
    return list(dict.fromkeys(asked))
