"""What a benchmark found."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from featforge._errors import InputError
from featforge.benchmarking.captions import describe
from featforge.benchmarking.console import leaderboard_text, own_sizes
from featforge.benchmarking.folder import read_result, write_result
from featforge.benchmarking.merging import incomplete, merged_rows
from featforge.evaluation.verdicts import planted, real

_MERGED = "These results were merged from several runs. Each is as its author reported it."


class BenchmarkResult:
    """The scores of some selectors on some problems, with a leaderboard and verdicts.

    Attributes
    ----------
    scores : DataFrame
        A row for each selector and problem.
    leaderboard : DataFrame
        A row for each selector, best first, and then the baselines, which have no rank.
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
        return self._verdicts.leaderboard(self._ranked)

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

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the scores, and report.html with its tables and figures.

        If the folder holds a result with other rows, that moves to its subfolder `earlier`.
        """
        from featforge.reporting.benchmark import write_benchmark

        folder = Path(folder)
        if aside := write_result(folder, self.scores, self._notes, self._record):
            print(f"The result that was in {folder} is kept in {aside}")
        write_benchmark(self._ranked, folder, title=self._title, notes=self._notes)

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
        return "\n\n".join([self._title, leaderboard_text(self.leaderboard), *self._notes])

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        return self._verdicts.pairs(self._ranked)
