"""A suite's real track, as each of its learners alone would have it."""

import pandas as pd

from featforge.evaluation.verdicts import planted as verdicts
from featforge.reporting import labels
from featforge.reporting.formats import Output, intervals, number
from featforge.reporting.standings import Standings


def learners_table(track: Standings) -> Output:
    """Return each selector's mean, interval and rank by each learner."""
    boards = _boards(track)
    if not boards:
        return Output(pd.DataFrame(), [])
    shown = {}
    for title, board in boards.items():
        shown[title, "Kappa"] = intervals(board, 3)
        shown[title, "Rank"] = [number(rank, 0) for rank in board["rank"]]
    caption = (
        f"Each learner's mean over {track.basis}, with its 95% interval. Nothing is taken off here"
        " for keeping more than k columns. A failed problem counts as 0."
    )
    frame = pd.concat(boards, names=["learner"]).reset_index()
    return Output(frame, [track.table(caption, pd.DataFrame(shown, track.board.index), "learners")])


def _boards(track: Standings) -> dict[str, pd.DataFrame]:
    learners = [m for m in verdicts.measures_in(track.rows) if m.name != "score" and track.judged]
    return {
        labels.capital(m.title): verdicts.leaderboard(
            track.rows.assign(score=track.rows[m.name].fillna(0))
        ).loc[track.board.index, ["rank", "score", "low", "high"]]
        for m in learners
    }
