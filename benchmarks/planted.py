"""How well planted problems tell selectors apart: the figures of docs/planted.md and suite.md.

python -m benchmarks.planted [PART]...
"""

import resource
import sys
import time
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from featforge import benchmark, problems
from featforge.evaluation.verdicts.comparisons import leaderboard, pairs
from featforge.evaluation.verdicts.statistics import ALPHA, holm, sign_flip_test
from featforge.problems.frozen import SUITES
from featforge.problems.planting.draws import Draws
from featforge.problems.planting.learner import SCORING_ROWS, TRAIN_ROWS
from featforge.problems.planting.signals import signal
from featforge.selection.catalogue import BUILT_IN

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from twins import planted as twin

EIGHT = [name for name, each in BUILT_IN.items() if each.default and not each.baseline]


def fresh(n):
    return problems.suite("v1", draw=1)[:n]


def stored(track="classification"):
    scores = benchmark({}, problems.suite("v1", track=track), verbose=False).scores
    return scores[~scores["twin"]]


def decided(scores):
    return f"{(pairs(scores)['verdict'] != 'undecided').mean():.0%}"


def closed_form():
    random, errors = np.random.default_rng(0), []
    for problem in (p for p in fresh(108) if p.shape == "linear"):
        for _ in range(6):
            chosen = random.choice(twin.sources(problem), random.integers(1, 9), replace=False)
            errors.append(problem.score(chosen).sufficiency - twin.closed_form(problem, chosen))
    return {
        "subsets": len(errors),
        "mean error": np.abs(errors).mean(),
        "worst": np.abs(errors).max(),
    }


def leaks():
    tests = list(fresh(72))
    tables = {
        kind: [(p.X, np.isin(np.arange(p.X.shape[1]), getattr(p, kind))) for p in tests]
        for kind in ("created", "nulls")
    }
    tables["created, unmasked"] = [twin.unmasked(problem) for problem in tests]
    return {
        cheat: {kind: round(twin.leak(cheat, own), 3) for kind, own in tables.items()}
        for cheat in twin.CHEATS
    }


def false_verdicts(trials=1000, selectors=8, n=100):
    """Selectors that are exchangeable on each problem, and differ on some share of them."""
    random, (first, second) = np.random.default_rng(0), np.triu_indices(selectors, 1)
    found = {}
    for differing in (1.0, 0.2, 0.05):
        false = 0
        for _ in range(trials):
            differs = random.random((selectors, n)) < differing
            scores = np.where(differs, random.beta(4, 2, (selectors, n)), random.beta(4, 2, n))
            false += holm(sign_flip_test((scores[first] - scores[second]).T)).min() < ALPHA
        found[f"differing on {differing:.0%}"] = false / trials
    return found


def verdicts():
    scores = stored()
    eight = scores[scores["selector"].isin(EIGHT)]
    first = eight[eight["problem"].isin(sorted(set(eight["problem"]))[:100])]
    found = {"the paper's eight, on 100 problems": decided(first)}
    for track in SUITES["v1"].tracks:
        scores = stored(track).query("role != 'baseline'")
        early = scores["problem"].isin(
            sorted(set(scores["problem"]))[: SUITES["v1"].tracks[track].size // 2]
        )
        halves = [leaderboard(scores[half])["score"] for half in (early, ~early)]
        agreement = halves[0].corr(halves[1], method="spearman")
        found[track] = f"{decided(scores)} decided; halves agree {agreement:.3f}"
    return found


def another_learner(n=36):
    """Score the stored selections again, with scikit-learn's trees on four times the rows."""
    scores, rows = stored().query("role != 'baseline'"), []
    for problem in problems.suite("v1")[:n]:
        drawn = problem.model.copula.draw(Draws(problem.stream, "another"), 4 * SCORING_ROWS)
        signs = Draws(problem.stream, "signs").signs(problem.k)
        truth = signal(problem.shape, drawn[:, problem.generator.parents], signs)
        table, known, parents = (
            problem.model.augment(drawn, range(problem.model.n_columns)),
            {},
            tuple(sorted(problem.generator.parents)),
        )

        def r2(own, table=table, truth=truth, known=known, cut=4 * TRAIN_ROWS):
            if own and own not in known:
                model = HistGradientBoostingRegressor(
                    learning_rate=0.2, max_iter=60, random_state=0
                )
                model.fit(table[:cut, own], truth[:cut])
                known[own] = model.score(table[cut:, own], truth[cut:])
            return known.get(own, 0)

        for row in scores[scores["problem"] == problem.name].itertuples():
            chosen = problem.origins[np.array(row.columns.split(), dtype=int)]
            own = tuple(sorted(chosen[chosen < problem.model.n_columns]))
            carried = 1 if set(parents) <= set(own) else np.clip(r2(own) / r2(parents), 0, 1)
            rows.append(
                (row.selector, row.score, carried * problem.k / max(problem.k, len(chosen)))
            )
    means = pd.DataFrame(rows, columns=["selector", "ours", "theirs"]).groupby("selector").mean()
    agreement = stats.spearmanr(means["ours"], means["theirs"]).statistic
    return {"selectors": len(means), "problems": n, "rank correlation": agreement}


def cost():
    """Making each problem and scoring one selection, which is the most that a selector costs."""
    tests, random, found = fresh(36), np.random.default_rng(0), {}
    tests[0].score(range(20))
    for label, size in (("k columns", None), ("half of the real columns", 0.5)):
        start = time.process_time()
        for problem in map(replace, tests):
            real = np.setdiff1d(np.arange(problem.X.shape[1]), problem.nulls)
            problem.score(random.permutation(real)[: int(size * len(real)) if size else problem.k])
        found[f"CPU s, {label}"] = (time.process_time() - start) / len(tests)
    return found | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}


PARTS = {
    part.__name__: part
    for part in (cost, closed_form, leaks, false_verdicts, verdicts, another_learner)
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    with threadpool_limits(1):
        for part in parts or PARTS:
            click.echo(f"## {part}")
            for name, figure in PARTS[part]().items():
                click.echo(f"{name}: {figure}")


if __name__ == "__main__":
    main()
