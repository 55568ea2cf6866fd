"""The stored results of the second paper's experiment, and the paper's own figures."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from featforge._errors import InputError
from featforge.evaluation.verdicts.statistics import stability
from featforge.papers.bratu_potolea import FORMAT, METHODS


def paper_values() -> pd.DataFrame:
    """Return Tables 1 to 6 as printed: the size and each learner's accuracy by dataset, subset."""
    return pd.read_csv(Path(__file__).with_name("paper.csv"), index_col=[0, 1])


@dataclass(frozen=True)
class CombinedResults:
    """What a results folder holds in `combined/<dataset>/`.

    Attributes
    ----------
    selections : DataFrame
        dataset, protocol, fold, subset, column, worth, selected.
    accuracies : DataFrame
        dataset, protocol, learner, subset, trial, accuracy.
    settings : dict
        For each dataset, the settings that made its rows.
    """

    selections: pd.DataFrame
    accuracies: pd.DataFrame
    settings: dict[str, dict[str, Any]]

    @classmethod
    def load(cls, folder: str | os.PathLike[str] | None) -> Self:
        """Read a results folder. If it has nothing of this experiment, all are empty."""
        records = sorted(Path(folder, "combined").glob("*/settings.json")) if folder else []
        settings = {path.parent.name: json.loads(path.read_bytes()) for path in records}
        for path, record in zip(records, settings.values(), strict=True):
            if record.get("format") != FORMAT:
                raise InputError(
                    f"{path} is in a format that this version of featforge can't read."
                )

        def read(name: str, columns: str) -> pd.DataFrame:
            parts = [pd.read_csv(path.with_name(name), keep_default_na=False) for path in records]
            empty = pd.DataFrame(columns=["dataset", "protocol", "subset", *columns.split()])
            return pd.concat(parts or [empty], ignore_index=True)

        selections = read("selections.csv", "fold column worth selected")
        return cls(selections, read("accuracies.csv", "learner trial accuracy"), settings)

    def trials(self, protocol: str, learner: str = "c45") -> pd.DataFrame:
        """Return percent accuracy, with a row per dataset and trial and a column per subset."""
        rows = self.accuracies.query("protocol == @protocol and learner == @learner")
        wide = rows.pivot(index=["dataset", "trial"], columns="subset", values="accuracy")
        return 100 * wide.reindex(columns=["initial", *METHODS]).astype(float)

    def accuracy(self, protocol: str, learner: str = "c45") -> pd.DataFrame:
        """Return mean percent accuracy, with a row per dataset and a column per subset."""
        return self.trials(protocol, learner).groupby("dataset").mean()

    def sizes(self, protocol: str) -> pd.DataFrame:
        """Return the mean number of columns, with a row per dataset and a column per subset."""
        rows = self.selections.query("protocol == @protocol")
        counts = rows.groupby(["dataset", "subset", "fold"])["selected"].sum()
        sizes = counts.groupby(["dataset", "subset"]).mean().unstack().reindex(columns=METHODS)
        return sizes.assign(initial=rows.groupby("dataset")["column"].nunique())

    def stability(self) -> pd.DataFrame:
        """Return Nogueira's stability of each method's subsets over the nested training sets."""
        nested = self.selections.query("protocol == 'nested'")
        table = pd.DataFrame(index=nested["dataset"].unique(), columns=METHODS, dtype=float)
        for cell, rows in nested.groupby(["dataset", "subset"]):
            table.loc[cell] = stability(
                rows.pivot(index="fold", columns="column", values="selected")
            )
        return table
