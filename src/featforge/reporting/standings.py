"""Selectors that were all compared with each other: their leaderboard, verdicts and trends.

The page, the console, a notebook and a paper's table all show this one leaderboard.
"""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts import comparisons
from featforge.evaluation.verdicts.comparisons import Kind
from featforge.problems.planting.dials import DIALS, cell_of
from featforge.reporting import labels
from featforge.reporting.blocks import Block, Chart, Picture, Section, Trend
from featforge.reporting.formats import (
    SHADES,
    SIGNS,
    Output,
    ShownTable,
    heat,
    intervals,
    number,
    p_value,
)
from featforge.reporting.labels import Selectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from featforge.reporting.style import Style

ELSEWHERE = "\N{DAGGER}"
ELSEWHERE_KEY = f"{ELSEWHERE} Timed on another machine, so not to be compared with the others."
SIZE_AXES = "Mean number of columns chosen for each parent", "Mean sufficiency"
_K_AXIS = "k, the columns asked for"
# A logarithmic axis has no place for a selector that chose nothing.
_LEAST_SHARE = 0.01


class Column(NamedTuple):
    """A column that a leaderboard may show."""

    heading: str
    values: pd.Series
    decimals: int
    #: "higher", "lower", or None where neither is better.
    better: str | None


class Exhibit(NamedTuple):
    """A figure with the table of its numbers."""

    picture: Picture
    table: Output

    def blocks(self) -> list[Block]:
        """Return the figure, and under it the folded tables."""
        return [self.picture, Section("The numbers", self.table.shown, folded=True)]


class Standings:
    """Tidy rows with their leaderboard and verdicts. `prefix` starts each of their files' names.

    Rows that were timed on several machines name theirs in a column `machine`.
    """

    def __init__(self, rows: pd.DataFrame, prefix: str = "") -> None:
        rows = rows.reset_index(drop=True)
        self.rows, self.prefix = rows, prefix
        self.tracks, self.tells_k = comparisons.tracks_of(rows), comparisons.tells_k(rows)
        self.kind, self.metric = comparisons.kind_of(rows), comparisons.metric_of(rows)
        self.headline, self.board = comparisons.headline(rows), comparisons.leaderboard(rows)
        self.selectors = Selectors.of_rows(rows).among(self.board.index)
        self.challenges = {n: c for track in self.tracks for n, c in track.challenges.items()}
        #: Best first, without the baselines.
        self.ranked = self.selectors.having(*labels.RANKED)
        #: Each k that was asked for.
        self.sizes = sorted(rows["k"].dropna().unique()) if "k" in rows else []
        # Scores on real labels lie closer together.
        self.decimals = 2 if self.kind is Kind.PLANTED else 3
        self.axis = f"Test {self.metric.title}" if self.kind is Kind.SPLITS else "Mean score"
        machines = self.headline.assign(machine=rows.get("machine", "")).groupby("selector")
        #: Where each selector was timed. Seconds compare only within one machine.
        self.machines = machines["machine"].first()[self.board.index]
        #: Those that were timed on another machine than the user's best, or else than most.
        users = self.machines[self.selectors.having("user")]
        home = users.iloc[0] if len(users) else self.machines.mode()[0]
        self.elsewhere = set(self.machines.index[self.machines != home])

    @property
    def basis(self) -> str:
        """What the means rest on."""
        tables = labels.count(self.headline["table"].nunique(), "table")
        if self.kind is Kind.PLANTED:
            return labels.count(self.board["problems"].max(), "problem")
        if self.kind is Kind.REAL_TRACK:
            return tables
        splits = f"{labels.count(self.rows['seed'].nunique(), 'split')} of {tables}"
        return f"{splits}, at {len(self.sizes)} values of k" if len(self.sizes) > 1 else splits

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The verdict on every two selectors."""
        return comparisons.pairs(self.rows)

    @property
    def whole(self) -> bool:
        """Whether the rows have all of their tracks' problems. A quick run has too few to judge."""
        return self.headline["unit"].size >= len(self.board) * sum(t.size for t in self.tracks)

    @property
    def beside_score(self) -> list[str]:
        """The `columns` without which the score would mislead."""
        if self.kind is Kind.REAL_TRACK:
            return [*(learner.name for learner in comparisons.measures_in(self.rows)), "size"]
        wanted = ["size"] if self.tells_k else ["size", "sufficiency", "false_share"]
        return [name for name in wanted if name in self.board]

    def verdicts_of(self, selector: str) -> pd.Series:
        """Return the verdict against each rival. A user's allow for its own comparisons alone.

        Any other selector stands out for its score, so its verdicts allow for all pairs.
        """
        own = self.own_verdicts if self.selectors.roles[selector] == "user" else self.pairs
        return own[own["selector"] == selector].set_index("rival")["verdict"]

    def compare(self, selector: str, *, by_challenge: bool = False) -> pd.DataFrame:
        """Return a selector's comparisons with all that are ranked, adjusted for those alone."""
        rivals = [name for name in self.ranked if name != selector]
        return comparisons.compare(self.rows, selector, rivals, by_challenge=by_challenge)

    @cached_property
    def own_verdicts(self) -> pd.DataFrame:
        """The comparisons of each of the user's selectors."""
        users = self.selectors.having("user")
        return pd.concat(map(self.compare, users)) if users else self.pairs[:0]

    @cached_property
    def profile(self) -> pd.DataFrame:
        """Each selector's mean score on each challenge."""
        return comparisons.profile(self.rows)

    @cached_property
    def taken(self) -> pd.DataFrame:
        """The shares of each selector's columns that are of each kind."""
        return comparisons.taken(self.rows)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """With real labels, the score and the stability on each table at each k."""
        return comparisons.curves(self.rows)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """All that a leaderboard may show, by name, with the challenges or the tables last."""
        board, metric, decimals = self.board, self.metric, self.decimals
        declared: dict[str, tuple[str, int, str | None]] = {
            "rank": ("rank", 0, "lower"),
            "score": (metric.title, decimals, metric.better),
            "size": ("size", 1, None),
            **{m.name: (m.title, decimals, m.better) for m in comparisons.measures_in(self.rows)},
            "spread": ("spread", decimals, "lower"),
            "cost_of_redundancy": ("cost of redundancy", decimals, "lower"),
            "cost_of_decoys": ("cost of decoys", decimals, "lower"),
            "failed": ("failed", 0, "lower"),
            "problems": ("problems", 0, None),
            "seconds": ("seconds", 3, "lower"),
        }
        found = {
            name: Column(labels.capital(title), board[name].astype(float), digits, better)
            for name, (title, digits, better) in declared.items()
            if name in board
        }
        parts = self.profile if self.kind is Kind.PLANTED else comparisons.by_table(self.rows).T
        for name, values in parts.items():
            heading = name if self.kind is Kind.SPLITS else self.part_title(name)
            found.setdefault(name, Column(heading, values, decimals, metric.better))
        return found

    def cells(self, columns: Iterable[str]) -> pd.DataFrame:
        """Return some of `columns` as text under their headings, and the score's interval too."""
        shown = []
        for name in columns:
            heading, values, decimals, _ = self.columns[name]
            texts = values.reindex(self.board.index).map(number, decimals=decimals)
            if name == "score":
                texts = pd.Series(intervals(self.board, decimals), self.board.index)
            if name == "seconds":
                texts[texts.index.isin(self.elsewhere) & (texts != "")] += ELSEWHERE
            shown.append(texts.rename(heading))
        return pd.concat(shown, axis=1)

    def title(self, name: str) -> str:
        """Return a selector's name for a table that has no other way to mark a baseline."""
        return self.selectors.title(name) + ("" if name in self.ranked else " (baseline)")

    def part_title(self, name: str) -> str:
        """Return `part_name` as a heading."""
        return labels.capital(self.part_name(name))

    def part_name(self, name: str) -> str:
        """Return the name for print of a challenge, or of one of a suite's tables."""
        declared = self.challenges.get(name) or DATASETS.get(name)
        return declared.title if declared else name.replace("_", " ")

    def heat_table(self, caption: str, shares: pd.DataFrame) -> list[ShownTable]:
        """Lay out numbers from 0 to 1, shaded, unless there are none."""
        shades = shares.clip(lower=0).map(heat)
        return [self.selectors.table(caption, shares, shades)] if shares.size else []

    def pairs_table(self, pairs: pd.DataFrame | None = None) -> Output:
        """Return every selector's verdict against every other, or those of another test."""
        pairs = self.pairs if pairs is None else pairs
        if pairs.empty:
            return Output(pairs, [])
        verdicts = self.selectors.matrix(pairs, "rival", "verdict")[self.ranked]
        shown = verdicts.map(lambda v: SIGNS.get(v, "")).rename(columns=self.selectors.title)
        shades = verdicts.map(SHADES.get)
        for place, (heading, side) in enumerate({"Beats": "better", "Loses to": "worse"}.items()):
            shown.insert(place, heading, (verdicts == side).sum(axis=1), allow_duplicates=True)
            shades.insert(place, heading, "", allow_duplicates=True)
        caption = (
            f"Read along a row: {SIGNS['better']} means that it is better than the column's"
            f" selector, {SIGNS['worse']} worse, and {SIGNS['undecided']} undecided, at 5% with"
            f" Holm's adjustment for all {labels.count(len(pairs) // 2, 'pair')}. The data has each"
            " difference and its p."
        )
        return Output(pairs, [self.selectors.table(caption, shown, shades)])

    def own_verdicts_table(self) -> Output:
        """Return each of the user's selectors against each rival, in all and on each challenge."""
        frames, tables, title = [], [], self.selectors.title
        for name, rows in self.own_verdicts.groupby("selector", sort=False):
            frames.append(rows)
            own = rows.set_index("rival")
            verdict = f"{title(name)} is"
            cells = {
                "Difference": own["difference"].map(number, decimals=3, signed=True),
                "Adjusted p": own["p"].map(p_value),
                verdict: own["verdict"],
            }
            caption = (
                f"{title(name)} against each other selector: its mean less the row's, and whether"
                f" it is better or worse at 5%, with Holm's adjustment for its own"
                f" {labels.count(len(own), 'comparison')}."
            )
            shown = self.selectors.table(caption, pd.DataFrame(cells))
            tables.append(shown._replace(badges=[verdict]))
            if self.whole and self.profile.shape[1] > 1:
                frames.append(rows := self.compare(name, by_challenge=True))
                verdicts = self.selectors.matrix(
                    rows.assign(selector=rows["rival"]), "challenge", "verdict"
                ).rename(columns=self.part_title)
                caption = (
                    f"{title(name)} on each challenge: {SIGNS['better']} means that it is better"
                    f" than the row's selector, {SIGNS['worse']} worse, and {SIGNS['undecided']}"
                    f" undecided, at 5% with Holm's adjustment for these {len(rows)} comparisons."
                )
                signs, shades = verdicts.map(SIGNS.get), verdicts.map(SHADES.get)
                tables.append(self.selectors.table(caption, signs, shades))
        return Output(pd.concat(frames or [self.own_verdicts]), tables)

    def by_size(self) -> pd.DataFrame:
        """Return each selector's mean sufficiency, `y`, and its mean size over k, `x`."""
        rows = self.headline.assign(x=self.headline["n_selected"] / self.headline["k"])
        sizes = comparisons.estimates(rows, "x")["x"].clip(lower=_LEAST_SHARE)
        points = pd.DataFrame({"x": sizes, "y": self.board.get("sufficiency")}, self.board.index)
        return points.dropna()

    def chart(self, *notes: str) -> Chart:
        """Return the leaderboard as a chart, with `notes` in its caption."""
        board, selectors, splits = self.board, self.selectors, self.kind is Kind.SPLITS
        own_size = [name for name in self.ranked if "own_size" in board and board["own_size"][name]]
        remarks = []
        for name, failed in board["failed"].items():
            at_times = name in own_size and name not in selectors.own_size
            said = [f"{failed} failed" if failed else "", "own size at times" if at_times else ""]
            if not self.tells_k and pd.notna(board.at[name, "size"]):
                said.insert(0, f"size {board.at[name, 'size']:.0f}")
            remarks.append(", ".join(filter(None, said)))
        rows = board[["role", "score", "low", "high"]].rename(columns={"score": "value"})
        rows = rows.assign(title=rows.index.map(selectors.title), note=remarks)
        caption = ["A bar is the mean's 95% interval.", *notes]
        if selectors.having("baseline"):
            caption.append(labels.BASELINES)
        if own_size:
            penalty = "" if splits else ", and loses score for more than k"
            caption.append(f"Own size: it chose how many columns to keep{penalty}.")
        if board["failed"].any():
            worse = ", or as the worst score if that is worse" if splits else ""
            caption.append(f"A failure counts as 0{worse}.")
        return Chart(
            labels.sentences(caption),
            rows,
            f"{self.axis} on {self.basis} ({self.metric.better} is better)",
            limits(rows, self.metric.bounds) if splits else self.metric.bounds,
            self.decimals,
            f"figures/{self.prefix}leaderboard",
            f"tables/{self.prefix}{'standings' if splits else 'leaderboard'}",
        )

    def levels(self) -> Iterator[Trend]:
        """Yield each challenge's scores along its levels."""
        levels = dict(list(comparisons.along(self.rows, "level").groupby("challenge")))
        for name in (name for name in self.headline["challenge"].unique() if name in levels):
            rows, ticks = _placed(levels[name].drop(columns="challenge"), "level")
            if challenge := self.challenges.get(name):
                named = enumerate(challenge.labels, start=1)
                ticks = {x: textwrap.fill(n, 10, break_long_words=False) for x, n in named}
            yield Trend(name, self.part_title(name), rows, "" if challenge else "level", ticks)

    def sweeps(self) -> Iterator[Trend]:
        """Yield the scores along each dial that was swept, and each selector's own setting."""
        dials = {cell_of(name): name for name in DIALS}
        for cell in comparisons.swept(self.rows):
            rows, ticks = _placed(comparisons.along(self.rows, cell), cell)
            name = dials[cell]
            title = DIALS[name].meaning if self.kind is Kind.PLANTED else "columns asked for"
            yield Trend(name, labels.capital(title), rows, name, ticks)
        settings = self.rows.reindex(columns=["selector", "param_of", "param", "param_value"])
        settings = settings.dropna().query("param != ''").drop_duplicates("selector")
        settings = settings.join(self.board[["score", "low", "high"]], on="selector")
        for name, own in settings.groupby("param", sort=False):
            if own["param_value"].nunique() > 1:
                own = own.assign(selector=own["param_of"]).drop(columns=["param_of", "param"])
                rows, ticks = _placed(own, "param_value")
                yield Trend(name, f"The setting {name}", rows, name, ticks)

    def along_k(self) -> Iterator[Trend]:
        """Yield, for splits, the mean over the tables at each k that they all have."""
        if self.kind is Kind.SPLITS and self.sizes:
            tables = self.rows.groupby("k")["dataset"].transform("nunique")
            rows = comparisons.along(self.rows[tables == self.rows["dataset"].nunique()], "k")
            if rows["k"].nunique() > 1:
                yield Trend("k", "", rows.rename(columns={"k": "x"}), _K_AXIS)

    def along_k_by_table(self) -> Iterator[Trend]:
        """Yield, for splits at several k, a trend for each table and variant."""
        curves = self.curves.dropna(subset="k").rename(columns={"k": "x"})
        several = curves["variant"].nunique() > 1
        for (table, variant), own in curves.groupby(["dataset", "variant"], sort=False):
            title = f"{table}, {labels.variant_title(variant)}" if several else table
            if len(self.sizes) > 1:
                yield Trend("k", title, own.drop(columns=["dataset", "variant"]), _K_AXIS)

    def selectors_of(self, trends: Sequence[Trend]) -> Selectors:
        """Return the selectors of some trends, best first. A swept one goes by its own name."""
        present, rows = {name for trend in trends for name in trend.rows["selector"]}, self.rows
        swept = dict(zip(rows["selector"], rows.get("param_of", rows["selector"]), strict=True))
        roles = {
            name: role
            for selector, role in self.selectors.roles.items()
            for name in (selector, swept[selector])
            if name in present
        }
        return Selectors(roles, self.selectors.own_size)

    def exhibit(self, name: str, trends: Sequence[Trend]) -> Exhibit:
        """Return some trends as a figure, and as a table for each panel."""
        from featforge.reporting.chart import MOST_LINES, trends_figure

        selectors, frames, tables = self.selectors_of(trends), [], []
        for trend in trends:
            rows = trend.rows.sort_values("x", kind="stable")
            at = [trend.ticks.get(x, f"{x:g}").replace("\n", " ") for x in rows.pop("x")]
            where = {"along": trend.name, "panel": trend.title, "at": at}
            frames.append(rows := pd.DataFrame(where, rows.index).join(rows))
            cells = selectors.matrix(rows.assign(cell=intervals(rows, self.decimals)), "at", "cell")
            text = (
                f"{trend.title}. {self.axis} with its 95% interval, by {trend.x_axis or 'level'}."
            )
            tables.append(selectors.table(text, cells))

        def draw(style: "Style") -> "Figure":
            bounds = None if self.kind is Kind.SPLITS else self.metric.bounds
            return trends_figure(trends, selectors, self.axis, style, limits=bounds)

        caption = "A band is the mean's 95% interval."
        if len(selectors.having(*labels.RANKED)) > MOST_LINES:
            caption += f" {MOST_LINES} selectors are named, the user's and then the best."
            caption += " The rest are grey."
        table = Output(pd.concat(frames, ignore_index=True), tables)
        stem = self.prefix + name
        return Exhibit(Picture(caption, draw, f"figures/{stem}"), table.at(f"tables/{stem}"))

    def exhibits(self, **trends: Iterable[Trend]) -> dict[str, Exhibit]:
        """Return an exhibit for each name that has any trends."""
        listed = {name: list(own) for name, own in trends.items()}
        return {name: self.exhibit(name, own) for name, own in listed.items() if own}


def picked(names: Iterable[str] | None, among: Iterable[str], kind: str) -> list[str]:
    """Return the names that were asked for, or all, and refuse one that isn't there."""
    known = list(among)
    asked = known if names is None else [names] if isinstance(names, str) else list(names)
    unknown = [name for name in asked if name not in known]
    if unknown or not asked:
        wrong = f"{unknown[0]!r} is no {kind} here" if asked else f"name at least one {kind}"
        raise InputError(f"{wrong}; choose from {', '.join(known) or 'none'}")
    return list(dict.fromkeys(asked))


def limits(rows: pd.DataFrame, bounds: tuple[float, float]) -> tuple[float, float]:
    """Return the ends of an axis that holds a chart's rows."""
    values = rows[["value", "low", "high"]].stack().dropna()
    if values.empty:
        return 0.0, 1.0
    spare = 0.05 * (values.max() - values.min()) or 0.05
    return max(values.min() - spare, bounds[0]), min(values.max() + spare, bounds[1])


def _placed(rows: pd.DataFrame, column: str) -> tuple[pd.DataFrame, dict[float, str]]:
    """Turn a column into `x` and its ticks: its values if these are numbers, or else places."""
    texts = rows[column].map(lambda value: f"{value:g}" if isinstance(value, float) else str(value))
    x = pd.to_numeric(texts, errors="coerce").replace([math.inf, -math.inf], math.nan)
    if x.isna().any():
        x = pd.Series(pd.factorize(texts)[0], index=rows.index)
    return rows.drop(columns=column).assign(x=x), dict(sorted(zip(x, texts, strict=True)))
