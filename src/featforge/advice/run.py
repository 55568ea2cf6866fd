"""`select`: choose columns on all rows, and find what that is worth by doing it again in folds."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from tqdm.auto import tqdm

from featforge._seeds import derive_seed
from featforge.advice.choosing import choose
from featforge.advice.estimates import HeldOut
from featforge.advice.findings import LEVEL, Findings
from featforge.advice.learner import Fold, learner_title, seeded
from featforge.advice.question import Question, ask, check_whole
from featforge.advice.result import Advice
from featforge.advice.stand_ins import stand_ins
from featforge.data.roles import Columns


def select(
    X: pd.DataFrame | ArrayLike,
    y: ArrayLike,
    *,
    k: int | None = None,
    keep: Columns = None,
    costs: Mapping[Any, float] | pd.Series | None = None,
    groups: str | int | ArrayLike | None = None,
    learner: Any = None,
    task: str | None = None,
    hide: Columns = None,
    as_features: Columns = None,
    repeats: int = 4,
    max_rows: int | None = 5000,
    random_state: int = 0,
    verbose: bool = True,
) -> Advice:
    """Say which columns of a table to keep, and what to expect of them on new rows.

    Parameters
    ----------
    X : DataFrame or array
        It may have text, dates and missing values. An array's columns are called x0, x1 and so on.
    y : array-like
        The target. It is paired with `X` by their indexes if both have labels.
    k : int, optional
        How many columns to choose, with those in `keep`. By default, as many as help.
    keep : list of columns, optional
        Columns that every choice must have.
    costs : dict, optional
        What each column costs, by name. One that isn't named is free.
    groups : column or array-like, optional
        Whose each row is. The score is then the one to expect on new groups.
    learner : scikit-learn estimator, optional
        The model whose score is estimated: by default an RBF support vector machine, or kernel
        ridge in regression. It has no say in the choice. It gets an array with gaps filled and text
        one-hot, and classes numbered in sorted order.
    task : {"classification", "regression"}, optional
        By default classification, unless the target is plainly continuous.
    hide, as_features : list of columns, optional
        Columns that must not be chosen, and real features that look like identifiers.
    repeats : int, default=4
        How many times the five-fold cross-validation is run.
    max_rows : int or None, default=5000
        Work on a seeded sample of a longer table.
    random_state : int, default=0
    verbose : bool, default=True
        Show a progress bar.

    Returns
    -------
    Advice
        Print it for the answer. It has `columns`, `table`, `estimate`, `curve`, `budgets` and
        `save(folder)`.

    Raises
    ------
    InputError
        If the table can't be scored soundly, as when a column is an identifier.
    """
    check_whole("random_state", random_state, 0)
    check_whole("repeats", repeats, 1)
    roles = {"groups": groups, "hide": hide, "as_features": as_features}
    question, source = ask(X, y, task, k, keep, costs, max_rows, random_state, **roles)
    learner = seeded(learner, question, derive_seed(random_state, "learner"))
    return Advice(_investigate(question, learner, repeats, int(random_state), verbose), source)


def _investigate(
    question: Question, learner: Any, repeats: int, seed: int, verbose: bool
) -> Findings:
    splits = [(r, split) for r in range(repeats) for split in question.folds(seed, r)]
    shape, width = (repeats, len(question.y)), question.X.shape[1]
    predictions: dict[Any, np.ndarray] = defaultdict(lambda: np.empty(shape))
    tested_by, picks = np.empty(shape, dtype=int), []
    # A log gets a line now and then, where a terminal gets one that moves.
    pace = {"disable": not verbose, "mininterval": 0.1 if sys.stderr.isatty() else 10}
    with tqdm(desc="Selecting", total=len(splits) + 1, unit="fit", leave=False, **pace) as bar:
        final = choose(question, derive_seed(seed, "panel"))
        bar.update()
        for number, (repeat, (train, test)) in enumerate(splits):
            own = choose(question.on(train), derive_seed(seed, "panel", number), max(final.by_size))
            subsets: dict[Any, Any] = {"chosen": own.best, "all": tuple(range(width))}
            subsets |= {("size", size): own.by_size[size] for size in final.by_size}
            subsets |= {("budget", cost): own.within(cost) for cost in final.by_cost}
            fold = Fold(question, (train, test), learner)
            for name, subset in subsets.items():
                predictions[name][repeat, test] = fold.predict(subset)
            tested_by[repeat, test] = number
            picks.append(own.best)
            bar.update()

    held_out = HeldOut(question, tested_by)
    estimates = {name: held_out.estimate(own) for name, own in predictions.items()}
    p = held_out.p_value(predictions["chosen"])
    chosen = final.best if p < LEVEL else question.keep
    without = {c: final.loss(tuple(other for other in chosen if other != c)) for c in chosen}
    return Findings(
        question=question,
        learner=learner_title(learner, question.task),
        seed=seed,
        chosen=sorted(chosen, key=lambda column: -without[column]),
        picks=picks,
        stand_ins=stand_ins(question, chosen, final.loss, tested_by[0]) if chosen else {},
        estimate=estimates["chosen"],
        everything=estimates["all"],
        guessing=held_out.guessing,
        p=p,
        p_of_everything=held_out.p_value(predictions["all"]),
        curve={size: (s, estimates["size", size]) for size, s in final.by_size.items()},
        budgets={cost: (s, estimates["budget", cost]) for cost, s in final.by_cost.items()},
    )
