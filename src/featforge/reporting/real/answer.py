"""What the real labels show, in a few sentences and a chart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS
from featforge.reporting import labels
from featforge.reporting.blocks import Answer
from featforge.reporting.formats import number
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.real.across import friedman_tests
from featforge.reporting.real.leaderboard import Judged
from featforge.reporting.real.overview import benchmark_chart, focus, means, run_chart
from featforge.reporting.results import Results
from featforge.reporting.standings import MOST_USERS, Standings

PROTOCOL = (
    "Which feature selector copes best with redundant columns? Each chose columns on a dataset's "
    "training rows, and a model with those columns predicted the real labels of the test rows. "
    "Each seed is another random split. A variant of a dataset adds redundant columns, which are "
    "created from its own, the sources."
)


def benchmark_answer(results: Results, standings: Standings) -> Answer:
    """Say the same as `run_answer` of a benchmark, in which all pairs are compared."""
    advice = what_would_decide(enough_seeds=standings.rows["seed"].nunique() >= MIN_SEEDS)
    findings = standings.findings(
        context.metric_title(results, results.datasets[0]), 3, lambda: advice
    )
    return Answer(PROTOCOL, list(findings), benchmark_chart(results, standings))


def run_answer(judged: Judged) -> Answer:
    """Say who leads, where the user's selectors stand, and how much is decided."""
    meanings = labels.variant_meanings([focus(judged.results)[0]]).items()
    shown = [
        f"The chart is of the variant {title}: {a[:1].lower()}{a[1:]}" for title, a in meanings
    ]
    about = labels.sentences([PROTOCOL, *shown])
    return Answer(about, list(_findings(judged)), run_chart(judged.results))


def _findings(judged: Judged) -> Iterator[str]:
    results, cast = judged.results, Cast.of(judged.results)
    variant, datasets = focus(results)
    metric, table = context.metric_title(results, datasets[0]), means(results)
    ranked = table[(table["role"] != "baseline") & table["mean"].notna()]
    if ranked.empty:
        yield "No selector has a result on every dataset, so nothing is decided overall."
        return
    tests = judged.board[judged.board["role"] != "baseline"]
    tests = tests[tests["accuracy_verdict"].isin(["better", "worse", "undecided"])]
    decided = tests[tests["accuracy_verdict"] != "undecided"]
    best = ranked["mean"].iloc[0]
    leaders = [
        cast.title(name) for name in ranked.loc[np.isclose(ranked["mean"], best), "selector"]
    ]
    lead = (
        f"{labels.listed(leaders, 3)} {'has' if len(leaders) == 1 else 'share'} the best mean "
        f"{metric}, {number(best, 3)}"
    )
    references = dict.fromkeys(cast.title(name) for name in judged.board["reference"])
    reference = f"the reference selector, {' or '.join(references)}"
    if decided.empty:
        where = " on any one dataset" if len(results.datasets) > 1 else ""
        yield f"Nothing is decided{where}. {lead}, but that may be chance."
        if len(tests):
            yield f"No selector differs beyond chance from {reference}."
    else:
        yield f"{lead}{', but little is decided' if 2 * len(decided) < len(tests) else ''}."
        yield (
            f"Of {labels.count(len(tests), 'comparison')} with {reference}, on all datasets and "
            f"variants, {len(decided)} {'is' if len(decided) == 1 else 'are'} decided, which means "
            "that the gap is beyond chance. Undecided doesn't mean equal."
        )
    for name in cast.having("user")[:MOST_USERS]:
        yield _of_user(name, ranked, tests[tests["selector"] == name])
    if test := friedman_tests(results).get(variant):
        first = cast.title(test.ranks.mean().idxmin())
        found = f"finds a difference, and {first} ranks best"
        found = found if test.p < ALPHA else "can't tell them apart"
        yield f"On the selectors' ranks across datasets, Friedman's test {found} ({test.said()})."
    if 2 * len(decided) < len(tests) or tests.empty:
        yield what_would_decide(enough_seeds=not tests.empty)


def _of_user(name: str, ranked: pd.DataFrame, tests: pd.DataFrame) -> str:
    own = ranked[ranked["selector"] == name]
    if own.empty:
        standing = f"Your selector {name} has no mean, since it lacks a result on a dataset."
    else:
        mean = own["mean"].iloc[0]
        place = int(np.isclose(ranked["mean"], mean).argmax()) + 1
        standing = (
            f"Your selector {name} is in place {place} of {len(ranked)}, with {number(mean, 3)}."
        )
    counts = tests["accuracy_verdict"].value_counts()
    parts = [f"{v} in {counts[v]}" for v in ("better", "worse", "undecided") if v in counts]
    of = labels.count(len(tests), "comparison")
    return (
        f"{standing} Of its {of} with the reference, it is {labels.listed(parts)}."
        if parts
        else standing
    )


def what_would_decide(*, enough_seeds: bool) -> str:
    """Say how to get the verdicts that real labels didn't give."""
    why = "All splits share the same rows, so more seeds help little."
    if not enough_seeds:
        why = f"A verdict needs two selectors that both finish {MIN_SEEDS} seeds."
    return (
        f"{why} Planted problems, each with fresh rows and a known answer, decide far more: add a "
        '"planted" block to the config, or run "featforge benchmark".'
    )
