"""Print the figures of docs/hardness.md. All parts take about 90 minutes of CPU.

Recipes are kept in --folder, so a second run, or a second part, evolves nothing twice.
"""

import json
import time
from functools import cache
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from threadpoolctl import threadpool_limits

from featforge import Recipe, audit, load_dataset
from featforge.augment.catalogue import VARIANTS
from featforge.augment.variants import make_variant, original_table
from featforge.evaluation.audit import (
    GROUP_LEAF,
    MEASURES,
    MIN_GROUP_R2,
    is_stealthy,
    measure_group,
    pooled_r2,
)
from featforge.information.ranks import centred_ranks, correlations, sibling_correlations
from featforge.problems.splits.performance import Performance
from featforge.problems.splits.protocol import column_order, prepare, split_rows
from featforge.problems.splits.truth import VariantTable
from featforge.problems.tasks import TASKS
from featforge.selection.information import information_gain_ranking

WIDE = ("wine", "dermatology", "vehicle", "segmentation", "wdbc", "libras")
# The most that an adversarial column may correlate with a source or a sibling.
MAX_CORRELATION = 0.8


@cache
def _warm_up(variant):
    X, y = load_dataset("iris")
    budget = {"population_size": 64, "generations": 5}
    make_variant(variant, X, y, seed=0, leftover="drop", train_rows=X.index, **budget)


def made(folder, dataset, variant, seed):
    """Return a variant at the full budget, and the CPU seconds that it took to make."""
    X, y = load_dataset(dataset)
    if variant == "original":
        return VariantTable(original_table(X, "drop")), np.nan
    path = Path(
        folder, dataset, f"{variant}-{VARIANTS[variant].version}", f"seed-{seed}.recipe.json"
    )
    timing = path.with_name(f"seed-{seed}.seconds.json")
    if not path.exists():
        _warm_up(variant)
        start, train = time.process_time(), split_rows(y, seed)[0]
        _, recipe = make_variant(variant, X, y, seed=seed, leftover="drop", train_rows=train)
        seconds = time.process_time() - start
        recipe.save(path)
        timing.write_text(json.dumps(seconds))
    recipe = Recipe.load(path)
    seconds = json.loads(timing.read_text()) if timing.exists() else np.nan
    return VariantTable(recipe.apply(X), recipe), seconds


def groups_of(variant):
    """Yield each group's sources and created columns."""
    for group in variant.recipe.groups:
        names = (group.sources, [column.name for column in group.created])
        yield tuple(variant.table[list(own)].to_numpy(float) for own in names)


def audits(folder, dataset, variant, seeds):
    """The audit's means, and the share of columns that pass as stealthy."""
    for seed in seeds:
        found, seconds = made(folder, dataset, variant, seed)
        audited = audit(found.table, found.recipe, random_state=seed)
        passed = is_stealthy(audited).mean()
        yield {"pass": passed, **audited[list(MEASURES)].mean(), "seconds": seconds}


def _sklearn_r2(X, y, leaf_size):
    forest = ExtraTreesRegressor(100, min_samples_leaf=leaf_size, random_state=0)
    return r2_score(y, cross_val_predict(forest, X, y, cv=KFold(5, shuffle=True, random_state=0)))


def confirm(folder, dataset, variant, seeds):
    """The first group's audit with scikit-learn's forest, and its largest difference from ours."""
    for seed in seeds:
        group = next(groups_of(made(folder, dataset, variant, seed)[0]))
        ours = measure_group(*group, lambda *problem, seed=seed: pooled_r2(*problem, seed))
        theirs = pd.DataFrame(measure_group(*group, _sklearn_r2), columns=MEASURES)
        yield {"pass": is_stealthy(theirs).mean(), **(theirs - ours).abs().max()}


def disguise(folder, dataset, variant, seeds):
    """The share of columns, on all rows, that are redundant and no copy of a source or sibling."""
    for seed in seeds:
        found, seconds = made(folder, dataset, variant, seed)
        passed = []
        for X, Y in (map(centred_ranks, group) for group in groups_of(found)):
            closest = np.maximum(correlations(Y, X).max(axis=1), sibling_correlations(Y))
            r2 = np.array([pooled_r2(X, y, GROUP_LEAF, seed) for y in Y.T])
            passed.extend((closest <= MAX_CORRELATION) & (r2 >= MIN_GROUP_R2))
        yield {"pass": np.mean(passed), "seconds": seconds}


def _top_five(folder, dataset, variant, seed):
    _, y = load_dataset(dataset)
    data = prepare(made(folder, dataset, variant, seed)[0].table, y, split_rows(y, seed))
    order = column_order(data.X_train.shape[1], seed)
    top = order[information_gain_ranking(data.X_train[:, order], data.y_train)[:5]]
    return {
        name: 100 * Performance(data, name, "accuracy", seed).of_subset(tuple(sorted(top.tolist())))
        for name in TASKS["classification"].models
    }


def top_five(folder, dataset, variant, seeds):
    """Test accuracy in percent with the five columns of the highest information gain."""
    for seed in seeds:
        found = _top_five(folder, dataset, variant, seed)
        yield {**found, "change": found["knn"] - _original_top_five(dataset, seed)}


@cache
def _original_top_five(dataset, seed):
    return _top_five(None, dataset, "original", seed)["knn"]


# Each part's function, and its datasets, variants and number of seeds unless others are asked for.
PARTS = {
    "audits": (audits, ("wine", "vehicle", "segmentation", "pima"), ("stealth",), 5),
    "confirm": (confirm, ("wine", "vehicle"), ("stealth",), 1),
    "top-five": (top_five, WIDE, ("original", "linear", "gpmvrfc", "adversarial"), 10),
    "disguise": (disguise, WIDE, ("adversarial",), 10),
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--dataset", "datasets", multiple=True)
@click.option("--variant", "variants", multiple=True, type=click.Choice(["original", *VARIANTS]))
@click.option("--seeds", type=click.IntRange(min=1), help="How many, from seed 0.")
@click.option("--folder", default="results/hardness-benchmark", show_default=True)
def main(parts, datasets, variants, seeds, folder):
    click.get_current_context().with_resource(threadpool_limits(1))
    for part in parts or PARTS:
        measure, usual_datasets, usual_variants, usual_seeds = PARTS[part]
        click.echo(f"\n## {part}: {measure.__doc__}")
        for dataset in datasets or usual_datasets:
            table = {}
            for variant in variants or usual_variants:
                rows = pd.DataFrame(measure(folder, dataset, variant, range(seeds or usual_seeds)))
                table[variant, "mean"], table[variant, "se"] = rows.mean(), rows.sem()
            click.echo(f"\n{dataset}, {seeds or usual_seeds} seeds")
            click.echo(pd.DataFrame(table).to_string(float_format="{:.3f}".format, na_rep=""))


if __name__ == "__main__":
    main()
