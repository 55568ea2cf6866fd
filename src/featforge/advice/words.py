"""The answer in sentences and tables, which the console and the page share."""

import textwrap
from collections.abc import Iterator, Sequence

import pandas as pd
from tabulate import tabulate

from featforge.advice.estimates import Estimate
from featforge.advice.findings import LEVEL, Findings
from featforge.advice.stand_ins import StandIn

_MOST_STAND_INS = 4
# A stand-in that keeps less of a column's gain is marked as partial.
_MOST_OF_IT = 0.5
_SELDOM, _SLIGHT = 0.3, 0.005  # a frequency, and a difference in score


def verdict(found: Findings) -> list[str]:
    """Say what to keep, and then anything that should temper it."""
    names, width = _joined(found, found.chosen), found.question.X.shape[1]
    if not found.beats_guessing:
        kept = [f"Kept only because you asked: {names}."] if names else []
        # A second look at the same rows must clear a higher bar.
        if found.p_of_everything < LEVEL / 10:
            together = "All columns together do beat it, so these rows give no ground to drop any."
            return ["No selection beats guessing, so none is recommended.", together, *kept]
        weak = "A weak signal may need more rows to show."
        return ["Nothing beats guessing on new rows, so no column is recommended.", weak, *kept]
    said = [f"Keep {len(found.chosen):,} of the {width:,} columns: {names}."]
    if found.question.costs is not None:
        costs = found.question.costs
        spent = costs[found.chosen].sum()
        said.append(f"That costs {amount(spent)}, where all columns cost {amount(costs.sum())}.")
    if found.estimate.low <= found.guessing:
        said.append(f"The evidence is thin: p = {found.p:.2g} against guessing.")
    if unsteady := [c for c in found.chosen if found.frequency(*found.family(c)) < _SELDOM]:
        said.append(f"Seldom chosen on subsamples, so perhaps luck: {_joined(found, unsteady)}.")
    for size, (subset, own) in found.curve.items():
        if size < len(found.chosen) and own.score > found.estimate.score - _SLIGHT:
            said.append(f"Fewer score about as well, {own.score:.2f}: {_joined(found, subset)}.")
            break
    if found.everything.score > found.estimate.high:
        said.append("Keeping everything scores higher, so dropping columns has a price here.")
    return said


def expectation(found: Findings) -> str:
    """Say what the scores are of."""
    return f"Expected {found.metric} of {found.learner} on new rows"


def scores(found: Findings) -> dict[str, Estimate]:
    """Return the three scores to compare, by their titles."""
    nan = float("nan")
    return {
        "Chosen columns" if found.beats_guessing else "Selecting columns": found.estimate,
        "All columns": found.everything,
        "Guessing": Estimate(found.guessing, nan, nan),
    }


def column_table(found: Findings) -> pd.DataFrame:
    """Lay out the chosen columns, the most needed first."""
    rows = []
    for column, name in zip(found.chosen, found.names(found.chosen), strict=True):
        others = found.stand_ins[column]
        either = found.frequency(*found.family(column))
        share = "always kept" if column in found.question.keep else f"{found.frequency(column):.0%}"
        rows.append((name, share, f"{either:.0%}", _listed(found, others)))
    table = pd.DataFrame(rows, columns=["Column", "Chosen in", "It or a stand-in", "Stand-ins"])
    return table if any(found.stand_ins.values()) else table.iloc[:, :2]


def curve_table(found: Findings) -> pd.DataFrame:
    """Lay out the score against the number of columns kept."""
    rows = [
        (str(size), interval(estimate), _joined(found, subset))
        for size, (subset, estimate) in found.curve.items()
    ]
    return pd.DataFrame(rows, columns=["Kept", "Score", "Best columns"])


def budget_table(found: Findings) -> pd.DataFrame:
    """Lay out the best choice at each budget."""
    rows = [
        (amount(cost), interval(estimate), _joined(found, subset))
        for cost, (subset, estimate) in found.budgets.items()
    ]
    return pd.DataFrame(rows, columns=["Budget", "Score", "Best columns"])


def interval(estimate: Estimate) -> str:
    """Format a score with its interval, if it has one."""
    score, low, high = estimate
    return f"{score:z.2f}" if pd.isna(low) else f"{score:z.2f} [{low:z.2f}, {high:z.2f}]"


def amount(cost: float) -> str:
    """Format a cost."""
    return f"{cost:,.10g}"


def console_text(found: Findings, notes: Sequence[str]) -> str:
    """Return the whole answer as plain text."""
    return "\n\n".join(filter(None, [*_paragraphs(found), _wrapped(notes)]))


def _paragraphs(found: Findings) -> Iterator[str]:
    yield _wrapped(verdict(found))
    lines = (f"  {title:<19}{interval(own)}" for title, own in scores(found).items())
    yield "\n".join([f"{expectation(found)}, with 95% intervals:", *lines])
    if not found.beats_guessing:
        return
    units = "rows" if found.question.groups is None else "rows, with groups whole"
    heading = f"How often each was chosen on {len(found.picks)} subsamples of the {units}:"
    yield f"{heading}\n{_plain(column_table(found))}"
    yield f"The score against the number kept:\n{_plain(curve_table(found))}"
    if found.budgets:
        yield f"The best choice at each budget:\n{_plain(budget_table(found))}"


def _joined(found: Findings, columns: Sequence[int]) -> str:
    return ", ".join(found.names(list(columns)))


def _listed(found: Findings, others: list[StandIn]) -> str:
    shown = others[:_MOST_STAND_INS]
    names = [
        name + (" (partly)" if other.retained < _MOST_OF_IT else "")
        for other, name in zip(shown, found.names([other.column for other in shown]), strict=True)
    ]
    more = len(others) - len(shown)
    return ", ".join(names) + (f" and {more:,} more" if more else "")


def _plain(table: pd.DataFrame) -> str:
    rows = [[*row[:-1], textwrap.fill(row[-1], 64)] for row in table.map(_printable).to_numpy()]
    return textwrap.indent(tabulate(rows, list(table), "plain", disable_numparse=True), "  ")


def _wrapped(sentences: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(_printable(s), 100, break_on_hyphens=False) for s in sentences)


def _printable(text: str) -> str:
    """A column's name must not move a terminal's cursor."""
    return "".join(c if c.isprintable() else " " for c in text)
