"""What a benchmark found."""

import json
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from featforge import __version__
from featforge._errors import InputError
from featforge._files import write_text
from featforge.benchmarking.stored import TEXT, describe
from featforge.data.csv_text import compose_csv, parse_csv
from featforge.evaluation.upgrades import upgraded
from featforge.evaluation.verdicts import planted, real

FORMAT = 1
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

    def __init__(self, scores: pd.DataFrame, notes: Iterable[str] = ()) -> None:
        self.scores = scores
        self._verdicts = planted if "problem" in scores else real
        self._title, implied = describe(scores)
        self._notes = list(dict.fromkeys([*implied, *notes]))

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return self._verdicts.leaderboard(self.scores)

    def compare(self, selector: str) -> pd.DataFrame:
        """Return a row for each rival: the difference in score, its p, and the verdict.

        The difference and the verdict ("better", "worse" or "undecided") are said of `selector`.
        p is adjusted by Holm's method over all pairs of selectors, baselines aside.
        """
        board = self.leaderboard
        ranked = list(board.index[board["role"] != "baseline"])
        if selector not in ranked:
            cause = (
                "is a baseline, which gets no verdict" if selector in board.index else "wasn't run"
            )
            raise InputError(f"{selector!r} {cause}; choose from {', '.join(ranked)}")
        own = self._pairs[self._pairs["selector"] == selector].set_index("rival")
        return own.loc[
            [name for name in ranked if name != selector], ["difference", "p", "verdict"]
        ]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the scores, and report.html with its tables and figures."""
        from featforge.reporting.benchmark import write_benchmark

        folder = Path(folder)
        if (folder / "run.json").exists():
            raise InputError(f"{folder} holds a workflow's results, which this would overwrite")
        write_text(folder / "scores.csv", compose_csv(self.scores, None))
        record = {"format": FORMAT, "featforge": __version__, "notes": self._notes}
        write_text(folder / "benchmark.json", json.dumps(record, indent=1) + "\n")
        write_benchmark(self.scores, folder, title=self._title, notes=self._notes)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Open what `save` wrote."""
        folder = Path(folder)
        for name in ("benchmark.json", "scores.csv"):
            if not (folder / name).is_file():
                raise InputError(f"{folder} holds no saved benchmark: {name} is missing")
        try:
            record = json.loads((folder / "benchmark.json").read_bytes())
            version, notes = record["format"], record["notes"]
            if version == FORMAT:
                result = cls(upgraded(parse_csv(folder / "scores.csv", TEXT)), notes)
                result.leaderboard  # noqa: B018 (a lost column shows now, with the folder's name)
                return result
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder}: the saved benchmark is damaged ({error!r})") from None
        raise InputError(f"{folder} has format {version}, and this featforge reads format {FORMAT}")

    def merge(self, *others: "BenchmarkResult") -> Self:
        """Return one result with the selectors of all, which must be on the same planted problems.

        A selector that several have, with the same choices, appears once. Another one of the same
        name is numbered.
        """
        results: list[BenchmarkResult] = [self, *others]
        merged: dict[str, pd.DataFrame] = {}
        for place, result in enumerate(results, start=1):
            if "problem" not in result.scores:
                raise InputError("only results on planted problems can be merged")
            ours, theirs = set(self.scores["problem"]), set(result.scores["problem"])
            if ours != theirs:
                raise InputError(
                    f"results 1 and {place} are not on the same problems: they have {len(ours)} "
                    f"and {len(theirs)}, and share {len(ours & theirs)}"
                )
            for name, rows in result.scores.groupby("selector", sort=False):
                label, number = str(name), 1
                while label in merged and not _agree(merged[label], rows):
                    number += 1
                    label = f"{name} ({number})"
                if len(rows) > len(merged.get(label, ())):  # one may have the twins too
                    merged[label] = rows.assign(selector=label)
        return type(self)(pd.concat(merged.values(), ignore_index=True), [_MERGED])

    def __repr__(self) -> str:
        from featforge.benchmarking.console import leaderboard_text

        return "\n\n".join([self._title, leaderboard_text(self.leaderboard), *self._notes])

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        return self._verdicts.pairs(self.scores)


def _agree(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    both = one.merge(other, on=["problem", "twin"])
    return bool((both["columns_x"] == both["columns_y"]).all())
