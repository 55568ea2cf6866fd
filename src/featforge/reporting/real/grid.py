"""Every selector on every dataset, in one table for each variant."""

import pandas as pd

from featforge.reporting import labels
from featforge.reporting.formats import Output, ShownTable, number
from featforge.reporting.labels import Cast
from featforge.reporting.real.across import metric_titles
from featforge.reporting.real.leaderboard import Judged
from featforge.reporting.standings import SHADES, SIGNS


def grid_table(judged: Judged) -> Output:
    """Return the mean metric by selector and dataset, with the decided verdicts marked."""
    results, cast = judged.results, Cast.of(judged.results)
    names = ["variant", "selector", "dataset", "seeds", "accuracy", "accuracy_verdict"]
    frame, tables = judged.board[names], []
    order = cast.having("user") + cast.having("built-in", "rival") + cast.having("baseline")
    references = " or ".join(dict.fromkeys(map(cast.title, judged.board["reference"])))
    for variant, rows in judged.board.groupby("variant", sort=False):
        verdicts = rows["accuracy_verdict"].where(rows["role"] != "baseline")
        marks = verdicts.map({side: f" ({SIGNS[side]})" for side in SHADES}).fillna("")
        text = (rows["accuracy"].map(number, decimals=3) + marks).where(
            rows["seeds"] > 0, rows["status"]
        )
        rows = rows.assign(text=text, shade=verdicts.map(SHADES))
        shown, shades = (
            rows.pivot(index="selector", columns="dataset", values=values)
            .reindex(index=order, columns=rows["dataset"].unique())
            .fillna("")
            for values in ("text", "shade")
        )
        shown = shown.rename(columns=results.title).reset_index(drop=True)
        shown.insert(0, "Selector", pd.Series(map(cast.title, order)), allow_duplicates=True)
        caption = [
            f"{labels.variant_title(variant)}: mean test {metric_titles(results)}."
            f" {SIGNS['better']} is better than {references} on that dataset, and"
            f" {SIGNS['worse']} worse. The rest are undecided.",
            *dict.fromkeys(labels.shortfall(results, name) for name in results.datasets),
        ]
        roles, classes = [cast.roles[name] for name in order], shades.to_numpy().tolist()
        tables.append(
            ShownTable(labels.sentences(caption), shown, 3, "tables/grid", roles, classes)
        )
    return Output(frame, tables)
