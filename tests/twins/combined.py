"""Made-up results of the second paper's experiment, in which the answers are known."""

import json
from itertools import product

import numpy as np
import pandas as pd

from featforge.data.catalogue import DATASETS
from featforge.papers.bratu_potolea import METHODS

NAMES = [name for name, dataset in DATASETS.items() if dataset.paper == 2]


def store(folder, gain, kept, *, names=NAMES, learners=("c45", "dst"), nested=True):
    """Write a results folder.

    `gain(protocol, learner, subset, dataset's place)` is in points over 70, and
    `kept(subset, fold)` lists the selected columns, of 8.
    """
    random = np.random.default_rng(0)
    protocols = {"paper": [0]} | ({"nested": range(1, 11)} if nested else {})
    for place, name in enumerate(names):
        selections, accuracies = [], []
        for protocol, folds in protocols.items():
            for fold, subset, column in product(folds, METHODS, range(8)):
                chosen = column in kept(subset, fold)
                selections.append((name, protocol, fold, subset, f"c{column}", chosen / 2, chosen))
            for learner, trial, subset in product(learners, range(1, 11), ("initial", *METHODS)):
                points = 70 + random.normal(0, 0.01)
                points += 0 if subset == "initial" else gain(protocol, learner, subset, place)
                accuracies.append((name, protocol, learner, subset, trial, points / 100))
        home = folder / "combined" / name
        home.mkdir(parents=True, exist_ok=True)
        for stem, rows, columns in (
            ("selections", selections, "fold subset column worth selected"),
            ("accuracies", accuracies, "learner subset trial accuracy"),
        ):
            frame = pd.DataFrame(rows, columns=["dataset", "protocol", *columns.split()])
            frame.to_csv(home / f"{stem}.csv", index=False)
        (home / "settings.json").write_text(json.dumps({"format": 1, "seed": 7, "repeats": 10}))


def as_claimed(subset, fold):
    """gsf keeps the fewest columns, gsb the most, and only the combination's never change."""
    size = {"gsf": 1, "gsb": 6}.get(subset, 3)
    return [(column + fold * (subset != "combination")) % 8 for column in range(size)]
