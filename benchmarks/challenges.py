"""Whether suite v2 is hard and fair: the figures of docs/suite.md.

    python -m benchmarks.challenges [PART]...

By default it prints every part that rests on the stored results. `ceilings`, `dense` and `cheats`
don't.
"""

from dataclasses import replace
from functools import cache

import click
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from benchmarks.swap import swap
from featforge import benchmark, problems
from featforge.benchmarking.stored import stored_rows
from featforge.evaluation.verdicts.comparisons import along, leaderboard, pairs, profile
from featforge.problems.frozen import SUITES
from featforge.problems.planting.learner import guided_r2, unguided_r2

SUITE = SUITES["v2"]
PLANTED = ("classification", "regression")
POOR = 0.9  # a selection that scores less is poor


def track(name="classification"):
    return problems.suite("v2", name)[: SUITE.tracks[name].size]


@cache
def stored(name="classification"):
    rows = stored_rows(problems.suite("v2", name))
    if rows.empty:
        raise click.ClickException(f"no results are stored for the {name} track")
    return rows


def ranked(name="classification"):
    return stored(name).query("role != 'baseline' and not twin")


@cache
def with_swap():
    """The classification track's rows, and swap's, which take a minute."""
    scores = benchmark([swap], track(), verbose=False).scores
    return scores.query("role != 'baseline'")


def each_problem(tests, figure):
    rows = [{"challenge": p.challenge, **figure(p)} for p in map(replace, tests)]
    return pd.DataFrame(rows).groupby("challenge", sort=False)


def with_mean(table):
    return pd.concat([table, table.mean().to_frame("mean").T])


def scores():
    """Each selector's mean score on each track, and the CPU hours that its selections took."""
    means = {name: leaderboard(stored(name))["score"] for name in SUITE.tracks}
    seconds = pd.concat(map(stored, SUITE.tracks)).groupby("selector")["seconds"].sum()
    return pd.DataFrame(means).assign(hours=seconds / 3600).loc[means["classification"].index]


def profiles():
    """Each selector's score on each challenge of the classification track."""
    return profile(with_swap()).assign(mean=lambda means: means.mean(axis=1))


def levels():
    """The best mean score at each level: of all, of the built-ins and swap, of the built-ins.

    The panel counts only among all, since it was designed after the levels.
    """
    rows = with_swap()
    built_in = (rows["role"] == "built-in") & (rows["selector"] != "panel")
    groups = {
        "all": rows,
        "built-ins and swap": rows[built_in | (rows["selector"] == "swap")],
        "built-ins": rows[built_in],
    }
    best = {
        name: along(own, "level")
        .sort_values("score", ascending=False)
        .groupby(["challenge", "level"])[["selector", "score"]]
        .first()
        for name, own in groups.items()
    }
    return pd.concat(best, axis=1)


def verdicts():
    """The share of pairs decided, and the rank correlation between two halves of the tables."""
    found = {}
    for name in SUITE.tracks:
        rows = ranked(name)
        first = rows["table"].isin(rows["table"].unique()[::2])
        one, other = (leaderboard(rows[half])["score"] for half in (first, ~first))
        found[name] = {
            "selectors": len(one),
            "pairs decided": (pairs(rows)["verdict"] != "undecided").mean(),
            "halves agree": one.corr(other, method="spearman"),
        }
    return pd.DataFrame(found).T


def costs():
    """How much more each selector scores without created columns, and without decoys."""
    boards = {name: leaderboard(stored(name)).filter(like="cost_of") for name in PLANTED}
    return pd.concat(boards, axis=1)


def normal(X):
    return ndtri((X * (len(X) - 1) + 0.5) / len(X))


def kernels(X):
    """Yield a Gaussian kernel of decorrelated columns, and kernels of smooth pairs and triples."""
    z = normal(X)
    spread, axes = np.linalg.eigh(np.atleast_2d(np.cov(z.T)))
    distances = squareform(pdist(z @ axes / np.sqrt(spread + 0.01), "sqeuclidean"))
    yield np.exp(-distances / (2 * X.shape[1]))
    # Each holds the sum, over all sets of so many columns, of the product of their kernels.
    orders = [1, 0, 0, 0]
    for ranks in X.T:
        waves = np.cos(np.pi * np.outer(ranks, [1, 2, 3])) / [1, 2, 3]
        own = waves @ waves.T
        orders[1:] = [orders[n] + orders[n - 1] * own for n in (1, 2, 3)]
    scaled = [order / order.diagonal().mean() for order in orders[1:] if order.any()]
    yield sum(scaled[:2]) / 2
    yield sum(scaled) / 3


def error_of(problem, columns):
    """Kernel ridge regression's least leave-one-out error on the given rows."""
    targets = np.eye(problem.y.max() + 1)[problem.y]
    targets -= targets.mean(axis=0)
    errors = []
    for kernel in kernels(problem.X[:, list(columns)]):
        inverse = np.linalg.inv(kernel + 0.5 * np.eye(len(kernel)))
        errors.append(np.mean((inverse @ targets / np.diag(inverse)[:, None]) ** 2))
    return min(errors)


def parents_fit_best(problem, poor):
    least = error_of(problem, problem.parents)
    return all(least < error_of(problem, columns) for columns in poor)


def headroom():
    """The share of problems whose parents fit the given rows better than every poor selection.

    Selections of more than k columns don't count, since they may be poor for their size alone.
    """
    rows = with_swap()
    poor = rows[(rows["score"] < POOR) & rows["n_selected"].between(1, rows["k"])]
    found = {}
    for problem in track():
        cells = poor[poor["problem"] == problem.name].sort_values("score", ascending=False)
        rivals = dict.fromkeys(frozenset(map(int, cell.split())) for cell in cells["columns"])
        found[problem.challenge, problem.level, problem.name] = parents_fit_best(problem, rivals)
    shares = pd.Series(found).groupby(level=[0, 1], sort=False).mean().unstack()
    return shares.assign(mean=shares.mean(axis=1))


def ceilings():
    """The least ceiling, and the least share of it that a falling copy of each parent gets."""

    def figure(problem):
        generator, curves = problem.generator, problem.generator.curves
        parents, truth = generator.scoring_rows(generator.parents.tolist())
        if curves:
            copies = guided_r2(np.exp(-parents), truth, curves.parts(parents), curves.terms)
        else:
            copies = unguided_r2(np.exp(-parents), truth)
        return {"ceiling": problem.ceiling, "copies": copies / problem.ceiling}

    tests = [problem for name in (*PLANTED, "varied") for problem in track(name)]
    return each_problem(tests, figure).min()


def dense():
    """The score of the five weightiest parents alone, where there are 25 or more."""

    def figure(problem):
        five = np.isin(problem.origins, problem.generator.parents[:5])
        return {"score": problem.score(five).score}

    return with_mean(each_problem([p for p in track("varied") if p.level == 4], figure).mean())


def dependence(X):
    """The share of each column's variance that eight bins of each other column explain."""
    bins = np.eye(8)[np.minimum(X * 8, 7).astype(int)].reshape(len(X), -1)
    sums = bins.T @ ((X - X.mean(axis=0)) / X.std(axis=0))
    return (sums**2 / bins.sum(axis=0)[:, None]).reshape(X.shape[1], 8, -1).sum(axis=1) / len(X)


def hubs(problem, random):
    """The columns that explain most of the others, as a source does its created columns."""
    return np.argsort(-dependence(problem.X).sum(axis=1))[: problem.k]


def cover(problem, random):
    """Columns that together explain most of the others."""
    explains, covered, chosen = dependence(problem.X), 0, []
    for _ in range(problem.k):
        chosen.append(np.maximum(explains, covered).sum(axis=1).argmax())
        covered = np.maximum(covered, explains[chosen[-1]])
    return chosen


def false_target(problem, random):
    """Take the first principal component, which decoys would lead, for the target."""
    z = normal(problem.X)
    return swap(problem.X, z @ np.linalg.svd(z, full_matrices=False)[2][0], problem.k)


def told_the_structure(problem, random):
    """It is told each copy's sources and decoys, and only guesses which copy has the parents."""
    generator = problem.generator
    copy, within = np.divmod(problem.origins, generator.width)
    sources = (copy == random.integers(generator.copies)) & (
        within % problem.model.n_columns < problem.model.n_sources
    )
    decoys = sources & np.isin(within, generator.decoys)
    others = random.permutation(np.flatnonzero(sources & ~decoys))
    z = normal(problem.X)
    if decoys.any():
        return others[swap(problem.X[:, others], z[:, decoys].mean(axis=1), problem.k)]
    if problem.shape == "suppressors":
        partners = np.argsort(np.corrcoef(z[:, others].T), axis=1)[:, -2]
        others = pd.unique(np.column_stack([others, others[partners]]).ravel())
    return others[: problem.k]


def at_random(problem, random):
    return random.permutation(problem.X.shape[1])[: problem.k]


def cheats():
    """The scores of selectors that never read the target, on the classification track."""
    random = np.random.default_rng(0)

    def figure(problem):
        each = (at_random, hubs, cover, false_target, told_the_structure)
        return {c.__name__: problem.score(np.unique(c(problem, random))).score for c in each}

    return with_mean(each_problem(track(), figure).mean())


FROM_STORED = (scores, costs, verdicts, profiles, levels, headroom)
PARTS = {part.__name__: part for part in (*FROM_STORED, ceilings, dense, cheats)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    with threadpool_limits(1):
        for part in [PARTS[name] for name in parts] or FROM_STORED:
            click.echo(f"## {part.__name__}: {part.__doc__.splitlines()[0]}")
            click.echo(f"{part().round(3).to_string()}\n")


if __name__ == "__main__":
    main()
