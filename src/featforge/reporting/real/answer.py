"""What the real labels show, in a few sentences and a chart."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from featforge.evaluation.verdicts.statistics import MIN_SEEDS
from featforge.reporting import labels
from featforge.reporting.blocks import Answer
from featforge.reporting.formats import number
from featforge.reporting.labels import Cast
from featforge.reporting.real import context
from featforge.reporting.real.across import friedman_tests
from featforge.reporting.real.leaderboard import Judged
from featforge.reporting.real.overview import benchmark_chart, focus, means, run_chart
from featforge.reporting.real.sizes import sizes
from featforge.reporting.results import Results
from featforge.reporting.standings import MOST_USERS, Standings

_SPLITS = (
    "Each chose columns on a dataset's training rows, and a model with those columns predicted "
    "the real labels of the test rows. Each seed is another random split."
)
PROTOCOL = (
    f"Which feature selector copes best with redundant columns? {_SPLITS} A variant of a dataset "
    "adds redundant columns, which are created from its own, the sources."
)

_MOST_NAMED = 8


def benchmark_answer(results: Results, standings: Standings) -> Answer:
    """Say the same as `run_answer` of a benchmark, in which all pairs are compared."""
    advice = what_would_decide(results, enough_seeds=standings.rows["seed"].nunique() >= MIN_SEEDS)
    findings = standings.findings(
        context.metric_title(results, results.datasets[0]), 3, lambda: advice
    )
    plain = (standings.rows["variant"] == "original").all()
    about = f"Which feature selector is best on real labels? {_SPLITS}" if plain else PROTOCOL
    if len(ks := sizes(standings.rows)) > 1:
        about += f" Scores are means over {len(ks)} values of k, from {ks[0]:g} to {ks[-1]:g}."
    return Answer(about, list(findings), benchmark_chart(results, standings))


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
    references = dict.fromkeys(cast.title(name) for name in judged.board["reference"])
    reference = f"the reference selector, {' or '.join(references)}"
    if decided.empty:
        yield f"Nothing is decided{' on any one dataset' if len(results.datasets) > 1 else ''}."
        if len(tests):
            yield f"No selector differs beyond chance from {reference}."
    else:
        yield (
            f"{len(decided)} of {labels.count(len(tests), 'comparison')} with {reference}, "
            f"{'is' if len(decided) == 1 else 'are'} decided."
        )
        yield from _by_name(results, decided)
        yield "Decided means that the gap is beyond chance. Undecided doesn't mean equal."
    best = ranked["mean"].iloc[0]
    leaders = list(map(cast.title, ranked.loc[np.isclose(ranked["mean"], best), "selector"]))
    yield (
        f"In the chart, {labels.listed(leaders, 3)} {'has' if len(leaders) == 1 else 'share'} the "
        f"best mean {metric}, {number(best, 3)}. That is no verdict."
    )
    for name in cast.having("user")[:MOST_USERS]:
        yield _of_user(name, ranked, tests[tests["selector"] == name])
    if test := friedman_tests(results).get(variant):
        ahead = [
            f"{cast.title(name)} ranks better than {labels.listed(map(cast.title, rivals))}"
            for name, rivals in test.decided().items()
        ]
        found = f"{'; '.join(ahead)}. No other pair is" if ahead else "no pair of selectors is"
        yield (
            f"By their ranks across datasets with {labels.variant_title(variant)}, {found} decided"
            f" (Friedman's test on {test.said()}, and then Nemenyi's)."
        )
    if 2 * len(decided) < len(tests) or tests.empty:
        yield what_would_decide(results, enough_seeds=not tests.empty)


def _by_name(results: Results, decided: pd.DataFrame) -> Iterator[str]:
    """Name each decided verdict and where it holds, the user's selectors first."""
    cast, several = Cast.of(results), results["scores"]["variant"].nunique() > 1
    decided = decided.sort_values("role", key=lambda role: role != "user", kind="stable")
    kinds = list(decided.groupby(["selector", "accuracy_verdict", "reference"], sort=False))
    for (name, verdict, reference), rows in kinds[:_MOST_NAMED]:
        places = [
            results.title(dataset)
            + several * f" ({', '.join(map(labels.variant_title, own['variant']))})"
            for dataset, own in rows.groupby("dataset", sort=False)
        ]
        claim = f"{cast.title(name)} is {verdict} than {cast.title(reference)}"
        yield f"{claim} on {labels.listed(places)}."
    if rest := sum(len(rows) for _, rows in kinds[_MOST_NAMED:]):
        yield f"The grid of selectors by datasets marks the other {rest}."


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


def what_would_decide(results: Results, *, enough_seeds: bool) -> str:
    """Say how to get the verdicts that real labels didn't give."""
    why = "All splits share the same rows, so more seeds help little."
    if not enough_seeds:
        why = f"A verdict needs two selectors that both finish {MIN_SEEDS} seeds."
    if "planted" in results.run or not results["planted"].empty:
        return why
    return f"{why} A suite's problems, each with fresh rows and a known answer, decide far more."
