"""The leaderboard, its tests and the mean ranks, laid out for reading."""

import pandas as pd

from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.reporting import labels
from featforge.reporting.formats import Table, number, with_interval
from featforge.reporting.results import Results

_MEASURES = {
    "accuracy": "Accuracy",
    "surplus_avoided": "Surplus avoided",
    "recovery_gain": "Recovery gain",
}


def show_leaderboard(results: Results, board: pd.DataFrame) -> list[Table]:
    """Return, for each dataset and variant, a table of accuracy and one of redundancy."""
    tables = []
    for (dataset, variant), rows in board.groupby(["dataset", "variant"], sort=False):
        heading = _heading(results, dataset, variant, rows)
        notes = labels.sentences(
            [
                "Square brackets hold 95% intervals. A verdict is against"
                f" {labels.selector_title(rows['reference'].iloc[0])}, with the number of paired"
                f" seeds; it needs {MIN_SEEDS}.",
                labels.shortfall(results, dataset),
            ]
        )
        metric = labels.metric_title(results, dataset)
        accuracy = pd.DataFrame([_accuracy(row, metric) for _, row in rows.iterrows()])
        accuracy = accuracy.loc[:, (accuracy != "").any()]
        tables.append(Table(f"{heading}: {metric} and size. {notes}", accuracy))
        judged = rows[rows["surplus_avoided"].notna()]
        if len(judged):
            caption = f"{heading}: redundancy, beside random subsets of the same size. {notes}"
            tables.append(
                Table(caption, pd.DataFrame([_redundancy(r) for _, r in judged.iterrows()]))
            )
    return tables


def show_verdicts(results: Results, verdicts: pd.DataFrame) -> list[Table]:
    """Return, for each dataset and variant, the tests behind the verdicts."""
    tables = []
    for (dataset, variant), rows in verdicts.groupby(["dataset", "variant"], sort=False):
        tests = [
            {
                "Measure": _MEASURES[row["measure"]],
                "Selector": labels.selector_title(row["selector"]),
                "Pairs": row["pairs"],
                "Difference": with_interval(
                    row["difference"], row["difference_low"], row["difference_high"], 3, signed=True
                ),
                "p": _p(row["p"]),
                "Adjusted p": _p(row["p_adjusted"]),
                "Verdict": row["verdict"],
                "Note": row["note"],
            }
            for _, row in rows[rows["verdict"] != "reference"].iterrows()
        ]
        caption = (
            f"{_heading(results, dataset, variant, rows)}: each selector less"
            f" {labels.selector_title(rows['reference'].iloc[0])}, by the corrected t on paired"
            " seeds, with Holm's adjustment within each measure."
        )
        if tests:
            caption = labels.sentences([caption, labels.shortfall(results, dataset)])
            frame = pd.DataFrame(tests)
            tables.append(Table(caption, frame.loc[:, (frame != "").any()]))
    return tables


def show_ranks(results: Results, ranks: pd.DataFrame) -> list[Table]:
    """Return, for each variant, the selectors' mean ranks."""
    seeds = ", ".join(
        f"{results.title(name)} {results.rows('scores', name)['seed'].nunique()}"
        for name in results.datasets
    )
    tables = []
    for variant, rows in ranks.groupby("variant", sort=False):
        table = pd.DataFrame(index=pd.Index(rows["selector"].unique(), name="Selector"))
        for measure, part in rows.groupby("measure", sort=False):
            heading = f"{_MEASURES[measure]} ({labels.count(part['datasets'].max(), 'dataset')})"
            table[heading] = part.set_index("selector")["mean_rank"]
        table = table.sort_values(table.columns[0], kind="stable")
        caption = labels.sentences(
            [
                f"{labels.variant_title(variant)}: mean rank across datasets, where 1 is best.",
                "A selector that lacks a dataset has no rank." * bool(table.isna().any(axis=None)),
                "On redundancy, all that don't beat chance are last." * (table.shape[1] > 1),
                f"Seeds: {seeds}.",
                *dict.fromkeys(labels.shortfall(results, name) for name in results.datasets),
            ]
        )
        tables.append(Table(caption, table.rename(index=labels.selector_title).reset_index()))
    return tables


def _heading(results: Results, dataset: str, variant: str, rows: pd.DataFrame) -> str:
    seeds = labels.count(int(rows["seeds"].max()), "seed")
    return f"{results.title(dataset)}, {labels.variant_title(variant)}, {seeds}"


def _accuracy(row: pd.Series, metric: str) -> dict[str, str]:
    augmented = row["variant"] != "original"
    return {
        "Selector": labels.selector_title(row["selector"]),
        "Seeds": f"{row['seeds']}" + (f" ({row['failed']} failed)" if row["failed"] else ""),
        f"Test {metric}": _estimate(row, "accuracy", 3),
        "Verdict": _verdict(row, "accuracy") if row["seeds"] else row["status"],
        "Change from original": number(row["accuracy_change"], 3, signed=True) * augmented,
        "Size": number(row["n_selected"], 1),
        "Size change": number(row["size_change"], 1, signed=True) * augmented,
        "Stability": number(row["stability"]),
        "Seconds": number(row["seconds"], 3),
    }


def _redundancy(row: pd.Series) -> dict[str, str]:
    def beside_random(measure: str, decimals: int) -> str:
        ours, random = (number(row[name], decimals) for name in (measure, f"{measure}_random"))
        return ours and f"{ours} ({random})"

    return {
        "Selector": labels.selector_title(row["selector"]),
        "Surplus (random)": beside_random("surplus", 1),
        "Surplus avoided": _estimate(row, "surplus_avoided", 1),
        "Beats chance": row["surplus_avoided_beats_chance"],
        "Surplus verdict": _verdict(row, "surplus_avoided"),
        "Recovery (random)": beside_random("recovery", 2),
        "Recovery gain": _estimate(row, "recovery_gain", 2),
        "Recovery verdict": _verdict(row, "recovery_gain"),
        "Created share (random)": beside_random("created_share", 2),
    }


def _estimate(row: pd.Series, measure: str, decimals: int) -> str:
    return with_interval(row[measure], row[f"{measure}_low"], row[f"{measure}_high"], decimals)


def _verdict(row: pd.Series, measure: str) -> str:
    verdict = row[f"{measure}_verdict"]
    if verdict == "reference":
        return verdict
    return f"{verdict or 'too few'} ({row[f'{measure}_pairs']})"


def _p(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, 3)
