"""Print the figures of docs/select.md. Run it as `python -m benchmarks.advice PART`."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import lightgbm
import numpy as np
import pandas as pd
from scipy.stats import gmean, norm, zscore
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.preprocessing import QuantileTransformer
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks import real_tables
from featforge import InputError, select
from featforge._seeds import derive_seed
from featforge.data.table import make_table
from featforge.problems.learner import BlendClassifier, BlendRegressor
from featforge.problems.splits.protocol import split_rows

FRESH_ROWS = 20_000
# Rows, columns, and the share of the rarer class. None makes the target a number.
SHAPES = [
    *((100, 10, 0.5), (150, 20, 0.5), (400, 10, 0.5), (200, 10, 0.3)),
    *((400, 10, 0.05), (150, 10, None), (200, 15, 0.5), (120, 15, None)),
]
WIDE = (60, 500, 0.5)
# Each has a variance of 1.
SIGNALS = {
    "one column": lambda X: X[:, 0],
    "sum of two": lambda X: (X[:, 0] - X[:, 1]) / 2**0.5,
    "fading": lambda X: X[:, :3] @ [0.8, 0.5, 0.33],
    "curved": lambda X: 0.8 * X[:, 0] + 0.6 * (X[:, 1] ** 2 - 1) / 2**0.5,
    "step": lambda X: 0.8 * np.sign(X[:, 0]) + 0.6 * X[:, 1],
}
# The share of the hidden score's variance that the signal explains.
STRENGTH = 0.5
COPIES = {
    "monotone": lambda x, noise: np.exp(x),
    "noisy": lambda x, noise: x + 0.5 * noise,
    "very noisy": lambda x, noise: x + 0.8 * noise,
    "folded": lambda x, noise: np.abs(x),
    "wavy": lambda x, noise: np.sin(3 * x),
    "wrapped": lambda x, noise: (norm.cdf(x) + 0.5) % 1,
}


def draw(random, rows, columns, share, signal):
    """Return normal columns, and a target that is a noisy signal, or noise alone."""
    X = random.normal(size=(rows, columns))
    hidden = random.normal(size=rows)
    if signal:
        hidden = STRENGTH**0.5 * SIGNALS[signal](X) + (1 - STRENGTH) ** 0.5 * hidden
    y = hidden if share is None else (hidden > np.quantile(hidden, 1 - share)).astype(int)
    return pd.DataFrame(X).add_prefix("x"), y


def stored(cache, measure, *arguments):
    """Return a trial's result, from the folder `cache` if it is there, so that a study resumes."""
    if cache is None:
        return measure(*arguments)
    name = "-".join([measure.__name__, *(Path(str(each)).name for each in arguments)])
    file = Path(cache, f"{name}.json")
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(measure(*arguments), default=float))
    return json.loads(file.read_text())


def later_score(X, y, task, rows):
    """Fit the default learner on the first `rows`, and return its ROC AUC or R2 on the rest."""
    table = make_table(X, y, task)
    values, target = table.values, table.target
    kind = BlendRegressor if task == "regression" else BlendClassifier
    model = kind(np.flatnonzero(table.unordered)).fit(values[:rows], target[:rows])
    return score_of(model, values[rows:], target[rows:])


def score_of(model, X, y):
    if not hasattr(model, "classes_"):
        return r2_score(y, model.predict(X))
    merit = getattr(model, "predict_proba", None) or model.decision_function
    merits = merit(X).reshape(len(y), -1)
    classes = zip(model.classes_[-merits.shape[1] :], merits.T, strict=True)
    return np.mean([roc_auc_score(y == label, own) for label, own in classes if label in y])


def trial(kind: str, number: int) -> dict:
    """Run `select` on one table, and score what it recommends on fresh rows."""
    random = np.random.default_rng(derive_seed(number, "advice", kind))
    rows, columns, share = (
        WIDE if kind == "noise" and number >= 35 else SHAPES[number % len(SHAPES)]
    )
    signal = list(SIGNALS)[number % len(SIGNALS)] if kind == "signal" else None
    if kind == "skewed":
        rows, columns, share = 150, 5, None
    X, y = draw(random, rows + (0 if kind == "noise" else FRESH_ROWS), columns, share, signal)
    if kind == "skewed":
        y = np.exp(X["x0"].to_numpy() + 0.4 * y)
    advice = select(X[:rows], y[:rows], verbose=False)
    found = {"rows": rows, "share": share, "kept": len(advice.columns)}
    if kind == "noise" or not advice.columns:
        return found
    task = "regression" if share is None else "classification"
    kept = X.loc[:, advice.table["chosen"]]
    chosen, every = (later_score(own, y, task, rows) for own in (kept, X))
    for name, truth in (("estimate", chosen), ("loss", every - chosen)):
        score, low, high = getattr(advice, name)
        found |= {f"{name} error": score - truth, f"{name} width": high - low}
        found[f"{name} covered"] = int(low - 1e-9 <= truth <= high + 1e-9)
    return found


def covariate(number: int) -> list[str]:
    random = np.random.default_rng(derive_seed(number, "advice", "covariate"))
    X, y = draw(random, 120, 2001, (0.5, None)[number % 2], "one column")
    return select(X, y, keep=["x0"], repeats=1, verbose=False).columns


@click.group(help=__doc__)
@click.option("--cache", type=click.Path(path_type=Path), help="Where to keep each table's result.")
@click.pass_context
def main(context, cache):
    context.obj = cache
    context.with_resource(threadpool_limits(1))


@main.command()
@click.argument("kinds", nargs=-1, type=click.Choice(["noise", "signal", "skewed"]))
@click.pass_obj
def honesty(cache, kinds):
    """How often anything is recommended, and how often the intervals hold."""
    for kind in kinds or ("noise", "signal", "skewed"):
        count = 30 if kind == "skewed" else 40
        found = pd.DataFrame(stored(cache, trial, kind, number) for number in range(count))
        print(f"{kind}: columns recommended on {(found['kept'] > 0).sum()} of {count}")
        for name in () if kind == "noise" else ("estimate", "loss"):
            widths = found.loc[(found["rows"] == 400) & (found["share"] == 0.5), f"{name} width"]
            print(
                f"  {name}: covered on {found[f'{name} covered'].sum():.0f}, too high by "
                f"{found[f'{name} error'].mean():.3f} on average"
                + (f", at most {widths.max():.3f} wide on 400 balanced rows" if len(widths) else "")
            )


@main.command()
@click.pass_obj
def keep(cache):
    """Whether noise is added to a covariate that is kept."""
    alone = sum(stored(cache, covariate, number) == ["x0"] for number in range(20))
    print(f"Among 2,000 noise columns, nothing is added on {alone} of 20")


@main.command()
@click.argument("file")
@click.option("--target", default="target")
@click.option("--time", "when", required=True, help="The column that orders the rows.")
def future(file, target, when):
    """What the first three quarters of a table promise of an amount, and what the last gives."""
    X = pd.read_csv(file).sort_values(when, kind="stable", ignore_index=True)
    y, rows = X.pop(target), 3 * len(X) // 4
    advice = select(X[:rows], y[:rows], time=when, task="regression", verbose=False)
    print(advice)
    print(f"On the last quarter: {later_score(X[advice.columns], y, 'regression', rows):.3f}")


def learners(file: Path, task: str) -> dict[str, float]:
    """Score three learners on all columns, trained on 70% of the rows and 3,000 at most."""
    X = pd.read_csv(file, low_memory=False).drop_duplicates().dropna(subset="target")
    if task == "classification":
        X = X[X.groupby("target")["target"].transform("size") >= 10]
    groups = pd.factorize(X.pop("group"))[0] if "group" in X else None
    y = X.pop("target")
    table = make_table(X, y, task)
    random = np.random.default_rng(derive_seed(0, "advice", "learners"))
    train, test = (
        random.permutation(own)[:3000] for own in split_rows(table.target, 0, task, groups)
    )
    classes, categories = task == "classification", np.flatnonzero(table.unordered).tolist()
    y = table.target if classes else zscore(table.target)
    filled = pd.DataFrame(table.filled(train))
    scaler = QuantileTransformer(n_quantiles=min(len(train), 200), output_distribution="normal")
    numbers = filled.drop(columns=categories)
    parts = [pd.get_dummies(filled[column]) for column in categories]
    parts += (
        [scaler.fit(numbers.iloc[train]).transform(numbers).clip(-3, 3)] if numbers.size else []
    )
    normal = np.hstack(parts, dtype=float)
    trees = (lightgbm.LGBMClassifier if classes else lightgbm.LGBMRegressor)(verbose=-1, n_jobs=1)
    blend = (BlendClassifier if classes else BlendRegressor)(categories)
    kernel = SVC(class_weight="balanced") if classes else KernelRidge(kernel="rbf")
    trees.fit(table.values[train], y[train], categorical_feature=categories)
    return {
        "default": score_of(blend.fit(table.values[train], y[train]), table.values[test], y[test]),
        "LightGBM": score_of(trees, table.values[test], y[test]),
        "RBF": score_of(kernel.fit(normal[train], y[train]), normal[test], y[test]),
    }


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.pass_obj
def learner(cache, folder):
    """The default learner beside LightGBM and an RBF kernel, by ROC AUC or R2.

    FOLDER has index.csv, with each table's `name` and `task`, and NAME.csv.gz with a `target`.
    """
    tasks = pd.read_csv(folder / "index.csv", index_col="name")["task"]
    rows = [stored(cache, learners, folder / f"{n}.csv.gz", task) for n, task in tasks.items()]
    scores = pd.DataFrame(rows, tasks.index)
    scores["the better"] = scores[["LightGBM", "RBF"]].max(axis=1)
    print(scores.round(3).to_string(), scores.mean().round(4).to_string(), sep="\n")


def choices(file: Path, task: str, seed: int) -> dict[str, float]:
    split = real_tables.Split(file, task, seed)
    X, y, start = split.X[: split.n], split.y[: split.n], time.process_time()
    try:
        advice = select(X, y, task=task, groups=split.groups, verbose=False)
    except InputError as error:
        # The peers are given every column, so one that is refused as an identifier is a feature.
        print(f"{file.name}: {error}")
        advice = select(X, y, task=task, groups=split.groups, as_features=list(X), verbose=False)
    seconds, peer = time.process_time() - start, real_tables.boosted_rfe(split, None)
    every = split.score(range(X.shape[1]))
    return {
        "loss": every - split.score(X.columns.get_indexer(advice.columns)),
        "RFE's loss": every - split.score(peer),
        "columns": len(advice.columns),
        "RFE's columns": len(peer),
        "CPU s": seconds,
    }


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--splits", default=1)
@click.pass_obj
def choice(cache, folder, splits):
    """The columns that `select` keeps, scored as in benchmarks.real_tables."""
    tasks = pd.read_csv(folder / "index.csv", index_col="name")["task"]
    rows = {
        (name, seed): stored(cache, choices, folder / f"{name}.csv.gz", task, seed)
        for seed in range(splits)
        for name, task in tasks.items()
    }
    found = pd.DataFrame.from_dict(rows, orient="index").groupby(level=0).mean()
    print(found.round(3).to_string(), found.mean().round(4).to_string(), sep="\n")
    ratio = gmean(found["columns"].clip(lower=1) / found["RFE's columns"])
    print(f"Columns over RFE's: {ratio:.2f}. Tables losing over 0.05: {sum(found['loss'] > 0.05)}")


@main.command()
def stand_ins():
    """Add each kind of copy of the two columns that matter, among 18 that don't."""
    named, wrong = [], []
    for number in range(12):
        random = np.random.default_rng(derive_seed(number, "advice", "copies"))
        rows, share = (100, 200, 400)[number % 3], (0.5, None)[number % 2]
        X, y = draw(random, rows, 20, share, "sum of two")
        for source in ("x0", "x1"):
            for kind, copy in COPIES.items():
                X[f"{source} {kind}"] = copy(X[source], random.normal(size=rows))
        advice = select(X, y, repeats=1, verbose=False)
        for column in advice.columns:
            source, _, kind = column.partition(" ")
            listed = advice.table.loc[column, "stand_ins"]
            for other in X.columns.difference(advice.columns):
                if other.partition(" ")[0] != source:
                    wrong.append(other in listed)
                # Two copies of a column aren't copies of each other, unless one keeps its order.
                elif kind in ("", "monotone") or other == source:
                    named.append((other.partition(" ")[2] or "original", other in listed))
    copies = pd.DataFrame(named, columns=["copy", "named"])
    print(copies.groupby("copy")["named"].agg(["sum", "size"]))
    print(f"Named {copies['named'].sum()} of {len(copies)} copies")
    print(f"Named {sum(wrong)} of {len(wrong)} unrelated columns")


def mixed_table(rows, columns, text, classes):
    """Correlated columns, of which `text` are categories and some have gaps. A third matter."""
    random = np.random.default_rng(derive_seed(rows, "advice", "speed"))
    hidden = random.normal(size=(rows, 8)) @ random.normal(size=(8, columns)) / 4
    hidden += random.normal(size=hidden.shape)
    useful = hidden[:, ::3]
    y = np.tanh(useful) @ 0.85 ** np.arange(useful.shape[1]) + 0.3 * useful[:, 0] * useful[:, 1]
    y += 0.6 * random.normal(size=rows)
    X = pd.DataFrame(hidden.round(3)).add_prefix("x")
    for name in X.columns[:text]:
        levels = random.permutation(list("abcdefghijkl"))[: random.integers(2, 13)]
        X[name] = pd.qcut(X[name], len(levels), labels=levels)
    gappy = X.columns[-columns // 7 :]
    X[gappy] = X[gappy].mask(random.random((rows, len(gappy))) < 0.1)
    return X.assign(target=np.where(y > 0, "yes", "no") if classes else y.round(3))


SIZES = {"crx": None, "mixed": (3000, 70, 40, False), "long": (100_000, 60, 0, True)}


@main.command()
@click.argument("tables", nargs=-1, type=click.Choice(list(SIZES)))
@click.option("--python", default=sys.executable, help="That of another release, to time it.")
@click.option("-j", "--jobs", help="Passed on to the command.")
def speed(tables, python, jobs):
    """Time the command from start to end. Run it twice, as the first run compiles."""
    for name in tables or SIZES:
        with tempfile.TemporaryDirectory() as folder:
            table = [name]
            if SIZES[name]:
                table = [f"{folder}/{name}.csv", "--target", "target"]
                mixed_table(*SIZES[name]).to_csv(table[0], index=False)
            command = [python, "-m", "featforge", "select", *table, "-o", f"{folder}/out"]
            cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
            subprocess.run(command + (["-j", jobs] if jobs else []), check=True)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
            print(f"{name}: {cpu:.1f} CPU s, {time.perf_counter() - start:.1f} s by the clock")


if __name__ == "__main__":
    main()
