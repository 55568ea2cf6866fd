"""What a benchmark found."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from featforge._errors import InputError
from featforge.benchmarking.captions import describe
from featforge.benchmarking.console import leaderboard_text, own_sizes, strengths_text
from featforge.benchmarking.folder import read_result, write_result
from featforge.benchmarking.merging import incomplete, merged_rows
from featforge.evaluation.verdicts import planted, real

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Names = str | Iterable[str] | None
_MERGED = "These results were merged from several runs. Each is as its author reported it."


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
        self._verdicts = planted if "problem" in scores else real
        self._title, implied = describe(scores)
        if lacking := incomplete(scores):
            implied.append(f"Not ranked, as they lack some of the problems: {', '.join(lacking)}.")
        self._ranked = scores[~scores["selector"].isin(lacking)]
        self._notes = list(dict.fromkeys([*implied, *notes]))

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        board, rows = self._verdicts.leaderboard(self._ranked), self._ranked
        if "own_size" not in board and "k" in rows:
            own = rows["own_size"].astype(bool) & rows["k"].notna()
            board["own_size"] = own.groupby(rows["selector"]).any()
        return board

    @cached_property
    def profile(self) -> pd.DataFrame:
        if self._verdicts is real or (means := planted.profile(self._ranked)).columns.empty:
            raise _Lacking("these problems have no challenges: suite v2's planted tracks do")
        return means

    @cached_property
    def curves(self) -> pd.DataFrame:
        return real.curves(self._with_real_labels("curves"))

    @cached_property
    def across(self) -> real.Across:
        return real.across(self._with_real_labels("across"))

    def compare(self, selector: str) -> pd.DataFrame:
        """Return a row for each rival: the difference in score, its p, and the verdict.

        The difference and the verdict ("better", "worse" or "undecided") are said of `selector`.
        p is adjusted by Holm's method over all pairs of selectors, baselines aside. `own_size`
        marks a rival that chose its own size where there was a k.
        """
        board = self.leaderboard
        ranked = list(board.index[board["role"] != "baseline"])
        if selector not in ranked:
            cause = (
                "is a baseline, which gets no verdict" if selector in board.index else "wasn't run"
            )
            raise InputError(f"{selector!r} {cause}; choose from {', '.join(ranked)}")
        own = self._pairs[self._pairs["selector"] == selector].set_index("rival")
        rivals = [name for name in ranked if name != selector]
        return own.loc[rivals, ["difference", "p", "verdict"]].assign(own_size=own_sizes(board))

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
            The selectors to show. The verdicts still allow for all that were compared.
        columns : list of str, optional
            Columns of `leaderboard`, challenges or datasets. By default score, size and seconds.
        against : str, optional
            The selector that the verdicts compare with. By default yours, or else the best.
        caption : str, optional
            Plain text, in place of the caption's first sentence.
        label : str, default="tab:featforge"
        """
        from featforge.reporting.for_papers import to_latex

        options: dict[str, Any] = {"against": against, "caption": caption, "label": label}
        return to_latex(self._ranked, self._title, self._notes, only, columns, **options)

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
            levels of a challenge. By default the first that was swept, or else "selector".
        dataset : str, optional
            Draw this table alone, and not the mean of all.
        """
        from featforge.reporting.for_papers import plot

        return plot(self._ranked, self._notes, ax, only, along=along, dataset=dataset)

    def cite(self) -> str:
        """Return a sentence in LaTeX with the suite, track and versions, and its BibTeX entries."""
        from featforge.reporting.citation import cite

        return cite(self._ranked, self._notes, self._record)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the scores, and report.html with its tables and figures.

        If the folder holds a result with other rows, that moves to its subfolder `earlier`.
        """
        from featforge.reporting.benchmark import write_benchmark

        folder = Path(folder)
        if aside := write_result(folder, self.scores, self._notes, self._record):
            print(f"The result that was in {folder} is kept in {aside}")
        write_benchmark(
            self._ranked, folder, title=self._title, notes=self._notes, record=self._record
        )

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
        rows = merged_rows([self.scores, *(other.scores for other in others)])
        return type(self)(rows, [_MERGED])

    def __repr__(self) -> str:
        board = self.leaderboard
        own = [strengths_text(self, name) for name in board.index[board["role"] == "user"]]
        return "\n\n".join(filter(None, [self._title, leaderboard_text(board), *own, *self._notes]))

    def _repr_html_(self) -> str:
        from featforge.reporting.for_papers import to_html

        return to_html(self._ranked, self._title, self._notes)

    def _with_real_labels(self, wanted: str) -> pd.DataFrame:
        if self._verdicts is planted:
            raise _Lacking(f"`{wanted}` is for real labels, and these problems are planted")
        return self._ranked

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        return self._verdicts.pairs(self._ranked)
