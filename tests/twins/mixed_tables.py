"""Random tables with all that the second paper's learners must cope with."""

import numpy as np
import pandas as pd


def mixed_table(seed, n_test=40):
    """Return X, y and new rows, with gaps, ties, rare values and classes that have no rows."""
    random = np.random.RandomState(seed)  # NumPy keeps this generator's stream fixed
    n_train, n_classes = random.choice([12, 30, 80, 250]), random.randint(2, 6)
    size = n_train + n_test
    labels = random.randint(n_classes - (n_classes > 2 and seed % 3 == 0), size=size)
    columns = {}
    for place in range(random.randint(1, 8)):
        signal = labels * random.choice([0, 0.5, 2]) + random.normal(size=size)
        gaps = random.rand(size) < random.choice([0, 0.1, 0.5, 1], p=[0.5, 0.3, 0.17, 0.03])
        if random.rand() < 0.5:
            scale = random.choice([0, 1, 10, 1000], p=[0.05, 0.35, 0.3, 0.3])
            columns[f"c{place}"] = np.where(gaps, np.nan, np.rint(signal * scale) / 8)
        else:
            arity = random.choice([1, 2, 3, 5, 12], p=[0.05, 0.3, 0.3, 0.2, 0.15])
            codes = np.where(gaps, -1, np.rint(signal).astype(int) % arity)
            columns[f"c{place}"] = pd.Categorical.from_codes(codes, _names("v", arity))
    X = pd.DataFrame(columns)
    y = pd.Series(pd.Categorical.from_codes(labels, _names("k", n_classes)))
    return X[:n_train], y[:n_train], X[n_train:]


def _names(prefix, count):
    # Declared order is the reverse of sorted order.
    return [f"{prefix}{index:02}" for index in reversed(range(count))]
