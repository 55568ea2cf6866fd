"""The rows of planted problems, and what every part of their report needs to know of them."""

import pandas as pd

from featforge.evaluation.verdicts.planted import leaderboard, pairs
from featforge.reporting.contest import Contest


class Planted(Contest):
    """Tidy rows with their leaderboard and verdicts. The `headline` rows leave out the twins."""

    def __init__(self, rows: pd.DataFrame, prefix: str = "") -> None:
        super().__init__(leaderboard(rows), pairs(rows), prefix)
        self.rows, self.headline = rows, rows[~rows["twin"]]
        self.n_problems = self.headline["problem"].nunique()
