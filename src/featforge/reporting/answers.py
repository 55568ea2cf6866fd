"""What some results show, in a few sentences and a chart."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from featforge.evaluation.verdicts import comparisons
from featforge.evaluation.verdicts.comparisons import Kind
from featforge.evaluation.verdicts.statistics import ALPHA, MIN_SEEDS
from featforge.reporting import labels
from featforge.reporting.blocks import Answer
from featforge.reporting.datasets import Datasets, friedman_clause
from featforge.reporting.formats import number
from featforge.reporting.standings import Standings

BROKEN = 0.5  # a selector that scores less has lost most of the signal
PHRASES = {"better": "better than", "worse": "worse than", "undecided": "undecided against"}
_INSTEAD = {
    "stand_ins": "are related to parents",
    "decoys": "are decoys (noisy copies of the signal)",
    "nulls": "have nothing to do with the target",
}
_MOST_USERS, _MOST_NAMED = 4, 7
# The chance of a verdict that the advice on how many problems to run aims for.
_POWER = 0.8
_MOST_PROBLEMS = 10_000  # that are worth advising
_CAUSES = {"cost_of_redundancy": "Redundant columns", "cost_of_decoys": "Decoys"}
_SPLITS = (
    "Each chose columns on a dataset's training rows, and a model with those columns predicted "
    "the real labels of the test rows. Each seed is another random split."
)
PROTOCOL = (
    f"Which feature selector copes best with redundant columns? {_SPLITS} A variant of a dataset "
    "adds redundant columns, which are created from its own, the sources."
)
_TRY_A_SUITE = "A suite's problems, each with fresh rows and a known answer, decide far more."


def answer(standings: Standings) -> Answer:
    """Say who leads, where the user's selectors stand, and how much is decided."""
    findings, title = list(_findings(standings)), standings.selectors.title
    for name in _users(standings.selectors.having("user")):
        strong = strengths(standings, name, title(name))
        findings += filter(None, [strong, _kept(standings, name), _took(standings, name)])
    costs = standings.board.reindex(index=standings.ranked, columns=list(_CAUSES))
    for column, cause in _CAUSES.items():
        if len(cost := costs[column].dropna()) > 1 and round(cost.max(), 2) > 0:
            findings.append(
                f"{cause} cost the median selector {number(cost.median())} of its score, and "
                f"{title(cost.idxmax())} the most, {number(cost.max())}."
            )
    return Answer(_about(standings), findings, standings.chart())


def strengths(standings: Standings, selector: str, title: str) -> str:
    """Say on which challenges a selector scores most and least, and where it breaks.

    A part of a track has too few problems of each challenge to say.
    """
    means = standings.profile
    if means.shape[1] < 2 or not standings.whole:
        return ""
    others = means.loc[[name for name in standings.ranked if name != selector]]
    own, names = means.loc[selector], {name: standings.part_name(name) for name in means}

    def on(challenge: str) -> str:
        best = f", where the best other has {others[challenge].max():.2f}" if len(others) else ""
        return f"{names[challenge]} ({own[challenge]:.2f}{best})"

    steps = comparisons.along(standings.rows.query("selector == @selector"), "level")
    held = steps["level"].where(steps["score"] >= BROKEN, 0).groupby(steps["challenge"]).max()
    broken = steps[steps["level"] > steps["challenge"].map(held)].drop_duplicates("challenge")
    places = []
    for challenge, level in broken[["challenge", "level"]].to_numpy():
        declared = standings.challenges.get(challenge)
        step = declared.labels[int(level) - 1] if declared else f"step {level:g}"
        places.append(f"{names[challenge]} ({'throughout' if level == 1 else f'from “{step}” on'})")
    breaks = (
        f"As the problems get harder it breaks, scoring under {BROKEN}, on"
        f" {labels.listed(places, len(places))}."
        if places
        else f"It breaks nowhere, with {BROKEN} or more on each challenge's hardest problems."
    )
    if round(own.max() - own.min(), 2) == 0:
        return f"{title} scores {own.max():.2f} on every challenge. {breaks}"
    return f"{title} is strongest on {on(own.idxmax())} and weakest on {on(own.idxmin())}. {breaks}"


def problems_needed(differences: pd.Series, n_pairs: int) -> float:
    """Estimate how many problems would decide a gap like this one, among so many pairs."""
    gap, bar = abs(differences.mean()), ALPHA / n_pairs
    if not gap > 1e-9:
        return math.inf
    # Flipping signs gives the mean the spread of the differences about 0, not about their mean.
    spread = math.sqrt((differences**2).mean()), differences.std(ddof=0)
    normal = ((ndtri(1 - bar / 2) * spread[0] + ndtri(_POWER) * spread[1]) / gap) ** 2
    return float(math.ceil(max(normal, differences.count() + 1) / 10) * 10)


def run_answer(datasets: Datasets) -> Answer:
    """Say the same of a workflow run, which compares each selector with one reference."""
    meanings = labels.variant_meanings([datasets.focus[0]]).items()
    shown = [
        f"The chart is of the variant {title}: {a[:1].lower()}{a[1:]}" for title, a in meanings
    ]
    about = labels.sentences([PROTOCOL, *shown])
    return Answer(about, list(_run_findings(datasets)), datasets.chart())


def _about(standings: Standings) -> str:
    problems, sizes = standings.board["problems"].max(), standings.sizes
    if standings.kind is Kind.PLANTED:
        tables = labels.count(standings.headline["table"].nunique(), "table")
        untold = "" if standings.tells_k else " No selector was told k."
        return (
            "Which feature selector copes best with redundant columns? Each was given "
            f"{labels.count(problems, 'planted problem')}: fresh rows modelled on "
            f"{tables}, with a target that we made from k of the columns, its parents. The other "
            "columns are redundant or irrelevant. The score is 1 if the chosen columns, k or "
            f"fewer, carry all that the parents do, and 0 if they carry nothing.{untold}"
        )
    if standings.kind is Kind.REAL_TRACK:
        return (
            "Which feature selector is best on real labels? The real track is the part of "
            "featforge's fixed problems whose tables keep their own labels. Each selector chose k "
            "columns on the training "
            f"rows of {standings.basis}, in {labels.count(problems, 'problem')} with a k of "
            f"{labels.listed(f'{k:g}' for k in sizes)}. Two unlike learners were fitted on those "
            "columns, and predicted the test rows. The score is their mean Cohen's kappa, where 0 "
            "is chance and 1 is perfect."
        )
    plain = (standings.rows["variant"] == "original").all()
    about = f"Which feature selector is best on real labels? {_SPLITS}" if plain else PROTOCOL
    if len(sizes) > 1:
        about += f" Scores are means over {len(sizes)} values of k, from {sizes[0]:g} to"
        about += f" {sizes[-1]:g}."
    return about


def _findings(standings: Standings) -> Iterator[str]:
    board, title = standings.board.loc[standings.ranked], standings.selectors.title
    if (board["failed"] == board["problems"]).all():
        yield "No selector finished a problem, so nothing is decided."
        return
    pairs, first, measure = standings.pairs, board.index[0], standings.metric.title
    wins = pairs.query("verdict == 'better'")[["selector", "rival"]].to_numpy()
    scores = board["score"].map(number, decimals=standings.decimals)
    leaders = [title(name) for name in board.index[board["rank"] == 1]]
    decided = len(wins) or (standings.own_verdicts["verdict"] != "undecided").any()
    users = _users([name for name in standings.selectors.having("user") if name != first])
    if len(board) == 1:
        yield f"{title(first)} has a mean {measure} of {scores[first]}."
        yield "Nothing is decided, since it ran alone. Run another beside it, such as jmi."
    elif decided:
        yield f"{_lead(leaders, measure, scores[first])}."
        if not users:
            yield f"{'It' if len(leaders) == 1 else title(first)} is {_record(standings, first)}."
    else:
        lead = _lead(leaders, measure, scores[first])
        yield f"Nothing is decided: no gap between selectors is beyond chance. {lead}."
    for name in users:
        own = title(name).replace(labels.YOURS, "")
        standing = _standing(own, board.at[name, "rank"], len(board), scores[name])
        yield f"{standing} It is {_record(standings, name)}." if decided else standing
    if decided and users:
        yield f"{title(first)} is {_record(standings, first)}."
    if len(wins):
        named = labels.listed(f"{title(one)} beats {title(other)}" for one, other in wins)
        named = f": {named}" if len(wins) <= _MOST_NAMED else ""
        yield (
            f"{len(wins)} of {labels.count(len(pairs) // 2, 'pair')} of selectors "
            f"{'is' if len(wins) == 1 else 'are'} decided, which means that the gap is beyond "
            f"chance after allowing for all pairs{named}. Undecided doesn't mean equal."
        )
    elif decided:
        yield f"After allowing for all {len(pairs) // 2} pairs of selectors, none is decided."
    elif len(board) > 1:
        yield _what_would_decide(standings)
    # The least p of a sign-flip test comes when every unit agrees.
    units = standings.headline["unit"].nunique()
    if standings.kind is not Kind.SPLITS and len(pairs) >= ALPHA * 2 ** min(units, 64):
        unit = "independent problem" if standings.kind is Kind.PLANTED else "table"
        yield (
            f"No pair could be decided here: {labels.count(units, unit)} can't give a p that is"
            f" small enough for {labels.count(len(pairs) // 2, 'pair')}, even if one selector"
            " wins on all."
        )


def _users(names: list[str]) -> list[str]:
    """Return the user's selectors that get sentences of their own: all, or of many the best."""
    return names if len(names) <= _MOST_USERS else names[:1]


def _lead(leaders: list[str], measure: str, score: str) -> str:
    verb = "has" if len(leaders) == 1 else "share"
    return f"{labels.listed(leaders, 3)} {verb} the best mean {measure}, {score}"


def _standing(name: str, place: int, among: int, score: str) -> str:
    return f"Your selector {name} is in place {place} of {among}, with {score}."


def _record(standings: Standings, selector: str) -> str:
    """Say whom a selector beats, loses to and can't be told from."""
    verdicts, parts = standings.verdicts_of(selector), []
    for verdict, phrase in PHRASES.items():
        if rivals := [name for name in standings.ranked if verdicts.get(name) == verdict]:
            titles = map(standings.selectors.title, rivals)
            parts.append(f"{phrase} {labels.listed(titles, _MOST_NAMED)}")
    record = "; and ".join(filter(None, ["; ".join(parts[:-1]), parts[-1]]))
    if standings.selectors.roles[selector] == "user" and len(standings.ranked) > 2:
        record += f". That allows for its own {len(verdicts)} comparisons"
    return record


def _kept(standings: Standings, selector: str) -> str:
    """Say, where no selector was told k, how many columns one kept and what they carry."""
    row = standings.board.loc[selector]
    if standings.tells_k or pd.isna(row.get("sufficiency")):
        return ""
    return (
        f"{standings.selectors.title(selector)} keeps {row['size']:.1f} columns on average, where"
        f" there are {standings.headline['k'].mean():.1f} parents. They carry"
        f" {row['sufficiency']:.0%} of the signal."
    )


def _took(standings: Standings, selector: str) -> str:
    """Say how many parents a selector found, and what it took in the others' place."""
    if "parents_found" not in standings.board or selector not in standings.taken.index:
        return ""
    others = standings.taken.loc[selector].drop("parents")
    others = others[others >= 0.005].sort_values(ascending=False, kind="stable")
    kinds = [f"{share:.0%} {_INSTEAD[kind]}" for kind, share in others.items()]
    share = standings.board.at[selector, "parents_found"]
    found = f"{standings.selectors.title(selector)} finds {share:.0%} of the parents."
    return f"{found} Of its columns, {labels.listed(kinds)}." if kinds else found


def _what_would_decide(standings: Standings) -> str:
    if standings.kind is Kind.REAL_TRACK:
        return "Each table counts once, so only a gap that holds on most of them can be decided."
    if standings.kind is Kind.SPLITS:
        return f"{_of_seeds(standings.rows['seed'].nunique() >= MIN_SEEDS)} {_TRY_A_SUITE}"
    board, title = standings.board.loc[standings.ranked], standings.selectors.title
    finished = board.index[board["failed"] < board["problems"]]
    best, worst = (finished if len(finished) > 1 else board.index)[[0, -1]]
    wide = comparisons.by_unit(standings.headline, "score")
    needed = problems_needed(wide[best] - wide[worst], len(standings.pairs) // 2)
    needed *= board["problems"].max() / len(wide)  # All the points of a sweep are one unit.
    if needed > _MOST_PROBLEMS:
        return "Their scores hardly differ, so try other tables, shapes or kinds of redundancy."
    return (
        f"More problems would decide it. If the gap between {title(best)} and {title(worst)} "
        f"holds, about {needed:,.0f} would show it."
    )


def _of_seeds(enough: bool) -> str:
    if enough:
        return "All splits share the same rows, so more seeds help little."
    return f"A verdict needs two selectors that both finish {MIN_SEEDS} seeds."


def _run_findings(datasets: Datasets) -> Iterator[str]:
    results, title, (variant, shown) = datasets.results, datasets.selectors.title, datasets.focus
    ranked = datasets.means.query("role != 'baseline'").set_index("selector")["mean"].dropna()
    if ranked.empty:
        yield "No selector has a result on every dataset, so nothing is decided overall."
        return
    tests = datasets.board.query("role != 'baseline'")
    tests = tests[tests["accuracy_verdict"].isin(PHRASES)]
    decided = tests[tests["accuracy_verdict"] != "undecided"]
    reference = f"the reference selector, {datasets.references}"
    leaders = list(map(title, ranked.index[np.isclose(ranked, ranked.iloc[0])]))
    lead = _lead(leaders, shown[0].metric.title, number(ranked.iloc[0], 3))
    if decided.empty:
        yield f"Nothing is decided{' on any one dataset' if len(results.datasets) > 1 else ''}."
        if len(tests):
            yield f"No selector differs beyond chance from {reference}."
    yield f"{lead}, on the variant {labels.variant_title(variant)}. That alone is no verdict."
    for name in datasets.selectors.having("user")[:_MOST_USERS]:
        yield _of_user(name, ranked, tests.loc[tests["selector"] == name, "accuracy_verdict"])
    if len(decided):
        yield (
            f"{len(decided)} of {labels.count(len(tests), 'comparison')} with {reference}, "
            f"{'is' if len(decided) == 1 else 'are'} decided, which means that the gap is beyond"
            " chance. Undecided doesn't mean equal."
        )
        yield from _by_name(datasets, decided)
    if test := datasets.friedman.get(variant):
        ahead = [
            f"{title(name)} ranks better than {labels.listed(map(title, rivals))}"
            for name, rivals in test.decided().items()
        ]
        found = f"{'; '.join(ahead)}. No other pair is" if ahead else "no pair of selectors is"
        yield (
            f"By their ranks across datasets with {labels.variant_title(variant)}, {found} decided"
            f" (Friedman's test on {friedman_clause(test)}, and then Nemenyi's)."
        )
    if 2 * len(decided) < len(tests) or tests.empty:
        planted = "planted" in results.run or not results["planted"].empty
        yield labels.sentences([_of_seeds(not tests.empty), "" if planted else _TRY_A_SUITE])


def _by_name(datasets: Datasets, decided: pd.DataFrame) -> Iterator[str]:
    """Name each decided verdict and where it holds, the user's selectors first."""
    results, title = datasets.results, datasets.selectors.title
    several = results["scores"]["variant"].nunique() > 1
    decided = decided.sort_values("role", key=lambda role: role != "user", kind="stable")
    kinds = list(decided.groupby(["selector", "accuracy_verdict", "reference"], sort=False))
    for (name, verdict, reference), rows in kinds[:_MOST_NAMED]:
        places = [
            results.title(dataset)
            + (f" ({', '.join(map(labels.variant_title, own['variant']))})" if several else "")
            for dataset, own in rows.groupby("dataset", sort=False)
        ]
        yield f"{title(name)} is {verdict} than {title(reference)} on {labels.listed(places)}."
    if rest := sum(len(rows) for _, rows in kinds[_MOST_NAMED:]):
        yield f"The grid of selectors by datasets marks the other {rest}."


def _of_user(name: str, ranked: pd.Series, verdicts: pd.Series) -> str:
    standing = f"Your selector {name} has no mean, since it lacks a result on a dataset."
    if name in ranked:
        place = int(np.isclose(ranked, ranked[name]).argmax()) + 1
        standing = _standing(name, place, len(ranked), number(ranked[name], 3))
    counts = verdicts.value_counts()
    if parts := [f"{verdict} in {counts[verdict]}" for verdict in PHRASES if verdict in counts]:
        of = labels.count(len(verdicts), "comparison")
        standing += f" Of its {of} with the reference, it is {labels.listed(parts)}."
    return standing
