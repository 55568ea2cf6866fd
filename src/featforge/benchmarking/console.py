"""A result as text for a terminal."""

from typing import TYPE_CHECKING

import pandas as pd
from tabulate import tabulate

from featforge.evaluation.verdicts.planted import strengths

if TYPE_CHECKING:
    from featforge.benchmarking.result import BenchmarkResult

_HEADINGS = {
    "cost_of_redundancy": "cost of\nredundancy",
    "cost_of_decoys": "cost of\ndecoys",
    "parents_found": "parents\nfound",
}
_UNSHOWN = ("rank", "role", "own_size", "problems", "false_share", "stand_in_share", "decoy_share")


def own_sizes(board: pd.DataFrame) -> pd.Series:
    """Say which ranked selectors chose their own size where there was a k."""
    return (board["role"] != "baseline") & board.get("own_size", False)


def leaderboard_text(board: pd.DataFrame) -> str:
    """Lay out a leaderboard, without the columns that have nothing to say."""
    board = board.assign(own_size=own_sizes(board))
    shown = board[[name for name in board if name not in _UNSHOWN]]
    shown = shown.dropna(axis=1, how="all").rename(columns=_HEADINGS)
    if not board["failed"].any():
        shown = shown.drop(columns="failed")
    digits = {"size": ".1f", "failed": ".0f", "seconds": ".2f"}
    rows = [
        [
            "base" if row["role"] == "baseline" else str(row["rank"]),
            f"{name}{' *' if row['own_size'] else ''}",
            *(
                "" if pd.isna(v) else format(v, digits.get(c, ".3f"))
                for c, v in shown.loc[name].items()
            ),
        ]
        for name, row in board.iterrows()
    ]
    align = ["right", "left", *["right"] * shown.shape[1]]
    table = tabulate(rows, ["", "selector", *shown], disable_numparse=True, colalign=align)
    key = [
        "low and high bound the score's 95% interval.",
        "A base is a baseline, and isn't ranked.",
    ]
    if board["own_size"].any():
        key.append("* chose its own size, where the others were told k.")
    return f"{table}\n{' '.join(key)}"


def strengths_text(result: "BenchmarkResult", selector: str) -> str:
    """Say where a selector is strong and where it breaks, if the problems have challenges."""
    if "challenge" not in result.scores:
        return ""
    rows = result.scores[result.scores["selector"].isin(result.leaderboard.index)]
    mark = " (own size)" * bool(own_sizes(result.leaderboard)[selector])
    text = strengths(rows, selector)
    return text and selector + mark + text.removeprefix(selector)


def verdict_text(result: "BenchmarkResult", selector: str) -> str:
    """Say how one selector did against the rest, and where it failed."""
    own_size = own_sizes(result.leaderboard)
    marked = {name: f"{name} (own size)" if own else name for name, own in own_size.items()}
    verdicts = result.compare(selector)["verdict"].rename(marked)
    phrases = {"better": "better than", "worse": "worse than", "undecided": "undecided against"}
    lines = [
        f"{marked[selector]} is {phrase} {', '.join(rivals)}."
        for verdict, phrase in phrases.items()
        if len(rivals := verdicts.index[verdicts == verdict])
    ]
    if result.leaderboard.at[selector, "role"] != "user":  # A user's is under the leaderboard.
        lines += filter(None, [strengths_text(result, selector)])
    own = result.scores[result.scores["selector"] == selector]
    messages = own.loc[own["status"] != "ok", "message"]
    if len(messages):
        lines.append(f"{selector} failed {len(messages)} of {len(own)} times: {messages.mode()[0]}")
    return "\n".join(lines)
