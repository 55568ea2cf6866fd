"""What opens the report of a benchmark with real labels, where all pairs are compared."""

import pandas as pd

from featforge.evaluation.verdicts.real import leaderboard, pairs
from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.problems.tasks import METRICS
from featforge.reporting import labels
from featforge.reporting.blocks import Answer, Chart, Section
from featforge.reporting.contest import Contest
from featforge.reporting.real import context, overview
from featforge.reporting.real.answer import PROTOCOL, what_would_decide
from featforge.reporting.results import Results


class RealContest(Contest):
    """The leaderboard and verdicts that `benchmark` gives for these rows."""

    def __init__(self, scores: pd.DataFrame, results: Results) -> None:
        super().__init__(leaderboard(scores), pairs(scores))
        self.results, self.seeds = results, scores["seed"].nunique()
        self.metric = METRICS[results.metric(results.datasets[0])]

    def answer(self) -> Answer:
        """Say who leads, where the user's selectors stand, and how much is decided."""
        advice = what_would_decide(enough_seeds=self.seeds >= MIN_SEEDS)
        findings = self.findings(self.metric.title, 3, lambda: advice)
        return Answer(PROTOCOL, list(findings), self.chart())

    def chart(self) -> Chart:
        """Return the leaderboard as a chart."""
        results, rows, first = self.results, self.chart_rows(), self.results.datasets[0]
        variants = labels.listed(map(labels.variant_title, results["scores"]["variant"].unique()))
        caption = [
            f"Means over {labels.count(self.seeds, 'seed')} of {labels.listed(results.datasets)}"
            f" ({variants}), with 95% intervals.",
            context.dataset_note(results, first),
            context.scored_with(results, first),
            context.constant(results, first),
            "A failure counts as 0, or as the worst score if that is worse."
            if self.board["failed"].any()
            else "",
            labels.BASELINES if self.cast.having("baseline") else "",
        ]
        axis = f"Test {self.metric.title} ({self.metric.better} is better)"
        limits = overview.limits(rows, self.metric.bounds)
        stems = "figures/leaderboard", "tables/standings"
        return Chart(labels.sentences(caption), rows, axis, limits, 3, *stems)

    def sections(self) -> list[Section]:
        """Return the table of who beats whom, if there are two selectors."""
        about = (
            "Two selectors are compared on the same seeds, with each seed's variants averaged, by a"
            " t-test that allows for the rows that splits share. Holm's adjustment keeps the chance"
            " of any false verdict in the whole table to 5%. The leaderboards below take one"
            " variant at a time, and compare each selector with the first alone."
        )
        shown = self.pairs_table().shown
        return [Section("Who beats whom", [about, *shown])] if shown else []
