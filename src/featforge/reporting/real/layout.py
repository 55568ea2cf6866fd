"""The leaderboard and its tests, laid out for reading: a table for each dataset and variant."""

from collections.abc import Iterator

import pandas as pd

from featforge.evaluation.verdicts.splits import judged
from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.problems.measures import measures_of
from featforge.problems.tasks import TASKS
from featforge.reporting import labels
from featforge.reporting.formats import ShownTable, number, p_value, with_interval
from featforge.reporting.formats import without_empty_columns as filled
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.results import Results

_BOARD = "tables/leaderboard"


def show_leaderboard(results: Results, board: pd.DataFrame) -> Iterator[ShownTable]:
    """Lay out rows of `Judged.board`: the metric, with the subset's size."""
    for (dataset, variant), rows in board.groupby(["dataset", "variant"], sort=False):
        metric, cast = context.metric_title(results, dataset), Cast.of(results, dataset)
        shown = [_performance(results, row, cast) for _, row in rows.iterrows()]
        roles = list(rows["role"])
        if floor := number(rows["accuracy_constant"].mean(), 3):
            name = labels.capital(TASKS[results.task(dataset)].constant_title)
            shown.append({"Selector": name, f"Test {metric}": floor})
            roles.append("baseline")
        caption = [
            f"{_heading(results, dataset, variant, rows)}.",
            context.scored_with(results, dataset),
            _notes(results, dataset, cast),
        ]
        yield ShownTable(labels.sentences(caption), filled(pd.DataFrame(shown)), 2, _BOARD, roles)


def show_redundancy(results: Results, board: pd.DataFrame) -> Iterator[ShownTable]:
    """Lay out rows of `Judged.board`: surplus and recovery."""
    board = board[board["surplus_avoided"].notna()]
    for (dataset, variant), rows in board.groupby(["dataset", "variant"], sort=False):
        cast = Cast.of(results, dataset)
        caption = (
            f"{_heading(results, dataset, variant, rows)}: surplus and recovery, with those of"
            f" random subsets of the same size in round brackets. {_notes(results, dataset, cast)}"
        )
        frame = pd.DataFrame([_redundancy(row, cast) for _, row in rows.iterrows()])
        yield ShownTable(caption, filled(frame), 2, _BOARD, list(rows["role"]))


def show_verdicts(results: Results, verdicts: pd.DataFrame) -> Iterator[ShownTable]:
    """Lay out rows of `Judged.verdicts`."""
    verdicts = verdicts[verdicts["verdict"] != "reference"]
    for (dataset, variant), rows in verdicts.groupby(["dataset", "variant"], sort=False):
        cast, measures = Cast.of(results, dataset), judged(results.metric(dataset))
        tests = [
            {
                "Selector": cast.title(row.selector),
                "Measure": labels.capital(measures[row.measure].title),
                "Paired seeds": row.pairs,
                "Difference": with_interval(
                    row.difference, row.difference_low, row.difference_high, 3, signed=True
                ),
                "p": p_value(row.p),
                "Adjusted p": p_value(row.p_adjusted),
                "Verdict": row.verdict,
                "Note": row.note,
            }
            for row in rows.itertuples()
        ]
        caption = (
            f"{_heading(results, dataset, variant, rows)}: each selector less"
            f" {cast.title(rows['reference'].iloc[0])}, with a 95% interval. The test is Nadeau and"
            " Bengio's corrected t, and Holm's method adjusts p for the number of selectors."
        )
        caption = labels.sentences([caption, labels.shortfall(results, dataset)])
        roles = [cast.roles[name] for name in rows["selector"]]
        yield ShownTable(caption, filled(pd.DataFrame(tests)), 2, "tables/verdicts", roles)


def _heading(results: Results, dataset: str, variant: str, rows: pd.DataFrame) -> str:
    seeds = labels.count(int(rows["seeds"].max()), "seed")
    return f"{results.title(dataset)}, {labels.variant_title(variant)}, {seeds}"


def _notes(results: Results, dataset: str, cast: Cast) -> str:
    verdict = (
        "Square brackets hold 95% intervals. A verdict is against"
        f" {cast.title(results.reference(dataset))}, and gives the number of seeds"
        f" that both finished; it needs {MIN_SEEDS}."
    )
    parts = [verdict, context.dataset_note(results, dataset), labels.shortfall(results, dataset)]
    return labels.sentences(parts)


def _performance(results: Results, row: pd.Series, cast: Cast) -> dict[str, str]:
    metric = results.metric(row["dataset"])
    shown = {
        "Selector": cast.title(row["selector"]),
        f"Test {context.metric_title(results, row['dataset'])}": _estimate(row, "accuracy", 3),
        "Verdict": _verdict(row, "accuracy") if row["seeds"] else row["status"],
    }
    for measure in measures_of("real"):
        if measure.leaderboard and measure.name not in ("accuracy", metric):
            title = labels.capital(measure.title)
            if measure.verdict:
                shown[title] = _estimate(row, measure.name, 3)
                shown[f"{title} verdict"] = _verdict(row, measure.name)
            else:
                shown[title] = number(row[measure.name], 1 if measure.name == "n_selected" else 3)
    if row["variant"] != "original":
        shown["Change from original"] = number(row["accuracy_change"], 3, signed=True)
        shown["Change in size"] = number(row["size_change"], 1, signed=True)
    return shown | {
        "Stability": number(row["stability"]),
        "Converged": f"{row['converged']:.0%}" if row["converged"] < 1 else "",
        "Failed seeds": str(row["failed"] or ""),
        "Seconds": number(row["seconds"], 3),
    }


def _redundancy(row: pd.Series, cast: Cast) -> dict[str, str]:
    def beside_random(measure: str, decimals: int) -> str:
        ours, random = (number(row[name], decimals) for name in (measure, f"{measure}_random"))
        return ours and f"{ours} ({random})"

    return {
        "Selector": cast.title(row["selector"]),
        "Surplus": beside_random("surplus", 1),
        "Surplus avoided": _estimate(row, "surplus_avoided", 1),
        "Surplus verdict": _verdict(row, "surplus_avoided"),
        "Recovery": beside_random("recovery", 2),
        "Recovery gain": _estimate(row, "recovery_gain", 2),
        "Recovery verdict": _verdict(row, "recovery_gain"),
        "Created share": beside_random("created_share", 2),
    }


def _estimate(row: pd.Series, measure: str, decimals: int) -> str:
    return with_interval(row[measure], row[f"{measure}_low"], row[f"{measure}_high"], decimals)


def _verdict(row: pd.Series, measure: str) -> str:
    verdict = row[f"{measure}_verdict"]
    if verdict == "reference":
        return verdict
    # A baseline may read the answer key, so it never wins. The table of tests has its verdict.
    if pd.isna(verdict) or row["role"] == "baseline":
        return ""
    return f"{verdict or 'too few'} ({row[f'{measure}_pairs']})"
