"""Print the figures of docs/select.md. Run it as `python -m benchmarks.advice`."""

import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import click
import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.metrics import balanced_accuracy_score, r2_score
from threadpoolctl import threadpool_limits

from featforge import select
from featforge._seeds import derive_seed
from featforge.advice.learner import Fold
from featforge.advice.question import Question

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


def trial(number: int, signal: str | None) -> dict:
    """Run `select` on one table, and score what it recommends on fresh rows."""
    random = np.random.default_rng(derive_seed(number, "advice", signal or "noise"))
    rows, columns, share = WIDE if not signal and number >= 35 else SHAPES[number % len(SHAPES)]
    X, y = draw(random, rows + (FRESH_ROWS if signal else 0), columns, share, signal)
    advice = select(X[:rows], y[:rows], verbose=False)
    found = {"rows": rows, "columns": columns, "share": share, "signal": signal}
    found |= {"kept": len(advice.columns), **advice.estimate._asdict(), "fresh": np.nan}
    if signal and advice.columns:
        task = "regression" if share is None else "classification"
        question = Question(X[advice.columns], y, task, None, None, (), None)
        fold = Fold(question, (np.arange(rows), np.arange(rows, len(y))), None)
        metric = r2_score if share is None else balanced_accuracy_score
        found["fresh"] = metric(y[rows:], fold.predict(tuple(range(len(advice.columns)))))
    return found


def honesty() -> Iterator[str]:
    noise = pd.DataFrame(trial(number, None) for number in range(40))
    yield noise.round(3).to_string()
    signal = pd.DataFrame(trial(n, list(SIGNALS)[n % len(SIGNALS)]) for n in range(40))
    yield signal.round(3).to_string()
    both = pd.concat([noise, signal])
    widths = (both["high"] - both["low"])[(both["rows"] == 400) & (both["share"] == 0.5)]
    covered = signal["fresh"].between(signal["low"], signal["high"])
    yield f"Random labels: nothing recommended on {(noise['kept'] == 0).sum()} of 40"
    yield f"A moderate signal: columns recommended on {(signal['kept'] > 0).sum()} of 40"
    yield f"The interval covers the score on fresh rows on {covered.sum()} of 40"
    yield f"Its greatest width on 400 balanced rows is {widths.max():.3f}"


def stand_ins() -> Iterator[str]:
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
    yield copies.groupby("copy")["named"].agg(["sum", "size"]).to_string()
    yield f"Named {copies['named'].sum()} of {len(copies)} copies"
    yield f"Named {sum(wrong)} of {len(wrong)} unrelated columns"


def speed(colon: str | None) -> Iterator[str]:
    """Time the command from start to end. Run it twice, as the first run compiles."""
    for table in filter(None, ("crx", colon)):
        with tempfile.TemporaryDirectory() as folder:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = [sys.executable, "-m", "featforge", "select", table, "-o", folder]
            command += ["--target", "class"] if table == colon else []
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        yield f"{table}: {seconds:.0f} CPU s\n{done.stdout}"


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["speed", "honesty", "stand-ins"]))
@click.option("--colon", help="Alon et al.'s 62 x 2,000 table, with the target `class`, to time.")
def main(parts, colon):
    every = {"speed": speed(colon), "honesty": honesty(), "stand-ins": stand_ins()}
    with threadpool_limits(1):
        for part in parts or every:
            for text in every[part]:
                click.echo(text)


if __name__ == "__main__":
    main()
