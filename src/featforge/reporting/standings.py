"""Selectors that were all compared with each other: their chart, their verdicts, and who won."""

from collections.abc import Callable, Iterator
from functools import cached_property

import pandas as pd

from featforge.evaluation.verdicts import planted, real
from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable, number

SIGNS = {"better": "+", "worse": "\N{MINUS SIGN}", "undecided": "\N{MIDDLE DOT}"}
SHADES = {"better": "good", "worse": "bad"}
_PHRASES = {"better": "better than", "worse": "worse than", "undecided": "undecided against"}
MOST_USERS, _MOST_NAMED = 4, 7


def is_judged(rows: pd.DataFrame) -> bool:
    """Tell whether some rows of one track have real labels."""
    return "problem" in rows and any(m.kind == "judged" for m in planted.measures_in(rows))


class Standings:
    """Tidy rows with their leaderboard and verdicts. `prefix` starts each of their files' names."""

    def __init__(self, rows: pd.DataFrame, prefix: str = "") -> None:
        self.rows, self.prefix = rows, prefix
        self._verdicts = planted if "problem" in rows else real
        self.board = self._verdicts.leaderboard(rows)
        self.cast = labels.Cast(self.board["role"].to_dict(), labels.never_told(rows))
        #: Best first, without the baselines.
        self.ranked = self.cast.having(*labels.RANKED)
        #: The rows without the twins.
        self.headline = rows[~rows["twin"]] if "twin" in rows else rows
        self.n_problems = int(self.board["problems"].max())
        #: Whether the rows are of a suite's real track, whose verdicts count each table once.
        self.judged = is_judged(rows)
        #: Scores on real labels lie closer together.
        self.decimals = 3 if self.judged or self._verdicts is real else 2
        #: What the means rest on.
        self.basis = labels.count(self.n_problems, "problem")
        if self.judged:
            self.basis = labels.count(rows["table"].nunique(), "table")
        elif self._verdicts is real:
            sizes = rows["k"].nunique() if "k" in rows else 0
            self.basis = (
                f"{labels.count(rows['seed'].nunique(), 'split')} of "
                f"{labels.count(rows['dataset'].nunique(), 'table')}"
            ) + f", at {sizes} values of k" * (sizes > 1)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The verdict on every two selectors."""
        return self._verdicts.pairs(self.rows)

    def findings(self, measure: str, decimals: int, advice: Callable[[], str]) -> Iterator[str]:
        """Say who leads on a measure, where the user's stand, and what is decided or would be."""
        board, title = self.board.loc[self.ranked], self.cast.title
        if (board["failed"] == board["problems"]).all():
            yield "No selector finished a problem, so nothing is decided."
            return
        first, decided = board.index[0], (self.pairs["verdict"] == "better").sum()
        best = number(board["score"].iloc[0], decimals)
        leaders = [title(name) for name in board.index[board["rank"] == 1]]
        alone = len(leaders) == 1
        verb = "has" if alone else "share"
        lead = f"{labels.listed(leaders, 3)} {verb} the best mean {measure}, {best}"
        if len(board) == 1:
            yield f"{title(first)} has a mean {measure} of {best}."
            yield "Nothing is decided, since it has no rival. Run another beside it, such as jmi."
        elif decided:
            yield f"{lead}."
            yield f"{'It' if alone else title(first)} is {self._record(first)}."
        else:
            yield f"Nothing is decided: no gap between selectors is beyond chance. {lead}."
        users = [name for name in self.cast.having("user") if name != first]
        for name in users[: MOST_USERS if len(users) <= MOST_USERS else 1]:
            place, score = board.at[name, "rank"], number(board.at[name, "score"], decimals)
            own = title(name).replace(labels.YOURS, "")
            standing = f"Your selector {own} is in place {place} of {len(board)}, with {score}."
            yield f"{standing} It is {self._record(name)}." if decided else standing
        if decided:
            wins = self.pairs.query("verdict == 'better'")[["selector", "rival"]].to_numpy()
            named = labels.listed(f"{title(one)} beats {title(other)}" for one, other in wins)
            named = f": {named}" if decided <= _MOST_NAMED else ""
            yield (
                f"{decided} of {labels.count(len(self.pairs) // 2, 'pair')} of selectors "
                f"{'is' if decided == 1 else 'are'} decided, which means that the gap is beyond "
                f"chance{named}. Undecided doesn't mean equal."
            )
        elif len(board) > 1:
            yield advice()
        if len(failed := board.loc[board["failed"] > 0, "failed"]):
            parts = [f"{title(name)} on {labels.count(n, 'problem')}" for name, n in failed.items()]
            yield f"Failed: {labels.listed(parts, 3)}."

    def chart_rows(self) -> pd.DataFrame:
        """Return the leaderboard as a `Chart`'s rows."""
        rows = self.board[["role", "score", "low", "high"]].rename(columns={"score": "value"})
        notes = [f"{n} failed" if n else "" for n in self.board["failed"]]
        return rows.assign(title=rows.index.map(self.cast.title), note=notes)

    def pairs_table(self, pairs: pd.DataFrame | None = None, name: str = "pairs") -> Output:
        """Return every selector's verdict against every other, or those of another test."""
        pairs = self.pairs if pairs is None else pairs
        if pairs.empty:
            return Output(pairs, [])
        verdicts = pairs.pivot(index="selector", columns="rival", values="verdict")
        verdicts = verdicts.reindex(index=self.ranked, columns=self.ranked)
        shown = verdicts.map(lambda verdict: SIGNS.get(verdict, "")).rename(columns=self.cast.title)
        shades = verdicts.map(lambda verdict: SHADES.get(verdict, ""))
        for place, (heading, side) in enumerate({"Beats": "better", "Loses to": "worse"}.items()):
            shown.insert(place, heading, (verdicts == side).sum(axis=1), allow_duplicates=True)
            shades.insert(place, heading, "", allow_duplicates=True)
        caption = (
            f"Read along a row: {SIGNS['better']} means that it is better than the column's"
            f" selector, {SIGNS['worse']} worse, and {SIGNS['undecided']} undecided. The CSV has"
            " each difference and its p."
        )
        return Output(pairs, [self.table(caption, shown, name, shades)])

    def table(
        self, caption: str, frame: pd.DataFrame, name: str, shades: pd.DataFrame | None = None
    ) -> ShownTable:
        """Lay out a frame whose index is selectors."""
        shown = frame.reset_index(drop=True)
        heading = ("", "Selector") if frame.columns.nlevels > 1 else "Selector"
        shown.insert(0, heading, frame.index.map(self.cast.title), allow_duplicates=True)
        return ShownTable(
            caption,
            shown,
            stem=f"tables/{self.prefix}{name}",
            roles=[self.cast.roles[selector] for selector in frame.index],
            shades=() if shades is None else shades.to_numpy().tolist(),
        )

    def _record(self, selector: str) -> str:
        """Say whom a selector beats, loses to and can't be told from."""
        verdicts = self.pairs[self.pairs["selector"] == selector].set_index("rival")["verdict"]
        parts = []
        for verdict, phrase in _PHRASES.items():
            rivals = [
                self.cast.title(name) for name in self.ranked if verdicts.get(name) == verdict
            ]
            if rivals:
                parts.append(f"{phrase} {labels.listed(rivals, _MOST_NAMED)}")
        return "; and ".join(filter(None, ["; ".join(parts[:-1]), parts[-1]]))
