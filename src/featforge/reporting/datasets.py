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
from featforge.problems.tasks import METRICS, TASKS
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
from featforge.reporting.results import Results
from featforge.reporting.standings import limits

_KEYS = ["dataset", "variant", "selector"]
_PER_MEASURE = {
    "mean": "",
    "low": "_low",
    "high": "_high",
    "verdict": "_verdict",
    "pairs": "_pairs",
    "p_adjusted": "_p_adjusted",
    "beats_chance": "_beats_chance",
}

#: A table for each dataset and variant.
ByCase = dict[tuple[str, str], ShownTable]
#: Given one case's dataset and rows, it returns the rest of their caption, and their cells.
_LayOut = Callable[[str, pd.DataFrame], tuple[str, pd.DataFrame]]


class Datasets:
    """A run's scores on real labels, with the verdicts and the leaderboard that tables share."""

    def __init__(self, results: Results) -> None:
        self.results, self.selectors = results, Selectors.of(results)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Every comparison with the reference, by dataset, variant, measure and selector."""
        results = self.results
        parts = [
            splits.verdicts(
                scores, results.reference(name), results.test_ratio(name), results.metric(name)
            ).assign(dataset=name, variant=variant)
            for name, variant, scores in self._cases()
        ]
        columns = ["dataset", "variant", *splits.COLUMNS]
        return pd.concat(parts or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]

    @cached_property
    def board(self) -> pd.DataFrame:
        """A row per dataset, variant and selector: the best first, and the baselines last."""
        tested = list(splits.tested_measures())
        means = [m.name for m in measures_of("real") if m.name not in tested] + ["seconds"]
        rows = [row for case in self._cases() for row in self._standing(*case, means)]
        table = pd.DataFrame(rows, columns=[*_KEYS, "reference", "status", "seeds", "failed"])
        for measure in tested:
            part = self.verdicts[self.verdicts["measure"] == measure].set_index(_KEYS)
            named = {name: measure + suffix for name, suffix in _PER_MEASURE.items()}
            if measure not in splits.OVER_CHANCE:
                del named["beats_chance"]
            table = table.join(part[list(named)].rename(columns=named), on=_KEYS)
        table = table.join(pd.DataFrame(rows, columns=[*means, "stability"], dtype=float))
        table["role"] = [row["role"] for row in rows]
        cases = table.groupby(["dataset", "variant"], sort=False)
        ordered = [self._best_first(own, "accuracy", name) for (name, _), own in cases]
        return pd.concat(ordered or [table], ignore_index=True)

    @cached_property
    def references(self) -> str:
        """The name of the selector that the others are compared with."""
        return " or ".join(dict.fromkeys(map(self.selectors.title, self.board["reference"])))

    @cached_property
    def focus(self) -> tuple[str, list[str]]:
        """The variant and the datasets that open the report.

        That is the commonest variant with created columns. Its datasets are those with the
        commonest metric and, if there are any, with enough seeds for a verdict.
        """
        results = self.results
        counts = Counter(variant for name in results.datasets for variant in results.variants(name))
        variant = max(counts, key=lambda v: (v in VARIANTS and VARIANTS[v].creates, counts[v]))
        datasets = [name for name in results.datasets if variant in results.variants(name)]
        enough = [d for d in datasets if results.rows("scores", d)["seed"].nunique() >= MIN_SEEDS]
        metric = Counter(map(results.metric, enough or datasets)).most_common(1)[0][0]
        datasets = [name for name in enough or datasets if results.metric(name) == metric]
        # A metric with no upper bound is in the target's units, which datasets don't share.
        return variant, datasets[:1] if math.isinf(METRICS[metric].bounds[1]) else datasets

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each selector's mean over the `focus`, with a 95% interval, in the board's order.

        Datasets are independent, so the squares of their intervals' half-widths add up.
        """
        results, (variant, datasets) = self.results, self.focus
        bounds = METRICS[results.metric(datasets[0])].bounds
        scores = results["scores"].query("variant == @variant and dataset in @datasets")
        found = []
        for selector, role in Selectors.of(results, *datasets).roles.items():
            rows = scores[scores["selector"] == selector]
            done = rows[rows["status"] == "ok"]
            parts = [
                corrected_t(done.loc[done["dataset"] == name, "accuracy"], results.test_ratio(name))
                for name in datasets
            ]
            mean = np.mean([part.mean for part in parts])
            half = math.hypot(*(part.high - part.mean for part in parts)) / len(parts)
            failed = (~rows["status"].isin(["ok", "skipped"])).sum()
            ends = np.clip([mean - half, mean + half], *bounds)
            found.append((selector, role, mean, *ends, done["dataset"].nunique(), failed))
        names = ["selector", "role", "mean", "low", "high", "datasets", "failed"]
        table = pd.DataFrame(found, columns=names).assign(variant=variant)
        return self._best_first(table, "mean", datasets[0]).reset_index(drop=True)

    @cached_property
    def ranks(self) -> dict[tuple[str, str], pd.DataFrame]:
        """By variant and measure, each selector's rank on each dataset, without the baselines."""
        ratios = {name: self.results.test_ratio(name) for name in self.results.datasets}
        metrics = {name: self.results.metric(name) for name in self.results.datasets}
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
        results, (variant, datasets) = self.results, self.focus
        metric, remarks = METRICS[results.metric(datasets[0])], []
        for failed, had in self.means[["failed", "datasets"]].to_numpy():
            lacking = f"on {had} of {len(datasets)}" if had else "skipped"
            remarks.append(f"{failed} failed" if failed else lacking if had < len(datasets) else "")
        rows = self.means[["role", "mean", "low", "high"]].rename(columns={"mean": "value"})
        rows = rows.assign(title=self.means["selector"].map(self.selectors.title), note=remarks)
        caption = [f"Means over {labels.listed(map(results.title, datasets))}, with 95% intervals."]
        if len(datasets) < len(results.datasets):
            caption.append("The other datasets have too few seeds, or can't share this axis.")
        caption.append(notes.of_means(results, *datasets))
        if "baseline" in set(rows["role"]):
            caption.append(labels.BASELINES)
        on = "" if variant == "original" else f", {labels.variant_title(variant)}"
        axis = f"Test {metric.title}{on} ({metric.better} is better)"
        ends, stems = limits(rows, metric.bounds), (outputs.OVERVIEW, "tables/overview")
        return Chart(
            labels.sentences(caption), rows, axis, ends, 3, *stems, labels.key(rows["role"])
        )

    @cached_property
    def leaderboards(self) -> ByCase:
        """The metric, with the subset's size."""
        return self._by_case("leaderboard", self.board, self._performance)

    @cached_property
    def redundancies(self) -> ByCase:
        """Surplus and recovery."""
        board = self.board.dropna(subset="surplus_avoided")
        return self._by_case("leaderboard", board, self._redundancy)

    @cached_property
    def tests(self) -> ByCase:
        """The differences and p-values behind the verdicts."""
        return self._by_case("verdicts", self.verdicts.query("verdict != 'reference'"), self._tests)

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
        for dataset, rows in frame.groupby("dataset", sort=False):
            most = rows["seeds"].max()
            rows = rows.assign(cell=[_summary(row, most) for _, row in rows.iterrows()])
            cells = selectors.matrix(rows, "variant", "cell").rename(columns=labels.variant_title)
            caption = [
                f"{results.title(dataset)}, {labels.count(most, 'seed')}: mean test"
                f" {notes.metric_title(results, dataset)} \N{PLUS-MINUS SIGN} its standard"
                " deviation, and in brackets the mean size.",
                notes.of_means(results, dataset),
                notes.shortfall(results, dataset),
                notes.gaps(results, dataset),
            ]
            tables.append(selectors.table(labels.sentences(caption), cells, "tables/summary"))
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
            tables.append(selectors.table(caption, cells, "tables/grid", shades))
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
            tables.append(self.selectors.table(caption, cells, "tables/ranks"))
        return Output(frame, tables)

    def wins_table(self) -> Output:
        """Count each selector's wins, ties and losses by dataset, on seeds that both finished."""
        found, tables = [], []
        done = self._competing().query("status == 'ok'")
        for variant, rows in done.groupby("variant", sort=False):
            by_seed = [
                self._direction(name)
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
            tables.append(selectors.table(caption, cells, "tables/wins", cells.map(lambda _: "n")))
        return Output(frame, tables)

    def _cases(self) -> Iterator[tuple[str, str, pd.DataFrame]]:
        for dataset in self.results.datasets:
            scores = self.results.rows("scores", dataset)
            for variant in self.results.variants(dataset):
                yield dataset, variant, scores[scores["variant"] == variant]

    def _competing(self) -> pd.DataFrame:
        scores = self.results["scores"]
        return scores[~scores["selector"].isin(self.selectors.having("baseline"))]

    def _direction(self, dataset: str) -> int:
        return 1 if METRICS[self.results.metric(dataset)].better == "higher" else -1

    def _best_first(self, rows: pd.DataFrame, column: str, dataset: str) -> pd.DataFrame:
        loss = -self._direction(dataset) * rows[column].astype(float).round(12)
        order = pd.DataFrame({"baseline": rows["role"] == "baseline", "loss": loss})
        return rows.loc[order.sort_values(list(order)).index]

    def _standing(
        self, dataset: str, variant: str, scores: pd.DataFrame, means: list[str]
    ) -> Iterator[dict[str, object]]:
        results = self.results
        columns = results.rows("columns", dataset)
        n_groups = columns.loc[columns["variant"] == variant, "group"].nunique()
        selections = results.rows("selections", dataset)
        chosen = dict(list(selections[selections["variant"] == variant].groupby("selector")))
        skipped = notes.skipped(results, dataset)
        for selector, role in Selectors.of(results, dataset).roles.items():
            rows = scores[scores["selector"] == selector]
            done = rows[rows["status"] == "ok"]
            failed = int((~rows["status"].isin(["ok", "skipped"])).sum())
            absent = "failed" if failed else "skipped" if selector in skipped else "no result"
            stability = math.nan
            if selector in chosen:
                stability = splits.group_stability(chosen[selector], done["seed"], n_groups)
            yield {
                "dataset": dataset,
                "variant": variant,
                "selector": selector,
                "role": role,
                "reference": results.reference(dataset),
                "status": "ok" if len(done) else absent,
                "seeds": len(done),
                "failed": failed,
                "stability": stability,
                **done[means].mean(),
            }

    def _of_variant(self, variant: str, *said: str) -> str:
        budgets = (notes.shortfall(self.results, name) for name in self.results.datasets)
        return labels.sentences(
            [f"{labels.variant_title(variant)}:", *said, *dict.fromkeys(budgets)]
        )

    def _by_case(self, name: str, frame: pd.DataFrame, lay_out: _LayOut) -> ByCase:
        badges = ["Verdict", "Surplus verdict", "Recovery verdict"]
        badges += [f"{labels.capital(m.title)} verdict" for m in measures_of("real")]
        found, roles = {}, self.selectors.roles
        for (dataset, variant), rows in frame.groupby(["dataset", "variant"], sort=False):
            about, cells = lay_out(dataset, rows.set_index("selector"))
            seeds = labels.count(int(rows["seeds"].max()), "seed")
            case = f"{self.results.title(dataset)}, {labels.variant_title(variant)}, {seeds}"
            # The constant prediction has a row too, and is no selector of the run.
            own = {each: roles.get(each, "baseline") for each in cells.index}
            found[dataset, variant] = Selectors(own, self.selectors.own_size).table(
                f"{case}{about}".strip(),
                without_empty_columns(cells),
                f"tables/{name}",
                badges=badges,
            )
        return found

    def _how_to_read(self, dataset: str) -> str:
        results = self.results
        verdict = (
            "Square brackets hold 95% intervals. A verdict is against"
            f" {self.selectors.title(results.reference(dataset))}, and gives the number of seeds"
            f" that both finished; it needs {MIN_SEEDS}."
        )
        parts = [verdict, notes.dataset_note(results, dataset), notes.shortfall(results, dataset)]
        return labels.sentences(parts)

    def _performance(self, dataset: str, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
        results = self.results
        metric = f"Test {notes.metric_title(results, dataset)}"
        cells = pd.DataFrame({metric: _estimates(rows, "accuracy", 3)})
        cells["Verdict"] = _verdicts(rows, "accuracy").where(rows["seeds"] > 0, rows["status"])
        said = ("accuracy", results.metric(dataset))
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
            name = labels.capital(TASKS[results.task(dataset)].constant_title)
            cells = pd.concat([cells, pd.DataFrame({metric: floor}, [name])])
        return f". {notes.scored_with(results, dataset)} {self._how_to_read(dataset)}", cells

    def _redundancy(self, dataset: str, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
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
            f" brackets. {self._how_to_read(dataset)}"
        )
        return about, pd.DataFrame(cells)

    def _tests(self, dataset: str, rows: pd.DataFrame) -> tuple[str, pd.DataFrame]:
        measures = splits.tested_measures(self.results.metric(dataset))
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
            f": each selector less {self.selectors.title(rows['reference'].iloc[0])}, with a 95%"
            " interval. The test is Nadeau and Bengio's corrected t, and Holm's method adjusts p"
            f" for the number of selectors. {notes.shortfall(self.results, dataset)}"
        )
        return about, pd.DataFrame(cells)


def friedman_clause(test: Friedman) -> str:
    """Return a test's size and result."""
    return f"{len(test.ranks)} datasets, p {'< 0.001' if test.p < 0.001 else f'= {test.p:.3f}'}"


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
