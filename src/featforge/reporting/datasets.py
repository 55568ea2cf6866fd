"""Real labels, dataset by dataset: each selector against a reference, and its ranks across them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import permutations

import numpy as np
import pandas as pd

from featforge.augment.catalogue import VARIANTS
from featforge.evaluation.verdicts import splits
from featforge.evaluation.verdicts.statistics import MIN_SEEDS, Friedman, corrected_t
from featforge.problems.measures import measures_of
from featforge.reporting import labels, notes, outputs
from featforge.reporting.blocks import Chart
from featforge.reporting.formats import (
    SHADES,
    SIGNS,
    Output,
    ShownTable,
    number,
    p_value,
    with_interval,
    without_empty_columns,
)
from featforge.reporting.labels import Selectors
from featforge.reporting.results import DatasetResults, Results
from featforge.reporting.standings import limits

_KEYS = ["dataset", "variant", "selector"]
_PER_MEASURE = ("low", "high", "verdict", "pairs", "p_adjusted", "beats_chance")

#: A table for each dataset and variant.
ByCase = dict[tuple[str, str], ShownTable]
#: Given one case's dataset and rows, it returns the rest of their caption, and their cells.
_LayOut = Callable[[DatasetResults, pd.DataFrame], tuple[str, pd.DataFrame]]


class Datasets:
    """A run's scores on real labels, with the verdicts and the leaderboard that tables share."""

    def __init__(self, results: Results) -> None:
        self.results, self.selectors = results, results.selectors
        self.all = list(results.datasets.values())

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Every comparison with the reference, by dataset, variant, measure and selector."""
        parts = [
            splits.verdicts(
                each.rows("scores", variant), each.reference, each.test_ratio, each.metric_name
            ).assign(dataset=each.name, variant=variant)
            for each in self.all
            for variant in each.variants
        ]
        columns = ["dataset", "variant", *splits.COLUMNS]
        return pd.concat(parts or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]

    @cached_property
    def board(self) -> pd.DataFrame:
        """A row per dataset, variant and selector: the best first, and the baselines last."""
        tested = list(splits.tested_measures())
        means = [m.name for m in measures_of("real") if m.name not in tested] + ["seconds"]
        rows = [row for dataset in self.all for row in _standings(dataset, means)]
        table = pd.DataFrame(rows, columns=[*_KEYS, "reference", "status", "seeds", "failed"])
        for measure in tested:
            part = self.verdicts[self.verdicts["measure"] == measure].set_index(_KEYS)
            named = {"mean": measure} | {name: f"{measure}_{name}" for name in _PER_MEASURE}
            if measure not in splits.OVER_CHANCE:
                del named["beats_chance"]
            table = table.join(part[list(named)].rename(columns=named), on=_KEYS)
        table = table.join(pd.DataFrame(rows, columns=[*means, "stability"], dtype=float))
        table["role"] = [row["role"] for row in rows]
        cases = table.groupby(["dataset", "variant"], sort=False)
        datasets = self.results.datasets
        ordered = [_best_first(own, "accuracy", datasets[name]) for (name, _), own in cases]
        return pd.concat(ordered or [table], ignore_index=True)

    @cached_property
    def references(self) -> str:
        """The name of the selector that the others are compared with."""
        return " or ".join(dict.fromkeys(map(self.selectors.title, self.board["reference"])))

    @cached_property
    def focus(self) -> tuple[str, list[DatasetResults]]:
        """The variant and the datasets that open the report.

        That is the commonest variant with created columns. Its datasets are those with the
        commonest metric and, if there are any, with enough seeds for a verdict.
        """
        counts = Counter(variant for dataset in self.all for variant in dataset.variants)
        variant = max(counts, key=lambda v: (v in VARIANTS and VARIANTS[v].creates, counts[v]))
        datasets = [each for each in self.all if variant in each.variants]
        datasets = [each for each in datasets if each.seeds >= MIN_SEEDS] or datasets
        metric = Counter(each.metric for each in datasets).most_common(1)[0][0]
        datasets = [each for each in datasets if each.metric == metric]
        # A metric with no upper bound is in the target's units, which datasets don't share.
        return variant, datasets[:1] if math.isinf(metric.bounds[1]) else datasets

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each selector's mean over the `focus`, with a 95% interval, in the board's order.

        Datasets are independent, so the squares of their intervals' half-widths add up.
        """
        (variant, datasets), found = self.focus, []
        scores = pd.concat(each.rows("scores", variant) for each in datasets)
        for selector, role in Selectors.joined([d.selectors for d in datasets]).roles.items():
            rows = scores[scores["selector"] == selector]
            done = rows[rows["status"] == "ok"]
            parts = [
                corrected_t(done.loc[done["dataset"] == each.name, "accuracy"], each.test_ratio)
                for each in datasets
            ]
            mean = np.mean([part.mean for part in parts])
            half = math.hypot(*(part.high - part.mean for part in parts)) / len(parts)
            failed = (~rows["status"].isin(["ok", "skipped"])).sum()
            ends = np.clip([mean - half, mean + half], *datasets[0].metric.bounds)
            found.append((selector, role, mean, *ends, done["dataset"].nunique(), failed))
        names = ["selector", "role", "mean", "low", "high", "datasets", "failed"]
        table = pd.DataFrame(found, columns=names).assign(variant=variant)
        return _best_first(table, "mean", datasets[0]).reset_index(drop=True)

    @cached_property
    def ranks(self) -> dict[tuple[str, str], pd.DataFrame]:
        """By variant and measure, each selector's rank on each dataset, without the baselines."""
        ratios = {each.name: each.test_ratio for each in self.all}
        metrics = {each.name: each.metric_name for each in self.all}
        return {
            (variant, measure): splits.ranks(rows, measure, ratios, metrics)
            for variant, rows in self._competing().groupby("variant", sort=False)
            for measure in splits.tested_measures()
        }

    @cached_property
    def friedman(self) -> dict[str, Friedman]:
        """The test of the ranks on the metric, for each variant that allows it."""
        tests = {
            variant: Friedman(ranks.dropna(axis=1))
            for (variant, measure), ranks in self.ranks.items()
            if measure == "accuracy"
        }
        return {variant: test for variant, test in tests.items() if not math.isnan(test.p)}

    def chart(self) -> Chart:
        """Return `means` as a chart."""
        variant, datasets = self.focus
        metric, remarks = datasets[0].metric, []
        for failed, had in self.means[["failed", "datasets"]].to_numpy():
            lacking = f"on {had} of {len(datasets)}" if had else "skipped"
            remarks.append(f"{failed} failed" if failed else lacking if had < len(datasets) else "")
        rows = self.means[["role", "mean", "low", "high"]].rename(columns={"mean": "value"})
        rows = rows.assign(title=self.means["selector"].map(self.selectors.title), note=remarks)
        caption = [f"Means over {labels.listed(d.title for d in datasets)}, with 95% intervals."]
        if len(datasets) < len(self.all):
            caption.append("The other datasets have too few seeds, or can't share this axis.")
        caption.append(notes.of_means(*datasets))
        if "baseline" in set(rows["role"]):
            caption.append(labels.BASELINES)
        on = "" if variant == "original" else f", {labels.variant_title(variant)}"
        axis = f"Test {metric.title}{on} ({metric.better} is better)"
        ends, stems = limits(rows, metric.bounds), (outputs.OVERVIEW, "tables/overview")
        return Chart(labels.sentences(caption), rows, axis, ends, 3, *stems)

    @cached_property
    def leaderboards(self) -> ByCase:
        """The metric, with the subset's size."""
        return self._by_case("leaderboard", self.board, _performance)

    @cached_property
    def redundancies(self) -> ByCase:
        """Surplus and recovery."""
        board = self.board.dropna(subset="surplus_avoided")
        return self._by_case("leaderboard", board, _redundancy)

    @cached_property
    def tests(self) -> ByCase:
        """The differences and p-values behind the verdicts."""
        return self._by_case("verdicts", self.verdicts.query("verdict != 'reference'"), _tests)

    def summary_table(self) -> Output:
        """Return the mean and standard deviation over seeds of the metric and subset size."""
        results, tables = self.results, []
        means = (results["scores"].query("status == 'ok'").groupby(_KEYS)).agg(
            accuracy=("accuracy", "mean"),
            accuracy_sd=("accuracy", "std"),
            n_selected=("n_selected", "mean"),
            n_selected_sd=("n_selected", "std"),
        )
        frame = self.board[[*_KEYS, "seeds"]].join(means, on=_KEYS)
        selectors = self.selectors.baselines_last()
        for name, rows in frame.groupby("dataset", sort=False):
            dataset, most = results.datasets[name], rows["seeds"].max()
            rows = rows.assign(cell=[_summary(row, most) for _, row in rows.iterrows()])
            cells = selectors.matrix(rows, "variant", "cell").rename(columns=labels.variant_title)
            lead = (
                f"{dataset.title}, {labels.count(most, 'seed')}: mean test {dataset.metric.title}"
                " \N{PLUS-MINUS SIGN} its standard deviation, and in brackets the mean size."
            )
            said = notes.of_means(dataset), notes.shortfall(dataset), notes.gaps(dataset)
            tables.append(selectors.table(labels.sentences([lead, *said]), cells))
        return Output(frame, tables)

    def grid_table(self) -> Output:
        """Return the mean metric by selector and dataset, with the decided verdicts marked."""
        selectors, tables = self.selectors.baselines_last(), []
        for variant, rows in self.board.groupby("variant", sort=False):
            verdicts = rows["accuracy_verdict"]
            marks = verdicts.map({side: f" ({SIGNS[side]})" for side in SHADES}).fillna("")
            text = rows["accuracy"].map(number, decimals=3) + marks
            rows = rows.assign(text=text.where(rows["seeds"] > 0, rows["status"]))
            cells = selectors.matrix(rows, "dataset", "text").rename(columns=self.results.title)
            shades = selectors.matrix(rows.assign(shade=verdicts.map(SHADES)), "dataset", "shade")
            caption = self._of_variant(
                variant,
                f"mean test {notes.metric_titles(self.results)}. {SIGNS['better']} is better than"
                f" {self.references} on that dataset, and {SIGNS['worse']} worse. The others"
                " are undecided, or have too few seeds for a verdict.",
            )
            tables.append(selectors.table(caption, cells, shades))
        names = ["variant", "selector", "dataset", "seeds", "accuracy", "accuracy_verdict"]
        return Output(self.board[names], tables)

    def ranks_table(self) -> Output:
        """Return each selector's mean rank across datasets, by variant and measure."""
        found = [
            (variant, measure, selector, own.mean(), own.count())
            for (variant, measure), ranks in self.ranks.items()
            for selector, own in ranks.items()
        ]
        names = ["variant", "measure", "selector", "mean_rank", "datasets"]
        frame, tables = pd.DataFrame(found, columns=names), []
        p = frame["variant"].map({variant: test.p for variant, test in self.friedman.items()})
        frame["friedman_p"] = p.where(frame["measure"] == "accuracy")
        titles = {name: measure.title for name, measure in splits.tested_measures().items()}
        titles["accuracy"] = notes.metric_titles(self.results)
        for variant, rows in frame.groupby("variant", sort=False):
            cells = self.selectors.matrix(rows, "measure", "mean_rank")
            counts = rows.groupby("measure")["datasets"].max()
            cells = cells.sort_values(cells.columns[0], kind="stable")
            cells.columns = [
                f"{labels.capital(titles[name])} ({labels.count(counts[name], 'dataset')})"
                for name in cells
            ]
            said = ["mean rank across datasets, where 1 is best."]
            if test := self.friedman.get(variant):
                said.append(f"Friedman's test on the first column: {friedman_clause(test)}.")
            if cells.isna().any(axis=None):
                said.append("A selector that lacks a dataset has no rank.")
            if rows["measure"].isin(splits.OVER_CHANCE).any():
                said.append("On surplus and recovery, all that don't beat random subsets are last.")
            caption = self._of_variant(variant, *said)
            tables.append(self.selectors.table(caption, cells))
        return Output(frame, tables)

    def wins_table(self) -> Output:
        """Count each selector's wins, ties and losses by dataset, on seeds that both finished."""
        found, tables = [], []
        done = self._competing().query("status == 'ok'")
        for variant, rows in done.groupby("variant", sort=False):
            by_seed = [
                _direction(self.results.datasets[name])
                * own.pivot(index="seed", columns="selector", values="accuracy")
                for name, own in rows.groupby("dataset", sort=False)
            ]
            gaps = pd.DataFrame(
                {(a, b): (own[a] - own[b]).mean() for a, b in permutations(own, 2)}
                for own in by_seed
            )
            for pair, gap in gaps.round(12).items():
                found.append((variant, *pair, (gap > 0).sum(), (gap == 0).sum(), (gap < 0).sum()))
        counts = ["wins", "ties", "losses"]
        frame = pd.DataFrame(found, columns=["variant", "selector", "rival", *counts])
        for variant, rows in frame.groupby("variant", sort=False):
            lead = (rows["wins"] - rows["losses"]).groupby(rows["selector"], sort=False).sum()
            selectors = self.selectors.among(lead.sort_values(ascending=False, kind="stable").index)
            rows = rows.assign(text=rows[counts].astype(str).agg("\N{EN DASH}".join, axis=1))
            cells = selectors.matrix(rows, "rival", "text")[list(selectors.roles)]
            caption = self._of_variant(
                variant,
                "the row's wins, ties and losses against the column, counting datasets by mean"
                f" {notes.metric_titles(self.results)}. However small, a gap counts, so these are"
                " no verdicts.",
            )
            cells = cells.rename(columns=selectors.title)
            tables.append(selectors.table(caption, cells, cells.map(lambda _: "n")))
        return Output(frame, tables)

    def _competing(self) -> pd.DataFrame:
        scores = self.results["scores"]
        return scores[~scores["selector"].isin(self.selectors.having("baseline"))]

    def _of_variant(self, variant: str, *said: str) -> str:
        budgets = dict.fromkeys(map(notes.shortfall, self.all))
        return labels.sentences([f"{labels.variant_title(variant)}:", *said, *budgets])

    def _by_case(self, name: str, frame: pd.DataFrame, lay_out: _LayOut) -> ByCase:
        badges = ["Verdict", "Surplus verdict", "Recovery verdict"]
        badges += [f"{labels.capital(m.title)} verdict" for m in measures_of("real")]
        found, roles = {}, self.selectors.roles
        for (dataset, variant), rows in frame.groupby(["dataset", "variant"], sort=False):
            about, cells = lay_out(self.results.datasets[dataset], rows.set_index("selector"))
            seeds = labels.count(int(rows["seeds"].max()), "seed")
            case = f"{self.results.title(dataset)}, {labels.variant_title(variant)}, {seeds}"
            # The constant prediction has a row too, and is no selector of the run.
            own = {each: roles.get(each, "baseline") for each in cells.index}
            selectors = Selectors(own, self.selectors.own_size)
            table = selectors.table(f"{case}{about}".strip(), without_empty_columns(cells))
            found[dataset, variant] = table._replace(stem=f"tables/{name}", badges=badges)
        return found


def friedman_clause(test: Friedman) -> str:
    """Return a test's size and result."""
    return f"{len(test.ranks)} datasets, p {'< 0.001' if test.p < 0.001 else f'= {test.p:.3f}'}"


def _direction(dataset: DatasetResults) -> int:
    return 1 if dataset.metric.better == "higher" else -1


def _best_first(rows: pd.DataFrame, column: str, dataset: DatasetResults) -> pd.DataFrame:
    loss = -_direction(dataset) * rows[column].astype(float).round(12)
    order = pd.DataFrame({"baseline": rows["role"] == "baseline", "loss": loss})
    return rows.loc[order.sort_values(list(order)).index]


def _standings(dataset: DatasetResults, means: list[str]) -> Iterator[dict[str, object]]:
    for variant in dataset.variants:
        scores = dataset.rows("scores", variant)
        n_groups = dataset.rows("columns", variant)["group"].nunique()
        chosen = dict(list(dataset.rows("selections", variant).groupby("selector")))
        for selector, role in dataset.selectors.roles.items():
            rows = scores[scores["selector"] == selector]
            done = rows[rows["status"] == "ok"]
            failed = int((~rows["status"].isin(["ok", "skipped"])).sum())
            absent = "skipped" if selector in dataset.skipped else "no result"
            stability = math.nan
            if selector in chosen:
                stability = splits.group_stability(chosen[selector], done["seed"], n_groups)
            yield {
                "dataset": dataset.name,
                "variant": variant,
                "selector": selector,
                "role": role,
                "reference": dataset.reference,
                "status": "ok" if len(done) else "failed" if failed else absent,
                "seeds": len(done),
                "failed": failed,
                "stability": stability,
                **done[means].mean(),
            }


def _how_to_read(dataset: DatasetResults) -> str:
    verdict = (
        "Square brackets hold 95% intervals. A verdict is against"
        f" {dataset.selectors.title(dataset.reference)}, and gives the number of seeds"
        f" that both finished; it needs {MIN_SEEDS}."
    )
    return labels.sentences([verdict, dataset.note, notes.shortfall(dataset)])


def _performance(dataset: DatasetResults, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    metric = f"Test {dataset.metric.title}"
    cells = pd.DataFrame({metric: _estimates(rows, "accuracy", 3)})
    cells["Verdict"] = _verdicts(rows, "accuracy").where(rows["seeds"] > 0, rows["status"])
    said = ("accuracy", dataset.metric_name)
    for measure in (m for m in measures_of("real") if m.leaderboard and m.name not in said):
        name, title = measure.name, labels.capital(measure.title)
        if measure.verdict:
            cells[title] = _estimates(rows, name, 3)
            cells[f"{title} verdict"] = _verdicts(rows, name)
        else:
            cells[title] = rows[name].map(number, decimals=1 if name == "n_selected" else 3)
    if (rows["variant"] != "original").all():
        signed = partial(number, signed=True)
        cells["Change from original"] = rows["accuracy_change"].map(signed, decimals=3)
        cells["Change in size"] = rows["size_change"].map(signed, decimals=1)
    cells["Stability"] = rows["stability"].map(number)
    cells["Converged"] = [f"{share:.0%}" if share < 1 else "" for share in rows["converged"]]
    cells["Failed seeds"] = [str(n or "") for n in rows["failed"]]
    cells["Seconds"] = rows["seconds"].map(number, decimals=3)
    if floor := number(rows["accuracy_constant"].mean(), 3):
        name = labels.capital(dataset.task.constant_title)
        cells = pd.concat([cells, pd.DataFrame({metric: floor}, [name])])
    return f". {notes.scored_with(dataset)} {_how_to_read(dataset)}", cells


def _redundancy(dataset: DatasetResults, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    def beside_random(measure: str, decimals: int) -> list[str]:
        both = rows[[measure, f"{measure}_random"]].map(number, decimals=decimals)
        return [ours and f"{ours} ({random})" for ours, random in both.to_numpy()]

    cells = {
        "Surplus": beside_random("surplus", 1),
        "Surplus avoided": _estimates(rows, "surplus_avoided", 1),
        "Surplus verdict": _verdicts(rows, "surplus_avoided"),
        "Recovery": beside_random("recovery", 2),
        "Recovery gain": _estimates(rows, "recovery_gain", 2),
        "Recovery verdict": _verdicts(rows, "recovery_gain"),
        "Created share": beside_random("created_share", 2),
    }
    about = (
        ": surplus and recovery, with those of random subsets of the same size in round"
        f" brackets. {_how_to_read(dataset)}"
    )
    return about, pd.DataFrame(cells)


def _tests(dataset: DatasetResults, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    measures = splits.tested_measures(dataset.metric_name)
    cells = {
        "Measure": [labels.capital(measures[name].title) for name in rows["measure"]],
        "Paired seeds": rows["pairs"],
        "Difference": _estimates(rows, "difference", 3, signed=True),
        "p": rows["p"].map(p_value),
        "Adjusted p": rows["p_adjusted"].map(p_value),
        "Verdict": rows["verdict"],
        "Note": rows["note"],
    }
    about = (
        f": each selector less {dataset.selectors.title(dataset.reference)}, with a 95%"
        " interval. The test is Nadeau and Bengio's corrected t, and Holm's method adjusts p"
        f" for the number of selectors. {notes.shortfall(dataset)}"
    )
    return about, pd.DataFrame(cells)


def _estimates(rows: pd.DataFrame, name: str, decimals: int, *, signed: bool = False) -> pd.Series:
    numbers = rows[[name, f"{name}_low", f"{name}_high"]].to_numpy(float)
    texts = [with_interval(mean, low, high, decimals, signed=signed) for mean, low, high in numbers]
    return pd.Series(texts, rows.index)


def _verdicts(rows: pd.DataFrame, measure: str) -> pd.Series:
    verdicts = rows[f"{measure}_verdict"].astype("string").replace("", "too few")
    counted = verdicts + " (" + rows[f"{measure}_pairs"].astype("string") + ")"
    return counted.mask(verdicts.isin(["reference"]), "reference").fillna("")


def _summary(row: pd.Series, most: int) -> str:
    if not row["seeds"]:
        return ""
    spread = f" \N{PLUS-MINUS SIGN} {number(row['accuracy_sd'], 3)}" if row["seeds"] > 1 else ""
    fewer = f", {labels.count(row['seeds'], 'seed')}" if row["seeds"] < most else ""
    return f"{number(row['accuracy'], 3)}{spread} ({number(row['n_selected'], 1)}{fewer})"
