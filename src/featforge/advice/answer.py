"""What `select` found, and the sentences and tables that the console and the page share."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tabulate import tabulate

from featforge.advice.alternatives import StandIn
from featforge.advice.inputs import Constraints, Subset
from featforge.advice.scores import ABSOLUTE_ERROR, Estimate, Metric
from featforge.data.table import Table

# Columns are recommended if the one-sided p against guessing is below this.
LEVEL = 0.05
_MOST_NAMES, _MOST_STAND_INS = 20, 4
# A stand-in that keeps less of a column's gain is marked as partial.
_MOST_OF_IT = 0.5
_SELDOM = 0.3

# The best columns and their score, by size or by budget.
Best = dict[Any, tuple[Subset, Estimate]]


class Comparison(NamedTuple):
    """The chosen columns, all columns and none, by one metric."""

    metric: Metric
    chosen: Estimate
    everything: Estimate
    loss: Estimate
    guessing: float


@dataclass(frozen=True)
class Findings:
    """The choice on all rows, and what the same procedure did in the folds, by position."""

    table: Table
    asked: Constraints
    learner: str
    seed: int
    beats_guessing: bool
    chosen: list[int]  # the start of `order`; only those that must be kept if none is recommended
    order: list[int]  # of all columns, the most needed first
    adds: list[float]  # the share of variance that the first of them explain, past those before
    picks: list[Subset]  # each training fold's choice
    stand_ins: dict[int, list[StandIn]]
    comparisons: list[Comparison]
    p: float
    p_of_all: float
    curve: Best
    size: int  # the recommended point of the curve
    fewest: int  # the least size that reaches `needed`; `k` or luck may have overruled it
    needed: float
    budgets: Best
    leak: int | None  # a column that predicts almost perfectly
    warnings: Sequence[str] = ()  # notes that change how the answer is to be read
    notes: Sequence[str] = ()

    @property
    def main(self) -> Comparison:
        """The comparison by the metric that decided."""
        return self.comparisons[0]

    @property
    def is_cheaper(self) -> bool:
        """Whether other columns are recommended than those of the curve, as they cost less."""
        return bool(self.budgets) and set(self.chosen) != set(self.curve[self.size][0])

    def labels(self, columns: Iterable[int]) -> list[Any]:
        """Return the user's own names of some columns."""
        return self.table.X.columns[list(columns)].tolist()

    def frequency(self, *columns: int) -> float:
        """Return the share of training folds that chose any of these columns."""
        return sum(not set(columns).isdisjoint(pick) for pick in self.picks) / len(self.picks)

    def family_frequency(self, column: int) -> float:
        """Return the share of training folds that chose this column or one of its stand-ins."""
        return self.frequency(column, *(other.column for other in self.stand_ins[column]))

    def by_column(self) -> pd.DataFrame:
        """Return a row for each column, in the table's order."""
        width = len(self.order)
        others: list[list[Any]] = [[] for _ in range(width)]
        for column, own in self.stand_ins.items():
            others[column] = self.labels(other.column for other in own)
        frame = pd.DataFrame(
            {
                "chosen": np.isin(range(width), self.chosen),
                "rank": np.argsort(self.order) + 1,
                "frequency": np.bincount(np.concatenate(self.picks), None, width) / len(self.picks),
                "stand_ins": others,
            },
            index=pd.Index(self.table.names, name="column", tupleize_cols=False),
        )
        return frame if self.asked.costs is None else frame.assign(cost=self.asked.costs)

    def by_limit(self, best: Best, name: str) -> pd.DataFrame:
        """Return a row for each size or budget."""
        rows = [(self.labels(subset), *estimate) for subset, estimate in best.values()]
        return pd.DataFrame(rows, pd.Index(list(best), name=name), ["columns", *Estimate._fields])

    def by_metric(self) -> pd.DataFrame:
        """Return a row for each metric and each of its scores."""
        rows = {
            (own.metric.name, name): estimate
            for own in self.comparisons
            for name, estimate in (
                ("estimate", own.chosen),
                ("everything", own.everything),
                ("loss", own.loss),
                ("guessing", _without_interval(own.guessing)),
            )
        }
        index = pd.MultiIndex.from_tuples(rows, names=["metric", "of"])
        return pd.DataFrame(list(rows.values()), index)


def verdict(found: Findings) -> list[str]:
    """Say what to keep, and then anything that should temper it."""
    if not found.beats_guessing:
        kept = [f"Kept only because you asked: {joined(found, found.chosen)}."]
        return [*_why_nothing(found), *(kept if found.chosen else [])]
    said = [*_recommendation(found)]
    if found.leak is not None:
        said.insert(
            0,
            f"One column, {joined(found, [found.leak])}, predicts the target almost perfectly, so "
            "it may be a leak. If it won't be known in time, name it in `hide` (--hide).",
        )
    if found.asked.costs is not None:
        spent, total = found.asked.costs[found.chosen].sum(), found.asked.costs.sum()
        said.append(f"That costs {amount(spent)}, where all columns cost {amount(total)}.")
    if found.main.chosen.low <= found.main.guessing:
        said.append("The score is unsure: its interval reaches that of guessing.")
    if unsteady := [c for c in found.chosen if found.family_frequency(c) < _SELDOM]:
        said.append(f"Seldom chosen on subsamples, so perhaps luck: {joined(found, unsteady)}.")
    return said


def _why_nothing(found: Findings) -> list[str]:
    nothing = "Nothing beats guessing on new rows, so no column is recommended."
    if found.p_of_all < LEVEL / 2 and found.main.everything.score > found.main.guessing:
        return ["No choice of this size beats guessing, though all columns together do."]
    if found.p < LEVEL:
        metric = found.main.metric.title
        return [nothing, f"The predictions do follow the target, but gain no {metric} by it."]
    return [nothing, "A weak signal may need more rows to show."]


def _recommendation(found: Findings) -> Iterator[str]:
    count, width, asked = len(found.chosen), len(found.order), found.asked
    if count < width:
        yield f"Keep {count:,} of the {width:,} columns: {joined(found, found.chosen)}."
    else:
        yield f"Keep {f'all {width:,} columns' if width > 1 else 'the one column'}."
    close = f"within {100 * asked.tolerance:g}% of the best size's gain over guessing"
    if asked.k and found.fewest != asked.k:
        yield f"You asked for {asked.k:,}. The fewest that come {close} are {found.fewest:,}."
    elif found.is_cheaper:
        best = joined(found, found.curve[found.size][0])
        yield f"That scores about as well as the curve's choice ({best}), at a lower cost."
    elif not asked.k and found.size == len(asked.keep) < width:
        yield "No other column clearly adds to what you asked to keep."
    elif not asked.k and found.size < found.fewest:
        yield "More columns score a little higher, but by no more than luck would explain."
    elif count == width > max(1, len(asked.keep)):
        yield f"No column can go: no smaller choice comes {close}."
    elif count < width:
        yield f"No smaller size on the curve comes {close}." if count > 1 else f"It comes {close}."


def expectation(found: Findings) -> str:
    """Say what the scores are of."""
    rows = "new rows" if found.table.groups is None else "new groups of rows"
    if found.table.time is not None:
        rows = "later rows" if found.table.groups is None else "later rows of new groups"
    return f"What to expect of {found.learner} on {rows}"


def score_table(found: Findings) -> pd.DataFrame:
    """Lay out the chosen columns' scores beside those of all columns and of none."""
    first = "Chosen columns" if found.beats_guessing else "Selecting columns"
    table = {"Scored": [first, "All columns", "Guessing", "Lost by choosing"]}
    for metric, chosen, everything, loss, guessing in found.comparisons:
        scores, title = [chosen, everything, _without_interval(guessing)], metric.title
        if metric is ABSOLUTE_ERROR:
            scores = [Estimate(-score, -high, -low) for score, low, high in scores]
            title = title.removeprefix("negative ")
        places = decimals(chosen, guessing)
        table[capital(title)] = [interval(own, places) for own in (*scores, loss)]
    return pd.DataFrame(table).iloc[: 4 if found.beats_guessing else 3]


def column_table(found: Findings) -> pd.DataFrame:
    """Lay out the chosen columns, the most needed first."""
    shown = found.chosen[: len(found.adds)]
    rows = [
        (
            str(name),
            f"{adds:z.1%}",
            "always kept" if column in found.asked.keep else f"{found.frequency(column):.0%}",
            f"{found.family_frequency(column):.0%}",
            _stand_ins(found, found.stand_ins[column]),
        )
        for column, name, adds in zip(shown, found.labels(shown), found.adds, strict=True)
    ]
    headings = ["Column", "Adds", "Chosen in", "It or a stand-in", "Stand-ins"]
    table = pd.DataFrame(rows, columns=headings)
    return table if any(found.stand_ins.values()) else table.iloc[:, :3]


def column_caption(found: Findings) -> str:
    """Say what that table's numbers are."""
    shown = len(found.adds)
    each = "each column" if shown == len(found.chosen) else f"each of the first {shown} columns"
    return (
        f"The share of the target's variance that {each} adds to those above it, and how often it "
        f"was chosen on {len(found.picks)} subsamples"
    )


def limit_table(found: Findings, best: Best, heading: str) -> pd.DataFrame:
    """Lay out the best choice at each size or budget, as its change from the one before."""
    rows, places = [], decimals(found.main.chosen, found.main.guessing)
    before: Subset = ()
    for limit, (subset, estimate) in best.items():
        change = joined(found, subset, 6)
        if len(subset) == len(found.order) > 1:
            change = "all"
        elif before and set(before) < set(subset):
            change = f"and {joined(found, [c for c in subset if c not in before], 6)}"
        rows.append((amount(limit), interval(estimate, places), change))
        before = subset
    return pd.DataFrame(rows, columns=[heading, capital(found.main.metric.title), "Best columns"])


def console_text(found: Findings) -> str:
    """Return the whole answer as plain text."""
    parts = [
        _wrapped([*verdict(found), *found.warnings]),
        _plain(f"{expectation(found)}, with 95% intervals", score_table(found)),
    ]
    if found.beats_guessing:
        parts.append(_plain(column_caption(found), column_table(found)))
        curve = limit_table(found, found.curve, "Kept")
        curve["Kept"] += [" *" if size == found.size else "" for size in found.curve]
        marked = "would be recommended, but for its cost" if found.is_cheaper else "is recommended"
        parts.append(_plain(f"The score against the number kept (* {marked})", curve))
    if found.budgets:
        budgets = limit_table(found, found.budgets, "Budget")
        parts.append(_plain("The best choice at each budget", budgets))
    return "\n\n".join(filter(None, [*parts, _wrapped(found.notes)]))


def decimals(estimate: Estimate, guessing: float) -> int:
    """Return how many decimals suit scores of this magnitude, whatever their units."""
    largest = max(abs(estimate.score), abs(guessing))
    return (
        3 if largest == 0 or 0.01 <= largest < 10 else max(0, 2 - math.floor(math.log10(largest)))
    )


def interval(estimate: Estimate, places: int) -> str:
    """Format a score with its interval, if it has one."""
    score, low, high = (f"{value:z.{places}f}" for value in estimate)
    return score if math.isnan(estimate.low) else f"{score} [{low}, {high}]"


def amount(cost: float) -> str:
    """Format a cost."""
    return f"{cost:,.10g}"


def capital(title: str) -> str:
    """Begin a metric's title with a capital, unless it is a scorer's own name."""
    return title if "_" in title else title[0].upper() + title[1:]


def joined(found: Findings, columns: Sequence[int], most: int = _MOST_NAMES) -> str:
    """List some columns, the most needed first. A name with a comma in it is quoted."""
    ordered = sorted(columns, key=found.order.index)
    shown = ordered if len(ordered) <= most + 1 else ordered[:most]
    more = f" and {len(ordered) - most:,} more" if len(shown) < len(ordered) else ""
    return ", ".join(map(_quoted, found.labels(shown))) + more


def _quoted(name: Any) -> str:
    return f'"{name}"' if isinstance(name, str) and "," in name else str(name)


def _without_interval(score: float) -> Estimate:
    return Estimate(score, math.nan, math.nan)


def _stand_ins(found: Findings, others: list[StandIn]) -> str:
    shown = others[:_MOST_STAND_INS]
    names = [
        _quoted(name) + (" (partly)" if other.retained < _MOST_OF_IT else "")
        for other, name in zip(shown, found.labels(other.column for other in shown), strict=True)
    ]
    more = len(others) - len(shown)
    return ", ".join(names) + (f" and {more:,} more" if more else "")


def _plain(caption: str, table: pd.DataFrame) -> str:
    rows = [[*row[:-1], textwrap.fill(row[-1], 56)] for row in table.map(_printable).to_numpy()]
    body = tabulate(rows, list(table), "plain", disable_numparse=True)
    return f"{_wrapped([caption])}:\n{textwrap.indent(body, '  ')}"


def _wrapped(sentences: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(_printable(s), 100, break_on_hyphens=False) for s in sentences)


def _printable(text: str) -> str:
    """A column's name must not move a terminal's cursor."""
    return "".join(c if c.isprintable() else " " for c in text)
