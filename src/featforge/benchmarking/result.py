"""What a benchmark found."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from tabulate import tabulate

from featforge._errors import InputError
from featforge.benchmarking.saved import incomplete, merged_rows, read_result, write_result
from featforge.evaluation.verdicts import comparisons
from featforge.evaluation.verdicts.comparisons import Kind
from featforge.reporting import export, labels
from featforge.reporting.answers import PHRASES, answer, strengths
from featforge.reporting.blocks import Note
from featforge.reporting.citation import cite
from featforge.reporting.formats import SIGNS, ShownTable, with_code
from featforge.reporting.labels import OWN_SIZE, Selectors
from featforge.reporting.notes import describe, disclosures, failed, of_kind
from featforge.reporting.standings import ELSEWHERE, ELSEWHERE_KEY, SIZE_AXES, Standings, picked

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Names = str | Iterable[str] | None
_MERGED = "These results were merged from several runs. Each is as its author reported it."
_STORED = "stored"
_NO_CHALLENGES = "these problems have no challenges: suite v2's planted tracks do"
_UNSHOWN = ("rank", "role", "own_size", "problems", "false_share", "stand_in_share", "decoy_share")
_DIGITS = {"size": "{:.1f}", "failed": "{:.0f}", "seconds": "{:.2f}"}


class _Lacking(InputError, AttributeError):
    """A result of this kind has no such table. `hasattr` and tab completion go on working."""


class BenchmarkResult:
    """The scores of some selectors on some problems, with a leaderboard and verdicts.

    Attributes
    ----------
    scores : DataFrame
        A row for each selector and problem.
    leaderboard : DataFrame
        A row for each selector, best first, and then the baselines, which have no rank.
    profile : DataFrame
        Of a suite with challenges: each selector's mean score on each.
    curves : DataFrame
        With real labels: a row for each table, variant, selector and k, with the score's 95%
        interval and the selection's stability.
    across : named tuple
        With real labels, the tests that take each table as one observation: the mean `ranks`,
        Friedman's `p`, and Wilcoxon's verdicts in `pairs`.
    """

    def __init__(
        self, scores: pd.DataFrame, notes: Iterable[str] = (), record: dict[str, Any] | None = None
    ) -> None:
        self.scores, self._record = scores, record or {}
        self._title, implied = describe(scores)
        implied += disclosures(Selectors.of_rows(scores))
        if lacking := incomplete(scores):
            text = f"Not ranked, as they lack some of the problems: {', '.join(lacking)}."
            implied.append(Note(text, "warning"))
        for table, texts in self._record.get("notes", {}).items():
            implied += [Note(text, table=table) for text in texts]
        self._ranked = self._timed()[~scores["selector"].isin(lacking)]
        # A saved result has the implied notes too, as plain text.
        known = set(map(str, implied))
        self._notes = implied + [Note(text) for text in dict.fromkeys(notes) if text not in known]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return self._standings.board.copy()

    @property
    def profile(self) -> pd.DataFrame:
        if self._standings.profile.columns.empty:
            raise _Lacking(_NO_CHALLENGES)
        return self._standings.profile

    @property
    def curves(self) -> pd.DataFrame:
        return self._with_real_labels("curves").curves

    @cached_property
    def across(self) -> comparisons.Across:
        return comparisons.across(self._with_real_labels("across").rows)

    def compare(
        self, selector: str, against: Names = None, *, by_challenge: bool = False
    ) -> pd.DataFrame:
        """Return a row for each rival: the difference in score, its p, and the verdict.

        The difference and the verdict ("better", "worse" or "undecided") are said of `selector`.
        p is adjusted by Holm's method for the rows returned, which `comparisons` counts.
        `own_size` marks a rival that chose its own size where there was a k.

        Parameters
        ----------
        selector : str
        against : list of str, optional
            The rivals, which you should choose before you see their scores. By default every
            other selector but the baselines.
        by_challenge : bool, default=False
            Give a row for each challenge and rival.
        """
        board, ranked = self.leaderboard, self._standings.ranked
        if selector not in ranked:
            cause = (
                "is a baseline, which gets no verdict" if selector in board.index else "wasn't run"
            )
            raise InputError(f"{selector!r} {cause}; choose from {', '.join(ranked)}")
        rivals = [name for name in ranked if name != selector]
        rivals = rivals if against is None else picked(against, rivals, f"rival of {selector}")
        if by_challenge and self._standings.profile.columns.empty:
            raise InputError(_NO_CHALLENGES)
        found = comparisons.compare(self._ranked, selector, rivals, by_challenge=by_challenge)
        found["own_size"] = found["rival"].map(self._own_size)
        found = found.set_index(["challenge", "rival"] if by_challenge else "rival")
        return found[["difference", "p", "verdict", "own_size", "comparisons"]]

    def to_latex(
        self,
        only: Names = None,
        columns: Names = None,
        *,
        against: str | None = None,
        caption: str | None = None,
        label: str = "tab:featforge",
    ) -> str:
        """Return a paper's table: one float, with the best in bold and marks for the verdicts.

        It needs the package booktabs. With graphicx too, a table that is too wide shrinks to fit.

        Parameters
        ----------
        only : list of str, optional
            The selectors to show. The verdicts still allow for those that are left out.
        columns : list of str, optional
            Columns of `leaderboard`, challenges or datasets. By default score, size and seconds.
        against : str, optional
            The selector that the verdicts compare with. By default yours, or else the best.
            They allow for its own comparisons, or for all pairs if it was picked as the best.
        caption : str, optional
            Plain text, in place of the caption's first sentence.
        label : str, default="tab:featforge"
        """
        if not re.fullmatch(r"[\w:.+/-]*", label):
            raise InputError(f"a label has only letters, digits and _:.+/-, unlike {label!r}")
        standings, selectors = self._standings, self._standings.selectors
        wanted = picked(only, selectors.roles, "selector")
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
            first = against or [*users, *ranked][0]
            (against,) = picked([first], standings.ranked, "ranked selector")
            found = standings.compare(against) if planned else standings.pairs
            verdicts = found.query("selector == @against").set_index("rival")["verdict"]
            cells["Verdict"] = verdicts.replace({"better": "worse", "worse": "better"}).map(SIGNS)
            family = f"all pairs of the {len(standings.ranked)} selectors that were compared"
            if planned:
                family = f"its {labels.count(len(verdicts), 'comparison')}"
            key.append(
                f"Against {selectors.title(against)}, {SIGNS['better']} is better,"
                f" {SIGNS['worse']} worse and {SIGNS['undecided']} undecided, at 5% with Holm's"
                f" adjustment for {family}."
            )
        cells.insert(0, "Selector", list(map(standings.title, names)), allow_duplicates=True)
        named = selectors.among(name for name in selectors.roles if name in (*names, against))
        lead = caption or f"{self._title}: means over {standings.basis}."
        text = [lead, *key, of_kind(self._notes, "caveat"), *map(str, disclosures(named))]
        return export.to_latex([ShownTable(labels.sentences(text), cells, label=label, bold=bold)])

    def plot(
        self,
        ax: "Axes | None" = None,
        only: Names = None,
        *,
        along: str | None = None,
        dataset: str | None = None,
    ) -> "Axes":
        """Draw the scores with their 95% intervals, and return the Matplotlib axes.

        Parameters
        ----------
        ax : Axes, optional
            By default, those of a new figure.
        only : list of str, optional
            The selectors to draw.
        along : str, optional
            "selector" draws a dot for each. Lines go along "k", a swept dial or setting, or the
            levels of a challenge. On the own_size track, "size" plots sufficiency against it. By
            default the first that was swept, or else "selector".
        dataset : str, optional
            Draw this table alone, and not the mean of all.
        """
        from featforge.reporting import chart  # Matplotlib takes a second to import

        standings = self._standings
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

            size = 5.5, 0.9 + 0.22 * len(names) if along == "selector" else 3.4
            if along == "size":
                size = 7, 1 + 7 * chart.scatter_aspect(len(names))
            ax = plt.subplots(figsize=size, layout="constrained")[1]
        if trend:
            named = selectors.among(names)
            looks = chart.highlights(named) if only is None else chart.selector_looks(named)
            rows = trend.rows[trend.rows["selector"].isin(names)]
            x_axis = trend.x_axis or trend.title
            chart.draw_trend(ax, trend._replace(rows=rows, x_axis=x_axis), looks)
            ax.set_ylabel(standings.axis)
            lines = {line.get_label(): line for line in ax.lines}
            keys, titles = [lines[name] for name in looks], list(map(selectors.marked, looks))
            for text in ax.legend(keys, titles, fontsize="small", frameon=False).get_texts():
                text.set_parse_math(False)
        elif along == "size":
            points = standings.by_size()
            chart.draw_scatter(ax, points[points.index.isin(names)], selectors, SIZE_AXES)
        else:
            dots = standings.chart()
            chart.draw_dots(ax, dots._replace(rows=dots.rows[dots.rows.index.isin(names)]))
        if not trend:
            chart.add_key(ax, labels.key(selectors.roles[name] for name in names))
        if caveats := [note.short for note in self._notes if note.short]:
            ax.set_title(". ".join(caveats), loc="right", fontsize="small", color="#92191C")
        return ax

    def cite(self) -> str:
        """Return a sentence in LaTeX with the suite, track and versions, and its BibTeX entries."""
        return cite(self._standings, of_kind(self._notes, "caveat"), self._record)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the scores, and report.html with its tables and figures.

        If the folder holds a result with other rows, that moves to its subfolder `earlier`.
        """
        from featforge.reporting.report import write_benchmark

        folder = Path(folder)
        if aside := write_result(folder, self.scores, self._texts, self._record):
            print(f"The result that was in {folder} is kept in {aside}")
        write_benchmark(self._ranked, folder, self._title, self._notes, self._record)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Open what `save` wrote."""
        try:
            result = cls(*read_result(Path(folder)))
            result.leaderboard  # noqa: B018 (a lost column shows now, with the folder's name)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{folder}: the saved benchmark is damaged ({error!r})") from None
        return result

    def merge(self, *others: "BenchmarkResult") -> Self:
        """Return one result with the selectors of all, which must be on the same planted problems.

        A selector that several have, with the same choices, appears once. Versions of a built-in
        are labelled, and any other selector of the same name is numbered.
        """
        parts = []
        results: list[BenchmarkResult] = [self, *others]
        for place, result in enumerate(results, start=1):
            rows = result._timed()
            own = rows["machine"] + f" of result {place}"
            parts.append(
                rows.assign(machine=rows["machine"].where(rows["machine"] == _STORED, own))
            )
        rows = merged_rows(parts)
        machines = dict(zip(rows["selector"], rows.pop("machine"), strict=True))
        return type(self)(rows, [_MERGED], {"machines": machines})

    def __repr__(self) -> str:
        users = self._standings.selectors.having("user")
        own = [strengths(self._standings, name, self._marked(name)) for name in users]
        return "\n\n".join(filter(None, [self._title, self._table(), *own, *self._texts]))

    def _repr_html_(self) -> str:
        standings = self._standings
        cells = standings.cells(["rank", "score", *standings.beside_score, "seconds"])
        cells.insert(1, "Selector", cells.index.map(standings.title))
        cells, own = cells.map(escape), standings.selectors.having("user")
        cells.loc[own] = "<b>" + cells.loc[own] + "</b>"
        table = cells.to_html(index=False, escape=False, border=0)
        failures = failed(standings.rows, standings.selectors)
        said = [f"<p><em>{with_code(text)}</em></p>" for text in (*self._texts, failures) if text]
        said += [f"<p>{escape(' '.join(answer(standings).findings))}</p>"]
        key = f"<p>{ELSEWHERE_KEY}</p>" if standings.elsewhere else ""
        return f"<div><h4>{escape(self._title)}</h4>{''.join(said)}{table}{key}</div>"

    @cached_property
    def _standings(self) -> Standings:
        return Standings(self._ranked)

    def _timed(self) -> pd.DataFrame:
        """Return the scores, with the `machine` that each row was timed on."""
        rows, record = self.scores, self._record
        machines = record.get("machines") or dict.fromkeys(record.get("stored", ()), _STORED)
        if not record and comparisons.tracks_of(rows):
            # It wasn't recorded, so the user's selectors may each be from another run.
            roles = Selectors.of_rows(rows).roles.items()
            machines = {name: name if role == "user" else _STORED for name, role in roles}
        return rows.assign(machine=[machines.get(name, "the run") for name in rows["selector"]])

    @property
    def _texts(self) -> list[str]:
        return list(map(str, self._notes))

    @property
    def _own_size(self) -> pd.Series:
        """Whether each ranked selector chose its own size where there was a k."""
        return (self.leaderboard["role"] != "baseline") & self.leaderboard.get("own_size", False)

    def _marked(self, selector: str) -> str:
        return selector + OWN_SIZE if self._own_size[selector] else selector

    def _table(self) -> str:
        """Lay out the leaderboard for a terminal, without the columns that have nothing to say."""
        standings, board = self._standings, self._standings.board
        unshown = [name for name in _UNSHOWN if name not in standings.beside_score]
        shown = board.drop(columns=unshown, errors="ignore").dropna(axis=1, how="all")
        if not board["failed"].any():
            shown = shown.drop(columns="failed")
        cells = shown.apply(lambda own: own.map(_DIGITS.get(own.name, "{:.3f}").format, "ignore"))
        if standings.elsewhere and "seconds" in cells:
            marks = [ELSEWHERE if name in standings.elsewhere else "" for name in cells.index]
            cells["seconds"] = marks + cells["seconds"]
        names = [f"{name} *" if own else name for name, own in self._own_size.items()]
        ranks = board["rank"].astype("string").fillna("base")
        table = tabulate(
            [
                [*start, *row]
                for *start, row in zip(ranks, names, cells.fillna("").values, strict=True)
            ],
            ["", "selector", *("\n".join(name.rsplit("_", 1)).replace("_", " ") for name in shown)],
            disable_numparse=True,
            colalign=["right", "left", *["right"] * shown.shape[1]],
        )
        key = "low and high bound the score's 95% interval. A base is a baseline, and isn't ranked."
        if self._own_size.any():
            key += " * chose its own size, where the others were told k."
        return f"{table}\n{key} {ELSEWHERE_KEY}" if standings.elsewhere else f"{table}\n{key}"

    def _with_real_labels(self, wanted: str) -> Standings:
        if self._standings.kind is Kind.PLANTED:
            raise _Lacking(f"`{wanted}` is for real labels, and these problems are planted")
        return self._standings


def verdict_text(result: BenchmarkResult, selector: str) -> str:
    """Say for a terminal how one selector did against the rest, and where it failed."""
    verdicts, name = result.compare(selector)["verdict"], result._marked(selector)
    lines = [
        f"{name} is {phrase} {', '.join(map(result._marked, rivals))}."
        for verdict, phrase in PHRASES.items()
        if len(rivals := verdicts.index[verdicts == verdict])
    ]
    if len(verdicts) > 1:
        lines.append(f"These verdicts allow for its own {len(verdicts)} comparisons.")
    if result.leaderboard.at[selector, "role"] != "user":  # A user's is under the leaderboard.
        lines += filter(None, [strengths(result._standings, selector, name)])
    own = result.scores[result.scores["selector"] == selector]
    messages = own.loc[own["status"] != "ok", "message"]
    if len(messages):
        lines.append(f"{selector} failed {len(messages)} of {len(own)} times: {messages.mode()[0]}")
    return "\n".join(lines)
